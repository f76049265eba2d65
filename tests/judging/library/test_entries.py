"""Every entry of the library is proved or evaluated."""

import inspect
import re

import numpy as np
import pytest
import sympy
from scipy import optimize, stats

from derive import check_text
from derive.judging.library.entries import shipped
from derive.judging.library.forms import forms_of
from derive.judging.library.letters import bound_in
from derive.judging.library.matcher import LibraryMatcher
from derive.maths.algebra import build
from derive.maths.algebra.bridge import to_sympy
from derive.maths.algebra.terms import Op
from derive.maths.numeric.values import is_matrix
from derive.text.results import Verdict
from tests.judging.library.oracles import DISTRIBUTIONS, FORMULAS

ENTRIES = shipped()


def log_density(law, x):
    return law.logpmf(x) if hasattr(law.dist, "pmf") else law.logpdf(x)


def ends(law):
    return {"ub": min(200, law.support()[1])} if hasattr(law.dist, "pmf") else {}


def mode(law):
    def height(share):
        return -law.logpdf(law.ppf(share))

    exactly = {"bounds": (0, 1), "options": {"xatol": 1e-12}}
    return law.ppf(optimize.minimize_scalar(height, **exactly).x)


def quantity(name, make, x=None, t=None, **letters):
    if name == "kl":
        p, q = (
            make(**{key[:-2]: value for key, value in letters.items() if key.endswith(end)})
            for end in ("_1", "_2")
        )
        return p.expect(lambda x: log_density(p, x) - log_density(q, x))
    law = make(**letters)
    return {
        "density": lambda: np.exp(log_density(law, law.mean() if x is None else x)),
        "log-density": lambda: log_density(law, x),
        "cdf": lambda: law.cdf(x),
        "mean": law.mean,
        "variance": law.var,
        "mode": lambda: mode(law),
        "median": law.median,
        "pgf": lambda: law.expect(lambda x: np.float_power(t, x), **ends(law)),
        "entropy": law.entropy,
        "mgf": lambda: law.expect(lambda x: np.exp(np.minimum(t * x, 700)), **ends(law)),
    }[name]()


def numbers(point, term):
    value = point.value(term)
    if not is_matrix(value):
        return float(value)
    array = np.array(value.tolist(), dtype=float)
    return array[:, 0] if term.shape[1] == build.ONE else array


def arguments(form, point):
    found = {}
    for letter in form.letters:
        name = re.sub(r"\\(hat|bar)\{(.*)\}", r"\2\1", letter.data).replace(r"\lambda", "lam")
        name = re.sub(r"[\\{}]", "", name)
        if bound_in(letter):
            count = next(p.args[3] for p in form.right.walk() if p.op in (Op.SUM, Op.PRODUCT))
            members = (build.number(at + 1) for at in range(int(numbers(point, count))))
            found[name] = np.array([numbers(point, build.symbol(letter.data, m)) for m in members])
        else:
            index = "".join(f"_{each.data}" for each in letter.args if each.data != "k")
            found[name + index] = numbers(point, letter)
    return found


def agrees(entry, form, oracle):
    topic, _, name = entry.name.partition(".")
    for point in form.points[:2]:  # the later ones are extreme
        letters = arguments(form, point)
        try:
            if entry.name in FORMULAS:
                inspect.signature(oracle).bind(**letters)
            expected = quantity(name, oracle, **letters) if topic in DISTRIBUTIONS else None
        except TypeError:  # the letters of a rival convention
            return False
        expected = oracle(**letters) if expected is None else expected
        if not np.allclose(numbers(point, form.right), expected, rtol=1e-5, atol=1e-300):
            return False
    return True


def test_there_are_enough_and_none_escapes_the_tests():
    assert len(ENTRIES) >= 250
    provisos = {name for name, entry in ENTRIES.items() if entry.provided}
    assert all(name in CASES or name.startswith("entropies") for name in provisos)


@pytest.mark.parametrize("name", [name for name, entry in ENTRIES.items() if not entry.law])
def test_a_quoted_entry_agrees_with_an_independent_computation(name):
    entry = ENTRIES[name]
    oracles = FORMULAS.get(name) or DISTRIBUTIONS[name.partition(".")[0]]
    oracles = oracles if isinstance(oracles, tuple) else (oracles,)
    for form in forms_of(entry):
        assert form.points
        assert form.loose or any(agrees(entry, form, oracle) for oracle in oracles), form.right


@pytest.mark.parametrize(
    "name", [name for name, entry in ENTRIES.items() if entry.law and not entry.provided]
)
def test_a_law_holds_without_the_library(name, monkeypatch):
    monkeypatch.setattr(LibraryMatcher, "_entries", [])
    entry = ENTRIES[name]
    directive = f"<!-- derive: {entry.where} -->" if entry.where else ""
    for formula, form in zip(entry.formula, forms_of(entry), strict=True):
        (step,) = check_text(f"{directive}\n$${formula}$$").steps
        if step.verdict not in (Verdict.PROVED, Verdict.TESTED):
            left, right = (to_sympy(side, form.assumptions) for side in (form.left, form.right))
            value = left.evalf() if isinstance(left, sympy.Sum) else left.doit()
            assert float(value) == pytest.approx(float(right))


# For each law with a condition in words, what to put in it so that the condition is met.
CASES = {
    "jensen.logarithm-of-an-average": {"q_i": r"\frac{w_i}{\sum_j w_j}"},
    "markov": {r"P(X \ge a)": r"\exp(-a_i / w_i)", "E[X]": "w_i", "{a}": "{a_i}"},
    "jensen.convex": {"f(": r"\cosh("},
    "jensen.concave": {"f(": r"\ln("},
}
JOINT = np.array([[0.1, 0.2, 0.05], [0.3, 0.05, 0.3]])
ROWS, COLUMNS = JOINT.sum(axis=1), JOINT.sum(axis=0)
ENTROPIES = {
    "H(X)": stats.entropy(ROWS),
    "H(Y)": stats.entropy(COLUMNS),
    "H(X, Y)": stats.entropy(JOINT.ravel()),
    r"H(Y \mid X)": ROWS @ stats.entropy(JOINT, axis=1),
    r"H(X \mid Y)": COLUMNS @ stats.entropy(JOINT, axis=0),
    "I(X; Y)": stats.entropy(JOINT.ravel(), np.outer(ROWS, COLUMNS).ravel()),
}


@pytest.mark.parametrize("name", [name for name in ENTRIES if name.startswith("entropies")])
def test_a_law_of_entropies_holds_of_a_table(name):
    for formula in ENTRIES[name].formula:
        for quantity, value in ENTROPIES.items():
            formula = formula.replace(quantity, f"{value:.12f}")
        left, right = (float(sympy.sympify(side)) for side in re.split(r"=|\\le", formula))
        assert left < right if r"\le" in formula else left == pytest.approx(right)


@pytest.mark.parametrize(
    "name", [name for name, entry in ENTRIES.items() if entry.provided and name in CASES]
)
def test_a_law_with_a_proviso_holds_where_that_is_met(name, monkeypatch):
    monkeypatch.setattr(LibraryMatcher, "_entries", [])
    for formula in ENTRIES[name].formula:
        for general, special in CASES[name].items():
            formula = formula.replace(general, special)
        note = f"<!-- derive: w_i > 0; a_i > 0; X > 0; X is random -->\n$${formula}$$"
        assert [step.verdict for step in check_text(note).steps] == [Verdict.TESTED]
