"""Gather what a part of a page shows of the shapes of its symbols."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions
from derive.reading.notation.arrays import ARRAY, MATRIX, SCALAR
from derive.reading.notation.spelling import BOLD, is_capital, letter_in
from derive.reading.notation.usage import Usage
from derive.reading.symbols.kinds import Constraint, Key, key_of


@dataclass
class Passage:
    """Consecutive runs from `first` on. Each of the `rows` is drafts that have one shape.

    `turns` is true if its prose moves between one dimension and several, and `resizes` if it gives
    a symbol another size.
    """

    first: int
    turns: bool = False
    resizes: bool = False
    rows: list[tuple[Term, ...]] = field(default_factory=list)
    declared: list[tuple[Key, int]] = field(default_factory=list)


_constraint = lru_cache(maxsize=4096)(Constraint)


class Clues:
    def __init__(
        self,
        passages: Sequence[Passage],
        carried: Sequence[tuple[Key, int]],
        forced: dict[Key, int],
        usage: Usage,
    ) -> None:
        self.usage, self.forced, self.carried = usage, forced, carried
        self.first = passages[0].first
        self.declared = [pair for passage in passages for pair in passage.declared]
        self.drafts = list(dict.fromkeys(row for passage in passages for row in passage.rows))
        self.terms: dict[Term, None] = {}
        self.uses: Counter[Key] = Counter()
        self.together: set[Key] = set()
        self.marked: Counter[Key] = Counter()
        self.marked_alone: Counter[Key] = Counter()
        self.firm: dict[Key, int] = {}
        self.likely: dict[Key, int] = {}
        self.hints: Counter[Term] = Counter()
        self.products: list[Term] = []
        self.preceding: dict[Key, set[Key]] = defaultdict(set)
        self.arguments: dict[Key, list[Term]] = defaultdict(list)
        for row in self.drafts:
            self._notice(row)
        self.bold_letters = {letter_in(key.name) for key in self.uses if key.name.startswith(BOLD)}
        self.sets_matrices_in_bold = sum(map(is_capital, self.bold_letters)) > 1
        arrays = any(kind != SCALAR for _, kind in (*self.declared, *carried, *forced.items()))
        self.plain = not (arrays or usage.has_matrices or self.hints or self.likely)
        self.rows = [] if self.plain else list(map(_constraint, self.drafts))

    def _notice(self, row: Sequence[Term]) -> None:
        keys: dict[Key, None] = {}
        marked: set[Key] = set()
        for term in subterms(row):
            op = term.op
            if op is Op.NUMBER:
                continue
            self.terms[term] = None
            if op is Op.SYMBOL or op is Op.CALL:
                keys[key := key_of(term)] = None
                if op is Op.CALL and len(self.arguments[key]) < 20:
                    self.arguments[key].append(term)
            elif op is Op.NORM or (
                op in (Op.TRANSPOSE, Op.TRACE, Op.DETERMINANT) and not term.data
            ):
                self.hints[term.args[0]] += 1
                marked.update(key_of(s) for s in term.args[0].symbols)
                if term.args[0].op is Op.SYMBOL:
                    self.marked_alone[key_of(term.args[0])] += 1
            elif op is Op.MULTIPLY:
                self.products.append(term)
                self._ending(*term.args[-2:])
            elif op is Op.DIVIDE or op is Op.POWER:
                self._scalar(term.args[1])
            elif op in (Op.SUM, Op.PRODUCT) and len(term.args) == 4:
                self._scalar(term.args[3])
            self._matrix(term)
        self.uses.update(list(keys))
        self.marked.update(marked)
        self.together.update(key for key in keys if key.bold in keys)

    def _ending(self, before: Term, last: Term) -> None:
        while before.op in (Op.TRANSPOSE, Op.POWER):
            before = before.args[0]
        if before.op is last.op is Op.SYMBOL:
            self.preceding[key_of(last)].add(key_of(before))

    def _scalar(self, term: Term) -> None:
        if term.op is Op.DIVIDE and term.args[1].op is Op.NUMBER:
            term = term.args[0]
        if (
            term.op is Op.SYMBOL
            and not term.data.startswith(BOLD)
            and letter_in(term.data) not in conventions.MATRIX_LETTERS
        ):
            self.firm[key_of(term)] = SCALAR

    def _matrix(self, term: Term) -> None:
        """Capitals that are inverted, stand between bars, under a trace or after a transpose."""
        suspects: Sequence[Term] = ()
        if term.op is Op.DETERMINANT or (term.op is Op.POWER and term.args[1] == build.MINUS_ONE):
            suspects = term.args[:1]
        if (
            term.op in (Op.TRACE, Op.DETERMINANT)
            and not term.data
            and term.args[0].op is Op.MULTIPLY
        ):
            factors = term.args[0].args
            suspects = factors if all(factor.op is Op.SYMBOL for factor in factors) else ()
        elif term.op is Op.MULTIPLY and term.has(Op.TRANSPOSE):
            suspects = [
                b for a, b in zip(term.args, term.args[1:-1], strict=False) if a.op is Op.TRANSPOSE
            ]
        for suspect in suspects:
            if suspect.op is Op.SYMBOL and is_capital(letter := letter_in(suspect.data)):
                usual = letter in conventions.MATRIX_LETTERS or self.usage.has_matrices
                if usual and letter not in self.usage.counts:
                    self.likely[key_of(suspect)] = ARRAY if term.op is Op.MULTIPLY else MATRIX


def subterms(row: Sequence[Term]) -> Iterator[Term]:
    """Every distinct subterm, except the names of functions."""
    pending, seen = list(row), {term.key for term in row}
    while pending:
        term = pending.pop()
        yield term
        for arg in term.args[term.op is Op.CALL :]:
            if arg.key not in seen:
                seen.add(arg.key)
                pending.append(arg)
