import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

from generated import univariate

mp = mpmath.mp.clone()
mp.dps = 150
ROUNDING = 2.0**-53
pytestmark = pytest.mark.filterwarnings("error")


def exact_log_odds(x, mu1, sigma1, mu2, sigma2, prior1, prior2):
    x, mu1, sigma1, mu2, sigma2, prior1, prior2 = map(
        mp.mpf, (x, mu1, sigma1, mu2, sigma2, prior1, prior2)
    )
    squares = ((x - mu2) / sigma2) ** 2 - ((x - mu1) / sigma1) ** 2
    return mp.log(prior1 * sigma2 / (prior2 * sigma1)) + squares / 2


def exact_roots(parameters):
    """Each root, with |x| + Σ|θ ∂x/∂θ|."""
    mu1, sigma1, mu2, sigma2 = map(mp.mpf, parameters[:4])
    a, b = sigma1**2 - sigma2**2, 2 * (sigma2**2 * mu1 - sigma1**2 * mu2)
    c = 2 * sigma1**2 * sigma2**2 * exact_log_odds(0, *parameters)
    if a == 0:
        roots = [-c / b] if b else []
    else:
        radicand = b**2 - 4 * a * c
        roots = [(-b + s * mp.sqrt(radicand)) / (2 * a) for s in (-1, 1) if radicand > 0]
    found = []
    for x in sorted(roots):
        z1, z2 = (x - mu1) / sigma1, (x - mu2) / sigma2
        pulls = z1 * mu1 / sigma1, z2 * mu2 / sigma2, z1**2 - 1, z2**2 - 1, 1, 1
        found.append((x, abs(x) + sum(map(abs, pulls)) / abs(z2 / sigma2 - z1 / sigma1)))
    return found


def hard_parameters(count):
    random = np.random.default_rng(1)
    sigma1 = 10 ** random.uniform(-6, 6, count)
    nearly_one = 1 + random.choice([-1, 1], count) * 10 ** random.uniform(-15, -1, count)
    ratios = [np.ones(count), nearly_one, 10 ** random.uniform(-6, 6, count)]
    sigma2 = sigma1 * np.choose(random.integers(3, size=count), ratios)
    mu1 = random.choice([0, 1, 1e9], count) * random.normal(size=count)
    mu2 = mu1 + sigma1 * random.normal(size=count) * 10 ** random.uniform(-6, 6, count)
    prior1 = np.where(random.random(count) < 0.3, 0.5, 10 ** random.uniform(-9, 0, count))
    return mu1, sigma1, mu2, sigma2, prior1, np.full(count, 0.5)


def test_roots_are_counted_rightly_and_within_eight_roundings_of_the_bound():
    parameters = hard_parameters(3000)
    counts = set()
    for *own, lower, upper in zip(*parameters, *univariate.boundaries(*parameters), strict=True):
        expected = exact_roots(own)
        if len(expected) == 2 and float(expected[0][0]) == float(expected[1][0]):
            expected = expected[:1]
        found = [root for root in (lower, upper) if not np.isnan(root)]
        assert len(found) == len(expected), own
        counts.add(len(found))
        for root, (exact, bound) in zip(found, expected, strict=True):
            assert abs(root - exact) <= 8 * ROUNDING * bound, own
    assert counts == {0, 1, 2}


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ((0, 1, 2, 1), (1, np.nan)),
        ((2, 2, 6, 2, 0.7, 0.3), (4 + np.log(7 / 3), np.nan)),
        ((0, 1, 0, 1), (np.nan, np.nan)),
        ((0, 1, 0, 1, 0.2, 0.8), (np.nan, np.nan)),
        ((0, 1, 0, 2, 0.01, 0.99), (np.nan, np.nan)),
        ((3, 1, 3, 2, 1, 2), (3, np.nan)),
        ((0, 1, 1, 2, 0, 1), (np.nan, np.nan)),
        ((0, 1, 1, 2, 1, 0), (np.nan, np.nan)),
        ((0, 1, 1, 1, 1, 0), (np.nan, np.nan)),
        ((0, 1, 0, 1 + 2**-40), (-1 - 2**-41, 1 + 2**-41)),
        ((0, 1, 3e200, 2), (-3e200, 1e200)),
        ((0, 1e-300, 3e10, 2e-300), (-3e10, 1e10)),
        ((0, 1e100, 3e250, 2e100), (-3e250, 1e250)),
        ((0, 1, 2e200, 1), (1e200, np.nan)),
        ((0, 1, 1e-200, 1, np.e, 1), (1e200, np.nan)),
    ],
)
def test_special_boundaries(parameters, expected):
    assert_allclose(univariate.boundaries(*parameters), expected, rtol=1e-15)


def test_coefficients_are_the_wikis():
    c = 4 * 25 - 9 * 1 - 2 * 4 * 9 * np.log(0.7 * 2 / (0.3 * 3))
    assert_allclose(univariate.coefficients(1, 2, 5, 3, 0.3, 0.7), (-5, 2 * (9 - 20), c))


