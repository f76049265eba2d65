"""The public `Derivation`: the operations, and the ways to show their result."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from derive.deriving.derivation.operations.probability import Probability
from derive.maths.algebra import build


class Derivation(Probability):
    """Rows of mathematics, each proved from the one before when it was made.

    Begin with `start`, then apply operations such as `expand` and `solve`, or state a row with
    `then`. No method changes a derivation: each returns a longer one.
    """

    __slots__ = ()

    def export(
        self,
        format: str = "latex",
        notation: str | Path = "lecture",
        *,
        standalone: bool = False,
        width: str | None = None,
        numbered: bool = False,
        heading: bool = True,
        detail: str = "full",
        reveal: bool = False,
    ) -> str:
        """The text in "latex", "beamer", "markdown", "dokuwiki" or "mediawiki".

        `notation` is "lecture", "textbook" or a TOML file. LaTeX is a fragment for `\\input`
        unless it is `standalone`. Displays are broken to fit a `width` such as "240pt". If they are
        `numbered`, a labelled row gets a `\\label`. `heading=False` leaves out the title.
        `detail="brief"` leaves out the working, and slides may `reveal` their rows one by one.
        """
        from derive.deriving.typeset.formats import PageLayout, render
        from derive.deriving.typeset.lines import line_of
        from derive.deriving.typeset.notation import load_notation

        if detail not in ("full", "brief"):
            raise ValueError(f"the detail must be 'full' or 'brief', and not {detail!r}")
        room = None if width is None else line_of(width)
        layout = PageLayout(standalone, numbered, heading, room, detail == "brief", reveal)
        return render(self, format, load_notation(notation), layout)

    def to_sympy(self, label: str | None = None) -> Any:
        """The last row, or a labelled one, with every name written out: an `Eq` for an equation,
        and otherwise its value. A row with `±` gives a list of both.
        """
        from derive.maths.algebra.bridge import to_sympy

        row = self.last if label is None else self[label]
        term = row.value(row.relation if row.is_equation and row.sign != "∝" else row.right)
        if build.PLUS_MINUS not in term.walk():
            return to_sympy(term, self.assumptions)
        both = ({build.PLUS_MINUS: sign} for sign in (build.MINUS_ONE, build.ONE))
        return [to_sympy(build.substitute(term, sign), self.assumptions) for sign in both]

    def _repr_markdown_(self) -> str:
        return self.export("markdown")
