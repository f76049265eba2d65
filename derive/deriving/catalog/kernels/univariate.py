"""Accurate forms of the univariate log-odds and of its roots.

Measured from the narrower class, in its own sigmas, the quadratic has no terms that cancel.
"""

from __future__ import annotations

from itertools import product

import sympy
from sympy import Abs, Max, Min, Piecewise, log, sqrt

from codegen.expressions import Copysign, Expression
from codegen.program import Steps, expanded, statements
from derive.deriving.catalog.gaussian import Density
from derive.deriving.catalog.kernels.proving import require_constant, require_equal
from derive.deriving.catalog.univariate import results
from derive.maths.algebra.bridge import to_sympy

x, mu1, mu2, a, b, c = sympy.symbols("x mu1 mu2 a b c", real=True)
sigma1, sigma2, prior1, prior2 = sympy.symbols("sigma1 sigma2 prior1 prior2", positive=True)
narrow, wide, prior_ratio, sigma_ratio = sympy.symbols(
    "narrow wide prior_ratio sigma_ratio", positive=True
)
side, ratio, slack, origin, separation, level = sympy.symbols(
    "side ratio slack origin separation level", real=True
)
signed1, signed2, rise, grown, kept = sympy.symbols("signed1 signed2 rise grown kept", real=True)
narrow_peak, wide_peak, excess, delta, curvature, z, odds = sympy.symbols(
    "narrow_peak wide_peak excess delta curvature z odds", real=True
)
radicand, root, pivot, near, far, closeness, threshold = sympy.symbols(
    "radicand root pivot near far closeness threshold", real=True
)

# `slack` is 1 - ratio, without the cancellation.
_UNITS = {ratio: narrow / wide, slack: (wide - narrow) / wide}
_CURVATURE = {curvature: (1 + ratio) * slack}
_ROOTS = {
    **_CURVATURE,
    delta: separation / wide,
    radicand: delta**2 + curvature * level,
    root: Copysign(sqrt(radicand), delta),
    pivot: ratio * delta + root,
    z: (delta**2 + level) / pivot,
    near: origin + narrow * z,
    far: origin - narrow * pivot / curvature,
}
# The same divided through by delta, whose square can overflow.
_DISTANT_ROOTS = {
    **_CURVATURE,
    closeness: wide / separation,
    radicand: 1 + curvature * level * closeness**2,
    root: sqrt(radicand),
    pivot: ratio + root,
    near: origin + ratio * separation * (1 + level * closeness**2) / pivot,
    far: origin - ratio * separation * pivot / curvature,
}
_THRESHOLD = {
    closeness: wide / separation,
    threshold: origin + separation / 2 + wide * closeness * level / 2,
}


def arithmetic(density: Density) -> dict[str, str]:
    """The statements of each function in univariate.py."""
    derived = results(density)
    own = (x, mu1, sigma1, mu2, sigma2, prior1, prior2)
    names = {to_sympy(getattr(derived, new.name), derived.assumptions): new for new in own}
    log_odds, *written = (
        to_sympy(term, derived.assumptions).xreplace(names)
        for term in (derived.log_odds, derived.a, derived.b, derived.c)
    )
    coefficients = {a: sympy.factor(written[0]), b: written[1], c: written[2]}
    comparison, plain, odds_steps = _log_odds_steps(log_odds)

    quadratic = expanded(a * x**2 + b * x + c, coefficients)
    multiple = sympy.cancel(quadratic.diff(x, 2) / log_odds.diff(x, 2))
    require_equal("solving for log-odds of 0", quadratic, multiple * log_odds)
    require_equal("factoring a", written[0], coefficients[a])
    for steps in (comparison, plain):
        _prove_log_odds(log_odds, expanded(odds, {**steps, **odds_steps}))
    for steps in (_ROOTS, _DISTANT_ROOTS):
        _prove_roots(expanded(odds, odds_steps), steps)
    at_threshold = expanded(expanded(odds, odds_steps).xreplace({x: threshold}), _THRESHOLD)
    require_equal(
        "the threshold", at_threshold.xreplace(_UNITS).xreplace({narrow: wide}), sympy.S.Zero
    )

    return {
        "coefficients": statements(coefficients, [a, b, c]),
        "comparison": statements(comparison),
        "plain_comparison": statements(plain),
        "log_odds": statements(odds_steps),
        "roots": statements(_ROOTS, [near, far, radicand]),
        "distant_roots": statements(_DISTANT_ROOTS, [near, far]),
        "threshold": statements(_THRESHOLD, [threshold]),
    }