def test_every_coefficient_has_the_broadcast_shape():
    assert {part.shape for part in univariate.coefficients([[0], [1]], 1, [1, 2, 3], 2)} == {(2, 3)}


@pytest.mark.parametrize(
    "case",
    [
        (1e9 + 0.25, 1e9, 1, 1e9 + 1, 2, 0.5, 0.5),
        (1e17, 0, 1, 1, 1, 0.5, 0.5),
        (5.000001, 0, 1e6, 5, 1e-6, 0.1, 0.9),
    ],
)
def test_log_odds_keep_their_digits(case):
    assert_allclose(univariate.log_odds(*case), float(exact_log_odds(*case)), rtol=1e-14)


means = st.floats(-5, 5)
sigmas = st.sampled_from([0.5, 1.0]) | st.floats(0.1, 5)
priors = st.sampled_from([0.0, 0.5]) | st.floats(0.01, 3)


@given(means, sigmas, means, sigmas, priors, st.floats(0.01, 3), st.booleans())
def test_classify_agrees_with_the_densities(mu1, sigma1, mu2, sigma2, prior1, prior2, swap):
    prior1, prior2 = (prior2, prior1) if swap else (prior1, prior2)
    x = np.linspace(-40, 40, 801)
    with np.errstate(divide="ignore"):
        odds = norm.logpdf(x, mu1, sigma1) - norm.logpdf(x, mu2, sigma2)
        odds += np.log(prior1) - np.log(prior2)
    clear = np.abs(odds) > 1e-9
    rest = sigma1, mu2, sigma2, prior1, prior2
    assert_allclose(univariate.log_odds(x, mu1, *rest), odds, atol=1e-9)
    for first in (mu1, np.full(x.shape, mu1)):
        assert_array_equal(univariate.classify(x, first, *rest)[clear], odds[clear] > 0)


def test_a_tie_goes_to_class_2():
    assert not univariate.classify(1, 0, 1, 2, 1)
    assert not univariate.classify(1, 2, 1, 0, 1)
    assert not univariate.classify(1, 0, 1, 0, 1)


def test_a_class_narrower_than_the_spacing_of_floats_wins_at_its_mean():
    x = [1e9 - 1e-6, 1e9, 1e9 + 1e-6]
    assert univariate.classify(x, 1e9, 1e-12, 1e9, 1).tolist() == [False, True, False]
    assert univariate.classify(x, 1e9, 1, 1e9, 1e-12).tolist() == [True, False, True]


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_narrow_types_with_a_large_mean(dtype):
    x = np.array([2**23, 2**23 + 1], dtype)
    assert univariate.classify(x, 2**23 - 0.9, 1, 2**23 + 1.1, 1).tolist() == [True, False]
    assert_allclose(univariate.log_odds(x, 2**23 - 0.75, 1, 2**23 + 1.25, 1), [0.5, -1.5])


def test_nan_stays_in_its_row_and_classify_names_it():
    x = np.zeros(1_000_000)
    x[[700_001, 900_000]] = np.nan
    assert np.flatnonzero(np.isnan(univariate.log_odds(x, 0, 1, 1, 2))).tolist() == [
        700_001,
        900_000,
    ]
    with pytest.raises(ValueError, match="row 700001"):
        univariate.classify(x, 0, 1, 1, 2)


@pytest.mark.parametrize("name", ["coefficients", "boundaries", "log_odds", "classify"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sigma1": 0}, "sigma1 must be positive"),
        ({"sigma2": [1, -1]}, "sigma2 must be positive"),
        ({"prior2": -0.1}, "prior2 must not be negative"),
        ({"prior1": 0, "prior2": [1, 0]}, "must not both be 0"),
        ({"mu1": np.nan}, "mu1 must be finite"),
        ({"mu2": "1"}, "mu2 must hold real numbers"),
        ({"mu1": [1, 2], "mu2": [1, 2, 3]}, r"mu1 \(2,\), mu2 \(3,\)"),
    ],
)
def test_bad_parameters_are_named(name, change, message):
    point = {"x": 0} if name in ("log_odds", "classify") else {}
    with pytest.raises(ValueError, match=message):
        getattr(univariate, name)(
            **point, **{"mu1": 0, "sigma1": 1, "mu2": 1, "sigma2": 2} | change
        )


def test_no_points():
    assert univariate.classify([], 0, 1, 1, 2).shape == (0,)
    assert univariate.boundaries([], 1, 1, 2)[0].shape == (0,)


def test_blocks_cover_a_broadcast_grid():
    x, mu = np.linspace(-3, 3, 70_001)[:, None], np.array([[[0.0, 1, 2]], [[3, 4, 5]]])
    expected = norm.logpdf(x, mu, 1) - norm.logpdf(x, 1, 2)
    assert_allclose(univariate.log_odds(x, mu, 1, 1, 2), expected, atol=1e-13)
