import json
import os
import subprocess
import sys
from threading import Timer

import pytest

from derive.app.cli import check, main
from derive.text.documents import FORMATS
from tests.app.project.samples import DERIVE, RIGHT, UNCHECKED, WARNED, WRONG, run


@pytest.mark.parametrize(
    ("note", "status", "strict_status"),
    [(RIGHT, 0, 0), (WRONG, 1, 1), (UNCHECKED, 0, 1), (WARNED, 0, 1), ("Hi", 0, 0), ("\0", 2, 2)],
)
def test_exit_status(course, note, status, strict_status):
    course({"a.md": note})
    assert run("check", "a.md").exit_code == status
    assert run("check", "a.md", "--strict").exit_code == strict_status


def test_an_unread_file_outranks_a_wrong_step_which_is_still_reported(course):
    course({"a.md": WRONG})
    result = run("check", "gone.md", "a.md")
    assert result.exit_code == 2
    assert "gone.md: error: " in result.stdout
    assert "a.md:3:" in result.stdout


@pytest.mark.parametrize(
    "text",
    [
        WRONG,
        f"\\documentclass{{x}}\\begin{{document}}{WRONG}% $$1 = 1 + 1 = 3$$\n",
        json.dumps({"cells": [{"cell_type": "markdown", "source": WRONG}]}),
    ],
)
def test_standard_input(text):
    (file,) = json.loads(run("check", "-", "--format", "json", input=text).stdout)["files"]
    assert [step["line"] for step in file["steps"] if step["verdict"] == "wrong"] == [3]


def test_a_file_without_maths_says_so():
    assert "-: warning[no-maths]: " in run("check", "-", input="It costs $5.").stdout


def test_the_option_lists_every_input_format():
    assert tuple(check._INPUT_FORMATS) == FORMATS


@pytest.mark.parametrize(
    "arguments", ["- --fix", ". --unsafe-fixes", ". --diff --fix", ". --watch --fix"]
)
def test_options_that_conflict(arguments):
    assert run("check", *arguments.split()).exit_code == 2


def test_force_exclude(course):
    course({"a.md": WRONG, "derive.toml": "exclude = ['a.md']"})
    assert run("check", "a.md").exit_code == 1
    assert run("check", "a.md", "--force-exclude").exit_code == 0


@pytest.mark.parametrize(
    ("environment", "coloured"),
    [({}, False), ({"FORCE_COLOR": "1"}, True), ({"FORCE_COLOR": "1", "NO_COLOR": "1"}, False)],
)
def test_colour(environment, coloured):
    result = run("check", "-", input=WRONG, env={"FORCE_COLOR": "", "NO_COLOR": "", **environment})
    assert ("\x1b[" in result.stdout) == coloured


def test_help_has_examples_and_loads_no_heavy_library():
    script = (
        "import sys; from derive.app.cli import main\n"
        "for name in ['', *main.list_commands(None)]:\n"
        "    main([*name.split(), '--help'], standalone_mode=False)\n"
        "assert not {'sympy', 'numpy', 'flint', 'rich', 'jinja2'} & set(sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.count("Examples:") == len(main.list_commands(None)) + 1


def test_checking_loads_neither_sympy_nor_numpy():
    script = (
        f"import sys; from derive.app.api import check_text; assert check_text({WRONG!r}).wrong\n"
        "print({'sympy', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_shell_completion():
    words = {"COMP_WORDS": "derive explain lost", "COMP_CWORD": "2"}
    assert "lost-root" in run(env={"_DERIVE_COMPLETE": "bash_complete", **words}).stdout


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*DERIVE, "explain"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


def test_watch_checks_again_on_save(course):
    course({"a.md": WRONG})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*DERIVE, "check", "a.md", "--watch"], **pipes) as process:
        backstop = Timer(60, process.kill)
        backstop.start()
        try:
            summaries = (line for line in process.stdout if " in 1 file" in line)
            assert "1 wrong" in next(summaries)
            course({"a.md": RIGHT})
            assert any("1 proved" in line for line in summaries)
        finally:
            backstop.cancel()
            process.kill()
