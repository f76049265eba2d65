"""The names in force at a row."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from derive.deriving.derivation.errors import StepError
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term


def depends_on(term: Term, x: Term) -> bool:
    """μⱼ may be μₖ."""
    return any((part.data, len(part.args)) == (x.data, len(x.args)) for part in term.symbols)


def matches(pattern: Term, term: Term, free: Collection[Term], found: dict[Term, Term]) -> bool:
    if pattern.shape != term.shape:
        return False
    if pattern in free:
        return found.setdefault(pattern, term) == term
    same_head = (pattern.op, pattern.data, len(pattern.args)) == (
        term.op,
        term.data,
        len(term.args),
    )
    return same_head and all(
        matches(*pair, free, found) for pair in zip(pattern.args, term.args, strict=True)
    )


@dataclass(frozen=True)
class Definitions:
    """To define `g_i(x)` is to define `g_i(y)`, and `g_j(y)` if `i` is among the `indices`.

    `supposed` are the names that only a special case gives a value, and `constraints` the
    relations that the unknowns have been made subject to. `traits` are what a name takes from its
    value.
    """

    pairs: tuple[tuple[Term, Term], ...] = ()
    indices: frozenset[Term] = frozenset()
    supposed: frozenset[Term] = frozenset()
    constraints: tuple[Term, ...] = ()
    traits: tuple[tuple[Term, Trait], ...] = ()

    def adding(self, name: Term, value: Term) -> Definitions:
        build.common_shape((name, value), "defined as")
        if self.meaning(name) is not None:
            raise StepError(f"{plain(name)} is defined already")
        alone = replace(self, pairs=((name, value),))
        if alone.used_in(value) or alone.used_in(self.written_out(value)):
            raise StepError(f"{plain(name)} cannot be defined in terms of itself")
        return replace(self, pairs=(*self.pairs, (name, value)))

    def restating(self, name: Term, value: Term) -> Definitions:
        """Let a name stand for a newer form of its value, unless that form refers back to it."""
        if name not in dict(self.pairs):
            return self
        others = replace(self, pairs=tuple(pair for pair in self.pairs if pair[0] != name))
        try:
            return others.adding(name, value)
        except StepError:
            return self

    def without(self, name: Term) -> Definitions:
        """With the name, and the rest of its family, free to vary."""
        kept = (pair for pair in self.pairs if replace(self, pairs=(pair,)).meaning(name) is None)
        return replace(self, pairs=tuple(kept))

    def meaning(self, term: Term) -> Term | None:
        for name, value in self.pairs:
            found: dict[Term, Term] = {}
            parameters = name.args[1:] if name.op is Op.CALL else ()
            free = self.indices | {symbol for symbol in parameters if symbol.op is Op.SYMBOL}
            if matches(name, term, free, found):
                return build.substitute(value, found)
        return None

    def used_in(self, *terms: Term) -> dict[Term, Term]:
        meanings = ((part, self.meaning(part)) for term in terms for part in term.walk())
        return {name: value for name, value in meanings if value is not None}

    def substituted(self, term: Term, only: Collection[Term] = ()) -> Term:
        """One level of names replaced. A name may hold a bound index, as `p(x_k)` in a product."""
        if (not only or term in only) and (value := self.meaning(term)) is not None:
            return value
        if term.op in (Op.DERIVATIVE, Op.AT) and self.meaning(term.args[1]) is not None:
            body, variable, *point = term.args
            inside = self.without(variable).substituted(body, only)
            return build.rebuild(term, [inside, variable, *(self.substituted(p) for p in point)])
        return build.rebuild(term, [self.substituted(arg, only) for arg in term.args])

    def hiding(self, term: Term, variable: Term) -> dict[Term, Term]:
        """The names in the term whose values depend on the variable, with those values."""
        used = self.used_in(term).items()
        return {
            name: value for name, value in used if depends_on(self.written_out(value), variable)
        }

    def exposing(self, term: Term, variable: Term) -> Term:
        """With those names written out, so that the term shows how it depends on the variable."""
        while hiding := self.hiding(term, variable):
            term = self.substituted(term, hiding)
        return term

    def written_out(self, term: Term) -> Term:
        """A derivative by a name is taken first, and the name's value put in afterwards."""
        return self._without_names(self._at_values(term))

    def _at_values(self, term: Term) -> Term:
        if not term.has(Op.DERIVATIVE) or term.op is Op.AT:
            return term
        if term.op is Op.DERIVATIVE and (value := self.meaning(term.args[1])) is not None:
            return build.bind(Op.AT, term, term.args[1], value)
        return build.rebuild(term, [*map(self._at_values, term.args)])

    def _without_names(self, term: Term) -> Term:
        for _ in range(len(self.pairs) + 1):
            term, before = self._at_values(self.substituted(term)), term
            if term is before:
                return term
        raise StepError("the definitions refer to each other in a circle")
