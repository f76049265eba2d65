import re
from pathlib import Path

import pytest

from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import describe_shape
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op
from derive.text.results import Code
from tests.reading.pages import last_link, links_of, page_of, term_of, traits_at


@pytest.mark.parametrize(
    ("before", "symbol", "shape"),
    [
        (r"Let $A$ be an $n \times p$ matrix.", "A", "a matrix of size n×p"),
        (r"For $A \in \mathbb{R}^{n \times p}$:", "A", "a matrix of size n×p"),
        ("Take a 2x3 matrix $A$.", "A", "a matrix of size 2×3"),
        ("The point $x$ and the means $a$, $b$ are vectors.", "x", "a column vector"),
        ("Let $x$ be a row vector.", "x", "a row vector"),
        ("The trace of $A$ is a scalar, and $A^T = A$.", "A", "a matrix"),
        (r"$y = X\beta$ and $X^T X = I$", r"\beta", "a column vector"),
        (r"$(x - m)^T S^{-1} (x - m) = 1$", "m", "a column vector"),
        (r"$\lambda w^T w + \mathrm{tr}(A) = 1$", r"\lambda", "a scalar"),
        (r"$(2\pi)^{d/2} |\Sigma|^{1/2} = x^T \Sigma x$", r"\Sigma", "a matrix of size d×d"),
        (r"$A + I_n = A^T$", "A", "a matrix of size n×n"),
        ("Matrices need not commute: $AB = BA$.", "B", "a matrix"),
        (r"$x^T x = P(C_1)$", "C_1", "a scalar"),
        (r"$\frac{1}{N} X^T X = N^{-1} S$", "N", "a scalar"),
    ],
)
def test_shapes(before, symbol, shape):
    assert describe_shape(term_of(symbol, before).shape) == shape


def test_sizes_are_equal_only_where_forced():
    rows, columns = term_of("X", "$X^T X w = X^T y$").shape
    assert rows != columns
    link = last_link(r"$$ (X^T X + I)^{-1} X^T - X^T (X X^T + I)^{-1} = 0 $$")
    assert len({part for part in link.left.term.walk() if part.op is Op.IDENTITY}) == 2
    assert link.right.term.shape == link.left.term.shape


def test_a_missing_transpose_clashes_and_leaves_the_other_rows_alone():
    page = page_of(r"$$ q = (x-m) S^{-1} (x-m) = x^T S^{-1} x - 2 m^T S^{-1} x + m^T S^{-1} m $$")
    wrong, right = (link.right for link in links_of(page))
    assert wrong.problem.code is Code.SHAPE_CLASH
    assert any(symbol.shape for symbol in right.term.symbols)
    assert any(edit.term() for edit in wrong.edits())


def test_a_clash_is_firm_only_between_certain_shapes():
    vectors = "Let $x$ and $w$ be vectors."
    assert last_link(f"{vectors} $$ n = w^T w $$ $$ a = w x $$").right.problem.firm
    assert not last_link(f"{vectors} $$ a = w x $$").right.problem.firm
    assert not last_link(r"Let $x$ be a vector. $$ y = x + 1 $$").right.problem.firm


def test_letters_may_change_shape_between_sections():
    page = page_of(
        "# One dimension\n$$ q = (x - m)^2 $$\n# Several\n$$ q = (x - m)^T S^{-1} (x - m) $$"
    )
    first, second = (link.right.term for link in links_of(page))
    assert not any(symbol.shape for symbol in first.symbols)
    assert all(symbol.shape for symbol in second.symbols)


def test_bold_and_plain_differ_where_they_meet():
    plain_one, bold = term_of(r"v \mathbf{v}").args
    assert plain_one.shape is None and bold.shape and plain_one.data != bold.data


@pytest.mark.parametrize(
    ("before", "symbol", "traits"),
    [
        ("Let $s, t > 0$.", "t", {Trait.POSITIVE}),
        ("Let $z < 0$.", "z", {Trait.NEGATIVE}),
        (r"Take $r \in (0, 1)$.", "r", {Trait.PROBABILITY, Trait.POSITIVE, Trait.BELOW_ONE}),
        (r"Take $r \in [0, 1]$.", "r", {Trait.PROBABILITY}),
        ("Take it with $A$ symmetric.", "A", {Trait.SYMMETRIC}),
        ("The label $t$ is either $0$ or $1$.", "t", {Trait.BINARY}),
        ("For $u$ between 0 and 1,", "u", {Trait.PROBABILITY}),
        (r"$\min_w w^2 = 0$", "w", set()),
        ("It has variance $v$.", "v", {Trait.POSITIVE}),
        ("The variance of $v$ is positive.", "v", set()),
        ("", "σ", {Trait.POSITIVE}),
        ("Let $σ$ be any real number.", "σ", {Trait.REAL}),
        ("Let $a > 0$. Now let $a < 0$.", "a", {Trait.NEGATIVE}),
        ("Let $A$ be a symmetric matrix.", "A", {Trait.SYMMETRIC}),
        ("The matrix $A$ is not symmetric.", "A", set()),
        ("Show that the matrix $A$ is symmetric.", "A", set()),
        ("The matrix $Σ$ is not necessarily symmetric.", "Σ", set()),
        ("Let $S$ be the covariance matrix.", "S", {Trait.POSITIVE_DEFINITE}),
        ("If $a > 0$ it grows.\n\n# Next\n", "a", set()),
        ("If $a > 0$ it grows. In general,", "a", set()),
        ("Choose the first class if $a > 0$. We have", "a", set()),
        ("$$ b = a \\quad \\text{for } a > 0 $$ We have", "a", set()),
        (r"$X \sim \mathrm{Bin}(n, r)$", "r", {Trait.PROBABILITY}),
    ],
)
def test_traits(before, symbol, traits):
    assert traits_at(f"{before}\n$$ {symbol} = {symbol} $$", symbol) == traits


