"""Word, Typst and MathML, whose formulas Pandoc turns into LaTeX.

Each becomes a text of our own with the same lines, or for Word a line for each paragraph. That
text is what a finding shows, and so these files are never fixed in place.
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import zipfile
from collections.abc import Iterator, Sequence
from html import unescape
from pathlib import Path
from typing import Any

from derive.text.documents.loading import MAX_UNPACKED_SIZE, check_size
from derive.text.documents.model import DocumentError

SECONDS_TO_CONVERT = 120
_SEPARATOR = "DERIVENEXTFORMULA"
_TYPST = re.compile(
    r"(?P<maths>\$(?:[^$\\]|\\.)*+\$)(?:[ \t]*+<(?P<label>[\w:.-]++)>)?"
    r"|\\.|(?P<ticks>`++).*?(?P=ticks)|/\*.*?\*/|(?<!:)//(?P<comment>[^\n]*+)"
    r"|^(?P<heading>=++) |^#(?P<code>let|set|show|import)\b[^\n]*+|@(?P<cited>[\w:-]*\w)",
    re.S | re.M,
)
_MATHML = re.compile(r"<math\b[^<>]*+>\s*+<(?:m[a-z]++|semantics)[ >].*?</math>", re.S)
_ANNOTATION = re.compile(
    r"<annotation encoding=.application/x-tex.>([^<]*+)<|alttext=\"([^\"]*+)\""
)


def _pandoc(data: bytes, format: str) -> list[Any]:
    program = shutil.which("pandoc")
    if program is None:
        raise DocumentError("reading it needs Pandoc 3.1.3 or later; install it from pandoc.org")
    command = [program, "--sandbox", "--from", format, "--to", "json"]
    try:
        run = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS_TO_CONVERT)
    except subprocess.TimeoutExpired as error:
        raise DocumentError(f"Pandoc took over {SECONDS_TO_CONVERT} s on it; split it") from error
    if run.returncode:
        reason = " ".join(run.stderr.decode(errors="replace").split())[:200]
        raise _Refused(f"Pandoc could not read it: {reason}")
    blocks: list[Any] = json.loads(run.stdout)["blocks"]
    return blocks


class _Refused(DocumentError):
    pass


def _elements(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    for part in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _elements(part)


def _as_latex(formulas: Sequence[str], format: str, preamble: str = "") -> list[str | None]:
    """None for one that Pandoc refuses, which is found by halving so that it costs no others."""
    if not formulas:
        return []
    gap = f"<p>{_SEPARATOR}</p>" if format == "html" else f"\n\n{_SEPARATOR}\n\n"
    try:
        blocks = _pandoc((preamble + gap.join(formulas)).encode(errors="replace"), format)
    except _Refused:
        if len(formulas) == 1:
            return _as_latex(formulas, format) if preamble else [None]
        halves = formulas[: len(formulas) // 2], formulas[len(formulas) // 2 :]
        return [latex for half in halves for latex in _as_latex(half, format, preamble)]
    found: list[str | None] = [None]
    for element in _elements(blocks):
        if element.get("t") == "Math":
            found[-1] = element["c"][1]
        elif element.get("c") == _SEPARATOR:
            found.append(None)
    return found if len(found) == len(formulas) else [None] * len(formulas)


def _in_place(latex: str | None, display: bool, written: str) -> str:
    """On as many lines as it was written on, with a row to a line where they are as many."""
    rows = " ".join((latex or r"\unconverted").split()).split(r"\\")
    lines = written.count("\n")
    lead = min(lines, re.match(r"\$?\s*", written)[0].count("\n"))  # type: ignore[index]
    breaks = min(lines - lead, len(rows) - 1)
    body = "\\\\\n".join(rows[: breaks + 1]) + "".join(rf"\\{row}" for row in rows[breaks + 1 :])
    opener, closer = (r"\[", r"\]") if display else (r"\(", r"\)")
    return f"{opener}{chr(10) * lead}{body}{chr(10) * (lines - lead - breaks)}{closer}"


def from_typst(text: str) -> str:
    parts = list(_TYPST.finditer(text))
    definitions = [part[0] for part in parts if part["code"] == "let" and part[0].count("$") == 2]
    preamble = "".join(f"{line}\n" for line in definitions)
    converted = iter(_as_latex([p["maths"] for p in parts if p["maths"]], "typst", preamble))

    def rewrite(part: re.Match[str]) -> str:
        if written := part["maths"]:
            latex = next(converted)
            label = rf" \label{{{part['label']}}}" if part["label"] and latex else ""
            return _in_place(latex and latex + label, written[1].isspace(), written)
        if part["heading"] or part["cited"]:
            return (
                rf"\eqref{{{part['cited']}}}" if part["cited"] else "#" * len(part["heading"]) + " "
            )
        return f"<!--{part['comment']}-->" if part["comment"] else "\n" * part[0].count("\n")

    return _TYPST.sub(rewrite, text)


def from_html(text: str) -> str:
    bare = [found[0] for found in _MATHML.finditer(text) if not _ANNOTATION.search(found[0])]
    converted = iter(_as_latex(bare, "html"))

    def rewrite(found: re.Match[str]) -> str:
        own = _ANNOTATION.search(found[0])
        latex = unescape(own[1] or own[2] or "") if own else next(converted)
        return _in_place(latex, "block" in found[0].partition(">")[0], found[0])

    return _MATHML.sub(rewrite, text)


def from_word(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(sum(each.file_size for each in archive.infolist()), MAX_UNPACKED_SIZE)
        data = path.read_bytes()
    except zipfile.BadZipFile as error:
        raise DocumentError("it is not a Word document; save it as .docx") from error
    except OSError as error:
        raise DocumentError(f"it cannot be opened: {error.strerror}") from error
    paragraphs = (
        "#" * block["c"][0] + " " + _words(block["c"][2])
        if block["t"] == "Header"
        else _words(block["c"])
        for block in _elements(_pandoc(data, "docx"))
        if block.get("t") in ("Para", "Plain", "Header")
    )
    return "\n".join(paragraphs)


def _words(tree: Any) -> str:
    if isinstance(tree, list):
        return "".join(map(_words, tree))
    kind = tree.get("t") if isinstance(tree, dict) else None
    if kind == "Math":
        return _in_place(tree["c"][1], tree["c"][0]["t"] == "DisplayMath", "")
    if kind == "Str":
        return re.sub(r"[$\\<#]", " ", tree["c"])
    if kind in ("Space", "SoftBreak", "LineBreak"):
        return " "
    return _words(tree.get("c")) if kind and kind not in ("Note", "Code") else ""
