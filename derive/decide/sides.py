"""Deciding `A = B` in whichever sense the page means it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.algebra import build
from derive.algebra.printing import plain
from derive.algebra.terms import Op
from derive.claims import Edit, Relation, Side
from derive.decide import constants
from derive.decide.identities import EXACTLY, Goal, Identity
from derive.decide.optima import decide_optimum
from derive.decide.outcome import Outcome, Setting, unchecked
from derive.decide.residuals import scalar_ratio
from derive.decide.rounding import decide_rounding, may_be_rounded
from derive.decide.variants import Variant
from derive.evidence import Proposal
from derive.results import Code


def transposed(side: Side) -> Side:
    def flip(edit: Edit) -> Edit:
        return replace(edit, term=lambda: (term := edit.term()) and build.transpose(term))

    term = side.term and build.transpose(side.term)
    return replace(side, term=term, edits=lambda kinds=None: map(flip, side.edits(kinds)))


def in_either_layout(left: Side, right: Side) -> list[Side]:
    """The right side, as it must stand to be compared. A derivative may be laid out either way."""
    assert left.term is not None and right.term is not None
    options = [right]
    if right.term.shape and build.group(left.term, right.term).has(Op.DERIVATIVE):
        options.append(transposed(right))
    zero = build.ZERO in (left.term, right.term)
    return [side for side in options if zero or (side.term and side.term.shape == left.term.shape)]


class Comparison:
    """Ask `holds` first, and `diagnose` only if that gives nothing."""

    def __init__(self, relation: Relation, left: Side, right: Side, setting: Setting) -> None:
        assert left.term is not None and right.term is not None
        self.relation = relation
        self.left, self.right = left, right
        self.terms = left.term, right.term
        self.setting = setting
        layouts = in_either_layout(left, right)
        if relation is Relation.PROPORTIONAL and left.term.shape:
            ratio = scalar_ratio(left.term, right.term, setting.normalizer) or build.ONE
            layouts = [replace(right, term=build.multiply(ratio, right.term))]
        self._identities = [
            Identity(left, side, setting, goal) for goal in self._goals() for side in layouts
        ]
        self._dropping_failed: Identity | None = None
        self._settled: Outcome | None = None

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

    def holds(self) -> Outcome | None:
        for identity in self._identities:
            if outcome := identity.holds():
                return outcome
        approximate = self.relation is Relation.APPROXIMATE
        self._settled = (
            decide_optimum(self.left, self.right, self.setting)
            or decide_rounding(self.left, self.right, self.setting, approximate)
            or self._with_terms_dropped()
        )
        return self._settled if self._settled and self._settled.holds else None

    def _dropping(self) -> Identity | None:
        said = Proposal.UP_TO_CONSTANT in self.setting.cues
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
        said = Proposal.UP_TO_CONSTANT in self.setting.cues
        if identity is None or outcome is None or identity.variant is None:
            self._dropping_failed = identity if said else None
            return None
        variant: Variant = identity.variant
        dropped = constants.dropped_terms(variant.left, variant.right, self.setting)
        if dropped is None:
            return None
        if not said:
            advice = "say that they are dropped, or write + const"
            return unchecked(Code.UNSTATED_CONDITION, f"{outcome.message}; {advice}")
        return replace(outcome, message=f"{outcome.message}: {plain(dropped)} was dropped")

    def _only_rescaled(self) -> bool:
        variables = tuple(sorted(self.terms[1].symbols, key=repr))
        goal = constants.up_to_constant(variables, self.setting, as_factor=True)
        return Identity(self.left, self.right, self.setting, goal).holds() is not None

    def diagnose(self, editable: Sequence[int], needs_repair: bool = False) -> Outcome:
        if self._settled is not None:
            return self._settled
        if self.relation is Relation.APPROXIMATE:
            return unchecked(Code.APPROXIMATION, "an approximation in symbols is never refuted")
        if self.relation is Relation.PROPORTIONAL and self.terms[0].shape:
            return unchecked(Code.OUTSIDE_FACT, "no factor between them was found; write it out")
        if may_be_rounded(self.terms[0], self.right, self.setting):
            message = "the sides agree only if the decimals are rounded; write ≈"
            return unchecked(Code.APPROXIMATION, message)
        if self._dropping_failed and self._only_rescaled():
            message = "the sides differ by a constant factor; write ∝ if that is meant"
            return unchecked(Code.UNSTATED_CONDITION, message)
        if self._dropping_failed:
            by_class = bool(constants.class_indices(self.setting.subject, self.terms[1]))
            outcome = self._dropping_failed.diagnose(editable, needs_repair or not by_class)
            if outcome.is_wrong:
                return outcome
        needs_repair |= Proposal.UP_TO_CONSTANT in self.setting.cues
        outcomes = []
        for identity in self._identities:
            outcomes.append(identity.diagnose(editable, needs_repair))
            if outcomes[-1].repair:
                return outcomes[-1]
        # With no repair, it is wrong only if it is wrong in every sense.
        return min(outcomes, key=lambda outcome: outcome.is_wrong)
