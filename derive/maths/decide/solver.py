"""Move some unknowns of a point until given equations hold there.

All of them may first slide towards the nearest solution. Then most are rounded, and only as many
as there are independent equations are refined, by Newton's method. These end as exact rationals
if that satisfies the equations exactly, and otherwise as balls as wide as the last correction.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from fractions import Fraction

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from derive.maths.decide.evaluation.scope import Point
from derive.maths.decide.evaluation.unknowns import Unknowns, rounded
from derive.maths.decide.instances import Instance
from derive.maths.numeric.draws import uniform
from derive.maths.numeric.values import Indeterminate, Scalar, Undefined

MOST_UNKNOWNS = 250
MOST_SLIDES = 25
MOST_STEPS = 30
# Newton's method has ended when a correction is this small, or is lost in the residuals' radii.
CONVERGED = 1e-66
WIDEST_SOLUTION = 1e-9
_NUDGE = 2.0**-56
Array = NDArray[np.float64]


class _Failed(Exception):
    pass


def solve(point: Point, equations: Sequence[Instance], *, slide: bool) -> Unknowns | None:
    """Without `slide`, the unknowns that are not needed keep their values."""
    try:
        with np.errstate(all="ignore"):
            system = _System(point, equations)
            if slide:
                system.slide()
            return system.refine()
    except (_Failed, Undefined, Indeterminate, np.linalg.LinAlgError):
        return None


def _floats(numbers: Sequence[Scalar]) -> Array:
    found = np.array([float(arb(number)) for number in numbers])
    if not np.isfinite(found).all():
        raise _Failed
    return found


class _System:
    def __init__(self, point: Point, equations: Sequence[Instance]) -> None:
        self.point, self.equations = point, equations
        self.users: dict[Hashable, list[int]] = {}
        self.lengths = []
        for number, equation in enumerate(equations):
            alone = point.at(point.unknowns)
            self.lengths.append(len(equation.residuals(alone)))
            for key in alone.touched:
                if point.unknowns.ranges[key].is_continuous:
                    self.users.setdefault(key, []).append(number)
        self.keys = list(self.users)
        if not 0 < len(self.keys) <= MOST_UNKNOWNS:
            raise _Failed
        self.starts = np.cumsum([0, *self.lengths])
        self.values = {key: point.unknowns.values[key] for key in self.keys}
        self.ranges = [point.unknowns.ranges[key] for key in self.keys]

    def _residuals(
        self, values: dict[Hashable, Scalar], which: Sequence[int] | None = None
    ) -> list[Scalar]:
        point = self.point.at(self.point.unknowns.with_values(values))
        numbers = range(len(self.equations)) if which is None else which
        parts = [self.equations[number].residuals(point) for number in numbers]
        if any(len(part) != self.lengths[n] for n, part in zip(numbers, parts, strict=True)):
            raise _Failed
        return [residual for part in parts for residual in part]

    def _column(self, values: dict[Hashable, Scalar], at: Sequence[Scalar], key: Hashable) -> Array:
        step = (abs(arb(values[key])).mid() + 1e-3) * _NUDGE
        moved = self._residuals({**values, key: (values[key] + step).mid()}, self.users[key])
        rows = [r for n in self.users[key] for r in range(self.starts[n], self.starts[n + 1])]
        column = np.zeros(len(at))
        gaps = [arb(new).mid() - arb(at[row]).mid() for row, new in zip(rows, moved, strict=True)]
        column[rows] = _floats([gap / step for gap in gaps])
        return column

    def _jacobian(
        self, values: dict[Hashable, Scalar], at: Sequence[Scalar], keys: Sequence[Hashable]
    ) -> Array:
        return np.column_stack([self._column(values, at, key) for key in keys])

    def _at(self, place: Array) -> dict[Hashable, Scalar]:
        return dict(zip(self.keys, map(arb, place.tolist()), strict=True))

    def slide(self) -> None:
        """Gauss and Newton's method, with steps that shrink near the end of a range."""
        place = _floats([*self.values.values()])
        low, high = (
            np.array([default if end is None else float(arb(end)) for end in ends])
            for ends, default in (
                ([r.low for r in self.ranges], -np.inf),
                ([r.high for r in self.ranges], np.inf),
            )
        )
        exact = self._residuals(self._at(place))
        residuals, slopes = _floats(exact), None
        for _ in range(MOST_SLIDES):
            is_fresh = slopes is None
            slopes = self._jacobian(self._at(place), exact, self.keys) if slopes is None else slopes
            room = np.minimum(np.minimum(place - low, high - place), np.abs(place) + 1)
            sizes = np.linalg.norm(slopes * room, axis=1)
            sizes = np.where(
                sizes > 1e-9 * sizes.max(initial=0), sizes, max(sizes.max(initial=0), 1)
            )
            if np.abs(residuals / sizes).max() < 1e-10:
                break
            step = (
                room * np.linalg.lstsq(slopes * room / sizes[:, None], -residuals / sizes, 1e-7)[0]
            )
            share = min(
                1.0,
                0.8
                * np.nanmin(np.where(step > 0, high - place, place - low) / abs(step), initial=9),
            )
            for _ in range(5 if is_fresh else 1):
                try:
                    moved = self._residuals(self._at(place + share * step))
                    gain = np.linalg.norm(_floats(moved) / sizes) / np.linalg.norm(
                        residuals / sizes
                    )
                except (_Failed, Undefined, Indeterminate):
                    gain = np.float64(np.inf)
                if gain < 1 - 0.1 * share:
                    break
                share /= 3
            else:
                if is_fresh:
                    raise _Failed
                slopes = None
                continue
            step, change = share * step, _floats(moved) - residuals
            slopes = slopes + np.outer(change - slopes @ step, step) / (step @ step)  # Broyden
            slopes = slopes if gain < 0.3 else None
            place, exact, residuals = place + step, moved, _floats(moved)
        else:
            raise _Failed
        self.values = self._at(place)

    def _pivots(self, at: Sequence[Scalar]) -> tuple[list[Hashable], Array]:
        """Unknowns whose columns span the rest, taken symbol by symbol in a drawn order."""
        seed = self.point.unknowns.seed, len(self.point.unknowns.redraws)
        ranked = sorted(self.keys, key=lambda k: (uniform(seed, k[0]), uniform(seed, k)))  # type: ignore[index]
        values = {key: arb(value) for key, value in self.values.items()}
        columns: dict[Hashable, Array] = {}
        chosen: list[Hashable] = []
        basis = np.zeros((len(at), 0))
        for least in (0.03, 1e-5):
            for key in ranked:
                if len(chosen) < len(at) and key not in chosen:
                    if key not in columns:
                        columns[key] = self._column(values, at, key)
                    rest = columns[key] - basis @ (basis.T @ columns[key])
                    size = np.linalg.norm(rest)
                    if size > max(least * np.linalg.norm(columns[key]), 1e-8):
                        chosen.append(key)
                        basis = np.column_stack([basis, rest / size])
        if not chosen:
            raise _Failed
        return chosen, np.column_stack([columns[key] for key in chosen])

    def refine(self) -> Unknowns:
        at = self._residuals({key: arb(value) for key, value in self.values.items()})
        pivots, slopes = self._pivots(at)
        kept = {
            key: value if type(value) is fmpq else self._short(key, value)
            for key, value in self.values.items()
            if key not in pivots
        }
        values = {key: arb(kept.get(key, value)).mid() for key, value in self.values.items()}
        values |= {key: arb(value) for key, value in kept.items()}
        undo, last, stalls = np.linalg.pinv(slopes, 1e-13), None, 0
        for _ in range(MOST_STEPS):
            at = self._residuals(values)
            size = max(abs(arb(each).mid()) for each in at)
            if last is not None and not size < last / 1000:
                stalls += 1 if size < last / 3 else 3
                if stalls > 14:
                    return self._guessed(kept, {key: values[key] for key in pivots})
                if not all(arb(each).contains(0) for each in at):
                    undo = np.linalg.pinv(self._jacobian(values, at, pivots), 1e-13)
            last = size
            step = undo @ _floats(at if not size > 0 else [arb(each).mid() / size for each in at])
            noise = np.abs(undo) @ _floats([arb(each).rad() for each in at])
            errors = np.abs(step) * float(size) + noise
            scales = np.abs(_floats([values[key] for key in pivots])) + 1e-3
            if (np.abs(step) * float(size) <= CONVERGED * scales + noise).all():
                if (errors > WIDEST_SOLUTION * scales).any():
                    raise _Failed
                radii = 4 * errors + CONVERGED * scales
                return self._settled(kept, {key: values[key] for key in pivots}, radii)
            for key, change in zip(pivots, step.tolist(), strict=True):
                values[key] = (values[key] - size * change).mid()
        raise _Failed

    def _guessed(self, kept: dict[Hashable, Scalar], near: dict[Hashable, arb]) -> Unknowns:
        """Newton's method only creeps towards a repeated root, which is often a simple fraction."""
        simple = {
            key: Fraction(*_floats([value])).limit_denominator(12) for key, value in near.items()
        }
        values = {**kept, **{key: fmpq(*each.as_integer_ratio()) for key, each in simple.items()}}
        admitted = all(self.point.unknowns.ranges[key].admits(v) for key, v in values.items())
        if not admitted or not all(each == 0 for each in self._residuals(values)):
            raise _Failed
        return self.point.unknowns.with_values(values)

    def _short(self, key: Hashable, value: arb) -> Scalar:
        near = rounded(float(value), 4)
        return near if self.point.unknowns.ranges[key].admits(near) else value.mid().fmpq()

    def _settled(
        self, kept: dict[Hashable, Scalar], found: dict[Hashable, arb], radii: Array
    ) -> Unknowns:
        balls = {
            key: value + arb(0, radius)
            for (key, value), radius in zip(found.items(), radii.tolist(), strict=True)
        }
        exact = {key: _rational_in(ball) for key, ball in balls.items()}
        is_exact = None not in exact.values() and all(
            arb(each).contains(0) for each in self._residuals({**kept, **exact})
        )
        values = {**kept, **(exact if is_exact else balls)}
        if not all(self.point.unknowns.ranges[key].admits(v) for key, v in values.items()):
            raise _Failed
        if not is_exact and not all(arb(each).contains(0) for each in self._residuals(values)):
            raise _Failed
        return self.point.unknowns.with_values(values)


def _rational_in(ball: arb) -> fmpq | None:
    """One so simple that it cannot lie in the ball by chance."""
    middle = ball.mid().fmpq()
    largest = max(int(float(ball.rad()) ** -0.4), 1)
    near = Fraction(int(middle.p), int(middle.q)).limit_denominator(largest)
    found = fmpq(near.numerator, near.denominator)
    return found if ball.contains(found) else None
