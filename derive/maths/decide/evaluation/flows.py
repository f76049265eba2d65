"""Functions that differential equations define, integrated by Taylor's method.

The unknowns are the values and derivatives at the first argument asked for. Hypotheses are
evaluated before the goal, so that is where any initial values are given.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from flint import arb, fmpq

from derive.maths.algebra.terms import Term
from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.parameters import parameter
from derive.maths.decide.evaluation.relations import holds
from derive.maths.decide.evaluation.scope import Scope
from derive.maths.decide.evaluation.taylor import Series
from derive.maths.decide.evaluation.unknowns import Range
from derive.maths.decide.hypotheses.dependence import Family, family
from derive.maths.decide.hypotheses.patterns import Flow, state
from derive.maths.numeric.values import Indeterminate, NotEvaluable, Undefined, Value

ORDER = 20
ERROR_PER_STEP = 1e-18
MOST_STEPS = 30
# The Taylor coefficients of each function of a system, about one point.
Expansion = dict[Family, list[Value]]


@dataclass(frozen=True)
class _Step:
    start: Value
    end: Value
    expansion: Expansion


def solution(scope: Scope, name: Family, argument: Value) -> Value:
    theory = scope.point.theory
    flow, at = theory.flows[name], taylor.centre(argument)
    if type(at) not in (fmpq, arb):
        raise NotEvaluable("it follows a differential equation off the real line")
    if not all(_covers(scope.bind(flow.variable, at), limit) for limit in flow.where):
        raise Undefined("a function is used where its differential equation is not given")
    reach = theory.dependence.reach
    system = {n: f for n, f in theory.flows.items() if n == name or n in reach[name]}
    home = scope.home(name)
    if ("flow", name) in scope.point.pending:
        raise NotEvaluable("a differential equation hides its own function in a definition")
    scope.point.pending.add(("flow", name))
    try:
        found = _expanded(home, system, at, _reached(home, system, at), taylor.depth(argument))
    finally:
        scope.point.pending.discard(("flow", name))
    if type(argument) is not Series:
        return found[name][0]
    return taylor.polynomial(found[name], _less_centre(argument))


def _less_centre(value: Value) -> Value:
    if type(value) is not Series:
        return taylor.ZERO
    value = taylor.regular(value)
    return value.like([_less_centre(value.terms[0]), *value.terms[1:]])


def _covers(scope: Scope, limit: Term) -> bool:
    """An initial value may be given at the end of an open interval."""
    closed = {"<": "≤", ">": "≥"}.get(limit.data, limit.data)
    return holds(scope, Term(limit.op, limit.args, closed))


def _reached(scope: Scope, system: dict[Family, Flow], at: Value) -> Expansion:
    """The first coefficients at a point, which decide the rest."""
    point = scope.point
    origin = point.unknown(("origin",), Range(choices=(at,), fixed=True))
    state_now = {
        name: [
            parameter(scope, state(flow.function, k) if k else flow.function, (name, ()), k or ())
            for k in range(flow.order)
        ]
        for name, flow in system.items()
    }
    if taylor.is_nil(at - origin):
        return state_now
    point.estimated = True
    direction = 1 if at > origin else -1
    steps: list[_Step] = scope.memo.setdefault(("steps", direction, *system), [])
    for number in range(MOST_STEPS):
        if number == len(steps):
            start = steps[-1].end if steps else origin
            begun = _moved(system, steps[-1], start) if steps else state_now
            expansion = _expanded(scope, system, start, begun, ORDER + 6 * point.refinement)
            steps.append(_Step(start, start + direction * _reach(expansion), expansion))
        if not (at - steps[number].end) * direction > 0:
            return _moved(system, steps[number], at)
    raise Indeterminate("a differential equation could not be followed that far")


def _reach(expansion: Expansion) -> fmpq:
    reach = 4.0
    for terms in expansion.values():
        scale = max(float(taylor.magnitude(term)) for term in terms[:3]) or 1.0
        for k in range(len(terms) - 4, len(terms)):
            if size := float(taylor.magnitude(terms[k])):
                reach = min(reach, (ERROR_PER_STEP * scale / size) ** (1 / k))
    if not reach > 1e-3:
        raise Indeterminate("a solution of a differential equation changes too fast")
    return fmpq(int(reach * 4096), 4096)


def _moved(system: dict[Family, Flow], step: _Step, at: Value) -> Expansion:
    gap, moved = arb(at - step.start), {}
    for name, flow in system.items():
        terms, own = step.expansion[name], []
        for k in range(flow.order):
            shifted = [taylor.multiply(fmpq(math.comb(j, k)), t) for j, t in enumerate(terms)][k:]
            last = range(len(shifted) - 4, len(shifted))
            error = sum(taylor.magnitude(shifted[j]) * gap.abs_upper() ** j for j in last)
            own.append(taylor.widened(taylor.polynomial(shifted, gap), error))
        moved[name] = own
    return moved


def _expanded(
    scope: Scope, system: dict[Family, Flow], at: Value, first: Expansion, count: int
) -> Expansion:
    """Each round of Picard's iteration gives one more coefficient."""
    found = {name: list(terms) for name, terms in first.items()}
    for known in range(count - min(flow.order for flow in system.values())):
        time = taylor.epsilon(known)
        values = [(flow.variable, taylor.add(at, time)) for flow in system.values()]
        values += [
            (state(flow.function, k), time.like(_derived(found[name], k)[: known + 1]))
            for name, flow in system.items()
            for k in range(flow.order)
        ]
        inner = scope.bind_all(values)
        for flow in system.values():
            slope = taylor.coefficient(inner.value(flow.slope), time, known)
            scale = fmpq(1, math.perm(known + flow.order, flow.order))
            found[family(flow.function)].append(taylor.multiply(scale, slope))
    return found


def _derived(terms: Sequence[Value], order: int) -> list[Value]:
    return [taylor.multiply(fmpq(math.perm(j, order)), t) for j, t in enumerate(terms)][order:]
