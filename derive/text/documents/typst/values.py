"""What Typst code comes to, and how a value is shown in a formula or in text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from derive.text.documents import characters
from derive.text.documents.theorems import scope_kind
from derive.text.documents.typst.syntax import Node
from derive.text.latex import vocabulary
from derive.text.latex.macros import Macros


@dataclass(frozen=True, slots=True)
class Piece:
    """Some `latex` or `words`, or a mark such as the start of a formula, and where it came from."""

    kind: str
    text: str = ""
    start: int = -1
    end: int = -1
    file: str = ""


@dataclass(frozen=True)
class Content:
    pieces: tuple[Piece, ...] = ()

    @property
    def text(self) -> str:
        return characters.joined(*(x.text for x in self.pieces if x.kind == "latex")).strip()


@dataclass(frozen=True)
class Unknown:
    """What comes from a package that we do not have, or with no `name`, from a computation.

    It keeps the content that went into it, so that no formula of a note is lost in one.
    """

    name: str = ""
    content: Content = Content()
    arguments: Content | None = None  # as a formula shows them, if it was called


@dataclass(frozen=True)
class Arguments:
    positional: list[object] = field(default_factory=list)
    named: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Builtin:
    name: str
    call: Callable[[Arguments], object]


@dataclass(frozen=True)
class Symbol:
    name: str
    character: str


@dataclass(frozen=True)
class Closure:
    """`defaults` are its named parameters."""

    node: Node
    scope: Mapping[str, object]
    defaults: dict[str, object]
    file: str


@dataclass(frozen=True)
class Partial:
    function: object
    arguments: Arguments


@dataclass(frozen=True)
class Module:
    """One that is not `complete` may define any name."""

    names: Mapping[str, object]
    complete: bool = True


COMPUTED = r"\computed"
_ARGUMENT_IN_BRACES = {*vocabulary.FONTS, *vocabulary.FONT_SWITCHES, r"\boxed"}
# A name from a package is read as the LaTeX command of that name, unless that is no mathematics.
_NOT_MATHS = re.compile(r"[gex]?def|let|begin|end|label|tag|not|over|\w*[cC]ommand|Declare\w*")
_LAYOUT = vocabulary.INVISIBLE | vocabulary.INVISIBLE_WITH_ARGUMENT | vocabulary.SIZES


def latex(*parts: object) -> Content:
    """A string among the parts is LaTeX, and anything else is shown as in a formula."""
    return Content(
        tuple(
            piece
            for part in parts
            for piece in ([Piece("latex", part)] if isinstance(part, str) else maths(part).pieces)
        )
    )


def separated(values: Iterable[object], separator: str) -> Content:
    return latex(*[part for value in values for part in (separator, maths(value))][1:])


def maths(value: object) -> Content:
    match value:
        case None:
            return Content()
        case Content(pieces):
            return Content(tuple(filter(None, map(_in_maths, pieces))))
        case Symbol(_, character):
            return latex(characters.symbols(character))
        case int() | float() if not isinstance(value, bool) and "e" not in repr(value):
            return latex(repr(value).removesuffix(".0"))
        case str():
            return latex(_text_in_maths(value))
        case Unknown(name, _, arguments) if command := re.sub("[^a-zA-Z]", "", name):
            # LaTeX's macros would take their arguments from inside the brackets.
            macro = Macros().get("\\" + command)
            reserved = _NOT_MATHS.fullmatch(command) or "\\" + command in _LAYOUT
            renamed = bool(reserved or (macro and macro.parameters))
            command = "\\" + "typst" * renamed + command
            if arguments is None:
                return latex(command)
            if command in _ARGUMENT_IN_BRACES:
                grouped = command in vocabulary.FONT_SWITCHES
                return latex("{" * grouped + command + "{", arguments, "}" + "}" * grouped)
            return latex(command + "(", arguments, ")")
    return latex(COMPUTED)


def _text_in_maths(text: str) -> str:
    return characters.words(text) if re.search(r"[^\W\d_]", text) else characters.symbols(text)


def _in_maths(piece: Piece) -> Piece | None:
    if piece.kind in ("latex", "comment", "label"):
        return piece
    spelled = {
        "words": _text_in_maths,
        "reference": lambda label: rf"\eqref{{{label}}}",
        **dict.fromkeys(["error", "unknown"], lambda _: COMPUTED),
    }.get(piece.kind)
    text = spelled(piece.text) if spelled else ""
    return Piece("latex", text, piece.start, piece.end, piece.file) if text else None


def markup(value: object) -> Content:
    match value:
        case Content():
            return value
        case Unknown(_, content):
            return content
        case Symbol(_, text) | str(text):
            return Content((Piece("words", text),))
        case int() | float():
            return Content((Piece("words", str(value)),))
        case Arguments(positional, named):
            return carried([*named.values(), *positional])
        case list() | dict():
            return carried(value.values() if isinstance(value, dict) else value)
    return Content()


def carried(values: Iterable[object]) -> Content:
    """The content among some values, a paragraph for each."""
    kept = (markup(x) for x in values if not isinstance(x, str | int | float))
    parts = [part for x in kept if x.pieces for part in (Piece("words", "\n\n"), *x.pieces)]
    return Content(tuple(parts[1:]))


def scoped(name: str, content: Content) -> Content:
    """In the scope that a function of this name opens, such as an example's."""
    if content.pieces and (name in ("item", "footnote", "cell") or scope_kind(name)):
        return Content((Piece("scope", name), *content.pieces, Piece("end")))
    return content
