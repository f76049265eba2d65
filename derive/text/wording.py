"""Phrases that several messages share."""

from __future__ import annotations

from collections.abc import Collection
from difflib import get_close_matches


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def unknown_name(kind: str, name: str, known: Collection[str]) -> str:
    (nearest,) = get_close_matches(name.lower(), known, n=1, cutoff=0)
    return f"unknown {kind} {name!r}; did you mean {nearest!r}?"
