"""Checking notes from Python."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from click import unstyle

from derive.app.project.run import Options, check_paths, check_string
from derive.app.project.settings import Settings
from derive.app.report import data, terminal
from derive.app.report.findings import exit_status, summary
from derive.judging.explicit import verify_claim
from derive.text.documents import FORMATS
from derive.text.results import FileReport, Notice, Step, Verdict
from derive.text.wording import unknown_name

__all__ = ["Report", "check", "check_text", "verify"]


@dataclass(frozen=True, repr=False)
class Report:
    """What was found. It prints as the terminal report, and displays as maths in Jupyter."""

    files: tuple[FileReport, ...]

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for file in self.files for step in file.steps)

    @property
    def wrong(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.verdict is Verdict.WRONG)

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return tuple(warning for file in self.files for warning in file.warnings)

    @property
    def ok(self) -> bool:
        """True if every file was read and no step is wrong. Some may be unchecked."""
        return exit_status(self.files) == 0

    def to_json(self) -> str:
        """What `derive check --format json` prints."""
        return data.render(self.files)

    def __str__(self) -> str:
        return unstyle(terminal.render(self.files)).rstrip()

    def __repr__(self) -> str:
        return f"<Report: {summary(self.files)}>"

    def _repr_html_(self) -> str:
        from derive.app.report.html import fragment

        return fragment(self.files)


def check(*paths: str | PathLike[str], cache: bool = True, jobs: int | None = None) -> Report:
    """Check files and folders as `derive check` does, with their project's settings.

    A file that cannot be read has its `error` set. Invalid settings raise ValueError.
    """
    if not paths:
        raise TypeError("check() needs at least one file or folder")
    if jobs is not None and jobs < 1:
        raise ValueError("jobs must be at least 1")
    return Report(tuple(check_paths(map(Path, paths), Options(cache=cache, jobs=jobs))))


def check_text(text: str, format: str = "markdown") -> Report:
    """Check a note held in a string. No settings apply, and no file is read.

    The formats are markdown, latex, notebook, dokuwiki, mediawiki, rst and text.
    """
    if format not in FORMATS:
        raise ValueError(unknown_name("format", format, FORMATS))
    return Report((check_string(text, format, "<text>", Settings(Path())),))


def verify(claim: str, given: Iterable[str] | str = ()) -> Step:
    """Decide whether the claim holds wherever all of `given` does. Nothing else is assumed.

    Each given is a formula, or words such as "n is a positive integer". One that cannot be read
    raises ValueError, which names it. The verdict is never `given`.
    """
    hypotheses = [given] if isinstance(given, str) else list(given)
    if not all(isinstance(text, str) for text in (claim, *hypotheses)):
        raise TypeError("a claim and its givens have to be strings")
    return verify_claim(claim, hypotheses)
