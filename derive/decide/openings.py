"""Deciding the first sign of a chain, which may be a definition, a premise or a step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from derive.algebra import build
from derive.algebra.printing import plain
from derive.algebra.terms import Op
from derive.claims import EditKind, Link, Relation
from derive.decide.equations import Deduction
from derive.decide.facts import Fact, can_define, is_name
from derive.decide.inequalities import decide_bound, decide_order, is_reversal
from derive.decide.notebook import Notebook
from derive.decide.outcome import PREMISE, UNEXPLAINED_BOUND, Outcome, Setting, given
from derive.decide.rows import EQUALITIES, FRESH_START, ORDERS, STRICT, explains
from derive.decide.runs import Run
from derive.decide.sides import Comparison
from derive.decide.variants import dimensions_in
from derive.evidence import Proposal
from derive.results import Code

MANY_SYMBOLS = 3
_CALCULUS = (Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT)
_DERIVES = frozenset({Proposal.CONSEQUENCE, Proposal.IDENTITY, Proposal.UP_TO_CONSTANT})
_SUPPOSES = frozenset({Proposal.CONSTRAINT, Proposal.DEFINITION, Proposal.EXPLANATION})


def definition_of(link: Link) -> Outcome:
    return given(Code.DEFINITION, f"it defines {plain(link.left.term or build.ONE)}")


def _is_settled(known: Sequence[Fact]) -> bool:
    values = [fact.right for fact in known]
    return any(v.op is Op.NUMBER for v in values) and not any(v.symbols for v in values)


class Opening:
    def __init__(self, position: int, link: Link, notebook: Notebook, setting: Setting) -> None:
        assert link.left.term is not None and link.right.term is not None
        self.position = position
        self.chain = notebook.page.chains[position]
        self.link = link
        self.left, self.right = link.left.term, link.right.term
        self.notebook = notebook
        self.setting = setting
        self.cues = self.chain.proposals

    def _comparison(self, setting: Setting) -> Comparison:
        return Comparison(self.link.relation, self.link.left, self.link.right, setting)

    def decide(self) -> Outcome:
        if self.link.relation in ORDERS:
            return self._inequality()
        is_new = explains(self.chain) and not self.setting.facts_about(self.left)
        if is_new or (is_name(self.left) and self.link.relation is Relation.DEFINED):
            return definition_of(self.link)
        run = Run(self.position, self.link, self.notebook, self.setting)
        if run.deductions:
            outright = self._comparison(replace(self.setting, facts=(), cited=()))
            if outcome := outright.holds() or run.proved():
                return outcome
        comparison = self._comparison(self._without_own_solution())
        if outcome := comparison.holds() or run.tested() or run.refuted():
            return outcome
        if not can_define(self.left, self.right):
            outcome = self._false_identity(comparison)
            return (outcome.code is Code.OUTSIDE_FACT and run.left_open()) or outcome
        if self.setting.facts_about(self.left) and not run.is_one_of_several:
            return self._restatement(comparison)
        return run.left_open() or self._new_name(comparison)

    def _without_own_solution(self) -> Setting:
        """With no "where", an `x = 2` below an equation solves it, and must not prove it."""
        if can_define(self.left, self.right):
            return self.setting
        guessed = [f for f in self.setting.pending if not (f.chain and explains(f.chain))]
        return replace(self.setting, facts=[f for f in self.setting.facts if f not in guessed])

    def _new_name(self, comparison: Comparison) -> Outcome:
        """Bayes' rule and the named densities give some names a meaning from the start."""
        probabilities = self.left.has(Op.PROBABILITY) and self.right.has(Op.PROBABILITY)
        if self.left.op is Op.DENSITY or (probabilities and self.chain.display):
            outcome = comparison.diagnose((1,), needs_repair=True)
            if outcome.is_wrong:
                return outcome
        return definition_of(self.link) if self.link.relation in EQUALITIES else PREMISE

    def _restatement(self, comparison: Comparison) -> Outcome:
        """A name that the page has given a value before gets another."""
        known = self.setting.facts_about(self.left)
        is_call = self.left.op is Op.CALL
        if is_call and is_name(self.right) and self.setting.facts_about(self.right):
            return PREMISE
        # f(X) and f(Y) may be two densities, but f(2) and f(w*) are values of one function.
        other_letters = all(
            arg.op is Op.SYMBOL and len(arg.data) == 1 for arg in self.left.args[1:]
        )
        at_new_point = is_call and not other_letters and all(f.left != self.left for f in known)
        derived = bool(self.cues & _DERIVES) or at_new_point
        afresh = bool(self.cues & FRESH_START or Proposal.CONSTRAINT in self.cues)
        cases = [
            fact for fact in self.setting.facts if fact.is_special_case and self._is_near(fact)
        ]
        expected = derived or (
            self.chain.display and (cases if afresh else any(map(self._is_near, known)))
        )
        is_supposed = Proposal.CONSTRAINT in self.cues and self.left.op is not Op.SYMBOL
        renamed = PREMISE if is_supposed or (cases and is_call) else definition_of(self.link)
        if not expected or (self.right.op is Op.NUMBER and not (derived and self.chain.display)):
            return renamed
        # A name that was worked out to a number, and is now worked out from others, has moved on.
        if not self.right.symbols and self.right.op is not Op.NUMBER and _is_settled(known):
            return renamed
        # Nobody redefines Σ⁻¹, or a name in all the same letters as before.
        restates = derived or self.left.op is Op.POWER or len(self.right.symbols) >= MANY_SYMBOLS
        # A score keeps its name when terms are dropped from it, whatever words say so.
        may_drop = (
            is_call and not at_new_point and not self.cues & _DERIVES - {Proposal.CONSEQUENCE}
        )
        outcome = comparison.diagnose((1,), needs_repair=afresh or may_drop or not restates)
        # In a new case, only the old formula with the new values put in says anything.
        applied = outcome.is_wrong and (at_new_point or any(f in cases for f in outcome.facts))
        return renamed if afresh and not applied else outcome

    def _is_near(self, fact: Fact) -> bool:
        return fact.chain is None or fact.chain.section == self.chain.section

    def _false_identity(self, comparison: Comparison) -> Outcome:
        """Most equations that are no identity were never meant as one."""
        if self._is_supposed():
            return PREMISE
        claimed = self._works_out or Proposal.IDENTITY in self.cues or len(self.chain.links) > 1
        known = self.setting.facts_about(self.left)
        if not claimed and not self.right.symbols and not known:
            return PREMISE
        looks_claimed = claimed or (self._is_alike and len(self.left.symbols) > 1)
        outcome = comparison.diagnose((1, 0), needs_repair=not looks_claimed)
        if outcome.is_wrong:
            # Any tie between two classes is "mended" by giving both the same index.
            edits = outcome.repair.edits if outcome.repair and not claimed else ()
            is_tie = any(edit.kind is EditKind.INDEX for _, edit in edits)
            return (
                PREMISE if is_tie or (not self._works_out and self._is_solved_below()) else outcome
            )
        last = self.notebook.equations.last
        related = last is not None and last.derived and last.both_sides.symbols & self.left.symbols
        in_run = last and related and self.notebook.equations.leads_to(last, self.chain)
        is_step = self.cues & _DERIVES or self._works_out or in_run or known
        return outcome if is_step or outcome.code is not Code.OUTSIDE_FACT else PREMISE

    @cached_property
    def _works_out(self) -> bool:
        """Whether the left side is there to compute: a derivative, integral, series or number."""
        is_series = self.left.has(Op.SUM) and not any(symbol.args for symbol in self.left.symbols)
        if is_series or self.left.has(*_CALCULUS) or not self.left.symbols:
            return True
        unfolded = (
            None if self.right.symbols else self.setting.search.unfolded(self.left, self.right)
        )
        return unfolded is not None and not unfolded.left.symbols and not self.cues & _SUPPOSES

    @property
    def _is_alike(self) -> bool:
        sizes = dimensions_in(build.group(self.left, self.right))
        return self.chain.display and self.left.symbols - sizes == self.right.symbols - sizes

    def _is_supposed(self) -> bool:
        """A nearby "let" does not make a premise of something worked out in its own letters."""
        if self.right == build.ZERO and self.left.has(Op.DERIVATIVE, Op.AT):
            return True
        if not self.cues & _SUPPOSES or Proposal.IDENTITY in self.cues:
            return False
        if self.left.op is Op.DERIVATIVE and self.setting.facts_about(self.left.args[0]):
            return False
        own_letters = self._is_alike or (
            self.right.symbols and self.right.symbols <= self.left.symbols
        )
        return not (self._works_out and own_letters)

    def _is_solved_below(self) -> bool:
        """An equation that the next row rearranges is there to be solved."""
        for chain in self.notebook.page.chains[self.position + 1 : self.position + 2]:
            link, left = chain.links[0], chain.links[0].left.term
            if left and link.right.term and link.relation is Relation.EQUAL:
                if (
                    left.op is Op.SYMBOL
                    and left in self.left.symbols
                    and chain.block == self.chain.block
                ):
                    return True
                setting = replace(self.setting, unknown=left if left.op is Op.SYMBOL else None)
                deduction = Deduction((self.left, self.right), 0, link.left, link.right, setting)
                return deduction.proved() is not None
        return False

    def _inequality(self) -> Outcome:
        if (
            not self.chain.display
            and len(self.chain.links) < 3
            and Proposal.IDENTITY not in self.cues
        ):
            return PREMISE
        from_row = self._from_earlier_bound()
        if from_row and from_row.holds:
            return from_row
        claimed = (
            Proposal.IDENTITY in self.cues
            and Proposal.CONSTRAINT not in self.cues
            and self.chain.display
        )
        outright = decide_bound(self.link, self.setting, claimed)
        if outright and outright.holds:
            return outright
        left_open = UNEXPLAINED_BOUND if Proposal.CONSEQUENCE in self.cues else PREMISE
        return from_row or outright or left_open

    def _from_earlier_bound(self) -> Outcome | None:
        rows, refuted = self.notebook.bounds, None
        for row in rows.sources(self.chain)[:2]:
            if self.link.relation in STRICT and row.relation not in STRICT:
                continue
            together = row.chain.block == self.chain.block
            is_run = row.derived or (together and len(row.both_sides.symbols) > MANY_SYMBOLS)
            outcome = decide_order(row, self.link, self.setting, needs_repair=not is_run)
            if outcome is None:
                continue
            if outcome.holds:
                return replace(outcome, source=row)
            # After other words, such as "to be safe take", it may be a stronger bound by choice.
            said = together or Proposal.CONSEQUENCE in self.cues
            if rows.leads_to(row, self.chain) and (
                said or (row.chain.display and is_reversal(outcome))
            ):
                refuted = refuted or replace(outcome, source=row)
        return refuted
