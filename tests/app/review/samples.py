"""A note whose slip the rules cannot see, and answers about it."""

import json
from pathlib import Path

from tests.app.project.samples import run

NOTE = """\
# Tiles

The notes of week 2 define the two sides.

Each tile has a short side $u$ and a long side $w$, and the long one is twice the short one.

Its area is
$$A = u w.$$

In terms of the short side, the perimeter comes to
$$P = 4 u.$$

The square of the diagonal is
$$D = 5 u^2.$$
"""
TWICE = {"text": "$w = 2 u$", "line": 5}
SLIP = {
    "line": 11,
    "says": "slip",
    "claim": "P = 4 u",
    "given": [TWICE, {"text": "$P = 2 (u + w)$"}],
    "mended": "P = 6 u",
    "reason": "Two sides are too short.",
}
HOLDS = {"line": 14, "says": "holds", "given": [TWICE, {"text": "$D = u^2 + w^2$"}]}


def questions(*paths):
    result = run("review", *(paths or ["."]), "--questions", "q.jsonl", "-j1")
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in Path("q.jsonl").read_text().splitlines()]


def answer(*rows, answer=None):
    """Answer the first open question."""
    record = {"id": questions()[0]["id"], "answer": answer or {"rows": rows}}
    Path("a.jsonl").write_text(json.dumps(record) + "\n")
    return run("review", ".", "--answers", "a.jsonl", "-j1")


def checked(path="."):
    """The steps and the warnings of the first file, by line."""
    file = json.loads(run("check", path, "--format", "json", "-j1").stdout)["files"][0]
    return tuple({each["line"]: each for each in file[kind]} for kind in ("steps", "warnings"))
