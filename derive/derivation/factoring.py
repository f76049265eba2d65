"""Closing brackets: common factors, polynomial factors, logarithms and like terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import prod

import flint

from derive.algebra import build
from derive.algebra.printing import plain
from derive.algebra.terms import Op, Term
from derive.derivation.expanding import bottom_up, expanded, is_function, without_identities
from derive.derivation.monomials import Monomial, Setting, common_factor, summands


def _positive_first(monomials: Sequence[Monomial]) -> list[Monomial]:
    """`b − a` for `−a + b`."""
    swap = len(monomials) == 2 and monomials[0].coefficient < 0 < monomials[1].coefficient
    swap = swap and not any(base.has(Op.FUNCTION) for base, _ in monomials[1].powers)
    return list(reversed(monomials) if swap else monomials)


def _bracketed(monomials: Sequence[Monomial], setting: Setting) -> Monomial:
    """The sum as one product, with what its terms share in front."""
    if len(monomials) == 1:
        return monomials[0]
    shared = common_factor(monomials)
    everywhere = (
        pair for pair in shared.powers if all(pair[0] in dict(m.powers) for m in monomials)
    )
    shared = replace(shared, powers=tuple(everywhere))
    if all(monomial.coefficient < 0 for monomial in monomials):
        shared = -shared
    rest = [monomial * shared**-1 for monomial in monomials]
    while all(len(m.word) > 1 and m.word[0] == rest[0].word[0] for m in rest):
        if build.ONE in build.dimensions(rest[0].word[0]):
            break
        shared *= Monomial(word=rest[0].word[:1])
        rest = [replace(monomial, word=monomial.word[1:]) for monomial in rest]
    return shared * Monomial.of(setting.sum(_positive_first(rest)))


def _irreducible_factors(monomials: Sequence[Monomial], setting: Setting) -> Monomial:
    shared = common_factor(monomials)
    rest = [monomial * shared**-1 for monomial in monomials]
    whole = all(power.denominator == 1 for monomial in rest for _, power in monomial.powers)
    bases = sorted(
        {base for monomial in rest for base, _ in monomial.powers},
        key=lambda base: (base != setting.variable, plain(base), base.key),
    )
    if not bases or not whole or any(monomial.word for monomial in rest):
        return _bracketed(monomials, setting)
    ring = flint.fmpq_mpoly_ctx.get(("v", len(bases)), "lex")
    polynomial = ring.from_dict(
        {
            tuple(int(dict(monomial.powers).get(base, 0)) for base in bases): flint.fmpq(
                *monomial.coefficient.as_integer_ratio()
            )
            for monomial in rest
        }
    )
    content, factors = polynomial.factor()
    result = shared * Monomial(Fraction(str(content)))
    for irreducible, times in factors:
        terms = [
            prod(
                (Monomial.of(base) ** int(n) for base, n in zip(bases, degrees, strict=True)),
                start=Monomial(Fraction(str(coefficient))),
            )
            for degrees, coefficient in irreducible.terms()
        ]
        result *= Monomial.of(setting.sum(terms)) ** int(times)
    return result


def _by_functions(monomials: Sequence[Monomial]) -> list[tuple[Monomial, list[Monomial]]]:
    """The terms grouped by their factors that are not rational, such as logarithms."""
    groups: dict[Monomial, list[Monomial]] = {}
    for monomial in monomials:
        others = tuple(pair for pair in monomial.powers if pair[0].has(Op.FUNCTION))
        rational = tuple(pair for pair in monomial.powers if pair not in others)
        key = Monomial(powers=others, word=monomial.word)
        groups.setdefault(key, []).append(Monomial(monomial.coefficient, rational))
    return list(groups.items())


def _differences_of_squares(monomials: Sequence[Monomial], setting: Setting) -> list[Monomial]:
    """`uᵀMu − vᵀMv` as `(u + v)ᵀM(u − v)`, for a symmetric M."""
    result = list(monomials)
    squares = [m for m in result if len(m.word) > 1 and setting.transposed(m.word) == m.word]
    squares = [m for m in squares if build.multiply(*m.word).shape is None]
    for place, first in enumerate(squares):
        for second in squares[place + 1 :]:
            middle, (u, v) = first.word[1:-1], (first.word[-1], second.word[-1])
            opposite = replace(-second, word=middle) == replace(first, word=second.word[1:-1])
            if opposite and first in result and second in result:
                word = (build.transpose(build.add(u, v)), *middle, build.subtract(u, v))
                result[result.index(first)] = replace(first, word=word)
                result.remove(second)
    return result


def factored(monomials: Sequence[Monomial], setting: Setting) -> Term:
    """The sum with common factors taken out, and each polynomial factored if that is shorter."""
    if not monomials:
        return build.ZERO
    parts = []
    for functions, group in _by_functions(_differences_of_squares(monomials, setting)):
        forms = (_bracketed(group, setting), _irreducible_factors(group, setting))
        shortest = min(forms, key=lambda form: setting.product(form).size)
        parts += summands(setting.product(shortest * functions))
    return setting.product(_bracketed(parts, setting))


def factor(term: Term, setting: Setting) -> Term:
    monomials = setting.gathered(expanded(term, setting))
    if monomials and not any(base.has(Op.FUNCTION) for m in monomials for base, _ in m.powers):
        return setting.product(_without_minus(_irreducible_factors(monomials, setting), setting))
    return factored(monomials, setting)


def square_and_rest(term: Term, setting: Setting) -> tuple[Monomial, Term]:
    """s and r such that the term is s²r. It is left as written if s is 1."""
    monomials = expanded(term, setting)
    if not monomials:
        return Monomial(), build.ZERO
    product = _irreducible_factors(monomials, setting)
    above, below = (
        prod(int(prime) ** (times // 2) for prime, times in flint.fmpz(part).factor_smooth())
        for part in product.coefficient.as_integer_ratio()
    )
    halves = ((base, Fraction(int(power / 2))) for base, power in product.powers)
    root = Monomial(Fraction(above, below), tuple(pair for pair in halves if pair[1]))
    return root, term if root == Monomial() else setting.product(product * root**-2)


def quotient(above: Term, below: Term, setting: Setting) -> Term:
    """A sum of fractions in lowest terms."""
    divisor = _irreducible_factors(expanded(below, setting), setting) ** -1
    groups = _by_functions(expanded(above, setting))
    parts = [_irreducible_factors(group, setting) * divisor * rest for rest, group in groups]
    return setting.sum(_without_minus(part, setting) for part in parts)


def _without_minus(monomial: Monomial, setting: Setting) -> Monomial:
    """`(b − a)/c` for `−(a − b)/c`."""
    for base, exponent in monomial.powers:
        terms = summands(base)
        if monomial.coefficient < 0 and exponent % 2 == 1 and terms[-1].coefficient < 0:
            turned = setting.sum(_positive_first([-term for term in terms]))
            powers = tuple((turned if old == base else old, n) for old, n in monomial.powers)
            return replace(-monomial, powers=powers)
    return monomial


def combine_logs(term: Term, setting: Setting) -> Term:
    """Join the logarithms whose coefficients differ at most in sign."""
    groups: dict[object, list[tuple[Monomial, Term]]] = {}
    for place, monomial in enumerate(summands(term)):
        logs = [base for base, power in monomial.powers if power == 1 and is_function(base, "log")]
        if len(logs) == 1:
            weight = monomial * Monomial.of(logs[0]) ** -1
            key = abs(weight.coefficient), frozenset(weight.powers), weight.word
            groups.setdefault(key, []).append((weight, logs[0]))
        else:
            groups[place] = [(monomial, build.ONE)]
    result = []
    for group in groups.values():
        weight, joined = max(group, key=lambda member: member[0].coefficient)
        if len(group) > 1:
            above = [log.args[0] for own, log in group if own.coefficient == weight.coefficient]
            below = [log.args[0] for own, log in group if own.coefficient != weight.coefficient]
            inside = build.multiply(*above)
            inside = build.divide(inside, build.multiply(*below)) if below else inside
            joined = build.function("log", inside)
        result.append(weight * Monomial.of(joined))
    return setting.sum(result)


def _matrix_rule(term: Term, setting: Setting) -> Term:
    """Take a scalar out of an inverse or a determinant."""
    inner = Monomial.of(term.args[0])
    scalar, matrix = setting.product(replace(inner, word=())), build.multiply(*inner.word)
    if term.op is Op.POWER:
        inverse = matrix if matrix.op is Op.IDENTITY else build.inverse(matrix)
        return setting.product(Monomial.of(build.divide(inverse, scalar)))
    size = build.dimensions(matrix)[0]
    factors = [] if scalar == build.ONE else [build.power(scalar, size)]
    return build.multiply(*factors, *[build.determinant(matrix)] * (matrix.op is not Op.IDENTITY))


def _as_norm(monomial: Monomial) -> Monomial:
    match monomial.word:
        case (row, column) if column.op is Op.ADD and row == build.transpose(column):
            if build.multiply(row, column).shape is None:
                return replace(monomial, word=()) * Monomial.of(build.norm(column)) ** 2
    return monomial


def simplify(term: Term, setting: Setting) -> Term:
    """Cancel and gather at every depth, opening a bracket only inside a function."""

    def rule(part: Term) -> Term:
        inverse = part.op is Op.POWER and part.args[1] == build.MINUS_ONE
        if (inverse or part.op is Op.DETERMINANT) and part.args[0].shape:
            return _matrix_rule(part, setting)
        if part.op is Op.POWER and part.args[0].op is Op.POWER:
            (base, first), second = part.args[0].args, part.args[1]
            if setting.sign(base) == 1:
                exponent = setting.product(Monomial.of(build.multiply(first, second)))
                return base if exponent == build.ONE else build.power(base, exponent)
        if part.op is Op.FUNCTION and len(part.args) == 1:
            inside = min(part.args[0], factor(part.args[0], setting), key=lambda t: len(plain(t)))
            if (part.data, inside) in (("log", build.ONE), ("exp", build.ZERO)):
                return build.ZERO if part.data == "log" else build.ONE
            return build.function(part.data, inside)
        if part.op in (Op.ADD, Op.MULTIPLY, Op.DIVIDE):
            tidy = (_as_norm(without_identities(monomial)) for monomial in summands(part))
            monomials = setting.gathered(tidy)
            return setting.sum(monomials) if monomials else build.filled(0, part.shape)
        return part

    return bottom_up(term, rule)
