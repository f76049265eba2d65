"""The laws of the library, as they apply to the parts of one step."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice, permutations

from derive.judging.library.entries import Entry
from derive.judging.library.forms import Form, forms_of
from derive.judging.library.letters import renamed
from derive.judging.library.naming import bare
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.reading.model import Link, Relation

MOST_INSTANCES = 4
MOST_MATCHES = 2
MOST_TO_PERMUTE = 4
_MARKS = re.compile(r"\\(?!frac|cdot|times|[lr]angle)[a-z]{3,}|Var|Cov|E(?=[\[(])|P(?=[\[(])|!")
_LETTERS = re.compile(r"\\(alpha|beta|lambda|sigma|theta|omega|mu|top)")
_SPELLINGS = {"var": "Var", "cov": "Cov", r"\ln": r"\log", r"\Pr": "P", "p(": "P(", "Pr": "P"}
_SIGNS = {Trait.POSITIVE: "> 0", Trait.NONNEGATIVE: "≥ 0", Trait.PROBABILITY: "is between 0 and 1"}
_ENDS = {
    Trait.POSITIVE: (">", build.ZERO),
    Trait.NONNEGATIVE: ("≥", build.ZERO),
    Trait.BELOW_ONE: ("<", build.ONE),
}

_ANY_FUNCTION = ("f", "g")
_RANGE = build.symbol("#range")

Bindings = Mapping[Term, Term]


@dataclass(frozen=True)
class Instance:
    """A law in the note's letters, which holds under its `conditions`."""

    entry: Entry
    relation: Relation
    left: Term
    right: Term
    conditions: tuple[str, ...]
    needs: tuple[Term, ...] = ()  # the ranges among them


def _marks(latex: str) -> frozenset[str]:
    """The operations that a formula shows, found without reading it."""
    text = bare(re.sub(r"(\\[a-zA-Z]+)", r"\1 ~", latex).replace(r"\mathbb ~", r"\mathbb "))
    for spelling, usual in _SPELLINGS.items():
        text = text.replace(spelling, usual)
    return frozenset(_MARKS.findall(_LETTERS.sub("", text.replace("~(", "(").replace("~[", "["))))


@cache
def _needed(entry: Entry) -> frozenset[str]:
    return _marks(re.split(r" = | \\[lg]e ", entry.formula[0])[0])


def instances(link: Link, laws: Iterable[Entry], known: Assumptions) -> list[Instance]:
    """Those whose left side is a side of the link, or a part of one."""
    assert link.left.term is not None and link.right.term is not None
    step = build.group(link.left.term, link.right.term)
    shown = _marks(f"{link.left.expanded} {link.right.expanded}")
    forms = [form for law in laws if _needed(law) <= shown for form in forms_of(law)]
    found = (
        instance
        for part in step.walk()
        for form in forms
        if form.left.op is part.op
        for instance in _instances(form, part, step, known)
    )
    return list(islice(dict.fromkeys(found), MOST_INSTANCES))


def _instances(form: Form, part: Term, step: Term, known: Assumptions) -> Iterator[Instance]:
    for bindings in islice(_match(form.left, part, {}), MOST_MATCHES):
        # What holds of a condition Y on average need not hold of the event Y = 1.
        if part.op is not Op.PROBABILITY and any(v.op is Op.RELATION for v in bindings.values()):
            continue
        bound = {each.args[1] for each in form.right.walk() if each.op in BINDERS}
        bound |= {each.args[0] for each in form.right.walk() if each.op is Op.CALL}
        unbound = [s for s in _variables(form.right) if s not in bindings and s not in bound]
        used = build.group(*bindings.values()).symbols
        spare = [s for s in _variables(step) if s not in used and s in step.symbols]
        for choice in permutations(spare[:MOST_TO_PERMUTE], len(unbound)):
            complete = {**bindings, **dict(zip(unbound, choice, strict=True))}
            with suppress(build.ShapeError, Undefined):
                conditions = _conditions(form, complete, known)
                if conditions is not None and not (bound - set(bindings)) & used:
                    right = _spelled_like(part, renamed(form.right, complete))
                    right = _over(right, bindings[_RANGE]) if _RANGE in bindings else right
                    listed = (*conditions, *filter(None, [form.entry.provided]))
                    needs = tuple(_ranges(form, complete))
                    yield Instance(form.entry, form.relation, part, right, listed, needs)


def _ranges(form: Form, bindings: Bindings) -> Iterator[Term]:
    for variable in _variables(build.group(form.left, form.right)):
        if (value := bindings.get(variable)) is not None and value.symbols and not value.shape:
            for trait, (sign, end) in _ENDS.items():
                if form.assumptions.holds(variable, trait):
                    yield build.relation(sign, value, end)
    yield from (renamed(inequality, bindings) for inequality in form.assumptions.inequalities)


