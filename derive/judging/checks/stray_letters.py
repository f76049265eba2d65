"""A step that fails over one letter, which it has once and which nothing round it speaks of."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from derive.judging.checks.attempts import Attempts
from derive.judging.checks.explanations import leans_on_elsewhere
from derive.judging.checks.obligations import Case
from derive.judging.checks.outcomes import Holds, Refuted
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.numeric.compare import Agreement
from derive.reading.facts.search import Variant, name_of, names
from derive.reading.model import EditKind, Relation, Side
from derive.reading.notation.spelling import letter_in
from derive.reading.repair.repair import Repair
from derive.reading.repair.search import edited
from derive.text.results import Code

MOST_STRAY_LETTERS = 2
MOST_TRIED = 24
SEARCH_WORK = 8_000
# A shorter step is mended by some letter whatever it says.
SMALLEST_STEP = 12


def _times_in(term: Term, name: str) -> int:
    own = term.op is Op.SYMBOL and name_of(term) == name
    return own + sum(_times_in(part, name) for part in term.args)


def wrong_letter(case: Case, holds: Callable[[Side, Side], Holds | None]) -> Refuted | None:
    """The step is proved once that letter is another, or is left out."""
    link, setting, (left, right) = case.link, case.setting, case.terms
    if link.relation is not Relation.EQUAL or leans_on_elsewhere(setting):
        return None
    as_is = Variant(left, right)
    lopsided = frozenset().union(*as_is.unshared)
    if not 0 < len(lopsided) <= MOST_STRAY_LETTERS or left.size + right.size < SMALLEST_STEP:
        return None
    spoken_of = names(build.group(*(fact.left for fact in setting.facts)))
    for at in (1, 0) if link.left.span.line == link.span.line else (1,):
        side = (link.left, link.right)[at]
        strays = {
            name
            for name in as_is.unshared[at] - spoken_of
            if _times_in(case.terms[at], name) == 1 and not _is_in_the_prose(name, case)
        }
        edits = edited(side, {EditKind.LETTER}, setting.budget) if strays else iter(())
        useful = (each for each in edits if strays - names(each[1]))
        for edit, term in islice(setting.budget.within(SEARCH_WORK, useful), MOST_TRIED):
            edited_side = replace(side, term=term)
            sides = (link.left, edited_side) if at else (edited_side, link.right)
            mended = Variant(*((left, term) if at else (term, right)))
            if mended.left == mended.right or any(mended.unshared):
                continue
            agrees = (each.agreement is Agreement.EQUAL for each in Attempts(setting).under(mended))
            if any(agrees) and holds(*sides):
                message = "the two sides are not equal"
                return Refuted(Code.NOT_EQUAL, message, repair=Repair(((side, edit),)))
    return None


def _is_in_the_prose(name: str, case: Case) -> bool:
    formulas = case.chain.lead_in.split("$")[1::2]
    letter = re.compile(rf"(?<![a-zA-Z_\\]){re.escape(letter_in(name))}(?![a-zA-Z])")
    return any(map(letter.search, formulas))
