"""Read one formula that stands on no page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.terms import Term
from derive.reading.candidates.page import read_page
from derive.reading.model import Relation
from derive.text.documents.model import Document, Maths
from derive.text.results import Code
from derive.text.source import Source, Span

__all__ = ["read_formula"]

_COMPARISONS = frozenset(map(Relation, "=<≤>≥≠"))


def read_formula(
    latex: str, declarations: Sequence[str] = (), symbols: Iterable[Term] = ()
) -> tuple[tuple[Term, ...], Assumptions]:
    """An expression or the sides of an equation, and what is assumed of their symbols.

    An inequality comes back as one RELATION term.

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
    for link in chain.links:
        if link.caveat:
            raise ValueError(f"cannot read `{latex[:80]}`: {link.caveat.problem.message}")
    terms = []
    for side in dict.fromkeys([chain.links[0].left, *(link.right for link in chain.links)]):
        if side.term is None:
            reason = side.problem.message if side.problem else "it has no meaning"
            raise ValueError(f"cannot read `{side.latex[:80] or latex[:80]}`: {reason}")
        terms.append(side.term)
    relations = [link.relation for link in chain.links]
    if len(terms) == 1 or set(relations) <= {Relation.EQUAL, Relation.DEFINED}:
        return tuple(terms), chain.assumptions
    if not set(relations) <= _COMPARISONS:
        raise ValueError(f"`{latex[:80]}` is neither an equation nor an inequality")
    pairs = [
        build.relation(r.value, a, b) for r, a, b in zip(relations, terms, terms[1:], strict=False)
    ]
    return (build.relation("and", *pairs) if pairs[1:] else pairs[0],), chain.assumptions
