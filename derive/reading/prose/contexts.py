"""What the words round each run say of it, and how far a sentence's conditions reach."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache

from derive.reading.evidence import Evidence, Proposal, Strength, Testimony
from derive.reading.notation.runs import ParsedFormula, Run
from derive.reading.prose import lexicon
from derive.reading.prose.sentences import PLACEHOLDER, Sentence, Text
from derive.text.source import Span

_REFERENCE = re.compile(
    r"\\(?:eqref|ref|cref|Cref|autoref) ?\{([^}]*)\}"
    r"|\((\d{1,3}(?:\.\d+)?[a-z]?|\*+)\)"
)
_ROW_OPERATION = re.compile(r"[Rr] ?_? ?\{?\d")
_SUPPOSING = (Proposal.DEFINITION, Proposal.CONSTRAINT)
_REMEMBERED = 400


def references(text: str) -> tuple[str, ...]:
    found = (match[1] or match[2] for match in _REFERENCE.finditer(text))
    return tuple(label.strip() for labels in found for label in labels.split(","))


@lru_cache(maxsize=8192)
def spoken(text: str) -> str:
    """Prose as the patterns expect it: lower case, with `@` for each formula."""
    return " ".join(PLACEHOLDER.sub("@", text).lower().split())


def evidence_in(words: str, span: Span) -> Testimony:
    return Testimony(tuple(Evidence(span, *proposed) for proposed in _proposals(words)))


@lru_cache(maxsize=4096)
def _proposals(words: str) -> tuple[tuple[Proposal, Strength], ...]:
    """A phrase is stated of the formula at the end of the words only if nothing comes between."""
    found = []
    for proposal, strength, pattern in lexicon.EVIDENCE:
        if matches := list(pattern.finditer(words)):
            rest = words[matches[-1].end() :]
            governs = proposal not in _SUPPOSING or (
                lexicon.JOINS_FORMULAS.fullmatch(rest) and not lexicon.NEW_CLAUSE.search(rest)
            )
            found.append((proposal, strength if governs else Strength.HINTED))
    return tuple(found)


@dataclass
class ProseContext:
    """`words` lead up to a formula, and `unknown` is the formula that they solve for."""

    sentence: Sentence
    words: str
    evidence: Testimony = field(default_factory=Testimony)
    cited: tuple[str, ...] = ()
    unknown: ParsedFormula | None = None
    lead_in: str = ""
    opening: ParsedFormula | None = None  # the first of the displays that share it

    def add(self, proposal: Proposal, strength: Strength = Strength.STATED) -> None:
        self.evidence += [Evidence(self.sentence.span, proposal, strength)]


class Contexts:
    """The context of every formula, and the scope of every sentence."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._contexts: dict[ParsedFormula, ProseContext] = {}
        self.words = {sentence: spoken(sentence.text) for sentence in text.sentences}
        self.goals: set[Sentence] = set()
        self._section_starts: dict[int, int] = {}
        self._read()
        self._ends = self._scopes()
        self._case_ends = self._special_cases()

    def of(self, formula: ParsedFormula) -> ProseContext:
        return self._contexts[formula]

    def section_start(self, sentence: Sentence) -> int:
        return self._section_starts[sentence.section]

    def section_end(self, sentence: Sentence) -> int:
        return self._ends[sentence][0]

    def case_end(self, sentence: Sentence) -> int:
        """The last run before the section ends or the prose turns to another case."""
        return self._ends[sentence][1]

    def passage_end(self, sentence: Sentence) -> int:
        """The last run of the sentence, or of the displays that it leads up to."""
        return self._ends[sentence][2]

    def special_case_end(self, sentence: Sentence) -> int | None:
        """The last run under a heading that names a case, or before the prose generalises."""
        return self._case_ends[sentence]

    def _special_cases(self) -> dict[Sentence, int | None]:
        ends: dict[Sentence, int | None] = {}
        general = None
        for sentence in reversed(self._text.sentences):
            ends[sentence] = general
            words = self.words[sentence]
            relaxes = lexicon.RELAXES.search(words) and not lexicon.IN_PASSING.search(words)
            if relaxes or lexicon.GENERALISES.match(words):
                general = sentence.first - 1
        titled = None
        for sentence in self._text.sentences:
            if sentence.level:
                names_case = lexicon.CASE_TITLES.search(self.words[sentence])
                titled = self.section_end(sentence) if names_case else None
            limits = [end for end in (ends[sentence], titled) if end is not None]
            ends[sentence] = min(limits, default=None)
        return ends

    def _read(self) -> None:
        passage: list[Sentence] = []  # the sentences since the last display
        shown: ProseContext | None = None
        theorem: list[Sentence] | None = None
        for sentence in self._text.sentences:
            self._section_starts.setdefault(sentence.section, sentence.first)
            words = self.words[sentence]
            if lexicon.THEOREM.match(words):
                theorem = []
            elif theorem is not None and lexicon.PROOF.match(words):
                self._conclusions(theorem)
                theorem = None
            if theorem is not None:
                theorem.append(sentence)
            if lexicon.GOAL.search(words):
                self.goals.add(sentence)
            if sentence.level:
                passage, shown = [], None
            elif (
                shown
                and not passage
                and lexicon.DROPS_CONSTANTS.search(words.partition("@")[0])
                and not words.endswith("@")
                and not lexicon.NEGATION.match(words)
            ):
                shown.add(Proposal.UP_TO_CONSTANT)
            if shown and not passage and lexicon.DISOWNS_THE_LAST.match(words):
                shown.add(Proposal.MENTION)
            passage = [*passage[-3:], sentence]
            shown = self._formulas(sentence, passage, shown)
            if sentence.formulas and sentence.formulas[-1].display:
                passage = []

    def _formulas(
        self, sentence: Sentence, passage: list[Sentence], shown: ProseContext | None
    ) -> ProseContext | None:
        start, after_display = 0, False
        for match in PLACEHOLDER.finditer(sentence.text):
            formula = sentence.formulas[int(match[1])]
            before = sentence.text[max(start, match.start() - _REMEMBERED) : match.start()]
            if formula.display and after_display and shown and not before.strip():
                context = shown
            elif formula.display or formula.last >= formula.first:
                lead = sentence
                if formula.display and not before.strip() and len(passage) > 1:
                    lead = passage[-2]
                    before = lead.text
                context = self._context(sentence, lead, before, formula)
                if lead is not sentence and (declares := lexicon.DECLARES.match(context.words)):
                    context.words = context.words[declares.end() :]
                    rest = evidence_in(context.words, lead.span).without(Proposal.DEFINITION)
                    context.evidence = context.evidence.without(*_SUPPOSING) + rest
                if lexicon.OPENS_WITH_VALUES.match(self.words[sentence]) and _is_assignment(
                    formula
                ):
                    context.evidence = context.evidence.without(Proposal.QUALIFIER)
                if after_display and lexicon.WHERE.match(context.words.removeprefix("and ")):
                    context.add(Proposal.EXPLANATION)
                elif after_display and context.words == "and" and shown:
                    context.evidence += shown.evidence
                elif (
                    shown
                    and len(passage) == 1
                    and lexicon.WHERE.match(context.words)
                    and not (formula.display and lexicon.LEADS_ON.match(context.words))
                ) or lexicon.EXPLAINS.search(context.words):
                    context.add(Proposal.EXPLANATION)
                if formula.display:
                    self._passage(context, [] if after_display else passage)
            else:
                context = ProseContext(sentence, "")
            after = spoken(sentence.text[match.end() :][:_REMEMBERED])
            if lexicon.DISOWNS_THE_LAST.match(after):
                context.add(Proposal.MENTION)
            if lexicon.SCALES_THE_LAST.match(after):
                context.add(Proposal.UNIT)
            self._contexts[formula] = context
            if formula.display:
                start, after_display, shown = match.end(), True, context
        if (
            shown
            and after_display
            and lexicon.DROPS_CONSTANTS.search(spoken(sentence.text[start:]))
        ):
            shown.add(Proposal.UP_TO_CONSTANT)
        return shown

    def _context(
        self, sentence: Sentence, lead: Sentence, before: str, formula: ParsedFormula
    ) -> ProseContext:
        words = spoken(before)
        evidence = evidence_in(words if formula.display else words + " @", lead.span)
        if formula.display and lexicon.SUBSTITUTES.fullmatch(words):
            evidence = Testimony((Evidence(lead.span, Proposal.CONSEQUENCE),))
        context = ProseContext(
            sentence,
            words,
            evidence,
            references(before),
            lead_in=readable(before, lead),
            opening=formula,
        )
        if lead.cites:
            context.add(Proposal.CITATION, Strength.HINTED)
        if solved := lexicon.SOLVES_FOR.search(before.lower()):
            context.unknown = lead.formulas[int(solved["at"])]
        if not formula.display and lexicon.QUALIFIES_THE_NEXT.search(words):
            context.add(Proposal.QUALIFIER)
        return context

    def _passage(self, context: ProseContext, passage: list[Sentence]) -> None:
        said = " ".join([context.words, *(self.words[s] for s in passage[-3:-1] if not s.level)])
        if lexicon.DROPS_CONSTANTS.search(said):
            context.add(Proposal.UP_TO_CONSTANT)
        if passage[:-1] and len(context.words) < 40:
            earlier = passage[-2]
            context.lead_in = f"{readable(earlier.text, earlier)}. {context.lead_in}"
            said_before = evidence_in(self.words[earlier], earlier.span)
            context.evidence += said_before.only(Proposal.NEW_CASE, Proposal.MENTION)

    def _conclusions(self, theorem: list[Sentence]) -> None:
        """A theorem's conclusion starts at "then", or is all that is not supposed."""
        concluding = False
        for sentence in theorem:
            for formula in sentence.formulas:
                context = self._contexts[formula]
                concluding |= bool(lexicon.THEN.search(context.words))
                supposed = lexicon.SETS_A_HYPOTHESIS.search(context.words)
                if (
                    formula.display
                    and not context.evidence.hints(Proposal.EXPLANATION)
                    and (concluding or not supposed)
                ):
                    context.add(Proposal.GOAL)
            if lexicon.OPENS_WITH_THEN.match(self.words[sentence]):
                concluding = True
                self.goals.add(sentence)

    def _scopes(self) -> dict[Sentence, tuple[int, int, int]]:
        ends: dict[Sentence, tuple[int, int, int]] = {}
        last = len(self._text.runs) - 1
        by_level = [last] * 12
        section = case = passage = last
        for sentence in reversed(self._text.sentences):
            words = self.words[sentence]
            if any(formula.display for formula in sentence.formulas):
                passage = sentence.last
            level = min(sentence.level, 11)
            ends[sentence] = (by_level[level],) * 3 if level else (section, case, passage)
            if level:
                section = case = passage = sentence.first - 1
                by_level[level:] = [section] * (12 - level)
            elif lexicon.ENDS_CASE.search(words[:40]) or lexicon.LOCAL_CONDITION.search(words[:25]):
                case = sentence.first - 1
            if not words.startswith("@") or not sentence.formulas[0].display:
                passage = sentence.first - 1
        return ends


