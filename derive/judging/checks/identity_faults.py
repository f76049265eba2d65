"""Why a claimed identity fails, and the edit that mends it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, product

from derive.judging.checks import explanations
from derive.judging.checks.asking import difference, lack_of_a_value, refutation_of
from derive.judging.checks.attempts import Attempt, sample
from derive.judging.checks.identities import EXACTLY, Identity
from derive.judging.checks.outcomes import Gap, Holds, Open, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import results
from derive.maths.decide.results import FEWEST_POINTS
from derive.maths.decide.rows.claims import Equal
from derive.maths.decide.rows.counterexamples import (
    Counterexample,
    agreement,
    counterexample_in,
    is_certifiable,
    sides_at,
    values_at,
)
from derive.maths.decide.rows.equalities import narrows_range
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.quadrature import with_quadrature
from derive.reading.facts.fact import is_name
from derive.reading.facts.search import Variant, names
from derive.reading.model import EditKind
from derive.reading.repair import search as repair
from derive.reading.repair.numbers import repairs_at
from derive.reading.repair.repair import Repair
from derive.text.results import Code

VARIANTS_TO_REPAIR = 2
POINTS_FOR_EDITS = 6
REPAIR_WORK = 3_000
REPAIR_WORK_PER_NODE = 80
LIKELY_SLIP_EFFORT = 5
LARGEST_ROW = 300
RIVAL_WORK = 30_000
MOST_RIVALS = 6
MOST_VALUES_NAMED = 3
MOST_STRAY_LETTERS = 2
# A shorter step is mended by some letter whatever it says.
SMALLEST_WITH_A_STRAY = 10
# Two shorter formulas for one name are one edit apart by chance.
SHORTEST_TELLING = 4


def _length(term: Term) -> int:
    """How many symbols and numbers a reader sees in it. A call counts as one."""
    if term.op in (Op.SYMBOL, Op.CALL, Op.PROBABILITY) or not term.args:
        return int(term != build.MINUS_ONE)
    return sum(map(_length, term.args[:1] if term.op is Op.DERIVATIVE else term.args))


def _is_nearly_always_zero(attempt: Attempt) -> bool:
    """Any factor that is 0 where it fails would mend such a row."""
    return attempt.agreement is Agreement.EQUAL and build.ZERO in attempt.sides


class Diagnosis:
    """Of an identity whose `holds` gave nothing. `kinds` are the edits to try."""

    def __init__(self, identity: Identity, kinds: Set[EditKind] = repair.EVERY_KIND) -> None:
        self.identity, self.kinds = identity, kinds
        self.sides, self.terms = identity.sides, identity.terms
        self.setting, self.goal = identity.setting, identity.goal

    def outcome(self, editable: Sequence[int]) -> Refuted | Open:
        """`editable` are the sides that stand on the row, likeliest first."""
        partly = self.identity.holds_in_part
        if partly and self._narrows_range(*partly.sides):
            message = "the right side has no value for part of the stated range; narrow the range"
            return Open(Code.UNSTATED_CONDITION, message)
        if partly and not explanations.is_declared(partly.ready, self.setting):
            return self._fails_in_part()
        if self.identity.vanishes:
            message = (
                "it holds only because earlier rows make all of it 0; cite them if they are meant"
            )
            return Open(Code.OUTSIDE_FACT, message)
        if not self.identity.failures:
            return Open(Code.UNSUPPORTED, "a side has no value once it is worked out")
        if self.goal is EXACTLY and self._holds_with_names_fixed():
            message = (
                "it holds only if a symbol is held constant that was defined from the variable"
            )
            return Open(Code.AMBIGUOUS, f"{message}; give the constant a letter of its own")
        repairs = self.setting.budget.within(self._repair_work(), self._repairs(editable))
        found = next(repairs, None)
        attempt, mend = found or (self.identity.holds_in_part or self.identity.failures[0], None)
        missing = explanations.unexplained(attempt.ready, self.setting)
        missing = self._fails_in_part() if partly and self.identity.exception else missing
        free = explanations.free_names(attempt.sides, self.setting)
        free |= explanations.idle_names(attempt)
        if mend is None and len(frozenset().union(*attempt.ready.unshared) - free) > 1:
            return missing  # the sides are about different things, so no point compares them
        gaps = explanations.gaps_in(attempt.ready, replace(self.setting, free=free))
        gaps = gaps or (frozenset() if mend and mend.telling else self._gaps_once_unfolded(attempt))
        differs = self._at_its_point(attempt)
        shown = None if differs or (gaps and not mend) else self._counterexample(attempt)
        code, message = Code.NOT_EQUAL, self.goal.denial
        lacking = (
            lack_of_a_value(*attempt.sides, self.setting) if not (attempt.point or mend) else None
        )
        if lacking or (mend and attempt.point is None):
            code, message = Code.UNDEFINED, "this row has no value where the one before has"
        if not (result := differs or shown or lacking or (mend and mend.result)):
            return missing
        return Refuted(
            *(code, message, attempt.variant.facts, self._shown(shown)),
            result=result,
            repair=mend and self._with_rivals(attempt, editable, mend),
            allows_constant=self.goal is not EXACTLY,
            gaps=gaps,
            sides=attempt.sides,
            point=attempt.point if differs else None,
            missing=missing,
            elaborate=partial(self._elaborated, attempt),
        )

    def _fails_in_part(self) -> Open:
        example = self.identity.exception and counterexample_in(self.identity.exception)
        values = [f"{name} = {value}" for name, value in example.values.items()] if example else []
        such = f", such as {', '.join(values)}" if 0 < len(values) <= MOST_VALUES_NAMED else ""
        message = (
            f"it fails for some values{such}; if the page does not mean those, state the range"
        )
        return Open(Code.UNSTATED_CONDITION, message)

    def _elaborated(self, attempt: Attempt, failure: Refuted) -> Refuted:
        setting, example, gap = replace(self.setting, budget=Budget()), failure.counterexample, None
        with suppress(OverBudget):
            example = example or self._shown(difference(*attempt.sides, setting))
            if not failure.repair and failure.message == EXACTLY.denial and self.goal is EXACTLY:
                gap = explanations.gap(*attempt.sides, setting)
        message = f"{failure.message}: {gap}" if gap else failure.message
        if example is None and failure.point:
            found = failure.point, attempt.sides
            example = Counterexample(values_at(*found), sides_at(*found))
        return replace(failure, message=message, counterexample=example)

    def mended_by_a_sign(self) -> Refuted | None:
        for attempt in () if self.identity.holds() else self.identity.failures[:1]:
            for mend in self._row_repairs(attempt, (1,), {EditKind.SIGN}):
                refuted = self._counterexample(attempt)
                shown, result = self._shown(refuted), refuted or mend.result
                return Refuted(Code.NOT_EQUAL, self.goal.denial, (), shown, mend, result=result)
        return None

    def _holds_with_names_fixed(self) -> bool:
        """As the M step of EM means it."""
        if any(not attempt.variant.rewrites for attempt in self.identity.failures):
            return False
        as_written = self.identity.attempts.under(Variant(*self.terms))
        return any(attempt.agreement is Agreement.EQUAL for attempt in as_written)

    def _gaps_once_unfolded(self, attempt: Attempt) -> frozenset[Gap]:
        """Those that show with every definition put in, and at other points."""
        unfolded = self.setting.search.unfolded(*self.terms)
        if unfolded is None or explanations.has_estimates(unfolded, self.setting):
            return frozenset({Gap.UNUSED_EQUATION})
        found = {each.agreement for each in self.identity.attempts.under(unfolded)}
        if not explanations.is_declared(attempt.ready, self.setting):
            points = map(with_quadrature, sample(attempt.sides, self.setting, FEWEST_POINTS))
            found.update(agreement(point, *attempt.sides) for point in points)
        holds = attempt is not self.identity.holds_in_part and Agreement.EQUAL in found
        return frozenset({Gap.HOLDS_SOMEWHERE} if holds else ())

    def _narrows_range(self, left: Term, right: Term) -> bool:
        general = explanations.free_symbols(right, self.setting)
        return narrows_range(left, right, general, self.setting.assumptions, self.setting.budget)

    def _at_its_point(self, attempt: Attempt) -> results.Refuted | None:
        if attempt.point is None:
            return None
        claim = Equal(*attempt.sides, known=self.setting.assumptions, at=(attempt.point,))
        return refutation_of(claim, self.setting)

    def _counterexample(self, attempt: Attempt) -> results.Refuted | None:
        found = self.identity.by_quadrature(attempt) if attempt.point else None
        return (
            found
            if isinstance(found, results.Refuted)
            else difference(*attempt.sides, self.setting)
        )

    def _shown(self, refuted: results.Refuted | None) -> Counterexample | None:
        example = counterexample_in(refuted) if refuted else None
        if example and self.goal is not EXACTLY:
            return replace(example, summary="the two sides change differently from this point")
        return example

    def _repair_work(self) -> int:
        work = REPAIR_WORK + REPAIR_WORK_PER_NODE * min(self.terms[1].size, LARGEST_ROW)
        likely = not self.identity.failures[0].ready.distance
        return work * LIKELY_SLIP_EFFORT if likely else work

    def _repairs(self, editable: Sequence[int]) -> Iterator[tuple[Attempt, Repair]]:
        """Signs are few, so they are tried under every variant; other edits under the closest."""
        usable = [
            attempt
            for attempt in self.identity.failures
            if explanations.is_comparable(attempt.ready) and not _is_nearly_always_zero(attempt)
        ]
        kinds = explanations.telling_edits(self.terms, self.setting) & self.kinds
        close = [
            a for a in usable[:VARIANTS_TO_REPAIR] if explanations.is_close(a.ready, self.setting)
        ]
        plans = [(attempt, {EditKind.SIGN}) for attempt in usable]
        others = {EditKind.EXPONENT}, set(kinds) - {EditKind.SIGN, EditKind.EXPONENT}
        plans += product(close, others)
        for attempt, chosen in plans:
            for mend in self._row_repairs(attempt, editable, chosen):
                yield attempt, mend
        for attempt in close:
            for mend in self._definition_repairs(attempt):
                yield attempt, mend
        attempt = self.identity.failures[0]
        if self._has_a_stray_letter(attempt) and not _is_nearly_always_zero(attempt):
            for mend in self._row_repairs(attempt, editable, {EditKind.LETTER}):
                yield attempt, mend

    def _has_a_stray_letter(self, attempt: Attempt) -> bool:
        strays = sum(map(len, attempt.ready.unshared))
        is_long = sum(term.size for term in self.terms) >= SMALLEST_WITH_A_STRAY
        is_alike = 0 < strays == attempt.ready.distance <= MOST_STRAY_LETTERS
        is_wanted = self.kinds == repair.EVERY_KIND
        return (
            is_wanted and is_long and is_alike and not explanations.leans_on_elsewhere(self.setting)
        )

    def _with_rivals(self, attempt: Attempt, editable: Sequence[int], first: Repair) -> Repair:
        """Now that there is a slip, it is worth looking for rival repairs."""
        if first.definition is not None:
            return first
        found = self._row_repairs(attempt, editable, set(repair.EVERY_KIND))
        rivals = islice(self.setting.budget.within(RIVAL_WORK, found), MOST_RIVALS)
        of_row = first.among(rivals)
        opens = self.terms[0] == self.setting.subject
        of_definition = next(self._definition_repairs(attempt), None) if opens else None
        earlier = [fact.right for fact in attempt.variant.facts if fact not in self.setting.pending]
        before = build.group(self.terms[0], *earlier)
        return repair.likelier(of_row, of_definition, before) or first

    def _test(self, attempt: Attempt) -> repair.Test:
        """Where the row has no value, an edit may give it one, so a few get their own points."""
        spare_points = iter(range(0 if attempt.point else POINTS_FOR_EDITS))
        home = attempt.point or next(sample(attempt.sides[:1], self.setting, 1), None)

        def test(left: Term, right: Term, ready: Variant) -> bool:
            sides = ready(left), ready(right)
            found = agreement(home, *sides) if home else Agreement.UNKNOWN
            if found is Agreement.UNKNOWN and next(spare_points, None) is not None:
                point = next(sample(sides, self.setting, 1), None)
                found = agreement(point, *sides) if point else found
            return found is Agreement.EQUAL

        return test

    def _mends(self, left: Term, right: Term, attempt: Attempt, ready: Variant) -> Holds | None:
        """Stand-in values for integrals cannot refute, so there the repair must be proved."""
        variant = replace(attempt.variant, rewrites=ready.rewrites[: len(attempt.variant.rewrites)])
        mended = replace(ready, left=ready(left), right=ready(right))
        outcome = self.identity.confirmed(
            left, right, replace(attempt, variant=variant, ready=mended)
        )
        return outcome if outcome and (outcome.theorem or is_certifiable(*attempt.sides)) else None

    def _row_repairs(
        self, attempt: Attempt, editable: Sequence[int], kinds: set[EditKind]
    ) -> Iterator[Repair]:
        budget, test, ready = self.setting.budget, self._test(attempt), attempt.ready
        found = repairs_at(attempt.point, self.sides, editable, ready, test, kinds, budget)
        for mend, left, right in found:
            # Making two sides alike letter for letter would "repair" any premise.
            is_premise = left == right and self.terms[0] == self.setting.subject
            if not is_premise and (held := self._mends(left, right, attempt, ready)):
                is_forced = mend.kind is EditKind.NUMBER and not build.group(*attempt.sides).symbols
                telling = not is_forced and self._is_telling(left, right, attempt)
                yield replace(mend, telling=telling, result=held.result)

    def _is_telling(self, left: Term, right: Term, attempt: Attempt) -> bool:
        facts = attempt.variant.facts
        if facts and all(fact.is_law for fact in facts):
            return True
        is_copy = left != right and attempt.variant(left) == attempt.variant(right)
        if is_copy or (facts and not build.group(*attempt.sides).symbols):
            return False
        if self.terms[0] != self.setting.subject:
            return True
        # A first sign may be a premise, and some edit turns any short premise into a truth.
        length = _length(right) + (0 if is_name(left) else _length(left))
        is_short = length < SHORTEST_TELLING and not any(fact.is_special_case for fact in facts)
        loses_a_symbol = names(build.group(left, right)) < names(build.group(*self.terms))
        return not (is_short or loses_a_symbol)

    def _definition_repairs(self, attempt: Attempt) -> Iterator[Repair]:
        setting, test = self.setting, self._test(attempt)
        for mend, ready in repair.repairs_of_definitions(
            self.terms, setting.pending, attempt.ready, test, setting.budget
        ):
            if outcome := self._mends(*self.terms, attempt, ready):
                yield replace(mend, result=outcome.result)
