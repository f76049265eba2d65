"""Run every symbol check on a page. They evaluate nothing, so they reach undecided rows."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judging.lint import families, indices, variables
from derive.judging.lint.findings import Finding
from derive.judging.lint.sheet import LintRow, Sheet
from derive.reading.prose.sentences import Text
from derive.text.results import Code, Notice
from derive.text.source import Replacement, Span

_CHECKS = (
    variables.bound_twice,
    variables.unused_variable,
    indices.free_index,
    indices.miscounted,
    families.broken_pattern,
)


def typos_in(text: Text) -> Iterator[Notice]:
    """At most one for a row, from the first check that finds something in it."""
    sheet, seen = Sheet(text), set[LintRow]()
    for check in _CHECKS:
        for finding in check(sheet):
            if finding.side.row not in seen:
                seen.add(finding.side.row)
                yield _notice(finding)


def _notice(finding: Finding) -> Notice:
    side, source = finding.side.written, finding.side.written.span.source
    fault = Span(source, *finding.fault.node.extent)
    tokens = finding.fault.node.tokens[finding.fault.node.first : finding.fault.node.last]
    mend = None if any(token.from_macro for token in tokens) else finding.mend
    if mend and fault.text.startswith("{"):
        mend = f"{{{mend}}}"
    fix = None
    if mend:
        before, after = (
            side.formula.typed(side.span.start, fault.start),
            side.formula.typed(fault.end, side.span.end),
        )
        fix = " ".join(f"{before}{mend}{after}".split())
    return Notice(
        *(side.span, Code.POSSIBLE_TYPO, finding.message),
        latex=side.expanded,
        fault=fault,
        fix=fix,
        suggestion=(Replacement(fault, mend),) if mend else (),
        evidence=finding.kind,
    )
