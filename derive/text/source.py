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

    def offset(self, line: int) -> int:
        return self._line_starts[line - 1]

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


@dataclass(frozen=True, eq=False, kw_only=True)
class ConvertedSource(Source):
    """A text that was made from `original`, and that gives the lines and columns of that.

    The piece that begins at each of `starts` came from the extent at the same place in `origins`.
    """

    original: Source
    starts: tuple[int, ...] = field(repr=False)
    origins: tuple[tuple[int, int], ...] = field(repr=False)

    def position(self, offset: int) -> tuple[int, int]:
        piece = bisect_right(self.starts, offset) - 1
        if piece < 0:
            return 1, 1
        first, end = self.origins[piece]
        into = offset - self.starts[piece]
        ends_piece = into and self.starts[piece + 1 : piece + 2] == (offset + 1,)
        return self.original.position(
            max(first, end - 1 if ends_piece else min(first + into, end - 1))
        )

    def lines(self, first: int, last: int) -> list[str]:
        return self.original.lines(first, last)
