"""Respell mathematics as programs and chats write it: `x**2`, `4.3e-19`, `√(2x)`."""

from __future__ import annotations

from dataclasses import replace

from derive.text.latex import vocabulary as words
from derive.text.latex.tokens import Token

EXPONENT = "exponent of ten"
_LONGEST_OPERAND = 200


def with_powers(tokens: list[Token]) -> list[Token]:
    """`x**2` as `x^{2}`. The stars of `x^{**}` are marks."""
    output: list[Token] = []
    closes: dict[int, int] = {}
    for at, token in enumerate(tokens):
        starred = token.raw == "*" and not token.gap and output[1:] and output[-1].raw == "*"
        if starred and words.ends_operand(output[-2].text) and (end := _operand(tokens, at + 1)):
            output[-1] = replace(output[-1], text="^", raw="^", end=token.end)
            output.append(_brace("{", token.end))
            closes[end - 1] = closes.get(end - 1, 0) + 1
            continue
        output.append(token)
        if token.raw == "√" and (end := _operand(tokens, at + 1)):
            output.append(_brace("{", token.end))
            closes[end - 1] = closes.get(end - 1, 0) + 1
        if at in closes:
            output += [_brace("}", token.end) for _ in range(closes[at])]
    return output


def _brace(text: str, at: int) -> Token:
    return Token(text, text, at, at, from_macro=True)


def _operand(tokens: list[Token], at: int) -> int | None:
    """The end of the number, letter or bracket here, with any power of its own."""
    texts = [token.text for token in tokens[at : at + _LONGEST_OPERAND]] + ["", "", ""]
    end = 0
    while True:
        end += texts[end] in ("+", "-")
        if texts[end].isdigit():
            while texts[end].isdigit() or (texts[end] == "." and texts[end + 1].isdigit()):
                end += 1
        elif texts[end] == "(":
            depth, end = 1, end + 1
            while depth and texts[end]:
                depth += (texts[end] == "(") - (texts[end] == ")")
                end += 1
        elif texts[end].isalpha() or texts[end] in words.LETTERS:
            end += 1
        else:
            return None
        if texts[end] == "_" and texts[end + 1].isalnum():
            end += 2
        if texts[end : end + 2] != ["*", "*"]:
            return at + end
        end += 2


def with_exponents_of_ten(tokens: list[Token]) -> list[Token]:
    """Mark the e of `4.3e-19`. That of `2e-1` is Euler's number, as is any beside an `e^x`."""
    places = [at for at, token in enumerate(tokens) if token.text in ("e", "E") and not token.gap]
    if not places:
        return tokens
    texts = [token.text for token in tokens] + ["", ""]
    has_euler = any(text == "e" and texts[at + 1] == "^" for at, text in enumerate(texts))
    for at in places:
        start = at
        while start and (texts[start - 1].isdigit() or texts[start - 1] == "."):
            start -= 1
        signed = texts[at + 1] in ("+", "-")
        end = first = at + 1 + signed
        while texts[end].isdigit() and not tokens[end].gap:
            end += 1
        mantissa, power = "".join(texts[start:at]), "".join(texts[first:end])
        if not (mantissa[-1:].isdigit() and 0 < len(power) <= 3) or tokens[at + 1].gap:
            continue
        if texts[start - 1] in ("^", "_") or (texts[end] == "." and texts[end + 1].isdigit()):
            continue
        printed = "." in mantissa or mantissa == "1" or power[0] == "0"
        likely = not has_euler and texts[at + 1] == "-" and int(power) > 2
        if printed or likely or not signed or tokens[start].from_macro:
            tokens[at].text = EXPONENT
    return tokens
