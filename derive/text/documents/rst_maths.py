"""The maths directive and roles of reStructuredText, which other formats embed."""

from __future__ import annotations

import re

from derive.text.documents.formulas import emit_formula, emit_paragraphs
from derive.text.documents.scanner import Match, Rules, Scanner

_OPTIONS = r"(?:\n[ \t]++:[\w-]++:.*+)*+"


def block_end(scan: Scanner, start: int, margin: str) -> int:
    """The end of the lines after `start` that are blank or indented further than `margin`."""
    block = scan.at(rf".*+(?:\n(?:[ \t]*+$|(?:[ \t]{{{len(margin) + 1}}}| *+\t).*+))*+", start)
    return block.end() if block else start


def _math(scan: Scanner, match: Match) -> int:
    end = block_end(scan, match.end(), match[1])
    line = scan.at(r".*+", match.end())
    assert line
    options = scan.at(_OPTIONS, line.end())
    assert options
    found = re.search(r":(?:label|name): *(\S+)", options[0])
    label = found[1] if found else None
    if options[0]:
        emit_formula(scan, *line.span(), True, label)
    emit_paragraphs(scan, min(end, options.end()) if options[0] else match.end(), end, label)
    return end


def role_rule(scan: Scanner, match: Match) -> int:
    role = match[1] or match[3]
    if not role and not match[0].endswith("_") and scan.find(r"default-role:: *math", 0):
        role = "math"
    if role == "math" or (role and scan.find(rf"role:: *{re.escape(role)}\(math\)", 0)):
        emit_formula(scan, *match.span(2), display=False)
    elif role in ("eq", "math:numref"):
        scan.write(rf"\eqref{{{match[2]}}}")
    elif role != "code":
        scan.write(match[2].partition("<")[0])
        if match[0].endswith("_") or re.match(r"ref|doc|cite|numref|term", role or ""):
            scan.cite()
    return match.end()


RST_MATHS: Rules = (
    (r"^([ \t]*+(?:[-*] ++)*+)\.\. ++(?i:math) ?::", _math),
    (r":(math|eq):`([^`]++)`()", role_rule),
)
