from pathlib import Path

import pytest

from derive.app.api import check_text
from derive.app.report.codes import explanations
from derive.text.results import Code
from tests.app.project.samples import run

WITH_EXAMPLE = [code for code, entry in explanations().items() if entry.example]


def codes(note):
    report = check_text(note)
    return {finding.code for finding in (*report.steps, *report.warnings)}


@pytest.mark.parametrize("code", Code)
def test_every_code_is_explained_and_in_the_docs(code):
    entry = explanations()[code]
    assert entry.summary in run("explain", code.value).stdout
    page = Path(__file__).parents[3] / "docs" / "codes.md"
    assert f"| `{code}` | {entry.summary} |" in page.read_text("utf-8")


@pytest.mark.parametrize("code", WITH_EXAMPLE)
def test_the_example_gets_the_code_and_the_mended_note_does_not(code):
    entry = explanations()[code]
    assert code in codes(entry.example)
    if entry.mended:
        assert code not in codes(entry.mended)
        assert check_text(entry.mended).ok


def test_an_unknown_code_names_the_nearest():
    result = run("explain", "lost-roots")
    assert (result.exit_code, "did you mean 'lost-root'" in result.stderr) == (2, True)