def test_an_off_diagonal_covariance_may_be_negative():
    (chain,) = page_of(r"$$ \sigma_{12} = \sigma_i $$").chains
    assert not chain.assumptions.holds(chain.links[0].left.term, Trait.POSITIVE)
    assert chain.assumptions.holds(chain.links[0].right.term, Trait.POSITIVE)


@pytest.mark.parametrize(
    ("text", "random"),
    [
        ("$$ E[aX + b] = 0 $$", "X"),
        ("$$ E[ab] = 0 $$", "ab"),
        ("Let $U$ be a random variable and $w = aU$. $$ E[aw] = 0 $$", "w"),
        ("Let $Z$ be a constant. $$ E[ZY] = 0 $$", "Y"),
        (r"$$ \langle a m \rangle_{p(m)} = 0 $$", "m"),
    ],
)
def test_what_is_random(text, random):
    chain = page_of(text).chains[-1]
    symbols = chain.links[0].left.term.symbols
    found = [s.data for s in symbols if chain.assumptions.holds(s, Trait.RANDOM)]
    assert "".join(sorted(found)) == random


def test_laws_and_independence():
    text = r"Let $X$ and $Y$ be independent, with $X \sim N(m, s^2)$. $$ E[XY] = 0 $$"
    known = page_of(text).chains[-1].assumptions
    assert {plain(x): plain(law) for x, law in known.laws.items()} == {"X": "N(m, s²)"}
    assert known.independent == {frozenset("XY")}


def test_unchanged_assumptions_are_shared():
    first, second = page_of(r"$$ \sigma = a $$ and $$ \sigma = b $$").chains
    assert first.assumptions is second.assumptions


def test_worded_equalities_have_their_scope():
    formula = r"$$ a = \sigma_1 - \sigma_2 $$"
    page = page_of(f"{formula}\n# Equal variances\n{formula}\n# Unequal variances\n{formula}")
    (equality,) = page.equalities
    assert {plain(equality.left), plain(equality.right)} == {"σ₁", "σ₂"}
    assert (equality.first, equality.last) == (1, 1)


def test_stated_moments_are_equalities():
    text = r"Let $X_1, \dots, X_n$ be i.i.d. with mean $m$ and variance $v$. $$ E[X_i] = m $$"
    pairs = [(plain(e.left), plain(e.right)) for e in page_of(text).equalities]
    assert pairs == [("E[Xᵢ]", "m"), ("Var(Xᵢ)", "v")]


def test_a_bar_is_the_mean_unless_it_is_defined():
    text = r"$$ \sum_{i=1}^n (x_i - \bar x) = 0 $$"
    (equality,) = page_of(text).equalities
    assert equality.right == term_of(r"\frac{\sum_{i=1}^n x_i}{n}")
    assert not page_of(rf"Let $\bar x = 3$. {text}").equalities


@pytest.mark.parametrize(
    ("directive", "latex", "check"),
    [
        ("A is an n x p matrix", "A", lambda t, a: describe_shape(t.shape).endswith("n×p")),
        ("x is a vector of length d", "x", lambda t, a: plain(t.shape[0]) == "d"),
        ("A and B are symmetric matrices", "A", lambda t, a: a.holds(t, Trait.SYMMETRIC)),
        ("a > 0; s > 0", "s", lambda t, a: a.holds(t, Trait.POSITIVE)),
        ("sigma is any real number", r"\sigma", lambda t, a: not a.holds(t, Trait.POSITIVE)),
        ("k is a function", "k(k + 1)", lambda t, a: t.op is Op.CALL),
        ("f is a scalar", "f(x)", lambda t, a: t.op is Op.MULTIPLY),
        ("b is random", "E[bX]", lambda t, a: a.holds(t.args[0].args[0], Trait.RANDOM)),
        (r"X \sim N(0, 1)", "X", lambda t, a: t in a.laws),
    ],
)
def test_directives_and_settings(directive, latex, check):
    comment = page_of(f"<!-- derive: {directive} -->\n$$ {latex} $$")
    setting = page_of(f"$$ {latex} $$", declarations=[directive])
    for page in (comment, setting):
        assert not page.warnings
        assert check(page.chains[0].links[0].left.term, page.chains[0].assumptions)


@pytest.mark.parametrize("directive", ["A is lovely", "ingore", "", "$", "s >"])
def test_a_directive_that_is_not_understood_is_reported(directive):
    (notice,) = page_of(f"<!-- derive: {directive} -->\n$$ A = s $$").warnings
    assert notice.code is Code.BAD_DIRECTIVE


def test_the_reading_is_listed_with_its_lines():
    page = page_of("Let $A$ be a matrix.\n\nLet $s > 0$.\n\n$$ s \\sigma A = A $$")
    notes = {(n.symbol, n.statement): n.span and n.span.line for n in page.symbols}
    assert notes["A", "a matrix"] == 1
    assert notes["s", "positive"] == 3
    assert notes["σ", "positive"] is None


def test_the_directives_in_the_manual_are_understood():
    manual = (Path(__file__).parents[2] / "docs" / "notation.md").read_text(encoding="utf-8")
    table = manual.partition("## Directives")[2].partition("## Limits")[0]
    examples = re.findall(r"^\| `(.*?)` \|", table, re.MULTILINE)
    assert len(examples) > 10
    for example in examples:
        assert not page_of(f"<!-- derive: {example} -->\n$$ a = b $$").warnings, example
