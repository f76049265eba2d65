"""The statements of a standalone function, for each target. Both print the same graph."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import sympy

from codegen.expressions import Expression
from codegen.inputs import Input
from codegen.lowering.sums import Lowering
from codegen.nodes import Node, walk
from codegen.passes.contraction import contracted
from codegen.passes.logistic import spelled_out
from codegen.passes.sweeps import swept
from codegen.printing import Printer, Stage, bracketed
from codegen.rendering import reserved_names
from codegen.signature import RESERVED, Signature
from codegen.spelling import PortableSpelling, as_tuple
from codegen.stages import split


@dataclass(frozen=True)
class Program:
    """`roots` are the value and then its gradients by the inputs in `by`. `hints` name nodes."""

    lowering: Lowering
    roots: Sequence[Node]
    by: Sequence[Input]
    hints: Mapping[Node, str]

    @property
    def shapes(self) -> list[tuple[Expression, ...]]:
        return [self.roots[0].shape, *(own.shape for own in self.by)]

    def changed(self, becomes: Mapping[Node, Node]) -> Program:
        hints = {becomes[node]: name for node, name in self.hints.items() if node in becomes}
        return replace(self, roots=[becomes[root] for root in self.roots], hints=hints)

    def rewritten(self, better: Callable[..., Node]) -> Program:
        graph = self.lowering.graph
        return self.changed(graph.rebuilt(self.roots, partial(better, graph)))


@dataclass(frozen=True)
class Body:
    """The statements before the checks of the arguments, those checks and all that follows them,
    and the private functions that these call."""

    opening: list[str]
    statements: list[str]
    stages: list[Stage]


def numpy_body(program: Program, signature: Signature) -> Body:
    program = program.rewritten(spelled_out).rewritten(contracted)
    program = program.changed(swept(program.roots, program.lowering))
    sweeps = (node for node in walk(program.roots) if node.op == "sweep")
    costs = (pair for own in sweeps for pair in zip(own.args, ("width", "work"), strict=False))
    hints = {node: name for node, name in costs if node.args} | dict(program.hints)
    facts, names, used = program.lowering.facts, signature.names, _inputs(program.roots)
    passed = signature.arrays + [own for own in signature.sizes if own.name in used]
    points = [own for own in passed if own.name in facts.points]
    parameters = [own for own in passed if own not in points]
    outs = ["out", *_gradient_names(program, signature)]
    stages = split(
        dict(zip(outs, program.roots, strict=True)),
        [own.name for own in points],
        [own.name for own in parameters],
        names,
        hints,
        reserved_names(),
        "_with_gradient" * bool(program.by),
    )
    entries = [
        f'"{names[own.name]}": '
        + ("np.asarray({})" if own.is_size else "{}").format(names[own.name])
        for own in points + parameters
    ]
    items = [
        stages.hoisted.name if stages.hoisted else "None",
        stages.block.name,
        "arrays",
        f"[{', '.join(map(signature.shape, program.shapes))}]",
        f"width={_spaced(signature.spelled(sympy.expand(stages.width)))}",
        f"work={_spaced(signature.spelled(sympy.expand(stages.work)))}",
        f"ranks={as_tuple([str(len(own.shape)) for own in points + parameters])}",
        f"points={len(points)}",
    ]
    if stages.hoisted:
        items.append(f"hoisted_ranks={as_tuple(list(map(str, stages.ranks)))}")
    if only_swept := _only_swept(program.roots):
        items.append("swept=" + as_tuple([f'"{names[name]}"' for name in only_swept]))
    sizes = sympy.Tuple(*sum(program.shapes, ()), stages.width, stages.work).free_symbols
    statements = [
        *signature.checks(facts, used | {size.name for size in sizes}, portable=False),
        bracketed("arrays: dict[str, Array] = {", entries, "}", 4),
    ]
    if program.by:
        statements.append(bracketed(f"{', '.join(outs)} = _staged(", items, ")", 4))
        statements += _returned(outs, program, signature)
    else:
        statements.append(bracketed("return _staged(", items, ")[0]", 4))
    return Body(
        [], statements, [own for own in (stages.hoisted, stages.block, *stages.sweeps) if own]
    )


def portable_body(program: Program, signature: Signature) -> Body:
    program = program.rewritten(contracted)
    names, used = signature.names, _inputs(program.roots)
    named = {node: names[node.data[0]] for node in walk(program.roots) if node.op == "input"}
    outs = ["out", *_gradient_names(program, signature)]
    spelling = PortableSpelling({own.name for own in signature.sizes})
    taken = {*reserved_names(), *RESERVED, *names.values(), *outs}
    printer = Printer(program.roots, 4, named, program.hints, taken, spelling)
    for out, root, shape in zip(outs, program.roots, program.shapes, strict=True):
        whole = f"(*batch, {', '.join(map(signature.spelled, shape))})" if shape else "batch"
        array = printer.assign(root)
        array = f"real({array})" if spelling.is_plain(root) else array
        printer.lines.append(bracketed(f"{out} = _result(", [array, whole], ")", 4))
    arrays = [names[own.name] for own in signature.arrays]
    sizes = {size.name for size in sympy.Tuple(*sum(program.shapes, ())).free_symbols}
    ranks = as_tuple([str(len(own.shape)) for own in signature.arrays])
    statements = [
        *signature.checks(program.lowering.facts, used | sizes, portable=True),
        bracketed("arrays: dict[str, Array] = {", [f'"{own}": {own}' for own in arrays], "}", 4),
        f"batch = _batch(arrays, {ranks})",
        *printer.lines,
        *(_returned(outs, program, signature) if program.by else ["return out"]),
    ]
    text = "\n".join(statements)
    wanted = [
        name if f"{name}{mark}" in text else "_" for name, mark in (("xp", "."), ("like", ")"))
    ]
    return Body(
        [bracketed(f"{', '.join(wanted)}, real = _library(", arrays, ")", 4)], statements, []
    )


def _inputs(roots: Sequence[Node]) -> set[str]:
    return set().union(*(root.inputs for root in roots))


def _gradient_names(program: Program, signature: Signature) -> list[str]:
    names = [f"by_{signature.names[own.name]}" for own in program.by]
    return [name + "_" * (name in signature.names.values()) for name in names]


def _returned(outs: Sequence[str], program: Program, signature: Signature) -> list[str]:
    pairs = zip(program.by, outs[1:], strict=True)
    entries = [f'"{signature.names[own.name]}": {out}' for own, out in pairs]
    return [bracketed("return out, {", entries, "}", 4)]


def _only_swept(roots: Sequence[Node]) -> list[str]:
    """The inputs that nothing reads but a sweep, a block at a time."""
    nodes = list(walk(roots))
    uses = Counter([*roots, *(arg for node in nodes for arg in node.args)])
    cuts = Counter(own for node in nodes if node.op == "sweep" for own in node.data.cut)
    views = Counter(own.args[0] for own in cuts if own.op == "select" and cuts[own] == uses[own])
    return sorted(own.data[0] for own in views if own.op == "input" and views[own] == uses[own])


def _spaced(polynomial: str) -> str:
    return polynomial.replace("*", " * ").replace(" *  * ", "**")
