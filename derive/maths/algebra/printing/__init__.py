"""Terms as text, in the order in which they were written."""

from __future__ import annotations

from derive.maths.algebra.printing.tex import LatexPrinter, Style
from derive.maths.algebra.printing.text import PlainPrinter
from derive.maths.algebra.terms import Term

__all__ = ["Style", "latex", "plain"]


def latex(term: Term, style: Style | None = None) -> str:
    return LatexPrinter(term, style or Style()).text(term)


def plain(term: Term) -> str:
    """Short Unicode text for messages, such as `σ₂²`."""
    return PlainPrinter(term).text(term)
