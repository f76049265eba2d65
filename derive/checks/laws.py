"""Two distributions are the same if their family and their parameters are."""

from __future__ import annotations

from dataclasses import replace

from derive.algebra.terms import Op
from derive.checks.identities import Identity
from derive.checks.outcomes import Holds
from derive.claims import Side
from derive.facts.setting import Setting
from derive.kernel.inference import prove_equal
from derive.kernel.rewriting import Rule, Working


def same_law(left: Side, right: Side, setting: Setting) -> Holds | None:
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
    theorem = prove_equal(first, second, setting.assumptions, script, setting.budget)
    facts = tuple(dict.fromkeys(fact for each in held for fact in each.facts))
    conditions = tuple(c for each in held for c in (each.theorem or each).conditions)
    message = "the parameters are equal"
    return Holds(held[0].code, message, facts, theorem, conditions=() if theorem else conditions)