def _is_assignment(formula: ParsedFormula) -> bool:
    return any(sign.token.text == "=" for run in formula.runs for sign in run.signs)


def readable(text: str, sentence: Sentence) -> str:
    """The prose with its inline formulas between dollars."""

    def written(match: re.Match[str]) -> str:
        formula = sentence.formulas[int(match[1])]
        return "" if formula.display else f"${' '.join(formula.text.split())}$"

    return " ".join(PLACEHOLDER.sub(written, text).split())


def _has_unit(run: Run) -> bool:
    ends = [side.tokens[-1].text for side in run.sides if side.tokens]
    remarked = bool(run.signs and run.signs[-1].statement.remark.strip())
    return r"\%" in ends or (remarked and (ends[-1].isdigit() or ends[-1] == r"\text"))


def own_evidence(run: Run) -> Testimony:
    """The evidence in the words and signs of the run's own row."""
    lead, span = spoken(run.statement.lead), run.sides[0].span
    remarks = " ".join(sign.statement.remark for sign in run.signs).lower()
    found = evidence_in(lead, span) if lead else Testimony()
    stated = set()
    if lexicon.WHERE.match(lead):
        stated.add(Proposal.EXPLANATION)
    elif run.statement.follows and lexicon.QUALIFIES.match(lead):
        stated.add(Proposal.QUALIFIER)
    if lead.endswith(":"):
        stated.add(Proposal.CONSTRAINT)  # H_0: ...
    if remarks.strip():
        found += evidence_in(remarks, span).only(Proposal.CITATION, Proposal.APPROXIMATION)
        if lexicon.DROPS_CONSTANTS.search(remarks):
            stated.add(Proposal.UP_TO_CONSTANT)
        said = lexicon.UNREAD_PROPERTIES.search(remarks) or lexicon.CONDITION.search(remarks)
        if said or "=" in remarks:
            stated.add(Proposal.CONDITION)
    if run.formula.is_system:
        stated |= {Proposal.SYSTEM, Proposal.CONSTRAINT}
    if any(_ROW_OPERATION.search(sign.token.note) for sign in run.signs):
        stated.add(Proposal.ROW_REDUCTION)
    if _has_unit(run):
        stated.add(Proposal.UNIT)
    notes = {sign.token.note for sign in run.signs}
    if any(sign.token.text in (r"\gtrless", r"\lessgtr") for sign in run.signs):
        stated.add(Proposal.CONSTRAINT)
    if any(note in ("!", "?") or "set" in note.replace(r"\eqref", "")[:12] for note in notes):
        stated.add(Proposal.CONSTRAINT)
    if notes & {"+", "c", "+C", "+c"}:
        stated.add(Proposal.UP_TO_CONSTANT)
    return found + (Evidence(span, proposal) for proposal in stated)
