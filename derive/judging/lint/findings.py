"""What a symbol check finds."""

from __future__ import annotations

from dataclasses import dataclass

from derive.judging.lint.forms import Form
from derive.judging.lint.sheet import Side
from derive.reading.repair import changes


@dataclass(frozen=True)
class Finding:
    """`mend` is LaTeX to put in place of `fault`. `witness` is a side that shows what was meant."""

    kind: str
    side: Side
    fault: Form
    message: str
    mend: str | None = None
    witness: Side | None = None


def quoted(form: Form) -> str:
    return changes.quoted(form.node)