def _log_odds_steps(log_odds: Expression) -> tuple[Steps, Steps, Steps]:
    """What depends on the classes alone, carefully and plainly, and then the log-odds.

    Their weights are read off.
    """
    centred = log_odds.xreplace({mu1: x, mu2: x})
    square_weight, prior_weight, sigma_weight = (
        require_constant(f"the weight of {part} in the log-odds", sympy.cancel(weight))
        for part, weight in (
            ("the squared distance", -log_odds.diff(mu1, 2) * sigma1**2 / 2),
            ("ln(prior1)", centred.diff(prior1) * prior1),
            ("ln(sigma2)", centred.diff(sigma2) * sigma2),
        )
    )
    # ln(narrow_peak / wide_peak), to full precision even when the two nearly agree. Adding back
    # what 1 + rise rounds away is as accurate as log1p, and takes half as long.
    log_peaks = Copysign(log(grown) + (Min(rise, 1) - kept) / grown, excess)

    def level_at(peaks: Expression) -> Expression:
        return (prior_weight * peaks + (prior_weight - sigma_weight) * log(ratio)) / square_weight

    placing = {
        side: Copysign(1, sigma2 - sigma1),
        narrow: Min(sigma1, sigma2),
        wide: Max(sigma1, sigma2),
        **_UNITS,
        origin: Piecewise((mu1, side > 0), (mu2, True)),
        separation: side * (mu2 - mu1),
    }
    plain = {
        **placing,
        prior_ratio: prior1 / prior2,
        sigma_ratio: sigma2 / sigma1,
        level: level_at(side * log(prior_ratio * sigma_ratio)),
    }
    comparison = {
        **placing,
        # Priors are not negative, so a maximum picks one exactly, and without a branch.
        signed1: side * prior1,
        signed2: side * prior2,
        narrow_peak: Max(signed1, -signed2),
        wide_peak: ratio * Max(signed2, -signed1),
        excess: narrow_peak * slack + (signed1 - signed2) * ratio,
        rise: Abs(excess) / Min(narrow_peak, wide_peak),
        grown: 1 + rise,
        kept: Min(grown, 2) - 1,
        level: level_at(log_peaks),
    }
    steps = {
        delta: separation / wide,
        z: (x - origin) / narrow,
        odds: square_weight * side * (level - (slack * z + delta) * ((1 + ratio) * z - delta)),
    }
    return comparison, plain, steps


def _prove_log_odds(derived: Expression, rewritten: Expression) -> None:
    """By cases: either sigma may be the larger, and either class may have the higher peak."""
    more, times = sympy.symbols("more times", positive=True)
    for sigmas, height in product(
        ({sigma2: sigma1 + more}, {sigma1: sigma2 + more}, {sigma2: sigma1}),
        (1 + times, 1 / (1 + times), 1),
    ):
        peaks = {prior1: height * prior2 * sigma1 / sigma2}
        sides = (_decided(form.xreplace(peaks).xreplace(sigmas)) for form in (derived, rewritten))
        require_equal("the stable form of the log-odds", *sides)


def _decided(expression: Expression) -> Expression:
    """Factor the arguments of each choice, so that SymPy sees their signs and makes it."""
    smaller = expression.replace(Min, lambda one, other: (one + other - Abs(one - other)) / 2)
    return smaller.replace(
        lambda part: isinstance(part, Abs | Copysign),
        lambda part: part.func(*(arg.replace(log, _factored_log).factor() for arg in part.args)),
    )


def _factored_log(argument: Expression) -> Expression:
    return log(1 + sympy.factor(argument - 1))


def _prove_roots(log_odds: Expression, steps: Steps) -> None:
    """The log-odds are a multiple of (x - near)(x - far), given only that root² = radicand.

    So these are all the roots, and the narrower class wins just between them.
    """
    steps = {symbol: value for symbol, value in steps.items() if symbol != root}
    under = expanded(radicand, steps)
    given = {level: (root**2 - under.xreplace({level: 0})) / under.diff(level)}
    require_equal("the radicand", under.xreplace(given), root**2)
    factored = expanded(log_odds.diff(x, 2) / 2 * (x - near) * (x - far), steps)
    sides = (form.xreplace(given).xreplace(_UNITS) for form in (log_odds, factored))
    require_equal("the stable form of the roots", *sides)
