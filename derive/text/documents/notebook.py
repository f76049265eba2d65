"""Jupyter notebooks, from format 2 on. Each cell is a source of its own."""

from __future__ import annotations

import json
from typing import Any

from derive.text.documents import markdown, tex
from derive.text.documents.builder import DocumentBuilder, source_of
from derive.text.documents.configuration import read_front_matter
from derive.text.documents.loading import MAX_NOTE_SIZE, check_size
from derive.text.documents.model import DocumentError, Skipped
from derive.text.documents.scanner import Scanner
from derive.text.source import Source, Span

MAX_CELLS = 20_000
MAX_VALUES = 5_000_000


def read(source: Source, reading: DocumentBuilder) -> None:
    size, cells = 0, cells_of(source.text)
    in_lines = '"worksheets"' in source.text
    if len(cells) > MAX_CELLS:
        raise DocumentError(f"the notebook has more than {MAX_CELLS:,} cells; split it")
    for number, cell in enumerate(cells, start=1):
        text = _text(cell, in_lines)
        if text is None:
            message = f"cell {number} is not a valid notebook cell, so it was not read"
            reading.blocks.append(Skipped(message, Span(Source(source.path, "", number), 0, 0)))
            continue
        size += len(text)
        check_size(size, MAX_NOTE_SIZE)
        part, kind = source_of(source.path, text, number), cell.get("cell_type")
        if kind == "markdown" or (kind == "code" and text.startswith("%%markdown")):
            markdown.read_cell(part, reading)
        elif kind == "raw" and number == 1 and text.startswith("---"):
            read_front_matter(Span(part, 0, len(part.text)), reading)
        elif kind == "heading":
            level = cell.get("level")
            scan = Scanner(part, reading)
            scan.rules = markdown.RULES
            scan.heading(level if isinstance(level, int) else 1, 0, len(part.text))
        elif kind == "code" and text.startswith("%%latex"):
            tex.read(part, reading)


def cells_of(text: str) -> list[Any]:
    if sum(map(text.count, ",[{")) > MAX_VALUES:
        raise DocumentError(
            f"the notebook holds more than {MAX_VALUES:,} values; clear its outputs"
        )
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        reason = "it nests too deeply" if isinstance(error, RecursionError) else error
        raise DocumentError(f"the notebook is not valid JSON: {reason}") from error
    match notebook:
        case {"cells": list(cells)}:
            return cells
        case {"worksheets": list(sheets)} if all(_has_cells(sheet) for sheet in sheets):
            return [cell for sheet in sheets for cell in sheet["cells"]]
    raise DocumentError("it is not a Jupyter notebook: it has no list of cells")


def _has_cells(sheet: object) -> bool:
    return isinstance(sheet, dict) and isinstance(sheet.get("cells"), list)


def lines_of(cell: object) -> list[str] | None:
    if not isinstance(cell, dict):
        return None
    lines = cell.get("source", cell.get("input", ""))
    lines = [lines] if isinstance(lines, str) else lines
    valid = isinstance(lines, list) and all(isinstance(line, str) for line in lines)
    return lines if valid else None


def _text(cell: object, in_lines: bool) -> str | None:
    if (lines := lines_of(cell)) is None:
        return None
    # Format 2 stored lines without their ends.
    joint = "\n" * (in_lines and not any(line.endswith(("\n", "\r")) for line in lines))
    return joint.join(lines).encode(errors="replace").decode()
