"""What a step may rest on, put to the engine as the hypotheses of a claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.deriving.derivation.definitions import Definitions
from derive.deriving.derivation.domain import branches
from derive.deriving.derivation.errors import FalseStep, StepError
from derive.deriving.derivation.setting import Premises
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.decide.claim import Claim, ForAll, Given, stated
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Obstacle, Open, Refuted, Result, Seek, Tested, Theorem

_MOST_TRIED_ALONE = 4  # so that a step names only the fact that it needs
_WORK_TO_REFUTE = 60_000
_AVERAGES = (Op.EXPECTATION, Op.COVARIANCE, Op.PROBABILITY)


@dataclass(frozen=True)
class Support:
    """What the engine's answer rests on. `facts` are the equations that it had to be given."""

    conditions: tuple[str, ...] = ()
    tested: bool = False
    facts: tuple[Term, ...] = ()

    def __add__(self, other: Support) -> Support:
        return Support(
            tuple(dict.fromkeys(self.conditions + other.conditions)),
            self.tested or other.tested,
            tuple(dict.fromkeys(self.facts + other.facts)),
        )


@dataclass(frozen=True)
class Grounds:
    """`facts` hold for every value of the definitions' indices. `subject` is for messages."""

    setting: Premises
    definitions: Definitions
    facts: tuple[Term, ...] = ()
    subject: str = ""

    def holds(self, goal: Term, given: Sequence[Term] = ()) -> Support:
        """Raises `FalseStep` if the goal is refuted, and `StepError` if it stays open."""
        claims = list(self._claims(goal, given))
        for claim, facts in claims:
            if isinstance(result := decide(claim, seek=Seek.PROOF), Theorem):
                return Support(result.conditions, False, facts)
        # Facts make points dear to find, so a claim that can do without them is tried first.
        exact = {facts: claim for claim, facts in claims}
        for facts in dict.fromkeys(((), claims[-1][1])):
            result = decide(exact[facts])
            if isinstance(result, Theorem | Tested):
                sampled = isinstance(result, Tested) and not result.exhaustive
                return Support(result.conditions, sampled, facts)
        self._raise_if_refuted(result)
        why = f": {result.message}" if isinstance(result, Open) else ""
        raise StepError(f"{self.subject} could be neither proved nor refuted{why}")

    def withstands(self, goal: Term) -> None:
        """Raises `FalseStep` if a short search refutes the goal."""
        *_, (claim, _) = self._claims(goal, ())
        self._raise_if_refuted(decide(claim, Budget(_WORK_TO_REFUTE)))

    def _raise_if_refuted(self, result: Result) -> None:
        if isinstance(result, Refuted):
            values = {plain(symbol): value for symbol, value in result.values.items()}
            raise FalseStep(f"{self.subject} does not follow: {evidence(result)}", values)

    def equivalent(self, first: Term, second: Term, given: Sequence[Term] = ()) -> Support:
        """That each relation follows from the other, wherever both are defined."""
        if first.data == second.data and first.args[0].shape == second.args[0].shape:
            pairs = [pair for pair in zip(first.args, second.args, strict=True) if len({*pair}) > 1]
            if all(self.setting.equal(*map(self.definitions.written_out, pair)) for pair in pairs):
                sides = (self.holds(build.relation("=", *pair), given) for pair in pairs)
                return sum(sides, Support())
        return self.holds(_by_branch(second), (_by_branch(first), *given)) + self.holds(
            _by_branch(first), (_by_branch(second), *given)
        )

    def with_twin(self, symbol: Term, twin: Term) -> Grounds:
        """With all that is assumed of the symbol assumed of a second one too."""
        known, swap = self.setting.assumptions, {symbol: twin}
        traits: dict[Term | str, frozenset[Trait]] = {
            build.substitute(k, swap): v for k, v in known.traits.items() if isinstance(k, Term)
        }
        bounds = (*known.inequalities, *(build.substitute(r, swap) for r in known.inequalities))
        known = replace(
            known,
            traits={**known.traits, **traits, twin: known.stated(symbol)},
            inequalities=tuple(dict.fromkeys(bounds)),
        )
        facts = (*self.facts, *(build.substitute(fact, swap) for fact in self.facts))
        setting = replace(self.setting, assumptions=known)
        return replace(self, setting=setting, facts=tuple(dict.fromkeys(facts)))

    def require_consistent(self) -> None:
        """Anything follows from equations that cannot all hold."""
        for fact in self.facts[:1]:
            result = decide(list(self._claims(fact, ()))[-1][0], Budget(_WORK_TO_REFUTE))
            if isinstance(result, Open) and result.reason is Obstacle.UNSATISFIED:
                raise StepError(f"the assumptions cannot be used: {result.message}")

    def _claims(
        self, goal: Term, given: Sequence[Term]
    ) -> Iterator[tuple[Claim, tuple[Term, ...]]]:
        """Each with its facts. The first are stronger than needed, and the last is exact."""
        every = self._bearing_on(build.group(goal, *given))
        singly = ((fact,) for fact in every[:_MOST_TRIED_ALONE] if every[1:])
        for facts in dict.fromkeys(((), *singly, every)):
            whole = build.group(goal, *given, *facts)
            full = self.definitions.written_out(whole)
            for reading in dict.fromkeys([full] if self._hides(whole) else [whole, full]):
                wanted, *rest = _in_one_letter(reading).args
                general = map(self._for_any_index, rest[len(given) :])
                known = stated(_about(reading, self.setting.assumptions))
                yield Claim(wanted, (*known, *rest[: len(given)], *general)), facts

    def _for_any_index(self, fact: Term) -> Given:
        letters = tuple(sorted(fact.symbols & self.definitions.indices, key=hash))
        return ForAll(letters, fact) if letters else fact

    def _bearing_on(self, claim: Term) -> tuple[Term, ...]:
        """The facts that share a letter with the claim, or with another such fact."""

        def letters(term: Term) -> set[str]:
            parts = self.definitions.written_out(term).walk()
            return {part.data for part in parts if part.op is Op.SYMBOL}

        reached, found = letters(claim), list[Term]()
        while new := [f for f in self.facts if f not in found and letters(f) & reached]:
            found += new
            reached = reached.union(*map(letters, new))
        return tuple(found)

    def _hides(self, whole: Term) -> bool:
        """Whether a name stands where it would be taken for a constant, and is none."""
        for part in whole.walk():
            if part.op is Op.DERIVATIVE:
                if self.definitions.used_in(part):
                    return True
            elif part.op in _AVERAGES:
                if self.definitions.used_in(*part.args):
                    return True
            elif part.op in BINDERS:
                hiding = self.definitions.hiding(part.args[0], part.args[1])
                if any(part.args[1] not in name.symbols for name in hiding):
                    return True
        return False


