"""The rows that a `derive: verify` comment makes explicit claims."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derive.judging.explicit_rows import UnreadableGiven, decide_row, holds, on_row
from derive.maths.algebra import build
from derive.maths.algebra.printing import latex, plain
from derive.maths.algebra.terms import Op, Term
from derive.reading.facts.fact import can_define
from derive.reading.facts.reach import is_left_behind
from derive.reading.model import Chain, Link, Page, Relation
from derive.reading.prose.verify_comments import VerifyComment, read_verify_comment
from derive.text.results import Code, Notice, Step, Verdict
from derive.text.source import Replacement, Span

LOOK_BACK = 300  # chains
MOST_CONSTRAINTS = 4
_EQUALITIES = (Relation.EQUAL, Relation.DEFINED)


def with_required_rows(
    page: Page, steps: Sequence[Step], warnings: Sequence[Notice]
) -> tuple[list[Step], list[Notice]]:
    comments = [comment for comment, _ in page.text.row_comments if not comment.is_exemption]
    if not comments:
        return list(steps), list(warnings)
    by_span = {step.span: step for step in steps}
    doubts = {warning.span: warning for warning in warnings if warning.is_doubt}
    rows = [
        _Row(page, position, link, by_span)
        for position, chain in enumerate(page.chains)
        for link in chain.links
        if link.verify and link.span in by_span
    ]
    # Of several rows under one comment, those that only introduce a name claim nothing.
    claiming = {comment for row in rows if not row.introduces_a_name for comment in row.link.verify}
    decided = {
        row.link.span: replace(_with_suggestion(row.decide(), doubts), required=True)
        for row in rows
        if not (row.introduces_a_name and claiming.issuperset(row.link.verify))
    }
    used = {comment for row in rows for comment in row.link.verify}
    idle = [
        Step(comment.span, Verdict.UNCHECKED, Code.SYNTAX, "no row follows it", required=True)
        for comment in comments
        if comment not in used
    ]
    settled = {span for span, step in decided.items() if step.verdict is not Verdict.UNCHECKED}
    return (
        [*(decided.get(step.span, step) for step in steps), *idle],
        [each for each in warnings if not (each.is_doubt and each.span in settled)],
    )


class _Row:
    def __init__(self, page: Page, position: int, link: Link, steps: Mapping[Span, Step]) -> None:
        self.page, self.position, self.link, self.steps = page, position, link, steps
        self.chain, self.step = page.chains[position], steps[link.span]

    @property
    def introduces_a_name(self) -> bool:
        left = self.link.left.term
        return (
            self.link is self.chain.links[0]
            and self.step.verdict is Verdict.GIVEN
            and _defines(self.chain)
            and not any(
                _name(chain.links[0].left.term) == _name(left) for chain in self._in_scope()
            )
            and not any(_is_spoken_of(self.link.left.expanded, x.text) for x in self.link.verify)
        )

    def decide(self) -> Step:
        try:
            said = [read_verify_comment(comment.text) for comment in self.link.verify]
            comment = VerifyComment(
                next((each.that for each in said if each.that), ""),
                tuple(text for each in said for text in each.given),
                tuple(label for each in said for label in each.labels),
            )
            cited = [self._labelled(label) for label in comment.labels]
            return self._decide(comment, cited)
        except (ValueError, UnreadableGiven) as error:
            return self._unchecked(Code.SYNTAX, f"its `verify` comment cannot be used: {error}")

    def _decide(self, comment: VerifyComment, cited: Sequence[Chain]) -> Step:
        if comment.is_bare and (holds(self.step) or self.step.verdict is Verdict.WRONG):
            return self.step
        if comment.is_bare and self.introduces_a_name and self.link.left.term:
            return self._unchecked(
                Code.OUTSIDE_FACT, f"nothing in scope says what {plain(self.link.left.term)} is"
            )
        stated = self._under(comment, cited)
        if holds(stated):
            return stated
        facts = [chain for chain in self._facts(comment, cited) if chain not in cited]
        fuller = self._under(comment, [*cited, *facts]) if facts else stated
        if fuller.verdict is not Verdict.UNCHECKED:
            return fuller
        if stated.verdict is Verdict.WRONG and not comment.is_bare:
            return stated
        return self.step if holds(self.step) and not comment.that else fuller

    def _under(self, comment: VerifyComment, facts: Sequence[Chain]) -> Step:
        terms = [side.term for side in (self.link.left, self.link.right) if side.term]
        decided = decide_row(
            comment.that or self.step.latex,
            [*comment.given, *map(_as_hypothesis, facts)],
            self.page.text.macros,
            known=build.group(*terms, *(term for fact in facts for term in _ends(fact))).symbols,
            assumptions=self.chain.assumptions,
            repair=True,
        )
        step = replace(on_row(decided, self.step), uses=tuple(x.links[0].span for x in facts))
        return step if comment.that else replace(step, edits=self._edits(step))

    def _edits(self, step: Step) -> tuple[Replacement, ...]:
        """A fix that leaves the left side alone can be made in the note."""
        right, opening = self.link.right, self.step.latex.removesuffix(self.link.right.expanded)
        if step.fix and step.fix.startswith(opening) and right.latex == right.expanded:
            return (Replacement(right.span, step.fix.removeprefix(opening)),)
        return ()

    def _unchecked(self, code: Code, message: str) -> Step:
        return on_row(Step(self.step.span, Verdict.UNCHECKED, code, message), self.step)

    def _labelled(self, label: str) -> Chain:
        for chain in (*self.page.chains, *self.page.elsewhere):
            if label in chain.labels and chain is not self.chain:
                return chain
        raise ValueError(f"no other equation has the label `{label}`")

    def _in_scope(self) -> Iterator[Chain]:
        """The equations of a "where …" after the row, then those before it, nearest first."""
        chains, at = self.page.chains, self.position
        after = [x for x in chains[at + 1 : at + 9] if not x.display and _defines(x)]
        before = reversed(chains[max(at - LOOK_BACK, 0) : at])
        for chain in (*(x for x in after if x.sentence == self.chain.sentence), *before):
            steps = [self.steps.get(link.span) for link in chain.links]
            is_equation = all(link.relation in _EQUALITIES for link in chain.links)
            stands = all(x and x.verdict is not Verdict.WRONG and not x.inherits for x in steps)
            is_gone = is_left_behind(chain, self.chain) or any(x.exempt for x in chain.links)
            if is_equation and stands and len(_ends(chain)) == 2 and not is_gone:
                yield chain

    def _facts(self, comment: VerifyComment, cited: Sequence[Chain]) -> list[Chain]:
        """The latest definition of each name that the row leads to, and the nearest constraints."""
        definitions: dict[object, Chain] = {}
        constraints = []
        for chain in self._in_scope():
            if not _defines(chain):
                constraints.append(chain)
            elif not any(_is_spoken_of(chain.links[0].left.expanded, x) for x in comment.given):
                definitions.setdefault(_name(chain.links[0].left.term), chain)
        ends = [side.term for side in (self.link.left, self.link.right) if side.term]
        ends += [term for chain in cited for term in _ends(chain)]
        letters, facts = _letters(*ends), list[Chain]()
        while more := [
            chain
            for chain in definitions.values()
            if chain not in facts and _head(_ends(chain)[0]) <= letters
        ]:
            facts += more
            letters |= _letters(*(term for chain in more for term in _ends(chain)))
        near = [chain for chain in constraints if set() < _letters(*_ends(chain)) <= letters]
        return facts + near[:MOST_CONSTRAINTS]


def _ends(chain: Chain) -> list[Term]:
    return [side.term for side in (chain.links[0].left, chain.links[0].right) if side.term]


def _defines(chain: Chain) -> bool:
    first = chain.links[0]
    return first.relation in _EQUALITIES and can_define(first.left.term, first.right.term)


def _name(term: Term | None) -> object:
    return term.args[0] if term and term.op is Op.CALL and _is_general(term) else term


def _is_general(call: Term) -> bool:
    return all(argument.op is Op.SYMBOL for argument in call.args[1:])


def _head(name: Term) -> set[object]:
    return {name.data} if name.op is Op.SYMBOL else _letters(*name.args[:1] or (name,))


def _letters(*terms: Term) -> set[object]:
    return {symbol.data for term in terms for symbol in term.symbols}


def _is_spoken_of(name: str, words: str) -> bool:
    """Whether the words of a comment give the name a value, or cite what may."""
    bare = "".join(words.replace("$", " ").split())
    return "using" in words or any(
        part.removeprefix("verify").removeprefix("given").startswith("".join(name.split()) + "=")
        for part in bare.replace(",", ";").replace("and", ";").split(";")
    )


def _as_hypothesis(chain: Chain) -> str:
    first = chain.links[0]
    sign = "=" if first.relation in _EQUALITIES else first.expanded_sign
    is_labelled_result = chain.labels and not _defines(chain)
    last = (
        chain.links[-1]
        if is_labelled_result and len({x.relation for x in chain.links}) == 1
        else first
    )
    text, left = f"${first.left.expanded} {sign} {last.right.expanded}$", first.left.term
    if left and left.op is Op.CALL and _is_general(left):
        return f"{text} for all ${', '.join(map(latex, left.args[1:]))}$"
    return text


def _with_suggestion(step: Step, doubts: Mapping[Span, Notice]) -> Step:
    """A doubt's repair was found in the author's own notation."""
    doubt = doubts.get(step.span)
    if step.verdict is not Verdict.WRONG or not doubt or not doubt.fix or step.fix:
        return step
    return replace(step, fix=doubt.fix, edits=doubt.suggestion, fault=doubt.fault)
