"""The kind of surface on which a quadratic function is 0, and its everyday name."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from derive.geometry.shapes import Shape


class Kind(StrEnum):
    HYPERPLANE = "hyperplane"
    PARALLEL_HYPERPLANES = "parallel hyperplanes"
    INTERSECTING_HYPERPLANES = "intersecting hyperplanes"
    HYPERSPHERE = "hypersphere"
    HYPERELLIPSOID = "hyperellipsoid"
    HYPERPARABOLOID = "hyperparaboloid"
    HYPERHYPERBOLOID = "hyperhyperboloid"
    CONE = "cone"
    POINT = "point"
    EMPTY = "empty"
    EVERYWHERE = "everywhere"


@dataclass(frozen=True)
class Surface:
    """`favours` is 1 or -1 if the function has that sign wherever it is not 0, and otherwise 0."""

    kind: Kind
    name: str
    cylinder: bool = False
    favours: int = 0


_FLATS = ("point", "line", "plane")
# In the plane, as a cylinder in space, and in space.
_CURVED = {
    Kind.HYPERSPHERE: ("circle", "circular cylinder", "sphere"),
    Kind.HYPERELLIPSOID: ("ellipse", "elliptic cylinder", "ellipsoid"),
    Kind.HYPERPARABOLOID: ("parabola", "parabolic cylinder", "paraboloid"),
    Kind.HYPERHYPERBOLOID: ("hyperbola", "hyperbolic cylinder", "hyperboloid"),
    Kind.CONE: ("", "", "cone"),
}


def nowhere(favours: int) -> Surface:
    return Surface(Kind.EMPTY, "no boundary", favours=favours)


EVERYWHERE = Surface(Kind.EVERYWHERE, "a tie everywhere")


def surface(shape: Shape) -> Surface:
    flat = _flat(shape.dimension - 1, "hyperplane")
    indefinite = shape.positive and shape.negative
    if shape.centre is None:
        if not shape.rank:
            return Surface(Kind.HYPERPLANE, flat)
        style = "" if shape.rank == 1 else "hyperbolic {}" if indefinite else "elliptic {}"
        return _curved(Kind.HYPERPARABOLOID, shape.rank + 1, shape.dimension, style)
    if not shape.rank:
        return nowhere(shape.level) if shape.level else EVERYWHERE
    if indefinite:
        return _saddle(shape, flat)
    bend = 1 if shape.positive else -1
    if shape.level == bend:
        return nowhere(bend)
    if not shape.level:
        if shape.rank == 1:
            return Surface(Kind.HYPERPLANE, f"double {flat}", favours=bend)
        free = shape.dimension - shape.rank
        return Surface(Kind.POINT, _flat(free, f"{free}-dimensional flat"), free > 0, bend)
    if shape.rank == 1:
        pair = "two points" if shape.dimension == 1 else f"two parallel {flat}s"
        return Surface(Kind.PARALLEL_HYPERPLANES, pair)
    kind = Kind.HYPERSPHERE if shape.round else Kind.HYPERELLIPSOID
    return _curved(kind, shape.rank, shape.dimension)


def _flat(dimension: int, otherwise: str) -> str:
    return _FLATS[dimension] if dimension < len(_FLATS) else otherwise


def _saddle(shape: Shape, flat: str) -> Surface:
    if not shape.level:
        if shape.rank == 2:
            return Surface(Kind.INTERSECTING_HYPERPLANES, f"two intersecting {flat}s")
        counts = max(shape.positive, shape.negative), min(shape.positive, shape.negative)
        style = "{}" if shape.rank == 3 else f"{{}} of signature {counts}"
        return _curved(Kind.CONE, shape.rank, shape.dimension, style)
    # The numbers of plus and minus signs, once the equation reads ± y₁² ± y₂² ... = 1.
    plus, minus = (shape.positive, shape.negative)[:: -shape.level]
    if shape.rank == 2:
        style = ""
    elif plus == 1 or minus == 1:
        style = "{} of two sheets" if plus == 1 else "{} of one sheet"
    else:
        style = f"{{}} of signature {plus, minus}"
    return _curved(Kind.HYPERHYPERBOLOID, shape.rank, shape.dimension, style)


def _curved(kind: Kind, used: int, dimension: int, style: str = "") -> Surface:
    """A surface that curves in `used` of the dimensions."""
    curve, extruded, solid = _CURVED[kind]
    name = (style or "{}").format({2: curve, 3: solid}.get(used, kind.value))
    if used < dimension:
        article = "an" if name[0] in "aeiou" else "a"
        name = extruded if dimension == 3 else f"cylinder over {article} {name}"
    return Surface(kind, name, used < dimension)
