"""A formula that a note only quotes, set against the one that we derive."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.algebra import build
from derive.algebra.assumptions import Assumptions
from derive.algebra.budget import Budget, OverBudget
from derive.algebra.printing import Style, latex
from derive.algebra.terms import Term
from derive.checks.counterexamples import agreement, counterexample_to_equal
from derive.checks.outcomes import Holds, Outcome, Refuted
from derive.claims import Chain, Edit, Link
from derive.evidence import Proposal
from derive.kernel.inference import prove_equal, prove_free_of
from derive.numeric.compare import Agreement
from derive.numeric.point import Point
from derive.numeric.sampling import points
from derive.numeric.values import NoValue
from derive.repair.repair import Repair
from derive.repair.search import EVERY_KIND, edited
from derive.results import Code

_TRIAL_POINTS = 6


@dataclass(frozen=True)
class Reference:
    """Our result in the note's letters, under one reading of them.

    `whole` turns the link's right side into the formula that it is, or is a part of. That formula
    is right if it equals one of `forms`. `variants` are legitimate too, but say something else.
    Each of `excuses` gives two terms that are equal if the formula is legitimate in some other
    way. A density names its `variable`, since a wrong normaliser is wrong however it came about.
    """

    name: str
    whole: Callable[[Term], Term]
    assumptions: Assumptions
    forms: Sequence[Term]
    variants: Sequence[Term] = ()
    excuses: Sequence[Callable[[Term], tuple[Term, Term]]] = ()
    variable: Term | None = None
    conditions: tuple[str, ...] = ()


@dataclass(frozen=True)
class KnownResult:
    """A link that seems to quote a result. It can be found wrong only if the page `names` it."""

    link: Link
    names: bool
    references: Callable[[], Sequence[Reference]]


def compare_known(chain: Chain, results: Sequence[KnownResult]) -> Outcome | None:
    """The verdict on the first link of a chain, where the comparison is certain."""
    link = chain.links[0]
    for result in results:
        if result.link is link and link.right.term is not None:
            with suppress(NoValue, OverBudget, build.ShapeError):
                references = result.references()
                held = _confirmed(link.right.term, references)
                if held or not result.names or chain.evidence.hints(Proposal.CONDITION):
                    return held
                return _refuted(link, link.right.term, references)
    return None


def _trial_points(terms: Iterable[Term], reference: Reference) -> list[Point]:
    return list(points(terms, reference.assumptions, Budget(), _TRIAL_POINTS))


def _may_be_equal(left: Term, right: Term, trials: Iterable[Point]) -> bool:
    return all(agreement(point, left, right) is not Agreement.DIFFERENT for point in trials)


def _confirmed(stated: Term, references: Sequence[Reference]) -> Holds | None:
    for reference in references:
        formula = reference.whole(stated)
        trials = _trial_points([formula, *reference.forms], reference)
        for form in reference.forms:
            if _may_be_equal(formula, form, trials) and (
                proof := prove_equal(formula, form, reference.assumptions)
            ):
                message = f"it agrees with our derivation of {reference.name}"
                known = reference.conditions
                return Holds(Code.KNOWN_RESULT, message, theorem=proof, conditions=known)
    return None


def _is_legitimate(stated: Term, reference: Reference) -> bool:
    formula = reference.whole(stated)
    pairs = [(formula, other) for other in (*reference.forms, *reference.variants)]
    pairs += [excuse(formula) for excuse in reference.excuses]
    trials = _trial_points([side for pair in pairs for side in pair], reference)
    return any(_may_be_equal(*pair, trials) for pair in pairs)


def _repairs(link: Link, reference: Reference) -> Iterator[tuple[int, Edit, Term]]:
    """Each edit that is proved to give a form or variant, with the place and term of that."""
    targets = [*reference.forms, *reference.variants]
    trials = _trial_points(targets, reference)[-1:]
    for edit, term in edited(link.right, EVERY_KIND, Budget()) if trials else ():
        with suppress(NoValue, build.ShapeError):
            formula = reference.whole(term)
            trials[0].value(formula)
            for place, target in enumerate(targets):
                if agreement(trials[0], formula, target) is Agreement.EQUAL and prove_equal(
                    formula, target, reference.assumptions
                ):
                    yield place, edit, target
                    break


def _refuted(link: Link, stated: Term, references: Sequence[Reference]) -> Refuted | None:
    if any(_is_legitimate(stated, reference) for reference in references):
        return None
    repairs = [(*repair, each) for each in references for repair in _repairs(link, each)]
    if repairs:
        _, edit, target, reference = min(repairs, key=lambda each: (each[0], len(each[1].latex())))
        failure = _wrong(link, stated, target, reference)
        mend = Repair(((link.right, edit),), unique=len({repair[2] for repair in repairs}) == 1)
        return failure and replace(failure, repair=mend)
    for reference in references:
        if reference.variable is not None and build.PI in stated.walk():
            target = reference.forms[0]
            ratio = build.divide(reference.whole(stated), target)
            if prove_free_of(ratio, [reference.variable], reference.assumptions):
                fault = "its normalising constant is wrong, so it does not integrate to 1"
                failure = _wrong(link, stated, target, reference)
                fix = f"{link.left.latex} = {_fix(target, link)}"
                return failure and replace(failure, message=f"{failure.message}: {fault}", fix=fix)
    return None


def _fix(target: Term, link: Link) -> str:
    bold = any(font in link.right.expanded for font in (r"\mathbf", r"\boldsymbol", r"\bm"))
    return latex(target, Style(bold=bold))


def _wrong(link: Link, stated: Term, target: Term, reference: Reference) -> Refuted | None:
    example = counterexample_to_equal(target, reference.whole(stated), reference.assumptions)
    if example is None:
        return None
    return Refuted(
        *(Code.WRONG_FORMULA, f"it is not {reference.name}", ()),
        replace(example, summary=f"with the derived formula on the left, {example.summary}"),
        conditions=reference.conditions,
        fault=link.right.span,
    )
