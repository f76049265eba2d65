"""The question that generated code asks of the engine."""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.terms import Term
from derive.maths.decide.claim import Claim, stated
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Seek, Theorem


def is_identity(left: Term, right: Term, assumptions: Assumptions) -> bool:
    """By a proof. Agreement at sampled points is not enough for generated code."""
    claim = Claim(build.relation("=", left, right), stated(assumptions))
    return isinstance(decide(claim, seek=Seek.PROOF), Theorem)
