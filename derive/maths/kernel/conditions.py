"""The conditions under which a step holds, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait, strongest
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term

_PHRASES = {
    Trait.POSITIVE: "{} > 0",
    Trait.NONNEGATIVE: "{} ≥ 0",
    Trait.NEGATIVE: "{} < 0",
    Trait.NONZERO: "{} ≠ 0",
    Trait.PROBABILITY: "0 < {} < 1",
    Trait.POSITIVE_DEFINITE: "{} is symmetric and positive definite",
}
_NOT_WORTH_LISTING = frozenset({Trait.REAL, Trait.RANDOM, Trait.INTEGER})


def stated_conditions(terms: Sequence[Term], assumptions: Assumptions) -> list[str]:
    """What the page, or convention, says of the symbols in these terms."""
    whole = build.group(*terms)
    shown = {symbol for symbol in whole.symbols if "#" not in repr(symbol)}
    found = [
        _PHRASES.get(trait, f"{{}} is {trait}").format(plain(symbol))
        for symbol in sorted(shown, key=repr)
        for trait in sorted(strongest(assumptions.stated(symbol)) - _NOT_WORTH_LISTING)
    ]
    found += [plain(each) for each in assumptions.inequalities if each.symbols <= whole.symbols]
    if whole.has(Op.EXPECTATION, Op.COVARIANCE):
        names = {symbol.data for symbol in whole.symbols}
        for group in sorted(map(sorted, assumptions.independent)):
            if names.issuperset(group):
                listed = " and ".join(plain(build.symbol(name)) for name in group)
                found.append(f"{'the ' * (len(group) == 1)}{listed} are independent")
    if whole.has(Op.INTEGRAL):
        found.append("the integrals converge")
    if any(part.op is Op.LIMIT and part.has(Op.CALL) for part in whole.walk()):
        found.append("the limits exist")
    return found


def divisors(term: Term) -> Iterator[Term]:
    for part in term.walk():
        if part.op is Op.DIVIDE:
            yield part.args[1]
        elif part.op is Op.POWER and (part.args[1].number or 0) < 0:
            yield part.args[0]


def domain_conditions(terms: Sequence[Term], assumptions: Assumptions) -> list[str]:
    """What must hold for the terms to be defined, beyond what is known already."""
    whole = build.group(*terms)
    counters = (part.args[1] for part in whole.walk() if part.op in (Op.SUM, Op.PRODUCT))
    whole_numbers: dict[Term | str, frozenset[Trait]] = {
        k: assumptions.stated(k) | {Trait.INTEGER} for k in counters
    }
    if whole_numbers:
        assumptions = replace(assumptions, traits={**assumptions.traits, **whole_numbers})
    known = Normalizer(assumptions)
    found = []
    try:
        for part in whole.walk():
            if part.op is Op.FUNCTION and part.data == "log" and not known.sign(part.args[0]):
                found.append(f"{plain(part.args[0])} > 0")
            elif known.is_root(part) and not known.weak_sign(part.args[0]):
                found.append(f"{plain(part.args[0])} ≥ 0")
        for divisor in divisors(whole):
            if divisor.shape is not None:
                if not assumptions.holds(divisor, Trait.INVERTIBLE):
                    found.append(f"{plain(divisor)} is invertible")
                continue
            for factor in divisor.args if divisor.op is Op.MULTIPLY else (divisor,):
                if factor.shape is not None:
                    found.append(f"{plain(divisor)} ≠ 0")
                elif not known.sign(factor):
                    found.append(f"{plain(factor)} ≠ 0")
    except Undefined:
        found.append("both sides are defined")
    return found
