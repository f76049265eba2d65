"""What is known about the symbols of a step."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache, cached_property, lru_cache

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term


class Trait(StrEnum):
    """Each value completes the sentence "x is ..."."""

    REAL = "any real number"  # said outright, so that no sign may be assumed
    POSITIVE = "positive"
    NONNEGATIVE = "not negative"
    NEGATIVE = "negative"
    NONZERO = "not 0"
    PROBABILITY = "between 0 and 1"
    BELOW_ONE = "less than 1"  # said outright of a probability, as POSITIVE may be
    INTEGER = "an integer"
    BINARY = "0 or 1"
    SYMMETRIC = "symmetric"
    POSITIVE_DEFINITE = "positive definite"
    INVERTIBLE = "invertible"
    SINGULAR = "singular"
    DIAGONAL = "diagonal"
    ORTHONORMAL = "made of orthonormal columns"  # or a unit vector
    IDEMPOTENT = "idempotent"
    RANDOM = "random"
    COMPLEX = "complex"  # every other symbol is real


_IMPLIED = {
    Trait.PROBABILITY: {Trait.POSITIVE, Trait.NONNEGATIVE, Trait.NONZERO, Trait.BELOW_ONE},
    Trait.POSITIVE: {Trait.NONNEGATIVE, Trait.NONZERO},
    Trait.NEGATIVE: {Trait.NONZERO},
    Trait.BINARY: {Trait.INTEGER, Trait.NONNEGATIVE},
    Trait.POSITIVE_DEFINITE: {Trait.SYMMETRIC, Trait.INVERTIBLE},
    Trait.DIAGONAL: {Trait.SYMMETRIC},
}


def strongest(traits: frozenset[Trait]) -> frozenset[Trait]:
    """Without those that another of them implies."""
    return traits.difference(*(_IMPLIED.get(trait, ()) for trait in traits))


@cache
def with_implied(stated: frozenset[Trait]) -> frozenset[Trait]:
    return stated.union(*(_IMPLIED.get(trait, ()) for trait in stated))


@lru_cache(maxsize=1024)
def _functions_in(inequality: Term) -> frozenset[Term]:
    return frozenset(part.args[0] for part in inequality.walk() if part.op is Op.CALL)


def may_bear_on(inequality: Term, symbols: frozenset[Term]) -> bool:
    """A bound on unknown functions says nothing of a step that has none of them."""
    functions = _functions_in(inequality)
    return not functions or not functions.isdisjoint(symbols)


@dataclass(frozen=True, eq=False)
class Assumptions:
    """Traits are keyed by one symbol, or by a name for every symbol of that name, whatever its
    indices. The traits of a function's name describe its values.

    `inequalities` are relations such as `a < b`. `laws` pairs a random symbol with its
    distribution; a letter as index stands for every index. `independent` holds pairs of names,
    or single names whose indexed members are independent of each other. A symbol that is not
    random is a constant to every expectation. `dependences` pair the name of a symbol with that of
    a variable that it changes with, although no formula shows it.
    """

    traits: Mapping[Term | str, frozenset[Trait]] = field(default_factory=dict)
    inequalities: tuple[Term, ...] = ()
    laws: Mapping[Term, Term] = field(default_factory=dict)
    independent: frozenset[frozenset[str]] = frozenset()
    dependences: frozenset[tuple[str, str]] = frozenset()

    _stated: dict[int, frozenset[Trait]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def key(self) -> Hashable:
        """Equal for two that say the same."""
        traits, bounds = frozenset(self.traits.items()), tuple(e.key for e in self.inequalities)
        return traits, bounds, tuple(self.laws.items()), self.independent, self.dependences

    def stated(self, symbol: Term) -> frozenset[Trait]:
        if (found := self._stated.get(symbol.key)) is None:
            nothing: frozenset[Trait] = frozenset()
            found = self.traits.get(symbol, nothing) | self.traits.get(symbol.data, nothing)
            self._stated[symbol.key] = found
        return found

    def with_ends(self, terms: Term) -> Assumptions:
        """For these terms, with each probability let be 0 or 1 unless that is ruled out."""
        traits, bounds = dict(self.traits), []
        for symbol in sorted(terms.symbols, key=repr):
            own = self.stated(symbol)
            if Trait.PROBABILITY in own and not own >= {Trait.POSITIVE, Trait.BELOW_ONE}:
                traits.pop(symbol.data, None)
                traits[symbol] = own - {Trait.PROBABILITY, Trait.BELOW_ONE} | {Trait.NONNEGATIVE}
                sign = "<" if Trait.BELOW_ONE in own else "≤"
                bounds.append(build.relation(sign, symbol, build.ONE))
        if not bounds:
            return self
        return replace(self, traits=traits, inequalities=(*self.inequalities, *bounds))

    @cached_property
    def _has_complex(self) -> bool:
        return any(Trait.COMPLEX in traits for traits in self.traits.values())

    def may_be_complex(self, term: Term) -> bool:
        """Whether it holds i or a complex symbol, even under a modulus."""
        return term.has(Op.IMAGINARY) or (
            self._has_complex and any(Trait.COMPLEX in self.stated(s) for s in term.symbols)
        )

    def holds(self, symbol: Term, trait: Trait) -> bool:
        """Whether a symbol, or a call of it, has the trait, stated or implied."""
        if symbol.op is Op.CALL:
            symbol = symbol.args[0]
        if symbol.op is not Op.SYMBOL:
            return False
        return trait in with_implied(self.stated(symbol))
