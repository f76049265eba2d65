"""Measurements of a mismatch: what the sides mention, and where another fact could come in."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from derive.judging.checks.attempts import Attempt
from derive.judging.checks.outcomes import Gap, Open
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.normal import Undefined
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows.counterexamples import OPAQUE, agreement, is_certifiable
from derive.maths.numeric.compare import Agreement
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import is_name, is_quantity
from derive.reading.facts.search import Variant, name_of, names
from derive.reading.facts.setting import Setting
from derive.reading.model import EditKind
from derive.reading.notation.spelling import BOLD
from derive.reading.repair.search import ARITHMETIC, EVERY_KIND
from derive.text.results import Code

_RANGES = frozenset({Trait.REAL, Trait.NEGATIVE, Trait.PROBABILITY})
_DECORATION = re.compile(r"\\(?:bar|hat|tilde)\{(.*)\}_?|_\{.\}$")
LONGEST_QUOTE = 30


def free_names(terms: Iterable[Term], setting: Setting) -> frozenset[str]:
    """The names that the page lets take any value."""
    return frozenset(
        name_of(symbol)
        for symbol in build.group(*terms).symbols
        if name_of(symbol) in setting.free or Trait.REAL in setting.assumptions.stated(symbol)
    )


def is_declared(variant: Variant, setting: Setting) -> bool:
    """Whether the page gives the range of every symbol, so that a failure anywhere in it counts."""
    whole = build.group(variant.left, variant.right)
    ranged = {name_of(s) for s in whole.symbols if setting.assumptions.stated(s) & _RANGES}
    return names(whole) <= ranged | free_names([whole], setting)


def leans_on_elsewhere(setting: Setting) -> bool:
    return setting.cites_elsewhere or setting.evidence.hints(Proposal.CITATION)


def gaps_in(variant: Variant, setting: Setting) -> frozenset[Gap]:
    """The ways in which something off the page, or on it but unread, could make the sides agree."""
    whole = build.group(variant.left, variant.right)
    direct = all(is_quantity(fact.left) and not fact.backwards for fact in variant.facts)
    found = {
        Gap.INDIRECT_FACT: not direct,
        Gap.UNKNOWN_FUNCTION: _has_opaque_gap(variant, setting),
        Gap.WEIGHTS: _may_total_one(whole, setting),
    }
    return gaps_in_letters(variant, setting) | {gap for gap in found if found[gap]}


def gaps_in_letters(variant: Variant, setting: Setting) -> frozenset[Gap]:
    """None if both sides speak of the same symbols, and nothing else ties those together."""
    whole = build.group(variant.left, variant.right)
    present, free = names(whole), free_names([whole], setting)
    tied = (
        names(build.group(fact.left, fact.right)) <= present
        for fact in setting.facts
        if not (is_name(fact.left) or fact.always_true or fact.refuted or fact in variant.facts)
    )
    found = {
        Gap.CITES_ELSEWHERE: leans_on_elsewhere(setting),
        Gap.DROPS: variant.unshared[0] - free,
        Gap.BRINGS_IN: variant.unshared[1] - free,
        Gap.UNREAD_STATEMENT: not setting.constrained.isdisjoint(present),
        Gap.UNUSED_EQUATION: any(tied),
        Gap.UNCHECKED_FACT: not all(fact.sound for fact in variant.facts),
        Gap.RELATED_LETTERS: _has_its_entries(whole) or _has_relatives(present - free),
    }
    return frozenset(gap for gap in found if found[gap])


def _has_opaque_gap(variant: Variant, setting: Setting) -> bool:
    """An unknown function that both sides add in the same way cannot explain their difference."""
    left, right = (
        Counter(s.args if s.op is Op.ADD else [s]) for s in (variant.left, variant.right)
    )
    whole = build.group(*(left - right), *(right - left))
    if not whole.has(*OPAQUE, Op.CASES):
        return False
    if whole.has(*set(OPAQUE) - {Op.CALL, Op.PROBABILITY}, Op.CASES):
        return True
    with suppress(Undefined, build.ShapeError):
        return setting.normalizer.simplify(build.subtract(variant.left, variant.right)).has(*OPAQUE)
    return True


def has_estimates(variant: Variant, setting: Setting) -> bool:
    """An undefined θ̂ solves some equation that the page does not show."""
    whole = build.group(variant.left, variant.right)
    return any("\\hat" in name for name in names(whole) - free_names([whole], setting))


def idle_names(attempt: Attempt) -> frozenset[str]:
    """Those that only the left side has, but that cancel there: they have not vanished."""
    left, gone = attempt.ready.left, attempt.ready.unshared[0]
    idle = set(gone if attempt.point else ())
    for symbol in left.symbols:
        if attempt.point and name_of(symbol) in idle:
            moved = build.substitute(left, {symbol: build.multiply(build.HALF, symbol)})
            if moved == left or agreement(attempt.point, left, moved) is not Agreement.EQUAL:
                idle.discard(name_of(symbol))
    return frozenset(idle)


def _may_total_one(term: Term, setting: Setting) -> bool:
    """Weights are summed, or a sum stands beside one of its terms or the size of its set."""
    sums = [part for part in term.walk() if part.op is Op.SUM] if term.has(Op.SUM) else []
    summed = {s for each in sums for s in each.args[0].symbols if each.args[1] in s.args}
    singled_out = {s.data for s in term.symbols - summed if s.args}
    holds = setting.assumptions.holds
    counted = {part.args[0] for part in term.walk() if part.data == "abs"} if sums else set()
    return any(each.args[-1] in counted for each in sums if len(each.args) == 3) or any(
        s.data in singled_out or holds(s, Trait.PROBABILITY) for s in summed
    )


def _has_relatives(present: frozenset[str]) -> bool:
    """A reader takes n to be the total of the nᵢ, and x̄ or x̂ to come from the xᵢ."""
    families = {name.removesuffix("_") for name in present if name.endswith("_")}
    plain_letters = {_DECORATION.sub(r"\1", name) for name in present}
    inverted = {name.partition("^")[0] for name in present if name.endswith(("+}", "dagger}"))}
    return bool(families & plain_letters or inverted & present)


def _has_its_entries(term: Term) -> bool:
    """A vector stands beside scalars of its letter, which a reader takes for its entries."""
    arrays = {(s.data.removeprefix(BOLD), len(s.args)) for s in term.symbols if s.shape}
    scalars = (symbol for symbol in term.symbols if not symbol.shape)
    return any((s.data, len(s.args) - more) in arrays for s in scalars for more in (1, 2))


def remoteness(variant: Variant) -> tuple[int, bool, bool]:
    """Smallest for the variant in which a mismatch says the most."""
    whole = build.group(variant.left, variant.right)
    return variant.distance, not is_certifiable(whole), _has_relatives(names(whole))


def is_close(variant: Variant, setting: Setting) -> bool:
    """Whether the sides mention about the same, once what was substituted has cancelled."""
    if variant.distance > 1 and variant.facts and not variant.unshared[1]:
        variant = variant.then(setting.normalizer.simplify)
    # Terms that were added and taken away again bring in letters that ought to cancel.
    return variant.distance <= 1 or (
        variant.distance == len(variant.unshared[1]) and not variant.facts and variant.distance <= 2
    )


def free_symbols(term: Term, setting: Setting) -> frozenset[Term]:
    free = free_names([term], setting)
    return frozenset(symbol for symbol in term.symbols if name_of(symbol) in free)


def is_comparable(variant: Variant) -> bool:
    """Integrals have stand-in values, which say something only over the same ranges."""

    def ranges(term: Term) -> set[tuple[object, ...]]:
        parts = term.walk() if term.has(Op.INTEGRAL, Op.LIMIT) else ()
        return {(part.op, *part.args[2:]) for part in parts if part.op in (Op.INTEGRAL, Op.LIMIT)}

    return not all(variant.unshared) and ranges(variant.left) == ranges(variant.right)


def telling_edits(terms: Sequence[Term], setting: Setting) -> frozenset[EditKind]:
    """The edits whose success shows a slip. Swapping indices shows none if the laws are alike."""
    random = build.group(*terms).has(Op.EXPECTATION, Op.COVARIANCE)
    return ARITHMETIC if random or leans_on_elsewhere(setting) else EVERY_KIND


def _listed(letters: Iterable[str]) -> str:
    return ", ".join(
        plain(build.symbol(name))
        for name in sorted({letter.removesuffix("_") for letter in letters})
    )


def changed_letters(variant: Variant, setting: Setting) -> str | None:
    """The letters that come or go, and whether the page lacks an equation for them."""
    gone, new = variant.unshared
    changes = [f"brings in {_listed(new)}"] * bool(new) + [f"drops {_listed(gone)}"] * bool(gone)
    if not changes:
        return None
    letters, change = {name.removesuffix("_") for name in gone | new}, " and ".join(changes)
    stated = [fact for fact in setting.facts if not fact.always_true and fact.letters & letters]
    if unstated := letters.difference(*(fact.letters for fact in stated)):
        which = _listed(unstated)
        return f"it {change}, and no equation in scope has {which}; give one, or a value"
    line = stated[0].span.line
    return f"it {change}, which line {line} does not explain as it stands; add the steps between"


def unexplained(variant: Variant, setting: Setting) -> Open:
    """Why the step is left unchecked, and what would help."""
    whole = build.group(variant.left, variant.right)
    if changed := changed_letters(variant, setting):
        return Open(Code.OUTSIDE_FACT, changed)
    if whole.has(Op.INTEGRAL, Op.LIMIT):
        return Open(
            Code.UNSUPPORTED, "an integral or limit could not be worked out; try a smaller step"
        )
    if part := next((part for part in whole.walk() if part.op in OPAQUE), None):
        which = plain(part) if part.size < LONGEST_QUOTE else "a function"
        return Open(Code.OUTSIDE_FACT, f"it needs a property of {which}; state that as an equation")
    if not (letters := names(whole)):
        return Open(Code.UNSUPPORTED, "its sides could not be compared as numbers")
    ties = (f for f in setting.facts if not f.always_true and f not in variant.facts)
    if tie := next((f for f in ties if names(build.group(f.left, f.right)) <= letters), None):
        reason = f"line {tie.span.line} ties their letters, but could not be applied"
        return Open(Code.OUTSIDE_FACT, f"the sides differ: {reason}; add the steps between")
    message = f"the sides differ unless there is a condition on {_listed(letters)}; state it"
    return Open(Code.OUTSIDE_FACT, message)


def gap(left: Term, right: Term, setting: Setting) -> str | None:
    """How the right side differs from the left, if that is short to say."""
    with suppress(Undefined, build.ShapeError):
        if left.shape is None and right.shape is None and not setting.normalizer.is_zero(left):
            ratio = setting.normalizer.simplify(build.divide(right, left))
            if ratio.number is not None:
                return f"the right side is {plain(ratio)} times the left"
        difference = setting.normalizer.simplify(build.subtract(right, left))
        if difference.size < LONGEST_QUOTE:
            return f"right minus left is {plain(difference)}"
    return None
