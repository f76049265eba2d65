import os
import subprocess
import sys

import pytest

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.numeric import draws
from derive.maths.numeric.point import show
from derive.maths.numeric.roots import solutions
from derive.maths.numeric.sampling import DrawStyle, points
from tests.maths.numeric.shorthand import (
    absolute,
    arrays,
    assume,
    chance,
    exp,
    eye,
    factorial,
    function,
    half,
    law,
    limit,
    log,
    norm,
    oo,
    scalars,
    term,
    total,
)

a, b, c, x, y, f, i, n, d, p = scalars("a b c x y f i n d p")
(S,) = arrays("S", d, d)
u, v = arrays("u v", d)


def sample(expression, assumptions=None, count=10, style=DrawStyle.VARIED):
    return list(points([term(expression)], assumptions or assume(), Budget(), count, style))


@pytest.mark.parametrize("style", DrawStyle)
def test_inequalities_hold_at_every_point(style):
    bounds = [a < b, b < c, c < 1, a > 0, n > 30, x[i] > c]
    found = sample(total(x[i], i, 1, 3) + a + total(1, i, 1, n), assume(bounds), style=style)
    assert len(found) >= 6
    assert all(point.holds(term(bound)) for point in found for bound in [*bounds, x[3] > c])


def test_a_narrow_domain_is_found_and_other_symbols_keep_their_range():
    found = sample(total(log(p[i]) + log(1 - p[i]), i, 1, n) + a)
    values = [float(point.value(term(a))) for point in found]
    assert len(found) == 10
    assert min(values) < 0 < values[0] and max(values) > 5


def test_the_positive_style_has_no_negative_scalars():
    found = sample(a + b, assume(negative="b"), style=DrawStyle.POSITIVE)
    assert all(point.value(term(b)) < 0 < point.value(term(a)) for point in found)


def test_a_symbol_stays_within_the_support_of_its_law():
    known = assume(laws=[(x[i], law("binomial", 5, p)), (y, law("beta", a, b))])
    found = sample(x[2] + y, known)
    assert {show(point.value(term(x[2]))) for point in found} <= set("012345")
    assert all(0 < point.value(term(y)) < 1 for point in found)


def test_simple_points_can_be_checked_by_hand():
    expression = u.t * S**-1 * u + total(x[i], i, 1, n) / a + chance([c[1]]) * f(b)
    point = sample(expression, assume(positive_definite="S"), style=DrawStyle.SIMPLE)[0]
    described = point.describe([term(expression)])
    listed = [u, S, d, n, x[i], a, b, chance([c[1]]), f(b)]
    assert set(described) == set(map(term, listed))
    assert described[term(d)] == "2"
    assert (
        described[term(x[i])]
        == f"[{show(point.value(term(x[1])))}, {show(point.value(term(x[2])))}]"
    )
    assert all(len(text) <= len("[[1, 1], [1, 1]]") for text in described.values())


