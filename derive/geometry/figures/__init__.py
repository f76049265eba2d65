"""Figures of classes and their boundaries. Matplotlib is imported only when one is drawn."""

from __future__ import annotations

from contextlib import AbstractContextManager
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from derive.geometry.analysis import Analysis
from derive.geometry.classfile import ClassLayout
from derive.geometry.errors import FigureError
from derive.geometry.figures.samples import Samples
from derive.text.files import replace_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MODULES = {1: "line", 2: "plane", 3: "space"}
# With no date in it, the same classes give the same file.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def draw(analysis: Analysis, layout: ClassLayout, samples: Samples | None = None) -> Figure:
    if analysis.dimension not in _MODULES:
        raise FigureError(f"a figure needs 1, 2 or 3 dimensions, not {analysis.dimension}")
    with _styled():
        from derive.geometry.figures.scene import Scene
        from derive.geometry.figures.style import scatter

        module = import_module(f"{__name__}.{_MODULES[analysis.dimension]}")
        figure: Figure = module.draw(scene := Scene(analysis, layout, samples))
        if samples is not None:
            scatter(figure.axes[0], samples, scene.contains(samples.points))
    return figure


def save(
    analysis: Analysis, layout: ClassLayout, path: Path, samples: Samples | None = None
) -> None:
    format = path.suffix.lower().removeprefix(".")
    if format not in _METADATA:
        raise FigureError(f"{path}: a figure's name must end in .png, .svg or .pdf")
    figure, data = draw(analysis, layout, samples), BytesIO()
    with _styled():
        figure.savefig(data, format=format, metadata=_METADATA[format], bbox_inches="tight")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, data.getvalue())
    except OSError as error:
        raise FigureError(f"{path} cannot be written: {error.strerror}") from error


def _styled() -> AbstractContextManager[None]:
    try:
        from derive.geometry.figures.style import styled
    except ImportError as error:
        raise ImportError(
            "figures need Matplotlib, which the `plot` extra installs: derive-notes[plot]"
        ) from error
    return styled()
