"""The boundary between two classes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from math import isfinite, log10, sqrt

from flint import fmpq_mat

from derive.geometry import kinds
from derive.geometry.classes import Gaussian
from derive.geometry.constants import Constant
from derive.geometry.equations import LATEX, PLAIN, Equation
from derive.geometry.kinds import Kind, Surface
from derive.geometry.numerals import floats
from derive.geometry.quadrics import Quadric, discriminant
from derive.geometry.shapes import Shape, approximate_shape, exact_shape

DIGITS = 7
_FULL_DIGITS = 17


@dataclass(frozen=True)
class Boundary:
    """Where two classes tie.

    `equation` is g_i − g_j = 0 in LaTeX; its left side is positive where the first class wins.
    Unless it is `exact`, its coefficients are rounded. `rounded` is a short form in plain text.
    `winner` is the class that wins wherever they do not tie, if one does.
    """

    classes: tuple[int, int]
    kind: Kind
    cylinder: bool
    name: str
    equation: str
    exact: bool = field(repr=False)
    rounded: str = field(repr=False)
    winner: int | None = field(default=None, repr=False)
    centre: tuple[float, ...] | None = field(default=None, repr=False)
    radius: float | None = field(default=None, repr=False)

    def _repr_latex_(self) -> str:
        return f"${self.equation}$"


@dataclass(frozen=True)
class Pair:
    """A boundary with the working behind it, which a prior of 0 leaves out."""

    boundary: Boundary
    digits: int = DIGITS
    difference: Quadric | None = None
    shape: Shape | None = None
    equation: Equation | None = None


def compare_all(classes: list[Gaussian], tolerance: float) -> list[Pair]:
    scores = [discriminant(gaussian) if gaussian.prior else None for gaussian in classes]
    pairs = []
    for i, own in enumerate(scores):
        for j, other in enumerate(scores[i + 1 :], i + 1):
            if own is None or other is None:
                pairs.append(_impossible((i, j), bool(own) - bool(other)))
            else:
                pairs.append(_compare((i, j), classes[i], classes[j], own, other, tolerance))
    return pairs


def _impossible(indices: tuple[int, int], favours: int) -> Pair:
    """A prior of 0 makes g = −∞. Two such classes tie everywhere, at a posterior of 0."""
    surface = kinds.nowhere(favours) if favours else kinds.EVERYWHERE
    latex = {1: r"\infty = 0", -1: r"-\infty = 0", 0: "0 = 0"}[favours]
    plain = latex.replace(r"\infty", "∞").replace("-", "−")
    return Pair(_boundary(indices, surface, latex, True, plain))


def _compare(
    indices: tuple[int, int],
    first: Gaussian,
    second: Gaussian,
    own: Quadric,
    other: Quadric,
    tolerance: float,
) -> Pair:
    difference = own - other
    if not tolerance:
        shape = exact_shape(first, second, difference)
    else:
        shape = approximate_shape(first, second, difference, tolerance)
        if not shape.rank:
            difference = _flattened(first, second, own, shape)
    surface, digits = kinds.surface(shape), _digits(first, second)
    equation = Equation(difference, digits)
    exact = not tolerance and equation.is_short
    latex = equation.exact(LATEX) if exact else equation.rounded(LATEX, _FULL_DIGITS - DIGITS)
    boundary = _boundary(indices, surface, latex, exact, equation.solved(PLAIN))
    return Pair(_located(boundary, shape, difference), digits, difference, shape, equation)


def _located(boundary: Boundary, shape: Shape, difference: Quadric) -> Boundary:
    """With its centre, if it has just one, and a sphere's radius."""
    if shape.centre is None or shape.rank < max(2, shape.dimension) or boundary.kind is Kind.EMPTY:
        return boundary
    centre, radius = tuple(floats(shape.centre)[:, 0].tolist()), None
    if boundary.kind is Kind.HYPERSPHERE:
        radius = sqrt(difference.at(shape.centre) * (-1 / difference.quadratic[0, 0]))
    fits = all(map(isfinite, (*centre, radius or 0)))
    return replace(boundary, centre=centre, radius=radius) if fits else boundary


def _flattened(first: Gaussian, second: Gaussian, own: Quadric, shape: Shape) -> Quadric:
    """The difference, once what agrees within the tolerance is made to agree exactly."""
    if shape.centre is not None and not shape.level:
        size = shape.dimension
        return Quadric(fmpq_mat(size, size), fmpq_mat(size, 1), Constant())
    mean = second.mean if shape.centre is None else first.mean
    return own - discriminant(replace(second, mean=mean, covariance=first.covariance))


def _boundary(
    indices: tuple[int, int], surface: Surface, latex: str, exact: bool, rounded: str
) -> Boundary:
    winner = {1: indices[0], -1: indices[1]}.get(surface.favours)
    kind, cylinder, name = surface.kind, surface.cylinder, surface.name
    return Boundary(indices, kind, cylinder, name, latex, exact, rounded, winner)


def _digits(*classes: Gaussian) -> int:
    """The expanded equation cancels two digits for each factor of 10 from the origin, in sigmas."""
    reach = max(
        float(gaussian.mean[k, 0] ** 2 / gaussian.covariance[k, k])
        for gaussian in classes
        for k in range(gaussian.dimension)
    )
    return DIGITS + max(0, int(log10(max(reach, 1))) - 2)
