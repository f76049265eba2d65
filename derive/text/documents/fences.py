"""Markdown's fenced blocks and code spans, which hold code, maths or more prose."""

from __future__ import annotations

import re

from derive.text.documents.formulas import emit_formula, emit_paragraphs
from derive.text.documents.scanner import PARAGRAPH_END, Match, Rules, Scanner
from derive.text.documents.theorems import opening_words, scope_kind

_MARGIN = r"^[ \t>]*+(?:(?:[-*+]|\d++[.)]|:(?= )) ++)?"
PROSE_DIRECTIVE = re.compile(
    r"\{(?:prf:\w+|admonition|attention|caution|danger|error|hint|important|note|seealso|tip"
    r"|warning|dropdown|toggle|margin|sidebar|topic|card|div|tab-\w+|epigraph|figure|theorem|lemma"
    r"|proof|definition|proposition|corollary|example|remark|exercise|solution|conjecture|hypothesis)\b"
    r"|ad-\w+|\{=(?:la)?tex\}"
)
_CODE_DIRECTIVE = re.compile(r"\{(?:code(?:-block|-cell)?|sourcecode|literalinclude|raw)\}")
_BLOCK_END = rf"{PARAGRAPH_END}|\n[ \t>]*+(?:[-*+]|\d++[.)]|#++) "
_OPTIONS = r"(?:\n[ \t>]*+:[\w-]++:.*+|\n---(?:\n[\w-]++:.*+)++\n---)*+"


def _fence(scan: Scanner, opener: Match) -> int:
    marks, info = opener[1], opener[2].strip()
    if not info and scan.fences and marks.startswith(scan.fences[-1]):
        scan.fences.pop()
        scan.write("\n\n")
        scan.close("fence", opener)
        return opener.end()
    options = scan.at(_OPTIONS, opener.end()) if info.startswith("{") else None
    start = options.end() if options else opener.end()
    maths = re.fullmatch(r"(?:math|katex|\{math\})(?: .*)?", info)
    if not maths and (
        (marks[0] == ":" and not _CODE_DIRECTIVE.match(info)) or PROSE_DIRECTIVE.match(info)
    ):
        scan.fences.append(marks)
        scan.open(scope_kind(info), opener, "fence")
        kinds = (opening_words(word) for word in re.findall(r"[a-zA-Z]+", info)[:2])
        scan.write(next(filter(None, kinds), "\n\n"))
        return start
    closer = rf"^[ \t>]*+{marks[0]}{{{len(marks)},}}+[ \t]*+$"
    ends = scan.code_fences.get(opener.start())
    if ends is None and (close := scan.find(closer, start)):
        ends = close.span()
    if ends is None:
        scan.skip(f"{marks[:9]} is never closed, so the rest was not read", *opener.span(1))
        return scan.end
    scan.write("\n\n")
    if maths:
        found = re.search(r"(?:label|name): *(\S+)", options[0]) if options else None
        label = found[1] if found else None
        if info.startswith("{math} "):
            emit_formula(
                scan, opener.end() - len(opener[2].partition("}")[2]), opener.end(), True, label
            )
        emit_paragraphs(scan, start, max(start, ends[0]), label)
    return max(ends[1], opener.end())


def _code_span(scan: Scanner, opener: Match) -> int | None:
    role, ticks = opener[1], opener[2]
    close = scan.find(rf"(?<!`)`{{{len(ticks)}}}(?!`)", opener.end())
    if not close or scan.before(_BLOCK_END, opener.end(), close.start()):
        return None
    if role == "{math}" or (role == "$" and scan.at(r"\$", close.end())):
        emit_formula(scan, opener.end(), close.start(), display=False)
        return close.end() + (role == "$")
    if role == "{eq}":
        scan.write(rf"\eqref{{{scan.text[opener.end() : close.start()]}}}")
    elif role and role.startswith(("{cite", "{ref", "{doc", "{prf:ref")):
        scan.cite()
    return close.end()


FENCES: Rules = (
    (rf"{_MARGIN}(`{{3,}}+(?=[^`\n]*+$)|~{{3,}}+|:{{3,}}+)(.*)", _fence),
    (r"(\{[a-z:]{1,20}\}|\$)?(?<!`)(`{1,8}+)(?!`)", _code_span),
)
