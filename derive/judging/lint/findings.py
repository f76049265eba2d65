"""What a symbol check finds."""

from __future__ import annotations

from dataclasses import dataclass

from derive.judging.lint.forms import LintForm
from derive.judging.lint.sheet import LintSide
from derive.reading.repair import changes


@dataclass(frozen=True)
class Finding:
    """`mend` is LaTeX to put in place of `fault`."""

    kind: str
    side: LintSide
    fault: LintForm
    message: str
    mend: str | None = None


def quoted(form: LintForm) -> str:
    return changes.quoted(form.node)
