"""Read one formula that stands on no page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from derive.algebra.assumptions import Assumptions
from derive.algebra.terms import Term
from derive.documents.model import Document, Maths
from derive.meaning.page import read_page
from derive.results import Code
from derive.source import Source, Span

__all__ = ["read_formula"]


def read_formula(
    latex: str, declarations: Sequence[str] = (), symbols: Iterable[Term] = ()
) -> tuple[tuple[Term, ...], Assumptions]:
    """The sides of an expression or relation, and what is assumed of its symbols.

    `symbols` keep their shapes. Raises ValueError if the formula or a declaration cannot be read.
    """
    block = Maths(latex, Span(Source("<formula>", latex), 0, len(latex)), display=True)
    page = read_page(Document("<formula>", (block,)), declarations=declarations, known=symbols)
    for notice in page.warnings:
        if notice.code is Code.BAD_DIRECTIVE:
            raise ValueError(f"cannot read `{notice.span.text}`: {notice.message}")
    if len(page.chains) != 1:
        raise ValueError(f"expected one formula, but `{latex[:80]}` holds {len(page.chains)}")
    chain = page.chains[0]
    terms = []
    for side in dict.fromkeys([chain.links[0].left, *(link.right for link in chain.links)]):
        if side.term is None:
            reason = side.problem.message if side.problem else "it has no meaning"
            raise ValueError(f"cannot read `{side.latex[:80] or latex[:80]}`: {reason}")
        terms.append(side.term)
    return tuple(terms), chain.assumptions
