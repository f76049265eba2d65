"""Why a formula was not compiled."""

from __future__ import annotations

from derive.text.source import Span


class CompileError(ValueError):
    """The message starts with the place in the notes, where there is one."""

    def __init__(self, message: str, span: Span | None = None) -> None:
        super().__init__(f"{place(span)}: {message}" if span else message)
        self.span = span


class RestsOnWrongStep(CompileError):
    """The formula is wrong, or follows from a row that is."""


def place(span: Span) -> str:
    cell = "" if span.source.cell is None else f":cell {span.source.cell}"
    return f"{span.source.path}{cell}:{span.line}"
