"""The lowered form: a graph of whole-array operations, in which equal work is one node."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from codegen.expressions import Expression

# The operations that only rearrange axes, and so cost nothing to repeat.
VIEWS = frozenset({"widen", "transpose", "select"})


@dataclass(frozen=True)
class Index:
    """The counter of a sum, which runs from `low` to `high` inclusive."""

    symbol: Expression
    low: Expression
    high: Expression

    @property
    def count(self) -> Expression:
        return self.high - self.low + 1

    @property
    def limits(self) -> tuple[Expression, Expression, Expression]:
        return self.symbol, self.low, self.high


@dataclass(frozen=True, eq=False)
class Node:
    """An array whose axes are the batch, then one for each of `indices`, then `shape`.

    A vector has one axis, whether it stood for a row or a column. `inputs` names what the node
    depends on, and `serial` counts the nodes made before it.
    """

    op: str
    args: tuple[Node, ...]
    data: Any
    shape: tuple[Expression, ...]
    indices: tuple[Index, ...]
    inputs: frozenset[str]
    serial: int


def in_order(indices: Iterable[Index]) -> tuple[Index, ...]:
    return tuple(sorted(set(indices), key=str))


def walk(roots: Iterable[Node]) -> Iterator[Node]:
    """Every node that the roots need, each after its arguments."""
    found: set[Node] = set()
    pending = list(roots)
    while pending:
        node = pending.pop()
        if node not in found:
            found.add(node)
            pending += node.args
    return iter(sorted(found, key=lambda node: node.serial))


class Graph:
    """Makes nodes, and gives the old one when asked for the same work again."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[str, tuple[Node, ...], Any], Node] = {}

    def find(self, op: str, *args: Node) -> Node | None:
        return self._nodes.get((op, args, None))

    def node(
        self,
        op: str,
        args: tuple[Node, ...] = (),
        data: Any = None,
        shape: tuple[Expression, ...] = (),
        indices: tuple[Index, ...] = (),
    ) -> Node:
        key = (op, args, data)
        if key not in self._nodes:
            own = frozenset([data[0]] if op == "input" else [])
            inputs = own.union(*(arg.inputs for arg in args))
            shape = tuple(sympy.S.Zero + size for size in shape)
            self._nodes[key] = Node(op, args, data, shape, indices, inputs, len(self._nodes))
        return self._nodes[key]

    def apply(
        self, op: str, *args: Node, shape: tuple[Expression, ...] = (), data: Any = None
    ) -> Node:
        """An operation on the last axes, for every value of the arguments' indices."""
        indices = in_order(index for arg in args for index in arg.indices)
        return self.node(op, tuple(self._widen(arg, indices) for arg in args), data, shape, indices)

    def entrywise(self, op: str, *args: Node) -> Node:
        """An operation on each entry. A scalar argument meets every entry of the others."""
        shape = max((arg.shape for arg in args), key=len)
        indices = in_order(index for arg in args for index in arg.indices)
        widened = tuple(self._widen(arg, indices, len(shape) - len(arg.shape)) for arg in args)
        return self.node(op, widened, None, shape, indices)

    def _widen(self, node: Node, indices: tuple[Index, ...], extra: int = 0) -> Node:
        if (node.indices == indices and not extra) or not (node.inputs or node.indices):
            return node
        kept = [index in node.indices for index in indices] + [True] * len(node.shape)
        return self.node(
            "widen", (node,), (indices, (*kept, *[False] * extra)), node.shape, indices
        )
