"""Ask the kernel for a theorem that needs nothing but the hypotheses."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import NTH_DERIVATIVE, PREIMAGE, ForAll
from derive.maths.decide.hypotheses.rewording import ORDERS
from derive.maths.decide.hypotheses.theory import Theory
from derive.maths.kernel import inference, solving
from derive.maths.kernel.inference import Theorem
from derive.maths.kernel.rewriting import Rule, Script, Working

WORK_PER_ATTEMPT = 25_000
MOST_ATTEMPTS = 12


def prove(theory: Theory, goal: Term, budget: Budget) -> Theorem | None:
    is_pair = len(goal.args) == 2 and goal.data in ("=", "≠", *ORDERS)
    binds = {NTH_DERIVATIVE, PREIMAGE} & theory.written_out(goal).symbols
    if not is_pair or binds or (goal.data != "=" and goal.args[0].shape):
        return None
    attempts = _attempts(theory, goal, budget)
    with suppress(Undefined, build.ShapeError):
        for _, theorem in zip(range(MOST_ATTEMPTS), attempts, strict=False):
            if theorem is not None and _needs_nothing(theorem, theory, budget):
                return theorem
    return None


def _attempts(theory: Theory, goal: Term, budget: Budget) -> Iterator[Theorem | None]:
    unfolding: list[Rule | Working] = []
    term = goal
    for _ in theory.rules:
        for rule in theory.rules:
            if (new := rule(term)) is not term:
                unfolding.append(rule)
                term = new
    if goal.has(Op.DERIVATIVE, Op.AT) and theory.rules:
        unfolding += [Working.RESOLVE, *theory.rules]
    moving = term.has(Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT, Op.SUM, Op.PRODUCT, Op.EXPECTATION)
    # The kernel takes a symbol that it has not written out for a constant.
    hidden = any(theory.definitions.get((s.data, len(s.args))) for s in term.symbols)
    if hidden and term.has(Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT):
        return
    if not (moving and unfolding):
        yield _attempt(theory, goal, (), budget)
    if unfolding:
        yield _attempt(theory, goal, unfolding, budget)
    if not term.has(Op.DERIVATIVE, Op.LIMIT):
        yield from _from_equations(theory, goal, unfolding, budget)
    facts = [
        theory.written_out(each.term)
        for each in theory.constraints
        if each.term.op is Op.RELATION and not each.variables and not each.trait
    ]
    if goal.data in ORDERS:
        yield from _from_inequalities(theory, goal, facts, unfolding, budget)
    if term.has(Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT):
        return
    for fact in facts:
        if fact.data == "=":
            sides = fact.args[0], fact.args[1]
            for rule in solving.solved(sides, theory.assumptions, lambda *_: frozenset())[:3]:
                yield _attempt(theory, goal, [*unfolding, Working.EXPAND, rule], budget)


def _from_equations(
    theory: Theory, goal: Term, script: Script, budget: Budget
) -> Iterator[Theorem | None]:
    """A given equation as a rule, for every value of its variables, or as the goal rearranged."""
    for each in theory.given:
        stated = (
            each
            if isinstance(each, ForAll)
            else ForAll((), each)
            if isinstance(each, Term)
            else None
        )
        if stated is None or stated.where or stated.relation.data != "=":
            continue
        sides = stated.relation.args[0], stated.relation.args[1]
        if not stated.variables and goal.data == "=":
            pair, allowed = (goal.args[0], goal.args[1]), min(WORK_PER_ATTEMPT, budget.left)
            own = Budget(allowed)
            theorem = inference.prove_implies(sides, pair, theory.assumptions, (), own)
            yield theorem or inference.prove_equivalent(
                sides, pair, theory.assumptions, None, (), own
            )
            budget.spend(allowed - max(own.left, 0))
        if goal.has(Op.INTEGRAL) or sides[0].op is Op.SYMBOL:
            continue
        rule = Rule(*sides, frozenset(stated.variables))
        if rule(goal) is not goal:
            yield _attempt(theory, goal, [rule, *script], budget)


def _from_inequalities(
    theory: Theory, goal: Term, facts: list[Term], script: Script, budget: Budget
) -> Iterator[Theorem | None]:
    for fact in reversed(facts):
        if fact.data in ORDERS and (goal.data in "≤≥" or fact.data in "<>"):
            pairs = _larger_first(fact), _larger_first(goal)
            own = Budget(min(WORK_PER_ATTEMPT, budget.left))
            yield inference.prove_same_order(*pairs, theory.assumptions, script, own)
            budget.spend(min(WORK_PER_ATTEMPT, budget.left) - max(own.left, 0))


def _larger_first(inequality: Term) -> tuple[Term, Term]:
    left, right = inequality.args
    return (left, right) if inequality.data in ">≥" else (right, left)


def _attempt(theory: Theory, goal: Term, script: Script, budget: Budget) -> Theorem | None:
    known, (left, right) = theory.assumptions, goal.args
    allowed = min(WORK_PER_ATTEMPT, budget.left)
    own = Budget(allowed)
    if goal.data == "=":
        theorem = inference.prove_equal(left, right, known, script, own)
    elif goal.data == "≠":
        theorem = inference.prove_greater(
            left, right, True, known, script, own
        ) or inference.prove_greater(right, left, True, known, script, own)
    else:
        strict = goal.data in "<>"
        theorem = inference.prove_greater(*_larger_first(goal), strict, known, script, own)
    budget.spend(allowed - max(own.left, 0))
    return theorem


def _needs_nothing(theorem: Theorem, theory: Theory, budget: Budget) -> bool:
    """A divisor must be given as not 0, and a condition must follow from the hypotheses."""
    normalizer = Normalizer(theory.assumptions, Budget(WORK_PER_ATTEMPT))
    unequal = [
        theory.written_out(build.subtract(*each.term.args))
        for each in theory.constraints
        if each.term.data == "≠" and not each.variables and not each.term.args[0].shape
    ]
    try:
        return not theorem.assumed and all(
            not term.shape
            and any(
                normalizer.is_zero(join(term, gap))
                for gap in unequal
                for join in (build.add, build.subtract)
            )
            for term in theorem.nonzero
        )
    except OverBudget:
        return False
