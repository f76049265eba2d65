"""The names in force at a row."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from derive.algebra import build
from derive.algebra.printing import plain
from derive.algebra.terms import Term
from derive.derivation.errors import StepError


@dataclass(frozen=True)
class Definitions:
    """`indices` stand for any index: to define `g_i` is to define `g_j`."""

    pairs: tuple[tuple[Term, Term], ...] = ()
    indices: frozenset[Term] = frozenset()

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

    def meaning(self, term: Term) -> Term | None:
        for name, value in self.pairs:
            found: dict[Term, Term] = {}
            if self._matches(name, term, found):
                return build.substitute(value, found)
        return None

    def _matches(self, pattern: Term, term: Term, found: dict[Term, Term]) -> bool:
        if pattern in self.indices:
            return found.setdefault(pattern, term) == term
        return (
            (pattern.op, pattern.data, pattern.shape) == (term.op, term.data, term.shape)
            and len(pattern.args) == len(term.args)
            and all(
                self._matches(*pair, found) for pair in zip(pattern.args, term.args, strict=True)
            )
        )

    def used_in(self, *terms: Term) -> dict[Term, Term]:
        meanings = ((part, self.meaning(part)) for term in terms for part in term.walk())
        return {name: value for name, value in meanings if value is not None}

    def substituted(self, term: Term, only: Collection[Term] = ()) -> Term:
        """One level of names replaced. A name may hold a bound index, as `p(x_k)` in a product."""
        if (not only or term in only) and (value := self.meaning(term)) is not None:
            return value
        return build.rebuild(term, [self.substituted(arg, only) for arg in term.args])

    def written_out(self, term: Term) -> Term:
        for _ in range(len(self.pairs) + 1):
            term, before = self.substituted(term), term
            if term is before:
                return term
        raise StepError("the definitions refer to each other in a circle")
