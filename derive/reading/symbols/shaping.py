"""Give a draft's symbols their shapes, and so make it a term."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set

from derive.maths.algebra import build
from derive.maths.algebra.build import ShapeError
from derive.maths.algebra.terms import BINDERS, Op, Shape, Term
from derive.reading.notation import drafts
from derive.reading.notation.arrays import SCALAR
from derive.reading.notation.spelling import BOLD, letter_in
from derive.reading.symbols import arrays
from derive.reading.symbols.dimensions import Dimensions, is_anonymous
from derive.reading.symbols.inference import Kinds
from derive.reading.symbols.kinds import Key, key_of

_NONE: frozenset[Key] = frozenset()
_BUILDERS: Mapping[Op, Callable[..., Term]] = {
    Op.ADD: build.add,
    Op.DIVIDE: build.divide,
    Op.POWER: build.power,
    Op.ENTRY: build.entry,
    Op.KRONECKER: build.kronecker,
    Op.DIAGONAL: build.diagonal,
    Op.VECTORISE: build.vectorise,
    Op.CASES: build.cases,
}


class Misfit(Exception):
    """The operands of `draft` do not fit together. A `clash` is in a sum or a matrix product, and
    is `firm` if the page leaves no doubt of their shapes, and `stated` if it says them outright.
    """

    def __init__(
        self, error: ShapeError, draft: Term, clash: bool, firm: bool, stated: bool
    ) -> None:
        super().__init__(str(error))
        self.draft = draft
        self.clash = clash
        self.firm = firm
        self.stated = stated
        self.arrays = frozenset(s.data for part in error.operands for s in part.symbols if s.shape)


class Shaper:
    """The `scalars` are read as such, whatever kind the page gives them."""

    def __init__(self, reading: Kinds, dimensions: Dimensions, scalars: Set[Key] = _NONE) -> None:
        self.reading = reading
        self.dimensions = dimensions
        self._scalars = scalars
        self._known: dict[Term, Term] = {}
        self.declared_sizes: set[Term] = set()

    def branch(self) -> Shaper:
        """A shaper whose work leaves this one as it is."""
        return Shaper(self.reading, self.dimensions)

    def term(self, draft: Term) -> Term:
        """Raises `Misfit`."""
        term = self._known.get(draft)
        if term is None:
            try:
                term = self._known[draft] = self._term(draft)
            except ShapeError as error:
                clash = draft.op in (Op.ADD, Op.MULTIPLY)
                keys = {
                    key_of(s) for s in draft.symbols if self.dimensions.kind(key_of(s)) != SCALAR
                }
                firm = (
                    clash
                    and keys <= self.reading.certain
                    and _is_plain(draft, error, self.declared_sizes)
                    and not self._may_be_a_row(draft, error)
                )
                raise Misfit(error, draft, clash, firm, keys <= self.reading.declared) from None
        return term

    def _may_be_a_row(self, draft: Term, error: ShapeError) -> bool:
        """Prose calls both a "vector". Only the page's own transposes show which way one stands."""
        outlines = [build.dimensions(operand) for operand in error.operands]
        if draft.op is not Op.MULTIPLY or outlines[0][1] != build.ONE:
            return False
        turned = build.group(*(t for t in self.reading.terms if t.op is Op.TRANSPOSE)).symbols
        names = {self._name(key_of(symbol)) for symbol in turned}
        own = {symbol.data for symbol in error.operands[0].symbols if symbol.shape}
        return draft.data == drafts.DOT or names.isdisjoint(own)

    def _shape(self, shape: Shape) -> Shape | None:
        return build.shaped(*map(self.dimensions.resolved, shape))

    def _name(self, key: Key) -> str:
        """A bold letter keeps its font only if the plain one is another symbol."""
        if not key.name.startswith(BOLD):
            return key.name
        plain = key._replace(name=key.name.removeprefix(BOLD))
        kinds = self.dimensions.kinds
        twin = next((k for k in (plain, plain.generic) if k in kinds), None)
        if (
            twin
            and kinds[twin] != self.dimensions.kind(key)
            and self.dimensions.whole(twin) is None
        ):
            return f"\\boldsymbol{{{plain.name}}}"
        return plain.name

    def _symbol(self, draft: Term, key: Key) -> Term:
        indices = [self.term(index) for index in draft.args]
        if key in self._scalars:
            return build.symbol(self._name(key), *indices)
        if (whole := self.dimensions.whole(key)) and whole not in self._scalars:
            return build.entry(self.term(build.symbol(whole.name)), *indices)
        return build.symbol(self._name(key), *indices, shape=self._shape(self.dimensions.of(key)))

    def _term(self, draft: Term) -> Term:
        op = draft.op
        if op is Op.SYMBOL:
            return self._symbol(draft, key_of(draft))
        if op is Op.IDENTITY or op is Op.FILLED:
            shape = self._shape(self.dimensions.shape(draft))
            if op is Op.FILLED:
                return build.filled(int(draft.data != 0), shape)
            return build.identity(shape[0] if shape else build.ONE)
        if not draft.args:
            return draft
        if op is Op.CALL:
            return build.call(
                self._symbol(draft.args[0], key_of(draft)), *map(self.term, draft.args[1:])
            )
        args = [self.term(arg) for arg in draft.args]
        if op is Op.MULTIPLY:
            return _product(args, draft.data == drafts.DOT)
        if op is Op.ENTRY and args[0].op is Op.CALL and not args[0].shape:
            return _component(args[0], args[1:])
        if op is Op.POWER and (draft.data == drafts.BY_ENTRY or self._acts_by_entry(*args)):
            return arrays.power_by_entry(*args)
        if op is Op.DIVIDE and all(map(arrays.is_vector, args)) and args[1].has(Op.ENTRYWISE):
            return arrays.quotient_by_entry(*args)
        if op in _BUILDERS:
            return _BUILDERS[op](*_with_constant_fitted(args) if op is Op.ADD else args)
        if op is Op.FUNCTION:
            return arrays.function_of(draft.data, args)
        if op is Op.STACK:
            return arrays.stacked(args, sideways=bool(draft.data))
        if op in BINDERS:
            return build.bind(op, *args, data=draft.data)
        return _rarer(draft, args)

    def _acts_by_entry(self, base: Term, exponent: Term) -> bool:
        """The square of a vector may be that of its length, unless the page works by entries."""
        if not arrays.is_vector(base):
            return False
        by_entry = (term.op is Op.HADAMARD and not term.data for term in self.reading.terms)
        return exponent == build.HALF or base.has(Op.ENTRYWISE) or any(by_entry)


