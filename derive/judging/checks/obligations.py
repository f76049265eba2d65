"""What a row owes in each of its roles."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from derive.judging.checks.answers import decide_answer, decide_eigen, decide_reduction
from derive.judging.checks.claims import from_a_system, under_all_facts
from derive.judging.checks.comparisons import Comparison, in_either_layout
from derive.judging.checks.definitions import decide_inverse, false_density
from derive.judging.checks.equation_faults import diagnose, false_root, lost_root, rounded
from derive.judging.checks.equations import Deduction
from derive.judging.checks.expansions import decide_expansion
from derive.judging.checks.explanations import changed_letters
from derive.judging.checks.inequalities import Bound, decide_order
from derive.judging.checks.laws import decide_combination, same_law
from derive.judging.checks.outcomes import Holds, Met, Open, Outcome, Refuted
from derive.judging.checks.series import decide_series, trails_off
from derive.judging.checks.solutions import Solution
from derive.judging.checks.summaries import decide_summary
from derive.maths.algebra import build
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.reading.candidates.roles import Reading, Role
from derive.reading.candidates.sources import summary_named
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import Fact, can_define, is_name, is_quantity
from derive.reading.facts.rows import StatedRow, explains, quantified
from derive.reading.facts.search import Variant, names
from derive.reading.facts.setting import Setting
from derive.reading.model import Chain, EditKind, Link, Relation
from derive.reading.repair.numbers import QUICK
from derive.text.results import Code

PREMISE = Met(Code.PREMISE, "a premise or quoted result: nothing on the page to check it against")


@dataclass(frozen=True)
class Case:
    """A link whose sides were read, in its chain. `following` is the chain after that."""

    link: Link
    chain: Chain
    setting: Setting
    following: Chain | None = None
    opens: bool = False

    @property
    def terms(self) -> tuple[Term, Term]:
        assert self.link.left.term is not None and self.link.right.term is not None
        return self.link.left.term, self.link.right.term


class Obligation:
    """Asked in three rounds, dearest last. None from `examine` rules the reading out."""

    def __init__(self, case: Case, reading: Reading) -> None:
        self.case, self.reading = case, reading
        self.link, self.setting = case.link, case.setting
        self.left, self.right = case.terms

    def settle(self) -> Outcome | None:
        """A proof, or an exact finding that a proof by other means would hide."""
        return None

    def test(self) -> Outcome | None:
        return None

    def examine(self) -> Outcome | None:
        return None

    def glance(self) -> Outcome | None:
        """In place of `examine`, at little cost, where the page does not present the row so."""
        return None


class _Equality(Obligation):
    """The sides are equal wherever the facts in scope hold."""

    def _setting(self) -> Setting:
        """With no "where", an `x = 2` below an equation solves it, and must not prove it."""
        setting = self.setting
        if not self.case.opens or can_define(self.left, self.right):
            return setting
        guessed = [f for f in setting.pending if not (f.chain and explains(f.chain))]
        return replace(setting, facts=[fact for fact in setting.facts if fact not in guessed])

    @cached_property
    def _comparison(self) -> Comparison:
        left = self.reading.start or self.link.left
        return Comparison(self.link.relation, left, self.link.right, self._setting())

    def settle(self) -> Outcome | None:
        start = self.reading.start
        if start and not (start.term and in_either_layout(start, self.link.right)):
            return None
        if self.link.relation is Relation.DISTRIBUTED:
            return same_law(start or self.link.left, self.link.right, self.setting)
        return self._comparison.holds()

    def glance(self) -> Outcome | None:
        is_own = self.reading.role is not Role.OUTRIGHT and self.reading.start is None
        is_near = is_own and self.link.relation is Relation.EQUAL and self._comparison.is_near
        return self._comparison.diagnose((1,), QUICK) if is_near else None

    def examine(self) -> Outcome | None:
        if self.link.relation is Relation.DISTRIBUTED:
            message = (
                "the distributions differ in form; give an equation for each parameter that changes"
            )
            return Open(Code.OUTSIDE_FACT, message) if self.left.op is Op.DISTRIBUTION else PREMISE
        outcome = self._comparison.diagnose(self.reading.editable)
        if isinstance(outcome, Refuted) and not self.setting.distant.isdisjoint(outcome.facts):
            outcome = self._without_distant_facts() or outcome
        if isinstance(outcome, Refuted) and self._is_a_tie(outcome):
            return None
        if isinstance(outcome, Refuted) and self.reading.presented and not self.reading.start:
            outcome = under_all_facts(outcome, self.left, self.right, self._setting())
        idle = outcome.code is Code.OUTSIDE_FACT or can_define(self.left, self.right)
        return (
            None if isinstance(outcome, Open) and idle and not self.reading.announced else outcome
        )

    def _without_distant_facts(self) -> Refuted | None:
        """A slip that shows whatever those letters now mean."""
        setting = self._setting()
        near = [fact for fact in setting.facts if fact not in setting.distant]
        doubted = names(build.group(*(fact.left for fact in setting.distant)))
        setting = replace(setting, facts=near, constrained={*setting.constrained, *doubted})
        comparison = Comparison(self.link.relation, self.link.left, self.link.right, setting)
        outcome = comparison.holds() or comparison.diagnose(self.reading.editable)
        is_shown = isinstance(outcome, Refuted) and (outcome.repair or not outcome.gaps)
        return outcome if is_shown and isinstance(outcome, Refuted) else None

    def _is_a_tie(self, failure: Refuted) -> bool:
        """Any tie between two classes is "mended" by giving both the same index."""
        edits = failure.repair.edits if failure.repair else ()
        is_equation = not can_define(self.left, self.right) and len(self.case.chain.links) == 1
        reindexed = any(edit.kind is EditKind.INDEX for _, edit in edits)
        return reindexed and is_equation and not self.reading.announced


class _DecidedAtOnce(Obligation):
    def decide(self) -> Outcome | None:
        raise NotImplementedError

    @cached_property
    def _outcome(self) -> Outcome | None:
        return self.decide()

    def settle(self) -> Outcome | None:
        return self._outcome if isinstance(self._outcome, Holds) else None

    def glance(self) -> Outcome | None:
        return self._outcome

    def examine(self) -> Outcome | None:
        return self._outcome


class _Expansion(_DecidedAtOnce):
    """Its remainder is as small as it says."""

    def decide(self) -> Outcome:
        if any(map(trails_off, self.case.terms)):
            return decide_series(self.link.left, self.link.right, self.setting)
        return decide_expansion(self.link.left, self.link.right, self.setting)


class _Density(_DecidedAtOnce):
    def decide(self) -> Outcome | None:
        return false_density(self.link, self.setting)


class _Inverse(_DecidedAtOnce):
    def decide(self) -> Outcome | None:
        return decide_inverse(self.link, self.setting)


class _Answer(_DecidedAtOnce):
    def decide(self) -> Outcome | None:
        return decide_answer(self.link, self.reading.problem, self.setting)


class _Eigen(_DecidedAtOnce):
    def decide(self) -> Outcome | None:
        return decide_eigen(self.link, self.reading.problem, self.setting)


class _Reduction(_DecidedAtOnce):
    def decide(self) -> Outcome | None:
        return decide_reduction(self.link, self.setting)


class _Law(_DecidedAtOnce):
    def decide(self) -> Outcome | None:
        return decide_combination(self.link.left, self.link.right, self.setting)


class _Summary(_DecidedAtOnce):
    def decide(self) -> Outcome | None:
        summary, (stated,) = summary_named(self.case.chain), self.reading.problem
        return decide_summary(summary, stated, self.link, self.setting) if summary else None


class _Outright(_Equality):
    def _setting(self) -> Setting:
        return replace(self.setting, facts=(), cited=())


class _Consequence(Obligation):
    """It has the solutions of its source."""

    @property
    def source(self) -> StatedRow:
        assert self.reading.source is not None
        return self.reading.source

    @cached_property
    def deduction(self) -> Deduction:
        facts = list(filter(self._helps, self.setting.facts))
        cited = [fact for fact in self.setting.cited if fact in facts]
        setting, row = replace(self.setting, facts=facts, cited=cited), self.source
        sides = self.link.left, self.link.right
        return Deduction((row.left, row.right), row.span.line, *sides, setting)

    def _helps(self, fact: Fact) -> bool:
        """The row itself, a later form of it, or the unknown's value would make both rows 0 = 0."""
        if self._is_put_in(fact):
            return True
        is_the_row = fact.span == self.source.span or (fact.refuted and not self.source.inherits)
        is_later = fact.span.start > self.source.span.start and fact not in self.setting.pending
        is_the_row |= is_later and not (
            fact.always_true or is_name(fact.left) or fact in self.setting.cited
        )
        circular = is_the_row or fact.left in (self.setting.unknown, self.left)
        return is_quantity(fact.left) and not circular

    def _is_put_in(self, fact: Fact) -> bool:
        """Whether its left side is a part of the source that the row no longer has."""
        source = self.source
        if is_quantity(fact.left) or fact.refuted or fact.left in (source.left, source.right):
            return False
        is_gone = not fact.left.symbols <= build.group(self.left, self.right).symbols
        return is_gone and fact.span != source.span and fact.left in source.both_sides.walk()

    def settle(self) -> Outcome | None:
        if self.source.both_sides.args == self.case.terms and not self.source.derived:
            return Met(Code.PREMISE, f"it restates line {self.source.span.line}")
        return self.deduction.proved()

    def test(self) -> Outcome | None:
        return self.deduction.tested() or rounded(self.deduction)

    def glance(self) -> Outcome | None:
        closest = self.deduction.closest if self.reading.role is Role.CONSEQUENCE else None
        is_near = closest is not None and not closest.distance
        return diagnose(self.deduction, QUICK) if is_near else None

    def examine(self) -> Outcome | None:
        if self.reading.announced and (held := from_a_system(self.left, self.right, self.setting)):
            return held
        outcome, missing = diagnose(self.deduction), self._unexplained()
        return (
            replace(outcome, missing=missing)
            if isinstance(outcome, Refuted)
            else outcome or missing
        )

    def _unexplained(self) -> Open | None:
        if not self.reading.announced or (is_name(self.left) and not self.deduction.closest):
            return None
        message = f"it could not be derived from line {self.source.span.line}"
        rows = Variant(self.source.both_sides, build.group(self.left, self.right))
        changed = changed_letters(self.deduction.closest or rows, self.setting)
        advice = f": {changed}" if changed else "; add the steps between"
        return Open(Code.OUTSIDE_FACT, message + advice)


