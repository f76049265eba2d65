"""The earlier rows that an equation or inequality may follow from."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from derive.maths.algebra import build
from derive.maths.algebra.indices import subscripts
from derive.maths.algebra.shorthand import is_zero
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import resolve
from derive.reading.candidates.roles import Cue, Reading, Role, cues
from derive.reading.evidence import Proposal
from derive.reading.facts.corollaries import as_function, inverted
from derive.reading.facts.fact import is_name
from derive.reading.facts.notebook import Notebook
from derive.reading.facts.reach import is_left_behind
from derive.reading.facts.rows import STRICT, StatedRow, is_put_as_a_law, undecorated
from derive.reading.facts.setting import Setting
from derive.reading.model import Chain, Link, Relation
from derive.reading.notation import conventions
from derive.reading.prose import lexicon

NEIGHBOURS = 3
MANY_SYMBOLS = 3
BOUNDS_BACK = 2
SENTENCES_TO_A_SOLUTION = 2
LONGEST_JOIN = 60
_WORD = re.compile(r"(?<![\\\w])\w+")


class Sources:
    def __init__(self, position: int, link: Link, notebook: Notebook, setting: Setting) -> None:
        assert link.left.term is not None and link.right.term is not None
        self.position, self.link, self.notebook, self.setting = position, link, notebook, setting
        self.chain = notebook.page.chains[position]
        self.evidence = self.chain.evidence
        self.left, self.right = link.left.term, link.right.term

    @property
    def is_one_of_several(self) -> bool:
        """As in `x = 1 or x = 2`, and `x₁ = 1, x₂ = 2`."""
        start = max(0, self.position - NEIGHBOURS)
        around = self.notebook.page.chains[max(self.position - 1, 0) : self.position + 2]
        return any(_are_alternatives(*pair) for pair in pairwise(around)) or any(
            other is not self.chain
            and self._is_another_answer(other.links[0].left.term)
            and self._stands_beside(other)
            for other in self.notebook.page.chains[start : self.position + NEIGHBOURS + 1]
        )

    def _stands_beside(self, other: Chain) -> bool:
        """Where the lines of a paragraph break means nothing."""
        if other.display or self.chain.display:
            return other.links[0].span.line == self.link.span.line
        return other.sentence == self.chain.sentence

    def _is_another_answer(self, name: Term | None) -> bool:
        last = self.notebook.equations.last
        unknown = (
            undecorated(self.left, last.both_sides.symbols)
            if last and self.left.op is Op.SYMBOL
            else None
        )
        numbered = name and unknown and name.op is Op.SYMBOL and undecorated(name, unknown.symbols)
        return name == self.left or bool(numbered)

    def of_equation(self) -> list[Reading]:
        if self.link.relation is not Relation.EQUAL or self.evidence.hints(Proposal.GOAL):
            return []
        rows = self.notebook.equations
        found = [
            row for row in rows.sources(self.chain) if self.notebook.stands(row, self.position)
        ]
        found += self._implied(rows.last_function() or self._objective)
        found = [row for row in found if self._may_rearrange(row)]
        role = Role.ROOT if self.is_one_of_several else Role.CONSEQUENCE
        if role is Role.ROOT:
            before = self.notebook.page.chains[self.position - 1]
            found = [
                row
                for row in found
                if row.left != self.left or not self._stands_beside(row.chain)
                if row.chain is not before or not _are_alternatives(before, self.chain)
            ]
        linked = [row for row in found if self._is_reworked(row)] or [
            row for row in found if row.implied or rows.leads_to(row, self.chain)
        ]
        presented = [row for row in linked if self._is_presented(row)]
        readings = [
            Reading(
                role,
                self._cues(row) if row in presented else frozenset(),
                row,
                presented=row in presented,
                announced=row in linked[:1] and self._is_announced(row),
            )
            for row in found
        ]
        if linked and role is Role.CONSEQUENCE and linked[0] in presented:
            readings.append(Reading(Role.SOLUTIONS, self._cues(linked[0]), linked[0]))
        return readings

    def _is_reworked(self, row: StatedRow) -> bool:
        """Whether this is the row with a side factored or simplified, or with the last put in."""
        last, own = self.notebook.equations.last, build.group(self.left, self.right)
        if last is None or row.defines or row.implied or row.chain.section != self.chain.section:
            return False
        if row is last:
            is_equation = bool(self.left.symbols) and not self.right.symbols
            said = self.evidence.states(Proposal.IDENTITY) and not is_put_as_a_law(self.chain)
            is_next = self.chain.sentence - row.chain.sentence <= 1
            return said and is_next and is_equation and own.symbols == row.both_sides.symbols
        is_a_part = last.left not in (row.left, row.right) and last.left in row.both_sides.walk()
        if not is_a_part or not last.right.symbols or last.left.shape != last.right.shape:
            return False
        if is_name(self.left) or not self.evidence.hints(Proposal.CONSEQUENCE):
            return False
        meant = build.substitute(row.both_sides, {last.left: last.right})
        keeps_a_side = self.left == meant.args[0] or self.right == meant.args[1]
        if not keeps_a_side or last.left in own.walk() or own.symbols != meant.symbols:
            return False
        # Put into the row that it came from, it says nothing.
        return not self.setting.normalizer.is_zero(build.subtract(*meant.args))

    def _is_announced(self, row: StatedRow) -> bool:
        said = row.chain.block == self.chain.block or self.evidence.hints(Proposal.CONSEQUENCE)
        return (said or self._is_reworked(row)) and not row.defines

    def _is_presented(self, row: StatedRow) -> bool:
        """Rows that merely stand together may be a system. A run in progress is not."""
        together, says = row.chain.block == self.chain.block, self.evidence
        alike = _is_linear(row.left, row.right) and _is_linear(self.left, self.right)
        is_system = says.hints(Proposal.SYSTEM) or (alike and not says.hints(Proposal.CONSEQUENCE))
        if is_system and together and not row.derived:
            return False
        posed = says.hints(Proposal.CONSTRAINT) and not says.hints(Proposal.CONSEQUENCE)
        return not posed or together or row.implied or is_name(self.left)

    def _cues(self, row: StatedRow) -> frozenset[Cue]:
        together, says = row.chain.block == self.chain.block, self.evidence
        turns = not together and says.hints(Proposal.CONSTRAINT, Proposal.NEW_CASE)
        if row.implied or row.defines or turns:
            return frozenset()
        between = (item for item in says if not together or item.span.start >= row.span.end)
        alone = len(row.both_sides.symbols - subscripts(row.both_sides)) == 1
        return cues(
            {
                Cue.IN_A_RUN: row.derived or (together and alone),
                Cue.CONCLUDED: any(item.proposal is Proposal.CONSEQUENCE for item in between)
                or self._is_reworked(row),
            }
        )

    @property
    def _objective(self) -> StatedRow | None:
        """The `ℓ = …` displayed just before "differentiate", though it shows no argument."""
        last = self.notebook.equations.last
        is_said = self.evidence.hints(Proposal.STATIONARY) and self.chain.display
        is_formula = last and last.defines and last.left.op is Op.SYMBOL and last.chain.display
        is_near = last and self.chain.sentence - last.chain.sentence <= SENTENCES_TO_A_SOLUTION
        return last if is_said and is_formula and is_near else None

    def _parameters(self, objective: StatedRow) -> frozenset[Term]:
        """The letters that the prose names as it differentiates."""
        formulas = self.chain.lead_in.split("$")[1::2]
        return frozenset(s for s in objective.right.symbols if s.data in map(str.strip, formulas))

    def _implied(self, function: StatedRow | None) -> Iterator[StatedRow]:
        """The row may come from `f = 0`, or after "maximise" from `f' = 0`, that nobody wrote."""
        if function is None or function.right.shape:
            return
        normalizer = self.setting.normalizer
        zeros = [function.right] if self.evidence.hints(Proposal.CONSTRAINT) else []
        if self.evidence.hints(Proposal.STATIONARY):
            present = build.group(self.left, self.right).symbols
            meant = {
                undecorated(symbol, function.both_sides.symbols) or symbol for symbol in present
            }
            shown = (
                function.left.symbols if function.left.has(Op.CALL) else self._parameters(function)
            )
            variables = sorted(meant & shown & function.right.symbols, key=repr)
            slopes = (build.derivative(function.right, variable) for variable in variables)
            zeros = [normalizer.simplify(resolve(slope, normalizer)) for slope in slopes]
        for zero in zeros:
            yield replace(function, left=zero, right=build.ZERO, defines=False, implied=True)

    def _sets_to_zero(self) -> bool:
        said = self.evidence.hints(Proposal.CONSTRAINT, Proposal.CONSEQUENCE, Proposal.STATIONARY)
        differentiates = build.group(self.left, self.right).has(Op.DERIVATIVE, Op.AT)
        return (said or any(map(is_zero, (self.left, self.right)))) and not differentiates

    def _may_rearrange(self, row: StatedRow) -> bool:
        """`y = …` rearranges only a row that holds y and is not already solved for it."""
        if row.implied and not self._sets_to_zero():
            return False
        if not is_name(self.left):
            # After a definition, putting it in decides the row, and far more cheaply.
            return not row.defines
        name: Term = self.left.args[0] if self.left.op is Op.POWER else self.left
        if row.left == self.left and not row.implied:
            return name in row.right.symbols
        before = row.both_sides
        if name.op is not Op.SYMBOL:
            return name in before.walk()
        return name in before.symbols or undecorated(name, before.symbols) is not None

    def of_solution(self) -> Iterator[Reading]:
        """The latest differential equation in the function that this row gives a formula."""
        function = as_function(self.left, self.right, self.right)
        if function is None or self.link.relation is not Relation.EQUAL:
            return
        row = self.notebook.differential_equations.get(function[0].data)
        if row and not is_left_behind(row.chain, self.chain):
            is_next = self.chain.sentence - row.chain.sentence <= SENTENCES_TO_A_SOLUTION
            is_said = is_next and self.evidence.hints(Proposal.SOLUTION)
            yield Reading(Role.SOLUTION, source=row, presented=is_said)

    def of_answer(self) -> Iterator[Reading]:
        """The system or the matrix that a value in numbers answers."""
        says, problems = self.evidence, self.notebook.problems
        if self.left.op is not Op.SYMBOL or self.right.symbols:
            return
        supposed = says.states(Proposal.DEFINITION, Proposal.CONSTRAINT)
        system = problems.system(self.chain)
        if any(self.left in row.both_sides.symbols for row in system):
            concluded = says.hints(Proposal.CONSEQUENCE, Proposal.SOLUTION) and not supposed
            concluded &= not says.hints(Proposal.NEW_CASE, Proposal.CONSTRAINT)
            said = cues({Cue.CONCLUDED: concluded})
            yield Reading(Role.ANSWER, said, presented=concluded, announced=False, problem=system)
        is_eigen = self.right.shape or self.left.data == r"\lambda"
        if says.hints(Proposal.EIGEN) and is_eigen and (matrices := problems.matrices(self.chain)):
            said = cues({Cue.NAMED: not supposed})
            yield Reading(
                Role.EIGEN, said, presented=not supposed, announced=False, problem=matrices
            )

    def of_summary(self) -> Iterator[Reading]:
        """The distribution just stated, if the words give this row as its mean or the like."""
        if not summary_named(self.chain):
            return
        for other in self.notebook.page.chains[max(self.position - NEIGHBOURS, 0) : self.position]:
            subject, law = other.links[0].left.term, other.links[-1].right.term
            if law and law.op is Op.DENSITY:
                subject, law = law.args
            is_near = self.chain.sentence - other.sentence <= SENTENCES_TO_A_SOLUTION
            if subject and law and law.op is Op.DISTRIBUTION and is_near:
                row = StatedRow(Relation.DISTRIBUTED, subject, law, other.links[-1].span, other)
                yield Reading(Role.SUMMARY, frozenset({Cue.NAMED}), announced=False, problem=[row])

    def of_inequality(self) -> Iterator[Reading]:
        rows = self.notebook.bounds
        for row in rows.sources(self.chain)[:BOUNDS_BACK]:
            if self.link.relation not in STRICT or row.relation in STRICT:
                yield self._as_order(row, rows.leads_to(row, self.chain))

    def _as_order(self, row: StatedRow, is_linked: bool) -> Reading:
        """After other words, such as "to be safe take", it may be a stronger bound by choice."""
        together, says = row.chain.block == self.chain.block, self.evidence
        goes_on = not says.hints(Proposal.SYSTEM) if together else says.hints(Proposal.CONSEQUENCE)
        presented = is_linked and goes_on
        is_run = row.derived or (together and len(row.both_sides.symbols) > MANY_SYMBOLS)
        found = cues({Cue.IN_A_RUN: presented and is_run})
        return Reading(Role.ORDER, found, row, presented=presented)


def summary_named(chain: Chain) -> str | None:
    found = lexicon.SUMMARY.search(chain.lead_in)
    return found["summary"].lower() if found else None


def _is_linear(left: Term, right: Term) -> bool:
    """Whether it sets a sum of several unknowns to a number, as the rows of a system do."""
    is_plain = left.op is Op.ADD and not (right.symbols or left.has(Op.POWER, Op.FUNCTION))
    return is_plain and len(left.symbols) > 1 and all(len(t.symbols) == 1 for t in left.args)


def _are_alternatives(first: Chain, second: Chain) -> bool:
    """Whether only an "or" stands between them."""
    end, start = first.links[-1].right.span, second.links[0].left.span
    is_close = end.source is start.source and 0 < start.start - end.end < LONGEST_JOIN
    return is_close and _WORD.findall(end.source.text, end.end, start.start) == ["or"]


def as_inverse(link: Link, setting: Setting) -> Iterator[Reading]:
    """`f⁻¹(y) = …`, where f has a formula or is the Laplace transform."""
    left, right = link.left.term, link.right.term
    function = left and inverted(left)
    if not (left and right and function) or left.args[0] in right.symbols:
        return
    if left.args[0].data == conventions.INVERSE_LAPLACE or setting.facts_about(function):
        yield Reading(Role.INVERSE)
