"""The outcomes of chance.

Each random symbol is a function of a few independent causes. Two symbols share a cause unless they
are said to be independent.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from derive.maths.numeric.draws import Draws
from derive.maths.numeric.needs import Survey

# The names that it acts on, and the indices of the members if it does not act on all.
Cause = tuple[tuple[str, ...], tuple[Any, ...]]


def _causes(survey: Survey, name: str, indices: tuple[Any, ...]) -> list[Cause]:
    independent = survey.assumptions.independent
    names = sorted(survey.random | {name})

    def depend(first: str, second: str) -> bool:
        return first == second or frozenset((first, second)) not in independent

    groups: set[tuple[str, ...]] = {(name,)} if survey.conditions_on_chance else set()
    for partner in names:
        if not depend(name, partner):
            continue
        group = {name, partner}
        for other in names:
            if all(depend(other, member) for member in group):
                group.add(other)
        groups.add(tuple(sorted(group)))
    causes: list[Cause] = []
    for members in sorted(groups):
        if frozenset((name,)) in independent:
            causes.append((members, indices))
        elif any(frozenset((member,)) in independent for member in members):
            causes += [(members, at) for at in dict.fromkeys([(1,), (2,), indices])]
        else:
            causes.append((members, ()))
    return causes


@dataclass(eq=False)
class World:
    """One outcome of every cause. A cause that is first asked for takes its first outcome.

    `known` are the addresses of the symbols conditioned on, and `fixed` their causes' outcomes.
    """

    draws: Draws
    known: frozenset[Any] = frozenset()
    fixed: Mapping[Cause, int] = field(default_factory=dict)
    chosen: dict[Cause, int] = field(default_factory=dict)

    def causes(self, name: str, indices: tuple[Any, ...]) -> list[Cause]:
        key = "causes", name, indices
        if key not in self.draws.cache:
            self.draws.cache[key] = _causes(self.draws.survey, name, indices)
        return self.draws.cache[key]

    def state(self, cause: Cause) -> int:
        return self.fixed[cause] if cause in self.fixed else self.chosen.setdefault(cause, 0)

    def outcome(self, name: str, indices: tuple[Any, ...]) -> tuple[int, ...]:
        """Empty where every cause has its first outcome, as outside any expectation."""
        states = tuple(map(self.state, self.causes(name, indices)))
        return states if any(states) else ()
