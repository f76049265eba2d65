"""Checking many notes at once, each in a process whose death costs only that note.

The workers are fresh interpreters. Forking is unsafe in a notebook, and multiprocessing's other
methods would run the caller's script again.
"""

from __future__ import annotations

import ctypes
import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Lock, Thread

from derive.app.project.notes import Note
from derive.app.project.outcome import RunOutcome, check_note
from derive.text.results import FileReport

# -P keeps the folder being checked off the import path.
COMMAND = [sys.executable, "-P", "-m", __name__]
_PR_SET_PDEATHSIG = 1


def check_all(
    notes: Sequence[Note], jobs: int | None, done: Callable[[Note, RunOutcome], None]
) -> None:
    """Call `done`, in this thread, as each note is finished."""
    if len(notes) == 1:
        return done(notes[0], check_note(notes[0]))
    waiting: SimpleQueue[Note] = SimpleQueue()
    finished: SimpleQueue[tuple[Note, RunOutcome]] = SimpleQueue()
    for note in sorted(notes, key=_size, reverse=True):
        waiting.put(note)
    workers = [_Worker(waiting, finished) for _ in range(min(jobs or _cores(), len(notes)))]
    try:
        for worker in workers:
            worker.start()
        for _ in notes:
            done(*finished.get())
    finally:
        for worker in workers:
            worker.stop()
    return None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _size(note: Note) -> int:
    return os.path.getsize(note.path) if os.path.isfile(note.path) else 0


class _Worker(Thread):
    """Feeds one process, and replaces it if it dies."""

    def __init__(self, waiting: SimpleQueue[Note], finished: SimpleQueue[tuple[Note, RunOutcome]]):
        super().__init__(daemon=True)
        self._waiting, self._finished = waiting, finished
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()
        self._stopping = False

    def run(self) -> None:
        with suppress(Empty):
            while not self._stopping:
                note = self._waiting.get_nowait()
                try:
                    outcome = self._check(note)
                except Exception as error:
                    reason = f"the process checking it died ({self._close() or error})"
                    outcome = RunOutcome(FileReport(str(note.path), error=reason))
                self._finished.put((note, outcome))
        self._close()

    def stop(self) -> None:
        with self._lock:
            self._stopping = True
            if self._process:
                self._process.kill()
        if self.is_alive():
            self.join()

    def _check(self, note: Note) -> RunOutcome:
        with self._lock:
            if self._stopping:
                raise InterruptedError
            process = self._process = self._process or start_worker()
        assert process.stdin and process.stdout
        pickle.dump(note, process.stdin)
        process.stdin.flush()
        return pickle.load(process.stdout)

    def _close(self) -> str:
        """End the process, and say how it ended."""
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return ""
        with suppress(OSError, subprocess.TimeoutExpired):
            process.communicate(timeout=1)
        process.kill()
        status = process.wait()
        return f"signal {-status}" if status < 0 else f"exit status {status}"


def start_worker() -> subprocess.Popen[bytes]:
    path = os.pathsep.join(
        filter(None, [*sys.path, os.path.dirname(sys.modules["derive"].__path__[0])])
    )
    # In a session of its own, Ctrl-C reaches only the parent, which then ends the workers.
    return subprocess.Popen(
        COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": path},
        start_new_session=True,
    )


def tune_garbage_collection() -> None:
    """For a process of our own. Young garbage is cheapest to free while it is in the cache."""
    gc.set_threshold(10_000, 100)


def serve() -> None:
    tune_garbage_collection()
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    notes: SimpleQueue[Note] = SimpleQueue()
    Thread(target=_listen, args=[notes], daemon=True).start()
    if sys.platform == "linux":  # native code can keep that thread from running
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    while True:
        replies.write(pickle.dumps(check_note(notes.get())))
        replies.flush()


def _listen(notes: SimpleQueue[Note]) -> None:
    """However the parent ends, its end of the pipe closes, and then this process ends too."""
    try:
        while True:
            notes.put(pickle.load(sys.stdin.buffer))
    except EOFError:
        os._exit(0)
    finally:
        os._exit(1)


if __name__ == "__main__":
    serve()
