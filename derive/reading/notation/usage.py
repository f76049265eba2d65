"""How a page uses its letters."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from derive.reading.notation import conventions
from derive.reading.notation.spelling import bracket_of, letter_of, peel, unscripted
from derive.text.latex.tokens import Token
from derive.text.latex.tree import Node, NodeKind


@dataclass
class Usage:
    """Symbols are named by `Spelling.label`.

    `values` stand alone as operands. `functions` are certainly applied to arguments, which are in
    `arguments`. `defined` gives the parameters of those that have a formula. `counts` are the
    upper limits of sums. `subscripts` has the (letter, number of subscripts) of each symbol seen
    with an index. `named_values` are the upright words and undefined macros that stand as
    operands, and `undefined` all such macros.
    """

    prose: str
    values: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    not_functions: set[str] = field(default_factory=set)
    arguments: dict[str, list[Node]] = field(default_factory=lambda: defaultdict(list))
    defined: dict[str, list[Node]] = field(default_factory=lambda: defaultdict(list))
    assigned: set[str] = field(default_factory=set)
    assigned_tables: set[str] = field(default_factory=set)  # with more than one subscript
    differentiated: set[str] = field(default_factory=set)
    # What a row differentiates and also uses with no argument, as the u of `du/dt = 3u`.
    unknowns: set[Node] = field(default_factory=set)
    primed: set[str] = field(default_factory=set)
    indices: set[str] = field(default_factory=set)
    counts: set[str] = field(default_factory=set)
    ranges: dict[str, dict[str, tuple[Node, Node]]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    subscripts: set[tuple[str, int]] = field(default_factory=set)
    roots_of_minus_one: set[str] = field(default_factory=set)
    levels: dict[str, str] = field(default_factory=dict)  # the n of `u_i^{n+1}`, by letter
    complex: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    constants: set[str] = field(default_factory=set)
    integrated: set[str] = field(default_factory=set)
    moving: set[str] = field(default_factory=set)  # the A of `d(A^2) = … dA …`
    # By a side's first token, the variables of the last integrals before it in its chain.
    integrated_before: dict[Token, list[str]] = field(default_factory=dict)
    worked: dict[Token, bool] = field(default_factory=dict)  # likewise, whether it has no letters
    with_units: set[Token] = field(default_factory=set)  # likewise, those drafted with a unit
    averaged: set[str] = field(default_factory=set)
    ordinary: dict[str, bool] = field(default_factory=dict)
    named_values: set[str] = field(default_factory=set)
    undefined: set[str] = field(default_factory=set)
    two_probabilities: bool = False
    transpose: str = "^T"
    words: set[str] = field(default_factory=set)
    signs: Counter[str] = field(default_factory=Counter)
    _said: dict[str, bool] = field(default_factory=dict)

    def says(self, pattern: str) -> bool:
        if pattern not in self._said:
            self._said[pattern] = bool(re.search(pattern, self.prose))
        return self._said[pattern]

    @property
    def has_matrices(self) -> bool:
        typed = self.signs["transpose"] or self.signs["matrix"] or self.primes_transpose
        return bool(typed) or self.says("matri[xc]|vector")

    @property
    def has_operators(self) -> bool:
        """Whether a hat marks an operator, and a dagger its adjoint."""
        typed = self.signs["ket"] or r"\hbar" in self.words
        return bool(typed) or self.says(conventions.SPEAKS_OF_OPERATORS)

    @property
    def has_conjugates(self) -> bool:
        return self.has_operators or self.says(conventions.SPEAKS_OF_CONJUGATES)

    @property
    def undefined_operators(self) -> frozenset[str]:
        return frozenset(f"{{{name}}}" for name in self.undefined - self.named_values)

    @property
    def primes_transpose(self) -> bool:
        if self.says(r"(prime|dash|apostrophe)[^.]{0,40}transpos|transpos[^.]{0,40}(prime|dash)"):
            return True
        return bool(self.signs["primed factor"]) and not self.signs["transpose"]

    @property
    def habits(self) -> str:
        return repr(
            (self.transpose, self.primes_transpose, sorted(self.counts), "ln" in self.words)
        )

    def combines(self, item: Node, following: Node) -> bool:
        """Whether they are `(f \\circ g)(x)` or `(f * g)(t)`, perhaps with primes between."""
        (core, layers), bracket = peel(item), bracket_of(following)
        if core.kind is not NodeKind.BRACKET or not bracket or peel(following)[1]:
            return False
        signs = (r"\circ", "*") if self.says(conventions.CONVOLVES) else (r"\circ",)
        inside = core.children[0]
        plain = not any(part.font == "bold" for part in inside.walk())
        plain &= len(bracket.children[0].items) == 1 and all(each.text == "'" for each in layers)
        return plain and any(part.is_mark(*signs) for part in inside.factors)

    def only_range(self, index: str | None = None) -> tuple[Node, Node] | None:
        """The limits between which an index, or every index, runs all through the page."""
        tables = list(self.ranges.values()) if index is None else [self.ranges.get(index, {})]
        found = {key: limits for table in tables for key, limits in table.items()}
        return next(iter(found.values())) if len(found) == 1 else None


def differential(node: Node) -> str:
    """Which d the node is, whatever its superscript: "d", "\\partial" or none."""
    base, lower, _ = unscripted(node)
    if lower is None and base.font != "bold" and base.text in ("d", r"\partial"):
        return base.text
    return ""


def is_transpose_mark(node: Node) -> bool:
    core = node.core
    upright = core.kind is NodeKind.LETTER and core.text in "Tt" and core.font not in ("", "italic")
    return upright or core.is_mark(r"\top") or (core.kind is NodeKind.WORD and core.text == "tr")


def is_transpose(upper: Node) -> bool:
    return is_transpose_mark(upper) or letter_of(upper) == "T"
