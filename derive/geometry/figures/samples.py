"""Data points, drawn over the regions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from derive.geometry.analysis import Analysis
from derive.geometry.errors import FigureError


@dataclass(frozen=True)
class Samples:
    """`members` holds the index of each point's class, or -1 for none."""

    points: np.ndarray
    members: np.ndarray


def samples_of(points: Any, classes: Any, analysis: Analysis) -> Samples:
    size = analysis.dimension
    try:
        array = np.asarray(points, np.float64)
    except (TypeError, ValueError):
        raise FigureError("points must be an array of numbers") from None
    array = array[:, None] if size == array.ndim == 1 else array
    if array.shape[1:] != (size,) or not np.isfinite(array).all():
        raise FigureError(f"points must be finite, with shape (n, {size})")
    if classes is None:
        return Samples(array, np.full(len(array), -1))
    names = [gaussian.name for gaussian in analysis.classes]
    places = {key: index for index, name in enumerate(names) for key in (index, name)}
    given = np.asarray(classes)
    if given.shape != array.shape[:1] or not set(given.tolist()) <= places.keys():
        raise FigureError(f"classes must give each point an index, or one of {', '.join(names)}")
    return Samples(array, np.array([places[key] for key in given.tolist()], int))
