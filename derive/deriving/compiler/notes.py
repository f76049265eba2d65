"""Finding a formula in notes, with the definitions that are in scope for it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from codegen.text import identifier
from derive.deriving.compiler.definitions import Definition, definitions
from derive.deriving.compiler.errors import CompileError
from derive.deriving.compiler.formula import Formula, arguments_of, worked_out
from derive.deriving.compiler.names import is_called, spelled
from derive.judging.checker import check_document
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.reading.candidates.page import read_page
from derive.reading.evidence import Proposal
from derive.text.documents.model import Document
from derive.text.results import Code, Verdict

MOST_SUBSTITUTIONS = 200
LARGEST_TERM = 5000
_MOST_NAMES_LISTED = 20
# How many formulas after its use a definition may come, with a "where" and without.
_WHERE_REACH = 8
_PLAIN_REACH = 2
_LABELS = (Op.SYMBOL, Op.ENTRY, Op.CALL, Op.PROBABILITY, Op.EXPECTATION, Op.COVARIANCE)


class Notes:
    def __init__(
        self, document: Document, macros: str, declarations: Sequence[str], work: int
    ) -> None:
        self._path = document.path
        steps = check_document(document, macros, declarations, work).steps
        self._rows = list(definitions(read_page(document, macros, declarations), steps))

    def find(self, symbol: str, line: int | None) -> Definition:
        """The row on this line, or else the first that gives the symbol a formula."""
        rows = [row for row in self._rows if is_called(row.left, symbol)]
        if not rows:
            names = list(dict.fromkeys(identifier(spelled(row.left)) for row in self._rows))
            known = f"; they define {', '.join(names[:_MOST_NAMES_LISTED])}" if names else ""
            raise CompileError(f"{self._path}: the notes do not define {symbol}{known}")
        chosen = [row for row in rows if line is None or row.span.line <= line <= row.span.end_line]
        if not chosen:
            raise CompileError(f"{self._path}: {symbol} is given only on {_lines(rows)}")
        chosen = [row for row in chosen if not _only_renames(row, self._rows)] or chosen
        if line is not None:
            return chosen[-1]
        formulas = [row for row in chosen if row.right is None or _is_formula(row, row.right)]
        return (formulas or chosen)[0]

    def remarks(self, target: Definition) -> list[str]:
        """What else the notes say of the symbol, which the user may have meant instead."""
        others = [row for row in self._rows if row.left == target.left and row.span != target.span]
        wrong = [row for row in others if row.steps and row.steps[-1].verdict is Verdict.WRONG]
        name, found = plain(target.left), []
        if any(step.verdict is Verdict.UNCHECKED for step in target.steps):
            found.append(f"this formula for {name} could not be checked, and is taken as written")
        if others:
            found.append(f"{name} is also given on {_lines(others)}; --line picks a row")
        if wrong:
            found.append(f"the formula for {name} on {_lines(wrong)} is wrong, and was not used")
        return found

    def formula(self, target: Definition) -> Formula:
        scope = _Scope(target, self._rows)
        assumptions = target.chain.assumptions
        value, conditions = worked_out(target.value(), assumptions, scope.unfold)
        if value.op in (Op.SYMBOL, Op.PROBABILITY) and _only_renames(target, self._rows):
            raise CompileError(f"it is another name for {plain(value)}, which has no formula")
        used = list(scope.used)
        parts = {row.left: scope.unfold(row.value()) for row in used if row.left.op is Op.SYMBOL}
        description = (
            *(f"{plain(row.left)} = {plain(row.value())}" for row in (target, *used)),
            f"From {_lines([target, *used])} of {Path(self._path).name}.",
            *conditions,
        )
        value = _as_lettered(value, [target, *used])
        return Formula(target.left, value, assumptions, description, parts, scope.defaults())


class _Scope:
    """The definitions that a reader would apply to one row, the likeliest first."""

    def __init__(self, target: Definition, rows: Sequence[Definition]) -> None:
        self.used: dict[Definition, None] = {}
        self._target = target
        variables = arguments_of(target.left)
        # A chain's first row with a value says what its name means; the others restate that.
        first: dict[int, Definition] = {}
        for row in rows:
            known = first.get(row.position)
            if known is None or (known.right and (not known.rules or _only_renames(known, rows))):
                first[row.position] = row
        visible = [row for row in first.values() if self._is_visible(row)]
        visible.sort(key=self._distance)
        nearest = {row.left: row for row in reversed(visible) if row.left not in variables}
        self._numbers = {left: row for left, row in nearest.items() if _number(row) is not None}
        kept = variables | self._numbers.keys()
        self._rules = [(row, r) for row in visible for r in row.rules if r.pattern not in kept]

    def _is_visible(self, row: Definition) -> bool:
        target = self._target
        nearby = row.chain.section == target.chain.section
        if row.position < target.position:
            return row.is_stated or nearby
        reach = _WHERE_REACH if row.chain.evidence.hints(Proposal.EXPLANATION) else _PLAIN_REACH
        follows = row.position > target.position and row.chain.block - target.chain.block <= reach
        solved = any(step.code in (Code.FOLLOWS, Code.DOES_NOT_FOLLOW) for step in row.steps)
        return follows and nearby and not solved and row.left != target.left

    def _distance(self, row: Definition) -> tuple[bool, bool, int]:
        restates = any(step.code is Code.IDENTITY for step in row.steps) and not row.is_stated
        steps = row.position - self._target.position
        return restates, steps > 0, abs(steps)

    def unfold(self, term: Term) -> Term:
        for _ in range(MOST_SUBSTITUTIONS):
            changes = ((row, rule(term)) for row, rule in self._rules)
            row, changed = next((pair for pair in changes if pair[1] is not term), (None, term))
            if row is None:
                return term
            row.value()
            self.used[row], term = None, changed
            if term.size > LARGEST_TERM:
                break
        raise CompileError("its definitions go round in a circle, or are too long to write out")

    def defaults(self) -> dict[Term, Fraction]:
        """A symbol that the notes set to a number stays an argument, with that default."""
        free = self.unfold(self._target.value()).symbols
        rows = (row for left, row in self._numbers.items() if left in free)
        return {row.left: row.value().data for row in rows}


def _as_lettered(term: Term, rows: Sequence[Definition]) -> Term:
    """The reader takes P(·) and p(·) for one function, but an argument should be named as typed."""
    typed = " ".join(row.links[-1].right.expanded for row in rows)
    if set(re.findall(r"(?<![A-Za-z\\])([Pp])\}?\s*(?:\\left)?\(", typed)) != {"P"}:
        return term
    found = (part for part in term.walk() if part.op is Op.PROBABILITY)
    return build.substitute(term, {part: Term(part.op, part.args, "P") for part in found})


def _number(row: Definition) -> Fraction | None:
    return row.right.number if row.right is not None and row.left.op is Op.SYMBOL else None


def _is_formula(row: Definition, right: Term) -> bool:
    """Not a special value, nor an update such as `w = w - ηg`."""
    return bool(right.symbols) and row.left not in right.walk()


def _only_renames(row: Definition, rows: Sequence[Definition]) -> bool:
    """As in `γ = p(z | x)`, where no row says what that is: the side computes nothing."""
    right = row.right
    if right is None or right in arguments_of(row.left):
        return False
    label = right.args[0] if right.op is Op.FUNCTION and right.data == "log" else right
    if label.op not in _LABELS or (label is not right and label.op in (Op.SYMBOL, Op.ENTRY)):
        return False
    if label.op in (Op.EXPECTATION, Op.COVARIANCE) and row.chain.assumptions.laws:
        return False
    others = (rule for other in rows if other.position != row.position for rule in other.rules)
    return all(rule(label) is label for rule in others)


def _lines(rows: Sequence[Definition]) -> str:
    lines = sorted({row.span.line for row in rows})
    return f"line{'s' if len(lines) > 1 else ''} {', '.join(map(str, lines))}"
