"""One formula as a module of its own, measured against high precision before it is handed over."""

from __future__ import annotations

import builtins
import pickle
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy

from codegen.bodies import Program, numpy_body, portable_body
from codegen.errors import CodegenError
from codegen.expressions import Expression, axes, in_our_terms
from codegen.facts import Facts
from codegen.gradients.backward import gradients
from codegen.inputs import Input, Values, with_symbolic_sizes
from codegen.lowering.sums import Lowering
from codegen.measuring import GradientCheck, value_errors
from codegen.reference import samples
from codegen.rendering import TARGETS, render, reserved_names, support
from codegen.request import Request
from codegen.roundtrip import verify
from codegen.signature import Signature
from codegen.stamps import stamped
from codegen.standalone import Standalone
from codegen.testing.specification import Specification
from codegen.text import docstring_lines, identifier

MOST_PARTS = 3000
_POINTS_COMPARED = 24
_GRADIENTS_COMPARED = 8


def generate(request: Request) -> Standalone:
    if request.target not in TARGETS:
        raise CodegenError(f"the target must be {' or '.join(TARGETS)}, not {request.target!r}")
    _check_size(request.expression)
    expression, pinned = with_symbolic_sizes(in_our_terms(request.expression))
    signature = Signature(expression, request.defaults)
    facts = replace(request.facts, points=_points(signature, request.facts.points))
    name = identifier(request.name, {*reserved_names(), *dir(builtins)})
    module = _Module(replace(request, name=name, expression=expression, facts=facts), signature)
    arguments = tuple(signature.names[own.name] for own in signature.arguments)
    named = {signature.names[own.name]: own.latex for own in request.gradients}
    # The comparison draws small matrices, so it runs before their sizes are pinned.
    trial = Standalone(name, arguments, module.source({}, named), gradients=named)

    def given(values: Values) -> dict[str, Any]:
        return {signature.names[own.name]: values[own.name] for own in signature.arguments}

    points = samples(expression, facts, _POINTS_COMPARED)
    errors, worst = value_errors(lambda values: trial(**given(values)), points), 0.0
    if named:
        few = points[:_GRADIENTS_COMPARED]
        both = [trial.and_gradient(**given(values)) for values, _ in few]
        results = iter(both)
        value_errors(lambda _: next(results)[0], few)
        for stated, by, key in zip(request.gradients, module.by, list(named), strict=True):
            found = [(values, own[1][key]) for (values, _), own in zip(few, both, strict=True)]
            check = GradientCheck(signature.inputs, by, facts, found)
            worst = max(worst, *check.errors(expression))
            if stated.formula is None or not check.agrees_with(_resized(stated, pinned)):
                named[key] = ""
    pins = {signature.names[size]: value for size, value in sorted(pinned.items())}
    specification = Specification.of(expression, signature, request, pinned)
    return Standalone(
        name,
        arguments,
        module.source(pins, named),
        max(errors),
        len(errors),
        named,
        worst,
        pickle.dumps(specification),
    )


def _resized(stated: Any, pinned: Mapping[str, int]) -> Any:
    formula = in_our_terms(stated.formula)
    return replace(stated, formula=with_symbolic_sizes(formula)[0] if pinned else formula)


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


class _Module:
    def __init__(self, request: Request, signature: Signature) -> None:
        self._request = request
        self._signature = signature
        self._portable = request.target == "array-api"
        self.by = [self._input(own.name) for own in request.gradients]
        write = portable_body if self._portable else numpy_body
        value = self._program([])
        self._shape = value.roots[0].shape
        self._bodies = [write(value, signature)]
        if self.by:
            self._bodies.append(write(self._program(self.by), signature))

    def _input(self, name: str) -> Input:
        if axes(self._request.expression):
            raise CodegenError("only a real scalar has a gradient, and its value is not one")
        smooth = {own.name: own for own in self._signature.arrays if not own.picks}
        if name not in smooth:
            known = ", ".join(self._signature.names[own] for own in smooth) or "nothing"
            raise CodegenError(f"there is no gradient by {name}; there is one by {known}")
        return smooth[name]

    def _program(self, by: Sequence[Input]) -> Program:
        request = self._request
        lowering = Lowering(request.facts, self._signature.inputs, self._portable or bool(by))
        root = lowering.lower(request.expression)
        verify(request.expression, root, request.facts)
        found = ((lowering.lowered(part), hint) for part, hint in request.hints.items())
        hints = {node: identifier(hint) for node, hint in found if node is not None and node.args}
        slopes = gradients(root, [own.name for own in by], lowering) if by else []
        return Program(lowering, [root, *slopes], by, hints)

    def source(self, pins: Mapping[str, int], formulas: Mapping[str, str]) -> str:
        request, signature = self._request, self._signature
        names = [request.name, f"{request.name}_and_gradient"][: len(self._bodies)]
        parameters = signature.parameters("Array" if self._portable else "ArrayLike")
        kinds = (
            ("Array", self._of_value()),
            ("tuple[Array, dict[str, Array]]", self._of_gradients(formulas)),
        )
        functions = [
            render(
                "function.py",
                name=name,
                parameters=["*", *parameters] if parameters else [],
                returns=returns,
                docstring=list(docstring),
                has_shapes=any(own.shape for own in signature.arrays),
                known_sizes=[f'"{size}": {length}' for size, length in pins.items()],
                portable=self._portable,
                body=body,
            )
            for name, body, (returns, docstring) in zip(names, self._bodies, kinds, strict=False)
        ]
        parts = support(*functions, imports_for="\n".join(functions), target=request.target)
        needs = ["NumPy", *["array-api-compat"] * self._portable]
        needs += ["SciPy"] * ("scipy" in parts["imports"] + parts["helpers"])
        listed = " and ".join(filter(None, [", ".join(needs[:-1]), needs[-1]]))
        return stamped(render("module.py", names=names, functions=functions, needs=listed, **parts))

    def _of_value(self) -> Iterator[str]:
        request, signature = self._request, self._signature
        for paragraph in request.description:
            yield from (*docstring_lines(paragraph, 88), "")
        arguments = [
            f"{signature.names[own.name]}: {signature.described(own, request.facts)}"
            for own in signature.arguments
        ]
        for title, items in (*request.lists.items(), ("Args", arguments)):
            yield from (*_listed(title, items), "") if items else ()
        shape = ", ".join(["...", *map(signature.spelled, self._shape)])
        yield "Returns:"
        yield f"    An array of shape ({shape}), where the arguments' leading axes are broadcast."
        yield "    It holds NaN or an infinity wherever the formula has no finite real value."

    def _of_gradients(self, formulas: Mapping[str, str]) -> Iterator[str]:
        facts: Facts = self._request.facts
        yield f"The value of `{self._request.name}`, and a dict of its gradients by argument."
        yield ""
        yield "Each has the leading axes of the value, and then the own axes of its argument."
        yield ""
        items = []
        for own, (name, latex) in zip(self.by, formulas.items(), strict=True):
            is_symmetric = own.name in facts.symmetric | facts.positive_definite and own.shape
            proved = f"{'the symmetric part of ' * bool(is_symmetric)}${latex}$"
            items.append(f"{name}: {proved if latex else 'no formula was proved for it.'}")
        yield from _listed("Gradients", items)


def _listed(title: str, items: Sequence[str]) -> list[str]:
    lines = (line for item in items for line in docstring_lines(item, 84, "    "))
    return [f"{title}:", *(f"    {line}" for line in lines)]
