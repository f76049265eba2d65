"""The lowered form: a graph of whole-array operations, in which equal work is one node."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from codegen.expressions import Expression

# The operations that only rearrange axes, and so cost nothing to repeat.
VIEWS = frozenset({"widen", "transpose", "select", "collect"})
REDUCTIONS = frozenset({"sum", "product", "largest"})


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


def walk(roots: Iterable[Node], given: Container[Node] = ()) -> Iterator[Node]:
    """Every node that the roots need, each after its arguments. The `given` need none."""
    found: set[Node] = set()
    pending = list(roots)
    while pending:
        node = pending.pop()
        if node not in found:
            found.add(node)
            pending += () if node in given else node.args
    return iter(sorted(found, key=lambda node: node.serial))


def axis_of(index: Index, node: Node) -> int:
    """Counted from the end, as the batch has any number of axes."""
    return node.indices.index(index) - len(node.indices) - len(node.shape)


def unwidened(node: Node) -> Node:
    return node.args[0] if node.op == "widen" else node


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

    def reduction(self, op: str, node: Node, index: Index) -> Node:
        others = tuple(other for other in node.indices if other != index)
        return self.node(op, (node,), (index, axis_of(index, node)), node.shape, others)

    def at(self, array: Node, index: Index, position: Node, outside: Expression) -> Node:
        """The array at a position, from 0, along a counter; or `outside` where there is none."""
        indices = in_order([*array.indices, *position.indices])
        wide = self._widen(array, indices)
        args = wide, self._widen(position, indices, len(array.shape))
        axis = indices.index(index) - len(indices) - len(array.shape)
        others = tuple(other for other in indices if other != index)
        return self.node("at", args, (index, axis, outside), array.shape, others)

    def rebuilt(self, roots: Sequence[Node], better: Callable[[Node], Node]) -> dict[Node, Node]:
        """What each node becomes, if replaced after its arguments by one with the same axes."""
        done: dict[Node, Node] = {}
        for node in walk(roots):
            args = tuple(done[arg] for arg in node.args)
            done[node] = better(self.node(node.op, args, node.data, node.shape, node.indices))
        return done

    def _widen(self, node: Node, indices: tuple[Index, ...], extra: int = 0) -> Node:
        if (node.indices == indices and not extra) or not (node.inputs or node.indices):
            return node
        kept = [index in node.indices for index in indices] + [True] * len(node.shape)
        return self.node(
            "widen", (node,), (indices, (*kept, *[False] * extra)), node.shape, indices
        )
