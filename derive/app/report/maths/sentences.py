"""The maths inside a finding's message, counterexample and evaluation."""

from __future__ import annotations

import re
from collections.abc import Mapping

from markupsafe import Markup

from derive.app.report.maths.mathml import inline

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+|/\d+)?"
_MATRIX = r"\[\[[^\[\]]*\](?:, \[[^\[\]]*\])*\]"
_VALUE = re.compile(rf"({_MATRIX}|(?<=\bis ){_NUMBER}(?![\w/]))")
_AS_LATEX = [
    (r"([_^])\(([^()]*)\)", r"\1{\2}"),
    (r"([_^])([^\W_]{2,})", r"\1{\2}"),
    (r"[A-Za-z]{3,}|\bln\b|\btr\b", r"\\operatorname{\g<0>}"),
    (r"(?<=\d)e\+?(-?\d+)", r"\\times 10^{\1}"),
    (r"(?<![\w.])(\d+)/(\d+)", r"\\frac{\1}{\2}"),
]


def sentence(message: str, typeset: bool = True, quoted: bool = True) -> Markup:
    """Messages quote LaTeX between backticks. What cannot be typeset is shown as code."""
    return Markup("").join(
        _quoted(part, typeset, quoted) if number % 2 else part
        for number, part in enumerate(message.split("`"))
    )


def with_dollars(text: str) -> Markup:
    """A sentence whose maths stands between dollar signs."""
    return sentence(re.sub(r"\$++([^$]++)\$++", r"`\1`", text))


def _quoted(latex: str, typeset: bool, quoted: bool) -> Markup:
    shown = _cut_cleanly(latex.removesuffix("…")) if latex.endswith("…") else latex
    # Closing an open brace, or dropping a command that prints nothing, would change the quote.
    whole = shown.count("{") == shown.count("}") and not re.search(r"&|\\label", shown)
    maths = inline(shown) if typeset and whole else None
    if maths:
        return Markup('<span class="quote">{}</span>').format(maths) if quoted else maths
    return Markup("<code>{}</code>").format(latex)


def _cut_cleanly(latex: str) -> str:
    """A quote that was cut short, up to its last complete term."""
    depth = end = 0
    for mark in re.finditer(r"\\.|[{}\s]", latex):
        depth += (mark[0] == "{") - (mark[0] == "}")
        end = mark.start() if mark[0].isspace() and not depth else end
    return latex[:end] + r" \dots" if end else latex


def assignments(values: Mapping[str, str]) -> Markup:
    return Markup(", ").join(
        Markup('<span class="value">{}</span>').format(_plain(f"{name} = {value}"))
        for name, value in values.items()
    )


def evaluation(text: str) -> Markup:
    """Such as "the left side is 1/2 and the right side is [[1, 0], [0, 1]]"."""
    return Markup("").join(
        _plain(part) if number % 2 else sentence(part)
        for number, part in enumerate(_VALUE.split(text))
    )


def _plain(text: str) -> Markup | str:
    """Maths as the terminal shows it: σ₁, x_(a,b), 1/2, [[1, 0], [0, 1]]."""
    latex = re.sub(r"[{}%#&$]", r"\\\g<0>", text)
    for pattern, replacement in _AS_LATEX:
        latex = re.sub(pattern, replacement, latex)
    return inline(re.sub(_MATRIX, _matrix, latex)) or text


def _matrix(rows: re.Match[str]) -> str:
    body = rows[0][2:-2].replace("], [", r" \\ ").replace(",", " &")
    return rf"\begin{{bmatrix}}{body}\end{{bmatrix}}"
