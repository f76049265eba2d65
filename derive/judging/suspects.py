"""A refuted reading, and the features that its own row gives it.

`features.toml` describes each feature, and `corroboration.py` adds those that the page gives.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import log10

from derive.judging.checks.obligations import Case
from derive.judging.checks.outcomes import Holds, Open, Refuted
from derive.judging.checks.suppositions import Suppositions
from derive.judging.model import shipped
from derive.judging.repairs import Neighbours, edits_a_name
from derive.judging.rivals import Rival, Rivals
from derive.maths.algebra import build
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.terms import Op, Term
from derive.maths.numeric.values import NoValue, real_parts
from derive.reading.candidates.guesses import guesses_in
from derive.reading.candidates.roles import Cue, Reading, Role
from derive.reading.evidence import Proposal, Topic
from derive.reading.facts.search import names
from derive.reading.facts.setting import Setting
from derive.reading.model import EditKind
from derive.text.results import Code

LONG_SIDE = 16
NEARLY = 0.012
LARGEST_EXPANDED, EXPANSION_WORK = 160, 2_000
_USUAL_GUESSES = Topic.CONSTANCY, Topic.KIND
_UPRIGHT = r"\text", r"\mbox", r"\mathrm"
SHOWN_BY_A_REPAIR = frozenset({"mended_tellingly", "mended_by_a_letter"})
_ROLES = {
    Role.CHAIN: "later_sign",
    Role.RESTATEMENT: "restatement",
    Role.CONSEQUENCE: "consequence",
    Role.ROOT: "consequence",
    Role.SOLUTIONS: "consequence",
    Role.BOUND: "inequality",
    Role.ORDER: "inequality",
    Role.QUOTATION: "quotation",
    Role.SUMMARY: "quotation",
    Role.SHAPES: "shapes",
    Role.IDENTITY: "first_sign",
    Role.CONSTRAINT: "first_sign",
}
_WORDS = {
    Proposal.DEFINITION: "says_let",
    Proposal.CONSTRAINT: "says_suppose",
    Proposal.NEW_CASE: "says_new_case",
    Proposal.SYSTEM: "in_a_system",
}


@dataclass(frozen=True, eq=False)
class Suspect:
    """One that `is_direct` needs no weighing to be taken up: the page presents the row as a step,
    and a telling repair mends it or no gap is left. `special_case` looks for what would clear it.
    """

    reading: Reading
    failure: Refuted
    features: Mapping[str, float]
    rivals: tuple[Rival, ...]
    is_direct: bool
    special_case: Callable[[Refuted], Rival | None]

    def with_rival(self, rival: Rival) -> Suspect:
        features = {**self.features, rival.feature: 1.0}
        return replace(self, features=features, rivals=(rival, *self.rivals))

    @property
    def is_a_false_law(self) -> bool:
        """Whether it fails as an identity, with nothing of the page put in."""
        return self.reading.role is Role.IDENTITY and not self.failure.facts

    @property
    def undecided(self) -> Open:
        """What to say of the row if it is not reported."""
        failure = self.failure
        if self.rivals and (self.is_direct or not failure.gaps):
            return self.rivals[0].as_open(failure)
        message = f"it is either a new statement or a slip, since {failure.message}"
        if "may_be_stated" not in self.features:
            message = f"as we read it {failure.message}, but that reading may not be the one meant"
        missing = failure.missing if failure.gaps else None
        return replace(missing or Open(Code.OUTSIDE_FACT, message), source=failure.source)


class Examiner:
    """`holds` confirms the link with other sides. `previous_held` says that the row before held."""

    def __init__(self, case: Case, previous_held: bool, holds: Callable[..., Holds | None]) -> None:
        self.case, self.previous_held = case, previous_held
        self.suppositions = Suppositions(case)
        self.rivals = Rivals(self.suppositions, holds)

    def suspect(
        self, reading: Reading, failure: Refuted, statements: Sequence[Reading] = ()
    ) -> Suspect:
        """`statements` are the readings of the row as a definition or constraint that stand."""
        features = self._of_role(reading, statements) | self._of_sides(failure)
        if failure.repair:
            neighbours = Neighbours(self.case, failure)
            failure = replace(failure, repair=neighbours.likeliest(failure.repair))
            features |= _of_repair(failure, neighbours, self.case)
        features |= dict.fromkeys(failure.gaps, True)
        is_shown = any(map(features.get, SHOWN_BY_A_REPAIR))
        is_unmarked = bool(statements) and not (reading.cues or is_shown)
        features["merely_no_identity"] = is_unmarked
        is_alone = "first_sign" in features and not features["uses_facts"]
        features["equation_to_solve"] = is_unmarked and is_alone
        rivals = list(self.rivals.suggested(failure, bool(features.get("holds_nowhere"))))
        features |= {rival.feature: True for rival in rivals}
        is_step = reading.presented and not any(each.cues for each in statements)
        is_plain = not failure.gaps and bool(reading.cues or not statements)
        is_direct = is_step and (is_plain or bool(features.get("mended_tellingly")))
        if is_direct or shipped().may_report(features):
            rivals[:0] = self.rivals.tried(failure)
            features |= {rival.feature: True for rival in rivals}
        found = {str(name): float(value) for name, value in features.items() if value}
        return Suspect(reading, failure, found, tuple(rivals), is_direct, self.rivals.special_case)

    def _of_role(self, reading: Reading, statements: Sequence[Reading]) -> dict[str, float]:
        chain, source = self.case.chain, reading.source
        posed = frozenset().union(*(each.cues for each in statements))
        words = (name for said, name in _WORDS.items() if chain.evidence.hints(said))
        return {
            _ROLES.get(reading.role, "special_claim"): True,
            **dict.fromkeys(reading.cues, True),
            **dict.fromkeys(words if self.case.opens else (), True),
            "posed": bool(posed - {Cue.SOLVED_NEXT}),
            "solved_next": Cue.SOLVED_NEXT in posed,
            "may_be_stated": bool(statements),
            "not_presented": not reading.presented,
            "displayed": chain.display,
            "heads_a_chain": self.case.opens and len(chain.links) > 1,
            "previous_held": self.previous_held,
            "source_defines": bool(source and source.defines),
            "source_is_far": bool(source and chain.sentence - source.chain.sentence > 1),
        }

    def _of_sides(self, failure: Refuted) -> dict[str, float]:
        link, whole = self.case.link, self.suppositions.whole
        terms = [side.term for side in (link.left, link.right) if side.term]
        facts = [fact for fact in failure.facts if not fact.always_true]
        guesses, unread = guesses_in(link, self.case.chain), self.case.chain.unread
        written = link.left.expanded + link.right.expanded
        return {
            "arithmetic": not whole.symbols and not failure.source,
            "two_numbers": all(_is_a_number(term) for term in terms),
            "uses_facts": bool(facts),
            "uses_a_value": any(fact.is_special_case for fact in facts),
            "no_value": failure.code is Code.UNDEFINED,
            "has_derivative": whole.has(Op.DERIVATIVE) and any(map(_is_implicit, whole.walk())),
            "guesses_a_meaning": any(guess.topic not in _USUAL_GUESSES for guess in guesses),
            "guess_in_doubt": any(g.is_withdrawn_by(phrase) for g in guesses for phrase in unread),
            "has_unknown_function": whole.has(Op.CALL),
            "has_chance": whole.has(Op.PROBABILITY, Op.EXPECTATION, Op.COVARIANCE),
            "has_arrays": any(symbol.shape for symbol in whole.symbols),
            "has_marks": any(mark in name for name in names(whole) for mark in "*'^"),
            "has_words": not link.converts and any(word in written for word in _UPRIGHT),
            "has_other_products": bool(whole.symbols)
            and any(sign in written for sign in (r"\times", r"\langle", r"\wedge", r"\circ")),
            **_of_values(failure),
            **_of_terms(failure, self.case.setting),
        }


def _of_repair(failure: Refuted, neighbours: Neighbours, case: Case) -> dict[str, float]:
    repair = failure.repair
    assert repair is not None
    restored, by_letter = neighbours.restored(repair), repair.kind is EditKind.LETTER
    (side, edit), link = repair.edits[0], case.link
    written, mended = side.term, edit.term()
    other = link.right if neighbours.edits_the_left(repair) else link.left
    source = failure.source and {failure.source.left, failure.source.right}
    is_copy = repair.copies or mended == other.term or source == {link.left.term, link.right.term}
    telling = repair.telling and not (by_letter or is_copy)
    return {
        "mended": True,
        "mended_tellingly": telling,
        "long_row_mended": not is_copy and written is not None and written.size >= LONG_SIDE,
        "mended_by_dropping": bool(written and mended and names(mended) < names(written)),
        "mended_by_a_letter": by_letter,
        "mended_by_a_sign": repair.kind is EditKind.SIGN,
        "mended_by_a_number": repair.kind is EditKind.NUMBER,
        "mended_by_reordering": repair.kind in (EditKind.ORDER, EditKind.TRANSPOSE),
        "mended_twice": sum(len(edit.replacements) for _, edit in repair.edits) > 1,
        "mended_into_a_copy": is_copy or (by_letter and not repair.telling),
        "mended_in_one_way": repair.unique,
        "mended_in_a_name": edits_a_name(repair),
        "mended_as_a_whole": neighbours.scales_the_side(repair),
        "mended_on_the_left": neighbours.edits_the_left(repair),
        "repair_restores": restored > 0,
        "repair_breaks": restored < 0,
    }


def _of_values(failure: Refuted) -> dict[str, float]:
    """Of two sides that are numbers."""
    if failure.point and failure.sides and failure.is_arithmetic:
        with suppress(NoValue, ValueError, ZeroDivisionError, OverflowError):
            (left,), (right,) = (real_parts(failure.point.value(side)) for side in failure.sides)
            tens = log10(float(right) / float(left))
            return {
                "nearly_equal": abs(10**tens - 1) < NEARLY and not float(left).is_integer(),
                "off_by_tens": abs(tens) > 1.5 and abs(tens - round(tens)) < NEARLY,
                "far_apart": abs(tens) > 1.5,
            }
    return {}


def _of_terms(failure: Refuted, setting: Setting) -> dict[str, float]:
    """A slip in multiplying out spoils a term or two, though no one edit may mend it."""
    whole = build.group(*(failure.sides or ()))
    if not whole.symbols or whole.size > LARGEST_EXPANDED or failure.allows_constant:
        return {}
    with suppress(Undefined, build.ShapeError, OverBudget):
        normalizer = Normalizer(setting.assumptions, Budget(EXPANSION_WORK))
        sides = [normalizer.simplify(side) for side in whole.args]
        left, right = ({*map(_without_coefficient, _summands(side))} for side in sides)
        as_written = set.intersection(*({*_summands(side)} for side in whole.args))
        common = (left & right) - {*map(_without_coefficient, as_written)}
        is_alike = len(common) > 1 and 3 * len(left & right) >= 2 * len(left | right)
        is_alike &= not {*_summands(sides[0])}.isdisjoint(_summands(sides[1]))
        gap = normalizer.simplify(build.subtract(*sides))
        return {
            "terms_agree": is_alike and not failure.repair,
            "holds_nowhere": bool(gap.number) and all(side.symbols for side in sides),
        }
    return {}


def _summands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op is Op.ADD else (term,)


def _without_coefficient(term: Term) -> Term:
    factors = term.args if term.op is Op.MULTIPLY else (term,)
    return build.group(*(each for each in factors if each.symbols))


def _is_a_number(term: Term) -> bool:
    return term.op is Op.NUMBER or (
        term.size == 3 and term.args[0] == build.MINUS_ONE and not term.symbols
    )


def _is_implicit(part: Term) -> bool:
    """Whether a derivative holds other letters than its variable, which may change with it."""
    return part.op is Op.DERIVATIVE and bool(part.args[0].symbols - part.args[1].symbols)
