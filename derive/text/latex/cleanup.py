"""Remove from the tokens what only affects the look of a formula.

Afterwards a sized delimiter, a `\\text`, a label, a reference, a `\\begin`, an `\\end` and an
annotated relation sign are one token each.
"""

from __future__ import annotations

import re

from derive.text.latex import habits, plain
from derive.text.latex import vocabulary as words
from derive.text.latex.dirac import with_bras_and_kets
from derive.text.latex.marks import with_marks_told
from derive.text.latex.tokens import NEW_LINE, Token, extent, render

_ANGLES = {"<": r"\langle", ">": r"\rangle"}
_NEGATED = {"=": r"\ne", r"\in": r"\notin"}
_WITH_CONTENT = words.commands("text label eqref begin end")
_ARROWS = {r"\xrightarrow": r"\to", r"\xRightarrow": r"\implies", r"\xlongequal": "="}
_STACKED = (r"\overset", r"\underset")
_LENGTH = re.compile(r"-?[\d.]+ ?(pt|em|ex|mm|cm|in|mu)|\\\w+")
_NARROW = re.compile(r"-.*|0?\.[0-4]\d*em|[0-4](\.\d*)?pt|[01](\.\d*)?mm")  # it sets nothing apart
_DELIMITERS = frozenset({*words.CLOSERS, *words.CLOSING, *words.BARS, ".", "/", r"\mid"})
_SPECIAL = frozenset().union(
    *(words.SPACES, words.INVISIBLE, words.INVISIBLE_WITH_ARGUMENT, words.SIZES, words.WRAPPERS),
    *(_WITH_CONTENT, _ARROWS, words.commands("not overset underset textbf \\")),
)
_BREAKS = words.RELATIONS | words.IMPLICATIONS | {"&", "\\\\"}
_LONE = words.RELATIONS | words.IMPLICATIONS | words.SIGNS | words.BARS | {",", "/", r"\cdot"}


def clean(tokens: list[Token]) -> list[Token]:
    texts = {token.text for token in tokens}
    if "$" in texts:
        tokens = habits.with_maths_out_of_text(habits.with_words_as_text(tokens))
    if any(text.endswith("penalty") for text in texts):
        tokens = habits.without_penalties(tokens)
    tokens = habits.with_upright_words_as_text(habits.with_plain_scripts(tokens))
    tokens = habits.with_plain_primes(tokens)
    tokens = _Cleaner(_without_idle_braces(plain.with_powers(tokens))).run()
    tokens = habits.with_angles(habits.with_joined_signs(_without_null_delimiters(tokens)))
    return plain.with_exponents_of_ten(with_marks_told(with_bras_and_kets(tokens)))


def _partners(tokens: list[Token]) -> dict[int, int]:
    """The position of the `}` for each `{`."""
    partners, opened = {}, []
    for position, token in enumerate(tokens):
        if token.text == "{":
            opened.append(position)
        elif token.text == "}" and opened:
            partners[opened.pop()] = position
    return partners


def _without_idle_braces(tokens: list[Token]) -> list[Token]:
    """Drop the braces of `{)}^T`, which cut across brackets, and those of `{=}` and `{\\Big|}`.

    Equation editors also put braces round the array of a list of cases.
    """
    idle = set()
    groups: list[list[int]] = []  # the position of a brace, and the brackets open since
    for position, token in enumerate(tokens):
        text = token.text
        if text == "{":
            groups.append([position, 0])
        elif not groups:
            continue
        elif text in words.CLOSERS or text in words.CLOSING:
            groups[-1][1] += 1 if text in words.CLOSERS else -1
        elif text == "}":
            first, unclosed = groups.pop()
            before = tokens[first - 1].text if first else ""
            lone = position == first + 2 and tokens[first + 1].text in _LONE
            lone |= position == first + 3 and tokens[first + 1].text in words.SIZES
            lone |= before == r"\{" and tokens[first + 1].text == r"\begin"
            argument = before in ("^", "_") or before in _SPECIAL or before in words.FONTS
            # An argument that lacks a bracket is left for the parser to report.
            argument |= before in (r"\frac", r"\sqrt") or (before == "}" and position > first + 3)
            if not argument and (unclosed or lone):
                idle |= {first, position}
                if lone and tokens[first + 1].text == "," and _is_decimal_comma(tokens, first):
                    tokens[first + 1].text = "."
                _absorb(tokens[first + 1], tokens[position - 1], tokens[first], token)
    return [token for position, token in enumerate(tokens) if position not in idle]


