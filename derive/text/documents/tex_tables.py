"""LaTeX tables whose preamble, such as `>{$}l<{$}`, sets some columns as maths."""

from __future__ import annotations

import re

from derive.text.documents.definitions import arguments, inside
from derive.text.documents.formulas import emit_formula
from derive.text.documents.scanner import Match, Scanner

_GROUP = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_COLUMN = re.compile(rf"(>\s*+{_GROUP}\s*+)?[a-zA-Z](?:{_GROUP})?|[<@!]\s*+{_GROUP}")
_REPEAT = re.compile(rf"\*\s*+\{{(\d\d?)\}}\s*+({_GROUP})")
_MARK = re.compile(r"\\\\(?:\[[^\[\]]*+\])?|\\(?:begin|end)\b|\\.|%.*|[{}&]")
_RULES = r"(?:\s*+\\(?:hline|toprule|midrule|bottomrule))*+"


def read_maths_columns(scan: Scanner, opening: Match) -> int | None:
    """Read the body of the table that `opening` begins. None if it has no such column."""
    parts = arguments(scan, opening.end(), 2 if opening[1].endswith(("x", "*")) else 1)
    preamble = scan.text[slice(*inside(parts[-1]))] if parts else ""
    close = scan.find(rf"\\end *\{{{re.escape(opening[1])}\}}", opening.end())
    columns = _COLUMN.finditer(_REPEAT.sub(lambda x: int(x[1]) * x[2][1:-1], preamble))
    is_maths = [bool(re.search(r"\$|\\\(", x[1] or "")) for x in columns if x[0][0] not in "<@!"]
    if not (parts and close and any(is_maths)):
        return None
    start, column, depth = parts[-1][1], 0, 0
    for mark in [*_MARK.finditer(scan.text, start, close.start()), close]:
        ends_row = mark is close or mark[0].startswith("\\\\")
        depth += (mark[0] in ("{", r"\begin")) - (mark[0] in ("}", r"\end"))
        if mark is not close and (depth or not (ends_row or mark[0] == "&")):
            continue
        here, following = [*is_maths[column : column + 2], False, False][:2]
        column = 0 if ends_row else column + 1
        if here and following and not ends_row:
            continue  # neighbours may be the two sides of one equation
        _read_cells(scan, start, mark.start(), here)
        start = mark.end()
        if ends_row:
            scan.close("\\\\", mark)
            scan.open("cell", mark, "\\\\")
    return close.start()


def _read_cells(scan: Scanner, start: int, end: int, is_maths: bool) -> None:
    rules = scan.at(_RULES, start)
    start = min(end, rules.end()) if rules else start
    if is_maths and r"\multicolumn" not in scan.text[start:end]:
        emit_formula(scan, start, end, display=False)
    else:
        scan.scan(scan.rules, start, end)
    scan.write(" | ")
