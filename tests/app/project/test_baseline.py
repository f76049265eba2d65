import json
from pathlib import Path

import pytest

from tests.app.project.samples import RIGHT, UNCHECKED, WARNED, WRONG, run

BASELINE = ("--baseline", "old.json")


def test_old_findings_stay_aside_when_lines_move_and_new_ones_do_not(course):
    course({"a.md": f"{WRONG}\n# Next\n{UNCHECKED}\n{WARNED}"})
    assert run("check", "a.md", *BASELINE, "--update-baseline").exit_code == 0
    assert json.loads(Path("old.json").read_text())["version"] == 1
    course({"a.md": "New words.\n\n" + Path("a.md").read_text().replace(" - ", "-")})
    result = run("check", "a.md", *BASELINE, "--strict")
    assert (result.exit_code, "2 set aside" in result.output) == (0, True)
    course({"a.md": Path("a.md").read_text() + "\n# Again\n$$z = (c+d)^2 = c^2 + d^2$$"})
    assert run("check", "a.md", *BASELINE).exit_code == 1


def test_unused_entries_are_reported_for_checked_and_deleted_files_only(course):
    course(dict.fromkeys(["mended.md", "deleted.md", "other.md"], WRONG))
    course({"derive.toml": "baseline = 'old.json'"})
    run("check", ".", "--update-baseline")
    course({"mended.md": RIGHT})
    Path("deleted.md").unlink()
    output = run("check", "mended.md").output
    assert output.count("unused-exemption") == 2
    assert "other.md" not in output
    run("check", "mended.md", "--update-baseline")
    assert [x["path"] for x in json.loads(Path("old.json").read_text())["findings"]] == ["other.md"]


@pytest.mark.parametrize(
    ("content", "message"), [('{"version": 2}', "version 2"), ("my notes", "not a baseline")]
)
def test_another_file_is_neither_used_nor_overwritten(course, content, message):
    course({"a.md": WRONG, "old.json": content})
    result = run("check", "a.md", *BASELINE, "--update-baseline")
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert Path("old.json").read_text() == content
