"""The verdict on a claim whose hypotheses are all stated."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import Claim, Tends, describe, stated
from derive.maths.decide.engine import decide
from derive.maths.decide.hypotheses.theory import Theory
from derive.maths.decide.results import Obstacle, Open, Refuted, Result, Tested
from derive.reading.explicit.claims import Goal, ShapeClash, Side, UnreadableGiven
from derive.reading.explicit.goals import claim_of
from derive.reading.explicit.reader import read_claim
from derive.text.backstop import limited
from derive.text.latex.errors import Unreadable, failure
from derive.text.latex.tree import NodeKind
from derive.text.results import Code, Step, Verdict
from derive.text.source import Source, Span

__all__ = ["UnreadableGiven", "verify_claim"]

MOST_EDITS = 150
MOST_REPAIRS_DECIDED = 3
WORK_PER_REPAIR = 500_000
_STRENGTH = Verdict.WRONG, Verdict.UNCHECKED, Verdict.TESTED, Verdict.PROVED
_CODES = {
    Obstacle.UNSATISFIED: Code.UNSTATED_CONDITION,
    Obstacle.UNDEFINED: Code.UNSTATED_CONDITION,
    Obstacle.UNSUPPORTED: Code.UNSUPPORTED,
    Obstacle.UNSTATED: Code.OUTSIDE_FACT,
    Obstacle.UNPROVED: Code.UNSUPPORTED,
    Obstacle.OVER_BUDGET: Code.OVER_LIMIT,
}


def verify_claim(
    claim: str,
    given: Sequence[str] = (),
    macros: str = "",
    *,
    known: Iterable[Term] = (),
    assumptions: Assumptions | None = None,
    repair: bool = True,
) -> Step:
    """A chain is decided link by link, and gets the verdict of its weakest.

    `macros` is LaTeX that defines commands. The `known` symbols keep their shapes, and the
    `assumptions` hold beside the givens. Raises `UnreadableGiven`; a claim that cannot be read is
    `unchecked`.
    """
    span = Span(Source("<claim>", claim), 0, len(claim))
    known = tuple(known)
    inherited = stated(assumptions) if assumptions else ()

    def verdict(*more: str, rivals: bool = False) -> Step:
        read = read_claim(span.source, [*given, *more], macros, known, inherited, rivals=rivals)
        steps = []
        for goal in read.goals:
            steps.append(_Link(goal, span, repair and not more).step())
            if steps[-1].verdict is Verdict.WRONG:
                break
        weakest = min(steps, key=lambda step: _STRENGTH.index(step.verdict))
        is_in_doubt = weakest.verdict is Verdict.WRONG and read.rivals and not (rivals or more)
        if is_in_doubt and verdict(rivals=True).verdict is not Verdict.WRONG:
            message = f"it fails as it is usually read, but may hold with {read.rivals[0]}"
            return Step(span, Verdict.UNCHECKED, Code.AMBIGUOUS, message)
        if read.possibly_complex and weakest.verdict in _STRENGTH[2:] and not (rivals or more):
            names = ", ".join(read.possibly_complex)
            with suppress(UnreadableGiven, Unreadable):
                wider = verdict(*(f"${name}$ is complex" for name in read.possibly_complex))
                if wider.verdict is Verdict.WRONG:
                    message = f"it holds for real {names}, but not for complex; say which is meant"
                    return Step(span, Verdict.UNCHECKED, Code.AMBIGUOUS, message)
        used = steps if weakest.verdict in _STRENGTH[2:] else [weakest]
        conditions = (*read.guesses, *(each for step in used for each in step.conditions))
        return replace(weakest, conditions=tuple(dict.fromkeys(conditions)))

    try:
        step = limited(verdict)
    except UnreadableGiven:
        raise
    except ShapeClash as clash:
        step = Step(span, Verdict.WRONG, Code.SHAPE_CLASH, str(clash))
    except Exception as error:
        problem = failure(error, 0, len(claim))
        step = Step(span, Verdict.UNCHECKED, problem.code, problem.message)
    return replace(step, latex=claim.strip().strip("$").strip())


def _holds(result: Result) -> bool:
    return not isinstance(result, (Refuted, Open))


class _Link:
    def __init__(self, goal: Goal, span: Span, repair: bool) -> None:
        self.goal, self.span, self.repair = goal, span, repair
        self.terms = [side.term for side in goal.sides]
        self.claim = (
            Claim(goal.relation, goal.given) if goal.relation else claim_of(goal, *self.terms)
        )

    def step(self) -> Step:
        result = decide(self.claim)
        if isinstance(result, Open):
            return self._step(Verdict.UNCHECKED, _CODES[result.reason], result.message)
        if isinstance(result, Refuted):
            return self._rounded() or self._ambiguous(result) or self._wrong(result)
        code = Code.FOLLOWS if self.goal.given else Code.IDENTITY
        if not isinstance(result, Tested):
            taken = map(describe, Theory(self.claim).taken)
            return self._step(Verdict.PROVED, code, "it is proved", (*taken, *result.conditions))
        message = f"it holds at {result.points} points that meet the hypotheses, and fails at none"
        if result.exhaustive:
            message = "its sides were worked out, and it holds"
        return self._step(Verdict.TESTED, code, message, result.conditions)

    def _step(
        self, verdict: Verdict, code: Code, message: str, conditions: Sequence[str] = ()
    ) -> Step:
        guessed = [g for g in self.claim.given if isinstance(g, Tends) and g not in self.goal.given]
        return Step(
            self.span, verdict, code, message, conditions=(*map(describe, guessed), *conditions)
        )

    def _rounded(self) -> Step | None:
        """A side that is one decimal may be rounded or cut off, and `≈` allows a tenth more."""
        is_rough = self.goal.sign == r"\approx"
        units = [unit for side in self.goal.sides if (unit := _last_place(side, is_rough))]
        if not (is_rough or self.goal.sign == "=") or self.goal.modulus:
            return None
        if units and not any(term.shape for term in self.terms):
            gap = build.function("abs", build.subtract(*self.terms))

            def within(sign: str, allowed: Term) -> Result:
                return decide(replace(self.claim, goal=build.relation(sign, gap, allowed)))

            if _holds(within("≤", build.number(max(units) / 2))):
                return self._step(Verdict.TESTED, Code.ROUNDED, "it holds to the digits printed")
            allowed = build.number(max(units))
            if is_rough:
                tenth = build.divide(build.function("abs", self.terms[1]), build.number(10))
                allowed = build.add(allowed, tenth)
            if isinstance(within("<", allowed), Refuted):
                return None
        elif not is_rough:
            return None
        message = "it is not exact, and does not say how near it is meant to be"
        return self._step(Verdict.UNCHECKED, Code.APPROXIMATION, message)

    def _mended_by(self, refuted: Refuted, at: int, term: Term | None) -> Claim | None:
        """The claim with another term for one side, if that holds at the counterexample."""
        if term is None or term.shape != self.terms[at].shape or term == self.terms[1 - at]:
            return None
        terms = [term if place == at else old for place, old in enumerate(self.terms)]
        with suppress(Unreadable, build.ShapeError):
            claim = claim_of(self.goal, *terms)
            return claim if refuted.admits(claim.goal) else None
        return None

    def _ambiguous(self, refuted: Refuted) -> Step | None:
        for at, side in enumerate(self.goal.sides):
            for description, term in side.readings():
                claim = self._mended_by(refuted, at, term)
                if claim and _holds(decide(claim, Budget(WORK_PER_REPAIR))):
                    message = f"it holds only if it is read with {description}; add brackets"
                    return self._step(Verdict.UNCHECKED, Code.AMBIGUOUS, message)
        return None

    def _wrong(self, refuted: Refuted) -> Step:
        is_equation = refuted.goal.data == "="
        code = Code.NOT_EQUAL if is_equation else Code.FALSE_INEQUALITY
        message = "the sides are not equal" if is_equation else "the inequality fails"
        evaluation = refuted.reason
        if refuted.goal.data == "or":
            code, message = Code.DOES_NOT_FOLLOW, "none of the alternatives holds"
        elif self.goal.modulus is not None:
            message = f"the sides are not congruent modulo {plain(self.goal.modulus)}"
            evaluation = f"their difference leaves the remainder {refuted.sides[0]}"
        elif refuted.sides:
            evaluation = "the left side is {} and the right side is {}".format(*refuted.sides)
        values = {plain(term): text for term, text in refuted.values.items()}
        step = replace(
            self._step(Verdict.WRONG, code, message, refuted.conditions),
            counterexample={name: text for name, text in values.items() if "#" not in name},
            evaluation=evaluation or None,
        )
        is_as_typed = all(side.written.span.source is self.span.source for side in self.goal.sides)
        if self.repair and is_equation and is_as_typed:
            return next(self._repaired(refuted, step), step)
        return step

    def _repaired(self, refuted: Refuted, step: Step) -> Iterator[Step]:
        candidates = (
            (side, edit, claim)
            for at, side in reversed(list(enumerate(self.goal.sides)))
            for edit in islice(side.edits(), MOST_EDITS)
            if (claim := self._mended_by(refuted, at, edit.term()))
        )
        for side, edit, claim in islice(candidates, MOST_REPAIRS_DECIDED):
            if _holds(decide(claim, Budget(WORK_PER_REPAIR))):
                text, place = self.span.text, side.written.span
                fix = (text[: place.start] + edit.latex() + text[place.end :]).strip().strip("$")
                yield replace(
                    step,
                    message=f"{step.message}: {edit.description}",
                    fault=edit.replacements[0].span if edit.replacements else None,
                    fix=fix.strip(),
                    edits=edit.replacements,
                )


def _last_place(side: Side, is_rough: bool) -> Fraction | None:
    """The place value of the last digit of a side that is one number."""
    tree = side.written.tree
    numbers = [node for node in tree.walk() if node.kind is NodeKind.NUMBER] if tree else []
    if side.term.op is not Op.NUMBER or len(numbers) != 1 or not side.term.data:
        return None
    digits = numbers[0].text
    if "." not in digits and not is_rough:
        return None
    scale = abs(side.term.data) / Fraction(digits)
    return scale / 10 ** len(digits.lower().partition("e")[0].partition(".")[2])
