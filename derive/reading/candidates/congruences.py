"""A congruence, as an equation between remainders."""

from __future__ import annotations

from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.model import Link, Problem, Relation, no_edits, no_readings
from derive.reading.notation.objects import particular
from derive.reading.notation.remainders import remainder
from derive.reading.notation.runs import Run
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.shaping import Misfit, Shaper
from derive.text.latex.errors import Unreadable
from derive.text.latex.parser import parse
from derive.text.latex.tokens import render
from derive.text.results import Code


def reduced(link: Link, run: Run, at: int, reading: DraftedPage, shaper: Shaper) -> Link:
    """A modulus holds for its own row, and for each `\\equiv` of the chain that has none."""
    sign = run.signs[at]
    written = sign.statement.modulus
    if not written and sign.token.text == r"\equiv":
        written = next(filter(None, (each.statement.modulus for each in run.signs)), [])
    left, right = link.left.term, link.right.term
    if not (written and left and right) or sign.token.text not in ("=", r"\equiv", r"\ne"):
        return link
    try:
        modulus = shaper.branch().term(reading.drafter.branch().term(parse(written)))
    except (Unreadable, Misfit):
        problem = Problem(Code.UNSUPPORTED, "this modulus is not read", link.right.span)
        return replace(link, right=replace(link.right, term=None, problem=problem))
    said = rf" \pmod{{{render(written).strip('{}')}}}"
    shown = replace(link.right, latex=link.right.latex + said, expanded=link.right.expanded + said)
    link = replace(link, right=shown)

    def left_over(term: Term) -> Term:
        return particular(remainder(term, modulus, exact=not build.group(left, right).symbols))

    if sign.token.text == "=" and left.op is Op.SYMBOL and not at:  # `r = a \pmod n` names r
        return replace(link, right=link.right.through(left_over))

    return replace(
        link,
        relation=Relation.EQUAL if link.relation is Relation.DEFINED else link.relation,
        left=replace(link.left, term=left_over(left), edits=no_edits),
        right=replace(link.right, term=left_over(right), edits=no_edits),
        other_readings=no_readings,
    )
