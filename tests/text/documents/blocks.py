"""Short views of a document's blocks."""

from derive.text.documents import read_text
from derive.text.documents.model import Closing, Maths, Opening, Prose


def squeezed(text):
    return " ".join(text.split())


def of_kind(kind, document):
    return [block for block in document.blocks if isinstance(block, kind)]


def formulas(document):
    """Each formula without spaces, between one dollar sign or, for a display, two."""
    return [
        f"{marks}{''.join(block.latex.split())}{marks}"
        for block in of_kind(Maths, document)
        for marks in ["$$" if block.display else "$"]
    ]


def maths(text, format="markdown"):
    return formulas(read_text(text, format))


def words(text, format="markdown"):
    return squeezed("".join(block.text for block in of_kind(Prose, read_text(text, format))))


def outline(document):
    """The formulas in their scopes, as in `example( a item( b ) )`."""
    marks = {
        Opening: lambda block: f"{block.kind}(",
        Closing: lambda block: ")",
        Maths: lambda block: "".join(block.latex.split()),
    }
    return " ".join(marks[type(block)](block) for block in document.blocks if type(block) in marks)
