"""Comparing a user's function with a formula, and making the input at which it fails simple."""

from __future__ import annotations

import inspect
import statistics
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from codegen.errors import CodegenError
from codegen.expressions import axes
from codegen.inputs import Values, size_value
from codegen.reference import evaluate, mp
from codegen.testing.specification import Specification
from codegen.testing.trials import Trials

_FEWEST_COMPARED = 5
# Enough for 1 − σ(2000), which is 0 to fewer.
_SURE_DIGITS = 1200
_MOST_SIMPLIFICATIONS = 300
_SIMPLE = (0.0, 1.0, -1.0, 2.0, 0.5, -2.0, 3.0, 10.0, -10.0, 100.0, -100.0, 200.0, 1000.0, -1000.0)
_TOLERANCES = {np.float64: 1e-7, np.float32: 1e-3}


@dataclass(frozen=True)
class _Failure:
    values: Values
    exact: Any
    found: Any  # an array, or what the function raised


def assert_matches(
    function: Callable[..., Any],
    compiled: Callable[..., Any],
    specification: Specification,
    rtol: float | None,
) -> None:
    __tracebackhide__ = True
    comparison = _Comparison(function, compiled, specification, rtol)
    if (failure := comparison.first_failure()) is not None:
        failure = comparison.simplified(failure)
        cause = failure.found if isinstance(failure.found, Exception) else None
        raise AssertionError(comparison.told(failure)) from cause


def _keywords(function: Callable[..., Any], specification: Specification) -> dict[str, str]:
    """The formula's that the function takes, by input. It may leave out only the optional."""
    signature, names = inspect.signature(function), specification.names
    takes_any = any(own.kind is own.VAR_KEYWORD for own in signature.parameters.values())
    passed = {
        name: keyword
        for name, keyword in names.items()
        if takes_any or keyword in signature.parameters or name not in specification.optional
    }
    try:
        signature.bind(**dict.fromkeys(passed.values()))
    except TypeError as error:
        listed = ", ".join(passed.values())
        raise TypeError(
            f"the function must take the keywords {listed} ({error});"
            f" wrap it as lambda {listed}: ... if it calls them otherwise"
        ) from None
    return passed


