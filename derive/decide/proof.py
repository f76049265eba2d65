"""The one module that can call something proved. Everything else only suggests what to prove."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from derive.algebra import build
from derive.algebra.assumptions import Assumptions
from derive.algebra.budget import Budget, OverBudget
from derive.algebra.normal import Normalizer, Undefined
from derive.algebra.printing import plain
from derive.algebra.terms import Op, Term
from derive.calculus.resolve import close, resolve
from derive.decide.conditions import domain_conditions, stated_conditions
from derive.decide.residuals import (
    Equation,
    Residuals,
    like_signed_residuals,
    multiples,
    residual_pairs,
)
from derive.results import Step, Verdict

# Either replacements, applied until nothing changes, or a function that applies them.
Definitions = Mapping[Term, Term] | Callable[[Term], Term] | None
# Given the terms made ready, an argument gives the conditions that it adds, or None if it fails.
Argument = Callable[[Normalizer, Sequence[Term]], Sequence[str] | None]

_SEAL = object()
_CLOSABLE = (Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.EXPECTATION, Op.COVARIANCE)


@dataclass(frozen=True)
class Proof:
    conditions: tuple[str, ...]
    seal: object = field(repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.seal is not _SEAL:
            raise TypeError("a proof comes only from the functions of derive.decide.proof")

    def certify(self, step: Step) -> Step:
        """The step, now proved."""
        conditions = tuple(dict.fromkeys((*self.conditions, *step.conditions)))
        return replace(step, verdict=Verdict.PROVED, conditions=conditions)


def _unfold(term: Term, definitions: Definitions) -> Term:
    if callable(definitions):
        return definitions(term)
    for _ in definitions or ():
        term = build.substitute(term, definitions or {})
    return term


def _prove(
    written: Sequence[Term],
    argument: Argument,
    assumptions: Assumptions,
    definitions: Definitions,
    budget: Budget | None,
) -> Proof | None:
    normalizer = Normalizer(assumptions, budget)
    try:
        unfolded = [_unfold(term, definitions) for term in written]
        normalizer.assume_defined(build.group(*unfolded))
        as_written = len(normalizer.assumed)
        whole = resolve(build.group(*unfolded), normalizer)
        normalizer.assume_defined(whole)
        added = argument(normalizer, whole.args)
        if added is None and whole.has(*_CLOSABLE):
            added = argument(normalizer, close(build.group(*unfolded), normalizer).args)
        if added is None:
            return None
        conditions = stated_conditions([*written, *unfolded], assumptions)
        conditions += domain_conditions(written, assumptions)
    except (Undefined, OverBudget, build.ShapeError):
        return None
    conditions += map(plain, normalizer.assumed[as_written:])
    if unfolded != list(written) and as_written:
        conditions.append("the definitions that it uses have values")
    return Proof(tuple(dict.fromkeys((*conditions, *added))), _SEAL)


def prove_equal(
    left: Term,
    right: Term,
    assumptions: Assumptions,
    definitions: Definitions = None,
    budget: Budget | None = None,
) -> Proof | None:
    """That the two are equal wherever both are defined."""

    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Sequence[str] | None:
        difference = build.subtract(*terms)
        if difference.shape is None:
            return () if normalizer.is_zero(difference) else None
        candidates = multiples(difference, difference, normalizer)
        return () if any(map(normalizer.is_zero, candidates)) else None

    return _prove((left, right), argument, assumptions, definitions, budget)


def prove_equivalent(
    first: Equation,
    second: Equation,
    assumptions: Assumptions,
    unknown: Term | None = None,
    definitions: Definitions = None,
    budget: Budget | None = None,
) -> Proof | None:
    """That two equations have the same solutions.

    A factor that only one of them has is taken not to be 0, and listed, if it is free of the
    unknown. With no unknown named, it must share no symbol with the factors that they both have.
    """

    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Sequence[str] | None:
        residuals = Residuals((terms[0], terms[1]), (terms[2], terms[3]), normalizer)
        for shared, lost, gained in residuals.unshared_factors():
            unknowns = build.group(*shared).symbols
            if unknown is not None and unknown in unknowns:
                unknowns = frozenset([unknown])
            if not unknowns & build.group(*lost, *gained).symbols:
                return sorted(f"{plain(factor)} ≠ 0" for factor in lost | gained)
        return None

    return _prove((*first, *second), argument, assumptions, definitions, budget)


def prove_implies(
    first: Equation,
    second: Equation,
    assumptions: Assumptions,
    definitions: Definitions = None,
    budget: Budget | None = None,
) -> Proof | None:
    """That every solution of the first equation solves the second, which may have more."""

    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Sequence[str] | None:
        residuals = Residuals((terms[0], terms[1]), (terms[2], terms[3]), normalizer)
        if any(not lost for _, lost, _ in residuals.unshared_factors()):
            return ()
        if any(term.shape for term in terms):
            return None
        squares = (build.power(terms[0], build.TWO), build.power(terms[1], build.TWO))
        residuals = Residuals(squares, (terms[2], terms[3]), normalizer)
        return () if any(not lost for _, lost, _ in residuals.unshared_factors()) else None

    return _prove((*first, *second), argument, assumptions, definitions, budget)


def prove_same_order(
    first: Equation,
    second: Equation,
    assumptions: Assumptions,
    definitions: Definitions = None,
    budget: Budget | None = None,
) -> Proof | None:
    """That left − right has the same sign in both pairs."""

    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Sequence[str] | None:
        pairs = (terms[0], terms[1]), (terms[2], terms[3])
        for one, other in residual_pairs(*pairs, normalizer):
            if not normalizer.is_zero(other) and normalizer.sign(build.divide(one, other)) == 1:
                return ()
        return None

    return _prove((*first, *second), argument, assumptions, definitions, budget)


def prove_greater(
    larger: Term,
    smaller: Term,
    strict: bool,
    assumptions: Assumptions,
    definitions: Definitions = None,
    budget: Budget | None = None,
) -> Proof | None:
    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Sequence[str] | None:
        for gap in like_signed_residuals((terms[0], terms[1]), normalizer):
            sign = normalizer.weak_sign(gap)
            if sign and sign.direction > 0 and (sign.strict or not strict):
                return ()
        return None

    return _prove((larger, smaller), argument, assumptions, definitions, budget)


def prove_free_of(
    term: Term,
    variables: Collection[Term],
    assumptions: Assumptions,
    definitions: Definitions = None,
    budget: Budget | None = None,
) -> Proof | None:
    """That a term does not depend on any of these symbols."""

    def argument(normalizer: Normalizer, terms: Sequence[Term]) -> Sequence[str] | None:
        spellings = [normalizer.simplify(terms[0])]
        if terms[0].shape is None:
            spellings.append(build.group(*normalizer.factors(terms[0])[1]))
        return () if any(each.symbols.isdisjoint(variables) for each in spellings) else None

    return _prove((term,), argument, assumptions, definitions, budget)
