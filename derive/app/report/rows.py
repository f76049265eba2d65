"""Finding the formula at a place in the notes, with its macros expanded."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from derive.app.report.findings import Finding
from derive.text.results import FileReport, Step
from derive.text.source import Span


class ReportRows:
    def __init__(self, reports: Sequence[FileReport]) -> None:
        self._steps: dict[tuple[str, int | None], list[Step]] = defaultdict(list)
        for report in reports:
            for step in report.steps:
                self._steps[step.span.source.path, step.span.source.cell].append(step)

    def at(self, span: Span) -> str:
        """The formula of the step that shares most with `span`, or else its source."""

        def shared(step: Step) -> float:
            ends = sorted([step.span.start, step.span.end, span.start, span.end])
            apart = step.span.end <= span.start or span.end <= step.span.start
            return 0 if apart or not step.latex else (ends[2] - ends[1]) / (ends[3] - ends[0])

        best = max(self._steps[span.source.path, span.source.cell], key=shared, default=None)
        return best.latex if best and shared(best) else span.text

    def of(self, finding: Finding) -> str:
        return finding.latex or self.at(finding.span)
