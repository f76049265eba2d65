"""The kinds of slip that authors corrected, told from how the row's tokens changed."""

from __future__ import annotations

import re
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

from corpus_runs import CORRECTIONS, corrections_in

from derive.reading.model import EditKind
from derive.text.latex.vocabulary import FUNCTIONS, LETTERS

TOKEN = re.compile(r"\\[a-zA-Z]+|\d+(?:\.\d+)?|\\.|\S")
_LAYOUT = {*"{}&$", r"\left", r"\right", r"\,", r"\;", r"\!", r"\ ", r"\\", r"\cdot"}


def tokens(latex: str) -> list[str]:
    return [token for token in TOKEN.findall(latex) if token not in _LAYOUT]


def row_of(page: Path, lines: list[int]) -> list[str]:
    text = page.read_text(encoding="utf-8").split("\n")
    return tokens(" ".join(text[line - 1] for line in lines))


def is_letter(token: str) -> bool:
    return token in LETTERS or (len(token) == 1 and token.isalpha())


def kind_of(before: list[str], after: list[str]) -> EditKind | None:
    """That of the first change, or None if it is no edit that derive tries."""
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
    if not changes:
        return None
    if Counter(before) == Counter(after):
        return EditKind.ORDER
    _, start, end, new_start, new_end = changes[0]
    old, new, lead = before[start:end], after[new_start:new_end], before[start - 1 : start]
    changed = "".join(old + new)
    if set(changed) <= set("+-"):
        is_sign = "-" in changed
        return EditKind.SIGN if is_sign else None
    if changed in ("-1", "+1"):
        return EditKind.COUNT
    if lead == ["^"] or changed.startswith("^"):
        named = {"^-1": EditKind.INVERSE, "^T": EditKind.TRANSPOSE, r"^\top": EditKind.TRANSPOSE}
        return named.get(changed, EditKind.EXPONENT)
    if lead == ["_"] or changed.startswith("_"):
        return EditKind.INDEX
    if any(token in FUNCTIONS or token == r"\sqrt" for token in old + new):
        return EditKind.FUNCTION
    if len(old) == len(new) == 1:
        if changed.replace(".", "").isdigit():
            return EditKind.NUMBER
        return EditKind.LETTER if is_letter(old[0]) or is_letter(new[0]) else None
    is_factor = all(is_letter(t) or t.isdigit() or t == r"\frac" for t in old + new)
    return EditKind.FACTOR if is_factor and not (old and new) else None


def slips_in(corpus: Path) -> dict[str, int]:
    """One more than the count of each kind, since any kind can happen."""
    folder = corpus / CORRECTIONS
    counts = Counter(
        kind_of(
            row_of(folder / name, error["wrong"]),
            row_of(folder / error["mended"], error["mended_lines"]),
        )
        for name, error in corrections_in(corpus).items()
    )
    return {kind.name.lower(): counts[kind] + 1 for kind in EditKind}
