"""Which random symbols of a claim are independent of which."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import Independent
from derive.maths.decide.hypotheses.dependence import MOMENTS, Family, conditions_of, family

# A name, with the indices of one member or with none for all its members.
Unit = tuple[str, tuple[int, ...]]
Address = tuple[Family, tuple[int, ...]]


class Block(NamedTuple):
    """The symbols that are independent of just those in `apart`, and of each other's other
    members if `by_member`.
    """

    apart: tuple[Unit, ...] = ()
    by_member: bool = False


def label_of(symbol: Term) -> Term:
    """The random variable whose value the x of p(x) is."""
    return build.symbol(f"#of {symbol.data}", *symbol.args, shape=symbol.shape)


def listed_in(parts: Sequence[Term]) -> Iterator[Term]:
    """The events and conditions of every probability, and the conditions of every moment."""
    for part in parts:
        if part.op in MOMENTS:
            own = part.args[0].args if part.op is Op.PROBABILITY else ()
            yield from (*own, *conditions_of(part))


def _unit(subject: Term) -> Unit:
    indices = [index.number for index in subject.args]
    return subject.data, () if None in indices else tuple(map(int, indices))  # type: ignore[arg-type]


def _units(address: Address) -> tuple[Unit, Unit]:
    return (address[0][0], address[1]), (address[0][0], ())


class Independence:
    def __init__(self, statements: Sequence[Independent]) -> None:
        self._apart: dict[Unit, set[Unit]] = defaultdict(set)
        self._by_member: set[str] = set()
        self.identical: dict[str, str] = {}
        # Symbols that are independent given others are drawn from those alone.
        conditional = [each for each in statements if each.conditions]
        self.causes = {
            _unit(subject): {*map(_unit, each.conditions)}
            for each in conditional
            for subject in each.subjects
        }
        statements = [each for each in statements if not each.conditions]
        self.is_overstated = bool(conditional and (statements or conditional[1:]))
        self._statements = [{*map(_unit, each.subjects)} for each in statements]
        for each in statements:
            units = [*map(_unit, each.subjects)]
            for one, other in combinations(dict.fromkeys(units), 2):
                self._apart[one].add(other)
                self._apart[other].add(one)
            if each.members or len(units) == 1:
                self._by_member.update(name for name, _ in units)
            if each.identical:
                self.identical |= {name: units[0][0] for name, _ in units}
        units = sorted({*self._apart, *((name, ()) for name in self._by_member)})
        self._blocks = {
            unit: Block(tuple(sorted(self._apart[unit])), unit[0] in self._by_member)
            for unit in units
        }
        self.blocks = list(dict.fromkeys(self._blocks.values()))

    def _unit_of(self, address: Address) -> Unit:
        (name, _), indices = address
        return (name, indices) if (name, indices) in self._blocks else (name, ())

    def is_caused_by(self, address: Address, other: Address) -> bool | None:
        """None unless the first is independent of something given other symbols."""
        causes = next((self.causes[u] for u in _units(address) if u in self.causes), None)
        return None if causes is None else not causes.isdisjoint(_units(other))

    def is_cause(self, address: Address) -> bool:
        return any(not causes.isdisjoint(_units(address)) for causes in self.causes.values())

    def block_of(self, address: Address) -> Block:
        return self._blocks.get(self._unit_of(address), Block())

    def are_apart(self, one: Address, other: Address) -> bool:
        if None not in (self.is_caused_by(one, other), self.is_caused_by(other, one)):
            return True
        first, second = self._unit_of(one), self._unit_of(other)
        if first == second:
            return first[0] in self._by_member
        return second in self._apart.get(first, ())

    @cached_property
    def is_tangled(self) -> bool:
        """Whether drawing the blocks independently assumes more than is stated."""
        for one, other in combinations(self._blocks, 2):
            if self._blocks[one] != self._blocks[other] and other not in self._apart[one]:
                return True
        firsts = {self._blocks[unit]: unit for unit in self._blocks}.values()
        return any(
            not any({*three} <= statement for statement in self._statements)
            for three in combinations(firsts, 3)
        )


def members_by_family(symbols: Sequence[Term]) -> dict[Family, set[tuple[int | None, ...]]]:
    found: dict[Family, set[tuple[int | None, ...]]] = defaultdict(set)
    for symbol in symbols:
        indices = (None if index.number is None else int(index.data) for index in symbol.args)
        found[family(symbol)].add(tuple(indices))
    return found
