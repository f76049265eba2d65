"""Terms as LaTeX that pdflatex, KaTeX, MathJax and MediaWiki all accept."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.printing.layout import Binding, Piece, Printer
from derive.maths.algebra.terms import Op, Term


@dataclass(frozen=True)
class Style:
    """`bold` sets vectors and matrices in bold; `exp` is `\\exp` or `e`. `fonts` pairs a letter
    with the command that its author set it in.

    The rest follow an author too: the letter of an `expectation`, what stands before a density's
    `parameters`, the functions that are `conditional` on their last argument, and whether
    `short_powers` of e are raised.
    """

    bold: bool = False
    transpose: str = "T"
    log: str = r"\ln"
    exp: str = r"\exp"
    fonts: tuple[tuple[str, str], ...] = ()
    expectation: str = r"\mathbb{E}"
    parameters: str = "; "
    conditional: frozenset[str] = frozenset()
    short_powers: bool = False


_MARKS = {
    "-": "-",
    "±": r"\pm",
    "∓": r"\mp",
    "|": r"\mid",
    "→": r"\to",
    "∂": r"\partial",
    "≠": r"\neq",
    "≤": r"\leq",
    "≥": r"\geq",
    "∈": r"\in",
    "∼": r"\sim",
    "d": r" \, d",
    "pi": r"\pi",
    "e": "e",
    "infinity": r"\infty",
    "const": r"\text{const}",
    "sum": r"\sum",
    "product": r"\prod",
    "integral": r"\int",
    "kronecker": r"\otimes",
    "hadamard": r"\odot",
    "normal": r"\mathcal{N}",
    "⋮": r"\vdots",
    "differential": r"\mathrm{d}",
    "imaginary": r"\mathrm{i}",
    **{name: record.latex for name, record in FUNCTIONS.items() if record.latex},
    "and": r"\text{ and }",
    "or": r"\text{ or }",
    "otherwise": r"\text{otherwise}",
}
_COMMANDS = frozenset({"det", "lim", "max", "min"})
_BRACKETS = {
    "()": ("(", ")"),
    "[]": ("[", "]"),
    "abs": ("|", "|"),
    "norm": (r"\|", r"\|"),
    "floor": (r"\lfloor ", r"\rfloor"),
    "ceiling": (r"\lceil ", r"\rceil"),
    "at": (".", "|"),
}
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin)(?![a-z])")
_BARE_IN_LOG = (Op.SYMBOL, Op.CONSTANT, Op.PROBABILITY, Op.CALL, Op.DETERMINANT, Op.DIVIDE)


class LatexPrinter(Printer):
    def __init__(self, whole: Term, style: Style) -> None:
        super().__init__(whole)
        self.style = style
        self.marks = {**_MARKS, "T": style.transpose, "log": style.log, "E": style.expectation}

    def bracket(self, text: str, kind: str = "()") -> str:
        left, right = _BRACKETS[kind]
        nested_bars = "|" in left and "|" in text
        if kind == "at" or nested_bars or _TALL.search(text):
            return rf"\left{left} {text} \right{right}"
        return left + text + right

    def name(self, symbol: Term, spelling: str) -> str:
        if symbol.shape is None or not (self.style.bold or symbol.op is Op.FILLED):
            return spelling
        letter, mark, label = spelling.partition("_")
        if letter.count("{") != letter.count("}"):
            letter, mark, label = spelling, "", ""
        usual = r"\mathbf" if letter.isalnum() else r"\boldsymbol"
        return f"{dict(self.style.fonts).get(letter, usual)}{{{letter}}}{mark}{label}"

    def script(self, mark: str, text: str) -> str:
        return mark + (text if len(text) == 1 else f"{{{text}}}")

    def word(self, name: str) -> str:
        if name in ("argmax", "argmin"):
            return "\\arg\\" + name[3:]
        return "\\" + name if name in _COMMANDS else rf"\operatorname{{{name}}}"

    def ratio(self, numerator: Piece, denominator: Piece) -> Piece:
        return Piece(rf"\frac{{{numerator.text}}}{{{denominator.text}}}", Binding.FACTOR)

    def root(self, radicand: Piece) -> Piece:
        return Piece(rf"\sqrt{{{radicand.text}}}", Binding.FACTOR)

    def juxtapose(self, left: str, right: str) -> str:
        mixed_number = left.isdigit() and re.match(r"\\frac\{\d+\}\{\d+\}", right)
        if left and (right[0].isdigit() or mixed_number):
            return rf"{left} \cdot {right}"
        close = not left or left.isdigit() or left.endswith(r"\, d")
        return left + right if close else f"{left} {right}"

    def grid(self, kind: str, rows: Sequence[Sequence[str]]) -> str:
        environment = "bmatrix" if kind == "matrix" else kind
        body = r" \\ ".join(" & ".join(row) for row in rows)
        return rf"\begin{{{environment}}} {body} \end{{{environment}}}"

    def _function(self, term: Term) -> Piece | str:
        argument = term.args[0]
        if term.data == "log" and (argument.op in _BARE_IN_LOG or (argument.number or 0) > 0):
            return Piece(f"{self.style.log} {self.text(argument)}", Binding.OPEN)
        if term.data == "exp" and self.style.exp == "e":
            return Piece("e" + self.script("^", self.text(argument)), Binding.FACTOR)
        if term.data == "binomial":
            return rf"\binom{{{self.text(argument)}}}{{{self.text(term.args[1])}}}"
        return super()._function(term)
