"""What a complement or a union of events says of probabilities, with no word from the page."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions

NOT = r"\neg "
EITHER = build.symbol(r"\cup")
_COMPLEMENT = re.compile(r"\\neg (.+)|\\bar\{([A-Z])\}|(.+)\^\{\\mathrm\{[cC]\}\}")
_EVENT = re.compile(r"[A-Z]|\\mathrm\{\w+\}")


def complement_laws(
    terms: Collection[Term], indices: Collection[str]
) -> Iterator[tuple[Term, Term, Term]]:
    """Each probability of a complement or a union, and the two sides of a law that it obeys."""
    for term in terms:
        if term.op is not Op.PROBABILITY:
            continue
        events, given = (group.args for group in term.args)
        if len(events) == 1 and (event := _complemented(events[0], indices)):
            yield (
                term,
                term,
                build.subtract(build.ONE, build.probability(term.data, [event], given)),
            )
        if len(events) == 1 and events[0].op is Op.CALL and events[0].args[0] == EITHER:
            yield from [(term, term, _either(term))] if len(events[0].args) == 3 else ()
        if len(given) == 1 and (event := _complemented(given[0], indices)):
            cases = (
                build.multiply(
                    build.probability(term.data, events, [case]),
                    build.probability(term.data, [case]),
                )
                for case in (event, given[0])
            )
            yield term, build.probability(term.data, events), build.add(*cases)


def _either(term: Term) -> Term:
    first, second = (e.args if e.op is Op.TUPLE else (e,) for e in term.args[0].args[0].args[1:3])
    one, other, both = (
        build.probability(term.data, events, term.args[1].args)
        for events in (first, second, (*first, *second))
    )
    return build.add(one, other, build.negate(both))


def _complemented(term: Term, indices: Collection[str]) -> Term | None:
    """The A of `A^c`, `\\bar A` or `\\neg A`. `\\bar X` is a mean, and c may be a class."""
    if term.op is Op.POWER:
        event, mark = term.args
        if mark.op is not Op.SYMBOL or mark.data not in ("c", "C") or mark.data in indices:
            return None
    elif term.op is Op.SYMBOL and (found := _COMPLEMENT.fullmatch(term.data)):
        event = build.symbol(found[found.lastindex or 0], *term.args)
        if term.data.startswith(NOT):
            return event
    else:
        return None
    named = event.op is Op.SYMBOL and _EVENT.fullmatch(event.data)
    return event if named and event.data not in conventions.RANDOM_LETTERS else None
