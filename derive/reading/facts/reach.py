"""How far down a page an equation holds."""

from __future__ import annotations

from enum import Enum, auto

from derive.reading.evidence import Proposal
from derive.reading.facts.fact import Fact
from derive.reading.model import Chain
from derive.reading.scopes import ITEMS

# In sentences since it was stated or last used.
VALUE_STAYS_NEAR = 4
FORMULA_STAYS_NEAR = 12


class Reach(Enum):
    NEAR = auto()
    DISTANT = auto()  # it may confirm a step, but its letters may have been reused
    GONE = auto()


def is_left_behind(stated: Chain, chain: Chain) -> bool:
    """Whether an example, an item or a section has ended between the two."""
    poses = stated.evidence.states(Proposal.CONSTRAINT)
    return any(
        scope.is_self_contained or scope.level or (poses and scope.kind in ITEMS)
        for scope in stated.scope.left_for(chain.scope)
    )


def reach(fact: Fact, chain: Chain, last_used: int) -> Reach:
    """`last_used` is the number of the last sentence that stated the fact or leaned on it."""
    if fact.chain is None or fact.always_true:
        return Reach.NEAR
    if is_left_behind(fact.chain, chain):
        is_formula = fact.is_formula and not fact.backwards
        return Reach.DISTANT if is_formula or _is_standing(fact, chain) else Reach.GONE
    stays = FORMULA_STAYS_NEAR if fact.is_formula else VALUE_STAYS_NEAR
    return Reach.NEAR if chain.sentence - last_used <= stays else Reach.DISTANT


def _is_standing(fact: Fact, chain: Chain) -> bool:
    """What a section defines outside its examples, such as a data set, may serve the next."""
    assert fact.chain is not None
    ended = fact.chain.scope.left_for(chain.scope)
    in_the_open = not any(scope.is_self_contained for scope in ended)
    return in_the_open and fact.defines and not fact.chain.evidence.hints(Proposal.CONSTRAINT)
