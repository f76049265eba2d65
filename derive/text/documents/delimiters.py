"""The marks that open and close maths: dollars, brackets, environments and tags."""

from __future__ import annotations

import re

from derive.text.documents.formulas import emit_formula
from derive.text.documents.scanner import PARAGRAPH_END, Match, Rules, Scanner, replace

ENVIRONMENT = (
    r"(?:equation|align|alignat|flalign|xalignat|xxalignat|gather|multline|eqnarray|displaymath"
    r"|IEEEeqnarray|(?:sub)?numcases|dmath|empheq|aligned|alignedat|gathered|split|math)\*?"
)
_LETTER = r"[^\W\d_]"
# After a blank line, a heading or plain words show that a display was left open.
_PROSE_PARAGRAPH = (
    rf"{PARAGRAPH_END}[ \t>*]*+(?:#++ |\\(?:sub)*section|{_LETTER}{{4,}}+[,:.]?$"
    rf"|{_LETTER}{{3,}}+,? {_LETTER}{{2}}|{_LETTER}{{1,2}},? {_LETTER}{{3,}}+ )"
)
_TEXT_GROUP = re.compile(r"\\[a-zA-Z]++(?:\{[^{}]*+\})?")
_WORD = re.compile(
    rf"(?<!\S)(?:{_LETTER}{{3,}}+|or|to|of|is|in|at|a(?= {_LETTER}{{3}}))(?![^\s,.])"
)
_MATHS_SIGN = re.compile(r"[\\=^_<>≤≥≈]")
_LABEL_AFTER = r"[ \t]*+(?:\{[ \t]*+#([\w:.-]++)[^{}\n]*+\}|\(([\w:.-]++)\)[ \t]*+$)"
_INLINE_DOLLARS = r"(?<![$\\])\$[^$\s][^$\n]*+(?<! )\$(?![$\d])"
_JEKYLL_HEADER = r"---\n(?:.*+\n){0,20}?layout:"
_MAX_NESTED_DOLLARS = 12


def unclosed(scan: Scanner, opener: Match) -> int:
    return scan.skip(
        f"{opener[0].strip()} is never closed, so its maths was not read", *opener.span()
    )


def find_closer(scan: Scanner, opener: Match, closer: str, masked: bool = True) -> Match | None:
    """The closer of a display, unless the same opener or a paragraph of prose comes first."""
    close = scan.find(closer, opener.end(), masked)
    if not close or scan.before(_PROSE_PARAGRAPH, opener.end(), close.start()):
        return None
    again = re.escape(opener[0]) + ("(?![a-zA-Z])" if opener[0][-1].isalpha() else "")
    return None if scan.before(again, opener.end(), close.start(), masked) else close


def stands_alone(scan: Scanner, end: int) -> bool:
    """Whether the formula that ends here has its line to itself, but for punctuation."""
    return not scan.line_has_words and bool(scan.at(r"[ \t.,;]*+(?:$|<|\\\\|\|?\{\{)", end))


def _double_dollars(scan: Scanner, opener: Match) -> int:
    close = find_closer(scan, opener, r"\$\$")
    if not close:
        return unclosed(scan, opener)
    label = scan.at(_LABEL_AFTER, close.end()) if scan.hosted else None
    end = label.end() if label else close.end()
    latex = scan.text[opener.end() : close.start()]
    inline = _in_jekyll_sentence(scan, end) and not re.search(r"\n|\\\\|\\label|\\tag", latex)
    name = label[label.lastindex or 0] if label else None
    emit_formula(scan, opener.end(), close.start(), not inline, name)
    return end


def _in_jekyll_sentence(scan: Scanner, end: int) -> bool:
    """Jekyll writes inline maths with two dollars too, so the place in the sentence decides."""
    if not scan.hosted or (scan.find(_INLINE_DOLLARS, 0) and not scan.at(_JEKYLL_HEADER, 0)):
        return False
    words_after = not scan.at(r"[ \t]*+(?:$|\$\$|<)", end)
    return (scan.line_has_words and words_after) or bool(scan.at(r" ++\w", end))


def _single_dollar(scan: Scanner, opener: Match) -> int | None:
    start = position = opener.end()
    for _ in range(_MAX_NESTED_DOLLARS):
        close = scan.find(r"\$", position, masked=True)
        if not close or scan.before(PARAGRAPH_END, start, close.start()):
            break
        latex = scan.masked[start : close.start()]
        if latex.count("{") > latex.count("}") and re.search(r"\\(?:text|[mh]box)", latex):
            position = close.end()  # maths inside \text
            continue
        if scan.hosted and _is_money(latex, scan.text[close.end() : close.end() + 1]):
            return None
        emit_formula(scan, start, close.start(), display=False)
        return close.end()
    return None if scan.hosted and not scan.at(r"\\[a-zA-Z]", start) else unclosed(scan, opener)


