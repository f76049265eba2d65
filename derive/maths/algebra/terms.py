"""Mathematical expressions as immutable trees that know their shape.

A term keeps the order and form it was written in: nothing cancels, so `x/x` keeps its condition.
Make terms with `derive.maths.algebra.build`, which checks shapes.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum, auto
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING, Any


class Operation(IntEnum):
    """Each comment gives `data`; `args`."""

    NUMBER = auto()  # a Fraction; ()
    CONSTANT = auto()  # "pi", "e", "infinity", "±" (a sign), "const" (an unnamed constant); ()
    SYMBOL = auto()  # its name in LaTeX, without font or indices; its indices
    IDENTITY = auto()
    FILLED = auto()  # 0 or 1, the value of every entry; ()
    ADD = auto()
    # Factors act from left to right, and a product that has become 1×1 is a scalar.
    MULTIPLY = auto()
    DIVIDE = auto()  # None; (numerator, scalar)
    POWER = auto()  # None; (scalar or square matrix, scalar)
    FUNCTION = auto()  # a name from `functions.FUNCTIONS`; scalars
    CALL = auto()  # None; (the symbol that names an unknown function, *arguments)
    TRANSPOSE = auto()
    TRACE = auto()
    DETERMINANT = auto()
    NORM = auto()  # Euclidean or Frobenius
    ENTRY = auto()  # None; (vector, i) or (matrix, i, j), counting from 1
    MATRIX = auto()  # (rows, columns) of the grid; entries or blocks, row by row
    KRONECKER = auto()
    HADAMARD = auto()
    DIAGONAL = auto()  # None; (vector,) for its diagonal matrix, or (matrix,) for its diagonal
    VECTORISE = auto()
    # Binders: (body, variable, *limits). The limits are (low, high), (a named set,) or none.
    SUM = auto()
    PRODUCT = auto()
    INTEGRAL = auto()
    LIMIT = auto()  # "+", "-" or ""; (body, variable, point)
    AT = auto()  # None; (body, variable, value): derivatives in the body are taken first
    OPTIMUM = auto()  # "max", "min", "argmax" or "argmin"; (body, variable)
    DERIVATIVE = auto()  # None; (body, variable): a gradient has the shape of its variable
    EXPECTATION = auto()  # the name of the measure or ""; (body, *conditions)
    COVARIANCE = auto()  # the same; (first, second, *conditions): a variance has both alike
    PROBABILITY = auto()  # the letter, such as "p"; (TUPLE of events, TUPLE of conditions)
    DISTRIBUTION = auto()  # a family, such as "normal"; its parameters
    DENSITY = auto()  # None; (point, DISTRIBUTION)
    CASES = auto()  # None; (value, condition, value, condition, ...[, value otherwise])
    RELATION = auto()  # "=", "≠", "<", "≤", ">", "≥", "∈", "and", "or"; operands
    TUPLE = auto()

    # Keys hold these numbers, so a new operation goes last.
    IMAGINARY = auto()  # the unit i
    ENTRYWISE = auto()  # None; (scalar body, variable, array): the body at each entry of the array
    STACK = auto()  # None; (scalar or row, index, low, high): one row for each value of the index
    EXPONENTIAL = auto()  # None; (square matrix,)


if TYPE_CHECKING:
    Op = Operation
else:
    # The same members. Python 3.11 takes four times as long to look one up on an Enum.
    Op = type("Op", (), dict(Operation.__members__))
_NUMBERED = {int(operation): operation for operation in Operation}

BINDERS = frozenset(
    {Op.SUM, Op.PRODUCT, Op.INTEGRAL, Op.LIMIT, Op.AT, Op.OPTIMUM, Op.ENTRYWISE, Op.STACK}
)

Shape = tuple["Term", "Term"]


MOST_SHARED = 40_000
_NO_SYMBOLS: frozenset[Term] = frozenset()
# Recent terms by key. A term that is built again is the same object, and keeps what it worked out.
_shared: dict[int, Term] = {}
_masks: dict[tuple[Op, ...], int] = {}


def _digest(data: Any) -> int:
    return int.from_bytes(blake2b(repr(data).encode(), digest_size=8).digest())


_digest_of = lru_cache(maxsize=4096, typed=True)(_digest)


@lru_cache(maxsize=4096)
def _digest_of_ratio(numerator: int, denominator: int) -> int:
    """A Fraction is slow to hash."""
    return _digest(Fraction(numerator, denominator))


class Term:
    """`shape` is (rows, columns), each a term, or None for a scalar or a 1×1 matrix.

    `key` is a 61-bit hash that is the same in every process. It gives terms a fixed order, and
    decides equality at once, where comparing trees that share parts can take exponential time.
    """

    __slots__ = ("_parts", "_symbols", "args", "data", "key", "op", "ops", "shape", "size")

    op: Op
    args: tuple[Term, ...]
    data: Any
    shape: Shape | None
    key: int
    size: int
    ops: int
    _symbols: frozenset[Term] | None
    _parts: list[Term] | None

    def __new__(
        cls, op: Op, args: tuple[Term, ...] = (), data: Any = None, shape: Shape | None = None
    ) -> Term:
        if data is None:
            keys = [op, 0]
        elif type(data) is Fraction:
            keys = [op, _digest_of_ratio(*data.as_integer_ratio())]
        else:
            keys = [op, _digest_of(data)]
        for arg in args:
            keys.append(arg.key)
        if shape is not None:
            keys += (shape[0].key, shape[1].key)
        elif len(args) > 1 and (op is Op.SYMBOL or op is Op.FILLED):
            keys.append(0)  # or b₃₁ would have the key of a 3×1 vector b
        key = hash(tuple(keys))
        if (self := _shared.get(key)) is not None:
            return self
        size, ops = 1, 1 << op
        for arg in args:
            size += arg.size
            ops |= arg.ops
        self = object.__new__(cls)
        self.op, self.args, self.data = _NUMBERED[op], args, data
        self.shape, self.key = shape, key
        self.size, self.ops = size, ops
        self._symbols = self._parts = None
        if len(_shared) >= MOST_SHARED:
            _shared.clear()
        _shared[key] = self
        return self

    def __hash__(self) -> int:
        return self.key

    def __eq__(self, other: object) -> bool:
        return type(other) is Term and self.key == other.key

    def __ne__(self, other: object) -> bool:
        return type(other) is not Term or self.key != other.key

    def __reduce__(self) -> tuple[type[Term], tuple[Any, ...]]:
        return Term, (int(self.op), self.args, self.data, self.shape)

    def __repr__(self) -> str:
        parts = [] if self.data is None else [str(self.data)]
        if self.op in (Op.NUMBER, Op.SYMBOL, Op.CONSTANT):
            return parts[0] + (repr(list(self.args)) if self.args else "")
        return f"{self.op.name.lower()}({', '.join(parts + [repr(arg) for arg in self.args])})"

    def has(self, *ops: Op) -> bool:
        """Whether any of these operations occurs in the term. Takes constant time."""
        if (mask := _masks.get(ops)) is None:
            mask = _masks[ops] = sum({1 << op for op in ops})
        return self.ops & mask != 0

    @property
    def number(self) -> Fraction | None:
        return self.data if self.op is Op.NUMBER else None

    @property
    def symbols(self) -> frozenset[Term]:
        """The free symbols. `x_i` gives both itself and `i`; under a sum over `i`, itself only."""
        if self._symbols is None:
            parts = [arg.symbols for arg in self.args]
            if self.op in BINDERS:
                parts[:2] = [parts[0] - {self.args[1]}]
            elif self.op is Op.SYMBOL:
                parts.append(frozenset((self,)))
            found = _NO_SYMBOLS
            for part in parts:
                if not part <= found:
                    found = part if found <= part else found | part
            self._symbols = found
        return self._symbols

    def walk(self) -> Iterator[Term]:
        """Every distinct subterm, parents first."""
        if not self.args:
            return iter((self,))
        if self._parts is None:
            seen, pending, parts = {self.key}, [self], []
            while pending:
                parts.append(term := pending.pop())
                for arg in reversed(term.args):
                    if arg.key not in seen:
                        seen.add(arg.key)
                        pending.append(arg)
            self._parts = parts
        return iter(self._parts)
