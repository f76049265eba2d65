"""The value of a side that is worked in units, such as `2\\,\\text{m} + 30\\,\\text{cm}`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import Any

from derive.maths.algebra import build
from derive.maths.algebra.terms import Term
from derive.text.latex.tokens import Token, render, tokenize

_WRITTEN = re.compile(
    r"(?<=[\d}])(?: |\\,)*\\(?:text[a-z]*|mathrm|mbox) ?\{ ?([^\W\d_][\w/]*) ?\}(\^)?"
)
# Letters that no worked number has.
_BASES = {"m": r"\Xi", "g": r"\Upsilon", "s": r"\Theta", "A": r"\Psi"}
BASES = frozenset(map(build.symbol, _BASES.values()))


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "units.toml").read_text(encoding="utf-8"))


def _latex(name: str) -> str | None:
    table = _table()
    if name in _BASES:
        return f"{_BASES[name]} "
    if meaning := table["units"].get(name) or (name[3:] and table["units"].get(name.rstrip("s"))):
        number, *parts = meaning.split()
        powers = (f"({_latex(part.lstrip('/'))})^{{{-1 if '/' in part else 1}}}" for part in parts)
        return r" \cdot ".join([number, *powers])
    if name[:1] in table["prefixes"] and name[1:] in table["prefixed"]:
        scale = Fraction(table["prefixes"][name[0]])
        return rf"\frac{{{scale.numerator}}}{{{scale.denominator}}} \cdot {_latex(name[1:])}"
    return None


def _compound(name: str) -> str | None:
    parts = [_latex(part) for part in name.split("/")]
    return None if None in parts else "(" + "/".join(f"({part})" for part in parts) + ")"


def units_in(tokens: Sequence[Token], remark: str) -> list[str]:
    """`remark` is the words after the side, which may be its unit."""
    return [found[1] for found in _WRITTEN.finditer(_text(tokens, remark))]


def _text(tokens: Sequence[Token], remark: str) -> str:
    said = remark.strip(" .,")
    return render(tokens) + (rf"\text{{{said}}}" if said else "")


def in_base_units(tokens: Sequence[Token], remark: str) -> list[Token] | None:
    """Each unit as a multiple of `BASES`. None if one is unknown."""
    text = _text(tokens, remark)
    found = list(_WRITTEN.finditer(text))
    if any(_compound(each[1]) is None or (each[2] and "/" in each[1]) for each in found):
        return None
    return tokenize(_WRITTEN.sub(lambda each: f" {_compound(each[1])}{each[2] or ''}", text))


def without_bases(term: Term) -> Term:
    return build.substitute(term, dict.fromkeys(BASES, build.ONE))
