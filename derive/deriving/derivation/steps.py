"""Starting a chain, going back to one, and the gate that each further row passes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import dropwhile
from typing import Any, Self

from derive.deriving.derivation.domain import branches
from derive.deriving.derivation.entries import PLUS_CONSTANT, PROPORTIONAL, Row, RowKind, Words
from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.expanding import bottom_up
from derive.deriving.derivation.formulas import Formula, merged
from derive.deriving.derivation.grounds import Grounds
from derive.deriving.derivation.naming import is_answer_for
from derive.deriving.derivation.proving import proved, within_domain
from derive.deriving.derivation.record import Record, StepProblem
from derive.deriving.derivation.setting import Premises
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import times
from derive.maths.algebra.terms import Op, Term

Rule = Callable[[Term, Premises], Term]

_SIGNS = {"=": "=", "<": "<", ">": ">", "le": "≤", "ge": "≥", "≤": "≤", "≥": "≥"}
_SIGNS |= dict.fromkeys(("propto", "∝"), PROPORTIONAL)
_OPENING_SIGN = re.compile(r"\s*(?:([=<>≤≥∝])|\\(le|ge|propto)q?(?![a-z]))")
_WITH_BODIES = (Op.SUM, Op.PRODUCT, Op.INTEGRAL, Op.EXPECTATION, Op.OPTIMUM, Op.FUNCTION)


class Steps(Record):
    __slots__ = ()

    def start(
        self, formula: Formula, *, variable: Formula | None = None, name: Formula | None = None
    ) -> Self:
        """Begin with an equation or an inequality, whose solutions every step keeps, or with an
        expression, whose value the steps keep or bound. `name` defines a name for the expression.

        `variable` is what to solve for and to collect by.
        """
        self, sides = self._settled()._with(problem=StepProblem())._read(formula)
        if len(sides) > 1 or sides[0].op is Op.RELATION:
            if name is not None:
                raise StepError("only an expression can have a name")
            self, relation = self._relation(formula)
            left, right = relation.args
            row = self._row(RowKind.PREMISE, left, right, "start from", sign=relation.data)
        elif name is None:
            row = self._row(RowKind.EXPRESSION, sides[0], sides[0], "")
        else:
            self, short = self._named(name, sides[0])
            self = self._defining(short, sides[0])
            row = self._row(RowKind.DEFINITION, short, sides[0], "define")
        self = self._append(row)
        return self if variable is None else self._in(variable)

    def define(self, name: Formula, value: Formula) -> Self:
        """Give a name to a value, for `substitute` to use."""
        self, meaning = self._expression(value)
        self, short = self._named(name, meaning)
        self = self._defining(short, meaning)
        row = self._row(RowKind.DEFINITION, short, meaning, "define")
        return self._append(row)._with(current=self._state.current or row)

    def then(self, formula: Formula, *, using: str | Iterable[str] = ()) -> Self:
        """State the next row yourself. A false one raises `FalseStep`, with a counterexample.

        After an expression it may open with `\\le`, `\\ge`, `<`, `>` or `\\propto`, or end in
        `+ \\text{const}`. It may rest on the labelled rows that it is `using`.
        """
        facts, reason = self._cited(using)
        if self.last.is_equation:
            return self._next_relation(formula, reason, facts)
        step = "="
        if isinstance(formula, str) and (found := _OPENING_SIGN.match(formula)):
            step, formula = _SIGNS[found[1] or found[2]], formula[found.end() :]
        self, sides = self._read(formula)
        if sides[0].op is Op.RELATION and sides[0].data in _SIGNS.values():
            step, sides = sides[0].data, sides[0].args
        if len(sides) > 1 and sides[0] in (self.last.left, self.last.right):
            sides = sides[1:]
        if len(sides) > 1:
            raise StepError(
                "the last row is an expression, so the next is one too; start() an equation"
            )
        right = sides[0]
        if right.op is Op.ADD and build.UNNAMED_CONSTANT in right.args:
            kept = (part for part in right.args if part != build.UNNAMED_CONSTANT)
            step, right = PLUS_CONSTANT, build.add(*kept)
        build.common_shape((self.last.right, right), "equal to")
        return self._step(self.last.left, right, reason, step=step, facts=facts)

    def therefore(self, formula: Formula, *, using: str | Iterable[str] = ()) -> Self:
        """State an equation or an inequality that follows from the last row, but may say less."""
        facts, reason = self._cited(using)
        self, relation = self._relation(formula)
        before, (left, right) = self.last, relation.args
        if before.sign in (PROPORTIONAL, PLUS_CONSTANT):
            raise StepError("the last row holds only up to a constant, so no equation follows")
        row = self._row(RowKind.CONSEQUENCE, left, right, reason, sign=relation.data)
        return self._append(self._explained(proved(before, row, self._grounds(facts)), before))

    def resume(self, label: str) -> Self:
        """Go back to a labelled row, with the definitions that held there."""
        row = self[label]
        kind = RowKind.PREMISE if row.is_equation else RowKind.EQUAL
        kind = RowKind.EXPRESSION if row.kind is RowKind.EXPRESSION else kind
        reason = Words.of("return to {}", self._citation(label))
        again = replace(row, kind=kind, reason=reason, step=row.sign, recalled=True, boxed=False)
        again = replace(again, where=(), labels=(), provided=(), pivotal=False, tested=False)
        again = replace(again, supposing=Words())
        known = replace(row.definitions, constraints=self._state.definitions.constraints)
        return self._settled()._with(definitions=known)._append(again)

    def _cited(self, using: str | Iterable[str]) -> tuple[tuple[Term, ...], Words]:
        """What the labelled rows say, and a reason that cites them."""
        labels = [using] if isinstance(using, str) else list(using)
        for label in labels:
            if self[label].sign in (PROPORTIONAL, PLUS_CONSTANT):
                raise StepError(f"the row {label!r} holds only up to a constant")
            if self[label].definitions.supposed - self._state.definitions.supposed:
                raise StepError(f"the row {label!r} holds only in a special case that has ended")
        cited = Words.listing([self._citation(label) for label in labels])
        return tuple(self[label].relation for label in labels), cited and Words.of("by ") + cited

    def _next_relation(self, formula: Formula, reason: Words, facts: Sequence[Term]) -> Self:
        self, sides = self._read(formula)
        if len(sides) == 1 and sides[0].op is not Op.RELATION:
            raise StepError("the row after an equation must be an equation")
        self, relation = self._relation(formula)
        row, (left, right) = self.last, relation.args
        if build.common_shape((row.left, row.right)) and not build.common_shape(relation.args):
            return self.therefore(relation)
        old, new = build.group(row.left, row.right), build.group(left, right)
        for name in sorted(new.symbols - row.value(old).symbols - old.symbols, key=hash):
            for unknown in sorted(old.symbols - new.symbols, key=hash):
                if is_answer_for(name, unknown) and not row.definitions.meaning(name):
                    bare = build.substitute(new, {name: unknown}).args
                    self = self._in(unknown)._step(bare[0], bare[1], reason, facts=facts)
                    return self._calling_the_unknown(name)
        return self._step(left, right, reason, step=relation.data, facts=facts)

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
        self = self._with(assumed=Premises(known, name), answer=name)
        return self._amend(left=left, right=right, provided=tuple(provided))

    def _settled(self) -> Self:
        """On leaving a solved equation, keep its solution. One with a name defines that name."""
        row, state, x = self._state.current, self._state, self._state.setting.variable
        if row is None or not row.is_equation or row.sign != "=" or row in state.solved:
            return self
        if x not in (row.left, *row.left.args[:1]) or x in row.right.symbols:
            return self
        self = self._with(solved=(*state.solved, row))
        if x != state.answer:
            solutions = (*state.problem.solutions, row)
            return self._with(problem=replace(state.problem, solutions=solutions))
        if len(branches(row.right)) > 1:
            return self
        return self._with(definitions=state.definitions.adding(row.left, row.right), answer=None)

    def _row(self, kind: RowKind, left: Term, right: Term, reason: str | Words, **more: Any) -> Row:
        words = Words.of(reason) if isinstance(reason, str) else reason
        return Row(kind, left, right, words, self._state.definitions, **more)

    @property
    def _facts(self) -> tuple[Term, ...]:
        """The relations that hold in every step from here on."""
        return (*self.assumed_equations, *self._state.definitions.constraints)

    def _grounds(self, facts: Sequence[Term] = ()) -> Grounds:
        return Grounds(
            self._state.setting,
            self._state.definitions,
            tuple(dict.fromkeys((*facts, *self._facts))),
        )

    def _proposed(
        self, left: Term, right: Term, reason: str | Words, step: str | None, **more: Any
    ) -> Row:
        """The next row. `step` is its sign, which for an equation is by default the last row's."""
        before = self.last
        if before.is_equation:
            if before.sign == PROPORTIONAL:
                raise StepError("the last row gives only a direction; start() from it to go on")
            return self._row(
                RowKind.EQUIVALENT, left, right, reason, sign=step or before.sign, **more
            )
        step, varying = step or "=", before.varying
        if step in (PROPORTIONAL, PLUS_CONSTANT) and not right.shape:
            varying = self._state.setting.variable
            if before.varying not in (None, varying):
                raise StepError(f"this chain holds up to a constant in {plain(before.varying)}")
        kind = RowKind.EQUAL if step == "=" else RowKind.RELATED
        sign = _joined(before.sign, step)
        return self._row(kind, left, right, reason, sign=sign, step=step, varying=varying, **more)

    def _step(
        self,
        left: Term,
        right: Term,
        reason: str | Words,
        *,
        step: str | None = None,
        via: Sequence[Term] = (),
        facts: Sequence[Term] = (),
        admitted: Term | None = None,
        **more: Any,
    ) -> Self:
        """`admitted` are those of the roots on the right that lie in the domain."""
        proposed = self._proposed(left, right, reason, step, **more)
        row = proved(self.last, proposed, self._grounds(facts), via)
        row = within_domain(replace(row, right=admitted or row.right), self._state.setting)
        if row.sign == "=" and not row.is_equation and not row.rests_on:
            row = replace(row, definitions=row.definitions.restating(left, right))
        return self._with(definitions=row.definitions)._append(self._explained(row, self.last))

    def _explained(self, row: Row, before: Row) -> Row:
        """A stated row that needed an assumed equation says so."""
        used = [fact for fact in row.rests_on if fact not in before.rests_on]
        if standing := tuple(fact for fact in self._facts if fact in used):
            self._grounds(standing).require_consistent()
        if row.reason or not used:
            return row
        return replace(row, reason=Words.of("since ") + Words.listing(used))

    def _rewrite(self, rule: Rule, reason: str | Words, **more: Any) -> Self:
        """On an equation a rewriting acts on both sides. One that changes nothing adds no row."""
        row, setting = self.last, self._state.setting
        left = rule(row.left, setting) if row.is_equation else row.left
        right = rule(row.right, setting)
        if (left, right) == (row.left, row.right):
            return self
        left, right = (
            bottom_up(left, _sign_first) if row.is_equation else left,
            bottom_up(right, _sign_first),
        )
        return self._step(left, right, reason, **more)

    def _naming(self, name: Term, value: Term) -> Self:
        row = self.last
        if name in row.value(build.group(row.left, row.right)).walk():
            raise StepError(f"{plain(name)} is in use already; choose another name")
        return self._defining(name, value)

    def _defining(self, name: Term, value: Term) -> Self:
        known, setting = self._state.definitions.adding(name, value), self._state.setting
        if name.op is Op.SYMBOL and value.shape is None and setting.sign(value) == 1:
            known = replace(known, traits=(*known.traits, (name, Trait.POSITIVE)))
        elif name.op is Op.SYMBOL and value.shape and setting.equal(value, build.transpose(value)):
            known = replace(known, traits=(*known.traits, (name, Trait.SYMMETRIC)))
        return self._with(definitions=known)

    @property
    def _variable(self) -> Term:
        return self._state.setting.unknown

    @property
    def _equation(self) -> tuple[Term, Term]:
        if not self.last.is_equation:
            raise StepError("this operation needs an equation, and the last row is an expression")
        return self.last.left, self.last.right

    @property
    def _value(self) -> Term:
        if self.last.is_equation:
            raise StepError("this operation needs an expression, and the last row is an equation")
        return self.last.right


