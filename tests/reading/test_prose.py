"""What the words round the formulas change, and what they leave alone."""

import pytest

from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op
from derive.reading.evidence import Proposal
from tests.reading.pages import page_of, side_of, term_of, traits_at


def cues_of(words, row=r"(x - \mu_1)^2 = (x - \mu_2)^2"):
    return {item.proposal for item in page_of(f"{words}\n\n$${row}$$").chains[-1].evidence}


@pytest.mark.parametrize(
    "words",
    [
        "With equal priors the boundary is",
        "Assume that length is Gaussian within each species. Then",
        "If only 20% of the class are men,",
        r"Class 1 is centred at $\mu_1$, and so",
        "The noise is spherical, so",
        "The boundary is perpendicular to $x$:",
        "Assuming this, we get",
        "It is a special case of the general rule:",
        "If $t$ is small,",
    ],
)
def test_words_that_tie_none_of_the_symbols_leave_a_row_open_to_alarm(words):
    assert Proposal.CONDITION not in cues_of(words)


@pytest.mark.parametrize(
    ("words", "row"),
    [
        ("With equal priors the boundary is", "q_1 x = q_2 y"),
        ("If $t$ is small,", "t^2 + t = t"),
        ("Suppose the two costs are the same. Then", "a - b = 0"),
        ("The noise is spherical, so", r"\Sigma x = x \Sigma_{11}"),
    ],
)
def test_a_condition_that_is_not_read_is_noted(words, row):
    assert Proposal.CONDITION in cues_of(words, row)


@pytest.mark.parametrize(
    ("words", "cue", "expected"),
    [
        ("Let $A$ be a matrix.", Proposal.DEFINITION, False),
        ("Suppose $x$ is real.", Proposal.CONSTRAINT, False),
        ("Let $x$ be the point where they tie.", Proposal.CONSTRAINT, True),
        (r"The spread $\sigma$ is the same for both. So", Proposal.UP_TO_CONSTANT, False),
        ("The first term is the same for both. So", Proposal.UP_TO_CONSTANT, True),
        ("Since $x^2$ is the same for all classes,", Proposal.UP_TO_CONSTANT, True),
        ("$$c = d$$\nWith $c = 1$ the distances are", Proposal.EXPLANATION, False),
        ("A common mistake is to write", Proposal.MENTION, True),
        ("Discarding the trivial solution,", Proposal.CONDITION, True),
        ("Neither part changes from group to group, so", Proposal.UP_TO_CONSTANT, True),
        ("An equivalent score is", Proposal.UP_TO_CONSTANT, True),
        ("Substituting $x = 2y$,", Proposal.DEFINITION, False),
        ("Set the derivative to zero:", Proposal.STATIONARY, True),
    ],
)
def test_cues_reach_only_what_they_speak_of(words, cue, expected):
    assert (cue in cues_of(words)) is expected


def test_a_special_case_ends_with_its_heading_or_a_generalisation():
    titled = "## Equal means\n\nHere $a = b$.\n\n$$f = 0$$\n\n## Next\n\n$$g = a$$"
    assert [chain.holds_until for chain in page_of(titled).chains][::2] == [1, None]
    closed = "Let $a = 0$.\n\n$$f = a + x$$\n\nFor general $a$,\n\n$$g = a x$$"
    assert [chain.holds_until for chain in page_of(closed).chains] == [1, None, None]


def test_independence_ends_where_the_prose_withdraws_it():
    text = "Let $X$ and $Y$ be independent.\n$$E[XY] = a$$\nNow let them be correlated.\n$$b = c$$"
    assert [bool(c.assumptions.independent) for c in page_of(text).chains] == [True, False]


def test_a_supposed_inequality_confirms_neither_itself_nor_the_step_after_it():
    first, second = page_of("Suppose\n$$2x + 1 \\ge 5$$\n$$x > 3$$").chains
    assert first.assumptions.inequalities == ()
    assert [plain(each) for each in second.assumptions.inequalities] == ["5 ≤ 2x + 1"]


def test_listed_values_are_an_assumption():
    chain = page_of(r"For a label $y \in \{-1, +1\}$, $$y^2 = 1$$").chains[-1]
    assert [each.data for each in chain.assumptions.inequalities] == ["∈"]
    assert not chain.evidence.hints(Proposal.CONDITION)


