"""Word documents. Each becomes a text with a line for each paragraph, which findings show."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from derive.text.documents import scanner
from derive.text.documents.builder import DocumentBuilder
from derive.text.documents.loading import MAX_BOOK_SIZE, check_size
from derive.text.documents.markdown import HEADING
from derive.text.documents.model import DocumentError, Maths
from derive.text.documents.scanner import Match, Rules, Scanner
from derive.text.documents.structures import Unconvertible
from derive.text.documents.word_maths import REMOVED, equation, run_text, shown, value
from derive.text.source import Source

MAX_XML_SIZE = 3 * MAX_BOOK_SIZE  # an equation takes a hundred times the space of its LaTeX
_NUMBER = re.compile(r"[\s.,;]*+(?:[(\[]\s*+(?:Eq\w*+\.?\s*+)?([\w.*–-]{1,12})\s*+[)\]])?\s*+")
_MATHTYPE = (
    "it was made with MathType or Equation Editor 3; convert it to one of Word's own equations"
)


def text_of(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            return "\n".join(_Document(archive).lines())
    except (zipfile.BadZipFile, KeyError) as error:
        reason = "it is not a Word document, or has a password; save it as a plain .docx"
        raise DocumentError(reason) from error
    except (ElementTree.ParseError, zlib.error, EOFError, RuntimeError, LookupError) as error:
        raise DocumentError("it is damaged; open it in Word and save it again") from error
    except OSError as error:
        raise DocumentError(f"it cannot be opened: {error.strerror}") from error


def _parsed(archive: zipfile.ZipFile, name: str) -> Element:
    """Without namespaces, which differ between Word's two dialects."""
    if name not in archive.namelist():
        return Element("missing")
    check_size(archive.getinfo(name).file_size, MAX_XML_SIZE)
    tree = ElementTree.fromstring(archive.read(name))
    for element in tree.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: text for key, text in element.items()}
    return tree


class _Document:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        links = _parsed(archive, "_rels/.rels")
        main = (x.get("Target", "") for x in links if x.get("Type", "").endswith("/officeDocument"))
        name = archive.getinfo(next(main, "word/document.xml").lstrip("/")).filename
        self._body = _parsed(archive, name)
        self._notes = [_parsed(archive, f"word/{kind}notes.xml") for kind in ("foot", "end")]
        self._styles = {x.get("styleId"): x for x in _parsed(archive, "word/styles.xml")}
        self._comments = {
            comment.get("id"): "".join(map(run_text, comment.iter("r")))
            for comment in _parsed(archive, "word/comments.xml")
        }

    def lines(self) -> Iterator[str]:
        yield from self._lines(self._body)
        for note in (note for part in self._notes for note in part):
            if note.find(".//oMath") is not None:
                yield "• " + " ".join(self._lines(note))

    def _lines(self, parent: Element) -> Iterator[str]:
        for element in shown(parent):
            if element.tag == "tr" and len(element.findall(".//oMath")) == 1:
                # The usual way to number an equation is a table with the number in its last cell.
                line = _line(list(self._parts(element)))
                if line.startswith(r"\["):
                    yield line
                    continue
            if element.tag != "p":
                yield from self._lines(element)
                continue
            if line := _line(list(self._parts(element))):
                yield self._opening(element) + line
            for box in _text_boxes(element):
                yield from self._lines(box)

    def _opening(self, paragraph: Element) -> str:
        name = value(paragraph, "pPr/pStyle")
        style = self._styles.get(name, Element("style"))
        if heading := re.fullmatch(r"[Hh]eading ?([1-9])", value(style, "name", name)):
            return "#" * min(6, int(heading[1])) + " "
        level = value(paragraph, "pPr/outlineLvl") or value(style, "pPr/outlineLvl")
        if re.fullmatch("[0-5]", level):
            return "#" * (int(level) + 1) + " "
        return "• " * (value(paragraph, "pPr/numPr/numId", "0") != "0")

    def _parts(self, parent: Element) -> Iterator[tuple[str, str]]:
        """Each is "words", an "inline" or a "display" formula, or a "remark" of ours."""
        for element in shown(parent):
            if element.tag in ("oMath", "oMathPara"):
                yield _formula(element)
            elif element.tag == "r":
                yield "words", re.sub(r"[\\<#•\s]", " ", run_text(element))
                yield from self._remarks(element)
            else:
                yield from self._parts(element)

    def _remarks(self, run: Element) -> Iterator[tuple[str, str]]:
        for embedded in run.findall("*/OLEObject"):
            if embedded.get("ProgID", "").startswith(("Equation", "MathType")):
                yield "remark", f"<unread: {_MATHTYPE}>"
        for reference in run.findall("commentReference"):
            said = " ".join(self._comments.get(reference.get("id"), "").split())
            if said.lower().startswith("derive"):
                yield "remark", f"<!-- {said.replace('-->', '')} -->"


def _text_boxes(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag == "txbxContent":
            yield child
        elif child.tag not in REMOVED:
            yield from _text_boxes(child)


def _formula(element: Element) -> tuple[str, str]:
    rows = [element] if element.tag == "oMath" else list(_equations(element))
    try:
        latex = r" \\ ".join(re.sub(r"^\s*+\\\\|\\\\\s*+$", "", equation(row)) for row in rows)
    except Unconvertible as error:
        return "remark", f"<unread: {error}>"
    return "inline" if element.tag == "oMath" else "display", " ".join(latex.split())


def _equations(parent: Element) -> Iterator[Element]:
    for child in shown(parent):
        yield from [child] if child.tag == "oMath" else _equations(child)


def _line(parts: list[tuple[str, str]]) -> str:
    """A formula is a display if it has its paragraph to itself, but for a number."""
    formulas = [text for kind, text in parts if kind in ("inline", "display") and text]
    number = _NUMBER.fullmatch("".join(text for kind, text in parts if kind == "words"))
    if number and len(formulas) == 1:
        tag = rf" \tag{{{number[1]}}}" if number[1] else ""
        parts = [("display", formulas[0] + tag), *(part for part in parts if part[0] == "remark")]
    forms = {"inline": r"\({}\)", "display": r"\[{}\]"}
    return "".join(forms.get(kind, "{}").format(text) for kind, text in parts if text).strip()


def read(source: Source, reading: DocumentBuilder) -> None:
    Scanner(source, reading).read(_RULES)


def _maths(scan: Scanner, opener: Match) -> int | None:
    close = scan.find(r"\\[\])]", opener.end(), masked=True)
    if close:
        span = scan.span(opener.end(), close.start())
        scan.emit(Maths(scan.text[span.start : span.end], span, display=opener[1] == "["))
    return close.end() if close else None


def _item(scan: Scanner, mark: Match) -> int:
    """An item keeps the displays that follow it."""
    rest = scan.at(r".*+(?:\n\\\[.*+)*+", mark.end())
    scan.open("item", mark, until=rest.end() if rest else mark.end())
    return mark.end()


def _unread(scan: Scanner, remark: Match) -> int:
    return scan.skip(f"this equation was not read: {remark[1]}", *remark.span())


_RULES: Rules = (
    HEADING,
    ("^• ", _item),
    (r"\\([\[(])", _maths),
    (r"<unread: ([^<>\n]*+)>", _unread),
    scanner.hide("<!--", "-->", comment=True),
    scanner.replace(r"\n", "\n\n"),
)
