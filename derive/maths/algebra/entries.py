"""Arrays in index notation, where sums, entrywise operations and matrix products meet."""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.build import ONE, dimensions
from derive.maths.algebra.shorthand import apply, fresh, minus, plus, put, times, total
from derive.maths.algebra.terms import Op, Term

# The operations that words of matrices do not take apart.
BY_ENTRY = (Op.ENTRYWISE, Op.STACK, Op.HADAMARD, Op.DIAGONAL, Op.ENTRY)


def in_entries(term: Term, row: Term = ONE, column: Term = ONE) -> Term:
    """One entry as a scalar formula. An index along an axis of size 1 is ignored."""
    if term.shape is None:
        return _scalar(term)
    args, (rows, columns) = term.args, term.shape
    match term.op:
        case Op.IDENTITY:
            return apply("kronecker_delta", row, column)
        case Op.FILLED:
            return build.number(term.data)
        case Op.ADD:
            return plus(*(in_entries(arg, row, column) for arg in args))
        case Op.HADAMARD:
            return times(*(in_entries(arg, row, column) for arg in args))
        case Op.DIVIDE:
            return build.divide(in_entries(args[0], row, column), _scalar(args[1]))
        case Op.TRANSPOSE:
            return in_entries(args[0], column, row)
        case Op.MULTIPLY:
            return _product(args, row, column)
        case Op.ENTRYWISE:
            return put(_scalar(args[0]), args[1], in_entries(args[2], row, column))
        case Op.STACK if args[1] not in column.symbols:
            return put(in_entries(args[0], ONE, column), args[1], plus(row, minus(args[2], 1)))
        case Op.DIAGONAL if columns == ONE:
            return in_entries(args[0], row, row)
        case Op.DIAGONAL:
            return times(apply("kronecker_delta", row, column), in_entries(args[0], row, row))
        case Op.SUM if args[1] not in row.symbols | column.symbols:
            return build.bind(Op.SUM, in_entries(args[0], row, column), *args[1:])
    return build.entry(term, *[row] * (rows != ONE), *[column] * (columns != ONE))


def _scalar(term: Term) -> Term:
    args = term.args
    if term.op is Op.MULTIPLY:
        return _product(args, ONE, ONE)
    if term.op is Op.ENTRY:
        return in_entries(args[0], args[1], args[-1])
    if term.op is Op.TRACE and args[0].shape:
        index = fresh(term)
        return total(in_entries(args[0], index, index), index, 1, args[0].shape[0])
    if term.op in (Op.ADD, Op.DIVIDE, Op.POWER, Op.FUNCTION):
        return build.rebuild(term, [*map(_scalar, args)])
    if term.op in (Op.SUM, Op.PRODUCT):
        return build.rebuild(term, [_scalar(args[0]), *args[1:]])
    return term


def _product(factors: tuple[Term, ...], row: Term, column: Term) -> Term:
    scalars = [_scalar(factor) for factor in factors if factor.shape is None]
    arrays = [factor for factor in factors if factor.shape]
    if len(arrays) < 2:
        return times(*scalars, *(in_entries(array, row, column) for array in arrays))
    if (
        any(dimensions(array)[1] == ONE for array in arrays[:-1])
        and dimensions(arrays[0])[0] == ONE
    ):
        # An inner product comes first, so the row belongs to what follows it.
        cut = next(n for n, array in enumerate(arrays, 1) if dimensions(array)[1] == ONE)
        inner = _product(tuple(arrays[:cut]), ONE, ONE)
        return times(*scalars, inner, _product(tuple(arrays[cut:]), row, column))
    index, size = fresh(*factors, row, column), dimensions(arrays[0])[1]
    body = times(in_entries(arrays[0], row, index), _product(tuple(arrays[1:]), index, column))
    return times(*scalars, body if size == ONE else total(body, index, 1, size))
