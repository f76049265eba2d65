"""What every reader produces: a note as a flat run of blocks, in reading order."""

from __future__ import annotations

import re
from dataclasses import dataclass

from derive.text.source import Span


class DocumentError(ValueError):
    """A note cannot be read at all. The message says why, without naming the file."""


@dataclass(frozen=True)
class Prose:
    """Words between two pieces of maths, without markup.

    A blank line separates paragraphs and list items. A reference to an equation is spelled
    `\\eqref{label}` whatever the format, and theorem-like environments open with their name
    ("Theorem:", "Proof:"). `cites` is true if it held a link or a citation.
    """

    text: str
    span: Span
    cites: bool = False


@dataclass(frozen=True)
class Heading:
    """Maths in a title stands in `text` as `$...$`, and the title then follows again as blocks."""

    text: str
    level: int
    span: Span


@dataclass(frozen=True)
class Maths:
    """One formula or display, without its delimiters but with any `\\begin` and `\\end`.

    `latex` is as long as `span`: the host format's markup is blanked out with spaces, so that an
    offset in `latex` plus `span.start` is an offset in the source. `label` is one given outside
    the LaTeX, as in Quarto's `{#eq-name}`. A display may hold `&` and `\\\\` with no environment
    round them, where the format or a macro such as `\\be` supplies one.
    """

    latex: str
    span: Span
    display: bool
    label: str | None = None


@dataclass(frozen=True)
class MacroDefinitions:
    """LaTeX that only defines commands: `\\newcommand`, `\\def`, `\\DeclareMathOperator`."""

    latex: str
    span: Span


@dataclass(frozen=True)
class Directive:
    """A comment that starts with `derive:`; `text` is what follows the colon."""

    text: str
    span: Span

    @property
    def is_exemption(self) -> bool:
        return bool(re.match(r"\s*ignore\b", self.text, re.IGNORECASE))

    @property
    def is_about_a_row(self) -> bool:
        """Any other is a declaration, which holds for the page."""
        return self.is_exemption or bool(re.match(r"\s*verify\b", self.text, re.IGNORECASE))


@dataclass(frozen=True)
class Skipped:
    """Part of a note that could not be read, such as a missing `\\input` or an unclosed display."""

    message: str
    span: Span


@dataclass(frozen=True)
class Opening:
    """The start of a scope, which lasts until its `Closing`. Scopes nest, and all are closed.

    `kind` is "item", "footnote", "frame", "cell" (a table's row), or the lower-case English name
    of an environment, such as "example", "solution", "theorem" or "note".
    """

    kind: str
    span: Span


@dataclass(frozen=True)
class Closing:
    span: Span


Block = Prose | Heading | Maths | MacroDefinitions | Directive | Skipped | Opening | Closing


@dataclass(frozen=True)
class Document:
    """`included` lists the other files that were read or looked for, `parts` those whose text
    is in `blocks`. The blocks open with the `Macros` and directives that come from the book.

    `cited` has one document for each passage, elsewhere in the book, that holds an equation which
    this one cites: the macros in force there, then its section up to the end of its paragraph.
    """

    path: str
    blocks: tuple[Block, ...]
    included: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    cited: tuple[Document, ...] = ()
    chapters: tuple[str, ...] = ()  # those that were left out, to be read on their own
    format: str = "markdown"
