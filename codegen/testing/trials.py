"""Seeded arguments that meet a formula's assumptions: ordinary ones, then edges, then extremes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import sympy

from codegen.expressions import Expression, axes
from codegen.inputs import Input, Values, inputs_of, size_value
from codegen.reference import evaluate
from codegen.testing.specification import Specification

_ORDINARY = 40
_MIXED = 60
_ATTEMPTS = 30
_LONG_SUM = 1200
_MOST_FLOATS = 4000
_EDGES = (0.0, 1.0, -1.0, 1e-12, 1 - 1e-12, 2.0)
_EXTREMES = (40.0, -40.0, 200.0, 1e3, -1e3, 2e3, 1e-6, -1e-6, 1e6, -1e6)
_LARGEST_WHOLE = 2000
_ENTRIES: Mapping[str, Callable[[float], bool]] = {
    "positive": lambda x: x > 0,
    "negative": lambda x: x < 0,
    "nonnegative": lambda x: x >= 0,
    "nonzero": lambda x: x != 0,
    "probability": lambda x: 0 < x < 1,
    "below_one": lambda x: x < 1,
    "integer": lambda x: x == round(x) and abs(x) <= _LARGEST_WHOLE,
    "binary": lambda x: x in (0, 1),
}
_STRUCTURES = frozenset(
    {"symmetric", "positive_definite", "diagonal", "orthonormal", "idempotent", "invertible"}
)


class Trials:
    """The inputs in `fixed` keep those values. Every number is exact in `dtype`."""

    def __init__(
        self, specification: Specification, fixed: Mapping[str, float], dtype: Any
    ) -> None:
        self.inputs = inputs_of(specification.expression)
        self.arrays = [own for own in self.inputs if not own.is_size and own.name not in fixed]
        self._sizes = [own for own in self.inputs if own.is_size]
        self._fixed = {**fixed, **specification.pinned}
        self._dtype = dtype
        self._traits = specification.domain.traits
        self._conditions = specification.domain.conditions
        self._random = np.random.default_rng(0)
        self.allows = cache(self._allows)
        self._pools = {own.name: self._pool(own) for own in self.arrays}

    def is_whole(self, name: str) -> bool:
        own = next(own for own in self.inputs if own.name == name)
        return own.is_size or bool(own.picks) or bool({"integer", "binary"} & self._traits[name])

    def is_free(self, own: Input) -> bool:
        """Whether each entry can be chosen on its own."""
        return not own.picks and not (axes(own.symbol) and self._traits[own.name] & _STRUCTURES)

    def ordinary(self) -> Iterator[Values]:
        for turn in range(_ORDINARY):
            yield from self._drawn(self._lengths(1 + turn // 8), {})

    def hard(self) -> Iterator[Values]:
        specials = {own.name: self._specials(own) for own in self.arrays}
        for own in self.arrays:
            for value in specials[own.name]:
                yield from self._drawn(self._lengths(3), {own.name: value})
        for value in _EDGES + _EXTREMES:
            alike = {name: value for name, own in specials.items() if value in own}
            yield from self._drawn(self._lengths(2), alike)
        for _ in range(_MIXED):
            some = [name for name, own in specials.items() if own and self._random.random() < 0.7]
            chosen = {name: float(self._random.choice(specials[name])) for name in some}
            yield from self._drawn(self._lengths(3), chosen)
        dimensions = {
            s for own in self.inputs for size in axes(own.symbol) for s in size.free_symbols
        }
        for own in self._sizes:
            if own.symbol not in dimensions and own.name not in self._fixed:
                yield from self._drawn(self._lengths(2) | {own.name: _LONG_SUM}, {})

    def holds(self, values: Values) -> bool:
        """Whether the conditions that tie several inputs together do."""
        for condition in self._conditions:
            names = sorted(symbol.name for symbol in condition.free_symbols)
            arrays = [np.asarray(values[name], float) for name in names]
            if len({array.shape for array in arrays} - {()}) > 1:
                continue
            entries = set(np.broadcast(*arrays))
            if not all(_is_true(condition, dict(zip(names, own, strict=True))) for own in entries):
                return False
        return True

    def _allows(self, name: str, value: float) -> bool:
        alone = (own for own in self._conditions if {s.name for s in own.free_symbols} == {name})
        tests = (_ENTRIES[trait] for trait in self._traits[name] if trait in _ENTRIES)
        return all(test(value) for test in tests) and all(_is_true(c, {name: value}) for c in alone)

    def _bounds(self, own: Input) -> list[float]:
        about = (c for c in self._conditions if own.name in {s.name for s in c.free_symbols})
        sides = (side for c in about for part in c.atoms(sympy.Rel) for side in part.args)
        return sorted({float(side) for side in sides if side.is_number and side.is_finite})

    def _allowed(self, own: Input, values: Sequence[float]) -> list[float]:
        rounded = (float(self._dtype(value)) for value in values)
        return [value for value in dict.fromkeys(rounded) if self.allows(own.name, value)]

    def _pool(self, own: Input) -> list[float]:
        uniform, bounds = self._random.uniform, self._bounds(own)
        near = np.concatenate([uniform(-3, 3, 80), uniform(0, 1, 20)]).round(2)
        near = np.arange(-6.0, 9.0) if self.is_whole(own.name) else near[near != 0]
        between = [x for low, high in pairwise(bounds) for x in uniform(low, high, 30)]
        pool = self._allowed(own, [*near, *between]) or self._allowed(
            own, [x + b for b in bounds for x in (0, *near)]
        )
        if not pool:
            raise ValueError(f"no value of {own.name} was found that meets the assumptions")
        return pool

    def _specials(self, own: Input) -> list[float]:
        if own.picks or {"orthonormal", "idempotent"} & self._traits[own.name]:
            return []
        if not self.is_free(own):
            return [value for value in _EXTREMES if value > 0]
        edges = [b + step * max(abs(b), 1) for b in self._bounds(own) for step in (0, 1e-9, -1e-9)]
        return self._allowed(own, [*_EDGES, *edges, *_EXTREMES])

    def _lengths(self, longest: int) -> dict[str, int]:
        low = 1 if longest != 3 else 2
        return {own.name: int(self._random.integers(low, longest + 1)) for own in self._sizes}

    def _drawn(self, lengths: Mapping[str, int], specials: Mapping[str, float]) -> Iterator[Values]:
        """One case or none. A special value of an array is some of its entries, or its scale."""
        values: Values = {name: np.asarray(n) for name, n in {**lengths, **self._fixed}.items()}
        shapes = {own.name: [size_value(size, values) for size in own.shape] for own in self.arrays}
        is_long = _LONG_SUM in lengths.values()
        if any(
            min(own, default=1) < 1 or (is_long and np.prod(own) > _MOST_FLOATS)
            for own in shapes.values()
        ):
            return
        for _ in range(_ATTEMPTS):
            for own in self.arrays:
                array = self._array(own, shapes[own.name], specials.get(own.name), values)
                values[own.name] = np.asarray(np.asarray(array, self._dtype), float)
            if self.holds(values):
                yield values
                return

    def _array(self, own: Input, shape: list[int], special: float | None, sizes: Values) -> Any:
        random = self._random
        if own.picks:
            first, last = (size_value(end, sizes) for end in own.picks)
            return random.integers(first, last + 1, shape)
        if not self.is_free(own):
            array = random.uniform(-2, 2, shape).round(2)
            return (special or 1) * _structured(
                array, self._traits[own.name], len(axes(own.symbol))
            )
        array = random.choice(self._pools[own.name], shape)
        if special is None:
            return array
        return np.where(
            random.random(shape) < (0.6 if shape and random.random() < 0.7 else 1), special, array
        )


def _is_true(condition: Expression, entries: Mapping[str, float]) -> bool:
    found = evaluate(condition, [], {name: np.asarray(value) for name, value in entries.items()})
    return bool(found and found[0])


def _structured(array: Any, traits: frozenset[str], rank: int) -> Any:
    if rank == 1:
        array = array + (array == 0)
        return (
            array / np.linalg.norm(array, axis=-1, keepdims=True)
            if "orthonormal" in traits
            else array
        )
    rows, columns = array.shape[-2:]
    if "orthonormal" in traits:
        return np.linalg.qr(array).Q if rows >= columns else np.full_like(array, np.nan)
    if "idempotent" in traits:
        basis = np.linalg.qr(array).Q[..., : max(1, rows - 1)]
        array = basis @ basis.mT
    elif "positive_definite" in traits:
        array = (array @ array.mT).round(2) + np.eye(rows)
    elif "invertible" in traits:
        array = array + (2 * rows + 1) * np.eye(rows)
    if "diagonal" in traits:
        return array * np.eye(rows)
    return (array + array.mT) / 2 if traits & {"symmetric", "positive_definite"} else array
