"""Offer the edits of a side, each with its term and its place in the source."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise

from derive.maths.algebra.terms import Term
from derive.reading.model import Edit, EditKind
from derive.reading.notation.conventions import DIMENSION_LETTERS
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.runs import Expression
from derive.reading.repair.changes import Slip, index_places
from derive.reading.repair.slips import Slips
from derive.reading.symbols.shaping import Misfit, Shaper
from derive.text.latex.errors import MAX_TOKENS_TO_EDIT, Unreadable
from derive.text.latex.rewriting import Rewrite, Rewriter
from derive.text.latex.tree import Node
from derive.text.source import Replacement, Span

_MOST_INDICES = 6
_MOST_COUNTS = 2
_MOST_EXCHANGES = 24


def edits_of(
    side: Expression,
    neighbours: Sequence[Expression],
    drafter: Drafter,
    shaper: Shaper,
    finish: Callable[[Term], Term],
    kinds: Collection[EditKind] | None = None,
    shift: Callable[[Term], float | None] | None = None,
) -> Iterator[Edit]:
    """Single edits, signs first, and then the same edit in all like places.

    `shift` is given the side with one of its numbers 1 larger, and says how much larger it must be.
    """
    assert side.tree is not None
    if len(side.tokens) > MAX_TOKENS_TO_EDIT:
        return
    editor = _Editor(side, side.tree, drafter.branch(), shaper.branch(), finish)
    usage = drafter.usage
    slips = Slips(side.tree, editor.is_array, "'" if usage.primes_transpose else usage.transpose)
    trees = [other.tree for other in (side, *neighbours) if other.tree]
    indices = list(dict.fromkeys(node.text for tree in trees for _, node in index_places(tree)))
    sizes = usage.counts | DIMENSION_LETTERS & {size.data for size in shaper.declared_sizes}
    written = {token.text for other in (side, *neighbours) for token in other.tokens}
    counts = sorted(sizes & written) or sorted(sizes)
    wanted = set(EditKind) - {EditKind.LETTER} if kinds is None else set(kinds)
    sources: list[tuple[set[EditKind], Iterable[Slip]]] = [
        ({EditKind.SIGN}, slips.signs()),
        ({EditKind.SIGN, EditKind.FACTOR}, slips.whole_side()),
        ({EditKind.ORDER}, slips.reciprocal()),
        ({EditKind.EXPONENT, EditKind.TRANSPOSE, EditKind.INVERSE}, slips.exponents()),
        ({EditKind.FACTOR, EditKind.EXPONENT}, slips.numbers()),
        ({EditKind.INDEX}, slips.indices(indices[:_MOST_INDICES])),
        ({EditKind.ORDER}, slips.orders()),
        ({EditKind.FUNCTION}, slips.functions("ln" if "ln" in usage.words else "log")),
        ({EditKind.FACTOR}, slips.symbols(counts[:_MOST_COUNTS])),
        ({EditKind.COUNT}, slips.counts_off_by_one(usage.counts | {"k", "n"})),
        ({EditKind.LETTER}, slips.letters(trees)),
        ({EditKind.NUMBER}, slips.solved_numbers(partial(editor.shifted, shift)) if shift else ()),
    ]
    families: dict[str, list[Slip]] = defaultdict(list)
    for slip in chain.from_iterable(source for gives, source in sources if gives & wanted):
        if slip.kind in wanted:
            families[slip.family].append(slip)
            yield from editor.offer(slip)
    for family, members in families.items():
        if family and len(members) > 1:
            changes = tuple(change for slip in members for change in slip.changes)
            text = f"{members[0].description}, and likewise throughout"
            yield from editor.offer(Slip(members[0].kind, text, changes))
    for slip in slips.exchanges(_MOST_EXCHANGES) if EditKind.INDEX in wanted else ():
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
        self.offered: set[object] = set()
        drafter.term(tree)

    def is_array(self, node: Node) -> bool | None:
        draft = self.drafter.known.get(node)
        try:
            return None if draft is None else self.shaper.term(draft).shape is not None
        except Misfit:
            return True

    def shifted(self, shift: Callable[[Term], float | None], probe: Slip) -> float | None:
        changes = self._placed(probe) if self.rewriter.has_macros else probe.changes
        term = self._term(changes) if changes else None
        return None if term is None else shift(term)

    def offer(self, slip: Slip) -> Iterator[Edit]:
        """Only with macros, or several changes, can an edit fail to have a place in the source."""
        changes: Sequence[Rewrite] = slip.changes
        if self.rewriter.has_macros or changes[1:]:
            changes = self._placed(slip)
            outcome = tuple((change.old, change.pieces) for change in changes)
            if not changes or outcome in self.offered:
                return
            self.offered.add(outcome)
        place, latex = partial(self._replacements, slip), partial(self._latex, slip)
        yield Edit(slip.kind, slip.description, place, partial(self._term, changes), latex)

    def _placed(self, slip: Slip) -> list[Rewrite]:
        """The changes as made in the source, in order; none if they run into each other."""
        placed = [self.rewriter.in_source(change) for change in slip.changes]
        changes = list({change.old.extent: change for change in placed if change}.values())
        changes.sort(key=lambda change: change.old.extent)
        lost = None in placed or (len(changes) < len(placed) and len(slip.changes) == 2)
        if lost or any(a.old.extent[1] > b.old.extent[0] for a, b in pairwise(changes)):
            return []
        return changes

    def _replacements(self, slip: Slip) -> tuple[Replacement, ...]:
        source = self.side.span.source
        return tuple(
            Replacement(
                Span(source, *change.old.extent),
                self.rewriter.text(change, lambda a, b: source.text[a:b]),
            )
            for change in self._placed(slip)
        )

    def _term(self, changes: Sequence[Rewrite]) -> Term | None:
        try:
            return self.finish(self.shaper.term(self.drafter.term(self.rewriter.tree(changes))))
        except (Unreadable, Misfit):
            return None

    def _latex(self, slip: Slip) -> str:
        typed = self.side.formula.typed
        text, position = "", self.side.span.start
        for change in self._placed(slip):
            start, end = change.old.extent
            text += typed(position, start) + self.rewriter.text(change, typed)
            position = end
        return " ".join((text + typed(position, self.side.span.end)).split())
