"""Tell the `mod` of a congruence, which belongs to a whole row, from that of a remainder."""

from __future__ import annotations

from derive.text.latex import vocabulary as words
from derive.text.latex.tokens import Token

_AFTER = frozenset({",", ".", ";", "&", r"\quad", r"\text"}) | words.IMPLICATIONS


def without_modulus(tokens: list[Token], nested: set[Token]) -> tuple[list[Token], list[Token]]:
    """The row, and the n of its `\\pmod{n}`. A `\\mod` that is no congruence becomes `\\bmod`."""
    places = [at for at, token in enumerate(tokens) if token.text in (r"\pmod", r"\mod")]
    if not places:
        return tokens, []
    at = places[0]
    enclosed = at > 0 and tokens[at - 1].text == "("
    congruent = any(token.text == r"\equiv" for token in tokens[:at])
    is_outer = tokens[at - enclosed] not in nested
    if len(places) == 1 and is_outer and (enclosed or congruent or tokens[at].text == r"\pmod"):
        end = next((n for n in range(at, len(tokens)) if tokens[n].text in _AFTER), len(tokens))
        modulus = tokens[at + 1 : end - enclosed]
        closed = not enclosed or tokens[end - 1].text == ")"
        if modulus and closed and not any(token.text in words.RELATIONS for token in modulus):
            return tokens[: at - enclosed] + tokens[end:], modulus
    for place in places:
        if tokens[place].text == r"\mod" and not congruent:
            tokens[place].text = r"\bmod"
    return tokens, []
