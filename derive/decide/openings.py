"""Deciding the first sign of a chain, which may be a definition, a premise or a step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.algebra import build
from derive.algebra.printing import plain
from derive.algebra.terms import Op, Term
from derive.decide.equations import Deduction, undecorated
from derive.decide.facts import is_name, is_quantity
from derive.decide.inequalities import ORDERS, STRICT, decide_bound, decide_order, larger_first
from derive.decide.notebook import EQUALITIES, Notebook, Row
from derive.decide.outcome import Outcome, Setting, given, unchecked
from derive.decide.sides import Comparison
from derive.decide.variants import names
from derive.meaning.claims import Chain, Cue, Link, Relation
from derive.results import Code

ROWS_BACK = 3
# Two rows in this many letters may be a system of equations, rather than a run.
SYSTEM_SIZES = (2, 3)
PREMISE = given(Code.PREMISE, "a premise or quoted result: nothing on the page to check it against")
_FRESH_START = frozenset({Cue.DEFINES, Cue.WHERE, Cue.NEW_CASE})


def definition_of(link: Link) -> Outcome:
    return given(Code.DEFINITION, f"it defines {plain(link.left.term or build.ONE)}")


class Opening:
    """After `decide`, `source` is the row that the link was compared with, if any."""

    def __init__(self, position: int, link: Link, notebook: Notebook, setting: Setting) -> None:
        assert link.left.term is not None and link.right.term is not None
        self.position = position
        self.chain: Chain = notebook.page.chains[position]
        self.link = link
        self.left, self.right = link.left.term, link.right.term
        self.notebook = notebook
        self.setting = setting
        self.cues = self.chain.cues
        self.source: Row | None = None

    def decide(self) -> Outcome:
        if self.link.relation in ORDERS:
            return self._inequality()
        known = self.setting.facts_about(self.left)
        if is_name(self.left) and (
            Cue.WHERE in self.cues or self.link.relation is Relation.DEFINED
        ):
            return definition_of(self.link)
        comparison = Comparison(self.link.relation, self.link.left, self.link.right, self.setting)
        deductions = list(self._deductions())
        if deductions:
            bare = replace(self.setting, facts=(), cited=())
            outright = Comparison(self.link.relation, self.link.left, self.link.right, bare)
            if outcome := outright.holds() or self._follows(deductions):
                return outcome
        if outcome := comparison.holds() or self._agrees(deductions):
            return outcome
        may_follow = Cue.PREMISE not in self.cues or self._solves(deductions)
        if may_follow and (outcome := self._does_not_follow(deductions)):
            return outcome
        if is_name(self.left) and not known and self._is_meant_to_follow(deductions):
            message = f"it could not be derived from line {deductions[0][0].span.line}"
            return unchecked(Code.OUTSIDE_FACT, f"{message}; add the steps between them")
        if is_name(self.left):
            return self._restatement(comparison) if known else self._new_name(comparison)
        return self._false_identity(comparison, bool(known))

    def follows(self) -> Outcome | None:
        deductions = list(self._deductions())
        outcome = self._follows(deductions) if deductions else None
        return outcome if outcome and outcome.holds else None

    def _earlier_rows(self, relations: frozenset[Relation]) -> list[Row]:
        """The row before, the last good one, and then those that it may have skipped back to."""
        recent = [row for row in self.notebook.rows[-ROWS_BACK:] if row.relation in relations][::-1]
        good = [row.last_good for row in recent[:1] if row.last_good]
        cited = [
            self.notebook.labelled[label]
            for label in (*self.link.cited, *self.chain.cited)
            if label in self.notebook.labelled
        ]
        rows = [
            *recent[:1],
            *good,
            *(row for row in cited if row.relation in relations),
            *recent[1:],
        ]
        return list({id(row): row for row in rows}.values())

    def _deductions(self) -> Iterator[tuple[Row, Deduction]]:
        if self.link.relation is not Relation.EQUAL or Cue.THEOREM in self.cues:
            return
        for row in self._earlier_rows(EQUALITIES):
            before = build.group(row.left, row.right)
            if row.implied and not self._sets_to_zero():
                continue
            solved = self.left.args[0] if self.left.op is Op.POWER else self.left
            if is_name(self.left) and not self._is_solved_for(solved, row, before):
                continue
            facts = [
                fact
                for fact in self.setting.facts
                if fact.span != row.span and is_name(fact.left) | is_quantity(fact.left)
            ]
            facts = [
                fact
                for fact in facts
                if fact.left != self.setting.unknown and fact.left != self.left
            ]
            setting = replace(
                self.setting, facts=facts, cited=[f for f in self.setting.cited if f in facts]
            )
            yield (
                row,
                Deduction(
                    (row.left, row.right), row.span.line, self.link.left, self.link.right, setting
                ),
            )

    def _sets_to_zero(self) -> bool:
        said = self.cues & {Cue.PREMISE, Cue.CONSEQUENCE} or build.ZERO in (self.left, self.right)
        return bool(said) and not build.group(self.left, self.right).has(Op.DERIVATIVE, Op.AT)

    def _is_solved_for(self, name: Term, row: Row, before: Term) -> bool:
        if row.left == self.left and not row.implied:
            return name.op is Op.SYMBOL and name in row.right.symbols
        if name.op is not Op.SYMBOL:
            return name in before.walk()
        return name in before.symbols or undecorated(name, before.symbols) is not None

    def _is_one_of_several(self) -> bool:
        """As in `x = 1 or x = 2`."""
        nearby = self.notebook.page.chains[max(0, self.position - 3) : self.position + 4]
        return any(
            other is not self.chain
            and other.links[0].left.term == self.left
            and other.links[0].span.line == self.link.span.line
            for other in nearby
        )

    def _follows(self, deductions: list[tuple[Row, Deduction]]) -> Outcome | None:
        for row, deduction in deductions:
            if (
                (row.left, row.right) == (self.left, self.right)
                and not row.derived
                and not is_name(row.left)
            ):
                return given(Code.PREMISE, f"it restates line {row.span.line}")
            outcome = deduction.proved()
            if outcome is None and self._is_one_of_several():
                outcome = deduction.picks_one_root()
            if outcome:
                self.source = row
                return outcome
        row, deduction = deductions[0]
        if self._is_linked(row) and (outcome := deduction.lost_root() or deduction.gained_root()):
            self.source = row
            return outcome
        return None

    def _agrees(self, deductions: list[tuple[Row, Deduction]]) -> Outcome | None:
        for row, deduction in deductions:
            if self._is_linked(row) and (outcome := deduction.tested()):
                self.source = row
                return outcome
        return None

    def _is_linked(self, row: Row) -> bool:
        """Whether the page presents this row as coming from that one."""
        if row.chain.block == self.chain.block:
            return True
        cited = set(row.chain.labels) & {*self.link.cited, *self.chain.cited}
        latest = row is self.notebook.rows[-1] or row is self.notebook.rows[-1].last_good
        same_part = row.chain.section == self.chain.section and not self.cues & _FRESH_START
        return bool(cited) or (latest and same_part)

    def _solves(self, deductions: list[tuple[Row, Deduction]]) -> bool:
        """The words "set to zero and solve" make a premise of the first row only."""
        return any(
            row.chain.block == self.chain.block or row.implied or is_name(self.left)
            for row, _ in deductions[:1]
        )

    def _is_meant_to_follow(self, deductions: list[tuple[Row, Deduction]]) -> bool:
        return any(
            self._is_linked(row)
            and not is_name(row.left)
            and deduction.closest is not None
            and (row.chain.block == self.chain.block or Cue.CONSEQUENCE in self.cues)
            for row, deduction in deductions[:1]
        )

    def _is_surely_derived(self, row: Row) -> bool:
        """Without a repair to show it, only a run in progress is held to follow."""
        if row.implied or is_name(row.left):
            return False
        return (
            row.derived
            or Cue.CONSEQUENCE in self.cues
            or (
                row.chain.block == self.chain.block
                and len(names(build.group(row.left, row.right))) not in SYSTEM_SIZES
            )
        )

    def _does_not_follow(self, deductions: list[tuple[Row, Deduction]]) -> Outcome | None:
        for row, deduction in deductions:
            if not self._is_linked(row) or self._is_one_of_several():
                continue
            if outcome := deduction.diagnose(needs_repair=not self._is_surely_derived(row)):
                self.source = row
                return outcome
        return None

    def _new_name(self, comparison: Comparison) -> Outcome:
        if self.left.op is Op.DENSITY:
            outcome = comparison.diagnose((1,), needs_repair=True)
            return outcome if outcome.is_wrong else PREMISE
        return definition_of(self.link) if self.link.relation in EQUALITIES else PREMISE

    def _restatement(self, comparison: Comparison) -> Outcome:
        """A name that the page has given a value before."""
        known = self.setting.facts_about(self.left)
        elsewhere = all(fact.section != self.chain.section for fact in known)
        derived = bool(self.cues & {Cue.CONSEQUENCE, Cue.UNIVERSAL, Cue.DROPS_CONSTANTS})
        is_value = self.right.op is Op.NUMBER and not (derived and self.chain.display)
        if (
            self.cues & _FRESH_START
            or Cue.PREMISE in self.cues
            or is_value
            or self._is_one_of_several()
        ):
            return (
                definition_of(self.link)
                if self.left.op is Op.SYMBOL or Cue.PREMISE not in self.cues
                else PREMISE
            )
        if not derived and (elsewhere or not self.chain.display):
            return definition_of(self.link)
        return comparison.diagnose((1,), needs_repair=not derived)

    def _false_identity(self, comparison: Comparison, is_known: bool) -> Outcome:
        computed = self.left.has(Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT) or not self.left.symbols
        alike = self.chain.display and self.left.symbols == self.right.symbols
        supposed = self.cues & {Cue.PREMISE, Cue.DEFINES, Cue.WHERE}
        if supposed and Cue.UNIVERSAL not in self.cues and not (computed and alike):
            return PREMISE
        if self.right == build.ZERO and self.left.has(Op.DERIVATIVE, Op.AT) and not is_known:
            return PREMISE
        claimed = Cue.UNIVERSAL in self.cues or len(self.chain.links) > 1 or computed
        lookalike = alike and len(self.left.symbols) > 1
        outcome = comparison.diagnose((1, 0), needs_repair=not (claimed or lookalike))
        if outcome.is_wrong:
            return PREMISE if not claimed and self._is_solved_below() else outcome
        if self.right == build.ZERO and self.left.has(Op.DERIVATIVE, Op.AT):
            return PREMISE
        in_run = (
            self.notebook.rows
            and self.notebook.rows[-1].derived
            and self._is_linked(self.notebook.rows[-1])
        )
        stepping = self.cues & {Cue.CONSEQUENCE, Cue.UNIVERSAL} or computed or in_run
        return outcome if stepping or outcome.code is not Code.OUTSIDE_FACT else PREMISE

    def _is_solved_below(self) -> bool:
        """An equation that the next row rearranges is there to be solved."""
        for chain in self.notebook.page.chains[self.position + 1 : self.position + 2]:
            link = chain.links[0]
            if link.left.term and link.right.term and link.relation is Relation.EQUAL:
                setting = replace(
                    self.setting, unknown=link.left.term if link.left.term.op is Op.SYMBOL else None
                )
                deduction = Deduction((self.left, self.right), 0, link.left, link.right, setting)
                return deduction.proved() is not None
        return False

    def _inequality(self) -> Outcome:
        if not self.chain.display and len(self.chain.links) < 3 and Cue.UNIVERSAL not in self.cues:
            return PREMISE
        refuted = None
        for row in self._earlier_rows(ORDERS)[:2]:
            if self.link.relation in STRICT and row.relation not in STRICT:
                continue
            before = larger_first(row.relation, row.left, row.right)
            outcome = decide_order(before, row.span.line, self.link, self.setting, not row.derived)
            if outcome and outcome.holds:
                self.source = row
                return outcome
            if outcome and not refuted and self._is_linked(row):
                refuted, self.source = outcome, row
        claimed = Cue.UNIVERSAL in self.cues and Cue.PREMISE not in self.cues and self.chain.display
        outcome = decide_bound(self.link, self.setting, claimed)
        if outcome and outcome.holds:
            self.source = None
            return outcome
        if refuted or outcome or Cue.CONSEQUENCE not in self.cues:
            return refuted or outcome or PREMISE
        return unchecked(Code.OUTSIDE_FACT, "the bound needs a fact that is not on the page")
