"""Deciding each sign of one chain, and passing the blame for a slip down it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from derive.judging.caveats import within_caveats
from derive.judging.checks.comparisons import in_either_layout
from derive.judging.checks.obligations import PREMISE, Case, definition_of
from derive.judging.checks.outcomes import Holds, Met, Open, Outcome, Refuted
from derive.judging.checks.shapes import decide_clash
from derive.judging.consulting import by_normalising, with_laws
from derive.judging.decision import Decision, inherited
from derive.judging.library.matcher import LibraryMatcher
from derive.judging.memory import Memory
from derive.judging.oversized import obligations
from derive.judging.suspects import Examiner
from derive.judging.verdict import Ruling, confirmation, rule, unconfirmed
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.growth import orders_in
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op
from derive.reading.candidates.first_signs import FirstSign
from derive.reading.candidates.later_signs import readings_of_later_sign
from derive.reading.candidates.roles import Cue, Reading, Role, cues
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import can_define, is_quantity
from derive.reading.facts.notebook import Notebook
from derive.reading.facts.rows import EQUALITIES, ORDERS
from derive.reading.model import Link, Relation, Side
from derive.text.backstop import OUT_OF_MEMORY, limited
from derive.text.results import Code

_COMPARED = EQUALITIES | ORDERS | {Relation.APPROXIMATE, Relation.PROPORTIONAL}


def _arrays(link: Link) -> set[str]:
    sides = link.left, link.right
    clashing = {name for side in sides if side.problem for name in side.problem.arrays}
    symbols = build.group(*(side.term for side in sides if side.term)).symbols
    return clashing | {symbol.data for symbol in symbols if symbol.shape}


def _are_like_tables(link: Link) -> bool:
    left, right = link.left.term, link.right.term
    return bool(left and right and left.op is right.op is Op.MATRIX and left.data == right.data)


def _is_taken_on_trust(outcome: Outcome) -> bool:
    return isinstance(outcome, Met) or outcome.code in (Code.OUTSIDE_FACT, Code.UNSUPPORTED)


class ChainJudge:
    """`settled` are links whose ruling is known already."""

    def __init__(
        self,
        position: int,
        notebook: Notebook,
        settled: Mapping[Link, Ruling],
        library: LibraryMatcher,
        memory: Memory | None,
    ) -> None:
        self.position = position
        self.chain = notebook.page.chains[position]
        self.notebook = notebook
        self.settled = settled
        self.library = library
        self.memory = memory
        self.decisions: list[Decision] = []
        self._last_good: Side | None = None  # the side before one that may hold a slip

    def decide(self) -> list[Decision]:
        for link in self.chain.links:
            decision = self._guarded(link)
            if not self.decisions and _is_taken_on_trust(decision.outcome):
                decision = self._with_known_result(decision)
            decision = within_caveats(decision, self.chain)
            if decision.mended is not None:
                self._last_good = replace(link.right, term=decision.mended)
            elif decision.is_wrong and self._slipped_from is None and link.left.term:
                self._last_good = link.left
            elif decision.taint is None:
                self._last_good = link.left if decision.ruling.differs and self.decisions else None
            self.decisions.append(decision)
        return self.decisions

    @property
    def _slipped_from(self) -> Side | None:
        return self._last_good if self.decisions and self.decisions[-1].taint else None

    def _with_known_result(self, decision: Decision) -> Decision:
        if (found := limited(partial(self.library.quotation, self.position))) is None:
            return decision
        outcome, link = found.outcome, decision.link
        if not isinstance(outcome, Refuted):
            ruling = replace(decision.ruling, suspects=())
            return replace(decision, ruling=ruling, quoted=Ruling(outcome, Role.QUOTATION))
        examiner = Examiner(self._case(link), False, partial(self._holds, link))
        suspect = examiner.suspect(
            Reading(Role.QUOTATION, cues({Cue.NAMED: found.certain})), outcome
        )
        ruling = replace(decision.ruling, suspects=(suspect, *decision.ruling.suspects))
        if not found.certain:
            return replace(decision, ruling=ruling)
        mended = outcome.repair.edits[0][1].term() if outcome.repair else None
        return replace(decision, ruling=ruling, inherits=link.span, mended=mended)

    def _guarded(self, link: Link) -> Decision:
        if link in self.settled:
            return Decision(link, self.settled[link])
        try:
            return limited(partial(self._decide, link))
        except (build.ShapeError, Undefined) as fault:
            message = f"once the definitions are put in, {fault}; state the shapes and ranges meant"
            return Decision(link, Ruling(Open(Code.AMBIGUOUS, message)))
        except (OverBudget, TimeoutError, MemoryError) as limit:
            reason = str(limit) or OUT_OF_MEMORY
        except RecursionError:
            reason = "it is nested too deeply"
        return Decision(
            link, Ruling(Open(Code.OVER_LIMIT, f"{reason}; split it into smaller steps"))
        )

    def _case(self, link: Link) -> Case:
        opens = not self.decisions
        # An equation between two expressions would be "proved" by the solution that is its goal.
        solvable = opens and not (link.left.term and is_quantity(link.left.term))
        setting = self.notebook.setting(self.position, link, with_goals=not solvable)
        following = self.notebook.page.chains[self.position + 1 : self.position + 2]
        return Case(link, self.chain, setting, next(iter(following), None), opens)

    def _readings(self, case: Case) -> list[Reading]:
        readings: Iterable[Reading]
        if case.link.relation not in ORDERS and orders_in(build.group(*case.terms)):
            named = (
                case.opens
                and can_define(*case.terms)
                and not case.setting.facts_about(case.terms[0])
            )
            readings = [Reading(Role.DEFINITION if named else Role.EXPANSION)]
        elif case.link.relation is Relation.REDUCED:
            said = cues({Cue.NAMED: self.chain.evidence.hints(Proposal.ROW_REDUCTION)})
            readings = Reading(Role.REDUCTION, said, presented=bool(said)), Reading(Role.CONSTRAINT)
        elif case.opens and case.link.relation is Relation.DISTRIBUTED:
            shown = cues({Cue.WORKS_OUT: self.chain.display})
            readings = Reading(Role.LAW, shown), Reading(Role.CONSTRAINT)
        elif case.opens:
            readings = FirstSign(self.position, case.link, self.notebook, case.setting).readings()
        else:
            earlier = [decision.entry for decision in self.decisions]
            readings = readings_of_later_sign(
                self.chain, case.link, earlier, self._last_good, case.setting
            )
        return list(readings)

    def _decide(self, link: Link) -> Decision:
        if outcome := self._without_a_claim(link):
            return Decision(link, Ruling(outcome))
        if self.position and (
            held := by_normalising(link, self.notebook.page.chains[self.position - 1])
        ):
            return Decision(link, Ruling(held, Role.QUOTATION))
        case, before = self._case(link), self.decisions[-1] if self.decisions else None
        last = self.notebook.equations.last
        previous_held = isinstance(before.outcome, Holds) if before else bool(last and last.derived)
        examiner = Examiner(case, previous_held, partial(self._holds, link))
        is_law = case.opens and link.relation is Relation.DISTRIBUTED
        if (
            link.left.problem
            or link.right.problem
            or not (is_law or in_either_layout(link.left, link.right))
        ):
            return self._clash(case, examiner)
        readings = self._readings(case)
        decide = partial(self._rule, case, readings, examiner)
        if self.memory:
            context, special_case = (previous_held, self._context), examiner.rivals.special_case
            ruling = self.memory.ruling(case, readings, context, decide, special_case)
        else:
            ruling = decide()
        carried = before.taint if before and link.relation not in ORDERS else None
        right_again = ruling.start is not None and ruling.start is self._last_good
        if right_again or isinstance(ruling.outcome, Refuted | Met):
            carried = None
        presumes = (before.taint or before.link.span) if before and right_again else None
        return Decision(link, ruling, carried or inherited(ruling.outcome), presumes=presumes)

    @property
    def _context(self) -> object:
        """What a ruling goes by, apart from its case and its readings."""
        rows = self.notebook.equations.sources(self.chain)
        earlier = [
            (each.entry.verdict, each.entry.code, bool(each.taint)) for each in self.decisions
        ]
        words = self.library.words_before(self.chain)
        return self.notebook.page.habits, words, earlier, [row.both_sides.key for row in rows]

    def _rule(self, case: Case, readings: list[Reading], examiner: Examiner) -> Ruling:
        ruling = rule(obligations(case, readings), examiner)
        is_carried = any(each.taint for each in self.decisions[-1:])
        if is_carried or not _is_taken_on_trust(ruling.outcome):
            return ruling
        return with_laws(ruling, case, self.library.laws_for(self.chain, case.link), examiner)

    def _clash(self, case: Case, examiner: Examiner) -> Decision:
        link, holds = case.link, partial(self._holds, case.link)
        if link.left.problem and self._last_good and (held := holds(self._last_good, link.right)):
            message = f"{held.message}, going back to line {self._last_good.span.line}"
            ruling, before = Ruling(replace(held, message=message)), self.decisions[-1]
            return Decision(
                link, ruling, inherited(held), presumes=before.taint or before.link.span
            )
        on_row = (1, 0) if case.opens else (1,)
        outcome: Outcome = decide_clash(link, on_row, self.chain.display, case.setting, holds)
        mended = isinstance(outcome, Refuted) and outcome.repair is not None
        if not mended and (habit := sorted(_arrays(link) & self.notebook.page.misshapen)):
            message = f"as we read it, {plain(build.symbol(habit[0]))} fits in few of its rows"
            return Decision(link, Ruling(Open(Code.AMBIGUOUS, f"{message}; state its shape")))
        if (
            isinstance(outcome, Open)
            and case.opens
            and can_define(link.left.term, link.right.term)
            and link.right.term
            and link.relation in EQUALITIES
        ):
            outcome = definition_of(link)  # the name takes the shape of what it is given
        slip = self.decisions[-1].taint if self.decisions else None
        if link.left.problem and isinstance(outcome, Refuted) and slip:
            message = f"it carries on the clash of shapes from line {slip.line}"
            return Decision(link, Ruling(Open(Code.SHAPE_CLASH, message)), slip)
        return Decision(link, unconfirmed([(Reading(Role.SHAPES), outcome)], examiner))

    def _without_a_claim(self, link: Link) -> Outcome | None:
        """The outcome of a link that states nothing to check, or that was not read."""
        if self.chain.evidence.hints(Proposal.QUALIFIER):
            return Met(Code.PREMISE, "a condition on another statement")
        problems = [side.problem for side in (link.right, link.left) if side.problem]
        checkable = link.relation in _COMPARED
        if link.relation is Relation.DISTRIBUTED:
            checkable = not problems and (bool(self.decisions) or self._may_be_combined(link))
        elif link.relation is Relation.REDUCED:
            checkable = not problems and _are_like_tables(link)
        elif link.relation in (Relation.OTHER, Relation.ASSIGNED):
            checkable = bool(problems) and self.chain.display
        if not checkable:
            return PREMISE
        for problem in problems:
            if problem.code is not Code.SHAPE_CLASH:
                return Open(problem.code, problem.message, fault=problem.span)
        return None

    def _may_be_combined(self, link: Link) -> bool:
        law = link.right.term
        is_normal = law is not None and law.op is Op.DISTRIBUTION and law.data == "normal"
        return is_normal and bool(self.chain.assumptions.laws)

    def _holds(
        self, link: Link, left: Side, right: Side, known: Assumptions | None = None
    ) -> Holds | None:
        """The link with other sides, confirmed or not. It is never diagnosed."""
        if left.term is None or right.term is None or not in_either_layout(left, right):
            return None
        relation = link.relation if link.relation in _COMPARED else Relation.EQUAL
        case = self._case(replace(link, left=left, right=right, relation=relation))
        setting = replace(case.setting, assumptions=known or case.setting.assumptions)
        case = replace(case, setting=setting)
        return confirmation(obligations(case, (r for r in self._readings(case) if not r.start)))
