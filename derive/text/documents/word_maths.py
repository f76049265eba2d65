"""Word's equations (Office Math Markup) as LaTeX, with tracked changes accepted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from derive.text.documents import structures
from derive.text.documents.characters import BRACES, joined, operator, symbols, words
from derive.text.documents.structures import Unconvertible, fenced, marked, scripted, stacked
from derive.text.latex.vocabulary import CONNECTIVES, FUNCTIONS

REMOVED = ("del", "moveFrom", "Fallback")
_NOT_SHOWN = re.compile(r"\w+Pr|\w+(?:Start|End)|proofErr|lastRenderedPageBreak")
_CONTAINERS = {
    *("oMath", "e", "num", "den", "sub", "sup", "deg", "lim", "fName", "box", "func", "ins"),
    *("moveTo", "sdt", "sdtContent", "smartTag", "hyperlink", "fldSimple", "customXml"),
}
_STYLES = {"p": "normal", "b": "bold", "bi": "bold"}
_LETTERS = re.compile(r"([a-zA-Z]++|[^\W\d_])")


def value(element: Element, path: str, default: str = "") -> str:
    found = element.find(path)
    return default if found is None else found.get("val", "")


def is_on(element: Element, path: str) -> bool:
    return value(element, path, "0") not in ("0", "off", "false")


def is_hidden(run: Element) -> bool:
    """Hidden text is not printed, and text that is struck through is withdrawn."""
    return any(is_on(run, f".//rPr/{name}") for name in ("vanish", "strike", "dstrike"))


def shown(element: Element) -> Iterator[Element]:
    return (x for x in element if x.tag not in REMOVED and not _NOT_SHOWN.fullmatch(x.tag))


def run_text(run: Element) -> str:
    """A line break is a newline."""
    parts = (part for child in shown(run) for part in (shown(child) if len(child) else [child]))
    marks = {"br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-", "sym": "\ufffd"}
    texts = (
        (x.text or "").replace("\n", " ") if x.tag == "t" else marks.get(x.tag, "") for x in parts
    )
    return "" if is_hidden(run) else "".join(texts)


def equation(element: Element) -> str:
    """Its rows are parted by `\\\\`, and its number is a `\\tag`."""
    parts = list(shown(element))
    if all(part.tag == "r" for part in parts):
        typed = "".join(map(run_text, parts))
        if re.search(r"\\[a-zA-Z]|[\^_]", typed):  # it was left in linear form
            return typed.replace("\n", r" \\ ").replace("%", r"\%")
    return _Equation(element).whole(element)


class _Equation:
    def __init__(self, element: Element) -> None:
        # A style that every letter has is the paragraph's look, and tells no symbol from another.
        runs = [run for run in element.iter("r") if _LETTERS.search(run_text(run))]
        styles = {value(run, "rPr/sty") for run in runs}
        operators = [run for run in element.iter("r") if "=" in run_text(run)]
        self._all_bold = any(value(run, "rPr/sty") in ("b", "bi") for run in operators)
        self._all_upright = styles <= {"p", "b"} and (self._all_bold or "b" not in styles)
        self._all_text = all(is_on(run, "rPr/nor") for run in [*runs, *operators])
        self._depth = 0

    def whole(self, element: Element) -> str:
        parts = list(shown(element))
        while len(parts) == 1 and parts[0].tag in ("box", "e", "ins"):
            parts = list(shown(parts[0]))
        if len(parts) == 1 and parts[0].tag == "eqArr":
            return r" \\ ".join(map(self.whole, shown(parts[0])))
        body, mark, number = self._row(element).rpartition(r"\#")
        number = re.sub(r"\\[a-z]+|[\s(){}]", "", number)
        if mark and body.strip() and re.fullmatch(r"[\w.*–-]{0,12}", number):
            return body + rf" \tag{{{number}}}" * bool(number)
        return self._row(element)

    def _row(self, element: Element | None) -> str:
        self._depth += 1
        if self._depth > structures.MAX_DEPTH:
            raise Unconvertible(f"it nests more than {structures.MAX_DEPTH} deep")
        latex = "" if element is None else joined(*map(self._part, shown(element)))
        self._depth -= 1
        return latex

    def _part(self, element: Element) -> str:
        def part(name: str) -> str:
            return "" if is_on(element, f"*/{name}Hide") else self._row(element.find(name))

        def option(name: str, default: str = "") -> str:
            return value(element, f"{element.tag}Pr/{name}", default)

        def parts(parent: Element = element) -> list[str]:
            return [self._row(child) for child in parent.findall("e")]

        removed = (element.find(f"{element.tag}Pr/ctrlPr/{name}") for name in REMOVED)
        if element.tag in _CONTAINERS or any(mark is not None for mark in removed):
            return self._row(element)
        match element.tag:
            case "r":
                return self._run(element)
            case "f":
                return structures.fraction(part("num"), part("den"), option("type") != "noBar")
            case "sSub" | "sSup" | "sSubSup":
                return scripted(part("e"), part("sub"), part("sup"))
            case "sPre":
                return rf"\prescript{{{part('sup')}}}{{{part('sub')}}}{{{part('e')}}}"
            case "rad":
                return structures.root(part("e"), part("deg"))
            case "nary":
                sign = scripted(symbols(option("chr", "∫") or "∫"), part("sub"), part("sup"))
                return f"{sign} {part('e')}"
            case "d":
                inside = f"{symbols(option('sepChr', '|'))} ".join(parts())
                return fenced(option("begChr", "("), inside, option("endChr", ")"))
            case "m" | "mr":
                rows = element.findall("mr") if element.tag == "m" else [element]
                return structures.table([cells for cells in map(parts, rows) if any(cells)])
            case "eqArr":
                return structures.table([[row] for row in parts()], "aligned")
            case "limLow" | "limUpp":
                base, limit, above = part("e"), part("lim"), element.tag == "limUpp"
                braced = marked(base, limit, above) if limit in BRACES else None
                return braced or stacked(base, **{"above" if above else "below": limit})
            case "acc" | "bar" | "groupChr":
                mark = option("chr", {"acc": "\u0302", "bar": "‾", "groupChr": "⏟"}[element.tag])
                above, base = element.tag == "acc" or option("pos") == "top", part("e")
                if element.tag == "groupChr" and mark not in BRACES:  # an arrow that bears a remark
                    return stacked(symbols(mark), above=base)
                return marked(base, mark, above) or stacked(base, above=symbols(mark))
            case "borderBox":
                struck = any(is_on(element, f"*/strike{x}") for x in ("BLTR", "TLBR", "H"))
                return (r"\cancel" if struck else r"\boxed") + f"{{{part('e')}}}"
            case "phant":
                return part("e") if option("show", "1") not in ("0", "off", "false") else ""
        raise Unconvertible(f"it holds a {element.tag} element")

    def _run(self, run: Element) -> str:
        return r" \\ ".join(self._letters(line, run) for line in run_text(run).split("\n"))

    def _letters(self, text: str, run: Element) -> str:
        is_text = is_on(run, "rPr/nor") and not self._all_text
        if is_text and _LETTERS.search(text) and not re.search("[=#]", text):
            return words(text)
        style = _STYLES.get(value(run, "rPr/sty"), "")
        if self._all_bold if style == "bold" else self._all_upright:
            style = ""
        style = value(run, "rPr/scr").replace("roman", "") or style
        pieces = _LETTERS.split(text)
        spelled = []
        for at, piece in enumerate(pieces):
            if at % 2:
                apart = pieces[at - 1].endswith(" ") or pieces[at + 1].startswith(" ")
                spelled.append(_word(piece, style, apart))
            elif style == "double-struck" and piece.isdigit():
                spelled.append(structures.styled(piece, style))
            else:
                spaced = re.sub(r"(?<=\S) {3,}|^ {3,}", "\u2003", piece)
                spelled.append("&".join(map(symbols, spaced.split("&"))))
        return joined(*spelled)


def _word(letters: str, style: str, apart: bool) -> str:
    """Words such as "if" are often typed straight into an equation."""
    if len(letters) > 1 and apart and letters.lower() in CONNECTIVES - {"at", "as", "by"}:
        return words(f" {letters} ")
    if len(letters) > 1 and (style == "normal" or "\\" + letters in FUNCTIONS):
        return operator(letters)
    return joined(*(structures.styled(symbols(letter), style) for letter in letters))
