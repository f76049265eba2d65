"""A lowered formula in two stages: what is computed once, and what is computed for each block."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import sympy

from codegen.expressions import Expression
from codegen.nodes import VIEWS, Node, walk
from codegen.printing import Printer, bracketed

# Rough costs, in multiplications.
_COSTS = {
    **dict.fromkeys(("np.exp", "np.log", "expm1", "log1p", "log_sum_exp", "logaddexp"), 15),
    **dict.fromkeys(("power", "np.sin", "np.cos", "np.tan", "np.tanh"), 20),
    **dict.fromkeys(("divide", "sqrt", "where"), 3),
}
# These gain nothing from our threads: they have BLAS's, or hold the interpreter lock.
_UNTHREADED = frozenset(
    {"matvec", "matmul", "solve", "solve_vector", "sum_of_outer", "_erf", "_erfc", "_log_gamma"}
)


@dataclass(frozen=True)
class Stage:
    parameters: list[str]
    statements: list[str]


@dataclass(frozen=True)
class Stages:
    """`ranks` count the axes of each hoisted value that are not batch axes. `width` and `work`
    are the floats and the operations that one element of the batch needs."""

    hoisted: Stage | None
    block: Stage
    ranks: list[int]
    width: Expression
    work: Expression


def split(
    root: Node,
    points: Sequence[str],
    parameters: Sequence[str],
    names: Mapping[str, str],
    hints: Mapping[Node, str],
    taken: Collection[str],
) -> Stages:
    """`names` gives the identifier of each input, and the stages take them in the order given."""
    nodes = list(walk([root]))
    varying = [node for node in nodes if not node.inputs.isdisjoint(points)]
    fixed = [_under_views(arg) for node in varying for arg in node.args if arg not in varying]
    handed = [node for node in walk(fixed) if node in fixed and node.op != "number"]
    named = {node: names[node.data[0]] for node in nodes if node.op == "input"}
    taken = {*taken, *names.values(), "out"}
    hoisted, passed = None, [names[name] for name in parameters]
    if any(node.op != "input" for node in handed):
        printer = Printer(handed, 4, named, hints, taken)
        results = [printer.assign(node) for node in handed]
        hoisted = Stage(passed, [*printer.lines, _returned(results)])
        named, passed = named | dict(zip(handed, results, strict=True)), results
    printer = Printer([root], 4, named, hints, taken)
    printer.fill(root, "out")
    block = Stage(["out", *(names[name] for name in points), *passed], printer.lines)

    made = [node for node in varying if node.op not in VIEWS]
    work = sympy.Add(*(_COSTS.get(node.op, 1) * _floats(node) for node in made))
    return Stages(
        hoisted,
        block,
        [len(node.indices) + len(node.shape) for node in handed],
        width=1 + sympy.Add(*map(_floats, made)),
        work=sympy.S.Zero if any(node.op in _UNTHREADED for node in made) else work,
    )


def _under_views(node: Node) -> Node:
    return _under_views(node.args[0]) if node.op in VIEWS else node


def _floats(node: Node) -> Expression:
    return sympy.Mul(*node.shape, *(index.count for index in node.indices))


def _returned(names: list[str]) -> str:
    return bracketed("return [", names, "]", indent=4)