def test_points_do_not_depend_on_the_process():
    program = (
        "from tests.maths.numeric.test_sampling import *;"
        "e = log(a - b) * f(u) * chance([a, b], [c]) + total(x[i], i, 1, n);"
        "print([show(point.value(term(e))) for point in sample(e)])"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1


def roots(residual, variable, assumptions=None):
    point = sample(residual, assumptions, 1)[0]
    found = list(solutions(term(residual), term(variable), point, Budget()))
    assert all(abs(other.value(term(norm(residual) ** 2))) < 1e-40 for other in found)
    return [show(other.value(term(variable))) for other in found]


@pytest.mark.parametrize(
    ("residual", "expected"),
    [
        (x**3 - 4 * x, ["0", "2", "-2"]),
        ((7 * x - 13) ** 2, ["13/7"]),
        (x**2 - 2, ["-1.41421", "1.41421"]),
        ((x - 11) * (x - 12), ["11", "12"]),
        (x * (100 * x - 1) * (x**2 + 1), ["0", "0.01"]),
        (log(x - 5) + 3, ["5.04979"]),
        (exp(-((x - 1) ** 2)) - exp(-(x**2)), ["1/2"]),
        (1 / (7 * x - 1), []),
        (x**2 + 1, []),
        (function("floor")(x) - half, []),
    ],
    ids=repr,
)
def test_scalar_roots(residual, expected):
    assert sorted(roots(residual, x)) == sorted(expected)


def test_roots_respect_traits_and_inequalities():
    assert roots(x**3 - 4 * x, x, assume(positive="x")) == ["2"]
    assert roots(x**3 - 4 * x, x, assume([x < -1])) == ["-2"]
    assert roots((4 * chance([a]) - 1) * (chance([a]) - 2), chance([a])) == ["1/4"]


def test_vector_roots():
    known = assume(positive_definite="S")
    assert len(roots(S * u - v, u, known)) == 1
    assert len(roots(v.t * u - log(a), u, known)) == 1
    assert len(roots(u.t * u - 100, u, known)) == 4
    assert roots(S + eye(d), S, known) == []


def test_a_two_sided_limit_is_approached_from_each_side_that_has_values():
    jump = limit(absolute(x) / x, x, 0)
    assert {show(point.value(term(jump))) for point in sample(jump)} == {"1", "-1"}
    assert len(sample(limit(x * log(x), x, 0))) == 10


def test_sizes_grow_where_that_is_cheap():
    for growing in (factorial(n) / 10**n, total(1 / i, i, 1, n) / 5):
        assert any(point.value(term(growing)) > 1 for point in sample(growing, count=48))
    assert all(point.value(term(n)) < 9 for point in sample(total(x[i], i, 1, n), count=48))


def test_a_symbol_takes_only_the_values_listed_for_it():
    signs = build.relation("∈", term(y[i]), build.group(term(-1), term(1)))
    found = sample(total(y[i], i, 1, n), assume([signs]))
    assert len(found) == 10
    assert {show(point.value(term(y[k]))) for point in found for k in (1, 2)} == {"1", "-1"}


def test_an_affine_equation_is_solved_without_a_search():
    residual = total(exp(y[i]) * (x[i] - a), i, 1, n)
    for point in sample(residual):
        budget = Budget(20)
        (root,) = solutions(term(residual), term(a), point, budget)
        assert root.value(term(residual)).contains(0)


def test_numbered_sizes_are_ordered_like_any_others():
    (design,), (contrast,) = arrays("X", n, p), arrays("C", p, p[1])
    found = sample((contrast.t * (design.t * design) ** -1 * contrast) ** -1, count=24)
    assert len(found) >= 20
    assert all(point.holds(term(p[1] < p)) for point in found)


@pytest.mark.parametrize("style", DrawStyle)
def test_points_do_not_depend_on_what_was_sampled_before(style, monkeypatch):
    def values(expression):
        found = sample(expression, style=style)
        return [show(point.value(term(expression))) for point in found]

    monkeypatch.setattr(draws, "_DRAWN", {})
    fresh = values(a + u.t * S * u)
    monkeypatch.setattr(draws, "_DRAWN", {})
    values(log(a - 900) + u.t * S * u)
    assert values(a + u.t * S * u) == fresh


@pytest.mark.parametrize(
    "over", [lambda body: total(body / 2**i, i, 0, oo), lambda body: limit(body / i, i, oo)]
)
def test_stand_ins_reach_past_a_far_kink(over):
    gap = over(function("min")(i, 100)) - over(i)
    assert any(point.value(term(gap)) < 0 for point in sample(gap))


def test_a_sum_that_skips_one_index_leaves_a_term_out():
    others = build.cases(term(x[i]), build.relation("≠", term(i), term(c)), term(0))
    gap = total(x[i], i) - total(others, i)
    assert all(point.value(term(gap)) != 0 for point in sample(gap))
