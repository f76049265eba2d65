"""Turn facts about drafts into the assumptions in force at each run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions
from derive.reading.notation.spelling import letter_in
from derive.reading.symbols.consistency import consistent
from derive.reading.symbols.kinds import key_of
from derive.reading.symbols.randomness import plain_name
from derive.reading.symbols.shaping import Misfit, Shaper
from derive.reading.symbols.statements import SymbolFact

SQUARE_TRAITS = frozenset(
    {Trait.SYMMETRIC, Trait.POSITIVE_DEFINITE, Trait.INVERTIBLE, Trait.DIAGONAL, Trait.IDEMPOTENT}
    | {Trait.SINGULAR}
)
_ABOVE_ZERO = frozenset(
    {Trait.POSITIVE, Trait.NONNEGATIVE, Trait.PROBABILITY, Trait.BELOW_ONE, Trait.BINARY}
)
_SIGNS = _ABOVE_ZERO | {Trait.NEGATIVE}
_REGULAR = frozenset({Trait.INVERTIBLE, Trait.POSITIVE_DEFINITE, Trait.ORTHONORMAL})

Subject = Term | str


def is_off_diagonal(symbol: Term) -> bool:
    """`σ_{12}`, `Σ_{ij}` or `Σ_{xy}`."""
    if len(symbol.args) == 2:
        return symbol.args[0] != symbol.args[1]
    subscript = symbol.data.partition("_")[2].replace(r"\mathrm", "").strip("{}")
    mixed = (
        len(subscript) == 2 and subscript[0] != subscript[1] and subscript.lower()[0] in "xyzuvab"
    )
    return mixed or "," in subscript or subscript.count(r"\circ") > 1


def conventional(symbols: Sequence[Term]) -> Iterator[SymbolFact]:
    for symbol in symbols:
        letter = letter_in(symbol.data)
        traits = conventions.SCALAR_TRAITS.get(letter) or conventions.MATRIX_TRAITS.get(letter)
        if traits and not is_off_diagonal(symbol):
            yield SymbolFact(symbol, traits=traits)


def fitted(traits: frozenset[Trait], symbol: Term) -> frozenset[Trait]:
    """The traits that a symbol of this shape can have."""
    shape = symbol.shape
    if shape is None:
        nonzero = {Trait.NONZERO} if Trait.INVERTIBLE in traits else set()
        return traits - SQUARE_TRAITS - {Trait.ORTHONORMAL} | nonzero
    if any(size.number == 1 for size in shape):
        return traits - SQUARE_TRAITS - {Trait.REAL}
    if traits & {Trait.POSITIVE} and shape[0] == shape[1]:
        traits |= {Trait.POSITIVE_DEFINITE}
    return traits - _SIGNS - {Trait.REAL} - (frozenset() if shape[0] == shape[1] else SQUARE_TRAITS)


class Knowledge:
    """Ask for the runs in order. The same object comes back until something changes."""

    def __init__(
        self,
        facts: Sequence[SymbolFact],
        shaper: Shaper,
        symbols: Sequence[Term],
        start: int,
        dependences: frozenset[tuple[str, str]],
    ) -> None:
        self._shaper = shaper
        self._families: dict[str, list[Term]] = defaultdict(list)
        for symbol in symbols:
            if (term := self.typed(symbol)) and term.op is Op.SYMBOL:
                self._families[term.data].append(term)
        live = [fact for fact in facts if fact.scope.last >= max(start, fact.scope.first)]
        self._starting = sorted(live, key=lambda fact: fact.scope.first)[::-1]
        self._ending = sorted(live, key=lambda fact: fact.scope.last)[::-1]
        self._about: dict[Subject, list[SymbolFact]] = defaultdict(list)
        self._others: dict[SymbolFact, Term] = {}
        self._inequalities: dict[frozenset[Term], Term] = {}
        self._rivals: dict[frozenset[Term], dict[SymbolFact, Term]] = defaultdict(dict)
        self._traits: dict[Subject, frozenset[Trait]] = {}
        self._shapes: dict[Subject, Term] = {}
        self._current = Assumptions(dependences=dependences)

    def typed(self, draft: Term) -> Term | None:
        try:
            return self._shaper.term(draft)
        except Misfit:
            return None

    def symbol(self, draft: Term) -> Term | None:
        """The symbol that the traits of a draft belong to."""
        term = self.typed(draft)
        if term is not None and term.op in (Op.ENTRY, Op.CALL):
            term = term.args[0]
        return term if term is not None and term.op is Op.SYMBOL else None

    def _subjects(self, fact: SymbolFact) -> list[Subject]:
        symbol = self.symbol(fact.subject)
        if symbol is None:
            return []
        subjects: list[Subject] = [symbol]
        family = self._families[symbol.data]
        if fact.traits == {Trait.RANDOM}:
            subjects = [symbol.data]
        elif None in key_of(symbol).pattern:
            alike = [
                s for s in family if len(s.args) == len(symbol.args) and s.shape == symbol.shape
            ]
            usual = (
                len(alike) == len(family) and not is_off_diagonal(symbol) and len(symbol.args) == 1
            )
            same = symbol.args[0] == symbol.args[-1]
            members = [s for s in alike if not same or s.args[0] == s.args[-1]]
            subjects = [symbol.data] if usual else [symbol, *members]
        self._shapes.update(dict.fromkeys(subjects, symbol))
        return subjects

    def at(self, position: int) -> Assumptions:
        touched: set[Subject] = set()
        others = False
        while self._starting and self._starting[-1].scope.first <= position:
            fact = self._starting.pop()
            if fact.traits or fact.denied:
                for subject in self._subjects(fact):
                    touched.add(subject)
                    self._about[subject] = [*self._unlike(fact, self._about[subject]), fact]
            elif fact.law is None and not fact.independent:
                others |= self._compare(fact, holds=True)
            elif term := self.typed(fact.subject):
                self._others = {f: self._others[f] for f in self._unlike(fact, list(self._others))}
                self._others[fact], others = term, True
        while self._ending and self._ending[-1].scope.last < position:
            fact = self._ending.pop()
            others |= self._others.pop(fact, None) is not None
            if fact.subject.op is Op.RELATION:
                others |= self._compare(fact, holds=False)
            for subject in self._subjects(fact) if fact.traits or fact.denied else ():
                touched.add(subject)
                self._about[subject] = [
                    other for other in self._about[subject] if other is not fact
                ]
        changed = False
        for subject in touched:
            traits = fitted(_combined(self._about[subject]), self._shapes[subject])
            changed |= traits != self._traits.get(subject, frozenset())
            self._traits[subject] = traits
            if not traits:
                del self._traits[subject]
        if changed or others:
            self._update(changed)
        return self._current

    def _compare(self, fact: SymbolFact, *, holds: bool) -> bool:
        """Start or end an inequality. Of those between the same two terms, the latest counts."""
        term = self.typed(fact.subject)
        if term is None or any(arg.shape for arg in term.args):
            return False
        pair = frozenset(term.args)
        rivals = self._rivals[pair]
        if holds:
            rivals[fact] = term
        else:
            rivals.pop(fact, None)
        before = self._inequalities.get(pair)
        if rivals:
            self._inequalities[pair] = next(reversed(rivals.values()))
        else:
            self._inequalities.pop(pair, None)
        return before != self._inequalities.get(pair)

    @staticmethod
    def _unlike(fact: SymbolFact, earlier: list[SymbolFact]) -> list[SymbolFact]:
        """The earlier facts, without those that the new one repeats."""

        def content(of: SymbolFact) -> tuple[object, ...]:
            return (
                of.subject,
                of.traits,
                of.denied,
                of.law,
                of.independent,
                of.forced,
                of.span is None,
            )

        return [f for f in earlier if f.scope.last > fact.scope.last or content(f) != content(fact)]

    def _update(self, traits_changed: bool) -> None:
        laws: dict[Term, Term] = {}
        stated_at: dict[Term, int] = {}
        independent = set()
        for fact, term in self._others.items():
            if fact.independent:
                independent.add(
                    frozenset(plain_name(Term(Op.SYMBOL, (), n)) for n in fact.independent)
                )
            elif fact.law and (law := self.typed(fact.law)) is not None:
                rival = stated_at.get(term) == fact.scope.first and laws.get(term) != law
                laws[term], stated_at[term] = law, fact.scope.first
                if rival:
                    del laws[term]
        old = self._current
        inequalities = consistent(list(self._inequalities.values()), self._traits)
        new = inequalities, laws, frozenset(independent)
        if traits_changed or new != (old.inequalities, old.laws, old.independent):
            traits = dict(self._traits) if traits_changed else old.traits
            self._current = Assumptions(traits, *new, old.dependences)


def _combined(facts: list[SymbolFact]) -> frozenset[Trait]:
    """Conventions yield to the prose, earlier prose to later, and all to a directive."""
    traits: set[Trait] = set()
    previous: SymbolFact | None = None
    is_said_positive = any(fact.span and Trait.POSITIVE in fact.traits for fact in facts)
    for fact in sorted(facts, key=lambda fact: (fact.forced, fact.span is not None)):
        anew = previous is None or previous.span is None or previous.scope.first != fact.scope.first
        if Trait.REAL in fact.traits and (anew or fact.forced):
            traits &= {Trait.RANDOM}
        if Trait.NONNEGATIVE in fact.traits and fact.span and not is_said_positive:
            traits -= {Trait.POSITIVE}
        if Trait.NEGATIVE in fact.traits:
            traits -= _ABOVE_ZERO
        elif fact.traits & _ABOVE_ZERO:
            traits -= {Trait.NEGATIVE}
        if fact.denied & {Trait.SYMMETRIC, Trait.INVERTIBLE}:
            traits -= {Trait.POSITIVE_DEFINITE, Trait.DIAGONAL}
        if Trait.POSITIVE in fact.denied:
            traits -= _ABOVE_ZERO
        if Trait.SINGULAR in fact.traits:
            traits -= _REGULAR
        elif fact.traits & _REGULAR:
            traits -= {Trait.SINGULAR}
        if Trait.INVERTIBLE in fact.denied:
            traits.add(Trait.SINGULAR)
        traits = traits - fact.denied | fact.traits
        previous = fact
    return frozenset(traits - {Trait.REAL} if traits & _SIGNS else traits)
