"""What a page claims, as the checks receive it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from fractions import Fraction
from functools import cached_property

from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.terms import Term
from derive.reading.evidence import Testimony, UnreadPhrase
from derive.reading.prose.sentences import Text
from derive.reading.scopes import Scope
from derive.text.documents.model import Directive
from derive.text.results import Code, Notice, SymbolNote
from derive.text.source import Replacement, Span

HABIT = 3


class Relation(StrEnum):
    EQUAL = "="
    DEFINED = "≔"
    APPROXIMATE = "≈"
    PROPORTIONAL = "∝"
    LESS = "<"
    AT_MOST = "≤"
    GREATER = ">"
    AT_LEAST = "≥"
    UNEQUAL = "≠"
    DISTRIBUTED = "∼"
    ASSIGNED = "←"
    REDUCED = "→"  # from one table to another
    OTHER = "other"  # membership, convergence, or a display with no sign that could be read


class EditKind(Enum):
    SIGN = auto()
    FACTOR = auto()  # a number changed, added or removed
    EXPONENT = auto()
    INDEX = auto()
    TRANSPOSE = auto()
    INVERSE = auto()
    ORDER = auto()  # two factors, or the parts of a fraction, swapped
    FUNCTION = auto()  # a log, root or the like added or removed
    COUNT = auto()  # off by one
    LETTER = auto()  # one symbol in place of another
    NUMBER = auto()  # a number in place of the one that the step works out to


@dataclass(frozen=True)
class Edit:
    """One small change to a side. The description says what is amiss: "`σ_2^2` should be `σ_2`".

    `term` builds the changed side, or gives None if it has no meaning. `latex` is the changed side
    in the author's notation. `place` is the replacements, or works them out when they are wanted.
    """

    kind: EditKind
    description: str
    place: tuple[Replacement, ...] | Callable[[], tuple[Replacement, ...]]
    term: Callable[[], Term | None]
    latex: Callable[[], str]

    @cached_property
    def replacements(self) -> tuple[Replacement, ...]:
        return self.place() if callable(self.place) else self.place


@dataclass(frozen=True)
class Problem:
    """Why a side has no term. `firm` marks a clash between shapes that the page makes certain.

    `arrays` are the names in the clash.
    """

    code: Code
    message: str
    span: Span
    firm: bool = False
    arrays: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Caveat:
    """Why a link that has terms is not read in full. It is then never refuted.

    It `confirms` if it holds whatever the rest means, and `states` if it can still be a premise.
    """

    problem: Problem
    confirms: bool = True
    states: bool = True


def no_edits(*asked: object) -> Iterator[Edit]:
    return iter(())


@dataclass(frozen=True, eq=False)
class Side:
    """The expression on one side of a relation sign: a `term`, or a `problem`.

    `latex` is as typed, on one line, and `expanded` the same with macros expanded. `last_digit` is
    the place value of the coarsest decimal in it: 1/100 for 0.54. `edits` takes the kinds that
    are wanted, or nothing for all.
    """

    span: Span
    latex: str
    expanded: str
    term: Term | None
    problem: Problem | None = None
    last_digit: Fraction | None = None
    edits: Callable[..., Iterator[Edit]] = no_edits

    def through(self, change: Callable[[Term], Term]) -> Side:
        """The side, and each of its edits, after the change."""

        def changed(edit: Edit) -> Edit:
            return replace(edit, term=lambda: (term := edit.term()) and change(term))

        term = self.term and change(self.term)
        return replace(self, term=term, edits=lambda *asked: map(changed, self.edits(*asked)))


def no_readings() -> Iterator[tuple[str, Term, Term]]:
    return iter(())


@dataclass(frozen=True, eq=False)
class Link:
    """One relation sign. `span` covers the row that states it and never the row before.

    `cited` are the labels over the sign or beside the row. `other_readings` yields a description
    and both sides for each reading that the page leaves open. `exempt` is the comment that sets
    the row aside, and `verify` those that make it an explicit claim. One that `converts` has its
    left side in the units of its right.
    """

    relation: Relation
    left: Side
    right: Side
    span: Span
    sign: Span
    cited: tuple[str, ...] = ()
    other_readings: Callable[[], Iterator[tuple[str, Term, Term]]] = no_readings
    exempt: Span | None = None
    expanded_sign: str = ""
    converts: bool = False
    caveat: Caveat | None = None
    verify: tuple[Directive, ...] = ()


@dataclass(frozen=True, eq=False)
class Chain:
    """`A = B = C`, over however many rows or displays. Each link's left is the last one's right.

    `block` numbers the formula or display that it starts in; displays with no words between them
    share a number. `section` counts headings. `cited` are the labels in the sentence before.
    `unknown` is what the prose solves for, and `lead_in` that prose.
    `holds_until` is the position of the last chain of the special case that this one sets up.
    `sentence` counts sentences, and `introduced` are the names that the prose has declared afresh
    since the chain before. Those that it holds `fixed` lose their formulas too. `unread` are the
    phrases in scope that may bear on its symbols.
    """

    links: tuple[Link, ...]
    assumptions: Assumptions
    display: bool
    block: int
    section: int
    evidence: Testimony = field(default_factory=Testimony)
    labels: tuple[str, ...] = ()
    cited: tuple[str, ...] = ()
    unknown: Term | None = None
    lead_in: str = ""
    holds_until: int | None = None
    scope: Scope = field(default_factory=Scope)
    sentence: int = 0
    introduced: frozenset[str] = frozenset()
    fixed: frozenset[str] = frozenset()
    unread: tuple[UnreadPhrase, ...] = ()
    remarks: str = ""  # the words beside its rows


@dataclass(frozen=True)
class Equality:
    """An equation that the prose states in words, such as "the variances are equal".

    It holds for the chains from `first` to `last`, which are positions in `Page.chains`.
    """

    left: Term
    right: Term
    span: Span
    first: int
    last: int


@dataclass(frozen=True)
class Page:
    """`indices` are the letters that stand for any index: what holds of `g_i` holds of `g_j`.

    `free` are the symbols that the prose introduces with a range and no role. `elsewhere` are the
    chains round the equations that it cites from other chapters. `prose` holds its sentences, and
    `headings` the number of the one that opens each section. `habits` are the ways of writing that
    repairs follow.
    """

    text: Text
    chains: tuple[Chain, ...]
    equalities: tuple[Equality, ...] = ()
    indices: frozenset[Term] = frozenset()
    warnings: tuple[Notice, ...] = ()
    symbols: tuple[SymbolNote, ...] = ()
    free: frozenset[Term] = frozenset()
    elsewhere: tuple[Chain, ...] = ()
    prose: tuple[str, ...] = ()
    habits: str = ""
    headings: Mapping[int, int] = field(default_factory=dict)

    @cached_property
    def misshapen(self) -> frozenset[str]:
        """The arrays that clash in several displays. A page that consistent has been misread."""
        clashes = {
            (name, chain.block)
            for chain in self.chains
            for link in chain.links
            for side in (link.left, link.right)
            for name in (side.problem.arrays if side.problem else ())
        }
        counts = Counter(name for name, _ in clashes)
        return frozenset(name for name, count in counts.items() if count >= HABIT)
