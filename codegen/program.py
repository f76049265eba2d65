"""Straight-line code for a run of named expressions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from codegen.expressions import Expression
from codegen.facts import Facts
from codegen.inputs import inputs_of
from codegen.lowering.sums import Lowering
from codegen.nodes import walk
from codegen.printing import Printer
from codegen.roundtrip import verify

# Each symbol is defined by an expression, which may use the symbols before it.
Steps = Mapping[Expression, Expression]


def statements(
    steps: Steps, returns: Sequence[Expression] = (), facts: Facts | None = None, indent: int = 4
) -> str:
    """One assignment for each step and each shared part, all lines but the first indented."""
    facts = facts or Facts()
    lowering = Lowering(facts, (own for step in steps.values() for own in inputs_of(step)))
    nodes = {}
    for symbol, expression in steps.items():
        nodes[symbol.name] = lowering.lower(expression)
        verify(expression, nodes[symbol.name], facts)
    roots = list(nodes.values())
    names = {node: node.data[0] for node in walk(roots) if node.op == "input"}
    printer = Printer(roots, indent, names, taken=nodes)
    for name, node in nodes.items():
        printer.assign(node, name)
    if returns:
        printer.give([symbol.name for symbol in returns])
    return f"\n{' ' * indent}".join(printer.lines)


def expanded(expression: Expression, steps: Steps) -> Expression:
    """The expression with every step's symbol written out."""
    for symbol, value in reversed(list(steps.items())):
        expression = expression.xreplace({symbol: value})
    return expression
