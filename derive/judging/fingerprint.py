"""All that the ruling on a step depends on, apart from where things stand in the file."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Iterable, Sequence
from functools import cache

from derive.judging.checks.obligations import Case
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.terms import Term
from derive.reading.candidates.roles import Reading
from derive.reading.facts.fact import Fact
from derive.reading.facts.rows import StatedRow
from derive.reading.facts.search import name_of
from derive.reading.model import Chain, Link, Side


def _key(term: Term | None) -> int | None:
    return None if term is None else term.key


def of_side(side: Side | None) -> object:
    return side and (_key(side.term), side.latex, side.expanded, side.last_digit)


def _link(link: Link) -> object:
    on_one_line = link.left.span.line == link.span.line
    sides = of_side(link.left), of_side(link.right)
    return link.relation.value, link.sign.text, sides, on_one_line, link.converts


def _said(chain: Chain) -> object:
    evidence = [(e.proposal.value, e.strength.value, sorted(e.subjects)) for e in chain.evidence]
    return evidence, chain.display


def _row(row: StatedRow | None) -> object:
    flags = row and (row.defines, row.derived, row.implied, row.sound, bool(row.inherits))
    return row and (row.relation, row.left.key, row.right.key, flags)


def _reading(reading: Reading) -> object:
    problem = [_row(row) for row in reading.problem]
    place = _row(reading.source), of_side(reading.start), problem
    shown = reading.presented, reading.announced
    return reading.role.value, sorted(map(str, reading.cues)), reading.editable, shown, place


def digest(content: object) -> bytes:
    return hashlib.blake2b(repr(content).encode(), digest_size=16).digest()


def _pattern(items: Iterable[Hashable]) -> list[int]:
    """Which of them are equal."""
    first: dict[Hashable, int] = {}
    return [first.setdefault(item, len(first)) for item in items]


def _letters(term: Term) -> frozenset[str]:
    return frozenset(name for symbol in term.symbols for name in (symbol.data, name_of(symbol)))


def rows_in(readings: Iterable[Reading]) -> list[StatedRow]:
    return [row for each in readings for row in (each.source, *each.problem) if row]


def lines_in(case: Case, readings: Sequence[Reading]) -> list[int]:
    """Those that a ruling may speak of."""
    spans = [fact.span for fact in case.setting.facts] + [row.span for row in rows_in(readings)]
    return [span.line for span in (*spans, *(each.start.span for each in readings if each.start))]


class Fingerprints:
    """For the steps of one page."""

    def __init__(self) -> None:
        self._assumed = cache(self._of_assumptions)
        self._fact = cache(self._of_fact)
        self._said = cache(_said)
        self._letters = cache(_letters)

    def _of_assumptions(self, known: Assumptions) -> str:
        traits = sorted(
            (repr(subject), sorted(map(str, own))) for subject, own in known.traits.items()
        )
        laws = [(symbol.key, law.key) for symbol, law in known.laws.items()]
        ties = sorted(map(sorted, known.independent)), sorted(known.dependences)
        return digest((traits, [each.key for each in known.inequalities], laws, ties)).hex()

    def _of_fact(self, fact: Fact) -> str:
        flags = fact.sound, fact.always_true, fact.backwards, fact.defines, fact.refuted
        written = fact.link and of_side(fact.link.right), fact.is_corollary, bool(fact.inherits)
        general = sorted(i.data for i in fact.indices & (fact.left.symbols | fact.right.symbols))
        terms = fact.left.key, fact.right.key, self._assumed(fact.assumptions)
        return digest((terms, flags, written, general, fact.chain and self._said(fact.chain))).hex()

    def of(
        self, case: Case, readings: Sequence[Reading], context: object, lines: Sequence[int]
    ) -> bytes:
        """`lines` are what `lines_in` gives."""
        setting, chain = case.setting, case.chain
        stated: list[Fact | StatedRow] = [*setting.facts, *rows_in(readings)]
        starts = [each.start.term for each in readings if each.start and each.start.term]
        terms = *case.terms, *starts, *(t for each in stated for t in (each.left, each.right))
        present = frozenset().union(*map(self._letters, terms))
        indices = {index.data for index in setting.indices}
        letters = setting.constrained, setting.free, setting.ordered, indices
        groups = setting.cited, setting.pending, setting.distant
        return digest(
            (
                (_link(case.link), case.opens, context, self._surroundings(case)),
                (setting.asks_for_all, [each.key for each in setting.answers]),
                _distances(chain, stated),
                (self._assumed(setting.assumptions), self._assumed(chain.assumptions)),
                "".join(map(self._fact, setting.facts)),
                [[at for at, fact in enumerate(setting.facts) if fact in own] for own in groups],
                [sorted(present.intersection(each)) for each in letters],
                (_key(setting.subject), _key(setting.unknown), setting.cites_elsewhere),
                [*map(_reading, readings)],
                (_pattern(lines), _pattern(each.span for each in stated)),
            )
        )

    def _surroundings(self, case: Case) -> object:
        """The words round the link, and the row after it, whose parts rank its repairs."""
        chain, later = case.chain, case.following
        unread = [(phrase.topic.value, phrase.name) for phrase in chain.unread]
        after = chain.links[chain.links.index(case.link) + 1 :][:1]
        return (
            (self._said(chain), chain.lead_in, unread, len(chain.links)),
            [_key(link.right.term) for link in after],
            later and (_link(later.links[0]), later.lead_in, self._said(later)),
            later and (later.block == chain.block, later.sentence == chain.sentence),
        )


def _distances(chain: Chain, stated: Sequence[Fact | StatedRow]) -> object:
    """How near the chain each is stated, and which come no earlier than each of the rows."""
    chains = [each.chain for each in stated if each.chain]
    rows = [each.chain.sentence for each in stated if isinstance(each, StatedRow)]
    return (
        [
            None if own is chain else max(-1, min(chain.sentence - own.sentence, 2))
            for own in chains
        ],
        [[own.sentence >= row for own in chains] for row in rows],
    )
