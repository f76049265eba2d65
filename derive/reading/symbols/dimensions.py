"""Find the sizes of vectors and matrices, making two equal only where the page forces it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from derive.maths.algebra import build
from derive.maths.algebra.build import ONE
from derive.maths.algebra.terms import BINDERS, Op, Shape, Term
from derive.reading.notation import conventions, drafts
from derive.reading.notation.arrays import COLUMN, MATRIX, ROW, SCALAR
from derive.reading.notation.spelling import BOLD, is_capital, letter_in
from derive.reading.symbols.inference import Kinds
from derive.reading.symbols.kinds import Key, key_of
from derive.reading.symbols.normalisers import dimension_letters

_SCALAR: Shape = (ONE, ONE)
_DEEPEST_SIZE = 6


def is_anonymous(size: Term) -> bool:
    return size.op is Op.SYMBOL and size.data.startswith("#")


class Dimensions:
    """Sizes are terms, merged by union and find. One that the page names is never renamed."""

    def __init__(self, reading: Kinds, numbers: Iterator[int]) -> None:
        self.kinds = reading.kinds
        self._reading = reading
        self._numbers = numbers
        self._parent: dict[Term, Term] = {}
        self._shapes: dict[Hashable, Shape] = {}
        self._seen: dict[Term, Shape] = {}
        self._suggested: list[tuple[Term, Term]] = []
        self._gradients: list[tuple[Shape, Shape]] = []
        self._from_zero = {
            (key.name, len(key.pattern))
            for key, kind in self.kinds.items()
            if kind == SCALAR and 0 in key.pattern
        }

    def kind(self, key: Key) -> int:
        return self.kinds.get(key) or self.kinds.get(key.generic, SCALAR)

    def whole(self, key: Key) -> Key | None:
        """The vector or matrix that a scalar such as `x_i` is an entry of."""
        rank = len(key.pattern)
        if key.called or rank not in (1, 2) or self.kind(key) != SCALAR:
            return None
        if (key.name, rank) in self._from_zero:
            return None
        names = [key.name, key.name.upper()] if rank == 2 and len(key.name) == 1 else [key.name]
        for name in names:
            for whole in (Key(BOLD + name, ()), Key(name, ())):
                if self.kinds.get(whole, SCALAR) & (MATRIX if rank == 2 else COLUMN | ROW) and (
                    self.kinds.get(key.generic) == SCALAR
                    or (is_capital(name) is (rank == 2) and self._is_listed(whole))
                ):
                    return whole
        return None

    def _is_listed(self, whole: Key) -> bool:
        return any(self.find(size).op is Op.NUMBER and size != ONE for size in self.of(whole))

    def of(self, key: Key) -> Shape:
        if key not in self.kinds:
            key = key.generic
        return self._slot(key, self.kind(key))

    def _slot(self, owner: Hashable, kind: int) -> Shape:
        if owner not in self._shapes:
            self._shapes[owner] = (
                self._fresh() if kind & (COLUMN | MATRIX) else ONE,
                self._fresh() if kind & (ROW | MATRIX) else ONE,
            )
        return self._shapes[owner]

    def _fresh(self) -> Term:
        return build.symbol(f"#{next(self._numbers)}")

    def find(self, size: Term) -> Term:
        root = size
        while root in self._parent:
            root = self._parent[root]
        while size in self._parent and self._parent[size] != root:
            self._parent[size], size = root, self._parent[size]
        return root

    def unify(self, first: Term, second: Term, depth: int = 0) -> None:
        first, second = self.find(first), self.find(second)
        if first == second or ONE in (first, second):
            return
        if is_anonymous(second) and not (
            is_anonymous(first) and len(first.data) > len(second.data)
        ):
            first, second = second, first
        if is_anonymous(first):
            if first not in self.resolved(second).symbols:
                self._parent[first] = second
        elif (
            first.op is second.op and len(first.args) == len(second.args) and depth < _DEEPEST_SIZE
        ):
            for pair in zip(first.args, second.args, strict=True):
                self.unify(*pair, depth + 1)

    def match(self, first: Shape, second: Shape) -> None:
        if [size == ONE for size in first] == [size == ONE for size in second]:
            self.unify(first[0], second[0])
            self.unify(first[1], second[1])

    def resolved(self, size: Term, depth: int = 0) -> Term:
        """The size as terms will have it."""
        size = self.find(size)
        if size.op not in (Op.ADD, Op.MULTIPLY) or depth > _DEEPEST_SIZE:
            return size
        parts = [
            build.symbol("", shape=(self.resolved(part, depth + 1), build.TWO))
            for part in size.args
        ]
        if size.op is Op.ADD:
            return build.dimensions(build.matrix([[part] for part in parts]))[0]
        while len(parts) > 1:
            parts[:2] = [build.kronecker(*parts[:2])]
        return build.dimensions(parts[0])[0]

    def declare(self, key: Key, sizes: Sequence[Term], *, firmly: bool = True) -> None:
        open_sizes = [size for size in self.of(key) if size != ONE]
        sizes = [size for size in sizes if size != ONE]
        for pair in zip(open_sizes, sizes, strict=True) if len(sizes) == len(open_sizes) else ():
            self.unify(*pair) if firmly else self._suggested.append(pair)

    def square(self, key: Key) -> None:
        self.unify(*self.of(key))

    def row(self, terms: Sequence[Term]) -> None:
        shapes = [self.shape(term) for term in terms]
        plain = [self.shape(term) for term in terms if not term.has(Op.DERIVATIVE)]
        for first, second in pairwise(plain):
            self.match(first, second)
        for term, first, second in zip(terms, shapes, shapes[1:], strict=False):
            if any(side.has(Op.DERIVATIVE) for side in (term, terms[-1])):
                self._gradients.append((first, second))
            else:
                self.match(first, second)
        if any(term.has(Op.DETERMINANT) for term in terms):
            self._normaliser(terms)
        for first_term, second_term in pairwise(terms):  # |Σ| set equal to a written-out one
            both = first_term.op is second_term.op is Op.DETERMINANT
            if both and second_term.args[0].op is Op.MATRIX:
                self.match(self.shape(first_term.args[0]), self.shape(second_term.args[0]))

    def finish(self, identity: Term | None, usual: Term | None) -> None:
        """Apply the weaker evidence: `identity` is the stated size of I, `usual` the page's d."""
        for key, other in self._reading.twins:
            if other == other.generic or key.name != other.name:
                self.match(self.of(key), self.of(other))
        for key in self.kinds:
            if key.bold in self.kinds:
                self.match(self.of(key), self.of(key.bold))
        for first, second in self._gradients:
            turned = [self.find(size) for size in second[::-1]]
            if [self.find(size) for size in first] != turned:
                crossed = (first[0] == ONE) != (second[0] == ONE)
                self.match(first, (turned[0], turned[1]) if crossed else second)
        if identity is not None:
            slots = [shape for owner, shape in self._shapes.items() if not isinstance(owner, Key)]
            self._suggested[:0] = [(shape[0], identity) for shape in slots]
        for size, name in self._suggested:
            if is_anonymous(self.find(size)):
                self.unify(size, name)
        for key, kind in self.kinds.items():
            # Σ_i is the size of Σ, and μ_i of μ, if nothing says otherwise.
            for spelled in (
                (key.name, BOLD + key.name) if key.pattern == (None,) and kind != SCALAR else ()
            ):
                if (
                    self.kinds.get(plain := Key(spelled, ())) == kind
                    and letter_in(spelled) in conventions.PARAMETER_LETTERS
                ):
                    self.match(self.of(key), self.of(plain))
        sizes = {self.find(size) for shape in self._shapes.values() for size in shape} - {ONE}
        if usual is not None and len(sizes) == 1:
            self.unify(sizes.pop(), usual)

    def inherit(self, earlier: Dimensions) -> None:
        """Give sizes that are still unnamed the names that they had in the part before."""
        inherited = set()
        for key, kind in self.kinds.items():
            if earlier.kinds.get(key) == kind:
                for size, old in zip(
                    self.of(key), map(earlier.resolved, earlier.of(key)), strict=True
                ):
                    if (
                        is_anonymous(size := self.find(size))
                        and size not in inherited
                        and not old.args
                    ):
                        self._parent[size] = old
                        inherited.add(old)

    def _normaliser(self, terms: Sequence[Term]) -> None:
        """`(2π)^{d/2}` or `d/2 ln 2π` beside one determinant gives the size of its matrix."""
        parts = [part for term in terms for part in term.walk()]
        sizes = {self.find(self.shape(p.args[0])[0]) for p in parts if p.op is Op.DETERMINANT} - {
            ONE
        }
        near = dimension_letters(terms, parts)
        near = {s for s in near if self.kind(key_of(s)) == SCALAR}
        if len(sizes) == 1 and len(near) == 1:
            self._suggested.append((sizes.pop(), near.pop()))

    def shape(self, term: Term) -> Shape:
        """The shape of a draft, with the sizes inside it made to fit wherever they can."""
        if term not in self._seen:
            self._seen[term] = self._shape(term)
        return self._seen[term]

    def _shape(self, term: Term) -> Shape:
        op = term.op
        if op is Op.SYMBOL:
            return self.of(key_of(term))
        if op is Op.IDENTITY or op is Op.FILLED:
            return self._filled(term)
        shapes = [self.shape(arg) for arg in term.args[op is Op.CALL :]]
        if op is Op.CALL:
            return self.of(key_of(term))
        if op in (Op.SUM, Op.PRODUCT, Op.STACK) and len(shapes) == 4 and term.args[2] == ONE:
            self._components(term)
        if op is Op.STACK:
            count = term.args[3] if term.args[2] == ONE else build.total_size([term.args[3], ONE])
            return (shapes[0][0], count) if term.data else (count, shapes[0][1])
        arrays = [shape for shape in shapes if shape != _SCALAR]
        if not arrays and op is not Op.MATRIX:
            return _SCALAR
        if op is Op.FUNCTION:
            return arrays[0]
        for shape in arrays if term.data == drafts.CROSS else ():
            self.unify(_area(*shape), build.number(3))
        if op is Op.MULTIPLY:
            return self._product(arrays, term.data == drafts.DOT)
        if op in (Op.ADD, Op.HADAMARD, Op.CASES, Op.DENSITY) or term.data == drafts.INNER:
            for shape in arrays[1:]:
                self.match(arrays[0], shape)
            return _SCALAR if op in (Op.DENSITY, Op.TRACE) else arrays[0]
        if op is Op.DIVIDE and len(arrays) == 2:
            self.match(*arrays)
        if op in (Op.POWER, Op.TRACE, Op.DETERMINANT) and term.data != drafts.BY_ENTRY:
            self.unify(*shapes[0])
        if op is Op.AT:
            self.match(shapes[1], shapes[2])
        if op in BINDERS or op in (Op.POWER, Op.DIVIDE, Op.EXPECTATION):
            return shapes[term.data in ("argmax", "argmin")]
        if op is Op.TRANSPOSE:
            return shapes[0][1], shapes[0][0]
        if op is Op.MATRIX:
            return self._blocks(term, shapes)
        return self._rarer(term, shapes, arrays)

    def _rarer(self, term: Term, shapes: list[Shape], arrays: list[Shape]) -> Shape:
        op = term.op
        if op is Op.DERIVATIVE and len(arrays) == 1:
            return arrays[0]
        if op is Op.DERIVATIVE or op is Op.COVARIANCE:
            return _area(*shapes[0]), _area(*shapes[1])
        if op is Op.KRONECKER:
            return _area(shapes[0][0], shapes[1][0]), _area(shapes[0][1], shapes[1][1])
        if op is Op.VECTORISE:
            return _area(*shapes[0]), ONE
        if op is Op.DIAGONAL and ONE in shapes[0]:
            return _area(*shapes[0]), _area(*shapes[0])
        if op is Op.DIAGONAL or (op is Op.DISTRIBUTION and term.data == "normal"):
            self.unify(*shapes[-1])
            self.unify(_area(*shapes[0]) if ONE in shapes[0] else ONE, shapes[-1][0])
            return shapes[-1][0], ONE
        if op is Op.DISTRIBUTION and term.data == "MN" and len(shapes) == 3:
            for size, spread in zip(shapes[0], shapes[1:], strict=True):
                self.match((size, size), spread)
            return shapes[1][0], shapes[2][0]
        if op is Op.DISTRIBUTION and term.data in ("dirichlet", "multinomial", "categorical"):
            return shapes[-1]
        return _SCALAR

    def _filled(self, term: Term) -> Shape:
        if term.op is Op.IDENTITY:
            shape = self._slot(term.data, MATRIX)
            self.unify(*shape)
        else:
            shape = self._slot(term, MATRIX if len(term.args) == 2 else COLUMN)
        for size, written in zip(shape, term.args, strict=False):
            self.unify(size, written)
        return shape

    def _components(self, term: Term) -> None:
        body, index, _, count = term.args
        for symbol in body.symbols:
            if index in symbol.args and (whole := self.whole(key_of(symbol))):
                sizes = [size for size in self.of(whole) if size != ONE]
                if index not in count.symbols and count != build.INFINITY:
                    self._suggested.append((sizes[symbol.args.index(index)], count))

    def _product(self, arrays: list[Shape], dotted: bool) -> Shape:
        pending: list[Shape] = []
        for shape in arrays:
            if dotted and pending and pending[-1][1] == shape[1] == ONE:
                pending[-1] = (ONE, pending[-1][0])
            if pending and (pending[-1][1] == ONE) == (shape[0] == ONE):
                left = pending.pop()
                self.unify(left[1], shape[0])
                shape = (left[0], shape[1])
            if shape != _SCALAR:
                pending.append(shape)
        return pending[0] if pending else _SCALAR

    def _blocks(self, term: Term, shapes: list[Shape]) -> Shape:
        height, width = term.data
        totals = []
        for axis, count in enumerate((height, width)):
            sizes = [ONE] * count
            for place, (block, shape) in enumerate(zip(term.args, shapes, strict=True)):
                line = divmod(place, width)[axis]
                if block != build.ZERO and shape[axis] != ONE:
                    self.unify(sizes[line], shape[axis])
                    sizes[line] = shape[axis]
            totals.append(build.number(count) if set(sizes) == {ONE} else build.add(*sizes))
        return totals[0], totals[1]


def _area(first: Term, second: Term) -> Term:
    return second if first == ONE else first if second == ONE else drafts.times(first, second)
