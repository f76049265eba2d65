"""Where to look next for a point at which an inequality fails.

Each search is given `gap_at`, which tries some unknowns and says how far the inequality is from
failing there, with the unknowns as they were settled, or None if they gave no point.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import pairwise

from flint import fmpq

from derive.maths.decide.evaluation.unknowns import Unknowns, rounded

Found = tuple[float, Unknowns]
GapAt = Callable[[Unknowns], Found | None]

MOST_MOVES = 240
MOST_KEYS = 40
FINEST_STRIDE = 1e-7
_FAR_POWERS = 4, 8, 16, 32, 64, 128


def descend(start: Found, gap_at: GapAt) -> None:
    """Move one number at a time, by a stride that doubles when it helps and shrinks when not."""
    gap, unknowns = start
    keys = [key for key in unknowns.values if unknowns.ranges[key].is_continuous][:MOST_KEYS]
    strides = {key: (abs(float(unknowns.values[key])) + 0.1) / 2 for key in keys}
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
            return


def go_far(start: Unknowns, gap_at: GapAt) -> None:
    """Take each number far out, and very near the ends of its range."""
    for key in list(start.values)[:MOST_KEYS]:
        within = start.ranges[key]
        if within.count or within.choices or within.fixed:
            continue
        for size in (fmpq(10) ** power for power in _FAR_POWERS):
            ends = [end for end in (within.low, within.high, fmpq(0)) if type(end) is fmpq]
            near = (end + way / size for end in dict.fromkeys(ends) for way in (1, -1))
            for value in filter(within.admits, (size, -size, *near)):
                gap_at(start.with_values({key: value}))


def closes_steadily(start: Unknowns, key: Hashable, gap_at: GapAt, largest: int) -> bool:
    """Double a count. Whether the gap is still closing at the end, and no more slowly."""
    gaps, size = [], 2
    while size <= largest:
        if start.ranges[key].admits(value := fmpq(size)):
            if (found := gap_at(start.with_values({key: value}))) is None:
                break
            gaps.append(found[0])
            start = found[1]
        size *= 2
    falls = [before - after for before, after in pairwise(gaps[-6:])]
    return len(falls) == 5 and falls[0] > 1e-9 and all(b > 0.9 * a for a, b in pairwise(falls))
