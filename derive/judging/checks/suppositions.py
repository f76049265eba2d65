"""What a reading takes for granted, and what else the page may mean.

Each rival here is a hypothesis under which a refuted row is true. One that can be stated is
checked. One that cannot stays open, and only for the kinds of failure that it could explain.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from derive.judging.checks.constants import is_parameter
from derive.judging.checks.identities import Identity
from derive.judging.checks.identity_faults import Diagnosis
from derive.judging.checks.obligations import Case
from derive.judging.checks.outcomes import Holds, Open, Outcome, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.expectations import random_symbols
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import is_infinite
from derive.maths.algebra.terms import Op, Term
from derive.maths.kernel.rewriting import head
from derive.reading.candidates.roles import Rank
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import Fact, is_quantity
from derive.reading.facts.search import subscripts
from derive.reading.model import EditKind, Relation
from derive.reading.notation import conventions
from derive.reading.repair.search import ARITHMETIC
from derive.reading.symbols.randomness import plain_name
from derive.text.results import Code

OTHER_READINGS_TRIED = 6
LONG_ROW, LONG_FORMULA = 12, 7
CONVERSIONS = tuple(map(Fraction, (100, 1000, 10**6, 10**9, 10**12, 60, 3600, 12, 24, 1024)))
HUNDRED = build.number(100)
_NO_CLAIM = {
    Proposal.MENTION: "it fails, and the prose seems to say so; if it does, exempt the row",
    Proposal.OTHER_ARITHMETIC: "it fails for real numbers, but the prose names another arithmetic",
}


class Suppositions:
    """`holds` confirms the link with other sides, and optionally other assumptions.

    `previous_held` says that the row before held.
    """

    def __init__(self, case: Case, previous_held: bool, holds: Callable[..., Holds | None]) -> None:
        self.case, self.previous_held, self.holds = case, previous_held, holds
        self.link, self.chain, self.known = case.link, case.chain, case.chain.assumptions
        self.whole = build.group(*(s.term for s in (case.link.left, case.link.right) if s.term))

    def unstated(self, held: Holds) -> Open | None:
        """What a confirmation rests on, though the page does not say it."""
        if foreign := self._foreign() or self._denied(held):
            return foreign
        if (mean := self._mean_of_nothing_random(held)) and mean.has(Op.CALL):
            return _not_random(mean)
        if self.chain.evidence.hints(Proposal.GENERAL) and self._leans_on_an_example(held):
            message = "it holds for the values or sizes given earlier, but is stated for any"
            return Open(Code.UNSTATED_CONDITION, f"{message}; give its symbols a range")
        if value := self._idle_value(held):
            message = f"it holds only with the value of line {value.span.line}, which it ignores"
            return Open(Code.OUTSIDE_FACT, f"{message}; cite that line if it is meant")
        if any(map(_computes_with_infinity, self.whole.args)):
            return Open(Code.UNSUPPORTED, "arithmetic on ∞ is not checked; write it as a limit")
        if tall := self._inverted_though_tall():
            message = f"it holds only if {plain(tall)} is square and invertible; say so if it is"
            return Open(Code.UNSTATED_CONDITION, message)
        for fact in held.facts:
            if fact.refuted and not is_quantity(fact.left):
                message = f"it holds only by line {fact.span.line}, which is wrong; mend that first"
                return Open(Code.OUTSIDE_FACT, message)
        return self._taken_for_constant(held)

    def rescued(self, held: Holds) -> Refuted | None:
        """The failure of a row that is one sign from an identity, and holds only by some value."""
        setting, link = self.case.setting, self.link
        stray = [
            fact
            for fact in held.facts
            if not (fact.always_true or fact.chain is None)
            if not fact.is_formula or fact in setting.distant
            if fact not in setting.cited and fact not in setting.pending
        ]
        if not stray or held.code is not Code.IDENTITY or link.relation is not Relation.EQUAL:
            return None
        left, right = self.case.terms
        if not left.symbols or left.symbols != right.symbols or left.shape != right.shape:
            return None
        bare = replace(setting, facts=(), cited=(), pending=())
        return Diagnosis(Identity(link.left, link.right, bare)).mended_by_a_sign()

    def rivals(self, refuted: Refuted, rank: Rank) -> Iterator[tuple[int, Open]]:
        """Each with its rank. `rank` is that of the reading that was refuted."""
        evidence = self.chain.evidence
        if mean := self._mean_of_nothing_random(refuted):
            yield Rank.SHOWN, _not_random(mean)
        if (
            foreign := self._foreign()
            or self._by_imaginary_unit()
            or self._in_another_unit(refuted)
        ):
            yield Rank.SHOWN, foreign
        if constant := self._taken_for_constant(refuted):
            yield Rank.SHOWN, constant
        for proposal, message in _NO_CLAIM.items():
            if evidence.hints(proposal):
                yield Rank.SHOWN, Open(Code.AMBIGUOUS, message)
        if evidence.hints(Proposal.APPROXIMATION) and not refuted.is_arithmetic:
            message = "it is not exact, and the prose speaks of an approximation; write ≈"
            yield rank, Open(Code.APPROXIMATION, message)
        exact = refuted.code is Code.NOT_EQUAL and not refuted.allows_constant
        if exact and evidence.hints(Proposal.UP_TO_CONSTANT):
            message = "the prose drops terms, and we could not tell which; write + const"
            yield rank, Open(Code.OUTSIDE_FACT, message)
        if self.link.relation is Relation.PROPORTIONAL and self._hides_its_parameters():
            message = "it is not proportional as a density; if it is a likelihood, say in what"
            yield rank, Open(Code.AMBIGUOUS, message)
        if refuted.source and not refuted.source.sound:
            message = (
                f"it disagrees with line {refuted.source.span.line}, which is itself unchecked"
            )
            yield rank + 1, Open(Code.OUTSIDE_FACT, f"{message}; check that one first")
        for fact in filter(self.case.setting.distant.__contains__, refuted.facts):
            if self._is_borne_out(fact, refuted):
                continue
            # Values and the letters of functions are reused far more than named formulas are.
            named = fact.is_formula and fact.left.op is Op.SYMBOL
            message = f"it disagrees with line {fact.span.line}, whose letters may have been reused"
            advice = "cite that line if it is meant"
            yield rank + 1 if named else Rank.SHOWN, Open(Code.OUTSIDE_FACT, f"{message}; {advice}")
        for fact in filter(self._is_used_outside_its_case, refuted.facts):
            message = f"it disagrees with line {fact.span.line}, which has a condition in words"
            yield Rank.SHOWN, Open(Code.UNSTATED_CONDITION, f"{message}; state it as a formula")
        for description, left, right in islice(self.link.other_readings(), OTHER_READINGS_TRIED):
            if self.holds(replace(self.link.left, term=left), replace(self.link.right, term=right)):
                message = f"it holds only if {description}; say which is meant"
                yield Rank.SHOWN, Open(Code.AMBIGUOUS, message)
        if refuted.repair is None and (symmetric := self._by_symmetry()):
            yield Rank.SHOWN, symmetric
        if evidence.hints(Proposal.CONDITION) and self._special_case_may_explain(refuted):
            message = "it fails in general, but the prose sets a condition that we could not read"
            yield rank + 1, Open(Code.UNSTATED_CONDITION, f"{message}; state it as a formula")

    def _is_used_outside_its_case(self, fact: Fact) -> bool:
        """What f(p) is "if p is prime" says nothing of f at another argument."""
        if fact.chain is None or fact.left.op is not Op.CALL or fact.left in self.whole.walk():
            return False
        arguments = {plain_name(symbol) for symbol in build.group(*fact.left.args[1:]).symbols}
        conditions = fact.chain.evidence.only(Proposal.CONDITION)
        return any(condition.subjects & arguments for condition in conditions)

    def _is_borne_out(self, fact: Fact, refuted: Refuted) -> bool:
        """A long row is not one slip from following from a formula by chance."""
        mend, left = refuted.repair, self.link.left.term
        if not (mend and mend.telling and fact.is_formula and left and self.link.right.term):
            return False
        if fact.left.op is Op.CALL and fact.left.args[0].data in conventions.FUNCTION_LETTERS:
            return False  # every example has an f of its own
        is_long = self.link.right.term.size >= LONG_ROW and fact.right.size >= LONG_FORMULA
        is_very_long = min(self.link.right.term.size, fact.right.size) >= 2 * LONG_ROW
        return is_long and (head(left) != head(fact.left) or is_very_long)

    def _foreign(self) -> Open | None:
        """We reason about numbers, which says nothing of a structure that we do not model."""
        if self.chain.evidence.hints(Proposal.STRUCTURE):
            message = "its symbols are not numbers or matrices, so it is not read"
            return Open(Code.UNSUPPORTED, message)
        return None

    def _by_imaginary_unit(self) -> Open | None:
        sides = self.link.left, self.link.right
        for unit in map(build.symbol, "ij"):
            if unit in self.whole.symbols - subscripts(self.whole):
                terms = (
                    side.term and build.substitute(side.term, {unit: build.IMAGINARY})
                    for side in sides
                )
                if self.holds(
                    *(replace(side, term=term) for side, term in zip(sides, terms, strict=True))
                ):
                    message = f"it holds only if {plain(unit)} is the imaginary unit; say so"
                    return Open(Code.AMBIGUOUS, message)
        return None

    def _idle_value(self, held: Holds) -> Fact | None:
        """An `x = c` that makes the row match a distant formula, though the row keeps both."""
        right = self.link.right.term
        if right is None or self.case.setting.distant.isdisjoint(held.facts):
            return None
        ties = (f for f in held.facts if f.is_special_case and f not in self.case.setting.cited)
        return next((f for f in ties if {f.left, f.right} <= right.symbols), None)

    def _leans_on_an_example(self, held: Holds) -> bool:
        sizes = [symbol.shape for symbol in self.whole.symbols if symbol.shape]
        fixed = any(not build.group(*shape).symbols for shape in sizes)
        values = any(not fact.right.symbols and fact.left.op is Op.SYMBOL for fact in held.facts)
        return values or (fixed and not self.whole.has(Op.MATRIX))

    def _denied(self, held: Holds) -> Open | None:
        """A range that the proof needs, of symbols that the page lets be any real number."""
        for needed in held.theorem.assumed if held.theorem else ():
            if needed.symbols and all(Trait.REAL in self.known.stated(s) for s in needed.symbols):
                message = f"it needs {plain(needed)}, but the page lets its symbols be any reals"
                return Open(Code.UNSTATED_CONDITION, f"{message}; narrow the range")
        return None

    def _in_another_unit(self, refuted: Refuted) -> Open | None:
        """Checked: the numbers must differ by a factor that converts units."""
        left, right = self.link.left, self.link.right
        if self.link.converts:
            return None
        if not (self.chain.evidence.hints(Proposal.UNIT) and refuted.is_arithmetic and right.term):
            return None
        if right.expanded.endswith("%") and HUNDRED not in self.whole.walk():
            return None  # the sign is the factor, unless it is written out as well
        for factor in (each**way for each in CONVERSIONS for way in (1, -1)):
            term = build.multiply(build.number(factor), right.term)
            digit = right.last_digit and right.last_digit * factor
            scaled = build.number(right.term.data * factor) if right.term.op is Op.NUMBER else term
            if self.holds(left, replace(right, term=scaled, last_digit=digit)):
                return Open(Code.AMBIGUOUS, f"it holds if its unit stands for a factor {factor}")
        return None

    def _hides_its_parameters(self) -> bool:
        """`p(z)` is also how a likelihood is written, as a function of what it does not show."""
        subject = self.case.setting.subject
        if subject is None or any(is_parameter(symbol.data) for symbol in subject.symbols):
            return False
        if subject.op is Op.CALL:
            return len(subject.args) == 2 and subject.args[0].data in conventions.PROBABILITIES
        return subject.op is Op.PROBABILITY and not subject.args[1].args

    def _taken_for_constant(self, outcome: Outcome) -> Open | None:
        """A symbol that an integral or limit would move outside, though it changes."""
        replaced = {fact.left for fact in outcome.facts}
        for part in self.whole.walk() if self.known.dependences else ():
            inside = part.args[0].symbols - replaced if part.op in (Op.INTEGRAL, Op.LIMIT) else ()
            for symbol in sorted(inside, key=repr):
                if (symbol.data, part.args[1].data) in self.known.dependences:
                    message = f"{plain(symbol)} changes with {plain(part.args[1])}"
                    advice = "and no equation says how; give its formula"
                    return Open(Code.OUTSIDE_FACT, f"{message}, {advice}")
        return None

    def _inverted_though_tall(self) -> Term | None:
        """The X of a step from (XᵀX)⁻¹ to X⁻¹. Nobody writes the first of a square matrix."""
        parts = self.whole.walk() if self.whole.has(Op.TRANSPOSE) else ()
        inverted = {p.args[0] for p in parts if p.op is Op.POWER and p.args[1] == build.MINUS_ONE}
        for matrix in sorted(inverted, key=repr):
            unsized = matrix.op is Op.SYMBOL and matrix.shape and "#" in repr(matrix.shape)
            if unsized and build.multiply(build.transpose(matrix), matrix) in inverted:
                return None if self.known.holds(matrix, Trait.INVERTIBLE) else matrix
        return None

    def _by_symmetry(self) -> Open | None:
        """Tried for the square matrices of the step, except those that the page calls arbitrary."""
        square = [
            symbol
            for symbol in sorted(self.whole.symbols, key=repr)
            if symbol.shape and symbol.shape[0] == symbol.shape[1]
            if not any(self.known.holds(symbol, t) for t in (Trait.SYMMETRIC, Trait.REAL))
        ]
        added = {symbol.data: frozenset({Trait.POSITIVE_DEFINITE}) for symbol in square}
        known = replace(self.known, traits={**self.known.traits, **added})
        if not square or not self.holds(self.link.left, self.link.right, known):
            return None
        message = f"it holds if {', '.join(map(plain, square))} is symmetric"
        return Open(Code.UNSTATED_CONDITION, f"{message}, which the page does not say; say so")

    def _mean_of_nothing_random(self, outcome: Outcome) -> Term | None:
        """A `Var(p)` that we would work out as 0, where the page likely means something else."""
        fixed = {fact.left for fact in outcome.facts if not fact.right.symbols}
        for part in self.whole.walk() if self.whole.has(Op.EXPECTATION, Op.COVARIANCE) else ():
            if part.op in (Op.EXPECTATION, Op.COVARIANCE):
                used = [fact.right for fact in outcome.facts if fact.left.symbols & part.symbols]
                if random_symbols(build.group(*part.args, *used), self.known) <= fixed:
                    return part
        return None

    def _special_case_may_explain(self, refuted: Refuted) -> bool:
        """A special case makes symbols vanish or coincide.

        It cannot excuse plain arithmetic, or turn one + into a − unless that is inside an even
        function. Nor does it set in halfway down a sound run while every symbol stays.
        """
        repair = refuted.repair
        if refuted.is_arithmetic:
            return False
        if not repair or len(repair.edits) > 1 or refuted.code is Code.FALSE_INEQUALITY:
            return True
        side, edit = repair.edits[0]
        if self.previous_held and repair.keeps_symbols and edit.kind in ARITHMETIC:
            return False
        before, after = (
            {part for part in term.walk() if part.op is Op.CALL} if term else None
            for term in (side.term, edit.term())
        )
        return (
            edit.kind is not EditKind.SIGN or before != after or refuted.code is not Code.NOT_EQUAL
        )


def _not_random(mean: Term) -> Open:
    return Open(Code.AMBIGUOUS, f"nothing in {plain(mean)} is known to be random; say what is")


def _computes_with_infinity(term: Term) -> bool:
    """The normal form takes ∞ for a letter, which cancels in ∞ − ∞ and vanishes in 0·∞."""
    if term.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER) or is_infinite(term):
        return False
    return any(is_infinite(part) or _computes_with_infinity(part) for part in term.args)
