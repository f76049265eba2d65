from hypothesis import assume, given, settings

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.decide.rows.counterexamples import agreement
from derive.maths.kernel.inference import prove_equal
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.sampling import points
from derive.maths.numeric.values import NoValue
from tests.maths.algebra.term_strategies import KNOWN, matrices, mixed, scalars

terms = scalars | matrices | mixed


def sample(*wanted):
    try:
        found = list(points(wanted, KNOWN, Budget(), 6))
    except (NoValue, OverBudget):
        found = []
    assume(found)
    return found


def simplified(term):
    try:
        return Normalizer(KNOWN).simplify(term)
    except (Undefined, OverBudget):
        return assume(False)


@settings(max_examples=300)
@given(terms)
def test_the_normal_form_keeps_the_value(term):
    form = simplified(term)
    for point in sample(term):
        assert agreement(point, term, form) is not Agreement.DIFFERENT


@settings(max_examples=150)
@given(scalars | mixed)
def test_a_claimed_sign_is_the_true_one(term):
    normalizer = Normalizer(KNOWN)
    try:
        sign = normalizer.weak_sign(term)
    except (Undefined, OverBudget):
        sign = None
    assume(sign)
    opposite = build.relation("<" if sign.direction > 0 else ">", term, build.ZERO)
    assert not any(point.holds(opposite) for point in sample(term))


@settings(max_examples=150)
@given(terms, terms)
def test_nothing_proved_fails_numerically(first, second):
    assume(first.shape == second.shape)
    pairs = [(first, second), (build.multiply(first, second), build.multiply(second, first))]
    for left, right in pairs:
        if prove_equal(left, right, KNOWN):
            found = {agreement(point, left, right) for point in sample(left, right)}
            assert Agreement.DIFFERENT not in found
