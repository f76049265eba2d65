"""Questions and answers as files of JSON lines."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from derive.app.review.answers import AnswerError
from derive.app.review.notes import Review
from derive.app.review.questions import Question
from derive.text.documents.loading import MAX_NOTEBOOK_SIZE, load
from derive.text.documents.model import DocumentError
from derive.text.files import replace_file

_OPENING = b'{"id": '


def write_questions(file: Path, questions: Sequence[Question]) -> None:
    """It replaces only a file of questions, since a slip of the hand could name a note."""
    try:
        if file.is_file() and file.stat().st_size and not _holds_questions(file):
            raise DocumentError("it exists and holds something other than questions")
        replace_file(file, "".join(json.dumps(each.record) + "\n" for each in questions).encode())
    except OSError as error:
        raise DocumentError(f"it cannot be written: {error.strerror}") from error


def keep_answers(file: Path, review: Review) -> Iterator[tuple[int, list[str] | AnswerError]]:
    """Each line's number, with the faults in its answer or the reason why none of it was kept."""
    for number, line in enumerate(load(file, MAX_NOTEBOOK_SIZE).text.split("\n"), 1):
        if line.strip():
            try:
                yield number, review.keep(*_answer(line))
            except AnswerError as error:
                yield number, error


def _answer(line: str) -> tuple[str, object]:
    try:
        record = json.loads(line)
        return str(record["id"]), record["answer"]
    except (ValueError, RecursionError) as error:
        raise AnswerError(f"it is not valid JSON ({error})") from error
    except (LookupError, TypeError) as error:
        raise AnswerError('it needs an "id" and an "answer"') from error


def _holds_questions(file: Path) -> bool:
    with file.open("rb") as lines:
        start = lines.readline(200)
    return start.startswith(_OPENING) and b'"prompt": ' in start and b'"answer": ' not in start
