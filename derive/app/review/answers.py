"""A model's answer as readings to be stored. An answer is data, and is trusted for nothing."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from derive.app.readings.paragraphs import NoteText
from derive.app.readings.store import StoredHypothesis, StoredReading
from derive.text.results import Opinion

MOST_ROWS = 500
MOST_HYPOTHESES = 40
LONGEST_TEXT = 4_000
_TEXTS = ("row", "claim", "mended", "reason")
# With one backslash, JSON reads the start of \beta, \frac or \nu as a control character.
_LOST_BACKSLASH = re.compile(r"[\b\f\r\t](?=[a-z])|\n(?=u\b|abla|eq?\b|ot\b)")

_STRING, _NUMBER = {"type": "string"}, {"type": "integer"}
_HYPOTHESIS = {
    "type": "object",
    "properties": {"text": _STRING, "line": _NUMBER},
    "required": ["text"],
}
_ROW = {
    "type": "object",
    "properties": {
        "line": _NUMBER,
        "row": _STRING,
        "says": {"type": "string", "enum": [opinion.value for opinion in Opinion]},
        "claim": _STRING,
        "given": {"type": "array", "items": _HYPOTHESIS},
        "mended": _STRING,
        "reason": _STRING,
    },
    "required": ["line", "says"],
}
SCHEMA = {
    "type": "object",
    "properties": {"rows": {"type": "array", "items": _ROW}},
    "required": ["rows"],
}


class AnswerError(ValueError):
    """The message says what is amiss, in words that the model can act on."""


def readings_in(answer: Any, text: NoteText, asked: range) -> tuple[list[StoredReading], list[str]]:
    """The rows that can be used, and why each of the others cannot."""
    readings, faults = [], []
    for number, row in enumerate(_rows(answer), 1):
        try:
            readings.append(_reading(row, text, asked))
        except AnswerError as error:
            faults.append(f"row {number} is left out: {error}")
    return readings, faults


def _rows(answer: Any) -> list[Any]:
    if isinstance(answer, str):
        # A model may think aloud first, or put a fence round its JSON.
        start = re.search(r'\{\s*"rows"', answer.rpartition("</think>")[2])
        try:
            answer = (
                start and json.JSONDecoder(strict=False).raw_decode(start.string, start.start())[0]
            )
        except (ValueError, RecursionError) as error:
            raise AnswerError(f"it is not valid JSON ({error})") from error
    if not isinstance(answer, dict) or not isinstance(rows := answer.get("rows"), list):
        raise AnswerError('it is not a JSON object with a list of "rows"')
    if len(rows) > MOST_ROWS:
        raise AnswerError(f"it has more than {MOST_ROWS} rows")
    return rows


def _reading(row: Any, text: NoteText, asked: range) -> StoredReading:
    if not isinstance(row, dict):
        raise AnswerError("it is not an object")
    line = _line(row)
    if line not in asked or line not in text.anchors:
        raise AnswerError('its "line" is not one of the passage')
    if row.get("says") not in list(Opinion):
        raise AnswerError(f'"says" must be one of {", ".join(Opinion)}')
    said = {name: _text(row, name) for name in _TEXTS}
    given = tuple(_hypotheses(row.get("given") or [], text))
    return StoredReading(text.anchors[line], Opinion(row["says"]), given=given, **said)


def _hypotheses(given: Any, text: NoteText) -> Iterator[StoredHypothesis]:
    """One that cites no line of the note counts as recalled."""
    if not isinstance(given, list) or len(given) > MOST_HYPOTHESES:
        raise AnswerError(f'"given" must be a list of at most {MOST_HYPOTHESES} hypotheses')
    for each in given:
        record = each if isinstance(each, dict) else {"text": each}
        if said := _text(record, "text"):
            yield StoredHypothesis(said, text.anchors.get(_line(record), ""))


def _line(record: dict[str, Any]) -> int:
    line = record.get("line")
    return int(line) if isinstance(line, int | str) and re.fullmatch("[0-9]{1,9}", str(line)) else 0


def _text(record: dict[str, Any], name: str) -> str:
    value = record.get(name) or ""
    if not isinstance(value, str) or len(value) > LONGEST_TEXT:
        raise AnswerError(f'"{name}" must be a string of at most {LONGEST_TEXT:,} characters')
    return " ".join(_LOST_BACKSLASH.sub(lambda mark: json.dumps(mark[0])[1:-1], value).split())