def _in_one_letter(term: Term) -> Term:
    """`P(a)` and `p(x | a)` belong to one distribution."""
    if not term.has(Op.PROBABILITY):
        return term
    data = "p" if term.op is Op.PROBABILITY and term.data == "P" else term.data
    return Term(term.op, tuple(map(_in_one_letter, term.args)), data, term.shape)


def evidence(refuted: Refuted) -> str:
    values = ", ".join(f"{plain(symbol)} = {value}" for symbol, value in refuted.values.items())
    found = refuted.reason or "the left side is {} and the right side is {}".format(*refuted.sides)
    return f"at {values}, {found}" if values else found


def _by_branch(equation: Term) -> Term:
    """x = a ± b says that one of two factors is 0."""
    if len(roots := branches(build.subtract(*equation.args))) == 1 or roots[0].shape:
        return equation
    return build.relation("=", build.multiply(*roots), build.ZERO)


def _about(term: Term, known: Assumptions) -> Assumptions:
    """Without what shares no symbol with the term, nor with anything that does."""
    reached = {(part.data, part.shape) for part in term.walk() if part.op is Op.SYMBOL}
    waiting = [*known.inequalities, *(build.group(*pair) for pair in known.laws.items())]
    found: list[Term] = []
    while new := [
        each
        for each in waiting
        if each not in found and any((s.data, s.shape) in reached for s in each.symbols)
    ]:
        found += new
        reached |= {(s.data, s.shape) for each in new for s in each.symbols}
    names = {name for name, _ in reached}
    return replace(
        known,
        traits={k: v for k, v in known.traits.items() if getattr(k, "data", k) in names},
        inequalities=tuple(each for each in known.inequalities if each in found),
        laws={k: v for k, v in known.laws.items() if build.group(k, v) in found},
        independent=frozenset(each for each in known.independent if each <= names),
    )
