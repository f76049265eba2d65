"""The rules that make a theorem. Each gives None if it finds no proof."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import product

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.monotony import direction, with_part
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import close, resolve
from derive.maths.kernel import limit_laws, remainders
from derive.maths.kernel.conditions import divisors, domain_conditions, stated_conditions
from derive.maths.kernel.polynomials import is_positive
from derive.maths.kernel.residuals import (
    Equation,
    Residuals,
    like_signed_residuals,
    multiples,
    residual_pairs,
    scalar_ratio,
)
from derive.maths.kernel.rewriting import Rule, Script, Working, hides_a_variable
from derive.maths.kernel.senses import ranking, slope, without_constant
from derive.maths.kernel.theorem import SEAL, Hypothesis, Predicate, Statement, Theorem

__all__ = [
    "PARTS_OF_A_THEOREM",
    "Predicate",
    "Theorem",
    "prove_by_monotony",
    "prove_by_normalising",
    "prove_equal",
    "prove_equivalent",
    "prove_free_of",
    "prove_greater",
    "prove_implies",
    "prove_proportional",
    "prove_remainder",
    "prove_same_derivative",
    "prove_same_order",
    "prove_same_ranking",
    "prove_up_to_constant",
]

PARTS_OF_A_THEOREM = Theorem, Statement, Predicate, Hypothesis
# Given the terms made ready, an argument gives what it takes not to be 0, or None if it fails.
_Argument = Callable[[Normalizer, Sequence[Term]], Collection[Term] | None]
_CLOSABLE = (Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.EXPECTATION, Op.COVARIANCE)


@dataclass(frozen=True)
class _Attempt:
    assumptions: Assumptions
    script: Script
    budget: Budget | None

    def prove(
        self,
        statement: Statement,
        argument: _Argument,
        restate: Callable[..., Sequence[Term]] = lambda *terms: terms,
        cancelled: Collection[Term] = (),
    ) -> Theorem | None:
        """`restate` turns the rewritten terms into those that the argument is about.

        The argument may fill `cancelled`.
        """
        written, normalizer = statement.terms, Normalizer(self.assumptions, self.budget)
        try:
            rewritten, used = self._rewrite(written, normalizer)
            if hides_a_variable(used, statement.variables):
                return None
            ready = build.group(*restate(*rewritten))
            normalizer.assume_defined(ready)
            as_written = len(normalizer.assumed)
            whole = resolve(ready, normalizer)
            normalizer.assume_defined(whole)
            added = argument(normalizer, whole.args)
            if added is None and whole.has(*_CLOSABLE):
                closed = close(ready, normalizer).args
                added = argument(normalizer, closed)
                if added is None and statement.claim is Predicate.EQUAL:
                    added = _by_limit_laws(normalizer, (whole.args, closed))
            if added is None:
                return None
            divided = [term for rule in used for term in rule.nonzero if not normalizer.sign(term)]
            nonzero = tuple(dict.fromkeys((*sorted(added, key=plain), *divided)))
            conditions = stated_conditions([*written, *ready.args], self.assumptions)
            conditions += domain_conditions(written, self.assumptions)
        except (Undefined, OverBudget, build.ShapeError):
            return None
        assumed = tuple(normalizer.assumed[as_written:])
        conditions += map(plain, assumed)
        if self.script and rewritten != list(written) and as_written:
            conditions.append("the definitions that it uses have values")
        conditions += (f"{plain(term)} ≠ 0" for term in nonzero)
        hypotheses = tuple(dict.fromkeys(rule.hypothesis for rule in used))
        below = build.group(*divisors(build.group(*written))).symbols
        unseen = [
            factor
            for term in divided
            for factor, power in normalizer.factors(term)[1].items()
            if power > 0 and factor.symbols and not factor.symbols & below and factor.data != "sign"
            if not (normalizer.sign(factor) or self.assumptions.holds(factor, Trait.NONZERO))
        ]
        listed, lost = tuple(dict.fromkeys(conditions)), (*sorted(cancelled, key=plain), *unseen)
        return Theorem(statement, hypotheses, nonzero, assumed, listed, SEAL, lost)

    def _rewrite(
        self, written: Sequence[Term], normalizer: Normalizer
    ) -> tuple[list[Term], list[Rule]]:
        terms, used = list(written), []
        for move in self.script:
            if type(move) is Rule:
                before, terms = terms, [move(term) for term in terms]
                used += [move] * (terms != before)
            elif type(move) is Working:
                terms = [move.on(term, normalizer) for term in terms]
            else:
                raise TypeError("a script holds only rules and workings")
        return terms, used


def _equal(normalizer: Normalizer, terms: Sequence[Term]) -> Collection[Term] | None:
    left, right = terms
    if left.op is right.op is Op.DISTRIBUTION:
        alike = (left.data, len(left.args)) == (right.data, len(right.args))
        pairs = zip(left.args, right.args, strict=False)
        return () if alike and all(_equal(normalizer, pair) == () for pair in pairs) else None
    difference = build.subtract(left, right)
    if difference.shape is None:
        return () if normalizer.is_zero(difference) else None
    return (
        () if any(map(normalizer.is_zero, multiples(difference, difference, normalizer))) else None
    )


def _by_limit_laws(
    normalizer: Normalizer, ways: Sequence[Sequence[Term]]
) -> Collection[Term] | None:
    for sides in ways:
        if (inside := limit_laws.bodies(sides)) and _equal(normalizer, inside) is not None:
            return ()
    return None


def _same_sign(normalizer: Normalizer, terms: Sequence[Term]) -> Collection[Term] | None:
    for one, other in residual_pairs((terms[0], terms[1]), (terms[2], terms[3]), normalizer):
        if not normalizer.is_zero(other) and normalizer.sign(build.divide(one, other)) == 1:
            # Where the multiplier is 0, so is the second difference.
            return Residuals((terms[0], terms[1]), (terms[2], terms[3]), normalizer).zeros(
                build.divide(other, one)
            )
    return None


def _free_of(variables: Collection[Term]) -> _Argument:
    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Collection[Term] | None:
        spellings = [normalizer.simplify(terms[0])]
        if terms[0].shape is None:
            spellings.append(build.group(*normalizer.factors(terms[0])[1]))
        return () if any(each.symbols.isdisjoint(variables) for each in spellings) else None

    return argument


def prove_equal(
    left: Term,
    right: Term,
    assumptions: Assumptions,
    script: Script = (),
    budget: Budget | None = None,
) -> Theorem | None:
    """That the two are equal wherever both are defined."""

    return _Attempt(assumptions, script, budget).prove(
        Statement(Predicate.EQUAL, (left, right)), _equal
    )


def prove_equivalent(
    first: Equation,
    second: Equation,
    assumptions: Assumptions,
    unknown: Term | None = None,
    script: Script = (),
    budget: Budget | None = None,
) -> Theorem | None:
    """That two equations have the same solutions.

    A factor that only one of them has is taken not to be 0, and listed, if it is free of the
    unknown. With no unknown named, it must share no symbol with the factors that they both have.
    """
    cancelled: set[Term] = set()

    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Collection[Term] | None:
        residuals = Residuals((terms[0], terms[1]), (terms[2], terms[3]), normalizer)
        for shared, lost, gained in residuals.unshared_factors():
            unknowns = build.group(*shared).symbols
            if unknown is not None and unknown in unknowns:
                unknowns = frozenset([unknown])
            # Two unrelated equations are not one for having a letter as a common factor.
            swapped = all(any(term.op is Op.ADD for term in own) for own in (lost, gained))
            if swapped and all(term.op is Op.SYMBOL for term in shared):
                continue
            if not unknowns & build.group(*lost, *gained).symbols:
                cancelled.update(lost)
                return lost | gained
        return None

    statement = Statement(Predicate.SAME_SOLUTIONS, (*first, *second))
    return _Attempt(assumptions, script, budget).prove(statement, argument, cancelled=cancelled)


def prove_implies(
    first: Equation,
    second: Equation,
    assumptions: Assumptions,
    script: Script = (),
    budget: Budget | None = None,
) -> Theorem | None:
    """That every solution of the first equation solves the second, which may have more."""

    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Collection[Term] | None:
        residuals = Residuals((terms[0], terms[1]), (terms[2], terms[3]), normalizer)
        if any(not lost for _, lost, _ in residuals.unshared_factors()):
            return ()
        if any(term.shape for term in terms):
            return None
        squares = (build.power(terms[0], build.TWO), build.power(terms[1], build.TWO))
        residuals = Residuals(squares, (terms[2], terms[3]), normalizer)
        return () if any(not lost for _, lost, _ in residuals.unshared_factors()) else None

    statement = Statement(Predicate.IMPLIES, (*first, *second))
    return _Attempt(assumptions, script, budget).prove(statement, argument)


def prove_same_order(
    first: Equation,
    second: Equation,
    assumptions: Assumptions,
    script: Script = (),
    budget: Budget | None = None,
) -> Theorem | None:
    """That left − right has the same sign in both pairs, unless a listed multiplier is 0."""

    statement = Statement(Predicate.SAME_SIGN, (*first, *second))
    return _Attempt(assumptions, script, budget).prove(statement, _same_sign)


def prove_greater(
    larger: Term,
    smaller: Term,
    strict: bool,
    assumptions: Assumptions,
    script: Script = (),
    budget: Budget | None = None,
) -> Theorem | None:
    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Collection[Term] | None:
        for gap in like_signed_residuals((terms[0], terms[1]), normalizer):
            sign = normalizer.weak_sign(gap)
            if sign and sign.direction > 0 and (sign.strict or not strict):
                return ()
        return () if is_positive(build.subtract(*terms), strict, normalizer) else None

    statement = Statement(Predicate.GREATER if strict else Predicate.AT_LEAST, (larger, smaller))
    return _Attempt(assumptions, script, budget).prove(statement, argument)


def prove_by_monotony(
    bound: Equation, pair: Equation, assumptions: Assumptions, budget: Budget | None = None
) -> Theorem | None:
    """That the first of the pair is at least the second, if that is so of `bound`.

    One of the pair is the other, with one side of `bound` in place of its other side.
    """

    def argument(normalizer: Normalizer, _: Sequence[Term]) -> Collection[Term] | None:
        leaning = normalizer.leaning
        for at, side in product((0, 1), repeat=2):
            way, signs = direction(pair[at], bound[side], leaning) or (0, [])
            if way == (1 if at == side else -1) and all(leaning(each.args[0]) for each in signs):
                bounded = with_part(pair[at], bound[side], bound[1 - side])
                if normalizer.is_zero(build.subtract(bounded, pair[1 - at])):
                    return ()
        return None

    statement = Statement(Predicate.KEEPS_ORDER, (*bound, *pair))
    return _Attempt(assumptions, (), budget).prove(statement, argument)


def prove_by_normalising(left: Term, right: Term) -> Theorem | None:
    """That two densities of one variable are equal, if they are proportional."""
    if left.op is not Op.PROBABILITY or right.op is not Op.DENSITY:
        return None
    if left.args[0].args != right.args[:1] or right.args[0] in right.args[1].symbols:
        return None
    statement = Statement(Predicate.NORMALISED, (left, right))
    return Theorem(statement, (), (), (), ("both have the same support",), SEAL)


def prove_remainder(
    left: Term,
    right: Term,
    variable: Term,
    point: Term,
    assumptions: Assumptions,
    script: Script = (),
    budget: Budget | None = None,
) -> Theorem | None:
    """That the sides differ by no more than the O(…) or o(…) on the right allows."""

    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Collection[Term] | None:
        excess = remainders.excess(terms[0], terms[1], variable, point, normalizer)
        return () if excess is False else None

    statement = Statement(Predicate.REMAINDER, (left, right, point))
    return _Attempt(assumptions, script, budget).prove(statement, argument)


def prove_free_of(
    term: Term,
    variables: Collection[Term],
    assumptions: Assumptions,
    script: Script = (),
    budget: Budget | None = None,
) -> Theorem | None:
    """That a term does not depend on any of these symbols."""

    statement = Statement(Predicate.FREE_OF, (term,), tuple(variables))
    return _Attempt(assumptions, script, budget).prove(statement, _free_of(variables))


def prove_up_to_constant(
    left: Term,
    right: Term,
    variables: Sequence[Term],
    as_factor: bool,
    assumptions: Assumptions,
    script: Script = (),
    budget: Budget | None = None,
) -> Theorem | None:
    """That the two differ by a term, or a factor, that is free of the variables."""
    claim = Predicate.UP_TO_FACTOR if as_factor else Predicate.UP_TO_TERM
    relate = build.divide if as_factor else build.subtract
    return _Attempt(assumptions, script, budget).prove(
        Statement(claim, (left, right), tuple(variables)),
        _free_of(variables),
        lambda *sides: [relate(*map(without_constant, sides))],
    )


def prove_proportional(
    left: Term,
    right: Term,
    assumptions: Assumptions,
    script: Script = (),
    budget: Budget | None = None,
) -> Theorem | None:
    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Collection[Term] | None:
        return None if scalar_ratio(terms[0], terms[1], normalizer) is None else ()

    statement = Statement(Predicate.PROPORTIONAL, (left, right))
    return _Attempt(assumptions, script, budget).prove(statement, argument)


def prove_same_derivative(
    left: Term,
    right: Term,
    variable: Term,
    assumptions: Assumptions,
    script: Script = (),
    budget: Budget | None = None,
) -> Theorem | None:
    return _Attempt(assumptions, script, budget).prove(
        Statement(Predicate.SAME_DERIVATIVE, (left, right), (variable,)),
        _equal,
        lambda *sides: [slope(side, variable) for side in sides],
    )


def prove_same_ranking(
    first: Term,
    second: Term,
    assumptions: Assumptions,
    script: Script = (),
    budget: Budget | None = None,
) -> Theorem | None:
    """That two argmaxes or argmins over one variable prefer the same of any two candidates."""
    if first.args[1] != second.args[1]:
        return None
    return _Attempt(assumptions, script, budget).prove(
        Statement(Predicate.SAME_RANKING, (first, second), first.args[1:2]),
        _same_sign,
        lambda *optima: [side for optimum in optima for side in ranking(optimum)],
    )
