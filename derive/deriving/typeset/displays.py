"""The rows of a passage as a punctuated display, with the words that lead into it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from derive.deriving.derivation.entries import (
    PLUS_CONSTANT,
    PROPORTIONAL,
    Citation,
    Row,
    RowKind,
    SectionTitle,
    Words,
    capitalised,
)
from derive.deriving.typeset import lines
from derive.deriving.typeset.lines import Equation
from derive.deriving.typeset.notation import Notation
from derive.deriving.typeset.outline import Item, is_short
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term

_BESIDE_A_FRACTION = 7  # ems, for an indent, a sign and a factor
_BEFORE_A_REMARK = 2.8  # with its brackets
_SIGNS = {"≤": r"\leq", "≥": r"\geq", "≠": r"\neq", PROPORTIONAL: r"\propto", PLUS_CONSTANT: "="}
# A reason that ends in one of these words runs on into its display, with no colon.
_RUNS_ON = re.compile(
    r"(\b(is|are|as|to|from|where|when|if|that|by|be|gives|leaves|becomes|requires|have|get"
    r"|of|[Dd]efine|Then|Let|Consider|Hence|So)|[.:,])$"
)
_OPENS_A_CLAUSE = re.compile(r"(By|Since|In) [^.:]*$")
_PLAIN = re.compile(r"[A-Za-z0-9 ,;.()'–-]*")
_UNEXPLAINED = {
    RowKind.EQUIVALENT: "Equivalently,",
    RowKind.CONSEQUENCE: "Therefore,",
    RowKind.EXPRESSION: "Consider",
}


@dataclass(frozen=True)
class Format:
    """`inline` wraps a formula in words. A `typeset` format has TeX's own numbers and
    `\\intertext`; in the others, `tag` puts a number on a display.
    """

    escape: Callable[[str], str]
    inline: str = "${}$"
    typeset: bool = False
    tag: str = r"\tag{{{}}}"
    boxes: bool = True


@dataclass(frozen=True)
class Part:
    """One row of a display. `words` stand above it, and its `remark` is set at the end of its last
    line, or as a line `below`.
    """

    lines: tuple[str, ...]
    words: str = ""
    remark: str = ""
    label: str = ""
    numbered: bool = False
    below: str = ""


@dataclass(frozen=True)
class Block:
    """A heading, or words and the display that they lead into. `runs_on` continues a sentence."""

    text: str
    parts: tuple[Part, ...] = ()
    is_heading: bool = False
    runs_on: bool = False


def label_name(label: str) -> str:
    return re.sub(r"[^A-Za-z0-9:._-]", "-", label)


@dataclass(frozen=True)
class Writer:
    """`numbers` are those of the cited rows, by label. `room` is the width of a line in ems."""

    format: Format
    notation: Notation
    room: float
    numbers: Mapping[str, int]
    numbered: bool = False

    def text(self, words: Words) -> str:
        def written(part: str | Term | Citation) -> str:
            if isinstance(part, str):
                return self.format.escape(re.sub(r"\s+", " ", part))
            if isinstance(part, Term):
                return self.format.inline.format(self.notation.latex(part))
            if self.format.typeset:
                return rf"\eqref{{{label_name(part.label)}}}"
            return f"({self.numbers[part.label]})"

        return "".join(map(written, words.parts)).strip()

    def blocks(self, item: Item) -> list[Block]:
        if isinstance(item, SectionTitle):
            return [Block(self.text(Words.of(item.text)), is_heading=True)]
        if isinstance(item, Words):
            return [Block(self.text(item))]
        return list(self._passage(item.rows))

    def _side(self, term: Term, room: float) -> str:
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
            return lines.width(self.notation.latex(part)) > room - _BESIDE_A_FRACTION

        return self.notation.latex(lowered(term))

    def _lead(self, reason: Words) -> str:
        text = self.text(capitalised(reason))
        if not text or _RUNS_ON.search(text):
            return text
        return text + ("," if _OPENS_A_CLAUSE.search(text.rpartition(". ")[2]) else ":")

    def _label(self, rows: Sequence[Row]) -> str:
        labels = [label for row in rows for label in row.labels]
        cited = [label for label in labels if label in self.numbers]
        return (cited or (labels if self.numbered else []) or [""])[-1]

    def _passage(self, rows: Sequence[Row]) -> Iterator[Block]:
        counted = self.numbered or self._label(rows)
        room = self.room - (lines.NUMBER if counted else 0)
        provided = [need for row in rows for need in row.provided]
        where = rows[-1].where
        for place, row in enumerate(rows[1:], 1):
            apart = row.boxed and self.format.boxes and not self._box_fits(rows, row, room)
            worded = (
                row.reason and row.kind is not RowKind.DEFINITION and not self._remark(row, room)
            )
            opens = place == 1 and (
                rows[0].kind is RowKind.EXPRESSION or rows[0].right.op is Op.DERIVATIVE
            )
            if apart or (worded and not self.format.typeset and not opens):
                yield from self._passage(rows[:place])
                yield from self._passage(rows[place:])
                return
        yield self._display(rows, room, "," if where or provided else ".")
        if where:
            yield self._where(where, "," if provided else ".")
        if provided:
            words = Words.of("provided that ") + Words.listing(provided) + "."
            yield Block(self.text(words), runs_on=True)

    def _box_fits(self, rows: Sequence[Row], row: Row, room: float) -> bool:
        margin = min(lines.width(self._side(rows[0].left, room)), room / 4)
        return margin + lines.width(rf"= \boxed{{{self._side(row.right, room)}}},") <= room

    def _display(self, rows: Sequence[Row], room: float, stop: str) -> Block:
        reason, rows = self._opening(rows)
        laid = self._laid_out(rows, room)
        margin, parts = max(lines.width(own[0].partition("&")[0]) for own in laid), []
        for row, own in zip(rows, laid, strict=True):
            label, remark = self._label([row]), self._remark(row, room - margin)
            words = "" if remark or row.kind is RowKind.DEFINITION else self._lead(row.reason)
            parts.append(Part(tuple(own), words, remark, label, numbered=bool(label)))
        parts[-1] = replace(parts[-1], numbered=parts[-1].numbered or self.numbered)
        stops = [
            "." if part.words else "," if row.kind is RowKind.DEFINITION else ""
            for row, part in zip(rows[1:], parts[1:], strict=True)
        ]
        parts = list(map(_punctuated, parts, [*stops, stop]))
        return Block(self._lead(reason), _with_remarks(parts, room))

    def _opening(self, rows: Sequence[Row]) -> tuple[Words, list[Row]]:
        """The words that lead into the display, and its rows without them. An expression becomes
        the left side of its first step, unless a sentence has to stand between the two.
        """
        head, reason = rows[0], rows[0].reason
        if len(rows) > 1 and head.right.op is Op.DERIVATIVE and str(reason) == "define":
            reason, rows = rows[1].reason or reason, [head, _unexplained(rows[1]), *rows[2:]]
        if head.kind is RowKind.EXPRESSION and len(rows) > 1 and not self._label([head]):
            step, rest = rows[1], list(rows[2:])
            if reason and (self._remark(step, self.room / 1.5) or not step.reason):
                return reason, [step, *rest]
            if _RUNS_ON.search(str(reason)) and not self.format.typeset:
                reason += Words.of(" {}", head.left)
            if not _RUNS_ON.search(str(reason)):
                reason = reason + ". " + capitalised(step.reason) if reason else step.reason
                return reason or Words.of("We have"), [_unexplained(step), *rest]
        reason = reason or Words.of(_UNEXPLAINED.get(head.kind, "We have"))
        return reason, [_unexplained(head), *rows[1:]]

    def _remark(self, row: Row, room: float) -> str:
        """Inside a formula, words are LaTeX in every format, so only plain ones are safe there.
        Only TeX itself is sure to take a formula among them.
        """
        reason = row.reason
        if not self.format.typeset and any(isinstance(part, Term) for part in reason.parts):
            return ""
        plain = all(_PLAIN.fullmatch(part) for part in reason.parts if isinstance(part, str))
        text = self.text(reason)
        fits = lines.text_width(text) <= room - _BEFORE_A_REMARK - 1
        return (
            text
            if plain and fits and is_short(reason) and row.kind is not RowKind.DEFINITION
            else ""
        )

    def _laid_out(self, rows: Sequence[Row], room: float) -> list[list[str]]:
        boxes = [row.boxed and self.format.boxes for row in rows]
        room -= 0.3 + 0.8 * boxes[0]
        equations = []
        for place, row in enumerate(rows):
            left, right = self._side(row.left, room), self._side(row.right, room)
            continues = place and row.kind is not RowKind.DEFINITION
            sign = row.step if continues and not row.is_equation else row.sign
            right += r" + \text{const}" * (row.sign == PLUS_CONSTANT)
            if row.kind is RowKind.EXPRESSION:
                equations.append(Equation(left))
                continue
            if (
                boxes[place]
                and (len(rows) > 1 or row.reason)
                and self._box_fits(rows, row, room + 0.3)
            ):
                right = rf"\boxed{{{right}}}"
            equations.append(Equation("" if continues else left, _SIGNS.get(sign, sign), right))
        laid = lines.aligned(equations, room)
        if len(rows) == 1 and not rows[0].reason and (boxes[0] or len(laid[0]) == 1):
            whole = laid[0][0].replace("&", "", 1).strip()
            if len(laid[0]) > 1:
                whole = r"\begin{aligned} " + r" \\ ".join(laid[0]) + r" \end{aligned}"
            return [[rf"\boxed{{{whole}}}" if boxes[0] else whole]]
        return laid

    def _where(self, pairs: Sequence[tuple[Term, Term]], stop: str) -> Block:
        room = self.room - 0.3
        equations = [Equation(self._side(a, room), "=", self._side(b, room)) for a, b in pairs]
        line = r", \qquad ".join(f"{each.left} = {each.right}" for each in equations)
        if lines.width(line) <= room:
            return Block("where", (Part((line + stop,)),), runs_on=True)
        parts = [Part(tuple(each)) for each in lines.aligned(equations, room)]
        stops = [*[","] * (len(parts) - 1), stop]
        return Block("where", tuple(map(_punctuated, parts, stops)), runs_on=True)


def _unexplained(row: Row) -> Row:
    return replace(row, reason=Words())


def _punctuated(part: Part, stop: str) -> Part:
    gap = r"\," if stop and r"\boxed" in part.lines[-1] else ""
    return replace(part, lines=(*part.lines[:-1], part.lines[-1] + gap + stop))


def _with_remarks(parts: Sequence[Part], room: float) -> tuple[Part, ...]:
    """In a column of their own if they all fit there. Otherwise each follows its row, or else
    stands under it.
    """
    written = [line for part in parts for line in part.lines]
    margin = max(lines.width(line.partition("&")[0]) for line in written)
    widest = max(lines.text_width(part.remark) for part in parts) + _BEFORE_A_REMARK
    in_a_column = lines.extent(written) + widest <= room

    def placed(part: Part) -> Part:
        *above, last = part.lines
        text = rf"\text{{({part.remark})}}"
        size = margin + lines.text_width(part.remark) + _BEFORE_A_REMARK
        if in_a_column:
            return replace(part, lines=(*above, f"{last} && {text}"))
        if size + lines.width(last.partition("&")[2]) <= room:
            return replace(part, lines=(*above, rf"{last} \qquad {text}"))
        return replace(part, below=rf"&\qquad {text}")

    return tuple(placed(part) if part.remark else part for part in parts)
