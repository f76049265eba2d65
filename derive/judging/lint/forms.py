"""A syntax tree without its typography, so that parts can be compared at a glance."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from derive.text.latex import vocabulary
from derive.text.latex.tree import Kind, Node

_SILENT_JOINS = (r"\cdot", r"\times")
_OWN_ALPHABETS = ("bold", "mathcal", "mathbb", "mathfrak")
_DECORATIONS = (Kind.SCRIPT, Kind.ACCENT, Kind.POSTFIX)


@dataclass(slots=True, eq=False)
class Form:
    """Forms that read the same have the same `key`. `size` counts letters, numbers and signs."""

    kind: Kind
    text: str
    children: tuple[Form, ...]
    node: Node
    font: str = ""
    key: int = 0
    size: int = 0
    parent: Form | None = field(default=None, repr=False)
    place: int = 0

    def __post_init__(self) -> None:
        self.key = hash((self.label, *(child.key for child in self.children)))
        shown = self.kind not in (Kind.EMPTY, Kind.SCRIPT, Kind.PRODUCT, Kind.SUM, Kind.SIGNED)
        self.size = shown + sum(child.size for child in self.children)
        for place, child in enumerate(self.children):
            child.parent, child.place = self, place

    def __bool__(self) -> bool:
        return self.kind is not Kind.EMPTY

    @property
    def label(self) -> tuple[str, str, str]:
        return self.kind.name, self.text, self.font

    @property
    def base(self) -> Form:
        """What is left without scripts, accents and primes."""
        form = self
        while form.kind in _DECORATIONS:
            form = form.children[0]
        return form

    @property
    def decorated(self) -> Form:
        """The form with all its scripts, accents and primes."""
        form = self
        while form.parent and form.parent.kind in _DECORATIONS and form.place == 0:
            form = form.parent
        return form

    @property
    def factors(self) -> tuple[Form, ...]:
        return self.children if self.kind is Kind.PRODUCT else (self,)

    @property
    def items(self) -> tuple[Form, ...]:
        return self.children if self.kind is Kind.LIST else (self,)

    @property
    def later_factors(self) -> tuple[Form, ...]:
        parent = self.parent
        return parent.children[self.place + 1 :] if parent and parent.kind is Kind.PRODUCT else ()

    @property
    def earlier_factors(self) -> tuple[Form, ...]:
        parent = self.parent
        return parent.children[: self.place] if parent and parent.kind is Kind.PRODUCT else ()

    @property
    def is_symbol(self) -> bool:
        return self.base.kind is Kind.LETTER

    @property
    def argument(self) -> Form | None:
        """What is in the round brackets after it."""
        after = self.decorated.later_factors[:1]
        called = after and after[0].base.kind is Kind.BRACKET and after[0].base.text == "("
        return after[0].base.children[0] if called else None

    @property
    def is_dots(self) -> bool:
        return self.kind is Kind.MARK and self.text in (r"\dots", r"\vdots", r"\ddots")

    @property
    def host(self) -> Form | None:
        """The symbol whose subscript it is in, or whose counter, as in `x^{(i)}`."""
        for form in self.ancestry():
            owner = form.parent
            if owner and owner.kind is Kind.SCRIPT and form.place and owner.is_symbol:
                counter = form.kind is Kind.BRACKET and owner.base.text != "e"
                if form.place == 1 or counter:
                    return owner
        return None

    def ancestry(self) -> Iterator[Form]:
        """Itself, and then each form that it is a part of."""
        form: Form | None = self
        while form is not None:
            yield form
            form = form.parent

    def walk(self) -> Iterator[Form]:
        pending = [self]
        while pending:
            form = pending.pop()
            yield form
            pending += form.children[::-1]

    def letters(self) -> list[Form]:
        return [form for form in self.walk() if form.kind is Kind.LETTER]


def form_of(node: Node) -> Form:
    core = node.core
    while node.kind is Kind.GROUP and node.text not in vocabulary.FONTS:
        node = node.children[0]
    parts = core.children
    if core.kind is Kind.PRODUCT:
        parts = tuple(part for part in parts if not part.is_mark(*_SILENT_JOINS)) or parts
    children = tuple(map(form_of, parts))
    if core.kind is Kind.SIGNED and not children[0]:
        children = Form(Kind.MARK, "+", (), parts[0]), children[1]
    text = "(" if core.kind is Kind.BRACKET and core.text == "[" else core.text
    font = core.font if core.kind is Kind.LETTER and core.font in _OWN_ALPHABETS else ""
    return Form(core.kind, text, children, node, font)


def letters_in(*forms: Form) -> set[str]:
    return {letter.text for form in forms for letter in form.letters()}
