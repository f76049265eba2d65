"""What is to be compiled, and what is known of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from codegen.expressions import Expression
from codegen.facts import Facts


@dataclass(frozen=True)
class Gradient:
    """The gradient by one input. Where it has been proved to have a `formula`, `latex` states that.
    For an indexed family, the formula is of the member that the `counters` pick."""

    name: str
    latex: str = ""
    formula: Expression | None = None
    counters: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class Domain:
    """The arguments that a formula is meant for. The code does not rest on it.

    `traits` are words such as "positive", by input. In `conditions` a symbol stands for each entry.
    """

    traits: Mapping[str, frozenset[str]] = field(default_factory=dict)
    conditions: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class Request:
    """`description` is the paragraphs of the docstring, and `lists` follow them under their titles.
    `hints` names parts of the expression."""

    name: str
    expression: Expression
    description: Sequence[str]
    facts: Facts = field(default_factory=Facts)
    defaults: Mapping[str, Fraction] = field(default_factory=dict)
    hints: Mapping[Expression, str] = field(default_factory=dict)
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    domain: Domain = field(default_factory=Domain)
    gradients: Sequence[Gradient] = ()
    target: str = "numpy"
