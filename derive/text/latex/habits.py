"""Respell what authors type by habit, where LaTeX has a form of its own for it."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import zip_longest

from derive.text.latex import vocabulary as words
from derive.text.latex.tokens import NEW_LINE, Token, extent, render

LONGEST_PAIR = 40
_EQUATION_NUMBER = re.compile(r"\(\d{1,2}\)")
_UPRIGHT = words.commands("mathrm rm operatorname text")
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


def with_plain_primes(tokens: list[Token]) -> list[Token]:
    """`y^{\\prime\\prime}` as `y''`, `x^{\\prime 2}` as `x'^{2}`, and `x^{}` as `x`."""
    output: list[Token] = []
    texts = [token.text for token in tokens] + ["", ""]
    at = 0
    while at < len(tokens):
        end = at + 2
        while texts[at] == "^" and texts[at + 1] == "{" and texts[end] == "'":
            end += 1
        count = end - at - 2
        if texts[at] in ("^", "_") and texts[at + 1 : at + 3] == ["{", "}"]:
            at += 3
        elif count and (count > 1 or texts[end].isdigit()):
            whole = texts[end] == "}"
            start, stop = extent(tokens[at : end + whole])
            output += [Token("'", "'", start, stop, from_macro=True) for _ in range(count)]
            output += [] if whole else [replace(t, from_macro=True) for t in tokens[at : at + 2]]
            at = end + whole
        else:
            output.append(tokens[at])
            at += 1
    return output


def with_upright_words_as_text(tokens: list[Token]) -> list[Token]:
    """`\\mathrm{and}` and `{\\rm and}` as `\\text{and}`, and `\\text{mod}` as `\\mod`."""
    output: list[Token] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        switched = token.text == "{" and at + 1 < len(tokens) and tokens[at + 1].text == r"\rm"
        if not switched and token.text not in _UPRIGHT:
            output.append(token)
            at += 1
            continue
        inside = tokens[at + 2 : at + 24]
        end = next((n for n, each in enumerate(inside) if each.text == "}"), 0)
        said = "".join(each.text for each in inside[:end] if each.text not in words.SPACES)
        if at and tokens[at - 1].text in ("^", "_"):
            said = ""
        is_called = [t.text for t in tokens[at + end + 3 : at + end + 4]] in (["("], [r"\left"])
        if said == "mod" and not is_called:
            output.append(replace(token, text=r"\mod", raw=r"\mod", end=inside[end].end))
            at += end + 3
            continue
        is_number = _EQUATION_NUMBER.fullmatch(said)
        if (said in words.JOINING_WORDS or is_number) and token.text != r"\text":
            tokens[at + 1].text = tokens[at + 1].raw = "{"
            token.text = token.raw = r"\text"
        if not (token.text == r"\rm" and _EQUATION_NUMBER.match(render(tokens[at + 1 : at + 6]))):
            output.append(token)
        at += 1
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
