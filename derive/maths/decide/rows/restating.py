"""What is known round a row, restated as the hypotheses of an explicit claim."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait, may_bear_on
from derive.maths.algebra.cancelling import letters_in
from derive.maths.algebra.terms import Term
from derive.maths.decide.claim import Claim, ForAll, Has, stated
from derive.maths.numeric.needs import Survey, kind


def may_be_none(count: Term, known: Assumptions) -> bool:
    """Whether its range is said to begin at 0."""
    return Trait.NONNEGATIVE in known.stated(count) and not known.holds(count, Trait.NONZERO)


def claim_under(goal: Term, known: Assumptions, equations: Sequence[Term | ForAll] = ()) -> Claim:
    """With what is known of its letters. A count or index starts at 1, unless 0 is allowed."""
    whole = build.group(goal, *(e.relation if isinstance(e, ForAll) else e for e in equations))
    survey = Survey([whole], known)
    letters = set(letters_in(build.group(whole, *survey.inequalities)))
    laws = {subject: law for subject, law in known.laws.items() if subject.data in letters}
    letters.update(*map(letters_in, laws.values()))
    near = Assumptions(
        {
            subject: own
            for subject, own in known.traits.items()
            if (subject if isinstance(subject, str) else subject.data) in letters
        },
        tuple(each for each in survey.inequalities if may_bear_on(each, whole.symbols)),
        laws,
        frozenset(names for names in known.independent if names <= letters),
        frozenset(pair for pair in known.dependences if pair[0] in letters),
    )
    counts = (symbol for symbol in sorted(whole.symbols, key=repr) if kind(symbol) in survey.roles)
    counted = (
        Has(each, trait)
        for each in counts
        for trait in (Trait.INTEGER, Trait.POSITIVE)
        if trait is Trait.INTEGER or not may_be_none(each, known)
    )
    return Claim(goal, (*stated(near), *counted, *equations))
