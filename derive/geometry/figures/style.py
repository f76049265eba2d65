"""The look that all figures share."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from derive.geometry.figures.samples import Samples

# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#C9BB1C")
_MARKERS = "os^DvPXp"
INK = "#1a1a1a"
_LEGEND_WIDTH = 58  # characters
_SETTINGS = {
    "text.parse_math": False,  # a class may be called "$5 to $10"
    "font.size": 13,
    "axes.titlesize": 15,
    "axes.titlepad": 9,
    "axes.labelsize": 14,
    "xtick.labelsize": 12,
    "ytick.labelsize": 12,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "grid.color": "0.87",
    "savefig.dpi": 160,
    "svg.hashsalt": "derive",
}

Colour = tuple[float, float, float]


def styled() -> AbstractContextManager[None]:
    return style.context(["default", _SETTINGS])


def colour(index: int, strength: float = 1) -> Colour:
    """Below full strength it is mixed with white."""
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(_COLOURS[index % len(_COLOURS)])))
    return red, green, blue


def mean_marker(index: int, size: float = 9) -> dict[str, Any]:
    shape = _MARKERS[index % len(_MARKERS)]
    return {"marker": shape, "color": colour(index), "ms": size, "mec": "white", "zorder": 4}


def class_key(index: int, linestyle: str = "-") -> Line2D:
    return Line2D([], [], ls=linestyle, **mean_marker(index))


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="compressed")


def add_legend(figure: Figure, entries: Sequence[tuple[Artist, str]]) -> None:
    """Below the axes, where it hides nothing. The figure grows to make room."""
    labels = [fill(label, 40) for _, label in entries]
    room = _LEGEND_WIDTH * figure.get_figwidth() / 6.4
    widest = min(40, max(map(len, labels))) + 5
    fits = sum(len(label) + 5 for label in labels) <= room
    rows = 1 if fits else -(-len(labels) // max(1, int(room // widest)))
    legend = figure.legend(
        [handle for handle, _ in entries],
        ["?"] * len(labels),  # Matplotlib may drop a label that starts with an underscore
        loc="outside lower center",
        ncols=-(-len(labels) // rows),
        frameon=False,
        columnspacing=1.3,
        handlelength=1.6,
        handletextpad=0.5,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    figure.set_figheight(figure.get_figheight() + 0.28 * rows)


def name_point(axes: Axes, name: str, x: float, y: float) -> None:
    """For more classes than a legend can hold."""
    label = axes.annotate(name, (x, y), (0, 4), textcoords="offset points", ha="center", size=9)
    label.set_in_layout(False)


def scatter(axes: Any, samples: Samples, shown: Any) -> None:
    """On a line, the points are ticks along the axis."""
    for index in dict.fromkeys(samples.members.tolist()):
        own = samples.points[shown & (samples.members == index)].T
        look = {"color": INK if index < 0 else colour(index), "ls": "", "alpha": 0.7, "zorder": 2.5}
        if len(own) == 1:
            axes.plot(own[0], 0 * own[0], marker="|", ms=12, **look)
        else:
            axes.plot(*own, marker="o", ms=3, mew=0, **look)
