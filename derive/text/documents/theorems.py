"""The names that formats give to theorem-like blocks."""

from __future__ import annotations

import re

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
_ASIDES = {
    "note": "note tip hint warning caution important attention danger error seealso admonition "
    "callout aside sidebar margin dropdown toggle topic card alert info",
    "exercise": "question homework task activity quiz hw",
    "problem": "prob",
    "solution": "answer ans",
    "remark": "rmk observation",
    "example": "eg exmp",
    "conjecture": "cnj conj",
    "algorithm": "alg",
    "theorem": "axiom fact property",
}
_KINDS = {
    **{word: kind for kind, words in _ASIDES.items() for word in [kind, *words.split()]},
    **{short: name.lower() for short, name in _NAMES.items()},
}


def scope_kind(name: str) -> str:
    """The kind of scope that an environment, class or directive opens, or "" for none.

    Authors make names from the usual ones, such as `myexample` and `solution-box`.
    """
    name = name.lower()
    whole = (_KINDS[word] for word in re.findall("[a-z]+", name) if word in _KINDS)
    inside = (kind for word, kind in _KINDS.items() if len(word) > 4 and word in name)
    return next(whole, "") or next(inside, "")


def opening_words(kind: str) -> str:
    """The prose that opens a block of this kind, or "" if it is not theorem-like."""
    name = _NAMES.get(kind.lower())
    return f"\n\n{name}: " if name else ""