def _is_decimal_comma(tokens: list[Token], at: int) -> bool:
    """`0{,}5`, but not `10{,}000`."""
    digits = [token.text.isdigit() for token in tokens[max(at - 1, 0) : at + 7]]
    thousands = digits[4:8] in ([True] * 3, [True] * 3 + [False])
    after_zero = tokens[at - 1].text == "0" and not (at > 1 and tokens[at - 2].text.isdigit())
    return at > 0 and digits[0] and digits[4:5] == [True] and (after_zero or not thousands)


def _absorb(first: Token, last: Token, opening: Token, closing: Token) -> None:
    """Widen the content's position over what was dropped round it."""
    first.start = min(first.start, opening.start)
    first.gap = max(first.gap, opening.gap)
    last.end = max(last.end, closing.end)


class _Cleaner:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.partners = _partners(tokens)
        self.position = 0
        self.dropped: set[int] = set()

    def run(self) -> list[Token]:
        output: list[Token] = []
        gap = spaces = 0
        while self.position < len(self.tokens):
            token = self.tokens[self.position]
            self.position += 1
            if self.position - 1 in self.dropped:
                continue
            if token.text in _SPECIAL and not self._keep(token):
                gap = max(gap, token.gap, NEW_LINE if token.text == "\\\n" else 0)
                spaces += token.text in words.SPACES
                continue
            if token.raw.startswith((r"\lv", r"\lV", r"\rv", r"\rV")):
                token.side = "left" if token.raw[1] == "l" else "right"
            if gap or spaces:
                token.gap, token.spaces = max(gap, token.gap), spaces
                gap = spaces = 0
            output.append(token)
        return output

    def _peek(self) -> str:
        return self.tokens[self.position].text if self.position < len(self.tokens) else ""

    def _argument(self) -> list[Token]:
        first = self.position
        last = self.partners.get(first)
        self.position = min(len(self.tokens), (first if last is None else last) + 1)
        return self.tokens[first : first + 1] if last is None else self.tokens[first + 1 : last]

    def _optional(self) -> list[Token]:
        if self._peek() == "[":
            for last in range(self.position, min(self.position + 16, len(self.tokens))):
                if self.tokens[last].text == "]":
                    inside = self.tokens[self.position + 1 : last]
                    self.position = last + 1
                    return inside
        return []

    def _skip_options(self) -> None:
        if self._peek() == "[":
            while self._peek() not in ("]", ""):
                self._argument()
            self._argument()

    def _swallow(self, token: Token, first: int) -> None:
        """Make one token of everything from `first` to here."""
        parts = self.tokens[first : self.position]
        token.raw = render(parts)
        token.start, token.end = extent(parts)

    def _keep(self, token: Token) -> bool:
        """Read a special command's arguments. Says whether its token stays."""
        text, first = token.text, self.position - 1
        if text in words.SIZES:
            return self._delimiter(token)
        if text in words.WRAPPERS or text == r"\color":
            self._unwrap(token)
            return False
        if text in _STACKED:
            return self._annotated_sign(token)
        if text == "\\\\":
            tight = self._peek() == "[" and not self.tokens[self.position].gap
            if tight and not _LENGTH.fullmatch(render(self._optional())):
                self.position = first + 1
        elif text == r"\not" and self._peek() in words.RELATIONS:
            token.text = _NEGATED.get(self._argument()[0].text, r"\nsim")
        elif text in _ARROWS:
            self._optional()
            token.text, token.note = _ARROWS[text], render(self._argument())
        elif text == r"\textbf":
            if self.partners.get(self.position, 0) - self.position > 4:
                token.text, token.note = r"\text", render(self._argument())
        elif text in _WITH_CONTENT:
            self._content(token)
        elif text in words.INVISIBLE_WITH_ARGUMENT:
            length = render(self._argument())
            if not text.startswith(r"\hspace") or _NARROW.fullmatch(length.replace(" ", "")):
                return False
            token.text = r"\quad"
        elif text != r"\not":
            return False
        self._swallow(token, first)
        return True

    def _content(self, token: Token) -> None:
        token.note = render(self._argument())
        if token.text in (r"\begin", r"\end"):
            token.note = token.note.replace(" ", "").rstrip("*")
            token.note = re.sub(r"^([pbBvV])small(?=matrix$)", r"\1", token.note)
        if token.text == r"\begin":
            start = self.position
            if render(self._optional()) not in ("t", "b", "c", "l", "r"):
                self.position = start
            if token.note == "empheq":
                self._skip_options()
                self._argument()
            if token.note in words.WITH_COLUMN_ARGUMENT:
                self._argument()

    def _delimiter(self, token: Token) -> bool:
        if is_braced := self._at_braced_delimiter():
            self.dropped.add(self.position + 2)
            self.position += 1
        following = self._peek()
        following = _ANGLES.get(following, following)
        if following not in _DELIMITERS:
            return False
        if token.text.endswith(("left", "l")):
            token.side = "left"
        elif token.text.endswith(("right", "r")):
            token.side = "right"
        elif token.text in (r"\middle", r"\bigm", r"\Bigm") and following == "|":
            following = r"\mid"
        self.position += 1
        raw = token.raw + self.tokens[self.position - 1].raw
        self._swallow(token, self.position - 2 - is_braced)
        token.text, token.raw = following, raw if is_braced else token.raw
        return True

    def _at_braced_delimiter(self) -> bool:
        """As in `\\bigg{|}`."""
        is_group = self.partners.get(self.position) == self.position + 2
        return is_group and self.tokens[self.position + 1].text in _DELIMITERS

    def _unwrap(self, token: Token) -> None:
        if token.text != r"\boxed":
            self._optional()
        for _ in range(words.WRAPPERS.get(token.text, 1)):
            self._argument()
        first, last = self.position, self.partners.get(self.position)
        if last is None or last == first + 1:
            return
        inside = self.tokens[first + 1 : min(last, first + 500)]
        scripted = last + 1 < len(self.tokens) and self.tokens[last + 1].text in ("^", "_")
        holds_relation = any(part.text in _BREAKS for part in inside)
        if token.text != r"\mathop" and (scripted or token.text == r"\boxed") > holds_relation:
            self.tokens[first].start = token.start
            return
        self.dropped |= {first, last}
        if not holds_relation:
            _absorb(inside[0], self.tokens[last - 1], token, self.tokens[last])

    def _annotated_sign(self, token: Token) -> bool:
        first = self.position - 1
        self._optional()
        note = self._argument()
        sign = self._argument()
        if len(sign) == 1 and sign[0].text in words.RELATIONS | words.IMPLICATIONS:
            token.text, token.note = sign[0].text, render(note[:200])
        elif (
            sign
            and sign[0].text in _STACKED
            and (inner := [t for t in sign[-2:] if t.text in _BREAKS])
        ):
            token.text = inner[0].text
        else:
            self.position = first + 1
            return True
        self._swallow(token, first)
        return True


def _without_null_delimiters(tokens: list[Token]) -> list[Token]:
    """`\\left.` and `\\right.` go, except round an evaluation bar and after a list of cases."""
    if not any(token.text == "." and token.side for token in tokens):
        return tokens
    output: list[Token] = []
    opened: list[tuple[Token, str]] = []
    for token, following in zip(tokens, [*tokens[1:], tokens[-1]], strict=True):
        if token.side == "left":
            opened.append((token, following.text))
        elif token.side == "right" and opened:
            opener, content = opened.pop()
            if opener.text == "." and token.text == "|":
                opener.text, opener.side = "(", "null"
                output.append(Token(")", "", token.start, token.start, side="null"))
            elif token.text == "." and opener.text == r"\{" and content == r"\begin":
                token.text, token.side = r"\}", "null"
        output.append(token)
    return [token for token in output if not (token.text == "." and token.side)]
