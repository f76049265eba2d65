"""Each operation of the lowered form: its code, its meaning in SymPy, and a name for its result."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import sympy

from codegen import expressions as own
from codegen.expressions import Cholesky, Copysign, Expression, is_matrix


class Binding(IntEnum):
    """How tightly a piece of Python holds together."""

    COMPARISON = 0
    SUM = 1
    PRODUCT = 2
    SIGN = 3
    POWER = 4
    ATOM = 5


@dataclass(frozen=True)
class Operation:
    """`code` and `name` are formats over the arguments; `noun` serves where `name` is too long.

    `operands` says how tightly each argument must bind to go without brackets. `portable` is the
    code for the Array API, where that is not just NumPy's under another name.
    """

    code: str
    meaning: Callable[..., Expression]
    name: str
    noun: str
    binding: Binding = Binding.ATOM
    operands: tuple[int, ...] = ()
    portable: str = ""


def _infix(
    sign: str, meaning: Callable[..., Expression], word: str, noun: str, binding: Binding
) -> Operation:
    left = binding + (binding is Binding.COMPARISON)
    code, name = f"{{0}} {sign} {{1}}", f"{{0}}_{word}_{{1}}"
    return Operation(code, meaning, name, noun, binding, (left, binding + 1))


def _call(function: str, meaning: Callable[..., Expression], count: int = 1) -> Operation:
    places = [f"{{{position}}}" for position in range(count)]
    word = function.rpartition(".")[2].lstrip("_")
    code = f"{function}({', '.join(places)})"
    return Operation(code, meaning, "_".join([word, *places]), f"{word}_value")


def _times(left: Expression, right: Expression) -> Expression:
    return (
        sympy.HadamardProduct(left, right) if is_matrix(left) and is_matrix(right) else left * right
    )


def _log_determinant(matrix: Expression) -> Expression:
    return sympy.log(sympy.Determinant(matrix))


# SymPy's functions of scalars that one call computes.
FUNCTIONS: dict[Expression, str] = {
    **{getattr(sympy, name): f"np.{name}" for name in ("exp", "log", "sign", "floor")},
    **{getattr(sympy, name): f"np.{name}" for name in ("sin", "cos", "tan")},
    **{getattr(sympy, name): f"np.{name}" for name in ("sinh", "cosh", "tanh")},
    **{getattr(sympy, f"a{name}"): f"np.arc{name}" for name in ("sin", "cos", "tan")},
    **{getattr(sympy, f"a{name}h"): f"np.arc{name}h" for name in ("sin", "cos", "tan")},
    sympy.Abs: "np.abs",
    sympy.ceiling: "np.ceil",
    **{getattr(sympy, name): f"special.{name}" for name in ("erf", "erfc", "erfinv", "gamma")},
    own.LogAbsGamma: "special.gammaln",
    own.LogNormalCdf: "special.log_ndtr",
    own.NormalQuantile: "special.ndtri",
    own.GammaSign: "_gamma_sign",
    own.LogSize: "_log_size",
    own.LogAbs: "_log_abs",
    own.Shift: "_shift",
    own.Softplus: "_softplus",
    own.Sigmoid: "_sigmoid",
}
# Those of two or more, which are folded pairwise.
FOLDS: dict[Expression, str] = {
    sympy.Max: "np.maximum",
    sympy.Min: "np.minimum",
    sympy.And: "np.logical_and",
    sympy.Or: "np.logical_or",
    sympy.atan2: "np.arctan2",
    Copysign: "np.copysign",
    sympy.polygamma: "_polygamma",
    own.RealRoot: "_root",
    own.SignPower: "_sign_power",
}
# The entrywise operations that can write into a given array, and the ufunc of each.
UFUNCS = {
    **{op: f"np.{op}" for op in ("add", "subtract", "multiply", "divide", "square", "power")},
    **{op: f"np.{op}" for op in ("sqrt", "log1p", "expm1", "logaddexp")},
    **{op: op for op in (*FUNCTIONS.values(), "np.maximum", "np.minimum") if "." in op},
    "negate": "np.negative",
}
COMPARISONS = {"<": "below", "<=": "up_to", ">": "above", ">=": "from", "==": "is", "!=": "not"}
BY_ENTRY = frozenset({*UFUNCS, *FUNCTIONS.values(), *FOLDS.values(), *COMPARISONS, "where"})

OPERATIONS: dict[str, Operation] = {
    **{code: _call(code, function) for function, code in FUNCTIONS.items()},
    **{code: _call(code, function, 2) for function, code in FOLDS.items()},
    **{
        sign: _infix(sign, sympy.Rel.ValidRelationOperator[sign], word, "case", Binding.COMPARISON)
        for sign, word in COMPARISONS.items()
    },
    "add": _infix("+", operator.add, "plus", "total", Binding.SUM),
    "subtract": _infix("-", operator.sub, "minus", "difference", Binding.SUM),
    "multiply": _infix("*", _times, "times", "product", Binding.PRODUCT),
    "divide": _infix("/", operator.truediv, "over", "quotient", Binding.PRODUCT),
    "power": Operation(
        "{0} ** {1}", operator.pow, "{0}_to_{1}", "power", Binding.POWER, (Binding.ATOM,) * 2
    ),
    "square": Operation(
        "{0} ** 2", lambda x: x**2, "{0}_squared", "square", Binding.POWER, (Binding.ATOM,)
    ),
    "negate": Operation(
        "-{0}", operator.neg, "minus_{0}", "negative", Binding.SIGN, (Binding.POWER,)
    ),
    "sqrt": _call("np.sqrt", sympy.sqrt),
    "log1p": _call("np.log1p", lambda x: sympy.log(1 + x)),
    "expm1": _call("np.expm1", lambda x: sympy.exp(x) - 1),
    "logaddexp": _call("np.logaddexp", lambda x, y: sympy.log(sympy.exp(x) + sympy.exp(y)), 2),
    "where": _call("np.where", lambda case, x, y: own.Cases((x, case), (y, True)), 3),
    "transpose": Operation(
        "{0}.mT", sympy.Transpose, "{0}_T", "transpose", operands=(Binding.ATOM,)
    ),
    "matmul": _infix("@", operator.mul, "times", "product", Binding.PRODUCT),
    "matvec": Operation("_apply({0}, {1})", operator.mul, "{0}_{1}", "image"),
    "dot": Operation("_dot({0}, {1})", lambda u, v: sympy.Trace(u.T * v), "{0}_dot_{1}", "inner"),
    "outer": Operation("_outer({0}, {1})", lambda u, v: u * v.T, "{0}_outer_{1}", "outer"),
    "trace": _call("np.linalg.trace", sympy.Trace),
    "trace_of_product": Operation(
        'np.einsum("...ij,...ji->...", {0}, {1})',
        lambda a, b: sympy.Trace(a * b),
        "trace_{0}_{1}",
        "trace",
        operands=(Binding.PRODUCT, Binding.ATOM),
        portable="xp.sum({0} * {1}.mT, axis=(-2, -1))",
    ),
    "total": Operation(
        "np.sum({0}, axis=-1)",
        lambda v: sympy.Trace(sympy.OneMatrix(1, v.rows) * v),
        "total_{0}",
        "total",
    ),
    "largest_entry": Operation("np.max({0}, axis=-1)", own.LargestEntry, "max_{0}", "largest"),
    "kronecker": _call("_kronecker", own.Kronecker, 2),
    "cholesky": Operation("np.linalg.cholesky({0})", Cholesky, "{0}_factor", "factor"),
    "whitener": Operation("_whitener({0})", sympy.Inverse, "{0}_inverse", "whitener"),
    "log_diagonal": Operation("_log_diagonal({0})", _log_determinant, "log_det_{0}", "log_det"),
    "solve": Operation(
        "np.linalg.solve({0}, {1})",
        lambda a, b: a**-1 * b,
        "{0}_solve_{1}",
        "solution",
        portable="_solve_matrix({0}, {1})",
    ),
    "solve_vector": Operation(
        "_solve({0}, {1})", lambda a, v: a**-1 * v, "{0}_solve_{1}", "solution"
    ),
    "determinant": _call("np.linalg.det", sympy.Determinant),
    "log_determinant": _call("_log_det", _log_determinant),
    "determinant_sign": Operation(
        "np.linalg.slogdet({0}).sign", own.DeterminantSign, "sign_det_{0}", "sign"
    ),
    "log_abs_determinant": Operation(
        "np.linalg.slogdet({0}).logabsdet", own.LogAbsDeterminant, "log_det_{0}", "log_det"
    ),
    "diagonal_of": _call("np.linalg.diagonal", sympy.DiagonalOf),
    "diagonal_matrix": _call("_diagonal_matrix", sympy.DiagMatrix),
}