def _over(term: Term, limits: Term) -> Term:
    parts = [_over(part, limits) for part in term.args]
    if term.op is Op.SUM and len(parts) == 2:
        return build.bind(Op.SUM, *parts, *limits.args)
    return build.rebuild(term, parts)


def _spelled_like(part: Term, term: Term) -> Term:
    """With the note's P, p or Pr."""
    if part.op is not Op.PROBABILITY:
        return term
    if term.op is Op.PROBABILITY:
        return Term(term.op, term.args, part.data)
    return build.rebuild(term, [_spelled_like(part, each) for each in term.args])


def _variables(term: Term) -> list[Term]:
    return [part for part in term.walk() if part.op is Op.SYMBOL]


def _match(pattern: Term, term: Term, bindings: Bindings) -> Iterator[Bindings]:
    """A letter takes any term of its kind that has only its own index of those bound round it.

    A sum with no limits takes one with any.
    """
    if pattern.op is Op.SYMBOL:
        bound = {
            new
            for old, new in bindings.items()
            if old.op is Op.TUPLE and old.args[0] not in pattern.args
        }
        fits = bool(pattern.shape) == bool(term.shape) and bound.isdisjoint(term.symbols)
        if bindings.get(pattern, term if fits else None) == term:
            yield {**bindings, pattern: term}
        return
    if pattern.op is term.op is Op.SUM and len(pattern.args) == 2 < len(term.args):
        bindings = {**bindings, _RANGE: build.group(*term.args[2:])}
        term = build.bind(Op.SUM, *term.args[:2])
    same = pattern.data == term.data or pattern.op is Op.PROBABILITY
    if pattern.op is not term.op or not same or len(pattern.args) != len(term.args):
        return
    if pattern.op is Op.CALL and pattern.args[0].data not in _ANY_FUNCTION:
        if pattern.args[0] != term.args[0]:
            return
        bindings = {**bindings, pattern.args[0]: pattern.args[0]}
    if pattern.op in BINDERS:
        variable = pattern.args[1]
        bindings = {**bindings, variable: term.args[1], build.group(variable): term.args[1]}
    commutes = pattern.op is Op.ADD or (
        pattern.op is Op.MULTIPLY and not any(part.shape for part in term.args)
    )
    orders = permutations(term.args) if commutes and len(term.args) <= MOST_TO_PERMUTE else None
    for order in orders or [term.args]:
        yield from _match_all(pattern.args, order, bindings)


def _match_all(
    patterns: Sequence[Term], terms: Sequence[Term], bindings: Bindings
) -> Iterator[Bindings]:
    if not patterns:
        yield bindings
    for more in _match(patterns[0], terms[0], bindings) if patterns else ():
        yield from _match_all(patterns[1:], terms[1:], more)


def _conditions(form: Form, bindings: Bindings, known: Assumptions) -> tuple[str, ...] | None:
    """What the law asks of these terms. None if the page denies it, or would have to say it."""
    normalizer, conditions = Normalizer(known), []
    for variable in _variables(build.group(form.left, form.right)):
        value = bindings.get(variable)
        for trait in sorted(form.assumptions.stated(variable)) if value is not None else ():
            assert value is not None
            if trait in _SIGNS and not value.shape:
                sign = normalizer.sign(value)
                if sign == -1 or (not sign and _is_any_real(value, known)) or value == build.ZERO:
                    return None
                if trait is Trait.PROBABILITY and (value.number or 0) >= 1:
                    return None
                conditions += [f"{plain(value)} {_SIGNS[trait]}"] * bool(value.symbols)
            elif trait is Trait.INTEGER:
                if not value.symbols and (value.number is None or value.data.denominator != 1):
                    return None
                conditions += [f"{plain(value)} is {trait}"] * bool(value.symbols)
            elif trait not in (Trait.RANDOM, Trait.REAL, Trait.BELOW_ONE) and not known.holds(
                value, trait
            ):
                return None
        is_constant = value is not None and Trait.RANDOM not in form.assumptions.stated(variable)
        if is_constant and form.left.has(Op.EXPECTATION, Op.COVARIANCE):
            assert value is not None
            if any(known.holds(symbol, Trait.RANDOM) for symbol in value.symbols):
                return None
    for inequality in form.assumptions.inequalities:
        low, high = renamed(inequality, bindings).args[:: -1 if inequality.data in ">≥" else 1]
        sign = normalizer.sign(build.subtract(high, low))
        if sign != 1 and (sign or not high.symbols | low.symbols or _is_any_real(low, known)):
            return None
        conditions += [f"{plain(low)} < {plain(high)}"] * (sign != 1)
    return tuple(conditions)


def _is_any_real(term: Term, known: Assumptions) -> bool:
    return any(Trait.REAL in known.stated(symbol) for symbol in term.symbols)
