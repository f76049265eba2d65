import pickle

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from derive.deriving.catalog import load
from derive.deriving.derivation import expanding
from derive.deriving.derivation.errors import FalseStep, StepError
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain

POSITIVE = ["$a > 0$", "$b > 0$"]
MATRICES = ["$A$ is a symmetric positive definite matrix", "$x$ and $m$ are column vectors"]


def start(formula, assume=(), **options):
    return Derivation(assume=assume).start(formula, **options)


@pytest.mark.parametrize(
    ("formula", "operation", "expected"),
    [
        ("(x + a)^3", "expand", "x³ + 3ax² + 3a²x + a³"),
        ("2 (x - a)^2", "expand_powers", "2(x² − 2ax + a²)"),
        ("2 a x^2 - 2 a b^2", "factor", "2a(x − b)(x + b)"),
        (r"\frac{a x}{a} + 2 x - b", "simplify", "3x − b"),
        (r"\ln \frac{a^2 e^x}{b}", "split_logs", "x + 2 ln(a) − ln(b)"),
        (r"2 \ln a - 2 \ln b + x", "combine_logs", "2 ln(a/b) + x"),
        (r"\sum_{i=1}^n (a y_i + b)", "split_sums", "a∑ᵢ₌₁ⁿ yᵢ + bn"),
        ("b + a x + x^2", "order", "x² + ax + b"),
        ("a x + b x + x^2 + 1", "collect", "x² + (a + b)x + 1"),
    ],
)
def test_an_operation_rewrites_an_expression(formula, operation, expected):
    derivation = getattr(start(formula, POSITIVE, variable="x"), operation)()
    assert plain(derivation.last.right) == expected


@pytest.mark.parametrize(
    ("formula", "operation", "expected"),
    [
        (r"\frac{2 x}{a} = \frac{4}{b}", "cancel", "bx = 2a"),
        ("a x^2 = a x", "cancel", "x² = x"),
        ("a e^x = b", "take_logs", "x + ln(a) = ln(b)"),
        ("a x + 1 = b", "separate", "ax = b − 1"),
        ("a x + b = 3 b", "solve", "x = 2b/a"),
        ("x^2 + 2 a x = b", "solve", "x = −a ± √(a² + b)"),
        ("x^2 - 2 x + 1 = 0", "solve", "x = 1"),
        ("x^2 = a", "solve", "x = ±√a"),
        ("x^2 - 3 x + 2 = 0", "solve", "x = (3 ± 1)/2"),
    ],
)
def test_an_operation_rewrites_an_equation(formula, operation, expected):
    assert repr(getattr(start(formula, POSITIVE, variable="x"), operation)().last) == expected


def test_a_quadratic_form_gives_its_weights():
    row = start("(x - m)^T A (x - m)", MATRICES, variable="x").collect("W", "w", "c").last
    assert [plain(value) for _, value in row.where] == ["A", "−2Am", "mᵀAm"]
    assert any("symmetric" in condition for condition in row.conditions)


def test_solving_states_its_condition():
    assert list(map(plain, start("k x = 1").solve("x").last.provided)) == ["k ≠ 0"]


def test_a_stated_row_says_what_it_cancelled():
    assert list(map(plain, start("k x = k b").then("x = b").last.provided)) == ["k ≠ 0"]


def test_a_condition_on_the_unknown_outlives_its_denominator():
    cleared = start(r"\frac{x^2}{x - 1} = \frac{1}{x - 1}", variable="x").cancel()
    assert list(map(plain, cleared.last.provided)) == ["x − 1 ≠ 0"]


def test_a_shipped_derivation_can_be_continued_in_latex():
    threshold = load("univariate").resume("threshold")
    row = r"x = \frac{\mu_1 + \mu_2}{2} + \frac{\sigma^2}{\mu_2 - \mu_1} \ln\frac{P(c_1)}{P(c_2)}"
    assert "P(c₁)/P(c₂)" in repr(threshold.then(row).last)
    weights = load("quadratic").resume("weights")
    row = r"(\mathbf{W}_i \mathbf{x} + \mathbf{w}_i)^T \mathbf{x} + w_{i0}"
    assert plain(weights.then(row).last.right) == "(Wᵢx + wᵢ)ᵀx + wᵢ₀"


def test_a_probability_keeps_its_letter():
    assert plain(start("P(A) + P(A)").simplify().last.right) == "2P(A)"


def test_a_function_takes_any_argument():
    derivation = Derivation().define("L(x)", "x^2").start("L(a + 1)").substitute().expand()
    assert plain(derivation.last.right) == "a² + 2a + 1"


