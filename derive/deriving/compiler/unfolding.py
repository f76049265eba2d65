"""Writing out the names in a formula, each by the definition in force where it is used."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction

from derive.deriving.compiler.definitions import Definition
from derive.deriving.compiler.errors import CompileError
from derive.deriving.compiler.formula import arguments_of
from derive.deriving.compiler.scope import Ending, Scopes
from derive.maths.algebra import build
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.kernel.rewriting import Rule

LARGEST_TERM = 5000
_MOST_NESTED_CALLS = 50
_ENDLESS = "its definitions go round in a circle, or are too long to write out"

# A variable of a function, sum or derivative, with the definition that it overrides, if any.
Held = frozenset[tuple[Term, Definition | None]]


class Unfolding:
    """A row's names first become marks for their definitions, and only then values. So what one
    definition brings in is never taken for a name of the row that used it.

    `read` has the last word on each row's value.
    """

    def __init__(
        self, target: Definition, scopes: Scopes, read: Callable[[Definition, Term], Term]
    ) -> None:
        self.used: dict[Definition, Term] = {}
        self.endings: dict[Ending, None] = {}
        self._target = target
        self._scopes = scopes
        self._read = read
        self._marks: dict[Term, tuple[Definition, Rule]] = {}
        self._in_force: dict[Definition, list[Definition]] = {}
        self._done: dict[tuple[Definition, Term, Held], Term] = {}
        self._open: set[Definition] = set()
        self._numbers: dict[Term, Definition] = {}
        self.defaulted: list[Definition] = []

    @property
    def defaults(self) -> dict[Term, Fraction]:
        return {row.left: row.value().data for row in self.defaulted}

    def of(self, term: Term) -> Term:
        """A term of the target's row."""
        target = self._target
        return self._with_numbers(self._written_out(term, target, frozenset()))

    def part(self, row: Definition) -> Term:
        """The value that a definition was given."""
        names = {mark: own.left for mark, own in self._numbers.items()}
        return build.substitute(self.used[row], names)

    def _written_out(self, term: Term, row: Definition, held: Held) -> Term:
        if (row, term, held) not in self._done:
            if row in self._open:
                raise CompileError(_ENDLESS)
            self._open.add(row)
            inside = held | self._holding(arguments_of(row.left), row)
            marked = self._marked(term, row, inside)
            for ending in self._scopes.ended(row):
                if any(rule(marked) is not marked for rule in ending.definition.rules):
                    self.endings[ending] = None
            self._done[row, term, held] = self._filled(marked, row, inside)
            self._open.remove(row)
        return self._done[row, term, held]

    def _definitions(self, use: Definition) -> list[Definition]:
        if use not in self._in_force:
            self._in_force[use] = self._scopes.in_force(use, self._target)
        return self._in_force[use]

    def _definition(self, name: Term, use: Definition) -> Definition | None:
        rows = self._definitions(use)
        return next((row for row in rows if any(rule.fits(name) for rule in row.rules)), None)

    def _holding(self, variables: Iterable[Term], use: Definition) -> Held:
        return frozenset((each, self._definition(each, use)) for each in variables)

    def _is_held(self, name: Term, use: Definition, held: Held) -> bool:
        if all(name != variable for variable, _ in held):
            return False
        row = self._definition(name, use)
        return row is None or (name, row) in held or row.position > use.position

    def _marked(self, term: Term, use: Definition, held: Held) -> Term:
        rules = [
            self._marking(row, rule)
            for row in self._definitions(use)
            for rule in row.rules
            if not self._is_held(rule.pattern, use, held)
        ]
        for _ in range(_MOST_NESTED_CALLS):
            before = term
            for rule in rules:
                term = rule(term)
            if term == before:
                return term
        raise CompileError(_ENDLESS)

    def _marking(self, row: Definition, rule: Rule) -> Rule:
        head = build.symbol(f"#{row.position}:{rule.pattern.key:x}", shape=rule.pattern.shape)
        self._marks[head] = row, rule
        return Rule(rule.pattern, build.call(head, *_parameters(row, rule)), rule.variables)

    def _filled(self, term: Term, use: Definition, held: Held) -> Term:
        if not term.has(Op.CALL, Op.DERIVATIVE):
            return term
        if term.op is Op.DERIVATIVE:
            return self._derivative(term, use, held)
        if term.op in BINDERS:
            body = self._filled(term.args[0], use, held | self._holding([term.args[1]], use))
            limits = (self._filled(each, use, held) for each in term.args[2:])
            return build.rebuild(term, [body, term.args[1], *limits])
        args = [self._filled(each, use, held) for each in term.args]
        if term.op is not Op.CALL or args[0] not in self._marks:
            return build.rebuild(term, args)
        row, rule = self._marks[args[0]]
        row.value()
        if row.number is not None and not args[1:] and rule.pattern == row.left:
            self._numbers[args[0]] = row
            return args[0]
        self.used.setdefault(row, rule.result)
        value = self.used[row] = self._written_out(self._read(row, rule.result), row, held)
        value = build.substitute(value, dict(zip(_parameters(row, rule), args[1:], strict=True)))
        if value.size > LARGEST_TERM:
            raise CompileError(_ENDLESS)
        return value

    def _derivative(self, term: Term, use: Definition, held: Held) -> Term:
        """A variable with a definition is free until the derivative has been taken."""
        body, variable = term.args
        indices = {index for symbol in variable.symbols for index in symbol.args}
        symbols = sorted(variable.symbols - indices, key=repr)
        body = self._filled(body, use, held | self._holding(symbols, use))
        term = build.rebuild(term, [body, variable])
        for symbol in symbols:
            if (marked := self._marked(symbol, use, held)) != symbol:
                term = build.bind(Op.AT, term, symbol, self._filled(marked, use, held))
        return term

    def _with_numbers(self, term: Term) -> Term:
        """A symbol that the notes set to a number stays an argument, with that default. If it has
        other meanings in the formula, those that came earlier are written as numbers."""
        present = [mark for mark in self._numbers if mark in term.symbols]
        values: dict[Term, Term] = {}
        for mark in sorted(present, key=lambda mark: -self._numbers[mark].position):
            row = self._numbers[mark]
            if row not in self.defaulted and row.left not in {*term.symbols, *self.defaults}:
                self.defaulted.append(row)
            if row in self.defaulted:
                values[mark] = row.left
            else:
                values[mark] = self.used[row] = self._read(row, row.value())
        return _replaced(term, values)


def _parameters(row: Definition, rule: Rule) -> list[Term]:
    variables = {each for each in arguments_of(row.left) if each.op is Op.SYMBOL}
    return sorted(rule.variables | (variables if row.left.op is Op.CALL else set()), key=repr)


def _replaced(term: Term, values: dict[Term, Term]) -> Term:
    if term in values or term.symbols.isdisjoint(values):
        return values.get(term, term)
    return build.rebuild(term, [_replaced(each, values) for each in term.args])
