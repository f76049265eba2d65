"""Completing the square, in a scalar or a vector."""

from __future__ import annotations

from contextlib import suppress

from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.expanding import expanded, is_function
from derive.deriving.derivation.factoring import factored, quotient, with_mirrors_joined
from derive.deriving.derivation.polynomials import coefficients
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace, gathered, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.monotony import with_part
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import fresh
from derive.maths.algebra.terms import Op, Term


def completed(
    term: Term, variable: Term, setting: Premises, name: Term | None = None
) -> tuple[Term, Term]:
    """The term with the square completed, and its centre, for which a `name` may stand."""
    if variable.op is not Op.SYMBOL:
        x = fresh(term, like=variable)
        result, centre = completed(with_part(term, variable, x), x, setting, name)
        return with_part(result, x, variable), centre
    setting = Premises(setting.assumptions, variable)
    exponents = [part.args[0] for part in term.walk() if is_function(part, "exp")]
    objective = term.args[:1] if term.op is Op.OPTIMUM else ()
    for part in (term, *exponents, *objective):
        with suppress(StepError):
            result, centre = _of_quadratic(part, setting, name)
            return with_part(term, part, result), centre
    raise StepError(
        f"{plain(term)} is not quadratic in {plain(variable)}, nor is an exponent in it"
    )


def peak(space: Workspace, found: dict[int, Term]) -> tuple[Expr, Term]:
    """The leading coefficient of a quadratic, made symmetric, and its stationary point."""
    x, leading = space.setting.unknown, found[2]
    if x.shape and not space.setting.equal(leading, build.transpose(leading)):
        halves = [each / 2 for each in expanded(space, leading)]
        leading = factored(
            space, gathered([*halves, *map(space.transposed, halves)]), leading.shape
        )
    a = space.product(leading)
    if 1 not in found:
        return a, build.filled(0, x.shape)
    if x.shape is None:
        return a, quotient(space, build.negate(found[1]), build.multiply(build.TWO, leading))
    word = space.word(a)
    matrix = space.letter(build.multiply(*word)) if len(word) > 1 else a / scalar_part(a)
    return a, space.term(matrix**-1 * space.product(found[1]) / (-2 * scalar_part(a)), x.shape)


def _of_quadratic(term: Term, setting: Premises, name: Term | None) -> tuple[Term, Term]:
    space, x = Workspace(setting), setting.unknown
    space.summands(term)
    found = coefficients(term, setting) if term.shape is None else {}
    if max(found, default=0) != 2:
        raise StepError("not a quadratic")
    a, centre = peak(space, found)
    at = space.product(name or centre)

    def form(value: Expr) -> Expr:
        if x.shape is None:
            return a * value**2
        return space.contracted(space.transposed(value) * a * value)

    gap = space.bracket([space.letter(x), *(-each for each in space.summands(name or centre))])
    rest = space.summands(found.get(0, build.ZERO)) + space.summands(space.term(-form(at)))
    opened = with_mirrors_joined(space, expanded(space, space.sum(rest)))
    rests = [space.sum(gathered(rest))]
    rests += [] if name else [space.sum(opened), factored(space, opened)]
    return space.sum([form(gap), *space.summands(min(rests, key=lambda t: len(plain(t))))]), centre
