"""The first-order change of a term when one symbol moves in a given direction."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from fractions import Fraction

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import ONE, ZERO, filled, inverse, trace, transpose
from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.shorthand import (
    apply,
    fresh,
    is_zero,
    log,
    minus,
    over,
    plus,
    put,
    raised,
    times,
)
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.distributions import law_of

# Formulas whose derivatives are right wherever the function has one.
_BY_MODULUS: Mapping[str, Callable[..., Term]] = {
    "max": lambda a, b: over(plus(a, b, apply("abs", minus(a, b))), 2),
    "min": lambda a, b: over(minus(plus(a, b), apply("abs", minus(a, b))), 2),
}
LINEAR = frozenset({Op.TRANSPOSE, Op.TRACE, Op.DIAGONAL, Op.VECTORISE})
HIGHEST_MATRIX_POWER = 12
_LETTER = re.compile(r"\\?[A-Za-z]+")
_PARTIALS = re.compile(r"\\partial_\{([\d,]+)\} (.*)")


def along(derivative: Term, body: Term, direction: Term) -> Term:
    """The change in `body`, given its derivative in a variable that moves by `direction`."""
    if direction.shape is None:
        return times(direction, derivative)
    if body.shape is None:
        return trace(build.multiply(transpose(derivative), direction))
    column = direction if direction.shape[1] == ONE else transpose(direction)
    change = build.multiply(derivative, column)
    return change if body.shape[1] == ONE else transpose(change)


def partial(call: Term, slot: int) -> Term:
    """The derivative of an unknown function in one argument is another: `f'` or `∂₂ f`."""
    head, *arguments = call.args
    scalar = not any(part.shape for part in call.args)
    if scalar and len(arguments) == 1:
        name = f"{head.data}'"
    else:
        earlier = _PARTIALS.fullmatch(head.data)
        slots = [*(earlier[1].split(",") if earlier else ()), str(slot + 1)]
        listed = ",".join(sorted(slots) if scalar else slots)
        name = rf"\partial_{{{listed}}} {earlier[2] if earlier else head.data}"
    shape = build.derivative(call, arguments[slot]).shape
    return build.call(build.symbol(name, *head.args, shape=shape), *arguments)


class Differential:
    """`dependents` are terms that change with the variable, although they do not show it."""

    def __init__(
        self, variable: Term, direction: Term, context: Context, dependents: frozenset[Term]
    ) -> None:
        self.variable = variable
        self.direction = direction
        self.context = context
        self.dependents = dependents
        self._dependent_names = {term.data for term in dependents if term.op is Op.SYMBOL}
        self._done: dict[Term, Term] = {}

    def of(self, term: Term) -> Term:
        if term not in self._done:
            self.context.budget.spend()
            try:
                change = self._of(term) if self._varies(term) else filled(0, term.shape)
            except Stuck:
                change = along(build.derivative(term, self.variable), term, self.direction)
            self._done[term] = change
        return self._done[term]

    def _varies(self, term: Term) -> bool:
        names = {self.variable.data, *self._dependent_names}
        return (
            any(symbol.data in names for symbol in term.symbols)
            or term.has(Op.EXPECTATION, Op.COVARIANCE, Op.DERIVATIVE)
            or (term.has(Op.CALL) and any(map(self._is_parametrised, term.walk())))
            or (bool(self.dependents) and not self.dependents.isdisjoint(term.walk()))
        )

    def _is_parametrised(self, term: Term) -> bool:
        """h_θ(x) changes with θ. In f_x(x, y) the label only tells one function from another."""
        name = self.variable.data
        if term.op is not Op.CALL or any(symbol.data == name for symbol in term.symbols):
            return False
        return name in _LETTER.findall(term.args[0].data.partition("_")[2])

    def _moves(self, *terms: Term) -> bool:
        for term in terms:
            listing = term.op in (Op.TUPLE, Op.RELATION, Op.DISTRIBUTION)
            if self._moves(*term.args) if listing else not is_zero(self.of(term)):
                return True
        return False

    def _of(self, term: Term) -> Term:
        args = term.args
        if term in self.dependents or self._is_parametrised(term):
            raise Stuck
        match term.op:
            case Op.SYMBOL:
                return self._symbol(term)
            case Op.ADD:
                return plus(*map(self.of, args))
            case Op.MULTIPLY:
                return plus(
                    *(times(*args[:k], self.of(a), *args[k + 1 :]) for k, a in enumerate(args))
                )
            case Op.DIVIDE:
                top, bottom = args
                falling = over(times(self.of(bottom), top), raised(bottom, 2))
                return minus(over(self.of(top), bottom), falling)
            case Op.SUM | Op.PRODUCT | Op.INTEGRAL:
                return self._ranged(term)
            case Op.EXPECTATION | Op.COVARIANCE:
                return self._moment(term)
            case Op.CALL:
                return self._call(term)
            case Op.DERIVATIVE:  # of something that does not show all that it depends on
                raise Stuck
            case Op.PROBABILITY if self._holds_whole_family(term):
                raise Stuck
        if not self._moves(*args):
            return filled(0, term.shape)
        return self._of_moving(term)

    def _of_moving(self, term: Term) -> Term:
        args, first = term.args, term.args[0]
        match term.op:
            case Op.POWER:
                return self._matrix_power(*args) if term.shape else self._power(*args)
            case Op.FUNCTION:
                return self._function(term)
            case Op.EXPONENTIAL:
                return self._exponential(term)
            case Op.ENTRYWISE:
                return self._entrywise(*args)
            case Op.STACK if not self._moves(*args[2:]) and args[1] not in self.variable.symbols:
                return build.rebuild(term, [self.of(first), *args[1:]])
            case Op.DETERMINANT:
                return times(term, trace(times(inverse(first), self.of(first))))
            case Op.NORM if not self.context.assumptions.may_be_complex(first):
                return over(trace(times(transpose(first), self.of(first))), term)
            case Op.ENTRY if not self._moves(*args[1:]):
                return build.entry(self.of(first), *args[1:])
            case Op.MATRIX:
                return build.rebuild(term, [*map(self.of, args)])
            case Op.KRONECKER | Op.HADAMARD:
                pairs = (self.of(first), args[1]), (first, self.of(args[1]))
                return plus(*(build.rebuild(term, p) for p in pairs if not any(map(is_zero, p))))
            case Op.CASES if not any(
                part.data in ("=", "≠", "∈") and self._moves(part)
                for part in build.group(*args[1::2]).walk()
            ):
                return build.cases(*(a if k % 2 else self.of(a) for k, a in enumerate(args)))
            case op if op in LINEAR:
                return build.rebuild(term, [self.of(first)])
        raise Stuck

    def _function(self, term: Term) -> Term:
        record, first = FUNCTIONS[term.data], term.args[0]
        if term.data == "abs" and self.context.assumptions.may_be_complex(first):
            raise Stuck
        if record.slope:
            return times(record.slope(first), self.of(first))
        if record.means:
            return self.of(record.means(*term.args))
        if term.data in _BY_MODULUS and len(term.args) == 2:
            return self.of(_BY_MODULUS[term.data](*term.args))
        raise Stuck

    def _exponential(self, term: Term) -> Term:
        """Only where the exponent commutes with its own change, as `A t` does."""
        exponent, change = term.args[0], self.of(term.args[0])
        if not self.context.is_zero(minus(times(exponent, change), times(change, exponent))):
            raise Stuck
        return times(change, term)

    def _entrywise(self, body: Term, each: Term, array: Term) -> Term:
        slope = Differential(each, ONE, self.context, frozenset()).of(body)
        unknown = slope.has(Op.DERIVATIVE) or self.context.assumptions.may_be_complex(array)
        if unknown or self._moves(body):
            raise Stuck
        slopes = build.entrywise(lambda _: slope, array)
        return build.hadamard(slopes, self.of(array))

    def _symbol(self, symbol: Term) -> Term:
        variable = self.variable
        if symbol == variable:
            return self.direction
        if symbol.data in self._dependent_names or self._moves(*symbol.args):
            raise Stuck
        if symbol.data != variable.data:
            return filled(0, symbol.shape)
        if symbol.shape != variable.shape and len(symbol.args) != len(variable.args):
            raise Stuck  # one may be a component of the other
        if len(symbol.args) != len(variable.args) or symbol.shape != variable.shape:
            return filled(0, symbol.shape)
        pairs = zip(symbol.args, variable.args, strict=True)
        return times(*(delta(i, j, self.context) for i, j in pairs), self.direction)

    def _holds_whole_family(self, term: Term) -> bool:
        """`f(θ)` depends on `θ_j`."""
        bare = (symbol for symbol in term.symbols if not symbol.args)
        return bool(self.variable.args) and any(s.data == self.variable.data for s in bare)

    def _power(self, base: Term, exponent: Term) -> Term:
        parts = []
        if self._moves(base):
            parts.append(times(exponent, raised(base, minus(exponent, 1)), self.of(base)))
        if self._moves(exponent):
            parts.append(times(build.power(base, exponent), log(base), self.of(exponent)))
        return plus(*parts)

    def _matrix_power(self, base: Term, exponent: Term) -> Term:
        count = exponent.number
        if count is None or count % 1 or abs(count) > HIGHEST_MATRIX_POWER:
            raise Stuck
        step, change = base, self.of(base)
        if count < 0:
            step = inverse(base)
            change = times(-1, step, change, step)
        last = abs(int(count)) - 1
        parts = (times(raised(step, k), change, raised(step, last - k)) for k in range(last + 1))
        return plus(filled(0, base.shape), *parts)

    def _call(self, term: Term) -> Term:
        head, *arguments = term.args
        if self._moves(head) or self._holds_whole_family(term):
            raise Stuck
        parts = [filled(0, term.shape)]
        for slot, argument in enumerate(arguments):
            if not self._moves(argument):
                continue
            listing = argument.op in (Op.TUPLE, Op.RELATION, Op.DISTRIBUTION)
            if listing or self.context.assumptions.holds(head, Trait.RANDOM):
                raise Stuck
            parts.append(along(partial(term, slot), term, self.of(argument)))
        return plus(*parts)

    def _ranged(self, term: Term) -> Term:
        body, index, *limits = term.args
        if index in self.variable.symbols:
            if letter_matters(body, index):
                raise Stuck
            renamed = fresh(term, self.variable, like=index)
            body, index = put(body, index, renamed), renamed
        change = self.of(body)
        parts = [filled(0, term.shape)]
        if self._moves(*limits):
            if term.op is not Op.INTEGRAL or len(limits) != 2 or index.shape:
                raise Stuck
            for side, end in zip((-1, 1), limits, strict=True):
                if self._moves(end):
                    parts.append(times(side, self.of(end), evaluated(body, index, end)))
        if is_zero(change):
            return plus(*parts)
        if term.op is Op.INTEGRAL:
            return plus(*parts, build.bind(Op.INTEGRAL, change, index, *limits))
        if term.op is Op.SUM:
            return build.bind(Op.SUM, change, index, *limits)
        if term.shape:
            raise Stuck
        return times(term, build.bind(Op.SUM, over(change, body), index, *limits))

    def _moment(self, term: Term) -> Term:
        """The derivative moves inside only if the distribution stays put."""
        known, count = self.context.assumptions, 1 if term.op is Op.EXPECTATION else 2
        laws = [law for symbol in term.symbols if (law := law_of(symbol, known))]
        named = re.search(rf"{re.escape(self.variable.data)}(?![A-Za-z])", term.data)
        if named or self._moves(*laws, *term.args[count:]):
            raise Stuck
        if known.holds(self.variable, Trait.RANDOM) and self._moves(*term.args):
            raise Stuck
        parts = [
            build.rebuild(term, [*term.args[:k], self.of(part), *term.args[k + 1 :]])
            for k, part in enumerate(term.args[:count])
            if self._moves(part)
        ]
        return plus(filled(0, term.shape), *parts)


def delta(first: Term, second: Term, context: Context) -> Term:
    gap = context.simplify(minus(first, second))
    if gap.op is Op.NUMBER:
        return build.number(Fraction(gap == ZERO))
    unequal = any(
        item.data in ("≠", "<", ">") and set(item.args) == {first, second}
        for item in context.assumptions.inequalities
    )
    return ZERO if unequal else apply("kronecker_delta", first, second)


def letter_matters(body: Term, variable: Term) -> bool:
    """In `p(x)` and `dy/dx`, x cannot simply be replaced by a value."""
    return body.has(Op.DERIVATIVE, Op.PROBABILITY) and any(
        (part.op is Op.PROBABILITY and any(variable in side.args for side in part.args))
        or (part.op is Op.DERIVATIVE and variable in part.symbols)
        for part in body.walk()
    )


def evaluated(body: Term, variable: Term, value: Term) -> Term:
    if value != variable and letter_matters(body, variable):
        return build.bind(Op.AT, body, variable, value)
    return put(body, variable, value)
