"""Conditions that the prose sets in words: those that we can state, and those that we cannot."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.candidates.moments import stated_moments
from derive.reading.candidates.tables import stacked_in_words
from derive.reading.evidence import Proposal
from derive.reading.notation import conventions
from derive.reading.notation.events import complement_laws
from derive.reading.notation.runs import ParsedFormula
from derive.reading.notation.spelling import BOLD, letter_in
from derive.reading.prose import lexicon
from derive.reading.prose.sentences import Sentence
from derive.reading.symbols import statements
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.randomness import plain_name
from derive.reading.symbols.shape_clues import subterms
from derive.reading.symbols.statements import Stretch, SymbolFact
from derive.text.source import Span

_MOST_MEMBERS = 6
_EITHER_SIGN = re.compile(r"\s*(\\pm|±)\s*1\s*")


@dataclass(frozen=True)
class Worded:
    """An equation between drafts that no formula states."""

    left: Term
    right: Term
    span: Span
    scope: Stretch


@dataclass(frozen=True)
class Unread:
    """A condition on the symbols with these names, or with none on everything."""

    scope: Stretch
    names: frozenset[str] = frozenset()
    inequalities_only: bool = False
    proposal: Proposal = Proposal.CONDITION


class Conditions:
    def __init__(self, reading: DraftedPage, stated: Sequence[SymbolFact]) -> None:
        self.reading = reading
        self.equalities: list[Worded] = []
        self.unread: list[Unread] = []
        self._seen: dict[Term, int] = {}  # each subterm, and the first run that has it
        for run in reading.text.runs:
            for term in subterms([draft for draft in reading.drafts(run) if draft]):
                self._seen.setdefault(term, run.position)
        self._terms = list(self._seen)
        self._members: dict[str, list[Term]] = {}
        self._candidates: dict[str, frozenset[str]] = {}
        self._declared: dict[Sentence, list[Term]] = defaultdict(list)
        for declaration, draft in reading.declared:
            self._declared[declaration.sentence].append(draft)
            roles = declaration.description.roles
            if roles & {"unread", "semidefinite"} and draft.op is Op.SYMBOL:
                names = frozenset({plain_name(draft)})
                self.unread.append(
                    Unread(Stretch(declaration.sentence.first), names, "unread" not in roles)
                )
        self._spans = {fact.span for fact in stated}
        for sentence, words in reading.contexts.words.items():
            self._sentence(sentence, words)
            for moment, value, span in stated_moments(reading, sentence, words):
                if scope := statements.scope_of(sentence, reading.contexts):
                    self.equalities.append(Worded(moment, value, span, scope))
            for matrix, rows in stacked_in_words(reading, sentence, words):
                section = Stretch(reading.contexts.section_start(sentence))
                self.equalities.append(Worded(matrix, rows, sentence.span, section))
        self.equalities += self._means()
        for term, left, right in complement_laws(self._seen, reading.usage.indices):
            span = reading.text.runs[self._seen[term]].sides[0].span
            self.equalities.append(Worded(left, right, span, Stretch()))

    def _sentence(self, sentence: Sentence, words: str) -> None:
        contexts = self.reading.contexts
        condition = lexicon.CONDITION.search(words)
        scope = statements.scope_of(sentence, contexts) or Stretch(
            sentence.first, contexts.section_end(sentence)
        )
        scope = Stretch(sentence.first, min(scope.last, contexts.section_end(sentence)))
        standing = sentence.level or condition or lexicon.STANDING.search(words)
        if not standing:
            scope = Stretch(sentence.first, contexts.passage_end(sentence))
        read = False
        for role, pattern in lexicon.EQUAL_ROLES.items():
            if (equal := pattern.search(words)) and not lexicon.AT_A_POINT.search(words):
                read = True
                if lexicon.NOT_SUPPOSED.search(words, 0, equal.start()):
                    continue
                last = contexts.section_end(sentence)
                members = [term for term in self._playing(role) if self._seen[term] <= last]
                pairs = [pair for pair in combinations(members, 2) if _are_peers(*pair)]
                end = contexts.special_case_end(sentence)
                held = Stretch(scope.first, scope.last if end is None else min(scope.last, end))
                self.equalities += [Worded(*pair, sentence.span, held) for pair in pairs]
                if not members and not sentence.level and not self._declared[sentence]:
                    self._doubt(scope, self._could_play(role))
        if any(_EITHER_SIGN.fullmatch(formula.text) for formula in sentence.formulas):
            self.unread.append(Unread(scope, self._named_in(sentence.formulas)))
        if sentence.level:
            if (
                lexicon.RESTRICTING_TITLES.search(words)
                and "$" not in words
                and sentence.section > 1
            ):
                self.unread.append(Unread(scope))
        elif (found := lexicon.UNREAD_PROPERTIES.search(words)) and not _has_equation(sentence):
            self._property(sentence, words, found, scope)
        elif condition and not read:
            scope = Stretch(sentence.first, min(scope.last, contexts.case_end(sentence)))
            self._condition(sentence, words, condition, scope)

    def _doubt(self, scope: Stretch, names: frozenset[str]) -> None:
        if names:
            self.unread.append(Unread(scope, names))

    def _named_in(self, formulas: Sequence[ParsedFormula]) -> frozenset[str]:
        inline = (formula for formula in formulas if not formula.display)
        drafts = (draft for formula in inline for draft in self.reading.subjects(formula))
        return frozenset(plain_name(draft) for draft in drafts if draft.op is Op.SYMBOL)

    def _property(
        self, sentence: Sentence, words: str, found: re.Match[str], scope: Stretch
    ) -> None:
        if lexicon.DESCRIBES_SURFACE.search(words):
            return
        whole = Stretch(sentence.first, self.reading.contexts.section_end(sentence))
        roles = [
            r for r, said in lexicon.PROPERTY_ROLES.items() if said.match(words, found.start())
        ]
        if roles and not lexicon.UNREAD_PROPERTIES.search(words, found.end()):
            players = frozenset(map(plain_name, self._playing(roles[0])))
            self._doubt(scope, players)
            if not self._has_moments and not lexicon.HAS_A_PROPERTY.search(words[: found.start()]):
                return
        names = self._named_in(sentence.formulas)
        self.unread.append(Unread(whole if names else scope, names))

    def _condition(
        self, sentence: Sentence, words: str, condition: re.Match[str], scope: Stretch
    ) -> None:
        """A clause that narrows something, unless it is put in symbols or declares one."""
        rest = words[condition.end() :]
        clause = lexicon.ENDS_A_CLAUSE.split(rest, maxsplit=1)[0]
        if lexicon.PROCEDURE.match(rest) or not lexicon.NARROWS.search(f"{condition[0]} {clause}"):
            return
        formulas = sentence.formulas_in(words, (condition.end(), condition.end() + len(clause)))
        related = any(formula.display or formula.last >= formula.first for formula in formulas)
        if related or sentence.span in self._spans or (formulas and self._declared[sentence]):
            return
        self.unread.append(Unread(scope, self._named_in(formulas)))

    @cached_property
    def _has_moments(self) -> bool:
        return any(term.op in (Op.EXPECTATION, Op.COVARIANCE) for term in self._terms)

    def _could_play(self, role: str) -> frozenset[str]:
        """The families and usual letters that the prose has given no other role."""
        if role not in self._candidates:
            symbols = [term for term in self._terms if term.op is Op.SYMBOL]
            names = {
                plain_name(symbol)
                for symbol in symbols
                if symbol.args
                or "_" in symbol.data
                or letter_in(symbol.data) in conventions.LIKELY_LETTERS[role]
            }
            others = (term for other in lexicon.EQUAL_ROLES for term in self._playing(other))
            taken = {plain_name(term) for term in others}
            self._candidates[role] = frozenset(names - taken - {"x", "y"})
        return self._candidates[role]

    def _playing(self, role: str) -> list[Term]:
        """The symbols on the page that are variances, priors or means."""
        if role not in self._members:
            named = [d for found, d in self.reading.declared if role in found.description.roles]
            names = {plain_name(draft) for draft in named if draft.op is Op.SYMBOL}
            if role == "spread":
                names.update(name for term in self._terms if (name := _gaussian_spread(term)))
            letters = conventions.ROLE_LETTERS[role]
            members = [
                term
                for term in self._terms
                if term.op is Op.SYMBOL
                and (plain_name(term) in names or letter_in(term.data) in letters)
                and "{" not in term.data.removeprefix(BOLD).partition("_")[0]
            ]
            if role == "prior":
                members += [term for term in self._terms if _is_prior(term)]
            self._members[role] = members[:_MOST_MEMBERS]
        return self._members[role]

    def _means(self) -> Iterator[Worded]:
        """`\\bar{x}` is the mean of the `x_i` that the page sums, unless it is defined."""
        usage = self.reading.usage
        bars = {
            t.data: t
            for t in self._terms
            if t.op is Op.SYMBOL and r"\bar{" in t.data and not t.args
        }
        ranges: dict[str, dict[Term, Term]] = defaultdict(dict)
        for term in self._terms if bars else ():
            if (
                term.op in (Op.SUM, Op.PRODUCT)
                and len(term.args) == 4
                and term.args[2] == build.ONE
            ):
                for symbol in term.args[0].symbols:
                    if symbol.args == term.args[1:2]:
                        name = (
                            BOLD * symbol.data.startswith(BOLD) + f"\\bar{{{plain_name(symbol)}}}"
                        )
                        total = build.bind(Op.SUM, symbol, *term.args[1:])
                        ranges[name].setdefault(term.args[3], build.divide(total, term.args[3]))
        spans = {
            symbol: side.span
            for side, drafted in reversed(self.reading.sides.items())
            if drafted.draft and bars
            for symbol in drafted.draft.symbols
        }
        for name, bar in bars.items():
            if len(ranges[name]) == 1 and name not in usage.assigned and bar in spans:
                (mean,) = ranges[name].values()
                yield Worded(bar, mean, spans[bar], Stretch())


def _has_equation(sentence: Sentence) -> bool:
    """An equation among the words probably says the same as they do."""
    runs = (run for formula in sentence.formulas if not formula.display for run in formula.runs)
    return any(sign.token.text == "=" for run in runs for sign in run.signs)


def _gaussian_spread(term: Term) -> str | None:
    """The s of `(x - m)^2 / (2 s^2)`."""
    if term.op is not Op.DIVIDE or term.args[1].op is not Op.MULTIPLY:
        return None
    top, (two, *rest) = term.args[0], term.args[1].args
    squared = top.op is Op.POWER and top.args[0].op is Op.ADD and top.args[1] == build.TWO
    spread = rest[0].args[0] if rest[0].op is Op.POWER else rest[0]
    fits = squared and two == build.TWO and len(rest) == 1 and spread.op is Op.SYMBOL
    return plain_name(spread) if fits else None


def _is_prior(term: Term) -> bool:
    if term.op is not Op.PROBABILITY or term.args[1].args or len(term.args[0].args) != 1:
        return False
    event = term.args[0].args[0]
    if event.op is Op.RELATION:
        return event.data == "=" and letter_in(str(event.args[0].data)) in "yYCGcz"
    return event.op is Op.SYMBOL and bool(event.args) and letter_in(event.data) not in ("x", "y")


def _are_peers(first: Term, second: Term) -> bool:
    """Two members of one family, or two letters that the prose gave the same role."""
    if first.op is not Op.SYMBOL or second.op is not Op.SYMBOL:
        return first.op is second.op
    letters = letter_in(first.data), letter_in(second.data)
    plain = not (first.args or second.args) and "_" not in first.data + second.data
    return len(first.args) < 2 > len(second.args) and (
        letters[0] == letters[1] or (plain and letters[0].lower() != letters[1].lower())
    )
