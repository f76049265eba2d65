"""Everything that is known about a set of classes, for the reports and the figures to show."""

from __future__ import annotations

from dataclasses import dataclass

from derive.geometry.classes import Gaussian
from derive.geometry.intervals import Interval, decide_line
from derive.geometry.pairs import Pair, compare_all


@dataclass(frozen=True)
class Analysis:
    classes: list[Gaussian]
    tolerance: float
    pairs: list[Pair]
    intervals: tuple[Interval, ...] | None = None
    bayes_error: float | None = None

    @property
    def dimension(self) -> int:
        return self.classes[0].dimension


def analyse(classes: list[Gaussian], tolerance: float) -> Analysis:
    pairs = compare_all(classes, tolerance)
    line = decide_line(classes, pairs) if classes[0].dimension == 1 else (None, None)
    return Analysis(classes, tolerance, pairs, *line)
