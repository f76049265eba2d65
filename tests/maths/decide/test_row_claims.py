"""The claims of rows, held against an evaluator that shares nothing with the engine."""

import ast
import math
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import derive
from derive.judging.checks import outcomes
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Confirmed, Open, Refuted, Seek, Tested, Theorem
from derive.maths.decide.rows import claims
from derive.maths.decide.rows.counterexamples import sample
from derive.maths.decide.rows.senses import Sense, UpTo
from derive.maths.kernel.rewriting import Rule
from derive.text.results import Code

LETTERS = X, Y, Z = tuple(map(build.symbol, "xyz"))
NOTHING, POSITIVE = Assumptions(), Assumptions(dict.fromkeys("xyz", frozenset({Trait.POSITIVE})))
GRID = [Fraction(k, 2) for k in range(-4, 5)]

monomials = st.tuples(st.sampled_from([1, -1, 2, -2, 3]), st.lists(st.integers(0, 2), max_size=2))
polynomials = st.lists(monomials, min_size=1, max_size=3)
slips = st.lists(monomials, max_size=1)


def as_term(polynomial):
    parts = (build.multiply(build.number(c), *(LETTERS[k] for k in own)) for c, own in polynomial)
    return build.add(*parts)


def value(polynomial, point):
    return sum(c * math.prod(point[k] for k in own) for c, own in polynomial)


def times(first, second):
    return [(a * b, [*own, *other]) for a, own in first for b, other in second]


def place_of(refuted):
    return [Fraction(str(refuted.point.exact_value(letter))) for letter in LETTERS]


@settings(max_examples=60)
@given(polynomials, polynomials, polynomials, slips)
def test_an_identity_under_a_fact_is_confirmed_exactly_if_it_holds(first, second, fact, slip):
    """The fact gives z in terms of x and y."""
    fact = [(c, [k % 2 for k in own]) for c, own in fact]
    left, right = build.multiply(as_term(first), as_term(second)), [*times(first, second), *slip]
    script = (Rule(Z, as_term(fact)),)
    result = decide(claims.Equal(left, as_term(right), known=NOTHING, script=script))
    points = ((x, y, value(fact, (x, y))) for x, y in product(GRID, repeat=2))
    holds = all(value(slip, point) == 0 for point in points)
    assert isinstance(result, Theorem if holds else Refuted)
    if not holds:
        x, y, _ = place_of(result)
        assert value(slip, (x, y, value(fact, (x, y)))) != 0


@settings(max_examples=60)
@given(polynomials, monomials, slips, st.sampled_from([Seek.PROOF, Seek.TEST]))
def test_an_equation_that_is_confirmed_keeps_every_solution(source, factor, slip, seek):
    goal = [*times(source, [factor]), *slip]
    rows = ((as_term(each), build.ZERO) for each in (source, goal))
    if isinstance(decide(claims.Follows(*rows, known=NOTHING), seek=seek), Confirmed):
        # A test takes the letters that it does not solve for to be in general position.
        grid = GRID if seek is Seek.PROOF else [each for each in GRID if each]
        for point in product(grid, repeat=3):
            assert value(source, point) != 0 or value(goal, point) == 0, point


@settings(max_examples=40)
@given(polynomials, monomials, slips)
def test_an_inequality_is_never_both_proved_and_refuted(source, factor, slip):
    goal = [*times(source, [factor]), *slip]
    before, after = ((as_term(each), build.ZERO) for each in (source, goal))
    drawn = tuple(sample((*before, *after), POSITIVE, Budget(), 12))
    result = decide(claims.SameOrder(before, after, known=POSITIVE, at=drawn))
    if isinstance(result, Refuted):
        assert value(source, place_of(result)) >= 0 > value(goal, place_of(result))
    elif isinstance(result, Confirmed):
        for point in product([each for each in GRID if each > 0], repeat=3):
            assert value(source, point) < 0 or value(goal, point) >= 0, point


def test_the_properties_are_not_met_by_deciding_nothing():
    before, after = (build.multiply(build.TWO, X), Y), (X, build.divide(Y, build.TWO))
    assert isinstance(decide(claims.Follows(before, after, known=NOTHING), seek=Seek.TEST), Tested)
    assert isinstance(decide(claims.Follows(before, (X, Y), known=NOTHING)), Refuted)
    assert isinstance(decide(claims.SameOrder(before, after, known=NOTHING)), Theorem)


def test_a_suspected_point_counts_only_if_it_was_drawn_under_the_hypotheses():
    sides = build.function("abs", X), X
    drawn = tuple(sample(sides, NOTHING, Budget(), 10))
    for known, answer in ((NOTHING, Refuted), (POSITIVE, Open)):
        claim = claims.Equal(*sides, known=known, at=drawn)
        assert isinstance(decide(claim, seek=Seek.COUNTEREXAMPLE), answer)


@pytest.mark.parametrize("seek", [Seek.VERDICT, Seek.COUNTEREXAMPLE])
def test_sides_are_compared_in_the_sense_that_is_claimed(seek):
    sides, sense = (build.add(X, Y), X), Sense(UpTo.TERM, (X,))
    assert not isinstance(decide(claims.Equal(*sides, sense, known=NOTHING), seek=seek), Refuted)
    assert isinstance(decide(claims.Equal(*sides, known=NOTHING), seek=seek), Refuted)


@pytest.mark.parametrize(
    ("larger", "smaller", "follows"),
    [
        (build.multiply(Z, X), build.multiply(Z, Y), True),
        (build.multiply(Z, Y), build.multiply(Z, X), False),
        (build.subtract(Z, Y), build.subtract(Z, X), True),
        (build.subtract(Z, X), build.subtract(Z, Y), False),
        (build.function("sin", X), build.function("sin", Y), False),
    ],
)
def test_a_bound_on_a_part_bounds_only_what_moves_one_way_with_it(larger, smaller, follows):
    result = decide(claims.KeepsOrder((X, Y), (larger, smaller), known=POSITIVE))
    assert isinstance(result, Theorem) == follows


def test_one_point_drawn_again_and_again_is_no_test():
    counting = Assumptions({"x": frozenset({Trait.POSITIVE, Trait.INTEGER})})
    root = build.sqrt(build.subtract(build.ONE, build.power(X, build.TWO)))
    claim = claims.Equal(root, build.multiply(build.TWO, root), known=counting)
    assert isinstance(decide(claim), Open)


def test_a_row_is_not_refuted_without_a_result():
    with pytest.raises(TypeError, match="only the engine"):
        outcomes.Refuted(Code.NOT_EQUAL, "the sides differ", result=None)


def test_only_the_engine_makes_a_result():
    package, module = Path(derive.__file__).parent, "derive.maths.decide.results"
    for path in set(package.rglob("*.py")) - set((package / "maths/decide").rglob("*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        imports = (n for n in nodes if isinstance(n, ast.ImportFrom) and n.module == module)
        made = {"Tested", "Refuted"} & {alias.name for node in imports for alias in node.names}
        called = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
        assert called.isdisjoint({*made, "results.Tested", "results.Refuted"}), path
