"""LaTeX source as tokens that know their position."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from derive.text.latex.vocabulary import LETTERS, SPELLINGS

TIGHT, SPACE, NEW_LINE, BLANK_LINE = range(4)

_TOKEN = re.compile(
    r"((?:[\s\u200b-\u200d\u2060-\u2064\ufeff]+|(?<!\d)%[^\n]*|(?<=\n)•|^•)*)"
    r"(\\(?:operatorname|tag|hspace|(?:re)?newcommand|providecommand|Declare(?:MathOperator|RobustCommand))\*|\\[a-zA-Z]+|\\[\s\S]"
    r"|#\d|:=|=:|<=>|<=|>=|=>|==|->|\.\.\.|[^\W\d_][\u0302-\u0304\u0307\u20d7]|[⁰¹²³⁴-⁻⁽⁾ⁿⁱᵀᵗᵃᵇᶜᵈᵏᵐᵖʳˢˣʸᶻ]+"
    r"|[₀-₋ᵢⱼₖₗₘₙₚₛₜₓ]+|[\s\S]|\Z)"
)
_REMARK = re.compile(r"(\\[\\%])|(?<!\d)%[^\n]*|^•", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n\s*\n|•")
_COMBINING = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot", "\u20d7": "vec"}
_LOOK_ALIKES = {"ϵ": "epsilon", "ε": "varepsilon", "ϕ": "phi", "φ": "varphi", "∆": "Delta"}
_LATIN_TWINS = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True))


@dataclass(slots=True, eq=False)
class Token:
    """`text` is the usual spelling and `raw` the one typed. `gap` is the white space before it,
    and `spaces` counts the commands such as `\\,` there.

    A token from the body of a macro has the position of the whole call. `side` tells whether a
    delimiter is known to be "left" or "right". `note` is the content of a `\\text` or `\\label`,
    or what stands over a relation sign.
    """

    text: str
    raw: str
    start: int
    end: int
    gap: int = TIGHT
    from_macro: bool = False
    spaces: int = 0
    side: str = ""
    note: str = ""
    row: int = 0

    @property
    def spaced(self) -> bool:
        return self.spaces > 0

    @property
    def is_text_apart(self) -> bool:
        """Whether it is a `\\text` with a space before its first word, inside or out."""
        return self.spaced or self.raw.partition("{")[2].startswith((" ", "~", "\\"))


def copied(t: Token) -> Token:
    """`dataclasses.replace` takes eight times as long."""
    return Token(
        t.text, t.raw, t.start, t.end, t.gap, t.from_macro, t.spaces, t.side, t.note, t.row
    )


def tokenize(latex: str, offset: int = 0) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(latex):
        space, raw = match.groups()
        if not raw:
            break
        start, end = match.span(2)
        gap = _gap(space) if space else TIGHT
        if raw.isascii() or raw in SPELLINGS:
            tokens.append(Token(SPELLINGS.get(raw, raw), raw, start + offset, end + offset, gap))
            continue
        spelled = _spell(raw)
        for text in spelled:
            tokens.append(Token(text, text, start + offset, end + offset, gap, len(spelled) > 1))
            gap = TIGHT
    return tokens


def _gap(space: str) -> int:
    if "\n" not in space:
        return SPACE
    return BLANK_LINE if _BLANK_LINE.search(space) else NEW_LINE


@lru_cache(maxsize=1024)
def _spell(typed: str) -> tuple[str, ...]:
    """A Unicode character, or a run of raised or lowered ones, as LaTeX tokens."""
    if typed == "•":
        return (r"\cdot",)
    if typed in "°º":
        return ("^", r"\circ")
    if typed in "″‴":
        return ("'",) * (2 + (typed == "‴"))
    if typed in _LOOK_ALIKES:
        return ("\\" + _LOOK_ALIKES[typed],)
    style = unicodedata.decomposition(typed[0]).partition(" ")[0]
    plain = unicodedata.normalize("NFKD", typed)
    name = unicodedata.name(typed[0], "")
    if style in ("<super>", "<sub>"):
        inner = (SPELLINGS.get(character, character) for character in plain)
        return ("^" if style == "<super>" else "_", "{", *inner, "}")
    if style == "<fraction>":
        top, _, bottom = plain.partition("⁄")
        return (r"\frac", "{", *top, "}", "{", *bottom, "}")
    if len(plain) == 2 and plain[1] in _COMBINING:
        return ("\\" + _COMBINING[plain[1]], "{", *_spell(plain[0]), "}")
    for word, font in (("BOLD", "mathbf"), ("DOUBLE-STRUCK", "mathbb"), ("SCRIPT", "mathcal")):
        if style == "<font>" and word in name:
            return ("\\" + font, "{", *_spell(plain), "}")
    if len(plain) == 1 and (name := unicodedata.name(plain, "")).startswith("GREEK"):
        letter = name.split()[-1].lower().replace("lamda", "lambda")
        command = "\\" + (letter.title() if "CAPITAL" in name else letter)
        return (command if command in LETTERS else _LATIN_TWINS.get(plain, typed),)
    return (plain if len(plain) == 1 else typed,)


def extent(tokens: Sequence[Token]) -> tuple[int, int]:
    return min(token.start for token in tokens), max(token.end for token in tokens)


def render(tokens: Sequence[Token]) -> str:
    """The tokens as LaTeX on one line."""
    parts: list[str] = []
    after_command = False
    for token in tokens:
        raw = token.raw
        if parts and token.spaced:
            parts.append(r" \, ")
        elif parts and (token.gap or (after_command and raw[:1].isalpha())):
            parts.append(" ")
        parts.append(raw)
        after_command = raw[-1:].isalpha() and "\\" in raw
    return "".join(parts)


def without_comments(latex: str) -> str:
    """The same length, with spaces in place of comments and stray bullets."""
    return _REMARK.sub(lambda match: match[1] or " " * len(match[0]), latex)
