"""Everything that `derive build` generates."""

from __future__ import annotations

from collections.abc import Sequence

from derive.deriving.catalog import SUMMARIES, load
from derive.deriving.catalog.comparison import NOTES, Compared
from derive.deriving.catalog.kernels import sources
from derive.deriving.typeset.formats import templates

TABLE = "comparison.md"


def outputs(compared: Sequence[Compared]) -> dict[str, str]:
    """The text of each file, by its path within the folder."""
    notes = {note: [row for row in compared if row.note == note] for note in NOTES}
    texts = {TABLE: templates().get_template("comparison.jinja").render(notes=notes)}
    for name in SUMMARIES:
        texts[f"latex/{name}.tex"] = load(name).export("latex")
        texts[f"latex/{name}-standalone.tex"] = load(name).export("latex", standalone=True)
    return texts | sources()
