"""Find bras and kets, and make one token of each, with its label as the note."""

from __future__ import annotations

from dataclasses import replace

from derive.text.latex import vocabulary as words
from derive.text.latex.tokens import Token, extent, render

BRA, KET = "bra", "ket"
_LONGEST = 80
_BARS = ("|", r"\mid")
_ANGLES = (r"\langle", r"\rangle")
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_ENDS = words.IMPLICATIONS | {"&", "\\\\"}


def with_bras_and_kets(tokens: list[Token]) -> list[Token]:
    """`\\langle a | b \\rangle` is a bra and a ket that share a bar."""
    found: dict[int, tuple[str, int]] = {}
    for at, token in enumerate(tokens):
        if token.text in _ANGLES and (bar := _bar(tokens, at)) is not None:
            step = 1 if bar > at else -1
            other = _next(tokens, bar, step, _ANGLES, words.RELATIONS)
            is_paired = other is not None and tokens[other].text != token.text
            # In `\langle 2|x| \rangle` only one end has a label.
            if other is None or not is_paired or _bar(tokens, other) is not None:
                found[min(at, bar)] = (BRA if step > 0 else KET, max(at, bar))
    if not found:
        return tokens
    output: list[Token] = []
    taken = -1
    for at, token in enumerate(tokens):
        if at in found and at >= taken:
            kind, last = found[at]
            part = tokens[at + (at == taken) : last + 1]
            start, end = extent(part)
            label = render(tokens[at + 1 : last])
            made = replace(token, text=kind, raw=render(part), note=label, side="")
            made.start, made.end, taken = start, end, last
            output.append(made)
        elif at > taken:
            output.append(token)
    return output


def _bar(tokens: list[Token], angle: int) -> int | None:
    """The bar on the other side of the label that the angle encloses."""
    step = 1 if tokens[angle].text == r"\langle" else -1
    bar = _next(tokens, angle, step, _BARS + _ANGLES, frozenset())
    if bar is None or tokens[bar].text in _ANGLES or abs(bar - angle) < 2:
        return None
    label = tokens[min(bar, angle) + 1 : max(bar, angle)]
    return None if label[0].text in ("^", "_", ",") or label[-1].text == "," else bar


def _next(
    tokens: list[Token], at: int, step: int, wanted: tuple[str, ...], stops: frozenset[str]
) -> int | None:
    depth = 0
    end = min(at + _LONGEST, len(tokens)) if step > 0 else max(at - _LONGEST, -1)
    for position in range(at + step, end, step):
        text = tokens[position].text
        depth += step * ((text in _OPENING) - (text in _CLOSING))
        if depth < 0 or (not depth and (text in _ENDS or text in stops)):
            return None
        if not depth and text in wanted:
            return position
    return None
