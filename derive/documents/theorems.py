"""The names that formats give to theorem-like blocks."""

from __future__ import annotations

_SHORT_NAMES = {
    "Theorem": ["thm", "theo"],
    "Lemma": ["lem"],
    "Proposition": ["prop", "prp"],
    "Corollary": ["cor"],
    "Claim": [],
    "Proof": ["pf"],
    "Definition": ["def", "defn", "dfn"],
    "Assumption": [],
    "Example": ["exm", "ex"],
    "Exercise": ["exr"],
    "Problem": [],
    "Solution": ["sol", "soln"],
    "Remark": ["rem"],
}
_NAMES = {short: name for name, shorts in _SHORT_NAMES.items() for short in [name.lower(), *shorts]}


def opening_words(kind: str) -> str:
    """The prose that opens a block of this kind, or "" if it is not theorem-like."""
    name = _NAMES.get(kind.lower())
    return f"\n\n{name}: " if name else ""
