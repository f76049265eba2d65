"""The named inequalities: where each applies in a term, what it gives, and what it needs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.deriving.derivation.definitions import matches
from derive.deriving.derivation.entries import TURNED
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.factoring import simplify
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Workspace
from derive.maths.algebra import build
from derive.maths.algebra.monotony import with_part
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import raised
from derive.maths.algebra.terms import Op, Term

_TOTALS = (Op.SUM, Op.INTEGRAL)


@dataclass(frozen=True)
class Bound:
    """`part sign value`, if the `conditions` hold."""

    part: Term
    sign: str
    value: Term
    conditions: tuple[Term, ...] = ()


def _at_least_zero(term: Term) -> Term:
    return build.relation("≥", term, build.ZERO)


def _factors(term: Term) -> tuple[Term, ...]:
    scalars = term.op is Op.MULTIPLY and not any(arg.shape for arg in term.args)
    return term.args if scalars else (term,)


def weighted(term: Term, weight: Term) -> Term:
    """With Σ f as Σ w (f / w), in the first sum or integral over the weight's variable."""
    for part in term.walk():
        if part.op in _TOTALS and part.args[1] in weight.symbols:
            if weight in _factors(part.args[0]):
                return term
            body = build.multiply(weight, build.divide(part.args[0], weight))
            return with_part(term, part, build.rebuild(part, [body, *part.args[1:]]))
    raise StepError(f"no sum or integral runs over the variable of {plain(weight)}")


@dataclass(frozen=True)
class _Average:
    """An expectation, or a total of `weight` times `value`."""

    whole: Term
    value: Term
    weight: Term | None = None

    def of(self, value: Term) -> Term:
        body = value if self.weight is None else build.multiply(self.weight, value)
        return build.rebuild(self.whole, [body, *self.whole.args[1:]])

    @property
    def conditions(self) -> tuple[Term, ...]:
        if self.weight is None:
            return ()
        mass = build.rebuild(self.whole, [self.weight, *self.whole.args[1:]])
        return _at_least_zero(self.weight), build.relation("=", mass, build.ONE)


def _averages(term: Term, weight: Term | None) -> Iterator[_Average]:
    if term.op is Op.EXPECTATION and term.shape is None:
        yield _Average(term, term.args[0])
    elif term.op in _TOTALS and len(factors := _factors(term.args[0])) > 1:
        for factor in factors:
            chance = factor.op in (Op.PROBABILITY, Op.DENSITY, Op.SYMBOL, Op.CALL)
            if factor == weight or (weight is None and chance and term.args[1] in factor.symbols):
                rest = list(factors)
                rest.remove(factor)
                yield _Average(term, build.multiply(*rest), factor)


def _curvature(function: Term, setting: Premises) -> tuple[int, tuple[Term, ...]] | None:
    """1 if it is convex in its first argument and -1 if concave, and what that argument must be."""
    if function.op is Op.FUNCTION:
        found = {"exp": 1, "abs": 1, "cosh": 1, "log": -1}.get(function.data)
        return (found, ()) if found else None
    exponent = function.args[1].number if function.op is Op.POWER else None
    if function.shape or exponent in (None, 0, 1):
        return None
    if exponent > 0 and exponent % 2 == 0:
        return 1, ()
    return (-1 if 0 < exponent < 1 else 1), (_at_least_zero(function.args[0]),)


def jensen(term: Term, weight: Term | None, setting: Premises) -> Bound:
    for part in term.walk():
        for average in _averages(part.args[0], weight) if part.args else ():
            inside = build.rebuild(part, [average.value, *part.args[1:]])
            if found := _curvature(inside, setting):
                needs = (*average.conditions, *found[1])
                return Bound(part, "≤" if found[0] > 0 else "≥", average.of(inside), needs)
    for part in term.walk():
        for average in _averages(part, weight):
            if found := _curvature(function := average.value, setting):
                mean = simplify(average.of(function.args[0]), setting)
                outside = build.rebuild(function, [mean, *function.args[1:]])
                needs = (*average.conditions, *found[1])
                return Bound(part, "≥" if found[0] > 0 else "≤", outside, needs)
    raise StepError(f"{plain(term)} has no logarithm, exponential or power next to an average")


def markov(term: Term) -> Bound:
    for part in term.walk():
        events = part.args[0].args if part.op is Op.PROBABILITY else ()
        if len(events) == 1 and events[0].op is Op.RELATION and events[0].data in "<≤>≥":
            high, low = events[0].args if events[0].data in ">≥" else events[0].args[::-1]
            mean = build.expectation(high, *part.args[1].args)
            needs = (_at_least_zero(high), build.relation(">", low, build.ZERO))
            fixed = build.relation("=", build.expectation(low, *part.args[1].args), low)
            return Bound(part, "≤", build.divide(mean, low), (*needs, fixed))
    raise StepError(f"{plain(term)} has no probability of the form P(Y ≥ c)")


def _lengths(term: Term, setting: Premises) -> tuple[Term, Term] | None:
    """The two squared lengths, if it is an inner product of any kind."""
    if term.op is Op.COVARIANCE and term.shape is None and term.args[0] != term.args[1]:
        first, second = (build.rebuild(term, [x, x, *term.args[2:]]) for x in term.args[:2])
        return first, second
    if term.op is Op.MULTIPLY and term.shape is None and all(arg.shape for arg in term.args):
        row, column = term.args[0], build.multiply(*term.args[1:])
        return raised(build.norm(setting.transpose(row)), 2), raised(build.norm(column), 2)
    if term.op not in (*_TOTALS, Op.EXPECTATION) or term.shape:
        return None
    head, *others = _factors(term.args[0])
    space = Workspace(setting)
    first, second = (
        build.rebuild(term, [space.term(space.product(x) ** 2), *term.args[1:]])
        for x in (head, build.multiply(*others))
    )
    return first, second


def cauchy_schwarz(term: Term, setting: Premises) -> Bound:
    for part in term.walk():
        squared = part.op is Op.POWER and part.args[1] == build.TWO
        inner = part.args[0] if squared else part
        inner = inner.args[0] if inner.op is Op.FUNCTION and inner.data == "abs" else inner
        if lengths := _lengths(inner, setting):
            roots = (x.args[0] if x.op is Op.POWER else build.sqrt(x) for x in lengths)
            return Bound(part, "≤", build.multiply(*(lengths if squared else roots)))
    raise StepError(f"{plain(term)} has no inner product")


def instance(term: Term, relation: Term) -> Bound:
    """The inequality about a part of the term. Letters that the term lacks match any part."""
    letters = {part for part in term.walk() if part.op is Op.SYMBOL}
    for sign, (old, new) in (
        (relation.data, relation.args),
        (TURNED[relation.data], relation.args[::-1]),
    ):
        free = old.symbols - letters
        for part in term.walk() if old.args or old in letters else ():
            found: dict[Term, Term] = {}
            if matches(old, part, free, found):
                value = build.substitute(new, found)
                return Bound(part, sign, value, (build.relation(sign, part, value),))
    raise StepError(f"neither side of {plain(relation)} occurs in {plain(term)}")
