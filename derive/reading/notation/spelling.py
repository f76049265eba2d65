"""Take a decorated letter such as `\\hat{\\mathbf{w}}_i^T` apart."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from derive.text.latex.atoms import UNDEFINED
from derive.text.latex.tree import Node, NodeKind

# Marks a bold name until it is known whether the plain letter is another symbol.
BOLD = "\\boldsymbol "
_OWN_ALPHABETS = ("mathcal", "mathbb", "mathfrak")


@dataclass(slots=True)
class Spelling:
    """`stem` is the letter or word with its accents. Scripts are listed from the inside out, and
    a prime is among the `uppers`.
    """

    core: Node
    letter: str
    stem: str
    lowers: list[Node]
    uppers: list[Node]

    @property
    def bold(self) -> bool:
        return self.core.font == "bold"

    @property
    def label(self) -> str:
        """Tells `\\sigma` from `\\sigma_i`, but not `\\sigma_1` from `\\sigma_2`."""
        return BOLD * self.bold + self.stem + "_" * bool(self.lowers)

    @property
    def is_bare(self) -> bool:
        return self.stem == self.letter and not self.lowers and not self.uppers


def spell(node: Node) -> Spelling | None:
    """None unless the node is one letter or word, however decorated."""
    lowers: list[Node] = []
    uppers: list[Node] = []
    accents: list[str] = []
    while node.kind is not NodeKind.LETTER and node.kind is not NodeKind.WORD:
        if node.kind is NodeKind.SCRIPT:
            if node.children[1]:
                lowers.insert(0, node.children[1])
            if node.children[2]:
                if accents[-1:] == [r"\bar"] and node.children[2].core.kind is not NodeKind.BRACKET:
                    return None  # the mean of a power
                uppers[:0] = _uppers(node.children[2])
        elif node.kind is NodeKind.POSTFIX and node.text[0] == "'":
            uppers.insert(0, node)
        elif node.kind is NodeKind.ACCENT:
            accents.append(node.text)
        elif node.kind is not NodeKind.GROUP:
            return None
        node = node.children[0]
    letter = stem = _name(node)
    for accent in reversed(accents):
        stem = f"{accent}{{{stem}}}"
    return Spelling(node, letter, stem, lowers, uppers)


def _uppers(upper: Node) -> list[Node]:
    """The prime of `m^{(1)\\prime}` is on the symbol, not on its counter."""
    core = upper.core
    if (
        core.kind is NodeKind.POSTFIX
        and core.text == "'"
        and core.children[0].kind is NodeKind.BRACKET
    ):
        return [core.children[0], core]
    return [upper]


def _name(core: Node) -> str:
    if core.font == UNDEFINED:
        return rf"\mathop{{{core.text}}}"
    if core.font in _OWN_ALPHABETS:
        return f"\\{core.font}{{{core.text}}}"
    if core.kind is NodeKind.LETTER:
        return core.text
    return f"\\text{{{core.text}}}" if " " in core.text else f"\\mathrm{{{core.text}}}"


def letter_of(node: Node) -> str:
    """The letter if the node is just that, and otherwise ""."""
    core = node.core
    return core.text if core.kind is NodeKind.LETTER and core.font not in _OWN_ALPHABETS else ""


def unscripted(node: Node) -> tuple[Node, Node | None, Node | None]:
    """The base, the subscript and the superscript."""
    core = node.core
    if core.kind is not NodeKind.SCRIPT:
        return core, None, None
    base, lower, upper = core.children
    return base.core, lower or None, upper or None


def peel(node: Node) -> tuple[Node, list[Node]]:
    """What is left without scripts, primes and factorials, and those, from the inside out."""
    layers = []
    node = node.core
    while node.kind is NodeKind.SCRIPT or node.kind is NodeKind.POSTFIX:
        layers.append(node)
        node = node.children[0].core
    return node, layers[::-1]


def bracket_of(node: Node | None, openers: tuple[str, ...] = ("(",)) -> Node | None:
    if node is None:
        return None
    core = peel(node)[0]
    return core if core.kind is NodeKind.BRACKET and core.text in openers else None


def mentions(node: Node, letter: str) -> bool:
    return any(part.kind is NodeKind.LETTER and part.text == letter for part in node.walk())


def is_spaced(node: Node) -> bool:
    """Whether a thin space stands before it."""
    return node.first < len(node.tokens) and node.tokens[node.first].spaced


def signed_terms(node: Node) -> list[tuple[str, Node]]:
    core = node.core
    if core.kind is not NodeKind.SUM:
        return [("", node)]
    return [(term.children[0].text, term.children[1]) for term in core.children]


@lru_cache(maxsize=4096)
def letter_in(name: str) -> str:
    """The letter of a symbol's name: `\\mu` for `\\hat{\\mu}_{n}`, or the whole of a word."""
    name = name.removeprefix(BOLD).partition("_")[0].partition("^")[0]
    while name.endswith("}") and not name.startswith((r"\math", r"\text")):
        name = name[name.index("{") + 1 : -1]
    return name


def is_capital(letter: str) -> bool:
    return not letter.startswith((r"\math", r"\text")) and letter.lstrip("\\")[:1].isupper()
