"""A derivation as paragraphs and displays, laid out by the template of a format."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import jinja2

from derive.deriving.derivation.entries import Words, symbols_of
from derive.deriving.derivation.record import Record
from derive.deriving.typeset import lines, slides
from derive.deriving.typeset.displays import Block, Format, Part, Writer, label_name
from derive.deriving.typeset.notation import GREEK, Notation
from derive.deriving.typeset.outline import cited_in, outline
from derive.deriving.typeset.preamble import preamble
from derive.deriving.typeset.spelling import in_authors_style
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain

_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
    | {plain(build.symbol("\\" + name)): rf"\ensuremath{{\{name}}}" for name in reversed(GREEK)}
)
_LINES_KEPT_TOGETHER = 8
_NEEDS = {"amssymb": r"\\mathbb"}


def _dokuwiki_text(text: str) -> str:
    markup = r"%%|[$<>*_/\[\]{}'~=^|\\]+|\(\(|\)\)|^[-]+"
    return re.sub(markup, lambda match: f"<nowiki>{match[0]}</nowiki>", text)


def _mediawiki_text(text: str) -> str:
    escaped = html.escape(text, quote=False)
    return re.sub(r"[\[\]{}'~=_$\\]|^[*#]", lambda match: f"&#{ord(match[0])};", escaped)


def _latex_text(text: str) -> str:
    return text.translate(_LATEX_ESCAPES)


FORMATS = {
    "latex": Format(_latex_text, typeset=True),
    "beamer": Format(_latex_text, typeset=True),
    "markdown": Format(lambda text: re.sub(r"[\\`*_\[\]<>$#&|~]", r"\\\g<0>", text)),
    "dokuwiki": Format(_dokuwiki_text),
    "mediawiki": Format(
        _mediawiki_text, "<math>{}</math>", tag=r"\qquad \text{{({})}}", boxes=False
    ),
}


@dataclass(frozen=True)
class PageLayout:
    """`room` is the width of a line in ems. `numbered` and `standalone` are for LaTeX."""

    standalone: bool = False
    numbered: bool = False
    heading: bool = True
    room: float | None = None
    brief: bool = False
    reveal: bool = False


@dataclass(frozen=True)
class Paragraph:
    """A block as its template lays it out: `body` is what stands inside `environment`."""

    text: str
    environment: str = ""
    body: str = ""
    tag: str = ""
    is_heading: bool = False
    runs_on: bool = False
    overlay: int = 1


@cache
def templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        variable_start_string="<<",
        variable_end_string=">>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(derivation: Record, format: str, notation: Notation, layout: PageLayout) -> str:
    if format not in FORMATS:
        raise ValueError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    notation = replace(notation, style=in_authors_style(notation.style, derivation.typed))
    opening = preamble(derivation, notation.style.bold)
    for renamed, other in notation.lookalikes(symbols_of(derivation.rows)):
        opening += Words.of(" Note that {} and {} are different symbols.", renamed, other)
    items = [opening] * bool(opening) + outline(derivation.entries, layout.brief)
    cited = cited_in(items)
    labels = (label for row in derivation.rows for label in row.labels if label in cited)
    numbers = {label: number for number, label in enumerate(labels, 1)}
    room = layout.room or (slides.LINE if format == "beamer" else lines.LINE)
    numbered = layout.numbered and FORMATS[format].typeset
    writer = Writer(FORMATS[format], notation, room, numbers, numbered)
    title = writer.text(Words.of(derivation.title * layout.heading))
    if format == "beamer":
        frames = slides.frames(items, writer, title)
        pages = [(frame.title, list(_in_tex(frame.blocks, layout.reveal))) for frame in frames]
    else:
        blocks = [block for item in items for block in writer.blocks(item)]
        laid = _in_tex(blocks) if writer.format.typeset else _split(blocks, writer)
        pages = [(title, list(laid))]
    written = " ".join(each.text + each.body for _, page in pages for each in page)
    packages = ["amsmath", *(name for name, sign in _NEEDS.items() if re.search(sign, written))]
    long = any(each.body.count("\n") > _LINES_KEPT_TOGETHER for _, page in pages for each in page)
    template = templates().get_template(f"{format}.jinja")
    text = template.render(pages=pages, standalone=layout.standalone, packages=packages, long=long)
    return text.strip() + "\n"


def _is_aligned(parts: Sequence[Part]) -> bool:
    first = re.sub(r"\\begin.*\\end", "", parts[0].lines[0])
    return len(parts) > 1 or "&" in first


def _in_tex(blocks: Sequence[Block], reveal: bool = False) -> Iterator[Paragraph]:
    overlay = 0
    for before, block in pairwise((Block("", is_heading=True), *blocks)):
        if block.parts and not (before.parts or before.is_heading or before.runs_on):
            block = replace(block, runs_on=True)  # a display belongs to the paragraph before it
        overlay += not block.runs_on if reveal else not overlay
        paragraph = Paragraph(
            block.text, is_heading=block.is_heading, runs_on=block.runs_on, overlay=overlay
        )
        if not block.parts:
            yield paragraph
            continue
        numbered, rows = any(part.numbered for part in block.parts), list[str]()
        for place, part in enumerate(block.parts):
            own, words = [*part.lines, *filter(None, [part.below])], part.words
            if place and reveal:
                overlay += 1
                own = [slides.uncovered(line, overlay) for line in own]
                words = words and rf"\uncover<{overlay}->{{{words}}}"
            endings = [r" \notag" * numbered] * len(own)
            if part.numbered:
                endings[len(part.lines) - 1] = rf" \label{{{label_name(part.label)}}}" * bool(
                    part.label
                )
            own[0] = rf"\intertext{{{words}}}" + "\n" + own[0] if words else own[0]
            rows += map(str.__add__, own, endings)
        environment = ("align" if _is_aligned(block.parts) else "equation") + "*" * (not numbered)
        yield replace(paragraph, environment=environment, body=" \\\\\n".join(rows))


def _split(blocks: Sequence[Block], writer: Writer) -> Iterator[Paragraph]:
    """Without `\\intertext` and a number for each row, a display ends at words and at a number."""
    for block in blocks:
        if not block.parts:
            yield Paragraph(block.text, is_heading=block.is_heading)
        text, rows = block.text, list[str]()
        for part, after in zip(block.parts, (*block.parts[1:], None), strict=False):
            rows += filter(None, [*part.lines, part.below])
            if after is None or after.words or part.label:
                tag = writer.format.tag.format(writer.numbers[part.label]) if part.label else ""
                environment = "aligned" * _is_aligned(block.parts)
                yield Paragraph(text, environment, " \\\\\n".join(rows), tag)
                text, rows = after.words if after else "", []
