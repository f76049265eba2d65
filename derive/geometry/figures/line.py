"""One dimension: the weighted densities, the boundaries and the error."""

from __future__ import annotations

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from derive.geometry.equations import decimal
from derive.geometry.figures import style
from derive.geometry.figures.scene import Scene

_STRIP = 0.05  # the height of the band that shows each interval's class


def draw(scene: Scene) -> Figure:
    intervals, error = scene.analysis.intervals, scene.analysis.bayes_error
    assert intervals is not None and error is not None
    figure = style.new_figure(8, 4.3)
    axes = figure.add_subplot()
    ((low, high),) = scene.window
    ends = [interval.low for interval in intervals if low < interval.low < high]
    x = np.union1d(scene.grid(2000, spare=8000)[0], ends)
    # The kernels leave out the factor that all classes share.
    densities = np.exp(scene.scores(x[:, None])) / np.sqrt(2 * np.pi)
    top = 1.08 * densities.max() or 1
    for index, density in enumerate(densities):
        wins = np.zeros(len(x) - 1, bool)
        for interval in intervals:
            if interval.winner == index:
                wins |= (interval.low <= x[:-1]) & (x[1:] <= interval.high)
        loses = np.append(~wins, False) | np.append(False, ~wins)
        axes.fill_between(x, density, where=list(loses), color="0.3", alpha=0.35, lw=0)
        axes.plot(x, density, color=style.colour(index), lw=2.4)
        _mark_peak(axes, scene, index, x[density.argmax()], density.max())
    for start, end, winner in intervals:
        if start < high and end > low:
            span = [max(start, low), min(end, high)]
            axes.fill_between(span, -_STRIP * top, 0, color=style.colour(winner, 0.6), lw=0)
    touches = [float(point[0]) for point in scene.touches(1) if np.isfinite(point).all()]
    _mark_boundaries(axes, scene, sorted(ends + touches))
    axes.set(xlim=(low, high), ylim=(-_STRIP * top, top), xlabel=scene.labels[0])
    axes.set(ylabel="prior × density", title=scene.title)
    axes.spines[["top", "right"]].set_visible(False)

    entries: list[tuple[Artist, str]] = []
    if not scene.is_crowded:
        entries += [(style.class_key(k), scene.name(k)) for k in range(len(densities))]
    if ends or touches:
        entries.append((Line2D([], [], color=style.INK, ls="--"), "boundary"))
    entries.append((Patch(color="0.3", alpha=0.35, lw=0), f"Bayes error {decimal(error, 3)}"))
    style.add_legend(figure, entries)
    return figure


def _mark_peak(axes: Axes, scene: Scene, index: int, x: float, y: float) -> None:
    axes.plot(x, y, **style.mean_marker(index))
    if scene.is_crowded:
        style.name_point(axes, scene.name(index), x, y)


def _mark_boundaries(axes: Axes, scene: Scene, points: list[float]) -> None:
    """Each has its value above it, unless the values would run together."""
    if not points:
        return
    axes.vlines(points, 0, 1, style.INK, "--", lw=1.4, transform=axes.get_xaxis_transform())
    width = np.ptp(scene.window)
    digits = 3 + max(0, int(np.log10(np.abs(scene.window).max() / width) + 0.5))
    labels = [decimal(point, digits) for point in points]
    if (np.diff(points) > 0.015 * width * max(map(len, labels))).all():
        above = axes.secondary_xaxis("top")
        above.set_xticks(points, labels)
        above.spines["top"].set_visible(False)
        above.tick_params(length=0)
