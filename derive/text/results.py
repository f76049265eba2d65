"""What checking a note gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from derive.text.source import Replacement, Span


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    WRONG = "wrong"
    GIVEN = "given"
    UNCHECKED = "unchecked"


class Code(StrEnum):
    """Why a step got its verdict, or what a warning is about. The values are stable."""

    # proved or tested
    IDENTITY = "identity"
    FOLLOWS = "follows"
    UP_TO_CONSTANT = "up-to-constant"
    ROUNDED = "rounded"
    KNOWN_RESULT = "known-result"
    AGREES = "agrees"
    # wrong
    NOT_EQUAL = "not-equal"
    DOES_NOT_FOLLOW = "does-not-follow"
    LOST_ROOT = "lost-root"
    FALSE_INEQUALITY = "false-inequality"
    SHAPE_CLASH = "shape-clash"
    UNDEFINED = "undefined"
    WRONG_DEFINITION = "wrong-definition"
    WRONG_FORMULA = "wrong-formula"
    DIFFERS = "differs"
    # given
    DEFINITION = "definition"
    PREMISE = "premise"
    EXEMPT = "exempt"
    # unchecked
    SYNTAX = "syntax"
    UNKNOWN_COMMAND = "unknown-command"
    UNSUPPORTED = "unsupported"
    AMBIGUOUS = "ambiguous"
    OUTSIDE_FACT = "outside-fact"
    UNSTATED_CONDITION = "unstated-condition"
    APPROXIMATION = "approximation"
    OVER_LIMIT = "over-limit"
    INTERNAL_ERROR = "internal-error"
    MISSING = "missing"
    UNDECIDED = "undecided"
    # warnings
    ROUND_BRACKETS = "round-brackets"
    GAINED_ROOT = "gained-root"
    POSSIBLE_SLIP = "possible-slip"
    POSSIBLE_TYPO = "possible-typo"
    BAD_DIRECTIVE = "bad-directive"
    UNUSED_EXEMPTION = "unused-exemption"
    SET_ASIDE = "set-aside"
    NOT_READ = "not-read"
    NO_MATHS = "no-maths"


# The row was not read, or not with any certainty.
UNREAD = frozenset({Code.SYNTAX, Code.UNKNOWN_COMMAND, Code.UNSUPPORTED, Code.AMBIGUOUS})


@dataclass(frozen=True)
class CitedHypothesis:
    """`line` is where the note states it. With none, the reader recalled it."""

    text: str
    line: int | None = None
    cell: int | None = None

    def __str__(self) -> str:
        cell = f"cell {self.cell}, " if self.cell else ""
        return f"{self.text} ({f'{cell}line {self.line}' if self.line else 'recalled'})"


class Opinion(StrEnum):
    """What a language model says of a row."""

    HOLDS = "holds"
    SLIP = "slip"
    NO_CLAIM = "no-claim"


@dataclass(frozen=True)
class ModelReading:
    """How a language model read a row: the claim that it makes, or the `reason` why it is none."""

    claim: str | None = None
    given: tuple[CitedHypothesis, ...] = ()
    reason: str = ""

    def __str__(self) -> str:
        if self.claim is None:
            return self.reason
        given = f", given {'; '.join(map(str, self.given))}" if self.given else ""
        return f"${self.claim}${given}"


@dataclass(frozen=True)
class AsWritten:
    """A finding's rows in their author's own LaTeX, with only the author's macros spelled out.

    `previous` is the row that this one continues, and `uses` has a sentence for each span in the
    finding's `uses`, with its maths between backticks. `displayed` is false in a line of text.
    """

    row: str
    displayed: bool
    fix: str | None = None
    previous: str | None = None
    uses: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    """The verdict on one relation sign.

    `span` is the row that states the step and `latex` its formula, macros expanded.
    `evaluation` says what the sides come to at the counterexample. `fault` is the
    part to underline. `fix` is the corrected row, `edits` turn the source into it, and
    `only_repair` says that no other repair was found. `uses` are the rows that the verdict rests
    on, and `inherits` a wrong row among them. `evidence` is the kind of evidence behind an alarm.
    `comment` is a `derive:` comment to paste before the row, which would settle it. `reading` is
    the language model's reading that the verdict rests on. A `required` step is one that its
    author asked to have verified, so it fails the run unless it holds. `chance` is how likely it is
    that the author slipped, and `features` say why: each with what it adds to the log of the odds.
    """

    span: Span
    verdict: Verdict
    code: Code
    message: str
    latex: str = ""
    conditions: tuple[str, ...] = ()
    counterexample: Mapping[str, str] | None = None
    evaluation: str | None = None
    fault: Span | None = None
    fix: str | None = None
    edits: tuple[Replacement, ...] = ()
    only_repair: bool = False
    uses: tuple[Span, ...] = ()
    inherits: Span | None = None
    evidence: str | None = None
    comment: str | None = None
    reading: ModelReading | None = None
    required: bool = False
    chance: float | None = None
    features: tuple[tuple[str, float], ...] = ()
    written: AsWritten | None = None

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def end_line(self) -> int:
        return self.span.end_line


@dataclass(frozen=True)
class Notice:
    """A warning. Its `edits` leave the mathematics unchanged.

    A doubt says that a row is probably wrong. Its `suggestion` turns the source into `fix`, and
    changes the mathematics, so it is offered and never applied. The rest is as in `Step`.
    """

    span: Span
    code: Code
    message: str
    edits: tuple[Replacement, ...] = ()
    latex: str = ""
    counterexample: Mapping[str, str] | None = None
    evaluation: str | None = None
    fault: Span | None = None
    fix: str | None = None
    suggestion: tuple[Replacement, ...] = ()
    uses: tuple[Span, ...] = ()
    evidence: str | None = None
    comment: str | None = None
    reading: ModelReading | None = None
    chance: float | None = None
    features: tuple[tuple[str, float], ...] = ()
    written: AsWritten | None = None

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def end_line(self) -> int:
        return self.span.end_line

    @property
    def is_doubt(self) -> bool:
        return self.code in (Code.POSSIBLE_SLIP, Code.POSSIBLE_TYPO)


@dataclass(frozen=True)
class SymbolNote:
    """One thing that was read about a symbol. `span` is None where it comes from convention."""

    symbol: str
    statement: str
    span: Span | None


@dataclass(frozen=True)
class FileReport:
    """`objections` say why some of a language model's readings could not be decided."""

    path: str
    steps: tuple[Step, ...] = ()
    warnings: tuple[Notice, ...] = ()
    symbols: tuple[SymbolNote, ...] = ()
    error: str | None = None
    objections: tuple[Notice, ...] = ()
