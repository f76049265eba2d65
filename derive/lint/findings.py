"""What a symbol check finds."""

from __future__ import annotations

from dataclasses import dataclass

from derive.lint.forms import Form
from derive.lint.sheet import Side
from derive.repair import changes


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
