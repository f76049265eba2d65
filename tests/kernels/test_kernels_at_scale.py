import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import generated
from generated import quadratic, univariate

CLASSES = [[0, 0], [2, 1]], [np.eye(2), [[2, 1], [1, 3]]]
X = np.random.default_rng(0).normal(size=(100_000, 2))


@pytest.mark.parametrize("backend", ["numpy", "numba"])
def test_memory_mapped_points(tmp_path, backend):
    np.save(tmp_path / "points.npy", X)
    mapped = np.load(tmp_path / "points.npy", mmap_mode="r")
    model = quadratic.prepare(*CLASSES, backend=backend)
    assert_array_equal(quadratic.predict(model, mapped), quadratic.predict(model, X))
    classify = partial(univariate.classify, mu1=0, sigma1=1, mu2=1, sigma2=2)
    assert_array_equal(classify(mapped), classify(X))


def test_map_blocks_on_a_cluster(tmp_path):
    cluster = LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path),
    )
    points = da.from_array(X, chunks=(25_000, 2))
    with cluster, Client(cluster):
        for backend in ("numpy", "numba"):
            model = quadratic.prepare(*CLASSES, backend=backend)
            labels = points.map_blocks(partial(quadratic.predict, model), drop_axis=1, dtype=int)
            shares = points.map_blocks(partial(quadratic.posteriors, model), dtype=float)
            assert_array_equal(labels.compute(), quadratic.predict(model, X))
            assert_allclose(shares.compute(), quadratic.posteriors(model, X), atol=1e-14)


def test_a_copy_needs_only_numpy_and_names_the_extra_for_numba(tmp_path):
    shutil.copytree(Path(generated.__file__).parent, tmp_path / "copied")
    script = (
        "import sys\n"
        "sys.modules |= dict.fromkeys('numba scipy sympy derive codegen generated'.split())\n"
        "from copied import quadratic, univariate\n"
        "classes = [[0], [2]], [[[1]], [[1]]]\n"
        "print(quadratic.predict(quadratic.prepare(*classes), [3]))\n"
        "print(univariate.boundaries(0, 1, 2, 1)[0])\n"
        "quadratic.prepare(*classes, backend='numba')"
    )
    command = [sys.executable, "-c", script]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout.split() == ["1", "1.0"]
    assert "derive-notes[numba]" in result.stderr.splitlines()[-1]


def test_compiled_kernels_are_cached_on_disk():
    quadratic.predict(quadratic.prepare(*CLASSES, backend="numba"), X)
    script = (
        "from generated import _compiled, quadratic\n"
        "model = quadratic.prepare([[0, 0]], [[[1, 0], [0, 1]]], backend='numba')\n"
        "quadratic.predict(model, [[0, 0]] * 1000)\n"
        "print(sum(_compiled._score_2.stats.cache_hits.values()))"
    )
    root = Path(generated.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True) == "1\n"


def test_the_first_bad_row_is_named_whichever_thread_meets_it():
    points = np.zeros((1_000_000, 2))
    points[130_000::1000] = np.nan
    for _ in range(5):
        with pytest.raises(ValueError, match=r"row 130000$"):
            quadratic.predict(quadratic.prepare(*CLASSES), points)


def test_boundaries_do_not_depend_on_the_other_pairs_in_a_call():
    random = np.random.default_rng(0)
    choices = [[0, 1, 1e200], [1, 1 + 1e-12, 3], [0, -2], [1, 2], [0, 0.5, 1e-320], [0.5, 0.25]]
    pairs = np.array([random.choice(each, 300_000) for each in choices])
    together = np.array(univariate.boundaries(*pairs))
    for at in range(0, 300_000, 1000):
        assert_array_equal(together[:, at], univariate.boundaries(*pairs[:, at]))


@pytest.mark.parametrize("negative", [(1, 3), (4, 5), (1, 4), (3, 5), (1, 5), (1, 3, 4, 5)])
def test_bad_parameters_whose_signs_cancel_are_refused(negative):
    pairs = np.tile([[0], [1], [1], [2], [0.3], [0.7]], 100)
    pairs[negative, 50] *= -1
    with pytest.raises(ValueError, match="must"):
        univariate.boundaries(*pairs)
