"""The values of the operations that bind no variable and involve no unknown function."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from itertools import pairwise

from flint import acb, arb, fmpq

from derive.maths.algebra.build import ONE, dimensions
from derive.maths.algebra.terms import Op, Term
from derive.maths.numeric import functions, matrices
from derive.maths.numeric.compare import Agreement, compare
from derive.maths.numeric.environment import Environment, Rule
from derive.maths.numeric.matrices import as_matrix
from derive.maths.numeric.values import (
    Indeterminate,
    NotEvaluable,
    Undefined,
    Value,
    entries,
    grid,
    is_complex,
    is_matrix,
    sign,
)

# The signs of left − right for which each relation holds.
SIGNS = {"=": {0}, "≠": {-1, 1}, "<": {-1}, "≤": {-1, 0}, ">": {1}, "≥": {0, 1}}
_ONE = fmpq(1)


def holds(scope: Environment, relation: Term) -> bool | None:
    """None if the balls do not tell, or the relation is not one between numbers."""
    if relation.op is not Op.RELATION:
        return None
    if relation.data in ("and", "or"):
        return _combined([holds(scope, part) for part in relation.args], relation.data == "or")
    if relation.data == "∈" and relation.args[1].op is Op.TUPLE:
        member, choices = relation.args
        return _combined([_compare(scope, "=", member, choice) for choice in choices.args], True)
    if relation.data not in SIGNS:
        return None
    pairs = pairwise(relation.args)
    return _combined([_compare(scope, relation.data, *pair) for pair in pairs], False)


def _combined(answers: list[bool | None], decisive: bool) -> bool | None:
    if decisive in answers:
        return decisive
    return None if None in answers else not decisive


def _compare(scope: Environment, relation: str, first: Term, second: Term) -> bool | None:
    left, right = scope.extended(first), scope.extended(second)
    if is_complex(left) or is_complex(right):
        agreement = compare(left, right)
        if relation not in "=≠" or agreement is Agreement.UNKNOWN:
            return None
        return (agreement is Agreement.EQUAL) == (relation == "=")
    if is_matrix(left) or is_matrix(right):
        lefts, rights = entries(left), entries(right)
        if first.number == 0 or second.number == 0:
            gaps = lefts + rights
        elif first.shape == second.shape:
            gaps = [a - b for a, b in zip(lefts, rights, strict=True)]
        else:
            return None
        differs = _combined([None if sign(gap) is None else gap != 0 for gap in gaps], True)
        if differs is None or relation not in "=≠":
            return None
        return differs == (relation == "≠")
    if type(left) is float or type(right) is float:
        left, right = (sign(side) if type(side) is float else 0 for side in (left, right))
    found = sign(left - right)
    return None if found is None else found in SIGNS[relation]


def truth(scope: Environment, relation: Term) -> bool:
    answer = holds(scope, relation)
    if answer is None:
        problem = Indeterminate if relation.data in SIGNS else NotEvaluable
        raise problem("a condition could not be decided")
    return answer


def _constant(scope: Environment, term: Term) -> Value:
    if term.data == "pi":
        return arb.pi()
    if term.data == "e":
        return arb.const_e()
    if term.data == "±":
        return fmpq(-1 if scope.draws.number % 2 else 1)
    if term.data == "const":
        return scope.draws.scalar("const", (), frozenset())
    raise NotEvaluable("it does arithmetic with infinity")


def _filled(scope: Environment, term: Term) -> Value:
    rows, columns = scope.shape(term) or (1, 1)
    if term.op is Op.IDENTITY:
        return matrices.identity(rows)
    return grid(rows, columns, [term.data] * (rows * columns))


def _add(scope: Environment, term: Term) -> Value:
    values = map(scope.value, term.args)
    return reduce(matrices.add, values) if term.shape else sum(values, next(values))


def _multiply(scope: Environment, term: Term) -> Value:
    scale, chain, rows = _ONE, None, ONE
    for factor in term.args:
        value = scope.value(factor)
        if factor.shape is None:
            scale = scale * value
        elif chain is None:
            chain, rows = value, factor.shape[0]
        else:
            chain = matrices.multiply(chain, value)
            if rows == ONE and factor.shape[1] == ONE:
                scale, chain = scale * chain[0, 0], None
    if chain is None:
        return scale
    return chain if scale is _ONE else matrices.multiply(chain, scale)


def _divide(scope: Environment, term: Term) -> Value:
    top, bottom = map(scope.value, term.args)
    scale = functions.reciprocal(bottom)
    return matrices.multiply(top, scale) if term.shape else top * scale


def _power(scope: Environment, term: Term) -> Value:
    base, exponent = map(scope.value, term.args)
    if term.shape:
        return matrices.power(as_matrix(base), exponent)
    return functions.power(base, exponent)


def _function(scope: Environment, term: Term) -> Value:
    try:
        return functions.apply(term.data, [scope.value(arg) for arg in term.args])
    except TypeError:
        raise NotEvaluable(f"{term.data} has the wrong number of arguments") from None


def _entry(scope: Environment, term: Term) -> Value:
    matrix = as_matrix(scope.value(term.args[0]))
    given = (scope.whole(index) - 1 for index in term.args[1:])
    row, column = [0 if size == ONE else next(given) for size in dimensions(term.args[0])]
    if not (0 <= row < matrix.nrows() and 0 <= column < matrix.ncols()):
        raise Undefined("an index is out of range")
    return matrix[row, column]


def _diagonal(scope: Environment, term: Term) -> Value:
    value = scope.value(term.args[0])
    if ONE in dimensions(term.args[0]):
        return matrices.diagonal_matrix(entries(value))
    return matrices.column(matrices.diagonal_of(value))


def _cases(scope: Environment, term: Term) -> Value:
    args = term.args
    pairs = zip(args[::2], args[1::2], strict=False)
    otherwise = args[-1] if len(args) % 2 else None
    chosen = next((value for value, condition in pairs if truth(scope, condition)), otherwise)
    if chosen is None:
        raise Undefined("none of its cases applies")
    if chosen.shape != term.shape:
        return scope.value(Term(Op.FILLED, data=0, shape=term.shape))
    return scope.value(chosen)


def _operand(scope: Environment, term: Term) -> Value:
    return as_matrix(scope.value(term.args[0]))


RULES: Mapping[Op, Rule] = {
    Op.NUMBER: lambda scope, term: fmpq(*term.data.as_integer_ratio()),
    Op.CONSTANT: _constant,
    Op.EXPONENTIAL: lambda scope, term: matrices.exponential(scope.value(term.args[0])),
    Op.IMAGINARY: lambda scope, term: acb(0, 1),
    Op.IDENTITY: _filled,
    Op.FILLED: _filled,
    Op.ADD: _add,
    Op.MULTIPLY: _multiply,
    Op.DIVIDE: _divide,
    Op.POWER: _power,
    Op.FUNCTION: _function,
    Op.TRANSPOSE: lambda scope, term: _operand(scope, term).transpose(),
    Op.TRACE: lambda scope, term: sum(matrices.diagonal_of(_operand(scope, term))),
    Op.DETERMINANT: lambda scope, term: _operand(scope, term).det(),
    Op.NORM: lambda scope, term: matrices.norm(scope.value(term.args[0])),
    Op.ENTRY: _entry,
    Op.MATRIX: lambda scope, term: matrices.blocks([*map(scope.value, term.args)], term.data[1]),
    Op.KRONECKER: lambda scope, term: matrices.kronecker(*map(scope.value, term.args)),
    Op.HADAMARD: lambda scope, term: matrices.hadamard(*map(scope.value, term.args)),
    Op.DIAGONAL: _diagonal,
    Op.VECTORISE: lambda scope, term: matrices.column(_operand(scope, term).transpose().entries()),
    Op.CASES: _cases,
    Op.RELATION: lambda scope, term: fmpq(truth(scope, term)),
}
