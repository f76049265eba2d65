"""The entries of a derivation, its prose, and the reading of its formulas."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from derive.deriving.derivation.definitions import Definitions
from derive.deriving.derivation.entries import (
    Citation,
    Entry,
    Row,
    SectionTitle,
    Words,
    capitalised,
    parts_of,
)
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.formulas import Formula, equations_in, merged, read_sides
from derive.deriving.derivation.setting import Premises
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.printing import latex, plain
from derive.maths.algebra.terms import Op, Term


@dataclass(frozen=True)
class Constraint:
    """A relation and its multiplier. One of a family has the `limits` of a sum over them all."""

    multiplier: Term
    relation: Term
    limits: tuple[Term, ...] = ()

    @property
    def sign(self) -> tuple[Term, ...]:
        """The multiplier of an inequality is not negative."""
        return (build.relation("≥", self.multiplier, build.ZERO),) * (self.relation.data != "=")


@dataclass(frozen=True)
class StepProblem:
    """What is being optimised. `target` is the variable of the last derivative, such as σ².

    `solutions` are the rows that give an unknown.
    """

    objective: Row | None = None
    target: Term | None = None
    constraints: tuple[Constraint, ...] = ()
    solutions: tuple[Row, ...] = ()


@dataclass(frozen=True)
class _State:
    """`answer` is the name that the current equation gives to its solution, and `solved` holds
    every row that gave an unknown. `slopes` are the names of derivatives.
    """

    title: str
    declarations: tuple[str, ...]
    assumed: Premises
    definitions: Definitions
    entries: tuple[Entry, ...] = ()
    current: Row | None = None
    problem: StepProblem = field(default_factory=StepProblem)
    answer: Term | None = None
    solved: tuple[Row, ...] = ()
    slopes: tuple[Term, ...] = ()
    typed: tuple[str, ...] = ()

    @cached_property
    def setting(self) -> Premises:
        """What is assumed, and what the names in force take from their values."""
        if not self.definitions.traits:
            return self.assumed
        taken = Assumptions({name: frozenset([trait]) for name, trait in self.definitions.traits})
        return replace(self.assumed, assumptions=merged(self.assumed.assumptions, taken))


class Record:
    """No method changes a derivation: each returns a longer one."""

    __slots__ = ("_state",)

    def __init__(
        self,
        title: str = "",
        assume: str | Iterable[str] | Assumptions = (),
        indices: Iterable[Formula] = (),
    ) -> None:
        """`assume` holds sentences such as "$s > 0$", "$a + b = 1$" or "$A$ is a symmetric matrix".

        `indices` are the letters that stand for any index in a definition or an assumption.
        """
        if isinstance(assume, Assumptions):
            state = _State(title, (), Premises(assume), Definitions())
        else:
            sentences = (assume,) if isinstance(assume, str) else tuple(assume)
            state = _State(title, sentences, Premises(Assumptions()), Definitions())
        self._state = state
        letters = frozenset(self._term(index) for index in indices)
        self._state = replace(state, definitions=Definitions(indices=letters))

    @property
    def title(self) -> str:
        return self._state.title

    @property
    def assumptions(self) -> Assumptions:
        return self._state.assumed.assumptions

    @property
    def assumed_equations(self) -> tuple[Term, ...]:
        found = (each for text in self._state.declarations for each in equations_in(text))
        chains = (self._read(formula)[1] for formula in found)
        return tuple(
            build.relation("=", side, sides[-1]) for sides in chains for side in sides[:-1]
        )

    @property
    def declarations(self) -> tuple[str, ...]:
        """The sentences that were assumed."""
        return self._state.declarations

    @property
    def typed(self) -> tuple[str, ...]:
        """The LaTeX that the author gave, which shows their fonts and habits."""
        return (*self._state.typed, *self._state.declarations)

    @property
    def entries(self) -> tuple[Entry, ...]:
        """The rows, headings and notes, in order."""
        return self._state.entries

    @property
    def rows(self) -> tuple[Row, ...]:
        return tuple(entry for entry in self.entries if isinstance(entry, Row))

    @property
    def last(self) -> Row:
        """The row that the next operation acts on."""
        if self._state.current is None:
            raise StepError("there is no row yet; call start() first")
        return self._state.current

    def __getitem__(self, label: str) -> Row:
        for row in self.rows:
            if label in row.labels:
                return row
        raise KeyError(f"no row is labelled {label!r}")

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.rows))

    def because(self, text: str, *formulas: Formula) -> Self:
        """Reword the reason for the newest row. Each formula fills a `{}` in the text, and
        "@label" cites a row. A reason in lower case stands beside its row, if there is room.
        """
        self, words = self._words(text, formulas)
        if supposing := self._newest.supposing:
            words = supposing + ". " + (capitalised(words) or "Then")
        return self._amend(reason=words, recalled=False)

    def label(self, label: str) -> Self:
        """Name the newest row, for `derivation[label]`, `resume`, `use` and citations."""
        if any(label in row.labels for row in self.rows):
            raise StepError(f"a row is labelled {label!r} already")
        return self._amend(labels=(*self._newest.labels, label))

    def box(self, label: str | None = None) -> Self:
        """Mark the newest row as a result, and perhaps label it."""
        self = self._amend(boxed=True)
        return self if label is None else self.label(label)

    def note(self, text: str, *formulas: Formula) -> Self:
        """Add a paragraph, which is not checked. Each formula fills a `{}` in the text."""
        self, words = self._words(text, formulas)
        return self._with(entries=(*self.entries, words))

    def heading(self, text: str) -> Self:
        return self._with(entries=(*self.entries, SectionTitle(text)))

    def _with(self, **changes: Any) -> Self:
        other = copy(self)
        other._state = replace(self._state, **changes)
        return other

    def _in(self, variable: Formula) -> Self:
        term = self._term(variable)
        if term.op is not Op.SYMBOL:
            raise StepError(f"{plain(term)} is not a symbol")
        return self._with(assumed=replace(self._state.assumed, variable=term))

    def _read(self, formula: Formula) -> tuple[Self, tuple[Term, ...]]:
        state, known = self._state, parts_of(self.rows)
        names = (name for name, _ in state.definitions.pairs if name.op is Op.CALL)
        functions = [f"${latex(name.args[0])}$ is a function" for name in names if not name.shape]
        summed = {
            part.args[1] for part in known if part.op in (Op.SUM, Op.PRODUCT) and part.args[3:]
        }
        indices = sorted(map(latex, state.definitions.indices | summed))
        said = [*state.declarations, *functions, *(f"${index}$ is an index" for index in indices)]
        sides, found = read_sides(formula, said, known)
        if state.declarations and not isinstance(formula, str | Term):
            declared = read_sides("0", state.declarations, build.group(*sides).symbols)[1]
            found = merged(found, declared)
        assumed = replace(state.assumed, assumptions=merged(self.assumptions, found))
        typed = (*state.typed, formula) if isinstance(formula, str) else state.typed
        return self._with(assumed=assumed, typed=typed), sides

    def _expression(self, formula: Formula) -> tuple[Self, Term]:
        self, sides = self._read(formula)
        if len(sides) != 1:
            raise StepError("an expression is needed here, not an equation")
        return self, sides[0]

    def _relation(self, formula: Formula) -> tuple[Self, Term]:
        self, sides = self._read(formula)
        if len(sides) == 2:
            build.common_shape(sides, "equal to")
            return self, build.relation("=", *sides)
        if len(sides) > 2 or sides[0].op is not Op.RELATION or sides[0].data == "and":
            raise StepError("one equation or one inequality is needed here")
        return self, sides[0]

    def _term(self, formula: Formula) -> Term:
        return self._expression(formula)[1]

    def _words(self, text: str, formulas: Iterable[Formula]) -> tuple[Self, Words]:
        parts: list[Term | Citation] = []
        for formula in formulas:
            if isinstance(formula, str) and formula.startswith("@"):
                parts.append(self._citation(formula[1:]))
                continue
            reader, sides = self._read(formula)
            self = self._with(typed=reader._state.typed)
            parts.append(sides[0] if len(sides) == 1 else build.relation("=", *sides))
        return self, Words.of(text, *parts)

    def _citation(self, label: str) -> Citation:
        return Citation(self[label].labels[-1])

    def _name(self, name: Formula, value: Term) -> Term:
        """A new symbol takes the shape of its value, and `f(x)` is a function."""
        term = self._term(name)
        if term.op is Op.MULTIPLY and isinstance(name, str) and name.rstrip().endswith(")"):
            term = build.call(*term.args)
        if term.op is Op.SYMBOL:
            return build.symbol(term.data, *term.args, shape=value.shape)
        if term.op is Op.CALL:
            return build.call(self._name(term.args[0], value), *term.args[1:])
        if term.op is not Op.PROBABILITY:
            raise StepError(f"{plain(term)} is not a name")
        return term

    def _named(self, name: Formula, value: Term) -> tuple[Self, Term]:
        """Unlike `_name`, this remembers the font."""
        typed = (*self._state.typed, name) if isinstance(name, str) else self._state.typed
        return self._with(typed=typed), self._name(name, value)

    def _append(self, row: Row) -> Self:
        return self._with(entries=(*self.entries, row), current=row)

    @property
    def _newest(self) -> Row:
        """Unlike `last`, this may be a definition made in passing."""
        return self.rows[-1] if self.rows else self.last

    def _amend(self, **changes: Any) -> Self:
        old = self._newest
        new = replace(old, **changes)
        entries = tuple(new if entry is old else entry for entry in self.entries)
        return self._with(entries=entries, current=new if self.last is old else self.last)
