"""Respell what authors type by habit, where LaTeX has a form of its own for it."""

from __future__ import annotations

from dataclasses import replace
from itertools import zip_longest

from derive.text.latex import vocabulary as words
from derive.text.latex.tokens import NEW_LINE, Token, extent, render

LONGEST_PAIR = 40
_OPENS = {*words.RELATIONS, *words.SIGNS, *words.JOINS, *words.CLOSERS, "&", "\\\\", "{", ""}
_CLOSES = {*words.CLOSING, *words.RELATIONS, *words.JOINS, *"+&}^.,", "\\\\", r"\end", ""}


def with_maths_out_of_text(tokens: list[Token]) -> list[Token]:
    """`\\text{if $x > 0$}` as `\\text{if} x > 0`."""
    output: list[Token] = []
    at = 0
    while at < len(tokens):
        parts = _condition_at(tokens, at) if tokens[at].text == r"\text" else None
        if parts is None:
            output.append(tokens[at])
            at += 1
            continue
        first, last, brace = parts
        closing = replace(tokens[brace], start=tokens[first].start, end=tokens[first].end)
        output += [*tokens[at:first], closing, *tokens[first + 1 : last]]
        at = brace + 1
    return output


def _condition_at(tokens: list[Token], at: int) -> tuple[int, int, int] | None:
    """The positions of its two dollars and of its closing brace."""
    dollars, depth = [], 0
    for position, token in enumerate(tokens[at + 1 : at + 2 * LONGEST_PAIR], at + 1):
        depth += (token.text == "{") - (token.text == "}")
        dollars += [position] * (token.text == "$")
        if depth <= 0:
            if len(dollars) != 2 or render(tokens[dollars[1] + 1 : position]).strip(" .,;"):
                return None
            said = render(tokens[at + 2 : dollars[0]]).strip()
            inside = tokens[dollars[0] : dollars[1]]
            related = any(each.text in words.RELATIONS for each in inside)
            return (*dollars, position) if related and said in words.CONDITION_WORDS else None  # type: ignore[return-value]
    return None


def with_words_as_text(tokens: list[Token]) -> list[Token]:
    """`P($an ace$)`, which leaves maths and comes back, as `P(\\text{an ace})`."""
    output: list[Token] = []
    depth, is_open = 0, False
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text != "$" or depth:
            output.append(token)
            continue
        spelled = ("}",) if is_open else (r"\text", "{")
        output += [replace(token, text=text, raw=text) for text in spelled]
        is_open = not is_open
    return tokens if is_open else output


def with_plain_scripts(tokens: list[Token]) -> list[Token]:
    """`x \\to 0+` as `x \\to 0^+`, and `Z_{_a}`, which only sets it lower, as `Z_{a}`."""
    output: list[Token] = []
    for token, following in zip_longest(tokens, tokens[1:]):
        closes = token.text in ("+", "-") and following is not None and following.text == "}"
        if closes and len(output) > 1 and output[-2].text == r"\to":
            output.append(replace(token, text="^", raw="^", end=token.start))
        if token.text != "_" or [each.text for each in output[-2:]] != ["_", "{"]:
            output.append(token)
    return output


def without_penalties(tokens: list[Token]) -> list[Token]:
    """`\\postdisplaypenalty=100` is an order to TeX, and no equation."""
    output: list[Token] = []
    dropping = False
    for token in tokens:
        sets = token.text.startswith("\\") and token.text.endswith("penalty")
        is_value = token.text == "=" or (token.text.isdigit() and token.gap < NEW_LINE)
        dropping = sets or (dropping and is_value)
        if not dropping:
            output.append(token)
    return output


def with_joined_signs(tokens: list[Token]) -> list[Token]:
    """`\\mathrel{\\mathop:}=` as one sign, and `\\cdots\\cdots` as one ellipsis."""
    output: list[Token] = []
    for token in tokens:
        if token.text == "=" and output and output[-1].text == ":":
            start, end = extent([output[-1], token])
            output[-1] = replace(output[-1], text=":=", raw=":=", start=start, end=end)
        elif token.text == r"\dots" and output and output[-1].text == r"\dots":
            output[-1] = replace(output[-1], end=token.end)
        else:
            output.append(token)
    return output


def with_angles(tokens: list[Token]) -> list[Token]:
    """`<u, v>` as an inner product, where a comparison would lack an operand."""
    for at, token in enumerate(tokens):
        end = _closing_angle(tokens, at) if token.text == "<" else None
        if end is not None:
            before = tokens[at - 1].text if at else ""
            after = tokens[end + 1].text if end + 1 < len(tokens) else ""
            if before in _OPENS or after in _CLOSES:
                token.text, tokens[end].text = r"\langle", r"\rangle"
    return tokens


def _closing_angle(tokens: list[Token], at: int) -> int | None:
    depth = commas = 0
    for position, token in enumerate(tokens[at + 1 : at + LONGEST_PAIR], at + 1):
        text = token.text
        depth += (text in words.CLOSERS or text == "{") - (text in words.CLOSING or text == "}")
        commas += text == "," and not depth
        if depth < 0 or text in words.RELATIONS or text in ("&", "\\\\", r"\quad", r"\text"):
            return position if text == ">" and commas and not depth else None
    return None
