"""Sharing a derivation out among Beamer frames, so that each fits."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import ceil

from derive.deriving.derivation.entries import SectionTitle, Words
from derive.deriving.typeset import lines
from derive.deriving.typeset.displays import Block, Part, Writer
from derive.deriving.typeset.outline import Item, Passage

# In ems, for Beamer's defaults: 4:3, 11 pt type, and a title on each frame.
LINE, _HEIGHT = 26.8, 20.5
_TEXT_LINE, _ROUND_A_DISPLAY = 1.25, 1.6


@dataclass
class Frame:
    title: str
    blocks: list[Block] = field(default_factory=list)


def _height(blocks: Sequence[Block], room: float) -> float:
    def of_text(text: str) -> float:
        tall = 0.4 * len(re.findall(r"\\(frac|sum)", text))
        return _TEXT_LINE * ceil(lines.text_width(text) / room) + min(tall, 1.2)

    total = 0.0
    for block in blocks:
        total += of_text(block.text) + (_ROUND_A_DISPLAY if block.parts else 0.5)
        for part in block.parts:
            total += sum(map(lines.height, filter(None, (*part.lines, part.below))))
            total += of_text(part.words) + _ROUND_A_DISPLAY if part.words else 0
    return total


def frames(items: Sequence[Item], writer: Writer, title: str) -> list[Frame]:
    """A chain is cut only if that fills a frame that is half empty, or if no frame can hold it."""
    done, waiting = [Frame(title)], list(reversed(items))

    def fits(item: Item, before: Sequence[Block]) -> bool:
        return _height([*before, *writer.blocks(item)], writer.room) <= _HEIGHT

    def orphans(item: Item, before: Sequence[Block]) -> bool:
        """Whether the closing remark after it would be left alone on the next frame."""
        after = waiting[-2:][::-1]
        closing = after and isinstance(after[0], Words) and not isinstance(after[-1], Passage)
        return bool(before and closing) and not fits(after[0], [*before, *writer.blocks(item)])

    while waiting:
        item, frame = waiting.pop(), done[-1]
        if isinstance(item, SectionTitle):
            done.append(Frame(writer.blocks(item)[0].text))
        elif fits(item, frame.blocks) and not orphans(item, frame.blocks):
            frame.blocks += writer.blocks(item)
        else:
            rows = item.rows if isinstance(item, Passage) else ()
            cuts = (n for n in range(len(rows) - 1, 1, -1) if fits(Passage(rows[:n]), frame.blocks))
            worth_cutting = not fits(item, ()) or _height(frame.blocks, writer.room) < _HEIGHT / 2
            cut = next(cuts, 0) if worth_cutting else 0
            if not cut and not frame.blocks:
                cut = int(len(rows) > 1 and fits(Passage(rows[:1]), ()))
                if not cut and len(rows) > 1:
                    waiting += [Passage(rows[1:]), Passage(rows[:1])]
                    continue
                if not cut:
                    for block in _in_pieces(writer.blocks(item), writer.room):
                        if _height([*done[-1].blocks, block], writer.room) > _HEIGHT:
                            done.append(Frame(frame.title))
                        done[-1].blocks.append(block)
                    continue
            frame.blocks += writer.blocks(Passage(rows[:cut])) if cut else []
            waiting.append(Passage(rows[cut:]) if cut else item)
            done.append(Frame(frame.title))
    return [frame for frame in done if frame.blocks]


def _in_pieces(blocks: Sequence[Block], room: float) -> Iterator[Block]:
    """One row that no frame can hold, a few lines at a time."""
    for block in blocks:
        whole = [line for part in block.parts for line in part.lines]
        if len(whole) < 2 or _height([block], room) <= _HEIGHT:
            yield block
            continue
        count = max(int((_HEIGHT - 5) / max(map(lines.height, whole))), 1)
        for start in range(0, len(whole), count):
            own = tuple(whole[start : start + count])
            part = replace(block.parts[-1], lines=own) if start + count >= len(whole) else Part(own)
            yield Block("" if start else block.text, (part,))


def uncovered(line: str, overlay: int) -> str:
    """The line of an alignment, with each of its cells hidden until that overlay."""
    cells, depth = [""], 0
    for token in re.split(r"(&|\\begin|\\end)", line):
        depth += (token == r"\begin") - (token == r"\end")
        if token == "&" and not depth:
            cells.append("")
        else:
            cells[-1] += token
    return "&".join(cell.strip() and rf"\uncover<{overlay}->{{{cell.strip()}}}" for cell in cells)
