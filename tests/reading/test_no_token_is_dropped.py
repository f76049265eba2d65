"""Every letter of a formula reaches a term, or its step says that it was not read."""

import re
import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from derive.maths.algebra.terms import Op
from derive.text.results import Code
from tests.reading.pages import links_of, page_of

LETTERS = "abcuvwxyz"
OPERANDS = [
    *(
        "{}",
        "{}",
        "{}",
        "2{}",
        "(1 + {})",
        "{}^2",
        r"\frac{{{}}}{{3}}",
        r"\sqrt{{{}}}",
        r"\foo{{{}}}",
    ),
    *(r"\ket{{{}}}", r"{{}}^{{{}}}k", r"\boxed{{{}}}", r"\left.{}\right.", r"\SI{{2}}{{m}} {}"),
]
JOINS = [
    *("+", "-", "=", "=", "<", " ", "/", "**", "&", "&=", "&&", r"\\", r"\\ &", r"\\ &=", ",", ";"),
    *(":", ".", "|", r"\&", r"\lor", r"\quad", r"\cdot", r"\mod", r"\pmod", r"\equiv", r"\ \ \ "),
    *(r"\text{ or }", r"\text{ and }", r"\dots", r"= \dots =", r"\bullet", "\n", "!"),
]
FRAMES = ["%s", r"\begin{aligned}%s\end{aligned}", r"\begin{array}{cc}%s\end{array}"]


@st.composite
def formulas(draw):
    letters = LETTERS[: draw(st.integers(2, 6))]
    parts = [draw(st.sampled_from(OPERANDS)).format(letter) for letter in letters]
    joins = [draw(st.sampled_from(JOINS)) for _ in parts[1:]]
    joins[draw(st.integers(0, len(joins) - 1))] = "="
    written = " ".join(f"{join} {part}" for join, part in zip(["", *joins], parts, strict=True))
    return letters, draw(st.sampled_from(FRAMES)) % written


def is_in(letter, link):
    terms = [side.term for side in (link.left, link.right) if side.term]
    names = [part.data for term in terms for part in term.walk() if part.op is Op.SYMBOL]
    return any(name == letter or f"{{{letter}}}" in name for name in names)


def _is_labelled(run):
    return run.statement.lead.strip().endswith((":", "or", "and"))


@settings(max_examples=200, deadline=None, derandomize=True)
@given(formulas())
def test_each_letter_is_read_or_its_formula_is_not_confirmed(formula):
    letters, latex = formula
    page = page_of(f"$${latex}$$")
    links = links_of(page)
    problems = [side.problem for link in links for side in (link.left, link.right) if side.problem]
    assert all(problem.code is not Code.INTERNAL_ERROR for problem in problems)
    # What stands before a colon or a conjunction may be a label, which the prose reader takes.
    labels = " ".join(run.statement.lead for run in page.text.runs if _is_labelled(run))
    letters = [each for each in letters if each not in re.sub(r"\\[a-z]+|and", "", labels)]
    if not problems and all(link.caveat is None or link.caveat.confirms for link in links):
        assert [each for each in letters if not any(is_in(each, link) for link in links)] == []


def test_two_rows_of_an_array_are_not_multiplied():
    first, _ = links_of(page_of(r"$$\begin{array}{cc} y = & 2 \\ & x \end{array}$$"))
    assert first.right.latex == "2"


def test_a_formula_that_gives_no_step_is_counted_and_named():
    page = page_of("The total $= 2 + 2$.\n\nIts half $= 4/2 = 2$, or $\\approx 2$.")
    (notice,) = page.warnings
    assert notice.code is Code.NOT_READ
    assert "2 formulas" in notice.message and "lines 1, 3" in notice.message


def test_a_note_without_units_does_not_import_pint():
    note = r"$$2 \\text{Var}(X) = 2 \\mathrm{e} + 3 x \\text{ for all } x$$"
    program = f"import sys, derive; derive.check_text('{note}'); sys.exit('pint' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
