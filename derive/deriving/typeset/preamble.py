"""The opening paragraph, which says what a derivation assumes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.deriving.derivation.entries import TURNED, Words, parts_of, symbols_of
from derive.deriving.derivation.naming import is_answer_for
from derive.deriving.derivation.record import Record
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait, strongest
from derive.maths.algebra.printing import latex, plain
from derive.maths.algebra.terms import Op, Term

_ADJECTIVES = {
    Trait.POSITIVE_DEFINITE: "symmetric positive definite",
    Trait.ORTHONORMAL: "orthonormal",
    Trait.REAL: "real",
    Trait.NONNEGATIVE: "non-negative",
    Trait.NONZERO: "nonzero",
    Trait.BINARY: "either 0 or 1",
}


def _description(symbol: Term, assumptions: Assumptions, plural: bool) -> Words:
    traits = strongest(assumptions.stated(symbol))
    if symbol in assumptions.laws or any(symbol.data in pair for pair in assumptions.independent):
        traits -= {Trait.RANDOM}
    adjectives = [_ADJECTIVES.get(t, t.value) for t in Trait if t in traits - {Trait.INTEGER}]
    sizes = [size for size in symbol.shape or () if size != build.ONE]
    if not sizes and Trait.INTEGER not in traits:
        return Words((" and ".join(adjectives),))
    named = sizes and not any(part.data.startswith("#") for part in build.group(*sizes).symbols)
    if len(sizes) == 2:
        noun = "matrices" if plural else "matrix"
    else:
        noun = "row vector" if sizes and symbol.shape != (sizes[0], build.ONE) else "vector"
        noun = (noun if sizes else "integer") + "s" * plural
    phrase = " ".join([*adjectives, noun])
    if len(sizes) == 2 and named:
        article = "an " if str(sizes[0].data)[0] in "aefhilmnorsxAEFHILMNORSX8" else "a "
        return Words.of(f"{article * (not plural)}{{}} {phrase}", build.relation(r"\times", *sizes))
    words = Words.of(phrase if plural else f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}")
    return words + Words.of(" of length {}", *sizes) if named else words


def _introduced(derivation: Record) -> Iterator[Term]:
    """The symbols that nothing else explains, and one member of each family. An index or a count
    is among them only if the author assumed something of it.
    """
    rows, known = derivation.rows, derivation.assumptions
    symbols, parts = symbols_of(rows), parts_of(rows)
    sums = [part for part in parts if part.op in (Op.SUM, Op.PRODUCT)]
    counters = {s for symbol in symbols for index in symbol.args for s in index.symbols}
    counters |= {s for part in sums for limit in part.args[1:] for s in limit.symbols}
    counters |= {size for symbol in symbols for size in symbol.shape or ()}
    assumed = " ".join(derivation.declarations)
    counters -= {s for s in counters if re.search(rf"\${re.escape(latex(s))}(\$| *[<>])", assumed)}
    solved = {row.left for row in rows if row.is_equation}
    solved |= {name for row in rows for name in row.definitions.supposed}
    families = set()
    for symbol in (symbol for symbol in symbols if not symbol.data.startswith("#")):
        family = (symbol.data, len(symbol.args), symbol.shape, known.stated(symbol))
        defined = symbol not in solved and any(row.definitions.meaning(symbol) for row in rows)
        estimate = any(is_answer_for(symbol, other) for other in symbols)
        is_head = any(part.op is Op.CALL and part.args[0] == symbol for part in parts)
        explained = (
            symbol in counters or defined or estimate or (is_head and symbol.shape is not None)
        )
        if not explained and not (symbol.args and family in families):
            yield symbol
            if any(index.op is Op.SYMBOL for index in symbol.args):
                families.add(family)


def preamble(derivation: Record, bold: bool) -> Words:
    """In `bold` type, that a letter is a vector or a matrix goes without saying."""
    rows, known = derivation.rows, derivation.assumptions
    if not rows:
        return Words()
    groups: dict[Words, list[Term]] = {}
    for symbol in _introduced(derivation):
        description = _description(symbol, known, plural=False)
        if description and not (bold and str(description) in ("a vector", "a matrix")):
            groups.setdefault(description, []).append(symbol)
    clauses: list[Term | Words] = [
        Words.listing(sorted(group, key=plain))
        + (" are " if len(group) > 1 else " is ")
        + _description(group[0], known, len(group) > 1)
        for group in groups.values()
    ]
    parts = parts_of(rows)
    general = rows[0].definitions.indices
    said = [part for fact in derivation.assumed_equations for part in fact.walk()]
    members = [part for part in (*parts, *said, *known.laws) if part.op is Op.SYMBOL]
    members.sort(key=lambda s: (general.issuperset(s.args), all(i.symbols for i in s.args)))
    present = {symbol.data: symbol for symbol in members}
    shapes = {(part.data, part.shape) for part in parts if part.op is Op.SYMBOL}
    relations = [*map(_number_last, known.inequalities), *derivation.assumed_equations]
    relations += [build.relation("∼", *pair) for pair in known.laws.items()]
    stated = [
        relation
        for relation in relations
        if not any(s.data in present and (s.data, s.shape) not in shapes for s in relation.symbols)
    ]
    independent = [
        Words.listing([present[name] for name in sorted(names)]) + " are independent"
        for names in sorted(known.independent, key=sorted)
        if names <= present.keys()
    ]
    independent = [
        Words.of("the ") + words if len(words.parts) == 2 else words for words in independent
    ]
    first = Words.of("Throughout, ") + _joined(clauses) + ". " if clauses else Words()
    if not (stated or independent):
        return first
    return first + "Assume that " + _joined([*stated, *independent]) + "."


def _number_last(relation: Term) -> Term:
    left, right = relation.args
    return relation if left.symbols else build.relation(TURNED[relation.data], right, left)


def _joined(clauses: Sequence[Term | Words]) -> Words:
    if all(isinstance(clause, Term) for clause in clauses):
        return Words.listing(clauses)
    words = Words()
    for place, clause in enumerate(clauses):
        words += "" if not place else ", and " if place == len(clauses) - 1 else ", "
        words += Words.listing([clause])
    return words
