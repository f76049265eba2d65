"""Which kinds of array a draft can be, as constraints between sets of kinds.

Each operation is a table of (left, right, result), and a
`Solver` narrows the symbols' sets until every accepted constraint can hold.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce
from typing import NamedTuple

from derive.maths.algebra import build
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.reading.notation import drafts
from derive.reading.notation.arrays import ANY, COLUMN, MATRIX, ROW, SCALAR
from derive.reading.notation.spelling import BOLD

_KINDS = {"s": SCALAR, "c": COLUMN, "r": ROW, "m": MATRIX}
_TIMES = "sss scc srr smm csc rsr msm rcs rmr mcc mmm crm"
_TABLES = {
    "same": "sss ccc rrr mmm",
    "times": _TIMES,
    "dot": _TIMES + " ccs",
    "over": "sss csc rsr msm",
    "power": "sss msm",
    "scalars": "sss",
    "transpose": "sss csr rsc msm",
    "square": "sss mss",
    "inner": "sss ccs rrs mms",
    "diagonal": "csm rsm msc",
    "stacked": "ssc csc rsc msc",
    "derivative": "sss scc scr smm csc rsr msm ccm rcm",
    "covariance": "sss ccm csc scr",
    "spread": "sss cmc rmr",
    "kronecker": "sss scc srr smm csc rsr msm ccc rrr crm rcm mmm mcm mrm cmm rmm",
    "beside": "ssr srr rsr rrr ccm cmm mcm mmm",
    "above": "ssc scc csc ccc rrm rmm mrm mmm",
    "cross": "ccc rrr scc csc sss",
    "rows": "ssc rsm",
    "columns": "ssr csm",
    "left": " ".join(a + b + a for a in _KINDS for b in _KINDS),
    "scalar": " ".join(a + b + "s" for a in _KINDS for b in _KINDS),
}
_FOLDS = {Op.ADD: "same", Op.HADAMARD: "same", Op.KRONECKER: "kronecker", Op.DIVIDE: "over"}
_UNARY = {Op.TRANSPOSE: "transpose", Op.DIAGONAL: "diagonal", Op.VECTORISE: "stacked"}


class Key(NamedTuple):
    """Symbols with one key have one shape. `pattern` has None for each index that is a letter."""

    name: str
    pattern: tuple[int | None, ...]
    called: bool = False

    @property
    def generic(self) -> Key:
        return Key(self.name, (None,) * len(self.pattern), self.called)

    @property
    def bold(self) -> Key:
        return Key(BOLD + self.name, self.pattern, self.called)


def kind_of_shape(rows: Term, columns: Term) -> int:
    return [[MATRIX, COLUMN], [ROW, SCALAR]][rows == build.ONE][columns == build.ONE]


@lru_cache(maxsize=8192)
def key_of(term: Term) -> Key:
    """The key of a symbol, or of the function in a call."""
    symbol = term.args[0] if term.op is Op.CALL else term
    pattern = tuple(int(i.data) if i.op is Op.NUMBER else None for i in symbol.args)
    return Key(symbol.data, pattern, term.op is Op.CALL)


@cache
def _narrowed(table: str, left: int, right: int, result: int) -> tuple[int, int, int]:
    """What is left of each set, given the other two."""
    kept = 0, 0, 0
    for row in _TABLES[table].split():
        a, b, c = (_KINDS[letter] for letter in row)
        if a & left and b & right and c & result:
            kept = kept[0] | a, kept[1] | b, kept[2] | c
    return kept


class Constraint:
    """Some drafts have one kind, among those `allowed`. It is held as a list of steps, each a key,
    a fixed set, or a table with the positions of two earlier steps.
    """

    def __init__(self, terms: Sequence[Term], allowed: int = ANY) -> None:
        self.steps: list[Key | int | tuple[str, int, int]] = [SCALAR]
        self._places: dict[Term, int] = {}
        self.root = self._fold("same", terms)
        self.allowed = allowed
        self.keys = list(dict.fromkeys(step for step in self.steps if isinstance(step, Key)))

    def _add(self, step: Key | int | tuple[str, int, int]) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def _fold(self, table: str, terms: Sequence[Term]) -> int:
        return self._joined(table, [self._place(term) for term in terms])

    def _joined(self, table: str, places: Sequence[int]) -> int:
        return reduce(lambda left, right: self._add((table, left, right)), places)

    def _place(self, term: Term) -> int:
        if term.op is Op.NUMBER or term.op is Op.CONSTANT:
            return self._add(ANY) if term in (build.ZERO, build.UNNAMED_CONSTANT) else 0
        if term not in self._places:
            self._places[term] = self._compile(term)
        return self._places[term]

    def _beside(self, place: int, others: Sequence[Term]) -> int:
        """The kind at `place`, with the others free but each sound in itself."""
        return self._joined("left", [place, *(self._place(term) for term in others)])

    def _compile(self, term: Term) -> int:
        op, args = term.op, term.args
        if op is Op.SYMBOL:
            return self._add(key_of(term))
        if op is Op.CALL:
            return self._beside(self._add(key_of(term)), args[1:])
        if op is Op.MULTIPLY:
            return self._fold("dot" if term.data == drafts.DOT else "times", args)
        if op is Op.HADAMARD and term.data == drafts.CROSS:
            return self._fold("cross", args)
        if op is Op.STACK:
            return self._add(("columns" if term.data else "rows", self._place(args[0]), 0))
        if op is Op.FUNCTION and term.data == drafts.SOFTMAX:
            return self._add(("same", self._place(args[0]), self._add(COLUMN | ROW)))
        if op is Op.FUNCTION and (term.data == "conjugate" or drafts.looks_like_an_array(term)):
            return self._place(args[0])
        if op is Op.ADD and term.has(Op.HADAMARD):
            return self._fold("same", [each for each in args if each.op is not Op.NUMBER])
        if op in _FOLDS:
            return self._fold(_FOLDS[op], args)
        if op is Op.POWER:
            return self._fold("power", args)
        if op in _UNARY:
            return self._add((_UNARY[op], self._place(args[0]), 0))
        if op is Op.FUNCTION:
            return self._joined("scalars", [0, *map(self._place, args)])
        if op is Op.TRACE and term.data == drafts.INNER:
            return self._fold("inner", args)
        if op in (Op.TRACE, Op.DETERMINANT) and term.data is None:
            return self._add(("square", self._place(args[0]), 0))
        if op in BINDERS:
            return self._binder(term)
        return self._rarer(term)

    def _binder(self, term: Term) -> int:
        body, variable, *limits = term.args
        if term.data in ("argmax", "argmin"):
            return self._beside(self._place(variable), [body])
        place = self._beside(self._place(body), [variable])
        if term.op is Op.AT:
            return self._add(("left", place, self._fold("same", [variable, *limits])))
        if len(limits) == 2 and term.op is not Op.INTEGRAL:
            return self._joined("over", [place, *map(self._place, (variable, *limits))])
        return place

    def _rarer(self, term: Term) -> int:
        op, args = term.op, term.args
        if op is Op.IDENTITY or op is Op.FILLED:
            return self._add(MATRIX if op is Op.IDENTITY or len(args) == 2 else COLUMN)
        if op is Op.DERIVATIVE:
            return self._fold("scalars" if term.data else "derivative", args)
        if op is Op.EXPECTATION:
            return self._beside(self._place(args[0]), args[1:])
        if op is Op.COVARIANCE:
            return self._beside(self._fold("covariance", args[:2]), args[2:])
        if op is Op.CASES:
            return self._beside(self._fold("same", args[::2]), args[1::2])
        if op is Op.MATRIX:
            width = term.data[1]
            rows = [self._fold("beside", args[n : n + width]) for n in range(0, len(args), width)]
            return self._joined("above", rows)
        if op is Op.DISTRIBUTION and term.data == "normal":
            return self._fold("spread", args)
        if op is Op.DISTRIBUTION:
            return self._beside(self._add(ANY), args)
        if op is Op.DENSITY:
            return self._add(("scalar", self._fold("same", args), 0))
        return self._beside(0, args)

    def revise(self, domains: dict[Key, int]) -> dict[Key, int] | None:
        """The sets that it narrows, or None if it cannot hold."""
        masks: list[int] = []
        for step in self.steps:
            if isinstance(step, Key):
                masks.append(domains[step])
            elif isinstance(step, int):
                masks.append(step)
            else:
                masks.append(_narrowed(step[0], masks[step[1]], masks[step[2]], ANY)[2])
        masks[self.root] &= self.allowed
        changes: dict[Key, int] = {}
        for place in range(len(masks) - 1, -1, -1):
            step, mask = self.steps[place], masks[place]
            if isinstance(step, Key):
                mask &= changes.get(step, ANY)
                if mask != domains[step]:
                    changes[step] = mask
            elif not isinstance(step, int):
                table, left, right = step
                masks[left], kept, _ = _narrowed(table, masks[left], masks[right], mask)
                masks[right] &= kept
            if not mask:
                return None
        return changes


class Solver:
    """Takes constraints one at a time, and refuses any that contradicts the earlier ones."""

    def __init__(self, initial: Callable[[Key], int]) -> None:
        self.domains: dict[Key, int] = {}
        self._initial = initial
        self._watchers: dict[Key, list[Constraint]] = defaultdict(list)

    def domain(self, key: Key) -> int:
        if key not in self.domains:
            self.domains[key] = self._initial(key)
        return self.domains[key]

    def accept(self, constraint: Constraint) -> bool:
        undecided = [key for key in constraint.keys if self.domain(key).bit_count() > 1]
        for key in undecided:
            self._watchers[key].append(constraint)
        if self._propagate(constraint.revise(self.domains)):
            return True
        for key in undecided:
            self._watchers[key].pop()
        return False

    def restrict(self, key: Key, allowed: int) -> bool:
        domain = self.domain(key)
        if domain & allowed in (0, domain):
            return bool(domain & allowed)
        return self._propagate({key: domain & allowed})

    def _propagate(self, changes: dict[Key, int] | None) -> bool:
        before: dict[Key, int] = {}
        pending: dict[Constraint, None] = {}
        while changes is not None:
            for key, mask in changes.items():
                before.setdefault(key, self.domains[key])
                self.domains[key] = mask
                pending.update(dict.fromkeys(self._watchers[key]))
            if not pending:
                return True
            changes = pending.popitem()[0].revise(self.domains)
        self.domains.update(before)
        return False
