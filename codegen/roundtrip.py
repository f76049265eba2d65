"""The check on lowering: turn the nodes back into SymPy, and compare with what went in."""

from __future__ import annotations

from collections.abc import Callable

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from codegen.errors import CodegenError
from codegen.expressions import (
    Blocks,
    Chosen,
    Entrywise,
    Expression,
    Largest,
    MatrixSum,
    Reshaped,
    axes,
    is_matrix,
)
from codegen.facts import Facts
from codegen.inputs import inputs_of
from codegen.nodes import Node, walk
from codegen.operations import BY_ENTRY, OPERATIONS
from codegen.reference import DIGITS, evaluate, mp, samples

_POINTS = 10


def restore(root: Node) -> Expression:
    """What a node computes. Every vector comes back as a column."""
    meanings: dict[Node, Expression] = {}
    for node in walk([root]):
        meanings[node] = _meaning(node, [meanings[arg] for arg in node.args])
    return meanings[root]


def verify(expression: Expression, node: Node, facts: Facts) -> None:
    """Raises unless the node is the same expression, or agrees with it in high precision."""
    restored = restore(node)
    if restored == _upright(expression):
        return
    inputs = inputs_of(expression)
    tolerance = mp.mpf(10) ** (-DIGITS // 2)
    for values, expected in samples(expression, facts, _POINTS):
        found = evaluate(restored, inputs, values) or []
        if len(found) != len(expected) or not all(
            mp.almosteq(one, other, tolerance, tolerance**1.5)
            for one, other in zip(found, expected, strict=True)
        ):
            raise CodegenError(f"lowering changed the value of {expression}")


def _upright(value: Expression) -> Expression:
    if not is_matrix(value) or value.rows != 1:
        return value
    return value.T if axes(value) else sympy.Trace(value)


def _meaning(node: Node, args: list[Expression]) -> Expression:
    match node.op:
        case "number":
            return node.data
        case "input":
            return _upright(node.data[1])
        case "widen":
            return args[0]
        case "count":
            return node.data.symbol
        case "select":
            return _selected(node, args[0])
        case "identity":
            return sympy.Identity(args[0])
        case "filled" if not args:
            return sympy.Integer(node.data)
        case "filled":
            return (sympy.OneMatrix if node.data else sympy.ZeroMatrix)(*[*args, 1][:2])
        case "stack":
            return _upright(sympy.ImmutableMatrix(*[*node.shape, 1, 1][:2], args))
        case "at":
            return args[0].xreplace({node.data[0].symbol: args[1] + node.data[0].low})
        case "reshape":
            return Reshaped(args[0], *[*node.shape, sympy.S.One][:2])
        case "join":
            rows = [args] if node.data == -1 else [[arg] for arg in args]
            return Blocks(*(sympy.Tuple(*row) for row in rows))
        case "where" if node.shape and not node.args[0].shape:
            return Chosen(args[1], args[0], args[2])
        case "sum":
            return (MatrixSum if node.shape else sympy.Sum)(args[0], node.data[0].limits)
        case "product":
            return sympy.Product(args[0], node.data[0].limits)
        case "largest":
            return Largest(args[0], sympy.Tuple(*node.data[0].limits))
    meaning = OPERATIONS[node.op].meaning
    if node.shape and node.op in BY_ENTRY and not _is_matrix_algebra(node.op, args):
        return _by_entry(meaning, args)
    return meaning(*args)


def _by_entry(meaning: Callable[..., Expression], args: list[Expression]) -> Expression:
    entries = tuple(sympy.Dummy(real=True) for _ in args)
    return Entrywise(sympy.Lambda(entries, meaning(*entries)), *args)


def _is_matrix_algebra(op: str, args: list[Expression]) -> bool:
    if op in ("add", "subtract"):
        return all(map(is_matrix, args))
    return op in ("multiply", "negate") or (op == "divide" and not is_matrix(args[1]))


def _selected(node: Node, array: Expression) -> Expression:
    places, original, _ = node.data
    if not isinstance(original, MatrixElement):
        return _upright(original)
    positions = [place if isinstance(place, int) else place.symbol - place.low for place in places]
    return MatrixElement(array, *[*positions, 0][:2]) if positions else array
