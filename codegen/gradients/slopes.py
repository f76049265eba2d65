"""The slopes of the entrywise operations, in their arguments and their value `v`."""

from __future__ import annotations

from collections.abc import Callable

import sympy
from sympy import Eq, Ne, exp, log, pi, polygamma, sqrt

from codegen.expressions import Cases, Expression, LogAbs, Sigmoid

_HALF = sympy.S.Half


def _step(x: Expression, y: Expression) -> Expression:
    """A tie shares the slope."""
    return Cases((1, x > y), (_HALF, Eq(x, y)), (0, True))


def _of_power(x: Expression, p: Expression) -> Expression:
    return Cases((p * x ** (p - 1), Ne(p, 0)), (0, True))


def _of_sign_power(x: Expression, p: Expression) -> Expression:
    return Cases((p * x ** (p - 1), Eq(x, 0) & Ne(p, 0)), (0, True))


# Each gives the slope in each argument. An operation that is not here is flat or has no number.
SLOPES: dict[str, Callable[..., tuple[Expression, ...]]] = {
    "add": lambda v, x, y: (1, 1),
    "subtract": lambda v, x, y: (1, -1),
    "negate": lambda v, x: (-1,),
    "multiply": lambda v, x, y: (y, x),
    "divide": lambda v, x, y: (1 / y, -v / y),
    "square": lambda v, x: (2 * x,),
    "sqrt": lambda v, x: (_HALF / v,),
    "power": lambda v, x, p: (_of_power(x, p), Cases((v * log(x), Ne(x, 0)), (0, True))),
    "_root": lambda v, x, n: (
        1 / (n * Cases((x / v, Ne(x, 0)), (0, True))),
        -v * LogAbs(x) / n**2,
    ),
    "np.exp": lambda v, x: (v,),
    "expm1": lambda v, x: (exp(x),),
    "np.log": lambda v, x: (1 / x,),
    "log1p": lambda v, x: (1 / (1 + x),),
    "logaddexp": lambda v, x, y: (Sigmoid(x - y), Sigmoid(y - x)),
    "_softplus": lambda v, x: (Sigmoid(x),),
    "_sigmoid": lambda v, x: (v * Sigmoid(-x),),
    "_log_size": lambda v, x: (Cases((1 / x, Ne(x, 0)), (0, True)),),
    "_sign_power": lambda v, x, p: (_of_sign_power(x, p), 0),
    "np.abs": lambda v, x: (sympy.sign(x),),
    "np.maximum": lambda v, x, y: (_step(x, y), _step(y, x)),
    "np.minimum": lambda v, x, y: (_step(y, x), _step(x, y)),
    "np.sin": lambda v, x: (sympy.cos(x),),
    "np.cos": lambda v, x: (-sympy.sin(x),),
    "np.tan": lambda v, x: (1 + v**2,),
    "np.sinh": lambda v, x: (sympy.cosh(x),),
    "np.cosh": lambda v, x: (sympy.sinh(x),),
    "np.tanh": lambda v, x: (4 * Sigmoid(2 * x) * Sigmoid(-2 * x),),
    "np.arcsin": lambda v, x: (1 / sqrt((1 - x) * (1 + x)),),
    "np.arccos": lambda v, x: (-1 / sqrt((1 - x) * (1 + x)),),
    "np.arctan": lambda v, x: (1 / (1 + x**2),),
    "np.arcsinh": lambda v, x: (1 / sympy.cosh(v),),
    "np.arccosh": lambda v, x: (1 / sympy.sinh(v),),
    "np.arctanh": lambda v, x: (1 / ((1 - x) * (1 + x)),),
    "np.arctan2": lambda v, y, x: (x / (x**2 + y**2), -y / (x**2 + y**2)),
    "special.erf": lambda v, x: (2 * exp(-(x**2)) / sqrt(pi),),
    "special.erfc": lambda v, x: (-2 * exp(-(x**2)) / sqrt(pi),),
    "special.erfinv": lambda v, x: (sqrt(pi) * exp(v**2) / 2,),
    "special.ndtri": lambda v, x: (sqrt(2 * pi) * exp(v**2 / 2),),
    "special.log_ndtr": lambda v, x: (exp(-(x**2) / 2 - v) / sqrt(2 * pi),),
    "special.gamma": lambda v, x: (v * polygamma(0, x),),
    "special.gammaln": lambda v, x: (polygamma(0, x),),
    "_polygamma": lambda v, n, x: (0, polygamma(n + 1, x)),
}
FLAT = frozenset({"np.sign", "np.floor", "np.ceil", "_gamma_sign", "_shift", "determinant_sign"})
