"""What SymPy calls each of our functions, constants, binders, relations and traits."""

from __future__ import annotations

import sympy

from derive.maths.algebra import build, functions
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op

FUNCTIONS = {
    name: getattr(sympy, record.sympy)
    for name, record in functions.FUNCTIONS.items()
    if record.sympy
}
CONSTANTS = {
    build.PI: sympy.pi,
    build.E: sympy.E,
    build.INFINITY: sympy.oo,
    build.IMAGINARY: sympy.I,
}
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
