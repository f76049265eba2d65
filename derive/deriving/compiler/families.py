"""Which indexed symbols of a formula are the entries of one array, and how far its sums run."""

from __future__ import annotations

from collections.abc import Iterator

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term

Axis = tuple[str, int, int]  # a letter, how many indices it has, and which of them this is


class Families:
    def __init__(self, whole: Term) -> None:
        self._sums = [part for part in whole.walk() if part.op in (Op.SUM, Op.PRODUCT)]
        self.counters = {part.args[1] for part in self._sums}
        self._sizes = build.group(*(end for part in self._sums for end in part.args[2:])).symbols
        self._shifted: dict[Axis, set[Term]] = {}
        for axis, index in _indices(whole):
            if index.op is not Op.SYMBOL and index.symbols & self.counters:
                self._shifted.setdefault(axis, set()).update(index.symbols)

    @property
    def is_regular(self) -> bool:
        """Whether each sum over an array runs over all of it."""
        ends = (build.group(*total.args[2:]).symbols for total in self._sums)
        return not self._shifted and all(own.isdisjoint(self.counters) for own in ends)

    def axes(self, member: Term, bound: frozenset[Term]) -> list[Term]:
        """Its indices that pick from an array. The 1 of x_1 does so beside x_{t-1}."""

        def picks(place: int, index: Term) -> bool:
            known = self._shifted.get((member.data, len(member.args), place))
            is_fixed = known is not None and index.symbols <= (known | self._sizes) - self.counters
            return bool(index.symbols & bound) or is_fixed

        return [index for place, index in enumerate(member.args) if picks(place, index)]

    def limits(self, total: Term) -> tuple[Term, ...]:
        """A sum that states none runs as another does over the same array, or over all of that."""
        if total.args[2:]:
            return total.args[2:]
        own = _axes_counted(total)
        alike = [other for other in self._sums if not own.isdisjoint(_axes_counted(other))]
        for other in alike:
            if len(other.args) == 4 and build.group(*other.args[2:]).symbols.isdisjoint(
                self.counters
            ):
                return other.args[2:]
        return build.ONE, build.symbol(f"#{(alike or [total])[0].args[1].data}")


def _indices(term: Term) -> Iterator[tuple[Axis, Term]]:
    for part in term.walk():
        for place, index in enumerate(part.args if part.op is Op.SYMBOL else ()):
            yield (part.data, len(part.args), place), index


def _axes_counted(total: Term) -> set[Axis]:
    return {axis for axis, index in _indices(total.args[0]) if index == total.args[1]}
