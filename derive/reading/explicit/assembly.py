"""Turn the sentences of a claim into terms with shapes, and so into goals and givens."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import claim
from derive.maths.decide.claim import (
    DependsOn,
    Distributed,
    ForAll,
    Given,
    Has,
    Here,
    Independent,
    Tends,
    describe,
)
from derive.maths.decide.hypotheses.rewording import changed, conjuncts, terms_of
from derive.reading.explicit import meanings, unsaid
from derive.reading.explicit.claims import ExplicitClaim, Goal, ShapeClash, Side, naming
from derive.reading.explicit.descriptions import FactReader
from derive.reading.explicit.drafting import ClaimDrafter
from derive.reading.explicit.facts import Facts, Shape, as_limits
from derive.reading.explicit.generality import generalised, on_its_support, quantified
from derive.reading.explicit.letters import usage_of
from derive.reading.explicit.pieces import Formula
from derive.reading.explicit.sentences import Clause, Sentence
from derive.reading.explicit.shapes import shaper_for, sizes_stated_twice
from derive.reading.notation import objects
from derive.reading.notation.spelling import BOLD
from derive.reading.repair.edits import edits_of
from derive.reading.symbols.dimensions import is_anonymous
from derive.reading.symbols.shaping import Misfit
from derive.text.latex.errors import Unreadable
from derive.text.results import Code

# A page may leave open how far a Σ reaches and the base of a log. A claim has the usual ones.
_SETTLED = ("sum", "log")


@dataclass
class Stated:
    """A sentence and what it says. Its `text` is None if it is part of the claim itself."""

    sentence: Sentence
    text: str | None
    facts: Facts = field(default_factory=Facts)
    limits: Facts = field(default_factory=Facts)
    variables: list[Term] = field(default_factory=list)


class Assembly:
    def __init__(
        self, goal: Sentence, stated: list[Stated], known: list[Term], inherited: Sequence[Given]
    ) -> None:
        self.goal, self.known, self.inherited = goal, known, inherited
        ranges = [c for c in goal.ranges if c.description or c.relation]
        self.stated = [*stated, *([Stated(Sentence(ranges), None)] if ranges else [])]
        self.usage = usage_of([goal], [each.sentence for each in self.stated], known)
        self.drafter = ClaimDrafter(self.usage)
        self.guesses: list[str] = []

    def read(self, moving: Sequence[Formula]) -> ExplicitClaim:
        for each in self.stated:
            with naming(each.text):
                self._draft(each)
        for clause in self.goal.clauses or [Clause([], listed=True)]:
            if clause.description or (clause.subjects and not clause.divides) or clause.listed:
                message = "a claim has to be an equation, an inequality or a congruence"
                raise Unreadable(Code.UNSUPPORTED, message, 0, 0)
        reader = FactReader(self.drafter)
        formulas = [f for c in self.goal.clauses for f in (c.relation, *c.alternatives) if f]
        rows = [tuple(reader.term(f, at) for at in range(len(f.sides))) for f in formulas]
        said = [f for each in self.stated for f in (each.facts, each.limits)]
        self.shaper = shaper_for(rows, said, self.known, self.usage)
        given = [g for each in self.stated for g in self._typed(each)]
        given += [build.relation("=", *map(self._term, pair)) for pair in sizes_stated_twice(said)]
        with naming(None):
            shaped = [self.shaper.term(side) for row in rows for side in row]
        facts = [each.facts for each in self.stated]
        functions = [self.shaper.term(f) for each in facts for f in each.functions]
        clauses = (c for each in self.stated for c in each.sentence.clauses)
        written = [*formulas, *(each.relation for each in clauses if each.relation)]
        self.meanings = meanings.Meanings(
            [*shaped, *(term for each in given for term in terms_of(each))],
            [*given, *self.inherited],
            functions,
            [self.shaper.term(f) for each in facts for f in each.totients],
            has_partials=any(re.search(r"\\partial|∂", each.span.source.text) for each in written),
        )
        whole = build.group(*map(self.meanings.of, shaped))
        given = self._completed(whole, [changed(g, self.meanings.of) for g in given], functions)
        with naming(None):
            goals = [g for clause in self.goal.clauses for g in self._goals(clause, tuple(given))]
            variables = tuple(self._term(reader.term(each)) for each in moving)
        goals = [replace(goal, variables=variables) for goal in goals]
        return ExplicitClaim(tuple(goals), tuple(self.guesses))

    def _draft(self, stated: Stated) -> None:
        body, limits = FactReader(self.drafter), FactReader(self.drafter)
        for clause in stated.sentence.clauses:
            body.read(clause)
        body.read_cases(stated.sentence.cases)
        stated.variables = []
        for clause in stated.sentence.ranges:
            limits.read(clause)
            stated.variables += self._quantified(clause, limits, bool(stated.variables))
        stated.facts, stated.limits = body.facts, limits.facts

    @staticmethod
    def _quantified(clause: Clause, reader: FactReader, follows: bool) -> list[Term]:
        """The letters that one part of a "for all" introduces."""
        named = [*map(reader.term, clause.subjects)]
        formula = clause.relation
        if formula and not (
            follows and not named and not clause.listed and formula.signs[0] != r"\in"
        ):
            sides = [
                reader.term(formula, at)
                for at in range(1 if r"\in" in formula.signs else len(formula.sides))
            ]
            if formula.signs == [r"\ne"] or len(sides) > 3:
                named += [
                    side for side in sides[: 2 if len(sides) == 2 else -1] if side.op is Op.SYMBOL
                ]
            else:
                named += sides[1:2] if len(sides) == 3 or sides[0].op is Op.NUMBER else sides[:1]
        if not all(each.op is Op.SYMBOL for each in named):
            raise Unreadable(Code.SYNTAX, "“for all” has to be followed by letters", 0, 0)
        return named

    def _term(self, draft: Term) -> Term:
        term = self.shaper.term(draft)
        if objects.is_ordered(term):
            raise Unreadable(
                Code.UNSUPPORTED, "it has an operator that derive does not model", 0, 0
            )
        for part in conjuncts(term) if term.op is Op.RELATION else ():
            if part.data in ("=", "≠"):
                build.common_shape(part.args, "set equal to")
        return term

    def _typed(self, stated: Stated) -> list[Given]:
        with naming(stated.text):
            given = [self._shaped(each) for each in stated.facts.given]
            given += [g for subject, make in stated.facts.later for g in make(self._term(subject))]
            given += [each for shape in stated.facts.shapes for each in self._sized(shape)]
            variables = tuple(dict.fromkeys(map(self._term, stated.variables)))
            where = tuple(t for each in stated.limits.given for t in as_limits(self._shaped(each)))
            if stated.sentence.here:
                return [Here(each) if isinstance(each, Term) else each for each in given]
            return [q for each in given for q in quantified(each, variables, where)]

    def _sized(self, shape: Shape) -> Iterator[Term]:
        """A formula has its sizes from its parts, so any that are stated of it say more."""
        stated = [self._term(size) for size in shape.sizes if size != build.ONE]
        if stated and shape.subject.op not in (Op.SYMBOL, Op.CALL, Op.NUMBER):
            own = [size for size in self._term(shape.subject).shape or () if size != build.ONE]
            if len(own) != len(stated):
                raise Unreadable(Code.UNSUPPORTED, "its parts do not have such a shape", 0, 0)
            pairs = zip(own, stated, strict=True)
            yield from (build.relation("=", *pair) for pair in pairs if pair[0] != pair[1])

    def _shaped(self, given: Given) -> Given:
        def each(terms: Sequence[Term]) -> tuple[Term, ...]:
            return tuple(map(self._term, terms))

        match given:
            case Has(Term() as subject, trait):
                return Has(self._term(subject), trait)
            case Distributed(subject, law):
                return Distributed(*each((subject, law)))
            case Independent(subjects):
                return replace(given, subjects=each(subjects), conditions=each(given.conditions))
            case DependsOn(subject, variables):
                return DependsOn(self._term(subject), each(variables))
            case Tends(variable, point, side):
                return Tends(self._term(variable), self._term(point), side)
            case ForAll(variables, stated, where):
                return ForAll(each(variables), self._term(stated), each(where))
        return changed(given, self._term)

    def _completed(self, goal: Term, given: list[Given], functions: list[Term]) -> list[Given]:
        """With what the claim leaves unsaid, each of which is noted as a guess."""
        done: list[Given] = []
        for each in given:
            for part in conjuncts(each) if isinstance(each, Term) else (each,):
                done.append(generalised(part, goal, given) if isinstance(part, Term) else part)
                self.guesses += [describe(done[-1])] * (done[-1] is not part)
        done = [*(on_its_support(each, done) for each in done), *self.inherited]
        done += self._one_to_one(done)
        constants = [self.shaper.term(c) for each in self.stated for c in each.facts.constants]
        chance = list(unsaid.by_chance(goal, done, constants))
        self.guesses += map(describe, chance)
        if self.meanings.is_partial:
            done += [Has(each, claim.Property.UNEXPLAINED) for each in self.meanings.formulas]
        named = [self.shaper.term(n) for each in self.stated for n in each.facts.named]
        done = [*unsaid.with_free_sets(done), *unsaid.only_named(named, done)]
        return [*done, *chance, *unsaid.unexplained(goal, [*done, *chance], functions)]

    def _one_to_one(self, given: Sequence[Given]) -> list[Given]:
        """A function that has an inverse, and no formula, has to be drawn with one."""
        heads = {
            stated.args[0].args[0].data
            for each in given
            if isinstance(each, ForAll) and (stated := each.relation).data == "="
            if stated.args[0].op is Op.CALL
        }
        names = sorted(self.meanings.inverted - heads)
        return [Has(build.symbol(name), claim.Property.ONE_TO_ONE) for name in names]

    def _goals(self, clause: Clause, given: tuple[Given, ...]) -> Iterator[Goal]:
        reader, formula = FactReader(self.drafter), clause.relation
        if formula is None or clause.alternatives:
            reader.read(clause)
            for stated in reader.facts.given:
                assert isinstance(stated, Term)
                yield Goal(given, relation=self.meanings.of(self._term(stated)))
            return
        sides = [self._side(formula, at) for at in range(len(formula.sides))]
        written = formula.modulus
        modulus = self.meanings.of(self._term(reader.term(written))) if written else None
        for at, sign in enumerate(formula.signs):
            left, right = (side.term for side in sides[at : at + 2])
            if left.shape != right.shape and build.ZERO not in (left, right):
                self._check_shapes(left, right)
            yield Goal(given, sign, tuple(sides[at : at + 2]), modulus)

    def _check_shapes(self, left: Term, right: Term) -> None:
        """A derivative may be laid out either way."""
        if left.shape == build.transpose(right).shape and build.group(left, right).has(
            Op.DERIVATIVE
        ):
            return
        first, second = (build.describe_shape(side.shape) for side in (left, right))
        message = f"the left side is {first}, but the right side is {second}"
        declared = {key.name.removeprefix(BOLD) for key in self.shaper.reading.declared}
        whole = build.group(left, right)
        arrays = [symbol for symbol in whole.symbols if symbol.shape]
        is_plain = not whole.has(Op.FILLED, Op.IDENTITY, Op.MATRIX, Op.DERIVATIVE, Op.STACK)
        is_plain &= not any(is_anonymous(size) for symbol in arrays for size in symbol.shape or ())
        if arrays and is_plain and all(symbol.data in declared for symbol in arrays):
            raise ShapeClash(message)
        raise Unreadable(Code.UNSUPPORTED, message, 0, 0)

    def _side(self, formula: Formula, at: int) -> Side:
        written = formula.sides[at]
        tree = written.tree
        assert tree is not None
        drafter = self.drafter.branch()
        term = self.meanings.of(self._term(drafter.term(tree)))

        def readings() -> Iterator[tuple[str, Term]]:
            for choice, description in drafter.open.items():
                if isinstance(choice, tuple) and choice[0] in _SETTLED:
                    continue
                with suppress(Unreadable, Misfit):
                    other = self.shaper.branch().term(self.drafter.branch(choice).term(tree))
                    yield description, self.meanings.of(other)

        edits = partial(
            edits_of, written, formula.sides, self.drafter, self.shaper, self.meanings.of
        )
        return Side(written, term, edits, readings)
