"""Read a document into the claims that it makes."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.reading.candidates import notices
from derive.reading.candidates.alternatives import with_alternatives_joined
from derive.reading.candidates.comments import with_row_comments
from derive.reading.candidates.hypotheses import Conditions, Unread, Worded
from derive.reading.candidates.links import links_of
from derive.reading.candidates.omissions import formulas_left_out
from derive.reading.candidates.structures import structures
from derive.reading.candidates.unread_phrases import with_unread_phrases
from derive.reading.evidence import Evidence, Proposal, Strength, Testimony
from derive.reading.model import Chain, Equality, Link, Page, Relation
from derive.reading.notation.arrays import SCALAR
from derive.reading.notation.runs import Run
from derive.reading.prose import lexicon
from derive.reading.prose.contexts import own_evidence, readable
from derive.reading.prose.declarations import listed_length
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.notes import symbol_notes
from derive.reading.symbols.randomness import plain_name
from derive.reading.symbols.regions import Region, regions_of
from derive.reading.symbols.statements import Stretch
from derive.reading.symbols.suppositions import SupposedRanges
from derive.text.documents.model import Document

__all__ = ["read_page"]

_RANGES = {
    Trait.REAL,
    Trait.POSITIVE,
    Trait.NONNEGATIVE,
    Trait.NEGATIVE,
    Trait.NONZERO,
    Trait.INTEGER,
}
_INEQUALITIES = (Relation.LESS, Relation.AT_MOST, Relation.GREATER, Relation.AT_LEAST)


def read_page(
    document: Document,
    macros: str = "",
    declarations: Sequence[str] = (),
    known: Iterable[Term] = (),
) -> Page:
    """`macros` is LaTeX that defines commands, `declarations` are directives for the whole page,
    and the `known` symbols keep their shapes.
    """
    reading = DraftedPage(document, macros, declarations)
    suppositions = SupposedRanges(reading)
    conditions = Conditions(reading, suppositions.facts)
    regions = regions_of(reading, suppositions.facts, list(known))
    starts = [region.first for region in regions]
    runs = reading.text.runs
    chains: list[Chain] = []
    introduced, fixed = _introduced(reading), _subjects_of(lexicon.HOLDS_FIXED, reading)
    warnings, unstated = reading.warnings, [*conditions.unread, *structures(reading)]
    for run, unread in zip(runs, _in_force(unstated, len(runs)), strict=True):
        region = regions[bisect_right(starts, run.position) - 1]
        supposed, fresh = run in suppositions.supposed, frozenset(introduced[run.position])
        chain = _chain(run, reading, region, unread, supposed, fresh)
        chains.append(replace(chain, fixed=frozenset(fixed[run.position])))
        warnings += [notice for side in run.sides for notice in notices.round_brackets(side)]
    chains = with_row_comments(reading.text, with_unread_phrases(reading, chains))
    chains = with_alternatives_joined(chains, reading.text)
    instructed = [Worded(left, right, d.span, Stretch()) for left, right, d in suppositions.worded]
    worded = _equalities([*conditions.equalities, *instructed], regions, len(runs))
    return Page(
        reading.text,
        tuple(chains),
        tuple(equality for equality in worded if not _is_spelled_out(equality, chains)),
        frozenset(map(build.symbol, reading.usage.indices)),
        (*warnings, *formulas_left_out(reading.text.left_out)),
        symbol_notes(reading, regions),
        frozenset(_free(reading, regions[0])),
        prose=tuple(readable(each.text, each) for each in reading.text.sentences),
        habits=reading.usage.habits,
        headings={each.section: each.number for each in reading.text.sentences if each.level},
    )


def _free(reading: DraftedPage, region: Region) -> Iterator[Term]:
    """As in "let a and b be positive"."""
    for declaration, draft in reading.declared:
        said, words = declaration.description, reading.contexts.words.get(declaration.sentence, "")
        in_a_set = declaration.run is not None and said.kind == SCALAR
        ranged = (said.traits or in_a_set) and said.traits <= _RANGES and not said.roles
        if (
            ranged
            and lexicon.INTRODUCES.match(words)
            and (symbol := region.knowledge.symbol(draft))
        ):
            yield symbol


def _in_force(conditions: Sequence[Unread], count: int) -> Iterator[Iterable[Unread]]:
    """For each run in turn, the unread conditions that hold there."""
    waiting = sorted(conditions, key=lambda condition: -condition.scope.first)
    active: dict[tuple[frozenset[str], bool, Proposal], Unread] = {}
    for position in range(count):
        while waiting and waiting[-1].scope.first <= position:
            new = waiting.pop()
            key = new.names, new.inequalities_only, new.proposal
            active[key] = max(new, active.get(key, new), key=lambda condition: condition.scope.last)
        active = {key: held for key, held in active.items() if held.scope.last >= position}
        yield active.values()


def _chain(
    run: Run,
    reading: DraftedPage,
    region: Region,
    unread: Iterable[Unread],
    supposed: bool,
    introduced: frozenset[str],
) -> Chain:
    links = links_of(run, reading, region.shaper)
    formula = run.formula
    context = reading.contexts.of(formula)
    solved = reading.subjects(context.unknown) if context.unknown else []
    labels = [*formula.labels, *(label for sign in run.signs for label in sign.statement.labels)]
    labels += [label for sign in run.signs for label in sign.formula.labels]
    return Chain(
        tuple(links),
        region.knowledge.at(run.position),
        formula.display or any(sign.formula.display for sign in run.signs),
        reading.text.blocks[formula],
        context.sentence.section,
        _evidence(run, links, reading, unread, supposed),
        tuple(dict.fromkeys(labels)),
        context.cited,
        region.knowledge.typed(solved[0]) if len(solved) == 1 else None,
        context.lead_in,
        _special_case_end(run, links, reading),
        context.sentence.scope,
        context.sentence.number,
        introduced,
        remarks=" ".join(sign.statement.remark for sign in run.signs).strip(),
    )


def _evidence(
    run: Run, links: Sequence[Link], reading: DraftedPage, unread: Iterable[Unread], supposed: bool
) -> Testimony:
    found, own = reading.contexts.of(run.formula).evidence, own_evidence(run)
    if own.hints(Proposal.EXPLANATION, Proposal.QUALIFIER):
        found = found.without(
            Proposal.GOAL, Proposal.IDENTITY, Proposal.CONSEQUENCE, Proposal.UP_TO_CONSTANT
        )
    found, span = found + own, links[0].span
    is_law = links[0].relation is Relation.DISTRIBUTED
    if supposed and not is_law:
        found += [Evidence(span, Proposal.CONSTRAINT)]
    ends = links[0].left, links[-1].right
    ranging = any(side.term and side.term.op is Op.TUPLE for side in ends)
    aside = (run.is_aside or not run.formula.display) and (
        supposed or links[0].relation is Relation.OTHER
    )
    if ranging or listed_length(run) or (aside and not is_law):
        found += [Evidence(span, Proposal.QUALIFIER)]
    names = {plain_name(s) for draft in reading.drafts(run) if draft for s in draft.symbols}
    ordered = any(link.relation in _INEQUALITIES for link in links)
    return found + (
        Evidence(span, condition.proposal, Strength.HINTED, condition.names)
        for condition in unread
        if (not condition.names or condition.names & names)
        and ordered >= condition.inequalities_only
    )


def _introduced(reading: DraftedPage) -> dict[int, set[str]]:
    """The names that "let x be ..." or "for any x" takes up, by the position of the next run."""
    found = _subjects_of(lexicon.CHOOSES, reading)
    for declaration, draft in reading.declared:
        words = reading.contexts.words.get(declaration.sentence, "")
        if draft.op is Op.SYMBOL and lexicon.INTRODUCES.search(words.partition("@")[0]):
            found[declaration.sentence.first].add(draft.data)
    return found


def _subjects_of(phrase: re.Pattern[str], reading: DraftedPage) -> dict[int, set[str]]:
    found: dict[int, set[str]] = defaultdict(set)
    for sentence, words in reading.contexts.words.items():
        for match in phrase.finditer(words):
            for formula in sentence.formulas_in(words, match.span("subject")):
                found[sentence.first].update(str(each.data) for each in reading.subjects(formula))
    return found


def _special_case_end(run: Run, links: Sequence[Link], reading: DraftedPage) -> int | None:
    """`σ_1 = σ_2`, `a = 0` or `Σ = σ² I` lasts until its case is closed."""
    left, right = links[0].left.term, links[-1].right.term
    if not left or not right or left.op is not Op.SYMBOL or links[0].relation is not Relation.EQUAL:
        return None
    simple = right.op in (Op.SYMBOL, Op.NUMBER) or (
        right.op is not Op.ADD and right.has(Op.IDENTITY)
    )
    contexts = reading.contexts
    context = contexts.of(run.formula)
    if not run.formula.display and lexicon.NOT_SUPPOSED.search(context.words):
        return run.position
    return contexts.special_case_end(context.sentence) if simple else None


def _equalities(
    worded: Sequence[Worded], regions: Sequence[Region], count: int
) -> Iterator[Equality]:
    ends = [*(region.first - 1 for region in regions[1:]), count - 1]
    for region, end in zip(regions, ends, strict=True):
        for equality in worded:
            first, last = max(equality.scope.first, region.first), min(equality.scope.last, end)
            if first <= last:
                left, right = map(region.knowledge.typed, (equality.left, equality.right))
                if left and right and left.shape == right.shape and left != right:
                    yield Equality(left, right, equality.span, first, last)


def _is_spelled_out(equality: Equality, chains: Sequence[Chain]) -> bool:
    """Whether "equal means" is followed at once by `μ_1 = μ_2`, which is then no step."""
    return any(
        link.relation is Relation.EQUAL
        and not chain.display
        and {link.left.term, link.right.term} == {equality.left, equality.right}
        for chain in chains[equality.first : equality.first + 1]
        for link in chain.links
    )
