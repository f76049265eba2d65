"""A claim as it was read, and the ways in which reading one can fail."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from derive.maths.algebra import build
from derive.maths.algebra.terms import Term
from derive.maths.decide.claim import Given
from derive.reading.model import Edit
from derive.reading.notation.runs import Expression
from derive.reading.symbols.shaping import Misfit
from derive.text.latex.errors import Unreadable
from derive.text.results import Code


class UnreadableGiven(ValueError):
    """A hypothesis could not be read. `given` is its text."""

    def __init__(self, given: str, reason: str) -> None:
        super().__init__(f"the given “{given[:200]}” cannot be read: {reason}")
        self.given, self.reason = given, reason

    def __reduce__(self) -> tuple[type[UnreadableGiven], tuple[str, str]]:
        return UnreadableGiven, (self.given, self.reason)


class ShapeClash(Exception):
    """The claim adds, multiplies or equates arrays whose declared shapes do not fit."""


@dataclass(frozen=True)
class Side:
    """`edits` are its single changes, and `readings` the terms of its other readings."""

    written: Expression
    term: Term
    edits: Callable[[], Iterator[Edit]]
    readings: Callable[[], Iterator[tuple[str, Term]]]


@dataclass(frozen=True)
class Goal:
    """One relation sign as it is typed, or a whole `relation` that has no two sides."""

    given: tuple[Given, ...]
    sign: str = ""
    sides: tuple[Side, ...] = ()
    modulus: Term | None = None
    relation: Term | None = None
    variables: tuple[Term, ...] = ()  # those that a constant factor or term is free of


@dataclass(frozen=True)
class ExplicitClaim:
    """It holds if all its goals do. `guesses` say what was taken though it was not stated.

    `rivals` are the other meanings that some authors give to its words. The letters that are
    `possibly_complex`, such as roots, were read as real.
    """

    goals: tuple[Goal, ...]
    guesses: tuple[str, ...]
    rivals: tuple[str, ...] = ()
    possibly_complex: tuple[str, ...] = ()


@contextmanager
def naming(text: str | None) -> Iterator[None]:
    try:
        yield
    except (Unreadable, Misfit, build.ShapeError) as error:
        if text is not None:
            raise UnreadableGiven(text, str(error)) from None
        if isinstance(error, Misfit) and error.firm and error.stated and error.arrays:
            raise ShapeClash(str(error)) from None
        if isinstance(error, Unreadable):
            raise
        raise Unreadable(Code.UNSUPPORTED, str(error), 0, 0) from None
