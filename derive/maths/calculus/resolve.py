"""Carry out the calculus in a term. What no rule covers is left as it is.

A result may rest on conditions, such as that an integral converges or that a point lies in a
density's support. They are handed to the normalizer, which lists them in `assumed`.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import product

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.normal import Normalizer
from derive.maths.algebra.shorthand import MINUS_INFINITY, is_infinite, log
from derive.maths.algebra.slopes import named_slopes
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.calculus import densities, moments
from derive.maths.calculus.context import Context, Stuck
from derive.maths.calculus.derivatives import differentiate
from derive.maths.calculus.differentials import evaluated, letter_matters
from derive.maths.calculus.integrals import integrate
from derive.maths.calculus.limits import limit
from derive.maths.calculus.recall import recalled
from derive.maths.calculus.sums import add_up, standard_range

__all__ = ["close", "resolve"]

_RESOLVED = (Op.DERIVATIVE, Op.AT, Op.DENSITY)
_CLOSED = (*_RESOLVED, Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.EXPECTATION, Op.COVARIANCE)
_OPAQUE = (Op.SYMBOL, Op.CALL, Op.PROBABILITY, Op.EXPECTATION, Op.COVARIANCE)


def resolve(term: Term, normalizer: Normalizer) -> Term:
    """Take derivatives, evaluate at points, and write out densities.

    Give both sides of a step as one tuple: `dy/dx` on one side makes y depend on x on the other.
    """
    return _rewrite(term, normalizer, _RESOLVED)


def close(term: Term, normalizer: Normalizer) -> Term:
    """Resolve, and put closed forms for definite integrals, sums, limits and expectations."""
    return _rewrite(term, normalizer, _CLOSED)


def _rewrite(term: Term, normalizer: Normalizer, operations: tuple[Op, ...]) -> Term:
    if not term.has(*operations):
        return term
    known = normalizer.assumptions
    known = replace(known, inequalities=(*known.inequalities, *normalizer.assumed))
    context = Context(known, normalizer.budget)
    result = _Rewriter(term, operations, known).visit(term, context, alone=True)
    # Each is defined exactly where its condition holds.
    witnesses = build.group(
        *((log if item.data == ">" else build.sqrt)(item.args[0]) for item in context.conditions)
    )
    if not context.is_defined(witnesses):
        return term
    normalizer.assume_defined(witnesses)
    # That a term which cannot be negative is not 0 either is no news to the signs.
    strict = (item for item in context.conditions if item.data == ">")
    normalizer.assumed += [
        item
        for item in strict
        if item not in normalizer.assumed and not normalizer.sign(item.args[0])
    ]
    return result


def _inside(op: Op, variable: Term, limits: list[Term], context: Context) -> Context:
    if op not in (Op.SUM, Op.PRODUCT, Op.INTEGRAL):
        return context.within(variable, sweeps=False)
    if len(limits) != 2:
        return context.within(variable)
    with context.attempt():
        return context.within(variable, *map(context.end, limits), whole=op is not Op.INTEGRAL)
    return context.within(variable, MINUS_INFINITY, build.INFINITY)


def _closed(term: Term, context: Context) -> Term:
    """Of a sum, product or integral."""
    body, variable, *limits = term.args
    if letter_matters(body, variable) or (len(limits) != 2 and body.has(Op.PROBABILITY)):
        return densities.marginalised(term, context)
    if variable.shape and term.op is Op.INTEGRAL:
        if build.ZERO in limits or not densities.covers_everything(term, context):
            raise Stuck
        return moments.gaussian_integral(body, variable, context)
    if variable.shape or len(limits) != 2:
        raise Stuck
    if term.op is Op.PRODUCT:
        if term.shape or build.INFINITY in build.group(*limits).walk():
            raise Stuck
        return standard_range(term, context)
    method = integrate if term.op is Op.INTEGRAL else add_up
    return method(body, variable, limits[0], limits[1], context)


def _over_natural_range(term: Term, context: Context) -> Term:
    body, variable = term.args[:2]
    if variable.shape or body.has(Op.PROBABILITY, Op.CALL, Op.DENSITY, Op.DERIVATIVE):
        raise Stuck
    low, high = densities.natural_range(term, context)
    result = integrate(body, variable, low, high, context)
    if result.has(Op.INTEGRAL):
        raise Stuck
    return result


def _said_dependents(body: Term, variable: Term, known: Assumptions) -> set[Term]:
    pairs = product(body.symbols if known.dependences else (), variable.symbols)
    return {symbol for symbol, other in pairs if (symbol.data, other.data) in known.dependences}


def _hidden_dependent(body: Term, variable: Term, known: Assumptions) -> Term | None:
    """Nobody writes dy/dx, d(log L)/dx or the limit of y for a y or L that is a constant."""
    while body.op in (Op.TRANSPOSE, Op.ENTRY, Op.DERIVATIVE):
        body = body.args[0]
    if body.op is Op.FUNCTION and body.data == "log":
        if body.args[0].op is not Op.SYMBOL or known.stated(body.args[0]):
            return None
        body = body.args[0]
    own = variable.symbols - {index for symbol in variable.symbols for index in symbol.args}
    names = {symbol.data for symbol in (variable.args[:1] if variable.op is Op.ENTRY else own)}
    shown = any(symbol.data in names for symbol in body.symbols)
    return body if body.op in _OPAQUE and not shown else None


def _has_namesakes(body: Term, variable: Term) -> bool:
    """Whether another symbol, such as x_j, may be the variable x_i under another name."""
    return any(
        symbol != variable
        and symbol.data == variable.data
        and (len(symbol.args) == len(variable.args) or symbol.shape != variable.shape)
        and any(index.number is None for index in (*symbol.args, *variable.args))
        for symbol in body.symbols
    )


class _Rewriter:
    def __init__(self, whole: Term, operations: tuple[Op, ...], known: Assumptions) -> None:
        self.whole = whole
        self.operations = operations
        self.dependents: dict[Term, frozenset[Term]] = {}
        self.slopes: dict[Term, Term] = {}
        for part in whole.walk() if whole.has(Op.DERIVATIVE) else ():
            if part.op is not Op.DERIVATIVE:
                continue
            body, variable = part.args
            found = _said_dependents(body, variable, known)
            if hidden := _hidden_dependent(body, variable, known):
                found.add(hidden)
            if found and variable.op is Op.SYMBOL:
                names = (name for name, other in known.dependences if other == variable.data)
                slopes = named_slopes({s for s in found if s.op is Op.SYMBOL}, variable, names)
                self.slopes |= slopes
                found.update(slopes.values())
            self.dependents[variable] = self.dependents.get(variable, frozenset()) | found
        self._done: dict[tuple[Term, Context, bool], Term] = {}

    def visit(self, term: Term, context: Context, alone: bool = False) -> Term:
        """`alone` marks a whole side, the only place where a limit may come out infinite."""
        if not term.has(*self.operations):
            return term
        key = term, context, alone
        if key not in self._done:
            context.budget.spend()
            self._done[key] = self._visit(term, context, alone)
        return self._done[key]

    def _visit(self, term: Term, context: Context, alone: bool) -> Term:
        if term.op in (Op.SUM, Op.INTEGRAL) and term.has(Op.DENSITY):
            if term.op in self.operations:
                with context.attempt():
                    return self._as_mean(term, context)
            with context.attempt():
                term = densities.on_support(term, context)
        term = self._with_parts_done(term, context, alone)
        if term.op in self.operations:
            with context.attempt():
                result = self._applied(term, context)
                if alone or not is_infinite(result):
                    return result
        return term

    def _with_parts_done(self, term: Term, context: Context, alone: bool) -> Term:
        before = len(context.conditions)
        if term.op not in BINDERS:
            alone = alone and term.op in (Op.TUPLE, Op.RELATION)
            parts = [self.visit(part, context, alone) for part in term.args]
            if term.op is Op.CASES:  # what one case needs is not so of the others
                del context.conditions[before:]
            return build.rebuild(term, parts)
        body, variable, *limits = term.args
        limits = [self.visit(end, context) for end in limits]
        if body.has(*self.operations):
            inside = _inside(term.op, variable, limits, context)
            before = len(context.conditions)
            body = self.visit(body, inside)
            kept = [item for item in context.conditions[before:] if variable not in item.symbols]
            context.conditions[before:] = kept
        return build.rebuild(term, [body, variable, *limits])

    def _as_mean(self, term: Term, context: Context) -> Term:
        weighting = densities.weighting_density(term)
        if weighting is None or not densities.covers_everything(term, context):
            raise Stuck
        if len(term.args) == 4 and not all(map(is_infinite, term.args[2:])):
            raise Stuck
        (law, rest), variable = weighting, term.args[1]
        if rest.has(*self.operations) or _has_namesakes(rest, variable):
            raise Stuck
        return moments.mean_under(rest, variable, law, context)

    def _applied(self, term: Term, context: Context) -> Term:
        if any(self.dependents.values()):
            return self._apply(term, context.derived(context.assumptions))
        is_definite = term.op is Op.INTEGRAL and self._is_definite(term)
        return recalled((term, self.operations, is_definite), context, partial(self._apply, term))

    def _apply(self, term: Term, context: Context) -> Term:
        if term.op is Op.DENSITY:
            return densities.density_value(term, context)
        if term.op in (Op.EXPECTATION, Op.COVARIANCE):
            return moments.with_known_moments(term, context)
        body, variable = term.args[:2]
        if term.op is Op.DERIVATIVE:
            dependents = self.dependents.get(variable, frozenset())
            if term in self.slopes:
                return self.slopes[term]
            if body in dependents:
                raise Stuck
            slope = differentiate(body, variable, context, dependents)
            return build.substitute(slope, self.slopes) if self.slopes else slope
        hidden = self.dependents.get(variable, frozenset()).intersection(body.walk())
        if variable.op is not Op.SYMBOL or hidden or _has_namesakes(body, variable):
            raise Stuck
        if term.op in (Op.AT, Op.LIMIT):
            return self._at_point(term, context)
        if term.op is Op.INTEGRAL and len(term.args) < 4 and self._is_definite(term):
            with context.attempt():
                return _over_natural_range(term, context)
        return _closed(term, context)

    def _is_definite(self, integral: Term) -> bool:
        """One with no limits is, in a step whose sides do not depend on its variable."""
        in_step = self.whole.op in (Op.TUPLE, Op.RELATION)
        return len(integral.args) == 3 or (in_step and integral.args[1] not in self.whole.symbols)

    def _at_point(self, term: Term, context: Context) -> Term:
        body, variable, point = term.args
        if _hidden_dependent(body, variable, context.assumptions):
            raise Stuck
        if term.op is Op.AT:
            if build.INFINITY not in point.walk():
                value = evaluated(body, variable, point)
                if value.op is Op.AT or context.is_defined(value):
                    return value
            term = build.bind(Op.LIMIT, body, variable, point, data="")
        if Op.LIMIT in self.operations:
            with context.attempt():
                return limit(body, variable, point, term.data, context)
        return term
