"""The operations that bind no variable and have no unknown of their own."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce

from flint import acb, arb, fmpq, fmpz

from derive.maths.algebra import build
from derive.maths.algebra.build import ONE, dimensions
from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import family_of
from derive.maths.decide import claim
from derive.maths.decide.evaluation import taylor
from derive.maths.decide.evaluation.relations import holds, order
from derive.maths.decide.evaluation.scope import Rule, Scope
from derive.maths.decide.evaluation.taylor import Series, linear
from derive.maths.decide.evaluation.unknowns import Range
from derive.maths.numeric import functions, matrices
from derive.maths.numeric.matrices import as_matrix
from derive.maths.numeric.values import (
    Indeterminate,
    NotEvaluable,
    Undefined,
    Value,
    entries,
    grid,
    integer,
    is_complex,
    is_matrix,
)

_ARGUMENTS = tuple(build.symbol(f"#argument{place}") for place in range(2))
_STEPS = frozenset({"floor", "ceiling", "sign", "kronecker_delta"})
_LARGEST_FACTORED = 10**30


def _constant(scope: Scope, term: Term) -> Value:
    if term.data == "±":
        return scope.point.unknown(("±",), Range(choices=(fmpq(1), fmpq(-1))))
    if term.data == "const":
        raise NotEvaluable("it has a constant with no name")
    return math.inf if term.data == "infinity" else arb.pi() if term.data == "pi" else arb.const_e()


def _filled(scope: Scope, term: Term) -> Value:
    rows, columns = scope.size(term)
    if term.op is Op.IDENTITY:
        return matrices.identity(rows)
    return grid(rows, columns, [term.data] * (rows * columns))


def _fold(function: Callable[[Value, Value], Value]) -> Rule:
    return lambda scope, term: reduce(function, [scope.value(part) for part in term.args])


def _power(scope: Scope, term: Term) -> Value:
    if (
        term.args[0].op is Op.NORM
        and term.args[1].number == 2
        and not scope.point.theory.is_complex
    ):
        cells = taylor.cells(scope.value(term.args[0].args[0]))  # exact, and smooth at 0
        return taylor.total([taylor.multiply(cell, cell) for cell in cells])
    base, exponent = map(scope.value, term.args)
    is_odd_root = type(exponent) is fmpq and exponent.q % 2 and not term.args[1].symbols
    if is_odd_root and type(base) is fmpq and base < 0 and not scope.point.theory.is_complex:
        return functions.power(-base, exponent) * (-1 if exponent.p % 2 else 1)
    return taylor.power(base, exponent)


def apply(scope: Scope, name: str, arguments: Sequence[Value]) -> Value:
    if any(type(argument) is float or is_matrix(argument) for argument in arguments):
        raise NotEvaluable(f"it takes {name} of something that is not a number")
    if not any(type(argument) is Series for argument in arguments):
        try:
            return functions.apply(name, list(arguments))
        except TypeError:
            raise NotEvaluable(f"{name} has the wrong number of arguments") from None
    first = arguments[0]
    if name in ("exp", "log"):
        return (taylor.exp if name == "exp" else taylor.log)(first)
    if name in ("sin", "cos"):
        return taylor.sine_and_cosine(first)[name == "cos"]
    if name in ("conjugate", "real_part", "imaginary_part"):
        return linear(partial(_of_one_number, name), first)
    if name == "abs":
        return modulus(first)
    if name in ("max", "min"):
        side = 1 if name == "max" else -1
        return reduce(lambda a, b: a if order(a, b) == side else b, arguments)
    if name in _STEPS:
        return _step(name, arguments)
    return _by_formula(scope, name, arguments)


def _of_one_number(name: str, value: Value) -> Value:
    return functions.apply(name, [value])


def _by_formula(scope: Scope, name: str, arguments: Sequence[Value]) -> Value:
    record, letters = FUNCTIONS[name], _ARGUMENTS[: len(arguments)]
    if record.means:
        return scope.bind_all(zip(letters, arguments, strict=True)).value(record.means(*letters))
    if record.slope is None:
        raise NotEvaluable(f"{name} is not differentiated")
    series = taylor.regular(arguments[0])
    first = apply(scope, name, series.terms[:1])
    if len(series.terms) == 1:
        return series.like([first])
    inner = scope.bind(letters[0], series.like(series.terms[:-1]))
    return taylor.primitive(series, first, inner.value(record.slope(*letters)))


def _step(name: str, arguments: Sequence[Value]) -> Value:
    if name in ("sign", "kronecker_delta"):
        side = order(arguments[0], arguments[1] if arguments[1:] else taylor.ZERO)
        return fmpq(side if name == "sign" else 0)
    centre = taylor.centre(arguments[0])
    if integer(centre) is not None:
        centre += fmpq(order(arguments[0], centre), 2)
    return functions.apply(name, [centre])


def modulus(value: Value) -> Value:
    """The absolute value, or the Euclidean norm."""
    if type(value) is not Series:
        return matrices.norm(value)
    parts = taylor.cells(value)
    if len(parts) == 1 and not any(map(is_complex, value.terms)):
        return taylor.multiply(fmpq(taylor.sign_of(value)), value)
    halves = [
        linear(partial(_of_one_number, name), part)
        for part in parts
        for name in ("real_part", "imaginary_part")
    ]
    return taylor.power(taylor.total([taylor.multiply(h, h) for h in halves]), fmpq(1, 2))


def _entry(scope: Scope, term: Term) -> Value:
    matrix = scope.value(term.args[0])
    return taylor.entry(matrix, *place_of(scope, term, taylor.size_of(matrix)))


def place_of(scope: Scope, entry: Term, size: tuple[int, int]) -> tuple[int, int]:
    """The row and column of an entry, counted from 0."""
    given = (scope.whole(index) - 1 for index in entry.args[1:])
    row, column = [0 if each == ONE else next(given) for each in dimensions(entry.args[0])]
    if not (0 <= row < size[0] and 0 <= column < size[1]):
        raise Undefined("an index is out of range")
    return row, column


def _diagonal(scope: Scope, term: Term) -> Value:
    value = scope.value(term.args[0])
    if ONE in dimensions(term.args[0]):
        return linear(lambda vector: matrices.diagonal_matrix(entries(vector)), value)
    return linear(lambda square: matrices.column(matrices.diagonal_of(as_matrix(square))), value)


def _cases(scope: Scope, term: Term) -> Value:
    args = term.args
    pairs = zip(args[::2], args[1::2], strict=False)
    otherwise = args[-1] if len(args) % 2 else None
    chosen = next((value for value, condition in pairs if holds(scope, condition)), otherwise)
    if chosen is None:
        raise Undefined("none of its cases applies")
    return scope.value(chosen) if chosen.shape == term.shape else taylor.zeros(*scope.size(term))


def _entrywise(scope: Scope, term: Term) -> Value:
    body, variable, array = term.args
    matrix = scope.value(array)
    parts = [scope.bind(variable, cell).value(body) for cell in taylor.cells(matrix)]
    return taylor.assembled(*taylor.size_of(matrix), parts)


def _exponential(scope: Scope, term: Term) -> Value:
    """Of a series, by scaling and squaring."""
    value = scope.value(term.args[0])
    if type(value) is not Series:
        return matrices.exponential(as_matrix(value))
    halvings = 8 + int(taylor.magnitude(value).log().ceil().max(arb(0)).mid().fmpq() * 2)
    small = taylor.multiply(arb(2) ** -halvings, value)
    result = part = taylor.collapsed(matrices.identity(taylor.size_of(value)[0]))
    for k in range(1, 16):
        part = taylor.multiply(fmpq(1, k), taylor.multiply(part, small))
        result = taylor.add(result, part)
    return taylor.power(taylor.widened(result, part), fmpq(2**halvings))


def _density(scope: Scope, term: Term) -> Value:
    point, law = term.args
    found = family_of(point, law)
    if found is None:
        raise NotEvaluable("its distribution is not one that derive knows")
    if point.shape is None:
        low, high = (order(scope.value(point), scope.value(e)) for e in found.support(*law.args))
        if low < 0 or high > 0 or (found.discrete and not holds(scope, claim.is_whole(point))):
            raise Undefined("a density is taken outside its support")
    return scope.value(found.density(point, *law.args))


def _wholes(values: Sequence[Value]) -> list[int]:
    found = [None if type(value) in (Series, float) else integer(value) for value in values]
    if None in found:
        raise Undefined("a function of integers is taken of another number")
    return found  # type: ignore[return-value]


def _of_integers(function: Callable[..., int], *values: Value) -> Value:
    return fmpq(function(*_wholes(values)))


def _remainder(top: Value, bottom: Value) -> Value:
    if type(top) is Series or type(bottom) is Series:
        raise NotEvaluable("it differentiates a remainder")
    return top - bottom * functions.apply("floor", [taylor.divide(top, bottom)])


def _by_factors(function: Callable[[fmpz], fmpz], value: Value) -> Value:
    (whole,) = _wholes([value])
    if whole < 1:
        raise Undefined("a function of positive integers is taken of another number")
    if whole > _LARGEST_FACTORED:
        raise Indeterminate("a number in it is too large")
    return fmpq(function(fmpz(whole)))


def _adjugate(value: Value) -> Value:
    size, cells = taylor.size_of(value)[0], taylor.cells(value)
    if size == 1:
        return taylor.ONE

    def cofactor(row: int, column: int) -> Value:
        kept = [c for at, c in enumerate(cells) if at // size != row and at % size != column]
        minor = taylor.determinant(taylor.assembled(size - 1, size - 1, kept))
        return taylor.negative(minor) if (row + column) % 2 else minor

    return taylor.assembled(size, size, [cofactor(j, i) for i in range(size) for j in range(size)])


def _rank(value: Value) -> Value:
    if not all(type(cell) is fmpq for cell in entries(value)):
        raise Indeterminate("the rank of a matrix could not be told")
    return fmpq(as_matrix(value).rank())


def _sizes(value: Value) -> list[Value]:
    if 1 not in taylor.size_of(value):
        raise NotEvaluable("this norm of a matrix is not evaluated")
    return [*map(modulus, taylor.cells(value))]


STANDARD: Mapping[Term, Callable[..., Value]] = {
    claim.MOD: _remainder,
    claim.GCD: partial(_of_integers, math.gcd),
    claim.LCM: partial(_of_integers, math.lcm),
    claim.TOTIENT: partial(_by_factors, fmpz.euler_phi),
    claim.MOEBIUS: partial(_by_factors, fmpz.moebius_mu),
    claim.ADJUGATE: _adjugate,
    claim.RANK: _rank,
    claim.SUM_NORM: lambda value: taylor.total(_sizes(value)),
    claim.MAX_NORM: lambda value: reduce(lambda a, b: a if order(a, b) > 0 else b, _sizes(value)),
}


def _of_one(function: Callable[[Value], Value]) -> Rule:
    return lambda scope, term: function(scope.value(term.args[0]))


def _refused(what: str) -> Rule:
    def rule(scope: Scope, term: Term) -> Value:
        raise NotEvaluable(what)

    return rule


def _blocks(scope: Scope, term: Term) -> Value:
    return linear(lambda *parts: matrices.blocks(parts, term.data[1]), *map(scope.value, term.args))


def _stacked_columns(matrix: Value) -> Value:
    return matrices.column(as_matrix(matrix).transpose().entries())


RULES: Mapping[Op, Rule] = {
    Op.NUMBER: lambda scope, term: fmpq(term.data.numerator, term.data.denominator),
    Op.CONSTANT: _constant,
    Op.IMAGINARY: lambda scope, term: acb(0, 1),
    Op.IDENTITY: _filled,
    Op.FILLED: _filled,
    Op.ADD: _fold(taylor.add),
    Op.MULTIPLY: _fold(taylor.multiply),
    Op.DIVIDE: _fold(taylor.divide),
    Op.POWER: _power,
    Op.FUNCTION: lambda scope, term: apply(scope, term.data, [*map(scope.value, term.args)]),
    Op.TRANSPOSE: _of_one(taylor.transposed),
    Op.TRACE: _of_one(taylor.trace),
    Op.DETERMINANT: _of_one(taylor.determinant),
    Op.NORM: _of_one(modulus),
    Op.VECTORISE: _of_one(lambda value: linear(_stacked_columns, value)),
    Op.ENTRY: _entry,
    Op.MATRIX: _blocks,
    Op.KRONECKER: _fold(lambda a, b: taylor.bilinear(matrices.kronecker, a, b)),
    Op.HADAMARD: _fold(lambda a, b: taylor.bilinear(matrices.hadamard, a, b)),
    Op.DIAGONAL: _diagonal,
    Op.CASES: _cases,
    Op.RELATION: lambda scope, term: fmpq(int(holds(scope, term))),
    Op.ENTRYWISE: _entrywise,
    Op.EXPONENTIAL: _exponential,
    Op.DENSITY: _density,
    Op.DISTRIBUTION: _refused("a distribution is not a number"),
    Op.TUPLE: _refused("a list is not a number"),
}
