"""A choice of letters and typefaces, read from TOML."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from itertools import permutations
from pathlib import Path
from typing import Any

from derive.deriving.typeset.textbook import TextbookPrinter
from derive.maths.algebra.printing import Style, latex, plain
from derive.maths.algebra.terms import Op, Term

BUILT_IN = ("lecture", "textbook")
GREEK = (
    *("alpha", "beta", "gamma", "delta", "epsilon", "varepsilon", "zeta", "eta", "theta"),
    *("vartheta", "iota", "kappa", "lambda", "mu", "nu", "xi", "pi", "rho", "sigma", "tau"),
    *("upsilon", "phi", "varphi", "chi", "psi", "omega", "Gamma", "Delta", "Theta", "Lambda"),
    *("Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega"),
)
_CHOICES: Mapping[str, tuple[Any, ...]] = {
    "bold": (True, False),
    "transpose": ("T", "t", r"\top", r"\mathsf{T}", r"\mathrm{T}"),
    "log": (r"\ln", r"\log"),
    "exp": (r"\exp", "e"),
}
_LETTER = rf"(?:[A-Za-z]|\\(?:{'|'.join(GREEK)}|ell))"
_NAME = rf"(?:{_LETTER}|\\(?:hat|bar|tilde|mathcal)\{{{_LETTER}\}})"
_KEY = re.compile(rf"{_NAME}(?:_\w)?|[pP]\({_NAME}\)")


class NotationError(ValueError):
    """The notation cannot be read, or cannot be used for this derivation."""


@dataclass(frozen=True)
class Notation:
    """`symbols` maps a letter to its replacement. The key `w_0` covers only the symbols `w` whose
    last index is 0, and `p(\\omega)` the letter `p` in the probability of any `\\omega`.
    """

    style: Style
    symbols: Mapping[str, str]

    def latex(self, term: Term) -> str:
        renamed = self._renamed(term)
        return TextbookPrinter(renamed, self.style).text(renamed)

    def _letter(self, term: Term) -> Any:
        keys = []
        if term.op is Op.SYMBOL:
            keys = [*(f"{term.data}_{index.data}" for index in term.args[-1:]), term.data]
        elif term.op is Op.PROBABILITY:
            keys = [f"{term.data}({event.data})" for event in term.args[0].args]
        return next((self.symbols[key] for key in keys if key in self.symbols), term.data)

    def _renamed(self, term: Term) -> Term:
        return Term(term.op, tuple(map(self._renamed, term.args)), self._letter(term), term.shape)

    def lookalikes(self, symbols: Iterable[Term]) -> list[tuple[Term, Term]]:
        """Pairs that now share a letter, the renamed one first. Raises if two become one."""
        written: dict[str, Term] = {}
        kinds: dict[tuple[str, str], Term] = {}
        for symbol in (each for each in symbols if not each.data.startswith("#")):
            text = latex(self._renamed(symbol))
            other = written.setdefault(text, symbol)
            if other.data != symbol.data:
                both = f"{plain(other)} and {plain(symbol)}"
                raise NotationError(f"this notation writes both {both} as {text}")
            kinds.setdefault((symbol.data, self._letter(symbol)), symbol)
        return [
            (symbol, other)
            for ((name, letter), symbol), ((_, same), other) in permutations(kinds.items(), 2)
            if name != letter == same
        ]


def load_notation(name: str | Path) -> Notation:
    """A built-in notation, or a TOML file whose settings replace those of "lecture"."""
    settings = _read("lecture") | _read(name)
    symbols = settings.pop("symbols", {})
    for key, value in settings.items():
        if key not in _CHOICES:
            raise NotationError(f"{name}: unknown key {key!r}; use symbols, {', '.join(_CHOICES)}")
        if value not in _CHOICES[key]:
            choices = "true or false" if key == "bold" else "'" + "', '".join(_CHOICES[key]) + "'"
            raise NotationError(f"{name}: {key} must be one of {choices}")
    if not isinstance(symbols, dict):
        raise NotationError(f"{name}: symbols must be a table")
    for key, value in symbols.items():
        if not (_KEY.fullmatch(key) and isinstance(value, str) and re.fullmatch(_NAME, value)):
            raise NotationError(
                f"{name}: symbols: {key!r} = {value!r} does not map one letter to another;"
                r" write it in single quotes, as in '\mu' = 'm'"
            )
        if "(" in key and value not in ("p", "P"):
            raise NotationError(f"{name}: symbols: '{key}' must be 'p' or 'P'")
        if value == "e":
            raise NotationError(f"{name}: symbols: '{key}' cannot be e, which is Euler's number")
    return Notation(Style(**settings), symbols)


def _read(name: str | Path) -> dict[str, Any]:
    file = files(__package__) / "notations" / f"{name}.toml" if name in BUILT_IN else Path(name)
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise NotationError(f"{name} is not {', '.join(BUILT_IN)} or a TOML file") from None
    except (OSError, ValueError) as error:
        raise NotationError(f"{name}: {error}") from None
