"""`x - 2 = 0` or `x - 3 = 0`, which together say that a product is 0."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op
from derive.reading.evidence import Evidence, Proposal
from derive.reading.model import Chain, Relation, no_edits, no_readings
from derive.reading.prose.sentences import PLACEHOLDER, Text

_OR = re.compile(r"[ ,]*or *")


def with_alternatives_joined(chains: Sequence[Chain], text: Text) -> list[Chain]:
    """The first makes the claim for all of them, and none is taken to hold alone."""
    joined, later = list(chains), set(_after_or(text))
    for first in sorted(position - 1 for position in later if position - 1 not in later):
        last = first + 1
        while last + 1 in later:
            last += 1
        group = chains[first : last + 1]
        factors = [chain.links[0].left.term for chain in group if _is_a_zero(chain)]
        terms = [factor for factor in factors if factor]
        if len(terms) < len(group) or all(term.op is Op.SYMBOL for term in terms):
            continue
        for position, chain in enumerate(group, first):
            link = chain.links[0]
            left = replace(link.left, term=build.multiply(*terms), edits=no_edits)
            link = replace(link, left=left, other_readings=no_readings)
            said = [Evidence(link.span, Proposal.QUALIFIER)] if position > first else []
            joined[position] = replace(chain, links=(link,), evidence=chain.evidence + said)
    return joined


def _is_a_zero(chain: Chain) -> bool:
    link, *others = chain.links
    is_scalar = link.left.term is not None and link.left.term.shape is None
    return (
        not others
        and is_scalar
        and (link.relation, link.right.term) == (Relation.EQUAL, build.ZERO)
    )


def _after_or(text: Text) -> Iterator[int]:
    """The positions of the runs that the word "or" alone parts from the run before."""
    for run in text.runs:
        if run.statement.follows and _OR.fullmatch(run.statement.lead):
            yield run.position
    for sentence in text.sentences:
        between = PLACEHOLDER.split(sentence.text)[2::2]
        for words, before, after in zip(
            between, sentence.formulas, sentence.formulas[1:], strict=False
        ):
            if _OR.fullmatch(words) and before.first <= before.last == after.first - 1 < after.last:
                yield after.first
