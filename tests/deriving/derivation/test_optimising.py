import numpy as np
import pytest

from derive import Derivation, StepError, compile_formula, load_derivation

random = np.random.default_rng(0)


def test_ridge_goes_from_its_objective_to_a_function():
    ridge = (
        Derivation("Ridge", assume=[r"$\lambda > 0$", r"$\mathbf{X}$ is an $n \times d$ matrix"])
        .start(r"\|\mathbf{y} - \mathbf{X}\mathbf{w}\|^2 + \lambda \|\mathbf{w}\|^2")
        .differentiate(r"\mathbf{w}")
        .set_to_zero()
        .solve(r"\mathbf{w}")
    )
    X, y = random.normal(size=(9, 3)), random.normal(size=9)
    padded = np.linalg.lstsq(np.r_[X, np.sqrt(2) * np.eye(3)], np.r_[y, 0, 0, 0])[0]
    np.testing.assert_allclose(compile_formula(ridge)(X=X, y=y, lambda_=2.0), padded)


def test_the_kalman_gain_is_the_information_forms():
    H, P, R = random.normal(size=(2, 3)), np.diag([1.0, 2, 3]), np.diag([4.0, 5])
    weighted = H.T @ np.linalg.inv(R)
    expected = np.linalg.solve(np.linalg.inv(P) + weighted @ H, weighted)
    np.testing.assert_allclose(
        compile_formula(load_derivation("kalman"), "gain")(H=H, P=P, R=R), expected
    )


def test_a_multiplier_is_eliminated():
    page = Derivation().start("x^2 + 2y^2").subject_to("x + y = 1")
    for unknown in "xy":
        page = page.differentiate(unknown).set_to_zero().solve(unknown)
    assert [repr(row) for row in page.eliminate_multipliers().rows[-2:]] == ["x = 2/3", "y = 1/3"]


def test_an_unknown_inside_a_sum_is_solved_for_and_named():
    page = Derivation().start(r"\sum_{i=1}^n (x_i - \mu)^2").differentiate(r"\mu").set_to_zero()
    assert r"\hat{\mu} = \frac{1}{n} \sum_{i=1}^n x_i" in page.solve(r"\hat\mu").export()


def test_a_singular_system_is_named_as_a_condition():
    assert load_derivation("least-squares")["least-squares"].provided
    assert not load_derivation("least-squares")["ridge"].provided


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda page: page.differentiate("z"), "z does not occur"),
        (lambda page: page.set_to_zero().set_to_zero(), "an equation already"),
        (lambda page: page.eliminate_multipliers(), "first call subject_to"),
        (lambda page: page.subject_to("x = 1", multiplier="y"), "needs a new letter"),
    ],
)
def test_an_operation_that_does_not_apply_says_why(step, message):
    with pytest.raises(StepError, match=message):
        step(Derivation().start("x^2 + y^2"))
