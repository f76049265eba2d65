"""Read the text of a claim and of its hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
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
from derive.maths.decide.hypotheses.rewording import (
    ORDERS,
    SIGN_TRAITS,
    changed,
    conjuncts,
    terms_of,
)
from derive.maths.decide.hypotheses.theory import Theory
from derive.reading.explicit import meanings, unsaid
from derive.reading.explicit.descriptions import FactReader
from derive.reading.explicit.drafting import ClaimDrafter
from derive.reading.explicit.facts import Facts, as_limits
from derive.reading.explicit.generality import generalised
from derive.reading.explicit.glossary import Glossary, commands_in
from derive.reading.explicit.letters import usage_of
from derive.reading.explicit.pieces import Formula, Piece, pieces_of
from derive.reading.explicit.rewordings import reworded, with_antecedent
from derive.reading.explicit.sentences import (
    Clause,
    Sentence,
    conclusion_in,
    directions_of,
    sentence_of,
    split,
    split_variables,
)
from derive.reading.explicit.shapes import shaper_for
from derive.reading.model import Edit
from derive.reading.notation import objects
from derive.reading.notation.runs import Expression
from derive.reading.notation.spelling import BOLD
from derive.reading.repair.edits import edits_of
from derive.reading.symbols.dimensions import is_anonymous
from derive.reading.symbols.shaping import Misfit
from derive.text.latex.errors import Unreadable
from derive.text.latex.macros import Macros
from derive.text.latex.tokens import tokenize
from derive.text.results import Code
from derive.text.source import Source

MOST_CHARACTERS = 20_000
MOST_GIVENS = 100
# A page may leave open how far a Σ reaches and the base of a log. A claim has the usual ones.
_SETTLED = ("sum", "log")


class UnreadableGiven(ValueError):
    """A hypothesis could not be read. `given` is its text."""

    def __init__(self, given: str, reason: str) -> None:
        super().__init__(f"the given “{given[:200]}” cannot be read: {reason}")
        self.given, self.reason = given, reason

    def __reduce__(self) -> tuple[type[UnreadableGiven], tuple[str, str]]:
        return UnreadableGiven, (self.given, self.reason)


class ShapeClash(Exception):
    """The claim adds, multiplies or equates arrays whose declared shapes do not fit."""


@dataclass(frozen=True)
class Side:
    """`edits` are its single changes, and `readings` the terms of its other readings."""

    written: Expression
    term: Term
    edits: Callable[[], Iterator[Edit]]
    readings: Callable[[], Iterator[tuple[str, Term]]]


@dataclass(frozen=True)
class Goal:
    """One relation sign as it is typed, or a whole `relation` that has no two sides."""

    given: tuple[Given, ...]
    sign: str = ""
    sides: tuple[Side, ...] = ()
    modulus: Term | None = None
    relation: Term | None = None
    variables: tuple[Term, ...] = ()  # those that a constant factor or term is free of


@dataclass(frozen=True)
class ExplicitClaim:
    """It holds if all its goals do. `guesses` say what was taken though it was not stated.

    `rivals` are the other meanings that some authors give to its words. The letters that are
    `possibly_complex`, such as roots, were read as real.
    """

    goals: tuple[Goal, ...]
    guesses: tuple[str, ...]
    rivals: tuple[str, ...] = ()
    possibly_complex: tuple[str, ...] = ()


@dataclass
class _Stated:
    """A sentence and what it says. Its `text` is None if it is part of the claim itself."""

    sentence: Sentence
    text: str | None
    facts: Facts = field(default_factory=Facts)
    limits: Facts = field(default_factory=Facts)
    variables: list[Term] = field(default_factory=list)


@contextmanager
def _naming(text: str | None) -> Iterator[None]:
    try:
        yield
    except (Unreadable, Misfit, build.ShapeError) as error:
        if text is not None:
            raise UnreadableGiven(text, str(error)) from None
        if isinstance(error, Misfit) and error.firm and error.stated and error.arrays:
            raise ShapeClash(str(error)) from None
        if isinstance(error, Unreadable):
            raise
        raise Unreadable(Code.UNSUPPORTED, str(error), 0, 0) from None


def read_claim(
    source: Source,
    given: Sequence[str],
    macros: str = "",
    known: Iterable[Term] = (),
    inherited: Sequence[Given] = (),
    *,
    rivals: bool = False,
) -> ExplicitClaim:
    """The `known` symbols keep their shapes, and the `inherited` givens hold beside the others.

    Raises `UnreadableGiven`, `Unreadable` for the claim itself, and `ShapeClash`.
    """
    commands, known = Macros(), list(known)
    typed = " ".join([source.text, *given])
    preamble, senses = commands_in(typed, rivals=rivals)
    commands.expand(tokenize(preamble + macros))
    if len(given) > MOST_GIVENS:
        raise UnreadableGiven(given[MOST_GIVENS], f"a claim may have {MOST_GIVENS} givens at most")
    parts: list[tuple[str, list[Piece]]] = []
    for text in given:
        with _naming(text):
            for part in _worded(_pieces(Source("<given>", text), commands)):
                parts.append((text, with_antecedent(part, [each for _, each in parts])))
    pieces, moving = split_variables(_pieces(source, commands))

    def parse(text: str) -> list[Sentence]:
        return [*map(sentence_of, _worded(_pieces(Source("<given>", text), commands)))]

    everything = (*pieces, *moving, *(piece for _, part in parts for piece in part))
    formulas = [piece for piece in everything if isinstance(piece, Formula)]
    glossary = Glossary(parse, formulas, (each.data for each in known), typed, rivals=rivals)

    def hypotheses(part: Sequence[Piece], text: str | None) -> list[_Stated]:
        with _naming(text):
            return [_Stated(each, text) for each in glossary.written_out(sentence_of(part))]

    stated = [each for text, part in parts for each in hypotheses(part, text)]
    read = []
    for premises, conclusion in directions_of(pieces):
        own = [h for each in premises for part in _worded(each) for h in hypotheses(part, None)]
        if worded := conclusion_in(conclusion):
            *texts, formula = glossary.conclusion(*worded)
            sentences = (
                s for text in texts for each in parse(text) for s in glossary.written_out(each)
            )
            own += [_Stated(each, None) for each in sentences]
            conclusion = _pieces(Source("<claim>", f"${formula}$"), commands)
        reader = _Reader(sentence_of(conclusion), [*map(replace, stated), *own], known, inherited)
        read.append(reader.read(moving))
        if worded and not all(_is_about(worded[0], goal) for goal in read[-1].goals):
            raise worded[2][0].unreadable(f"this word is read only of declared {worded[0]}")
    goals = tuple(goal for each in read for goal in each.goals)
    guesses = (*glossary.taken, *(guess for each in read for guess in each.guesses))
    senses += glossary.other_meanings
    return ExplicitClaim(
        goals, tuple(dict.fromkeys(guesses)), tuple(senses), glossary.possibly_complex
    )


def _is_about(kind: str, goal: Goal) -> bool:
    whole = goal.relation or build.relation("=", *(side.term for side in goal.sides))
    if kind == "arrays":
        return any(each.shape for each in whole.symbols) or whole.has(Op.MATRIX)
    if kind == "integers":
        theory = Theory(claim.Claim(whole, goal.given))
        letters = theory.written_out(whole).symbols - claim.STANDARD_FUNCTIONS
        return all(s.args or Trait.INTEGER in theory.traits_of(s) for s in letters)
    return True


def _worded(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """The sentences of a hypothesis, in the words of the grammar."""
    return [each for part in split(pieces, ";") for each in split(reworded(part), ";")]


def _pieces(source: Source, macros: Macros) -> list[Piece]:
    if len(source.text) > MOST_CHARACTERS:
        raise Unreadable(Code.OVER_LIMIT, f"it is over {MOST_CHARACTERS:,} characters long", 0, 0)
    return pieces_of(source, macros)


class _Reader:
    def __init__(
        self, goal: Sentence, stated: list[_Stated], known: list[Term], inherited: Sequence[Given]
    ) -> None:
        self.goal, self.known, self.inherited = goal, known, inherited
        ranges = [c for c in goal.ranges if c.description or c.relation]
        self.stated = [*stated, *([_Stated(Sentence(ranges), None)] if ranges else [])]
        self.usage = usage_of([goal], [each.sentence for each in self.stated], known)
        self.drafter = ClaimDrafter(self.usage)
        self.guesses: list[str] = []

    def read(self, moving: Sequence[Formula]) -> ExplicitClaim:
        for each in self.stated:
            with _naming(each.text):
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
        with _naming(None):
            shaped = [self.shaper.term(side) for row in rows for side in row]
        facts = [each.facts for each in self.stated]
        functions = [self.shaper.term(f) for each in facts for f in each.functions]
        self.meanings = meanings.Meanings(
            [*shaped, *(term for each in given for term in terms_of(each))],
            [*given, *self.inherited],
            functions,
            [self.shaper.term(f) for each in facts for f in each.totients],
        )
        whole = build.group(*map(self.meanings.of, shaped))
        given = self._completed(whole, [changed(g, self.meanings.of) for g in given], functions)
        with _naming(None):
            goals = [g for clause in self.goal.clauses for g in self._goals(clause, tuple(given))]
            variables = tuple(self._term(reader.term(each)) for each in moving)
        goals = [replace(goal, variables=variables) for goal in goals]
        return ExplicitClaim(tuple(goals), tuple(self.guesses))

    def _draft(self, stated: _Stated) -> None:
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

    def _typed(self, stated: _Stated) -> list[Given]:
        with _naming(stated.text):
            given = [self._shaped(each) for each in stated.facts.given]
            given += [g for subject, make in stated.facts.later for g in make(self._term(subject))]
            variables = tuple(dict.fromkeys(map(self._term, stated.variables)))
            where = tuple(t for each in stated.limits.given for t in as_limits(self._shaped(each)))
            if stated.sentence.here:
                return [Here(each) if isinstance(each, Term) else each for each in given]
            return [q for each in given for q in _quantified(each, variables, where)]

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
        done = [*(_on_its_support(each, done) for each in done), *self.inherited]
        done += self._monotone(done)
        constants = [self.shaper.term(c) for each in self.stated for c in each.facts.constants]
        chance = list(unsaid.by_chance(goal, done, constants))
        self.guesses += map(describe, chance)
        if self.meanings.is_partial:
            done += [Has(each, claim.Property.UNEXPLAINED) for each in self.meanings.formulas]
        return [*done, *chance, *unsaid.unexplained(goal, [*done, *chance], functions)]

    def _monotone(self, given: Sequence[Given]) -> list[Given]:
        """A function that has an inverse, and no formula, is drawn as one that rises or falls."""
        heads = {
            stated.args[0].args[0].data
            for each in given
            if isinstance(each, ForAll) and (stated := each.relation).data == "="
            if stated.args[0].op is Op.CALL
        }
        names = sorted(self.meanings.inverted - heads)
        return [Has(build.symbol(name), claim.Property.MONOTONE) for name in names]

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


def _on_its_support(given: Given, others: Sequence[Given]) -> Given:
    """A density that has one formula, on an interval, is 0 elsewhere."""
    if not isinstance(given, Distributed) or given.law.data not in claim.BY_FORMULA:
        return given
    density, *ends = given.law.args
    cases = [
        g
        for g in others
        if isinstance(g, ForAll) and g.relation.args[0].args[:1] == density.args[:1]
    ]
    for limit in (
        (part for each in cases[0].where for part in conjuncts(each)) if len(cases) == 1 else ()
    ):
        if limit.data in ORDERS and (variable := cases[0].variables[0]) in limit.args:
            at = limit.args.index(variable)
            is_upper, end = (limit.data in "<≤") == (at == 0), limit.args[1 - at]
            if given.law.data == claim.BY_MASS and limit.data in "<>":
                end = build.add(end, build.number(-1 if is_upper else 1))
            ends[is_upper] = end
    return replace(given, law=build.distribution(given.law.data, density, *ends))


def _quantified(
    given: Given, variables: tuple[Term, ...], where: tuple[Term, ...]
) -> Iterator[Given]:
    if not variables:
        yield given
    elif isinstance(given, ForAll):
        own = tuple(dict.fromkeys((*variables, *given.variables)))
        yield ForAll(own, given.relation, (*where, *given.where))
    elif isinstance(given, Term):
        yield ForAll(variables, given, where)
    elif isinstance(given, Has) and isinstance(given.subject, Term) and given.subject.op is Op.CALL:
        if given.trait in SIGN_TRAITS:
            yield from (ForAll(variables, each, where) for each in as_limits(given))
        else:
            yield Has(given.subject.args[0], given.trait)
    else:
        yield given
