"""A lowered formula in two stages: what is computed once, and what is computed for each block."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import sympy

from codegen.costs import UNTHREADED, floats, work_of
from codegen.expressions import Expression
from codegen.nodes import VIEWS, Node, walk
from codegen.printing import Printer, Stage


@dataclass(frozen=True)
class Stages:
    """`ranks` count the axes of each hoisted value that are not batch axes. `width` and `work`
    are the floats and the operations that one element of the batch needs."""

    hoisted: Stage | None
    block: Stage
    sweeps: list[Stage]
    ranks: list[int]
    width: Expression
    work: Expression


def split(
    results: Mapping[str, Node],
    points: Sequence[str],
    parameters: Sequence[str],
    names: Mapping[str, str],
    hints: Mapping[Node, str],
    taken: Collection[str],
    suffix: str,
) -> Stages:
    """`results` are by the name of the array to fill. `names` gives the identifier of each input,
    and the stages take them in the order given. Their own names end in `suffix`."""
    roots = list(results.values())
    nodes = list(walk(roots))
    varying = {node for node in nodes if not node.inputs.isdisjoint(points)}
    needed = [*roots, *(arg for node in varying for arg in node.args)]
    fixed = {_under_views(node) for node in needed if node not in varying}
    handed = [node for node in nodes if node in fixed and node.op != "number"]
    named = {node: names[node.data[0]] for node in nodes if node.op == "input"}
    taken = {*taken, *names.values(), *results}
    hoisted, passed, sweeps = None, [names[name] for name in parameters], []
    if any(node.op != "input" for node in handed):
        printer = Printer(handed, 4, named, hints, taken, sweeps=f"_hoisted_terms{suffix}")
        given = printer.give_list(handed)
        hoisted, sweeps = (
            Stage(f"_hoisted{suffix}", passed, printer.lines, "list[Any]"),
            printer.stages,
        )
        named, passed = named | dict(zip(handed, given, strict=True)), given
    printer = Printer(roots, 4, named, hints, taken, sweeps=f"_terms{suffix}")
    for array, root in results.items():
        printer.fill(root, array)
    arguments = [*results, *(names[name] for name in points), *passed]

    made = [node for node in nodes if node in varying and node.op not in VIEWS]
    inner = [
        own for node in made if node.op == "sweep" for own in walk(node.data.results, node.args)
    ]
    has_blas = any(node.op in UNTHREADED for node in made + inner)
    return Stages(
        hoisted,
        Stage(f"_block{suffix}", arguments, printer.lines, "None"),
        sweeps + printer.stages,
        [len(node.indices) + len(node.shape) for node in handed],
        width=1 + sympy.Add(*map(floats, made)),
        work=sympy.S.Zero if has_blas else sympy.Add(*map(work_of, made)),
    )


def _under_views(node: Node) -> Node:
    return _under_views(node.args[0]) if node.op in VIEWS else node
