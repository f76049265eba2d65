"""How far a hypothesis reaches: `f(x) = x²` and `p_k > 0` are not about one x or k."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import claim
from derive.maths.decide.claim import Distributed, ForAll, Given, Has, index_letters, indices_of
from derive.maths.decide.hypotheses.rewording import ORDERS, SIGN_TRAITS, conjuncts
from derive.reading.explicit.facts import as_limits


def generalised(stated: Term, goal: Term, given: Sequence[Given]) -> Given:
    """A letter that another hypothesis gives a value or a range is a particular one."""
    pinned = {each.subject for each in given if isinstance(each, Has)}
    ranged = {
        side
        for each in given
        if isinstance(each, Term) and each is not stated
        for part in conjuncts(each)
        for side in part.args
    }
    formulas = [
        goal,
        *(
            each if isinstance(each, Term) else each.relation
            for each in given
            if isinstance(each, (Term, ForAll))
        ),
    ]
    parts = list(build.group(*formulas).walk())
    summed = {part.args[1] for part in parts if part.op in (Op.SUM, Op.PRODUCT)}
    counts = {
        s for p in parts if p.op in (Op.SUM, Op.PRODUCT) for end in p.args[2:] for s in end.symbols
    }
    variables = [
        letter
        for letter in index_letters(stated)
        if letter not in counts and (letter in summed or _recurs(stated, letter))
        if letter not in pinned | ranged or (letter in summed and _defines(stated, letter))
    ]
    variables += [letter for letter in _arguments(stated) if letter not in variables]
    return ForAll(tuple(variables), stated) if variables else stated


def _defines(stated: Term, letter: Term) -> bool:
    left = stated.args[0]
    return stated.data == "=" and letter in indices_of(left) and letter in stated.args[1].symbols


def _recurs(stated: Term, letter: Term) -> bool:
    """It relates two members, or gives a formula for one."""
    members = {p for p in stated.walk() if any(letter in index.symbols for index in indices_of(p))}
    return stated.data == "=" and (len(members) > 1 or _defines(stated, letter))


def _arguments(stated: Term) -> tuple[Term, ...]:
    """Those of a function that it defines, or for which it is a differential equation."""
    if stated.data != "=":
        return ()
    left, right = stated.args
    if left.op is Op.CALL and _are_letters(left.args[1:]):
        mirrored = right.op is Op.CALL and right.args[0] == left.args[0]
        is_fixed_point = right in left.args[1:] and right.data not in ("x", "t")
        if right.symbols & {*left.args[1:]} and not mirrored and not is_fixed_point:
            return left.args[1:]
    for part in stated.walk():
        if part.op is Op.DERIVATIVE and part.args[0].op is Op.CALL:
            arguments = part.args[0].args[1:]
            uses = [side for side in stated.args if side.symbols & {*arguments}]
            repeated = sum(p.op is Op.DERIVATIVE for p in stated.walk()) > 1 or len(uses) > 1
            is_compound = not any(side.op is Op.DERIVATIVE for side in stated.args)
            usual = all(argument.data in ("x", "y", "t") for argument in arguments)
            if _are_letters(arguments) and usual and (repeated or is_compound):
                return arguments
    return ()


def _are_letters(arguments: Sequence[Term]) -> bool:
    plain = all(
        a.op is Op.SYMBOL and "*" not in a.data and r"\hat" not in a.data for a in arguments
    )
    starts = len(arguments) == 1 and bool(arguments[0].args)
    return plain and not starts and len({*arguments}) == len(arguments)


def on_its_support(given: Given, others: Sequence[Given]) -> Given:
    """A density that has one formula, on an interval, is 0 elsewhere."""
    if not isinstance(given, Distributed) or given.law.data not in claim.BY_FORMULA:
        return given
    density, *ends = given.law.args
    cases = [
        g
        for g in others
        if isinstance(g, ForAll) and g.relation.args[0].args[:1] == density.args[:1]
    ]
    for limit in (
        (part for each in cases[0].where for part in conjuncts(each)) if len(cases) == 1 else ()
    ):
        if limit.data in ORDERS and (variable := cases[0].variables[0]) in limit.args:
            at = limit.args.index(variable)
            is_upper, end = (limit.data in "<≤") == (at == 0), limit.args[1 - at]
            if given.law.data == claim.BY_MASS and limit.data in "<>":
                end = build.add(end, build.number(-1 if is_upper else 1))
            ends[is_upper] = end
    return replace(given, law=build.distribution(given.law.data, density, *ends))


def quantified(
    given: Given, variables: tuple[Term, ...], where: tuple[Term, ...]
) -> Iterator[Given]:
    if not variables:
        yield given
    elif isinstance(given, ForAll):
        own = tuple(dict.fromkeys((*variables, *given.variables)))
        yield ForAll(own, given.relation, (*where, *given.where))
    elif isinstance(given, Term):
        yield ForAll(variables, given, where)
    elif isinstance(given, Has) and isinstance(given.subject, Term) and given.subject.op is Op.CALL:
        if given.trait in SIGN_TRAITS:
            yield from (ForAll(variables, each, where) for each in as_limits(given))
        else:
            yield Has(given.subject.args[0], given.trait)
    else:
        yield given