class _Solutions(_Consequence):
    """It loses none of its source's solutions. To gain one is a warning."""

    def settle(self) -> Outcome | None:
        return lost_root(self.deduction) or self.deduction.gained_root()

    def test(self) -> Outcome | None:
        return None

    def examine(self) -> Outcome | None:
        return None


class _Root(_Consequence):
    """Put back into its source, it solves it."""

    def settle(self) -> Outcome | None:
        return super().settle() or self.deduction.picks_one_root()

    def examine(self) -> Outcome | None:
        return false_root(self.deduction) or self._unexplained()


class _Solution(Obligation):
    """It solves a differential equation."""

    @cached_property
    def _solution(self) -> Solution:
        assert self.reading.source is not None
        return Solution(self.link, self.reading.source, self.setting)

    def settle(self) -> Outcome | None:
        return self._solution.holds()

    def examine(self) -> Outcome | None:
        return self._solution.diagnose()


class _Bound(Obligation):
    @cached_property
    def _bound(self) -> Bound:
        general = quantified(self.case.chain.lead_in, build.group(self.left, self.right))
        return Bound(self.link, self.setting, names(build.group(*general)))

    def settle(self) -> Outcome | None:
        return self._bound.holds()

    def examine(self) -> Outcome | None:
        unexplained = Open(Code.OUTSIDE_FACT, "the bound needs a fact that is not on the page")
        return self._bound.diagnose() or (unexplained if self.reading.announced else None)


