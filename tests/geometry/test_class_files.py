import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from derive.app.cli import main
from derive.geometry.api import boundaries, read_boundaries
from derive.geometry.errors import ClassError

EXAMPLES = Path(__file__).parents[2] / "examples"
SALMON = '[[class]]\nname = "salmon"\nmean = [3, 6]\ncovariance = [[0.5, 0], [0, 2]]\n'
FISH = SALMON + "[[class]]\nmean = [3, -2]\nsigma = 2\n"


@pytest.fixture
def run(course):
    def invoke(text, *options):
        course({"classes.toml": text})
        return CliRunner().invoke(main, ["boundary", "classes.toml", *options])

    return invoke


def test_json_has_the_promised_keys(run):
    report = json.loads(
        run((EXAMPLES / "rotated-parabola.toml").read_text(), "--format", "json").stdout
    )
    (boundary,) = report["boundaries"]
    expected = {"classes": [0, 1], "kind": "hyperparaboloid", "cylinder": False, "name": "parabola"}
    assert report["version"] == 1
    assert boundary.items() >= expected.items()
    assert boundary["equation"].endswith(r"- \frac{59}{4} + \ln 2 = 0")


def test_json_has_null_for_the_ends_of_the_line(run):
    text = "[[class]]\nmean = 0\nsigma = 1\n[[class]]\nmean = [2]\ncovariance = 1\n"
    report = json.loads(run(text, "--format", "json").stdout)
    assert report["intervals"] == [
        {"low": None, "high": 1, "class": 0},
        {"low": 1, "high": None, "class": 1},
    ]
    assert report["bayes_error"] == pytest.approx(0.158655253931457)


def test_a_file_s_decimals_are_exact(run):
    text = SALMON + "[[class]]\nmean = [3, -2]\ncovariance = [[2, 0], [0, 2.00000000000000000001]]"
    assert "ellipse" in run(text).stdout


def test_classes_with_no_prior_share_the_rest(run):
    assert (
        run(FISH + "prior = 0.25").stdout
        == run(FISH.replace('"salmon"', '"salmon"\nprior = "3/4"') + "prior = 0.25").stdout
    )


