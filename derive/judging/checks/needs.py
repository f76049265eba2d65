"""What a confirmation needs, held against what the page says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set

from derive.judging.checks.asking import difference
from derive.judging.checks.explanations import free_names
from derive.judging.checks.obligations import Case
from derive.judging.checks.outcomes import Holds, Open
from derive.maths.algebra import build
from derive.maths.algebra.indices import subscripts
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows import needs
from derive.reading.evidence import Proposal
from derive.reading.facts.rows import quantified
from derive.reading.facts.search import names
from derive.reading.model import Relation
from derive.text.results import Code

# A mass, a count or a step is not 0, though nobody says so. The condition is listed all the same.
SIZES = frozenset({"m", "M", "g", "n", "N", r"\hbar", r"\rho"})
_UNITS = build.symbol("i"), build.symbol("j")


def unmet_need(held: Holds, case: Case) -> Open | None:
    return next(_objections(held, case), None)


def _objections(held: Holds, case: Case) -> Iterator[Open]:
    known, budget, theorem = case.setting.assumptions, case.setting.budget, held.theorem
    assumed = (*held.needs, *held.result.assumed)
    divided = [needs.nonzero(term) for term in theorem.cancelled] if theorem else []
    if unit := _imaginary_that_matters(held, case):
        yield _open(f"it holds for a real {plain(unit)}, but not on every branch if that is √−1")
    values = _values_at_hand(case)
    for need in (*assumed, *divided, *needs.to_be_defined(case.terms)):
        at_values = build.substitute(need, values)
        is_in_doubt = need in assumed or at_values != need or need.args[0].op is Op.DETERMINANT
        if is_in_doubt and needs.is_denied(at_values, known, budget):
            yield _open(f"it needs {plain(need)}, which the page rules out")
    if part := needs.divergent_part(case.terms, known, budget):
        yield _open(f"it computes with {plain(part)}, which has no finite value")
    whole = build.group(*case.terms)
    free, general = free_names([whole], case.setting), _for_all(case)
    if whole.has(Op.SUM, Op.INTEGRAL, Op.LIMIT) and names(whole) <= general:
        closed = known.with_ends(whole)
        assumed += needs.to_converge(case.terms, closed, budget) if closed is not known else ()
    ranges = [(need, case.terms) for need in assumed]
    for need, terms in (*ranges, *((need, ()) for need in needs.of_odd_roots(case.terms))):
        is_general = names(need) & general or (need.symbols and names(need) <= free)
        if (
            is_general
            and need.symbols <= whole.symbols
            and needs.narrows(need, terms, known, budget)
        ):
            yield _open(f"it needs {plain(need)}, but is stated for more; narrow the range")
    if lacking := _lacks_a_value(case, assumed, general):
        yield _open(f"it needs {plain(lacking)}, but is stated for more; narrow the range")
    for need in divided:
        if build.substitute(need, values).symbols and not _is_a_size(need.args[0], case):
            yield _open(f"it follows only if {plain(need)}; say so, or keep that case")


def _lacks_a_value(case: Case, assumed: Sequence[Term], general: Set[str]) -> Term | None:
    """What one side needs, and the stated "for all" takes in points where only the other has it."""
    known, budget = case.setting.assumptions, case.setting.budget
    for own, other in (case.terms, case.terms[::-1]) if general else ():
        for need in (*needs.to_be_defined([own]), *assumed):
            is_general = bool(need.symbols) and names(need) <= general
            if is_general and other.symbols and needs.narrows(need, [other], known, budget):
                return need
    return None


def _imaginary_that_matters(held: Holds, case: Case) -> Term | None:
    """An i of which nothing is said, and that a root or logarithm cannot take for a real number."""
    whole, known = build.group(*case.terms), case.setting.assumptions
    if held.code is not Code.IDENTITY or held.facts or case.link.relation is not Relation.EQUAL:
        return None
    for unit in _UNITS:
        if unit in whole.symbols - subscripts(whole) and not known.stated(unit):
            sides = build.substitute(whole, {unit: build.IMAGINARY})
            if any(unit in p.symbols for p in whole.walk() if p.data == "exp") and difference(
                sides.args[0], sides.args[1], case.setting
            ):
                return unit
    return None


def _open(message: str) -> Open:
    return Open(Code.UNSTATED_CONDITION, message)


def _for_all(case: Case) -> frozenset[str]:
    """The names that its sentence says "for all" of, before the row or after it."""
    after, words = case.following, case.chain.lead_in
    if after and after.block == case.chain.block and after.evidence.hints(Proposal.QUALIFIER):
        words += f" for all ${after.links[0].left.latex}$"  # a range set beside the row
    elif after and after.sentence == case.chain.sentence and not after.display:
        words += f" {after.lead_in}${after.links[0].left.latex}$"
    return names(build.group(*quantified(words, build.group(*case.terms))))


def _values_at_hand(case: Case) -> dict[Term, Term]:
    """Those that the row's own sentence gives before it, or that the one before supposes."""
    return {
        fact.left: fact.right
        for fact in reversed(case.setting.facts)
        if fact.left.op in (Op.SYMBOL, Op.DETERMINANT) and fact.left.shape == fact.right.shape
        if fact.chain and fact.chain is not case.chain and fact not in case.setting.pending
        if fact.is_supposed or (fact.is_special_case and not fact.chain.display)
        if case.chain.sentence - fact.chain.sentence <= fact.is_supposed and not fact.backwards
    }


def _is_a_size(factor: Term, case: Case) -> bool:
    if factor.op is not Op.SYMBOL or free_names([factor], case.setting):
        return False
    is_alone = build.ZERO in case.terms and names(build.group(*case.terms)) <= SIZES
    return not is_alone and (factor.data in SIZES or factor.data.startswith(r"\Delta"))
