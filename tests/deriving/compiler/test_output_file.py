from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.app.cli import main

NOTE = r"Let $c = 2$ and $$A = \pi s^2$$" + "\n" + r"Define $$f = c A \sin t$$"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.md").write_text(NOTE, encoding="utf-8")
    return lambda *words: CliRunner().invoke(main, ["compile", "notes.md", *words, "--out", "f.py"])


def test_the_definitions_and_guesses_are_printed(run):
    assert run("f").output.splitlines()[1:7] == [
        "Definitions:",
        "  line 1: c = 2, as a default",
        "  line 1: A = πs²",
        "Guesses:",
        "  π is the constant 3.14159…",
        "  angles are in radians",
    ]


@pytest.mark.parametrize("change", [lambda ours: b"x = 1\n", lambda ours: ours + b"x = 1\n"])
def test_somebodys_work_is_replaced_only_by_force(run, change):
    run("A")
    Path("f.py").write_bytes(theirs := change(Path("f.py").read_bytes()))
    refused = run("f")
    assert (refused.exit_code, Path("f.py").read_bytes()) == (2, theirs)
    assert "--force" in refused.output
    assert run("f", "--force").exit_code == 0 and b"def f(" in Path("f.py").read_bytes()


@pytest.mark.parametrize(
    "change", [bytes, lambda ours: b"", lambda ours: ours.replace(b"\n", b"\r\n")]
)
def test_what_derive_wrote_is_replaced(run, change):
    run("A")
    Path("f.py").write_bytes(change(Path("f.py").read_bytes()))
    assert run("f").exit_code == 0 and b"def f(" in Path("f.py").read_bytes()
