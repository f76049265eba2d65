"""Finding the formulas in a web page as KaTeX, MathJax, LaTeXML, Pandoc and the wikis write them.

The author's own TeX is taken where the page keeps it, and otherwise the MathML.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from derive.text.documents import mathml
from derive.text.documents.elements import Tag, outermost
from derive.text.documents.structures import Unconvertible
from derive.text.latex import vocabulary
from derive.text.latex.macros import Macros
from derive.text.source import Source

MARKS = re.compile(
    r"<(?:[\w-]+[:-])?math\b|<mjx-|class=[\"']?[^<>\"']{0,60}?\b(?:math|katex|latex|MathJax)", re.I
)
_NAMES = {"math", "mjx-container", "d-math", "math-renderer"}
_CLASSES = {"math", "katex", "katex-display", "arithmatex", "mwe-math-element", "latex"}
_LATEXML_TABLES = {"ltx_equation", "ltx_equationgroup"}
# MathJax 2 leaves its drawings beside the script that holds their TeX.
_DRAWING = re.compile(r"MathJax(?:_\w+)?|mjx-chtml|MJXc-display")
_DELIMITED = re.compile(r"\s*+(?:\$\$(.*)\$\$|\\\[(.*)\\\]|\\\((.*)\\\)|\$(.*)\$)\s*+", re.S)
_HAS_DELIMITERS = re.compile(r"(?<!\\)\\[\[(]|\$|\\begin *\{(?:equation|align|gather|multl|eqna)")
_WORDS = re.compile(r"(?<![\\{\w])[a-z]{3,} [a-z]{3,} ")
_PLAIN_HTML = {"em", "i", "strong", "b", "sub", "sup"}


@dataclass(frozen=True)
class Rendered:
    """What lies between two offsets of the page. With neither LaTeX nor a problem, it is hidden."""

    start: int
    end: int
    latex: str = ""
    display: bool = False
    problem: str = ""


def formulas_in(source: Source) -> Iterator[Rendered]:
    if MARKS.search(source.text):
        has_scripts = "math/tex" in source.text
        for element in outermost(source, _holds_maths):
            yield from _formulas(element, has_scripts)


def _holds_maths(element: Tag) -> bool:
    classes = element.classes
    if element.name in _NAMES or classes & _LATEXML_TABLES:
        return True
    named = classes & _CLASSES or any(map(_DRAWING.fullmatch, classes))
    return bool(named) and element.name in ("span", "div", "img")


def _formulas(outer: Tag, has_scripts: bool) -> Iterator[Rendered]:
    """What only wraps formulas, or has delimiters of its own, is left as it is."""
    pending = [outer]
    while pending:
        element, found = pending.pop(), None
        if not element.end and element.name == "math":
            yield Rendered(element.start, element.opened, problem="<math> is never closed")
        elif element.end and _holds_maths(element):
            try:
                found = _formula(element, has_scripts)
            except Unconvertible as error:
                found = Rendered(element.start, element.end, problem=str(error))
        if found:
            yield found
        else:
            pending += element.children[::-1]


def _formula(element: Tag, has_scripts: bool) -> Rendered | None:
    classes, extent = element.classes, (element.start, element.end)
    if has_scripts and any(map(_DRAWING.fullmatch, classes)) and element.name != "mjx-container":
        return Rendered(*extent)
    if classes & _LATEXML_TABLES:
        return Rendered(*extent, _latexml_rows(element), display=True)
    display = _is_display(element)
    if (
        element.name == "math"
        or classes & {"katex", "katex-display", "mwe-math-element"}
        or (element.name == "mjx-container")
    ):
        return Rendered(*extent, _typeset(element), display)
    images = [image.attributes.get("alt", "") for image in element.all("img")]
    if len(images) == 1 and not re.search(r"[a-zA-Z]", element.text):  # but for its number
        return Rendered(*extent, images[0].strip("$"), display)
    if {x.name for x in element.children} - _PLAIN_HTML:
        return None
    if element.children:
        return Rendered(*extent, mathml.formula(element), display)
    tex = element.text
    if delimited := _DELIMITED.fullmatch(tex):
        inside = delimited[delimited.lastindex or 0]
        if len(_HAS_DELIMITERS.findall(tex)) > 4 or re.search(
            r"\\[\])]|\$\$", inside.replace("\\\\", "")
        ):
            return None
        lead = "\n" * tex.count("\n", 0, delimited.start(delimited.lastindex or 0))
        return Rendered(*extent, lead + inside, (delimited.lastindex or 0) < 3)
    # A class of this name may also mark a passage about mathematics.
    is_formula = element.name in _NAMES or classes & {"inline", "display"}
    if not is_formula and (_HAS_DELIMITERS.search(tex) or _WORDS.search(tex)):
        return None
    return Rendered(*extent, tex, display) if tex.strip() else None


def _is_display(element: Tag) -> bool:
    options = element.attributes
    inner = next(element.all("math"), element).attributes
    return (
        bool(element.classes & {"display", "katex-display", "math-display", "js-display-math"})
        or element.name == "div"
        or "block" in options
        or any(x.get("display") in ("block", "true") for x in (options, inner))
        or inner.get("mode") == "display"
    )


def _typeset(element: Tag) -> str:
    """The TeX is passed over if it has macros that only the renderer was told of."""
    math = next((tag for tag in element.all("math") if tag.name == "math"), None)
    tex = _tex_of(math) if math else ""
    if not tex:
        tags = (part for part in element.walk() if isinstance(part, Tag))
        tex = next(
            filter(None, (x.attributes.get("data-latex") or x.attributes.get("alt") for x in tags)),
            "",
        )
    if math is None or (tex and _is_standard(tex)):
        if tex:
            return tex
        raise Unconvertible("the page holds only its drawing, with no TeX or MathML")
    try:
        return mathml.formula(math) if math.children else math.text
    except Unconvertible:
        if tex:
            return tex
        raise


def _tex_of(math: Tag) -> str:
    for annotation in math.all("annotation"):
        if re.fullmatch(
            r"(?i)(?:application/x-)?(?:la)?tex", annotation.attributes.get("encoding", "")
        ):
            return _unwrapped(annotation.text)
    text = math.attributes.get("alttext", "")  # it may be for speech, or AsciiMath
    has_scripts = re.search(r"[\^_]", text) and not re.search(r"[\^_](?:\W|\w\w)|[a-z]{3}|/", text)
    is_tex = has_scripts or re.search(r"[\\{]", text) or "ltx_Math" in math.classes
    return _unwrapped(text) if is_tex else ""


def _unwrapped(tex: str) -> str:
    """LaTeXML hides its line breaks behind `%`, and Wikipedia braces the whole formula."""
    tex = re.sub(r"(\\.)|%\n", lambda found: found[1] or "", tex)
    braced = re.fullmatch(r"\{\\(?:display|text)style (.*)\}", tex.strip(), re.S)
    return braced[1] if braced else tex


@cache
def _known_commands() -> frozenset[str]:
    tables = (x for x in vars(vocabulary).values() if isinstance(x, frozenset | dict))
    structural = vocabulary.commands(
        "begin end not over choose underset substack forall exists mid"
    )
    return structural.union(*tables, vocabulary.SPELLINGS.values())


def _is_standard(tex: str) -> bool:
    predefined = Macros()
    return all(
        x in _known_commands() or predefined.get(x)
        for x in re.findall(r"\\[a-zA-Z]++", tex.replace("\\\\", " "))
    )


def _latexml_rows(table: Tag) -> str:
    """LaTeXML sets each cell of an alignment as a formula of its own."""
    rows: list[str] = []
    line = table.line
    for row in table.all("ltx_eqn_row") if next(table.all("ltx_eqn_row"), None) else [table]:
        formulas = [tag for tag in row.all("math") if tag.name == "math"]
        cells = [" ".join(_typeset(x).replace(r"\displaystyle", " ").split()) for x in formulas]
        if next(row.all("ltx_intertext"), None):
            cells = [rf"\intertext{{{' '.join(re.findall('[a-zA-Z,.]+', row.text))}}}"]
        if not cells:
            continue
        number = next((tag.text.strip("() \n") for tag in row.all("ltx_tag")), "")
        starts_at_sign = len(cells) == 1 and rows and cells[0][:1] in "=<>+-"
        here = formulas[0].line if formulas else line
        tag = rf" \tag{{{number}}}" * bool(re.fullmatch(r"[\w.*-]+", number))
        rows.append("\n" * (here - line) + "&" * bool(starts_at_sign) + " & ".join(cells) + tag)
        line = here
    return r" \\ ".join(rows)