def test_priors_that_do_not_sum_to_1_are_pointed_out(run):
    result = run(FISH.replace('"salmon"', '"salmon"\nprior = 30') + "prior = 30")
    assert result.stdout.startswith(run(FISH).stdout)
    assert "The priors sum to 60" in result.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(run, encoding):
    text = FISH.replace("salmon", "saumon fumé")
    result = run(text.replace("\n", "\r\n").encode(encoding))
    assert result.stdout == run(text).stdout
    assert "fumé" in result.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "each class needs a [[class]] heading"),
        (SALMON, "from 2 to 100 classes, not 1"),
        (SALMON * 101, "from 2 to 100 classes, not 101"),
        (SALMON.replace("[[class]]", "[class]"), "double brackets"),
        ("mean = 1\n" + FISH, "mean must be under a [[class]] heading"),
        (FISH.replace("class", "classes"), "unknown key 'classes'; did you mean 'class'?"),
        (
            FISH.replace("covariance", "cov"),
            "('salmon'): unknown key 'cov'; did you mean 'covariance'?",
        ),
        (FISH.replace("mean", "MEAN"), "did you mean 'mean'?"),
        ("version = 2\n" + FISH, "needs a newer derive"),
        (FISH.replace("mean = [3, -2]", ""), "class 2: mean is missing"),
        (FISH.replace("sigma = 2", ""), "class 2: covariance (or sigma) is missing"),
        (FISH + "covariance = 1", "not both"),
        (FISH.replace("[3, -2]", "[3, -2, 1]"), "mean has 3 numbers, but class 1 has 2"),
        (FISH.replace("[3, -2]", "[]"), "mean must have from 1 to 100 entries"),
        (FISH.replace("-2", "nan"), "mean[1] must be finite"),
        (FISH.replace("-2", "true"), "mean[1] must be a number"),
        (FISH.replace("-2", '"1,5"'), "mean[1] must be a number"),
        (FISH.replace("-2", '"1/0"'), "mean[1] divides by 0"),
        (FISH.replace("-2", "1e999999999"), "mean[1] must be 0, or between"),
        (FISH.replace("-2", "1e" + "9" * 30), "too long"),
        (FISH.replace("-2", "9" * 5000), "too long"),
        (FISH.replace("-2", "0." + "3" * 41), "mean[1] has more than 40 digits"),
        (FISH.replace("-2", "[" * 5000 + "]" * 5000), "nested too deeply"),
        (FISH.replace("[[0.5, 0], [0, 2]]", "[0.5, 2]"), "covariance must be 2 by 2"),
        (FISH.replace("[0.5, 0]", "[0.5, 0.1]"), "covariance is not symmetric: [0][1]"),
        (FISH.replace("0], [0", "1], [1"), "covariance is not positive definite: it is singular"),
        (
            FISH.replace("0], [0", "2], [2"),
            "covariance is not positive definite: it has a negative",
        ),
        (FISH.replace("sigma = 2", "sigma = 0"), "sigma must be above 0"),
        (FISH.replace("sigma = 2", "sigma = [[2, 0], [0, 2]]"), "for a matrix use covariance"),
        (FISH + "prior = -1", "prior must not be negative"),
        (FISH + "prior = 1", "class 1 ('salmon'): prior is missing"),
        (FISH + "prior = 1/3", "`prior = 1/3`; put a fraction in quotes"),
        (FISH + "prior =\xa00.5", "no-break"),
        (FISH.replace("-2", "−2"), "- for a minus sign"),
        (FISH + "prior = 0,5", "`prior = 0,5`"),
        (FISH.replace("mean", "prior = 0\nmean"), "every prior is 0"),
        (FISH + 'name = "\\theta"', "name has a line break or control character"),
        (FISH + "[figure]\ntitel = 'A'", "figure: unknown key 'titel'; did you mean 'title'?"),
        (FISH + "[figure]\nlabels = ['a']", "labels must be a list with one entry for each"),
        (FISH + "[figure]\nlimits = [[0, 1], [1, 0]]", "each low below its high"),
        (FISH + "#" * 2_000_000, "larger than the limit of 2 MB"),
        (b"\0\1\2\xff", "binary"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_gets_a_message_that_names_the_key(run, text, message):
    result = run(text)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("Error: classes.toml: ")
    assert message in result.stderr


@given(st.data())
def test_any_value_gives_a_result_or_a_clear_error(tmp_path_factory, data):
    atoms = st.sampled_from(["0", "1", "-2.5", "1e60", "1e-60", "inf", '"1/3"', "{}", "1979-05-27"])
    values = st.recursive(
        atoms, lambda part: st.lists(part, max_size=2).map(lambda items: f"[{', '.join(items)}]")
    )
    lines = (FISH + "prior = 0.5\n[figure]\nlimits = [[0, 1], [0, 1]]\nview = [0, 0]").split("\n")
    index = data.draw(st.sampled_from([k for k, line in enumerate(lines) if " = " in line]))
    key = lines[index].split(" = ")[0]
    lines[index] = f"{key} = {data.draw(values)}"
    path = tmp_path_factory.getbasetemp() / "any.toml"
    path.write_text("\n".join(lines))
    try:
        assert len(json.loads(read_boundaries(path).to_json())["boundaries"]) == 1
    except ClassError as error:
        assert key in str(error)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, [1, 1]), "means must be a list"),
        (([0, 1], [1]), "covariances must be a list or array with one entry for each class"),
        (([[0, 1], [1]], [np.eye(2), 1]), r"means\[1\] and means\[0\] differ"),
        (([0, np.nan], [1, 1]), r"means\[1\] must be finite"),
        (([0, 1], [1, -1]), r"covariances\[1\] is not positive definite"),
        (([0, 1], [1, 1], [1, 1j]), r"priors\[1\] must be a number"),
        ((np.zeros((2, 101)), [np.eye(101)] * 2), "from 1 to 100 entries"),
        ((np.zeros((30, 40)), [np.eye(40) / 3 + 1e-30] * 30), "too much for exact arithmetic"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        boundaries(*arguments)


def test_pandas_tables_are_read_by_position():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)), columns=["a", "b"])
    groups = data.groupby(["u", "v"] * 10)
    means, covariances = groups.mean(), [group.cov() for _, group in groups]
    found = boundaries(means, covariances, groups.size(), names=means.index)
    assert found[0] == boundaries(means.values, np.array(covariances))[0]
    assert str(found).startswith("u and v: ")


def test_names_are_escaped_in_jupyter():
    html = boundaries([0, 1], [1, 2], names=["<i>", "b"])._repr_html_()
    assert "<i>" not in html
    assert "&lt;i&gt;" in html
    assert "<mfrac>" in html


def test_without_a_figure_neither_matplotlib_nor_the_kernels_are_loaded():
    code = (
        "import sys; from derive.geometry.api import boundaries; boundaries([0, 1], [1, 2]);"
        "print(sorted({'matplotlib', 'generated'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