def test_a_cholesky_factor_is_not_taken_for_a_covariance():
    text = r"The covariance is $C = L L^T$. $$\det L = x^T L^{-1} x$$"
    assert Trait.POSITIVE_DEFINITE not in traits_at(text, "L")


@pytest.mark.parametrize(
    ("before", "latex", "same"),
    [
        ("", r"\arg\max_k a_k + b - c_k", r"\arg\max_k (a_k + b - c_k)"),
        ("", r"\sin 30^\circ", r"\sin\frac{30\pi}{180}"),
        ("Let $W$ be a matrix.", r"\|v\|_W^2", "v^T W v"),
        (r"Here $\sigma$ is the sigmoid.", r"\sigma(2a)", r"\frac{1}{1 + \exp(-2a)}"),
        ("", r"\arg\max_k -a_k + b", r"\arg\max_k (-a_k + b)"),
        ("", r"\operatorname*{argmin}_k -a_k", r"\arg\min_k (-a_k)"),
        ("", r"\mathrm{logit}(p)", r"\ln\frac{p}{1 - p}"),
        ("A prime is a transpose.", r"m^{(1)\prime} x", "{m^{(1)}}' x"),
        ("The Gaussian tail is $Q$.", "Q(a)", r"\Phi(-a)"),
    ],
)
def test_readings(before, latex, same):
    assert plain(term_of(latex, before)) == plain(term_of(same, before))


def test_a_maximum_leaves_out_the_last_terms_without_its_variable():
    best, rest = term_of(r"\max_k a_k - c_k + b").args
    assert (best.op, best.args[0].op, plain(rest)) == (Op.OPTIMUM, Op.ADD, "b")


def test_both_roots_are_values_of_the_unknown():
    assert plain(page_of(r"$$x_{1,2} = a \pm b$$").chains[0].links[0].left.term) == "x"


@pytest.mark.parametrize("latex", ["(AB)^{-1}", r"\operatorname{tr}(AB)"])
def test_capitals_used_as_matrices_are_matrices(latex):
    assert all(symbol.shape for symbol in term_of(latex).symbols)


def test_a_letter_on_a_family_is_an_index():
    assert [plain(index) for index in term_of("a_c", r"$$\sum_{r=1}^C a_r$$").args] == ["c"]


@pytest.mark.parametrize(
    ("latex", "mended"),
    [
        ("a - b", r"2\left(a - b\right)"),
        ("a - b", r"-\left(a - b\right)"),
        ("a s + b", "a + b"),
        (r"\sum_{i=1}^n x_i + c", r"\sum_{i=1}^n x_i + n \, c"),
        (r"\sum_{i=1}^n x_i + 1", r"\sum_{i=1}^n x_i + n"),
    ],
)
def test_edits_of_factors(latex, mended):
    assert mended in [edit.latex() for edit in side_of(latex).edits()]


def test_the_letters_of_classes_are_indices():
    page = page_of("For each group, $$L_r = m_r x$$ and so $$L_r - L_t = 0$$")
    assert sorted(map(plain, page.indices)) == ["r", "t"]


def test_a_subscript_with_a_value_of_its_own_is_no_index():
    assert not term_of("x_c", r"$$\sum_{i=1}^n x_i$$ and $$x_c = 5$$").args


@pytest.mark.parametrize(
    "words",
    [
        "Write $S$ for the covariance matrix.",
        "With $S$ the inverse covariance,",
        "Here $m$ is its mean and $S$ its covariance matrix.",
    ],
)
def test_declarations_without_a_verb(words):
    assert Trait.POSITIVE_DEFINITE in traits_at(f"{words}\n$$y = x^T S x$$", "S")


def test_symbols_given_a_range_and_no_role_are_free():
    page = page_of("Let $a$ and $b$ be positive. Let $s$ be the variance. $$c = a b s$$")
    assert sorted(map(plain, page.free)) == ["a", "b"]


def test_an_exponential_law_may_be_given_by_its_mean():
    page = page_of(r"Let $X \sim \mathrm{Exp}(b)$ with mean $b$. $$E[X] = b$$")
    assert [plain(law.args[0]) for law in page.chains[-1].assumptions.laws.values()] == ["1/b"]


def test_a_very_long_side_is_not_edited():
    assert not list(side_of(" + ".join(["a"] * 600)).edits())
