"""What else the page may mean, so that a refuted row is right after all."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, permutations

from derive.judging.checks.attempts import sample
from derive.judging.checks.constants import is_parameter
from derive.judging.checks.outcomes import Holds, Open, Refuted
from derive.judging.checks.suppositions import Suppositions
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.indices import subscripts
from derive.maths.algebra.printing import latex, plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows.counterexamples import agreement
from derive.maths.numeric.compare import Agreement
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import Fact
from derive.reading.model import EditKind, Relation
from derive.reading.notation import conventions
from derive.reading.symbols.randomness import plain_name
from derive.text.results import Code

OTHER_READINGS_TRIED = 6
MOST_SYMBOLS_TO_TIE = 5
CONVERSIONS = tuple(map(Fraction, (100, 1000, 10**6, 10**9, 10**12, 60, 3600, 12, 24, 1024)))
HUNDRED = build.number(100)


@dataclass(frozen=True)
class Rival:
    """`feature` names it in the model. `comment` is the `derive:` comment that would state it."""

    feature: str
    code: Code
    unless: str
    comment: str = "ignore"

    def as_open(self, failure: Refuted) -> Open:
        return Open(self.code, f"it fails unless {self.unless}", source=failure.source)


_IN_WORDS = {
    Proposal.MENTION: Rival("not_a_claim", Code.AMBIGUOUS, "it is only quoted, as the prose hints"),
    Proposal.OTHER_ARITHMETIC: Rival(
        "not_a_claim", Code.AMBIGUOUS, "it is in the other arithmetic that the prose names"
    ),
    Proposal.STRUCTURE: Rival(
        "not_a_claim", Code.UNSUPPORTED, "its symbols are neither numbers nor matrices"
    ),
}


class Rivals:
    """`holds` confirms the link with other sides, and optionally other assumptions."""

    def __init__(self, suppositions: Suppositions, holds: Callable[..., Holds | None]) -> None:
        self.suppositions, self.holds = suppositions, holds
        self.link, self.whole, self.known = (
            suppositions.link,
            suppositions.whole,
            suppositions.known,
        )
        self.setting, self.says = suppositions.case.setting, suppositions.chain.evidence

    def suggested(self, failure: Refuted, holds_nowhere: bool) -> Iterator[Rival]:
        """Those that the page hints at, and that we cannot try."""
        says = self.says
        yield from (rival for proposal, rival in _IN_WORDS.items() if says.hints(proposal))
        if mean := self.suppositions.mean_of_nothing_random(failure):
            yield Rival(
                "hidden_dependence", Code.AMBIGUOUS, f"something in {plain(mean)} is random"
            )
        if pair := self.suppositions.taken_for_constant(failure):
            unless = f"the way that {plain(pair[0])} changes with {plain(pair[1])} explains it"
            yield Rival("hidden_dependence", Code.OUTSIDE_FACT, unless)
        if says.hints(Proposal.APPROXIMATION) and not failure.is_arithmetic:
            unless = "it is an approximation, which ≈ would show"
            yield Rival("called_approximate", Code.APPROXIMATION, unless)
        exact = failure.code is Code.NOT_EQUAL and not failure.allows_constant
        if exact and says.hints(Proposal.UP_TO_CONSTANT):
            yield Rival(
                "terms_dropped", Code.OUTSIDE_FACT, "it drops terms, which + const would show"
            )
        if self.link.relation is Relation.PROPORTIONAL and self._hides_its_parameters():
            yield Rival("terms_dropped", Code.AMBIGUOUS, "it is a likelihood in other variables")
        if failure.source and not failure.source.sound:
            unless = f"the fault is on line {failure.source.span.line}, which is unchecked"
            yield Rival("unchecked_source", Code.OUTSIDE_FACT, unless)
        for fact in failure.facts:
            yield from self._of_fact(fact)
        if says.hints(Proposal.CONDITION) and not (failure.is_arithmetic or holds_nowhere):
            unless = "a condition in the prose, which we could not read, explains it"
            feature = "condition_in_words" if failure.repair else "condition_and_no_repair"
            yield Rival(feature, Code.UNSTATED_CONDITION, unless)

    def tried(self, failure: Refuted) -> Iterator[Rival]:
        """Those under which the row has been confirmed."""
        left, right = self.link.left, self.link.right
        for description, first, second in islice(self.link.other_readings(), OTHER_READINGS_TRIED):
            if self.holds(replace(left, term=first), replace(right, term=second)):
                yield Rival("holds_otherwise", Code.AMBIGUOUS, f"it means {description}")
        for unit in map(build.symbol, "ij"):
            is_there = unit in self.whole.symbols - subscripts(self.whole)
            if is_there and self._holds_with({unit: build.IMAGINARY}):
                unless = f"{plain(unit)} is the imaginary unit"
                yield Rival("holds_otherwise", Code.AMBIGUOUS, unless, unless)
        if factor := self._unit_factor(failure):
            yield Rival("holds_otherwise", Code.AMBIGUOUS, f"its unit stands for a factor {factor}")
        square, known = self._supposing(Trait.POSITIVE_DEFINITE)
        if failure.repair is None and square and self.holds(left, right, known):
            verb = "are" if square[1:] else "is"
            stated = " and ".join(f"${latex(each)}$" for each in square)
            unless = f"{' and '.join(map(plain, square))} {verb} symmetric"
            yield Rival(
                "holds_otherwise", Code.UNSTATED_CONDITION, unless, f"{stated} {verb} symmetric"
            )
        if failure.repair is None or failure.repair.kind is EditKind.LETTER:
            pairs = permutations(_scalars(failure), 2)
            ties = ((own, build.subtract(build.ONE, other)) for own, other in pairs)
            yield from islice(_special_cases("if_complementary", failure, ties), 1)

    def special_case(self, failure: Refuted) -> Rival | None:
        """A simple hypothesis that would clear it, though nothing suggests one."""
        scalars = _scalars(failure)
        values = [(own, value) for value in (build.ONE, build.ZERO) for own in scalars]
        for rival in _special_cases("", failure, iter([*permutations(scalars, 2), *values])):
            return rival
        square, known = self._supposing(Trait.DIAGONAL)
        if len(square) != 2 or not failure.sides:
            return None
        points = sample(failure.sides, replace(self.setting, assumptions=known, budget=Budget()), 3)
        if {agreement(point, *failure.sides) for point in points} != {Agreement.EQUAL}:
            return None
        given = " = ".join(latex(build.multiply(*square[::way])) for way in (1, -1))
        unless = f"{plain(square[0])} and {plain(square[1])} commute"
        return Rival("", Code.UNSTATED_CONDITION, unless, f"verify given ${given}$")

    def _of_fact(self, fact: Fact) -> Iterator[Rival]:
        line = fact.span.line
        if fact in self.setting.distant:
            # Values and the letters of functions are reused far more than named formulas are.
            head = fact.left.args[0].data if fact.left.op is Op.CALL else None
            is_named = fact.is_formula and head not in conventions.FUNCTION_LETTERS
            feature = "distant_formula" if is_named else "distant_value"
            yield Rival(feature, Code.OUTSIDE_FACT, f"the letters of line {line} have been reused")
        if fact.chain and fact.left.op is Op.CALL and fact.left not in self.whole.walk():
            # What f(p) is "if p is prime" says nothing of f at another argument.
            arguments = {plain_name(symbol) for symbol in build.group(*fact.left.args[1:]).symbols}
            if any(e.subjects & arguments for e in fact.chain.evidence.only(Proposal.CONDITION)):
                unless = f"line {line} holds only under its condition in words"
                yield Rival("distant_value", Code.UNSTATED_CONDITION, unless)

    def _holds_with(self, values: dict[Term, Term]) -> bool:
        sides = self.link.left, self.link.right
        changed = (replace(s, term=s.term and build.substitute(s.term, values)) for s in sides)
        return self.holds(*changed) is not None

    def _supposing(self, trait: Trait) -> tuple[list[Term], Assumptions]:
        """The square matrices, but for those that the page calls arbitrary, given the trait."""
        square = [
            symbol
            for symbol in sorted(self.whole.symbols, key=repr)
            if symbol.shape and symbol.shape[0] == symbol.shape[1]
            if not any(self.known.holds(symbol, t) for t in (Trait.SYMMETRIC, Trait.REAL))
        ]
        added = {symbol.data: frozenset({trait}) for symbol in square}
        return square, replace(self.known, traits={**self.known.traits, **added})

    def _unit_factor(self, failure: Refuted) -> Fraction | None:
        left, right = self.link.left, self.link.right
        if self.link.converts or not (self.says.hints(Proposal.UNIT) and failure.is_arithmetic):
            return None
        if not right.term or (right.expanded.endswith("%") and HUNDRED not in self.whole.walk()):
            return None  # the sign is the factor, unless it is written out as well
        for factor in (each**way for each in CONVERSIONS for way in (1, -1)):
            term = build.multiply(build.number(factor), right.term)
            digit = right.last_digit and right.last_digit * factor
            scaled = build.number(right.term.data * factor) if right.term.op is Op.NUMBER else term
            if self.holds(left, replace(right, term=scaled, last_digit=digit)):
                return factor
        return None

    def _hides_its_parameters(self) -> bool:
        """`p(z)` is also how a likelihood is written, as a function of what it does not show."""
        subject = self.setting.subject
        if subject is None or any(is_parameter(symbol.data) for symbol in subject.symbols):
            return False
        if subject.op is Op.CALL:
            return len(subject.args) == 2 and subject.args[0].data in conventions.PROBABILITIES
        return subject.op is Op.PROBABILITY and not subject.args[1].args


def _scalars(failure: Refuted) -> list[Term]:
    """Those that a hypothesis could tie, the later letters first."""
    whole = build.group(*(failure.sides or ()))
    heads = {part.args[0] for part in whole.walk() if part.op is Op.CALL}
    found = [s for s in whole.symbols - subscripts(whole) - heads if not s.shape]
    is_plain = not whole.has(Op.DERIVATIVE, Op.SUM) and len(found) <= MOST_SYMBOLS_TO_TIE
    return sorted((s for s in found if is_plain and "#" not in s.data), key=repr, reverse=True)


def _special_cases(
    feature: str, failure: Refuted, ties: Iterator[tuple[Term, ...]]
) -> Iterator[Rival]:
    for own, value in ties if failure.point else ():
        assert failure.point and failure.sides
        left, right = (build.substitute(side, {own: value}) for side in failure.sides)
        if agreement(failure.point, left, right) is Agreement.EQUAL:
            unless, given = f"{plain(own)} = {plain(value)}", f"{latex(own)} = {latex(value)}"
            yield Rival(feature, Code.UNSTATED_CONDITION, unless, f"verify given ${given}$")
