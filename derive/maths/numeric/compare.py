"""Whether two computed values agree."""

from __future__ import annotations

from enum import Enum, auto

from flint import arb

from derive.maths.numeric.values import (
    Value,
    ball,
    complex_ball,
    entries,
    exact,
    is_complex,
    is_matrix,
    precise,
    real_parts,
)

__all__ = ["Agreement", "compare"]

RELATIVE_WIDTH = 2.0**-40
# Where both sides cancel to 0 there is no size to compare with. A value that is merely tiny never
# comes to this test, since its ball excludes 0.
CANCELLED_WIDTH = 2.0**-100


class Agreement(Enum):
    EQUAL = auto()
    DIFFERENT = auto()
    UNKNOWN = auto()


@precise
def compare(a: Value, b: Value) -> Agreement:
    """DIFFERENT is certain. EQUAL means that the balls overlap and are narrow for their size."""
    pairs = _paired(ball(exact(a)), ball(exact(b)))
    if pairs and (is_complex(a) or is_complex(b)):
        parts = ([real_parts(complex_ball(side)) for side in pair] for pair in pairs)
        pairs = [pair for sides in parts for pair in zip(*sides, strict=True)]
    if pairs is None or any(x.is_nan() or y.is_nan() for x, y in pairs):
        return Agreement.UNKNOWN
    if not all(x.overlaps(y) for x, y in pairs):
        return Agreement.DIFFERENT
    if all(x == y for x, y in pairs):
        return Agreement.EQUAL
    size = max(side.abs_lower() for pair in pairs for side in pair)
    allowed = size * RELATIVE_WIDTH if size > 0 else CANCELLED_WIDTH
    narrow = all(x.rad() + y.rad() < allowed for x, y in pairs)
    return Agreement.EQUAL if narrow else Agreement.UNKNOWN


def _paired(a: Value, b: Value) -> list[tuple[arb, arb]] | None:
    """A bare 0 fits any shape."""
    if is_matrix(a) and is_matrix(b):
        if (a.nrows(), a.ncols()) != (b.nrows(), b.ncols()):
            return None
        return list(zip(a.entries(), b.entries(), strict=True))
    if is_matrix(b):
        a, b = b, a
    return [(cell, b) for cell in entries(a)] if not is_matrix(a) or b == 0 else None
