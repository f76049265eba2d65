"""Terms to SymPy expressions."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.bridge.counterparts import (
    BINDERS,
    CONSTANTS,
    FUNCTIONS,
    RELATIONS,
    TRAITS,
)
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term


def to_sympy(term: Term, assumptions: Assumptions) -> Any:
    """Symbols are named as SymPy's users name them: `sigma_1`, `betahat`, `P(c_1)`.

    Raises ValueError for what SymPy cannot express.
    """
    return _Writer(term, assumptions).write(term)


def _name(term: Term) -> str:
    if term.op is Op.NUMBER:
        return str(term.data)
    if term.op is Op.PROBABILITY:
        parts = (",".join(map(_name, part.args)) for part in term.args if part.args)
        return f"{term.data}({'|'.join(parts)})"
    if term.op is not Op.SYMBOL:
        return plain(term)
    letters = "".join(reversed(re.findall(r"[^\\{}\s]+", term.data)))
    return "_".join([letters, *map(_name, term.args)])


def _scalar(value: Any) -> Any:
    return sympy.Trace(value) if value.is_Matrix and value.shape == (1, 1) else value


def _matrix_product(factors: list[Any]) -> Any:
    scalars, word = [], None
    for factor in factors:
        if not factor.is_Matrix:
            scalars.append(factor)
            continue
        word = factor if word is None else word * factor
        if word.shape == (1, 1):
            scalars.append(sympy.Trace(word))
            word = None
    return sympy.Mul(*scalars) if word is None else sympy.Mul(*scalars) * word


def _norm(value: Any) -> Any:
    return sympy.sqrt(sympy.Trace(value.T * value)) if value.is_Matrix else sympy.Abs(value)


def _diagonal(value: Any) -> Any:
    return sympy.DiagMatrix(value) if 1 in value.shape else sympy.DiagonalOf(value)


_OPERATIONS: dict[Op, Callable[..., Any]] = {
    Op.ADD: lambda *terms: reduce(operator.add, terms),
    Op.MULTIPLY: lambda *factors: _matrix_product(list(factors)),
    Op.DIVIDE: lambda above, below: below**-1 * above,
    Op.POWER: operator.pow,
    Op.TRANSPOSE: lambda matrix: matrix.T,
    Op.TRACE: lambda value: sympy.Trace(value) if value.is_Matrix else value,
    Op.DETERMINANT: lambda value: sympy.Determinant(value) if value.is_Matrix else value,
    Op.NORM: _norm,
    Op.KRONECKER: sympy.KroneckerProduct,
    Op.HADAMARD: sympy.HadamardProduct,
    Op.DIAGONAL: _diagonal,
    Op.DERIVATIVE: sympy.Derivative,
    Op.AT: sympy.Subs,
    Op.TUPLE: sympy.Tuple,
    Op.ENTRYWISE: lambda body, variable, array: array.applyfunc(sympy.Lambda(variable, body)),
}


class _Writer:
    def __init__(self, whole: Term, assumptions: Assumptions) -> None:
        self.assumptions = assumptions
        parts = list(whole.walk())
        self.counters = {part.args[1] for part in parts if part.op in (Op.SUM, Op.PRODUCT)}

    def facts(self, symbol: Term) -> dict[str, bool]:
        if self.assumptions.holds(symbol, Trait.COMPLEX):
            return {"complex": True}
        known = (name for trait, name in TRAITS.items() if self.assumptions.holds(symbol, trait))
        return dict.fromkeys(("real", *known), True)

    def symbol(self, term: Term) -> Any:
        if any(index.symbols & self.counters for index in term.args):
            if term.shape:
                raise ValueError(f"SymPy has no indexed vectors or matrices, such as {plain(term)}")
            base = sympy.IndexedBase(_name(build.symbol(term.data)), **self.facts(term))
            return base[tuple(map(self.write, term.args))]
        if term.shape:
            return sympy.MatrixSymbol(_name(term), *map(self.write, term.shape))
        return sympy.Symbol(_name(term), **self.facts(term))

    def write(self, term: Term) -> Any:
        match term.op:
            case Op.NUMBER:
                return sympy.Rational(*term.data.as_integer_ratio())
            case Op.CONSTANT | Op.IMAGINARY if term in CONSTANTS:
                return CONSTANTS[term]
            case Op.SYMBOL:
                return self.symbol(term)
            case Op.PROBABILITY:
                return sympy.Symbol(_name(term), positive=True)
            case Op.IDENTITY:
                return sympy.Identity(self.write(build.dimensions(term)[0]))
            case Op.FILLED:
                kind = sympy.OneMatrix if term.data else sympy.ZeroMatrix
                return kind(*map(self.write, build.dimensions(term)))
            case Op.CALL if term.shape is None:
                head = sympy.Function(_name(term.args[0]), **self.facts(term))
                return head(*map(self.write, term.args[1:]))
        return _scalar(self.combine(term, [self.write(arg) for arg in term.args]))

    def combine(self, term: Term, args: list[Any]) -> Any:
        match term.op:
            case op if op in _OPERATIONS:
                return _OPERATIONS[op](*args)
            case Op.FUNCTION if term.data == "normal_cdf":
                return (1 + sympy.erf(args[0] / sympy.sqrt(2))) / 2
            case Op.FUNCTION:
                return FUNCTIONS[term.data](*args)
            case Op.ENTRY:
                places = iter(args[1:])
                return args[0][tuple(0 if n == 1 else next(places) - 1 for n in args[0].shape)]
            case Op.MATRIX if not any(arg.is_Matrix for arg in args):
                return sympy.ImmutableMatrix(*term.data, args)
            case Op.MATRIX:
                blocks = [arg if arg.is_Matrix else sympy.ImmutableMatrix([arg]) for arg in args]
                width = term.data[1]
                return sympy.BlockMatrix(
                    [blocks[i : i + width] for i in range(0, len(args), width)]
                )
            case op if op in BINDERS and len(args) == 4:
                return BINDERS[op](args[0], tuple(args[1:]))
            case Op.INTEGRAL if len(args) == 2:
                return sympy.Integral(*args)
            case Op.LIMIT:
                return sympy.Limit(*args, dir=term.data or "+-")
            case Op.RELATION if term.data in RELATIONS:
                return RELATIONS[term.data](*args, evaluate=False)
            case Op.CASES:
                return sympy.Piecewise(*zip(args[::2], [*args[1::2], True], strict=False))
        raise ValueError(f"SymPy has no counterpart of {plain(term)}")
