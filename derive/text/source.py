"""Positions in a note."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Source:
    """The text of one file, or of one notebook cell. Every line ends in a bare newline."""

    path: str
    text: str = field(repr=False)
    cell: int | None = None

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [0]
        for line in self.text.split("\n")[:-1]:
            starts.append(starts[-1] + len(line) + 1)
        return starts

    def position(self, offset: int) -> tuple[int, int]:
        """The 1-based line and column of an offset."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def lines(self, first: int, last: int) -> list[str]:
        starts = self._line_starts
        end = starts[last] - 1 if last < len(starts) else len(self.text)
        return self.text[starts[first - 1] : end].split("\n")


@dataclass(frozen=True)
class Span:
    """The characters `start` up to, but not including, `end`."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def end_line(self) -> int:
        return self.source.position(max(self.start, self.end - 1))[0]

    @property
    def end_column(self) -> int:
        """The column just past the last character."""
        return self.source.position(max(self.start, self.end - 1))[1] + 1


@dataclass(frozen=True)
class Replacement:
    span: Span
    text: str
