"""Whether two statements in the same letters say the same. The engine decides."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache

from derive.deriving.comparing.working import UNNAMED_CONSTANT, Statement
from derive.deriving.derivation.entries import PROPORTIONAL, TURNED
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import Claim, Given, stated
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Open, Refuted, Result, Seek, Tested
from derive.maths.kernel.residuals import branches, residual

WORK_PER_CLAIM = 400_000


class Correspondence(StrEnum):
    SAME = "same"
    EQUIVALENT = "equivalent"
    DIFFERS = "differs"
    UNDECIDED = "undecided"
    MISSING = "missing"


@dataclass(frozen=True)
class Agreement:
    """`reason` says what the two come to at the `counterexample`, or why nothing was decided."""

    kind: Correspondence
    reason: str = ""
    counterexample: Mapping[str, str] = field(default_factory=dict)
    conditions: tuple[str, ...] = ()
    tested: bool = False

    @property
    def agrees(self) -> bool:
        return self.kind in (Correspondence.SAME, Correspondence.EQUIVALENT)

    @property
    def differs(self) -> bool:
        return self.kind is Correspondence.DIFFERS

    @property
    def evidence(self) -> str:
        values = ", ".join(f"{name} = {value}" for name, value in self.counterexample.items())
        return f"at {values}, {self.reason}" if values else self.reason


def undecided(reason: str) -> Agreement:
    return Agreement(Correspondence.UNDECIDED, reason)


def agreement(key: Statement, note: Statement, variables: Iterable[Term] = ()) -> Agreement:
    """Named statements are compared by their values, and equations by their solutions.

    A constant factor or term that the key leaves open is one that is free of the `variables`.
    """
    if key.left is None or key.right is None:
        return undecided(f"the key's formula could not be read: {key.problem}")
    if note.left is None or note.right is None:
        return undecided(f"the formula could not be read: {note.problem}")
    found = _under(_Claims(key.assumptions), key, note, variables)
    if found.differs and key.given and key.named:
        found = _under(_Claims(key.assumptions, key.given), key, note, variables)
        return replace(found, conditions=(*found.conditions, *map(plain, key.given)))
    return found


def _under(
    claims: _Claims, key: Statement, note: Statement, variables: Iterable[Term]
) -> Agreement:
    ours, theirs = key.sides.args, _in_letters_of(key.sides, note.sides).args
    try:
        if not (key.named and note.named):
            return claims.equations(key.sign, ours, note.sign, theirs)
        wanted, value = ours[1], _as_power(theirs, ours[0])
        if _is_loose(key) or _is_loose(note):
            return claims.loosely(key, note, wanted, value, variables)
        if key.sign.translate(_WEAK) != note.sign.translate(_WEAK):
            return undecided(f"it is stated with {note.sign}, and in the key with {key.sign}")
        found = claims.values(wanted, value)
        digit = max(key.last_digit or 0, note.last_digit or 0)
        if found.differs and digit and not (wanted.symbols or value.symbols or wanted.shape):
            gap = build.function("abs", build.subtract(wanted, value))
            if claims.holds(build.relation("≤", gap, build.number(digit / 2))).agrees:
                return Agreement(Correspondence.SAME, conditions=("it is rounded",), tested=True)
        if found.agrees and key.sign != note.sign:
            return undecided(f"it is stated with {note.sign}, and in the key with {key.sign}")
        return found
    except build.ShapeError as error:
        return undecided(f"its shapes do not fit the key's: {error}")


_WEAK = str.maketrans("<>", "≤≥")


def _is_loose(statement: Statement) -> bool:
    return statement.sign == PROPORTIONAL or UNNAMED_CONSTANT in statement.sides.walk()


def _as_power(sides: Sequence[Term], name: Term) -> Term:
    """The value of σ², if that is the name, from one of σ; and the other way round."""
    own, wanted = (side.args[1].data if side.op is Op.POWER else 1 for side in (sides[0], name))
    if own == wanted or _letter(sides[0]) != _letter(name):
        return sides[1]
    return build.power(sides[1], build.divide(build.number(wanted), build.number(own)))


def _letter(name: Term) -> object:
    base = name.args[0] if name.op is Op.POWER else name
    return base.data


def _in_letters_of(key: Term, term: Term) -> Term:
    """Notes write a probability or a density with either `p` or `P`."""
    if not term.has(Op.PROBABILITY):
        return term
    if term.op is not Op.PROBABILITY:
        return build.rebuild(term, [_in_letters_of(key, arg) for arg in term.args])
    alike = (part for part in key.walk() if part.op is term.op and part.args == term.args)
    return next((part for part in alike if part.data.lower() == term.data.lower()), term)


def _only_events(term: Term) -> frozenset[Term]:
    """The c of P(c) has no value that a reader could use."""
    blanks = {part: build.ONE for part in term.walk() if part.op is Op.PROBABILITY}
    return term.symbols - build.substitute(term, blanks).symbols


@lru_cache(maxsize=4096)
def _decided(claim: Claim) -> Result:
    return decide(claim, Budget(WORK_PER_CLAIM))


def _all(agreements: Iterable[Agreement]) -> Agreement:
    found = []
    for each in agreements:
        if each.differs:
            return each
        found.append(each)
    conditions = tuple(dict.fromkeys(c for each in found for c in each.conditions))
    whole = Agreement(Correspondence.SAME, "", {}, conditions, any(each.tested for each in found))
    return next((each for each in found if not each.agrees), whole)


def _any(agreements: Iterable[Agreement]) -> Agreement:
    found = []
    for each in agreements:
        if each.agrees:
            return each
        found.append(each)
    return next((each for each in found if not each.differs), found[0])


@dataclass(frozen=True)
class _Claims:
    """Only the key's assumptions count, so a note cannot assume its way to the answer."""

    assumptions: Assumptions
    constraints: tuple[Term, ...] = ()

    def holds(
        self,
        goal: Term,
        *given: Term,
        wording: str = "the note gives {} and the key gives {}",
    ) -> Agreement:
        given += self.constraints
        result = _decided(Claim(goal, (*self._known(build.group(goal, *given)), *given)))
        if isinstance(result, Open) and goal.has(Op.PROBABILITY) and not given:
            # What is proved of the probabilities as mere letters holds whatever their events are.
            proof = decide(Claim(goal, self._known(goal)), Budget(WORK_PER_CLAIM), seek=Seek.PROOF)
            result = result if isinstance(proof, Open | Refuted) else proof
        if isinstance(result, Open):
            return undecided(result.message)
        if isinstance(result, Refuted):
            events = _only_events(build.group(goal, *given))
            shown = ((plain(s), value) for s, value in result.values.items() if s not in events)
            values = {name: value for name, value in sorted(shown) if "#" not in name}
            reason = result.reason or wording.format(*result.sides)
            return Agreement(Correspondence.DIFFERS, reason, values)
        is_sampled = isinstance(result, Tested)
        return Agreement(Correspondence.SAME, "", {}, tuple(result.conditions), is_sampled)

    def _known(self, about: Term) -> tuple[Given, ...]:
        known = self.assumptions
        names = {part.data for part in about.walk() if part.op is Op.SYMBOL}
        bounds = [each for each in known.inequalities if names & {s.data for s in each.symbols}]
        names |= {symbol.data for each in bounds for symbol in each.symbols}
        relevant = replace(
            known,
            traits={k: v for k, v in known.traits.items() if getattr(k, "data", k) in names},
            inequalities=tuple(bounds),
            laws={k: v for k, v in known.laws.items() if k.data in names},
            independent=frozenset(each for each in known.independent if each <= names),
        )
        return stated(relevant)

    def values(self, wanted: Term, value: Term) -> Agreement:
        """With ±, the two values may come in either order."""
        if wanted.shape != value.shape:
            shapes = [build.describe_shape(each.shape) for each in (value, wanted)]
            reason = "the note gives {} and the key gives {}".format(*shapes)
            is_sure = (wanted.shape is None) != (value.shape is None)
            return Agreement(Correspondence.DIFFERS, reason) if is_sure else undecided(reason)
        ours, theirs = list(branches(wanted)), list(branches(value))
        count = max(len(ours), len(theirs))
        ours, theirs = (ours * count)[:count], (theirs * count)[:count]
        return _any(
            _all(self.holds(build.relation("=", *pair)) for pair in zip(order, ours, strict=True))
            for order in (theirs, theirs[::-1])[:count]
        )

    def loosely(
        self, key: Statement, note: Statement, wanted: Term, value: Term, variables: Iterable[Term]
    ) -> Agreement:
        """Up to the constant that the key leaves open."""
        is_factor = key.sign == PROPORTIONAL
        if not _is_loose(key) or (_is_loose(note) and is_factor != (note.sign == PROPORTIONAL)):
            return undecided("it leaves open a constant that the key gives")
        wanted, value = (
            build.substitute(v, {UNNAMED_CONSTANT: build.ZERO}) for v in (wanted, value)
        )
        if (exact := self.values(wanted, value)).agrees:
            return exact
        left = key.left
        events = left.args[0].args if left and left.op is Op.PROBABILITY else variables
        varying = sorted({*events} & (wanted.symbols | value.symbols), key=repr)
        if not varying or wanted.shape or value.shape:
            return undecided("the key does not say what its constant is free of")
        gap = build.divide(value, wanted) if is_factor else build.subtract(value, wanted)
        wording = f"its {'ratio to' if is_factor else 'difference from'} the key has the slope {{}}"
        slopes = (build.derivative(gap, variable) for variable in varying)
        return _all(
            self.holds(build.relation("=", slope, build.filled(0, slope.shape)), wording=wording)
            for slope in slopes
        )

    def equations(
        self, sign: str, ours: Sequence[Term], their_sign: str, theirs: Sequence[Term]
    ) -> Agreement:
        if PROPORTIONAL in (sign, their_sign):
            return undecided("a proportion is compared only where it names its result")
        for own_sign, sides in ((their_sign, theirs), (TURNED[their_sign], theirs[::-1])):
            pairs = list(zip(ours, sides, strict=True))
            if own_sign == sign and (same := _all(self.values(*pair) for pair in pairs)).agrees:
                return same
        found = _all(self._each_way(_relation(sign, ours), _relation(their_sign, theirs)))
        return replace(found, kind=Correspondence.EQUIVALENT) if found.agrees else found

    def _each_way(self, key: Term, note: Term) -> Iterator[Agreement]:
        sides = "the left side is {} and the right side is {}"
        yield self.holds(note, key, wording=f"the key's row holds, but here {sides}")
        yield self.holds(key, note, wording=f"this row holds, but in the key's {sides}")


def _relation(sign: str, sides: Sequence[Term]) -> Term:
    """x = a ± b says that one of two factors is 0."""
    if sign == "=" and build.PLUS_MINUS in build.group(*sides).walk():
        return build.relation(sign, residual((sides[0], sides[1])), build.ZERO)
    return build.relation(sign, *sides)
