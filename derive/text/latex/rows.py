"""Split a display into rows as its author meant them, whatever became of the line breaks."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.text.latex import vocabulary as words
from derive.text.latex.tokens import BLANK_LINE, NEW_LINE, Token

BREAK = "\\\\"
INFIX = words.SIGNS | words.JOINS | words.RELATIONS | words.SET_OPERATIONS
_PADDING = frozenset({"&", r"\quad"})
_GAPS = frozenset({r"\vdots", r"\ddots"})
_LOOK_AHEAD = 2000
_OUTER = ("equation", "displaymath")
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
    tokens, frame = _without_frame(_as_system(tokens))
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


def _as_system(tokens: list[Token]) -> list[Token]:
    """Equations behind a brace, with nothing before it, are rows like any others."""
    inner = [t for t in tokens if t.text not in (r"\label", ".", ",") and t.note not in _OUTER]
    braced = len(inner) > 4 and inner[0].text == r"\{" and inner[-1].side == "null"
    table = inner[1:-1] if braced else inner
    if not table or (table[0].text, table[-1].text) != (r"\begin", r"\end"):
        return tokens
    is_whole = sum(token.text == r"\begin" for token in table) == 1
    if not (is_whole and (braced or table[0].note in words.CASES) and table[0].note != "matrix"):
        return tokens
    if sum(t.text in words.RELATIONS for t in table) <= sum(t.text == BREAK for t in table[:-2]):
        return tokens
    table[0].note = table[-1].note = SYSTEM
    return [token for token in tokens if not (braced and token in (inner[0], inner[-1]))]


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
        elif token.text == r"\end" and (opened.pop() if opened else token.note in words.DISPLAYS):
            frame.append(token)
            kept.append(Token(BREAK, BREAK, token.start, token.start))
        else:
            kept.append(token)
    return kept, frame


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
        if joined and all(token.text in _GAPS for token in content):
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
