"""What becomes of a check that a keystroke has made stale."""

import asyncio
import sys

from derive.app.editor import checking
from derive.app.project import workers
from derive.app.project.notes import Note
from derive.app.project.settings import Settings


def interrupted(tmp_path, monkeypatch, stale_command):
    """The processes that a stale check and the one after it started."""
    started, commands = [], iter([stale_command, workers.COMMAND])

    def start_worker():
        monkeypatch.setattr(workers, "COMMAND", next(commands))
        started.append(workers.start_worker())
        return started[-1]

    async def type_twice():
        checker, path = checking.Checker(), tmp_path / "note.md"
        stale = asyncio.ensure_future(checker.check(Note(path, Settings(tmp_path), "$$1 = 1$$")))
        while not started:
            await asyncio.sleep(0)
        stale.cancel()
        try:
            return await checker.check(Note(path, Settings(tmp_path), "$$1 + 1 = 2$$"))
        finally:
            checker.close()

    monkeypatch.setattr(checking, "start_worker", start_worker)
    report = asyncio.run(type_twice()).report
    assert [step.latex for step in report.steps] == ["1 + 1 = 2"]
    return started


def test_one_that_ends_in_time_leaves_its_process_to_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "GRACE", 600)
    assert len(interrupted(tmp_path, monkeypatch, workers.COMMAND)) == 1


def test_one_that_does_not_end_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "GRACE", 0)
    never_answers = [sys.executable, "-c", "import sys; sys.stdin.buffer.read()"]
    assert len(interrupted(tmp_path, monkeypatch, never_answers)) == 2
