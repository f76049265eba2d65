import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.app.cli.build import command
from derive.deriving.catalog import comparison, load, outputs
from derive.deriving.catalog.comparison import Correspondence, compare, compare_notes, note_text
from derive.deriving.catalog.folder import ForeignFileError, plan

GENERATED = Path(__file__).resolve().parents[3] / "generated"
TEXTS = {"a.py": "x = 1\n", "latex/b.tex": "$x$\n"}


def contents(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in paths if path.is_file()}


def test_a_fresh_process_writes_the_committed_folder_byte_for_byte(tmp_path):
    script = "import sys; sys.modules['generated'] = None; from derive.app.cli import main; main()"
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": str(GENERATED.parent)}
    done = subprocess.run(
        [sys.executable, "-c", script, "build"], cwd=tmp_path, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert b'row "cancelled": differs' in done.stdout
    assert contents(tmp_path / "generated") == contents(GENERATED)


def test_only_the_slip_of_the_wiki_disagrees():
    compared = compare_notes()
    assert len(compared) == 21
    assert [(row.name, row.agreement) for row in compared if not row.agrees] == [
        ("cancelled", Correspondence.DIFFERS)
    ]


@pytest.mark.parametrize(
    ("note", "right", "wrong", "name"),
    [
        ("univariate", "b = 2(", "b = 4(", "b"),
        ("univariate", "{2a}", "{a}", "roots"),
        ("univariate", r"P(c_1)\frac{1}{\sqrt{2\pi}", r"P(c_1)\frac{1}{{2\pi}", "densities"),
        ("quadratic", r"_i=-\frac{1}{2}", r"_i=\frac{1}{2}", "Wᵢ"),
        ("quadratic", r"_i)-\frac{1}{2}\ln", r"_i)-\ln", "discriminant"),
    ],
)
def test_a_slip_in_a_printed_formula_is_found(note, right, wrong, name):
    rows = compare(note, note_text(note).replace(right, wrong), load(note))
    assert {row.name for row in rows if row.agreement is Correspondence.DIFFERS} - {
        "cancelled"
    } == {name}


def test_the_carried_formulas_are_those_of_the_reference(shared):
    def squeezed(text):
        return "".join(character for character in text if character not in " \n•&")

    for name, file in (("univariate", "univariate-wiki"), ("quadratic", "quadratic-classifier")):
        original = squeezed((shared / "reference" / f"{file}.txt").read_text(encoding="utf-8"))
        displays = note_text(name).split("$$")[1::2]
        assert displays and all(squeezed(display) in original for display in displays)


def test_a_wrong_final_formula_fails_the_build(tmp_path, monkeypatch):
    monkeypatch.setattr(
        comparison, "note_text", lambda name: note_text(name).replace("{2a}", "{a}")
    )
    result = CliRunner().invoke(command, ["--out", str(tmp_path / "out")])
    assert result.exit_code == 1 and "final formula" in result.output
    assert not (tmp_path / "out").exists()


def test_exit_statuses(tmp_path, monkeypatch):
    def run(*options):
        return CliRunner().invoke(command, ["--out", str(tmp_path), *options])

    monkeypatch.setattr(outputs, "outputs", lambda _: TEXTS)
    assert run("--check").exit_code == 1 and not contents(tmp_path)
    assert (run().exit_code, run("--check").exit_code) == (0, 0)
    (tmp_path / "a.py").write_text("mine")
    refused = run()
    assert refused.exit_code == 2 and "a.py" in refused.output


def test_changed_missing_and_leftover_files_are_mended(tmp_path):
    plan(tmp_path, TEXTS | {"old.py": ""}).apply()
    with (tmp_path / "a.py").open("a") as file:
        file.write("y = 2\n")
    (tmp_path / "latex/b.tex").unlink()
    stale = plan(tmp_path, TEXTS)
    assert (stale.changed, stale.missing, stale.leftover) == (
        ("a.py",),
        ("latex/b.tex",),
        ("old.py",),
    )
    stale.apply()
    assert not plan(tmp_path, TEXTS).is_stale
    assert not (tmp_path / "old.py").exists()


def test_other_files_and_renamed_copies_are_left_alone(tmp_path):
    plan(tmp_path, TEXTS).apply()
    (tmp_path / "copy.py").write_bytes((tmp_path / "a.py").read_bytes())
    (tmp_path / "latex/b.pdf").write_bytes(b"\xff")
    before = contents(tmp_path)
    plan(tmp_path, TEXTS).apply()
    assert contents(tmp_path) == before


@pytest.mark.parametrize("make", [lambda p: p.write_text("mine"), lambda p: p.symlink_to("gone")])
def test_a_foreign_file_in_the_way_stops_the_whole_build(tmp_path, make):
    make(tmp_path / "a.py")
    with pytest.raises(ForeignFileError):
        plan(tmp_path, TEXTS).apply()
    assert [path.name for path in tmp_path.iterdir()] == ["a.py"]
