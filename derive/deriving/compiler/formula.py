"""A formula that is ready to compile, and the step from there to the code generator."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from codegen.request import Gradient, Request
from derive.deriving.compiler.complexes import in_real_symbols, is_complex, parts_of
from derive.deriving.compiler.errors import CompileError
from derive.deriving.compiler.gradients import proved_gradient
from derive.deriving.compiler.names import spelled, typed_name
from derive.deriving.compiler.translation import Translation
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.printing import Style, latex, plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import close, resolve
from derive.maths.kernel.rewriting import Rule

_NEEDS_CLOSED_FORM = (Op.INTEGRAL, Op.LIMIT, Op.EXPECTATION, Op.COVARIANCE)
_MOST_NESTED_DERIVATIVES = 8
_SPARE_INDICES = "jklmrsuv"


@dataclass(frozen=True)
class Formula:
    """`left = value`, with every name written out. `parts` are the values of those names.

    The code may rest on the `assumptions`. What is `expected` also holds what conventions suggest.
    """

    left: Term | None
    value: Term
    assumptions: Assumptions
    description: tuple[str, ...]
    parts: Mapping[Term, Term] = field(default_factory=dict)
    defaults: Mapping[Term, Fraction] = field(default_factory=dict)
    definitions: tuple[str, ...] = ()
    guesses: tuple[str, ...] = ()
    expected: Assumptions | None = None

    def request(self, name: str, gradients: Sequence[str] = ()) -> Request:
        value, description = self.value, self.description
        if build.UNNAMED_CONSTANT in value.walk():
            raise CompileError("it holds only up to a constant that is not given")
        if is_complex(value := in_real_symbols(value, self.assumptions)):
            if build.PLUS_MINUS in value.walk():
                raise CompileError("it is complex and has a ±; write each root on its own")
            value = build.matrix([[part] for part in parts_of(value)])
            description += ("The last axis holds the real part, and then the imaginary part.",)
        elif build.PLUS_MINUS in value.walk():
            signs = ({build.PLUS_MINUS: sign} for sign in (build.MINUS_ONE, build.ONE))
            value = build.matrix([[build.substitute(value, sign)] for sign in signs])
            description += ("The last axis holds the value with − for ±, and then that with +.",)
        translation = Translation(value, self.assumptions)
        expression = translation.expression(value)
        domain = translation.domain(self.expected or self.assumptions)
        names = {typed_name(own).replace("_", ""): own for own in translation.symbols}
        wanted = (names.get(typed_name(text).replace("_", ""), text) for text in gradients)
        slopes = [_gradient(self, value, own, translation) for own in dict.fromkeys(wanted)]
        hints = {}
        for symbol, part in self.parts.items():
            with suppress(ValueError):
                part = in_real_symbols(part, self.assumptions)
                hints[translation.expression(part)] = spelled(symbol)
        facts = translation.facts(frozenset(map(spelled, arguments_of(self.left))))
        defaults = {spelled(symbol): number for symbol, number in self.defaults.items()}
        lists = {"Definitions": self.definitions, "Guesses": self.guesses}
        return Request(name, expression, description, facts, defaults, hints, lists, domain, slopes)


def _gradient(formula: Formula, value: Term, name: str, translation: Translation) -> Gradient:
    """With no formula if none is proved. That by a family is stated for any one member."""
    if value.shape or name not in translation.symbols:
        return Gradient(name)
    symbol, axes = translation.symbols[name]
    taken = {part.data for part in value.walk() if part.op is Op.SYMBOL}
    counters = [build.symbol(own) for own in _SPARE_INDICES if own not in taken][: len(axes)]
    if len(counters) < len(axes) or symbol.op is not Op.SYMBOL:
        return Gradient(name)
    # The calculus takes Σᵢ δᵢⱼ f(i) to be f(j) for a plain j, which a partial range may not reach.
    is_plain = translation.families.is_regular
    indices = {own if is_plain else build.add(own, build.ZERO): own for own in counters}
    spare = iter(indices)
    variable = build.rebuild(symbol, [next(spare) if own in axes else own for own in symbol.args])
    found = proved_gradient(value, variable, formula.assumptions)
    if found is None:
        return Gradient(name)
    variable, found = (build.substitute(own, indices) for own in (variable, found))
    bound = frozenset(counters)
    try:
        expression = translation.expression(found, bound)
    except ValueError:
        return Gradient(name)
    for named, part in formula.parts.items():
        found = Rule(part, named, arguments_of(named))(found) if part.size > 2 else found
    left = formula.left or build.symbol("f")
    left = build.derivative(left.args[0] if left.op is Op.CALL else left, variable)
    stated = latex(build.relation("=", left, found), Style(bold=True))
    return Gradient(
        name, stated, expression, tuple(translation.expression(c, bound) for c in counters)
    )


def arguments_of(left: Term | None) -> frozenset[Term]:
    """The variables of `f(x, y)`, or of its derivative."""
    if left is not None and left.op in (Op.DERIVATIVE, Op.AT):
        return arguments_of(left.args[0]) | {left.args[1]}
    return frozenset(left.args[1:] if left is not None and left.op is Op.CALL else ())


def worked_out(term: Term, assumptions: Assumptions) -> tuple[Term, tuple[str, ...]]:
    """The term with its calculus done, and what that assumed."""
    normalizer = Normalizer(assumptions)
    try:
        for _ in range(_MOST_NESTED_DERIVATIVES):
            before = term
            endless = before.has(Op.SUM) and build.INFINITY in before.walk()
            carry_out = close if endless or before.has(*_NEEDS_CLOSED_FORM) else resolve
            if (term := carry_out(before, normalizer)) == before:
                break
    except (OverBudget, Undefined) as error:
        raise CompileError(f"it could not be worked out: {error}") from error
    conditions = ", ".join(map(plain, normalizer.assumed))
    return term, (f"This assumes {conditions}.",) if conditions else ()
