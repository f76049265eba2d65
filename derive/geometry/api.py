"""Boundaries from Python."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from derive.geometry import figures, reports
from derive.geometry.analysis import Analysis, analyse
from derive.geometry.arrays import classes_from
from derive.geometry.classfile import ClassLayout, layout_of, read_classes
from derive.geometry.figures.samples import Samples, samples_of
from derive.geometry.intervals import Interval
from derive.geometry.pairs import Boundary
from derive.text.wording import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["boundaries", "read_boundaries"]


class Boundaries(Sequence[Boundary]):
    """The boundary of each pair of classes, in the order (0, 1), (0, 2), ..., (1, 2), ...

    It prints as `derive boundary` does, and displays as maths in Jupyter.
    """

    def __init__(self, analysis: Analysis, layout: ClassLayout) -> None:
        self._analysis = analysis
        self._layout = layout
        self._boundaries = tuple(pair.boundary for pair in analysis.pairs)

    def __getitem__(self, index: Any) -> Any:
        return self._boundaries[index]

    def __len__(self) -> int:
        return len(self._boundaries)

    @property
    def intervals(self) -> tuple[Interval, ...] | None:
        """In one dimension, each (low, high, winner) from left to right."""
        return self._analysis.intervals

    @property
    def bayes_error(self) -> float | None:
        """In one dimension, the probability of choosing the wrong class."""
        return self._analysis.bayes_error

    def figure(
        self, *, points: Any = None, classes: Any = None, labels: Any = None, limits: Any = None
    ) -> Figure:
        """A Matplotlib figure, for classes in one, two or three dimensions.

        `points` is (n, d), and `classes` gives each its class, by index or name. `labels` and
        `limits` have a name and a (low, high) for each axis.
        """
        return figures.draw(self._analysis, *self._view(points, classes, labels, limits))

    def plot(
        self,
        path: str | PathLike[str],
        *,
        points: Any = None,
        classes: Any = None,
        labels: Any = None,
        limits: Any = None,
    ) -> None:
        """Write the figure to a .png, .svg or .pdf file."""
        layout, samples = self._view(points, classes, labels, limits)
        figures.save(self._analysis, layout, Path(path), samples)

    def _view(
        self, points: Any, classes: Any, labels: Any, limits: Any
    ) -> tuple[ClassLayout, Samples | None]:
        given = {"labels": labels, "limits": limits}
        table = {key: np.asarray(each).tolist() for key, each in given.items() if each is not None}
        asked = layout_of(table, self._analysis.dimension)
        layout = replace(self._layout, **{key: getattr(asked, key) for key in table})
        return layout, None if points is None else samples_of(points, classes, self._analysis)

    def to_json(self) -> str:
        """What `derive boundary --format json` prints."""
        return reports.as_json(self._analysis)

    def __str__(self) -> str:
        return reports.as_text(self._analysis)

    def __repr__(self) -> str:
        return f"<Boundaries: {self[0].name if len(self) == 1 else counted(len(self), 'pair')}>"

    def _repr_html_(self) -> str:
        return reports.as_html(self._analysis)


def boundaries(
    means: Any,
    covariances: Any,
    priors: Any = None,
    *,
    names: Sequence[str] | None = None,
    tolerance: float | None = None,
) -> Boundaries:
    """The boundaries between K Gaussian classes in d dimensions.

    `means` is (K, d) and `covariances` (K, d, d); on a line they may be K means and K variances.
    `priors` are K weights, or None for equal ones. Integers, fractions, decimals and strings such
    as "1/3" are exact. If there is a float among them, kinds are judged within `tolerance`: by
    default 1e-9, or 1e-4 for float32. A bad argument raises ValueError, which names it.
    """
    return Boundaries(
        analyse(*classes_from(means, covariances, priors, names, tolerance)), ClassLayout()
    )


def read_boundaries(path: str | PathLike[str]) -> Boundaries:
    """The boundaries between the classes of a class file. A bad one raises ValueError."""
    classes, layout = read_classes(Path(path))
    return Boundaries(analyse(classes, tolerance=0), layout)
