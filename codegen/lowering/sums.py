"""Lowering of any expression. The counter of a sum becomes one more axis of the arrays under it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from codegen.errors import CodegenError
from codegen.expressions import (
    BINDERS,
    FAMILIES,
    Entrywise,
    Expression,
    IndexedMatrix,
    Largest,
    is_matrix,
    name_of,
    split_binder,
)
from codegen.facts import Facts
from codegen.inputs import Input
from codegen.lowering.matrices import MatrixLowering
from codegen.lowering.stability import Stabiliser
from codegen.nodes import Index, Node, in_order, unwidened
from codegen.ranges import Interval, extent, from_one

_OPERATIONS = {sympy.Product: "product", Largest: "largest"}
_NEUTRAL = {"sum": sympy.S.Zero, "product": sympy.S.One, "largest": -sympy.oo}


class Lowering(MatrixLowering):
    """`inputs` give the ranges of the indexed families."""

    def __init__(
        self, facts: Facts, inputs: Iterable[Input] = (), differentiated: bool = False
    ) -> None:
        super().__init__(facts, differentiated)
        self._inputs = {own.name: own for own in inputs}
        self._stabiliser = Stabiliser(facts, differentiated)
        self._scope: tuple[Index, ...] = ()
        self._counters: list[Index] = []
        self._is_masked = False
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
            node = self.lower(self._each_entry(expression))
            ones = sympy.OneMatrix(*expression.shape)
            return node if node.shape else self.graph.entrywise("multiply", node, self.lower(ones))
        if is_matrix(expression):
            return self.matrix(expression)
        if (index := self._index(expression)) is not None:
            return self.count(index)
        better = self._stabiliser.rewrite(expression)
        return self.scalar(expression) if better in (None, expression) else self.lower(better)

    def _each_entry(self, array: Expression) -> Expression:
        """One formula for any entry, so that ln(1 − σ(z)) is made stable for a vector z too."""
        if not is_matrix(array):
            return array
        if isinstance(array, Entrywise):
            return array.args[0](*map(self._each_entry, array.args[1:]))
        if isinstance(array, sympy.OneMatrix):
            return sympy.S.One
        is_scaled = isinstance(array, sympy.MatMul) and sum(map(is_matrix, array.args)) == 1
        if array.has(Entrywise, sympy.OneMatrix):
            if isinstance(array, sympy.MatAdd):
                return sympy.Add(*map(self._each_entry, array.args))
            if is_scaled or isinstance(array, sympy.HadamardProduct):
                return sympy.Mul(*map(self._each_entry, array.args))
        return self.stand_in(self.lower(array))

    def stand_in(self, node: Node) -> Expression:
        """A symbol that is lowered to the node, or the number that it is."""
        if node.op == "number":
            return node.data
        symbol = sympy.Symbol(f"#node {node.serial}", real=True)
        self._done[symbol, self._scope] = node
        return symbol

    def count(self, index: Index) -> Node:
        ends = self.lower(index.low), self.lower(index.high)
        return self.graph.node("count", ends, index, indices=(index,))

    def under(self, indices: Sequence[Index], expression: Expression) -> Node:
        """An expression in these counters."""
        outer, self._scope = self._scope, tuple(indices)
        node = self.lower(expression)
        self._scope = outer
        return node

    def _index(self, symbol: Expression) -> Index | None:
        return next((index for index in reversed(self._scope) if index.symbol == symbol), None)

    def _reduction(self, expression: Expression) -> Node:
        """A range that depends on another counter is widened to one that does not, and masked."""
        body, (counter, low, high) = split_binder(expression)
        if (high - low).has(sympy.oo, -sympy.oo):
            raise CodegenError(f"the range of {counter} must be finite")
        op = _OPERATIONS.get(type(expression), "sum")
        whole = extent(counter, [*(outer.limits for outer in self._scope), (counter, low, high)])
        if not sympy.Tuple(low, high).has(*(outer.symbol for outer in self._scope)):
            index = self._shared(Index(counter, low, high), body)
            body = body.xreplace({counter: index.symbol})
            return self.reduced(op, self.under([*self._scope, index], body), index)
        index = Index(counter, *from_one(whole, to_size=True))
        scope = [*self._scope, index]
        ends = [sympy.Le(low, counter)] * (low != index.low)
        ends += [sympy.Le(counter, high)] * (high != index.high)
        was_masked, self._is_masked = self._is_masked, True
        inside = self._fold("np.logical_and", (self.under(scope, end) for end in ends))
        node = self.chosen(inside, self.under(scope, body), self.number(_NEUTRAL[op]))
        self._is_masked = was_masked
        return self.reduced(op, node, index)

    def _shared(self, index: Index, body: Expression) -> Index:
        """Sums over one range take one counter where they can, so that they share their work."""
        for other in self._counters:
            is_free = other == index or not body.has(other.symbol)
            if (other.low, other.high) == (index.low, index.high) and is_free:
                return other
        self._counters.append(index)
        return index

    def reduced(self, op: str, node: Node, index: Index) -> Node:
        if index not in node.indices:
            if op == "largest":
                return node
            repeat = "multiply" if op == "sum" else "power"
            return self.graph.entrywise(repeat, node, self.lower(index.count))
        if op == "sum" and (linear := self._by_linearity(node, index)) is not None:
            return linear
        return self.graph.reduction(op, node, index)

    def _by_linearity(self, node: Node, index: Index) -> Node | None:
        """The sum, with a factor that is free of the counter taken out of it.

        A term is left in: Σ(x_i - m) keeps digits that Σx_i - n m would lose.
        """
        args = [unwidened(arg) for arg in node.args]
        free = [index not in arg.indices for arg in args]
        scaled = (node.op == "multiply" and any(free)) or (node.op == "divide" and free[1])
        if not scaled and node.op != "negate":
            return None
        pairs = zip(args, free, strict=True)
        summed = (arg if outside else self.reduced("sum", arg, index) for arg, outside in pairs)
        return self.graph.entrywise(node.op, *summed)

    def _member(self, member: Expression) -> Node:
        def meaning(indices: Sequence[Expression]) -> Expression:
            if isinstance(member, IndexedMatrix):
                return IndexedMatrix(member.name, indices, *member.shape)
            return member.base[tuple(indices)]

        own = self._inputs[name_of(member)]
        family = self.input(own.name, None, own.shape)
        return self._picked(family, member.indices, own.ranges, meaning)

    def _entry(self, entry: Expression) -> Node:
        pairs = [(at, n) for at, n in zip(entry.indices, entry.parent.shape, strict=True) if n != 1]
        ranges = [(sympy.S.Zero, size - 1) for _, size in pairs]
        positions = [position for position, _ in pairs]
        for axis, position in enumerate(positions):
            # Entries count from 0 in SymPy, and the counter of a sum mostly from 1.
            for index in self._scope:
                if position == index.symbol - index.low and index.count == pairs[axis][1]:
                    positions[axis], ranges[axis] = index.symbol, (index.low, index.high)
        return self._picked(self.lower(entry.parent), positions, ranges, lambda _: entry)

    def _picked(
        self,
        array: Node,
        values: Sequence[Expression],
        ranges: Sequence[Interval],
        meaning: Callable[[Sequence[Expression]], Expression],
    ) -> Node:
        """Hand the first axes of an array over to counters, or fix them at a position. Any other
        index gives its axis a counter of its own, and then looks along that."""
        places: list[Index | int] = []
        named, sought = list(values), []
        for axis, (value, (low, high)) in enumerate(zip(values, ranges, strict=True)):
            index = self._index(value)
            if index == Index(value, low, high) and index not in (*places, *array.indices):
                places.append(index)
            elif (value - low).is_Integer:
                places.append(int(value - low))
            else:
                own = Index(sympy.Symbol(f"#{array.serial}_{axis}", integer=True), low, high)
                places.append(own)
                named[axis] = own.symbol
                sought.append((own, value - low))
        node = self.selected(array, places, meaning(named))
        for own, position in sought:
            outside = sympy.S.Zero if self._is_masked else sympy.nan
            node = self.graph.at(node, own, self.lower(position), outside)
        return node

    def selected(self, array: Node, places: Sequence[Index | int], meaning: Expression) -> Node:
        indices = in_order([*array.indices, *(p for p in places if isinstance(p, Index))])
        data = tuple(places), meaning, indices
        return self.graph.node("select", (array,), data, array.shape[len(places) :], indices)
