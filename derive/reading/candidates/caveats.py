"""What keeps a link that has terms from being read in full."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op
from derive.reading.model import Caveat, Link, Problem
from derive.reading.notation.conventions import FAMILIES, OPTIMA
from derive.reading.notation.objects import unmodelled_in
from derive.reading.notation.runs import Expression, RelationSign, Run
from derive.reading.notation.spelling import spell, unscripted
from derive.text.latex.dirac import BRA, KET
from derive.text.latex.tokens import extent, render
from derive.text.latex.vocabulary import LETTERS
from derive.text.results import Code
from derive.text.source import Span

UNMODELLED = "it has an operator or another object whose laws derive does not know"


def with_caveat(link: Link, run: Run, at: int) -> Link:
    caveat = _caveat(link, run, at)
    return replace(link, caveat=caveat) if caveat else link


def _caveat(link: Link, run: Run, at: int) -> Caveat | None:
    sides = run.sides[at : at + 2]
    sources: list[Run | RelationSign] = [run, *run.signs[max(at - 1, 0) : at + 1]]
    for source in sources:
        statement = source.statement
        for loose, end in ((statement.loose, -1), (statement.loose_before, 0)):
            if loose and any(side.tokens is statement.sides[end] for side in sides):
                message = f"it is not clear whether `{render(loose)[:60]}` belongs to this step"
                span = Span(source.formula.span.source, *extent(loose))
                return Caveat(Problem(Code.AMBIGUOUS, message, span), confirms=False)
    for side in reversed(sides):
        if side.guess and (error := side.error):
            span = Span(side.span.source, error.start, error.end)
            return Caveat(Problem(error.code, error.message, span), states=False)
    if len({*filter(None, map(_domains, sides))}) > 1:
        message = "its maxima or minima are over different sets, which are not compared"
        return Caveat(Problem(Code.UNSUPPORTED, message, link.span), confirms=False)
    if _differ_in_dimension(sides):
        message = "one normal law is given two dimensions"
        return Caveat(Problem(Code.AMBIGUOUS, message, link.span), confirms=False)
    if run.signs and run.signs[at].is_adrift:
        message = "it opens with a sign, and may not continue the formula before it"
        return Caveat(Problem(Code.AMBIGUOUS, message, link.sign))
    terms = [side.term for side in (link.left, link.right) if side.term]
    if len({term.shape for term in terms}) > 1 and any(term.op is Op.DIAGONAL for term in terms):
        message = "`diag` of a matrix may be a vector, or the matrix with only its diagonal"
        return Caveat(Problem(Code.AMBIGUOUS, message, link.span))
    if link.caveat is None and unmodelled_in(build.group(*terms)):
        # A later sign is a claim, and so is one with the same letters on both sides.
        left, right = map(_letters, (sides[0], sides[-1]))
        is_claim = bool(at or (run.signs and left and left == right))
        return Caveat(Problem(Code.UNSUPPORTED, UNMODELLED, link.span), states=not is_claim)
    return None


def _domains(side: Expression) -> frozenset[str]:
    """The A of `\\max_{x \\in A}`, which its term does not hold."""
    if side.tree is None or not any(token.text == r"\in" for token in side.tokens):
        return frozenset()
    scripted = (unscripted(node) for node in side.tree.walk())
    ranges = (lower.core.children for base, lower, _ in scripted if lower and base.text in OPTIMA)
    return frozenset(
        parts[2].latex.replace(" ", "") for parts in ranges if parts[2:] and parts[1].text == r"\in"
    )


def _differ_in_dimension(sides: Sequence[Expression]) -> bool:
    """The d of `N_d(\\mu, \\Sigma)` is not in its term, since μ has that length."""
    dimensions: dict[str, set[str]] = defaultdict(set)
    for side in sides:
        if side.tree is None or not any(token.text == "N" for token in side.tokens):
            continue
        for name, bracket in (pair for part in side.tree.walk() for pair in pairwise(part.factors)):
            head = spell(name)
            if head and head.lowers and FAMILIES.get(head.stem) and bracket.latex.count(","):
                dimensions[bracket.latex.replace(" ", "")].add(head.lowers[0].core.latex)
    return any(len(written) > 1 for written in dimensions.values())


def _letters(side: Expression) -> set[str]:
    texts = (token.note if token.text in (BRA, KET) else token.text for token in side.tokens)
    return {text.strip() for text in texts if text.strip().isalpha() or text in LETTERS}
