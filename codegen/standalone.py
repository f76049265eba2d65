"""One formula as a module of its own, measured against high precision before it is handed over."""

from __future__ import annotations

import builtins
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from codegen.errors import CodegenError
from codegen.expressions import Expression, axes
from codegen.facts import Facts
from codegen.inputs import with_symbolic_sizes
from codegen.lowering.sums import Lowering
from codegen.nodes import Node, walk
from codegen.printing import as_tuple
from codegen.reference import mp, samples
from codegen.rendering import render, reserved_names, support
from codegen.roundtrip import verify
from codegen.signature import Signature
from codegen.stages import split
from codegen.text import docstring_lines, identifier

MOST_PARTS = 3000
_POINTS_COMPARED = 24
# A formula may cancel at a few points. Past this at most of them, the function is of no use.
_WORST_TYPICAL_ERROR = 1e-6


@dataclass(frozen=True)
class Request:
    """`description` is the paragraphs of the docstring. `hints` names parts of the expression."""

    name: str
    expression: Expression
    description: Sequence[str]
    facts: Facts = field(default_factory=Facts)
    defaults: Mapping[str, Fraction] = field(default_factory=dict)
    hints: Mapping[Expression, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Standalone:
    """A NumPy function and the `source` of its module. Call it with keyword `arguments`.

    `error` is its largest relative error at the `compared` random points.
    """

    name: str
    arguments: tuple[str, ...]
    source: str = field(repr=False)
    error: float = 0.0
    compared: int = 0

    @cached_property
    def _function(self) -> Callable[..., Any]:
        # The source is our own: a user's text is in it only as checked names and docstrings.
        namespace: dict[str, Any] = {"__name__": self.name}
        exec(compile(self.source, f"<{self.name}>", "exec"), namespace)
        return namespace[self.name]

    def __call__(self, /, **arguments: Any) -> Any:
        return self._function(**arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.arguments, self.source, self.error, self.compared)


def generate(request: Request) -> Standalone:
    _check_size(request.expression)
    expression, pinned = with_symbolic_sizes(request.expression)
    signature = Signature(expression, request.defaults)
    facts = replace(request.facts, points=_points(signature, request.facts.points))
    lowering = Lowering(facts)
    root = lowering.lower(expression)
    verify(expression, root, facts)
    name = identifier(request.name, {*reserved_names(), *dir(builtins)})
    hints: dict[Node, str] = {}
    for part, hint in request.hints.items():
        if (node := lowering.lowered(part)) is not None and node.args:
            hints[node] = identifier(hint)
    layout = _layout(request, name, root, signature, facts, hints)
    arguments = tuple(signature.names[own.name] for own in signature.arguments)
    # The comparison draws small matrices, so it runs before their sizes are pinned.
    unpinned = Standalone(name, arguments, _source(layout, {}))
    pins = {signature.names[size]: value for size, value in sorted(pinned.items())}
    return replace(_measured(unpinned, expression, signature, facts), source=_source(layout, pins))


def _source(layout: Mapping[str, Any], pins: Mapping[str, int]) -> str:
    known = [f'"{name}": {size}' for name, size in pins.items()]
    function = render("function.py", known_sizes=known, **layout)
    helpers = support(function, imports_for=function)
    return render("module.py", name=layout["name"], function=function, **helpers)


def _check_size(expression: Expression) -> None:
    for count, _ in enumerate(sympy.preorder_traversal(expression)):
        if count > MOST_PARTS:
            raise CodegenError(f"written out, it has more than {MOST_PARTS:,} parts")


def _points(signature: Signature, given: frozenset[str]) -> frozenset[str]:
    """What is likely to vary along the batch. A wrong guess costs only time."""
    names = frozenset(own.name for own in signature.arrays)
    vectors = frozenset(own.name for own in signature.arrays if len(axes(own.symbol)) == 1)
    scalars = frozenset(own.name for own in signature.arrays if not own.shape)
    return (given & names) or (names & {"x"}) or vectors or scalars or names


def _layout(
    request: Request,
    name: str,
    root: Node,
    signature: Signature,
    facts: Facts,
    hints: Mapping[Node, str],
) -> dict[str, Any]:
    used = {node.data[0] for node in walk([root]) if node.op == "input"}
    passed = signature.arrays + [own for own in signature.sizes if own.name in used]
    points = [own for own in passed if own.name in facts.points]
    parameters = [own for own in passed if own not in points]
    groups = [own.name for own in points], [own.name for own in parameters]
    stages = split(root, *groups, signature.names, hints, reserved_names())
    entries = [
        f'"{spelled}": np.asarray({spelled})' if own.is_size else f'"{spelled}": {spelled}'
        for own in points + parameters
        for spelled in [signature.names[own.name]]
    ]
    listed = [
        f"{signature.names[own.name]}: {signature.described(own, facts)}"
        for own in signature.arguments
    ]
    shape, width, work = signature.shape(root.shape), stages.width, stages.work
    needed = used | {size.name for size in sympy.Tuple(*root.shape, width, work).free_symbols}
    return {
        "name": name,
        "parameters": ["*", *signature.parameters()] if signature.arguments else [],
        "description": [docstring_lines(text, 88) for text in request.description],
        "arguments": [line for text in listed for line in docstring_lines(text, 84, "    ")],
        "result": ", ".join(["...", *map(signature.spelled, root.shape)]),
        "checks": signature.checks(facts, needed),
        "has_shapes": any(own.shape for own in signature.arrays),
        "entries": entries,
        "stages": stages,
        "point_count": len(points),
        "ranks": as_tuple([str(len(own.shape)) for own in points + parameters]),
        "hoisted_ranks": as_tuple(list(map(str, stages.ranks))),
        "shape": shape,
        "width": _spaced(signature.spelled(width)),
        "work": _spaced(signature.spelled(work)),
    }


def _spaced(polynomial: str) -> str:
    return polynomial.replace("*", " * ").replace(" *  * ", "**")


def _measured(
    function: Standalone, expression: Expression, signature: Signature, facts: Facts
) -> Standalone:
    errors = []
    for values, exact in samples(expression, facts, _POINTS_COMPARED):
        given = {signature.names[own.name]: values[own.name] for own in signature.arguments}
        size = max(map(abs, exact))
        if size > np.finfo(np.float64).max:
            continue
        found = np.ravel(function(**given)).tolist()
        gap = mp.fsum(abs(one - other) for one, other in zip(found, exact, strict=True))
        # What is 0 to the working precision has no relative error.
        scale = mp.fsum(map(abs, exact)) if size > mp.eps**0.75 else 1
        errors.append(float(gap / scale) if mp.isfinite(gap) else np.inf)
    if not errors or statistics.median(errors) > _WORST_TYPICAL_ERROR:
        raise CodegenError(
            "in floating point it overflows or loses most of its digits; rewrite it so that no"
            " large terms cancel"
        )
    return replace(function, error=max(errors), compared=len(errors))
