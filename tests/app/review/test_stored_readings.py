import json
import shutil
from pathlib import Path

import pytest

from tests.app.project.samples import RIGHT, run
from tests.app.review.samples import HOLDS, NOTE, SLIP, answer, checked, questions

READINGS = Path("derive-readings.json")


@pytest.fixture
def reviewed(course):
    course({"tiles.md": NOTE})
    assert answer(SLIP, HOLDS).exit_code == 1


def test_a_question_is_complete_and_does_not_name_the_file(course):
    far = "\nA story.\n\nA secret.\n\nAnother story.\n\n"
    macros = "$\\newcommand{\\side}{u}\\newcommand{\\idle}{v}$\n\n"
    course({"tiles.md": NOTE.replace("4 u", "4 \\side") + far + "$x = 1$", "derive.toml": ""})
    course({"derive.toml": f"macros = '{macros.strip().strip('$')}'"})
    (question,) = questions()
    assert set(question) == {"id", "prompt"}
    assert "11| $$P = 4 \\side.$$" in question["prompt"]
    assert "\\side is u" in question["prompt"]
    assert [x for x in ("tiles", "\\idle", "secret") if x in json.dumps(question)] == []


def test_a_confirmed_passage_is_not_sent(course):
    course({"a.md": "$$(a+b)^2 = a^2 + 2ab + b^2$$"})
    assert questions() == []


def test_check_uses_the_readings_and_nothing_is_asked_twice(reviewed):
    steps, _ = checked()
    assert (steps[11]["verdict"], steps[11]["fix"]) == ("wrong", "P = 6 u")
    assert steps[11]["counterexample"]
    assert [each["line"] for each in steps[11]["reading"]["given"]] == [5, None]
    assert steps[14]["verdict"] == "proved"
    assert questions() == []


def test_a_reading_follows_its_paragraph(reviewed, course):
    course({"tiles.md": "Welcome.\n\n" + NOTE.replace("Its area is", "Its   area is")})
    steps, _ = checked()
    assert (steps[13]["verdict"], steps[13]["reading"]["given"][0]["line"]) == ("wrong", 7)
    assert questions() == []


def test_the_author_can_overrule_a_reading(reviewed, course):
    course({"tiles.md": NOTE.replace("$$P", "<!-- derive: ignore -->\n$$P")})
    steps, warnings = checked()
    assert (steps[12]["verdict"], steps[15]["verdict"], warnings) == ("given", "proved", {})
    assert questions() == []


def test_a_reading_lapses_with_its_row_and_only_that_is_asked(reviewed, course):
    course({"tiles.md": NOTE.replace("4 u", "6 u")})
    steps, _ = checked()
    assert (steps[11]["reading"], steps[14]["verdict"]) == (None, "proved")
    (question,) = questions()
    passage = question["prompt"].partition("## The passage")[2]
    assert ("P = 6 u" in passage, "D = 5" in passage) == (True, False)


def test_a_reading_lapses_with_a_line_that_it_cites(reviewed, course):
    course({"tiles.md": NOTE.replace("twice", "the same as")})
    assert [step["reading"] for step in checked()[0].values()] == [None] * 3
    assert "P = 4 u" in questions()[0]["prompt"]


def test_one_file_of_a_reviewed_folder_finds_the_readings(course):
    course({"week1/tiles.md": NOTE})
    answer(SLIP)
    assert checked("week1/tiles.md")[0][11]["verdict"] == "wrong"


def test_a_notebook_and_an_included_file(course):
    cells = [{"cell_type": "markdown", "source": part} for part in NOTE.split("\nIn terms")]
    course({"a.ipynb": json.dumps({"cells": cells})})
    assert "11| $$P = 4 u.$$" in questions()[0]["prompt"]
    answer(SLIP)
    step = checked()[0][2]
    assert (step["verdict"], step["cell"], step["reading"]["given"][0]["cell"]) == ("wrong", 2, 1)
    Path("a.ipynb").unlink()
    main = "\\documentclass{article}\\begin{document}\n\\input{part}\n\\end{document}"
    course({"main.tex": main, "part.tex": NOTE.replace("# ", "")})
    assert "part.tex:11" in answer(SLIP).stdout


