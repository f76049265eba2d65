"""An entrywise product that has not been multiplied out, so that factors can still leave a sum."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_

import sympy

from codegen.expressions import Expression
from codegen.lowering.sums import Lowering
from codegen.nodes import Index, Node, unwidened

Factor = tuple[Node, int]  # to the power 1 or −1


@dataclass(frozen=True)
class Product:
    lowering: Lowering
    coefficient: Expression = sympy.S.One
    factors: tuple[Factor, ...] = ()

    def scaled(self, number: Expression) -> Product:
        return Product(self.lowering, self.coefficient * number, self.factors)

    def times(self, node: Node, power: int = 1) -> Product:
        args = [unwidened(arg) for arg in node.args]
        if node.op == "number" and node.data.is_Rational and node.data != 0:
            return self.scaled(node.data**power)
        if node.op == "negate":
            return self.scaled(-1).times(args[0], power)
        if node.op == "multiply" and (args[0].indices, args[0].shape) != (
            args[1].indices,
            args[1].shape,
        ):
            return self.times(args[0], power).times(args[1], power)
        factors = [*self.factors, (node, power)]
        kept = [own for own in factors if (own[0].op, own[0].data) != ("filled", 1)]
        return self._with(kept if any(own.shape for own, _ in kept) else factors)

    def _with(self, factors: Iterable[Factor]) -> Product:
        """The factors with the fewest entries go first."""

        def size(factor: Factor) -> tuple[int, int, int, int]:
            node, power = factor
            return len(node.shape), len(node.indices), -power, node.serial

        return Product(self.lowering, self.coefficient, tuple(sorted(factors, key=size)))

    def _only(self, factors: Iterable[Factor]) -> Product:
        return Product(self.lowering)._with(factors)

    def node(self) -> Node:
        entrywise, number = self.lowering.graph.entrywise, self.lowering.number
        is_signed = self.coefficient == -1 and self.factors and self.factors[0][1] == 1
        result = None if self.coefficient == 1 or is_signed else number(self.coefficient)
        waiting: list[Node] = []
        for node, power in self.factors:
            if power == 1 and result is None:
                result = entrywise("negate", node) if is_signed else node
            elif result is None:
                waiting.append(node)
            else:
                result = entrywise("multiply" if power == 1 else "divide", result, node)
        return reduce(lambda a, b: entrywise("divide", a, b), waiting, result or number(1))

    def mapped(self, linear: Callable[[Node], Node]) -> Product:
        """A linear map of the vector or matrix, with the scalars left outside."""
        scalars = [factor for factor in self.factors if not factor[0].shape]
        array = self._only(factor for factor in self.factors if factor[0].shape).node()
        return self._with(scalars).times(linear(array))

    def summed(self, index: Index) -> Product:
        inside = [factor for factor in self.factors if index in factor[0].indices]
        outside = self._with(factor for factor in self.factors if factor not in inside)
        if not inside:
            return outside.times(self.lowering.lower(index.count))
        scalars = self._only(factor for factor in inside if not factor[0].shape)
        arrays = [factor for factor in inside if factor[0].shape]
        if not arrays:
            return outside.times(self.lowering.reduced("sum", scalars.node(), index))
        array, graph = self._only(arrays).node(), self.lowering.graph
        if array.op in ("matvec", "solve_vector", "outer"):
            first, second = map(unwidened, array.args)
            if index not in first.indices:
                total = scalars.times(second).summed(index).node()
                return outside.times(graph.apply(array.op, first, total, shape=array.shape))
            if array.op == "outer" and scalars.factors:
                weighted = scalars.times(first).node()
                array, scalars = (
                    graph.apply("outer", weighted, second, shape=array.shape),
                    self._only([]),
                )
        if scalars.factors:
            array = graph.entrywise("multiply", scalars.node(), array)
        return outside.times(self.lowering.reduced("sum", array, index))


def total(products: Sequence[Product]) -> Product:
    """Their sum, with what they have in common taken out."""
    lowering = products[0].lowering
    alike: dict[tuple[Factor, ...], Expression] = {}
    for product in products:
        alike[product.factors] = alike.get(product.factors, 0) + product.coefficient
    if len(alike) == 1:
        ((factors, coefficient),) = alike.items()
        return Product(lowering, coefficient, factors)
    common = reduce(and_, map(Counter, alike))
    terms = sorted(alike.items(), key=lambda term: bool(term[1] < 0))
    sizes = {abs(coefficient) for _, coefficient in terms}
    scale = (sizes.pop() if len(sizes) == 1 else 1) or 1
    scale = -scale if terms[0][1] < 0 else scale
    result: Node | None = None
    for factors, coefficient in terms:
        own = coefficient / scale
        node = Product(lowering, abs(own), tuple((Counter(factors) - common).elements())).node()
        op = "subtract" if own < 0 else "add"
        result = node if result is None else lowering.graph.entrywise(op, result, node)
    assert result is not None
    return Product(lowering, sympy.S(scale), tuple(common.elements())).times(result)
