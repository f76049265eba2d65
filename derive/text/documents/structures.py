"""The two-dimensional parts that Word's equations and MathML share, as LaTeX.

A formula is read as it looks. What a writer's editor happened to group is not bracketed.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.text.documents.characters import (
    ACCENTS,
    BRACES,
    MATRICES,
    is_relation,
    is_tall,
    joined,
    symbols,
)

MAX_DEPTH = 100
_PAIRS = {"()", "[]", "{}", "||", "‖‖"}
_TABLE = re.compile(r"\\begin\{(matrix|aligned)\}((?:(?!\\begin\{\1\}).)*)\\end\{\1\}", re.S)
_BARS = str.maketrans("∣∥", "|‖")


class Unconvertible(Exception):
    """The message says what a formula holds that is not read."""


def scripted(base: str, below: str = "", above: str = "") -> str:
    base, below, above = base.strip(), below.strip(), above.strip()
    if is_relation(base):
        base = rf"\underset{{{below}}}{{{base}}}" if below else base
        return rf" \overset{{{above}}}{{{base}}} " if above else f" {base} "
    if above and not above.strip("'"):
        base, above = base + above, ""
    if degrees := re.fullmatch(r"\^\{(\\circ)\}", above):
        above = degrees[1]
    if (
        not base
        or (below and re.search(r"_\{[^{}]*\}$", base))
        or re.search(r"\^\{[^{}]*\}$", base)
    ):
        base = f"{{{base}}}"
    return base + f"_{{{below}}}" * bool(below) + f"^{{{above}}}" * bool(above)


def marked(base: str, mark: str, above: bool) -> str | None:
    """With an accent, a bar or a brace. None if `mark` is none of those."""
    command = BRACES.get(mark) or ACCENTS.get(mark)
    if command in (r"\bar", r"\overline"):
        command = command if above else r"\underline"
    elif not above and mark not in BRACES:
        return None
    return f"{command}{{{base}}}" if command else None


def stacked(base: str, below: str = "", above: str = "") -> str:
    """Set under or over: the limits of an operator, or a remark on a brace or a sign."""
    takes_limits = re.match(
        r"\s*\\(?:sum|prod|i+nt|oint|big|lim|max|min|sup|inf|arg|operatorname|\w+brace)", base
    )
    if takes_limits or is_relation(base.strip()):
        return scripted(base, below, above)
    base = rf"\underset{{{below}}}{{{base}}}" if below else base
    return rf"\overset{{{above}}}{{{base}}}" if above else base


def table(rows: Sequence[Sequence[str]], name: str = "matrix") -> str:
    body = r" \\ ".join(" & ".join(cell.strip() for cell in row) for row in rows)
    return rf"\begin{{{name}}} {body} \end{{{name}}}"


def fenced(opener: str, inside: str, closer: str) -> str:
    """Either bracket may be missing."""
    opener, closer = opener.translate(_BARS), closer.translate(_BARS)
    if found := _TABLE.fullmatch(inside.strip()):
        name = MATRICES[opener] if opener + closer in _PAIRS else None
        if name := "cases" if (opener, closer) == ("{", "") else name:
            return rf"\begin{{{name}}}{found[2]}\end{{{name}}}"
    if opener + closer == "()" and (pair := re.fullmatch(r"\\atop(\{.*\})", inside.strip(), re.S)):
        return rf"\binom{pair[1]}"
    if not (is_tall(inside) or opener + closer in ("||", "‖‖") or not (opener and closer)):
        return joined(symbols(opener), inside, symbols(closer))
    return joined(r"\left", symbols(opener) or ".", inside, r"\right", symbols(closer) or ".")


def fraction(top: str, bottom: str, has_bar: bool) -> str:
    """One with no bar is a binomial coefficient once it is in brackets, and is unread otherwise."""
    return (r"\frac" if has_bar else r"\atop") + f"{{{top.strip()}}}{{{bottom.strip()}}}"


def root(body: str, degree: str = "") -> str:
    return rf"\sqrt[{degree}]{{{body}}}" if degree.strip() else rf"\sqrt{{{body}}}"


def styled(latex: str, style: str) -> str:
    """`style` is one of MathML's variants, such as "bold-italic" or "double-struck"."""
    fonts = {"script": r"\mathcal", "fraktur": r"\mathfrak", "double-struck": r"\mathbb"}
    for word, command in {**fonts, "sans-serif": r"\mathsf", "bold": r"\boldsymbol"}.items():
        latex = f"{command}{{{latex}}}" if word in style else latex
    return rf"\mathrm{{{latex}}}" if style == "normal" and latex.isalpha() else latex
