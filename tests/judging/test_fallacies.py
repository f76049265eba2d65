"""Rows that look right but are false, and their true neighbours. Each line of a file is a note."""

from pathlib import Path

import pytest

from derive import Verdict, check_text

FALLACIES = Path(__file__).with_name("fallacies")
HOLDING = {Verdict.PROVED, Verdict.TESTED}


def notes_in(name):
    return (FALLACIES / name).read_text(encoding="utf-8").splitlines()


def last_display(note):
    """The steps of the last display that hold on their own, and those that do not."""
    lines = note.replace(" $$", "\n$$").replace("$$ ", "$$\n").split("\n")
    last = max(number for number, line in enumerate(lines, 1) if "$$" in line)
    steps = [step for step in check_text("\n".join(lines)).steps if step.line == last]
    assert steps
    assert all(step.code != "internal-error" for step in steps)
    return [step.verdict in HOLDING and not step.inherits for step in steps]


@pytest.mark.parametrize("note", notes_in("false.txt"))
def test_a_false_row_is_not_confirmed(note):
    assert not any(last_display(note))


@pytest.mark.parametrize("note", notes_in("true.txt"))
def test_its_true_neighbour_is_confirmed(note):
    assert all(last_display(note))
