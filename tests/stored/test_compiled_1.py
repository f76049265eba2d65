"""The files in compiled-1/ were written by the release aeff36f."""

import math
import pickle
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.app.cli import main

FOLDER = Path(__file__).with_name("compiled-1")


@pytest.fixture
def formulas():
    return pickle.loads((FOLDER / "formulas.pickle").read_bytes())


@pytest.mark.parametrize("again", [False, True])
def test_pickled_formulas_compute(formulas, again):
    g, T, w_i, cube = (pickle.loads(pickle.dumps(formulas)) if again else formulas).values()
    assert (g.name, g.arguments, g.compared) == ("g", ("Sigma", "c", "mu", "x"), 24)
    assert 0 < g.error < 1e-14 and "def g(" in g.source
    assert g(Sigma=[[4, 0], [0, 1]], mu=[0, 0], x=[[2, 0], [0, 3]]).tolist() == [-0.5, -4.5]
    assert T(a=4, z=1) == pytest.approx(6 * math.erfc(1))
    assert w_i(Sigma_i=[[4, 0], [0, 1]], mu_i=[2, 3]).tolist() == [0.5, 3]
    assert cube(x=2) == 8


def test_one_says_why_it_cannot_test_a_function(formulas):
    with pytest.raises(ValueError, match="compile it again"):
        formulas["cube"].assert_matches(lambda x: x**3)


def test_a_written_module_counts_as_ours(tmp_path):
    out = shutil.copy(FOLDER / "tail.py.txt", tmp_path / "tail.py")
    result = CliRunner().invoke(main, ["compile", str(FOLDER / "note.md"), "g", "--out", str(out)])
    assert result.exit_code == 0 and "def g(" in out.read_text("utf-8")
