"""Find lines of Unicode mathematics with no delimiters, as pasted from a chat or a PDF."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.text.documents.model import Block, Maths, Prose
from derive.text.latex.vocabulary import FUNCTIONS, PLAIN_WORDS
from derive.text.source import Span

_LONGEST_LINE = 300
_SYMBOLS = "−×·⋅÷±√∑∏∫∂∇∞≤≥≠≈′″°½¼¾‖⟨⟩⁰¹²³⁴-⁾ⁿⁱᵀᵗᵃᵇᶜᵈᵏᵐᵖʳˢˣʸᶻ₀-₋ᵢⱼₖₗₘₙₚₛₜₓΑ-ωϕϵℓ𝐀-𝟿"
_UNICODE = re.compile(f"[{_SYMBOLS}]")
_FORMULA = re.compile(rf"[-+*/^_=<>()\[\]|!.,' \t0-9A-Za-z{_SYMBOLS}\u0302-\u0307]+")
_RELATION = re.compile("[=≤≥≈]")
_WORD = re.compile(
    r"[A-Za-z]{4,}|[Α-ω]{4,}|\b(?:if|so|is|or|as|to|at|in|of|we|by|and|for|[Ll]et)\b"
)
_LINE = re.compile(r"^[ \t>]*(?:[-*•] +)?(.*\S)", re.MULTILINE)
_BRACKETED_SCRIPT = re.compile(r"(?<=[\^_])\(")
_MARKUP = str.maketrans("", "", "*_[] \t")


def with_pasted_lines(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Prose) and _RELATION.search(block.text) and not block.text.isascii():
            yield from _split(block)
        else:
            yield block


def _split(prose: Prose) -> Iterator[Block]:
    source, start, end = prose.span.source, prose.span.start, prose.span.end
    said = prose.text.split("\n")
    previous = None
    for line in _LINE.finditer(source.text, source.text.rfind("\n", 0, start) + 1, end):
        follows = previous is not None and source.text[previous : line.start()].strip(" ") == "\n"
        ends = source.text[line.end() : line.end() + 80].lstrip(" \t")[:1] in ("", "\n")
        if not (ends and line.start(1) >= start and _is_formula(line[1], follows)):
            continue
        # The line must be among the words too, and not in code or a comment that they leave out.
        at = next((n for n, each in enumerate(said) if _bare(each) == _bare(line[1])), None)
        if at is None:
            continue
        if (before := "\n".join(said[:at])).strip():
            yield replace(prose, text=before, span=Span(source, start, line.start()))
        yield Maths(_as_latex(line[1]), Span(source, *line.span(1)), display=True)
        said, start, previous = said[at + 1 :], line.end(), line.end()
    if previous is None or "".join(said).strip():
        yield replace(prose, text="\n".join(said), span=Span(source, start, end))


def _bare(line: str) -> str:
    return line.translate(_MARKUP).lstrip("-•>")


def _is_formula(line: str, follows: bool) -> bool:
    """One that `follows` another needs no Unicode of its own."""
    if len(line) > _LONGEST_LINE or not (_FORMULA.fullmatch(line) and _RELATION.search(line)):
        return False
    is_worded = any(
        word not in PLAIN_WORDS and f"\\{word}" not in FUNCTIONS for word in _WORD.findall(line)
    )
    has_operand = any(character.isalnum() for character in line)
    return has_operand and not is_worded and (follows or bool(_UNICODE.search(line)))


def _as_latex(line: str) -> str:
    """The same length, with `e^(2x)` as `e^{2x}`."""
    characters = list(line)
    for opening in _BRACKETED_SCRIPT.finditer(line):
        depth = 0
        for at in range(opening.start(), len(line)):
            depth += (line[at] == "(") - (line[at] == ")")
            if not depth:
                characters[opening.start()], characters[at] = "{", "}"
                break
    return "".join(characters)
