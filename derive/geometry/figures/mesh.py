"""The surfaces between regions in space, as quadrilaterals."""

from __future__ import annotations

import numpy as np


def surface_net(points: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The faces between regions with different winners, as (n, 4, 3).

    `points` is a grid of shape (a, b, c, 3) and `scores` is (K, a, b, c). Each edge of the grid
    whose ends have different winners gets a face. That joins the four cells round the edge, each
    at the average of its own crossings.
    """
    winners = scores.argmax(axis=0)
    # Cells reach one step beyond the grid, so that a surface runs right up to its walls.
    cells_shape = tuple(size + 1 for size in winners.shape)
    cells, crossings = [], []
    for axis in range(3):
        step, across, up = np.roll(np.eye(3, dtype=int), -axis, axis=0)
        start = np.argwhere(np.diff(winners, axis=axis))
        here, there = tuple(start.T), tuple((start + step).T)
        behind, ahead = winners[here], winners[there]
        lead = scores[behind, *here] - scores[ahead, *here]
        lag = scores[ahead, *there] - scores[behind, *there]
        share = (lead / (lead + lag))[:, None]
        crossings.append(points[here] + share * (points[there] - points[here]))
        around = start[:, None] + step + np.array([0 * up, across, across + up, up])
        cells.append(np.ravel_multi_index(tuple(np.moveaxis(around, -1, 0)), cells_shape))
    _, corners, counts = np.unique(np.concatenate(cells), return_inverse=True, return_counts=True)
    corners = corners.reshape(-1, 4)
    totals = np.zeros((len(counts), 3))
    np.add.at(totals, corners, np.concatenate(crossings)[:, None])
    return (totals / counts[:, None])[corners]


def grid_faces(points: np.ndarray) -> np.ndarray:
    """The faces of a sheet of points, (a, b, 3), except those with a corner that is NaN."""
    corners = [points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]]
    faces = np.stack(corners, axis=2).reshape(-1, 4, 3)
    return faces[np.isfinite(faces).all(axis=(1, 2))]


def unit_sphere(bands: int) -> np.ndarray:
    polar, around = np.meshgrid(np.linspace(0, np.pi, bands), np.linspace(0, 2 * np.pi, 2 * bands))
    ring = np.sin(polar)
    return np.stack([ring * np.cos(around), ring * np.sin(around), np.cos(polar)], axis=-1)
