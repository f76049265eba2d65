"""Offer the edits of a side, each with its term and its place in the source."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise

from derive.algebra.terms import Term
from derive.latex.errors import Unreadable
from derive.latex.rewriting import Change, Rewriter
from derive.latex.tree import Node
from derive.meaning.claims import Edit
from derive.meaning.drafting import Drafter
from derive.meaning.formulas import Expression
from derive.meaning.shaping import Misfit, Shaper
from derive.meaning.slips import Slip, Slips, index_places
from derive.source import Replacement, Span

_MOST_INDICES = 6
_MOST_EXCHANGES = 24


def edits_of(
    side: Expression,
    neighbours: Sequence[Expression],
    drafter: Drafter,
    shaper: Shaper,
    finish: Callable[[Term], Term],
) -> Iterator[Edit]:
    """Single edits, signs first, and then the same edit in all like places."""
    assert side.tree is not None
    editor = _Editor(side, side.tree, drafter.branch(), shaper.branch(), finish)
    usage = drafter.usage
    slips = Slips(side.tree, editor.is_array, "'" if usage.primes_transpose else usage.transpose)
    trees = [other.tree for other in (side, *neighbours) if other.tree]
    indices = list(dict.fromkeys(node.text for tree in trees for _, node in index_places(tree)))
    families: dict[str, list[Slip]] = defaultdict(list)
    for slip in chain(
        slips.signs(),
        slips.exponents(),
        slips.numbers(),
        slips.indices(indices[:_MOST_INDICES]),
        slips.orders(),
        slips.functions("ln" if "ln" in usage.words else "log"),
    ):
        families[slip.family].append(slip)
        yield from editor.offer(slip)
    for family, members in families.items():
        if family and len(members) > 1:
            changes = tuple(change for slip in members for change in slip.changes)
            text = f"{members[0].description}, and likewise throughout"
            yield from editor.offer(Slip(members[0].kind, text, changes))
    for slip in slips.exchanges(_MOST_EXCHANGES):
        yield from editor.offer(slip)


class _Editor:
    def __init__(
        self,
        side: Expression,
        tree: Node,
        drafter: Drafter,
        shaper: Shaper,
        finish: Callable[[Term], Term],
    ) -> None:
        self.side, self.drafter, self.shaper, self.finish = side, drafter, shaper, finish
        self.rewriter = Rewriter(tree, side.formula.typed)
        self.offered: set[tuple[Replacement, ...]] = set()
        drafter.term(tree)

    def is_array(self, node: Node) -> bool | None:
        draft = self.drafter.known.get(node)
        try:
            return None if draft is None else self.shaper.term(draft).shape is not None
        except Misfit:
            return True

    def offer(self, slip: Slip) -> Iterator[Edit]:
        placed = [self.rewriter.in_source(change) for change in slip.changes]
        changes = list({change.old.extent: change for change in placed if change}.values())
        changes.sort(key=lambda change: change.old.extent)
        lost = None in placed or (len(changes) < len(placed) and len(slip.changes) == 2)
        if lost or any(a.old.extent[1] > b.old.extent[0] for a, b in pairwise(changes)):
            return
        source = self.side.span.source
        replacements = tuple(
            Replacement(
                Span(source, *c.old.extent), self.rewriter.text(c, lambda a, b: source.text[a:b])
            )
            for c in changes
        )
        if replacements not in self.offered:
            self.offered.add(replacements)
            term, latex = partial(self._term, changes), partial(self._latex, changes)
            yield Edit(slip.kind, slip.description, replacements, term, latex)

    def _term(self, changes: list[Change]) -> Term | None:
        try:
            return self.finish(self.shaper.term(self.drafter.term(self.rewriter.tree(changes))))
        except (Unreadable, Misfit):
            return None

    def _latex(self, changes: list[Change]) -> str:
        typed = self.side.formula.typed
        text, position = "", self.side.span.start
        for change in changes:
            start, end = change.old.extent
            text += typed(position, start) + self.rewriter.text(change, typed)
            position = end
        return " ".join((text + typed(position, self.side.span.end)).split())
