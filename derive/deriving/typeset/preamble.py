"""The opening paragraph, which says what a derivation assumes."""

from __future__ import annotations

from collections.abc import Sequence

from derive.deriving.derivation.entries import Row, Words, symbols_of
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.terms import Term

_ADJECTIVES = {
    Trait.POSITIVE_DEFINITE: "symmetric positive definite",
    Trait.ORTHONORMAL: "orthonormal",
    Trait.REAL: "real",
    Trait.NONNEGATIVE: "non-negative",
    Trait.NONZERO: "nonzero",
    Trait.INTEGER: "integer",
    Trait.BINARY: "binary",
}


def _description(symbol: Term, assumptions: Assumptions, plural: bool) -> Words:
    traits = assumptions.stated(symbol)
    if Trait.POSITIVE_DEFINITE in traits:
        traits -= {Trait.SYMMETRIC, Trait.INVERTIBLE}
    adjectives = [_ADJECTIVES.get(trait, trait.value) for trait in Trait if trait in traits]
    if symbol.shape is None:
        return Words((" and ".join(adjectives),))
    sizes = [size for size in symbol.shape if size != build.ONE]
    if len(sizes) == 2:
        noun, size = "matrices" if plural else "matrix", " of size {} by {}"
    else:
        noun = ("column" if symbol.shape[1] == build.ONE else "row") + " vector" + "s" * plural
        size = " of length {}"
    phrase = " ".join([*adjectives, noun])
    words = Words.of(phrase if plural else f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}")
    named = not any(part.data.startswith("#") for part in build.group(*sizes).symbols)
    return words + Words.of(size, *sizes) if named else words


def preamble(rows: Sequence[Row], assumptions: Assumptions) -> Words:
    if not rows:
        return Words()
    symbols, indices = symbols_of(rows), rows[0].definitions.indices
    general = {(s.data, len(s.args)) for s in symbols if indices & set(s.args)}
    defined = {name for row in rows for name, _ in row.where}
    groups: dict[Words, list[Term]] = {}
    for symbol in symbols:
        covered = (symbol.data, len(symbol.args)) in general and not indices & set(symbol.args)
        derived = any((name.data, name.shape) == (symbol.data, symbol.shape) for name in defined)
        description = _description(symbol, assumptions, plural=False)
        if description and not covered and not derived:
            groups.setdefault(description, []).append(symbol)
    facts: list[Term | Words] = [
        Words.listing(group)
        + (" are " if len(group) > 1 else " is ")
        + _description(group[0], assumptions, len(group) > 1)
        for group in groups.values()
    ]
    facts += assumptions.inequalities
    facts += [build.relation("∼", *pair) for pair in assumptions.laws.items()]
    sentences = Words()
    for place, fact in enumerate(facts):
        lead = "Throughout, " if not place else ", and " if place == len(facts) - 1 else ", "
        sentences = sentences + lead + Words.listing([fact])
    return sentences + "." if facts else sentences
