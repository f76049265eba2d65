"""The words of a `derive: verify` comment."""

from __future__ import annotations

import re
from dataclasses import dataclass

_KEYWORD = re.compile(r"(?:^|\s|,)(that|given|using)\b:?", re.IGNORECASE)
_MATHS = re.compile(r"\$[^$]*\$")
_BETWEEN_HYPOTHESES = re.compile(r"(?<!\\);(?![^(]*\))|(?<=\$)\s*(?:,\s*and|,|\band)\s*(?=\$)")
_RELATED = re.compile(r"[=<>≤≥≠]|\\(?:[lgn]eq?|sim|in)\b|\s(?:is|are)\s")
_REFERENCE = re.compile(
    r"\\(?:eq|c|C|auto)?ref\{([^}]*)\}|\{eq\}`([^`]*)`|\(([^()\s]+)\)|([^\s,;]+)"
)


@dataclass(frozen=True)
class VerifyComment:
    """`that` restates the row. `labels` name the equations that it may use."""

    that: str = ""
    given: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()

    @property
    def is_bare(self) -> bool:
        return not (self.that or self.given or self.labels)


def read_verify_comment(text: str) -> VerifyComment:
    """Raises ValueError for words that are no part of one."""
    text = text.strip()[len("verify") :].strip(" :.")
    keywords = list(_KEYWORD.finditer(_outside_maths(text)))
    if stray := text[: keywords[0].start() if keywords else None].strip(" ;,"):
        raise ValueError(f"`{stray}` should follow `given`, `using` or `that`")
    parts: dict[str, list[str]] = {"that": [], "given": [], "using": []}
    ends = [*(keyword.start() for keyword in keywords[1:]), len(text)]
    for keyword, end in zip(keywords, ends, strict=False):
        words = re.sub(r"\s+and$", "", text[keyword.end() : end].strip(" ;,"))
        name = keyword[1].lower()
        if name == "that" and keyword.start():
            name = "given"  # "given that …"
        elif not words and not text[end:].lstrip().lower().startswith("that"):
            raise ValueError(f"nothing follows `{name}`")
        parts[name] += [words] * bool(words)
    labels = (
        "".join(found).lstrip("@#")
        for words in parts["using"]
        for found in _REFERENCE.findall(words)
    )
    return VerifyComment(
        " ".join(parts["that"]),
        tuple(each for words in parts["given"] for each in _hypotheses(words)),
        tuple(label for label in labels if label != "and"),
    )


def _outside_maths(text: str) -> str:
    return _MATHS.sub(lambda maths: "$" + "." * (len(maths[0]) - 2) + "$", text)


def _hypotheses(words: str) -> list[str]:
    """`$p > 0$ and $q > 0$` is two, and `$A$ and $B$ are matrices` is one."""
    found, start = [], 0
    for gap in _BETWEEN_HYPOTHESES.finditer(_outside_maths(words)):
        if gap[0] == ";" or _RELATED.search(words[start : gap.start()]):
            is_index = gap[0] != ";" and not _RELATED.search(words[gap.end() :].partition(";")[0])
            if not is_index:  # "for all $i$ and $j$"
                found.append(words[start : gap.start()])
                start = gap.end()
    return [each.strip() for each in (*found, words[start:]) if each.strip()]
