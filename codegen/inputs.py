"""The inputs of an expression, and random values for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy.matrices.expressions.matexpr import MatrixElement

from codegen.errors import CodegenError
from codegen.expressions import (
    BINDERS,
    FAMILIES,
    Expression,
    IndexedMatrix,
    axes,
    name_of,
    split_binder,
)
from codegen.facts import Facts

Values = dict[str, NDArray[Any]]

_SIZED = (sympy.MatrixSymbol, IndexedMatrix, sympy.Identity, sympy.OneMatrix, sympy.ZeroMatrix)
_LARGEST_DRAWN = 5
_LARGEST_FIXED = 20


@dataclass(frozen=True)
class Input:
    """A family such as x_i has an axis for each index before its own, numbered from `starts`."""

    name: str
    symbol: Expression
    shape: tuple[Expression, ...]
    starts: tuple[Expression, ...] = ()
    is_size: bool = False


def inputs_of(expression: Expression) -> list[Input]:
    """The free symbols, in the order of their names."""
    found: dict[str, Input] = {}
    sizes: set[Expression] = set()
    seen = set()

    def visit(part: Expression, ranges: tuple[Expression, ...]) -> None:
        if (part, ranges) in seen:
            return
        seen.add((part, ranges))
        bound = {limits[0]: limits[1:] for limits in ranges}
        extent = axes(part)
        if isinstance(part, BINDERS):
            body, limits = split_binder(part)
            extent = limits[1:]
            visit(body, (*ranges, limits))
        elif isinstance(part, sympy.Lambda):
            for symbol in part.free_symbols:
                visit(symbol, ranges)
        elif isinstance(part, FAMILIES):
            ends = [bound.get(index, (index, index)) for index in part.indices]
            shape = (*(high - low + 1 for low, high in ends), *axes(part))
            note(Input(name_of(part), part, shape, tuple(low for low, _ in ends)))
        elif isinstance(part, sympy.Symbol | sympy.MatrixSymbol):
            if part not in bound:
                note(Input(part.name, part, extent))
        else:
            for arg in part if isinstance(part, sympy.MatrixBase) else part.args:
                visit(arg, ranges)
        for size in extent:
            sizes.update(size.free_symbols)
            visit(size, ranges)

    def note(new: Input) -> None:
        old = found.setdefault(new.name, new)
        if (old.shape, old.starts) != (new.shape, new.starts):
            raise CodegenError(f"{new.name} is used with two different shapes or ranges")

    visit(expression, ())
    names = {size.name for size in sizes}
    return [
        Input(name, own.symbol, own.shape, own.starts, name in names)
        for name, own in sorted(found.items())
    ]


def with_symbolic_sizes(expression: Expression) -> tuple[Expression, dict[str, int]]:
    """Large matrices are too slow in high precision, so their sizes become symbols, which the
    second result pins. That is possible unless entries are picked or spelled out."""
    wholes = expression.atoms(*_SIZED)
    large = {n for whole in wholes for n in whole.shape if n.is_Integer and n > _LARGEST_DRAWN}
    if large and expression.has(MatrixElement, sympy.ImmutableMatrix):
        if max(large) > _LARGEST_FIXED:
            raise CodegenError(f"entries can be picked only from up to {_LARGEST_FIXED} rows")
        return expression, {}
    symbols = {size: sympy.Symbol(f"#{size}") for size in large}
    resized = {w: w.func(*(symbols.get(arg, arg) for arg in w.args)) for w in wholes}
    return expression.xreplace(resized), {new.name: int(old) for old, new in symbols.items()}


def size_value(size: Expression, values: Values) -> int:
    return int(size.xreplace({part: int(values[part.name]) for part in size.free_symbols}) + 0)


def draws(inputs: Sequence[Input], facts: Facts, count: int) -> Iterator[Values]:
    """Seeded values that respect what is known. They take turns among a few ranges, so that some
    fall in the domain of a formula that needs a probability or a positive number."""
    random = np.random.default_rng(0)
    ranges = ((-3.0, 3.0), (0.05, 0.95), (-4.0, -0.5), (0.5, 4.0))
    for turn in range(count):
        sized = [own for own in inputs if own.is_size]
        lengths = random.permutation(len(sized) + 1) + 2
        values: Values = {own.name: np.asarray(n) for own, n in zip(sized, lengths, strict=False)}
        for own in inputs:
            if not own.is_size:
                low, high = ranges[turn % 5 if turn % 5 < 4 else random.integers(4)]
                shape = [size_value(size, values) for size in own.shape]
                values[own.name] = _conform(random.uniform(low, high, shape), own, facts)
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
