"""What a compiled formula keeps of itself, so that other functions can be held against it."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from codegen.expressions import Expression
from codegen.request import Domain, Request
from codegen.signature import Signature


@dataclass(frozen=True)
class Specification:
    """`names` gives the keyword of each argument, by input. An `optional` one may be left out, and
    then has its default or is read from a shape. `pinned` sizes have one value only."""

    expression: Expression
    names: dict[str, str]
    optional: frozenset[str]
    defaults: dict[str, float]
    pinned: dict[str, int]
    domain: Domain

    @staticmethod
    def of(
        expression: Expression, signature: Signature, request: Request, pinned: dict[str, int]
    ) -> Specification:
        traits = {
            own.name: set(request.domain.traits.get(own.name, ())) for own in signature.inputs
        }
        counts = (call.args for call in expression.atoms(sympy.factorial, sympy.binomial))
        counted = [part for args in counts for part in args if not part.args or part.is_Indexed]
        for own in signature.inputs:
            known = ("positive", "negative", "nonnegative", "nonzero", "integer")
            traits[own.name] |= {word for word in known if getattr(own.symbol, f"is_{word}")}
            if own.symbol in counted:
                traits[own.name] |= {"integer", "nonnegative"}
            for word in ("symmetric", "positive_definite"):
                traits[own.name] |= {word} if own.name in getattr(request.facts, word) else set()
        return Specification(
            expression,
            {own.name: signature.names[own.name] for own in signature.arguments},
            frozenset(own.name for own in signature.arguments if signature.is_optional(own)),
            {name: float(value) for name, value in request.defaults.items()},
            pinned,
            Domain(
                {name: frozenset(own) for name, own in traits.items()}, request.domain.conditions
            ),
        )
