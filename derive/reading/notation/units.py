"""Find the units and labels that follow numbers, as in `2\\,\\text{m} + 30\\,\\text{cm}`.

A side is drafted without them, so that it is a plain number. `candidates.measures` drafts it again
with them, to convert between the two sides of a sign.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.reading.notation import conventions, drafts
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.quantities import Unit, unit_named
from derive.reading.notation.spelling import bracket_of, is_spaced, letter_of, unscripted
from derive.reading.notation.usage import Usage
from derive.text.latex import vocabulary
from derive.text.latex.tokens import render
from derive.text.latex.tree import Node, NodeKind

_JOINS = ("/", r"\cdot")
_NAMES = (NodeKind.LETTER, NodeKind.WORD)
_NUMERIC = (NodeKind.NUMBER, NodeKind.FRACTION, NodeKind.BRACKET, NodeKind.ROOT)
_GREEK = (r"\mu", r"\Omega")


def phrases(items: Sequence[Node]) -> Iterator[tuple[int, int]]:
    """Where upright words follow a number. Whether they name a unit is not yet asked."""
    at = 1
    while at < len(items):
        end = at
        if _is_set_as_unit(items[at]) or _is_number(items[at - 1]):
            while step := _continues(items, end, opens=end == at):
                end += step
        if end > at and not (end < len(items) and bracket_of(items[end], ("(", "["))):
            yield at, end
        at = end + 1


def _is_number(node: Node) -> bool:
    base = unscripted(node)[0]
    return base.kind in _NUMERIC or letter_of(base) == r"\pi"


def _is_set_as_unit(node: Node) -> bool:
    return unscripted(node)[0].text.startswith(vocabulary.UNIT_MARK)


def _continues(items: Sequence[Node], at: int, opens: bool) -> int:
    if at == len(items):
        return 0
    item, upright_next = items[at], at + 1 < len(items) and _is_upright(items[at + 1])
    if upright_next and (letter_of(item) == r"\mu" or (item.is_mark(*_JOINS) and not opens)):
        return 2
    return _is_upright(item) or (letter_of(item) == r"\Omega" and (is_spaced(item) or not opens))


def _is_upright(node: Node) -> bool:
    base, lower, upper = unscripted(node)
    if lower or (upper and any(part.kind in _NAMES for part in upper.walk())):
        return False
    if base.kind in _NAMES:
        said = base.text.lower().split()[:1]
        is_maths = base.text in conventions.NO_UNITS or conventions.CONSTANT_WORDS & {*said}
        return base.font == "upright" and bool(said) and not is_maths
    if base.kind not in (NodeKind.PRODUCT, NodeKind.FRACTION):
        return False
    parts = [part for part in base.children if not part.is_mark(*_JOINS)]
    return bool(parts) and all(_is_upright(part) or letter_of(part) in _GREEK for part in parts)


def units_in(usage: Usage, items: Sequence[Node]) -> Iterator[tuple[int, int, Unit]]:
    """The phrases that are units or labels, and no factors."""
    for start, end in phrases(items):
        first = items[start]
        names = {part.text for item in items[start:end] for part in item.walk()}
        if names & usage.named_values:
            continue
        tokens = first.tokens[first.first : items[end - 1].last]
        is_apart = tokens[0].is_text_apart or any(token.spaced for token in tokens[:3])
        opening = first.tokens[0]
        if opening not in usage.worked:
            usage.worked[opening] = _is_worked(first)
        is_worked = usage.worked[opening]
        if not (is_apart or is_worked):
            continue
        in_degrees = (upper := unscripted(items[start - 1])[2]) and upper.is_mark(r"\circ")
        unit = unit_named("°" * bool(in_degrees) + render(tokens))
        if unit.dimension is not None or _is_label(first, is_worked):
            usage.with_units.add(opening)
            yield start, end, unit


def _is_worked(node: Node) -> bool:
    """Whether the side has no letters but upright ones."""
    depth = 0
    upright: list[int] = []
    for at, token in enumerate(node.tokens):
        depth += (token.text == "{") - (token.text == "}")
        upright = [level for level in upright if level <= depth]
        if token.text == r"\rm" or (at and node.tokens[at - 1].text == r"\mathrm"):
            upright.append(depth)
        elif (
            not upright and len(token.text) == 1 and token.text.isalpha()
        ) or token.text in vocabulary.LETTERS - {r"\pi", *_GREEK}:
            return False
    return True


def _is_label(first: Node, is_worked: bool) -> bool:
    """As in `3 \\text{ apples}`. The word of `1 + 0.5\\text{age}` is a variable."""
    token = first.tokens[first.first]
    if token.text != r"\text":
        return False
    if " " in token.note.strip() or _is_set_as_unit(first):
        return True
    is_sum = any(each.text in ("+", "-") for each in first.tokens[1:])
    if token.is_text_apart and not token.spaced:
        said = {each.note.rstrip("s") for each in first.tokens if each.text == r"\text"}
        return len(said) == 1 or not is_sum
    return is_worked and (token.spaced or token.note.islower()) and not is_sum


def with_units_read(drafter: Drafter, items: Sequence[Node]) -> Sequence[Node]:
    """Without their units, unless the drafter keeps a list of `units`."""
    kept, found = list(items), list(units_in(drafter.usage, items))
    for start, end, unit in reversed(found):
        number = items[start - 1]
        if _is_set_as_unit(items[start]) and unit.name in ("percent", "%", "°"):
            kept[start - 1 : end] = [_with_sign(number, unit.name)]
            continue
        if (
            unit.name.startswith("°") and number.core.kind is NodeKind.SCRIPT
        ):  # the ring of `20^\circ \text{C}` belongs to the unit
            number = number.core.children[0]
        kept[start - 1 : end] = [number]
        if drafter.units is None:
            continue
        drafter.units.append(unit)
        node = items[start].made(NodeKind.OBJECT)
        if len(found) == 1 and end == len(items):  # the unit of `1/2 \text{ m}` is that of both
            drafter.known[node] = unit.term
            kept += [node.made(NodeKind.MARK, r"\cdot"), node]
        else:
            drafter.known[node] = drafts.times(drafter.term(number), unit.term)
            kept[start - 1] = node
    return kept


def _with_sign(number: Node, name: str) -> Node:
    if name != "°":
        return number.made(NodeKind.POSTFIX, r"\%", number)
    scripts = number.made(NodeKind.EMPTY), number.made(NodeKind.MARK, r"\circ")
    return number.made(NodeKind.SCRIPT, "", number, *scripts)
