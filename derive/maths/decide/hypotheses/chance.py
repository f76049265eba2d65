"""What a point needs to know of the random symbols of a claim."""

from __future__ import annotations

from flint import fmpq

from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import family_of
from derive.maths.decide.claim import BY_MASS, Property
from derive.maths.decide.hypotheses.dependence import (
    MOMENTS,
    Family,
    conditions_of,
    family,
)
from derive.maths.decide.hypotheses.randomness import (
    Address,
    Independence,
    listed_in,
    members_by_family,
)
from derive.maths.decide.hypotheses.sorting import SortedHypotheses


class Chance:
    """`labels` are the variables that take a few listed values, and the letters that name one."""

    def __init__(self, known: SortedHypotheses) -> None:
        self.known = known
        self.independence = Independence(known.independent)
        self.labels = set(known.named_outcomes)
        self._note_labels()
        moments = [part for part in self.known.parts if part.op in MOMENTS]
        self.is_conditioned = any(map(conditions_of, moments)) or bool(self.independence.causes)
        self.weights_vary = (
            self.is_conditioned
            or known.goal.data != "="
            or not any(each.term.data == "=" for each in self.known.constraints)
            or any(part.op is Op.PROBABILITY for part in moments)
        )
        # Only a probability can tell a continuous variable from one with a few outcomes.
        self.unmodelled = {
            family(symbol)
            for part in moments
            if part.op is Op.PROBABILITY
            for symbol in part.symbols
            if Property.CONTINUOUS in known.traits_of(symbol)
        }
        self.measures = {part.data for part in moments if part.op is not Op.PROBABILITY} - {""}
        self.members = members_by_family(
            [
                symbol
                for symbol in self.known.chance_symbols
                if family(symbol) in self.known.random - self.known.laws.keys()
                and all(
                    symbol != each.head for each in self.known.definitions.get(family(symbol), ())
                )
            ]
        )
        self.continuous = frozenset(
            name
            for name, laws in self.known.laws.items()
            if not any(law.other.data == BY_MASS for law in laws)
            if not any(getattr(family_of(law.head, law.other), "discrete", False) for law in laws)
        )

    def _note_labels(self) -> None:
        """A variable that is asked to equal something must be able to, so its values are listed."""
        numbers = {fmpq(1), fmpq(2), fmpq(3)}
        for event in listed_in(self.known.parts):
            for part in event.walk():
                sides = part.args if part.op is Op.RELATION and part.data in "=≠" else ()
                chancy = {family(s) for side in sides for s in side.symbols} & self.known.random
                if chancy - self.known.laws.keys() - self.known.events:
                    self.labels |= chancy - self.known.laws.keys()
                    self.labels |= {family(side) for side in sides if side.op is Op.SYMBOL}
                    numbers |= {_rational(s) for s in sides if s.op is Op.NUMBER}
        for name in self.known.random - self.known.laws.keys():
            if any(bound.sign == "∈" for bound in self.known.bounds.get(name, ())):
                self.labels.add(name)
        self._label_values = tuple(sorted(numbers))

    def label_values(self, name: Family) -> tuple[fmpq, ...]:
        """The values of a variable that has only a few."""
        own = name[0].removeprefix("#of "), name[1]
        if any(Trait.BINARY in self.known.traits.get(key, ()) for key in (own, own[0])):
            return fmpq(0), fmpq(1)
        for bound in self.known.bounds.get(own, ()):
            if bound.sign == "∈" and all(each.op is Op.NUMBER for each in bound.other.args):
                return tuple(map(_rational, bound.other.args))
        return self._label_values

    def are_joined(self, one: Address, other: Address) -> bool:
        """Whether the claim says how the two vary together."""
        reach = self.known.dependence.reach
        related = one[0] in reach.get(other[0], ()) or other[0] in reach.get(one[0], ())
        return related or self.independence.are_apart(one, other)


def _rational(number: Term) -> fmpq:
    return fmpq(number.data.numerator, number.data.denominator)
