import pytest

from derive.text.documents import read_text
from tests.text.documents.blocks import outline

CASES = [
    (
        "latex",
        r"\begin{enumerate}\item $a$\begin{itemize}\item $b$\end{itemize}\item $c$\end{enumerate}",
        "item( a item( b ) ) item( c )",
    ),
    (
        "latex",
        r"\begin{questions}\question\begin{parts}\part $a$\part $b$\end{parts}\end{questions}$c$",
        "exercise( item( item( a ) item( b ) ) ) c",
    ),
    (
        "latex",
        r"\newtheorem{m}{Lemma}\begin{m}$a$\footnote{$b$}\end{m}",
        "lemma( a footnote( b ) )",
    ),
    ("latex", r"\begin{frame}{T}\begin{myexample}$a$\end{frame}$b$", "frame( example( a ) ) b"),
    ("latex", r"\begin{tabular}{ll}$a$&$b$\\$c$\end{tabular}", "cell( a b ) cell( c )"),
    ("latex", r"\end{proof}\begin{solution}$a$", "solution( a )"),
    ("markdown", "1. $a$\n   - $b$\n\n   $c$\n2. $d$\n\n$e$", "item( a item( b ) c ) item( d ) e"),
    ("markdown", "- $$\n  a\n  + b\n  $$\n- $c$", "item( a+b ) item( c )"),
    ("markdown", "::: {#exm-a}\n$a$\n\n::: x\n$b$\n:::\n$c$\n:::\n$d$", "example( a b c ) d"),
    ("markdown", "```{solution} one\n$a$\n```\n$b$", "solution( a ) b"),
    ("markdown", "> [!tip]\n> $a$\n\n$b$\n\n[^1]: $c$", "note( a ) b footnote( c )"),
    (
        "markdown",
        '<div class="exercise"><ol><li>$a$<li>$b$</ol></div>',
        "exercise( item( a ) item( b ) )",
    ),
    ("markdown", "| $a$ | $b$ |\n\n$c$", "cell( a b ) c"),
    (
        "rst",
        ".. note::\n\n   - :math:`a`\n   - :math:`b`\n\n:math:`c`",
        "note( item( a ) item( b ) ) c",
    ),
    ("mediawiki", "# $a$\n## $b$\n# $c$\n$d$", "item( a item( b ) ) item( c ) d"),
    ("dokuwiki", "  * $a$\n    * $b$\n  * $c$\n\n$d$", "item( a item( b ) ) item( c ) d"),
]


@pytest.mark.parametrize(("format", "text", "expected"), CASES)
def test_scopes(format, text, expected):
    assert outline(read_text(text, format)) == expected
