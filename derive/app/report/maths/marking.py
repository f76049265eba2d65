"""Finding the symbols of a typeset row that differ from another row's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from xml.etree.ElementTree import Element

from derive.text.latex.tokens import Token, tokenize

RELATIONS = set("=<>≤≥≠≈≡∝∼≔")
_ON_A_BASE = {"msub", "msup", "msubsup", "munder", "mover", "munderover"}
_PLACES = {*_ON_A_BASE, "mfrac", "mroot", "mtable", "mtr"}


@dataclass
class Marks:
    """`gaps` holds each symbol beside which something is missing, and on which side."""

    symbols: set[Element] = field(default_factory=set)
    gaps: dict[Element, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Leaf:
    element: Element = field(compare=False)
    text: str
    place: tuple[str, ...] = field(compare=False)


def shows(element: Element) -> bool:
    return bool((element.text or "").strip(" \xa0\u2061"))


def _leaves(row: Sequence[Element], place: tuple[str, ...] = ()) -> Iterator[_Leaf]:
    for element in row:
        if shows(element):
            yield _Leaf(element, element.text or "", place)
        for number, child in enumerate(element):
            yield from _leaves([child], place + _place_in(element.tag, number))


def _place_in(tag: str, number: int) -> tuple[str, ...]:
    """A subscript is in the same place whether or not a power stands over it."""
    if tag == "msqrt":
        return (tag,)
    if tag not in _PLACES or (number == 0 and tag in _ON_A_BASE):
        return ()
    return (("msub1", "msup1")[number - 1] if tag == "msubsup" else f"{tag}{number}",)


def differences(row: Sequence[Element], other: Sequence[Element]) -> Marks:
    """A row that starts at its sign is compared with what follows the other's sign."""
    ours, theirs = list(_leaves(row)), list(_leaves(other))
    if not ours or not theirs:
        return Marks()
    if theirs[0].text in RELATIONS and ours[0].text not in RELATIONS:
        ours = _from_sign(ours, len(theirs))
    elif ours[0].text in RELATIONS and theirs[0].text not in RELATIONS:
        theirs = _from_sign(theirs, len(ours))
    if ours == theirs:  # the same symbols, so one has moved, as from a power to a factor
        return Marks({a.element for a, b in zip(ours, theirs, strict=True) if a.place != b.place})
    if sorted(x.text for x in ours) == sorted(x.text for x in theirs):  # some have changed places
        return Marks({a.element for a, b in zip(ours, theirs, strict=True) if a != b})
    marks = Marks()
    for start, end, theirs_at in _changes(ours, theirs):
        if start < end:
            marks.symbols.update(leaf.element for leaf in ours[start:end])
        elif start == len(ours) or (start and _trails(theirs[theirs_at], *ours[start - 1 :][:2])):
            marks.gaps[ours[start - 1].element] = "after"
        else:
            marks.gaps[ours[start].element] = "before"
    return marks


def _trails(missing: _Leaf, before: _Leaf, after: _Leaf) -> bool:
    """Whether a missing symbol belongs with the one before it, as a power does."""
    if (missing.place == before.place) != (missing.place == after.place):
        return missing.place == before.place
    return before.element.tag != "mo"


def _changes(ours: list[_Leaf], theirs: list[_Leaf]) -> Iterator[tuple[int, int, int]]:
    """The ends that agree in text and place are set aside first.

    Otherwise a `1` or a bracket may be matched with its twin elsewhere in the row.
    """
    keys = [[(leaf.text, *leaf.place) for leaf in leaves] for leaves in (ours, theirs)]
    head = _shared_start(*keys)
    tail = _shared_start(*(each[head:][::-1] for each in keys))
    own, other = (leaves[head : len(leaves) - tail] for leaves in (ours, theirs))
    matcher = SequenceMatcher(None, own, other, autojunk=False)
    for change, start, end, at, _ in matcher.get_opcodes():
        if change != "equal":
            yield head + start, head + end, head + at


def _shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def left_side(row: Sequence[Element], continuation: Sequence[Element]) -> Sequence[Element]:
    """What comes before the part of `row` that `continuation`, which starts at a sign, replaces."""
    theirs = list(_leaves(continuation))
    if not theirs or theirs[0].text not in RELATIONS:
        return []
    signs = [leaf.element for leaf in _from_sign(list(_leaves(row)), len(theirs))[:1]]
    return next((row[:at] for at, element in enumerate(row) if element in signs), [])


def _from_sign(leaves: list[_Leaf], length: int) -> list[_Leaf]:
    tails = [
        leaves[index:]
        for index, leaf in enumerate(leaves)
        if leaf.text in RELATIONS and not leaf.place
    ]
    return min(tails, key=lambda tail: abs(len(tail) - length), default=leaves)


def without_part(latex: str, before: str, part: str, after: str) -> str | None:
    """`latex` with a blank in place of `part`, which the source has between `before` and `after`.

    None unless one place fits better than all others.
    """
    tokens = _visible(latex)
    texts = [token.text for token in tokens]
    lead, wanted, rest = ([x.text for x in _visible(piece)] for piece in (before, part, after))
    fits = {
        start: _shared_start(texts[:start][::-1], lead[::-1])
        + _shared_start(texts[start + len(wanted) :], rest)
        for start in range(len(texts))
        if wanted and texts[start : start + len(wanted)] == wanted
    }
    best = [start for start, fit in fits.items() if fit == max(fits.values())]
    if len(best) != 1 or len(wanted) == len(texts):
        return None
    first, last = tokens[best[0]], tokens[best[0] + len(wanted) - 1]
    return latex[: first.start] + r"{\blacksquare}" + latex[last.end :]


def _visible(latex: str) -> list[Token]:
    return [token for token in tokenize(latex) if token.text != "&"]