def test_a_stated_row_is_kept_as_written():
    derivation = start("(x + 1)^2").then("1 + x^2 + 2 x").then("= 1 + x (x + 2)")
    assert plain(derivation.last.right) == "1 + x(x + 2)"


def test_a_false_row_raises_with_a_counterexample_that_refutes_it():
    with pytest.raises(FalseStep) as raised:
        start("(x + y)^2").then("x^2 + y^2")
    values = raised.value.counterexample
    assert values["x"] != "0" and values["y"] != "0"
    assert pickle.loads(pickle.dumps(raised.value)).counterexample == values


@pytest.mark.parametrize(
    "step",
    [
        lambda d: d.then("x = 1"),
        lambda d: d.then("x^2 = 2 x"),
        lambda d: d.scale("x - 5"),
        lambda d: d.scale(0),
        lambda d: d.take_logs(),
        lambda d: d.then(r"1 = \frac{1}{x}"),
    ],
)
def test_a_step_that_changes_the_solutions_is_refused(step):
    with pytest.raises(StepError):
        step(start("x^2 = x", variable="x"))


def test_a_faulty_operation_cannot_add_a_row(monkeypatch):
    monkeypatch.setattr(expanding, "expand", lambda term, _: build.add(term, build.ONE))
    with pytest.raises(FalseStep):
        start("(x + 1)^2").expand()


def test_matrices_do_not_commute():
    with pytest.raises(FalseStep):
        start("A B", "$A$ and $B$ are $n \\times n$ matrices").then("B A")


def test_a_derivation_never_changes():
    first = start("(x + 1)^2")
    assert len(first.expand().label("open").rows) == 2
    assert len(first.rows) == 1 and not first.last.labels


def test_sympy_and_latex_name_the_same_symbols():
    x, sigma = sp.Symbol("x"), sp.Symbol("sigma_1", positive=True)
    solved = start(sp.Eq(sigma * x, 1), variable=x).then(r"x = \frac{1}{\sigma_1}")
    assert solved.to_sympy().rhs == 1 / sigma
    assert not solved.last.provided


def test_both_roots_go_back_to_sympy():
    assert [root.rhs for root in start("x^2 - 3 x + 2 = 0").solve("x").to_sympy()] == [1, 2]


def test_a_definition_holds_for_any_index():
    derivation = Derivation(indices=["i"]).define("g_i", "a_i x").start("g_1 - g_2").substitute()
    assert plain(derivation.last.right) == "a₁x − a₂x"


def test_a_special_case_ends_at_resume():
    general = start("a x + b", variable="x").label("general")
    assert plain(general.suppose({"a": 0}).simplify().last.right) == "b"
    with pytest.raises(FalseStep):
        general.suppose({"a": 0}).resume("general").then("b")


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda: Derivation().expand(), "no row yet"),
        (lambda: start("x + 1").solve("x"), "needs an equation"),
        (lambda: start("0 < x < 1"), "one inequality"),
        (lambda: start("x = 1").collect(), "no variable"),
        (lambda: start("x^3 = 1").solve("x"), "not linear or quadratic"),
        (lambda: start("e^x = x").solve("x"), "not a power of x"),
        (lambda: start("x + 1").substitute("x"), "no definition"),
        (lambda: start("x + 1", name="x"), "in terms of itself"),
        (lambda: start("a x + 1", variable="x").collect("c"), "2 coefficients"),
        (lambda: start("a x + b", variable="x").collect("b", "c"), "already"),
        (lambda: start("(a + b + c + d + f)^{500}").expand(), "more than"),
    ],
)
def test_misuse_gets_a_clear_message(step, message):
    with pytest.raises(StepError, match=message):
        step()


LETTERS = sp.symbols("x a b", real=True)
POLYNOMIALS = st.recursive(
    st.sampled_from([*LETTERS, sp.Integer(2), sp.Rational(-1, 3)]),
    lambda inner: (
        st.builds(lambda p, q, f: f(p, q), inner, inner, st.sampled_from([sp.Add, sp.Mul]))
        | inner.map(lambda p: p**2)
    ),
    max_leaves=6,
)


@given(POLYNOMIALS, st.permutations(["expand", "factor", "simplify", "collect", "order"]))
def test_rewritings_in_any_order_keep_the_value_as_sympy_sees_it(polynomial, operations):
    derivation = start(polynomial, variable=LETTERS[0])
    for operation in operations:
        derivation = getattr(derivation, operation)()
    assert sp.expand(derivation.to_sympy() - polynomial) == 0
