"""Describe how each symbol was read, for the author to check."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from derive.maths.algebra import build, printing
from derive.maths.algebra.terms import Op, Term
from derive.reading.symbols.dimensions import is_anonymous
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.kinds import key_of
from derive.reading.symbols.knowledge import fitted
from derive.reading.symbols.regions import Region
from derive.text.results import SymbolNote

_plain = lru_cache(maxsize=4096)(printing.plain)  # a page names each symbol many times


def symbol_notes(reading: DraftedPage, regions: Sequence[Region]) -> tuple[SymbolNote, ...]:
    declared = {
        key_of(draft): declaration.span
        for declaration, draft in reversed(reading.declared)
        if declaration.description.kind and draft.op is not Op.IDENTITY
    }
    seen = {
        symbol: side.span
        for side, drafted in reversed(reading.sides.items())
        if drafted.draft
        for symbol in drafted.draft.symbols
    }
    notes: dict[tuple[str, str], SymbolNote] = {}
    for region in regions:
        for draft in region.symbols:
            if (
                (symbol := region.knowledge.typed(draft))
                and "#" not in repr(draft)
                and draft.data != r"\dots"
            ):
                span = declared.get(key_of(draft)) or seen.get(draft)
                note = SymbolNote(_plain(symbol), _shape(symbol), span)
                notes.setdefault((note.symbol, note.statement), note)
        for note in _assumed(region):
            known = notes.get((note.symbol, note.statement))
            if known is None or known.span is None:
                notes[note.symbol, note.statement] = note
    order = {symbol: place for place, (symbol, _) in reversed(list(enumerate(notes)))}
    return tuple(sorted(notes.values(), key=lambda note: order[note.symbol]))


def _shape(symbol: Term) -> str:
    if symbol.op is Op.ENTRY:
        return f"an entry of {_plain(symbol.args[0])}"
    described = build.describe_shape(symbol.shape)
    sizes = [size for size in symbol.shape or () if size != build.ONE]
    if len(sizes) == 1 and not any(map(is_anonymous, sizes[0].walk())):
        return f"{described} of length {_plain(sizes[0])}"
    return described


def _assumed(region: Region) -> Iterator[SymbolNote]:
    knowledge = region.knowledge
    for fact in region.facts:
        if symbol := knowledge.symbol(fact.subject):
            if "#" in repr(symbol):
                continue
            name = _plain(symbol)
            for trait in sorted(fitted(fact.traits, symbol)):
                yield SymbolNote(name, trait.value, fact.span)
            for trait in sorted(fact.denied):
                yield SymbolNote(name, f"not assumed {trait.value}", fact.span)
            if fact.law and (law := knowledge.typed(fact.law)):
                yield SymbolNote(name, f"distributed as {_plain(law)}", fact.span)
            if fact.independent:
                names = " and ".join(sorted(fact.independent))
                yield SymbolNote(
                    name, "independent" + f" ({names})" * (len(fact.independent) > 1), fact.span
                )
        elif (relation := knowledge.typed(fact.subject)) and relation.op is Op.RELATION:
            first = next(part for part in relation.walk() if part.op is Op.SYMBOL)
            yield SymbolNote(_plain(first), _plain(relation), fact.span)
