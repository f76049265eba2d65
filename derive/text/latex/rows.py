"""Split a display into rows as its author meant them, whatever became of the line breaks."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby, takewhile

from derive.text.latex import vocabulary as words
from derive.text.latex.tokens import BLANK_LINE, NEW_LINE, Token

BREAK = "\\\\"
INFIX = words.SIGNS | words.JOINS | words.RELATIONS | words.SET_OPERATIONS
_PADDING = frozenset({"&", r"\quad"})
_GAPS = frozenset({r"\vdots", r"\ddots"})
_LOOK_AHEAD = 2000
_BESIDE_A_SYSTEM = words.IMPLICATIONS | {".", ",", ";", ":", r"\text"}
SYSTEM = "system"


@dataclass
class TokenRow:
    """`nested` holds the tokens inside brackets, braces or an inner environment."""

    tokens: list[Token]
    nested: set[Token]
    labels: list[str] = field(default_factory=list)
    in_array: bool = False


@dataclass
class Layout:
    """`labels` belong to every row. `ignored` are the tokens that only arrange the rows."""

    rows: list[TokenRow]
    labels: list[str]
    ignored: list[Token]

    @property
    def is_system(self) -> bool:
        return any(token.note == SYSTEM for token in self.ignored)


def lay_out(tokens: list[Token]) -> Layout:
    tokens, frame = _without_frame(_with_systems(tokens))
    environments = {token.note for token in frame}
    nested, loose = _nesting(tokens)
    rows = [TokenRow([], nested)]
    for token in tokens:
        if token.text == r"\label":
            rows[-1].labels.append(token.note.strip("() "))
            frame.append(token)
        elif token in loose:
            frame.append(token)
        elif token.text == BREAK and token not in nested:
            rows.append(TokenRow([], nested))
            frame.append(token)
        elif "intertext" in token.raw[:16]:
            rows += [TokenRow([token], nested), TokenRow([], nested)]
        else:
            rows[-1].tokens.append(token)
    frame += [token for token in tokens if token.text in _PADDING and token not in nested]
    shared: list[str] = []
    if not environments & words.NUMBERED_BY_ROW:
        shared = [label for row in rows for label in row.labels]
    rows = [part for row in rows for part in _at_lost_breaks(row)]
    for number, row in enumerate(rows):
        row.in_array = "array" in environments
        for token in row.tokens:
            token.row = number
    return Layout(_joined(rows, "multline" in environments, frame), shared, frame)


def _with_systems(tokens: list[Token]) -> list[Token]:
    """Equations behind a brace that is no operand are rows like any others."""
    braces: set[Token] = set()
    texts = ["", "", *[token.text for token in tokens], ""]
    if r"\begin" not in texts:
        return tokens
    for first in (at for at, token in enumerate(tokens) if token.text == r"\begin"):
        ends = (at for at in range(first + 1, len(tokens)) if texts[at + 2] in (r"\begin", r"\end"))
        last = next(ends, first)
        table = tokens[first : last + 1]
        is_braced = texts[first + 1] == r"\{" and texts[last + 3] == r"\}"
        is_braced = is_braced and tokens[last + 1].side == "null" and table[0].note != "matrix"
        if table[-1].text != r"\end" or not (is_braced or table[0].note in words.CASES):
            continue
        before, after = tokens[: first - is_braced], tokens[last + 1 + is_braced :]
        if _holds_equations(table) and _ends_nothing(before[::-1]) and _ends_nothing(after):
            table[0].note = table[-1].note = SYSTEM
            braces.update((tokens[first - 1], tokens[last + 1]) if is_braced else ())
    return [token for token in tokens if token not in braces] if braces else tokens


def _holds_equations(table: list[Token]) -> bool:
    rows = groupby(table[1:-1], key=lambda token: token.text == BREAK)
    return all(
        is_break or any(token.text in words.RELATIONS for token in row) for is_break, row in rows
    )


def _ends_nothing(outwards: list[Token]) -> bool:
    """Whether what stands next to a table leaves it by itself."""
    beside = (token for token in outwards if token.text not in _PADDING | {r"\label"})
    nearest = next(beside, None)
    if nearest and nearest.text == BREAK:
        further = next(beside, None)
        return further is None or further.text not in INFIX
    is_frame = nearest and nearest.text in (r"\begin", r"\end") and nearest.note in words.DISPLAYS
    return nearest is None or bool(is_frame) or nearest.text in _BESIDE_A_SYSTEM


def _without_frame(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    """Take out the `\\begin` and `\\end` of displays, and braces round the whole formula."""
    if (
        len(tokens) > 2
        and tokens[0].text == "{"
        and _closes_last(tokens)
        and any(token.text in words.RELATIONS for token in tokens)
    ):
        tokens = tokens[1:-1]
    kept: list[Token] = []
    frame: list[Token] = []
    opened: list[bool] = []
    for token in tokens:
        if token.text == r"\begin":
            before = kept[-1].text if kept else BREAK
            operand = before in words.CLOSERS or before in words.BARS
            operand |= token.note == "array" and before not in (BREAK, r"\label")
            opened.append(token.note in words.DISPLAYS and not operand and all(opened[-1:]))
            (frame if opened[-1] else kept).append(token)
            if opened[-1] and token.note == SYSTEM and _has_a_statement(kept):
                kept.append(Token(BREAK, BREAK, token.start, token.start))
        elif token.text == r"\end" and (opened.pop() if opened else token.note in words.DISPLAYS):
            frame.append(token)
            kept.append(Token(BREAK, BREAK, token.start, token.start))
        else:
            kept.append(token)
    return kept, frame


def _has_a_statement(tokens: list[Token]) -> bool:
    """Whether the last row holds more than the arrow or the words that lead on."""
    row = takewhile(lambda token: token.text != BREAK, reversed(tokens))
    return any(token.text not in _BESIDE_A_SYSTEM | _PADDING for token in row)


def _closes_last(tokens: list[Token]) -> bool:
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if depth == 0:
            return token is tokens[-1]
    return False


def _nesting(tokens: list[Token]) -> tuple[set[Token], set[Token]]:
    """The tokens inside matched pairs, and those among them that only lay out a long bracket.

    A bracket that is never closed encloses nothing, so that it spoils one side only.
    """
    change = [0] * (len(tokens) + 1)
    opened: list[int] = []
    environments = 0
    in_table: set[Token] = set()
    for position, token in enumerate(tokens):
        text = token.text
        if text in words.CLOSERS or text in ("{", r"\begin"):
            opened.append(position)
            environments += text == r"\begin"
        elif text in words.CLOSING or text in ("}", r"\end"):
            partner = _partner(tokens, opened, text)
            environments -= text == r"\end" and environments > 0
            if partner is not None:
                change[partner + 1] += 1
                change[position + 1] -= 1
        elif text in words.RELATIONS and position and not environments:
            if tokens[position - 1].text in ("&", BREAK):
                opened.clear()
        elif text in ("&", BREAK) and (environments or (opened and tokens[opened[-1]].text == "{")):
            in_table.add(token)
    nested, depth = set(), 0
    for token, step in zip(tokens, change, strict=False):
        depth += step
        if depth:
            nested.add(token)
    layout = {token for token in nested if token.text in ("&", BREAK, r"\quad")}
    return nested, layout - in_table


def _partner(tokens: list[Token], opened: list[int], closer: str) -> int | None:
    wanted = {"}": "{", r"\end": r"\begin"}.get(closer)
    if wanted is None:
        return opened.pop() if opened and tokens[opened[-1]].text in words.CLOSERS else None
    while opened:
        if tokens[position := opened.pop()].text == wanted:
            return position
    return None


def _at_lost_breaks(row: TokenRow) -> list[TokenRow]:
    """A line that states a relation of its own, after a finished one, is a new row."""
    lines: list[list[Token]] = [[]]
    for token in row.tokens:
        if token.gap >= NEW_LINE and lines[-1] and token not in row.nested:
            lines.append([])
        lines[-1].append(token)
    rows = [TokenRow([], row.nested)]
    related = aligned = False
    for line in lines:
        sign = _first_sign(line, row.nested)
        marked = sign is not None and any(t.text == "&" for t in line[max(sign - 1, 0) : sign + 2])
        if related and sign and line[0].text not in _PADDING | {"+", r"\text"} | words.JOINS:
            finished = rows[-1].tokens[-1].text not in INFIX | _PADDING | words.IMPLICATIONS
            apart = line[0].gap == BLANK_LINE or _is_name(line[:sign], row.nested)
            if finished and ((aligned and marked) or (apart and line[0].text not in INFIX)):
                rows.append(TokenRow([], row.nested))
        rows[-1].tokens += line
        related |= sign is not None
        aligned |= marked
    rows[-1].labels = row.labels
    return rows


def _is_name(tokens: list[Token], nested: set[Token]) -> bool:
    outer = [token.text for token in tokens if token not in nested]
    return len(outer) <= 6 and not INFIX.intersection(outer) and outer[0] not in words.CLOSERS


def _first_sign(tokens: list[Token], nested: set[Token]) -> int | None:
    for position, token in enumerate(tokens):
        if token.text in words.RELATIONS and token not in nested:
            return position
    return None


def _joined(rows: list[TokenRow], all_one: bool, ignored: list[Token]) -> list[TokenRow]:
    joined: list[TokenRow] = []
    for row in rows:
        content = [token for token in row.tokens if token.text not in _PADDING]
        if joined and _is_a_gap(joined[-1], content):
            ignored += content
            content = []
        if not content:
            if joined:
                joined[-1].labels += row.labels
            continue
        if not joined or not (all_one or _continues(joined[-1], row, content)):
            joined.append(row)
            continue
        previous = joined[-1].tokens
        while previous[-1].text in _PADDING:
            previous.pop()
        repeated = previous[-1].text == content[0].text and content[0].text in INFIX
        ignored += content[:repeated]
        previous += row.tokens[row.tokens.index(content[0]) + repeated :]
        joined[-1].labels += row.labels
    return joined


def _is_a_gap(previous: TokenRow, content: list[Token]) -> bool:
    """A row of dots stands for rows that are left out, unless an expression runs on into it."""
    last = next((t.text for t in reversed(previous.tokens) if t.text not in _PADDING), "")
    gaps = _GAPS if last in INFIX else _GAPS | {r"\dots"}
    return all(token.text in gaps for token in content)


def _continues(previous: TokenRow, row: TokenRow, content: list[Token]) -> bool:
    """Whether the row carries on an expression. One that opens with a relation sign does not."""
    written = (token for token in reversed(previous.tokens) if token.text not in _PADDING)
    last, before = next(written), next(written, None)
    first = content[0]
    if last.text in INFIX and not (before and before.text in ("^", "_")):
        return True
    if first.text in words.RELATIONS | words.IMPLICATIONS or first.text == r"\text":
        return False
    related = _first_sign(content, row.nested) is not None
    indented = row.tokens[0].text in _PADDING
    if first.text in INFIX:
        sign = _first_sign(previous.tokens[:_LOOK_AHEAD], row.nested)
        alone = sign is None or (indented and previous.tokens[0].text not in _PADDING)
        return not related or first.text != "-" or alone
    finished = row.in_array or last.text in (",", ".", ";", r"\text", r"\dots")
    return not related and indented and not finished