def _component(call: Term, indices: Sequence[Term]) -> Term:
    """The `f(x)_i` of a function that is not known to give a vector is `f_i(x)`."""
    head, *arguments = call.args
    return build.call(build.symbol(head.data, *head.args, *indices), *arguments)


def _is_plain(draft: Term, error: ShapeError, declared_sizes: set[Term]) -> bool:
    """Whether no convention could make the operands fit."""
    operands = error.operands
    if draft.op is Op.ADD:
        # A plain number added to an array may be meant for each entry.
        if any(not any(symbol.shape for symbol in operand.symbols) for operand in operands):
            return False
        if _is_broadcast(operands):
            return False
    elif _scales_entries(operands) or (
        draft.data == drafts.DOT and all(build.ONE in build.dimensions(o) for o in operands)
    ):
        return False
    if draft.has(Op.DERIVATIVE, Op.MATRIX, Op.CALL, Op.KRONECKER, Op.FILLED, Op.STACK):
        return False
    if any(operand.has(Op.ENTRYWISE) for operand in operands):
        return False
    outlines = [[size == build.ONE for size in build.dimensions(o)] for o in operands]
    fit = outlines[0] == outlines[-1] if draft.op is Op.ADD else outlines[0][1] == outlines[-1][0]
    sizes = {size for operand in operands for size in operand.shape or ()} - {build.ONE}
    return not fit or all(is_anonymous(size) or size in declared_sizes for size in sizes)


