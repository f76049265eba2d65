"""Sums, products and integrals in normal form."""

from __future__ import annotations

from collections.abc import Callable

from derive.maths.algebra import build
from derive.maths.algebra.factoring import factor
from derive.maths.algebra.linear import Linearity, LinearOperator
from derive.maths.algebra.ring import Monomial, Polynomial, as_constant, constant, minus
from derive.maths.algebra.signs import NONNEGATIVE, POSITIVE, Sign
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.algebra.words import Word, Words

MOST_TERMS_WRITTEN_OUT = 40


def _height(term: Term) -> int:
    if not term.has(*BINDERS):
        return 0
    return (term.op in BINDERS) + max(map(_height, term.args))


def _names_an_event(body: Term, variable: Term) -> bool:
    """In `p(x)` the letter says whose probability it is, so it cannot be renamed."""
    return body.has(Op.PROBABILITY) and any(
        part.op is Op.PROBABILITY and any(variable in group.args for group in part.args)
        for part in body.walk()
    )


def index_over(size: Term, axis: str) -> Term:
    """Any index from 1 to `size`, named as the variables of sums over that range are."""
    return build.symbol(f"#{axis}.{_range_key(False, build.ONE, size):x}")


def _range_key(continuous: bool, *limits: Term) -> int:
    return hash((continuous, *limits)) % 0xFFFFFFFF


def with_standard_variable(term: Term) -> Term:
    """Name the bound variable after its range and nesting, so that equal sums look alike."""
    body, variable, *limits = term.args
    if term.op is Op.ENTRYWISE or variable.args or _names_an_event(body, variable):
        return term
    if term.op is Op.LIMIT and variable not in body.symbols:
        return term  # the body depends on it in a way that does not show
    taken = body.symbols - {variable}
    height = _height(body)
    range_key = _range_key(term.op is Op.INTEGRAL, *limits)
    while (name := build.symbol(f"#v{height}.{range_key:x}", shape=variable.shape)) in taken:
        height += 1
    if name == variable:
        return term
    return build.rebuild(term, [build.substitute(body, {variable: name}), name, *limits])


def pull_sum_outside(
    linearity: Linearity,
    monomial: Monomial,
    word: Word,
    wrap: Callable[[Term], Term],
    varies: Callable[[Term], bool],
) -> Term | None:
    """`wrap(y Σ x)` as `Σ wrap(y x)`, if the core holds a finite sum of fixed range as a factor."""
    core = linearity.core_term(monomial, word)
    for key, power in (*monomial, *((letter.key, letter.power) for letter in word)):
        atom = linearity.ring.atoms[key]
        if atom.op is not Op.SUM or power < 1 or power % 1 or build.INFINITY in atom.args:
            continue
        body, old, *limits = atom.args
        if any(map(varies, limits)):
            continue
        new = (
            old if _names_an_event(body, old) else build.symbol(f"#s{core.key:x}", shape=old.shape)
        )
        if new in core.symbols:
            continue
        body = build.substitute(body, {old: new})
        if atom.shape is None:
            rest = tuple((k, e - (k == key)) for k, e in monomial if (k, e) != (key, 1))
            inside = build.multiply(body, linearity.core_term(rest, word))
        elif power == 1:
            at = [letter.key for letter in word].index(key)
            after = [linearity.words.word_term(word[at + 1 :])] if word[at + 1 :] else []
            body = build.transpose(body) if word[at].transposed else body
            inside = build.multiply(linearity.core_term(monomial, word[:at]), body, *after)
        else:
            continue
        return build.bind(Op.SUM, wrap(inside), new, *limits)
    return None


