"""Claims about polynomials, held against an evaluator that shares nothing with the engine."""

import math
import operator
from fractions import Fraction
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.decide.claim import Claim, Has
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Open, Refuted

LETTERS = X, Y, Z = tuple(map(build.symbol, "xyz"))
SIGNS = {"=": operator.eq, "≠": operator.ne, "<": operator.lt, "≤": operator.le}
GRID = [Fraction(k, 2) for k in range(-6, 7)]

# A polynomial is a list of monomials, each a coefficient and the places of its letters.
monomials = st.tuples(st.sampled_from([1, -1, 2, -2, 3]), st.lists(st.integers(0, 2), max_size=2))
polynomials = st.lists(monomials, min_size=1, max_size=3)
relations = st.tuples(st.sampled_from(["=", "=", "<", "≤", "≠"]), polynomials)


@st.composite
def claims(draw):
    """Most goals are a multiple of a hypothesis, perhaps with a slip, so that many are true."""
    hypotheses = draw(st.lists(relations, min_size=1, max_size=2))
    sign, source = draw(st.sampled_from(hypotheses))
    (scale, letters) = draw(monomials)
    goal = [(c * scale, [*own, *letters]) for c, own in source]
    goal += draw(st.lists(monomials, max_size=1)) * draw(st.booleans())
    whole = draw(st.sets(st.integers(0, 2), max_size=1))
    return hypotheses, whole, (draw(st.sampled_from([sign, sign, "≤"])), goal)


def as_term(sign, polynomial):
    parts = (build.multiply(build.number(c), *(LETTERS[k] for k in own)) for c, own in polynomial)
    return build.relation(sign, build.add(*parts), build.ZERO)


def value(polynomial, point):
    return sum(c * math.prod(point[k] for k in own) for c, own in polynomial)


def nearly_holds(sign, polynomial, point):
    """A counterexample is printed to six digits."""
    size = sum(abs(value([monomial], point)) for monomial in polynomial)
    found = value(polynomial, point)
    return SIGNS[sign](found, 0) or (size > 0 and abs(found) <= size / 10_000)


@settings(max_examples=30)
@given(claims())
def test_what_is_confirmed_holds_and_a_counterexample_meets_the_hypotheses(drawn):
    hypotheses, whole, goal = drawn
    integers = [Has(LETTERS[k], Trait.INTEGER) for k in sorted(whole)]
    result = decide(Claim(as_term(*goal), (*integers, *(as_term(*each) for each in hypotheses))))
    if isinstance(result, Refuted):
        point = [Fraction(result.values.get(letter, "0")) for letter in LETTERS]
        assert all(nearly_holds(*each, point) for each in hypotheses)
        assert all(point[k].denominator == 1 for k in whole)
        opposite = {"=": "≠", "≠": "=", "<": "≤", "≤": "<"}[goal[0]]
        assert nearly_holds(opposite, [(-c, own) for c, own in goal[1]], point)
    elif not isinstance(result, Open):
        for point in product(GRID, repeat=3):
            if all(point[k].denominator == 1 for k in whole) and all(
                SIGNS[sign](value(polynomial, point), 0) for sign, polynomial in hypotheses
            ):
                assert SIGNS[goal[0]](value(goal[1], point), 0), point


def test_the_property_is_not_met_by_deciding_nothing():
    follows = Claim(as_term("=", [(2, [0, 1]), (-2, [1])]), (as_term("=", [(1, [0]), (-1, [])]),))
    assert not isinstance(decide(follows), (Open, Refuted))
    assert isinstance(decide(Claim(follows.goal)), Refuted)


def test_a_claim_is_its_own_key_and_is_always_decided_alike():
    first, second = (Claim(as_term("≤", [(1, [0, 1])]), (Has(X, Trait.POSITIVE),)) for _ in "ab")
    assert len({first, second}) == 1
    assert decide(first) == decide(second)
