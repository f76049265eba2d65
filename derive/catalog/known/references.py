"""Our derivation, run in a note's own letters."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from derive.algebra import build
from derive.algebra.assumptions import Assumptions, Trait
from derive.algebra.printing import plain
from derive.algebra.terms import Op, Term
from derive.catalog.gaussian import multivariate_density, univariate_density
from derive.catalog.known.roles import Quotation, Roles, Subject
from derive.checks.quotations import Reference
from derive.derivation.errors import StepError
from derive.derivation.formulas import merged
from derive.derivation.operations import Operations

# What a letter is taken for where the note does not say.
_CONVENTIONS = {r"\Sigma": "covariance", r"\Lambda": "precision"}
# Scores that are maximised or minimised to the same effect.
_SCALES = (build.TWO, build.number(-2), build.MINUS_ONE)
# A density in the plane or in space is written without a letter for the dimension.
_SMALL_DIMENSIONS = (build.TWO, build.number(3))


def references(quotation: Quotation) -> Sequence[Reference]:
    """One for each way in which the spread may be meant."""
    try:
        return [_reference(quotation, reading) for reading in _readings(quotation)]
    except StepError:
        return []


def _readings(quotation: Quotation) -> Sequence[str]:
    spread = quotation.roles.spread
    if spread is None:
        return ["deviation"]
    possible = ["precision", "covariance"] if spread.shape else ["deviation", "variance"]
    stated = [reading for reading in possible if quotation.wording.calls(spread, reading)]
    usual = _CONVENTIONS.get(spread.data, "deviation" if quotation.wording.squares(spread) else "")
    return stated or [reading for reading in possible if reading == usual] or possible


def _density(roles: Roles, reading: str, mean: Term | None = None) -> Term:
    x, spread = roles.x, roles.spread or build.ONE
    mean = mean or roles.mean or build.filled(0, x.shape)
    if x.shape is None:
        return univariate_density(x, mean, build.sqrt(spread) if reading == "variance" else spread)
    if spread.shape is None:
        variance = spread if reading == "variance" else build.power(spread, build.TWO)
        spread = build.multiply(variance, build.identity(x.shape[0]))
    return multivariate_density(
        x, mean, build.inverse(spread) if reading == "precision" else spread
    )


def _assumptions(quotation: Quotation) -> Assumptions:
    roles = quotation.roles
    traits: dict[Term | str, frozenset[Trait]] = {
        letter.data: frozenset({Trait.POSITIVE_DEFINITE if letter.shape else Trait.POSITIVE})
        for letter in (roles.spread, roles.prior)
        if letter is not None and letter.op is Op.SYMBOL
    }
    return merged(quotation.chain.assumptions, Assumptions(traits))


def _whole(quotation: Quotation) -> Callable[[Term], Term]:
    roles, link, first = quotation.roles, quotation.link, quotation.chain.links[0]
    known = {roles.dimension: build.dimensions(roles.x)[0]} if roles.dimension else {}

    if first.right.term and build.UNNAMED_CONSTANT in first.right.term.args:
        known[build.UNNAMED_CONSTANT] = build.ZERO

    def whole(side: Term) -> Term:
        formula, parts = side, dict(quotation.parts)
        if link is not first and first.right.term and link.left.term:
            build.common_shape((link.left.term, side))
            formula, parts[link.left.term] = first.right.term, side
        return build.substitute(build.substitute(formula, parts), known)

    return whole


def _reference(quotation: Quotation, reading: str) -> Reference:
    roles, subject = quotation.roles, quotation.subject
    assumptions, density = _assumptions(quotation), _density(roles, reading)
    conditions: tuple[str, ...] = ()
    if roles.dimension is not None:
        conditions = (f"{plain(roles.dimension)} is the length of {plain(roles.x)}",)
    name = subject if quotation.link is quotation.chain.links[0] else f"a weight of {subject}"
    reference = Reference(name, _whole(quotation), assumptions, [density], conditions=conditions)
    others = list(_other_densities(quotation, reading))
    if subject is Subject.DENSITY:
        return replace(reference, excuses=[_equal_to(other) for other in others], variable=roles.x)
    prior = [roles.prior] if roles.prior else []
    log_joint, *others = (
        build.function("log", build.multiply(each, *prior)) for each in (density, *others)
    )
    derived = Operations(assume=assumptions).start(log_joint, variable=roles.x)
    if roles.x.shape and not (roles.spread and roles.spread.shape):
        derived = derived.simplify()
    derived = derived.split_logs()
    if subject is Subject.DISCRIMINANT:
        return _discriminant(reference, roles, derived.expand().last.right, others)
    shortened = _without_some(derived.last.right, lambda term: roles.x not in term.symbols)
    excuses = [_equal_to(other) for other in others]
    stated = quotation.link.right.term
    if stated and build.UNNAMED_CONSTANT in stated.args:
        excuses += [_parallel_to(each, roles.x) for each in (log_joint, *others)]
        return replace(reference, forms=shortened, excuses=excuses)
    return replace(reference, forms=shortened[:1], variants=shortened[1:], excuses=excuses)


def _equal_to(other: Term) -> Callable[[Term], tuple[Term, Term]]:
    return lambda formula: (formula, other)


def _parallel_to(other: Term, x: Term) -> Callable[[Term], tuple[Term, Term]]:
    """For a formula that ends in "+ const", which may hold anything free of x."""

    def rise(term: Term) -> Term:
        return build.subtract(term, build.substitute(term, {x: build.ZERO}))

    return lambda formula: (rise(formula), rise(other))


def _other_densities(quotation: Quotation, reading: str) -> Iterator[Term]:
    """Densities that the formula may rest on with no slip of its own: the page's, which is blamed
    where it stands, one in a fixed dimension, or one about a mean such as −μ.
    """
    roles, formula = quotation.roles, quotation.chain.links[0].right.term
    if quotation.earlier is not None:
        yield quotation.earlier
    if roles.x.shape and roles.dimension is None:
        for size in _SMALL_DIMENSIONS:
            yield build.substitute(_density(roles, reading), {roles.x.shape[0]: size})
    if formula and roles.mean and not quotation.wording.calls(roles.mean, "mean", nearby=True):
        for offset in formula.walk():
            if offset.op is Op.ADD and roles.x in offset.args and roles.mean in offset.symbols:
                yield _density(roles, reading, build.subtract(roles.x, offset))


def _without_some(total: Term, droppable: Callable[[Term], bool]) -> list[Term]:
    """The sum itself, and then with each choice of the droppable terms left out."""
    terms = total.args if total.op is Op.ADD else (total,)
    optional = [term for term in terms if droppable(term)]
    return [
        build.add(*(term for term in terms if term not in dropped))
        for count in range(len(optional) + 1)
        for dropped in combinations(optional, count)
    ]


def _discriminant(
    reference: Reference, roles: Roles, log_joint: Term, others: Sequence[Term]
) -> Reference:
    """Any increasing or decreasing affine function of the log joint ranks the classes."""
    own = [letter for letter in (roles.mean, roles.prior) if letter]
    index = set(own[0].args)
    if roles.spread and (not index or index & set(roles.spread.args)):
        own.append(roles.spread)
    forms = _without_some(log_joint, lambda term: not set(own) & set(term.walk()))
    scaled = [build.multiply(scale, form) for scale in _SCALES for form in forms]

    def gap(score: Term, rival: str) -> Term:
        mark = build.symbol(rival)
        theirs = {
            letter: build.probability("p", [mark])
            if letter.op is Op.PROBABILITY
            else build.symbol(letter.data, *letter.args, mark, shape=letter.shape)
            for letter in own
        }
        return build.subtract(score, build.substitute(score, theirs))

    def ranks_like(score: Term) -> Callable[[Term], tuple[Term, Term]]:
        return lambda formula: (
            build.multiply(gap(formula, "#first"), gap(score, "#second")),
            build.multiply(gap(formula, "#second"), gap(score, "#first")),
        )

    # With no prior in it, a formula is right only for equal priors, which the page may not state.
    proved, unproved = (forms, []) if roles.prior else ([], forms)
    excuses = [ranks_like(score) for score in (log_joint, *others)]
    return replace(reference, forms=proved, variants=unproved + scaled, excuses=excuses)
