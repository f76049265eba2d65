"""A goal, and everything that may be assumed of its symbols."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term

INTEGERS = build.symbol(r"\mathbb{Z}")
# The heads of calls that have a fixed meaning. The kernel takes them for unknown functions.
MOD, GCD, LCM, TOTIENT, RANK, COUNT = (
    build.symbol(rf"\mathrm{{{name}}}") for name in ("mod", "gcd", "lcm", "totient", "rank", "card")
)
SUM_NORM, MAX_NORM = (build.symbol(rf"\|\cdot\|_{{{order}}}") for order in ("1", r"\infty"))
NTH_DERIVATIVE = build.symbol(r"\mathrm{D}")  # of a body, by a variable, so many times
PREIMAGE = build.symbol(r"\mathrm{preimage}")  # where a body, in a variable, has this value
ADJUGATE, MOEBIUS, DIVISORS, PRIME_DIVISORS = (
    build.symbol(rf"\mathrm{{{name}}}") for name in ("adj", "moebius", "divisors", "primedivisors")
)
STANDARD_FUNCTIONS = frozenset(
    {MOD, GCD, LCM, TOTIENT, RANK, COUNT, SUM_NORM, MAX_NORM, NTH_DERIVATIVE, PREIMAGE}
    | {ADJUGATE, MOEBIUS, DIVISORS, PRIME_DIVISORS}
)

# The kinds of optimum that need not be reached. A page does not tell them from "max" and "min".
BOUNDS = ("sup", "inf")

# A law of no named family has a density, which is a term in `OUTCOME`, and the ends of its support.
# A law on the integers has a mass function instead.
BY_DENSITY, BY_MASS, OUTCOME = "density", "mass", build.symbol("#outcome")
BY_FORMULA = BY_DENSITY, BY_MASS


class Property(StrEnum):
    """What a claim may say beyond a `Trait`. Each value completes the sentence "x is ..."."""

    PRIME = "a prime"
    EVENT = "an event"
    SEMIDEFINITE = "positive semidefinite"
    LOWER_TRIANGULAR = "lower triangular"
    UPPER_TRIANGULAR = "upper triangular"
    PERMUTATION = "a permutation matrix"
    ONE_HOT = "a standard basis vector"
    MONOTONE = "monotone"
    MAY_BE_FLAT = "monotone, but not strictly"
    ONE_TO_ONE = "one to one"
    CONSTANT = "a constant function"
    CRITICAL = "a function with a critical point"
    SET = "a set"
    CONTINUOUS = "continuous"
    SMOOTH = "smooth"
    CONVEX = "convex"
    CONCAVE = "concave"
    INCREASING = "increasing"
    DECREASING = "decreasing"
    EVEN = "an even function"
    ODD = "an odd function"
    # It has a meaning that the claim does not give, so no choice of its value refutes anything.
    UNEXPLAINED = "not explained"


@dataclass(frozen=True)
class Has:
    """A letter as an index of the subject stands for every index, and a name for every symbol of
    that name. What a function has, its values have.
    """

    subject: Term | str
    trait: Trait | Property


@dataclass(frozen=True)
class ForAll:
    """The relation holds for all values of the variables that meet `where`.

    A variable that is used as an index ranges over the integers.
    """

    variables: tuple[Term, ...]
    relation: Term
    where: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Here:
    """The relation holds at this point only, though it has symbols that depend on others."""

    relation: Term


@dataclass(frozen=True)
class Distributed:
    """Random symbols among the parameters make the law a conditional one."""

    subject: Term
    law: Term


@dataclass(frozen=True)
class Independent:
    """Mutually. A subject with a letter as index is a family, whose members are independent if it
    is the only subject or if `members` is set.
    """

    subjects: tuple[Term, ...]
    members: bool = False
    identical: bool = False
    conditions: tuple[Term, ...] = ()  # random symbols whose values are known


@dataclass(frozen=True)
class DependsOn:
    """The symbol is a function of the variables. Equations that have it hold as they vary.

    With no variables, it is a constant.
    """

    subject: Term
    variables: tuple[Term, ...]


@dataclass(frozen=True)
class Tends:
    """The limit in which an `O(…)` or `o(…)` of the goal is meant. `side` is "+", "-" or ""."""

    variable: Term
    point: Term
    side: str = ""


Given = Term | Has | ForAll | Here | Distributed | Independent | DependsOn | Tends


@dataclass(frozen=True)
class Claim:
    """It is true if the goal, a relation, holds wherever it is defined and all of `given` holds.

    A symbol of which nothing is given is any real number, vector, matrix or function.
    """

    goal: Term
    given: tuple[Given, ...] = ()


def is_whole(term: Term) -> Term:
    return build.relation("∈", term, INTEGERS)


def stated(assumptions: Assumptions) -> tuple[Given, ...]:
    """The same knowledge as givens."""
    given: list[Given] = [
        Has(subject, trait)
        for subject, traits in assumptions.traits.items()
        for trait in sorted(traits)
    ]
    for inequality in assumptions.inequalities:
        letters = index_letters(inequality)
        alone = {part for side in inequality.args for part in _outside_indices(side)}
        general = tuple(letter for letter in letters if letter not in alone)
        given.append(ForAll(general, inequality) if general else inequality)
    given += [Distributed(subject, law) for subject, law in assumptions.laws.items()]
    given += [
        Independent(tuple(map(build.symbol, names)), members=len(names) == 1)
        for names in sorted(map(sorted, assumptions.independent))
    ]
    variables: dict[str, list[Term]] = {}
    for name, variable in sorted(assumptions.dependences):
        variables.setdefault(name, []).append(build.symbol(variable))
    given += [DependsOn(build.symbol(name), tuple(own)) for name, own in variables.items()]
    return tuple(given)


def indices_of(term: Term) -> tuple[Term, ...]:
    """Of a symbol, or of an entry of an array."""
    if term.op is Op.ENTRY:
        return term.args[1:]
    return term.args if term.op is Op.SYMBOL else ()


def index_letters(term: Term) -> tuple[Term, ...]:
    """The free letters that occur in its indices."""
    found = {s for part in term.walk() for index in indices_of(part) for s in index.symbols}
    return tuple(sorted((s for s in found & term.symbols if not s.args), key=repr))


def _outside_indices(term: Term) -> set[Term]:
    if term.op is Op.SYMBOL:
        return {term}
    parts = term.args[:1] if term.op is Op.ENTRY else term.args
    return {symbol for part in parts for symbol in _outside_indices(part)}


def describe(given: Given) -> str:
    match given:
        case Has(subject, trait):
            name = plain(build.symbol(subject) if isinstance(subject, str) else subject)
            return f"{name} is {trait}"
        case ForAll(variables, relation, where):
            limits = f" with {_listed(where)}" if where else ""
            return f"{plain(relation)} for all {_listed(variables)}{limits}"
        case Here(relation):
            return plain(relation)
        case Distributed(subject, law):
            return f"{plain(subject)} ∼ {plain(law)}"
        case Independent(subjects, conditions=conditions):
            known = f" given {_listed(conditions)}" if conditions else ""
            return f"{'the ' * (len(subjects) == 1)}{_listed(subjects)} are independent{known}"
        case DependsOn(subject, ()):
            return f"{plain(subject)} is a constant"
        case DependsOn(subject, variables):
            return f"{plain(subject)} is a function of {_listed(variables)}"
        case Tends(variable, point, side):
            return f"{plain(variable)} → {plain(point)}{side}"
    return plain(given)


def _listed(terms: tuple[Term, ...]) -> str:
    return ", ".join(map(plain, terms))
