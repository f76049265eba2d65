"""Split the text of a claim or a hypothesis into words and formulas. Dollars are optional."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Any

from derive.maths.algebra.functions import BY_SPELLING
from derive.reading.notation.runs import Expression, Run, Runs, read_formula
from derive.reading.notation.spelling import spell
from derive.text.documents.model import Maths
from derive.text.latex import vocabulary
from derive.text.latex.errors import Unreadable
from derive.text.latex.macros import Macros
from derive.text.latex.recent import tokens_of
from derive.text.latex.rows import INFIX
from derive.text.latex.tokens import Token, extent, render
from derive.text.results import Code
from derive.text.source import Source, Span

DOTS = "…"
_DELIMITED = re.compile(
    r"\$\$(.+?)\$\$|\$(.+?)(?<!\\)\$|(?<!\\)\\\((.+?)\\\)|(?<!\\)\\\[(.+?)\\\]", re.S
)
_WORD = re.compile(r"(?<![^\s,;:-])[A-Za-z][A-Za-z.'’-]*(?![^\s,;:])")
_IN_PROSE = re.compile(
    r"[^\W\d_]+|[,;:]|\.\.\.|…|(?:(?<![\w$)])[-−])?\d+(?:\.\d+)?(?:/\d+)?|[^\s.'’()-]"
)
_AFTER_A_FORMULA = re.compile(r"(?<=[\w)\]]) +((?=[a-z]*[aeiou])[a-z]{4,}|a\.[se]\.)(?![\w(^])")
_AS_WORDS = {
    **{mark: mark for mark in ",;:"},
    r"\forall": "for all",
    r"\exists": "exists",
    r"\land": "and",
    r"\lor": "or",
    r"\implies": "implies",
    r"\iff": "iff",
    r"\impliedby": "impliedby",
}
_BEFORE_AN_ARTICLE = frozenset(
    {"is", "be", "has", "follows", "form", "forms", "are", "have", "denotes", "denote"}
)
_AFTER_A_LETTER = frozenset({"with", "where", "when", "such", "that", "modulo", "divided", "onto"})
_CALLED = frozenset(BY_SPELLING) | {"gcd", "lcm", "rank", "trace"}


@cache
def phrases() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "phrases.toml").read_text(encoding="utf-8"))


@cache
def glossary() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "glossary.toml").read_text(encoding="utf-8"))


@cache
def _is_prose(word: str) -> bool:
    """Whether every part of it occurs in some phrase."""
    return all(_known_words().fullmatch(part) for part in re.findall("[a-z]+", word.lower()))


@cache
def _known_words() -> re.Pattern[str]:
    table = phrases()
    keys = (*table["descriptions"], *table["rewordings"], *glossary()["notions"])
    found = re.findall(r"[a-z]{2,}\??", " ".join(keys))
    words = {*found, *table["grammar"]["words"].split()} - {*table["grammar"]["endings"].split()}
    return re.compile(rf"(non|semi|anti|skew)?({'|'.join(sorted(words))})(ly)?")


@dataclass(eq=False)
class Formula:
    """One term, or one run of relations. `modulus` is the n of a closing `\\pmod{n}`."""

    run: Run
    span: Span
    modulus: Formula | None = None
    sides: list[Expression] = field(init=False)

    def __post_init__(self) -> None:
        self.sides = self.run.sides

    @property
    def signs(self) -> list[str]:
        return [sign.token.text for sign in self.run.signs]

    @property
    def is_name(self) -> bool:
        tree = self.sides[0].tree
        name = spell(tree) if tree else None
        return name is not None and not name.uppers and name.stem != r"\pi"

    def side(self, at: int) -> Formula:
        """As a formula of its own."""
        written = self.sides[at]
        return _formulas(written.span.source, list(written.tokens))[0]

    def unreadable(self, message: str, code: Code = Code.UNSUPPORTED) -> Unreadable:
        return Unreadable(code, message, self.span.start, self.span.end)


Piece = str | Formula


def pieces_of(source: Source, macros: Macros) -> list[Piece]:
    """Words come in lower case. Raises `Unreadable`."""
    text, found = source.text, []
    is_bare = not _DELIMITED.search(text)
    at = 0
    # A tilde is a space to LaTeX, but nobody pads a space.
    text = re.sub(r"(?<= )~(?= )", "∼", text) if "\\" in text else text.replace("~", "∼")
    for start, end, after, before in _bare_maths(text) if is_bare else _delimited_maths(text):
        found += _prose(source, at, before, macros)
        _refuse_words(text, start, end)
        tokens = tokens_of(text[start:end], start, macros)
        found += _maths(source, _plainly_typed(tokens) if is_bare and "\\" not in text else tokens)
        at = after
    found += _prose(source, at, len(text), macros)
    while found and found[-1] in (",", ";"):
        found.pop()
    return found


def _refuse_words(text: str, start: int, end: int) -> None:
    """A word that follows a formula would otherwise be read as a product of letters."""
    for match in _AFTER_A_FORMULA.finditer(text, start, end):
        word, before = match[1], text[start : match.start()]
        is_maths = word in {*_CALLED, *vocabulary.PLAIN_WORDS} or "\\" + word in vocabulary.LETTERS
        if not is_maths and before.count("{") == before.count("}"):
            raise Unreadable(Code.SYNTAX, f"“{word}” is not understood", *match.span(1))


def _delimited_maths(text: str) -> Iterator[tuple[int, int, int, int]]:
    for match in _DELIMITED.finditer(text):
        yield *match.span(match.lastindex or 0), match.end(), match.start()


def _bare_maths(text: str) -> Iterator[tuple[int, int, int, int]]:
    """Whatever is not a word of the phrases, outside any bracket."""
    words: list[re.Match[str]] = []
    for match in _WORD.finditer(text):
        word, before = match[0].rstrip("."), text[: match.start()]
        depth = sum(map(before.count, "({[")) - sum(map(before.count, ")}]"))
        follows = words and not text[words[-1].end() : match.start()].strip(" -")
        last = words[-1][0].lower() if follows else ""
        following = re.match(r" +([a-z]{4,})\b", text[match.end() :])
        is_adjective = following and _is_prose(following[1]) and following[1] not in _AFTER_A_LETTER
        is_article = word == "a" and (
            last in _BEFORE_AN_ARTICLE or (last in ("of", "with", "from") and is_adjective)
        )
        is_letter = len(word) < 3 and word.lower() not in ("an", "is", "be", "in", "of", "to", "on")
        is_letter &= not (word == "th" and before.endswith("-"))
        is_letter &= not (word in ("or", "if", "as", "at", "by") and _stands_apart(text, match))
        is_named = "\\" + word in vocabulary.LETTERS and last not in (
            *_BEFORE_AN_ARTICLE,
            "a",
            "the",
        )
        if (word == "phi" and last.startswith("euler")) or (
            not depth and (is_article or (_is_prose(word) and not is_letter and not is_named))
        ):
            words.append(match)
    at = 0
    for start, end in [*(word.span() for word in words), (len(text), len(text))]:
        stop = at + len(text[at:start].rstrip(" \n-"))
        if text[at:stop].strip():
            yield at, stop, stop, at
        at = end


def _stands_apart(text: str, word: re.Match[str]) -> bool:
    """The `at` of `v = u + at` is a product."""
    before, after = text[: word.start()].rstrip()[-1:], text[word.end() :].lstrip()[:1]
    return bool(after) and after not in "+*/=<>^" and (not before or before not in "+-*/=<>")


def _prose(source: Source, start: int, end: int, macros: Macros) -> list[Piece]:
    found: list[Piece] = []
    for match in _IN_PROSE.finditer(source.text, start, end):
        word = match[0]
        if word[-1].isdigit():
            found += _maths(source, tokens_of(word, match.start(), macros))
        else:
            found.append(DOTS if word == "..." else "by" if word == "×" else word.lower())
    return found


def _plainly_typed(tokens: list[Token]) -> list[Token]:
    """`alpha`, `abs(x)`, `!=` and the x of `n x m`, as a shell or a program has them."""
    found: list[Token] = []
    at = 0
    while at < len(tokens):
        end = at + 1
        while end < len(tokens) and tokens[at].text.isalpha() and tokens[end].text.isalpha():
            if tokens[end].gap:
                break
            end += 1
        first, word = tokens[at], "".join(token.text for token in tokens[at:end])
        following = tokens[end].text if end < len(tokens) else ""
        whole = replace(first, raw=word, end=tokens[end - 1].end)
        if word in ("gamma", "Gamma") and following == "(":
            found.append(replace(whole, text=r"\Gamma"))
        elif "\\" + word in vocabulary.LETTERS and word not in ("xi", "Re", "Im"):
            found.append(replace(whole, text="\\" + word))
        elif word in ("inf", "oo", "infinity"):
            found.append(replace(whole, text=r"\infty"))
        elif word in _CALLED and word not in vocabulary.PLAIN_WORDS and following == "(":
            found.append(replace(whole, text=r"\text", note=word))
        elif word == "!" and following == "=" and first.gap:
            end += 1
            found.append(replace(first, text=r"\ne", raw="!=", end=tokens[at + 1].end))
        else:
            found += tokens[at:end]
        at = end
    return found


def _maths(source: Source, tokens: list[Token]) -> list[Piece]:
    found: list[Piece] = []
    part: list[Token] = []
    depth = 0

    def close() -> None:
        while part and part[-1].text in (".", r"\quad", "\\\\"):
            part.pop()
        if [token.text for token in part] == [r"\dots"]:
            found.append(DOTS)
        elif part:
            for number, formula in enumerate(_formulas(source, part[:])):
                found.extend(["and", formula] if number else [formula])
        part.clear()

    for at, token in enumerate(tokens):
        words = None if depth else _as_words(tokens, at)
        if words is not None:
            close()
            found += words
        elif part or token.text != r"\quad":
            depth += token.text in (*vocabulary.CLOSERS, "{", r"\begin")
            depth -= token.text in (*vocabulary.CLOSING, "}", r"\end")
            part.append(token)
    close()
    return found


def _as_words(tokens: list[Token], at: int) -> list[str] | None:
    token = tokens[at]
    if token.text in ("|", r"\mid") and _is_divisibility(tokens):
        return ["divides"]
    if token.text == r"\text":
        said = re.findall(r"[a-z]+|[,;:]", token.note.lower())
        joins = said and (
            said[0] in phrases()["grammar"]["words"].split() or said[0] in ("and", ",")
        )
        before, after = (tokens[n].text if 0 <= n < len(tokens) else "" for n in (at - 1, at + 1))
        if before in INFIX or (not before and after in INFIX):
            return None  # it names a quantity
        alone = said in (["even"], ["odd"], ["prime"])
        return ["is"] * alone + said if (joins or alone) and "$" not in token.note else None
    digits = [each.text.isdigit() and not each.gap for each in tokens[at + 1 : at + 5]]
    is_grouped = (
        at and tokens[at - 1].text.isdigit() and digits in ([True] * 3, [True] * 3 + [False])
    )
    if token.text not in _AS_WORDS or (token.text == "," and is_grouped):
        return None
    return _AS_WORDS[token.text].split()


def _is_divisibility(tokens: list[Token]) -> bool:
    """One bar, in a formula with no relation."""
    texts = [token.text for token in tokens]
    return texts.count("|") + texts.count(r"\mid") == 1 and vocabulary.RELATIONS.isdisjoint(texts)


def _formulas(source: Source, tokens: list[Token]) -> list[Formula]:
    """Several, if it is a display with several rows."""
    span = Span(source, *extent(tokens))
    parsed = read_formula([(Maths(span.text, span, True), tokens)])
    for statement in parsed.statements:
        remark = statement.remark
        for token in statement.sides[-1][-1:]:  # a name at the end is also offered as a remark
            remark = remark.replace(token.note, "", 1)
        aside = f"{statement.lead} {remark} {render(statement.loose)}".strip()
        if aside or (statement is parsed.statements[0] and not statement.sides[0]):
            message = f"“{aside}” is not read here" if aside else "a relation has no left side"
            raise Unreadable(Code.SYNTAX, message, span.start, span.end)
    Runs().add(parsed)
    found = []
    for run in parsed.runs:
        for side in run.sides:
            if side.error:
                raise side.error
        written = next((s.statement.modulus for s in run.signs if s.statement.modulus), None)
        found.append(Formula(run, span, _formulas(source, written)[0] if written else None))
    if not found:
        raise Unreadable(Code.SYNTAX, "there is no formula here", span.start, span.end)
    return found
