"""The `derive:` comment that would settle a finding, ready to paste at the end of its line."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from derive.maths.algebra.printing import latex
from derive.maths.algebra.terms import Term
from derive.reading.model import Link, Page
from derive.text.documents.comments import comment_after
from derive.text.results import UNREAD, Code, Notice, Step, Verdict

MOST_SYMBOLS = 3
_BEYOND_US = (Code.APPROXIMATION, Code.OVER_LIMIT, Code.INTERNAL_ERROR)
_Finding = TypeVar("_Finding", Step, Notice)


def with_comments(page: Page, findings: Sequence[_Finding], format: str) -> tuple[_Finding, ...]:
    links = {link.span: link for chain in page.chains for link in chain.links}

    def with_comment(finding: _Finding) -> _Finding:
        words = finding.comment
        if isinstance(finding, Step) and finding.verdict is Verdict.UNCHECKED and not words:
            words = _what_is_missing(finding, links.get(finding.span))
        return (
            replace(finding, comment=comment_after(finding.span, words, format))
            if words
            else finding
        )

    return tuple(map(with_comment, findings))


def _what_is_missing(step: Step, link: Link | None) -> str | None:
    if link is None or (step.required and step.code is Code.SYNTAX):
        return None
    if step.code in _BEYOND_US:
        return None if step.required else "ignore"
    left, right = link.left.term, link.right.term
    if left is None or right is None or step.code in UNREAD:
        return "verify that $…$"
    unshared = _named(right.symbols - left.symbols) or _named(left.symbols - right.symbols)
    wanted = unshared[:MOST_SYMBOLS] if step.code is Code.OUTSIDE_FACT else []
    return "verify given " + ("; ".join(f"${name} = …$" for name in wanted) or "$…$")


def _named(symbols: frozenset[Term]) -> list[str]:
    return sorted(map(latex, symbols))
