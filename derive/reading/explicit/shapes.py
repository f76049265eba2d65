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
from derive.reading.notation.arrays import SCALAR
from derive.reading.notation.spelling import BOLD, is_capital, letter_in
from derive.reading.notation.usage import Usage
from derive.reading.symbols.dimensions import Dimensions
from derive.reading.symbols.inference import infer
from derive.reading.symbols.kinds import Key, key_of, kind_of_shape
from derive.reading.symbols.shape_clues import Passage
from derive.reading.symbols.shaping import Shaper

_COUNTS_OF_A_MATRIX = frozenset(rf"\mathrm{{{word}}}" for word in ("rank", "rk", "nullity"))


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
            forced[key] = kind_of_shape(*build.dimensions(symbol))
            sizes.append((key, build.dimensions(symbol)))
    for term in stated:
        for part in conjuncts(term):
            if part.op is Op.RELATION and part.data in "<≤>≥":
                bare = (s for s in part.args if s.op is Op.SYMBOL and BOLD not in s.data)
                forced |= {key_of(s): SCALAR for s in bare if key_of(s) not in forced}
    forced |= {key: SCALAR for key in used if key.called and key.name in _COUNTS_OF_A_MATRIX}
    shapes = [s for f in facts for s in f.shapes if s.subject.op in (Op.SYMBOL, Op.CALL)]
    forced |= _written_out(stated, {shape.subject for shape in shapes if shape.kind != SCALAR})
    squares = []
    same = _one_name_for_each_size(facts)
    for shape in sorted(shapes, key=lambda shape: shape.kind):
        own = key_of(shape.subject)
        kind = kind_of_shape(*shape.sizes) if len(shape.sizes) == 2 else shape.kind
        for key in {own, own._replace(called=True)} & (used | {own}):
            forced[key] = kind
            sizes.insert(0, (key, [build.substitute(size, same) for size in shape.sizes]))
            squares += [key] * shape.square
    (kinds,) = infer([passage], forced, usage)
    for key, kind in list(kinds.kinds.items()):
        whole = Key(key.name, ())
        if key.pattern and kind == SCALAR and forced.get(whole, SCALAR) != SCALAR:
            kinds.kinds.setdefault(key.generic, SCALAR)
    dimensions = Dimensions(kinds, count(1))
    for key, own_sizes in sizes:
        dimensions.declare(key, own_sizes)
    for shape in (s for f in facts for s in f.shapes if s.sizes and s not in shapes):
        own_sizes = [size for size in dimensions.shape(shape.subject) if size != build.ONE]
        for pair in zip(own_sizes, shape.sizes, strict=False):
            dimensions.unify(*pair)
    for key in squares:
        dimensions.square(key)
    for row in kinds.rows:
        dimensions.row(row)
    for shape in (s for f in facts for s in f.shapes if s.sizes and _is_ones(s.subject)):
        parts = (part for row in kinds.rows for term in row for part in term.walk())
        for ones in (part for part in parts if part.op is Op.FILLED and _is_ones(part)):
            dimensions.unify(dimensions.shape(ones)[0], shape.sizes[0])
    dimensions.finish(next((f.identity for f in facts if f.identity), None), None)
    shaper = Shaper(kinds, dimensions)
    shaper.declared_sizes = {size for _, own in sizes for size in own}
    return shaper


def _is_ones(draft: Term) -> bool:
    """A bold 1 that stands alone is drafted as the number."""
    return draft == build.ONE or (draft.op is Op.FILLED and draft.data != 0)


def _written_out(stated: Sequence[Term], arrays: set[Term]) -> dict[Key, int]:
    """The kinds of the symbols that are set equal to a list or a table of numbers."""
    found = {}
    for part in (part for term in stated for part in conjuncts(term) if part.data == "="):
        left, right = part.args
        has_blocks = any(
            s in arrays or BOLD in s.data or is_capital(letter_in(s.data)) for s in right.symbols
        )
        if left.op is Op.SYMBOL and right.op is Op.MATRIX and not has_blocks:
            found[key_of(left)] = kind_of_shape(*map(build.number, right.data))
    return found


def sizes_stated_twice(facts: Sequence[Facts]) -> Iterator[tuple[Term, Term]]:
    """The pairs that have to be equal, as m and n are if x is in both ℝᵐ and ℝⁿ."""
    shapes = [shape for each in facts for shape in each.shapes]
    squares = {shape.subject for shape in shapes if shape.square}
    first: dict[tuple[Term, int], Sequence[Term]] = {}
    for shape in shapes:
        sizes = list(shape.sizes)
        if shape.subject in squares and sizes:
            pairs = [(sizes[0], sizes[-1])]
            sizes = sizes[:1]
        else:
            pairs = []
            sizes = [size for size in sizes if size != build.ONE] or sizes[:1]
        pairs += zip(first.setdefault((shape.subject, len(sizes)), sizes), sizes, strict=True)
        yield from (pair for pair in pairs if pair[0] != pair[1])


def _one_name_for_each_size(facts: Sequence[Facts]) -> dict[Term, Term]:
    """Sizes that are said to be equal fit together."""
    declared = {size for each in facts for shape in each.shapes for size in shape.sizes}
    stated = (p for f in facts for g in f.given if isinstance(g, Term) for p in conjuncts(g))
    pairs = [p.args for p in stated if p.data == "=" and declared.issuperset(p.args)]
    same: dict[Term, Term] = {}
    for pair in (*sizes_stated_twice(facts), *pairs):
        one, other = (build.substitute(size, same) for size in pair)
        one, other = (other, one) if other.op is Op.SYMBOL else (one, other)
        if one.op is Op.SYMBOL and one not in other.symbols and other != build.ONE:
            same = {k: build.substitute(v, {one: other}) for k, v in same.items()} | {one: other}
    return same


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
