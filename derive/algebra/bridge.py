"""Terms to SymPy expressions and back. A 1×1 matrix product used as a scalar is a `Trace`."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.printing.conventions import split_super_sub
from sympy.printing.latex import translate

from derive.algebra import build
from derive.algebra.assumptions import Assumptions, Trait
from derive.algebra.printing import plain
from derive.algebra.terms import Op, Term

__all__ = ["from_sympy", "to_sympy"]

_FUNCTIONS = {
    **{name: getattr(sympy, name) for name in ("exp", "log", "sign", "floor", "ceiling")},
    **{name: getattr(sympy, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: getattr(sympy, name) for name in ("gamma", "beta", "factorial", "binomial")},
    **{name: getattr(sympy, name) for name in ("digamma", "trigamma", "erf", "erfinv")},
    **{f"arc{name}": getattr(sympy, f"a{name}") for name in ("sin", "cos", "tan")},
    **{name: getattr(sympy, name.capitalize()) for name in ("abs", "max", "min")},
    "kronecker_delta": sympy.KroneckerDelta,
}
_CONSTANTS = {build.PI: sympy.pi, build.E: sympy.E, build.INFINITY: sympy.oo}
_BINDERS = {Op.SUM: sympy.Sum, Op.PRODUCT: sympy.Product, Op.INTEGRAL: sympy.Integral}
_RELATIONS = {
    "=": sympy.Equality,
    "≠": sympy.Unequality,
    "<": sympy.StrictLessThan,
    "≤": sympy.LessThan,
    ">": sympy.StrictGreaterThan,
    "≥": sympy.GreaterThan,
    "and": sympy.And,
    "or": sympy.Or,
}
_TRAITS = {
    trait: trait.name.lower()
    for trait in (Trait.POSITIVE, Trait.NEGATIVE, Trait.NONNEGATIVE, Trait.NONZERO, Trait.INTEGER)
}


def to_sympy(term: Term, assumptions: Assumptions) -> Any:
    """Symbols are named as SymPy's users name them: `sigma_1`, `betahat`, `P(c_1)`.

    Raises ValueError for what SymPy cannot express.
    """
    return _Writer(term, assumptions).write(term)


def from_sympy(expression: Any) -> tuple[Term, Assumptions]:
    """Raises ValueError for what a term cannot express."""
    if not isinstance(expression, sympy.Basic | sympy.MatrixBase):
        raise ValueError(f"{type(expression).__name__} is not a SymPy expression")
    reader = _Reader()
    return reader.read(expression), Assumptions(reader.traits)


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
}


class _Writer:
    def __init__(self, whole: Term, assumptions: Assumptions) -> None:
        self.assumptions = assumptions
        parts = list(whole.walk())
        self.counters = {part.args[1] for part in parts if part.op in (Op.SUM, Op.PRODUCT)}

    def facts(self, symbol: Term) -> dict[str, bool]:
        known = (name for trait, name in _TRAITS.items() if self.assumptions.holds(symbol, trait))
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
            case Op.CONSTANT if term in _CONSTANTS:
                return _CONSTANTS[term]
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
                return _FUNCTIONS[term.data](*args)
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
            case op if op in _BINDERS and len(args) == 4:
                return _BINDERS[op](args[0], tuple(args[1:]))
            case Op.INTEGRAL if len(args) == 2:
                return sympy.Integral(*args)
            case Op.LIMIT:
                return sympy.Limit(*args, dir=term.data or "+-")
            case Op.RELATION if term.data in _RELATIONS:
                return _RELATIONS[term.data](*args, evaluate=False)
            case Op.CASES:
                return sympy.Piecewise(*zip(args[::2], [*args[1::2], True], strict=False))
        raise ValueError(f"SymPy has no counterpart of {plain(term)}")


_BUILDERS: dict[Any, Callable[..., Term]] = {
    sympy.MatAdd: build.add,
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
_FUNCTION_NAMES = {function: name for name, function in _FUNCTIONS.items()}
_RELATION_SIGNS = {kind: sign for sign, kind in _RELATIONS.items()}
_BINDER_OPS = {kind: op for op, kind in _BINDERS.items()}
_CONSTANT_TERMS = {value: term for term, value in _CONSTANTS.items()}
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
        held = [trait for trait, name in _TRAITS.items() if getattr(value, f"is_{name}")]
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
        if kind is sympy.Add:
            return build.add(*map(self.read, value.as_ordered_terms()))
        if kind in (sympy.Mul, sympy.Pow):
            return self.product(value)
        if kind in _FUNCTION_NAMES:
            return build.function(_FUNCTION_NAMES[kind], *map(self.read, value.args))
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
