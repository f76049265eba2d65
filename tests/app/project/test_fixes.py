import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.text.documents import DocumentError, read
from derive.text.documents.editing import edited
from derive.text.source import Replacement, Span
from tests.app.project.samples import RIGHT, WARNED, WRONG, run

NOTE = f"Café ‘one’  \n\n{WARNED}\n# Next\n{WRONG}no line end"
SAFE = NOTE.replace("sqrt(a^2 + b^2)", "sqrt{a^2 + b^2}")
MENDED = SAFE.replace(WRONG, RIGHT)


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        ("", "utf-8", "\n"),
        ("\ufeff", "utf-8", "\r\n"),
        ("\ufeff", "utf-16-le", "\r\n"),
        ("\ufeff", "utf-16-be", "\n"),
        ("", "cp1252", "\r"),
    ],
)
def test_fix_changes_no_other_byte(course, mark, encoding, newline):
    def saved(text):
        return (mark + text.replace("\n", newline, 5)).encode(encoding)

    course({"a.md": saved(NOTE)})
    assert run("check", "a.md", "--fix").exit_code == 1
    assert Path("a.md").read_bytes() == saved(SAFE)


def test_unsafe_fixes_apply_the_only_repair(course):
    course({"a.md": NOTE})
    assert run("check", "a.md", "--fix", "--unsafe-fixes").exit_code == 0
    assert Path("a.md").read_text() == MENDED


@pytest.mark.parametrize("ascii_only", [True, False])
def test_a_notebook_keeps_its_layout(course, ascii_only):
    def saved(text):
        cells = [
            {"cell_type": "code", "source": WARNED},
            {"cell_type": "markdown", "source": f"😀\r\n{text}".splitlines(keepends=True)},
        ]
        return json.dumps({"cells": cells}, indent=3, ensure_ascii=ascii_only)

    course({"a.ipynb": saved(NOTE)})
    run("check", "a.ipynb", "--fix")
    assert Path("a.ipynb").read_text() == saved(SAFE)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_diff_is_a_patch_that_applies(course):
    course({"my notes.md": NOTE})
    result = run("check", "my notes.md", "--diff")
    assert (result.exit_code, Path("my notes.md").read_text()) == (1, NOTE)
    subprocess.run(["git", "apply"], input=result.stdout_bytes, check=True)
    assert Path("my notes.md").read_text() == MENDED


@given(st.text('ab"\\σ😀\n', min_size=1), st.text('c"\\\n'), st.booleans(), st.data())
def test_an_edit_of_the_file_is_that_edit_of_the_text(course, text, new, in_notebook, data):
    def saved(text):
        cells = [{"cell_type": "markdown", "source": text.splitlines(keepends=True)}]
        return json.dumps({"cells": cells}) if in_notebook else text.replace("\n", "\r\n")

    def source():
        return read(path, Path()).blocks[0].span.source

    path, text = Path("a.ipynb" if in_notebook else "a.md"), f"$x$\n{text}"
    course({path: saved(text)})
    start = data.draw(st.integers(4, len(text)))
    end = data.draw(st.integers(start, len(text)))
    course({path: edited(path, [Replacement(Span(source(), start, end), new)])[1]})
    assert source().text == text[:start] + new + text[end:]


def test_a_file_saved_since_it_was_checked_is_left_alone(course):
    course({"a.md": "$a$"})
    edit = Replacement(read(Path("a.md"), Path()).blocks[0].span, "b")
    assert edited(Path("a.md"), [edit]) == (b"$a$", b"$b$")
    course({"a.md": "So $a$"})
    with pytest.raises(DocumentError, match="when it was checked"):
        edited(Path("a.md"), [edit])
