"""Deciding a language model's readings. The model says what is claimed, and never what is true."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from derive.judging.explicit_rows import UnreadableGiven, decide_row, holds, on_row
from derive.reading.model import Page
from derive.text.latex.macros import Macros
from derive.text.results import (
    CitedHypothesis,
    Code,
    FileReport,
    ModelReading,
    Notice,
    Opinion,
    Step,
    Verdict,
)
from derive.text.source import Source, Span

EVIDENCE = "model-reading"
LEAST_SHARED = 0.5  # of the letters and numbers of a claim
_LAYOUT = re.compile(
    r"\\(?:(?:begin|end)\{\w+\}|left|right|[bB]igg?[lr]?|q?quad|cdot|[,;:! ])|[\s${}&]"
)
_LETTER = re.compile(r"\\[a-zA-Z]+|[^\W\d_]")
_OPERAND = re.compile(rf"{_LETTER.pattern}|\d+")
_FRACTIONS = {r"\frac", r"\dfrac", r"\tfrac"}
_STRAYS = "the claim is not the row as it is printed; keep the row's own letters and numbers"
_RELATION = re.compile(r"[=<>]|\\[lgn]eq?\b")


@dataclass(frozen=True)
class PlacedReading:
    """What a model `says` of a row on the `line`. `row` quotes it, if the line has several."""

    line: Span
    says: Opinion
    row: str
    claim: str
    given: tuple[CitedHypothesis, ...]
    mended: str
    reason: str


@dataclass(frozen=True)
class _Finding:
    """What becomes of a row. With no `step`, the row keeps its own."""

    step: Step | None = None
    doubt: Notice | None = None
    objection: str = ""


def with_readings(report: FileReport, readings: Iterable[PlacedReading], page: Page) -> FileReport:
    exemptions = {link.span: link.exempt for chain in page.chains for link in chain.links}
    steps, warnings, objections = list(report.steps), list(report.warnings), []
    on_line: dict[tuple[Source, int], list[int]] = defaultdict(list)
    for position, step in enumerate(steps):
        for line in range(step.line, step.end_line + 1):
            on_line[step.span.source, line].append(position)
    for reading in readings:
        here = on_line[reading.line.source, reading.line.line]
        at = max(here, key=lambda at: _likeness(reading, report.steps[at]), default=None)
        row = _whole_line(reading) if at is None else report.steps[at]
        comment = exemptions.get(row.span)
        if comment and reading.says is Opinion.SLIP:  # so the comment is not unused
            warnings = [each for each in warnings if each.span != comment]
        if comment or row.required:
            continue
        doubts = [each for each in warnings if each.is_doubt and _lies_on(each.span, row.span)]
        judge = _RowJudge(reading, row, doubts, page.text.macros)
        found = judge.finding()
        if found.objection:
            objections.append(judge.notice(Code.NOT_READ, found.objection))
        if found.step is None and found.doubt is None:
            continue
        warnings = [each for each in warnings if each not in doubts]
        is_wrong = found.step is not None and found.step.verdict is Verdict.WRONG
        if found.doubt:
            warnings.append(found.doubt)
        elif not is_wrong and (flagged := judge.flagged):
            warnings.append(judge.set_aside(flagged))
        if found.step and at is not None:
            steps[at] = found.step
        elif found.step and is_wrong:
            steps.append(found.step)
    return replace(
        report, steps=tuple(steps), warnings=tuple(warnings), objections=tuple(objections)
    )


class _RowJudge:
    def __init__(
        self, said: PlacedReading, row: Step, doubts: Sequence[Notice], macros: Macros
    ) -> None:
        self.said, self.row, self.macros = said, row, macros
        self.claim = said.claim or row.latex
        self.flagged = row if row.verdict is Verdict.WRONG else next(iter(doubts), None)
        if said.says is Opinion.NO_CLAIM:
            self.reading = ModelReading(reason=said.reason or "it is no claim")
        else:
            self.reading = ModelReading(self.claim or None, said.given, said.reason)

    def finding(self) -> _Finding:
        if self.said.says is Opinion.NO_CLAIM:
            return self._as_no_claim()
        try:
            return self._as_slip() if self.said.says is Opinion.SLIP else self._as_true()
        except UnreadableGiven as error:
            return self._undecided(str(error))

    def notice(self, code: Code, message: str) -> Notice:
        row = self.row
        return Notice(row.span, code, message, latex=row.latex, reading=self.reading)

    def set_aside(self, flagged: Step | Notice) -> Notice:
        was = "an alarm" if isinstance(flagged, Step) else "a doubt"
        return self.notice(
            Code.SET_ASIDE, f"a model's reading sets aside {was} ({flagged.message})"
        )

    def _as_no_claim(self) -> _Finding:
        if not self.flagged and self.row.verdict is not Verdict.UNCHECKED:
            return _Finding()
        if holds(self.row):
            return _Finding(self.row)
        return _Finding(self._step(Verdict.GIVEN, Code.PREMISE, "a model reads it as no claim"))

    def _as_true(self) -> _Finding:
        if holds(self.row) or not self.row.latex:
            return _Finding(self.row if self.flagged else None)
        given = [each for each in self.said.given if not self._repeats(each, self.claim)]
        decided = self._decide(self.claim, given)
        if not holds(decided):
            if len(given) < len(self.said.given):  # a quoted result, which stays as it was
                return self._undecided("")
            return self._undecided(_why(decided, "the claim"))
        if fault := self._unfaithful(given):
            return self._undecided(fault)
        reading = replace(self.reading, given=tuple(given))
        return _Finding(replace(on_row(decided, self.row), reading=reading))

    def _as_slip(self) -> _Finding:
        """It must fail where its mended form holds, which shows that no fact is missing."""
        given, mended = self.said.given, self.said.mended
        if not (self.said.claim or mended):  # a slip of wording or of type
            return self._undecided("")
        if not self._is_about_the_row():
            return self._undecided(_STRAYS)
        decided = self._decide(self.claim, given)
        if holds(decided):
            return self._undecided("the claim holds under these hypotheses, so it shows no slip")
        if decided.verdict is not Verdict.WRONG:
            return self._undecided(_why(decided, "the claim"))
        if not mended:
            return self._undecided('it has no "mended" form')
        if any(self._is_uncited(each) and self._repeats(each, mended) for each in given):
            return self._undecided("")  # that the two differ is all that was shown
        if not holds(repaired := self._decide(mended, given)):
            return self._undecided(_why(repaired, "the mended form"))
        if holds(self.row):
            return self._undecided("")
        if isinstance(self.flagged, Step):
            return _Finding(
                replace(self.flagged, reading=self.reading, fix=self.flagged.fix or mended)
            )
        message = f"{decided.message}, as a model reads it: {self.said.reason}".rstrip(": ")
        step = replace(on_row(decided, self.row), message=message, fix=mended, evidence=EVIDENCE)
        return _Finding(replace(step, reading=self.reading, latex=step.latex or self.claim))

    def _undecided(self, objection: str) -> _Finding:
        """The model's word is all there is. It can raise a doubt, or lower an alarm to one."""
        is_alarm = isinstance(self.flagged, Step)
        if self.said.says is Opinion.SLIP and not is_alarm:
            message = (
                f"a model takes this for a slip, which derive could not show: {self.said.reason}"
            )
            doubt = self.notice(Code.POSSIBLE_SLIP, message.rstrip(": "))
            doubt = replace(doubt, fix=self.said.mended or None, evidence=EVIDENCE)
            return _Finding(doubt=doubt, objection=objection)
        if self.said.says is Opinion.HOLDS and is_alarm:
            message = "a model takes it to be right, which derive could not show"
            step = self._step(Verdict.UNCHECKED, Code.AMBIGUOUS, message)
            doubt = replace(
                self.notice(Code.POSSIBLE_SLIP, f"{self.row.message}; but {message}"),
                counterexample=self.row.counterexample,
                evaluation=self.row.evaluation,
                fix=self.row.fix,
            )
            return _Finding(step, doubt, objection)
        return _Finding(objection=objection)

    def _step(self, verdict: Verdict, code: Code, message: str) -> Step:
        return on_row(Step(self.row.span, verdict, code, message, reading=self.reading), self.row)

    def _decide(self, claim: str, given: Iterable[CitedHypothesis]) -> Step:
        return decide_row(claim, [each.text for each in given], self.macros)

    def _is_uncited(self, hypothesis: CitedHypothesis) -> bool:
        """A row is no source for itself."""
        lines = range(self.row.line, self.row.end_line + 1)
        is_own = hypothesis.cell == self.row.span.source.cell and hypothesis.line in lines
        return is_own or not hypothesis.line

    def _is_about_the_row(self) -> bool:
        """A restatement may name some parts anew, but most of it must be found in the row."""
        lines = self.row.span.source.lines(self.row.line, self.row.end_line)
        printed = set(_OPERAND.findall(" ".join([self.row.latex, *lines])))
        used = set(_OPERAND.findall(_LAYOUT.sub(" ", self.claim))) - _FRACTIONS
        return len(used & printed) > len(used) * LEAST_SHARED

    def _repeats(self, hypothesis: CitedHypothesis, claim: str) -> bool:
        """The same words, or an equal statement that no other row of the note is said to make."""
        formula = max(hypothesis.text.split("$"), key=lambda part: bool(_RELATION.search(part)))
        if sorted(_bare(formula).split("=")) == sorted(_bare(claim).split("=")):
            return True
        if not self._is_uncited(hypothesis) or _letters(formula) != _letters(claim):
            return False
        rest = [each for each in self.said.given if "=" not in each.text and each != hypothesis]
        return holds(self._decide(formula, [*rest, CitedHypothesis(claim)])) and holds(
            self._decide(claim, [*rest, hypothesis])
        )

    def _unfaithful(self, given: Sequence[CitedHypothesis]) -> str:
        """A model may mend a row as it restates it, without a word."""
        claim, printed = _bare(self.claim), _bare(self.row.latex)
        if not self._is_about_the_row():
            return _STRAYS
        left, _, right = claim.partition("=")
        if left == right and claim != printed:
            return "its two sides are the same, which shows nothing about the row"
        if claim != printed and _letters(self.claim) == _letters(self.row.latex):
            as_printed = self._decide(self.row.latex, given)
            if as_printed.verdict is Verdict.WRONG:
                return _why(
                    as_printed, f"the claim holds, but the row as printed, {self.row.latex},"
                )
        return ""


