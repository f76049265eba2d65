"""Where a page quotes a Gaussian density, its logarithm, a discriminant or its weights."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile

from derive.algebra import build
from derive.algebra.printing.layout import split_sign
from derive.algebra.terms import Op, Term
from derive.catalog.known.roles import Quotation, Roles, Subject, roles_in
from derive.catalog.known.wording import Wording
from derive.checks.quotations import KnownResult, Reference
from derive.claims import Chain, Link, Page, Relation

__all__ = ["results_for"]

_LARGEST_FORMULA = 200
_MOST_WEIGHTS = 3
# The densities stated so far, by their mean and spread.
_Densities = dict[tuple[Term | None, Term | None], Term]


def results_for(page: Page) -> Sequence[KnownResult]:
    """Nothing is derived until a result is asked for its references."""
    results: list[KnownResult] = []
    stated: set[tuple[int, Term]] = set()
    densities: _Densities = {}
    for place, chain in enumerate(page.chains):
        sides = _sides(chain.links[0]) if chain.links else None
        # A later statement of the same thing is checked against the first.
        if sides and (chain.section, sides[0]) not in stated:
            stated.add((chain.section, sides[0]))
            after = page.chains[place + 1 : place + 1 + _MOST_WEIGHTS]
            results += _results(chain, *sides, after, densities)
    return results


def _sides(link: Link) -> tuple[Term, Term] | None:
    left, right = link.left.term, link.right.term
    if link.relation not in (Relation.EQUAL, Relation.DEFINED) or left is None or right is None:
        return None
    return (left, right) if right.size <= _LARGEST_FORMULA else None


def _argument(left: Term) -> Term | None:
    """The x of `p(x | ω)`, `f(x; θ)` or `N(x; μ, Σ)`."""
    places: Sequence[Term] = ()
    if left.op is Op.PROBABILITY:
        places = left.args[0].args
    elif left.op in (Op.CALL, Op.DENSITY):
        places = left.args[1:2] if left.op is Op.CALL else left.args[:1]
    return places[0] if len(places) == 1 and places[0].op is Op.SYMBOL else None


def _subject(left: Term, right: Term, wording: Wording) -> tuple[Subject, Term | None, bool]:
    """What the formula would be, its variable, and whether the page says so."""
    if left.op is Op.FUNCTION and left.data == "log":
        inside = left.args[0]
        factors = inside.args if inside.op is Op.MULTIPLY else (inside,)
        densities = [f for f in factors if _argument(f) in right.symbols]
        x = _argument(densities[0]) if len(densities) == 1 else None
        named = x is not None and (densities[0].op is not Op.CALL or wording.says("density"))
        return Subject.LOG_JOINT if len(factors) > 1 else Subject.LOG_DENSITY, x, named
    x = _argument(left)
    if any(part.data == "exp" for part in right.walk()):
        return Subject.DENSITY, x, left.op is not Op.CALL or wording.says("density")
    if wording.says("log-density") and not wording.says("discriminant"):
        return Subject.LOG_DENSITY, x, True
    if left.op is Op.SYMBOL:
        x = next((symbol for symbol in right.walk() if symbol.data == "x"), None)
    x = x if left.op in (Op.CALL, Op.SYMBOL) else None
    return Subject.DISCRIMINANT, x, wording.says("discriminant")


def _results(
    chain: Chain, left: Term, right: Term, after: Sequence[Chain], densities: _Densities
) -> Iterator[KnownResult]:
    if left.shape or right.shape or not left.args or left.op in (Op.ADD, Op.MULTIPLY):
        return
    link, wording = chain.links[0], Wording(chain)
    subject, x, named = _subject(left, right, wording)
    if x is None or not wording.is_about_gaussians:
        return
    named = named and not wording.says("something else")

    def result(link: Link, named: bool, roles: Roles, parts: Mapping[Term, Term]) -> KnownResult:
        earlier = densities.get((roles.mean, roles.spread))
        quotation = Quotation(subject, roles, chain, link, parts, wording, earlier)
        return KnownResult(link, named, partial(_references, quotation))

    if roles := roles_in(left, right, x, subject, wording):
        yield result(link, named, roles, {})
        if subject is Subject.DENSITY:
            length = {roles.dimension: build.dimensions(x)[0]} if roles.dimension else {}
            densities[roles.mean, roles.spread] = build.substitute(right, length)
    elif subject is Subject.DISCRIMINANT:
        weights = list(takewhile(lambda other: _defines_part_of(right, other), after))
        parts = dict(filter(None, (_sides(other.links[0]) for other in weights)))
        whole = build.substitute(right, parts)
        if parts and (roles := roles_in(left, whole, x, subject, wording)):
            # Only where the weights are simply added is a slip sure to lie in one of them.
            added = not any(split_sign(p)[0] or p.op is Op.NUMBER for p in _factors(right))
            yield result(link, False, roles, parts)
            for other in weights:
                yield result(other.links[0], named and added, roles, parts)


def _factors(term: Term) -> Iterator[Term]:
    if term.op in (Op.ADD, Op.MULTIPLY, Op.DIVIDE):
        return (factor for arg in term.args for factor in _factors(arg))
    return iter((term,))


def _defines_part_of(formula: Term, chain: Chain) -> bool:
    sides = _sides(chain.links[0]) if chain.links else None
    return sides is not None and sides[0] in formula.symbols


def _references(quotation: Quotation) -> Sequence[Reference]:
    from derive.catalog.known.references import references

    return references(quotation)
