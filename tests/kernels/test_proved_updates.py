import pytest

from codegen.errors import CodegenError
from derive.deriving.catalog.gaussian import multivariate_density
from derive.deriving.catalog.kernels import linear, merging, pairing, quadratic, shrinking


def test_wrong_shared_axes_are_not_proved():
    with pytest.raises(CodegenError, match="pairing"):
        pairing.prove({**pairing.PENCIL, pairing.axes: pairing.rotation * pairing.first})


def test_a_wrong_update_of_the_estimates_is_not_proved():
    with pytest.raises(CodegenError, match="merging"):
        merging.prove({**merging.MERGING, merging.share: merging.added / merging.seen})


def test_wrong_linear_weights_are_not_proved():
    steps = linear.weights(multivariate_density)
    whole = quadratic.rewritings(multivariate_density).weights
    with pytest.raises(CodegenError, match="the linear form"):
        linear.prove_centring(whole, {**steps, linear.w: 2 * steps[linear.w]})


def test_wrong_discriminant_axes_are_not_proved():
    with pytest.raises(CodegenError, match="Fisher's axes"):
        linear.prove_axes({**linear.SPHERING, linear.axis: linear.whitener * linear.direction})


@pytest.mark.parametrize("slip", [shrinking.fourth, shrinking.intensity])
def test_a_slip_in_the_automatic_shrinkage_is_not_proved(slip):
    steps = {**shrinking.ERROR, **shrinking.INTENSITY}
    with pytest.raises(CodegenError, match="cannot be proved"):
        shrinking.prove({**steps, slip: 2 * steps[slip]})
