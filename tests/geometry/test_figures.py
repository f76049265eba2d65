import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.backends.backend_agg import FigureCanvasAgg
from scipy import ndimage

from derive.app.cli import main
from derive.geometry.api import boundaries, read_boundaries
from derive.geometry.figures import style
from derive.geometry.figures.mesh import surface_net
from generated import quadratic

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
pytestmark = pytest.mark.filterwarnings("error")


def boundary_points(figure):
    return np.concatenate(figure.axes[0].collections[0].get_segments())


def pixels(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[::-1, :, :3] / 255


def plot(example, target):
    return CliRunner().invoke(main, ["boundary", str(EXAMPLES / example), "--plot", str(target)])


@pytest.mark.parametrize(
    ("example", "name", "start"),
    [
        ("threshold", "a.PNG", b"\x89PNG"),
        ("circle", "a.svg", b"<?xml"),
        ("plane", "a.pdf", b"%PDF"),
    ],
)
def test_each_format_is_written_the_same_each_time(tmp_path, example, name, start):
    first, second = tmp_path / name, tmp_path / "new" / name
    assert [plot(f"{example}.toml", path).exit_code for path in (first, second)] == [0, 0]
    assert first.read_bytes().startswith(start)
    assert first.read_bytes() == second.read_bytes()


def test_the_drawn_curve_is_the_textbook_s_parabola():
    x, y = boundary_points(read_boundaries(EXAMPLES / "parabola.toml").figure()).T
    assert np.ptp(x) > 10
    assert y == pytest.approx(0.1875 * x**2 - 1.125 * x + 3.514213, abs=1e-3)


def test_each_region_has_the_colour_of_the_class_that_the_kernels_choose():
    random = np.random.default_rng(1)
    means, roots = random.normal(0, 3, (5, 2)), random.normal(size=(5, 2, 2))
    parameters = means, roots @ roots.mT + np.eye(2) / 4, [1, 0, 2, 1, 1]
    figure = boundaries(*parameters).figure()
    image, axes = pixels(figure), figure.axes[0]
    points = random.uniform(*np.transpose([axes.get_xlim(), axes.get_ylim()]), (500, 2))
    columns, rows = axes.transData.transform(points).astype(int).T
    winners = quadratic.predict(quadratic.prepare(*parameters), points)
    tints = np.array([style.colour(winner, 0.2) for winner in winners])
    assert (np.abs(image[rows, columns] - tints).max(axis=1) < 0.01).mean() > 0.8  # the rest: lines


def test_the_multiclass_example_has_a_split_region_and_an_enclosed_one():
    figure = read_boundaries(EXAMPLES / "four-classes.toml").figure()
    axes = figure.axes[0]
    for artist in [*axes.collections, *axes.lines]:
        artist.remove()
    image = pixels(figure)
    lake, island, reeds = (
        ndimage.binary_opening(np.abs(image - style.colour(k, 0.2)).max(axis=2) < 0.01)
        for k in range(3)
    )
    assert ndimage.label(reeds)[1] == 2
    assert island.any()
    assert ndimage.binary_fill_holes(lake)[island].all()


def test_a_class_far_narrower_than_the_grid_keeps_its_region():
    found = boundaries([[0, 0], [1, 1]], [np.eye(2), 1e-8 * np.eye(2)])
    distances = np.linalg.norm(boundary_points(found.figure()) - found[0].centre, axis=1)
    assert distances == pytest.approx(found[0].radius, rel=0.02)


def test_a_tie_with_no_change_of_winner_is_drawn():
    x, y = boundary_points(read_boundaries(EXAMPLES / "double-line.toml").figure()).T
    assert np.nanmax(np.abs(x)) < 1e-9
    assert np.nanmax(y) - np.nanmin(y) > 8


def test_the_shaded_area_is_the_bayes_error():
    found = read_boundaries(EXAMPLES / "three-on-a-line.toml")
    outlines = [
        path.vertices.T
        for shade in found.figure().axes[0].collections[:3]
        for path in shade.get_paths()
    ]
    area = sum(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 for x, y in outlines)
    assert area == pytest.approx(found.bayes_error, abs=1e-4)


def test_the_mesh_of_a_sphere_lies_on_it_and_covers_it():
    points = np.stack(np.meshgrid(*[np.linspace(-1.5, 1.5, 40)] * 3, indexing="ij"), axis=-1)
    squares = (points**2).sum(axis=-1)
    faces = surface_net(points, np.stack([1 - squares, 0 * squares]))
    normals = np.cross(faces[:, 2] - faces[:, 0], faces[:, 3] - faces[:, 1])
    assert np.linalg.norm(faces, axis=-1) == pytest.approx(1, abs=0.005)
    assert np.linalg.norm(normals, axis=1).sum() / 2 == pytest.approx(4 * np.pi, rel=0.01)


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize("priors", [(1, 0), (1, 2), (1, 4), (1, 100)])
def test_degenerate_classes_are_drawn(size, priors):
    wide = np.diag([4, 4 if priors[1] == 4 else 1, 1][:size])
    figure = boundaries(np.zeros((2, size), int), [np.eye(size, dtype=int), wide], priors).figure()
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    has_tie = priors[1] == 2 or (priors[1] == 4 and size > 1)
    assert ("boundary" in labels) == has_tie


def test_the_figure_table_sets_the_layout(tmp_path):
    table = '[figure]\ntitle = ""\nlabels = ["a", "b", "c"]\nview = [5, 10]\n'
    path = tmp_path / "classes.toml"
    limits = "limits = [[-9, 9], [-8, 8], [0, 0.5]]\n"
    path.write_text((EXAMPLES / "sphere.toml").read_text() + table + limits)
    (axes,) = read_boundaries(path).figure().axes
    assert (axes.get_title(), axes.get_zlabel(), axes.elev, axes.azim) == ("", "c", 5, 10)
    assert axes.get_zlim() == (0, 0.5)


def test_names_are_plain_text_whatever_the_user_s_settings(tmp_path):
    names = [r"$\nocommand$ & 5%", "_hidden"]
    with matplotlib.rc_context({"text.usetex": True}):
        found = boundaries([0, 1], [1, 2], names=names)
        found.plot(tmp_path / "a.png")
        texts = found.figure().legends[0].get_texts()
    assert [text.get_text() for text in texts[:2]] == names
    assert not any(text.get_parse_math() or text.get_usetex() for text in texts)


def test_a_figure_that_fails_leaves_the_old_file(tmp_path):
    target = tmp_path / "old.png"
    target.write_bytes(b"old")
    with pytest.raises(ValueError, match="1, 2 or 3 dimensions, not 4"):
        boundaries(np.eye(4)[:2], [np.eye(4)] * 2).plot(target)
    with pytest.raises(ValueError, match="too narrow"):
        boundaries([10**20, 10**20 + 1], [1, 1]).plot(target)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_bad_target_is_reported_after_the_boundaries(tmp_path):
    (tmp_path / "file").touch()
    for name, message in [("a.jpg", "must end in .png"), ("file/a.png", "cannot be written")]:
        result = plot("threshold.toml", tmp_path / name)
        assert result.exit_code == 2
        assert message in result.stderr
        assert "Bayes error" in result.stdout


def test_without_matplotlib_the_error_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, style.__name__)
    result = plot("circle.toml", tmp_path / "a.png")
    assert result.exit_code == 2
    assert "derive-notes[plot]" in result.stderr


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_the_gallery_shows_each_example_under_its_right_name(example):
    page = (ROOT / "docs/gallery.md").read_text("utf-8")
    found = read_boundaries(example)
    caption = found[0].name if len(found) == 1 else "classes"
    assert f"{caption}](gallery/{example.stem}.png)" in page
    assert f"(../examples/{example.name})" in page


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_figure_takes_points_labels_and_limits(size):
    found = boundaries([np.zeros(size), np.ones(size)], [np.eye(size)] * 2, names=["a", "b"])
    points = np.array([[0.25] * size, [0.75] * size, [99] * size])
    view = {"labels": list("uvw"[:size]), "limits": [(-2, 3)] * size}
    axes = found.figure(points=points, classes=["a", "b", "b"], **view).axes[0]
    assert (axes.get_xlabel(), axes.get_xlim()) == ("u", (-2, 3))
    assert [list(line.get_xdata()) for line in axes.lines[-2:]] == [[0.25], [0.75]]
    assert found.figure(points=points).axes[0].get_xlim()[1] >= 99
    with pytest.raises(ValueError, match="one of a, b"):
        found.figure(points=points, classes=[0, 1, 2])
