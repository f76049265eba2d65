"""Runs the examples in the README and in docs/, a page at a time in one scratch folder.

A fence with title="name" is written to that file. A `python` fence is run, as a doctest if it has
prompts. In a `console` fence each `$` line is run, and must print the lines below it, where `...`
stands for anything. Other fences are not run.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^(`{3,})(\w*)(?: title=\"([^\"]+)\")?[^\n]*\n(.*?)^\1$", re.M | re.S)
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_python(code, names, page):
    if ">>>" not in code:
        exec(compile(code, page.name, "exec"), names)
        return
    test = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
    failures = []
    doctest.DocTestRunner(optionflags=LOOSELY).run(test, out=failures.append, clear_globs=False)
    names.update(test.globs)
    assert not failures, "".join(failures)


def run_console(session):
    for example in re.split(r"^\$ ", session.replace("\\\n  ", " "), flags=re.M)[1:]:
        command, _, shown = example.partition("\n")
        done = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        told = f"$ {command}\n{done.stdout}"
        assert done.returncode in ((0, 1, 2) if shown.strip() else (0,)), told
        if shown.strip():
            assert doctest.OutputChecker().check_output(shown, done.stdout, LOOSELY), told


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, course, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.syspath_prepend(tmp_path)
    text = page.read_text("utf-8")
    for folder in ("examples", "derive/deriving/catalog/notes", "generated/latex"):
        if folder in text:
            shutil.copytree(ROOT / folder, folder)
    names = {"__name__": "__main__"}
    for _, language, title, body in FENCE.findall(text):
        if title:
            course({title: body})
        elif language == "python":
            run_python(body, names, page)
        elif language == "console":
            run_console(body)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text("utf-8")))
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
