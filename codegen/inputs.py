"""The inputs of an expression, and random values for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy.matrices.expressions.matexpr import MatrixElement

from codegen.errors import CodegenError
from codegen.expressions import (
    BINDERS,
    FAMILIES,
    Blocks,
    Expression,
    IndexedMatrix,
    Kronecker,
    Reshaped,
    axes,
    name_of,
    split_binder,
)
from codegen.facts import Facts
from codegen.ranges import Interval, extent, from_one, hull

Values = dict[str, NDArray[Any]]

_SIZED = (sympy.MatrixSymbol, IndexedMatrix, sympy.Identity, sympy.OneMatrix, sympy.ZeroMatrix)
_LARGEST_DRAWN = 5
_LARGEST_FIXED = 20
_TURNS_BEFORE_WHOLE_NUMBERS = 100


@dataclass(frozen=True)
class Input:
    """A family such as x_i has an axis for each index before its own, numbered from `starts`.

    One that is itself an index, as y_i is in `w_{y_i}`, holds whole numbers in the range `picks`.
    """

    name: str
    symbol: Expression
    shape: tuple[Expression, ...]
    starts: tuple[Expression, ...] = ()
    is_size: bool = False
    picks: Interval | None = None

    @property
    def ranges(self) -> list[Interval]:
        return [(low, low + n - 1) for low, n in zip(self.starts, self.shape, strict=False)]


def inputs_of(expression: Expression) -> list[Input]:
    """The free symbols, in the order of their names."""
    survey = _Survey()
    survey.visit(expression, ())
    found = survey.plain | {name: survey.family(name) for name in survey.members}
    for name, (family, axis) in survey.labels.items():
        found[name] = replace(found[name], picks=found[family].ranges[axis])
    names = {size.name for size in survey.sizes}
    return [replace(own, is_size=name in names) for name, own in sorted(found.items())]


class _Survey:
    def __init__(self) -> None:
        self.plain: dict[str, Input] = {}
        self.members: dict[str, list[tuple[Expression, list[Interval | None]]]] = {}
        self.labels: dict[str, tuple[str, int]] = {}
        self.sizes: set[Expression] = set()
        self._irregular: set[str] = set()
        self._seen: set[tuple[Expression, tuple[Expression, ...]]] = set()

    def visit(self, part: Expression, sums: tuple[Expression, ...]) -> None:
        if (part, sums) in self._seen:
            return
        self._seen.add((part, sums))
        counters, sizes = {limits[0] for limits in sums}, axes(part)
        if isinstance(part, BINDERS):
            body, limits = split_binder(part)
            sizes = limits[1:]
            self.visit(body, (*sums, limits))
        elif isinstance(part, sympy.Lambda):
            self.visit(part.expr, (*sums, *((variable, 0, 0) for variable in part.variables)))
        elif isinstance(part, FAMILIES):
            spans = [self._span(part, axis, sums) for axis in range(len(part.indices))]
            self.members.setdefault(name_of(part), []).append((part, spans))
            sizes += tuple(index for index in part.indices if not isinstance(index, FAMILIES))
        elif isinstance(part, sympy.Symbol | sympy.MatrixSymbol):
            if part not in counters:
                old = self.plain.setdefault(part.name, Input(part.name, part, sizes))
                _require_alike(part.name, old.shape == sizes)
        else:
            for arg in part if isinstance(part, sympy.MatrixBase) else part.args:
                self.visit(arg, sums)
        for size in sizes:
            self.sizes.update(size.free_symbols - counters)
            self.visit(size, sums)

    def _span(self, member: Expression, axis: int, sums: tuple[Expression, ...]) -> Interval | None:
        index = member.indices[axis]
        if isinstance(index, FAMILIES):
            self.labels[name_of(index)] = name_of(member), axis
            self.visit(index, sums)
            return None
        span = extent(index, sums)
        if (index, *span) not in map(tuple, sums):
            self._irregular.add(name_of(member))
        return span

    def family(self, name: str) -> Input:
        """In a formula with a shifted index the arrays all start together, lest they be passed
        with equal lengths and be out of step."""
        members, spans = zip(*self.members[name], strict=True)
        shapes = {(len(member.indices), axes(member)) for member in members}
        _require_alike(name, len(shapes) == 1 and name not in self.plain)
        ranges = []
        for along in zip(*spans, strict=True):
            known = list(dict.fromkeys(span for span in along if span))
            whole = hull(known) if known else None
            if whole is None:
                raise CodegenError(f"the sums do not say how many entries {name} has")
            ranges.append(from_one(whole, name in self._irregular) if self._irregular else whole)
        shape = (*(high - low + 1 for low, high in ranges), *axes(members[0]))
        return Input(name, members[0], shape, tuple(low for low, _ in ranges))


def _require_alike(name: str, is_alike: bool) -> None:
    if not is_alike:
        raise CodegenError(f"{name} is used with two different shapes")


def with_symbolic_sizes(expression: Expression) -> tuple[Expression, dict[str, int]]:
    """Large matrices are too slow in high precision, so their sizes become symbols, which the
    second result pins. That is possible unless entries are picked or spelled out."""
    wholes = expression.atoms(*_SIZED)
    large = {n for whole in wholes for n in whole.shape if n.is_Integer and n > _LARGEST_DRAWN}
    if large and expression.has(MatrixElement, sympy.ImmutableMatrix, Blocks, Kronecker, Reshaped):
        if max(large) > _LARGEST_FIXED:
            raise CodegenError(
                f"where entries or blocks are picked, a size above {_LARGEST_FIXED} needs a letter"
            )
        return expression, {}
    symbols = {size: sympy.Symbol(f"#{size}") for size in large}
    resized = {w: w.func(*(symbols.get(arg, arg) for arg in w.args)) for w in wholes}
    return expression.xreplace(resized), {new.name: int(old) for old, new in symbols.items()}


def size_value(size: Expression, values: Values) -> int:
    return int(
        sympy.S(size).xreplace(
            {part: int(values[part.name]) for part in sympy.S(size).free_symbols}
        )
        + 0
    )


def draws(inputs: Sequence[Input], facts: Facts, count: int) -> Iterator[Values]:
    """Seeded values that respect what is known. They take turns among a few ranges, so that some
    fall in the domain of a formula that needs a probability or a positive number. The last
    are whole numbers, for a formula such as (−1)^k."""
    random = np.random.default_rng(0)
    ranges = ((-3.0, 3.0), (0.05, 0.95), (-4.0, -0.5), (0.5, 4.0))
    for turn in range(count):
        sized = [own for own in inputs if own.is_size]
        lengths = random.permutation(len(sized) + 1) % 4 + 2
        values: Values = {own.name: np.asarray(n) for own, n in zip(sized, lengths, strict=False)}
        shapes = {own.name: [size_value(size, values) for size in own.shape] for own in inputs}
        if any(length < 1 for shape in shapes.values() for length in shape):
            continue
        for own in inputs:
            if own.picks:
                first, last = (size_value(end, values) for end in own.picks)
                values[own.name] = random.integers(first, last + 1, shapes[own.name])
            elif not own.is_size:
                low, high = ranges[turn % 5 if turn % 5 < 4 else random.integers(4)]
                value = random.uniform(low, high, shapes[own.name])
                is_whole = turn >= _TURNS_BEFORE_WHOLE_NUMBERS and random.integers(2)
                values[own.name] = _conform(np.ceil(value) if is_whole else value, own, facts)
        yield values


def _conform(value: NDArray[Any], own: Input, facts: Facts) -> NDArray[Any]:
    if own.name in facts.positive_definite and len(axes(own.symbol)) == 2:
        value = value @ value.mT + np.eye(value.shape[-1])
    if own.name in facts.positive_definite | facts.symmetric and len(axes(own.symbol)) == 2:
        return (value + value.mT) / 2
    if own.symbol.is_integer:
        value = np.ceil(2 * value)
    if own.symbol.is_nonnegative or own.name in facts.positive_definite:
        value = np.abs(value) + (value == 0)
    return np.asarray(-np.abs(value) if own.symbol.is_nonpositive else value)
