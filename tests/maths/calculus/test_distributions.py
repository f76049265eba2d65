from fractions import Fraction

import pytest
from scipy import stats

from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.normal import Normalizer
from derive.maths.calculus.distributions import FAMILIES, density_formula
from derive.maths.calculus.resolve import close
from derive.maths.numeric.quadrature import with_quadrature
from derive.maths.numeric.sampling import points
from tests.maths.numeric.shorthand import assume, half, integral, law, scalars, term, total

(x,) = scalars("x")
QUARTER = Fraction(1, 4)
EXAMPLES = {
    "normal": ((1, 4), stats.norm(1, 2)),
    "lognormal": ((0, QUARTER), stats.lognorm(0.5)),
    "gamma": ((Fraction(5, 2), 2), stats.gamma(2.5, scale=0.5)),
    "inverse_gamma": ((3, 2), stats.invgamma(3, scale=2)),
    "exponential": ((4,), stats.expon(scale=0.25)),
    "chi2": ((3,), stats.chi2(3)),
    "beta": ((Fraction(1, 2), Fraction(7, 2)), stats.beta(0.5, 3.5)),
    "uniform": ((-1, 3), stats.uniform(-1, 4)),
    "discrete uniform": ((-1, 4), stats.randint(-1, 5)),
    "laplace": ((1, 2), stats.laplace(1, 2)),
    "cauchy": ((1, 2), stats.cauchy(1, 2)),
    "student": ((5,), stats.t(5)),
    "f": ((3, 7), stats.f(3, 7)),
    "bernoulli": ((QUARTER,), stats.bernoulli(0.25)),
    "binomial": ((5, QUARTER), stats.binom(5, 0.25)),
    "poisson": ((3,), stats.poisson(3)),
}


def value(expression):
    return with_quadrature(next(points([], assume(), Budget(), 1))).value(term(expression))


def column(*cells):
    return build.matrix([[term(cell)] for cell in cells])


def test_every_scalar_family_has_an_example():
    assert set(EXAMPLES) == {name for name, family in FAMILIES.items() if not family.vector}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_table_matches_scipy(name):
    family, (numbers, peer) = FAMILIES[name], EXAMPLES[name]
    parameters = [*map(term, numbers)]
    point, expected = (1, peer.pmf(1)) if family.discrete else (QUARTER, peer.pdf(0.25))
    assert float(value(family.density(term(point), *parameters))) == pytest.approx(expected)
    assert [float(value(end)) for end in family.support(*parameters)] == list(peer.support())
    for formula, moment in ((family.mean, peer.mean), (family.variance, peer.var)):
        assert formula is None or float(value(formula(*parameters))) == pytest.approx(moment())


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_density_has_total_one(name):
    family, parameters = FAMILIES[name], [*map(term, EXAMPLES[name][0])]
    over = total if family.discrete else integral
    whole = over(family.density(term(x), *parameters), x, *family.support(*parameters))
    assert float(value(close(term(whole), Normalizer(assume())))) == pytest.approx(1)
    if not family.discrete and name != "lognormal":  # quadrature cannot bound its tails
        assert float(value(whole)) == pytest.approx(1)


def test_vector_densities_match_scipy():
    shares = column(QUARTER, QUARTER, half)
    covariance = build.matrix([[term(2), term(1)], [term(1), term(3)]])
    normal = stats.multivariate_normal([0, 1], [[2, 1], [1, 3]])
    for point, distribution, expected in [
        (column(1, 2), law("normal", column(0, 1), covariance), normal.pdf([1, 2])),
        (
            shares,
            law("dirichlet", column(1, 2, 3)),
            stats.dirichlet([1, 2, 3]).pdf([0.25, 0.25, 0.5]),
        ),
        (column(1, 0, 2), law("multinomial", 3, shares), 3 / 16),
        (column(0, 0, 1), law("categorical", shares), 1 / 2),
    ]:
        assert float(value(density_formula(point, term(distribution)))) == pytest.approx(expected)
