"""Closed forms of integrals, sums and expectations."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import sympy

from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.expanding import bottom_up, is_function
from derive.deriving.derivation.factoring import factor, positive_first, simplify
from derive.deriving.derivation.logarithms import combine_logs, with_densities_written
from derive.deriving.derivation.powers import combine_powers
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.squares import completed
from derive.deriving.derivation.workspace import Expr, Workspace, is_negative
from derive.maths.algebra import build
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.expectations import random_symbols
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.printing.layout import split_sign
from derive.maths.algebra.shorthand import fresh, is_infinite
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import family_of, law_of
from derive.maths.calculus.resolve import close

_AVERAGES = (Op.EXPECTATION, Op.COVARIANCE)
_CLOSABLE = (Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, *_AVERAGES)
_antiderivative = lru_cache(maxsize=64)(sympy.integrate)


def integrate(term: Term, setting: Premises) -> Term:
    """Each definite integral in closed form; that of a Gaussian in terms of Φ."""
    before, term = term, build.rebuild(term, [integrate(arg, setting) for arg in term.args])
    if term != before and term.op is Op.MULTIPLY and term.args[0] == build.MINUS_ONE:
        return (space := Workspace(setting)).sum(space.summands(term), term.shape)
    if term.op is not Op.INTEGRAL or (
        len(term.args) != 4 and not term.has(Op.DENSITY, Op.PROBABILITY)
    ):
        return term
    methods = (_by_sympy, _by_table) if _suits_sympy(term) else (_by_table, _by_sympy)
    for method in methods:
        if (value := method(term, setting)) is not None:
            return value
    raise StepError(f"no closed form was found for {plain(term)}")


def evaluate(term: Term, setting: Premises) -> Term:
    """Each integral, sum, limit and expectation that has a closed form."""
    if term.op is Op.PROBABILITY:
        return _chance(term, setting) or term
    if term.op is Op.PRODUCT and term.args[3:] and term.args[1] not in term.args[0].symbols:
        return combine_powers(term, setting)
    if term.op in _CLOSABLE and (value := _by_table(term, setting)) is not None:
        return value
    parts = [evaluate(arg, setting) for arg in term.args]
    numbers = any(part.number is not None and part not in term.args for part in parts)
    before, term = term, build.rebuild(term, parts)
    if parts != list(before.args) and term.op in _CLOSABLE:
        return evaluate(term, setting)
    if numbers and term.op in (Op.ADD, Op.MULTIPLY, Op.FUNCTION):
        return simplify(term, setting)
    return (term.op is Op.INTEGRAL and _by_sympy(term, setting)) or term


def _chance(term: Term, setting: Premises) -> Term | None:
    """Of a range of one continuous variable with a known law, perhaps given another range."""
    events, given = (group.args for group in term.args)
    if not given:
        return _mass(events, setting)
    both, total = _mass(events + given, setting), _mass(given, setting)
    return both and total and simplify(combine_powers(build.divide(both, total), setting), setting)


def _mass(events: tuple[Term, ...], setting: Premises) -> Term | None:
    events = tuple(
        each for event in events for each in (event.args if event.data == "and" else [event])
    )
    random = random_symbols(build.group(*events), setting.assumptions)
    if len(random) != 1 or any(event.data not in ("<", "≤", ">", "≥") for event in events):
        return None
    (variable,) = random
    law = law_of(variable, setting.assumptions)
    family = law and family_of(variable, law)
    if not law or not family or family.discrete or variable.shape:
        return None
    ends = list(family.support(*law.args))
    for event in events:
        low, high = event.args if event.data in "<≤" else event.args[::-1]
        side, end = (1, high) if low == variable else (0, low)
        if variable not in (low, high) or variable in end.symbols:
            return None
        inward = 1 - 2 * side
        way = (
            inward if is_infinite(ends[side]) else setting.leaning(build.subtract(end, ends[side]))
        )
        if way is None:
            return None
        ends[side] = end if way == inward else ends[side]
    x = fresh(law, *events)
    return integrate(build.bind(Op.INTEGRAL, family.density(x, *law.args), x, *ends), setting)


def _suits_sympy(integral: Term) -> bool:
    """It is slow on moments and on Euler's integrals, and answers with erf and ₂F₁."""
    body, x, *limits = integral.args
    powers = (part for part in body.walk() if part.op is Op.POWER and x in part.args[0].symbols)
    return not all(map(is_infinite, limits)) and all(part.args[1].number for part in powers)


