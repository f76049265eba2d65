"""What `derive review` does once its options are read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import click

from derive.app.cli import Failure
from derive.app.cli.progress import progress_bar
from derive.app.project.run import Options
from derive.app.project.settings import SettingsError
from derive.app.readings.store import ReadingsError
from derive.app.report.findings import printable
from derive.app.review.answers import AnswerError
from derive.app.review.exchange import keep_answers, write_questions
from derive.app.review.notes import Review
from derive.app.review.questions import Question, amount
from derive.text.documents import DocumentError
from derive.text.wording import counted


@dataclass(frozen=True)
class ReviewRequest:
    paths: tuple[Path, ...]
    questions: Path | None
    answers: Path | None
    endpoint: str | None
    model: str | None
    requests: int
    jobs: int | None

    def carry_out(self) -> bool:
        """Whether every file could be read, and every answer kept."""
        try:
            if not (self.questions or self.answers):
                return self._ask()
            is_complete = not self.answers or self._keep(self.answers)
            return self._write(self.questions) and is_complete
        except (SettingsError, ReadingsError) as error:
            raise Failure(printable(str(error))) from error

    def _review(self) -> Review:
        with progress_bar("Checking") as progress:
            return Review(self.paths, Options(jobs=self.jobs, progress=progress))

    def _keep(self, file: Path) -> bool:
        try:
            results = list(keep_answers(file, self._review()))
        except DocumentError as error:
            raise Failure(printable(f"{file}: {error}")) from error
        kept = [_tell(f"{file}:{line}", result) for line, result in results]
        _say(f"Kept {sum(kept)} of {counted(len(kept), 'answer')}.")
        return all(kept)

    def _write(self, file: Path | None) -> bool:
        review = self._review()
        questions = review.questions()
        if file is None:
            if questions:
                _say(f"Still open: {amount(questions)}. --questions writes them.")
            return True
        try:
            write_questions(file, questions)
        except DocumentError as error:
            raise Failure(printable(f"{file}: {error}")) from error
        unread = [report for report in review.reports if report.error is not None]
        for report in unread:
            _say(f"{report.path}: error: {report.error}")
        _say(f"Wrote {amount(questions)}, to {file}.")
        return not unread

    def _ask(self) -> bool:
        if not (self.endpoint and self.model):
            raise click.UsageError(
                "name a model with --endpoint and --model, or use --questions and --answers"
            )
        if not _is_web_address(self.endpoint):
            raise click.UsageError(
                "the endpoint must be a URL that starts with http:// or https://"
            )
        if not find_spec("openai"):
            raise Failure(
                "an endpoint needs the extra `review`: pip install 'derive-notes[review]'"
            )
        review = self._review()
        first = review.questions()
        is_complete = self._send(first, review)
        if first:
            review = self._review()
            asked = {question.id for question in first}
            further = [x for x in review.questions() if x.is_again and x.id not in asked]
            is_complete &= self._send(further, review)
        else:
            _say("There is nothing new to ask.")
        return is_complete

    def _send(self, questions: Sequence[Question], review: Review) -> bool:
        from derive.app.review.endpoint import Endpoint, EndpointError

        assert self.endpoint and self.model
        if not questions:
            return True
        host = urlsplit(self.endpoint).hostname
        _say(f"Sending {amount(questions)}, to {self.model} at {host}.")
        kept: list[bool] = []
        with progress_bar("Asking") as progress:

            def done(question: Question, result: list[str] | AnswerError) -> None:
                kept.append(_tell(question.place, result))
                if progress:
                    progress(len(kept), len(questions))

            if progress:
                progress(0, len(questions))
            try:
                Endpoint(self.endpoint, self.model, self.requests).ask(questions, review, done)
            except EndpointError as error:
                so_far = f"Kept {counted(sum(kept), 'answer')}; the same command asks the rest."
                raise Failure(printable(f"{host}: {str(error).rstrip('.')}. {so_far}")) from error
        return all(kept)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _tell(place: str, result: list[str] | AnswerError) -> bool:
    """Whether the answer was kept."""
    if isinstance(result, AnswerError):
        _say(f"{place}: the answer was not kept: {result}")
        return False
    for fault in result:
        _say(f"{place}: {fault}")
    return True


def _say(message: str) -> None:
    click.echo(printable(message), err=True)
