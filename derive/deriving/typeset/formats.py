"""A derivation as paragraphs and displays, laid out by the template of a format."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import jinja2

from derive.deriving.derivation.entries import Entry, Row, RowKind, SectionTitle, Words, symbols_of
from derive.deriving.derivation.record import Record
from derive.deriving.typeset import lines
from derive.deriving.typeset.notation import GREEK, Notation
from derive.deriving.typeset.preamble import preamble
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term

_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {plain(build.symbol("\\" + name)): rf"\ensuremath{{\{name}}}" for name in reversed(GREEK)}
)
_BESIDE_A_FRACTION = 7  # ems, for an indent, a sign and a factor
# A reason that ends in one of these words runs on into its display, with no colon.
_RUNS_ON = re.compile(r"(\b(is|as|to|from|where|Define|Then)|[.:,])$")


def _dokuwiki_text(text: str) -> str:
    markup = r"%%|[$<>*_/\[\]{}'~=^|\\]+|\(\(|\)\)|^[-]+"
    return re.sub(markup, lambda match: f"<nowiki>{match[0]}</nowiki>", text)


def _mediawiki_text(text: str) -> str:
    escaped = html.escape(text, quote=False)
    return re.sub(r"[\[\]{}'~=_$\\]|^[*#]", lambda match: f"&#{ord(match[0])};", escaped)


@dataclass(frozen=True)
class Format:
    escape: Callable[[str], str]
    inline: str = "${}$"


FORMATS = {
    "latex": Format(lambda text: text.translate(_LATEX_ESCAPES)),
    "markdown": Format(lambda text: re.sub(r"[\\`*_\[\]<>$#&|~]", r"\\\g<0>", text)),
    "dokuwiki": Format(_dokuwiki_text),
    "mediawiki": Format(_mediawiki_text, "<math>{}</math>"),
}


@dataclass(frozen=True)
class Block:
    """A heading, or words and the display that they lead into. `runs_on` continues a sentence."""

    text: str
    lines: Sequence[str] = ()
    is_heading: bool = False
    runs_on: bool = False
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class PageLayout:
    """`room` is the width of a line in ems. `numbered` and `standalone` are for LaTeX."""

    standalone: bool = False
    numbered: bool = False
    heading: bool = True
    room: float = lines.LINE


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
    style = replace(notation.style, fonts=tuple(derivation.fonts.items()))
    room = layout.room - lines.NUMBER * layout.numbered
    writer = _Writer(FORMATS[format], replace(notation, style=style), room)
    opening = preamble(derivation.rows, derivation.assumptions)
    for renamed, other in notation.lookalikes(symbols_of(derivation.rows)):
        opening += Words.of(" Note that {} and {} are different symbols.", renamed, other)
    blocks = [block for group in _grouped(derivation.entries) for block in writer.blocks(group)]
    text = (
        templates()
        .get_template(f"{format}.jinja")
        .render(
            title=writer.text(Words.of(derivation.title * layout.heading)),
            blocks=[Block(writer.text(opening))] * bool(opening) + blocks,
            standalone=layout.standalone,
            numbered=layout.numbered,
        )
    )
    return text.strip() + "\n"


def _grouped(entries: Sequence[Entry]) -> list[list[Entry]]:
    """An expression shares a display with its first step, as does a step with no reason."""
    groups: list[list[Entry]] = []
    for entry in entries:
        before = groups[-1][-1] if groups else None
        continues = (
            isinstance(entry, Row)
            and isinstance(before, Row)
            and entry.kind is RowKind.EQUAL
            and entry.left == before.left
            and not before.where
            and (before.kind is RowKind.EXPRESSION or not entry.reason)
        )
        if continues:
            groups[-1].append(entry)
        else:
            groups.append([entry])
    return groups


@dataclass(frozen=True)
class _Writer:
    format: Format
    notation: Notation
    room: float

    def text(self, words: Words) -> str:
        parts = (
            self.format.escape(re.sub(r"\s+", " ", part))
            if isinstance(part, str)
            else self.format.inline.format(self.notation.latex(part))
            for part in words.parts
        )
        return "".join(parts).strip()

    def side(self, term: Term) -> str:
        """A part too long for a line comes out of its fraction, so that it can break."""

        def lowered(part: Term) -> Term:
            part = build.rebuild(part, [lowered(arg) for arg in part.args])
            if part.op is Op.DIVIDE:
                above, below = part.args
                if is_long(below) and below.op is not Op.POWER:
                    inverse = build.power(below, build.MINUS_ONE)
                    return inverse if above == build.ONE else build.multiply(above, inverse)
                if is_long(above):
                    return build.multiply(build.divide(build.ONE, below), above)
            return part

        def is_long(part: Term) -> bool:
            return lines.width(self.notation.latex(part)) > self.room - _BESIDE_A_FRACTION

        return self.notation.latex(lowered(term))

    def blocks(self, group: Sequence[Entry]) -> Iterator[Block]:
        first = group[0]
        if isinstance(first, SectionTitle):
            yield Block(self.text(Words.of(first.text)), is_heading=True)
        elif isinstance(first, Words):
            yield Block(self.text(first))
        else:
            yield from self.displays([row for row in group if isinstance(row, Row)])

    def displays(self, rows: Sequence[Row]) -> Iterator[Block]:
        reasons = [row.reason for row in rows if row.reason]
        if len(reasons) > 1 and _RUNS_ON.search(str(reasons[0])):
            reasons[0] += Words.of(" {}", rows[0].left)
        lead = ". ".join(map(self.text, reasons))
        lead += ":" if lead and not _RUNS_ON.search(lead) else ""
        left = self.side(rows[0].left)
        rights = [self.side(row.right) for row in rows if row.kind is not RowKind.EXPRESSION]
        equations = [("" if place else left, right) for place, right in enumerate(rights)]
        shown = lines.aligned(equations, self.room) if equations else lines.alone(left, self.room)
        labels = [re.sub(r"[^A-Za-z0-9:._-]", "-", label) for row in rows for label in row.labels]
        yield Block(lead, shown, labels=labels)
        if rows[-1].where:
            pairs = [(self.side(name), self.side(value)) for name, value in rows[-1].where]
            yield Block("where", lines.aligned(pairs, self.room), runs_on=True)
        if provided := [condition for row in rows for condition in row.provided]:
            words = Words.of("provided that ") + Words.listing(provided) + "."
            yield Block(self.text(words), runs_on=True)
