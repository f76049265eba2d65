import os
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from derive.app.api import check
from derive.app.project import cache, run, workers
from tests.app.project.samples import RIGHT, WRONG

# A worker that dies on, or never finishes, the note named for that.
FAULTY_WORKER = """
import os, pathlib, time
from derive.app.project import workers
real = workers.check_note
def check_note(note):
    if note.path.name == "dies.md":
        os.kill(os.getpid(), 9)
    if note.path.name == "slow.md":
        pathlib.Path("pid.part").write_text(str(os.getpid()))
        os.rename("pid.part", "pid")
        time.sleep(60)
    return real(note)
workers.check_note = check_note
workers.serve()
"""


@pytest.fixture
def checked(monkeypatch):
    """The names of the notes that were really checked."""
    names = []

    def check_all(notes, jobs, done):
        names.extend(note.path.name for note in notes)
        workers.check_all(notes, jobs, done)

    monkeypatch.setattr(run, "check_all", check_all)
    return names


def test_an_unchanged_note_is_not_checked_again(course, checked):
    course({"a.md": WRONG, "b.md": RIGHT})
    first = check(".").to_json()
    assert check(".").to_json() == first
    assert checked == ["a.md", "b.md"]
    check("a.md", cache=False)
    assert checked == ["a.md", "b.md", "a.md"]


@pytest.mark.parametrize(
    "change",
    [{"a.tex": WRONG}, {"part.tex": "y"}, {"own.sty": ""}, {"derive.toml": "assumptions=['a>0']"}],
)
def test_anything_that_a_result_rests_on_renews_it(course, checked, change):
    course({"a.tex": r"\usepackage{own}\input{part}" + RIGHT, "part.tex": "x"})
    check("a.tex")
    course(change)
    check("a.tex")
    assert len(checked) == 2


def test_a_change_to_our_code_renews_it(course, checked, monkeypatch):
    course({"a.md": RIGHT, "package/app/project/cache.py": "", "package/rule.py": "1"})
    monkeypatch.setattr(cache, "__file__", os.path.abspath("package/app/project/cache.py"))
    monkeypatch.setattr(cache, "code_digest", cache.code_digest.__wrapped__)
    check("a.md")
    check("a.md")
    course({"package/rule.py": "2"})
    check("a.md")
    assert len(checked) == 2


class Mkdir:
    def __reduce__(self):
        return os.mkdir, ("made",)


@pytest.mark.parametrize("content", [b"", b"junk", pickle.dumps((1, 2)), pickle.dumps(Mkdir())])
def test_a_damaged_entry_is_replaced_and_runs_nothing(course, monkeypatch, tmp_path, content):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    course({"a.md": WRONG})
    check("a.md")
    (entry,) = cache.cache_folder().iterdir()
    entry.write_bytes(content)
    assert len(check("a.md").wrong) == 1
    assert not Path("made").exists()


def test_an_unwritable_cache_is_no_error(course, monkeypatch, tmp_path):
    course({"a.md": RIGHT, "file": ""})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert check("a.md").ok


def test_workers_do_not_import_from_the_folder_being_checked(course):
    course({"a.md": RIGHT, "b.md": RIGHT, "derive/__init__.py": "raise SystemExit"})
    assert check("a.md", "b.md").ok


def test_a_dead_worker_costs_one_file(course, monkeypatch):
    course({"a.md": WRONG, "dies.md": RIGHT * 2, "z.md": RIGHT})
    monkeypatch.setattr(workers, "COMMAND", [sys.executable, "-c", FAULTY_WORKER])
    report = check(".", jobs=1)
    assert [file.error for file in report.files] == [
        None,
        "the process checking it died (signal 9)",
        None,
    ]
    assert len(report.wrong) == 1


def test_ctrl_c_stops_the_workers(course):
    course({"a.md": RIGHT, "slow.md": RIGHT})
    script = (
        "import signal, sys; from derive.app.project import workers;"
        "from derive.app.cli import main;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "workers.COMMAND = [sys.executable, '-c', sys.argv[1]]; main(['check', '.'])"
    )
    command = [sys.executable, "-c", script, FAULTY_WORKER]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not Path("pid").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[1], process.returncode) == ("Stopped.\n", 130)
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)
