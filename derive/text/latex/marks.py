"""Tell what a dot, a bar or a bullet means from what stands beside it."""

from __future__ import annotations

from dataclasses import replace
from itertools import dropwhile, takewhile

from derive.text.latex import vocabulary as words
from derive.text.latex.tokens import NEW_LINE, Token

_BEFORE_AN_OPERAND = words.RELATIONS | words.SIGNS | {"", "(", "[", "{", "&", "\\\\"}
_OPENS_A_FACTOR = frozenset({"(", "[", r"\frac", r"\begin"})
_OUTCOMES = {"+": "positive", "-": "negative"}
_PROBABILITIES = frozenset({"P", "p", r"\Pr"})
_GIVEN = frozenset({"|", r"\mid"})
_LOOK_AHEAD = 400
_DOUBLED = {"<": r"\ll", ">": r"\gg", r"\mid": r"\|"}


def with_marks_told(tokens: list[Token]) -> list[Token]:
    tokens = _with_outcomes_named(_with_dots_set_apart(_with_repeats_joined(tokens)))
    texts = ["", *(token.text for token in tokens), "", ""]
    is_open = False
    for at, token in enumerate(tokens):
        before, text, after = texts[at : at + 3]
        if (
            text in words.BARS
            and token.raw.startswith((r"\lv", r"\lV"))
            and not _is_closed(tokens, at)
        ):
            token.side = ""
        elif text == r"\mid" and (is_open or (before in _BEFORE_AN_OPERAND and after != ")")):
            token.text, is_open = "|", not is_open
        elif (text == r"\bullet" and words.ends_operand(before) and words.opens_operand(after)) or (
            text == "." and after and _is_product(before, tokens[at + 1], token)
        ):
            token.text = r"\cdot"
    return tokens


def _with_outcomes_named(tokens: list[Token]) -> list[Token]:
    """The lone sign of `P(+ | D)` or `P(D | -)` is the outcome of a test."""
    texts = [token.text for token in tokens]
    for at in (at for at in range(1, len(texts)) if texts[at] == "("):
        if _PROBABILITIES.isdisjoint(texts[max(at - 2, 0) : at]):
            continue
        inside = list(takewhile(lambda text: text != ")", texts[at + 1 : at + _LOOK_AHEAD]))
        is_apart = [True, *(text in _GIVEN or text == "," for text in inside), True]
        for place, text in enumerate(inside if sum(t in _GIVEN for t in inside) < 2 else ()):
            if text in _OUTCOMES and is_apart[place] and is_apart[place + 2]:
                sign = tokens[at + 1 + place]
                sign.text, sign.note = r"\text", _OUTCOMES[text]
    return tokens


def _is_closed(tokens: list[Token], at: int) -> bool:
    """With no `\\rvert` in its bracket to close it, `\\lvert` only serves as a bar."""
    depth = 0
    for token in tokens[at + 1 : at + _LOOK_AHEAD]:
        depth += (token.text in words.CLOSERS) - (token.text in words.CLOSING)
        if depth < 0 or (not depth and token.text in words.BARS and token.side == "right"):
            return depth == 0
    return False


def _is_product(before: str, following: Token, stop: Token) -> bool:
    """The full stop of `(a + b).(a - b)`, and that between two matrices."""
    if following.text == r"\begin":
        return following.note in words.MATRICES and words.ends_operand(before)
    closed = before in (")", "]", "}") and not following.spaced and not stop.side
    even = following.gap == stop.gap < NEW_LINE
    return closed and even and (following.text in _OPENS_A_FACTOR or following.text in words.FONTS)


def _with_dots_set_apart(tokens: list[Token]) -> list[Token]:
    """Supply the comma or plus sign that is left out on one side of `x_1, \\dots x_n`."""
    output: list[Token] = []
    texts = ["", *(token.text for token in tokens), ""]
    for at, token in enumerate(tokens):
        before, text, after = texts[at : at + 3]
        if text != r"\dots":
            output.append(token)
        elif before in (",", "+") and words.opens_operand(after):
            output += [token, Token(before, before, token.end, token.end, from_macro=True)]
        elif after in (",", "+") and words.ends_operand(before) and not _is_decimal(tokens, at):
            output += [Token(after, after, token.start, token.start, from_macro=True), token]
        else:
            output.append(token)
    return output


def _is_decimal(tokens: list[Token], end: int) -> bool:
    digits = dropwhile(lambda token: token.text.isdigit(), reversed(tokens[max(end - 50, 0) : end]))
    return next(digits, tokens[end]).text == "."


def _with_repeats_joined(tokens: list[Token]) -> list[Token]:
    """`<<`, three `\\cdot` for an ellipsis, and a sign that is said again on the next line."""
    output: list[Token] = []
    for at, token in enumerate(tokens):
        text = token.text
        if output and _is_hyphenated(output[-1], token):
            said = output[-1].text + token.note.strip()
            output[-1] = replace(token, raw=output[-1].raw + token.raw, note=said)
            output[-1].start, output[-1].gap = tokens[at - 1].start, tokens[at - 1].gap
        elif not output or output[-1].text != text:
            output.append(token)
        elif text in words.RELATIONS and token.gap >= NEW_LINE:
            output[-1] = token
        elif text in _DOUBLED and not token.gap:
            output[-1] = replace(output[-1], text=_DOUBLED[text], raw=_DOUBLED[text], end=token.end)
        elif text == r"\cdot" and output[1:] and output[-2].text == text:
            output[-2:] = [replace(output[-2], text=r"\dots", raw=r"\cdots", end=token.end)]
        else:
            output.append(token)
    return output


def _is_hyphenated(letter: Token, rest: Token) -> bool:
    """`p\\text{-value}` is one word."""
    is_suffix = rest.text == r"\text" and rest.note[:1] == "-" and rest.note[1:].strip().isalpha()
    return is_suffix and letter.text.isalpha() and len(letter.text) == 1
