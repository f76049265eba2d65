"""A generated function against its formula in high precision, before it is handed over."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from codegen.errors import CodegenError
from codegen.expressions import Expression
from codegen.facts import Facts
from codegen.inputs import Input, Values, size_value
from codegen.reference import evaluate, mp
from codegen.request import Gradient

Samples = Sequence[tuple[Values, list[Any]]]

# A formula may cancel at a few points. Past this at most of them, the function is of no use.
_WORST_TYPICAL_ERROR = 1e-6
_STEP = mp.mpf(10) ** -20


def relative_error(found: Any, exact: Sequence[Any]) -> float:
    entries = np.ravel(found).tolist()
    gap = mp.fsum(abs(one - other) for one, other in zip(entries, exact, strict=True))
    # What is 0 to the working precision has no relative error.
    scale = mp.fsum(map(abs, exact)) if max(map(abs, exact)) > mp.eps**0.75 else 1
    return float(gap / scale) if mp.isfinite(gap) else np.inf


def value_errors(function: Callable[[Values], Any], samples: Samples) -> list[float]:
    in_range = (own for own in samples if max(map(abs, own[1])) <= np.finfo(np.float64).max)
    return _accepted([relative_error(function(values), exact) for values, exact in in_range], "it")


def _accepted(errors: list[float], subject: str) -> list[float]:
    if not errors or statistics.median(errors) > _WORST_TYPICAL_ERROR:
        raise CodegenError(
            f"in floating point {subject} overflows or loses most of its digits; rewrite it so that"
            " no large terms cancel"
        )
    return errors


class GradientCheck:
    """`found` pairs some points with the gradient that the code gives there by the input `by`."""

    def __init__(
        self, inputs: Sequence[Input], by: Input, facts: Facts, found: Sequence[tuple[Values, Any]]
    ) -> None:
        self._inputs = inputs
        self._by = by
        self._found = found
        self._is_symmetric = (
            by.name in facts.symmetric | facts.positive_definite and len(by.shape) > 1
        )

    def errors(self, expression: Expression) -> list[float]:
        """Against a central difference in a random direction, which keeps 40 of the 60 digits."""
        random, name, errors = np.random.default_rng(0), self._by.name, []
        for values, gradient in self._found:
            direction = self._symmetric(np.asarray(random.normal(size=np.shape(gradient))))
            moved = (
                values[name].astype(object) + direction.astype(object) * h for h in (_STEP, -_STEP)
            )
            after, before = (
                evaluate(expression, self._inputs, values | {name: np.asarray(own, object)})
                for own in moved
            )
            if after and before and abs(after[0]) <= np.finfo(np.float64).max:
                slope, terms = (after[0] - before[0]) / (2 * _STEP), gradient * direction
                scale = max(abs(slope), float(np.abs(terms).sum()))
                is_flat = abs(slope) <= mp.eps**0.5 * max(abs(after[0]), 1)
                gap = abs(float(terms.sum()) - slope) / (
                    max(abs(after[0]), 1) if is_flat else scale
                )
                errors.append(float(gap) if mp.isfinite(gap) else np.inf)
        return _accepted(errors, f"its gradient by {name}")

    def agrees_with(self, stated: Gradient) -> bool:
        try:
            errors = list(self._errors_from(stated))
        except CodegenError:
            return False
        return bool(errors) and statistics.median(errors) <= _WORST_TYPICAL_ERROR

    def _errors_from(self, stated: Gradient) -> Iterator[float]:
        for values, gradient in self._found[:3]:
            starts = [size_value(start, values) for start in self._by.starts]
            members = [
                evaluate(
                    stated.formula,
                    self._inputs,
                    values,
                    tuple(zip(stated.counters, np.add(place, starts).tolist(), strict=True)),
                )
                for place in np.ndindex(np.shape(gradient)[: len(starts)])
            ]
            if None not in members:
                exact = np.array(members, object).reshape(np.shape(gradient))
                yield relative_error(gradient, np.ravel(self._symmetric(exact)).tolist())

    def _symmetric(self, array: Any) -> Any:
        return (array + array.mT) / 2 if self._is_symmetric else array
