"""Polynomials in a scalar, and quadratic forms in a vector."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from derive.algebra import build
from derive.algebra.printing import plain
from derive.algebra.printing.layout import split_sign
from derive.algebra.terms import Op, Term
from derive.derivation.errors import StepError
from derive.derivation.expanding import expanded, is_function
from derive.derivation.factoring import factor, factored, quotient, simplify, square_and_rest
from derive.derivation.monomials import Monomial, Setting, common_factor, summands


def _degree_and_coefficient(monomial: Monomial, setting: Setting) -> tuple[int, Monomial]:
    x, word = setting.unknown, monomial.word
    power, rest = dict(monomial.powers).get(x, Fraction(0)), monomial
    if power:
        rest = monomial * Monomial(powers=((x, -power),))
    elif word and word[-1] == x and word[0] == build.transpose(x):
        middle = word[1:-1] or (build.identity(build.dimensions(x)[0]),)
        power, rest = Fraction(2), replace(monomial, word=middle)
    elif word and word[-1] == x and build.multiply(*word).shape is None:
        power, rest = Fraction(1), replace(monomial, word=setting.transposed(word[:-1]))
    if rest.holds(x) or power.denominator != 1 or power < 0:
        raise StepError(f"{plain(setting.product(monomial))} is not a power of {plain(x)}")
    return int(power), rest


def order(term: Term, setting: Setting) -> Term:
    """The terms by falling degree."""

    def degree(monomial: Monomial) -> int:
        parts = setting.gathered(expanded(setting.product(monomial), setting))
        return max((_degree_and_coefficient(part, setting)[0] for part in parts), default=0)

    return setting.sum(sorted(summands(term), key=degree, reverse=True))


def coefficients(term: Term, setting: Setting) -> dict[int, Term]:
    """By falling degree. For a vector x they are W, w and w₀ of `xᵀWx + wᵀx + w₀`."""
    groups: dict[int, list[Monomial]] = {}
    for monomial in setting.gathered(expanded(term, setting)):
        degree, rest = _degree_and_coefficient(monomial, setting)
        groups.setdefault(degree, []).append(rest)
    return {degree: factored(groups[degree], setting) for degree in sorted(groups, reverse=True)}


def polynomial(by_degree: Mapping[int, Term], setting: Setting) -> Term:
    x, terms = setting.unknown, []
    for degree, coefficient in by_degree.items():
        if degree == 0:
            terms.append(coefficient)
        elif x.shape is None:
            raised = x if degree == 1 else build.power(x, build.number(degree))
            terms.append(
                raised if coefficient == build.ONE else build.multiply(coefficient, raised)
            )
        else:
            own = Monomial.of(coefficient)
            word = (build.transpose(x), *own.word) if degree == 2 else setting.transposed(own.word)
            terms.append(setting.product(replace(own, word=(*word, x))))
    return build.add(*terms)


def roots(term: Term, setting: Setting) -> tuple[Term, Term]:
    """Where a linear or quadratic term is 0, and its leading coefficient."""
    found = coefficients(term, setting)
    degree = max(found, default=0)
    if degree not in (1, 2) or setting.unknown.shape is not None:
        raise StepError(
            f"the equation is not linear or quadratic in a scalar {plain(setting.unknown)}"
        )
    a, b, c = (found.get(power, build.ZERO) for power in (2, 1, 0))
    if degree == 1:
        return quotient(build.negate(c), b, setting), b
    four_ac = build.multiply(build.number(4), a, c)
    radicand = simplify(build.subtract(build.multiply(b, b), four_ac), setting)
    spread, rest = square_and_rest(radicand, setting)
    if rest != build.ONE:
        spread *= Monomial.of(build.sqrt(rest))
    above = summands(build.negate(b))
    above += [Monomial.of(build.PLUS_MINUS) * spread] * (rest != build.ZERO)
    below = Monomial.of(build.multiply(build.TWO, a))
    if len(above) < 2:
        return setting.sum(monomial * below**-1 for monomial in above), a
    scale = common_factor([*above, below]) ** -1
    top, bottom = setting.sum(term * scale for term in above), setting.product(below * scale)
    return top if bottom == build.ONE else build.divide(top, bottom), a


def integrate(term: Term, setting: Setting) -> Term:
    """Each definite integral of the exponential of a quadratic, in terms of Φ."""
    if term.op is not Op.INTEGRAL or len(term.args) != 4:
        return build.rebuild(term, [integrate(arg, setting) for arg in term.args])
    body, x, low, high = term.args
    setting = replace(setting, variable=x)
    scale, rest = Monomial.of(body).split(x)
    bell = setting.product(rest)
    found = coefficients(bell.args[0], setting) if is_function(bell, "exp") else {}
    if max(found, default=0) != 2 or setting.sign(found[2]) != -1:
        raise StepError(f"{plain(body)} is not a Gaussian in {plain(x)}")
    variance = quotient(build.MINUS_ONE, build.multiply(build.TWO, found[2]), setting)
    mean = factor(build.multiply(found.get(1, build.ZERO), variance), setting)
    sigma = simplify(build.sqrt(variance), setting)
    peak = build.function("exp", factor(build.substitute(bell.args[0], {x: mean}), setting))
    width = build.sqrt(build.multiply(build.TWO, build.PI))
    area = simplify(build.multiply(setting.product(scale), peak, width, sigma), setting)

    def cdf(point: Term, origin: Term) -> Term:
        return build.function("normal_cdf", build.divide(build.subtract(point, origin), sigma))

    from_below = split_sign(low) == (True, build.INFINITY)
    if high == build.INFINITY:
        share = build.ONE if from_below else cdf(mean, low)
    else:
        share = cdf(high, mean) if from_below else build.subtract(cdf(high, mean), cdf(low, mean))
    return setting.product(Monomial.of(build.multiply(area, share)))
