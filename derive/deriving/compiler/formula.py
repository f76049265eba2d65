"""A formula that is ready to compile, and the step from there to the code generator."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from codegen.standalone import Request
from derive.deriving.compiler.complexes import in_real_symbols, is_complex, parts_of
from derive.deriving.compiler.errors import CompileError
from derive.deriving.compiler.names import spelled
from derive.deriving.compiler.translation import Translation
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.resolve import close, resolve

_NEEDS_CLOSED_FORM = (Op.INTEGRAL, Op.LIMIT, Op.EXPECTATION, Op.COVARIANCE)
_MOST_NESTED_DERIVATIVES = 8


@dataclass(frozen=True)
class Formula:
    """`left = value`, with every name written out. `parts` are the values of those names."""

    left: Term | None
    value: Term
    assumptions: Assumptions
    description: tuple[str, ...]
    parts: Mapping[Term, Term] = field(default_factory=dict)
    defaults: Mapping[Term, Fraction] = field(default_factory=dict)

    def request(self, name: str) -> Request:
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
        hints = {}
        for symbol, part in self.parts.items():
            with suppress(ValueError):
                part = in_real_symbols(part, self.assumptions)
                hints[translation.expression(part)] = spelled(symbol)
        facts = translation.facts(frozenset(map(spelled, arguments_of(self.left))))
        defaults = {spelled(symbol): number for symbol, number in self.defaults.items()}
        return Request(name, expression, description, facts, defaults, hints)


def arguments_of(left: Term | None) -> frozenset[Term]:
    """The variables of `f(x, y)`, or of its derivative."""
    if left is not None and left.op in (Op.DERIVATIVE, Op.AT):
        return arguments_of(left.args[0]) | {left.args[1]}
    return frozenset(left.args[1:] if left is not None and left.op is Op.CALL else ())


def worked_out(
    term: Term, assumptions: Assumptions, unfold: Callable[[Term], Term] = lambda term: term
) -> tuple[Term, tuple[str, ...]]:
    """The term with its definitions unfolded and its calculus done, and what that assumed."""
    normalizer = Normalizer(assumptions)
    try:
        for _ in range(_MOST_NESTED_DERIVATIVES):
            before = unfold(term)
            endless = before.has(Op.SUM) and build.INFINITY in before.walk()
            carry_out = close if endless or before.has(*_NEEDS_CLOSED_FORM) else resolve
            if (term := carry_out(before, normalizer)) == before:
                break
    except (OverBudget, Undefined) as error:
        raise CompileError(f"it could not be worked out: {error}") from error
    conditions = ", ".join(map(plain, normalizer.assumed))
    return term, (f"This assumes {conditions}.",) if conditions else ()
