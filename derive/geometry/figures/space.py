"""Three dimensions: the boundary surface, and each class's ellipsoid of one standard deviation."""

from __future__ import annotations

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from derive.geometry.figures import style
from derive.geometry.figures.mesh import grid_faces, surface_net, unit_sphere
from derive.geometry.figures.scene import Scene

_GRID = 44
_COARSE_GRID = 30
_VIEW = (20, -58)
_SURFACE = (0.66, 0.69, 0.72, 0.55)


def draw(scene: Scene) -> Figure:
    figure = style.new_figure(6.4, 5.8)
    axes = figure.add_subplot(projection="3d", proj_type="ortho", computed_zorder=False)
    view = scene.layout.view or _VIEW
    count = len(scene.means)

    lines = _GRID if count <= 3 else _COARSE_GRID
    points = np.stack(np.meshgrid(*scene.grid(lines, spare=lines // 2), indexing="ij"), axis=-1)
    marks: list[Artist] = []
    surfaces = [surface_net(points, scene.scores(points)[scene.rivals])]
    for touch in scene.touches(2 * _GRID):
        if touch.ndim == 3:
            surfaces.append(grid_faces(touch))
        elif np.isfinite(touch).any():
            marks += axes.plot(
                *touch.T, "o" if touch.ndim == 1 else "-", color=style.INK, lw=2, zorder=5
            )
    parts = [(np.concatenate(surfaces), _SURFACE)]
    sphere = unit_sphere(max(7, int(48 / np.sqrt(count))))
    for index in range(count):
        faces = grid_faces(scene.contour(index, sphere))
        parts.append((faces[scene.contains(faces).all(axis=1)], (*style.colour(index), 0.5)))

    widths = np.ptp(scene.window, axis=1)
    box = widths / widths.max() if scene.is_proportionate else np.ones(3)
    colours = [_shaded(faces * box / widths, colour, view) for faces, colour in parts]
    # One collection, so that its faces are sorted by depth together.
    solids = Poly3DCollection(
        np.concatenate([faces for faces, _ in parts]),
        facecolors=np.concatenate(colours),
        linewidths=0,
        rasterized=True,
    )
    axes.add_collection3d(solids)
    for index in np.flatnonzero(scene.contains(scene.means)).tolist():
        mean = scene.means[index]
        axes.plot(*mean, **style.mean_marker(index, scene.mark_size(index)))
        if scene.is_crowded:
            axes.text(*mean, f" {scene.name(index)}", size=9)

    for axis, name, limits, label in zip(
        (axes.xaxis, axes.yaxis, axes.zaxis), "xyz", scene.window, scene.labels, strict=True
    ):
        axes.set(**{f"{name}lim": limits, f"{name}label": label})
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], prune="both"))
        axis.labelpad = 8
        axis.set_pane_color("white")
    axes.set_box_aspect(box, zoom=1.05)
    axes.view_init(*view)
    axes.set_title(scene.title)
    entries: list[tuple[Artist, str]] = []
    if not scene.is_crowded:
        entries += [(style.class_key(k, linestyle=""), scene.name(k)) for k in range(count)]
    if len(parts[0][0]):
        entries.append((Patch(color=_SURFACE[:3], lw=0), "boundary"))
    elif marks:
        entries.append((marks[0], "boundary"))
    if entries:
        style.add_legend(figure, entries)
    return figure


def _shaded(faces: np.ndarray, colour: tuple[float, ...], view: tuple[float, float]) -> np.ndarray:
    """Lit on both sides, from above the viewer's left shoulder."""
    elevation, azimuth = np.radians(np.add(view, (20, -25)))
    light = np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)])
    normals = np.cross(faces[:, 2] - faces[:, 0], faces[:, 3] - faces[:, 1])
    lengths = np.linalg.norm(normals, axis=1)
    facing = np.abs(normals @ light) / np.where(lengths, lengths, 1)
    colours = np.tile(colour, (len(faces), 1))
    colours[:, :3] = np.minimum(1, colours[:, :3] * (0.55 + 0.6 * facing[:, None]))
    return colours
