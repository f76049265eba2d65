"""The chain rule, from a scalar back to its inputs. A node's adjoint is the gradient by it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import sympy

from codegen.errors import CodegenError
from codegen.expressions import FAMILIES, Expression
from codegen.gradients.products import Product, total
from codegen.gradients.slopes import FLAT, SLOPES
from codegen.lowering.sums import Lowering
from codegen.nodes import Index, Node, unwidened, walk
from codegen.passes.contraction import contraction
from codegen.roundtrip import restore


def gradients(root: Node, names: Sequence[str], lowering: Lowering) -> list[Node]:
    """By each named input. That by a symmetric matrix is symmetric."""
    chain = _Chain(lowering)
    adjoints: dict[Node, list[Product]] = defaultdict(list, {root: [Product(lowering)]})
    found: dict[str, Node] = {}
    for node in reversed(list(walk([root]))):
        if node not in adjoints or node.op in FLAT:
            continue
        adjoint = total(adjoints[node])
        if node.op == "input":
            found[node.data[0]] = chain.finished(node, adjoint)
        for place, arg in enumerate(map(unwidened, node.args)):
            is_wanted = not arg.inputs.isdisjoint(names)
            if is_wanted and (share := chain.passed(node, place, adjoint)) is not None:
                adjoints[arg].append(share)
    return [found.get(name, lowering.number(0)) for name in names]


class _Chain:
    def __init__(self, lowering: Lowering) -> None:
        self._lowering = lowering
        self._graph = lowering.graph

    def finished(self, node: Node, adjoint: Product) -> Node:
        facts = self._lowering.facts
        if node.data[0] not in facts.symmetric | facts.positive_definite or len(node.shape) < 2:
            return adjoint.node()
        both = adjoint.mapped(
            lambda g: self._graph.entrywise("add", g, self._lowering.transposed(g))
        )
        return both.scaled(sympy.S.Half).node()

    def passed(self, node: Node, place: int, adjoint: Product) -> Product | None:
        """What the node adds to the adjoint of one argument."""
        args = [unwidened(arg) for arg in node.args]
        arg, spread = args[place], list(node.indices)
        if node.op == "select":
            return self._through_selection(node, adjoint)
        if node.op == "at":
            share = None if place else self._through_lookup(node, adjoint, spread)
        elif node.op == "where" or node.op in SLOPES:
            share = self._through_entries(node, args, place, adjoint)
            if share is not None and node.shape and not arg.shape:
                share = share.mapped(self._total)
        else:
            share = self._through_arrays(node, args, place, adjoint)
        for index in spread:
            if share is not None and index not in arg.indices:
                share = share.summed(index)
        return share

    def _through_entries(
        self, node: Node, args: list[Node], place: int, adjoint: Product
    ) -> Product | None:
        lowering = self._lowering
        if node.op == "where":
            pair = (adjoint.node(), lowering.number(0))[:: 1 if place == 1 else -1]
            kept = self._graph.entrywise("where", args[0], *pair)
            return Product(lowering).times(kept) if place else None
        slope = sympy.S(SLOPES[node.op](*map(lowering.stand_in, [node, *args]))[place])
        if slope == 0:
            return None
        for factor in sympy.Mul.make_args(slope):
            is_divisor = factor.is_Pow and factor.exp.is_negative
            own = lowering.lower(1 / factor if is_divisor else factor)
            adjoint = adjoint.times(own, -1 if is_divisor else 1)
        return adjoint

    def _through_arrays(
        self, node: Node, args: list[Node], place: int, adjoint: Product
    ) -> Product:
        apply, lowering, turned = self._graph.apply, self._lowering, self._lowering.transposed
        arg, other = args[place], args[-1 - place]
        shape = arg.shape
        match node.op, place:
            case (("sum" | "cholesky"), _):
                return adjoint
            case "product", _:
                return adjoint.times(self._product_of_others(arg, node.data[0]))
            case "dot", _:
                return adjoint.times(other)
            case "trace_of_product", _:
                return adjoint.times(turned(other))
            case "trace", _:
                return adjoint.times(lowering.identity(shape[0]))
            case "total", _:
                return adjoint.times(lowering.lower(sympy.OneMatrix(shape[0], 1)))
            case (("determinant" | "log_determinant" | "log_abs_determinant"), _):
                inverse = apply("solve", turned(arg), lowering.identity(shape[0]), shape=shape)
                return (adjoint.times(node) if node.op == "determinant" else adjoint).times(inverse)
            # A Cholesky factor serves only for ln det S and S⁻¹, so these give the adjoint of S.
            case "log_diagonal", _:
                whitener = apply("whitener", arg, shape=shape)
                return adjoint.scaled(sympy.S.Half).times(self._times(turned(whitener), whitener))
            case "whitener", _:
                inverse = self._times(turned(node), node)
                share = adjoint.mapped(lambda g: self._times(self._times(turned(node), g), inverse))
                return share.scaled(-sympy.S.Half)
            case "stack", _:
                places = (
                    divmod(place, int(node.shape[-1]))[-len(node.shape) :] if node.shape else ()
                )
                return adjoint.mapped(lambda g: lowering.selected(g, places, None))
            case "reshape", _ if not node.args[0].shape:
                return adjoint.mapped(lambda g: lowering.reshaped(g, ()))
        return adjoint.mapped(lambda g: self._mapped_back(node, args, place, g))

    def _mapped_back(self, node: Node, args: list[Node], place: int, g: Node) -> Node:
        apply, lowering, turned = self._graph.apply, self._lowering, self._lowering.transposed
        shape, other = args[place].shape, args[-1 - place]
        match node.op, place:
            case "transpose", _:
                return turned(g)
            case (("matmul" | "matvec"), 0):
                return self._times(g, turned(other))
            case (("matmul" | "matvec"), 1):
                return self._times(turned(other), g)
            case "outer", _:
                return self._times(turned(g) if place else g, other)
            case (("solve" | "solve_vector"), _):
                right = apply(node.op, turned(args[0]), g, shape=node.shape)
                return (
                    right
                    if place
                    else self._graph.entrywise("negate", self._times(right, turned(node)))
                )
            case "diagonal_of", _:
                return apply("diagonal_matrix", g, shape=shape)
            case "diagonal_matrix", _:
                return apply("diagonal_of", g, shape=shape)
            case "reshape", _:
                return lowering.reshaped(g, shape)
            case "join", _:
                start = sum((arg.shape[node.data] for arg in args[:place]), sympy.S.Zero)
                ends = lowering.lower(start), lowering.lower(start + shape[node.data])
                return self._graph.node("slice", (g, *ends), node.data, shape, g.indices)
            case "kronecker", _:
                (a, c), (b, d) = (arg.shape for arg in args)
                labels = ("abcd", "ac", "bd") if place else ("abcd", "bd", "ac")
                return contraction(
                    self._graph, lowering.reshaped(g, (a, b, c, d)), other, labels, shape
                )
        raise CodegenError(f"there is no gradient of {node.op}")

    def _times(self, left: Node, right: Node) -> Node:
        """The product that has two axes, or for a matrix and a vector, one."""
        op = {2: "outer", 3: "matvec", 4: "matmul"}[len(left.shape) + len(right.shape)]
        shape = (left.shape[0],) if op == "matvec" else (left.shape[0], right.shape[-1])
        return self._graph.apply(op, left, right, shape=shape)

    def _total(self, array: Node) -> Node:
        while array.shape:
            array = self._graph.apply("total", array, shape=array.shape[:-1])
        return array

    def _product_of_others(self, factor: Node, index: Index) -> Node:
        """Dividing the whole product by a factor would fail where that is 0."""
        entrywise, reduced, number = (
            self._graph.entrywise,
            self._lowering.reduced,
            self._lowering.number,
        )
        is_zero = entrywise("==", factor, number(0))
        zero, safe = (entrywise("where", is_zero, number(1), own) for own in (number(0), factor))
        others = entrywise("divide", reduced("product", safe, index), safe)
        return entrywise(
            "where", entrywise("==", reduced("sum", zero, index), zero), others, number(0)
        )

    def _through_selection(self, node: Node, adjoint: Product) -> Product:
        array, places = node.args[0], list(node.data[0])
        for axis, place in enumerate(places):
            if isinstance(place, int):
                counter = sympy.Symbol(f"#{node.serial}_{axis}", integer=True)
                places[axis] = Index(counter, sympy.S.Zero, array.shape[axis] - 1)
                adjoint = adjoint.times(self._is_at(places[axis], self._lowering.number(place)))
        scalars = tuple(own for own in adjoint.factors if not own[0].shape and not own[0].indices)
        inner = Product(
            self._lowering, factors=tuple(f for f in adjoint.factors if f not in scalars)
        )
        whole = self._spanning(inner.node(), places)
        others = tuple(index for index in whole.indices if index not in places)
        collected = self._graph.node("collect", (whole,), tuple(places), array.shape, others)
        return Product(self._lowering, adjoint.coefficient, scalars).times(collected)

    def _through_lookup(self, node: Node, adjoint: Product, spread: list[Index]) -> Product:
        """If the position can be solved for a counter, the adjoint is looked up along that, and the
        counter leaves `spread`. Otherwise every position is tried."""
        array, position = map(unwidened, node.args)
        along, sought = node.data[0], restore(position)
        for index in () if sought.has(*FAMILIES) else position.indices:
            step = sought.diff(index.symbol)
            if step.is_Integer and step != 0 and index not in array.indices:
                rest: Expression = sought.subs(index.symbol, 0)
                back = (along.symbol - along.low - rest) / step - index.low
                place = self._lowering.under([*position.indices, along], sympy.expand(back))
                spread.remove(index)
                whole = self._spanning(adjoint.node(), [index])
                return Product(self._lowering).times(
                    self._graph.at(whole, index, place, sympy.S.Zero)
                )
        return adjoint.times(self._is_at(along, position))

    def _is_at(self, index: Index, position: Node) -> Node:
        lowering = self._lowering
        same = self._graph.entrywise(
            "==", lowering.under([index], index.symbol - index.low), position
        )
        return self._graph.entrywise("where", same, lowering.number(1), lowering.number(0))

    def _spanning(self, node: Node, indices: Sequence[Index]) -> Node:
        """With an axis for each of these counters, though it be the same all along that."""
        entrywise, lowering = self._graph.entrywise, self._lowering
        for index in indices:
            if index not in node.indices:
                node = entrywise(
                    "add", node, entrywise("multiply", lowering.number(0), lowering.count(index))
                )
        return node
