"""Warnings that name what a page holds and its steps do not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from derive.reading.notation.runs import Run
from derive.text.results import Code, Notice
from derive.text.wording import counted


def formulas_left_out(runs: Sequence[Run]) -> Iterator[Notice]:
    """One warning for each file or cell."""
    for _, group in groupby(runs, key=lambda run: run.formula.span.source):
        spans = [run.formula.span for run in group]
        lines = list(dict.fromkeys(str(span.line) for span in spans))
        message = (
            f"{counted(len(spans), 'formula')} with nothing before the first sign went unchecked"
            f" (line{'s' * (len(lines) > 1)} {', '.join(lines)}); put the left side in the maths"
        )
        yield Notice(spans[0], Code.NOT_READ, message)
