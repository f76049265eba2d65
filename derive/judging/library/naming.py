"""How plainly the words round a row name an entry, and what they call its letters."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache

from derive.judging.library.entries import Entry
from derive.maths.algebra.terms import Op
from derive.reading.model import Chain, Page

# In sentences.
CLOSE, AROUND, ANY_ROLE = 3, 14, 40
_FORMULA = re.compile(r"\$[^$]*\$")
_LAYOUT = re.compile(
    r"\\(?:math[a-z]+|text[a-z]*|operatorname|boldsymbol|bm|vec|rm|left|right|[bB]igg?[lr]?)"
    r"(?![a-zA-Z])|\\[,;:! ]|[{}\s]"
)
_BARS = re.compile(r"\\(?:mid|[lr]?vert)(?![a-zA-Z])")
_DOUBLE_BARS = re.compile(r"\\(?:\||parallel|[lr]?Vert)")
_NAME = re.compile(r"(?:D_)?\\?([A-Z]{2,}|[A-Za-z]{4,})")


class Naming(IntEnum):
    NONE = 0
    AROUND = 1  # in the heading, or some way before
    CLOSE = 2


def bare(latex: str) -> str:
    return _LAYOUT.sub("", _BARS.sub("|", _DOUBLE_BARS.sub("||", latex)))


@lru_cache(maxsize=8192)
def _words(text: str) -> str:
    """Singular, lower-case words between single spaces."""
    text = _FORMULA.sub(" ", text).lower().replace("isation", "ization").replace("ised", "ized")
    words = re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", text))
    return f" {' '.join(re.sub(r'ies$', 'y', word).removesuffix('s') for word in words)} "


def spoken(page: Page) -> tuple[str, ...]:
    """The prose, with the name of each distribution that a sentence gives in symbols."""
    prose = list(page.prose)
    for chain in page.chains if prose else ():
        last = chain.links[-1].right.term
        law = last.args[1] if last and last.op is Op.DENSITY else last
        if law and law.op is Op.DISTRIBUTION:
            prose[chain.sentence] += f" {law.data} distribution"
    return tuple(prose)


class Surroundings:
    """`prose` is what `spoken` makes of the page."""

    def __init__(self, page: Page, prose: tuple[str, ...], chain: Chain) -> None:
        self._prose, self._at = prose, chain.sentence
        self._heading = page.headings.get(chain.section, 0)
        self._remarks = chain.remarks
        self._left = bare(chain.links[0].left.expanded)

    def before(self, sentences: int) -> tuple[str, ...]:
        return self._prose[max(self._heading, self._at + 1 - sentences) : self._at + 1]

    @property
    def content(self) -> object:
        """All that its answers go by."""
        heading = self._prose[self._heading : self._heading + 1]
        before = min(self._at - self._heading, AROUND), min(self._at, ANY_ROLE)
        return heading, before, self._with_any_role, self._remarks, self._left

    @property
    def _with_any_role(self) -> tuple[str, ...]:
        return self._prose[max(0, self._at - ANY_ROLE) : self._at + 2]

    @property
    def words(self) -> set[str]:
        """Those that may name an entry."""
        return set(self._around.split())

    @cached_property
    def _close(self) -> str:
        return "".join(map(_words, (*self.before(CLOSE), self._remarks))) + self._own_name

    @cached_property
    def _around(self) -> str:
        heading = self._prose[self._heading : self._heading + 1]
        return "".join(map(_words, (*heading, *self.before(AROUND)))) + self._own_name

    @cached_property
    def _own_name(self) -> str:
        """`MSE = …` and `softmax(z) = …` name themselves."""
        name = _NAME.match(self._left)
        return _words(name[1]) if name else ""

    def says(self, phrases: Iterable[str], closely: bool = True) -> bool:
        words = self._close if closely else self._around
        return any(map(words.__contains__, map(_words, phrases)))

    def allows(self, entry: Entry) -> bool:
        return not self.says(entry.unless) and (not entry.about or self.says(entry.about))

    def picks_another(self, entry: Entry, place: int) -> bool:
        """Whether the words choose among the entry's conventions, and not this one."""
        said = [self.says(phrases.split("|")) for phrases in entry.picked_by]
        return len(said) == len(entry.formula) and any(said) and not said[place]

    def naming(self, entry: Entry) -> Naming:
        """Of an entry that is called by one of the words round the row."""
        if entry.left and not re.fullmatch(entry.left, self._left):
            return Naming.NONE
        if self.says(entry.unless) or (entry.about and not self.says(entry.about, closely=False)):
            return Naming.NONE
        # With the quantity named at hand, the topic may have been set earlier.
        named = self.says(entry.about) if entry.about else self.says(entry.called)
        return Naming.CLOSE if named else Naming.AROUND

    @cached_property
    def _with_letters(self) -> str:
        text = " ".join(self._with_any_role)
        return _FORMULA.sub(lambda formula: bare(formula[0]), text)

    @cached_property
    def _folded(self) -> str:
        return self._with_letters.casefold()

    def calls(self, letter: str, role: str, power: str = "") -> bool:
        """Whether it says "variance $v$" or "$v$ is the variance"."""
        if f"${bare(letter)}" not in self._with_letters or role.casefold() not in self._folded:
            return False  # and no pattern has to be compiled
        maths = rf"\${re.escape(bare(letter))}(?:_\w+)?{re.escape(power)}(?:[>=][^$]*)?\$"
        noun = rf"\b(?i:{re.escape(role)}s?(?: parameter| matrix| vector)?)"
        pattern = rf"{noun} (?:is )?{maths}|{maths} (?:is|be|denotes?) (?:\w+ ){{1,2}}{noun}"
        return re.search(pattern, self._with_letters) is not None

    def mentions(self, name: str) -> bool:
        return bare(name) in self._with_letters


class Index:
    """Entries by their names, which those of a topic share."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        topics: dict[tuple[str, ...], list[Entry]] = {}
        for entry in entries:
            topics.setdefault(entry.called, []).append(entry)
        self._topics = list(topics.items())
        self._by_longest_word: dict[str, set[int]] = {}
        for at, names in enumerate(topics):
            for name in names:
                longest = max(_words(name).split(), key=len, default="")
                self._by_longest_word.setdefault(longest, set()).add(at)

    def called(self, words: Surroundings) -> list[Entry]:
        """Those that the words round a row name."""
        near = {at for word in {"", *words.words} for at in self._by_longest_word.get(word, ())}
        topics = (self._topics[at] for at in sorted(near))
        return [e for names, own in topics if words.says(names, closely=False) for e in own]
