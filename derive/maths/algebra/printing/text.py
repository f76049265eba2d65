"""Terms as short Unicode text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.printing.layout import Binding, Piece, Printer
from derive.maths.algebra.terms import Term

_MARKS = {
    **{mark: mark for mark in ("±", "∓", "|", "→", "∂", "∈", "e", "E", "T", "const", "otherwise")},
    "-": "−",
    "pi": "π",
    "infinity": "∞",
    "d": " d",
    "normal": "N",
    "sum": "∑",
    "product": "∏",
    "integral": "∫",
    "kronecker": "⊗",
    "hadamard": "⊙",
    "⋮": "…",
    "differential": "d",
    "imaginary": "i",
    **{name: record.text for name, record in FUNCTIONS.items() if record.text},
}
_BRACKETS = {"abs": "||", "norm": "‖‖", "floor": "⌊⌋", "ceiling": "⌈⌉", "at": ("(", ")|")}
_SCRIPTS = {
    "_": dict(
        zip("0123456789+-−=aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
    ),
    "^": dict(zip("0123456789+-−()ijkntT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁱʲᵏⁿᵗᵀ", strict=True)),
}
_ACCENTS = {
    "hat": "\u0302",
    "widehat": "\u0302",
    "tilde": "\u0303",
    "widetilde": "\u0303",
    "bar": "\u0304",
    "overline": "\u0304",
    "dot": "\u0307",
    "ddot": "\u0308",
    "check": "\u030c",
}
_LETTERS = {"ell": "ℓ", "star": "*", "ast": "*", "prime": "'", "Re": "ℜ"}
_LETTERS |= {"cup": "∪", "cap": "∩", "setminus": "∖", "bullet": "•", "in": "∈", "notin": "∉"}
_LETTERS |= {"nabla": "∇", "cdot": "·", "times": "×", "dagger": "†", "langle": "⟨", "rangle": "⟩"}
_COMMAND = re.compile(r"\\([A-Za-z]+)\s*(?:\{([^{}]*)\})?")


def _character(command: str) -> str:
    name = command.removeprefix("var")
    case = "CAPITAL" if name[:1].isupper() else "SMALL"
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        return _LETTERS.get(command, command)


def _unicode(spelling: str) -> str:
    def replace(match: re.Match[str]) -> str:
        if match[1] == "vphantom":
            return ""
        if match[2] is not None:
            letter = _character(match[1])  # as in \Delta{x}; a font or an accent is no letter
            return letter * (letter != match[1]) + _unicode(match[2]) + _ACCENTS.get(match[1], "")
        return match[0] if match.string.startswith("{", match.end()) else _character(match[1])

    simpler = _COMMAND.sub(replace, spelling)
    return re.sub(r"[{}\\]", "", spelling) if simpler == spelling else _unicode(simpler)


class PlainPrinter(Printer):
    marks = _MARKS

    def bracket(self, text: str, kind: str = "()") -> str:
        left, right = _BRACKETS.get(kind, kind)[0], _BRACKETS.get(kind, kind)[1]
        return left + text + right

    def name(self, symbol: Term, spelling: str) -> str:
        return "{…}" if spelling == r"\{" else _unicode(spelling).replace("^'", "'")

    def script(self, mark: str, text: str) -> str:
        small, tight = _SCRIPTS[mark], text.replace(" ", "")
        if all(character in small for character in tight):
            return "".join(small[character] for character in tight)
        return mark + (text if text.isalnum() else f"({text})")

    def word(self, name: str) -> str:
        return name

    def ratio(self, numerator: Piece, denominator: Piece) -> Piece:
        above, below = self.held(numerator, Binding.PRODUCT), self.held(denominator, Binding.FACTOR)
        if (above, below) == ("1", "2"):
            return Piece("½", Binding.FACTOR)
        return Piece(f"{above}/{below}", Binding.INFIX)

    def root(self, radicand: Piece) -> Piece:
        return Piece("√" + self.held(radicand, Binding.ATOM), Binding.FACTOR)

    def juxtapose(self, left: str, right: str) -> str:
        if left and (right[0].isdigit() or right[0] == "½"):
            return f"{left}·{right}"
        words = re.search(r"([_^√]\w+|[A-Za-z]{3})$", left) or re.match("[A-Za-z]{2}", right)
        return f"{left} {right}" if left and words else left + right

    def grid(self, kind: str, rows: Sequence[Sequence[str]]) -> str:
        if kind == "matrix":
            return "[" + "; ".join(", ".join(row) for row in rows) + "]"
        return "{" + "; ".join(" if ".join(row) for row in rows).replace("if other", "other") + "}"
