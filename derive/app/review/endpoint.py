"""Asking a model at an OpenAI-compatible endpoint. This is the only code that uses the network."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import openai

from derive.app.review.answers import SCHEMA, AnswerError
from derive.app.review.notes import Review
from derive.app.review.questions import Question

RETRIES = 5  # of one request, after a rate limit or a server's error
TIMEOUT = 900  # seconds for one answer
_FORMAT: Any = {"type": "json_schema", "json_schema": {"name": "readings", "schema": SCHEMA}}


class EndpointError(Exception):
    """No further question would fare better."""


@dataclass(frozen=True)
class Endpoint:
    """`requests` is how many questions may be open at once."""

    url: str
    model: str
    requests: int

    def ask(
        self,
        questions: Sequence[Question],
        review: Review,
        done: Callable[[Question, list[str] | AnswerError], None],
    ) -> None:
        """Each answer is stored as it comes. `done` gets its faults, or why it was not kept."""

        async def ask_all() -> None:
            waiting = iter(questions)
            client = openai.AsyncOpenAI(
                base_url=self.url, api_key=self._key or "none", max_retries=RETRIES, timeout=TIMEOUT
            )

            async def ask_in_turn() -> None:
                for question in waiting:
                    done(question, await self._ask_one(client, question, review))

            async with client:
                # One refusal must not cut off the answers that are on their way.
                turns = (ask_in_turn() for _ in range(self.requests))
                for ended in await asyncio.gather(*turns, return_exceptions=True):
                    if isinstance(ended, BaseException):
                        raise ended

        try:
            asyncio.run(ask_all())
        except openai.OpenAIError as error:
            raise EndpointError(self._told(error)) from error

    @property
    def _key(self) -> str:
        """OpenAI's own variable is for OpenAI's own server."""
        is_openai = urlsplit(self.url)[:2] == ("https", "api.openai.com")
        theirs = os.environ.get("OPENAI_API_KEY", "") if is_openai else ""
        return os.environ.get("DERIVE_API_KEY") or theirs

    async def _ask_one(
        self, client: openai.AsyncOpenAI, question: Question, review: Review
    ) -> list[str] | AnswerError:
        messages: list[Any] = [{"role": "user", "content": question.prompt}]
        for _ in range(2):
            try:
                answer = await self._answer(client, messages)
            except openai.BadRequestError as error:  # such as a passage too long for the model
                return AnswerError(self._told(error))
            try:
                return review.keep(question.id, answer)
            except AnswerError as error:
                failure = error
                again = f"That answer cannot be used: {error}. Answer again, with the JSON alone."
                messages += [{"role": "assistant", "content": answer}]
                messages += [{"role": "user", "content": again}]
        return failure

    async def _answer(self, client: openai.AsyncOpenAI, messages: list[Any]) -> str:
        try:
            reply = await client.chat.completions.create(
                model=self.model, messages=messages, response_format=_FORMAT
            )
            return str(reply.choices[0].message.content or "")
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise EndpointError("its reply is not a chat completion") from error

    def _told(self, error: openai.OpenAIError) -> str:
        """A server may quote the key that it refuses."""
        return (str(error).replace(self._key, "[the key]") if self._key else str(error))[:300]