def _why(decided: Step, what: str) -> str:
    if decided.verdict is not Verdict.WRONG:
        return f"{what} was not decided: {decided.message}"
    values = ", ".join(
        f"{name} = {value}" for name, value in (decided.counterexample or {}).items()
    )
    return (
        f"{what} fails"
        + f" at {values}" * bool(values)
        + f": {decided.evaluation or decided.message}"
    )


def _bare(latex: str) -> str:
    return _LAYOUT.sub("", latex).rstrip(".,;")


def _letters(latex: str) -> set[str]:
    return set(_LETTER.findall(_LAYOUT.sub(" ", latex))) - _FRACTIONS


def _whole_line(reading: PlacedReading) -> Step:
    """A slip may lie in a formula with no relation sign, or in the words."""
    return Step(reading.line, Verdict.GIVEN, Code.PREMISE, "")


def _likeness(reading: PlacedReading, step: Step) -> tuple[float, bool]:
    """How well the reading fits one of the steps on its line."""
    pairs = (reading.row, step.span.text), (reading.claim, step.latex)
    fit = sum(
        SequenceMatcher(None, _bare(a)[-300:], _bare(b)[-300:], False).ratio()
        for a, b in pairs
        if a
    )
    quoted = bool(reading.row) and _bare(step.span.text).endswith(_bare(reading.row))
    return fit + quoted, step.verdict is Verdict.WRONG


def _lies_on(span: Span, row: Span) -> bool:
    return span.source is row.source and span.start < row.end and row.start < span.end
