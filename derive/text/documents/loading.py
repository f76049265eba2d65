"""From a file's bytes to its text."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from derive.text.documents.model import DocumentError

MEGABYTE = 1_000_000
MAX_NOTE_SIZE = 5 * MEGABYTE
MAX_BOOK_SIZE = 20 * MEGABYTE
MAX_NOTEBOOK_SIZE = 100 * MEGABYTE  # mostly pictures, which are not read
MAX_UNPACKED_SIZE = 200 * MEGABYTE
# In order of preference. LaTeX looks like noise to a statistical guess, so that is switched off.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


@dataclass(frozen=True)
class Loaded:
    data: bytes
    text: str
    encoding: str


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise DocumentError(f"it is larger than the limit of {limit // MEGABYTE} MB; split it")


def decode(data: bytes) -> Loaded:
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise DocumentError("it is a binary file, or UTF-16 without a byte-order mark")
    return Loaded(data, str(match), match.encoding)


def load(path: Path, limit: int = MAX_NOTE_SIZE) -> Loaded:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise DocumentError(f"it cannot be opened: {error.strerror}") from error
    check_size(len(data), limit)
    return decode(data)
