from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.geometry.api import boundaries
from derive.geometry.kinds import Kind
from generated import quadratic

# Against a standard normal: the other class's sigmas, its mean, and the ratio of their peaks.
# With 2 as a sigma the standard class is the narrower along that axis, and with H the wider.
H = F(1, 2)
CASES = [
    ([1], [1], 1, "hyperplane", False, "point"),
    ([2], [0], H, "parallel hyperplanes", False, "two points"),
    ([2], [0], 1, "hyperplane", False, "double point"),
    ([2], [0], 2, "empty", False, "no boundary"),
    ([1, 1], [0, 0], 1, "everywhere", False, "a tie everywhere"),
    ([1, 1], [0, 0], 2, "empty", False, "no boundary"),
    ([1, 1], [1, 2], 3, "hyperplane", False, "line"),
    ([2, 1], [1, 0], H, "parallel hyperplanes", False, "two parallel lines"),
    ([2, 1], [0, 0], 1, "hyperplane", False, "double line"),
    ([2, H], [0, 0], 1, "intersecting hyperplanes", False, "two intersecting lines"),
    ([2, 2], [1, 1], H, "hypersphere", False, "circle"),
    ([2, 3], [1, 1], H, "hyperellipsoid", False, "ellipse"),
    ([2, 1], [1, 1], 1, "hyperparaboloid", False, "parabola"),
    ([2, H], [0, 0], 2, "hyperhyperboloid", False, "hyperbola"),
    ([2, 3], [0, 0], 1, "point", False, "point"),
    ([H, H], [0, 0], H, "empty", False, "no boundary"),
    ([1, 1, 1], [0, 0, 1], 1, "hyperplane", False, "plane"),
    ([1, H, 1], [0, 0, 0], 2, "parallel hyperplanes", False, "two parallel planes"),
    ([1, H, 1], [0, 0, 0], 1, "hyperplane", False, "double plane"),
    ([2, H, 1], [0, 0, 0], 1, "intersecting hyperplanes", False, "two intersecting planes"),
    ([2, 2, 2], [1, 0, 0], H, "hypersphere", False, "sphere"),
    ([2, 2, 3], [1, 0, 0], H, "hyperellipsoid", False, "ellipsoid"),
    ([2, 2, 1], [1, 0, 0], H, "hypersphere", True, "circular cylinder"),
    ([2, 3, 1], [1, 0, 0], H, "hyperellipsoid", True, "elliptic cylinder"),
    ([2, 1, 1], [0, 1, 1], 1, "hyperparaboloid", True, "parabolic cylinder"),
    ([2, H, 1], [0, 0, 0], 2, "hyperhyperboloid", True, "hyperbolic cylinder"),
    ([2, 3, 1], [0, 0, 1], 1, "hyperparaboloid", False, "elliptic paraboloid"),
    ([2, H, 1], [0, 0, 1], 1, "hyperparaboloid", False, "hyperbolic paraboloid"),
    ([2, 2, H], [0, 0, 0], H, "hyperhyperboloid", False, "hyperboloid of one sheet"),
    ([2, 2, H], [0, 0, 0], 2, "hyperhyperboloid", False, "hyperboloid of two sheets"),
    ([2, 3, H], [0, 0, 0], 1, "cone", False, "cone"),
    ([2, 3, 1], [0, 0, 0], 1, "point", True, "line"),
    ([1] * 4, [1] * 4, 1, "hyperplane", False, "hyperplane"),
    ([2] * 5, [1] * 5, H, "hypersphere", False, "hypersphere"),
    ([2, 2, 2, 3], [0] * 4, H, "hyperellipsoid", False, "hyperellipsoid"),
    ([2, 3, 1, 1], [0] * 4, H, "hyperellipsoid", True, "cylinder over an ellipse"),
    ([2, 2, H, 1], [0, 0, 0, 1], 1, "hyperparaboloid", False, "hyperbolic hyperparaboloid"),
    ([2, 2, 2, H], [0] * 4, 2, "hyperhyperboloid", False, "hyperhyperboloid of two sheets"),
    (
        [2, 2, 2, H, H],
        [0] * 5,
        H,
        "hyperhyperboloid",
        False,
        "hyperhyperboloid of signature (3, 2)",
    ),
    ([2, 2, H, H], [0] * 4, 1, "cone", False, "cone of signature (2, 2)"),
    ([2, 2, H, 1], [0] * 4, 1, "cone", True, "cylinder over a cone"),
    ([2, 2, 1, 1, 1], [0] * 5, 1, "point", True, "3-dimensional flat"),
]
small = st.fractions(-3, 3, max_denominator=5)


def classes(sigmas, mean, peaks):
    size = len(sigmas)
    means = np.array([[0] * size, mean], object)
    covariances = np.array([np.diag([1] * size), np.diag(np.array(sigmas, object) ** 2)], object)
    return means, covariances, [1, peaks * np.prod(np.array(sigmas, object))]


def moved(means, covariances, draw):
    """Rotated by two rational reflections, scaled and shifted."""
    size = means.shape[1]
    vectors = st.lists(small, min_size=size, max_size=size)
    motion = np.diag([draw(st.sampled_from([F(1), F(1, 10**6), F(70)]))] * size)
    scale = motion[0, 0]
    for _ in range(2):
        normal = np.array(draw(vectors.filter(any)), object)
        motion = motion - 2 * np.outer(normal, normal @ motion) / (normal @ normal)
    shift = scale * np.array(draw(vectors), object)
    return means @ motion.T + shift, motion @ covariances @ motion.T


