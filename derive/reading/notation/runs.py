"""Parse the maths of a page and join its statements into runs such as `A = B = C`."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field

from derive.text.backstop import limited
from derive.text.documents.model import Maths
from derive.text.latex import vocabulary
from derive.text.latex.errors import Unreadable, failure
from derive.text.latex.parser import parse
from derive.text.latex.rows import BREAK, INFIX, lay_out
from derive.text.latex.statements import TokenStatement, statements_of
from derive.text.latex.tokens import Token, extent, render, without_comments
from derive.text.latex.tree import Node
from derive.text.results import Code
from derive.text.source import Span

_FRAME = frozenset({r"\begin", r"\end", r"\label", "&", BREAK, r"\quad"})
_WORDS_IN_A_CITATION = 4
_TOKENS_IN_A_SUBJECT = 8  # fewer are a name that the prose speaks of


@dataclass(eq=False)
class ParsedFormula:
    """`text` is the source of `span`, with all that only lays it out turned into spaces."""

    span: Span
    display: bool
    text: str
    statements: list[TokenStatement]
    labels: list[str]
    is_system: bool = False
    runs: list[Run] = field(default_factory=list)
    # The positions of the first and last run that it adds to; for none, the next and the previous.
    first: int = 0
    last: int = 0

    def typed(self, start: int, end: int) -> str:
        return self.text[start - self.span.start : end - self.span.start]


@dataclass(eq=False)
class Expression:
    """One side as it was written: a `tree`, or an `error`.

    If the error is an unknown command, `guess` is the tree with that taken for a letter.
    """

    formula: ParsedFormula
    tokens: list[Token]
    span: Span
    tree: Node | None
    error: Unreadable | None = None
    guess: Node | None = None

    @property
    def latex(self) -> str:
        return " ".join(self.formula.typed(self.span.start, self.span.end).split())

    @property
    def expanded(self) -> str:
        return render(self.tokens)


@dataclass(eq=False)
class RelationSign:
    token: Token
    statement: TokenStatement
    formula: ParsedFormula
    is_adrift: bool = False  # it opens its formula, and what it continues is a guess


@dataclass(eq=False)
class Run:
    """One more side than signs. `statement` and `formula` are those that it starts in."""

    statement: TokenStatement
    formula: ParsedFormula
    sides: list[Expression]
    signs: list[RelationSign] = field(default_factory=list)
    position: int = 0

    @property
    def trees(self) -> list[Node]:
        return [side.tree for side in self.sides if side.tree]

    @property
    def is_aside(self) -> bool:
        return self.statement.follows and not self.statement.lead.startswith("⇒")


def runs_on(earlier: list[Token], later: list[Token]) -> bool:
    """Whether one display stops in the middle of an expression that the next one finishes."""
    last = next((token.text for token in reversed(earlier) if token.text not in _FRAME), "")
    first = next((token.text for token in later if token.text not in _FRAME), "")
    if first == "-":
        return bool(last) and not any(token.text in vocabulary.RELATIONS for token in later)
    return bool(last) and (last in INFIX or first in INFIX - vocabulary.RELATIONS)


def read_formula(parts: list[tuple[Maths, list[Token]]]) -> ParsedFormula:
    """One formula, or several displays that `runs_on` joins."""
    opening, closing = parts[0][0], parts[-1][0]
    span = Span(opening.span.source, opening.span.start, closing.span.end)
    text = ""
    tokens: list[Token] = []
    for block, own in parts:
        start = block.span.start
        text = text.ljust(start - span.start) + without_comments(block.latex)
        tokens += [Token(BREAK, BREAK, start, start), *own] if tokens else own
    layout = lay_out(tokens)
    if layout.ignored:
        characters = list(text)
        for token in layout.ignored:
            if not token.from_macro:
                length = token.end - token.start
                characters[token.start - span.start : token.end - span.start] = " " * length
        text = "".join(characters)
    labels = layout.labels + [block.label for block, _ in parts if block.label]
    return ParsedFormula(
        span, opening.display, text, statements_of(layout.rows), labels, layout.is_system
    )


def _expression(tokens: list[Token], formula: ParsedFormula, beside: Token | None) -> Expression:
    if not tokens:
        assert beside is not None
        message = f"`{beside.raw}` has nothing on one side of it"
        error = Unreadable(Code.SYNTAX, message, beside.start, beside.end)
        span = Span(formula.span.source, beside.end, beside.end)
        return Expression(formula, tokens, span, None, error)
    span = Span(formula.span.source, *extent(tokens))
    try:
        return Expression(formula, tokens, span, limited(lambda: parse(tokens)))
    except Exception as error:
        unread = Expression(formula, tokens, span, None, failure(error, span.start, span.end))
    if unread.error and unread.error.code is Code.UNKNOWN_COMMAND:
        with suppress(Exception):  # the error that is already there explains it
            unread.guess = limited(lambda: parse(tokens, guess=True))
    return unread


class Runs:
    """The runs of a page, in reading order. Inline maths with no relation sign has no position.

    Nor has that which opens with a sign and continues nothing. Such a run is `left_out` if it
    holds more than a value, such as `\\approx 3`.
    """

    def __init__(self) -> None:
        self.all: list[Run] = []
        self.left_out: list[Run] = []
        self._displayed: Run | None = None
        self._latest: Run | None = None
        self._mentioned: Expression | None = None  # inline, and with no words after it
        self._after_words = self._in_new_example = False

    def interrupt(self, *, wholly: bool) -> None:
        """Words keep inline maths from being continued, and a heading a display too."""
        self._after_words, self._mentioned = True, None
        if wholly or self._displayed:
            self._latest = None
        if wholly:
            self._displayed = None

    def open_example(self) -> None:
        self._in_new_example = True

    def add(self, formula: ParsedFormula) -> None:
        formula.first = len(self.all)
        for statement in formula.statements:
            continued = self._latest or (self._displayed if formula.display else None)
            is_adrift = False
            if statement.sides[0] or continued is None or (formula.display and self._mentioned):
                run = self._start(statement, formula)
            else:
                run = continued
                formula.first = min(formula.first, run.position)
                is_adrift = self._is_a_guess(run, statement, formula)
            for token, tokens in zip(statement.signs, statement.sides[1:], strict=True):
                opens = token is statement.signs[0]
                run.signs.append(RelationSign(token, statement, formula, is_adrift and opens))
                run.sides.append(_expression(tokens, formula, token))
            self._note(run)
        formula.last = len(self.all) - 1

    def _is_a_guess(self, run: Run, statement: TokenStatement, formula: ParsedFormula) -> bool:
        """Whether a statement that opens with its sign may continue something other than `run`."""
        after_a_remark = statement.follows and len(statement.lead.split()) > _WORDS_IN_A_CITATION
        if self._in_new_example or statement.lead.endswith(":") or after_a_remark:
            return True
        is_inline = not (formula.display and run.formula.display)
        if self._after_words and (is_inline or run.sides[-1].expanded == "0"):
            return True
        is_a_range = all(sign.token.text != "=" for sign in run.signs)
        return is_a_range and formula.display and not run.formula.display

    def _note(self, run: Run) -> None:
        last = run.sides[-1]
        if self.all and self.all[run.position] is run:
            self._mentioned = None
            self._after_words = self._in_new_example = False
            return
        self._mentioned = last if len(last.tokens) >= _TOKENS_IN_A_SUBJECT else None
        if len(run.signs) > 1 or (run.signs and any(t.text in INFIX for t in last.tokens[1:])):
            self.left_out.append(run)

    def _start(self, statement: TokenStatement, formula: ParsedFormula) -> Run:
        sign = statement.signs[0] if statement.signs else None
        first = _expression(statement.sides[0], formula, sign)
        if formula.display and not statement.sides[0] and self._mentioned:
            first = self._mentioned
        run = Run(statement, formula, [first])
        formula.runs.append(run)
        if formula.display or (statement.signs and statement.sides[0]):
            run.position = len(self.all)
            self.all.append(run)
            if not run.is_aside or self._latest is None:
                self._latest = run
                self._displayed = run if formula.display else self._displayed
        return run
