from derive.text.documents import read_text
from tests.text.documents.blocks import outline


def test_columns_that_are_set_as_maths_are_read():
    table = r"""\begin{tabular}{|p{2cm}|*{2}{>{$}l<{$}}@{ }c|} \hline
    First $x$ & a & = \begin{matrix} 1 & 2 \\ 3 \end{matrix} & words \\ \hline
    Second & b
    \end{tabular} $c$"""
    cells = r"cell( x a&=\begin{matrix}1&2\\3\end{matrix} ) cell( b ) cell( ) c"
    assert outline(read_text(table, "latex")) == cells
