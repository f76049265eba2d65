"""A syntax tree without its typography, so that parts can be compared at a glance."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derive.text.latex import vocabulary
from derive.text.latex.tree import Node, NodeKind

_SILENT_JOINS = (r"\cdot", r"\times")
_OWN_ALPHABETS = ("bold", "mathcal", "mathbb", "mathfrak")
_UNSEEN = (NodeKind.EMPTY, NodeKind.SCRIPT, NodeKind.PRODUCT, NodeKind.SUM, NodeKind.SIGNED)
_DECORATIONS = (NodeKind.SCRIPT, NodeKind.ACCENT, NodeKind.POSTFIX)


@dataclass(slots=True, eq=False)
class LintForm:
    """Forms that read the same have the same `key`. `size` counts letters, numbers and signs."""

    kind: NodeKind
    text: str
    children: tuple[LintForm, ...]
    node: Node
    font: str = ""
    key: int = 0
    size: int = 0
    parent: LintForm | None = field(default=None, repr=False)
    place: int = 0
    _parts: list[LintForm] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        keys: list[object] = [self.label]
        size = int(self.kind not in _UNSEEN)
        for place, child in enumerate(self.children):
            child.parent, child.place = self, place
            keys.append(child.key)
            size += child.size
        self.key, self.size = hash(tuple(keys)), size

    def __bool__(self) -> bool:
        return self.kind is not NodeKind.EMPTY

    @property
    def label(self) -> tuple[str, str, str]:
        return self.kind._name_, self.text, self.font

    @property
    def base(self) -> LintForm:
        """What is left without scripts, accents and primes."""
        form = self
        while form.kind in _DECORATIONS:
            form = form.children[0]
        return form

    @property
    def decorated(self) -> LintForm:
        """The form with all its scripts, accents and primes."""
        form = self
        while form.parent and form.parent.kind in _DECORATIONS and form.place == 0:
            form = form.parent
        return form

    @property
    def factors(self) -> tuple[LintForm, ...]:
        return self.children if self.kind is NodeKind.PRODUCT else (self,)

    @property
    def items(self) -> tuple[LintForm, ...]:
        return self.children if self.kind is NodeKind.LIST else (self,)

    @property
    def later_factors(self) -> tuple[LintForm, ...]:
        parent = self.parent
        return (
            parent.children[self.place + 1 :] if parent and parent.kind is NodeKind.PRODUCT else ()
        )

    @property
    def earlier_factors(self) -> tuple[LintForm, ...]:
        parent = self.parent
        return parent.children[: self.place] if parent and parent.kind is NodeKind.PRODUCT else ()

    @property
    def is_symbol(self) -> bool:
        return self.base.kind is NodeKind.LETTER

    @property
    def argument(self) -> LintForm | None:
        """What is in the round brackets after it."""
        after = self.decorated.later_factors[:1]
        called = after and after[0].base.kind is NodeKind.BRACKET and after[0].base.text == "("
        return after[0].base.children[0] if called else None

    @property
    def is_dots(self) -> bool:
        return self.kind is NodeKind.MARK and self.text in (r"\dots", r"\vdots", r"\ddots")

    @property
    def host(self) -> LintForm | None:
        """The symbol whose subscript it is in, or whose counter, as in `x^{(i)}`."""
        for form in self.ancestry():
            owner = form.parent
            if owner and owner.kind is NodeKind.SCRIPT and form.place and owner.is_symbol:
                counter = form.kind is NodeKind.BRACKET and owner.base.text != "e"
                if form.place == 1 or counter:
                    return owner
        return None

    def ancestry(self) -> Iterator[LintForm]:
        """Itself, and then each form that it is a part of."""
        form: LintForm | None = self
        while form is not None:
            yield form
            form = form.parent

    def walk(self) -> Sequence[LintForm]:
        if self._parts is None:
            self._parts, pending = [], [self]
            while pending:
                self._parts.append(form := pending.pop())
                pending += form.children[::-1]
        return self._parts

    def letters(self) -> list[LintForm]:
        return [form for form in self.walk() if form.kind is NodeKind.LETTER]


def form_of(node: Node) -> LintForm:
    core = node.core
    while node.kind is NodeKind.GROUP and node.text not in vocabulary.FONTS:
        node = node.children[0]
    parts = core.children
    if core.kind is NodeKind.PRODUCT:
        parts = tuple(part for part in parts if not part.is_mark(*_SILENT_JOINS)) or parts
    children = tuple(map(form_of, parts))
    if core.kind is NodeKind.SIGNED and not children[0]:
        children = LintForm(NodeKind.MARK, "+", (), parts[0]), children[1]
    text = "(" if core.kind is NodeKind.BRACKET and core.text == "[" else core.text
    font = core.font if core.kind is NodeKind.LETTER and core.font in _OWN_ALPHABETS else ""
    return LintForm(core.kind, text, children, node, font)


def letters_in(*forms: LintForm) -> set[str]:
    return {letter.text for form in forms for letter in form.letters()}
