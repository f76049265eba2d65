"""A long sum taken a block of terms at a time, so that memory does not grow with its length."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import sympy

from codegen.costs import floats, work_of
from codegen.expressions import Expression
from codegen.lowering.sums import Lowering
from codegen.nodes import REDUCTIONS, VIEWS, Index, Node, walk

_SHORT = 1000


@dataclass(frozen=True, eq=False)
class Sweep:
    """One run along a counter, which gives all of `results`. It reads the `cut` arrays a block at a
    time, and the `whole` ones as they are. `width` and `work` are those of one term."""

    index: Index
    results: tuple[Node, ...]
    cut: tuple[Node, ...]
    whole: tuple[Node, ...]
    width: Expression
    work: Expression


def swept(roots: Sequence[Node], lowering: Lowering) -> dict[Node, Node]:
    """What each node becomes. A sum that needs another's value takes a sweep of its own."""
    graph, index = lowering.graph, _longest(roots)
    done = {node: node for node in walk(roots)}
    while index and (ends := _ends([done[root] for root in roots], index)):
        first = [end for end in ends if not _ends(end.args, index)]
        sweep = _sweep(first, index)
        sizes = (lowering.lower(own) for own in (sweep.width, sweep.work))
        run = graph.node("sweep", (*sizes, *sweep.cut, *sweep.whole), sweep)
        parts = {
            end: graph.node("part", (run,), place, end.shape, end.indices)
            for place, end in enumerate(first)
        }
        changed = graph.rebuilt([done[root] for root in roots], partial(_or_itself, parts))
        done = {old: changed.get(new, new) for old, new in done.items()}
    return done


def _or_itself(parts: dict[Node, Node], node: Node) -> Node:
    return parts.get(node, node)


def _ends(roots: Iterable[Node], index: Index) -> list[Node]:
    """The nodes that take the counter away."""
    return [
        node
        for node in walk(roots)
        if index not in node.indices and node.op != "sweep"
        if any(index in arg.indices for arg in node.args)
    ]


def _longest(roots: Sequence[Node]) -> Index | None:
    """The counter that most of the work is under, of those that are only ever summed away."""
    nodes = list(walk(roots))
    counters = dict.fromkeys(index for node in nodes for index in node.indices)
    possible = [
        index
        for index in counters
        if not (index.count.is_Integer and index.count < _SHORT)
        if all(end.op in (*REDUCTIONS, "contract") for end in _ends(roots, index))
    ]

    def weight(index: Index) -> tuple[bool, int]:
        is_outermost = any(not end.indices for end in _ends(roots, index))
        return is_outermost, sum(index in node.indices for node in nodes)

    return max(possible, key=weight, default=None)


def _sweep(ends: Sequence[Node], index: Index) -> Sweep:
    inside: set[Node] = set()
    outside: set[Node] = set()
    pending = [arg for end in ends for arg in end.args]
    while pending:
        node = pending.pop()
        is_source = node.op == "count" or (node.op == "select" and index in node.data[0])
        if index not in node.indices or is_source:
            outside.add(node)
        elif node not in inside:
            inside.add(node)
            pending += node.args
    given = sorted((node for node in outside if node.op != "number"), key=lambda node: node.serial)
    cut = tuple(node for node in given if index in node.indices)
    made = [node for node in inside if node.op not in VIEWS]
    width = sympy.Add(*(floats(node, index) for node in (*made, *cut)))
    work = sympy.Add(*(work_of(node, index) for node in (*made, *ends)))
    whole = tuple(node for node in given if node not in cut)
    return Sweep(index, tuple(ends), cut, whole, width, work)
