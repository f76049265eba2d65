"""Where to look next for a point at which an inequality fails.

Each search is given `gap_at`, which tries some unknowns and says how far the inequality is from
failing there, with the unknowns as they were settled, or None if they gave no point.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from enum import Enum, auto
from itertools import pairwise
from operator import itemgetter

from flint import fmpq

from derive.maths.decide.evaluation.unknowns import Unknowns, rounded
from derive.maths.numeric.draws import uniform

Found = tuple[float, Unknowns]
GapAt = Callable[[Unknowns], Found | None]

MOST_MOVES = 240
MOST_KEYS = 40
FINEST_STRIDE = 1e-7
NO_GAP = 1e-9
# Falls that shrink by less than this at each step may add up to anything.
SLOWEST_LEVELLING = 0.8
MOST_WAVING, WAVE_SAMPLES, FAR_WAVE, TROUGHS = 2, 200, 1_000_000, 6
_FAR_POWERS = 4, 8, 16, 32, 64, 128


class Trend(Enum):
    """What the gap does along a path that leads out of the points tried."""

    CLOSES = auto()
    LEVELS = auto()
    UNCLEAR = auto()


def descend(
    start: Found, gap_at: GapAt, among: Sequence[Hashable] = (), stride: float = 0
) -> float:
    """Move one number at a time, by a stride that doubles when it helps and shrinks when not.

    Gives the least gap that was reached.
    """
    gap, unknowns = start
    keys = [k for k in among or unknowns.values if unknowns.ranges[k].is_continuous][:MOST_KEYS]
    strides = {key: stride or (abs(float(unknowns.values[key])) + 0.1) / 2 for key in keys}
    for move in range(MOST_MOVES if keys else 0):
        key = keys[move % len(keys)]
        if key not in unknowns.values:
            continue
        value = rounded(float(unknowns.values[key]) + strides[key], 9)
        is_allowed = unknowns.ranges[key].admits(value) and abs(value) < 10**12
        found = gap_at(unknowns.with_values({key: value})) if is_allowed else None
        if found and found[0] < gap:
            (gap, unknowns), strides[key] = found, 2 * strides[key]
        else:
            strides[key] *= -0.5
        if all(abs(stride) < FINEST_STRIDE for stride in strides.values()):
            break
    return gap


def go_far(start: Unknowns, gap_at: GapAt) -> Trend:
    """Take each number far out, and very near the ends of its range."""
    trend = Trend.UNCLEAR
    sizes = [fmpq(10) ** power for power in _FAR_POWERS]
    for key in list(start.values)[:MOST_KEYS]:
        within = start.ranges[key]
        if within.count or within.choices or within.fixed:
            continue
        ends = dict.fromkeys(e for e in (within.low, within.high, fmpq(0)) if type(e) is fmpq)
        paths = [[way * size for size in sizes] for way in (1, -1)]
        paths += [[end + way / size for size in sizes] for end in ends for way in (1, -1)]
        for path in paths:
            found = [gap_at(start.with_values({key: v})) for v in path if within.admits(v)]
            if _trend([each[0] for each in found if each]) is Trend.CLOSES:
                trend = Trend.CLOSES
    return trend


def grow(start: Unknowns, key: Hashable, gap_at: GapAt, largest: int) -> Trend:
    """Double a count again and again."""
    gaps, size = [], 2
    while size <= largest:
        if start.ranges[key].admits(value := fmpq(size)):
            if (found := gap_at(start.with_values({key: value}))) is None:
                break
            gaps.append(found[0])
            start = found[1]
        size *= 2
    return _trend(gaps)


def _trend(gaps: Sequence[float]) -> Trend:
    """The last few falls of the gap are carried on as a geometric series."""
    falls = [before - after for before, after in pairwise(gaps[-6:])]
    if len(falls) < 5 or not all(map(math.isfinite, falls)):
        return Trend.UNCLEAR
    if abs(falls[-1]) <= NO_GAP * gaps[-1]:
        return Trend.LEVELS
    if min(falls) <= 0 or gaps[-1] <= NO_GAP:
        return Trend.UNCLEAR
    ratio = falls[-1] / falls[-2]
    if ratio > SLOWEST_LEVELLING:
        return Trend.CLOSES
    # A bound that is the limit itself leaves just the gap to fall, give or take the estimate.
    return Trend.CLOSES if falls[-1] * ratio / (1 - ratio) > 1.02 * gaps[-1] else Trend.LEVELS


def troughs_sink(start: Unknowns, gap_at: GapAt) -> bool:
    """Waves with no common period come ever nearer to their worst case.

    Descend into several troughs of the gap. Whether the deepest is alone at its depth, and nearer
    to failing than to the shallowest.
    """
    for key in list(start.values)[:MOST_WAVING]:
        within = start.ranges[key]
        if within.count or within.choices or within.fixed:
            continue
        way = 1 if within.high is None else -1
        places = (round(FAR_WAVE * (1 + uniform("wave", n) / 2)) for n in range(WAVE_SAMPLES))
        values = (fmpq(way * each, 1 if within.whole else 100) for each in dict.fromkeys(places))
        found = (gap_at(start.with_values({key: v})) for v in values if within.admits(v))
        nearest = sorted(filter(None, found), key=itemgetter(0))[:TROUGHS]
        depths = sorted(descend(each, gap_at, [key], 0.1) for each in nearest)
        if len(depths) < TROUGHS or depths[-1] < 100 * FINEST_STRIDE:  # the sides touch in each
            continue
        if NO_GAP < depths[0] < min(0.999 * depths[1], depths[-1] / 2):
            return True
    return False
