"""Using an equation to replace one of its sides by the other."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache

from derive.maths.algebra import build
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.calculus.resolve import resolve
from derive.maths.kernel.theorem import Hypothesis


def head(term: Term) -> Hashable:
    """What a pattern and its matches have in common, for looking rules up."""
    if term.op is Op.SYMBOL:
        return term.data
    return (term.op, term.args[0].data) if term.op is Op.CALL else term.op


class Rule:
    """`variables` are the symbols of the pattern that stand for anything.

    A theorem that uses the rule takes on its `hypothesis`, and that nothing in `nonzero` is 0.
    """

    def __init__(self, pattern: Term, result: Term, variables: frozenset[Term] = frozenset()):
        self.pattern = pattern
        self.result = build.filled(0, pattern.shape) if result == build.ZERO else result
        self.variables = variables & pattern.symbols
        self.head = head(pattern)
        self.hypothesis = Hypothesis(pattern, self.result, self.variables)
        self.nonzero: tuple[Term, ...] = ()
        self._done: dict[int, Term] = {}
        fixed = (part for part in pattern.walk() if part.op is Op.SYMBOL and not self.variables)
        named = pattern.args[0] if pattern.op is Op.CALL else pattern
        is_named = named.op is Op.SYMBOL and named not in self.variables
        self._letter = named.data if is_named else next((part.data for part in fixed), None)

    def __call__(self, term: Term) -> Term:
        """The term with every match replaced, or the very same object if there is none."""
        if not term.ops >> self.pattern.op & 1:
            return term
        if (done := self._done.get(term.key)) is None:
            is_absent = self._letter is not None and self._letter not in heads(term)
            done = self._done[term.key] = term if is_absent else self._rewrite(term)
        return term if done.key == term.key else done

    def fits(self, term: Term) -> bool:
        """Whether the whole term matches."""
        return self._match(self.pattern, term, {})

    def for_member(self, member: Term) -> Rule | None:
        """The rule for `x_{t+1}`, shifted so that it is about this one member of the family."""
        pattern = self.pattern
        alike = (pattern.op, pattern.data, pattern.shape) == (member.op, member.data, member.shape)
        if not alike or pattern.op is not Op.SYMBOL or len(pattern.args) != len(member.args):
            return None
        bindings: dict[Term, Term] = {}
        for own, wanted in zip(pattern.args, member.args, strict=True):
            letter, offset = split_index(own)
            if letter in self.variables:
                value = _shifted(wanted, -offset)
                if bindings.setdefault(letter, value) != value:
                    return None
            elif own != wanted:
                return None
        rule = Rule(member, _with_tidy_indices(self._instance(bindings)))
        rule.hypothesis, rule.nonzero = self.hypothesis, self.nonzero
        return rule

    def _rewrite(self, term: Term) -> Term:
        bindings: dict[Term, Term] = {}
        if self._match(self.pattern, term, bindings):
            return self._instance(bindings)
        if term.op is self.pattern.op and (partly := self._replace_part(term)) is not None:
            return partly
        if term.op in BINDERS or term.op is Op.DERIVATIVE:
            body, variable, *limits = term.args
            inside = body if self._pins(variable) else self(body)
            return build.rebuild(term, [inside, variable, *map(self, limits)])
        if term.op is Op.PROBABILITY and self.result.args:
            return term
        if term.op is Op.CALL:
            return build.rebuild(term, [term.args[0], *map(self, term.args[1:])])
        return build.rebuild(term, [self(part) for part in term.args])

    def _pins(self, variable: Term) -> bool:
        """`x = 2` or `f(x) = 0` is about one point, so it says nothing where x varies."""
        at_a_point = self.pattern.op is Op.CALL and variable in self.pattern.args[1:]
        return self(variable) is not variable or (
            at_a_point and variable not in self.result.symbols
        )

    def _instance(self, bindings: Mapping[Term, Term]) -> Term:
        return build.substitute(self.result, {k: v for k, v in bindings.items() if k != v})

    def _match(self, pattern: Term, term: Term, bindings: dict[Term, Term]) -> bool:
        if pattern in self.variables:
            return pattern.shape == term.shape and bindings.setdefault(pattern, term) == term
        if not self.variables:
            return pattern == term
        alike = pattern.op is term.op and pattern.data == term.data and pattern.shape == term.shape
        return alike and self._match_all(pattern.args, term.args, bindings)

    def _match_all(
        self, patterns: Sequence[Term], terms: Sequence[Term], bindings: dict[Term, Term]
    ) -> bool:
        return len(patterns) == len(terms) and all(
            self._match(pattern, term, bindings)
            for pattern, term in zip(patterns, terms, strict=True)
        )

    def _replace_part(self, term: Term) -> Term | None:
        """A product or sum may match some neighbours within a longer one."""
        if term.op not in (Op.MULTIPLY, Op.ADD):
            return None
        join, length = build.add if term.op is Op.ADD else build.multiply, len(self.pattern.args)
        for start in range(len(term.args) - length + 1):
            bindings: dict[Term, Term] = {}
            if self._match_all(self.pattern.args, term.args[start : start + length], bindings):
                before, after = term.args[:start], term.args[start + length :]
                rest = [self(join(*after))] if term.op is Op.ADD and after else map(self, after)
                return join(*map(self, before), self._instance(bindings), *rest)
        return None


class Working(Enum):
    """Rewriting that needs no hypothesis."""

    RESOLVE = auto()  # take derivatives, and write out densities
    EXPAND = auto()  # and then bring to normal form

    def on(self, term: Term, normalizer: Normalizer) -> Term:
        if self is Working.RESOLVE:
            return resolve(term, normalizer)
        if term.op is Op.TUPLE:
            return build.group(*(self.on(part, normalizer) for part in term.args))
        return normalizer.simplify(resolve(term, normalizer))


# The rewritings to make, in order, before an argument is tried.
Script = Sequence[Rule | Working]


def hides_a_variable(moves: Script, variables: Collection[Term]) -> bool:
    """Once u is replaced by cos x, everything is free of u, whatever it was before."""
    stated = (move.hypothesis for move in moves if type(move) is Rule)
    return any(
        each.left in variables and each.right.symbols.isdisjoint(variables) for each in stated
    )


def split_index(index: Term) -> tuple[Term, Fraction]:
    """`t − 1` as `t` and −1."""
    if index.op is Op.NUMBER:
        return build.ZERO, index.data
    if index.op is Op.MULTIPLY and not index.symbols and len(index.args) == 2:
        if (first := index.args[0].number) and (second := index.args[1].number):
            return build.ZERO, first * second
    elif index.op is Op.ADD:
        parts = [split_index(part) for part in index.args]
        letters = [letter for letter, _ in parts if letter != build.ZERO]
        return build.add(*letters), sum((offset for _, offset in parts), Fraction(0))
    return index, Fraction(0)


def _shifted(index: Term, by: Fraction) -> Term:
    letter, offset = split_index(index)
    parts = [part for part in (letter, build.number(offset + by)) if part != build.ZERO]
    return build.add(*parts)


def _with_tidy_indices(term: Term) -> Term:
    if term.op is Op.SYMBOL:
        return build.rebuild(term, [_shifted(index, Fraction(0)) for index in term.args])
    return build.rebuild(term, [_with_tidy_indices(part) for part in term.args])


def occurs(part: Term, whole: Term) -> bool:
    """Whether `part` is written out somewhere in `whole`."""
    return Rule(part, build.symbol("#found", shape=part.shape))(whole) is not whole


@lru_cache(maxsize=4096)
def heads(term: Term) -> frozenset[Hashable]:
    return frozenset((head(term),)).union(*map(heads, term.args))
