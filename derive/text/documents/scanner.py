"""One pass over a text, driven by a format's table of rules.

Reading takes time in step with the text as long as rules keep to two habits: a pattern never
runs past the next place where it could start again, and closers are looked for with `find`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from derive.text.documents.builder import DocumentBuilder, MacroScope
from derive.text.documents.model import (
    Block,
    Closing,
    Directive,
    DocumentError,
    Heading,
    Maths,
    Opening,
    Prose,
    Skipped,
)
from derive.text.source import Source, Span

Match = re.Match[str]
# A handler returns where to go on, or None to leave its match as prose.
Handler = Callable[["Scanner", Match], int | None]
Rule = tuple[str, Handler]
Rules = tuple[Rule, ...]

MAX_SCOPE_DEPTH = 100
PARAGRAPH_END = r"\n[ \t>]*+\n"
_ODD_SPACE = re.compile("[\xa0\xad\u1680\u2000-\u200f\u2028\u2029\u202f\u205f\u2060\u3000\ufeff\f]")


def blank(match: Match) -> str:
    """Spaces in place of a match, so that all offsets stay as they are."""
    return re.sub(r"[^\n]", " ", match[0])


@cache
def _any_of(rules: Rules) -> re.Pattern[str]:
    """Within a line, a rule starts at a mark or a URL, so words are passed over quickly.

    The group that names a rule comes last, since `re` skips a choice by its first character.
    """
    choices = "|".join(f"(?:{rule[0]})(?P<r{n}>)" for n, rule in enumerate(rules))
    return re.compile(f"(?:^|(?![a-zA-Z0-9 ])|(?=http))(?:{choices})", re.M)


class Scanner:
    """`text` is the source with plain spaces; `masked` also hides `\\\\`, `\\$` and `\\{`."""

    escapes = r"\\[\\${}%]"
    escaped_brackets = True  # `\[` may be no more than a bracket
    hosted = True  # the LaTeX sits inside another markup language

    def __init__(self, source: Source, reading: DocumentBuilder) -> None:
        self.source = source
        self.reading = reading
        self.text = _ODD_SPACE.sub(" ", source.text)
        self.end = len(self.text)
        self.rules: Rules = ()
        self.line_has_words = False
        self.branches: list[bool] = []  # for each open \if, whether its \else is left out
        self.groups: list[tuple[str | int, dict[str, str]]] = []
        self.code_fences: dict[int, tuple[int, int]] = {}
        self.heading_styles: dict[str, int] = {}
        self.fences: list[str] = []  # the marks of the open fences that hold prose
        self._words: list[str] = []
        self._words_start = self._words_end = 0
        self._cites = False
        self._cut = False  # a scope's edge has cut the prose, so even blank words are its rest
        self._in_heading = False
        self._found: dict[tuple[str, bool], tuple[int, Match | None]] = {}

    def read(self, rules: Rules, start: int = 0) -> None:
        self.scan(rules, start, len(self.text))
        self.write("\n\n")
        scopes = self.reading.scopes
        while self.hosted and scopes and scopes[-1].source is self.source:
            self._close(len(scopes) - 1, len(self.text))
        self.flush()

    def scan(self, rules: Rules, start: int, end: int) -> None:
        outer = self.rules, self.end
        self.rules, self.end = rules, end
        pattern = _any_of(rules)
        while start < end:
            found = pattern.search(self.text, start, end)
            self._pass_words(start, found.start() if found else end)
            if not found:
                break
            own, handler = rules[int(str(found.lastgroup)[1:])]
            match = re.compile(own, re.M).match(self.text, found.start(), end)
            assert match
            resume = handler(self, match)
            if resume is None:
                self.write(match[0])
            start = self._words_end = match.end() if resume is None else resume
        self.rules, self.end = outer

    def _pass_words(self, start: int, end: int) -> None:
        """Write plain words, and close the scopes that end among them."""
        scopes = self.reading.scopes
        while scopes and (
            due := [
                (scope.until, depth)
                for depth, scope in enumerate(scopes)
                if scope.until is not None and scope.until <= end and scope.source is self.source
            ]
        ):
            until, depth = min(due)
            self._words_end = max(start, until)
            self.write(self.text[start : self._words_end], start)
            start = self._words_end
            self._close(depth, start)
        self._words_end = end
        self.write(self.text[start:end], start)

    def open(self, kind: str, where: Match, name: str = "", until: int | None = None) -> None:
        if self.reading.in_preamble or len(self.reading.scopes) >= MAX_SCOPE_DEPTH:
            return
        self.reading.scopes.append(MacroScope(kind, name, self.source, until))
        if kind:
            self._mark(Opening(kind, self.span(*where.span())))

    def close(self, name: str, where: Match, within: Sequence[str] = ()) -> None:
        """Close the nearest scope of this name, unless one of `within` is nearer."""
        for depth, scope in reversed(list(enumerate(self.reading.scopes))):
            if scope.name == name:
                self._close(depth, where.start())
            if scope.name == name or scope.name in within:
                return

    def _close(self, depth: int, offset: int) -> None:
        while len(self.reading.scopes) > depth:
            if self.reading.scopes.pop().kind:
                self._mark(Closing(self.span(offset, offset)))

    def _mark(self, edge: Opening | Closing) -> None:
        if self._cites or any(words.strip() for words in self._words):
            self.flush()
            self._cut = True
        self.reading.blocks.append(edge)

    @cached_property
    def masked(self) -> str:
        return re.sub(self.escapes, lambda match: "~" * len(match[0]), self.text)

    @cached_property
    def _group_ends(self) -> dict[int, int]:
        ends, opened = {}, []
        for brace in re.finditer(r"[{}]", self.masked):
            if brace[0] == "{":
                opened.append(brace.start())
            elif opened:
                ends[opened.pop()] = brace.end()
        return ends

    def group_end(self, start: int) -> int | None:
        """Just past the brace that closes the one at `start`."""
        end = self._group_ends.get(start)
        return end if end is not None and end <= self.end else None

    def at(self, pattern: str, start: int) -> Match | None:
        return re.compile(pattern, re.M).match(self.text, start, self.end)

    def find(self, pattern: str, start: int, masked: bool = False) -> Match | None:
        """The next match. It is remembered, so many openers cost one search for their closer."""
        since, match = self._found.get((pattern, masked), (start + 1, None))
        if since > start or (match and match.start() < start):
            match = re.compile(pattern, re.M).search(self.masked if masked else self.text, start)
            self._found[pattern, masked] = start, match
        return match if match and match.end() <= self.end else None

    def before(self, pattern: str, start: int, limit: int, masked: bool = False) -> bool:
        match = self.find(pattern, start, masked)
        return match is not None and match.start() < limit

    def span(self, start: int, end: int) -> Span:
        return Span(self.source, start, end)

    def write(self, words: str, start: int | None = None) -> None:
        if not words or self.reading.in_preamble:
            return
        if not self._words:
            self._words_start = self._words_end if start is None else start
        self._words.append(words)
        _, newline, last = words.rpartition("\n")
        self.line_has_words = bool(last.strip(" \t:•")) or (self.line_has_words and not newline)

    def cite(self) -> None:
        self._cites = True

    def flush(self) -> None:
        text, blocks = re.sub(r"\n{3,}", "\n\n", "".join(self._words)), self.reading.blocks
        recent = reversed(blocks[-2 * MAX_SCOPE_DEPTH :])
        last = next((block for block in recent if not isinstance(block, Opening | Closing)), None)
        ends_paragraph = isinstance(last, Maths) and not last.display and text.count("\n") > 1
        if text.strip() or self._cites or ends_paragraph or (self._cut and text):
            start = self._words_start if self._words else self._words_end
            blocks.append(Prose(text, self.span(start, max(start, self._words_end)), self._cites))
        self._words, self._cites, self._cut = [], False, False

    def emit(self, block: Block) -> None:
        if self.reading.in_preamble and isinstance(block, Maths | Heading):
            return
        self.flush()
        self.reading.blocks.append(block)

    def skip(self, message: str, start: int, end: int) -> int:
        self.emit(Skipped(message, self.span(start, end)))
        return end

    def comment(self, start: int, end: int) -> None:
        """Keep the comment between these offsets if it is addressed to us."""
        self.directive(self.text[start:end], start, end)

    def directive(self, comment: str, start: int, end: int) -> None:
        if match := re.match(r"[\s%]*+derive\s*+:(.*)", comment, re.S | re.I):
            self.emit(Directive(" ".join(match[1].split()), self.span(start, end)))

    def heading(self, level: int, start: int, end: int) -> None:
        if self._in_heading or self.reading.in_preamble:
            return
        self.flush()
        blocks, first = self.reading.blocks, len(self.reading.blocks)
        self._in_heading = self.line_has_words = True
        self.scan(self.rules, start, end)
        self._in_heading = False
        self.write("\n\n")
        self.flush()
        parts = blocks[first:]
        title = "".join(
            part.text if isinstance(part, Prose) else f"${part.latex}$"
            for part in parts
            if isinstance(part, Prose | Maths)
        )
        if not any(isinstance(part, Maths) for part in parts):
            parts = [part for part in parts if not isinstance(part, Prose)]
        blocks[first:] = [Heading(" ".join(title.split()), level, self.span(start, end)), *parts]

    def include(
        self,
        names: Sequence[str],
        reader: Callable[[Source, DocumentBuilder], None],
        where: Match,
        required: bool = True,
    ) -> None:
        self.flush()
        try:
            if path := self.reading.locate(names):
                self.reading.include(path, reader)
            elif required:
                raise DocumentError("there is no such file")
        except DocumentError as error:
            if required or self.reading.root:
                self.skip(f"{names[0]} was not read: {error}", *where.span())


def replace(pattern: str, template: str = "", cites: bool = False) -> Rule:
    """A rule that turns markup into the words of `template`."""

    def handle(scan: Scanner, match: Match) -> int:
        scan.write(match.expand(template))
        if cites:
            scan.cite()
        return match.end()

    return pattern, handle


def hide(opener: str, closer: str, *, comment: bool = False, cites: bool = False) -> Rule:
    """A rule that passes over code or a comment. `closer` may hold the opener's group 1."""

    def handle(scan: Scanner, match: Match) -> int | None:
        name = re.escape(match[1]) if r"\1" in closer else ""
        close = scan.find(closer.replace(r"\1", name), match.end())
        if not close:
            return None
        if comment:
            scan.comment(match.end(), close.start())
        if cites:
            scan.cite()
        return close.end()

    return opener, handle


def comment(pattern: str) -> Rule:
    """A rule for a comment whose text is group 1."""

    def handle(scan: Scanner, match: Match) -> int:
        scan.comment(*match.span(1))
        return match.end()

    return pattern, handle
