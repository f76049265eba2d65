"""Make the sides and links of a run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.candidates.caveats import UNMODELLED, with_caveat
from derive.reading.candidates.congruences import reduced
from derive.reading.candidates.integrating_factors import by_exponents
from derive.reading.candidates.measures import converted
from derive.reading.model import Caveat, EditKind, Link, Problem, Relation, Side, no_edits
from derive.reading.notation.objects import unmodelled_in
from derive.reading.notation.runs import Expression, RelationSign, Run
from derive.reading.notation.spelling import BOLD, bracket_of, spell
from derive.reading.prose.contexts import references
from derive.reading.repair.edits import edits_of
from derive.reading.symbols.dimensions import is_anonymous
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.kinds import key_of
from derive.reading.symbols.regions import local_shaper
from derive.reading.symbols.reused import shaper_of_numbers
from derive.reading.symbols.shaping import Misfit, Shaper
from derive.text.latex.errors import Unreadable
from derive.text.latex.plain import EXPONENT
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code
from derive.text.source import Span

MOST_READINGS = 12
_MOST_EDITS = 100
_RELATIONS = {
    "=": Relation.EQUAL,
    ":=": Relation.DEFINED,
    "=:": Relation.DEFINED,
    r"\equiv": Relation.EQUAL,
    r"\approx": Relation.APPROXIMATE,
    r"\propto": Relation.PROPORTIONAL,
    "<": Relation.LESS,
    r"\le": Relation.AT_MOST,
    ">": Relation.GREATER,
    r"\ge": Relation.AT_LEAST,
    r"\gtrless": Relation.GREATER,  # a decision rule, read by its upper sign
    r"\lessgtr": Relation.LESS,
    r"\ne": Relation.UNEQUAL,
    r"\sim": Relation.DISTRIBUTED,
    r"\gets": Relation.ASSIGNED,
}
_IN_NUMBERS = "its letters fit only as numbers, though the page makes a vector of one of them"
_DEFINING = ("def", r"\Delta", r"\triangle")


def links_of(run: Run, reading: DraftedPage, shaper: Shaper) -> list[Link]:
    terms = [_term(side, reading, shaper) for side in run.sides]
    if _misfits(run, terms, reading) and not _clashes_in_declared_shapes(terms, shaper):
        local = local_shaper(reading, run, shaper.reading)
        own = [_term(side, reading, local) for side in run.sides]
        if _misfits(run, own, reading) < _misfits(run, terms, reading) and _may_be_reread(terms):
            terms, shaper = own, local
    in_numbers = _in_numbers(run, terms, reading, shaper)
    if in_numbers:
        terms, shaper = [_term(side, reading, in_numbers) for side in run.sides], in_numbers
    sides = []
    for at, (side, term) in enumerate(zip(run.sides, terms, strict=True)):
        near = [t for t in terms[max(at - 1, 0) : at + 2] if isinstance(t, Term) and t.shape]
        sized = all(
            sign.token.text in ("=", r"\approx", r"\ne")
            for sign in run.signs[max(at - 1, 0) : at + 1]
        )
        finish = partial(_with_size, near[0] if near and sized else None)
        drafted = reading.sides[side]
        neighbours = run.sides[max(at - 1, 0) : at + 2]
        edits = partial(edits_of, side, neighbours, reading.drafter, shaper, finish)
        sides.append(
            Side(
                side.span,
                side.latex,
                side.expanded,
                finish(term) if isinstance(term, Term) else None,
                term if isinstance(term, Problem) else None,
                _last_digit(side),
                edits if drafted.draft and drafted.edited else no_edits,
            )
        )
    if not run.signs:
        alone = Link(Relation.OTHER, sides[0], sides[0], sides[0].span, sides[0].span)
        return [with_caveat(alone, run, 0)]
    links = [
        Link(
            _relation(sign, run.sides[at], sides[at + 1]),
            sides[at],
            sides[at + 1],
            _span(sign, *run.sides[at : at + 2]),
            Span(sign.formula.span.source, sign.token.start, sign.token.end),
            _cited(sign),
            partial(_other_readings, run.sides[at : at + 2], sides[at : at + 2], reading, shaper),
            expanded_sign=_expanded(sign),
        )
        for at, sign in enumerate(run.signs)
    ]
    for at, link in enumerate(links):
        link = reduced(converted(link, run, at, reading, shaper), run, at, reading, shaper)
        if in_numbers and not link.caveat:
            link = replace(link, caveat=Caveat(Problem(Code.AMBIGUOUS, _IN_NUMBERS, link.span)))
        links[at] = with_caveat(by_exponents(link, opens=not at), run, at)
    return links


def _in_numbers(
    run: Run, terms: Sequence[Term | Problem], reading: DraftedPage, shaper: Shaper
) -> Shaper | None:
    """A shaper that takes the vectors for numbers, if the run fits only so."""
    problems = [term for term in terms if isinstance(term, Problem)]
    if not problems or not all(reading.drafts(run)) or any(each.firm for each in problems):
        return None
    plain = shaper_of_numbers(reading, run, shaper)
    fits = plain and all(isinstance(_term(side, reading, plain), Term) for side in run.sides)
    return plain if fits else None


def _clashes_in_declared_shapes(terms: Sequence[Term | Problem], shaper: Shaper) -> bool:
    declared = {key.name.removeprefix(BOLD) for key in shaper.reading.declared}
    clashes = (term for term in terms if isinstance(term, Problem) and term.arrays)
    return any(clash.firm or clash.arrays <= declared for clash in clashes)


def _misfits(run: Run, terms: Sequence[Term | Problem], reading: DraftedPage) -> int:
    drafts = reading.drafts(run)
    inside = sum(bool(d) and isinstance(t, Problem) for d, t in zip(drafts, terms, strict=True))
    return inside + sum(
        isinstance(left, Term) and isinstance(right, Term) and _differ_in_shape(left, right)
        for sign, left, right in zip(run.signs, terms, terms[1:], strict=False)
        if sign.token.text in ("=", r"\approx")
    )


def _differ_in_shape(left: Term, right: Term) -> bool:
    turned = left.shape == build.transpose(right).shape
    return left.shape != right.shape and not turned and build.ZERO not in (left, right)


def _may_be_reread(terms: Sequence[Term | Problem]) -> bool:
    """Sizes that the page names are its own word. Figures and unnamed sizes were inferred."""
    sizes = (size for term in terms if isinstance(term, Term) for size in term.shape or ())
    return all(size.op is not Op.SYMBOL or is_anonymous(size) for size in sizes)


def _with_size(neighbour: Term | None, term: Term) -> Term:
    """A bare 0 has the shape of the other side."""
    return build.filled(0, neighbour.shape) if neighbour and term == build.ZERO else term


def _term(side: Expression, reading: DraftedPage, shaper: Shaper) -> Term | Problem:
    drafted, source = reading.sides[side], side.span.source
    if drafted.draft is None:
        assert drafted.error is not None
        error = drafted.error
        return Problem(error.code, error.message, Span(source, error.start, error.end))
    try:
        return shaper.term(drafted.draft)
    except Misfit as misfit:
        if unread := side.error:
            return Problem(unread.code, unread.message, Span(source, unread.start, unread.end))
        if unmodelled_in(drafted.draft):
            return Problem(Code.UNSUPPORTED, UNMODELLED, side.span)
        assert side.tree is not None
        known = reading.drafter.known
        around = [
            n for n in side.tree.walk() if n in known and misfit.draft in (known[n], *known[n].args)
        ]
        span = Span(source, *around[-1].extent) if around else side.span
        if not misfit.clash:
            return Problem(Code.UNSUPPORTED, str(misfit), span)
        firm = misfit.firm and (misfit.stated or _is_mendable(side, reading, shaper))
        return Problem(Code.SHAPE_CLASH, str(misfit), span, firm, misfit.arrays)


def _is_mendable(side: Expression, reading: DraftedPage, shaper: Shaper) -> bool:
    """A clash that no one edit mends suggests letters used in another sense, not a slip."""
    kinds = EditKind.TRANSPOSE, EditKind.ORDER
    edits = edits_of(side, (), reading.drafter, shaper, lambda term: term, kinds)
    return any(edit.term() for edit in islice(edits, _MOST_EDITS))


def _last_digit(side: Expression) -> Fraction | None:
    if side.tree is None or not any(token.text in (".", r"\%", EXPONENT) for token in side.tokens):
        return None
    nodes = list(side.tree.walk())
    percentages = {n.children[0] for n in nodes if n.kind is NodeKind.POSTFIX and n.text == r"\%"}
    places = [
        _places(node) + 2 * (node in percentages)
        for node in nodes
        if node.kind is NodeKind.NUMBER and ("." in node.text or node in percentages)
    ]
    return Fraction(10) ** -min(places) if places else None


def _places(number: Node) -> int:
    """The last digit of `0.666\\dots` is cut off, and not rounded."""
    digits, _, exponent = number.text.partition("e")
    is_cut = number.tokens[number.last - 1].text == r"\dots"
    return len(digits.partition(".")[2]) - int(exponent or 0) - is_cut


def _relation(sign: RelationSign, left: Expression, right: Side) -> Relation:
    text, note = sign.token.text, sign.token.note
    relation = _RELATIONS.get(text, Relation.OTHER)
    if text in (r"\to", r"\sim") and _is_table(left) and right.term and right.term.op is Op.MATRIX:
        return Relation.REDUCED
    if relation is Relation.DISTRIBUTED and right.term and right.term.op is Op.DENSITY:
        return Relation.EQUAL
    if relation is not Relation.EQUAL or references(note):
        return relation
    if any(word in note for word in _DEFINING):
        return Relation.DEFINED
    if note.replace(r"\mathrm", "").replace(r"\text", "").replace(r"\mathcal", "").strip("{} ") in (
        "d",
        "D",
    ):
        return Relation.OTHER
    factors = left.tree.factors if left.tree and text == r"\equiv" else ()
    named = (
        factors and spell(factors[0]) and all(map(bracket_of, factors[1:2])) and len(factors) < 3
    )
    return Relation.DEFINED if named else relation


def _is_table(side: Expression) -> bool:
    return any(token.text == r"\begin" for token in side.tokens[:2])


def _expanded(sign: RelationSign) -> str:
    """The sign as LaTeX, where the source holds a macro or part of an HTML entity instead."""
    token = sign.token
    typed = " ".join(sign.formula.span.source.text[token.start : token.end].split())
    if token.raw in typed and not token.from_macro:
        return typed
    return rf"\overset{{{token.note}}}{{{token.text}}}" if token.note else token.text


def _cited(sign: RelationSign) -> tuple[str, ...]:
    statement = sign.statement
    beside = statement.remark if sign.token is statement.signs[-1] else ""
    ahead = statement.lead if sign.token is statement.signs[0] else ""
    return references(f"{sign.token.note} {beside} {ahead}")


def _span(sign: RelationSign, left: Expression, right: Expression) -> Span:
    """From the left side if it opens this row, and otherwise from the sign."""
    token, source = sign.token, sign.formula.span.source
    start = token.start
    if (
        left.tokens is sign.statement.sides[0]
        and left.tokens
        and left.tokens[0].row == token.row
        and "\n" not in source.text[left.span.end : token.start]
    ):
        start = min(start, left.span.start)
    return Span(source, start, max(token.end, right.span.end))


def _other_readings(
    written: Sequence[Expression], sides: Sequence[Side], reading: DraftedPage, shaper: Shaper
) -> Iterator[tuple[str, Term, Term]]:
    drafted = [reading.sides[side] for side in written]
    drafts = [side.draft for side in drafted if side.draft]
    if len(drafts) < 2:
        return
    choices = drafted[0].choices | drafted[1].choices
    options = [(text, choice, shaper.branch()) for choice, text in choices.items()][:MOST_READINGS]
    keys = {key_of(symbol) for draft in drafts for symbol in draft.symbols}
    if keys & shaper.reading.guessed:
        plain = Shaper(shaper.reading, shaper.dimensions, shaper.reading.guessed)
        options.append(("its plain letters as scalars", None, plain))
    seen = {(sides[0].term, sides[1].term)}
    for text, choice, own in options:
        drafter = reading.drafter.branch(choice)
        try:
            left, right = (
                own.term(drafter.term(side.tree) if side.tree and how.edited else draft)
                for side, how, draft in zip(written, drafted, drafts, strict=True)
            )
        except (Unreadable, Misfit):
            continue
        pair = _with_size(right, left), _with_size(left, right)
        if (pair not in seen and left.shape == right.shape) or (
            build.ZERO in (left, right) and pair not in seen
        ):
            seen.add(pair)
            yield text, *pair
