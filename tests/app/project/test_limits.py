"""A limit costs only the row that passes it, and no worker outlives its parent."""

import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from derive import check, check_text
from derive.judging import chains
from derive.reading.notation import derivatives, products, runs, survey
from derive.text import backstop
from tests.app.project.samples import RIGHT

SLIP = "$$(a+b)^2 = a^2 - 2ab + b^2$$"
NOTE = "$$(a+1)^2 = a^2 + 2a + 1$$\n\nAnd\n\n$$\\frac{q}{2} = 3$$\n\nAlso\n\n$$2 + 2 = 5$$\n"
HUGE = r"\sum_{k=1}^{10^{12}} \sin(k^2)"


def verdicts(note):
    return [step.verdict for step in check_text(note).steps]


def test_an_integrand_that_starts_with_a_minus_sign_ends():
    rows = r"\quad t e^t - \int -e^t \ dt \\ \quad t e^t + \int e^t \ dt"
    assert verdicts(rf"$$\begin{{array}}{{l}} {rows} \end{{array}}$$ Then {SLIP}")[-1] == "wrong"


@pytest.mark.parametrize(
    ("product", "value"),
    [
        (r"\int_0^1 -x \, dx \, a b", r"-\frac{ab}{2}"),
        (r"\int_0^1 -x \, dx \cdot 4", "-2"),
        (r"\int_1^2 \frac{dx}{x^2} \int_1^3 \frac{dy}{y^2}", r"\frac{1}{3}"),
    ],
)
def test_what_follows_a_lowered_differential_is_read_once(product, value):
    assert verdicts(f"$${product} = {value}$$") == ["proved"]


def test_work_in_reading_is_counted(monkeypatch):
    real = products.Product.factor

    def stuck_on_q(self, at, end):
        term, after = real(self, at, end)
        return term, at if self.items[at].text == "q" else after

    monkeypatch.setattr(products.Product, "factor", stuck_on_q)
    monkeypatch.setattr("derive.text.latex.errors.MAX_PARTS_READ", 500)
    first, second = check_text(f"$$2 q r = 3$$\n\n{SLIP}").steps
    assert (first.code, second.verdict) == ("over-limit", "wrong")


@pytest.mark.parametrize("row", [f"{HUGE} = 1+1", f"S = {HUGE}", f"2a - b = {HUGE}"])
def test_a_huge_row_does_not_hide_a_slip_below_it(row):
    assert verdicts(f"$${row}$$\n\n{SLIP}")[-1] == "wrong"


def test_a_huge_row_does_not_hide_a_slip_between_two_later_rows():
    note = f"$${HUGE} = x + 1$$\n\nSolve\n\n$$2x + 3 = 7$$\n\nso\n\n$$2x = 7 + 3$$"
    assert verdicts(note)[-1] == "wrong"


def spin():
    while True:
        try:
            re.fullmatch("(a+)+b", "a" * 60)
        except Exception:
            continue


def hoard():
    kept = []
    while len(kept) < 3000:
        kept.append(bytes(range(256)) * 400)
        sum(range(2000))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no timer of processor time")
@pytest.mark.parametrize(
    ("fault", "limit", "value", "reason"),
    [(spin, "SECONDS_PER_ROW", 0.3, "time"), (hoard, "MEMORY_PER_ROW", 20_000_000, "memory")],
)
@pytest.mark.parametrize(
    ("owner", "name", "text_of"),
    [
        (runs, "parse", lambda tokens: [token.text for token in tokens]),
        (derivatives, "fraction", lambda _, node: node.latex),
        (survey._Surveyor, "run", lambda _, run: run.sides[0].latex),
        (chains.ChainJudge, "_decide", lambda _, link: link.span.text),
    ],
)
def test_an_uncounted_loop_costs_one_row(
    course, monkeypatch, fault, limit, value, reason, owner, name, text_of
):
    real = getattr(owner, name)

    def faulty(*arguments):
        if "q" in text_of(*arguments):
            fault()
        return real(*arguments)

    course({"a.md": NOTE})
    check("a.md", cache=False)  # so that no import is charged to a row
    with monkeypatch.context() as patch:
        patch.setattr(backstop, "_TICK", 0.01)
        patch.setattr(backstop, limit, value)
        patch.setattr(owner, name, faulty)
        report = check("a.md")
    found = {each.line: each for each in (*report.steps, *report.warnings)}
    assert (found[1].verdict, found[9].verdict) == ("proved", "wrong")
    assert f"ran out of {reason}" in found[5].message
    assert not any("ran out" in step.message for step in check("a.md").steps), "it was cached"


BUSY_WORKER = """
import os, pathlib, re, sys
from derive.app.project import workers
def check_note(note):
    pathlib.Path("pid.part").write_text(str(os.getpid()))
    os.rename("pid.part", "pid")
    {}
workers.check_note = check_note
workers.serve()
"""


@pytest.mark.parametrize(
    "work",
    [
        "while True: pass",
        pytest.param(
            "sum(range(10**10))",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="it holds the GIL"),
        ),
    ],
)
def test_a_busy_worker_ends_with_its_killed_parent(course, work):
    course({"a.md": RIGHT, "b.md": RIGHT})
    script = (
        "import sys, derive; from derive.app.project import workers;"
        "workers.COMMAND = [sys.executable, '-c', sys.argv[1]]; derive.check('.', jobs=1)"
    )
    with subprocess.Popen([sys.executable, "-c", script, BUSY_WORKER.format(work)]) as parent:
        while not Path("pid").exists() and parent.poll() is None:
            time.sleep(0.02)
        worker = psutil.Process(int(Path("pid").read_text()))
        parent.kill()
    for _ in range(200):
        if not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.05)
    worker.kill()
    pytest.fail("the worker ran on")
