"""The named distributions. Every formula takes the parameters in the order listed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.build import HALF, INFINITY, ONE, PI, ZERO, sqrt, transpose
from derive.maths.algebra.shorthand import (
    MINUS_INFINITY,
    apply,
    beta,
    exp,
    fresh,
    gamma,
    log,
    minus,
    over,
    plus,
    raised,
    times,
)
from derive.maths.algebra.terms import Op, Term

__all__ = ["FAMILIES", "Family", "density_formula", "family_of", "law_of"]

Formula = Callable[..., Term]


@dataclass(frozen=True)
class Family:
    """`density` takes the point first, and holds on the `support`, which bounds each component.

    A `mean` or `variance` is None if it has no formula that holds for all parameters.
    """

    parameters: Mapping[str, frozenset[Trait]]
    density: Formula
    support: Callable[..., tuple[Term, Term]]
    mean: Formula | None = None
    variance: Formula | None = None
    discrete: bool = False
    vector: bool = False


ANY: frozenset[Trait] = frozenset()
POSITIVE = frozenset({Trait.POSITIVE})
CHANCE = frozenset({Trait.PROBABILITY})
WHOLE = frozenset({Trait.INTEGER})
COUNT = frozenset({Trait.POSITIVE, Trait.INTEGER})


def _line(*_: Term) -> tuple[Term, Term]:
    return MINUS_INFINITY, INFINITY


def _half_line(*_: Term) -> tuple[Term, Term]:
    return ZERO, INFINITY


def _unit(*_: Term) -> tuple[Term, Term]:
    return ZERO, ONE


def _normal(x: Term, mean: Term, variance: Term) -> Term:
    gap = minus(x, mean)
    if x.shape is None:
        return over(exp(over(times(-1, raised(gap, 2)), times(2, variance))), _spread(variance))
    distance = times(transpose(gap), build.inverse(variance), gap)
    volume = times(raised(times(2, PI), over(x.shape[0], 2)), sqrt(build.determinant(variance)))
    return over(exp(over(distance, -2)), volume)


def _spread(variance: Term) -> Term:
    return sqrt(times(2, PI, variance))


def _gamma(x: Term, shape: Term, rate: Term) -> Term:
    kernel = times(raised(x, minus(shape, 1)), exp(times(-1, rate, x)))
    return times(over(raised(rate, shape), gamma(shape)), kernel)


def _trials(successes: Term, trials: Term, chance: Term) -> Term:
    return times(raised(chance, successes), raised(minus(1, chance), minus(trials, successes)))


def _student(x: Term, freedom: Term) -> Term:
    half = over(plus(freedom, 1), 2)
    scale = over(gamma(half), times(gamma(over(freedom, 2)), sqrt(times(freedom, PI))))
    return times(scale, raised(plus(1, over(raised(x, 2), freedom)), times(-1, half)))


def _fisher(x: Term, top: Term, bottom: Term) -> Term:
    ratio, a, b = over(top, bottom), over(top, 2), over(bottom, 2)
    tail = raised(plus(1, times(ratio, x)), times(-1, plus(a, b)))
    return over(times(raised(ratio, a), raised(x, minus(a, 1)), tail), beta(a, b))


def _across(op: Op, formula: Formula, *vectors: Term) -> Term:
    index = fresh(*vectors)
    body = formula(*(build.entry(vector, index) for vector in vectors))
    return build.bind(op, body, index, ONE, build.dimensions(vectors[0])[0])


def _sum_of(vector: Term) -> Term:
    return _across(Op.SUM, plus, vector)


def _dirichlet(x: Term, weights: Term) -> Term:
    kernel = _across(Op.PRODUCT, lambda x, a: over(raised(x, minus(a, 1)), gamma(a)), x, weights)
    return times(gamma(_sum_of(weights)), kernel)


def _multinomial(x: Term, trials: Term, chances: Term) -> Term:
    kernel = _across(Op.PRODUCT, lambda x, p: over(raised(p, x), apply("factorial", x)), x, chances)
    return times(apply("factorial", trials), kernel)


def _one_draw_covariance(chances: Term) -> Term:
    return minus(build.diagonal(chances), times(chances, transpose(chances)))


FAMILIES: Mapping[str, Family] = {
    # For a vector, the variance is a positive definite covariance.
    "normal": Family(
        {"mean": ANY, "variance": POSITIVE}, _normal, _line, lambda m, v: m, lambda m, v: v
    ),
    "lognormal": Family(
        {"mean of the log": ANY, "variance of the log": POSITIVE},
        lambda x, m, v: over(_normal(log(x), m, v), x),
        _half_line,
        lambda m, v: exp(plus(m, over(v, 2))),
        lambda m, v: times(minus(exp(v), 1), exp(plus(times(2, m), v))),
    ),
    "gamma": Family(
        {"shape": POSITIVE, "rate": POSITIVE},
        _gamma,
        _half_line,
        over,
        lambda a, b: over(a, raised(b, 2)),
    ),
    "inverse_gamma": Family(
        {"shape": POSITIVE, "scale": POSITIVE},
        lambda x, a, b: over(
            times(raised(b, a), raised(x, minus(-1, a)), exp(over(times(-1, b), x))), gamma(a)
        ),
        _half_line,
    ),
    "exponential": Family(
        {"rate": POSITIVE},
        lambda x, b: times(b, exp(times(-1, b, x))),
        _half_line,
        lambda b: over(1, b),
        lambda b: raised(b, -2),
    ),
    "chi2": Family(
        {"degrees of freedom": POSITIVE},
        lambda x, k: _gamma(x, over(k, 2), HALF),
        _half_line,
        lambda k: k,
        lambda k: times(2, k),
    ),
    "beta": Family(
        {"first shape": POSITIVE, "second shape": POSITIVE},
        lambda x, a, b: over(
            times(raised(x, minus(a, 1)), raised(minus(1, x), minus(b, 1))), beta(a, b)
        ),
        _unit,
        lambda a, b: over(a, plus(a, b)),
        lambda a, b: over(times(a, b), times(raised(plus(a, b), 2), plus(a, b, 1))),
    ),
    "uniform": Family(
        {"low": ANY, "high": ANY},
        lambda x, a, b: over(1, minus(b, a)),
        lambda a, b: (a, b),
        lambda a, b: over(plus(a, b), 2),
        lambda a, b: times(Fraction(1, 12), raised(minus(b, a), 2)),
    ),
    "discrete uniform": Family(
        {"low": WHOLE, "high": WHOLE},
        lambda x, a, b: over(1, plus(minus(b, a), 1)),
        lambda a, b: (a, b),
        lambda a, b: over(plus(a, b), 2),
        lambda a, b: times(Fraction(1, 12), minus(raised(plus(minus(b, a), 1), 2), 1)),
        discrete=True,
    ),
    "laplace": Family(
        {"location": ANY, "scale": POSITIVE},
        lambda x, m, b: over(exp(over(times(-1, apply("abs", minus(x, m))), b)), times(2, b)),
        _line,
        lambda m, b: m,
        lambda m, b: times(2, raised(b, 2)),
    ),
    "cauchy": Family(
        {"location": ANY, "scale": POSITIVE},
        lambda x, m, b: over(b, times(PI, plus(raised(b, 2), raised(minus(x, m), 2)))),
        _line,
    ),
    "student": Family({"degrees of freedom": POSITIVE}, _student, _line),
    "f": Family({"first degrees": POSITIVE, "second degrees": POSITIVE}, _fisher, _half_line),
    "bernoulli": Family(
        {"chance": CHANCE},
        lambda x, p: _trials(x, ONE, p),
        _unit,
        lambda p: p,
        lambda p: times(p, minus(1, p)),
        discrete=True,
    ),
    "binomial": Family(
        {"trials": COUNT, "chance": CHANCE},
        lambda x, n, p: times(apply("binomial", n, x), _trials(x, n, p)),
        lambda n, p: (ZERO, n),
        times,
        lambda n, p: times(n, p, minus(1, p)),
        discrete=True,
    ),
    "poisson": Family(
        {"rate": POSITIVE},
        lambda x, r: over(times(raised(r, x), exp(times(-1, r))), apply("factorial", x)),
        _half_line,
        lambda r: r,
        lambda r: r,
        discrete=True,
    ),
    "dirichlet": Family(
        {"weights": POSITIVE}, _dirichlet, _unit, lambda a: over(a, _sum_of(a)), vector=True
    ),
    "multinomial": Family(
        {"trials": COUNT, "chances": CHANCE},
        _multinomial,
        lambda n, p: (ZERO, n),
        times,
        lambda n, p: times(n, _one_draw_covariance(p)),
        discrete=True,
        vector=True,
    ),
    "categorical": Family(
        {"chances": CHANCE},
        lambda x, p: _across(Op.PRODUCT, raised, p, x),
        _unit,
        lambda p: p,
        _one_draw_covariance,
        discrete=True,
        vector=True,
    ),
}


def family_of(point: Term, law: Term) -> Family | None:
    """The family of `law`, if it is in the table and its parameters fit the shape of `point`."""
    family = FAMILIES.get(law.data) if law.op is Op.DISTRIBUTION else None
    if family is None or len(law.args) != len(family.parameters):
        return None
    shapes = [parameter.shape for parameter in law.args]
    if point.shape is None:
        return None if family.vector or any(shapes) else family
    if point.shape[1] != ONE:
        return None
    if law.data == "normal":
        centred = law.args[0] == ZERO or shapes[0] == point.shape
        return family if centred and shapes[1] == (point.shape[0],) * 2 else None
    return family if family.vector and shapes[-1] == point.shape and not any(shapes[:-1]) else None


def density_formula(point: Term, law: Term) -> Term | None:
    family = family_of(point, law)
    return family.density(point, *law.args) if family else None


def law_of(symbol: Term, assumptions: Assumptions) -> Term | None:
    """The distribution of a symbol. A law of `X_i` gives that of `X_3` and `X_j`."""
    if symbol in assumptions.laws or symbol.op is not Op.SYMBOL or not symbol.args:
        return assumptions.laws.get(symbol)
    for owner, law in assumptions.laws.items():
        if (owner.data, len(owner.args), owner.shape) != (
            symbol.data,
            len(symbol.args),
            symbol.shape,
        ):
            continue
        pairs = list(zip(owner.args, symbol.args, strict=True))
        letters = {old: new for old, new in pairs if old.op is Op.SYMBOL}
        if all(letters.get(old, old) == new for old, new in pairs):
            return build.substitute(law, letters)
    return None
