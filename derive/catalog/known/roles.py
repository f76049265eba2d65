"""Which of a formula's letters is the mean, which the spread, and so on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from derive.algebra import build
from derive.algebra.terms import BINDERS, Op, Term
from derive.catalog.known.wording import Wording
from derive.claims import Chain, Link

_CLASS_INDICES = frozenset(map(build.symbol, "ijkl"))
_FOREIGN = (*BINDERS, Op.CALL, Op.DENSITY, Op.DERIVATIVE, Op.EXPECTATION, Op.CASES, Op.ENTRY)


class Subject(StrEnum):
    DENSITY = "the Gaussian density"
    LOG_DENSITY = "the Gaussian log-density"
    LOG_JOINT = "the log of the prior times the Gaussian density"
    DISCRIMINANT = "the Gaussian discriminant"


@dataclass(frozen=True)
class Roles:
    """With no mean the Gaussian is centred on 0, and with no spread it is the standard one."""

    x: Term
    mean: Term | None
    spread: Term | None
    prior: Term | None
    dimension: Term | None


@dataclass(frozen=True)
class Quotation:
    """`chain` states the formula, with `parts` named in it. `link` is it or defines one of them.

    `earlier` is the density that the page has stated for the same mean and spread.
    """

    subject: Subject
    roles: Roles
    chain: Chain
    link: Link
    parts: Mapping[Term, Term]
    wording: Wording
    earlier: Term | None


def _letters(term: Term, place: str = "plain") -> Iterator[tuple[Term, str]]:
    """Each symbol or probability, and whether it stands in a "log", a "divisor" or neither."""
    if term.op in (Op.SYMBOL, Op.PROBABILITY):
        yield term, place
        return
    for position, arg in enumerate(term.args):
        inverted = term.op is Op.POWER and not position and (term.args[1].number or 0) < 0
        divides = inverted or (term.op is Op.DIVIDE and position == 1)
        if term.op is Op.FUNCTION and term.data == "log":
            yield from _letters(arg, "log")
        else:
            yield from _letters(arg, "divisor" if divides and place == "plain" else place)


def _indices(term: Term | None) -> set[Term]:
    """The subscripts that could name a class, and the `k` of `P(y = k)`."""
    parts = list(term.walk()) if term else []
    found = [index for part in parts if part.op in (Op.SYMBOL, Op.RELATION) for index in part.args]
    return {index for index in found if index.op is Op.NUMBER or index in _CLASS_INDICES}


def roles_in(
    left: Term, formula: Term, x: Term, subject: Subject, wording: Wording
) -> Roles | None:
    """None unless every letter has just one possible role, and all belong to one class.

    A stray `j` in the formula for class `i` is read as `i`, so that the comparison finds it.
    """
    own = _indices(left) - _indices(x)
    if len(own) == 1 and own <= _CLASS_INDICES and own <= _indices(formula):
        strays = (_indices(formula) & _CLASS_INDICES) - _indices(x)
        formula = build.substitute(formula, dict.fromkeys(strays, next(iter(own))))
    roles = _roles(formula, x, subject, wording)
    if roles is None:
        return None
    classes = [own, *map(_indices, (roles.mean, roles.spread, roles.prior))]
    return roles if len({frozenset(each) for each in classes if each}) < 2 else None


def _roles(formula: Term, x: Term, subject: Subject, wording: Wording) -> Roles | None:
    if formula.has(*_FOREIGN):
        return None
    if subject is Subject.DENSITY and build.UNNAMED_CONSTANT in formula.walk():
        return None
    places: dict[Term, set[str]] = {}
    for letter, place in _letters(formula):
        places.setdefault(letter, set()).add(place)
    if places.pop(x, None) is None or build.dimensions(x)[1] != build.ONE:
        return None
    size = build.dimensions(x)[0]

    def take(letters: list[Term]) -> Term | None:
        if len(letters) != 1:
            return None
        del places[letters[0]]
        return letters[0]

    dimension = take([size] if size in places else [])
    spread = take([each for each in places if each.shape == (size, size)]) or take(
        [each for each in places if not each.shape and "divisor" in places[each]]
    )
    prior = take([each for each in places if not each.shape and places[each] == {"log"}])
    mean = take([each for each in places if each.shape == x.shape])
    if x.shape and str(size.data).startswith("#"):
        dimension = take([each for each in places if not each.shape and not each.args])
    if places or any(each and each.op is not Op.SYMBOL for each in (mean, spread)):
        return None
    if mean is None and wording.says("a mean"):
        return None
    if subject is Subject.DISCRIMINANT:
        complete = mean is not None and spread is not None
    else:
        standard = mean is None and wording.says("standard")
        has_prior = prior is not None
        complete = (spread is not None or standard) and has_prior == (subject is Subject.LOG_JOINT)
    return Roles(x, mean, spread, prior, dimension) if complete else None
