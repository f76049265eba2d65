"""Expectations and probabilities.

A body is evaluated until it meets a random symbol with no outcome. It is then evaluated again at
each outcome of that symbol, so only the symbols that it needs are ever enumerated.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.kinks import Unresolved
from derive.maths.decide.evaluation.laws import law_at, lawful_value
from derive.maths.decide.evaluation.outcomes import outcome_value
from derive.maths.decide.evaluation.scope import Address, Rule, Scope
from derive.maths.decide.hypotheses.dependence import conditions_of, family
from derive.maths.decide.hypotheses.randomness import label_of
from derive.maths.decide.hypotheses.rewording import FLIPPED, ORDERS
from derive.maths.numeric.values import NotEvaluable, Undefined, Value

_MEASURE = ("measure",)


def random_value(scope: Scope, symbol: Term, address: Address, *, averaging: bool) -> Value:
    if law := law_at(scope, symbol, address):
        return lawful_value(scope, law, averaging=averaging)
    return outcome_value(scope, symbol, address, scope.lookup(_MEASURE) or "")


def _sealed(scope: Scope, bound: Mapping[Hashable, Value]) -> Scope:
    return Scope(scope.point, scope, scope.point.theory.random, bound, sealed=True)


def _average(scope: Scope, body: Term) -> Value:
    try:
        return scope.value(body)
    except Unresolved as missing:
        branch = missing.branch
    return branch(scope, body, _average)


def at_every_outcome(scope: Scope, term: Term, visit: Callable[[Scope], None]) -> None:
    """Visit each outcome, of those that the term can tell apart, that has some chance."""
    if scope.point.theory.dependence.families(term) & scope.point.theory.laws.keys():
        raise NotEvaluable("it restricts a random variable that has a law")

    def descend(inner: Scope, body: Term) -> Value:
        try:
            visit(inner)
        except Unresolved as missing:
            missing.branch(inner, body, descend)
        return taylor.ZERO

    descend(_sealed(scope, {}), term)


class _Conditioned:
    """Means under some conditions. A random symbol alone is known to have the value that it has."""

    def __init__(self, scope: Scope, conditions: Sequence[Term], measure: str = "") -> None:
        theory = scope.point.theory
        bound: dict[Hashable, Value] = {_MEASURE: measure}
        events = []
        for number, condition in enumerate(conditions):
            subject, value = condition, None
            if _is_event(scope, condition):
                pinned = condition.data == "=" and _is_continuous(scope, condition.args[0])
                if not pinned:
                    events.append(condition)
                    continue
                subject, value = condition.args[0], scope.value(condition.args[1])
            elif theory.dependence.families(condition).isdisjoint(theory.random):
                continue  # a parameter
            value = scope.value(subject) if value is None else value
            if _is_continuous(scope, subject):
                bound[scope.address(subject)] = value
            else:
                known = build.symbol(f"#known{number}:{condition.key}", shape=subject.shape)
                scope = scope.bind(known, value)
                events.append(build.relation("=", subject, known))
        self.scope = _sealed(scope, bound)
        self.event = build.relation("and", *events) if events else None

    def mean(self, body: Term) -> Value:
        if self.event is None:
            if body.op is Op.ADD:
                return taylor.total([*map(self.mean, body.args)])
            return _average(self.scope, body)
        chance = _average(self.scope, self.event)
        if taylor.is_nil(chance):
            raise Undefined("it conditions on something that has no chance")
        return taylor.divide(
            _average(self.scope, build.cases(body, self.event, build.ZERO)), chance
        )


def _is_event(scope: Scope, term: Term) -> bool:
    return term.op is Op.RELATION or (
        term.op is Op.SYMBOL and family(term) in scope.point.theory.events
    )


def _is_continuous(scope: Scope, term: Term) -> bool:
    """Whether it is a symbol with a density. Its value can be set only if it has no parents."""
    theory = scope.point.theory
    if term.op is not Op.SYMBOL or family(term) not in theory.laws:
        if theory.dependence.families(term) & theory.chance.continuous:
            raise NotEvaluable("it conditions on the value of a continuous quantity")
        return False
    if (
        family(term) in theory.chance.continuous
        and theory.dependence.reach[family(term)] & theory.random
    ):
        raise NotEvaluable("it conditions on a variable that depends on another")
    if not all(
        theory.chance.are_joined((family(term), ()), (n, ()))
        for n in theory.laws.keys() - {family(term)}
    ):
        scope.point.special = "it does not say how its random variables depend on each other"
    return family(term) in theory.chance.continuous


def _expectation(scope: Scope, term: Term) -> Value:
    _check_measure(scope, term)
    return _Conditioned(scope, conditions_of(term)).mean(term.args[0])


def _check_measure(scope: Scope, term: Term) -> None:
    if len(scope.point.theory.chance.measures) > 1:
        raise NotEvaluable("it takes means under several distributions")


def _covariance(scope: Scope, term: Term) -> Value:
    _check_measure(scope, term)
    given = _Conditioned(scope, conditions_of(term))
    first, second = term.args[0], build.transpose(term.args[1])
    means = taylor.multiply(given.mean(first), given.mean(second))
    return taylor.subtract(given.mean(build.multiply(first, second)), means)


def _parted(event: Term) -> Term:
    """`min(X, Y) > t` is `X > t` and `Y > t`, whose chances need no double integral."""
    if event.op is not Op.RELATION or event.data not in ORDERS or len(event.args) != 2:
        return event
    for sign, (side, other) in ((event.data, event.args), (FLIPPED[event.data], event.args[::-1])):
        if side.op is Op.FUNCTION and side.data in ("min", "max"):
            join = "and" if (side.data == "min") == (sign in ">≥") else "or"
            return build.relation(join, *(build.relation(sign, x, other) for x in side.args))
    return event


def _probability(scope: Scope, term: Term) -> Value:
    """In p(x | y), a letter that is no event names a variable and also the value that it takes."""
    theory = scope.point.theory

    def as_event(part: Term) -> Term:
        if _is_event(scope, part):
            return _parted(part)
        if part.op is not Op.SYMBOL:
            raise NotEvaluable("it has a probability of something that is not an event")
        if family(part) in theory.laws:
            raise NotEvaluable("it has the density of a variable, and no formula for it")
        if family(part) in theory.random:
            known = build.symbol(f"#known:{part.key}")
            values.append((known, scope.value(part)))
            return build.relation("=", part, known)
        return build.relation("=", label_of(part), part)

    values: list[tuple[Term, Value]] = []
    events = [*map(as_event, term.args[0].args)]
    conditions = [
        c if c.op is Op.SYMBOL and family(c) in theory.laws else as_event(c)
        for c in term.args[1].args
    ]
    measure = "" if term.data.lower() == "p" else term.data
    given = _Conditioned(scope.bind_all(values), conditions, measure)
    return given.mean(build.relation("and", *events))


RULES: Mapping[Op, Rule] = {
    Op.EXPECTATION: _expectation,
    Op.COVARIANCE: _covariance,
    Op.PROBABILITY: _probability,
}
