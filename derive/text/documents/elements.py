"""The elements of a web page that hold formulas, as trees that know their place in the page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

from derive.text.source import Source

_VOID = {"br", "col", "hr", "img", "input", "link", "meta", "wbr"}


@dataclass(eq=False)
class Tag:
    """`name` has no namespace prefix. The content lies between `opened` and `closed`."""

    name: str
    attributes: dict[str, str]
    line: int
    start: int
    opened: int
    closed: int = 0
    end: int = 0
    content: list[Tag | str] = field(default_factory=list)

    @property
    def children(self) -> list[Tag]:
        return [part for part in self.content if isinstance(part, Tag)]

    @property
    def classes(self) -> set[str]:
        return set(self.attributes.get("class", "").split())

    @property
    def text(self) -> str:
        return "".join(part for part in self.walk() if isinstance(part, str))

    def walk(self) -> Iterator[Tag | str]:
        pending: list[Tag | str] = [self]
        while pending:
            yield (part := pending.pop())
            pending += part.content[::-1] if isinstance(part, Tag) else ()

    def all(self, name: str) -> Iterator[Tag]:
        """Those with this name or class, from this one down."""
        tags = (part for part in self.walk() if isinstance(part, Tag))
        return (tag for tag in tags if tag.name == name or name in tag.classes)


def outermost(source: Source, wanted: Callable[[Tag], bool]) -> list[Tag]:
    """The wanted elements that lie in no other. One that is never closed has no `end`."""
    collector = _Collector(source, wanted)
    collector.feed(source.text)
    return collector.found


class _Collector(HTMLParser):
    def __init__(self, source: Source, wanted: Callable[[Tag], bool]) -> None:
        super().__init__()
        self.found: list[Tag] = []
        self._source, self._wanted = source, wanted
        self._open: list[Tag] = []
        self._names: Counter[str] = Counter()

    def _offset(self) -> int:
        return self._source.offset(self.getpos()[0]) + self.getpos()[1]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        start, written = self._offset(), self.get_starttag_text() or ""
        attributes = {name: text or "" for name, text in attrs}
        end = start + len(written)
        element = Tag(tag.rpartition(":")[2], attributes, self.getpos()[0], start, end)
        if self._open and self._open[0].name == "math" and element.name in ("math", "p", "div"):
            self._open.clear()  # it was left open, and must not cost the rest of the page
            self._names.clear()
        if not (self._open or self._wanted(element)):
            return
        (self._open[-1].content if self._open else self.found).append(element)
        if element.name in _VOID or written.endswith("/>"):
            element.closed = element.end = end
        else:
            self._open.append(element)
            self._names[element.name] += 1

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        while self._names[name]:
            element = self._open.pop()
            self._names[element.name] -= 1
            element.closed = self._offset()
            element.end = self._source.text.find(">", element.closed) + 1
            if element.name == name:
                break

    def handle_data(self, data: str) -> None:
        if self._open:
            self._open[-1].content.append(data)

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Word's `<![if …]>` and CDATA marks are passed over, and the rest is read as usual."""
        return i + len("<![")
