"""Finding the earlier equation that a row follows from, or fails to."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from derive.algebra import build
from derive.algebra.terms import Op
from derive.calculus.resolve import resolve
from derive.claims import Link, Relation
from derive.decide.equation_faults import diagnose, lost_root, rounded
from derive.decide.equations import Deduction, undecorated
from derive.decide.facts import Fact, is_name, is_quantity
from derive.decide.notebook import Notebook
from derive.decide.outcome import Outcome, Setting, given, unchecked
from derive.decide.rows import Row
from derive.decide.variants import names
from derive.evidence import Proposal
from derive.results import Code

# Two rows in this many letters may be a system of equations, rather than a run.
SYSTEM_SIZES = (2, 3)
NEIGHBOURS = 3


class Run:
    """Each question gives an outcome that names its source row, or None to ask the next."""

    def __init__(self, position: int, link: Link, notebook: Notebook, setting: Setting) -> None:
        assert link.left.term is not None and link.right.term is not None
        self.chain = notebook.page.chains[position]
        self.link = link
        self.left, self.right = link.left.term, link.right.term
        self.setting = setting
        rows = notebook.equations
        implied = list(self._implied_rows(rows.last_function()))
        sources = [row for row in rows.sources(self.chain) if notebook.stands(row, position)]
        self.deductions = dict(self._deductions([*sources, *implied]))
        self.linked = [r for r in self.deductions if r in implied or rows.leads_to(r, self.chain)]
        nearby = notebook.page.chains[max(0, position - NEIGHBOURS) : position + NEIGHBOURS + 1]
        # As in `x = 1 or x = 2`.
        self.is_one_of_several = any(
            other is not self.chain
            and other.links[0].left.term == self.left
            and other.links[0].span.line == link.span.line
            for other in nearby
        )

    def _implied_rows(self, function: Row | None) -> Iterator[Row]:
        """The row may come from `f = 0`, or after "maximise" from `f' = 0`, that nobody wrote."""
        if function is None or function.right.shape:
            return
        cues, normalizer = self.chain.proposals, self.setting.normalizer
        zeros = [function.right] if Proposal.CONSTRAINT in cues else []
        if Proposal.STATIONARY in cues:
            present = build.group(self.left, self.right).symbols
            meant = {undecorated(symbol, function.left.symbols) or symbol for symbol in present}
            variables = sorted(meant & function.left.symbols & function.right.symbols, key=repr)
            slopes = (build.derivative(function.right, variable) for variable in variables)
            zeros = [normalizer.simplify(resolve(slope, normalizer)) for slope in slopes]
        for zero in zeros:
            yield replace(function, left=zero, right=build.ZERO, defines=False, implied=True)

    def _deductions(self, rows: list[Row]) -> Iterator[tuple[Row, Deduction]]:
        if self.link.relation is not Relation.EQUAL or Proposal.GOAL in self.chain.proposals:
            return
        for row in rows:
            if (not row.implied or self._sets_to_zero()) and self._may_rearrange(row):
                facts = [fact for fact in self.setting.facts if self._helps(fact, row)]
                cited = [fact for fact in self.setting.cited if fact in facts]
                setting = replace(self.setting, facts=facts, cited=cited)
                sides = self.link.left, self.link.right
                yield row, Deduction((row.left, row.right), row.span.line, *sides, setting)

    def _helps(self, fact: Fact, row: Row) -> bool:
        """The row itself, or a value of the unknown, would turn both rows into 0 = 0."""
        is_circular = fact.span == row.span or fact.left in (self.setting.unknown, self.left)
        return is_quantity(fact.left) and not is_circular

    def _sets_to_zero(self) -> bool:
        said = self.chain.proposals & {
            Proposal.CONSTRAINT,
            Proposal.CONSEQUENCE,
            Proposal.STATIONARY,
        }
        differentiates = build.group(self.left, self.right).has(Op.DERIVATIVE, Op.AT)
        return bool(said or build.ZERO in (self.left, self.right)) and not differentiates

    def _may_rearrange(self, row: Row) -> bool:
        """`y = ...` rearranges only a row that holds y and is not already solved for it."""
        if not is_name(self.left):
            # After a definition, putting it in decides the row, and far more cheaply.
            return not row.defines
        name = self.left.args[0] if self.left.op is Op.POWER else self.left
        if row.left == self.left and not row.implied:
            return name in row.right.symbols
        before = row.both_sides
        if name.op is not Op.SYMBOL:
            return name in before.walk()
        return name in before.symbols or undecorated(name, before.symbols) is not None

    def _first(
        self, rows: list[Row], ask: Callable[[Row, Deduction], Outcome | None]
    ) -> Outcome | None:
        for row in rows:
            if outcome := ask(row, self.deductions[row]):
                return replace(outcome, source=row)
        return None

    def proved(self) -> Outcome | None:
        """Also settles a row that only loses or gains roots, which substitution would hide."""

        def prove(row: Row, deduction: Deduction) -> Outcome | None:
            if row.both_sides.args == (self.left, self.right) and not row.derived:
                return given(Code.PREMISE, f"it restates line {row.span.line}")
            outcome = deduction.proved()
            return outcome or (deduction.picks_one_root() if self.is_one_of_several else None)

        return self._first(list(self.deductions), prove) or self._first(
            self.linked[:1], lambda _, each: lost_root(each) or each.gained_root()
        )

    def tested(self) -> Outcome | None:
        return self._first(
            self.linked, lambda _, deduction: deduction.tested() or rounded(deduction)
        )

    def refuted(self) -> Outcome | None:
        rows = [] if self.is_one_of_several else list(filter(self._is_no_premise, self.linked))
        return self._first(rows, lambda row, each: diagnose(each, not self._is_surely_from(row)))

    def left_open(self) -> Outcome | None:
        """For a row that is plainly meant to follow, and so defines nothing."""

        def doubt(row: Row, deduction: Deduction) -> Outcome | None:
            said = (
                row.chain.block == self.chain.block or Proposal.CONSEQUENCE in self.chain.proposals
            )
            if not said or row.defines or (is_name(self.left) and not deduction.closest):
                return None
            message = f"it could not be derived from line {row.span.line}"
            message += "; state the facts that it uses as equations, or add the steps between"
            return unchecked(Code.OUTSIDE_FACT, message)

        return self._first(self.linked[:1], doubt)

    def _is_no_premise(self, row: Row) -> bool:
        """The words "set to zero and solve" make a premise of the first row only."""
        solves = row.chain.block == self.chain.block or row.implied or is_name(self.left)
        return (
            solves
            or Proposal.CONSTRAINT not in self.chain.proposals
            or Proposal.CONSEQUENCE in self.chain.proposals
        )

    def _is_surely_from(self, row: Row) -> bool:
        """Without a repair to show it, only a run in progress is held to follow."""
        if row.implied or row.defines:
            return False
        together = row.chain.block == self.chain.block
        if together and (row.derived or len(names(row.both_sides)) not in SYSTEM_SIZES):
            return True
        cues = self.chain.proposals
        return not cues & {Proposal.CONSTRAINT, Proposal.NEW_CASE} and (
            row.derived or Proposal.CONSEQUENCE in cues
        )
