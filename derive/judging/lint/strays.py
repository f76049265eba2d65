"""Checks for a symbol that occurs once, and is one edit from one that the page uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from derive.judging.lint.findings import Finding, quoted
from derive.judging.lint.forms import LintForm
from derive.judging.lint.sheet import LintSide, Sheet
from derive.text.latex.tree import NodeKind


def misplaced_script(sheet: Sheet) -> Iterator[Finding]:
    """`x^i` or `x1` for the `x_i` or `x_1` beside it, in a display with no other bare x."""
    for rows in sheet.displays.values():
        letters = [(side, each) for row in rows for side in row.sides for each in side.letters]
        bare = Counter(letter.key for _, letter in letters if _is_bare(letter))
        for side, letter in letters:
            script = _script_after(letter) if bare[letter.key] == 1 and _is_bare(letter) else None
            if script and (meant := _member(sheet, side, letter, script)):
                message = (
                    f"{quoted(letter)} has a subscript everywhere else; is it {quoted(meant)}?"
                )
                whole = letter.decorated is not letter
                fault, mend = (letter.decorated, meant.node.latex) if whole else (script, None)
                yield Finding("stray-symbol", side, fault, message, mend)


def _is_bare(letter: LintForm) -> bool:
    parent = letter.parent
    has_subscript = parent and parent.kind is NodeKind.SCRIPT and parent.children[1]
    return not (letter.place == 0 and has_subscript)


def _script_after(letter: LintForm) -> LintForm | None:
    parent = letter.parent
    if parent and parent.kind is NodeKind.SCRIPT and letter.place == 0:
        upper = parent.children[2]
        return upper if upper.kind is NodeKind.LETTER else None
    digits = (form for form in letter.later_factors[:1] if form.kind is NodeKind.NUMBER)
    return next((form for form in digits if form.node.extent[0] == letter.node.extent[1]), None)


def _member(sheet: Sheet, side: LintSide, letter: LintForm, script: LintForm) -> LintForm | None:
    beside = (s for row in sheet.displays[side.row.run.formula] for s in row.sides)
    for form in (form for other in beside for form in other.form.walk()):
        parts = form.children if form.kind is NodeKind.SCRIPT else ()
        if parts and (parts[0].key, parts[1].key) == (letter.key, script.key) and not parts[2]:
            return form
    return None


def stray_symbol(sheet: Sheet) -> Iterator[Finding]:
    """The `H_T` of `a_T + H_T`, in a row that has `N_T + a_T`, on a page with no other `H_…`."""
    heads = Counter(f.key for side in sheet.sides for f in side.letters if f.host is None)
    for row in sheet.rows:
        sums = [(side, f) for side in row.sides for f in side.form.walk() if f.kind is NodeKind.SUM]
        for side, total in sums:
            for term in total.children:
                symbol = term.children[1]
                if symbol.kind is not NodeKind.SCRIPT or not symbol.is_symbol:
                    continue
                if heads[symbol.base.key] > 1 or not symbol.children[1]:
                    continue
                fits = (_in_its_place(term, other) for _, other in sums)
                if meant := next(filter(None, fits), None):
                    message = f"{quoted(symbol)} occurs nowhere else; is it {quoted(meant)}?"
                    yield Finding("stray-symbol", side, symbol, message, meant.node.latex)


def _in_its_place(term: LintForm, other: LintForm) -> LintForm | None:
    """What another sum has where this one has the term, if it differs only in its letter."""
    assert term.parent is not None
    rest = {each.key for each in term.parent.children if each is not term}
    extra = [each for each in other.children if each.key not in rest]
    if not rest or len(extra) != 1 or len(other.children) != len(term.parent.children):
        return None
    (sign, own), (other_sign, rival) = term.children, extra[0].children
    scripts = ([part.key for part in form.children[1:]] for form in (own, rival))
    alike = (
        sign.key == other_sign.key
        and rival.kind is NodeKind.SCRIPT
        and next(scripts) == next(scripts)
    )
    return rival if alike and rival.key != own.key else None
