"""Spelling out the author's macros in suggested fixes, so that they can be shown as maths."""

from __future__ import annotations

from dataclasses import replace

from derive.text.documents.model import Document, MacroDefinitions, Maths
from derive.text.latex import macros
from derive.text.latex.tokens import render, tokenize
from derive.text.results import FileReport


def with_expanded_fixes(report: FileReport, document: Document, preamble: str) -> FileReport:
    if not any(step.fix for step in report.steps):
        return report
    defined = macros.Macros()
    sources = [
        block.latex for block in document.blocks if isinstance(block, MacroDefinitions | Maths)
    ]
    for latex in [preamble, *sources]:
        defined.expand(tokenize(latex))
    steps = (
        replace(step, expanded_fix=render(defined.expand(tokenize(step.fix)))) if step.fix else step
        for step in report.steps
    )
    return replace(report, steps=tuple(steps))
