"""The author's own corrections: `derive:` comments, and the declarations in the settings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.reading.notation.runs import Runs, read_formula
from derive.reading.prose.sentences import Sentence
from derive.text.documents import model
from derive.text.latex.macros import Macros
from derive.text.latex.recent import tokens_of
from derive.text.latex.vocabulary import LETTERS
from derive.text.source import Source, Span

EXAMPLES = "`ignore`, `verify`, `s > 0`, `A is an n x n symmetric matrix` or `f is a function`"

_VERB = re.compile(r"\s(is|are|has|have)\s")
_SIZE = re.compile(
    r"(?<!\S)(\\?\w{1,6})\s*(?:\sx\s|×|\\times|\sby\s|-by-)\s*(\\?\w{1,6})(?!\S)"
    r"|(?<=length )(\w+)|(?<=size )(\w)\b(?! *(?:x|×|by))|\b(\w)(?=-dimensional|-vector)"
)


def from_settings(declarations: Sequence[str]) -> list[model.Directive]:
    return [
        model.Directive(text, Span(Source("<settings>", text), 0, len(text)))
        for text in declarations
    ]


def sentences_of(directive: model.Directive, position: int, macros: Macros) -> Iterator[Sentence]:
    """Each declaration in it, as a sentence that stands before the run at `position`."""
    for text in filter(str.strip, re.split(r"(?<!\\);(?![^(]*\))", directive.text[:2000])):
        sentence = Sentence(directive.span, 0, position, position - 1)
        for number, part in enumerate(_with_dollars(text.strip().rstrip(".")).split("$")):
            if number % 2 == 0:
                sentence.text += part
                continue
            block = model.Maths(part, Span(Source("<directive>", part), 0, len(part)), False)
            formula = read_formula([(block, tokens_of(part, 0, macros))])
            Runs().add(formula)
            sentence.add(formula)
        sentence.first, sentence.last = position, position - 1
        yield sentence


def _with_dollars(text: str) -> str:
    """Mark the maths in a declaration that was typed without dollars."""
    if "$" in text:
        return text
    verb = _VERB.search(text)
    subjects, rest = (text[: verb.start()], text[verb.start() :]) if verb else (text, "")
    subjects = re.sub(r"(?<![\\a-zA-Z])[a-zA-Z]{2,}", _greek, subjects)
    rest = _SIZE.sub(lambda size: "$" + r" \times ".join(filter(None, size.groups())) + "$", rest)
    return " and ".join(f"${subject}$" for subject in re.split(r"\sand\s", subjects)) + rest


def _greek(word: re.Match[str]) -> str:
    return "\\" + word[0] if "\\" + word[0] in LETTERS else word[0]
