"""The symbols of a claim that change with others, although no formula shows it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.decide.claim import (
    Claim,
    DependsOn,
    ForAll,
    Given,
    Has,
)
from derive.maths.decide.hypotheses.dependence import Family, family
from derive.maths.decide.hypotheses.rewording import changed, conjuncts, terms_of


class Dependents:
    """The symbols that change with others. Each is written out as a call: y becomes y(x).

    Nobody writes dy/dx of a constant y, so that too makes y depend on x.
    """

    def __init__(self, claim: Claim) -> None:
        self.variables: dict[Family, tuple[Term, ...]] = {}
        self.guessed: list[DependsOn] = []
        self._names = _numbered_functions(claim)
        claim = Claim(self._renamed(claim.goal), tuple(map(self._with_names, claim.given)))
        terms = [claim.goal, *(term for given in claim.given for term in terms_of(given))]
        parts = list(build.group(*terms).walk())
        for given in claim.given:
            if isinstance(given, DependsOn):
                typed = {part.data: part for part in parts if part.op is Op.SYMBOL}
                own = (v if v in parts else typed.get(v.data, v) for v in given.variables)
                self.variables[family(given.subject)] = tuple(own)
        calls = [part for part in parts if part.op is Op.CALL]
        self._differentiated = {
            family(s) for part in parts if part.op is Op.DERIVATIVE for s in part.args[0].symbols
        }
        defined = {
            family(side)
            for given in claim.given
            if isinstance(given, (Term, ForAll))
            for stated in conjuncts(terms_of(given)[0])
            if stated.data == "="
            for side, other in (stated.args, stated.args[::-1])
            if _is_named(side) and not _is_differentiated(family(side), other)
        }
        found: dict[Term, dict[Term, None]] = {}
        for part in parts:
            body, variables = _differentiated(part)
            name = family(body) if variables and _is_named(body) else None
            if name is None or name in self.variables or name in map(family, variables):
                continue
            if name not in defined and body.op is Op.SYMBOL:
                found.setdefault(body, {}).update(dict.fromkeys(variables))
        for call in calls:
            plain = all(arg.op is Op.SYMBOL for arg in call.args[1:])
            if plain and family(call) not in self.variables and _stands_bare(call.args[0], parts):
                found[call.args[0]] = dict.fromkeys(call.args[1:])
        for subject, variables_found in found.items():
            self.variables[family(subject)] = tuple(variables_found)
            self.guessed.append(DependsOn(subject, tuple(variables_found)))

    def _renamed(self, term: Term) -> Term:
        return build.substitute(term, self._names) if self._names else term

    def _with_names(self, given: Given) -> Given:
        if isinstance(given, (Has, DependsOn)) and isinstance(given.subject, Term):
            return replace(given, subject=self._renamed(given.subject))
        return changed(given, self._renamed) if self._names else given

    def written_out(self, term: Term) -> Term:
        return self._as_calls(self._renamed(term))

    def _as_calls(self, term: Term, outer: frozenset[Family] = frozenset()) -> Term:
        if not self.variables or not term.symbols:
            return term
        if term.op is Op.SYMBOL:
            name = family(term)
            if not self.variables.get(name) or name in outer:
                return term
            inside = outer | {name}
            return build.call(term, *(self._as_calls(v, inside) for v in self.variables[name]))
        if term.op in BINDERS:
            outer |= {family(term.args[1])}
        kept = term.args[:1] if term.op is Op.CALL else ()
        parts = [self._as_calls(part, outer) for part in term.args[len(kept) :]]
        return build.rebuild(term, [*kept, *parts])

    def of_given(self, given: Given) -> Given:
        given = self._with_names(given)
        new = changed(given, self._as_calls)
        if not isinstance(given, Term) or not isinstance(new, Term) or new == given:
            return new
        named = [s for s in new.args if s.op is Op.SYMBOL and family(s) not in self.variables]
        if any(s is new.args[0] or family(s) in self._differentiated for s in named):
            return new  # it defines that symbol, which then changes as the others do
        calls = {part for part in new.walk() if part.op is Op.CALL} - {*given.walk()}
        moving = {s: None for call in sorted(calls, key=repr) for s in _plain_arguments(call)}
        free = tuple(symbol for symbol in moving if symbol in new.symbols)
        return ForAll(free, new) if given.data == "=" and free else new


def _numbered_functions(claim: Claim) -> dict[Term, Term]:
    """The x₁ and x₂ of a system of differential equations get names of their own."""
    stated = [term for given in claim.given for term in terms_of(given)]
    bodies = (_differentiated(p)[0] for t in stated for p in t.walk() if p.op is Op.DERIVATIVE)
    names = {family(body) for body in bodies if body.op in (Op.CALL, Op.SYMBOL)}
    names = {name for name in names if name[1] == 1}
    if not names:
        return {}
    subjects = [g.subject for g in claim.given if isinstance(g, (Has, DependsOn))]
    whole = build.group(claim.goal, *stated, *(s for s in subjects if isinstance(s, Term)))
    members = {p for p in whole.walk() if p.op is Op.SYMBOL and family(p) in names}
    general = {each.data for each in members if each.args[0].op is not Op.NUMBER}
    general |= {each for each in subjects if isinstance(each, str)}
    return {
        each: build.symbol(f"{each.data}_{{{each.args[0].data}}}", shape=each.shape)
        for each in members
        if each.data not in general
    }


def _plain_arguments(call: Term) -> Iterator[Term]:
    for argument in call.args[1:]:
        yield from _plain_arguments(argument) if argument.op is Op.CALL else (argument,)


def _is_named(term: Term) -> bool:
    return (term.args[0] if term.op is Op.ENTRY else term).op is Op.SYMBOL


def _differentiated(term: Term) -> tuple[Term, list[Term]]:
    variables: list[Term] = []
    while term.op is Op.DERIVATIVE:
        term, variable = term.args
        variables += [variable] * _is_named(variable)
    return term, variables[::-1]


def _is_differentiated(name: Family, term: Term) -> bool:
    return term.has(Op.DERIVATIVE) and any(family(s) == name for s in term.symbols)


def _stands_bare(head: Term, parts: Sequence[Term]) -> bool:
    return any(
        head in part.args[part.op is Op.CALL :] for part in parts if part.op is not Op.TUPLE
    ) and not any(part.op in BINDERS and part.args[1] == head for part in parts)
