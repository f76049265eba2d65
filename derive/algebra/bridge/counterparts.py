"""What SymPy calls each of our functions, constants, binders, relations and traits."""

from __future__ import annotations

import sympy

from derive.algebra import build
from derive.algebra.assumptions import Trait
from derive.algebra.terms import Op

FUNCTIONS = {
    **{name: getattr(sympy, name) for name in ("exp", "log", "sign", "floor", "ceiling")},
    **{name: getattr(sympy, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: getattr(sympy, name) for name in ("gamma", "beta", "factorial", "binomial")},
    **{name: getattr(sympy, name) for name in ("digamma", "trigamma", "erf", "erfinv")},
    **{f"arc{name}": getattr(sympy, f"a{name}") for name in ("sin", "cos", "tan")},
    **{name: getattr(sympy, name.capitalize()) for name in ("abs", "max", "min")},
    "kronecker_delta": sympy.KroneckerDelta,
}
CONSTANTS = {build.PI: sympy.pi, build.E: sympy.E, build.INFINITY: sympy.oo}
BINDERS = {Op.SUM: sympy.Sum, Op.PRODUCT: sympy.Product, Op.INTEGRAL: sympy.Integral}
RELATIONS = {
    "=": sympy.Equality,
    "≠": sympy.Unequality,
    "<": sympy.StrictLessThan,
    "≤": sympy.LessThan,
    ">": sympy.StrictGreaterThan,
    "≥": sympy.GreaterThan,
    "and": sympy.And,
    "or": sympy.Or,
}
TRAITS = {
    trait: trait.name.lower()
    for trait in (Trait.POSITIVE, Trait.NEGATIVE, Trait.NONNEGATIVE, Trait.NONZERO, Trait.INTEGER)
}
