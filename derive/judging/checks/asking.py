"""Putting a row's claim to the engine, for one kind of answer."""

from __future__ import annotations

from derive.maths.algebra.terms import Term
from derive.maths.decide import results
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Confirmed, Seek, Theorem
from derive.maths.decide.rows.claims import Defined, Equal, RowClaim
from derive.reading.facts.setting import Setting


def proof_of(claim: RowClaim, setting: Setting) -> Theorem | None:
    result = decide(claim, setting.budget, Seek.PROOF)
    return result if isinstance(result, Theorem) else None


def confirmation_of(claim: RowClaim, setting: Setting) -> Confirmed | None:
    result = decide(claim, setting.budget)
    return result if isinstance(result, Confirmed) else None


def refutation_of(claim: RowClaim, setting: Setting) -> results.Refuted | None:
    result = decide(claim, setting.budget, Seek.COUNTEREXAMPLE)
    return result if isinstance(result, results.Refuted) else None


def difference(left: Term, right: Term, setting: Setting) -> results.Refuted | None:
    """At a point that can be checked by hand, if there is one."""
    return refutation_of(Equal(left, right, known=setting.assumptions), setting)


def lack_of_a_value(before: Term, after: Term, setting: Setting) -> results.Refuted | None:
    return refutation_of(Defined(before, after, known=setting.assumptions), setting)
