import shutil
import subprocess

import pytest
from click.testing import CliRunner

from derive import check_text
from derive.app.cli.show import command
from derive.deriving import catalog
from derive.deriving.typeset.derivation import Derivation
from derive.deriving.typeset.formats import FORMATS
from derive.deriving.typeset.notation import BUILT_IN, NotationError
from derive.judging.checker import check_document
from derive.text.documents import read_text
from derive.text.results import Verdict

OWN_NOTATION = r"""
bold = false
transpose = '\top'
log = '\log'
exp = 'e'

[symbols]
'\mu' = 'm'
'\Sigma' = 'C'
'\omega' = 'y'
"""
HOSTILE = r"50% of $x=1$ & <script> \input{x} [[link]] ''b'' __c__ ~ ^ # σ"


def steps(text, format):
    return check_document(read_text(text, format)).steps


def verdicts(text, format):
    return [step.verdict for step in steps(text, format)]


def show(*arguments):
    return CliRunner().invoke(command, arguments)


@pytest.fixture
def own_notation(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text(OWN_NOTATION, encoding="utf-8-sig")
    return path


def assert_confirmed(name, text, format):
    report = check_text(text, format=format)
    settled = (Verdict.PROVED, Verdict.TESTED, Verdict.GIVEN)
    assert not [step.latex for step in report.steps if step.verdict not in settled], name
    assert not report.warnings, name
    return report


@pytest.mark.parametrize("name", catalog.SUMMARIES)
def test_the_checker_confirms_every_step_of_our_own_pages(name):
    derivation = catalog.load(name)
    report = assert_confirmed(name, derivation.export(), "latex")
    kinds = [row.kind for row in derivation.rows if not row.recalled]
    made = sum(kind in ("equal", "equivalent", "related") for kind in kinds)
    # A row or two share their line with the next, and a direction or a special case is a premise.
    assert sum(step.verdict is not Verdict.GIVEN for step in report.steps) >= made - 2


@pytest.mark.parametrize("format", [format for format in FORMATS if format != "latex"])
@pytest.mark.parametrize("name", ["quadratic", "svm-dual", "pca"])
def test_the_checker_confirms_them_in_every_format(name, format, request):
    if (name, format) == ("pca", "beamer"):
        request.applymarker(pytest.mark.xfail(reason="its constraint is on an earlier frame"))
    text = catalog.load(name).export(format, standalone=True, reveal=True)
    assert_confirmed(name, text, "latex" if format == "beamer" else format)


@pytest.mark.parametrize("notation", ["textbook", "own"])
@pytest.mark.parametrize("name", ["quadratic", "linear", "logistic"])
def test_the_checker_confirms_them_in_every_notation(name, notation, own_notation):
    text = catalog.load(name).export("latex", own_notation if notation == "own" else notation)
    assert_confirmed(name, text, "latex")


def test_the_checker_catches_a_slip_put_into_our_own_page():
    text = catalog.load("quadratic").export().replace(r"\mathbf{w}_i &= ", r"\mathbf{w}_i &= 2")
    assert verdicts(text, "latex").count(Verdict.WRONG) == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("{article}", {}),
        ("[twocolumn]{article}", {"width": "229pt"}),
        ("[twocolumn]{article}", {"width": "229pt", "numbered": True, "detail": "brief"}),
        ("{beamer}", {"format": "beamer"}),
    ],
)
def test_every_derivation_compiles_with_no_overfull_box(kind, options, tmp_path):
    if (
        "beamer" in kind
        and subprocess.run(["kpsewhich", "pgfmath.sty"], capture_output=True).returncode
    ):
        pytest.skip("Beamer needs PGF")
    long = Derivation(HOSTILE[:20]).start(r"\frac{(a + b + c + x)^4}{y}").expand_powers().expand()
    derivations = [long.note(HOSTILE), *map(catalog.load, catalog.SUMMARIES)]
    pages = [derivation.export(**options) for derivation in derivations]
    if "beamer" in kind:
        pages.append(catalog.load("logistic-regression").export("beamer", reveal=True))
    opening = rf"\documentclass{kind}\usepackage{{amsmath,amssymb}}\sloppy\begin{{document}}"
    (tmp_path / "all.tex").write_text("\n".join([opening, *pages, r"\end{document}"]))
    flags = ["-interaction=nonstopmode", "-halt-on-error", "-draftmode"]
    done = subprocess.run(["pdflatex", *flags, "all.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-800:]
    assert not [line for line in done.stdout.splitlines() if line.startswith(b"Overfull")]


def test_a_numbered_export_labels_its_rows_and_keeps_the_authors_fonts():
    page = Derivation("T").start(r"\mathbf{P}_{k|k-1} (\boldsymbol{a} + \mathbf{b})").expand()
    text = page.label("eq:a}b").export(numbered=True, heading=False)
    assert r"\label{eq:a-b}" in text and "section" not in text
    assert r"\mathbf{P}_{" in text and r"\boldsymbol{a}" in text
    with pytest.raises(ValueError, match="the width must be"):
        page.export(width="wide")


@pytest.mark.parametrize("format", FORMATS)
def test_prose_stays_prose(format):
    text = Derivation(HOSTILE).start("(x + 1)^2").expand().because(HOSTILE).export(format)
    assert verdicts(text, "latex" if format == "beamer" else format) == [Verdict.PROVED]
    assert "<script>" not in text and r" \input{x}" not in text


def test_the_notations_differ_where_the_lecture_and_the_textbook_do():
    lecture, textbook = (show("quadratic", "--notation", name).output for name in BUILT_IN)
    for ours, theirs in [
        ("w_{i0}", r"\omega_{i0}"),
        (r"\mathbf{x}^T", r"\mathbf{x}^t"),
        (r"p(\omega_i)", r"P(\omega_i)"),
    ]:
        assert ours in lecture and theirs not in lecture
        assert theirs in textbook and ours not in textbook
    assert r"\mathbf{w}_i" in textbook and r"p(\mathbf{x} \mid \omega_i)" in textbook
    assert r"$\omega_{i0}$ and $\omega_i$ are different symbols" in textbook


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("blod = true", "unknown key 'blod'"),
        ("transpose = 3", "transpose must be"),
        ("symbols = 3", "must be a table"),
        ("[symbols]\nx = '\\input{a}'", "one letter to another"),
        ('[symbols]\n"\\theta" = "m"', "single quotes"),
        ("[symbols]\n'\\mu' = '\\Sigma'", "writes both"),
        ("[symbols]\n'\\mu' = 'e'", "Euler"),
        ("[symbols", "own.toml"),
    ],
)
def test_a_bad_notation_is_refused(own_notation, text, message):
    own_notation.write_text(text)
    with pytest.raises(NotationError, match=message):
        catalog.load("quadratic").export(notation=own_notation)
    assert show("quadratic", "--notation", str(own_notation)).exit_code == 2


def test_show_lists_the_derivations():
    assert [line.split()[0] for line in show().output.splitlines()] == list(catalog.SUMMARIES)
    assert show("cubic").exit_code == show("linear", "--notation", "absent.toml").exit_code == 2


def test_jupyter_gets_markdown():
    assert "x^2 + 2x + 1" in Derivation().start("(x + 1)^2").expand()._repr_markdown_()
