import json

import pytest

from derive.text.documents import DocumentError, read, read_text
from derive.text.documents.loading import MAX_NOTE_SIZE
from derive.text.documents.model import Directive, Heading, Maths, Skipped
from tests.text.documents.blocks import formulas, maths, of_kind

ALIGN = r"\begin{align}a&=b\end{align}"
CASES = [
    ("mediawiki", "For <math>z</math>:\n:<math>a=b</math>.", ["$z$", "$$a=b$$"]),
    ("mediawiki", 'So <math display="block">a<b</math> holds', ["$$a<b$$"]),
    ("mediawiki", "<nowiki><math>a</math></nowiki><pre>$b$</pre>", []),
    ("mediawiki", "{{NumBlk|:|<math>a=b</math>|{{EquationRef|1}}}}", ["$$a=b$$"]),
    ("mediawiki", ":<math>a=b</math> for {{tmath|x^{2} }}", ["$$a=b$$", "$x^{2}$"]),
    ("dokuwiki", f"<latex> {ALIGN} {ALIGN} </latex>", [f"$${ALIGN}$$"] * 2),
    ("dokuwiki", "So <latex>$a$</latex> <code r>$b$</code> %%$c$%% ''$d$''", ["$a$"]),
    ("rst", "Let :math:`x`.\n\n.. math::\n\n   a=b\n\n   c=d\n\nSo", ["$x$", "$$a=b$$", "$$c=d$$"]),
    ("rst", ".. math:: a=b\n   :label: one\n", ["$$a=b$$"]),
    ("rst", ".. note::\n\n   .. math::\n      a=b\n\n   So :math:`c`", ["$$a=b$$", "$c$"]),
    ("rst", "Code::\n\n  :math:`a`\n\n.. code:: tex\n\n  $b$\n\n.. :math:`c`\n\n``$d$``", []),
    ("rst", ".. default-role:: math\n\nLet `x` be `a link`_", ["$x$"]),
    ("text", r"$a$ \(b\) <math>c</math> <latex>d</latex> :math:`e`", [f"${x}$" for x in "abcde"]),
    ("text", "So\n\n    $$a=b$$\n\n```math\nc=d\n```", ["$$a=b$$", "$$c=d$$"]),
    ("text", "Use `this' and $a$ and `that'", ["$a$"]),
]


@pytest.mark.parametrize(("format", "text", "expected"), CASES)
def test_finds_the_maths(format, text, expected):
    assert maths(text, format) == expected


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("mediawiki", "== A ==\n=== B ===\n<!-- derive: ignore -->"),
        ("dokuwiki", "====== A ======\n===== B =====\n/* derive: ignore */"),
        ("text", "====== A ======\n===== B =====\n% derive: ignore"),
        ("rst", "===\n A\n===\n\nB\n===\n\n.. derive: ignore\n"),
    ],
)
def test_headings_and_comments(format, text):
    document = read_text(text, format)
    outer, inner = of_kind(Heading, document)
    assert (outer.text, inner.text, inner.level - outer.level) == ("A", "B", 1)
    assert [block.text for block in of_kind(Directive, document)] == ["ignore"]


CELLS = [
    {"cell_type": "code", "source": "'$no$'", "input": "'$no$'"},
    {"cell_type": "markdown", "source": ["So\n", "$$a=b$$"]},
]
OLD_CELLS = [CELLS[0], {"cell_type": "markdown", "source": ["So", "$$a=b$$"]}]


@pytest.mark.parametrize(
    "notebook",
    [{"cells": CELLS}, {"worksheets": [{"cells": CELLS}]}, {"worksheets": [{"cells": OLD_CELLS}]}],
)
def test_lines_count_within_a_notebook_cell(notebook):
    (block,) = of_kind(Maths, read_text(json.dumps(notebook), "notebook"))
    assert (block.latex, block.span.source.cell, block.span.line) == ("a=b", 2, 2)


def test_a_broken_cell_costs_only_itself():
    document = read_text(json.dumps({"cells": [7, *CELLS]}), "notebook")
    assert formulas(document) == ["$$a=b$$"]
    assert "cell 1" in of_kind(Skipped, document)[0].message


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.ipynb", b'{"cells": [', "not valid JSON"),
        ("a.ipynb", b"[" * 100_000, "nests too deeply"),
        ("a.ipynb", b'{"cells": 3}', "no list of cells"),
        ("a.ipynb", b'{"cells": [%s0]}' % (b"0," * 20_000), "20,000 cells"),
        ("a.ipynb", b"[]," * 3_000_000, "clear its outputs"),
        ("a.md", bytes(range(256)), "binary"),
        ("a.md", b"a" * (MAX_NOTE_SIZE + 1), "limit of 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_say_why(tmp_path, name, data, reason):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(DocumentError, match=reason):
        read(tmp_path / name, tmp_path)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings_and_line_ends_change_nothing(tmp_path, encoding, newline):
    text = "# It’s naïve\n\n$$\n(a±b)²\xa0= µ·c\n$$\n".replace("\n", newline)
    (tmp_path / "a.md").write_bytes(text.encode(encoding))
    document = read(tmp_path / "a.md", tmp_path)
    assert formulas(document) == ["$$(a±b)²=µ·c$$"]
    assert (document.blocks[0].text, document.blocks[-1].span.line) == ("It’s naïve", 3)


def test_the_reference_notes(shared):
    def display_lines(name):
        document = read(shared / "reference" / name, shared)
        assert not of_kind(Skipped, document)
        return [block.span.line for block in of_kind(Maths, document) if block.display]

    assert display_lines("univariate-wiki.txt") == [5, 17, 54, 59]
    assert display_lines("quadratic-classifier.txt") == [15, 19, 23, 23, 40]
