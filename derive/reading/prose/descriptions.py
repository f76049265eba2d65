"""What a noun phrase or a set, such as `\\mathbb{R}^n`, says of a symbol."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from derive.maths.algebra.assumptions import Trait
from derive.reading.notation.arrays import COLUMN, MATRIX, SCALAR
from derive.reading.notation.spelling import bracket_of, signed_terms, unscripted
from derive.reading.prose import lexicon
from derive.text.latex.tree import Node, NodeKind

_NUMERIC_SIZE = re.compile(r"(\d{1,4})(?:x|×|-by-)(\d{1,4})|(\d{1,4})-(?:dimensional|vectors?)")
_SET_FONTS = ("mathbb", "bold", "upright")
_NUMBER_SETS = {
    "R": frozenset[Trait](),
    "C": frozenset[Trait](),
    "Z": frozenset({Trait.INTEGER}),
    "N": frozenset({Trait.INTEGER, Trait.NONNEGATIVE}),
}


@dataclass
class Description:
    """`sizes` is one node for a length or for `n \\times p`, or else numbers."""

    kind: int = 0
    sizes: Sequence[Node | int] = ()
    traits: set[Trait] = field(default_factory=set)
    denied: set[Trait] = field(default_factory=set)
    roles: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.kind or self.sizes or self.traits or self.denied or self.roles)


def describe(phrase: str, following: str = "") -> Description:
    """What a noun phrase such as "symmetric positive definite matrix" says."""
    description = Description()
    if following == "of" and phrase.endswith("number"):
        traits = describe(phrase).traits & {Trait.RANDOM}
        return Description(SCALAR, traits={Trait.POSITIVE, Trait.INTEGER, *traits})
    negation, hedge = lexicon.NEGATION.search(phrase), lexicon.HEDGES.search(phrase)
    for words, sense in (*lexicon.NOUNS, *lexicon.ADJECTIVES):
        if not (match := words.search(phrase)):
            continue
        if negation and negation.start() <= match.start():
            description.denied |= sense.traits
            description.roles |= {"varying"} if sense.role == "constant" else set()
            description.kind = sense.kind if sense.kind == MATRIX else description.kind
            continue
        description.kind = description.kind or sense.kind
        if hedge and hedge.start() < match.start() and sense.traits - {Trait.RANDOM}:
            description.roles.add("unread")
            continue
        description.traits |= sense.traits
        description.roles |= {sense.role} - {""}
    if following in ("to", "of", "about") and not description.kind:
        description.traits -= {Trait.ORTHONORMAL, Trait.SYMMETRIC, Trait.DIAGONAL, Trait.NEGATIVE}
    if size := _NUMERIC_SIZE.search(phrase):
        description.sizes = [int(number) for number in size.groups() if number]
    if "semi" in phrase and Trait.SYMMETRIC in description.traits:
        description.roles.add("semidefinite")
    return description


def listed_numbers(braces: Node) -> Sequence[Node]:
    """The members of a set such as `\\{-1, +1\\}`, if all of them are numbers."""
    items = braces.children[0].items
    plain = (body.kind is NodeKind.NUMBER for item in items for _, body in signed_terms(item))
    return items if len(items) > 1 and all(plain) else ()


def _square_matrices(space: Node) -> Description | None:
    """`M_n(R)` and `GL_n(C)`."""
    *names, last = space.factors
    field = bracket_of(last)
    size = unscripted(names[-1])[1] if names and field else None
    word = "".join(unscripted(name)[0].text for name in names)
    if size is None or field is None or word not in ("M", "Mat", "GL"):
        return None
    sizes = [size] if len(size.factors) + len(size.items) > 2 else [size, size]
    traits = describe_set(field.children[0]).traits & {Trait.COMPLEX}
    return Description(MATRIX, sizes, traits | ({Trait.INVERTIBLE} if word == "GL" else set()))


def describe_set(space: Node) -> Description:
    base, lower, upper = unscripted(space)
    description = Description()
    if square := _square_matrices(space):
        return square
    if (
        base.kind is NodeKind.LETTER
        and base.font not in _SET_FONTS
        and base.text not in ("R", r"\Re")
    ):
        description.roles.add("member")
    elif base.kind is NodeKind.LETTER and (base.text in _NUMBER_SETS or base.text == r"\Re"):
        if base.text == "C":
            description.traits.add(Trait.COMPLEX)
        description.traits |= _NUMBER_SETS.get(base.text, frozenset())
        for script in (lower, upper):
            written = script.core.latex.replace(" ", "") if script else ""
            if written in ("+", "++", ">0"):
                description.traits.add(Trait.POSITIVE)
            elif written in (r"\ge0", r"\geq0"):
                description.traits.add(Trait.NONNEGATIVE)
            elif script and script is upper:
                description.sizes = [script]
        description.kind = COLUMN if description.sizes else SCALAR
    elif (
        base.font == "mathbb"
        and base.text == "S"
        and upper
        and (lower is None or "+" in lower.latex)
    ):
        definite = lower is not None and lower.latex.count("+") == 2
        trait = Trait.POSITIVE_DEFINITE if definite else Trait.SYMMETRIC
        description = Description(MATRIX, [upper, upper], {trait})
    elif base.kind is NodeKind.BRACKET and len(items := base.children[0].items) > 1:
        ends = [item.core.latex.replace(" ", "").lstrip("+") for item in items]
        if base.text == r"\{" and ends == ["0", "1"]:
            description.traits.add(Trait.BINARY)
        elif (
            base.text == r"\{" and ends[0] in ("0", "1") and any(i.is_mark(r"\dots") for i in items)
        ):
            sign = Trait.POSITIVE if ends[0] == "1" else Trait.NONNEGATIVE
            description.traits |= {Trait.INTEGER, sign}
        elif base.text == r"\{":
            description.roles.add("choice" if listed_numbers(base) and not upper else "unread")
        elif ends == ["0", "1"]:
            description.traits.add(Trait.PROBABILITY)
            description.traits.update([Trait.POSITIVE] * base.text.startswith("("))
            description.traits.update([Trait.BELOW_ONE] * (base.text in ("(", "[)")))
        elif ends == ["0", r"\infty"]:
            description.traits.add(Trait.POSITIVE if base.text[0] == "(" else Trait.NONNEGATIVE)
        else:
            description.roles.add("interval")
        description.sizes = [upper] if upper else []
        description.kind = COLUMN if upper else 0
    return description
