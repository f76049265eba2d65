"""Each rule of the kernel: a case that it proves, one that it must not, and a property."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.terms import Op
from derive.maths.decide.rows.counterexamples import agreement, order, solutions_of
from derive.maths.kernel import inference, solving
from derive.maths.kernel.rewriting import Rule, Working
from derive.maths.numeric.compare import Agreement
from derive.maths.numeric.sampling import points
from derive.maths.numeric.values import NoValue
from derive.reading.candidates.formula import read_formula

x, y, z = map(build.symbol, "xyz")
NOTHING = Assumptions()


def sides(formula, *known):
    return read_formula(formula, known)[0]


def term(latex):
    return sides(f"{latex} = 0")[0]


def test_a_theorem_states_what_it_proves_and_what_it_used():
    definition, unused = Rule(y, term("x + 1")), Rule(z, x)
    pair = sides("y^2 = x^2 + 2x + 1")
    theorem = inference.prove_equal(*pair, NOTHING, [definition, unused])
    assert theorem.statement.terms == tuple(pair)
    assert [(each.left, each.right) for each in theorem.hypotheses] == [(y, term("x + 1"))]
    assert inference.prove_equal(*pair, NOTHING) is None


def test_a_script_takes_no_other_callable():
    with pytest.raises(TypeError):
        inference.prove_equal(x, y, NOTHING, [lambda _: x])


def test_a_value_at_a_point_is_not_used_where_the_point_moves():
    call = build.call(build.symbol("f"), x)
    slope = build.derivative(call, x)
    assert not inference.prove_equal(slope, build.ZERO, NOTHING, [Rule(call, build.ZERO)])
    assert inference.prove_equal(slope, build.ONE, NOTHING, [Rule(call, x, frozenset([x]))])


def test_a_rule_got_by_dividing_lists_the_divisor():
    rules = solving.solved(tuple(sides("x y = 1")), NOTHING, lambda *_: frozenset())
    rule = next(each for each in rules if each.pattern == y)
    assert inference.prove_equal(y, term("1/x"), NOTHING, [rule]).nonzero == (x,)


def test_a_recurrence_is_shifted_to_the_member_asked_for():
    t = build.symbol("t")
    following, current = build.symbol("a", build.add(t, build.ONE)), build.symbol("a", t)
    rule = Rule(following, build.multiply(build.TWO, current), frozenset([t]))
    third, second = (build.symbol("a", build.number(n)) for n in (3, 2))
    assert rule.for_member(third)(third) == build.multiply(build.TWO, second)


@pytest.mark.parametrize(
    ("rule", "first", "true", "false"),
    [
        (inference.prove_equivalent, "2x + 1 = 7", "x = 3", "x^2 = 9"),
        (inference.prove_implies, "x = 3", "x^2 = 9", "x^2 = 3"),
        (inference.prove_same_order, "2x = 6", "x = 3", "-x = -3"),
    ],
)
def test_a_rule_between_two_rows(rule, first, true, false):
    assert rule(tuple(sides(first)), tuple(sides(true)), NOTHING)
    assert not rule(tuple(sides(first)), tuple(sides(false)), NOTHING)


def test_a_polynomial_bound_is_decided_exactly():
    assert inference.prove_greater(term("x^2 - 13x + 43"), build.ZERO, True, NOTHING)
    assert not inference.prove_greater(term("x^2 - 13x + 42"), build.ZERO, False, NOTHING)
    assert inference.prove_greater(term("x^2 - 2x + 1"), build.ZERO, False, NOTHING)
    assert not inference.prove_greater(term("x^2 - 2x + 1"), build.ZERO, True, NOTHING)


def test_the_weaker_senses_of_equal():
    assert inference.prove_free_of(term("(x + y) - x"), [x], NOTHING)
    assert not inference.prove_free_of(term("x y"), [x], NOTHING)
    assert inference.prove_up_to_constant(term("x + y"), x, [x], False, NOTHING)
    assert not inference.prove_up_to_constant(term("x + y"), x, [x], True, NOTHING)
    assert inference.prove_same_derivative(term("(x + 1)^2"), term("x^2 + 2x"), x, NOTHING)
    assert not inference.prove_same_derivative(term("(x + 1)^2"), term("x^2"), x, NOTHING)


def test_arrays_are_proportional_only_by_a_scalar():
    known = r"u \in \mathbb{R}^n", r"A \in \mathbb{R}^{n \times n}"
    assert inference.prove_proportional(*sides("2 u = u", *known), NOTHING)
    assert not inference.prove_proportional(*sides("A u = u", *known), NOTHING)


def best(objective, kind="argmax"):
    return build.bind(Op.OPTIMUM, objective, x, data=kind)


def test_optima_rank_alike_only_in_the_same_direction():
    cost = term("(x - y)^2")
    assert inference.prove_same_ranking(best(build.negate(cost)), best(cost, "argmin"), NOTHING)
    assert not inference.prove_same_ranking(best(cost), best(cost, "argmin"), NOTHING)


numbers = st.sampled_from([-2, -1, 1, 2, 3]).map(build.number)
terms = st.recursive(
    st.sampled_from([x, y]) | numbers,
    lambda parts: st.one_of(
        st.builds(build.add, parts, parts),
        st.builds(build.multiply, parts, parts),
        st.builds(build.power, parts, st.just(build.TWO)),
        st.builds(build.function, st.sampled_from(["exp", "abs"]), st.sampled_from([x, y])),
    ),
    max_leaves=4,
)
# Changes that sometimes keep a claim true, so that proofs are found as well as refused.
changes = st.builds(
    lambda scale, shift: lambda each: build.add(build.multiply(scale, each), shift),
    numbers | st.just(y),
    st.sampled_from([build.ZERO, build.ONE, x, y]),
)


def sampled(*parts):
    return list(points((*parts, x, y), NOTHING, Budget(), 4))


def never_differ(left, right):
    found = [agreement(point, left, right) for point in sampled(left, right)]
    return Agreement.DIFFERENT not in found


def elsewhere(each):
    return build.substitute(each, {x: build.add(x, build.HALF)})


@given(terms, terms, changes, st.sampled_from([[], [Working.EXPAND], [Working.RESOLVE]]))
def test_what_is_proved_with_a_definition_holds_with_it_put_in(value, body, change, working):
    value = build.substitute(value, {y: z})
    claim = change(build.substitute(body, {y: value}))
    if inference.prove_equal(body, claim, NOTHING, [Rule(y, value), *working]):
        assert never_differ(*(build.substitute(side, {y: value}) for side in (body, claim)))


@given(terms, terms, changes)
def test_a_row_proved_to_follow_keeps_every_solution(left, right, change):
    before, after = (left, right), (change(left), change(right))
    equivalent = inference.prove_equivalent(before, after, NOTHING, x)
    directions = [(before, after)] * bool(inference.prove_implies(before, after, NOTHING))
    for true, other in directions + [(after, before)] * bool(equivalent and not equivalent.nonzero):
        for point in sampled(*before, *after)[:2]:
            try:
                roots = list(solutions_of(true, x, point, Budget()))
            except NoValue:
                continue
            assert Agreement.DIFFERENT not in [agreement(root, *other) for root in roots]


@given(terms, terms, changes, st.booleans())
def test_a_proved_order_is_never_reversed(left, right, change, strict):
    changed = change(left), change(right)
    if inference.prove_same_order((left, right), changed, NOTHING):
        assert all(order(p, (left, right)) == order(p, changed) for p in sampled(*changed))
    if inference.prove_greater(left, right, strict, NOTHING):
        assert {order(p, (left, right)) for p in sampled(left, right)} <= {1, None, int(strict)}


@given(terms, changes, st.booleans())
def test_what_is_proved_constant_does_not_move(body, change, as_factor):
    changed, relate = change(body), build.divide if as_factor else build.subtract
    if inference.prove_free_of(changed, [x], NOTHING):
        assert never_differ(changed, elsewhere(changed))
    if inference.prove_up_to_constant(body, changed, [x], as_factor, NOTHING):
        assert never_differ(relate(body, changed), elsewhere(relate(body, changed)))
    if inference.prove_same_derivative(body, changed, x, NOTHING):
        gap = build.subtract(body, changed)
        assert never_differ(gap, elsewhere(gap))


@given(terms, changes, st.sampled_from(["argmax", "argmin"]))
def test_objectives_proved_alike_prefer_the_same_candidate(body, change, kind):
    changed = change(body)
    if inference.prove_same_ranking(best(body), best(changed, kind), NOTHING):
        rival = (changed, elsewhere(changed))[:: 1 if kind == "argmax" else -1]
        assert all(order(p, (body, elsewhere(body))) == order(p, rival) for p in sampled(changed))


@given(terms, terms, changes, changes)
def test_columns_proved_proportional_are_parallel(top, bottom, first, second):
    columns = [[top], [bottom]], [[first(top)], [second(bottom)]]
    if inference.prove_proportional(*map(build.matrix, columns), NOTHING):
        assert never_differ(build.multiply(top, second(bottom)), build.multiply(bottom, first(top)))
