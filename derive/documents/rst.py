"""reStructuredText, with Sphinx's roles and directives."""

from __future__ import annotations

import re

from derive.documents.definitions import DEFINITIONS
from derive.documents.delimiters import HOSTED_MATHS
from derive.documents.formulas import emit_formula, emit_paragraphs
from derive.documents.markdown import LIST_ITEM
from derive.documents.reading import Reading
from derive.documents.scanner import Match, Rules, Scanner, hide, replace
from derive.documents.theorems import opening_words, scope_kind
from derive.source import Source

_CODE = re.compile(
    r"code|code-block|sourcecode|parsed-literal|literalinclude|doctest|test\w+|ipython|plot"
    r"|jupyter-execute|graphviz|tikz|toctree|image|highlight|raw|index|meta|default-role|role"
)
_OPTIONS = r"(?:\n[ \t]++:[\w-]++:.*+)*+"
_ADORNMENT = r"[=\-~^\"'`#*+]"


def read(source: Source, reading: Reading) -> None:
    Scanner(source, reading).read(_RULES)


def _block_end(scan: Scanner, start: int, margin: str) -> int:
    """The end of the lines after `start` that are blank or indented further than `margin`."""
    block = scan.at(rf".*+(?:\n(?:[ \t]*+$|(?:[ \t]{{{len(margin) + 1}}}| *+\t).*+))*+", start)
    return block.end() if block else start


def _math(scan: Scanner, match: Match) -> int:
    end = _block_end(scan, match.end(), match[1])
    line = scan.at(r".*+", match.end())
    assert line
    options = scan.at(_OPTIONS, line.end())
    assert options
    found = re.search(r":(?:label|name): *(\S+)", options[0])
    label = found[1] if found else None
    if options[0]:
        emit_formula(scan, *line.span(), True, label)
    emit_paragraphs(scan, min(end, options.end()) if options[0] else match.end(), end, label)
    return end


def _directive(scan: Scanner, match: Match) -> int:
    name = match[2].rpartition(":")[2]
    if name == "include" and (file := scan.at(r" *+(\S++)", match.end())):
        scan.include([file[1]], read, file)
    elif not _CODE.fullmatch(name):
        scan.open(scope_kind(name), match, until=_block_end(scan, match.end(), match[1]))
        scan.write(opening_words(name) or "\n\n")
        return match.end()
    return _block_end(scan, match.end(), match[1])


def _comment(scan: Scanner, match: Match) -> int:
    end = _block_end(scan, match.end(), match[1])
    scan.comment(match.end(), match.end() + len(scan.text[match.end() : end].rstrip()))
    scan.write("\n\n")
    return end


def _literal(scan: Scanner, match: Match) -> int:
    line = scan.text[scan.text.rfind("\n", 0, match.start()) + 1 : match.start()]
    scan.write(":\n\n")
    return _block_end(scan, match.end(), line[: len(line) - len(line.lstrip())])


def _role(scan: Scanner, match: Match) -> int:
    role = match[1] or match[3]
    if not role and not match[0].endswith("_") and scan.find(r"default-role:: *math", 0):
        role = "math"
    if role == "math":
        emit_formula(scan, *match.span(2), display=False)
    elif role in ("eq", "math:numref"):
        scan.write(rf"\eqref{{{match[2]}}}")
    elif role != "code":
        scan.write(match[2].partition("<")[0])
        if match[0].endswith("_") or re.match(r"ref|doc|cite|numref|term", role or ""):
            scan.cite()
    return match.end()


def _heading(scan: Scanner, match: Match) -> int:
    """Levels go by the order in which the styles of underline first appear."""
    style = match[3] * (2 if match[1] else 1)
    level = scan.heading_styles.setdefault(style, len(scan.heading_styles) + 1)
    scan.heading(level, *match.span(2))
    return match.end()


RST_MATHS: Rules = (
    (r"^([ \t]*+)\.\. ++math::", _math),
    (r":(math|eq):`([^`]++)`()", _role),
)
_RULES: Rules = (
    *RST_MATHS,
    (r"^([ \t]*+)\.\. ++([\w:-]{1,40}?)::", _directive),
    (r"^([ \t]*+)\.\.(?= |$)", _comment),
    (
        rf"^({_ADORNMENT}{{3,}}+\n *+)?([^\s.].*+)\n({_ADORNMENT}){_ADORNMENT}{{2,}}+[ \t]*+$",
        _heading,
    ),
    LIST_ITEM,
    (r"::[ \t]*+$", _literal),
    replace(r"^[ \t]*+>>> .*+(?:\n[ \t]*+\S.*+)*+|^[ \t]++:[\w-]++:(?!`).*+"),
    hide("``", "``"),
    (r"(?::([\w:-]{1,40}):)?`([^`]++)`(?::(\w++):|__?)?", _role),
    replace(r"\[[\w#*-]++\]_", cites=True),
    *DEFINITIONS,
    *HOSTED_MATHS,
    replace(r"\*++|\\ "),
)
