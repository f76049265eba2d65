"""The notions of the glossary, each with a true claim and a false twin."""

from pathlib import Path

import pytest

from derive.judging.explicit import UnreadableGiven, verify_claim
from derive.reading.explicit.pieces import glossary
from derive.reading.explicit.reader import read_claim
from derive.text.source import Source

ROWS = [
    ([] if given == "-" else given.split(" ;; "), true, false)
    for line in (Path(__file__).parent / "notions.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("#")
    for given, true, false in [line.split(" ## ")]
]


@pytest.mark.parametrize(("given", "true", "false"), ROWS, ids=[row[1][:50] for row in ROWS])
def test_a_notion_confirms_a_claim_and_refutes_its_false_twin(given, true, false):
    assert verify_claim(true, given, repair=False).verdict in ("proved", "tested")
    assert verify_claim(false, given, repair=False).verdict == "wrong"


def test_every_entry_of_the_glossary_has_a_case(monkeypatch):
    unused = set()

    class Watched(dict):
        def __getitem__(self, key):
            unused.discard(key)
            return super().__getitem__(key)

    conclusions = glossary()["conclusions"]
    for table, name in [(glossary(), "notions"), *((conclusions, each) for each in conclusions)]:
        unused.update(table[name])
        monkeypatch.setitem(table, name, Watched(table[name]))
    for given, true, _ in ROWS:
        read_claim(Source("<claim>", true), given)
    assert not unused
    assert all(any(name in true for _, true, _ in ROWS) for name in glossary()["commands"])


@pytest.mark.parametrize(
    "given",
    [
        r"$S$ is the sum of $x_1, x_3, \dots, x_n$",
        r"$S$ is the sum of $x_1, \dots, y_n$",
        r"$S$ is the sum of $a_1 b_1, \dots, a_n b_n$",
        "$g$ is the derivative of $f(2x)$",
        "$F$ is an antiderivative of $x^2$",
        "$r$ is a root of $y^2 - x$",
        "$m$ minimizes $(x - 3)^2$",
        r"$A$ is an $n \times n$ matrix with eigenvalues $2$ and $3$",
        "$x_i$ is a perfect square",
        "$a$, $b$, $c$ are the sides of a triangle; $A$, $B$, $C$ are the angles of a triangle",
        "$c$ is a tiny constant",
        "$f$ is increasing and continuous on $[0, 1]$",
        "$a$, $b$, $c$ are consecutive integers",
    ],
)
def test_a_notion_is_not_read_of_what_it_would_misread(given):
    with pytest.raises(UnreadableGiven):
        verify_claim("1 = 1", [given])


@pytest.mark.parametrize(
    ("claim", "given", "said"),
    [
        ("E[X] = (1 - p)/p", [r"X \sim \mathrm{Geom}(p)"], "counts the failures"),
        ("f(x + y) = f(x) + f(y)", ["$f$ is linear"], "no constant term"),
        ("r = 1", ["$r$ is a root of $x^3 - 1$"], "not for complex"),
        ("c = 0", ["$c$ is an eigenvalue of a skew-symmetric matrix $A$"], "not for complex"),
        ("x = 1/2", ["$x$ minimizes $x^2 + y^2$", "x + y = 1"], "restrict"),
        ("F'(x) = 0", ["$F$ is the cdf of $X$"], "no law"),
        (r"\lg 100 = 2", [], "base 10"),
        (r"\begin{pmatrix} 1 & 1 \\ 0 & 1 \end{pmatrix} \succeq 0", [], "be symmetric"),
        (r"$\cos x$ is even", [], "integers"),
        ("$x^3$ is invertible", [], "arrays"),
        ("x = 0", ["$x$ minimizes $(x^2 - a)^2$"], "several places"),
    ],
)
def test_a_word_with_another_meaning_leaves_the_claim_unchecked(claim, given, said):
    step = verify_claim(claim, given, repair=False)
    assert step.verdict == "unchecked"
    assert said in step.message
