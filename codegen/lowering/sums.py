"""Lowering of any expression. The counter of a sum becomes one more axis of the arrays under it."""

from __future__ import annotations

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from codegen.errors import CodegenError
from codegen.expressions import (
    BINDERS,
    FAMILIES,
    Entrywise,
    Expression,
    LogSumExp,
    axes,
    is_matrix,
    name_of,
    split_binder,
)
from codegen.facts import Facts
from codegen.lowering.matrices import MatrixLowering
from codegen.lowering.stability import Stabiliser
from codegen.nodes import Index, Node, in_order


class Lowering(MatrixLowering):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self._stabiliser = Stabiliser(facts)
        self._scope: tuple[Index, ...] = ()
        self._done: dict[tuple[Expression, tuple[Index, ...]], Node] = {}

    def lowered(self, expression: Expression) -> Node | None:
        """The node that an expression has already been given, outside any sum."""
        return self._done.get((expression, ()))

    def lower(self, expression: Expression) -> Node:
        key = (expression, self._scope)
        if key not in self._done:
            self._done[key] = self._lower(expression)
        return self._done[key]

    def _lower(self, expression: Expression) -> Node:
        if isinstance(expression, BINDERS):
            return self._reduction(expression)
        if isinstance(expression, FAMILIES):
            return self._member(expression)
        if isinstance(expression, MatrixElement):
            return self._entry(expression)
        if isinstance(expression, Entrywise):
            function, array = expression.args
            entry = sympy.Dummy(real=True)
            self._done[entry, self._scope] = self.lower(array)
            return self.lower(function(entry))
        if is_matrix(expression):
            return self.matrix(expression)
        if (index := self._index(expression)) is not None:
            ends = self.lower(index.low), self.lower(index.high)
            return self.graph.node("count", ends, index, indices=(index,))
        better = self._stabiliser.rewrite(expression)
        return self.scalar(expression) if better in (None, expression) else self.lower(better)

    def _index(self, symbol: Expression) -> Index | None:
        return next((index for index in reversed(self._scope) if index.symbol == symbol), None)

    def _reduction(self, expression: Expression) -> Node:
        body, limits = split_binder(expression)
        index = Index(*limits)
        if index.count.has(sympy.oo, -sympy.oo, *(outer.symbol for outer in self._scope)):
            raise CodegenError(
                f"the range of {index.symbol} must be finite, and free of other counters"
            )
        outer, self._scope = self._scope, (*self._scope, index)
        node = self.lower(body)
        self._scope = outer
        op = {sympy.Product: "product", LogSumExp: "log_sum_exp"}.get(type(expression), "sum")
        return self._reduced(op, node, index)

    def _reduced(self, op: str, node: Node, index: Index) -> Node:
        if index not in node.indices:
            return self._repeated(op, node, self.lower(index.count))
        if op == "sum" and (linear := self._by_linearity(node, index)) is not None:
            return linear
        others = tuple(other for other in node.indices if other != index)
        plain = all(arg.op != "widen" for arg in node.args)
        if op == "sum" and node.op == "outer" and plain and node.indices[-1] == index:
            return self.graph.node("sum_of_outer", node.args, (index, -2), node.shape, others)
        axis = node.indices.index(index) - len(node.indices) - len(node.shape)
        return self.graph.node(op, (node,), (index, axis), node.shape, others)

    def _by_linearity(self, node: Node, index: Index) -> Node | None:
        """The sum, with a factor that is free of the counter taken out of it.

        A term is left in: Σ(x_i - m) keeps digits that Σx_i - n m would lose.
        """
        args = [arg.args[0] if arg.op == "widen" else arg for arg in node.args]
        free = [index not in arg.indices for arg in args]
        scaled = (node.op == "multiply" and any(free)) or (node.op == "divide" and free[1])
        if not scaled and node.op != "negate":
            return None
        pairs = zip(args, free, strict=True)
        summed = (arg if outside else self._reduced("sum", arg, index) for arg, outside in pairs)
        return self.graph.entrywise(node.op, *summed)

    def _repeated(self, op: str, node: Node, count: Node) -> Node:
        if op == "log_sum_exp":
            return self.graph.entrywise("add", node, self.graph.entrywise("np.log", count))
        return self.graph.entrywise("multiply" if op == "sum" else "power", node, count)

    def _member(self, member: Expression) -> Node:
        places = tuple(self._index(place) for place in member.indices)
        counters = [index for index in places if index is not None]
        if len(counters) < len(places):
            raise CodegenError(f"each index of {name_of(member)} must be the counter of a sum")
        shape = (*(index.count for index in counters), *axes(member))
        family = self.input(name_of(member), None, shape)
        return self._select(family, places, member, axes(member))

    def _entry(self, entry: Expression) -> Node:
        places: list[Index | int] = []
        for position, size in zip(entry.indices, entry.parent.shape, strict=True):
            if size == 1:
                continue
            spanning = (
                index
                for index in self._scope
                if position == index.symbol - index.low and index.count == size
            )
            place = int(position) if position.is_Integer else next(spanning, None)
            if place is None:
                raise CodegenError("an entry must be picked by a number, or summed over in full")
            places.append(place)
        return self._select(self.lower(entry.parent), tuple(places), entry, ())

    def _select(
        self,
        array: Node,
        places: tuple[Index | int | None, ...],
        meaning: Expression,
        shape: tuple[Expression, ...],
    ) -> Node:
        """Hand the first axes of an array over to counters, or fix them at a position."""
        indices = in_order([*array.indices, *(p for p in places if isinstance(p, Index))])
        return self.graph.node("select", (array,), (places, meaning, indices), shape, indices)
