import re
from pathlib import Path

import pytest

import derive
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.kernel.inference import Theorem, prove_equal, prove_equivalent
from derive.reading.candidates.formula import read_formula

KNOWN = [
    "s > 0",
    "0 < p < 1",
    "S is an n x n symmetric positive definite matrix",
    "A is an n x n matrix",
    "B is an n x n matrix",
    "M is an m x n matrix",
    r"u \in \mathbb{R}^n",
    r"v \in \mathbb{R}^n",
    "X is a random variable",
    "Y is a random variable",
]


def proof_of(formula):
    sides, assumptions = read_formula(formula, KNOWN)
    return prove_equal(*sides, assumptions)


@pytest.mark.parametrize(
    "formula",
    [
        r"\frac{1}{1+e^{-x}} = 1 - \frac{1}{1+e^x}",
        r"\sqrt{x^2} = |x|",
        r"p^k (1-p)^{n-k} = (1-p)^n \exp\left(k \ln\frac{p}{1-p}\right)",
        r"\Gamma(a+2) = a (a+1) \Gamma(a)",
        r"6 \sin a \cos a = 3 \sin 2a",
        r"u^T S^{-1} v = v^T S^{-1} u",
        r"\operatorname{tr}(AB) = \operatorname{tr}(BA)",
        r"\ln\det(2\pi S) = n \ln(2\pi) + \ln\det S",
        r"(S + uu^T)^{-1} = S^{-1} - \frac{S^{-1} u u^T S^{-1}}{1 + u^T S^{-1} u}",
        r"\operatorname{tr}(M (M^T M)^{-1} M^T) = n",
        r"\sum_{i=1}^k \sum_{j=1}^k x_i x_j = \left(\sum_{i=1}^k x_i\right)^2",
        r"\ln \prod_{i=1}^k s e^{x_i} = k \ln s + \sum_{j=1}^k x_j",
        r"\mathrm{Var}(aX + Y) = a^2 \mathrm{Var}(X) + \mathrm{Var}(Y) + 2a \mathrm{Cov}(X, Y)",
    ],
)
def test_an_identity_is_proved(formula):
    assert proof_of(formula)


@pytest.mark.parametrize(
    "formula",
    [
        r"\sqrt{x^2} = x",
        r"\ln(xy) = \ln(-xy)",
        r"\sqrt{-s} = \sqrt{s}",
        r"|u^T S v| = u^T S v",
        r"AB = BA",
        r"u^T A v = v^T A u",
        r"M (M^T M)^{-1} M^T = I",
        r"\det(sA) = s \det A",
        r"E[XY] = E[X] E[Y]",
        r"\sum_{i=1}^k x_i y_i = \sum_{i=1}^k x_i \sum_{i=1}^k y_i",
    ],
)
def test_a_plausible_falsehood_is_not(formula):
    assert proof_of(formula) is None


def test_a_proof_lists_its_conditions():
    assert proof_of(r"\frac{s x}{x} = s").conditions == ("s > 0", "x ≠ 0")


def test_only_a_factor_free_of_the_unknown_may_be_cancelled():
    (before, known), (after, _) = read_formula("k x = k^2"), read_formula("x = k")
    x, k = after
    assert "k ≠ 0" in prove_equivalent(before, after, known, unknown=x).conditions
    assert prove_equivalent(before, after, known, unknown=k) is None


def test_a_theorem_cannot_be_made_elsewhere():
    theorem = proof_of("x + x = 2x")
    with pytest.raises(TypeError):
        Theorem(theorem.statement, (), (), (), (), object())
    issuing = re.compile(r"(return |= )Verdict\.PROVED\b")
    sources = Path(derive.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if issuing.search(path.read_text("utf-8"))] == [
        "verdict.py"
    ]


def test_an_allowance_ends_a_search_but_the_budget_ends_the_step():
    budget = Budget(100)

    def search():
        while True:
            budget.spend(10)
            yield

    assert len(list(budget.within(35, search()))) == 3
    with pytest.raises(OverBudget):
        list(budget.within(1000, search()))
