"""The entries of a derivation, and the ways to add one that need no algebra."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

from derive.deriving.derivation.definitions import Definitions
from derive.deriving.derivation.entries import Entry, Row, RowKind, SectionTitle, Words, parts_of
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.formulas import Formula, fonts_in, merged, read_sides
from derive.deriving.derivation.naming import is_answer_for
from derive.deriving.derivation.proving import proved, within_domain
from derive.deriving.derivation.setting import Premises
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.printing import latex, plain
from derive.maths.algebra.terms import Op, Term


@dataclass(frozen=True)
class StepProblem:
    """What is being optimised. `target` is the variable of the last derivative, such as σ².

    Each constraint comes with its multiplier. `solutions` are the rows that give an unknown.
    """

    objective: Row | None = None
    target: Term | None = None
    constraints: tuple[tuple[Term, Term, Term], ...] = ()
    solutions: tuple[Row, ...] = ()


@dataclass(frozen=True)
class _State:
    """`answer` is the name that the current equation gives to its solution."""

    title: str
    declarations: tuple[str, ...]
    setting: Premises
    definitions: Definitions
    entries: tuple[Entry, ...] = ()
    current: Row | None = None
    problem: StepProblem = field(default_factory=StepProblem)
    answer: Term | None = None
    fonts: Mapping[str, str] = field(default_factory=dict)


class Record:
    """No method changes a derivation: each returns a longer one."""

    __slots__ = ("_state",)

    def __init__(
        self,
        title: str = "",
        assume: str | Iterable[str] | Assumptions = (),
        indices: Iterable[Formula] = (),
    ) -> None:
        """`assume` holds sentences such as "$s > 0$" or "$A$ is a symmetric matrix".

        `indices` are the letters that stand for any index in a definition.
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
        return self._state.setting.assumptions

    @property
    def fonts(self) -> Mapping[str, str]:
        """The command, such as `\\mathbf`, in which the author first set each letter."""
        return fonts_in(" ".join(self._state.declarations)) | dict(self._state.fonts)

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

    def start(
        self, formula: Formula, *, variable: Formula | None = None, name: Formula | None = None
    ) -> Self:
        """Begin with an equation, whose solutions every step keeps, or with an expression, whose
        value every step keeps. `name` defines a name for the expression.

        `variable` is what to solve for and to collect by.
        """
        self, sides = self._settled()._with(problem=StepProblem())._read(formula)
        if len(sides) > (2 if name is None else 1):
            raise StepError("start with one equation, or with one expression and its name")
        if sides[0].op is Op.RELATION:
            raise StepError("a derivation works on equations and expressions, not inequalities")
        kind = RowKind.PREMISE if len(sides) == 2 else RowKind.EXPRESSION
        if name is not None:
            kind, sides = RowKind.DEFINITION, (self._name(name, sides[0]), sides[0])
            self = self._with(definitions=self._state.definitions.adding(*sides))
        build.common_shape(sides, "equal to")
        self = self._append(self._row(kind, sides[0], sides[-1], Words.of("Start from")))
        return self if variable is None else self._in(variable)

    def define(self, name: Formula, value: Formula) -> Self:
        """Give a name to a value, for `substitute` to use."""
        self, sides = self._read(value)
        pair = self._name(name, _only(sides)), sides[0]
        self = self._with(definitions=self._state.definitions.adding(*pair))
        row = self._row(RowKind.DEFINITION, *pair, Words.of("Define"))
        return self._append(row)._with(current=self._state.current or row)

    def then(self, formula: Formula) -> Self:
        """State the next row yourself. A false one raises `FalseStep`, with a counterexample."""
        if isinstance(formula, str):
            formula = formula.strip().removeprefix("=")
        self, sides = self._read(formula)
        if self.last.is_equation:
            if len(sides) != 2:
                raise StepError("the row after an equation must be an equation")
            build.common_shape(sides, "equal to")
            old, new = build.group(self.last.left, self.last.right), build.group(*sides)
            for name in sorted(new.symbols - self.last.value(old).symbols - old.symbols, key=hash):
                for unknown in sorted(old.symbols - new.symbols, key=hash):
                    if is_answer_for(name, unknown) and not self.last.definitions.meaning(name):
                        bare = build.substitute(new, {name: unknown}).args
                        self = self._in(unknown)._step(bare[0], bare[1], Words.of("Equivalently"))
                        return self._calling_the_unknown(name)
            return self._step(sides[0], sides[1], Words.of("Equivalently"))
        if len(sides) > 1 and sides[0] in (self.last.left, self.last.right):
            sides = sides[1:]
        build.common_shape((self.last.right, _only(sides)), "equal to")
        return self._step(self.last.left, sides[0], Words.of("This simplifies to"))

    def resume(self, label: str) -> Self:
        """Go back to a labelled row, with the definitions that held there."""
        row = self[label]
        kind = RowKind.PREMISE if row.is_equation else RowKind.EQUAL
        again = replace(row, kind=kind, reason=Words.of("Return to"), where=(), labels=())
        return self._settled()._with(definitions=row.definitions)._append(again)

    def because(self, text: str, *formulas: Formula) -> Self:
        """Reword the reason for the newest row. Each formula fills a `{}` in the text."""
        return self._amend(reason=Words.of(text, *map(self._inline, formulas)))

    def label(self, label: str) -> Self:
        """Name the newest row, for `derivation[label]` and `resume`."""
        if any(label in row.labels for row in self.rows):
            raise StepError(f"a row is labelled {label!r} already")
        return self._amend(labels=(*self._newest.labels, label))

    def note(self, text: str, *formulas: Formula) -> Self:
        """Add a paragraph, which is not checked. Each formula fills a `{}` in the text."""
        return self._with(entries=(*self.entries, Words.of(text, *map(self._inline, formulas))))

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
        return self._with(setting=replace(self._state.setting, variable=term))

    def _read(self, formula: Formula) -> tuple[Self, tuple[Term, ...]]:
        known = parts_of(self.rows)
        names = (name for name, _ in self._state.definitions.pairs if name.op is Op.CALL)
        functions = [f"${latex(name.args[0])}$ is a function" for name in names if not name.shape]
        sides, found = read_sides(formula, [*self._state.declarations, *functions], known)
        if self._state.declarations and not isinstance(formula, str):
            declared = read_sides("0", self._state.declarations, build.group(*sides).symbols)[1]
            found = merged(found, declared)
        setting = replace(self._state.setting, assumptions=merged(self.assumptions, found))
        fonts = (fonts_in(formula) if isinstance(formula, str) else {}) | dict(self._state.fonts)
        return self._with(setting=setting, fonts=fonts), sides

    def _calling_the_unknown(self, name: Term) -> Self:
        """Rename the variable in the newest row, as μ becomes μ̂ once it is solved for."""
        row, setting = self.last, self._state.setting
        x = setting.unknown
        if name in row.value(build.group(row.left, row.right)).symbols or row.value(name) != name:
            raise StepError(f"{plain(name)} is in use already; choose another name")
        known = merged(self.assumptions, Assumptions({name: self.assumptions.stated(x)}))
        left, right, *provided = (
            build.substitute(term, {x: name}) for term in (row.left, row.right, *row.provided)
        )
        self = self._with(setting=Premises(known, name), answer=name)
        return self._amend(left=left, right=right, provided=tuple(provided))

    def _settled(self) -> Self:
        """On leaving a solved equation, keep its solution. One with a name defines that name."""
        row, state, x = self._state.current, self._state, self._state.setting.variable
        if row is None or not row.is_equation or row in state.problem.solutions:
            return self
        if x not in (row.left, *row.left.args[:1]) or x in row.right.symbols:
            return self
        if x != state.answer:
            solutions = (*state.problem.solutions, row)
            return self._with(problem=replace(state.problem, solutions=solutions))
        if build.PLUS_MINUS in row.right.walk():
            return self
        return self._with(definitions=state.definitions.adding(row.left, row.right), answer=None)

    def _term(self, formula: Formula) -> Term:
        return _only(self._read(formula)[1])

    def _inline(self, formula: Formula) -> Term:
        sides = self._read(formula)[1]
        return sides[0] if len(sides) == 1 else build.relation("=", *sides)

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

    def _row(self, kind: RowKind, left: Term, right: Term, reason: Words, **more: Any) -> Row:
        return Row(kind, left, right, reason, self._state.definitions, **more)

    def _append(self, row: Row) -> Self:
        return self._with(entries=(*self.entries, row), current=row)

    def _step(
        self,
        left: Term,
        right: Term,
        reason: Words,
        via: Sequence[Term] = (),
        admitted: Term | None = None,
        **more: Any,
    ) -> Self:
        kind = RowKind.EQUIVALENT if self.last.is_equation else RowKind.EQUAL
        proposed = self._row(kind, left, right, reason, **more)
        row = proved(self.last, proposed, self._state.setting, via)
        if admitted is not None:
            row = replace(row, right=admitted)
        row = within_domain(row, self._state.setting)
        if kind is RowKind.EQUAL:
            row = replace(row, definitions=row.definitions.restating(left, right))
        return self._with(definitions=row.definitions)._append(row)

    @property
    def _newest(self) -> Row:
        """Unlike `last`, this may be a definition made in passing."""
        return self.rows[-1] if self.rows else self.last

    def _amend(self, **changes: Any) -> Self:
        old = self._newest
        new = replace(old, **changes)
        entries = tuple(new if entry is old else entry for entry in self.entries)
        return self._with(entries=entries, current=new if self.last is old else self.last)


def _only(sides: tuple[Term, ...]) -> Term:
    if len(sides) != 1:
        raise StepError("an expression is needed here, not an equation")
    return sides[0]