def _is_broadcast(operands: Sequence[Term]) -> bool:
    """`X W + b` and `X - \\mu` apply one vector to every row."""
    matrices = [o for o in operands if o.shape and build.ONE not in o.shape]
    vectors = [o for o in operands if o not in matrices and len(o.symbols) == 1]
    # A matrix made of vectors, such as x xᵀ, is no table of data.
    parts = {symbol for matrix in matrices for symbol in matrix.symbols if symbol.shape}
    return bool(vectors and parts) and not any(build.ONE in build.dimensions(p) for p in parts)


def _scales_entries(operands: Sequence[Term]) -> bool:
    """In `\\mu + \\sigma \\epsilon`, a vector of scales multiplies entry by entry."""
    return len({operand.shape for operand in operands}) == 1 and any(
        operand.op is Op.SYMBOL and letter_in(operand.data) in (r"\sigma", r"\gamma")
        for operand in operands
    )


def _with_constant_fitted(terms: list[Term]) -> list[Term]:
    """The 1 of `1 - h ⊙ h` is meant for each entry, as an unnamed constant is."""
    shape = next((term.shape for term in terms if term.shape), None)
    if shape is None:
        return terms
    by_entry = build.ONE in shape and any(term.has(Op.HADAMARD, Op.ENTRYWISE) for term in terms)
    return [
        build.multiply(term, build.filled(1, shape))
        if term == build.UNNAMED_CONSTANT
        or (by_entry and (term.op is Op.NUMBER or _is_epsilon(term)))
        else term
        for term in terms
    ]


def _is_epsilon(term: Term) -> bool:
    return not term.shape and term.op is Op.SYMBOL and letter_in(term.data) == r"\epsilon"


def _product(factors: list[Term], dotted: bool) -> Term:
    columns = [n for n, f in enumerate(factors) if f.shape and f.shape[1] == build.ONE]
    if dotted and len(columns) == 2 == sum(factor.shape is not None for factor in factors):
        factors[columns[0]] = build.transpose(factors[columns[0]])
    return build.multiply(*factors)


def _rarer(draft: Term, args: list[Term]) -> Term:
    op, first = draft.op, args[0]
    if op is Op.TRANSPOSE:
        if draft.data == drafts.ADJOINT:
            return build.transpose(first)
        has_arrays = any(symbol.shape for symbol in first.symbols)
        square = first.shape is not None and draft.data == "t" and first.shape[0] == first.shape[1]
        if draft.data and (square or not (has_arrays or first.shape)):
            return build.power(first, build.symbol(draft.data))
        return build.transpose(first)
    if op is Op.NORM:
        if draft.data and first.shape and build.ONE not in first.shape:
            raise ShapeError(
                "the 2-norm of a matrix is not read; for the Frobenius norm write `_F`"
            )
        return build.norm(first)
    if op is Op.DETERMINANT:
        if first.shape is None:
            return build.function("abs", first) if draft.data else first
        return (
            build.norm(first)
            if draft.data and build.ONE in first.shape
            else build.determinant(first)
        )
    if op is Op.TRACE:
        product = build.multiply(build.transpose(first), args[1]) if draft.data else first
        return build.trace(product) if product.shape else product
    if op is Op.HADAMARD:
        if draft.data == drafts.CROSS:
            return arrays.crossed(*args)
        if first.shape is None:
            raise ShapeError("composition of functions is not read")
        return build.hadamard(*args)
    if op is Op.MATRIX:
        width = draft.data[1]
        return build.matrix([args[n : n + width] for n in range(0, len(args), width)])
    if op is Op.DERIVATIVE:
        if draft.data and any(arg.shape for arg in args):
            raise ShapeError("a change of variable between vectors is not read")
        return build.derivative(*args)
    if op is Op.EXPECTATION:
        return build.expectation(*args, measure=draft.data)
    if op is Op.COVARIANCE:
        return build.covariance(*args, measure=draft.data)
    if op is Op.DISTRIBUTION and draft.data == "normal" and first == build.ZERO and args[1].shape:
        args[0] = build.filled(0, (args[1].shape[0], build.ONE))
    return Term(op, tuple(args), draft.data)
