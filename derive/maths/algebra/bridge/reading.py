"""SymPy expressions to terms."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.printing.conventions import split_super_sub
from sympy.printing.latex import translate

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.bridge.counterparts import (
    BINDERS,
    CONSTANTS,
    FUNCTIONS,
    RELATIONS,
    TRAITS,
)
from derive.maths.algebra.terms import Op, Term


def from_sympy(expression: Any) -> tuple[Term, Assumptions]:
    """Raises ValueError for what a term cannot express."""
    if not isinstance(expression, sympy.Basic | sympy.MatrixBase):
        raise ValueError(f"{type(expression).__name__} is not a SymPy expression")
    reader = _Reader()
    return reader.read(expression), Assumptions(reader.traits)


_BUILDERS: dict[Any, Callable[..., Term]] = {
    sympy.MatMul: build.multiply,
    sympy.MatPow: build.power,
    sympy.Inverse: lambda matrix, *_: build.inverse(matrix),
    sympy.Transpose: build.transpose,
    sympy.Trace: lambda value: build.trace(value) if value.shape else value,
    sympy.Determinant: build.determinant,
    sympy.Identity: build.identity,
    sympy.ZeroMatrix: lambda *shape: build.filled(0, shape),
    sympy.OneMatrix: lambda *shape: build.filled(1, shape),
    sympy.KroneckerProduct: lambda *factors: reduce(build.kronecker, factors),
    sympy.HadamardProduct: lambda *factors: reduce(build.hadamard, factors),
    sympy.DiagMatrix: build.diagonal,
    sympy.DiagonalOf: build.diagonal,
    sympy.Tuple: build.group,
}
FUNCTION_NAMES = {function: name for name, function in FUNCTIONS.items()}
_RELATION_SIGNS = {kind: sign for sign, kind in RELATIONS.items()}
_BINDER_OPS = {kind: op for op, kind in BINDERS.items()}
_CONSTANT_TERMS = {value: term for term, value in CONSTANTS.items()}
_CONSTANT_TERMS[-sympy.oo] = build.negate(build.INFINITY)


def _named(name: str) -> Term:
    if name.isdecimal():
        return build.number(int(name))
    if found := re.fullmatch(r"([pP])\(([^|()]+)\|?([^|()]*)\)", name):
        events, given = ([*map(_named, filter(None, found[n].split(",")))] for n in (2, 3))
        return build.probability(found[1], events, given)
    stem, above, below = split_super_sub(name)
    if above or not re.fullmatch(r"#\w+|\\?[^\W\d_]\w*", stem):
        raise ValueError(f"{name!r} cannot be typeset as a symbol; use a name such as sigma_1")
    spelling = translate(stem)
    if len(spelling) > 1 and spelling.isalnum():
        spelling = rf"\mathrm{{{spelling}}}"
    return build.symbol(spelling, *(_named(index.strip("{}")) for index in below))


class _Reader:
    def __init__(self) -> None:
        self.traits: dict[Term | str, frozenset[Trait]] = {}

    def note(self, key: Term | str, value: Any) -> None:
        held = [trait for trait, name in TRAITS.items() if getattr(value, f"is_{name}")]
        if Trait.POSITIVE in held:
            held = [trait for trait in held if trait in (Trait.POSITIVE, Trait.INTEGER)]
        if held:
            self.traits[key] = frozenset(held)

    def symbol(self, value: Any) -> Term:
        term = _named(str(value.base) if value.is_Indexed else value.name)
        if value.is_Indexed:
            self.note(term.data, value)
            return build.symbol(term.data, *term.args, *map(self.read, value.indices))
        if value.is_Matrix:
            rows, columns = map(self.read, value.shape)
            return build.symbol(term.data, *term.args, shape=(rows, columns))
        if term.op is Op.SYMBOL:
            self.note(term, value)
        return term

    def product(self, value: Any) -> Term:
        if value.could_extract_minus_sign() and value.as_coeff_Mul()[0] < 0:
            return build.negate(self.read(-value))
        above, below = sympy.fraction(value, exact=True)
        if below != 1 and not value.has(sympy.exp):
            return build.divide(self.read(above), self.read(below))
        if value.is_Pow:
            return build.power(*map(self.read, value.args))
        return build.multiply(*map(self.read, value.as_ordered_factors()))

    def read(self, value: Any) -> Term:
        kind = type(value)
        if isinstance(value, sympy.MatrixBase | sympy.BlockMatrix):
            grid = value.blocks if kind is sympy.BlockMatrix else value
            return build.matrix([[self.read(cell) for cell in row] for row in grid.tolist()])
        if value in _CONSTANT_TERMS:
            return _CONSTANT_TERMS[value]
        if value.is_Rational or value.is_Float:
            return build.number(Fraction(str(value)))
        if isinstance(value, sympy.Symbol | sympy.MatrixSymbol | sympy.Indexed):
            return self.symbol(value)
        if kind in _BUILDERS:
            return _BUILDERS[kind](*map(self.read, value.args))
        if kind in (sympy.Add, sympy.MatAdd):
            terms = value.as_ordered_terms() if kind is sympy.Add else list(value.args)
            if len(terms) == 2:
                terms.sort(key=lambda term: term.could_extract_minus_sign())
            return build.add(*map(self.read, terms))
        if kind in (sympy.Mul, sympy.Pow):
            return self.product(value)
        if kind in FUNCTION_NAMES:
            return build.function(FUNCTION_NAMES[kind], *map(self.read, value.args))
        if kind in _RELATION_SIGNS:
            return build.relation(_RELATION_SIGNS[kind], *map(self.read, value.args))
        return self.compound(value)

    def compound(self, value: Any) -> Term:
        kind = type(value)
        if kind in _BINDER_OPS:
            body = self.read(value.function)
            for limits in value.limits:
                body = build.bind(_BINDER_OPS[kind], body, *map(self.read, limits))
            return body
        if isinstance(value, sympy.Derivative):
            variables = map(self.read, value.variables)
            return reduce(build.derivative, variables, self.read(value.expr))
        if kind is sympy.Limit:
            side = str(value.args[3]).replace("+-", "")
            return build.bind(Op.LIMIT, *map(self.read, value.args[:3]), data=side)
        if kind is sympy.polygamma and value.args[0] in (0, 1):
            return build.function(("digamma", "trigamma")[value.args[0]], self.read(value.args[1]))
        if kind is sympy.Piecewise:
            parts = [part for pair in value.args for part in pair if part is not sympy.true]
            return build.cases(*map(self.read, parts))
        if isinstance(value, sympy.matrices.expressions.matexpr.MatrixElement):
            places = zip(value.indices, value.parent.shape, strict=True)
            indices = (self.read(place + 1) for place, size in places if size != 1)
            return build.entry(self.read(value.parent), *indices)
        if isinstance(value, sympy.core.function.AppliedUndef):
            head = _named(value.name)
            self.note(head, value)
            return build.call(head, *map(self.read, value.args))
        raise ValueError(f"SymPy's {kind.__name__} is not supported")
