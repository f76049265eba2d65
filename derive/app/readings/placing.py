"""Finding the stored readings of a note again in its text."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from derive.app.readings.paragraphs import NoteText, texts_of
from derive.app.readings.store import (
    NoteReadings,
    ReadingsError,
    StoredHypothesis,
    name_in,
    read_readings,
)
from derive.judging.model_readings import PlacedReading
from derive.text.documents.model import Document
from derive.text.results import CitedHypothesis


def readings_of(document: Document, root: Path, digest: str) -> Iterator[PlacedReading]:
    """Those that have not lapsed. `digest` is that of the project's file of readings."""
    stored = _stored(root, digest)
    if not any(name_in(root, path) in stored for path in (document.path, *document.parts)):
        return
    for path, text in texts_of(document).items():
        for each in stored.get(name_in(root, path), NoteReadings()).standing_in(text).readings:
            given = tuple(_cited(hypothesis, text) for hypothesis in each.given)
            line = text.by_anchor[each.at].span
            yield PlacedReading(
                line, each.says, each.row, each.claim, given, each.mended, each.reason
            )


@lru_cache(maxsize=4)
def _stored(root: Path, digest: str) -> dict[str, NoteReadings]:
    try:
        return read_readings(root)
    except ReadingsError:  # the run reports it once, and the notes are still checked
        return {}


def _cited(hypothesis: StoredHypothesis, text: NoteText) -> CitedHypothesis:
    if not hypothesis.at:
        return CitedHypothesis(hypothesis.text)
    line = text.by_anchor[hypothesis.at]
    return CitedHypothesis(hypothesis.text, line.line, line.span.source.cell)
