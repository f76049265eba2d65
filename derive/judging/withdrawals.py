"""A confirmation may rest on a guess only while nothing in scope speaks against it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.candidates.guesses import Guess, guesses_in
from derive.reading.evidence import Topic
from derive.reading.facts.fact import can_define
from derive.reading.facts.reach import is_left_behind
from derive.reading.model import Chain, Link, Page, Relation
from derive.reading.notation import conventions
from derive.reading.notation.spelling import letter_in
from derive.reading.prose import lexicon
from derive.reading.symbols.randomness import plain_name
from derive.text.results import Code, Step, Verdict
from derive.text.source import Span

NEARBY = 4  # sentences
MOST_BETWEEN = 60  # chains
_CONFIRMED = (Verdict.PROVED, Verdict.TESTED)
_USUAL_CURVE = "y", "x"
_DENIALS = (Relation.UNEQUAL, Relation.LESS, Relation.GREATER)


@dataclass(frozen=True)
class _Objection:
    guess: str
    reason: str
    comment: str = "verify"


def with_guesses_weighed(page: Page, steps: Sequence[Step]) -> list[Step]:
    """Each confirmed step names its guesses, or is unchecked if the page speaks against one."""
    by_span = {step.span: step for step in steps}
    places = {link.span: (at, link) for at, chain in enumerate(page.chains) for link in chain.links}

    def weighed(step: Step) -> Step:
        if step.verdict not in _CONFIRMED or step.span not in places:
            return step
        at, link = places[step.span]
        guesses = guesses_in(link, page.chains[at])
        if step.code is Code.FOLLOWS:
            guesses.append(Guess(Topic.ARITHMETIC, "the arithmetic is that of real numbers"))
        stated = [places[span][0] for span in step.uses if span in places]
        objections = (
            *_unread(guesses, page.chains[at]),
            *_tied(guesses, page, at, stated),
            *(() if link.cited else _other_cases(page, at, stated, by_span)),
        )
        if not objections:
            held = (guess.statement for guess in guesses if guess.topic is Topic.CONSTANCY)
            return replace(step, conditions=tuple(dict.fromkeys((*step.conditions, *held))))
        first = objections[0]
        message = f"it holds if {first.guess}, but {first.reason}"
        unchecked = Step(step.span, Verdict.UNCHECKED, Code.UNSTATED_CONDITION, message, step.latex)
        return replace(unchecked, comment=first.comment)

    return [weighed(step) for step in steps]


def _unread(guesses: Sequence[Guess], chain: Chain) -> Iterator[_Objection]:
    for phrase in chain.unread:
        withdrawn = [guess for guess in guesses if guess.is_withdrawn_by(phrase)]
        if withdrawn:
            quoted = f" (“{phrase.words.replace('@', '…')}”)" * bool(phrase.words)
            reason = f"line {phrase.span.line} says something that was not read{quoted}"
            yield _Objection(withdrawn[0].statement, reason)


def _tied(
    guesses: Sequence[Guess], page: Page, at: int, stated: Sequence[int]
) -> Iterator[_Objection]:
    """An equation in a letter and the variable makes the one a function of the other."""
    chain = page.chains[at]
    for guess in guesses:
        if not guess.variable or letter_in(guess.name) in conventions.CONSTANT_LETTERS:
            continue
        if (guess.name, guess.variable) == _USUAL_CURVE:
            yield _Objection(guess.statement, "under d/dx a y is usually a function of x")
        for before in range(at - 1, max(at - MOST_BETWEEN, -1), -1):
            other = page.chains[before]
            if chain.sentence - other.sentence > NEARBY or is_left_behind(other, chain):
                break
            if before not in stated and _ties(other.links[0], guess):
                yield _Objection(guess.statement, f"line {other.links[0].span.line} ties the two")


def _ties(link: Link, guess: Guess) -> bool:
    left, right = link.left.term, link.right.term
    if link.relation is not Relation.EQUAL or not left or not right or can_define(left, right):
        return False
    both = build.group(left, right)
    is_calculus = both.has(Op.DERIVATIVE, Op.INTEGRAL, Op.SUM, Op.LIMIT, Op.CALL)
    is_identity = left.symbols == right.symbols
    names = set(map(plain_name, both.symbols))
    return not is_calculus and not is_identity and {guess.name, guess.variable} <= names


def _other_cases(
    page: Page, at: int, stated: Sequence[int], steps: Mapping[Span, Step]
) -> Iterator[_Objection]:
    """That an equation still holds is a guess too, once another case has restated its subject."""
    if page.chains[at].cited:
        return
    for first in stated:
        fact = page.chains[first]
        for between in range(max(first + 1, at - MOST_BETWEEN), at):
            other = page.chains[between]
            step = steps.get(other.links[0].span)
            is_stated = step is not None and step.verdict not in (*_CONFIRMED, Verdict.WRONG)
            is_in_force = between not in stated and not is_left_behind(other, page.chains[at])
            if is_stated and is_in_force and _displaces(other, fact, page):
                lines = fact.links[0].span.line, other.links[0].span.line
                yield _Objection(
                    f"the equation on line {lines[0]} still holds",
                    f"line {lines[1]} turns to another case",
                    "verify given $…$",
                )


def _displaces(new: Chain, old: Chain, page: Page) -> bool:
    now, then = new.links[0], old.links[0]
    if not _is_the_same_subject(now.left.term, then.left.term) or new.sentence == old.sentence:
        return False
    if now.relation in _DENIALS and then.relation is Relation.EQUAL:
        return (now.left.term, now.right.term) == (then.left.term, then.right.term)
    if not (new.display and old.display):
        return False
    if now.relation is not Relation.EQUAL or now.right.term in (None, then.right.term):
        return False
    openings = (lexicon.OPENS_CASE.match(page.prose[each.sentence].lower()) for each in (new, old))
    return new.section != old.section or all(openings)


def _is_the_same_subject(new: Term | None, old: Term | None) -> bool:
    return bool(new and old and len(old.symbols) == 1 and new.symbols == old.symbols)
