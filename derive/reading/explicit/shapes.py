"""The shapes of the symbols of a claim: as declared, and otherwise as its formulas need."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import claim
from derive.maths.decide.claim import (
    Distributed,
    Given,
)
from derive.maths.decide.hypotheses.rewording import (
    conjuncts,
    terms_of,
)
from derive.reading.explicit.facts import Facts
from derive.reading.notation.arrays import COLUMN, MATRIX, ROW, SCALAR
from derive.reading.notation.spelling import BOLD
from derive.reading.notation.usage import Usage
from derive.reading.symbols.dimensions import Dimensions
from derive.reading.symbols.inference import infer
from derive.reading.symbols.kinds import Key, key_of
from derive.reading.symbols.shape_clues import Passage
from derive.reading.symbols.shaping import Shaper


def shaper_for(
    rows: list[tuple[Term, ...]], facts: Sequence[Facts], known: Sequence[Term], usage: Usage
) -> Shaper:
    """`rows` are the sides of the claim itself, and the `known` symbols keep their shapes."""
    stated = [term for f in facts for g in f.given for term in _drafts_in(g)]
    passage = Passage(0, rows=[row for term in stated for row in _rows(term)] + rows)
    forced = {Key(letter, ()): SCALAR for letter in sorted(usage.indices)}
    sizes: list[tuple[Key, Sequence[Term]]] = []
    used = {
        key_of(p)
        for row in passage.rows
        for t in row
        for p in t.walk()
        if p.op in (Op.SYMBOL, Op.CALL)
    }
    for symbol in known:
        for key in {key_of(symbol), key_of(symbol)._replace(name=BOLD + symbol.data)} & used:
            forced[key] = _kind_of(*build.dimensions(symbol))
            sizes.append((key, build.dimensions(symbol)))
    for term in stated:
        for part in conjuncts(term):
            if part.op is Op.RELATION and part.data in "<≤>≥":
                bare = (s for s in part.args if s.op is Op.SYMBOL and BOLD not in s.data)
                forced |= {key_of(s): SCALAR for s in bare if key_of(s) not in forced}
    shapes = [s for f in facts for s in f.shapes if s.subject.op in (Op.SYMBOL, Op.CALL)]
    squares = []
    for shape in sorted(shapes, key=lambda shape: shape.kind):
        own = key_of(shape.subject)
        kind = _kind_of(*shape.sizes) if len(shape.sizes) == 2 else shape.kind
        for key in {own, own._replace(called=True)} & (used | {own}):
            forced[key] = kind
            sizes.insert(0, (key, shape.sizes))
            squares += [key] * shape.square
    (kinds,) = infer([passage], forced, usage)
    for key, kind in list(kinds.kinds.items()):
        whole = Key(key.name, ())
        if key.pattern and kind == SCALAR and forced.get(whole, SCALAR) != SCALAR:
            kinds.kinds.setdefault(key.generic, SCALAR)
    dimensions = Dimensions(kinds, count(1))
    for key, own_sizes in sizes:
        dimensions.declare(key, own_sizes)
    for key in squares:
        dimensions.square(key)
    for row in kinds.rows:
        dimensions.row(row)
    dimensions.finish(next((f.identity for f in facts if f.identity), None), None)
    shaper = Shaper(kinds, dimensions)
    shaper.declared_sizes = {size for _, own in sizes for size in own}
    return shaper


def _kind_of(rows: Term, columns: Term) -> int:
    return [[MATRIX, COLUMN], [ROW, SCALAR]][rows == build.ONE][columns == build.ONE]


def _drafts_in(given: Given) -> tuple[Term, ...]:
    if isinstance(given, Distributed):
        is_named = given.law.data not in claim.BY_FORMULA
        return (build.relation("=", given.subject, given.law),) if is_named else given.law.args[:1]
    return terms_of(given)


def _rows(term: Term) -> Iterator[tuple[Term, ...]]:
    if term.op is not Op.RELATION:
        yield (term,)
    elif term.data in ("and", "or"):
        for part in term.args:
            yield from _rows(part)
    else:
        yield term.args[:1] if term.data == "∈" else term.args
