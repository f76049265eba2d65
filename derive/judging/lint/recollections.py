"""Check a formula that the prose recalls against the earlier row that it nearly repeats."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judging.lint.differences import key_with
from derive.judging.lint.findings import Finding, quoted
from derive.judging.lint.forms import LintForm
from derive.judging.lint.sheet import LintRow, LintSide, Sheet
from derive.reading.prose import lexicon
from derive.reading.prose.sentences import DISPLAY
from derive.text.latex.tree import NodeKind

MISQUOTED = "misquoted"
SMALLEST, LARGEST = 8, 200


def misquoted(sheet: Sheet) -> Iterator[Finding]:
    """Another letter may be another case on purpose. Another power, sign or number is not."""
    written: set[int] = set()
    earlier: dict[int, tuple[LintSide, LintForm]] = {}
    for row in sheet.rows:
        size = sum(side.form.size for side in row.sides)
        if not row.is_whole or len(row.sides) != 2 or not SMALLEST <= size <= LARGEST:
            continue
        whole = hash((*row.signs, *(side.form.key for side in row.sides)))
        gaps = list(_gaps(row))
        if whole not in written and _is_recalled(sheet, row):
            yield from _differences(gaps, earlier)
        written.add(whole)
        earlier.update((key, (side, part)) for key, side, part in gaps)


def _is_recalled(sheet: Sheet, row: LintRow) -> bool:
    """A display with no words of its own goes by the sentence before it."""
    sentence = row.sentence
    if sentence.text.lstrip().startswith(DISPLAY) and sentence.number:
        sentence = sheet.text.sentences[sentence.number - 1]
    return lexicon.RECALLS.search(sentence.text.lower()) is not None


def _differences(
    gaps: list[tuple[int, LintSide, LintForm]], earlier: dict[int, tuple[LintSide, LintForm]]
) -> Iterator[Finding]:
    for key, side, part in gaps:
        if key in earlier and earlier[key][0].row.sentence is not side.row.sentence:
            witness, meant = earlier[key]
            if _stem(part) == _stem(meant):
                message = f"it recalls line {witness.line}, which has {quoted(meant)} here"
                yield Finding(MISQUOTED, side, part, message, meant.node.latex, witness)


def _gaps(row: LintRow) -> Iterator[tuple[int, LintSide, LintForm]]:
    """The key of the row with each symbol or sign left out in turn."""
    for side in row.sides:
        for part in side.form.walk():
            is_sign = part.kind is NodeKind.MARK and part.text in "+-" and bool(part.node.latex)
            if is_sign or (part.is_symbol and part is part.decorated):
                keys = [key_with(s.form, part, 0) if s is side else s.form.key for s in row.sides]
                yield hash((*row.signs, *keys)), side, part


def _stem(part: LintForm) -> object:
    """What stays when only a power or a sign changes."""
    if part.kind is NodeKind.SCRIPT and part.children[2].kind is NodeKind.NUMBER:
        return part.children[0].key, part.children[1].key if part.children[1] else None
    if part.kind is NodeKind.SCRIPT and not part.children[2]:
        return part.children[0].key, part.children[1].key
    return None if part.kind is NodeKind.MARK else (part.key, None)
