import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.text.documents import FORMATS, DocumentError, read_text
from derive.text.documents.loading import decode
from derive.text.documents.model import Closing, MacroDefinitions, Maths, Opening

MARKS = r"""
    $ $$ \[ \] \( \) \\[ \\] \\ \ { } [ ] ( ) ` ``` ~~~ ::: % %% # > < * _ & | @ :: 1 x =
    \begin{align} \end{align} \begin{document} \documentclass{a} \section \input{a} \verb
    \newcommand \def \let \be \ee \eq [1] #1 \text{ \iffalse \fi \ensuremath \label
    \item \footnote \begin{example} \end{example} \begin{tabular} <li> </li> <div> </div>
    <math> </math> <latex> </latex> <!-- --> <h1> </h1> <code> &lt; :math: {math} math
"""
PIECES = [
    *MARKS.split(),
    *[r"\def\be{\[}", r"\def\ee{\]}", r"\def\eq#1{\[#1\]}", r"\newenvironment{e}", "derive:"],
    *["\n", "\n\n", "\r", " ", "    ", "\t", "---", "===", ".. math::", ".. ", "- ", "Then we "],
    *["{{< katex >}}", "{{< /katex >}}", ":label: a", "\0", "σ", "\xa0", "/*", "*/", "[[", "]]"],
]
NOTES = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
JSON = st.recursive(
    st.none() | st.integers() | NOTES | st.sampled_from(["markdown", "heading", "code"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["cells", "worksheets", "source", "cell_type", "level"]), inner
        )
    ),
    max_leaves=8,
)


def assert_sound(document):
    depth = 0
    for block in document.blocks:
        depth += isinstance(block, Opening) - isinstance(block, Closing)
        assert depth >= 0
        assert 0 <= block.span.start <= block.span.end <= len(block.span.source.text)
        if isinstance(block, Maths | MacroDefinitions):
            assert len(block.latex) == len(block.span.text)
            pairs = zip(block.latex, block.span.text, strict=True)
            assert all(kept == written or kept in " <>&|" for kept, written in pairs)
    assert depth == 0


@pytest.mark.parametrize("format", sorted(set(FORMATS) - {"notebook"}))
@settings(max_examples=150)
@given(NOTES)
def test_any_text_is_read_with_true_offsets(format, text):
    assert_sound(read_text(text, format))


@given(JSON)
def test_any_notebook_is_read_or_refused(content):
    for notebook in (content, {"cells": [content]}):
        with suppress(DocumentError):
            assert_sound(read_text(json.dumps(notebook), "notebook"))


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf8_is_never_misread(text):
    assert decode(text.encode()).text == text
