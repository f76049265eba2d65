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
from derive.reading.candidates.page import read_page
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
# On each of these pages the checker stops short of a proof for one row.
PARTLY_READ = ("gaussian-estimates", "logistic-regression", "mixture-em")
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


def claims(text, format):
    """All that the checker goes by, so that equal claims get equal verdicts."""
    page = read_page(read_text(text, format))
    return len(page.equalities), [
        (
            [(link.left.term, link.relation, link.right.term) for link in chain.links],
            (
                {item.proposal for item in chain.evidence},
                chain.unknown,
                chain.display,
                chain.assumptions.traits,
            ),
        )
        for chain in page.chains
    ]


@pytest.mark.parametrize("notation", [*BUILT_IN, "own"])
@pytest.mark.parametrize("name", [name for name in catalog.SUMMARIES if name not in PARTLY_READ])
def test_the_checker_proves_every_step_in_every_format_and_notation(name, notation, own_notation):
    derivation, notation = catalog.load(name), own_notation if notation == "own" else notation
    texts = {format: derivation.export(format, notation, standalone=True) for format in FORMATS}
    found = steps(texts["latex"], "latex")
    assert not [step.latex for step in found if step.verdict not in (Verdict.PROVED, Verdict.GIVEN)]
    made = sum(row.kind in ("equal", "equivalent") for row in derivation.rows)
    assert sum(step.verdict is Verdict.PROVED for step in found) >= made
    read = [claims(text, format) for format, text in texts.items()]
    assert all(each == read[0] for each in read)


@pytest.mark.parametrize("name", PARTLY_READ)
def test_the_checker_proves_most_of_the_other_pages_and_faults_none(name):
    derivation = catalog.load(name)
    found = verdicts(derivation.export(), "latex")
    made = sum(row.kind in ("equal", "equivalent") for row in derivation.rows)
    assert Verdict.WRONG not in found and found.count(Verdict.PROVED) >= made - 1


@pytest.mark.parametrize("name", catalog.SUMMARIES)
def test_the_checker_doubts_nothing_on_our_own_pages(name):
    assert not check_text(catalog.load(name).export(), format="latex").warnings


def test_the_checker_catches_a_slip_put_into_our_own_page():
    text = catalog.load("quadratic").export().replace(r"\mathbf{w}_i &= ", r"\mathbf{w}_i &= 2")
    assert verdicts(text, "latex").count(Verdict.WRONG) == 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_with_no_line_overflowing(tmp_path, own_notation):
    long = Derivation(HOSTILE).start(r"\frac{(a + b + c + x)^4}{y}").expand_powers().expand()
    document = long.note(HOSTILE).export(standalone=True)
    fragments = [
        catalog.load(name).export("latex", notation)
        for name in catalog.SUMMARIES
        for notation in (*BUILT_IN, own_notation)
    ]
    (tmp_path / "fragments.tex").write_text("\n".join(fragments))
    (tmp_path / "all.tex").write_text(document.replace(r"\end{doc", r"\input{fragments}\end{doc"))
    options = ["-interaction=nonstopmode", "-halt-on-error", "-draftmode"]
    done = subprocess.run(["pdflatex", *options, "all.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-800:]
    assert b"Overfull" not in (tmp_path / "all.log").read_bytes()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize(
    ("kind", "width"), [("[twocolumn]{article}", "229pt"), ("[10pt]{beamer}", "307pt")]
)
def test_numbered_displays_fit_a_column_and_a_slide(kind, width, tmp_path):
    pages = [
        catalog.load(name).export(width=width, numbered=True, heading=False)
        for name in catalog.SUMMARIES
    ]
    if "beamer" in kind:
        if subprocess.run(["kpsewhich", "pgfmath.sty"], capture_output=True).returncode:
            pytest.skip("Beamer needs PGF")
        parts = [part for page in pages for part in page.split("\n\n") if "subsection" not in part]
        pages = [f"\\begin{{frame}}\n{part}\n\\end{{frame}}" for part in parts]
    opening = rf"\documentclass{kind}\usepackage{{amsmath,amssymb}}\sloppy\begin{{document}}"
    (tmp_path / "all.tex").write_text("\n".join([opening, *pages, r"\end{document}"]))
    options = ["-interaction=nonstopmode", "-halt-on-error"]
    done = subprocess.run(["pdflatex", *options, "all.tex"], cwd=tmp_path, capture_output=True)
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
    assert verdicts(text, format) == [Verdict.PROVED]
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