def described(found):
    return found[0].kind, found[0].cylinder, found[0].name


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{len(case[0])}d-{case[-1]}")
def test_each_kind_is_named_in_either_order(case):
    means, covariances, priors = classes(*case[:3])
    assert described(boundaries(means, covariances, priors)) == case[3:]
    assert described(boundaries(means[::-1], covariances[::-1], priors[::-1])) == case[3:]


def test_the_cases_cover_every_kind():
    assert {case[3] for case in CASES} == set(Kind)


@given(st.data())
def test_rotating_scaling_and_shifting_keep_the_kind_exactly_and_in_floats(data):
    for case in data.draw(st.lists(st.sampled_from(CASES), min_size=3, max_size=3)):
        means, covariances, priors = classes(*case[:3])
        exact = (*moved(means, covariances, data.draw), priors)
        assert described(boundaries(*exact)) == case[3:]
        assert described(boundaries(*(np.array(part, float) for part in exact))) == case[3:]


@given(st.data())
def test_the_kind_agrees_with_the_kernels(data):
    size = data.draw(st.integers(1, 4))
    sigmas = data.draw(st.lists(st.sampled_from([H, 1, 2, 3]), min_size=size, max_size=size))
    mean = data.draw(st.lists(st.sampled_from([0, 0, 1]), min_size=size, max_size=size))
    means, covariances, priors = classes(sigmas, mean, data.draw(st.sampled_from([H, 1, 9])))
    shear = np.tril(np.ones((size, size), int)).astype(object)
    means, covariances = means @ shear.T, shear @ covariances @ shear.T
    (boundary,) = boundaries(means, covariances, priors)

    parameters = [np.array(part, float) for part in (means, covariances, priors)]
    W, w, _ = (first - second for first, second in quadratic.weights(*parameters))
    random = np.random.default_rng(0)
    centre = np.linalg.lstsq(2 * W, -w, rcond=1e-9)[0] if np.abs(W).max() > 1e-9 else 0
    points = centre + random.normal(size=(4000, size)) * 10 ** random.uniform(-2, 2, (4000, 1))
    lead = np.subtract(*quadratic.discriminants(quadratic.prepare(*parameters), points).T)
    winners = {0} if lead.max() > 1e-8 else set()
    winners |= {1} if lead.min() < -1e-8 else set()
    if boundary.kind is Kind.EVERYWHERE:
        assert not winners
    else:
        assert winners == ({0, 1} if boundary.winner is None else {boundary.winner})

    curvatures = np.linalg.eigvalsh(W)
    is_saddle = curvatures.min() < -1e-9 and curvatures.max() > 1e-9
    if boundary.kind is not Kind.HYPERPARABOLOID:
        saddles = Kind.HYPERHYPERBOLOID, Kind.CONE, Kind.INTERSECTING_HYPERPLANES
        assert is_saddle == (boundary.kind in saddles)
    if boundary.centre:
        assert boundary.centre == pytest.approx(centre, abs=1e-9)


def test_a_sphere_can_come_from_covariances_that_are_not_round():
    (boundary,) = boundaries([[0, 0], [0, 0]], [[["1/2", 0], [0, "1/3"]], [[1, 0], [0, "1/2"]]])
    assert boundary.name == "circle"
    assert boundary.radius == pytest.approx(np.sqrt(np.log(3)))


@pytest.mark.parametrize(("last", "kind"), [("4", "hypersphere"), ("5", "empty")])
def test_the_sign_of_a_constant_is_right_where_floats_cannot_tell(last, kind):
    # They touch where the priors' ratio is 2√e = 3.29744254140025629369730157562832714...
    ratio = "3.2974425414002562936973015756283271" + last
    covariances = [[[1, 0], [0, 1]], [[2, 0], [0, 2]]]
    assert boundaries([[0, 0], [1, 0]], covariances, [1, ratio])[0].kind == kind


def test_floats_are_judged_within_the_tolerance():
    def name(variance, **options):
        covariances = [np.diag([0.5, 2]), np.diag([2, variance])]
        return boundaries([[3, 6], [3, -2]], covariances, **options)[0].name

    assert name(2 + 1e-12) == "parabola"
    assert (name(2 + 1e-7), name(2 - 1e-7)) == ("ellipse", "hyperbola")
    assert name(2 + 1e-12, tolerance=0) == "ellipse"
    assert name(2 + 1e-7, tolerance=1e-6) == "parabola"


def test_single_precision_has_a_wider_tolerance():
    turn = np.array([[np.cos(1), -np.sin(1)], [np.sin(1), np.cos(1)]])
    covariances = np.float32([turn @ np.diag([0.5, 2]) @ turn.T, 2 * np.eye(2)])
    assert boundaries([[3, 6], [3, -2]], covariances)[0].name == "parabola"


def test_variances_that_agree_within_the_tolerance_leave_no_quadratic_term():
    assert boundaries([0, 2], [0.3, 0.1 + 0.2])[0].rounded == "x = 1"
    assert boundaries([0, 0], [0.3, 0.1 + 0.2])[0].equation == "0 = 0"


def test_the_tolerance_does_not_depend_on_a_feature_s_unit():
    covariances = [np.diag([1e-14, 1e14]), np.diag([4e-14, 0.5e14])]
    assert boundaries([[0, 0], [0, 0]], covariances)[0].name == "hyperbola"


def test_a_class_with_a_prior_of_0_never_wins():
    found = boundaries([0, 1, 2, 3], [1, 2, 3, 4], [0, 1, 0, 1])
    assert [(b.kind, b.winner) for b in found if 0 in b.classes] == [
        ("empty", 1),
        ("everywhere", None),
        ("empty", 3),
    ]
    assert replace(found[4], classes=(0, 1)) == boundaries([1, 3], [2, 4])[0]
    assert {interval.winner for interval in found.intervals} == {1, 3}