class Binders:
    def __init__(
        self,
        linearity: Linearity,
        form: Callable[[Term], Words],
        simplify: Callable[[Term], Term],
    ) -> None:
        self.linearity = linearity
        self.ring = linearity.ring
        self.powers = linearity.matrices.powers
        self.signs = self.powers.signs
        self._form = form
        self._simplify = simplify

    def _scalar(self, term: Term) -> Polynomial:
        return self._form(term).get((), {})

    def _limit(self, term: Term) -> Term:
        """Any positive multiple of ∞, plus anything finite, is ∞."""
        if term.shape is None and build.INFINITY in term.walk():
            infinite = (build.INFINITY.key, 1)
            sign = self.signs.of({m: c for m, c in self._scalar(term).items() if infinite in m})
            if sign and sign.strict:
                return build.INFINITY if sign.direction > 0 else build.negate(build.INFINITY)
        return self._simplify(term)

    def prepared(self, term: Term) -> Term:
        """The term with its standard variable, whose range is now known to the signs."""
        limits = term.args[2:]
        if len(limits) == 2:
            term = build.rebuild(term, [*term.args[:2], *map(self._limit, limits)])
        term = with_standard_variable(term)
        variable = term.args[1]
        if len(limits) == 2 and variable.shape is None and str(variable.data).startswith("#"):
            self._record_range(term.op, self.ring.atom(variable), *term.args[2:])
        return term

    def _record_range(self, op: Op, variable: Polynomial, low: Term, high: Term) -> None:
        start, end = self._scalar(low), self._scalar(high)
        continuous = op is Op.INTEGRAL
        if continuous and not self._ascends(low, high):
            return
        if not continuous and self.powers.is_integer(start):
            self.powers.integers.update(key for monomial in variable for key, _ in monomial)
        if (sign := self.signs.of(start)) and sign.direction > 0:
            self.signs.mark(variable, Sign(1, continuous or sign.strict))
        if low != build.negate(build.INFINITY):
            self.signs.bound(minus(variable, start), continuous)
        if high != build.INFINITY:
            self.signs.bound(minus(end, variable), continuous)

    def _ascends(self, low: Term, high: Term) -> bool:
        if high == build.INFINITY or low == build.negate(build.INFINITY):
            return True
        return self.signs.of(self._scalar(build.subtract(high, low))) in (POSITIVE, NONNEGATIVE)

    def _written_out(self, term: Term) -> list[Term] | None:
        body, variable, *limits = term.args
        ends = [limit.number for limit in limits]
        if term.op is Op.INTEGRAL or len(ends) != 2 or _names_an_event(body, variable):
            return None
        low, high = ends
        if low is None or high is None or low % 1 or not 0 <= high - low < MOST_TERMS_WRITTEN_OUT:
            return None
        values = map(build.number, range(int(low), int(high) + 1))
        return [build.substitute(body, {variable: value}) for value in values]

    def sum_or_integral(self, term: Term) -> Words:
        term = self.prepared(term)
        if (parts := self._written_out(term)) is not None:
            return self._form(build.add(*parts))
        body, variable, *limits = term.args

        def wrap(inside: Term) -> Term:
            return build.bind(term.op, inside, variable, *limits)

        def varies(part: Term) -> bool:
            return variable in part.symbols

        def of_core(monomial: Monomial, word: Word) -> Words | Term:
            atom = wrap(self.linearity.core_term(monomial, word))
            if term.op is Op.INTEGRAL:
                simpler = pull_sum_outside(self.linearity, monomial, word, wrap, varies)
            else:
                simpler = self._sift(monomial, atom)
            simpler = simpler or self._length(atom) or with_standard_variable(atom)
            if simpler is not atom:
                return self._form(simpler)
            if not word and (term.op is Op.SUM or len(limits) != 2 or self._ascends(*limits)):
                self.signs.mark(self.ring.atom(atom), self.signs.of({monomial: 1}))
            return atom

        operator = LinearOperator(varies, of_core)
        return self.linearity.apply(operator, self._form(body))

    def _length(self, atom: Term) -> Term | None:
        body, _, *limits = atom.args
        if body != build.ONE or len(limits) != 2 or build.INFINITY in build.group(*limits).walk():
            return None
        extra = [build.ONE] if atom.op is Op.SUM else []
        return build.add(build.subtract(limits[1], limits[0]), *extra)

    def _sift(self, monomial: Monomial, atom: Term) -> Term | None:
        """Σⱼ δᵢⱼ f(j) is f(i), where i runs over the same range."""
        body, variable, *_ = atom.args
        for key, _ in monomial:
            delta = self.ring.atoms[key]
            if (
                delta.op is Op.FUNCTION
                and delta.data == "kronecker_delta"
                and variable in delta.args
            ):
                other = delta.args[delta.args[0] == variable]
                ranges = {str(name.data).partition(".")[2] for name in (variable, other)}
                if other.op is Op.SYMBOL and len(ranges) == 1 and ranges != {""}:
                    return build.substitute(body, {variable: other})
        return None

    def product(self, term: Term) -> Polynomial:
        term = self.prepared(term)
        if (parts := self._written_out(term)) is not None:
            return self._scalar(build.multiply(*parts))
        body, variable, *limits = term.args
        coefficient, powers = factor(self.ring, self._scalar(body))
        if not coefficient:
            return {}
        varying = {k: e for k, e in powers.items() if variable in self.ring.atoms[k].symbols}
        fixed = self.ring.monomial(
            {k: e for k, e in powers.items() if k not in varying}, coefficient
        )
        count = self._scalar(build.bind(Op.SUM, build.ONE, variable, *limits))
        self.powers.integers.update(key for monomial in count for key, _ in monomial)
        factors = [self.powers.power(fixed, count)]
        for key, exponent in varying.items():
            atom = build.bind(Op.PRODUCT, self.ring.atoms[key], variable, *limits)
            if as_constant(self.signs.unit(key)) == 1:
                whole = self.powers.exp(self.log_of_product(atom))
            else:
                standard = with_standard_variable(atom)
                whole = self.ring.atom(atom) if standard is atom else self._scalar(standard)
            factors.append(self.powers.power(whole, constant(exponent)))
        return self.ring.times(*factors)

    def log_of_product(self, product: Term) -> Polynomial:
        body, *rest = product.args
        return self._scalar(build.bind(Op.SUM, build.function("log", body), *rest))
