"""The ways to give a note's letters the parts of an entry's."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from derive.judging.library.forms import Form
from derive.judging.library.letters import bare_name, bound_in, indices_of, name_of
from derive.judging.library.naming import Surroundings
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term

_TWINS = {r"\alpha": "a", r"\beta": "b", r"\mu": "m", r"\sigma": "s", r"\varepsilon": r"\epsilon"}
# The measures that are taken for one another.
_RIVALS = (
    {"radius", "diameter", "circumference"},
    {"height", "slant height"},
    {"variance", "standard deviation", "precision"},
    {"rate", "scale"},
)


def _rivals(role: str) -> set[str]:
    return set().union(*(group for group in _RIVALS if role in group))


@dataclass(frozen=True)
class Cast:
    """`parts` takes each letter of the note to the entry's. `unmatched` count those that neither
    spelling nor prose puts in their part, and it is `usual` if none is put out of its own.
    """

    parts: Mapping[Term, Term]
    unmatched: int
    usual: bool


def argument_of(left: Term) -> Term | None:
    """The x of `f(x; θ)`, `ln p(x | θ)` or `P(X = x)`."""
    if left.op is Op.PROBABILITY and len(left.args[0].args) == 1:
        event = left.args[0].args[0]
        return event.args[-1] if event.op is Op.RELATION else event
    if left.op is Op.FUNCTION:
        return argument_of(left.args[0])
    if left.op is Op.DENSITY:
        return left.args[0]
    return left.args[1] if left.op is Op.CALL and left.args[1:] else None


def _spelling(letter: Term) -> str:
    name = name_of(letter).replace(r"\widehat", r"\hat")
    return _TWINS.get(name, name)


def _kind(letter: Term) -> tuple[object, ...]:
    return (*(size == build.ONE for size in build.dimensions(letter)), bound_in(letter))


class Casting:
    """`defined` are the names that the page has given a value."""

    def __init__(
        self, form: Form, left: Term, words: Surroundings, defined: Collection[str]
    ) -> None:
        self.form, self.words, self.defined = form, words, defined
        self.roles = dict(form.entry.letters)
        self.arguments = argument_of(left), argument_of(form.left)

    def casts(self, letters: Sequence[Term]) -> Iterator[Cast]:
        """Letters in their usual parts first."""
        parts = self.form.letters
        if len(letters) != len(parts):
            return
        options = [[part for part in parts if self._may_play(each, part)] for each in letters]
        for letter, own in zip(letters, options, strict=True):
            own.sort(key=lambda part: not self._is_typecast(letter, part))

        def extended(chosen: dict[Term, Term]) -> Iterator[dict[Term, Term]]:
            if len(chosen) == len(letters):
                yield chosen
                return
            letter = letters[len(chosen)]
            for part in options[len(chosen)]:
                if all(_are_kin_alike((letter, part), pair) for pair in chosen.items()):
                    yield from extended({**chosen, letter: part})

        for chosen in extended({}) if all(options) else ():
            unmatched = [each for each, part in chosen.items() if not self._is_typecast(each, part)]
            displaced = any(
                self._is_typecast(letter, part) and chosen[other] == part
                for letter in unmatched
                for other in unmatched
                for part in parts
            )
            yield Cast(chosen, len(unmatched), not displaced and _keeps_order(chosen))

    def borrows_from_a_rival(self, cast: Cast) -> bool:
        """Whether the b that is usually a rate has to be a scale, and no word says so."""
        return any(
            name_of(letter) in self.roles and not self._is_typecast(letter, part)
            for letter, part in cast.parts.items()
        )

    def _may_play(self, letter: Term, part: Term) -> bool:
        if _kind(letter) != _kind(part):
            return False
        own, theirs = self.arguments
        if own is not None and theirs in self.form.letters and (letter == own) != (part == theirs):
            return False
        name, role = name_of(letter), self.roles.get(name_of(part))
        if name != name_of(part) and name == bare_name(part) and name_of(part) in self.defined:
            return False  # the page has the v̂ that the entry means
        if not name or not role:
            return True
        if self.words.calls(name, role, power="^2"):
            return False
        said = {
            each for each in {*self.roles.values(), *_rivals(role)} if self.words.calls(name, each)
        }
        return not said or max(said, key=lambda each: role in each and len(each)) == role

    def _is_typecast(self, letter: Term, part: Term) -> bool:
        name, role = name_of(letter), self.roles.get(name_of(part))
        if (letter, part) == self.arguments or (name and _spelling(letter) == _spelling(part)):
            return True
        return bool(name and role and self.words.calls(name, role))


def _are_kin_alike(first: tuple[Term, Term], second: tuple[Term, Term]) -> bool:
    """Parts that share a subscript, or are one letter decorated, go to letters that do too."""
    (letter, part), (other, others_part) = first, second
    if part == others_part:
        return False
    own = indices_of(letter), indices_of(other)
    share_a_subscript = indices_of(part) and indices_of(part) == indices_of(others_part)
    if share_a_subscript and all(own) and not own[0] & own[1]:
        return False
    names = bare_name(letter), bare_name(other)
    is_mean = any(name_of(each).startswith(r"\bar") for each in (letter, other))
    related = bare_name(part) and bare_name(part) == bare_name(others_part)
    return not (related and is_mean and all(names)) or names[0] == names[1]


def _keeps_order(chosen: Mapping[Term, Term]) -> bool:
    """Of μ_p and μ_q, the first is the entry's μ_1."""
    return all(
        (repr(one) < repr(other)) == (repr(chosen[one]) < repr(chosen[other]))
        for one, other in combinations(chosen, 2)
        if name_of(one) and name_of(one) == name_of(other) and not bound_in(build.group(one, other))
        if name_of(chosen[one]) == name_of(chosen[other])
    )
