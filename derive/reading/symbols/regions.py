"""Fix the shapes of a page's symbols and what is assumed of them, part by part."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions
from derive.reading.notation.arrays import COLUMN, MATRIX, SCALAR
from derive.reading.notation.names import sizes_in
from derive.reading.notation.runs import Run
from derive.reading.notation.spelling import BOLD, is_capital, letter_in, letter_of
from derive.reading.prose import lexicon
from derive.reading.prose.declarations import Declaration
from derive.reading.symbols import statements
from derive.reading.symbols.dependence import dependences
from derive.reading.symbols.dimensions import Dimensions
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.inference import Kinds, infer
from derive.reading.symbols.kinds import Key, key_of, kind_of_shape
from derive.reading.symbols.knowledge import SQUARE_TRAITS, Knowledge, conventional, is_off_diagonal
from derive.reading.symbols.randomness import plain_name, random_names
from derive.reading.symbols.shape_clues import Passage
from derive.reading.symbols.shaping import Shaper
from derive.reading.symbols.statements import SymbolFact
from derive.text.latex.errors import Unreadable

_FIRST_LOCAL_SIZE = 10**6  # past the numbers of a page's own unnamed sizes
_SAME_SHAPE = frozenset({"=", ":=", "=:", r"\equiv", r"\approx", r"\propto", r"\sim", r"\gets"})

# A declaration, its symbol, the kinds that it allows and the sizes that it gives.
Sized = tuple[Declaration, Term, int, list[Term]]


@dataclass
class Region:
    """The runs from `first` on, in which each symbol keeps one shape."""

    first: int
    shaper: Shaper
    knowledge: Knowledge
    symbols: list[Term]
    facts: list[SymbolFact]


def regions_of(
    reading: DraftedPage, stated: list[SymbolFact], known: Iterable[Term] = ()
) -> list[Region]:
    """`known` are symbols whose shapes are fixed from outside."""
    shapes = {
        key_of(symbol)._replace(name=font + key_of(symbol).name): build.dimensions(symbol)
        for symbol in known
        for font in ("", BOLD)
    }
    forced = {key: kind_of_shape(*shape) for key, shape in shapes.items()}
    sized = [(d, draft, *_shape(reading, d, draft)) for d, draft in _with_time(reading)]
    forced |= {
        key_of(draft): kind
        for d, draft, kind, _ in sized
        if d.forced and kind and draft.op is not Op.IDENTITY
    }
    passages = _passages(reading, [entry for entry in sized if entry[2]])
    passages[0].rows += [
        (fact.subject, fact.law) for fact in stated if fact.law and fact.span and fact.forced
    ]
    numbers = count(1)
    readings = infer(passages, forced, reading.usage)
    ends = [*(kinds.first for kinds in readings[1:]), statements.FOR_EVER]
    hidden = frozenset(dependences(reading))
    regions: list[Region] = []
    for kinds, end in zip(readings, ends, strict=True):
        if known:
            _keep_to_page(kinds, shapes)
        symbols = [term for term in kinds.terms if term.op is Op.SYMBOL]
        own = [*_conventions(reading, kinds, symbols), *stated]
        dimensions = Dimensions(kinds, numbers)
        shaper = Shaper(kinds, dimensions)
        for key, shape in shapes.items():
            dimensions.declare(key, shape)
        earlier = [entry for entry in sized if entry[0].forced or entry[0].sentence.first < end]
        _measure(reading, shaper, earlier, own)
        if regions:
            dimensions.inherit(regions[-1].shaper.dimensions)
        own += _randomness(reading, kinds, symbols, stated)
        knowledge = Knowledge(own, shaper, symbols, kinds.first, hidden)
        regions.append(Region(kinds.first, shaper, knowledge, symbols, own))
    return regions


def _with_time(reading: DraftedPage) -> Iterator[tuple[Declaration, Term]]:
    """The declarations. One that makes A a matrix makes `A(t)` one too."""
    for declaration, draft in reading.declared:
        yield declaration, draft
        if draft.op is Op.SYMBOL and declaration.description.kind > 1:
            arguments = reading.usage.arguments.get(draft.data, ())
            if set(map(letter_of, arguments)) == {"t"}:
                yield declaration, build.call(draft, build.symbol("t"))


def local_shaper(reading: DraftedPage, run: Run, page: Kinds) -> Shaper:
    """The shapes that one run has by itself, but for the kinds that the page states."""
    passage = Passage(run.position, rows=list(rows_of(reading, run)))
    used = {key_of(s) for row in passage.rows for draft in row for s in draft.symbols}
    passage.declared = [(key, page.kinds[key]) for key in sorted(used & page.stated, key=repr)]
    (kinds,) = infer([passage], {}, reading.usage)
    dimensions = Dimensions(kinds, count(_FIRST_LOCAL_SIZE))
    for row in kinds.rows:
        dimensions.row(row)
    dimensions.finish(None, None)
    return Shaper(kinds, dimensions)


def _keep_to_page(kinds: Kinds, shapes: dict[Key, tuple[Term, Term]]) -> None:
    """Forget the spellings of known symbols that the formula does not use."""
    used = {key_of(term) for term in kinds.terms if term.op in (Op.SYMBOL, Op.CALL)}
    used |= {key.generic for key in used} | {Key(key.name, ()) for key in used}
    for key in shapes.keys() - used:
        kinds.kinds.pop(key, None)


def _shape(reading: DraftedPage, declaration: Declaration, draft: Term) -> tuple[int, list[Term]]:
    """The kinds that a declaration allows, or 0, and the sizes that it gives."""
    description = declaration.description
    sizes: list[Term] = []
    try:
        for size in description.sizes:
            sizes += (
                [build.number(size)] if isinstance(size, int) else sizes_in(reading.drafter, size)
            )
    except Unreadable:
        sizes = []
    plain = (Op.SYMBOL, Op.NUMBER, Op.ADD, Op.MULTIPLY)
    if not all(part.op in plain for size in sizes for part in size.walk()) or build.ZERO in sizes:
        sizes = []
    kind = description.kind
    if len(sizes) == 2:
        kind = kind_of_shape(*sizes)
    elif not kind and "gradient" in description.roles and reading.usage.says("hessian"):
        kind = COLUMN
    elif not kind and draft.op is Op.SYMBOL and Trait.POSITIVE not in description.traits:
        matrix_only = description.traits & SQUARE_TRAITS - {Trait.INVERTIBLE}
        if (
            matrix_only
            and is_capital(letter_in(draft.data))
            and "function" not in description.roles
        ):
            kind = MATRIX
    if (
        draft.op is not Op.IDENTITY
        and kind == SCALAR
        and draft.data
        and draft.data.startswith(BOLD)
    ):
        kind = 0
    return kind, sizes


def rows_of(reading: DraftedPage, run: Run) -> Iterator[tuple[Term, ...]]:
    """The sides of a run, in pairs where the sign between them needs one shape."""
    drafts = reading.drafts(run)
    paired = set()
    for at, sign in enumerate(run.signs):
        left, right = drafts[at : at + 2]
        if (
            left
            and right
            and sign.token.text in _SAME_SHAPE
            and Op.TUPLE not in (left.op, right.op)
        ):
            paired |= {at, at + 1}
            yield left, right
        elif sign.token.text in (r"\in", r"\notin", r"\to"):
            paired.add(at + 1)
    yield from ((draft,) for at, draft in enumerate(drafts) if draft and at not in paired)


def _passages(reading: DraftedPage, declared: Sequence[Sized]) -> list[Passage]:
    turns = {0: False}
    for sentence, words in reading.contexts.words.items():
        if (turning := bool(lexicon.CHANGES_DIMENSION.search(words))) or sentence.level:
            turns[sentence.first] = turning or turns.get(sentence.first, False)
    latest: dict[Key, int] = {}
    declared = [entry for entry in declared if entry[1].op is not Op.IDENTITY]
    lengths: dict[Key, list[Term]] = {}
    resized = set()
    for declaration, draft, kind, sizes in declared:
        key, start = key_of(draft), declaration.sentence.first
        if latest.get(key, kind) != kind:
            turns[start] = True
        latest[key] = kind
        if sizes := [size for size in sizes if size != build.ONE]:
            if lengths.get(key, sizes) != sizes and start:
                turns.setdefault(start, False)
                resized.add(start)
            lengths[key] = sizes
    starts = sorted(turns)
    passages = [Passage(start, turns[start], start in resized) for start in starts]
    for declaration, draft, kind, _ in declared:
        passage = passages[bisect_right(starts, declaration.sentence.first) - 1]
        passage.declared.append((key_of(draft), kind))
    for run in reading.text.runs:
        passages[bisect_right(starts, run.position) - 1].rows += rows_of(reading, run)
    symbolic = any(size.symbols for sizes in lengths.values() for size in sizes)
    written = [any(term.has(Op.MATRIX) for row in p.rows for term in row) for p in passages]
    for passage, now, before in zip(passages[1:], written[1:], written, strict=False):
        passage.resizes |= symbolic and now != before  # a worked example in a fixed dimension
    entries: dict[Term, int] = {}
    for passage in passages:
        own = list(_written_out(passage))
        first = dict(reversed(own))
        passage.resizes |= any(entries.get(name, size) != size for name, size in first.items())
        entries.update(own)
    return passages


def _written_out(passage: Passage) -> Iterator[tuple[Term, int]]:
    """Each name that is set to a table or a list of numbers, and how many entries that has."""
    for name, *values in passage.rows:
        for value in values if name.op is Op.SYMBOL else ():
            table = value.args[0] if value.op is Op.TRANSPOSE else value
            if table.op in (Op.MATRIX, Op.TUPLE) and not table.symbols:
                yield name, len(table.args)


def _measure(
    reading: DraftedPage,
    shaper: Shaper,
    declared: Sequence[Sized],
    stated: Sequence[SymbolFact],
) -> None:
    dimensions, identity = shaper.dimensions, None
    first = shaper.reading.first
    for declaration, draft, _, sizes in sorted(
        declared, key=lambda entry: (not entry[0].forced, -entry[0].sentence.first)
    ):
        roles = declaration.description.roles
        if draft.op is Op.IDENTITY:
            identity = sizes[0] if sizes and not draft.args else identity
            continue
        current = declaration.forced or declaration.sentence.first >= first
        dimensions.declare(key_of(draft), sizes, firmly=current and "listed" not in roles)
        shaper.declared_sizes.update(sizes if current else ())
        if "square" in roles:
            dimensions.square(key_of(draft))
    for fact in stated:
        if (
            fact.traits & SQUARE_TRAITS
            and not is_off_diagonal(_head(fact.subject))
            and fact.subject.op is not Op.IDENTITY
        ):
            dimensions.square(key_of(fact.subject))
    for row in shaper.reading.rows:
        dimensions.row(row)
    dimensions.finish(identity, reading.dimension)


def _head(draft: Term) -> Term:
    return (
        draft.args[0]
        if draft.op is Op.CALL
        else draft
        if draft.op is Op.SYMBOL
        else build.symbol("I")
    )


def _conventions(reading: DraftedPage, kinds: Kinds, symbols: list[Term]) -> Iterator[SymbolFact]:
    usage = reading.usage
    yield from conventional([s for s in symbols if _suits(s, kinds)])
    densities: dict[Term, int] = defaultdict(int)
    for term in kinds.terms:
        if term.op is Op.FUNCTION and term.data == "log" and _is_sigma(term.args[0]):
            yield SymbolFact(term.args[0], traits=conventions.POSITIVE)  # σ_{kj}, as in naive Bayes
        if term.op is Op.DISTRIBUTION:
            yield from statements.parameter_facts(term)
        elif term.op is Op.CALL and letter_in(term.args[0].data) in conventions.PROBABILITIES:
            yield SymbolFact(term, traits=conventions.POSITIVE)
        elif term.op in (Op.DETERMINANT, Op.POWER) and term.args[0].op is Op.SYMBOL:
            densities[term.args[0]] |= (
                1 if term.op is Op.DETERMINANT else 2 * (term.args[1] == build.MINUS_ONE)
            )
    if usage.says("gaussian|normal|covariance|discriminant"):
        # A matrix with both its determinant and its inverse on such a page is a covariance.
        others = _other_matrices(reading, kinds)
        for symbol, seen in densities.items():
            if seen == 3 and symbol.data not in others:
                yield SymbolFact(symbol, traits=conventions.DEFINITE)
    for symbol in symbols:
        if not symbol.args and symbol.data in usage.indices:
            yield SymbolFact(symbol, traits=frozenset({Trait.INTEGER}))
        elif symbol.data in usage.counts or (
            symbol.data.partition("_")[0] in ("n", "N")
            and (usage.says("sample|observation") or symbol.data[0] in usage.counts)
        ):
            yield SymbolFact(symbol, traits=conventions.COUNT)
    for term in (term for term in kinds.terms if term.op in (Op.SUM, Op.PRODUCT)):
        if len(term.args) == 4 and term.args[3].op is Op.SYMBOL and term.args[3].args:
            yield SymbolFact(term.args[3], traits=conventions.COUNT)


def _other_matrices(reading: DraftedPage, kinds: Kinds) -> set[str]:
    """Those that are plainly no covariances: called something else, or the L of `L Lᵀ`."""
    names = {
        draft.data
        for declaration, draft in reading.declared
        if declaration.description.traits & {Trait.INVERTIBLE, Trait.ORTHONORMAL}
        or "square" in declaration.description.roles
        if "spread" not in declaration.description.roles
    }
    for term in kinds.terms:
        if term.op is Op.MULTIPLY and term.has(Op.TRANSPOSE):
            turned = {factor.args[0] for factor in term.args if factor.op is Op.TRANSPOSE}
            names |= {factor.data for factor in turned.intersection(term.args)}
    return names


def _is_sigma(term: Term) -> bool:
    return term.op is Op.SYMBOL and letter_in(term.data) == r"\sigma"


def _suits(symbol: Term, kinds: Kinds) -> bool:
    """σ is positive if it is a scalar; Σ is positive definite, or positive, whatever it is."""
    return (
        kinds.kinds.get(key_of(symbol)) != MATRIX
        or letter_in(symbol.data) in conventions.MATRIX_TRAITS
    )


def _randomness(
    reading: DraftedPage, kinds: Kinds, symbols: list[Term], stated: list[SymbolFact]
) -> Iterator[SymbolFact]:
    said = {
        plain_name(_head(f.subject)) for f in stated if Trait.RANDOM in f.traits or f.independent
    }
    said |= {name.removeprefix(BOLD) for name in reading.usage.averaged}
    constant = {
        plain_name(_head(draft))
        for d, draft in reading.declared
        if "constant" in d.description.roles
    }
    constant |= reading.usage.indices | reading.usage.counts
    arrays = {key.name.removeprefix(BOLD) for key, kind in kinds.kinds.items() if kind == MATRIX}
    random = random_names(kinds.rows, said, constant, arrays)
    heads = [build.symbol(key.name) for key in kinds.kinds if key.called]
    for symbol in (*symbols, *heads):
        if plain_name(symbol) in random:
            yield SymbolFact(symbol, traits=frozenset({Trait.RANDOM}))
