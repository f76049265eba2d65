import pytest

from derive import check_text
from derive.reading.prose.verify_comments import VerifyComment, read_verify_comment

ROW = r"$$\frac{p q}{(1-q)^2} = \frac{q}{p}$$"


def verdicts(note, format="markdown"):
    report = check_text(note, format)
    return [str(step.verdict) for step in report.steps if step.required], report.ok


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("verify", VerifyComment()),
        (
            "verify given $q = 1 - p$; using eq:loss",
            VerifyComment("", ("$q = 1 - p$",), ("eq:loss",)),
        ),
        ("verify given that $p > 0$ and $q > 0$", VerifyComment("", ("$p > 0$", "$q > 0$"))),
        ("verify given $A$ and $B$ are matrices", VerifyComment("", ("$A$ and $B$ are matrices",))),
        ("verify given a = 1; f(x; t) = x", VerifyComment("", ("a = 1", "f(x; t) = x"))),
        (
            "verify given $x_i = y_j$ for all $i$, $j$",
            VerifyComment("", ("$x_i = y_j$ for all $i$, $j$",)),
        ),
        (r"verify using \eqref{a}, @eq-b and (3)", VerifyComment(labels=("a", "eq-b", "3"))),
        ("Verify that $a = b$ given $b = a$.", VerifyComment("$a = b$", ("$b = a$",))),
    ],
)
def test_its_words(words, expected):
    assert read_verify_comment(words) == expected


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        (f"<!-- derive: verify given $q = 1 - p$ -->\n{ROW}", ["proved"]),
        (f"<!-- derive: verify given $q = 1 + 2p$ -->\n{ROW}", ["wrong"]),
        (f"<!-- derive: verify -->\n{ROW}", ["wrong"]),
        (f"Let $q = 1 - p$.\n\n<!-- derive: verify -->\n{ROW}", ["proved"]),
        (f"<!-- derive: verify -->\n{ROW}\nwhere $q = 1 - p$.", ["proved"]),
        ("<!-- derive: verify -->\n$$V = s^3$$", ["unchecked"]),
        ("<!-- derive: verify given $V = s A$; $A = s^2$ -->\n$$V = s^2$$", ["wrong"]),
        (
            "Let $V = s A$ and $A = s^2$.\n\n<!-- derive: verify -->\nSuppose $V = 2 s^3$.",
            ["wrong"],
        ),
        ("<!-- derive: verify -->\n$$y = (a+b)^2 = a^2 + 2ab + b^2$$", ["proved"]),
        ("<!-- derive: verify that $2 (a + b) = 2a + 2b$ -->\n$$a \\& b = b \\& a$$", ["proved"]),
        ("<!-- derive: verify given A and B are matrices -->\n$$A B = B A$$", ["wrong"]),
        (f"<!-- derive: verify given $p = 1$; $p = 2$ -->\n{ROW}", ["unchecked"]),
    ],
)
def test_the_run_fails_unless_the_row_holds(note, expected):
    assert verdicts(note) == (expected, expected == ["proved"])


def test_a_hypothesis_holds_for_its_row_alone():
    note = f"<!-- derive: verify given $q = 1 - p$ -->\n{ROW}\n\n"
    note += "<!-- derive: verify -->\n$$p + q = 1$$"
    assert verdicts(note)[0][0] == "proved"
    assert verdicts(note)[0][1] != "proved"


def test_using_cites_an_equation_from_anywhere():
    note = (
        "\\section{One}\\begin{equation}\\label{eq:q} q = 1 - p \\end{equation}\n\\section{Two}\n"
        "\\begin{align} y &= p + q \\\\\n"
        "% derive: verify using eq:q\n&= 2 \\\\\n&= 1 + 1 \\end{align}"
    )
    assert verdicts(note, "latex") == (["wrong"], False)
    assert verdicts(note.replace("&= 2", "&= 1"), "latex")[0] == ["proved"]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("using eq:none", "eq:none"),
        ("given the usual things", "usual things"),
        ("please", "please"),
    ],
)
def test_a_comment_that_cannot_be_used_fails_the_run(words, named):
    report = check_text(f"<!-- derive: verify {words} -->\n$$a + b = b + a$$")
    assert (report.ok, named in report.steps[0].message) == (False, True)


def test_a_comment_with_no_row_fails_the_run():
    assert not check_text("$$a = 1$$\n\n<!-- derive: verify -->\n").ok


@pytest.mark.parametrize(
    ("note", "format"),
    [
        ("By [a lecture](b.md),\n$$y = a + b = k^2$$\n", "markdown"),
        (
            "By [a lecture](b.md),\n$$\\begin{aligned} y &= a + b \\\\\n&= k^2\n\\end{aligned}$$\n",
            "markdown",
        ),
        ("By \\cite{b},\n\\[ y = a + b = k^2 \\]\n", "latex"),
    ],
)
def test_the_offered_comment_settles_the_step_once_it_is_filled_in(note, format):
    step = check_text(note, format).steps[-1]
    assert (str(step.verdict), "k = …" in step.comment) == ("unchecked", True)
    lines = note.split("\n")
    lines[step.end_line - 1] += " " + step.comment.replace("k = …", "k^2 = a + b")
    assert verdicts("\n".join(lines), format) == (["proved"], True)
