"""What is known where a rule is applied, and what the rule has had to assume."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.build import INFINITY, ZERO
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.shorthand import MINUS_INFINITY, is_infinite, minus
from derive.maths.algebra.terms import Term


class Stuck(Exception):
    """No rule applies, so the term stays as it is."""


class Context:
    """Has a normalizer of its own, since a normalizer remembers the signs that it has assumed.

    `conditions` are the relations `… > 0` or `… ≥ 0` that the results rest on. `ranging` are the
    variables of the sums and integrals round this place.
    """

    def __init__(
        self,
        assumptions: Assumptions,
        budget: Budget,
        conditions: list[Term] | None = None,
        ranging: frozenset[Term] = frozenset(),
    ) -> None:
        self.assumptions = assumptions
        self.budget = budget
        self.conditions = [] if conditions is None else conditions
        self.ranging = ranging

    @cached_property
    def normalizer(self) -> Normalizer:
        return Normalizer(self.assumptions, self.budget)

    def simplify(self, term: Term) -> Term:
        return self.normalizer.simplify(term)

    def is_zero(self, term: Term) -> bool:
        return self.normalizer.is_zero(term)

    def sign(self, term: Term) -> int | None:
        return self.normalizer.sign(term)

    def leaning(self, term: Term) -> int | None:
        return self.normalizer.leaning(term)

    def is_defined(self, term: Term) -> bool:
        """False if the term is sure to have no value."""
        try:
            self.derived(self.assumptions).simplify(term)
        except Undefined:
            return False
        return True

    def at_most(self, low: Term, high: Term) -> bool:
        """Whether `low ≤ high` is known. Either may be infinite."""
        if low in (MINUS_INFINITY, high) or high == INFINITY:
            return True
        return (
            not is_infinite(low) and not is_infinite(high) and self.leaning(minus(high, low)) == 1
        )

    def end(self, term: Term) -> Term:
        """An end of a range, simplified. A positive multiple of ∞, plus anything finite, is ∞."""
        if INFINITY not in term.walk():
            return self.simplify(term)
        if is_infinite(term):
            return term
        finite, doubled = (build.substitute(term, {INFINITY: build.number(k)}) for k in (1, 2))
        slope = minus(doubled, finite)
        linear = self.is_zero(
            minus(term, build.add(finite, build.multiply(slope, minus(INFINITY, 1))))
        )
        sign = self.sign(slope) if linear else None
        if sign is None:
            raise Stuck
        return INFINITY if sign > 0 else MINUS_INFINITY

    def require(self, term: Term, sign: str = ">") -> None:
        """Take `term` to be positive, unless it is known not to be."""
        if self.assumptions.may_be_complex(term):
            raise Stuck
        if self.is_zero(term):
            if sign == ">":
                raise Stuck
        elif (known := self.normalizer.weak_sign(term)) and known.direction < 0:
            raise Stuck
        elif known is None or (sign == ">" and not known.strict):
            self.conditions.append(build.relation(sign, self.simplify(term), ZERO))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Leave the block quietly, and forget its conditions, if it gets stuck."""
        before = len(self.conditions)
        try:
            yield
        except (Stuck, Undefined):
            del self.conditions[before:]

    def derived(self, assumptions: Assumptions) -> Context:
        return Context(assumptions, self.budget, self.conditions, self.ranging)

    def within(
        self, variable: Term, *limits: Term, whole: bool = False, sweeps: bool = True
    ) -> Context:
        """Inside a binder. What was known of a free symbol with the variable's name is dropped."""
        known = self.assumptions
        inequalities = [item for item in known.inequalities if variable not in item.symbols]
        traits = dict(known.traits)
        own = {Trait.INTEGER} if whole else set()
        if len(limits) == 2 and variable.shape is None:
            traits.pop(variable.data, None)
            own |= known.stated(variable) & {Trait.RANDOM}
            if variable not in build.group(*limits).symbols:
                inequalities += self._range(variable, *limits, whole=whole)
        else:
            own |= known.stated(variable)
        traits[variable] = frozenset(own)
        inside = replace(known, traits=traits, inequalities=tuple(inequalities))
        ranging = self.ranging | {variable} if sweeps else self.ranging
        return Context(inside, self.budget, self.conditions, ranging)

    def _range(self, variable: Term, low: Term, high: Term, *, whole: bool) -> list[Term]:
        if not whole and not self.at_most(low, high):
            return []
        less = "≤" if whole else "<"
        facts = [(less, low, variable), (less, variable, high)]
        if self.at_most(ZERO, low):
            facts.insert(0, ("<" if self.sign(low) else less, ZERO, variable))
        elif self.at_most(high, ZERO):
            facts.insert(0, (less, variable, ZERO))
        return [build.relation(*fact) for fact in facts if not any(map(is_infinite, fact[1:]))]