class _Order(_DecidedAtOnce):
    def decide(self) -> Outcome | None:
        assert self.reading.source is not None
        return decide_order(self.reading.source, self.link, self.setting)


class _Definition(Obligation):
    def examine(self) -> Outcome | None:
        return (
            definition_of(self.link)
            if self.case.opens
            else Met(Code.DEFINITION, "it names the value")
        )


class _Constraint(Obligation):
    """Some value can satisfy it."""

    def examine(self) -> Outcome | None:
        if not self._is_absurd():
            return PREMISE
        identity = _Outright(self.case, replace(self.reading, editable=(1,)))
        return identity.settle() or identity.examine()

    def _is_absurd(self) -> bool:
        """`0 = 1` is a contradiction that the page knows of, and `3 = 5` after a sum is not."""
        if self.link.relation is not Relation.EQUAL or self.left.shape or self.right.shape:
            return False
        if self.case.opens and self.left.op is self.right.op is Op.NUMBER:
            return False
        if self.case.chain.evidence.states(Proposal.CONSTRAINT) and self.left.symbols:
            return False  # an exercise may have no solution
        with suppress(Undefined, build.ShapeError):
            gap = self.setting.normalizer.simplify(build.subtract(self.left, self.right))
            return not gap.symbols and not gap.has(Op.CONSTANT) and gap != build.ZERO
        return False


class _Solved(Obligation):
    """The next row rearranges it."""

    def examine(self) -> Outcome | None:
        later = self.case.following
        link = later.links[0] if later else None
        if not later or not link or link.relation is not Relation.EQUAL:
            return None
        if (left := link.left.term) is None or link.right.term is None:
            return None
        unknown = left if left.op is Op.SYMBOL else None
        if unknown in self.left.symbols and later.block == self.case.chain.block:
            return PREMISE
        setting = replace(self.setting, unknown=unknown)
        rearranged = Deduction(self.case.terms, 0, link.left, link.right, setting).proved()
        return PREMISE if rearranged else None


def definition_of(link: Link) -> Met:
    return Met(Code.DEFINITION, f"it defines {plain(link.left.term or build.ONE)}")


_OWED: Mapping[Role, type[Obligation]] = {
    Role.CHAIN: _Equality,
    Role.IDENTITY: _Equality,
    Role.RESTATEMENT: _Equality,
    Role.EXPANSION: _Expansion,
    Role.OUTRIGHT: _Outright,
    Role.CONSEQUENCE: _Consequence,
    Role.SOLUTIONS: _Solutions,
    Role.SOLUTION: _Solution,
    Role.ROOT: _Root,
    Role.DENSITY: _Density,
    Role.INVERSE: _Inverse,
    Role.ANSWER: _Answer,
    Role.EIGEN: _Eigen,
    Role.REDUCTION: _Reduction,
    Role.LAW: _Law,
    Role.SUMMARY: _Summary,
    Role.BOUND: _Bound,
    Role.ORDER: _Order,
    Role.DEFINITION: _Definition,
    Role.CONSTRAINT: _Constraint,
    Role.SOLVED: _Solved,
}


def obligation(case: Case, reading: Reading) -> Obligation:
    return _OWED[reading.role](case, reading)
