"""Presentation MathML as LaTeX."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.text.documents import structures
from derive.text.documents.characters import is_relation, joined, operator, symbols, words
from derive.text.documents.elements import Tag
from derive.text.documents.structures import Unconvertible, fenced, marked, scripted, stacked

_ROWS = {"math", "mrow", "mstyle", "mpadded", "mtd", "span", "em", "i"}
_TOKENS = {"mi", "mn", "mo", "mtext", "ms"}
_ARITY = {
    **dict.fromkeys(["mfrac", "mroot", "msub", "msup", "munder", "mover"], 2),
    **dict.fromkeys(["msubsup", "munderover"], 3),
}
_OPENERS, _CLOSERS = "([{|‖∣∥", ")]}|‖∣∥"
_INVISIBLE_TIMES = "\u2062"
_TAG = re.compile(r"\\text\{\s*\(([^()]{1,12})\)\s*\}")


def formula(element: Tag) -> str:
    """The rows of an alignment stand on the lines that they have in the page."""
    table = element
    while table.name != "mtable" and len(parts := _shown(table)) == 1:
        if table.name not in (*_ROWS, "semantics"):
            break
        table = parts[0]
    if table.name != "mtable":
        return _latex(element, "", 0)
    rows, line = [], element.line
    for row in table.children:
        cells = [cell.strip() for cell in _cells(row, "", 0)]
        label = _latex(row.children[0], "", 0) if row.name == "mlabeledtr" and cells else ""
        label = label or (cells.pop() if cells[1:] and _TAG.fullmatch(cells[-1]) else "")
        label = re.sub(r"\\[a-z]+|[(){}\s]", "", label)
        text = re.sub(r"^(?: & )+(?=[^=<>])(?=.* & )|(?: & )+$", "", " & ".join(cells))
        text = re.sub(r"^(?: & )*\\begin\{matrix\}(.*)\\end\{matrix\}$", _unless_several, text)
        rows.append("\n" * (row.line - line) + text + rf" \tag{{{label}}}" * bool(label))
        line = row.line
    return r" \\ ".join(rows)


def _unless_several(found: re.Match[str]) -> str:
    """An alignment that is numbered as a whole is a table in a table."""
    return found[0] if r"\end{matrix}" in found[1] else found[1]


def _shown(element: Tag) -> list[Tag]:
    return [x for x in element.children if not x.name.startswith("annotation")]


def _cells(row: Tag, style: str, depth: int) -> list[str]:
    cells = row.children[row.name == "mlabeledtr" :]
    return [_latex(cell, style, depth + 1) for cell in cells]


def _latex(element: Tag, style: str, depth: int) -> str:
    if depth > structures.MAX_DEPTH:
        raise Unconvertible(f"it nests more than {structures.MAX_DEPTH} deep")
    name, option = element.name, element.attributes.get
    style = option("mathvariant", style)
    children = _shown(element)
    if name in _TOKENS and not children:
        return _token(element, style)

    def row(style: str = style) -> str:
        return _row(element, style, depth + 1)

    def parts() -> list[str]:
        if len(children) != _ARITY.get(name, len(children)):
            raise Unconvertible(f"its {name} does not have {_ARITY[name]} parts")
        return [_latex(child, style, depth + 1) for child in children]

    match name:
        case _ if name in _ROWS or name in _TOKENS:  # KaTeX puts whole structures in a token
            return row()
        case "strong" | "b":
            return row("bold")
        case "sub" | "sup":
            return ("^" if name == "sup" else "_") + f"{{{row()}}}"
        case "semantics" | "maction" if children:
            return _latex(children[0], style, depth + 1)
        case "mphantom" | "none" | "malignmark" | "maligngroup":
            return ""
        case "mspace":
            return _space(element)
        case "mfrac":
            has_bar = not re.fullmatch(r"0*\.?0+[a-z]*", option("linethickness", "1"))
            top, bottom = parts()
            return structures.fraction(top, bottom, has_bar)
        case "msqrt":
            return structures.root(row())
        case "mroot":
            return structures.root(*parts())
        case "msub" | "msup" | "msubsup":
            base, *scripts = parts()
            return scripted(base, *[""] * (name == "msup"), *scripts)
        case "munder" | "mover" | "munderover":
            base, *scripts = parts()
            mark = children[1].text.strip() if name != "munderover" else ""
            accented = None if is_relation(base.strip()) else marked(base, mark, name == "mover")
            return accented or stacked(base, *[""] * (name == "mover"), *scripts)
        case "mmultiscripts":
            return _multiscripts(children, style, depth + 1)
        case "mfenced":
            between = "".join(option("separators", ",").split())
            marks = [between[min(at, len(between) - 1) :][:1] for at in range(len(children) - 1)]
            pairs = zip(["", *marks], parts(), strict=False)
            inside = joined(*(piece for mark, part in pairs for piece in (symbols(mark), part)))
            return fenced(option("open", "("), inside, option("close", ")"))
        case "mtable":
            return structures.table([_cells(each, style, depth + 1) for each in children])
        case "menclose":
            return _enclosed(row(), option("notation", "longdiv"))
    raise Unconvertible(f"it holds a <{name}> element, which is not presentation MathML")


def _row(element: Tag, style: str, depth: int) -> str:
    children = [x for x in element.content if isinstance(x, Tag) or x.strip()]
    letters = [x for x in children if isinstance(x, Tag) and x.name == "mi"]
    if letters[1:] and len(letters) == len(children) and element.name == "mrow":
        upright = all(x.attributes.get("mathvariant", style) == "normal" for x in letters)
        if upright and re.fullmatch("[a-zA-Z]+", word := "".join(x.text for x in letters)):
            return rf"\mathrm{{{word}}}"
    parts: list[str] = []
    marks = [_sign(child) for child in children]
    for at, child in enumerate(children):
        latex = _latex(child, style, depth) if isinstance(child, Tag) else _text(child, style)
        after_digit = at > 1 and parts[at - 2][-1:].isdigit()
        if after_digit and marks[at - 1] == _INVISIBLE_TIMES and latex[:1].isdigit():
            latex = r"\cdot " + latex
        parts.append(latex)
    return _with_fences(parts, marks)


def _sign(child: Tag | str) -> str | None:
    """The character of an operator, which some writers wrap in rows."""
    while isinstance(child, Tag) and child.name == "mrow" and len(child.children) == 1:
        child = child.children[0]
    return child.text.strip() if isinstance(child, Tag) and child.name == "mo" else None


def _with_fences(parts: list[str], marks: Sequence[str | None]) -> str:
    """Brackets make a table a matrix, and a fraction with no bar a binomial coefficient."""
    for at, part in enumerate(parts):
        opener = marks[at - 1] if at else None
        if part.startswith((r"\begin{matrix}", r"\atop")) and opener and opener in _OPENERS:
            closer = marks[at + 1] if marks[at + 1 :] else None
            closer = closer if closer and closer in _CLOSERS else ""
            if closer or opener == "{":
                parts[at - 1], parts[at] = "", fenced(opener, part, closer)
                parts[at + 1 : at + 1 + bool(closer)] = [""] * bool(closer)
    # A bar that is missing its partner marks an evaluation, and needs its extent.
    if len(parts) > 2 and marks[0] == "" and marks[-1] in ("|", "∣"):
        return fenced("", joined(*parts[1:-1]), "|")
    return joined(*parts)


def _text(text: str, style: str) -> str:
    """Pandoc writes simple formulas as italic letters and plain text."""
    plain = re.sub(r"[\u2004-\u2006]", " ", text)
    pieces = re.split(r"([a-zA-Z]{2,})", plain)
    spelled = joined(*(operator(x) if at % 2 else symbols(x) for at, x in enumerate(pieces)))
    return structures.styled(spelled, style)


def _token(element: Tag, style: str) -> str:
    text = element.text.strip(" \t\n")
    if element.name in ("mtext", "ms") and re.search(r"[^\W_]", text):
        return words(element.text)
    if re.fullmatch(r"[a-zA-Z]{2,}(?:\s[a-zA-Z]+)*", text):
        plain = element.name == "mo" or style in ("", "normal")
        return operator(text) if plain else structures.styled(text, style)
    if text in ("∣", "∥") and not {"lspace", "rspace"} & set(element.attributes):
        fence = element.name == "mi" or {"fence", "stretchy", "form"} & set(element.attributes)
        text = {"∣": "|", "∥": "‖"}[text] if fence else text
    latex = symbols(text)
    if element.name == "mo":
        breaks = element.attributes.get("linebreak") == "newline"
        spaced = f" {latex} " if is_relation(latex) else latex
        return r" \\ " * breaks + (structures.styled(latex, "normal") if text == "d" else spaced)
    return structures.styled(latex, style) if text.isalnum() else latex


def _space(element: Tag) -> str:
    if element.attributes.get("linebreak") == "newline":
        return r" \\ "
    width = re.match(r"(\d*\.?\d+)em", element.attributes.get("width", ""))
    return r"\quad " if width and float(width[1]) > 0.9 else r"\," if width else ""


def _multiscripts(children: list[Tag], style: str, depth: int) -> str:
    names = [child.name for child in children]
    cut = names.index("mprescripts") if "mprescripts" in names else len(names)
    base, *after = [_latex(child, style, depth) for child in children[:cut]] or [""]
    before = [_latex(child, style, depth) for child in children[cut + 1 :]]
    if len(after) not in (0, 2) or len(before) not in (0, 2):
        raise Unconvertible("it holds a tensor's row of indices")
    base = rf"\prescript{{{before[1]}}}{{{before[0]}}}{{{base}}}" if before else base
    return scripted(base, *after)


def _enclosed(body: str, notation: str) -> str:
    commands = {"box": "boxed", "circle": "boxed", "strike": "cancel", "radical": "sqrt"}
    for word, command in {**commands, "top": "overline", "bottom": "underline"}.items():
        if word in notation:
            return rf"\{command}{{{body}}}"
    raise Unconvertible(f"it holds an enclosure of the kind {notation[:20]}")
