"""The Unicode characters of Typst, Word and MathML, spelled as LaTeX."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from derive.text.latex.tokens import tokenize
from derive.text.latex.vocabulary import FUNCTIONS, IMPLICATIONS, RELATIONS


def _table(entries: str) -> dict[str, str]:
    return {entry[0]: entry[1:] for entry in entries.split()}


_SPELLINGS = _table(
    r"""{\{ }\} %\% #\# $\$ &\& \\backslash _\_ ~\sim ^\textasciicircum °^{\circ} ″'' ‴''' ⁗'''' ∶:
    ⅆ\mathrm{d} ⅅ\mathrm{D} ⅇe ⅈi ⅉj ℎh ℏ\hbar ħ\hbar ℜ\Re ℑ\Im ℵ\aleph ı\imath ȷ\jmath
    𝚤\imath 𝚥\jmath
    ϑ\vartheta ϖ\varpi ϱ\varrho ς\varsigma ϰ\varkappa µ\mu ÷\div ∗* ⋆\star ∘\circ •\bullet
    ∧\wedge ∨\vee ¬\neg ⊕\oplus ⊖\ominus ∖\setminus ∃\exists ∄\nexists ∋\ni ⊂\subset ⊆\subseteq
    ⊃\supset ⊇\supseteq ⊊\subsetneq ≪\ll ≫\gg ≺\prec ≻\succ ⪯\preceq ⪰\succeq ≼\preceq ≽\succeq
    ≲\lesssim ≳\gtrsim ≶\lessgtr ≷\gtrless ≦\le ≧\ge ⊥\perp ⟂\perp ∥\parallel ∤\nmid ≁\nsim
    ≃\simeq ≅\cong ≜\triangleq ≐\doteq ≟\overset{?}{=} ≢\not\equiv ≮\not< ≯\not> ↦\mapsto
    ⟼\mapsto ⟵\gets ⟸\impliedby ↔\leftrightarrow ⟷\leftrightarrow ↑\uparrow ↓\downarrow
    ∴\therefore ∵\because ∬\iint ∭\iiint ∮\oint ∯\oiint ⋃\bigcup ⋂\bigcap ⨁\bigoplus ⨂\bigotimes
    ∐\coprod ⋀\bigwedge ⋁\bigvee ⌊\lfloor ⌋\rfloor ⌈\lceil ⌉\rceil ⟦\llbracket ⟧\rrbracket
    ⋯\cdots ⋮\vdots ⋱\ddots †\dagger ‡\ddagger ∠\angle △\triangle □\square ◻\square ∎\blacksquare
    ■\blacksquare ✓\checkmark"""
) | {
    "\u2329": r"\langle",
    "\u232a": r"\rangle",
    **dict.fromkeys("\u2001\u2003", r"\quad"),
    **dict.fromkeys("\xa0\u2000\u2002\u2004\u2005\u2006\u2007\u2009\u200a\u202f\u205f", r"\,"),
    **dict.fromkeys("\u200b\u200c\u200d\u2060\u2061\u2062\u2063\ufe00\ufe0e\ufeff〖〗▒", ""),
    "\u2064": "+",  # between the parts of a mixed number
}
# The marks that stand over a letter, in their combining and their spacing forms.
ACCENTS = {
    mark: command
    for command, marks in {
        r"\hat": "\u0302^ˆ",
        r"\tilde": "\u0303~˜∼",
        r"\bar": "\u0304¯ˉ",
        r"\overline": "\u0305\u0332‾―_–—−-",
        r"\dot": "\u0307˙.⋅",
        r"\ddot": "\u0308¨",
        r"\dddot": "\u20db",
        r"\vec": "\u20d7\u20d1→⇀",
        r"\check": "\u030cˇ",
        r"\breve": "\u0306˘",
        r"\mathring": "\u030a˚∘○",
        r"\acute": "\u0301´ˊ",
        r"\grave": "\u0300`ˋ",
    }.items()
    for mark in marks
}
BRACES = {
    **dict.fromkeys("⏞︷⎴⏜", r"\overbrace"),
    **dict.fromkeys("⏟︸⎵⏝", r"\underbrace"),
}
MATRICES = {"(": "pmatrix", "[": "bmatrix", "{": "Bmatrix", "|": "vmatrix", "‖": "Vmatrix"}
_TEXT_ESCAPES = str.maketrans({**{mark: "\\" + mark for mark in "{}%#$&_"}, "\\": "/", "^": " "})


@lru_cache(maxsize=2048)
def _character(character: str) -> str:
    if unicodedata.name(character, "").startswith("MATHEMATICAL ITALIC"):
        # One step of decomposition, since the full one would make ϵ and ε the same letter.
        character = chr(int(unicodedata.decomposition(character).split()[-1], 16))
    if character in _SPELLINGS or character.isascii():
        return _SPELLINGS.get(character, character)
    return joined(*(token.text for token in tokenize(character)))


def joined(*parts: str) -> str:
    """With a space wherever a command would run into a letter."""
    kept = [part for part in parts if part]
    return "".join(
        part + " " * (after[:1].isalpha() and bool(re.search(r"\\[a-zA-Z]+$", part[-30:])))
        for part, after in zip(kept, [*kept[1:], ""], strict=False)
    )


def symbols(text: str) -> str:
    """Characters in a formula."""
    return joined(*map(_character, re.sub(r"[ \t\r\n]+", " ", unicodedata.normalize("NFC", text))))


def words(text: str) -> str:
    """Ordinary text in a formula."""
    plain = re.sub(r"[\s\u200b]+", " ", text)
    return rf"\text{{{plain.translate(_TEXT_ESCAPES)}}}"


def operator(name: str) -> str:
    """An upright name, such as sin or Var."""
    name = "".join(name.split())
    if "\\" + name in FUNCTIONS:
        return "\\" + name
    return r"\bmod" if name == "mod" else rf"\operatorname{{{symbols(name)}}}"


def is_relation(latex: str) -> bool:
    tokens = tokenize(latex) if len(latex) < 30 else []
    return len(tokens) == 1 and tokens[0].text in RELATIONS | IMPLICATIONS


def is_tall(latex: str) -> bool:
    """Whether brackets round it should grow."""
    return bool(re.search(r"\\(?:frac|begin|sum|prod|int|binom)", latex))
