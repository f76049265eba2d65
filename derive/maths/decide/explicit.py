"""Decide a claim with all its hypotheses: a counterexample first, and only then a proof."""

from __future__ import annotations

from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.terms import Op
from derive.maths.decide.claim import Claim
from derive.maths.decide.far_out import with_free_waves
from derive.maths.decide.hypotheses.rewording import conjuncts
from derive.maths.decide.hypotheses.theory import Theory
from derive.maths.decide.proving import prove
from derive.maths.decide.pursuit import Pursuit
from derive.maths.decide.results import (
    NO_PROOF,
    POINTS_BEFORE_A_PROOF,
    Obstacle,
    Open,
    Refuted,
    Result,
    Seek,
    Tested,
    jointly,
)
from derive.maths.decide.smoothness import unsampled_jumps, unsampled_kinks
from derive.maths.decide.trial import Trial
from derive.maths.kernel.conditions import domain_conditions
from derive.maths.kernel.inference import Theorem
from derive.maths.numeric.values import Undefined, precise

POINTS_AFTER_A_PROOF, USUAL_POINTS = 10, 40
_UNEVEN = (Op.CASES, Op.RELATION, Op.CALL, Op.LIMIT)


def decide_explicit(claim: Claim, budget: Budget, seek: Seek) -> Result:
    procedure = _proved if seek is Seek.PROOF else _decided
    results = []
    for goal in conjuncts(claim.goal):
        try:
            result = procedure(replace(claim, goal=goal), budget)
        except OverBudget as error:
            result = Open(Obstacle.OVER_BUDGET, str(error))
        except RecursionError:
            result = Open(Obstacle.OVER_BUDGET, "it is nested too deeply")
        except build.ShapeError as error:
            result = Open(Obstacle.UNSUPPORTED, str(error))
        if isinstance(result, Refuted):
            return result
        results.append(result)
    held = [each for each in results if not isinstance(each, Open)]
    return next((each for each in results if isinstance(each, Open)), None) or jointly(held)


def _proved(claim: Claim, budget: Budget) -> Result:
    theory = Theory(claim)
    return prove(theory, theory.goal, budget) or NO_PROOF


@precise
def _decided(claim: Claim, budget: Budget, depth: int = 0) -> Result:
    theory = Theory(claim)
    if ambiguity := theory.ambiguity:
        return Open(Obstacle.UNSTATED, ambiguity)
    if theory.differentiates_steps:
        message = "it differentiates the distribution function of a variable that has no law"
        return Open(Obstacle.UNSTATED, message)
    trial = Trial(theory, budget)
    trial.special = unsampled_jumps(theory)
    refuted = trial.run(POINTS_BEFORE_A_PROOF)
    if refuted or not trial.satisfied:
        return refuted or trial.unsatisfied()
    theorem = None if trial.failure else prove(trial.theory, trial.goal, budget)
    try:
        refuted = trial.run(
            POINTS_AFTER_A_PROOF if theorem else USUAL_POINTS, hurried=bool(theorem)
        )
        if not theorem:
            refuted = refuted or Pursuit(trial).run()
    except OverBudget:
        if not theorem and not trial.has_enough:
            raise
    if refuted:
        return refuted
    if message := unsampled_kinks(theory, budget):
        return Open(Obstacle.UNSTATED, message)
    is_defined = trial.held or not trial.problems[Undefined]
    if theorem and is_defined and not trial.failure:
        return theorem
    result = trial.conclusion(lambda: _is_never_equal(trial.theory, claim, budget, depth))
    if isinstance(result, Tested) and trial.has_uneven_waves:
        stronger = with_free_waves(claim, theory.written_out(theory.goal))
        if depth or isinstance(_decided(stronger, budget, depth + 1), (Refuted, Open)):
            message = f"it holds at {result.points} points, but may fail where its waves coincide"
            return Open(Obstacle.UNPROVED, message)
    return result


def _is_never_equal(theory: Theory, claim: Claim, budget: Budget, depth: int) -> bool:
    """Where one side is never below the other, it cannot touch it either if the gap between them
    rises or falls with a variable that is free to move both ways.
    """
    goal = theory.goal
    if goal.data not in ("<", ">") or len(goal.args) != 2 or goal.args[0].shape or depth > 1:
        return False
    gap = theory.written_out(build.subtract(*goal.args))
    for variable in sorted(filter(theory.is_open, gap.symbols), key=repr)[:3]:
        slope = build.derivative(gap, variable)
        if domain_conditions([gap], theory.assumptions) or gap.has(*_UNEVEN):
            return False
        for sign in "><":
            monotone = replace(claim, goal=build.relation(sign, slope, build.ZERO))
            result = _decided(monotone, budget, depth + 1)
            if isinstance(result, (Theorem, Tested)) and "it is defined" not in result.conditions:
                return True
    return False
