"""Checking unsaved text in a process of its own, so that a stale check can be stopped."""

from __future__ import annotations

import asyncio
import pickle
import subprocess
from dataclasses import replace
from pathlib import Path

from derive.app.project.notes import Note
from derive.app.project.outcome import RunOutcome
from derive.app.project.workers import start_worker
from derive.text.results import FileReport

# Seconds that a stale check may go on. Stopping it loses the refutations that its process recalls.
GRACE = 3.0


class Checker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = asyncio.Lock()
        self._last: dict[Path, Note] = {}

    async def check(self, note: Note) -> RunOutcome:
        await self._turn.acquire()
        job = asyncio.ensure_future(self._check(note))
        job.add_done_callback(lambda _: self._turn.release())
        try:
            return await asyncio.shield(job)
        except asyncio.CancelledError:
            asyncio.get_running_loop().call_later(GRACE, job.cancel)
            raise

    async def _check(self, note: Note) -> RunOutcome:
        process = self._process = self._process or start_worker()
        try:
            last = self._last.get(note.path)
            rulings = last.rulings if last and last.settings == note.settings else {}
            outcome = await asyncio.to_thread(_ask, process, replace(note, rulings=rulings))
            self._last[note.path] = Note(note.path, note.settings, rulings=outcome.rulings)
            return outcome
        except asyncio.CancelledError:
            self.close()
            raise
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            return RunOutcome(FileReport(str(note.path), error="the process checking it died"))

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()


def _ask(process: subprocess.Popen[bytes], note: Note) -> RunOutcome:
    assert process.stdin and process.stdout
    pickle.dump(note, process.stdin)
    process.stdin.flush()
    outcome: RunOutcome = pickle.load(process.stdout)
    return outcome
