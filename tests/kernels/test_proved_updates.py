import pytest

from codegen.errors import CodegenError
from derive.deriving.catalog.kernels import merging, pairing


def test_wrong_shared_axes_are_not_proved():
    with pytest.raises(CodegenError, match="pairing"):
        pairing.prove({**pairing.PENCIL, pairing.axes: pairing.rotation * pairing.first})


def test_a_wrong_update_of_the_estimates_is_not_proved():
    with pytest.raises(CodegenError, match="merging"):
        merging.prove({**merging.MERGING, merging.share: merging.added / merging.seen})