def _by_table(term: Term, setting: Premises) -> Term | None:
    """By our own rules for densities, and for Gaussian, Gamma and Beta integrals."""
    normalizer = setting.normalizer()
    try:
        value = close(term, normalizer)
        left = [part for part in value.walk() if part.op in _CLOSABLE]
        if any(part.op is term.op and part.args[1:2] == term.args[1:2] for part in left):
            return None
        if value.has(*_AVERAGES):
            return None
        forms = _neatest(normalizer.simplify(value), term, setting), simplify(value, setting)
        return min(forms, key=lambda form: any(is_function(p, "sign") for p in form.walk()))
    except (OverBudget, Undefined):
        return None


def _neatest(value: Term, source: Term, setting: Premises) -> Term:
    """The shortest of a few equal forms, with its letters in the order of the source."""
    space = Workspace(Premises(setting.assumptions))
    letters = [part for part in source.walk() if part in value.symbols]
    for letter in letters:
        space.letter(letter)
    value = bottom_up(value, lambda part: _with_tidy_exponent(part, letters, setting))
    products = sorted(space.summands(value), key=lambda each: (each.is_number, is_negative(each)))
    forms = [combine_logs(space.sum(products, value.shape), setting)]
    forms += [factor(forms[0], setting), combine_powers(forms[0], setting)]
    if value.shape is None and any(is_function(part, "gamma") for part in value.walk()):
        with suppress(StepError):
            usual = space.term(space.closed(sympy.gammasimp(space.opened(value))))
            forms.insert(0, combine_powers(usual, setting))
    for letter in letters:
        with suppress(StepError):
            forms.append(completed(forms[0], letter, setting)[0])
    terms = space.summands(min(forms, key=lambda form: len(plain(form))))
    terms.sort(
        key=lambda each: (each.is_number, is_negative(each), not space.term(each).has(Op.FUNCTION))
    )
    return space.sum((_with_positive_brackets(space, each) for each in terms), value.shape)


def _with_positive_brackets(space: Workspace, product: Expr) -> Expr:
    for letter in space.letters(product):
        if letter.is_negative and space.meaning(letter).op is Op.ADD:
            terms = positive_first(space, [-each for each in space.summands(space.meaning(letter))])
            product = product.xreplace({letter: -space.bracket(terms)})
    return product


def _with_tidy_exponent(part: Term, letters: list[Term], setting: Premises) -> Term:
    factors = part.args if part.op is Op.MULTIPLY else ()
    if sum(is_function(each, "exp") for each in factors) < 2:
        return part
    total = build.add(*(each.args[0] for each in factors if is_function(each, "exp")))
    exponent = _neatest(setting.normalizer().simplify(total), build.group(*letters), setting)
    rest = (each for each in factors if not is_function(each, "exp"))
    return build.multiply(*rest, build.function("exp", exponent))


def _by_sympy(term: Term, setting: Premises) -> Term | None:
    if len(term.args) != 4 or term.shape or term.args[1].shape:
        return None
    body, variable, low, high = term.args
    space = Workspace(replace(setting, variable=variable))
    x, integrand = space.letter(variable), space.opened(with_densities_written(body, setting))
    if any(letter != x for letter in space.holding(integrand, variable)):
        return None
    scale, varying = integrand.as_independent(x, as_Add=False)
    if varying.func is sympy.exp:
        height, shape = _antiderivative(varying, x).as_independent(x, as_Add=False)
        if shape.func is sympy.erf:
            return _in_terms_of_phi(space, scale * height, shape.args[0], low, high)
    if body.has(Op.DENSITY) and (value := _by_table(term, setting)) is not None:
        return value
    value = sympy.integrate(integrand, (x, space.opened(low), space.opened(high)))
    if value.has(
        sympy.Integral, sympy.Piecewise, sympy.hyper, sympy.meijerg, sympy.nan, sympy.oo, -sympy.oo
    ):
        return None
    return space.term(space.closed(sympy.factor_terms(value)))


def _in_terms_of_phi(space: Workspace, height: Expr, line: Expr, low: Term, high: Term) -> Term:
    """For the antiderivative `height` erf(`line`), as erf(z/√2) is 2Φ(z) − 1."""
    x = space.letter(space.setting.unknown)
    spread = sympy.simplify(1 / (sympy.sqrt(2) * line.diff(x)))
    if spread.could_extract_minus_sign():
        height, spread = -height, -spread
    mean, sigma = (space.term(space.closed(part)) for part in (*sympy.solve(line, x), spread))

    def cdf(point: Term, origin: Term) -> Term:
        return build.function("normal_cdf", build.divide(build.subtract(point, origin), sigma))

    from_below = split_sign(low) == (True, build.INFINITY)
    if high == build.INFINITY:
        share = build.ONE if from_below else cdf(mean, low)
    else:
        share = cdf(high, mean) if from_below else build.subtract(cdf(high, mean), cdf(low, mean))
    return space.term(space.closed(sympy.simplify(2 * height)) * space.product(share))
