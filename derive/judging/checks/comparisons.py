"""Deciding `A = B` in whichever sense the page means it."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cached_property

from derive.judging.checks import constants
from derive.judging.checks.asking import lack_of_a_value, proof_of
from derive.judging.checks.expansions import leading_terms
from derive.judging.checks.identities import EXACTLY, Goal, Identity
from derive.judging.checks.identity_faults import Diagnosis
from derive.judging.checks.optima import decide_optimum, decide_place
from derive.judging.checks.outcomes import Holds, Open, Outcome, Refuted
from derive.judging.checks.rounding import decide_rounding, may_be_rounded
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import results
from derive.maths.decide.rows.claims import Equal
from derive.maths.decide.rows.senses import Sense, UpTo
from derive.reading.evidence import Proposal
from derive.reading.facts.search import Variant
from derive.reading.facts.setting import Setting
from derive.reading.model import EditKind, Relation, Side
from derive.reading.repair.search import EVERY_KIND
from derive.text.results import Code


def in_either_layout(left: Side, right: Side) -> list[Side]:
    """The right side, as it must stand to be compared. A derivative may be laid out either way."""
    assert left.term is not None and right.term is not None
    options = [right]
    if right.term.shape and build.group(left.term, right.term).has(Op.DERIVATIVE):
        options.append(right.through(build.transpose))
    zero = build.ZERO in (left.term, right.term)
    return [side for side in options if zero or (side.term and side.term.shape == left.term.shape)]


def _is_round(term: Term) -> bool:
    return term.number is not None and term.number % 10 == 0


class Comparison:
    """Ask `holds` first, and `diagnose` only if that gives nothing."""

    def __init__(self, relation: Relation, left: Side, right: Side, setting: Setting) -> None:
        assert left.term is not None and right.term is not None
        self.relation = relation
        self.left, self.right = left, right
        self.terms = left.term, right.term
        self.setting = setting
        layouts = in_either_layout(left, right)
        self._identities = [
            Identity(left, side, setting, goal) for goal in self._goals() for side in layouts
        ]
        self._dropping_failed: Identity | None = None
        self._settled: Outcome | None = None

    @cached_property
    def _has_no_value(self) -> results.Refuted | None:
        """Comparing derivatives would not show it."""
        integrates = constants.antiderivative_variable(*self.terms) is not None
        return lack_of_a_value(*self.terms, self.setting) if integrates else None

    def _goals(self) -> list[Goal]:
        if variable := constants.antiderivative_variable(*self.terms):
            return [constants.as_antiderivatives(variable)]
        as_factor = self.relation is Relation.PROPORTIONAL
        if not as_factor and not any(map(constants.has_unnamed_constant, self.terms)):
            return [EXACTLY]
        if self.terms[0].shape:
            return [EXACTLY]
        choices = constants.variable_choices(self.setting, *self.terms)
        return [constants.up_to_constant(each, self.setting, as_factor) for each in choices]

    def holds(self) -> Holds | None:
        if self._has_no_value:
            return None
        if self.relation is Relation.PROPORTIONAL and self.terms[0].shape:
            claim = Equal(*self.terms, Sense(UpTo.SCALAR), known=self.setting.assumptions)
            if theorem := proof_of(claim, self.setting):
                return Holds(Code.IDENTITY, "one side is a multiple of the other", result=theorem)
        for identity in self._identities:
            if outcome := identity.holds():
                return outcome
        said = self.setting.evidence.hints(Proposal.APPROXIMATION) and self.right.last_digit is None
        approximate = self.relation is Relation.APPROXIMATE or (said and _is_round(self.terms[1]))
        self._settled = (
            decide_optimum(self.left, self.right, self.setting)
            or decide_place(self.left, self.right, self.setting)
            or decide_rounding(self.left, self.right, self.setting, approximate)
            or (leading_terms(*self.terms, self.setting) if approximate else None)
            or self._with_terms_dropped()
        )
        return self._settled if isinstance(self._settled, Holds) else None

    def _dropping(self) -> Identity | None:
        said = self.setting.evidence.hints(Proposal.UP_TO_CONSTANT)
        classes = constants.class_indices(self.setting.subject, self.terms[1])
        if self.relation is not Relation.EQUAL or self.terms[0].shape or self.terms[1].shape:
            return None
        if not said and not (
            classes and self.setting.subject and self.setting.subject.op is Op.CALL
        ):
            return None
        variables = constants.variable_choices(self.setting, *self.terms)[0]
        goal = constants.up_to_constant(variables, self.setting, as_factor=False)
        return Identity(self.left, self.right, self.setting, goal)

    def _with_terms_dropped(self) -> Outcome | None:
        identity = self._dropping()
        outcome = identity.holds() if identity else None
        said = self.setting.evidence.hints(Proposal.UP_TO_CONSTANT)
        if identity is None or outcome is None or identity.variant is None:
            self._dropping_failed = identity if said else None
            return None
        variant: Variant = identity.variant
        dropped = constants.dropped_terms(variant.left, variant.right, self.setting)
        if dropped is None:
            return None
        if not said:
            advice = "say that they are dropped, or write + const"
            return Open(Code.UNSTATED_CONDITION, f"{outcome.message}; {advice}")
        return replace(outcome, message=f"{outcome.message}: {plain(dropped)} was dropped")

    @property
    def is_near(self) -> bool:
        """Whether the sides, with some facts put in, are about much the same."""
        closest = (each.ready for identity in self._identities for each in identity.failures[:1])
        return any(
            each.distance <= 1 and bool(each.left.symbols) == bool(each.right.symbols)
            for each in closest
        )

    def _only_rescaled(self) -> bool:
        variables = tuple(sorted(self.terms[1].symbols, key=repr))
        goal = constants.up_to_constant(variables, self.setting, as_factor=True)
        return Identity(self.left, self.right, self.setting, goal).holds() is not None

    def diagnose(self, editable: Sequence[int], kinds: Set[EditKind] = EVERY_KIND) -> Outcome:
        if self._has_no_value:
            message = "the right side has no value in the stated range"
            return Refuted(Code.UNDEFINED, message, result=self._has_no_value)
        if self._settled is not None:
            return self._settled
        if self.relation is Relation.APPROXIMATE:
            return Open(Code.APPROXIMATION, "an approximation in symbols is never refuted")
        if self.relation is Relation.PROPORTIONAL and self.terms[0].shape:
            return Open(Code.OUTSIDE_FACT, "no factor between them was found; write it out")
        if may_be_rounded(self.terms[0], self.right, self.setting):
            message = "the sides agree only if the decimals are rounded; write ≈"
            return Open(Code.APPROXIMATION, message)
        if self._dropping_failed and self._only_rescaled():
            message = "the sides differ by a constant factor; write ∝ if that is meant"
            return Open(Code.UNSTATED_CONDITION, message)
        if self._dropping_failed:
            by_class = bool(constants.class_indices(self.setting.subject, self.terms[1]))
            outcome = Diagnosis(self._dropping_failed, kinds).outcome(editable)
            if isinstance(outcome, Refuted) and (outcome.repair or (by_class and not outcome.gaps)):
                return outcome
        outcomes = []
        for identity in self._identities:
            outcomes.append(outcome := Diagnosis(identity, kinds).outcome(editable))
            if isinstance(outcome, Refuted) and outcome.repair:
                return outcome
        # With no repair, it is wrong only if it is wrong in every sense.
        return min(outcomes, key=lambda each: not each.gaps if isinstance(each, Refuted) else -1)
