"""Where forms that are built alike differ."""

from __future__ import annotations

from collections.abc import Sequence

from derive.judging.lint.forms import LintForm


def key_with(form: LintForm, part: LintForm, key: int) -> int:
    """The key that `form` would have, if `part` of it had this one."""
    while part is not form and part.parent:
        siblings = [child.key for child in part.parent.children]
        siblings[part.place] = key
        key, part = hash((part.parent.label, *siblings)), part.parent
    return key


def columns(members: Sequence[LintForm]) -> list[Sequence[LintForm]] | None:
    """The tokens in like places, if the members are all built alike."""
    if not any(member.children for member in members):
        return [members]
    if len({(member.label, len(member.children)) for member in members}) > 1:
        return None
    found: list[Sequence[LintForm]] = []
    for parts in zip(*(member.children for member in members), strict=True):
        inner = columns(parts)
        if inner is None:
            return None
        found += inner
    return found
