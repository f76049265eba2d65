"""Opening brackets, logarithms and sums."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

from derive.algebra import build
from derive.algebra.terms import Op, Term
from derive.derivation.errors import StepError
from derive.derivation.monomials import LARGEST_POWER, Monomial, Setting, summands

MOST_TERMS = 2000


def is_function(term: Term, name: str) -> bool:
    return term.op is Op.FUNCTION and term.data == name


def bottom_up(term: Term, rule: Callable[[Term], Term]) -> Term:
    return rule(build.rebuild(term, [bottom_up(arg, rule) for arg in term.args]))


def _inverts(first: Term, second: Term) -> bool:
    return first.op is Op.POWER and first.args == (second, build.MINUS_ONE)


def without_identities(monomial: Monomial) -> Monomial:
    """Drop `I` and `A⁻¹A` from the word."""
    kept: list[Term] = []
    for factor in monomial.word:
        if kept and (_inverts(factor, kept[-1]) or _inverts(kept[-1], factor)):
            kept.pop()
        elif factor.op is not Op.IDENTITY:
            kept.append(factor)
    if monomial.word and not kept:
        kept = [build.identity(build.dimensions(monomial.word[0])[0])]
    return replace(monomial, word=tuple(kept))


def _times(left: Sequence[Monomial], right: Sequence[Monomial], setting: Setting) -> list[Monomial]:
    if len(left) * len(right) > MOST_TERMS:
        raise StepError(f"the expansion has more than {MOST_TERMS:,} terms")
    products = (without_identities(first * second) for first, second in product(left, right))
    return setting.gathered(products, transposing=False)


def _expanded_factor(base: Term, exponent: Fraction, setting: Setting) -> list[Monomial]:
    if base.op is Op.NORM and exponent == 2 and build.dimensions(base.args[0])[1] == build.ONE:
        return expanded(build.multiply(build.transpose(base.args[0]), base.args[0]), setting)
    if base.op is not Op.ADD or exponent.denominator != 1 or exponent < 0:
        return [Monomial(powers=((base, exponent),))]
    result, terms = [Monomial()], expanded(base, setting)
    for _ in range(int(exponent)):
        result = _times(result, terms, setting)
    return result


def _expanded_matrix(factor: Term, setting: Setting) -> list[Monomial]:
    if factor.op is Op.ADD:
        return expanded(factor, setting)
    if factor.op is Op.TRANSPOSE:
        inner = expanded(factor.args[0], setting)
        return [replace(monomial, word=setting.transposed(monomial.word)) for monomial in inner]
    if factor.op is Op.POWER and factor.args[0].op is Op.ADD:
        times = factor.args[1].number
        if times is not None and times.denominator == 1 and 1 < times <= LARGEST_POWER:
            return expanded(build.multiply(*[factor.args[0]] * int(times)), setting)
    return [Monomial(word=(factor,))]


def expanded(term: Term, setting: Setting) -> list[Monomial]:
    """Every product multiplied out. The arguments of functions are left alone."""
    result: list[Monomial] = []
    for monomial in summands(term):
        partial = [Monomial(monomial.coefficient)]
        for base, exponent in monomial.powers:
            partial = _times(partial, _expanded_factor(base, exponent, setting), setting)
        for factor in monomial.word:
            partial = _times(partial, _expanded_matrix(factor, setting), setting)
        result += partial
    return setting.gathered(result, transposing=False)


def expand(term: Term, setting: Setting) -> Term:
    return setting.sum(expanded(term, setting))


def expand_powers(term: Term, setting: Setting) -> Term:
    def rule(part: Term) -> Term:
        return expand(part, setting) if part.op is Op.POWER and part.args[0].op is Op.ADD else part

    return bottom_up(term, rule)


def logarithm(term: Term, setting: Setting) -> list[Monomial]:
    """The terms of `ln term`, with those that come from exponentials first."""
    whole = [Monomial.of(build.function("log", term))]
    if term == build.ONE:
        return []
    if is_function(term, "exp"):
        return summands(term.args[0])
    if term.op is Op.PRODUCT:
        body = setting.sum(logarithm(term.args[0], setting))
        return [Monomial.of(build.bind(Op.SUM, body, *term.args[1:]))]
    if term.op is Op.POWER and setting.sign(term.args[0]) == 1:
        exponent = Monomial.of(term.args[1])
        return [exponent * monomial for monomial in logarithm(term.args[0], setting)]
    if term.op not in (Op.MULTIPLY, Op.DIVIDE) or not term.symbols:
        return whole
    monomial = Monomial.of(term)
    factors = sorted(monomial.powers, key=lambda pair: not is_function(pair[0], "exp"))
    above, below = map(build.number, monomial.coefficient.as_integer_ratio())
    factors += [(above, Fraction(1)), (below, Fraction(-1))]
    if monomial.word or any(setting.sign(base) != 1 for base, _ in factors):
        return whole
    return [Monomial(power) * part for base, power in factors for part in logarithm(base, setting)]


def _replacing_factors(
    term: Term, setting: Setting, rule: Callable[[Term], list[Monomial]]
) -> list[Monomial]:
    result = []
    for monomial in summands(term):
        partial = [replace(monomial, powers=())]
        for base, exponent in monomial.powers:
            opened = rule(base) if exponent == 1 else [Monomial(powers=((base, exponent),))]
            partial = _times(partial, opened, setting)
        result += partial
    return setting.gathered(result, transposing=False)


def split_logs(term: Term, setting: Setting) -> Term:
    def rule(base: Term) -> list[Monomial]:
        return logarithm(base.args[0], setting) if is_function(base, "log") else [Monomial.of(base)]

    return setting.sum(_replacing_factors(term, setting, rule))


def split_sums(term: Term, setting: Setting) -> Term:
    """Sum term by term, with the factors that are free of the index in front."""

    def rule(base: Term) -> list[Monomial]:
        if base.op is not Op.SUM:
            return [Monomial.of(base)]
        body, index, *limits = base.args
        result = []
        for free, bound in (monomial.split(index) for monomial in summands(body)):
            total = build.bind(Op.SUM, setting.product(bound), index, *limits)
            if bound == Monomial() and len(limits) == 2:
                total = expand(build.add(limits[1], build.negate(limits[0]), build.ONE), setting)
            result.append(free * Monomial.of(total))
        return result

    return setting.sum(_replacing_factors(term, setting, rule))
