"""The public `Derivation`: the operations, and the ways to show their result."""

from __future__ import annotations

from pathlib import Path

from derive.derivation.operations import Operations


class Derivation(Operations):
    """Rows of mathematics, each proved from the one before when it was made.

    Begin with `start`, then apply operations such as `expand` and `solve`, or state a row with
    `then`. No method changes a derivation: each returns a longer one.
    """

    __slots__ = ()

    def export(
        self, format: str = "latex", notation: str | Path = "lecture", *, standalone: bool = False
    ) -> str:
        """The text in "latex", "markdown", "dokuwiki" or "mediawiki".

        `notation` is "lecture", "textbook" or a TOML file. LaTeX is a fragment for `\\input`
        unless it is `standalone`.
        """
        from derive.typeset.formats import render
        from derive.typeset.notation import load_notation

        return render(self, format, load_notation(notation), standalone)

    def _repr_markdown_(self) -> str:
        return self.export("markdown")
