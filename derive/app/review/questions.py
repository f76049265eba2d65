"""A passage as a question that is complete in itself."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from derive.app.readings.paragraphs import NoteText, NumberedLine, short_hash
from derive.app.review.passages import CheckedNote, Passage
from derive.text.latex.macros import Macros
from derive.text.latex.tokens import render
from derive.text.results import Notice, Step, Verdict
from derive.text.wording import counted

LONGEST_LINE = 4_000
LONGEST_QUOTE = 90
CHARACTERS_PER_TOKEN = 3
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_TEMPLATES = Environment(
    loader=PackageLoader("derive.app.review", "."),
    undefined=StrictUndefined,
    trim_blocks=True,
    variable_start_string="<<",
    variable_end_string=">>",
)


@dataclass(frozen=True)
class Question:
    """The `id` says which lines of which text are asked about. `place` says so to the user."""

    id: str
    prompt: str
    place: str
    is_again: bool

    @property
    def record(self) -> dict[str, str]:
        """All that is sent, which leaves out the file's name."""
        return {"id": self.id, "prompt": self.prompt}


def question_on(passage: Passage) -> Question:
    note, numbers = passage.note, passage.numbers
    steps = [each for each in passage.among(note.report.steps) if isinstance(each, Step)]
    doubts = passage.among(each for each in note.report.warnings if each.is_doubt)
    alarms = [step for step in steps if step.verdict is Verdict.WRONG]
    confirmed = [step for step in steps if step.verdict in (Verdict.PROVED, Verdict.TESTED)]
    unchecked = [step for step in steps if step.verdict is Verdict.UNCHECKED]
    prompt = _TEMPLATES.get_template("question.jinja").render(
        again=passage.again,
        macros=list(_definitions([*passage.earlier, *passage.lines], note.macros)),
        earlier=list(map(_numbered, passage.earlier)),
        lines=list(map(_numbered, passage.lines)),
        confirmed=_line_list(confirmed, note.text),
        unchecked=_line_list(unchecked, note.text),
        findings=[_finding(each, note.text) for each in (*alarms, *doubts)],
        objections=[_objection(each, note.text) for each in passage.among(note.report.objections)],
    )
    identifier = question_id(note, numbers[0], numbers[-1], passage.again)
    place = f"{note.report.path}:{note.text.lines[numbers[0]].line}"
    return Question(identifier, prompt, place, passage.again)


def question_id(note: CheckedNote, first: int, last: int, again: bool) -> str:
    """An answer cites lines by number, so it fits only while those up to the last are unchanged."""
    lines = (line for number, line in note.text.lines.items() if number <= last)
    state = short_hash("\n".join([note.name, *map(_numbered, lines)]))
    return f"{state}-{first}-{last}" + "-again" * again


def amount(questions: Sequence[Question]) -> str:
    tokens = sum(len(question.prompt) for question in questions) / CHARACTERS_PER_TOKEN
    return f"{counted(len(questions), 'question')}, about {round(tokens, -2):,.0f} tokens"


def _numbered(line: NumberedLine) -> str:
    return f"{line.number}| {_shortened(line.span.text, LONGEST_LINE)}"


def _shortened(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[:most] + " …"


def _line_list(steps: Sequence[Step], text: NoteText) -> str:
    return ", ".join(map(str, sorted({text.numbers_of(step.span)[0] for step in steps})))


def _finding(finding: Step | Notice, text: NoteText) -> str:
    quote = _shortened(finding.span.text, LONGEST_QUOTE)
    return f"line {text.numbers_of(finding.span)[0]}, `{quote}`: {finding.message}"


def _objection(objection: Step | Notice, text: NoteText) -> str:
    said = f"\n  You wrote: {objection.reading}" if objection.reading else ""
    return _finding(objection, text) + said


def _definitions(lines: Sequence[NumberedLine], macros: Macros) -> Iterator[str]:
    """Those of the author's commands that the lines use, and of the commands in those."""
    standard = Macros()
    wanted = list(dict.fromkeys(x for line in lines for x in _COMMAND.findall(line.span.text)))
    for name in wanted:
        if (macro := macros.get(name)) and macro is not standard.get(name):
            body = render(macro.body)
            wanted += [x for x in dict.fromkeys(_COMMAND.findall(body)) if x not in wanted]
            arguments = "".join(f"{{#{n + 1}}}" for n in range(len(macro.parameters)))
            yield f"{name}{arguments} is {_shortened(body, 3 * LONGEST_QUOTE)}"
