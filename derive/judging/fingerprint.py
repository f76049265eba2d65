"""All that the ruling on a step depends on, apart from where things stand in the file."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache

from derive.judging.checks.obligations import Case
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.terms import Term
from derive.reading.candidates.roles import Reading
from derive.reading.facts.fact import Fact
from derive.reading.facts.rows import StatedRow
from derive.reading.facts.search import names
from derive.reading.model import Chain, Link, Side


def _key(term: Term | None) -> int | None:
    return None if term is None else term.key


def _side(side: Side | None) -> object:
    return side and (_key(side.term), side.expanded, side.last_digit)


def _link(link: Link) -> object:
    on_one_line = link.left.span.line == link.span.line
    return link.relation, _side(link.left), _side(link.right), on_one_line, link.converts


def _said(chain: Chain | None) -> object:
    return chain and [(item.proposal.value, item.strength.value) for item in chain.evidence]


def _row(row: StatedRow | None) -> object:
    flags = row and (row.defines, row.derived, row.implied, row.sound, bool(row.inherits))
    return row and (row.relation, row.left.key, row.right.key, flags)


def _reading(reading: Reading) -> object:
    problem = [_row(row) for row in reading.problem]
    place = _row(reading.source), _side(reading.start), problem
    shown = reading.presented, reading.announced
    return reading.role, sorted(reading.cues), reading.editable, shown, place


def _digest(content: object) -> bytes:
    return hashlib.blake2b(repr(content).encode(), digest_size=16).digest()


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

    def _of_assumptions(self, known: Assumptions) -> bytes:
        traits = sorted((repr(key), sorted(value)) for key, value in known.traits.items())
        laws = [(symbol.key, law.key) for symbol, law in known.laws.items()]
        ties = sorted(map(sorted, known.independent)), sorted(known.dependences)
        return _digest((traits, [each.key for each in known.inequalities], laws, ties))

    def _of_fact(self, fact: Fact) -> bytes:
        flags = fact.sound, fact.always_true, fact.backwards, fact.defines, fact.refuted
        written = fact.link and _side(fact.link.right), fact.is_corollary, bool(fact.inherits)
        general = sorted(i.data for i in fact.indices & (fact.left.symbols | fact.right.symbols))
        terms = fact.left.key, fact.right.key, self._assumed(fact.assumptions)
        return _digest((terms, flags, written, general, _said(fact.chain)))

    def of(self, case: Case, readings: Sequence[Reading], context: object) -> bytes:
        setting, chain, later = case.setting, case.chain, case.following
        stated: list[Fact | StatedRow] = [*setting.facts, *rows_in(readings)]
        starts = [each.start.term for each in readings if each.start and each.start.term]
        whole = build.group(*case.terms, *starts, *(t for e in stated for t in (e.left, e.right)))
        present = names(whole) | {symbol.data for symbol in whole.symbols}
        indices = {index.data for index in setting.indices}
        letters = setting.constrained, setting.free, setting.ordered, indices
        groups = setting.cited, setting.pending, setting.distant
        lines, spans = lines_in(case, readings), [each.span for each in stated]
        return _digest(
            (
                (_link(case.link), case.opens, context),
                (_said(chain), chain.display, chain.lead_in, len(chain.links)),
                later
                and (
                    _link(later.links[0]),
                    later.block == chain.block,
                    later.lead_in,
                    _said(later),
                ),
                (setting.asks_for_all, [each.key for each in setting.answers]),
                [min(chain.sentence - f.chain.sentence, 2) for f in setting.facts if f.chain],
                (self._assumed(setting.assumptions), setting.cites_elsewhere),
                [(self._fact(fact), [fact in each for each in groups]) for fact in setting.facts],
                [sorted(present.intersection(each)) for each in letters],
                (_key(setting.subject), _key(setting.unknown), [*map(_reading, readings)]),
                ([*map(lines.index, lines)], [*map(spans.index, spans)]),
            )
        )
