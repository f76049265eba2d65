"""Decide for each symbol whether it is a scalar, a vector or a matrix.

Evidence is taken strongest first: declarations, then marks such as bold type and transposes, then
whole rows, then likeness to other symbols, and last convention. What contradicts earlier evidence
is set aside, so a wrong row cannot change the reading of the others.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions
from derive.reading.notation.arrays import ANY, ARRAY, COLUMN, MATRIX, ROW, SCALAR
from derive.reading.notation.spelling import BOLD, is_capital, letter_in
from derive.reading.notation.usage import Usage
from derive.reading.symbols.kinds import Constraint, Key, Solver, key_of
from derive.reading.symbols.shape_clues import Clues, Passage

MOST_PARTS = 30
_SAYS_ROWS = r"(?<!not )\brow[- ]vector(s| convention)|(vectors|points|samples) (are|as) rows"


@dataclass
class Kinds:
    """The reading of the runs from `first` on. `stated` kinds are `declared` or shown by bold type,
    `certain` ones stated or seen repeatedly, and `guessed` ones come from convention alone.
    `twins` are pairs that have one size if one kind.
    """

    first: int
    rows: list[tuple[Term, ...]]
    terms: list[Term]
    kinds: dict[Key, int]
    stated: set[Key]
    declared: set[Key]
    certain: set[Key]
    guessed: set[Key]
    twins: list[tuple[Key, Key]]


def infer(passages: Sequence[Passage], forced: dict[Key, int], usage: Usage) -> list[Kinds]:
    """One reading for the page, or one for each part where its letters change their shapes."""
    best = _best(Clues(passages, (), forced, usage))
    if len(passages) == 1 or not (best.refused or any(p.resizes for p in passages)):
        return [best.finish()]
    readings: list[Kinds] = []
    carried: list[tuple[Key, int]] = []
    for part in _parts(passages, forced, usage):
        if part[0].turns:
            carried = [(key, kind) for key, kind in carried if is_capital(letter_in(key.name))]
        readings.append(_best(Clues(part, carried, forced, usage)).finish())
        arrays = [(key, kind) for key, kind in readings[-1].kinds.items() if kind != SCALAR]
        carried = list(dict(carried + arrays + [pair for p in part for pair in p.declared]).items())
    return readings


def _parts(
    passages: Sequence[Passage], forced: dict[Key, int], usage: Usage
) -> Iterator[list[Passage]]:
    part: list[Passage] = []
    current: _Attempt | None = None
    parts = 1
    for passage in passages:
        if parts == MOST_PARTS:
            part.append(passage)
            continue
        clues = Clues([passage], (), forced, usage)
        if current is None:
            current = _Attempt(clues)
        else:
            had_arrays = any(not domain & SCALAR for domain in current.solver.domains.values())
            refused = current.take(clues)
            fresh = _Attempt(clues) if refused or passage.resizes else current
            gain = refused - len(fresh.refused) if refused else 0
            if passage.resizes or gain >= (1 if passage.turns or not had_arrays else 2):
                yield part
                part, current, parts = [], fresh, parts + 1
        part.append(passage)
    yield part


def _best(clues: Clues) -> _Attempt:
    """If rows are refused, perhaps they are right and an earlier one is wrong, or the page's
    vectors are rows.
    """
    best = _Attempt(clues)
    if best.refused:
        retried = _Attempt(clues, early=best.refused)
        best = retried if len(retried.refused) < len(best.refused) else best
    if len(best.refused) > 1 or (best.refused and clues.usage.says(_SAYS_ROWS)):
        sideways = _Attempt(clues, vector=ROW)
        best = sideways if 2 * len(sideways.refused) < len(best.refused) else best
    return best


class _Attempt:
    def __init__(self, clues: Clues, early: Sequence[object] = (), vector: int = COLUMN) -> None:
        self.clues, self.vector = clues, vector
        self.stated = {key for key, _ in clues.declared} | set(clues.forced)
        self.solver = Solver(self._initial)
        self.refused: list[object] = []
        self.support: Counter[Key] = Counter()
        self.take(clues, early)

    def _initial(self, key: Key) -> int:
        letter = letter_in(key.name)
        if key in self.stated or key.generic in self.stated or key.called or r"\bullet" in key.name:
            return ANY
        if self._is_plain_among_bold(key):
            return SCALAR
        if is_capital(letter) or letter.startswith((r"\math", r"\text")):
            return SCALAR | self.vector | MATRIX
        return SCALAR | self.vector

    def _is_plain_among_bold(self, key: Key) -> bool:
        """Where matrices are set in bold, a Latin letter that is never bold or transposed."""
        clues = self.clues
        is_latin = len(letter_in(key.name)) == 1 and not key.name.startswith(BOLD)
        unmarked = not clues.marked_alone[key] and letter_in(key.name) not in clues.bold_letters
        return clues.sets_matrices_in_bold and is_latin and unmarked

    def take(self, clues: Clues, early: Sequence[object] = ()) -> int:
        """Add the clues, and count how many of them were refused."""
        solver, before = self.solver, len(self.refused)
        self.stated.update(key for key, _ in clues.declared)
        for key, kind in clues.forced.items():
            solver.restrict(key, kind)
        self.refused += [
            key
            for key, kind in clues.declared
            if not solver.restrict(key, kind | self.vector * (kind == COLUMN))
            and key not in clues.forced
        ]
        for key in clues.uses:
            if (
                key.generic != key
                and key.generic in self.stated
                and key not in self.stated
                and 0 not in key.pattern[1:]
            ):
                solver.restrict(key, solver.domain(key.generic))
            if key.name.startswith(BOLD):
                solver.restrict(key, ARRAY if is_capital(letter_in(key.name)) else COLUMN | ROW)
        for key, kind in clues.firm.items():
            if not clues.marked[key]:
                solver.restrict(key, kind)
        self._take_hints(clues, compound=False)
        for key, kind in clues.likely.items():
            solver.restrict(key, kind)
        first = set(early)
        self._take_rows([row for row in clues.rows if row in first])
        self._take_hints(clues, compound=True, counted=bool(early))
        self._take_rows([row for row in clues.rows if row not in first])
        return len(self.refused) - before

    def _take_hints(self, clues: Clues, *, compound: bool, counted: bool = True) -> None:
        for term, count in clues.hints.items():
            if (
                (term.op is not Op.SYMBOL) == compound
                and not self.solver.accept(Constraint([term], ARRAY))
                and counted
            ):
                self.refused += [term] * count

    def _take_rows(self, rows: Sequence[Constraint]) -> None:
        for row in rows:
            if self.solver.accept(row):
                self.support.update(row.keys if len(row.keys) > 1 else ())
            else:
                self.refused.append(row)

    def finish(self) -> Kinds:
        clues, solver = self.clues, self.solver
        for row in clues.drafts if self.refused else ():
            for term in row if len(row) > 1 else ():
                solver.accept(Constraint([term]))
        for key, kind in clues.carried:
            if key in clues.uses or key.generic in clues.uses or not key.pattern:
                solver.restrict(key, kind)
        keys = list(dict.fromkeys([*clues.uses, *solver.domains]))
        twins = [] if clues.plain else list(self._twins(keys))
        for pair in twins:
            solver.accept(Constraint([_sample(key) for key in pair]))
        for key, calls in clues.arguments.items():
            for call in calls[1:] if key.name in clues.usage.defined and not clues.plain else ():
                for pair_of_arguments in zip(calls[0].args[1:], call.args[1:], strict=False):
                    solver.accept(Constraint(pair_of_arguments))
        guessed = self._choose(keys)
        stated = {key for key in keys if key in self.stated or key.name.startswith(BOLD)}
        stated -= {key for key in self.refused if isinstance(key, Key)}
        certain = (stated | {key for key in keys if self.support[key] > 1}) - guessed
        kinds = {key: solver.domain(key) for key in keys}
        return Kinds(
            clues.first,
            clues.drafts,
            list(clues.terms),
            kinds,
            stated,
            stated & self.stated,
            certain,
            guessed,
            twins,
        )

    def _twins(self, keys: list[Key]) -> Iterator[tuple[Key, Key]]:
        """Members of one family, an estimate and its parameter, and a bold letter typed plain."""
        uses = self.clues.uses
        families: dict[Key, Key] = {key: key for key in keys if key == key.generic}
        for key in keys:
            if key.generic != key and 0 not in key.pattern[1:]:
                elder = families.setdefault(key.generic, key)
                if elder != key and (0 not in key.pattern or 0 not in elder.pattern):
                    yield key, elder
            bold = key.bold
            if uses[key] < uses[bold] and key not in self.clues.together:
                yield key, bold
            plain = BOLD * key.name.startswith(BOLD) + letter_in(key.name)
            if (
                plain != key.name
                and not key.called
                and (r"\hat" in key.name or "*" in key.name)
                and (parameter := key._replace(name=plain)) in uses
            ):
                yield key, parameter

    def _follows_matrix(self, key: Key) -> bool:
        """Scalars are written first, so a small letter after a matrix is a vector."""
        before = self.clues.preceding.get(key, ())
        return not is_capital(letter_in(key.name)) and any(
            self.solver.domain(k) == MATRIX for k in before
        )

    def _multiplied(self) -> set[Key]:
        """The symbols in products that would depend on their order if capitals were matrices."""
        found: set[Key] = set()
        for product in self.clues.products:
            factors = [
                [
                    key
                    for key in map(key_of, factor.symbols)
                    if is_capital(letter_in(key.name))
                    or not self.solver.domains.get(key, SCALAR) & SCALAR
                ]
                for factor in product.args
                if not factor.has(Op.PROBABILITY, Op.CALL)
            ]
            if sum(map(bool, factors)) > 1:
                found.update(*factors)
        return found

    def _choose(self, keys: list[Key]) -> set[Key]:
        """Settle what is still open, and return the keys made arrays by convention alone."""
        solver, usage = self.solver, self.clues.usage
        matrices = not self.clues.plain and (
            usage.says("matri[xc]")
            or usage.signs["inverted product"] > 0
            or MATRIX in solver.domains.values()
        )
        scalars = {key for key in keys if solver.domain(key) & SCALAR}
        # Where matrices are set in bold, a plain capital is not one.
        bold = any(k.name.startswith(BOLD) and is_capital(letter_in(k.name)) for k in keys)
        multiplied = self._multiplied() if matrices and not bold else set()
        for key in sorted(keys, key=_turn):
            letter = letter_in(key.name)
            if letter not in conventions.COEFFICIENT_LETTERS and self._follows_matrix(key):
                solver.restrict(key, COLUMN)
            order = [SCALAR, COLUMN, ROW, MATRIX]
            if r"_{\circ \bullet" in key.name:
                order = [SCALAR, ROW, COLUMN, MATRIX]
            elif letter in conventions.MATRIX_LETTERS and matrices and key.pattern != (None, None):
                order.reverse()
            elif is_capital(letter) and letter in "XYZ" and usage.says("random v"):
                order = [SCALAR, COLUMN, MATRIX, ROW]
            elif is_capital(letter):
                usual = key in multiplied and not key.called and key.pattern != (None, None)
                usual &= letter not in usage.counts and letter != "N"
                order = [MATRIX, SCALAR, COLUMN, ROW] if usual else [SCALAR, MATRIX, COLUMN, ROW]
            if not any(solver.restrict(key, kind) for kind in order):
                solver.domains[key] = next(kind for kind in order if kind & solver.domain(key))
        return {key for key in scalars if solver.domain(key) != SCALAR}


def _turn(key: Key) -> int:
    letter = letter_in(key.name)
    if is_capital(letter) and not key.called:
        return 0
    if letter in conventions.COEFFICIENT_LETTERS:
        return 1
    return 3 if letter in conventions.VECTOR_LETTERS else 2


def _sample(key: Key) -> Term:
    indices = (build.symbol("i") if n is None else build.number(n) for n in key.pattern)
    symbol = build.symbol(key.name, *indices)
    return build.call(symbol) if key.called else symbol