class _Comparison:
    def __init__(
        self,
        function: Callable[..., Any],
        compiled: Callable[..., Any],
        specification: Specification,
        rtol: float | None,
    ) -> None:
        self._function = function
        self._compiled = compiled
        self._specification = specification
        self._passed = _keywords(function, specification)
        fixed = {
            name: own for name, own in specification.defaults.items() if name not in self._passed
        }
        self._trials = Trials(specification, fixed, np.float64)
        probes = (self._call(function, self._passed, values) for values in self._trials.ordinary())
        first = next((own for own in probes if not isinstance(own, Exception)), None)
        self._dtype: Any = np.float32 if getattr(first, "dtype", None) == np.float32 else np.float64
        self._trials = Trials(specification, fixed, self._dtype)
        self._rtol = _TOLERANCES[self._dtype] if rtol is None else rtol
        self._floor = 0.0

    def first_failure(self) -> _Failure | None:
        ordinary = [(values, self._exact(values)) for values in self._trials.ordinary()]
        sizes = [float(np.abs(exact).max()) for _, exact in ordinary if exact is not None]
        if len(sizes) < _FEWEST_COMPARED:
            raise ValueError(
                "the formula has a value at too few of the arguments tried; state their ranges"
            )
        # Far below the formula's usual size, 0 is as good as the value.
        self._floor = 1e-3 * self._rtol * statistics.median(sizes)
        cases = (*(values for values, exact in ordinary if exact is not None), *self._trials.hard())
        return next(filter(None, map(self._failure, cases)), None)

    def _arguments(self, keywords: dict[str, str], values: Values) -> dict[str, Any]:
        def typed(name: str) -> Any:
            array = values[name].astype(int if self._trials.is_whole(name) else float)
            return array if array.ndim else array.item() if array.dtype.kind == "i" else array[()]

        return {keyword: typed(name) for name, keyword in keywords.items()}

    def _call(self, function: Callable[..., Any], keywords: dict[str, str], values: Values) -> Any:
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                result = np.asarray(function(**self._arguments(keywords, values)))
                return result if result.dtype.kind in "fc" else result.astype(float)
        except Exception as error:
            return error

    def _exact(self, values: Values, digits: int = mp.dps) -> Any:
        """None where the formula has no value that floating point can hold."""
        expression = self._specification.expression
        try:
            with mp.workdps(digits):
                entries = evaluate(expression, self._trials.inputs, values)
        except CodegenError:
            return None
        if entries is None or max(map(abs, entries)) > float(np.finfo(self._dtype).max):
            return None
        return np.array(entries, float).reshape(
            [size_value(size, values) for size in axes(expression)]
        )

    def _failure(self, values: Values) -> _Failure | None:
        ours = self._call(self._compiled, self._specification.names, values)
        if isinstance(ours, Exception):
            return None
        exact = self._exact(values)
        if exact is None and not np.isfinite(ours).all():
            return None
        if exact is None or not self._is_close(ours, exact, 0):
            exact = self._exact(values, _SURE_DIGITS)
        if exact is None:
            return None
        found = self._call(self._function, self._passed, values)
        if self._is_close(found, exact, 0) or self._is_close(
            found, exact, self._slack(values, ours, exact)
        ):
            return None
        return _Failure(values, exact, found)

    def _is_close(self, found: Any, exact: Any, slack: float) -> bool:
        if isinstance(found, Exception) or np.squeeze(found).shape != np.squeeze(exact).shape:
            return False
        with np.errstate(all="ignore"):
            gap = np.abs(np.squeeze(found) - np.squeeze(exact)).max()
        return bool(gap <= self._rtol * np.abs(exact).max() + self._floor + slack)

    def _slack(self, values: Values, ours: Any, exact: Any) -> float:
        """What rounding alone explains: the compiled function's own error, and how much it moves
        when the arguments change in their last digits."""
        random, step = np.random.default_rng(0), 100 * float(np.finfo(self._dtype).eps)
        gaps = [100 * np.abs(ours - exact).max()]
        for _ in range(3):
            moved = dict(values)
            for own in self._trials.arrays:
                if not self._trials.is_whole(own.name):
                    shape = values[own.name].shape if self._trials.is_free(own) else ()
                    moved[own.name] = values[own.name] * (1 + step * random.normal(size=shape))
            other = self._call(self._compiled, self._specification.names, moved)
            gaps += [] if isinstance(other, Exception) else [np.abs(other - ours).max()]
        return max((float(gap) for gap in gaps if np.isfinite(gap)), default=0.0)

    def simplified(self, failure: _Failure) -> _Failure:
        """Shorter arrays and rounder numbers, for as long as it still fails in the same way."""
        left = _MOST_SIMPLIFICATIONS
        while left > 0:
            for values in self._simpler(failure.values):
                left -= 1 + sum(array.size for array in values.values()) // 50
                found = self._failure(values) if self._trials.holds(values) else None
                if found and _kind(found) == _kind(failure):
                    failure = found
                    break
                if left <= 0:
                    break
            else:
                break
        return failure

    def _simpler(self, values: Values) -> Iterator[Values]:
        trials, pinned = self._trials, self._specification.pinned
        for size in (own for own in trials.inputs if own.is_size and own.name not in pinned):
            length = int(values[size.name])
            for shorter in dict.fromkeys(n for n in (1, length // 2, length - 1) if 0 < n < length):
                for keeps_last in (False, True):
                    yield from self._cut(values | {size.name: np.asarray(shorter)}, keeps_last)
        for own in trials.arrays:
            array = values[own.name]
            if not trials.is_free(own):
                identity = (
                    np.broadcast_to(np.eye(*array.shape[-2:]), array.shape)
                    if len(axes(own.symbol)) == 2
                    else array
                )
                if not np.array_equal(identity, array):
                    yield values | {own.name: identity}
                continue
            for place in np.ndindex(array.shape):
                for number in _rounder(float(array[place])):
                    if trials.allows(own.name, number):
                        changed = array.copy()
                        changed[place] = number
                        yield values | {own.name: changed}

    def _cut(self, values: Values, keeps_last: bool) -> Iterator[Values]:
        for own in self._trials.arrays:
            shape = [size_value(length, values) for length in own.shape]
            is_tied = {"orthonormal", "idempotent"} & self._specification.domain.traits[own.name]
            if min(shape, default=1) < 1 or (is_tied and tuple(shape) != values[own.name].shape):
                return
            corner: Any = (*(slice(-n, None) if keeps_last else slice(n) for n in shape), ...)
            values = values | {own.name: values[own.name][corner]}
            if list(values[own.name].shape) != shape:
                return
        yield values

    def told(self, failure: _Failure) -> str:
        arguments = self._arguments(self._passed, failure.values)
        call = ", ".join(f"{keyword}={_shown(value)}" for keyword, value in arguments.items())
        name, found = getattr(self._function, "__name__", "function"), failure.found
        if isinstance(found, Exception):
            outcome = f"raises {type(found).__name__}: {found}"
        elif _kind(failure) == "shape":
            outcome = f"has shape {found.shape} instead of {failure.exact.shape}"
        else:
            outcome = f"gives {_shown(found)}"
        return f"{name}({call}) {outcome}, where the formula gives {_shown(failure.exact)}"


def _kind(failure: _Failure) -> str:
    if isinstance(failure.found, Exception):
        return type(failure.found).__name__
    if np.squeeze(failure.found).shape != np.squeeze(failure.exact).shape:
        return "shape"
    return "value" if np.isfinite(failure.found).all() else "overflow"


def _rounder(number: float) -> list[float]:
    if number in _SIMPLE:
        return list(_SIMPLE[: _SIMPLE.index(number)])
    return [*_SIMPLE, *{float(f"{number:.1g}")} - {number}]


def _shown(value: Any) -> str:
    array = np.asarray(value)
    if array.size > 40:
        return (
            " ".join(np.array2string(array, separator=", ", threshold=20).split())
            + f" of shape {array.shape}"
        )
    return repr(array.tolist())
