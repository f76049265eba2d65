"""reStructuredText, with Sphinx's roles and directives."""

from __future__ import annotations

import re

from derive.text.documents.builder import DocumentBuilder
from derive.text.documents.definitions import DEFINITIONS
from derive.text.documents.delimiters import HOSTED_MATHS
from derive.text.documents.markdown import LIST_ITEM
from derive.text.documents.rst_maths import RST_MATHS, block_end, role_rule
from derive.text.documents.scanner import Match, Rules, Scanner, hide, replace
from derive.text.documents.theorems import opening_words, scope_kind
from derive.text.source import Source

_CODE = re.compile(
    r"code|code-block|sourcecode|literalinclude|doctest|test\w+|ipython|plot"
    r"|jupyter-execute|graphviz|tikz|toctree|image|highlight|raw|index|meta|default-role|role"
)
_ADORNMENT = r"[=\-~^\"'`#*+]"


def read(source: Source, reading: DocumentBuilder) -> None:
    Scanner(source, reading).read(_RULES)


def _directive(scan: Scanner, match: Match) -> int:
    name = match[2].rpartition(":")[2].lower()
    if name == "include" and (file := scan.at(r" *+(\S++)", match.end())):
        scan.include([file[1]], read, file)
    elif not _CODE.fullmatch(name):
        scan.open(scope_kind(name), match, until=block_end(scan, match.end(), match[1]))
        scan.write(opening_words(name) or "\n\n")
        return match.end()
    return block_end(scan, match.end(), match[1])


def _comment(scan: Scanner, match: Match) -> int:
    end = block_end(scan, match.end(), match[1])
    scan.comment(match.end(), match.end() + len(scan.text[match.end() : end].rstrip()))
    scan.write("\n\n")
    return end


def _literal(scan: Scanner, match: Match) -> int:
    line = scan.text[scan.text.rfind("\n", 0, match.start()) + 1 : match.start()]
    scan.write(":\n\n")
    margin = re.match(r"\s*+(?:\.\. |[-*] )?", line)
    return block_end(scan, match.end(), margin[0] if margin else "")


def _heading(scan: Scanner, match: Match) -> int:
    """Levels go by the order in which the styles of underline first appear."""
    style = match[3] * (2 if match[1] else 1)
    level = scan.heading_styles.setdefault(style, len(scan.heading_styles) + 1)
    scan.heading(level, *match.span(2))
    return match.end()


_RULES: Rules = (
    *RST_MATHS,
    (r"^([ \t]*+)\.\. ++([\w:-]{1,40}?)::", _directive),
    replace(
        r"^[ \t]*+\.\.(?: ++\[[\w#*-]++\]| ++\|[^|\n]++\| ++replace::|[ \t]*+$(?=\n\n))", "\n\n"
    ),
    (r"^([ \t]*+)\.\.(?= |$)", _comment),
    (
        rf"^({_ADORNMENT}{{3,}}+\n *+)?([^\s.].*+)\n({_ADORNMENT}){_ADORNMENT}{{2,}}+[ \t]*+$",
        _heading,
    ),
    LIST_ITEM,
    (r"::[ \t]*+$", _literal),
    replace(r"^[ \t]*+>>> .*+(?:\n[ \t]*+\S.*+)*+|^[ \t]++:[\w-]++:(?!`)(?:[^`\n]*+$)?"),
    hide("``", "``"),
    (r"(?::([\w:-]{1,40}):)?`([^`]++)`(?::(\w++):|__?)?", role_rule),
    replace(r"\[[\w#*-]++\]_", cites=True),
    *DEFINITIONS,
    *HOSTED_MATHS,
    replace(r"\*++|\\ "),
)