def _is_money(between: str, following: str) -> bool:
    """Whether two dollar signs are currency or shell variables, with `between` as their prose."""
    if not between.strip() or "`" in between:
        return True
    words = len(_WORD.findall(_TEXT_GROUP.sub("#", between)))
    signs = bool(_MATHS_SIGN.search(between))
    opens_tight, closes_tight = not between[0].isspace(), not between[-1].isspace()
    if between.lstrip()[0].isdigit() and (following.isdigit() or (words and not signs)):
        return True
    if opens_tight and closes_tight:
        return False
    if signs:
        padded = not opens_tight and not closes_tight
        return words > (2 if padded else int("\\" in between))
    return bool(words) or opens_tight != closes_tight


def _brackets(scan: Scanner, opener: Match) -> int | None:
    slashes, display = opener[1], opener[2] == "["
    closer = re.escape(slashes + ("]" if display else ")"))
    close = find_closer(scan, opener, closer, masked=len(slashes) == 1)
    if not close:
        escape = scan.hosted and not scan.at(r"\s*+(?:\\[a-zA-Z]|\w++ ?[=^])", opener.end())
        return None if escape or len(slashes) > 1 else unclosed(scan, opener)
    latex = scan.text[opener.end() : close.start()]
    # In Markdown the same marks escape a bracket, as in \[1\].
    plain = not _MATHS_SIGN.search(latex) and (display or _WORD.search(latex))
    if scan.hosted and scan.escaped_brackets and plain and not stands_alone(scan, close.end()):
        scan.write(opener[2])
        return opener.end()
    emit_formula(scan, opener.end(), close.start(), display)
    return close.end()


def _environment(scan: Scanner, opener: Match) -> int:
    name = opener[1]
    close = find_closer(scan, opener, closer_of(scan, rf"\end{{{name}}}"))
    if not close:
        return unclosed(scan, opener)
    if name == "math" or not close[0].endswith(f"{{{name}}}"):
        emit_formula(scan, opener.end(), close.start(), display=name != "math")
    else:
        emit_formula(scan, opener.start(), close.end(), display=True)
    return close.end()


def closer_of(scan: Scanner, closer: str) -> str:
    """A pattern for `closer` and for the macros that stand for it."""
    spellings = [closer, *scan.reading.setup.closing_macros.get(closer, ())]
    return "|".join(
        re.escape(text).replace(r"end\{", r"end *\{") + ("(?![a-zA-Z])" * text[-1].isalpha())
        for text in spellings
    )


def emit_wrapped(scan: Scanner, start: int, end: int, display: bool) -> None:
    """What a tag holds: one bare formula, or LaTeX with delimiters of its own."""
    delimited = rf"\s*+(?:\$|\\[\[(]|\\begin *\{{(?!aligned|split|gathered){ENVIRONMENT}\}})"
    if scan.at(delimited, start) and scan.rules is not TEX_MATHS:
        scan.scan(TEX_MATHS, start, end)
    else:
        emit_formula(scan, start, end, display)


def _tag(scan: Scanner, opener: Match) -> int:
    name, start = opener[1].lower(), opener.end()
    close = scan.find(rf"(?i:</{name}\s*+>)", start)
    if not close or scan.before(rf"(?i:<{name}[ >])", start, close.start()):
        return unclosed(scan, opener)
    if scan.at(r"\s*+<(?:m[a-z]++|semantics)[ >]", start):
        scan.skip("MathML is not read; write the formula in LaTeX", *opener.span())
    elif not re.search(r"(?<![\w\"-])chem\b", opener[2]):
        indented = scan.text.endswith(":", 0, opener.start()) and not scan.line_has_words
        display = "block" in opener[2] or indented or stands_alone(scan, close.end())
        emit_wrapped(scan, start, close.start(), display)
    return close.end()


TEX_MATHS: Rules = (
    (r"\$\$", _double_dollars),
    (r"\$", _single_dollar),
    (r"(\\)([\[(])", _brackets),
    (rf"\\begin *\{{({ENVIRONMENT})\}}", _environment),
    replace(r"\\\$", "$"),
)
HOSTED_MATHS: Rules = (
    (r"(\\\\)([\[(])", _brackets),
    *TEX_MATHS,
    (r"<((?i:math|latex))((?:\s[^<>]*+)?)>", _tag),
    replace(r"(\\(?:eq)?ref)\{([^{}\n]*+)\}", r"\\eqref{\2}"),
)
