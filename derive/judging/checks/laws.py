"""Deciding a step whose right side is a distribution."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

from derive.judging.checks.asking import proof_of
from derive.judging.checks.identities import Identity
from derive.judging.checks.identity_faults import Diagnosis
from derive.judging.checks.outcomes import Holds, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.expectations import random_symbols
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.results import jointly
from derive.maths.decide.rows.claims import Equal
from derive.maths.kernel.rewriting import Rule, Working
from derive.reading.facts.setting import Setting
from derive.reading.model import Side
from derive.text.results import Code

_SCALING = Op.DIVIDE, Op.SUM, Op.TRANSPOSE


def same_law(left: Side, right: Side, setting: Setting) -> Holds | None:
    """The family and the parameters must be the same."""
    first, second = left.term, right.term
    if first is None or second is None or not first.op is second.op is Op.DISTRIBUTION:
        return None
    if (first.data, len(first.args)) != (second.data, len(second.args)):
        return None
    held: list[Holds] = []
    script: list[Rule | Working] = []
    for one, other in zip(first.args, second.args, strict=True):
        identity = Identity(replace(left, term=one), replace(right, term=other), setting)
        if one.shape != other.shape or not (outcome := identity.holds()) or not identity.variant:
            return None
        held.append(outcome)
        script += identity.variant.script
    theorem = proof_of(
        Equal(first, second, known=setting.assumptions, script=tuple(script)), setting
    )
    facts = tuple(dict.fromkeys(fact for each in held for fact in each.facts))
    result = theorem or jointly([each.result for each in held])
    return Holds(held[0].code, "the parameters are equal", facts, result=result)


def _is_normal(term: Term, setting: Setting) -> bool:
    """Whether it is a combination of normal variables, and more than one of them renamed."""
    known = setting.assumptions
    random = random_symbols(term, known)
    laws = {symbol.data: law.data for symbol, law in known.laws.items()}
    if term.op is Op.SYMBOL or not random or any(laws.get(s.data) != "normal" for s in random):
        return False
    names = {symbol.data for symbol in random}
    if any(frozenset(pair) not in known.independent for pair in combinations(names, 2)):
        return False
    if any(symbol.args and frozenset({symbol.data}) not in known.independent for symbol in random):
        return False
    return _is_linear(term, random)


def _is_linear(term: Term, random: frozenset[Term]) -> bool:
    moving = [part for part in term.args if not random.isdisjoint(part.symbols)]
    if term.op is Op.SYMBOL or not moving:
        return True
    scales = term.op is Op.MULTIPLY or (term.op in _SCALING and moving[0] is term.args[0])
    is_sum = term.op is Op.ADD or (scales and len(moving) == 1)
    return is_sum and all(_is_linear(part, random) for part in moving)


def decide_combination(left: Side, right: Side, setting: Setting) -> Outcome | None:
    """`aX + bY ~ N(m, v)` owes the mean and the variance of its left side."""
    assert left.term is not None and right.term is not None
    variant = setting.search.unfolded(left.term, build.ZERO)
    if variant is None or not _is_normal(variant.left, setting):
        return None
    moments = build.expectation(variant.left), build.covariance(variant.left, variant.left)
    found = []
    for at, moment in enumerate(moments):
        stated = right.through(lambda law, at=at: law.args[at])  # type: ignore[misc]
        if stated.term is None or stated.term.shape != moment.shape:
            return None
        identity = Identity(replace(left, term=moment), stated, setting)
        if held := identity.holds():
            found.append(held.result)
            continue
        failure = Diagnosis(identity).outcome((1,))
        if not isinstance(failure, Refuted) or _is_deviation(left, moment, stated, setting):
            return None
        return replace(failure, message=f"that is not its {('mean', 'variance')[at]}")
    message = "it is normal, with that mean and variance"
    return Holds(Code.FOLLOWS, message, variant.facts, result=jointly(found))


def _is_deviation(left: Side, moment: Term, stated: Side, setting: Setting) -> bool:
    """Some write N(μ, σ)."""
    if stated.term is None or stated.term.shape:
        return False
    squared = replace(stated, term=build.power(stated.term, build.TWO))
    return Identity(replace(left, term=moment), squared, setting).holds() is not None
