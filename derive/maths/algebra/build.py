"""Constructors for terms. They check shapes and flatten nesting, and simplify nothing else."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from operator import is_
from typing import Any

from derive.maths.algebra.terms import BINDERS, Op, Shape, Term


class ShapeError(ValueError):
    """The operands do not fit together. `operands` are the ones at fault."""

    def __init__(self, message: str, *operands: Term) -> None:
        super().__init__(message)
        self.operands = operands


@lru_cache(maxsize=1024)
def number(value: int | Fraction) -> Term:
    return Term(Op.NUMBER, data=Fraction(value))


ZERO, ONE, TWO, MINUS_ONE, HALF = (number(n) for n in (0, 1, 2, -1, Fraction(1, 2)))
PI, E, INFINITY, PLUS_MINUS, UNNAMED_CONSTANT = (
    Term(Op.CONSTANT, data=name) for name in ("pi", "e", "infinity", "±", "const")
)


IMAGINARY = Term(Op.IMAGINARY)
# The variable of every function that is applied to each entry of an array.
EACH_ENTRY = Term(Op.SYMBOL, data="#entry")
# A differential such as dx is a derivative by this, which everything under a d changes with.
MOTION = Term(Op.SYMBOL, data="#motion")


def shaped(rows: Term, columns: Term) -> Shape | None:
    return None if rows == ONE and columns == ONE else (rows, columns)


def dimensions(term: Term) -> Shape:
    return term.shape or (ONE, ONE)


def describe_shape(shape: Shape | None) -> str:
    if shape is None:
        return "a scalar"
    if ONE in shape:
        return "a column vector" if shape[1] == ONE else "a row vector"
    sizes = [str(size.data).lstrip("\\") for size in shape if not size.args]
    named = len(sizes) == 2 and not any(size.startswith("#") for size in sizes)
    return f"a matrix of size {'×'.join(sizes)}" if named else "a matrix"


def symbol(name: str, *indices: Term, shape: Shape | None = None) -> Term:
    """Names that start with `#` are ours: bound variables, and dimensions that nobody named."""
    return Term(Op.SYMBOL, indices, name, shape and shaped(*shape))


def identity(size: Term) -> Term:
    return ONE if size == ONE else Term(Op.IDENTITY, shape=(size, size))


def filled(value: int, shape: Shape | None) -> Term:
    return Term(Op.FILLED, data=value, shape=shape) if shape and shaped(*shape) else number(value)


def common_shape(terms: Sequence[Term], verb: str = "added to") -> Shape | None:
    """The shape that the terms share. A bare 0 fits any."""
    sized = [term for term in terms if term != ZERO]
    for term in sized[1:]:
        if term.shape != sized[0].shape:
            first, second = describe_shape(sized[0].shape), describe_shape(term.shape)
            raise ShapeError(f"{first} cannot be {verb} {second}", sized[0], term)
    return sized[0].shape if sized else None


def add(*terms: Term) -> Term:
    flat = [part for term in terms for part in (term.args if term.op is Op.ADD else (term,))]
    if len(flat) < 2:
        return flat[0] if flat else ZERO
    for term in flat:
        if term.shape is not None:
            break
    else:
        return Term(Op.ADD, tuple(flat))
    shape = common_shape(flat)
    flat = [filled(0, shape) if term == ZERO else term for term in flat]
    return Term(Op.ADD, tuple(flat), shape=shape)


def multiply(*factors: Term) -> Term:
    flat: list[Term] = []
    for factor in factors:
        if factor.op is not Op.MULTIPLY:
            flat.append(factor)
            continue
        flat += (factor,) if _holds_inner_product(factor.args) else factor.args
    if len(flat) < 2:
        return flat[0] if flat else ONE
    shape: Shape | None = None
    for position, factor in enumerate(flat):
        if factor.shape is None:
            continue
        if shape is not None and shape[1] != factor.shape[0]:
            return _with_inner_product(flat, position, shape)
        shape = factor.shape if shape is None else shaped(shape[0], factor.shape[1])
    return Term(Op.MULTIPLY, tuple(flat), shape=shape)


def _holds_inner_product(factors: Sequence[Term]) -> bool:
    for first in factors:
        if first.shape:
            return first.shape[0] == ONE and any(f.shape and f.shape[1] == ONE for f in factors)
    return False


def _with_inner_product(factors: list[Term], start: int, before: Shape) -> Term:
    """Read `A xᵀy` as `A (xᵀy)`, the only way in which it conforms."""
    if dimensions(factors[start])[0] == ONE:
        for end, factor in enumerate(factors[start + 1 :], start + 2):
            if factor.shape and factor.shape[1] == ONE:
                return multiply(*factors[:start], multiply(*factors[start:end]), *factors[end:])
    first, second = describe_shape(before), describe_shape(factors[start].shape)
    message = f"{first} cannot be multiplied by {second}"
    raise ShapeError(message, multiply(*factors[:start]), factors[start])


def negate(term: Term) -> Term:
    return number(-term.data) if term.op is Op.NUMBER else multiply(MINUS_ONE, term)


def subtract(left: Term, right: Term) -> Term:
    return add(left, negate(right))


def _need_scalars(role: str, *terms: Term) -> None:
    for term in terms:
        if term.shape is not None:
            raise ShapeError(f"{describe_shape(term.shape)} cannot be {role}", term)


def _need_square(role: str, term: Term) -> None:
    if term.shape is not None and term.shape[0] != term.shape[1]:
        raise ShapeError(f"{describe_shape(term.shape)} is not square, so it has no {role}", term)


def divide(numerator: Term, denominator: Term) -> Term:
    _need_scalars("a divisor", denominator)
    return Term(Op.DIVIDE, (numerator, denominator), shape=numerator.shape)


def power(base: Term, exponent: Term) -> Term:
    _need_scalars("an exponent", exponent)
    _need_square("inverse" if exponent == MINUS_ONE else "powers", base)
    if base == E:
        return function("exp", exponent)
    return Term(Op.POWER, (base, exponent), shape=base.shape)


def inverse(term: Term) -> Term:
    return power(term, MINUS_ONE)


def sqrt(term: Term) -> Term:
    return power(term, HALF)


def function(name: str, *arguments: Term) -> Term:
    _need_scalars(f"the argument of {name}", *arguments)
    return Term(Op.FUNCTION, arguments, name)


def call(head: Term, *arguments: Term) -> Term:
    """An unknown function. Its value has the shape of `head`."""
    return Term(Op.CALL, (head, *arguments), shape=head.shape)


def transpose(term: Term) -> Term:
    return Term(Op.TRANSPOSE, (term,), shape=term.shape[::-1]) if term.shape else term


def trace(term: Term) -> Term:
    _need_square("trace", term)
    return Term(Op.TRACE, (term,))


def determinant(term: Term) -> Term:
    _need_square("determinant", term)
    return Term(Op.DETERMINANT, (term,))


def norm(term: Term) -> Term:
    return Term(Op.NORM, (term,))


def entry(term: Term, *indices: Term) -> Term:
    if len(indices) != sum(size != ONE for size in dimensions(term)):
        raise ShapeError(f"{describe_shape(term.shape)} has no such entry", term)
    return Term(Op.ENTRY, (term, *indices))


def matrix(rows: Sequence[Sequence[Term]]) -> Term:
    """An explicit matrix of scalars or blocks. A bare 0 is a block of any size."""
    if len({len(row) for row in rows}) != 1:
        raise ShapeError("the rows of the matrix differ in length")
    heights = [_block_size(row, 0) for row in rows]
    widths = [_block_size(column, 1) for column in zip(*rows, strict=True)]
    blocks = tuple(
        filled(0, (height, width)) if block == ZERO else block
        for row, height in zip(rows, heights, strict=True)
        for block, width in zip(row, widths, strict=True)
    )
    if len(blocks) == 1:
        return blocks[0]
    return Term(
        Op.MATRIX, blocks, (len(heights), len(widths)), (total_size(heights), total_size(widths))
    )


def _block_size(blocks: Sequence[Term], axis: int) -> Term:
    sizes = {dimensions(block)[axis] for block in blocks if block != ZERO}
    if len(sizes) > 1:
        raise ShapeError("the blocks of the matrix do not line up", *blocks)
    return sizes.pop() if sizes else ONE


def total_size(sizes: Sequence[Term]) -> Term:
    known = sum(size.data for size in sizes if size.op is Op.NUMBER)
    named = sorted((size for size in sizes if size.op is not Op.NUMBER), key=hash)
    return add(*named, *([number(known)] if known else []))


def _area(first: Term, second: Term) -> Term:
    if first.op is second.op is Op.NUMBER:
        return number(first.data * second.data)
    sizes = [
        part
        for size in (first, second)
        for part in (size.args if size.op is Op.MULTIPLY else [size])
    ]
    return multiply(*sorted((size for size in sizes if size != ONE), key=hash))


def kronecker(left: Term, right: Term) -> Term:
    rows, columns = map(_area, dimensions(left), dimensions(right))
    return Term(Op.KRONECKER, (left, right), shape=shaped(rows, columns))


def hadamard(left: Term, right: Term) -> Term:
    shape = common_shape((left, right), "multiplied entrywise by")
    return Term(Op.HADAMARD, (left, right), shape=shape)


def diagonal(term: Term) -> Term:
    rows, columns = dimensions(term)
    if ONE not in (rows, columns):
        _need_square("diagonal", term)
        return Term(Op.DIAGONAL, (term,), shape=(rows, ONE))
    size = _area(rows, columns)
    return Term(Op.DIAGONAL, (term,), shape=shaped(size, size))


def vectorise(term: Term) -> Term:
    return Term(Op.VECTORISE, (term,), shape=shaped(_area(*dimensions(term)), ONE))


def bind(op: Op, body: Term, variable: Term, *limits: Term, data: Any = None) -> Term:
    """A sum, product, integral, limit, evaluation or optimum over `variable`."""
    if op in (Op.SUM, Op.PRODUCT) and len(limits) == 2:
        _need_scalars("a limit of a sum or product", *limits)
    shape = variable.shape if data in ("argmax", "argmin") else body.shape
    return Term(op, (body, variable, *limits), data, shape)


def entrywise(formula: Callable[[Term], Term], operand: Term) -> Term:
    """A function of one scalar, applied to a scalar or to each entry of an array."""
    if operand.shape is None:
        return formula(operand)
    return Term(Op.ENTRYWISE, (formula(EACH_ENTRY), EACH_ENTRY, operand), shape=operand.shape)


def matrix_exponential(term: Term) -> Term:
    _need_square("exponential", term)
    return Term(Op.EXPONENTIAL, (term,), shape=term.shape)


def stack(row: Term, index: Term, low: Term, high: Term) -> Term:
    """The array with a row for each index from `low`, which is 0 or 1, to `high`."""
    rows, columns = dimensions(row)
    if rows != ONE:
        raise ShapeError(f"{describe_shape(row.shape)} cannot be a row of a matrix", row)
    count = high if low == ONE else total_size([high, ONE])
    return Term(Op.STACK, (row, index, low, high), shape=shaped(count, columns))


def derivative(body: Term, variable: Term) -> Term:
    """A Jacobian has a row for each component of `body`."""
    if body.shape is None or variable.shape is None:
        return Term(Op.DERIVATIVE, (body, variable), shape=body.shape or variable.shape)
    if ONE not in body.shape or ONE not in variable.shape:
        raise ShapeError("this derivative has more than two axes", body, variable)
    return Term(Op.DERIVATIVE, (body, variable), shape=(_area(*body.shape), _area(*variable.shape)))


def expectation(body: Term, *conditions: Term, measure: str = "") -> Term:
    return Term(Op.EXPECTATION, (body, *conditions), measure, body.shape)


def covariance(first: Term, second: Term, *conditions: Term, measure: str = "") -> Term:
    shape = multiply(first, transpose(second)).shape
    return Term(Op.COVARIANCE, (first, second, *conditions), measure, shape)


def probability(letter: str, events: Sequence[Term], conditions: Sequence[Term] = ()) -> Term:
    return Term(Op.PROBABILITY, (group(*events), group(*conditions)), letter)


def distribution(family: str, *parameters: Term) -> Term:
    return Term(Op.DISTRIBUTION, parameters, family)


def density(point: Term, law: Term) -> Term:
    return Term(Op.DENSITY, (point, law))


def cases(*values_and_conditions: Term) -> Term:
    shape = common_shape(values_and_conditions[::2], "an alternative to")
    return Term(Op.CASES, values_and_conditions, shape=shape)


def relation(sign: str, *operands: Term) -> Term:
    return Term(Op.RELATION, operands, sign)


def group(*terms: Term) -> Term:
    return Term(Op.TUPLE, terms)


_FROM_ARGUMENTS: Mapping[Op, Callable[..., Term]] = {
    Op.ADD: add,
    Op.MULTIPLY: multiply,
    Op.DIVIDE: divide,
    Op.POWER: power,
    Op.TRANSPOSE: transpose,
    Op.TRACE: trace,
    Op.DETERMINANT: determinant,
    Op.ENTRY: entry,
    Op.KRONECKER: kronecker,
    Op.HADAMARD: hadamard,
    Op.DIAGONAL: diagonal,
    Op.VECTORISE: vectorise,
    Op.DERIVATIVE: derivative,
}


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on other arguments, which should have the shapes of the old ones."""
    if len(args) == len(term.args) and all(map(is_, args, term.args)):
        return term
    if term.op in _FROM_ARGUMENTS:
        return _FROM_ARGUMENTS[term.op](*args)
    return Term(term.op, tuple(args), term.data, term.shape)


def substitute(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace subterms all at once, leaving bound variables bound."""
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node in replacements:
            new = replacements[node]
            return filled(0, node.shape) if new == ZERO else new
        if not node.args:
            return node
        if node not in done:
            if node.op in BINDERS:
                done[node] = rebuild(node, [*_under_binder(node), *map(visit, node.args[2:])])
            else:
                args = [visit(arg) for arg in node.args]
                if node.op is Op.CALL and args[0].op is not Op.SYMBOL:
                    args[0] = node.args[0]  # a value of u says nothing of the function u
                done[node] = rebuild(node, args)
        return done[node]

    def _under_binder(node: Term) -> tuple[Term, Term]:
        body, variable = node.args[:2]
        free = {
            old: new
            for old, new in replacements.items()
            if variable not in old.symbols and old.symbols <= body.symbols
        }
        if any(variable in new.symbols for new in free.values()):
            renamed = symbol(f"#{node.key:x}", shape=variable.shape)
            return substitute(body, {**free, variable: renamed}), renamed
        return substitute(body, free), variable

    return visit(term) if replacements else term
