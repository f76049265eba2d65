"""The rule behind a few written terms. A guess counts only if it gives each of them back."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget, OverBudget
from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.shorthand import minus, plus, times
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import drafts

COUNTER = build.symbol("#i")
WORK = 2_000
LARGEST_WRITTEN_INDEX = 6
FEWEST_WITHOUT_AN_END = 3
_SCALAR_OPS = frozenset(
    {Op.NUMBER, Op.CONSTANT, Op.SYMBOL, Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.CALL}
)


def generalise(first: Term, last: Term, ends: set[tuple[Term, Term]]) -> Term:
    """What two terms share, with the counter where they differ. `ends` collects the differences."""
    if first == last:
        return first
    if not _is_alike(first, last):
        ends.add((first, last))
        return COUNTER
    args = (generalise(a, b, ends) for a, b in zip(first.args, last.args, strict=True))
    return Term(first.op, tuple(args), first.data)


def _is_alike(first: Term, last: Term) -> bool:
    heads = (first.op, first.data, len(first.args)), (last.op, last.data, len(last.args))
    return bool(first.args) and heads[0] == heads[1]


def _is_scalar(part: Term) -> bool:
    """A draft may name a function of whole arrays, which the algebra does not have."""
    return part.data in FUNCTIONS if part.op is Op.FUNCTION else part.op in _SCALAR_OPS


@lru_cache(maxsize=1024)  # each edit of a row drafts its ellipses again
def _simplified(term: Term) -> Term | None:
    if not all(map(_is_scalar, term.walk())) or drafts.ELLIPSIS in term.symbols:
        return None
    try:
        return Normalizer(Assumptions(), Budget(WORK)).simplify(term)
    except (OverBudget, Undefined):
        return None


def _gives(pattern: Term, index: int, term: Term) -> bool:
    instance = drafts.replaced(pattern, COUNTER, build.number(index))
    if (members := _members(instance)) and (written := _members(term)) and members != written:
        return False
    return _simplified(build.subtract(instance, term)) == build.ZERO


def _members(term: Term) -> set[Term]:
    """The symbols that have subscripts, unless one of those has yet to be worked out."""
    found = {symbol for symbol in term.symbols if symbol.args}
    return set() if any(index.args for symbol in found for index in symbol.args) else found


def _run(pattern: Term, last: int, terms: Sequence[Term]) -> int:
    """How many of the terms, from the end, are the pattern counting down from `last`."""
    count = 0
    while count < len(terms) and _gives(pattern, last - count, terms[-1 - count]):
        count += 1
    return count


def instances(pattern: Term, terms: Sequence[Term]) -> tuple[int, int] | None:
    """How many of the last terms follow the pattern, and the index of the first of them."""
    indexed = any(COUNTER in symbol.symbols - {symbol} for symbol in pattern.symbols)
    for last in range(LARGEST_WRITTEN_INDEX + 1):
        count = min(_run(pattern, last, terms), last + 1)
        if count >= 2 - indexed:
            return count, last - count + 1
    return None


def arithmetic(before: Sequence[Term], after: Sequence[Term]) -> tuple[int, Term, Term, int] | None:
    """Terms a fixed number apart: how many are taken before, the pattern, its last index, and how
    many are taken after.
    """
    gaps = [_gap(*pair) for pair in pairwise(before)][::-1], [_gap(*p) for p in pairwise(after)]
    step = next((side[0] for side in gaps if side and side[0]), None)
    if not before or step is None:
        return None
    taken, given = (1 + _leading(side, step) for side in gaps)
    first, last = before[-taken], after[given - 1]
    steps = _simplified(build.divide(build.subtract(last, first), step))
    if steps is None or not all(part.op is not Op.DIVIDE for part in steps.walk()):
        return None
    whole = all(p.data.denominator == 1 for p in steps.walk() if p.op is Op.NUMBER)
    counts = whole and (steps.number is None or steps.number > 0)
    return (taken, plus(first, times(step, COUNTER)), steps, given) if counts else None


def _gap(first: Term, second: Term) -> Term | None:
    gap = _simplified(build.subtract(second, first))
    return gap if gap is not None and gap.number else None


def _leading(gaps: Sequence[Term | None], step: Term) -> int:
    return next((at for at, gap in enumerate(gaps) if gap != step), len(gaps))


def continued(terms: Sequence[Term]) -> tuple[int, Term] | None:
    """`x - x^3/3! + x^5/5! - ...`: how many of the last terms follow one rule, and that from 0."""
    if len(terms) < FEWEST_WITHOUT_AN_END:
        return None
    (first, first_sign), (second, second_sign) = map(_unsigned, terms[-2:])
    size = _extrapolated(first, second)
    ratio = _simplified(build.divide(terms[-1], terms[-2]))
    turns = build.power(build.number(first_sign * second_sign), COUNTER)
    guesses = (
        [times(first_sign, turns, size) if first_sign != second_sign else times(first_sign, size)]
        if size
        else []
    )
    guesses += [times(terms[-2], build.power(ratio, COUNTER))] if ratio else []
    for guess in guesses:
        if (count := _run(guess, 1, terms)) >= FEWEST_WITHOUT_AN_END:
            return count, drafts.replaced(guess, COUNTER, minus(COUNTER, count - 2))
    return None


def _unsigned(term: Term) -> tuple[Term, int]:
    negated = term.op is Op.MULTIPLY and term.args[0] == build.MINUS_ONE
    return (drafts.times(*term.args[1:]), -1) if negated else (term, 1)


def _extrapolated(first: Term, second: Term) -> Term | None:
    """Each number that changes goes on in equal steps."""
    if first == second:
        return first
    if first.op is second.op is Op.NUMBER:
        return plus(times(second.data - first.data, COUNTER), first)
    pairs = zip(first.args, second.args, strict=True) if _is_alike(first, second) else ()
    args = [part for pair in pairs if (part := _extrapolated(*pair))]
    return (
        Term(first.op, tuple(args), first.data) if args and len(args) == len(first.args) else None
    )
