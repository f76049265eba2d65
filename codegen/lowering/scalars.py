"""Lowering of scalar arithmetic."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache, reduce

import sympy
from sympy.codegen.cfunctions import expm1, log1p
from sympy.codegen.numpy_nodes import logaddexp

from codegen.errors import CodegenError
from codegen.expressions import Cases, Expression, PlainExp, is_matrix
from codegen.facts import Facts
from codegen.nodes import Graph, Node, unwidened
from codegen.operations import BY_ENTRY, COMPARISONS, FOLDS, FUNCTIONS

_CALLS = {**FUNCTIONS, log1p: "log1p", expm1: "expm1", PlainExp: "np.exp"}
_FOLDS = {**FOLDS, logaddexp: "logaddexp"}
_LARGEST_UNROLLED_POWER = 16
# These have a finite value and slope wherever their arguments are finite.
_TAME = frozenset(
    {"add", "subtract", "multiply", "negate", "square", "np.abs", "np.maximum", "np.minimum"}
)
_LOGICAL = frozenset({*COMPARISONS, "np.logical_and", "np.logical_or", "where", "_polygamma"})


class ScalarLowering(ABC):
    """If it is to be `differentiated`, the graph must have right slopes as well as values."""

    def __init__(self, facts: Facts, differentiated: bool = False) -> None:
        self.facts = facts
        self.differentiated = differentiated
        self.graph = Graph()

    @abstractmethod
    def lower(self, expression: Expression) -> Node:
        """Any expression, of which this class handles only some kinds."""

    def varies(self, node: Node) -> bool:
        return not node.inputs.isdisjoint(self.facts.points)

    def number(self, value: Expression) -> Node:
        return self.graph.node("number", data=sympy.S.Zero + value)

    def input(self, name: str, symbol: Expression, shape: tuple[Expression, ...] = ()) -> Node:
        return self.graph.node("input", data=(name, symbol), shape=shape)

    def scalar(self, expression: Expression) -> Node:
        kind, entrywise = type(expression), self.graph.entrywise
        if expression.is_Atom and expression.is_number and expression.is_extended_real:
            return self.number(expression)
        if expression.is_Symbol:
            return self.input(expression.name, expression)
        if expression.is_Add:
            return self.total(expression.args)
        if expression.is_Mul or expression.is_Pow:
            return self.product(sympy.Mul.make_args(expression))
        if kind is sympy.exp:
            return self._exponential(expression.args[0])
        if kind is sympy.log:
            return self._logarithm(self.lower(expression.args[0]))
        if kind is sympy.polygamma and not expression.args[0].is_Integer:
            raise CodegenError("the order of a polygamma function must be a number")
        if kind in _CALLS:
            return entrywise(_CALLS[kind], self.lower(expression.args[0]))
        if kind in _FOLDS:
            return self._fold(_FOLDS[kind], map(self.lower, expression.args))
        if expression.is_Relational:
            return entrywise(expression.rel_op, *map(self.lower, expression.args))
        if kind is sympy.cot:  # SymPy turns a shifted tangent into this
            return self._divided(self.number(1), [self.lower(sympy.tan(*expression.args))])
        if kind is sympy.KroneckerDelta:
            same = entrywise("==", *map(self.lower, expression.args[:2]))
            return entrywise("where", same, self.number(1), self.number(0))
        if kind in (sympy.Piecewise, Cases):
            return self._cases(expression.args)
        if expression.is_Atom:
            raise CodegenError(f"{expression} is not a real number")
        raise CodegenError(f"there is no NumPy code for {kind.__name__}")

    def _fold(self, op: str, nodes: Iterable[Node]) -> Node:
        return reduce(lambda left, right: self.graph.entrywise(op, left, right), nodes)

    def _cost_class(self, node: Node) -> tuple[bool, int]:
        return self.varies(node), len(node.indices)

    def total(self, terms: Iterable[Expression]) -> Node:
        """Terms that do not vary are added up first, so that they can be hoisted together."""
        signed = []
        for term, negative in map(_unsigned, terms):
            node = self.lower(term)
            signed.append((node.args[0], not negative) if node.op == "negate" else (node, negative))
        signed.sort(key=lambda pair: (pair[1], pair[0].serial))
        fixed = [pair for pair in signed if not self.varies(pair[0])]
        varying = [pair for pair in signed if self.varies(pair[0])]
        node, negative = self._signed_total(
            [*varying, self._signed_total(fixed)] if fixed else varying
        )
        return self.graph.entrywise("negate", node) if negative else node

    def _signed_total(self, signed: list[tuple[Node, bool]]) -> tuple[Node, bool]:
        (node, negative), *rest = sorted(signed, key=lambda pair: pair[1])
        for term, sign in rest:
            node = self.graph.entrywise("add" if sign == negative else "subtract", node, term)
        return node, negative

    def product(self, factors: Iterable[Expression]) -> Node:
        """Factors that do not vary are gathered into one, and divisors cost one division."""
        above: list[Node] = []
        below: list[Node] = []
        coefficient = sympy.S.One
        for factor in factors:
            if factor.is_Rational:
                coefficient *= factor
            elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
                below.append(self.lower(factor.base if factor.exp == -1 else 1 / factor))
            else:
                above.append(self._power(*factor.args) if factor.is_Pow else self.lower(factor))
        for place, node in enumerate(above):
            if node.op == "negate":
                above[place], coefficient = node.args[0], -coefficient
            elif (
                node.op == "multiply" and node.args[0] == self.number(2) and coefficient.q % 2 == 0
            ):
                above[place], coefficient = node.args[1], coefficient * 2
        if coefficient.q & (coefficient.q - 1):
            below.insert(0, self.number(coefficient.q))
            coefficient *= coefficient.q
        classes = {self._cost_class(node) for node in above + below}
        if coefficient == -1 and above and (len(classes) == 1 or all(n for _, n in classes)):
            # On the outside, the sign costs nothing if the product is added to something.
            return self.graph.entrywise("negate", self._quotient(above, below))
        return self._quotient(
            ([] if coefficient == 1 else [self.number(coefficient)]) + above, below
        )

    def _quotient(self, above: list[Node], below: list[Node]) -> Node:
        result: list[Node] = []
        divisors: list[Node] = []
        for group in sorted({self._cost_class(node) for node in above + below}):
            factors = result + [node for node in above if self._cost_class(node) == group]
            divisors += [node for node in below if self._cost_class(node) == group]
            if factors:
                result = [self._divided(self._fold("multiply", factors), divisors)]
                divisors = []
        return result[0] if result else self._divided(self.number(1), divisors)

    def _divided(self, node: Node, divisors: list[Node]) -> Node:
        if not divisors:
            return node
        return self.graph.entrywise("divide", node, self._fold("multiply", divisors))

    def _power(self, base: Expression, exponent: Expression) -> Node:
        node, entrywise = self.lower(base), self.graph.entrywise
        if not (exponent.is_Rational and exponent.q <= 2 and exponent <= _LARGEST_UNROLLED_POWER):
            return entrywise("power", node, self.lower(exponent))
        factors = [entrywise("sqrt", node)] if exponent.q == 2 else []
        whole = exponent.p // exponent.q
        while whole:
            factors += [node] if whole % 2 else []
            whole //= 2
            node = entrywise("square", node) if whole else node
        return self._fold("multiply", factors)

    def _logarithm(self, node: Node) -> Node:
        """That of a softmax comes from its scores, since the softmax itself may underflow."""
        if node.op == "select" and _is_softmax(node.args[0]):
            args = (self._logarithm(node.args[0]),)
            return self.graph.node(node.op, args, node.data, node.shape, node.indices)
        if not _is_softmax(node):
            return self.graph.entrywise("np.log", node)
        weights, total = map(unwidened, node.args)
        return self.graph.entrywise("subtract", weights.args[0], self._logarithm(total))

    def _exponential(self, power: Expression) -> Node:
        opposite = self.graph.find("np.exp", self.lower(-power))
        if opposite is not None and not self.differentiated:
            return self.graph.entrywise("divide", self.number(1), opposite)
        return self.graph.entrywise("np.exp", self.lower(power))

    def _cases(self, cases: tuple[Expression, ...]) -> Node:
        node = self.number(sympy.nan)
        for value, condition in reversed(cases):
            if condition == sympy.true:
                node = self.lower(value)
            elif condition != sympy.false:
                node = self.chosen(self.lower(condition), self.lower(value), node)
        return node

    def chosen(self, case: Node, value: Node, otherwise: Node) -> Node:
        """The slope of the branch not taken is multiplied by 0, so it must not be NaN. Whatever
        could make it so is given a harmless argument there."""
        entrywise = self.graph.entrywise

        def guarded(branch: Node, is_taken: bool) -> Node:
            @cache
            def safe(node: Node) -> Node:
                if node.op not in BY_ENTRY or not node.inputs:
                    return node
                args = [safe(unwidened(arg)) for arg in node.args]
                for place, arg in enumerate(args):
                    is_tame = node.op in _TAME | _LOGICAL or (node.op, place) == ("divide", 0)
                    if arg.inputs and not is_tame:
                        pair = arg, self.number(sympy.S.Half)
                        args[place] = entrywise("where", case, *pair[:: 1 if is_taken else -1])
                return entrywise(node.op, *args)

            return safe(branch) if self.differentiated else branch

        return entrywise("where", case, guarded(value, True), guarded(otherwise, False))


def _is_softmax(node: Node) -> bool:
    return node.op == "divide" and bool(node.shape) and node.args[0].op == "np.exp"


def _unsigned(term: Expression) -> tuple[Expression, bool]:
    if isinstance(term, sympy.MatMul):
        scale = sympy.Mul(*(factor for factor in term.args if not is_matrix(factor)))
        word = [factor for factor in term.args if is_matrix(factor)]
        scale, negative = _unsigned(scale)
        return sympy.MatMul(scale, *word), negative
    negative = not is_matrix(term) and bool(term.as_coeff_Mul()[0] < 0)
    return (-term if negative else term), negative
