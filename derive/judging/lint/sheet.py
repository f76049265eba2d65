"""A page as the symbol checks see it: rows of forms, and where each symbol is used."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from derive.judging.lint.binders import Binder, BoundIndex, binders_in
from derive.judging.lint.forms import LintForm, form_of
from derive.reading.notation.runs import Expression, Run
from derive.reading.prose.sentences import Sentence, Text
from derive.text.latex.tree import NodeKind

_USUAL_INDICES = frozenset("ijk")
_LETTER = re.compile(r"\\[a-zA-Z]+|\b[a-zA-Z]\b")


@dataclass(eq=False)
class LintSide:
    """`place` counts the signs before it in its row."""

    form: LintForm
    written: Expression
    row: LintRow
    place: int

    @cached_property
    def binders(self) -> list[Binder]:
        return list(binders_in(self.form))

    @cached_property
    def letters(self) -> list[LintForm]:
        return self.form.letters()

    @cached_property
    def free(self) -> list[LintForm]:
        """The letters that nothing binds. A derivative leaves its variable free."""
        closing: dict[str, list[Binder]] = defaultdict(list)
        for binder in self.binders:
            for name in binder.names if binder.binding is not BoundIndex.DERIVATIVE else ():
                closing[name].append(binder)
        return [
            letter
            for letter in self.letters
            if not any(binder.covers(letter) for binder in closing.get(letter.text, ()))
        ]

    @cached_property
    def free_names(self) -> set[str]:
        return {letter.text for letter in self.free}

    @cached_property
    def has_dots(self) -> bool:
        return any(form.is_dots for form in self.form.walk())

    @property
    def others(self) -> list[LintSide]:
        return [side for side in self.row.sides if side is not self]

    @property
    def line(self) -> int:
        return self.written.span.line


class LintRow:
    """A run such as `A = B = C`. `sides` leaves out those that could not be parsed."""

    def __init__(self, run: Run, sentence: Sentence) -> None:
        self.run, self.sentence = run, sentence
        self.sides = [
            LintSide(form_of(side.tree), side, self, place)
            for place, side in enumerate(run.sides)
            if side.tree
        ]
        self.signs = [sign.token.text for sign in run.signs]

    @property
    def is_whole(self) -> bool:
        return len(self.sides) == len(self.run.sides)

    @cached_property
    def remarked(self) -> set[str]:
        """The letters of the conditions and asides in its sentence: the j of "for all j"."""
        found: set[str] = set()
        for formula in self.sentence.formulas:
            for statement in formula.statements:
                aside = not formula.display or statement.follows or not statement.signs
                if aside and statement is not self.run.statement:
                    found.update(token.text for side in statement.sides for token in side)
                if formula is self.run.formula:
                    found.update(_LETTER.findall(f"{statement.lead} {statement.remark}"))
        return found

    def links(self, *signs: str) -> Iterator[tuple[LintSide, LintSide]]:
        """The pairs of sides that one of these signs stands between."""
        for left, right in zip(self.sides, self.sides[1:], strict=False):
            if right.place == left.place + 1 and self.signs[left.place] in signs:
                yield left, right


class Sheet:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.rows = [
            LintRow(run, sentence)
            for sentence in text.sentences
            for formula in sentence.formulas
            for run in formula.runs
        ]
        self.sides = [side for row in self.rows for side in row.sides]

    @cached_property
    def indices(self) -> set[str]:
        """The letters that count something."""
        summed = {
            variable.text
            for side in self.sides
            for binder in side.binders
            for variable in binder.variables
            if binder.is_series and variable.kind is NodeKind.LETTER
        }
        return summed | _USUAL_INDICES

    @cached_property
    def copies(self) -> dict[int, list[LintSide]]:
        """For each key, a side for every time that a form has it."""
        found = defaultdict(list)
        for side in self.sides:
            for form in side.form.walk():
                found[form.key].append(side)
        return found

    @cached_property
    def depends(self) -> dict[tuple[int, str], set[str]]:
        """The letters that a section ties to each letter, by an equation such as `x = 2t`."""
        found = defaultdict(set)
        for row in self.rows:
            for named in row.sides[:1] + row.sides[1:][-1:]:
                if named.form.kind is NodeKind.LETTER:
                    for name in {name for other in named.others for name in other.free_names}:
                        found[row.sentence.section, named.form.text].add(name)
                        found[row.sentence.section, name].add(named.form.text)
        return found
