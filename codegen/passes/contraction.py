"""Sums of products as products of matrices, which need no array of all the terms."""

from __future__ import annotations

from collections.abc import Sequence
from string import ascii_letters

from codegen.expressions import Expression
from codegen.nodes import Graph, Index, Node, in_order, unwidened

Labels = tuple[str, str, str]  # of the own axes of two arguments and their result

_PRODUCTS: dict[str, Labels] = {
    "dot": ("a", "a", ""),
    "outer": ("a", "b", "ab"),
    "matvec": ("ab", "b", "a"),
    "matmul": ("ab", "bc", "ac"),
    "trace_of_product": ("ab", "ba", ""),
}


def contraction(
    graph: Graph,
    left: Node,
    right: Node,
    labels: Labels,
    shape: tuple[Expression, ...],
    summed: Sequence[Index] = (),
) -> Node:
    indices = in_order(index for index in left.indices + right.indices if index not in summed)
    return graph.node("contract", (left, right), (labels, in_order(summed)), shape, indices)


def subscripts(node: Node) -> str:
    """Those that `einsum` would take for a contraction."""
    counters = in_order(index for arg in node.args for index in arg.indices)
    letters = dict(zip(counters, ascii_letters[8:], strict=False))
    first, second, result = (
        "".join(letters[index] for index in array.indices) + own
        for array, own in zip((*node.args, node), node.data[0], strict=True)
    )
    return f"{first},{second}->{result}"


def contracted(graph: Graph, node: Node) -> Node:
    if node.op in ("dot", "matvec", "matmul"):
        left, right = map(unwidened, node.args)
        if left.indices != right.indices:
            return contraction(graph, left, right, _PRODUCTS[node.op], node.shape)
    if node.op != "sum":
        return node
    product, index = node.args[0], node.data[0]
    args = [unwidened(arg) for arg in product.args]
    if len(args) != 2 or not all(index in arg.indices for arg in args):
        return node
    if product.op == "contract":
        labels, summed = product.data
        return contraction(graph, args[0], args[1], labels, node.shape, (*summed, index))
    if product.op == "multiply":
        first, second, result = ("ab"[: len(array.shape)] for array in (*args, node))
        return contraction(graph, args[0], args[1], (first, second, result), node.shape, [index])
    if product.op in _PRODUCTS:
        return contraction(graph, args[0], args[1], _PRODUCTS[product.op], node.shape, [index])
    return node
