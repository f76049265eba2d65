"""Two dimensions: each class's region and contours, and the boundaries between the regions."""

from __future__ import annotations

from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from derive.geometry.figures import style
from derive.geometry.figures.scene import Scene

_GRID = 400
_CROWDED_GRID = 240
_TINT = 0.2
_SHARED = (0.92, 0.92, 0.92)  # where equal classes win together


def draw(scene: Scene) -> Figure:
    figure = style.new_figure(6.4, 5.2)
    axes = figure.add_subplot()
    crowded = scene.is_crowded
    weight = 1.2 if crowded else 2.2
    lines = _fill_regions(axes, scene)
    has_point = False
    for points in scene.touches(_GRID):
        if points.ndim == 2:
            lines.append(points)
        elif np.isfinite(points).all():
            axes.plot(*points, "o", color=style.INK, ms=5, zorder=5)
            has_point = True
    axes.add_collection(LineCollection(lines, colors=style.INK, lw=weight, zorder=3))

    angles = np.linspace(0, 2 * np.pi, 121)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    for index, (x, y) in enumerate(scene.means):
        colour = style.colour(index)
        rings = [scene.contour(index, sigmas * circle) for sigmas in ((1,) if crowded else (1, 2))]
        axes.add_collection(LineCollection(rings, colors=[colour], linewidths=[1.6, 0.9]))
        axes.plot(x, y, **style.mean_marker(index, scene.mark_size(index)))
        if crowded:
            style.name_point(axes, scene.name(index), x, y)

    axes.set(xlim=scene.window[0], ylim=scene.window[1], title=scene.title)
    axes.set(xlabel=scene.labels[0], ylabel=scene.labels[1])
    if scene.is_proportionate:
        axes.set_aspect("equal")
    entries: list[tuple[Artist, str]] = []
    if not crowded:
        entries += [(style.class_key(k), scene.name(k)) for k in range(len(scene.means))]
    if lines:
        entries.append((Line2D([], [], color=style.INK, lw=weight), "boundary"))
    elif has_point:
        entries.append((Line2D([], [], color=style.INK, marker="o", ms=5, ls=""), "boundary"))
    if entries:
        style.add_legend(figure, entries)
    return figure


def _fill_regions(axes: Axes, scene: Scene) -> list[np.ndarray]:
    """Shade where each class leads all the others, and return the edges of those regions."""
    count = _CROWDED_GRID if scene.is_crowded else _GRID
    x, y = scene.grid(count, spare=count // 2)
    scores = scene.scores(np.stack(np.meshgrid(x, y), axis=-1))[scene.rivals]
    winners = scores.argmax(axis=0)
    present = np.unique(winners)
    if len(present) == 1:
        axes.set_facecolor(_tint(scene, present[0]))
        return []
    scores = scores[present]
    edges: list[Any] = []
    for place, winner in enumerate(present):
        rows, columns = (_extent((winners == winner).any(axis=axis)) for axis in (1, 0))
        near = scores[:, rows, columns]
        lead = near[place] - np.delete(near, place, axis=0).max(axis=0)
        contours = contour_generator(
            x[columns], y[rows], lead, line_type="Separate", fill_type="OuterCode"
        )
        tint = _tint(scene, winner)
        for points, codes in zip(*contours.filled(0, np.inf), strict=True):
            axes.add_artist(PathPatch(Path(points, codes), color=tint, lw=0, zorder=0))
        if place < len(present) - 1:  # the last region's edges are all some other region's too
            edges += contours.lines(0)
    return edges


def _tint(scene: Scene, rival: int) -> style.Colour:
    index = scene.rivals[rival]
    return _SHARED if index in scene.repeated else style.colour(index, _TINT)


def _extent(present: np.ndarray) -> slice:
    found = np.flatnonzero(present)
    return slice(max(0, found[0] - 1), found[-1] + 2)
