"""Random symbols with a stated law: their values, and means taken over them."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import product

from flint import arb, fmpq, fmpq_mat

from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import apply, exp, minus, over, times
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import Family, family_of
from derive.maths.decide.claim import BY_FORMULA, BY_MASS, OUTCOME
from derive.maths.decide.evaluation import kinks, quadrature, taylor
from derive.maths.decide.evaluation.kinks import Unresolved
from derive.maths.decide.evaluation.outcomes import Average
from derive.maths.decide.evaluation.parameters import matched, parameter
from derive.maths.decide.evaluation.scope import Address, Scope
from derive.maths.decide.evaluation.unknowns import Range
from derive.maths.numeric.values import Indeterminate, NotEvaluable, NoValue, Undefined, Value

HIGHEST_DEGREE = 12
MOST_OUTCOMES = 3000
# Where one is at hand, the distribution function spares an integral.
_BELOW: dict[str, Callable[..., Term]] = {
    "normal": lambda x, m, v: apply("normal_cdf", over(minus(x, m), build.sqrt(v))),
    "exponential": lambda x, rate: minus(1, exp(times(-1, rate, x))),
    "uniform": lambda x, low, high: over(minus(x, low), minus(high, low)),
}


class Law:
    """The law of one symbol, with its parameters evaluated."""

    def __init__(self, scope: Scope, symbol: Term, address: Address, stated: Term) -> None:
        if stated.data in BY_FORMULA:
            self._by_density(scope, symbol, address, stated)
            return
        found = family_of(symbol, stated)
        if found is None or found.vector:
            raise NotEvaluable(
                f"the distribution {plain(stated)} is not one that derive works with"
            )
        self.family: Family = found
        self.name, self.symbol, self.address = stated.data, symbol, address
        self.letters = [
            build.symbol(f"#parameter{k}", shape=each.shape) for k, each in enumerate(stated.args)
        ]
        self.values = [scope.value(each) for each in stated.args]
        self.own_density: Term = build.ONE  # what its density adds to the kinks of an integrand
        self.scope = scope.point.scope.bind_all(zip(self.letters, self.values, strict=True))

    def _by_density(self, scope: Scope, symbol: Term, address: Address, stated: Term) -> None:
        density, low, high = stated.args
        self.family = Family(
            {}, lambda _: density, lambda: (low, high), discrete=stated.data == BY_MASS
        )
        self.name, self.symbol, self.address = stated.data, symbol, address
        self.letters, self.scope = [], scope
        self.own_density = density

    def of(self, formula: Callable[..., Term], *at: Value) -> Value:
        if not at:
            return self.scope.value(formula(*self.letters))
        return self.scope.bind(OUTCOME, at[0]).value(_formula(formula, *self.letters))

    @property
    def support(self) -> tuple[Value, Value]:
        low, high = map(self.scope.value, self.family.support(*self.letters))
        return low, high


@lru_cache(maxsize=256)
def _formula(formula: Callable[..., Term], *letters: Term) -> Term:
    return formula(OUTCOME, *letters)


def law_at(scope: Scope, symbol: Term, address: Address) -> Law | None:
    for pattern in scope.point.theory.laws.get(address[0], ()):
        if inner := matched(scope, pattern, [*map(fmpq, address[1])]):
            return Law(inner, symbol, address, pattern.other)
    return None


def lawful_value(scope: Scope, law: Law, *, averaging: bool) -> Value:
    if averaging:
        raise Unresolved(partial(_branch, law))
    if law.symbol.shape:
        return parameter(scope, law.symbol, law.address)
    low, high = (None if type(end) is float else taylor.centre(end) for end in law.support)
    whole = law.family.discrete
    return scope.point.unknown((law.address, ()), Range(low, high, whole, whole, whole))


def _branch(law: Law, scope: Scope, body: Term, average: Average) -> Value:
    point, (name, _) = scope.point, law.address
    _note_company(scope, law.address)

    def at(value: Value) -> Scope:
        return Scope(
            point, scope, frozenset({name}), {law.address: value, ("lawful",): law.address}
        )

    def mean_at(value: Value) -> Value:
        return average(at(value), body)

    degree = point.theory.dependence.degree(body, name)
    if degree is not None and (rule := _exact_rule(law, degree)):
        return taylor.total([taylor.multiply(weight, mean_at(node)) for node, weight in rule])
    if law.symbol.shape:
        raise NotEvaluable("it averages more than a polynomial over a random vector")

    def weighted(value: Value) -> Value:
        return taylor.multiply(law.of(law.family.density, value), mean_at(value))

    low, high = law.support
    if law.family.discrete:
        return _over_counts(scope, weighted, low, high, _last_turn(law, scope, body))
    middle: tuple[Value, Value] = taylor.ZERO, taylor.ONE
    if law.family.mean and law.family.variance:
        spread = taylor.power(taylor.centre(law.of(law.family.variance)), fmpq(1, 2))
        middle = taylor.centre(law.of(law.family.mean)), spread
    spans = [
        span
        for ends in kinks.pieces(
            law.scope,
            law.own_density,
            (OUTCOME.data, 0),
            partial(law.scope.bind, OUTCOME),
            (low, high),
            middle,
        )
        for span in kinks.pieces(scope, body, name, at, ends, middle)
    ]
    is_flat = point.theory.dependence.degree(body, name, piecewise=True) == 0
    if law.name in _BELOW and is_flat and not _is_shared(scope, body, name):
        return taylor.total([_on_piece(law, mean_at, *span) for span in spans])
    return taylor.total([quadrature.integral(point, weighted, *span, middle[1]) for span in spans])


def _is_shared(scope: Scope, body: Term, name: tuple[str, int]) -> bool:
    """Whether one of its comparisons with this symbol waits for another symbol's outcome."""
    theory = scope.point.theory
    for part in theory.dependence.unfolded([body]):
        found = theory.dependence.families(part) & theory.random
        if part.op is Op.RELATION and part.data not in ("and", "or") and name in found:
            if any(n[1] or scope.lookup((n, ())) is None for n in found - {name}):
                return True
            if len({s for s in part.symbols if s.data == name[0]}) > 1 or part.has(Op.SUM):
                return True
    return bool(name[1]) and any(p.op is Op.SUM for p in theory.dependence.unfolded([body]))