def reaching_inside(rule: Rule) -> Rule:
    """The rule on the whole term or, if that changes nothing, under its sums and functions."""

    def applied(term: Term, setting: Premises) -> Term:
        if plain(result := rule(term, setting)) != plain(term):
            return result
        return inside(term, setting)

    def inside(term: Term, setting: Premises) -> Term:
        if term.op in _WITH_BODIES:
            return build.rebuild(term, [applied(term.args[0], setting), *term.args[1:]])
        if term.op in (Op.ADD, Op.MULTIPLY, Op.DIVIDE):
            parts = [
                (applied if part.op is Op.ADD else inside)(part, setting) for part in term.args
            ]
            return build.rebuild(term, parts)
        return term

    return applied


def _sign_first(term: Term) -> Term:
    """−B C for B (−1) C, which a substitution leaves."""
    inside = term.op is Op.MULTIPLY and build.MINUS_ONE in dropwhile(lambda x: x.number, term.args)
    return times(*term.args) if inside else term


def _joined(first: str, second: str) -> str:
    """How a stands to c, if it stands to b by the first sign, and b to c by the second."""
    signs = {first, second} - {"="}
    for strict, weak in ("<≤", ">≥"):
        if signs == {strict, weak}:
            return strict
    if len(signs) > 1:
        raise StepError(f"a chain cannot go on with {second} after {first}")
    return signs.pop() if signs else "="
