"""The one way to a verdict."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from derive.maths.algebra.budget import Budget
from derive.maths.decide.claim import Claim
from derive.maths.decide.explicit import decide_explicit
from derive.maths.decide.results import Result, Seek
from derive.maths.decide.rows import claims
from derive.maths.decide.rows.equalities import decide_defined, decide_equal, decide_normalised
from derive.maths.decide.rows.families import decide_general
from derive.maths.decide.rows.orders import (
    decide_greater,
    decide_keeps_order,
    decide_same_order,
    decide_same_ranking,
)
from derive.maths.decide.rows.remainders import decide_remainder
from derive.maths.decide.rows.solution_sets import decide_follows
from derive.maths.decide.rows.tables import decide_row_equivalent
from derive.maths.decide.rows.tolerances import decide_within

WORK_PER_CLAIM = 1_000_000

_PROCEDURES: Mapping[type, Callable[[Any, Budget, Seek], Result]] = {
    Claim: decide_explicit,
    claims.Equal: decide_equal,
    claims.Defined: decide_defined,
    claims.Normalised: decide_normalised,
    claims.Within: decide_within,
    claims.Follows: decide_follows,
    claims.Greater: decide_greater,
    claims.SameOrder: decide_same_order,
    claims.KeepsOrder: decide_keeps_order,
    claims.SameRanking: decide_same_ranking,
    claims.Remainder: decide_remainder,
    claims.General: decide_general,
    claims.RowEquivalent: decide_row_equivalent,
}


def decide(
    claim: Claim | claims.RowClaim, budget: Budget | None = None, seek: Seek = Seek.VERDICT
) -> Result:
    """The same claim always gives the same result.

    It never raises for a well-formed `Claim`. The claims of one row share its budget, so they
    raise `OverBudget` when that is spent.
    """
    return _PROCEDURES[type(claim)](claim, budget or Budget(WORK_PER_CLAIM), seek)
