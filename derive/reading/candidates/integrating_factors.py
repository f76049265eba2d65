"""`e^{∫ p dx} = μ`, which leaves out the constant of integration."""

from __future__ import annotations

from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.model import Link, Relation, no_readings


def by_exponents(link: Link, opens: bool) -> Link:
    """It claims that the exponent is an antiderivative, so the logarithms are compared."""
    left, right = link.left.term, link.right.term
    if not (left and right) or link.relation is not Relation.EQUAL or left.shape or right.shape:
        return link
    exponent = _exponent(left)
    if exponent is None or not _has_antiderivative(exponent) or (opens and right.op is Op.SYMBOL):
        return link
    return replace(
        link,
        left=link.left.through(_logarithm),
        right=link.right.through(_logarithm),
        other_readings=no_readings,
    )


def _exponent(term: Term) -> Term | None:
    if term.op is Op.POWER and term.args[0] == build.E:
        return term.args[1]
    return term.args[0] if term.op is Op.FUNCTION and term.data == "exp" else None


def _has_antiderivative(term: Term) -> bool:
    return any(part.op is Op.INTEGRAL and len(part.args) == 2 for part in term.walk())


def _logarithm(term: Term) -> Term:
    return _exponent(term) or build.function("log", build.function("abs", term))
