"""A named density, from its kernel."""

from __future__ import annotations

import sympy

from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.expanding import expanded
from derive.deriving.derivation.factoring import factored, in_reading_order, quotient, simplify
from derive.deriving.derivation.polynomials import coefficients
from derive.deriving.derivation.powers import powers_of
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.squares import peak
from derive.deriving.derivation.workspace import Expr, Workspace, gathered, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term

_NAMES = {
    "normal": "a Gaussian",
    "beta": "a beta",
    "gamma": "a gamma",
    "inverse_gamma": "an inverse gamma",
    "exponential": "an exponential",
}


def law_with_kernel(kernel: Term, setting: Premises) -> tuple[str, Term, tuple[Term, ...]]:
    """The family's name, the law, and what must hold of the variable for it to be that law."""
    x, known = setting.unknown, setting.assumptions
    if (law := _law(kernel, Workspace(setting))) is None:
        raise StepError(
            f"{plain(kernel)} is the kernel of no Gaussian, beta, gamma, inverse gamma or"
            f" exponential density of {plain(x)}"
        )
    bounded = known.holds(x, Trait.PROBABILITY)
    signed = known.holds(x, Trait.NONNEGATIVE) or known.holds(x, Trait.NEGATIVE)
    if (law.data == "normal" and signed) or (law.data != "beta" and bounded):
        raise StepError(f"{plain(x)} is assumed to have a narrower range than {plain(law)} has")
    support = []
    if law.data != "normal" and not signed:
        support.append(build.relation(">", x, build.ZERO))
    if law.data == "beta" and not bounded:
        support.append(build.relation("<", x, build.ONE))
    for parameter in law.args[law.data == "normal" :]:
        if parameter.shape is None and setting.sign(parameter) != 1:
            if setting.leaning(parameter) == -1:
                raise StepError(f"{plain(kernel)} cannot be normalised")
            support.append(build.relation(">", parameter, build.ZERO))
    return _NAMES[law.data], law, tuple(support)


def _law(kernel: Term, space: Workspace) -> Term | None:
    x, setting = space.setting.unknown, space.setting
    of_x: list[Expr] = []
    of_rest: list[Expr] = []
    exponent: list[Expr] = []
    for base, power in powers_of(space, kernel).items():
        moving = [each for each in power if space.holding(each, x)]
        if x not in base.symbols:
            log = 1 if base == build.E else space.product(build.function("log", base))
            exponent += [log * each for each in moving]
        elif moving or x.shape:
            return None
        elif base == x:
            of_x += power
        elif setting.equal(base, build.subtract(build.ONE, x)):
            of_rest += power
        else:
            return None

    def parameter(*terms: Expr) -> Term:
        return space.sum(in_reading_order(space, gathered(terms)))

    one = sympy.S.One
    if not exponent:
        shapes = parameter(*of_x, one), parameter(*of_rest, one)
        return build.distribution("beta", *shapes) if of_x or of_rest else None
    if of_rest:
        return None
    if x.shape is None:
        terms = expanded(space, space.sum(exponent), x)
        for degree, family in ((1, "gamma"), (-1, "inverse_gamma")):
            rates = [-each / space.letter(x) ** degree for each in terms]
            if not space.holding(sympy.Add(*rates), x):
                if degree == 1 and not of_x:
                    return build.distribution("exponential", parameter(*rates))
                shape = parameter(*(degree * each for each in (*of_x, one)))
                return build.distribution(family, shape, parameter(*rates))
    return None if of_x else _gaussian(space, space.sum(exponent))


def _gaussian(space: Workspace, exponent: Term) -> Term | None:
    setting, shape = space.setting, space.setting.unknown.shape
    try:
        found = coefficients(exponent, setting)
    except StepError:
        return None
    if max(found) != 2:
        return None
    a, mean = peak(space, found)
    x = setting.unknown
    for gap in (part for part in exponent.walk() if part.op is Op.ADD and part.args[0] == x):
        centre = space.sum((-each for each in space.summands(gap)[1:]), shape)
        slope = space.term(-2 * a * space.product(centre), shape)
        if x not in centre.symbols and setting.equal(slope, found.get(1, build.filled(0, shape))):
            mean = centre  # the square was complete already
    if shape is None:
        return build.distribution("normal", mean, quotient(space, build.ONE, space.term(-2 * a)))
    square = (shape[0], shape[0])
    precision = factored(space, [-2 * scalar_part(a) * (a / scalar_part(a))], square)
    return build.distribution("normal", mean, simplify(build.inverse(precision), setting))