def _on_piece(law: Law, mean_at: Callable[[Value], Value], low: Value, high: Value) -> Value:
    ends = [
        fmpq(int(end > 0)) if type(end) is float else law.of(_BELOW[law.name], end)
        for end in (high, low)
    ]
    finite = [taylor.centre(end) for end in (low, high) if type(end) is not float]
    inside = sum(finite) / 2 if finite[1:] else finite[0] + (1 if type(high) is float else -1)
    chance = taylor.subtract(*ends)
    if any(type(end) is arb for end in finite):
        chance = taylor.widened(chance, arb(kinks.ERROR_OF_A_CUT))
    return taylor.multiply(chance, mean_at(inside))


def _last_turn(law: Law, scope: Scope, body: Term) -> int:
    """A count beyond which the terms follow one pattern: past the mean, and every threshold."""
    theory = scope.point.theory
    parts = list(theory.dependence.unfolded([body]))
    sizes = [float(abs(part.data)) for part in parts if part.op is Op.NUMBER]
    for side in (
        s for p in parts if p.op is Op.RELATION or p.data in ("max", "min", "abs") for s in p.args
    ):
        if side.op not in (Op.RELATION, Op.TUPLE) and theory.dependence.families(side).isdisjoint(
            theory.random
        ):
            with suppress(NoValue):
                value = scope.value(side)
                sizes += [] if type(value) is float else [float(taylor.magnitude(value))]
    if law.family.mean:
        sizes.append(float(taylor.magnitude(law.of(law.family.mean))))
    return 20 + int(max(sizes, default=0))


def _over_counts(
    scope: Scope, weighted: Callable[[Value], Value], low: Value, high: Value, settled: int
) -> Value:
    if type(low) is float:
        raise NotEvaluable("it does not say where the values of a random variable start")
    if type(high) is float:
        return quadrature.series(scope.point, lambda k: weighted(low + k), settled, is_cheap=False)
    if type(high) is not fmpq or high.q != 1:
        raise Undefined("a number of trials is not an integer")
    if high - low > MOST_OUTCOMES:
        raise Indeterminate("a random variable has too many outcomes")
    return taylor.total([weighted(fmpq(k)) for k in range(int(low), int(high) + 1)])


def _note_company(scope: Scope, address: Address) -> None:
    """Laws are joined independently, which is only one way unless the claim says so."""
    theory, outer = scope.point.theory, scope
    while outer.parent and not outer.sealed:
        other = outer.bound.get(("lawful",))
        if other is not None and not theory.chance.are_joined(address, other):
            names = " and ".join(plain(build.symbol(each[0][0])) for each in (other, address))
            scope.point.special = f"it does not say how {names} depend on each other"
        outer = outer.parent


def _exact_rule(law: Law, degree: int) -> list[tuple[Value, Value]] | None:
    """Nodes and weights that give the mean of any polynomial of this degree."""
    mean, variance = law.family.mean, law.family.variance
    if degree <= 1 and mean:
        centre = law.of(mean)
        shape = law.scope.size(law.symbol)
        return [(centre if taylor.size_of(centre) == shape else taylor.zeros(*shape), taylor.ONE)]
    if not (mean and variance) or degree > (HIGHEST_DEGREE if law.name == "normal" else 2):
        return None
    factor, centre = _cholesky(law.of(variance)), law.of(mean)
    size = taylor.size_of(factor)[0]
    if (degree + 1) ** size > MOST_OUTCOMES:
        raise Indeterminate("a random vector has too many outcomes")
    return [
        (
            taylor.add(
                centre, taylor.multiply(factor, taylor.assembled(size, 1, [n for n, _ in each]))
            ),
            math.prod(weight for _, weight in each),
        )
        for each in product(_standard_rule(degree), repeat=size)
    ]


@cache
def _standard_rule(degree: int) -> list[tuple[fmpq, fmpq]]:
    """Integer nodes, whose weights give the moments of the standard normal."""
    if degree <= 3:
        return [(fmpq(-1), fmpq(1, 2)), (fmpq(1), fmpq(1, 2))]
    nodes = range(-(degree // 2), degree // 2 + 1)
    orders = range(len(nodes))
    moments = [0 if k % 2 else math.prod(range(1, k, 2)) for k in orders]
    powers = fmpq_mat([[node**k for node in nodes] for k in orders])
    weights = powers.solve(fmpq_mat(len(nodes), 1, moments)).entries()
    return list(zip(map(fmpq, nodes), weights, strict=True))


def _cholesky(square: Value) -> Value:
    size = taylor.size_of(square)[0]
    lower: list[list[Value]] = [[arb(0)] * size for _ in range(size)]
    for i in range(size):
        for j in range(i + 1):
            known = taylor.total([taylor.multiply(lower[i][k], lower[j][k]) for k in range(j)])
            rest = taylor.subtract(taylor.entry(square, i, j), known)
            is_diagonal = i == j
            lower[i][j] = (
                taylor.power(rest, fmpq(1, 2)) if is_diagonal else taylor.divide(rest, lower[j][j])
            )
    return taylor.assembled(size, size, [cell for row in lower for cell in row])