def test_what_could_not_be_decided_is_asked_once_more(course):
    course({"tiles.md": NOTE})
    answer({**HOLDS, "given": HOLDS["given"][:1]})
    (again,) = questions()
    assert "line 14" in again["prompt"].partition("could not decide\n-")[2]
    answer({**HOLDS, "given": []})
    assert questions() == []


def test_a_second_answer_takes_the_place_of_the_first(course):
    course({"tiles.md": NOTE})
    answer(SLIP, {**HOLDS, "given": []})
    answer(HOLDS)
    assert [checked()[0][line]["verdict"] for line in (11, 14)] == ["wrong", "proved"]


def test_bad_lines_cost_only_themselves(course):
    course({"tiles.md": NOTE})
    rows = [{"line": 99, "says": "slip"}, {"line": 8, "says": "perhaps"}, 7, SLIP]
    fenced = f"Here it is:\n```json\n{json.dumps({'rows': rows})}\n```"
    good = json.dumps({"id": questions()[0]["id"], "answer": fenced})
    course({"a.jsonl": "\n".join(["{", "[]", '{"id": "../x-1-2", "answer": {}}', good])})
    result = run("review", ".", "--answers", "a.jsonl")
    assert (result.exit_code, "Kept 1 of 4 answers" in result.stderr) == (2, True)
    assert result.stderr.count("is left out") == 3
    assert "tiles.md:11" in result.stdout


def test_an_answer_to_older_text_is_refused(course):
    course({"tiles.md": NOTE})
    record = {"id": questions()[0]["id"], "answer": {"rows": [SLIP]}}
    course({"a.jsonl": json.dumps(record), "tiles.md": NOTE.replace("4 u", "6 u")})
    assert "as they now stand" in run("review", ".", "--answers", "a.jsonl").stderr
    assert not READINGS.exists()


def test_a_single_backslash_in_an_answer_is_kept(course):
    course({"tiles.md": NOTE})
    answer({**SLIP, "mended": "P = \frac{12}{2} u"})
    assert checked()[0][11]["fix"] == r"P = \frac{12}{2} u"


def test_questions_never_replace_a_note(course):
    course({"tiles.md": NOTE})
    assert run("review", ".", "--questions", "tiles.md").exit_code == 2
    assert Path("tiles.md").read_text() == NOTE


@pytest.mark.parametrize(
    "content", ["<<<<<<< HEAD", '{"version": 2}', '{"version": 1, "notes": 3}']
)
def test_a_damaged_file_is_named_and_left_alone(course, content):
    course({"a.md": RIGHT, READINGS: content})
    for command in (["check", "."], ["review", ".", "--questions", "q.jsonl"]):
        result = run(*command)
        assert (result.exit_code, READINGS.name in result.output) == (2, True)
    assert "1 proved" in run("check", ".").stdout
    assert READINGS.read_text() == content


def test_readings_are_not_written_through_a_link(course, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "file"
    course({"tiles.md": NOTE})
    record = {"id": questions()[0]["id"], "answer": {"rows": [SLIP]}}
    course({"a.jsonl": json.dumps(record)})
    READINGS.symlink_to(outside)
    assert run("review", ".", "--answers", "a.jsonl").exit_code == 2
    assert not outside.exists()


def test_version_1_still_opens(course):
    course({"tiles.md": NOTE})
    shutil.copy(Path(__file__).parents[2] / "stored" / "readings-1.json", READINGS)
    assert [checked()[0][line]["verdict"] for line in (11, 14)] == ["wrong", "proved"]
    assert questions() == []
