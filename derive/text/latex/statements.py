"""Split a row into statements, and each statement into the sides of its relation signs."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import takewhile

from derive.text.latex import vocabulary as words
from derive.text.latex.moduli import without_modulus
from derive.text.latex.rows import INFIX, TokenRow
from derive.text.latex.tokens import Token, render

_PUNCTUATION = frozenset({",", ";", ".", ":"})
_PADDING = frozenset({"&", r"\quad"})
_QUANTIFIERS = {r"\forall": "for all", r"\exists": "for some", r"\land": "and", r"\lor": "or"}
_LOOK_AROUND = 200  # tokens
_WIDE = 3  # spaces
_GOES_ON = INFIX | _PUNCTUATION | {"^", ""}
_EQUATION_NUMBER = re.compile(r"\(\s*([\d.]+[a-z]?|\*+|[ivx]+)\s*\)")
_LABEL = re.compile(r"[A-Z]?[\d.,]*[a-z]?'?|[ivx]+|[A-Z.]+|[A-Za-z]{4,}|(\*|\\d?dagger|\\#)+")
_IN_A_NOTE = words.RELATIONS | words.IMPLICATIONS | {*_QUANTIFIERS, r"\times"}


@dataclass(eq=False)
class TokenStatement:
    """One more side than signs; the first side is empty if it continues an earlier statement.

    `lead` is the words before it, with "⇒" for an arrow, and `remark` those after it. `follows`
    is true if another statement stands before it in its row. `loose` is maths after its last side
    that may belong to that side, `loose_before` the same of its first, and `modulus` the
    n of a closing `\\pmod{n}`.
    """

    sides: list[list[Token]]
    signs: list[Token]
    lead: str = ""
    remark: str = ""
    follows: bool = False
    labels: list[str] = field(default_factory=list)
    loose: list[Token] = field(default_factory=list)
    loose_before: list[Token] = field(default_factory=list)
    modulus: list[Token] = field(default_factory=list)


@dataclass
class _Piece:
    tokens: list[Token]
    lead: str
    comma: Token | None = None
    is_aside: bool = False  # its words stand apart from what is before them


def statements_of(rows: list[TokenRow]) -> list[TokenStatement]:
    statements: list[TokenStatement] = []
    carried = ""
    for row in rows:
        first = len(statements)
        row.tokens, modulus = without_modulus(row.tokens, row.nested)
        for piece in _with_lists_rejoined(_pieces(row), row.nested):
            follows = len(statements) > first
            statement = _statement(piece.tokens, row.nested, follows)
            carried = f"{carried} {piece.lead}".strip() or statement.lead
            if statement.signs or (piece.tokens and not follows):
                if follows and not statements[-1].signs:
                    label = statements.pop()
                    carried = f"{render(label.sides[0])}{label.remark} {carried}"
                    if _may_be_an_operand(label.sides[0], piece):
                        statement.loose_before = label.sides[0]
                if len(statements) > first and carried.startswith("("):
                    statements[-1].remark += f" {carried} ="  # a reason that holds a formula
                statement.lead, statement.follows = carried, len(statements) > first
                if statement.signs and (last := statement.sides[-1][1:][-1:]):
                    statement.remark += f" {last[0].note}" * (last[0].text == r"\text")
                statement.loose = [] if statement.signs else modulus
                statement.labels, statement.modulus = row.labels, modulus
                statements.append(statement)
                carried = ""
            elif follows:
                remark = f"{carried} {render(piece.tokens)}".strip()
                carried = "⇒" if remark == "⇒" else ""
                if number := _EQUATION_NUMBER.fullmatch(remark):
                    row.labels.append(number[1])
                elif not carried:
                    if _is_loose(piece) and not statements[-1].remark:
                        statements[-1].loose = piece.tokens
                    statements[-1].remark += " " + remark
    return statements


def _is_loose(piece: _Piece) -> bool:
    """The 3 of `x = 2 \\text{ or } 3`, of `x = 2 : 3` or of `x = 2 & 3`, but not a side note."""
    texts = [token.text for token in piece.tokens]
    said = piece.lead.strip()
    interrupts = (
        not piece.is_aside and said[:1].isalpha() and said.split()[0] not in words.CONNECTIVES
    )
    if not texts or not (said in ("", ":", "or", "and") or interrupts):
        return False
    is_enclosed = texts[0] in words.CLOSERS and texts[-1] in words.CLOSING and not said
    return _is_bare_maths(piece.tokens) and not (is_enclosed and _is_a_note(texts[1:-1]))


def _is_a_note(texts: list[str]) -> bool:
    """What no reader takes for a factor: a label, a name, an operation, a size or a range."""
    says = not words.JOINS.isdisjoint(texts[:1]) or not _IN_A_NOTE.isdisjoint(texts)
    label = re.sub("[(){}_]", "", "".join(texts))
    return (says and words.SIGNS.isdisjoint(texts)) or bool(_LABEL.fullmatch(label))


def _may_be_an_operand(before: list[Token], piece: _Piece) -> bool:
    """The 2 of `2 : 3 = x`, but not the name in `H_0 : \\mu = 0` or the number in `1. x = 2`."""
    texts = [token.text for token in before]
    is_name = piece.lead == ":" and not texts[0].isdigit() and words.SIGNS.isdisjoint(texts)
    is_number = not piece.lead and all(map(str.isdigit, texts))
    return piece.lead in ("", ":") and _is_bare_maths(before) and not (is_name or is_number)


def _is_bare_maths(tokens: list[Token]) -> bool:
    for token in tokens:
        is_word = token.text in (r"\text", r"\eqref", r"\mathrm", r"\rm", r"\textbf")
        if is_word and not token.note.startswith(words.UNIT_MARK):
            return False
    return any(words.ends_operand(token.text) for token in tokens)


def _pieces(row: TokenRow) -> list[_Piece]:
    pieces = [_Piece([], "")]
    tokens = row.tokens
    related = False
    for position, token in enumerate(tokens):
        piece = pieces[-1]
        if token in row.nested:
            piece.tokens.append(token)
            continue
        text = token.text
        if related and text == "(" and _is_side_note(row, position):
            pieces.append(_Piece([token], ""))
            related = False
            continue
        complete = bool(piece.tokens) and piece.tokens[-1].text not in INFIX
        if related and complete and _is_set_apart(row, position):
            piece, related, complete = _Piece([], ""), False, False
            pieces.append(piece)
        lead = None
        if text in words.IMPLICATIONS or (not piece.tokens and _opens_a_row(row, position)):
            lead = f"⇒ {token.note}".strip()
        elif text in (r"\land", r"\lor") and piece.tokens and not _relation_follows(row, position):
            pass  # an operation, as in `6 = 7 \& 14`
        elif text in _QUANTIFIERS and (related or not piece.tokens):
            lead = _QUANTIFIERS[text]
        elif text in (r"\text", r"\eqref") and _is_remark(tokens, position, piece, complete):
            lead = token.note if text == r"\text" else token.raw
        elif text in _PUNCTUATION and not _is_decimal_point(tokens, position):
            lead = ":" if text == ":" else ""
        elif text in _PADDING:
            parts = related or (row.in_array and text == "&")
            if not (complete and parts and _starts_afresh(tokens, position)):
                continue
            lead = ""
        if lead is None:
            piece.tokens.append(token)
            related |= text in words.RELATIONS
        elif piece.tokens:
            is_aside = text != r"\text" or tokens[position - 1].text in _PADDING or token.spaced
            pieces.append(_Piece([], lead, token if text == "," else None, is_aside))
            related = False
        elif lead:
            piece.lead, piece.comma = f"{piece.lead} {lead}".strip(), None
    return pieces


def _relation_follows(row: TokenRow, position: int) -> bool:
    later = (
        token for token in row.tokens[position : position + _LOOK_AROUND] if token not in row.nested
    )
    return any(token.text in words.RELATIONS for token in later)


def _is_set_apart(row: TokenRow, position: int) -> bool:
    """Whether a run of spaces, typed in place of `\\quad`, stands before another equation."""
    token, before = row.tokens[position], row.tokens[position - 1]
    is_far = token.spaces >= _WIDE and before.text not in _PADDING
    is_differential = token.text in ("d", r"\mathrm") or token.text in INFIX | {r"\text"}
    return is_far and not is_differential and _relation_follows(row, position)


def _is_side_note(row: TokenRow, position: int) -> bool:
    """A bracket that ends the row, well apart: a number such as `(4)`, or a reason."""
    token, before = row.tokens[position], row.tokens[position - 1]
    rest = [
        t for t in row.tokens[position + 1 : position + _LOOK_AROUND] if t.text not in (".", ",")
    ]
    if not rest or not all(each in row.nested for each in rest) or before.text in INFIX:
        return False
    said = rest[0].note.split() if rest[0].text == r"\text" else []
    if rest[0].raw == r"\because" or (token.spaced and said and said[0] in words.CONNECTIVES):
        return True
    apart = token.spaces > 1
    return apart and bool(_EQUATION_NUMBER.fullmatch("(" + render(rest).replace(" ", "")))


def _opens_a_row(row: TokenRow, position: int) -> bool:
    """`\\to` before a whole equation is an implication, and no limit."""
    if row.tokens[position].text != r"\to":
        return False
    later = [token.text for token in row.tokens[position:] if token not in row.nested]
    return "=" in later and any(token.text.isalpha() for token in row.tokens[position:])


def _is_decimal_point(tokens: list[Token], position: int) -> bool:
    after = tokens[position + 1 : position + 5]
    if not after or after[0].gap or after[0].spaced:
        return False
    repeats = after[0].text in (r"\bar", r"\dot") and tokens[position - 1].text.isdigit()
    if tokens[position].text == "." and (after[0].text.isdigit() or repeats):
        return True
    digits = [token.text.isdigit() for token in (tokens[position - 1], *after)]
    return tokens[position].text == "," and digits in ([True] * 4, [True] * 4 + [False])


def _is_remark(tokens: list[Token], position: int, piece: _Piece, complete: bool) -> bool:
    """Whether a `\\text` is prose, rather than a name such as `\\text{Var}` or `\\text{const}`."""
    token = tokens[position]
    if piece.tokens and (not complete or piece.tokens[-1].text in ("^", "_")):
        return False
    said = token.note.lower().split()
    after = next(
        (t.text for t in tokens[position + 1 : position + 4] if t.text not in _PADDING), ""
    )
    if token.text == r"\eqref" or "intertext" in token.raw[:16] or not said:
        return True
    is_unit = token.note.startswith(words.UNIT_MARK)
    in_inches = said == ["in"] and after in ("", "=") and tokens[position - 1].text.isdigit()
    is_unit = is_unit or in_inches
    if said[-1].endswith(":") or (said[0].rstrip(",") in words.CONNECTIVES and not is_unit):
        return True
    if not (is_unit or said[0][0].isalpha() or said[0][0] == "°"):
        return True
    if piece.tokens and (is_unit or (after in _GOES_ON and _is_factor_or_unit(tokens, position))):
        return False
    if not piece.tokens:
        return not after or (len(said) > 1 and after not in INFIX and after not in words.CLOSERS)
    return len(said) > 1 or not after


def _is_factor_or_unit(tokens: list[Token], position: int) -> bool:
    """As in `4 \\text{ pieces per minute}` and `a + b\\text{age}`, but not `x \\text{ always}`."""
    token, before = tokens[position], tokens[position - 1]
    said = token.note.strip(" .,")
    if before.text in _PADDING or "$" in said:
        return False
    if before.text.isdigit() or before.text in (r"\pi", r"\circ"):
        scripted = position > 1 and tokens[position - 2].text in ("^", "_")
        return not (scripted and token.is_text_apart) or _ends_a_number(tokens, position)
    return said.isalpha() and (not token.is_text_apart or _ends_a_number(tokens, position))


def _ends_a_number(tokens: list[Token], end: int) -> bool:
    """Whether the side has no letters shortly before `end`."""
    tokens = tokens[max(end - _LOOK_AROUND, 0) : end]
    side = takewhile(lambda token: token.text not in words.RELATIONS, reversed(tokens))
    return not any(token.text.isalpha() or token.text in words.LETTERS for token in side)


def _starts_afresh(tokens: list[Token], position: int) -> bool:
    """Whether what follows a `\\quad` or `&` is apart from the finished statement before it."""
    following = tokens[position + 1].text if position + 1 < len(tokens) else "&"
    if following in _PADDING:
        return following == tokens[position].text == "&"
    if following == "-":
        rest = [token.text for token in tokens[position + 1 : position + _LOOK_AROUND]]
        return bool(words.RELATIONS.intersection(rest)) and tokens[position].raw != "&"
    if following in INFIX:
        return False
    return tokens[position].text != "&" or tokens[position - 1].row == tokens[position].row


def _with_lists_rejoined(pieces: list[_Piece], nested: set[Token]) -> list[_Piece]:
    """Undo the split at the commas of `s, t > 0` and `i = 1, \\dots, n`."""

    def related(piece: _Piece) -> bool:
        return any(t.text in words.RELATIONS and t not in nested for t in piece.tokens)

    joined: list[_Piece] = []
    previous_related = False
    for position, piece in enumerate(pieces):
        own = related(piece)
        attach = False
        if joined and piece.comma and piece.tokens:
            last, first = joined[-1].tokens[-1].text, piece.tokens[0].text
            listed = r"\dots" in (last, first) or first.isdigit()
            ahead = any(p.comma and related(p) for p in pieces[position + 1 : position + 4])
            apart = piece.tokens[0].start - piece.comma.end > 4
            attach = not previous_related or (not own and (listed or not (ahead or apart)))
        if attach and piece.comma:
            joined[-1].tokens += [piece.comma, *piece.tokens]
            previous_related |= own
        else:
            joined.append(piece)
            previous_related = own
    return joined


def _statement(tokens: list[Token], nested: set[Token], follows: bool) -> TokenStatement:
    lead = ""
    if follows and len(tokens) > 2 and tokens[0].text in "([" and tokens[-1].text in ")]":
        inside = tokens[1 + (tokens[1].raw == r"\because") : -1]
        plain = not any(t.text in words.CLOSERS or t.text == r"\text" for t in inside)
        if plain and sum(t.text in words.RELATIONS for t in inside) in (1, 2):
            tokens, nested, lead = inside, set(), "for"
    outer = [token for token in tokens if token not in nested]
    signs = [token for token in outer if token.text in words.RELATIONS]
    if len(signs) > 1 and signs[-1].text == r"\sim":
        before = outer[: outer.index(signs[0])]
        if sum(token.text in ("|", r"\mid") for token in before) % 2:
            signs = signs[-1:]  # X | Y = y ~ N(0, 1)
    sides: list[list[Token]] = [[]]
    splits = set(signs)
    for token in tokens:
        if token in splits:
            sides.append([])
        else:
            sides[-1].append(token)
    for at in range(len(signs) - 1, 0, -1):
        # The dots of `a = \dots = b` stand for steps that are left out.
        if [t.text for t in sides[at]] == [r"\dots"] and signs[at - 1].text == signs[at].text:
            del sides[at], signs[at - 1]
    return TokenStatement(sides, signs, lead)
