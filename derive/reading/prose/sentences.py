"""A page as sentences with formulas in them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from derive.reading.notation.runs import ParsedFormula, Run, Runs, read_formula, runs_on
from derive.reading.prose import lexicon
from derive.reading.prose.interruptions import with_interruptions_joined
from derive.reading.prose.outline import Outline
from derive.reading.scopes import Scope
from derive.text.documents import model
from derive.text.latex.macros import Macros
from derive.text.latex.recent import define, tokens_of
from derive.text.latex.tokens import Token
from derive.text.source import Span

# In a sentence's text these stand for its formulas, followed by a position in `formulas`.
INLINE, DISPLAY = "\ue000", "\ue001"
PLACEHOLDER = re.compile(f"[{INLINE}{DISPLAY}](\\d+)")

_END = re.compile(
    r"(?=[\n.!?])(?:(\n\s*\n)|(?<!\b[a-z]\.[a-z])(?<!\b[Ee]q)(?<!\b[Ee]qs)(?<!\bcf)(?<!\bvs)"
    r"(?<!\bresp)(?<!\b[Ff]ig)[.!?](?=\s+[^a-z\s]|\s*$))"
)
_LONGEST_SENTENCE = 2000


@dataclass(eq=False)
class Sentence:
    """`first` and `last` are the positions of its runs; for none, the next and the previous.

    `level` is that of a heading, or 0, and `number` its place among the sentences.
    """

    span: Span
    section: int
    first: int
    last: int
    text: str = ""
    formulas: list[ParsedFormula] = field(default_factory=list)
    cites: bool = False
    level: int = 0
    scope: Scope = field(default_factory=Scope)
    number: int = 0

    def add(self, formula: ParsedFormula) -> None:
        self.text += f" {DISPLAY if formula.display else INLINE}{len(self.formulas)} "
        self.formulas.append(formula)
        self.first, self.last = min(self.first, formula.first), formula.last

    def formulas_in(self, words: str, span: tuple[int, int]) -> list[ParsedFormula]:
        """Those in a span of the sentence's `words`, where each is an `@`."""
        return self.formulas[words.count("@", 0, span[0]) : words.count("@", 0, span[1])]


@dataclass
class Text:
    """`blocks` gives each formula its number; displays with no words between them share one."""

    sentences: list[Sentence]
    runs: list[Run]
    blocks: dict[ParsedFormula, int]
    directives: list[tuple[model.Directive, int]]
    skipped: list[model.Skipped]
    macros: Macros
    left_out: list[Run]
    row_comments: list[tuple[model.Directive, int]] = field(default_factory=list)


def read_text(document: model.Document, preamble: str = "") -> Text:
    reader = _Reader(preamble)
    for block in with_interruptions_joined(document.blocks):
        reader.read(block)
    reader.flush()
    return reader.text


class _Reader:
    def __init__(self, preamble: str) -> None:
        self.runs = Runs()
        self.text = Text([], self.runs.all, {}, [], [], Macros(), self.runs.left_out)
        define(preamble, self.text.macros)
        self.section = self.block = 0
        self.outline = Outline()
        self.marks: list[str] = []
        self.open: Sentence | None = None
        self.after_display = False
        self.pending: list[tuple[model.Maths, list[Token]]] = []

    def read(self, block: model.Block) -> None:
        if isinstance(block, model.Maths):
            self._maths(block)
        elif isinstance(block, model.MacroDefinitions):
            define(block.latex, self.text.macros)
        elif isinstance(block, model.Opening | model.Closing):
            self._mark(block)
        elif isinstance(block, model.Prose) and not block.text.strip(" \n.,;"):
            if not self.pending:
                self._prose(block)
        else:
            self.flush()
            if isinstance(block, model.Prose):
                self._prose(block)
            elif isinstance(block, model.Heading):
                self._heading(block)
            elif isinstance(block, model.Directive):
                kept = self.text.row_comments if block.is_about_a_row else self.text.directives
                kept.append((block, len(self.runs.all)))
            elif isinstance(block, model.Skipped):
                self.text.skipped.append(block)
                self.runs.interrupt(wholly=True)

    def _mark(self, block: model.Opening | model.Closing) -> None:
        """A footnote stays a part of its sentence."""
        if isinstance(block, model.Opening):
            self.marks.append(block.kind)
        if self.marks and self.marks[-1] != "footnote":
            self.flush()
            self.open, self.after_display = None, False
            if isinstance(block, model.Opening):
                self.outline.open(block.kind, len(self.runs.all))
                if block.kind in ("example", "exercise", "problem"):
                    self.runs.open_example()
            else:
                self.outline.close()
        if isinstance(block, model.Closing):
            del self.marks[-1:]

    def _maths(self, block: model.Maths) -> None:
        tokens = tokens_of(block.latex, block.span.start, self.text.macros)
        if self.pending:
            earlier, earlier_tokens = self.pending[-1]
            beside = (
                earlier.span.source is block.span.source and earlier.span.end <= block.span.start
            )
            if not (block.display and beside and runs_on(earlier_tokens, tokens)):
                self.flush()
        self.pending.append((block, tokens))
        if not block.display:
            self.flush()

    def flush(self) -> None:
        if not self.pending:
            return
        formula = read_formula(self.pending)
        self.pending = []
        sentence = self._sentence(formula.span)
        self.runs.add(formula)
        if not formula.display and (
            DISPLAY in sentence.text or lexicon.LEADS_TO_A_REASON.search(sentence.text[-20:])
        ):
            self.runs.interrupt(wholly=False)
        sentence.add(formula)
        self.outline.reach(formula.last)
        self.block += not (formula.display and self.after_display)
        self.text.blocks[formula] = self.block
        self.after_display = formula.display

    def _sentence(self, span: Span) -> Sentence:
        if self.open is None:
            count = len(self.runs.all)
            self.open = Sentence(span, self.section, count, count - 1)
            self.open.scope, self.open.number = self.outline.current, len(self.text.sentences)
            self.text.sentences.append(self.open)
        return self.open

    def _heading(self, block: model.Heading) -> None:
        self.section += 1
        self.open, self.after_display = None, False
        self.outline.heading(block.text.lower(), max(block.level, 1), len(self.runs.all))
        sentence = self._sentence(block.span)
        sentence.text, sentence.level = _plain(block.text), max(block.level, 1)
        self.open = None
        self.runs.interrupt(wholly=True)

    def _prose(self, block: model.Prose) -> None:
        text = _plain(block.text)
        if self.after_display:
            text = text.lstrip(" \n,;")
            if not text[:1].islower() or (self.open and len(self.open.text) > _LONGEST_SENTENCE):
                self.open = None
        if any(character.isalnum() for character in text):
            self.after_display = False
            self.runs.interrupt(wholly=False)
        start = 0
        for match in _END.finditer(text):
            self._words(text[start : match.start()], block)
            start = match.end()
            # A blank line before a display, or before the rest of its sentence, ends nothing.
            if not match[1] or text[start:].strip() or not self.open:
                self.open = None
        self._words(text[start:], block)

    def _words(self, words: str, block: model.Prose) -> None:
        if self.open and len(self.open.text) > _LONGEST_SENTENCE:
            self.open = None
        if words.strip():
            if self.open is None:
                self.outline.sentence(words.lower(), len(self.runs.all))
            sentence = self._sentence(block.span)
            sentence.text += " ".join(words[-_LONGEST_SENTENCE:].split())
            sentence.cites |= block.cites


def _plain(text: str) -> str:
    """Without the marks that stand for formulas. Patterns see a formula as `@`."""
    return text.replace(INLINE, " ").replace(DISPLAY, " ").replace("@", "")
