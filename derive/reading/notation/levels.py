"""Superscripts that count steps in time, as in `u_i^{n+1}`, and are no powers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from derive.reading.notation.runs import Run
from derive.reading.notation.spelling import Spelling, letter_of, signed_terms, spell
from derive.text.latex.tree import Node, NodeKind


def level_letter(upper: Node) -> str:
    """The n of `n`, `n+1` or `n-\\frac12`, and otherwise ""."""
    (sign, first), *rest = signed_terms(upper)
    steps = len(rest) == 1 and not any(part.kind is NodeKind.LETTER for part in rest[0][1].walk())
    return letter_of(first) if not sign and (steps or not rest) else ""


def levels_in(run: Run) -> Iterator[tuple[str, str]]:
    """Each letter that the run takes at two levels, with the letter that counts them.

    Powers are told apart by standing beside their plain base, as in `x^{n+1} = x x^n`.
    """
    members: dict[str, list[Spelling]] = defaultdict(list)
    for tree in run.trees:
        for spelled in _spellings(tree):
            members[spelled.stem].append(spelled)
    opening = spell(run.trees[0]) if run.trees and run.signs else None
    for stem, found in members.items():
        if stem == "e" or not all(each.uppers for each in found):
            continue
        counters = {level_letter(each.uppers[0]) for each in found}
        steps = {each.uppers[0].core.latex for each in found}
        on_a_grid = any(
            part.kind is NodeKind.SUM for s in found for low in s.lowers for part in low.walk()
        )
        advanced = opening is not None and opening.stem == stem
        differenced = all(each.lowers for each in found) and _is_difference(run)
        if len(counters) == 1 and "" not in counters and len(steps) > 1:
            yield from [(stem, min(counters))] * (on_a_grid or advanced or differenced)


def _is_difference(run: Run) -> bool:
    return any(token.text == r"\Delta" for side in run.sides for token in side.tokens)


def _spellings(node: Node) -> Iterator[Spelling]:
    if spelled := spell(node):
        yield spelled
    else:
        for child in node.children:
            yield from _spellings(child)
