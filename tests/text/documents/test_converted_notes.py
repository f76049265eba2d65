"""Whole notes in Typst, Word, HTML and books, against their model-labelled lines."""

import json
import re
from pathlib import Path

import pytest

from derive import Verdict, check

SOURCES, RENDERED = Path(__file__).with_name("sources"), Path(__file__).with_name("rendered")
LABELS = json.loads((SOURCES / "expected.json").read_text())
HOLDS = (Verdict.PROVED, Verdict.TESTED)


@pytest.mark.parametrize("name", LABELS)
def test_slips_are_caught_and_valid_steps_confirmed(name):
    report, labels = check(SOURCES / name, cache=False), LABELS[name]
    wrong = [step.line for step in report.wrong]
    rows = (step for step in report.steps if step.verdict in HOLDS)
    confirmed = {line for step in rows for line in range(step.line, step.end_line + 1)}
    assert wrong[:1] == labels["wrong"][:1] and set(wrong) <= set(labels["wrong"])
    assert confirmed >= set(labels["holds"]) and confirmed.isdisjoint(labels["wrong"])


@pytest.mark.parametrize("has_tex", [True, False])
@pytest.mark.parametrize("page", sorted(RENDERED.glob("*.html")), ids=lambda page: page.stem)
def test_a_renderers_output_gives_the_verdicts_of_its_source(page, has_tex, tmp_path):
    """The pages are note.md as Pandoc 3, KaTeX 0.16, MathJax 3 and LaTeXML 0.8 wrote it."""
    text = page.read_text("utf-8")
    bare = re.sub(r'(?s)<annotation.*?</annotation>|alttext="[^"]*"', "", text)
    (tmp_path / "a.html").write_text(text if has_tex else bare, "utf-8")
    assert verdicts(tmp_path / "a.html") == ["proved", "wrong", "proved", "proved", "proved"]


def test_so_does_a_word_file():
    assert verdicts(RENDERED / "pandoc.docx") == verdicts(RENDERED / "note.md")


def verdicts(path):
    report = check(path, cache=False)
    assert not report.warnings
    return [step.verdict for step in report.steps]
