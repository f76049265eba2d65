"""Notes that carry their own expected verdicts.

A line that ends in `⊢ word` must get that verdict, or that code. `holds` is proved or tested, and
`quiet` is anything but wrong or holding. No other line may be wrong.
"""

import re

from derive import Verdict, check_text

MARK = re.compile(r"[ \t]*⊢ (\S+)$", re.MULTILINE)
HOLDING = {Verdict.PROVED, Verdict.TESTED}


def steps_of(note, format="markdown"):
    return check_text(MARK.sub("", note), format).steps


def _fits(steps, word):
    verdicts = {step.verdict for step in steps}
    if word == "holds":
        return bool(verdicts & HOLDING) and verdicts <= HOLDING | {Verdict.GIVEN}
    if word == "quiet":
        return bool(verdicts) and verdicts <= {Verdict.GIVEN, Verdict.UNCHECKED}
    if word == "proved":
        return Verdict.PROVED in verdicts and verdicts <= {Verdict.PROVED, Verdict.GIVEN}
    return any(word in (step.verdict, step.code) for step in steps)


def assert_verdicts(note):
    steps, faults = steps_of(note), []
    for number, line in enumerate(note.split("\n"), 1):
        here = [step for step in steps if step.line <= number <= step.end_line]
        mark = MARK.search(line)
        alarmed = any(step.verdict is Verdict.WRONG for step in here)
        if not _fits(here, mark[1]) if mark else alarmed:
            faults.append(f"{line}\n    {[(s.verdict.value, s.message) for s in here]}")
    assert MARK.search(note)
    assert not faults, "\n".join(faults)


def notes_in(path):
    """The notes of a file, each under a line `=== its name`."""
    parts = re.split(r"^=== (.*)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))
