"""LaTeX documents, with the local files that they load."""

from __future__ import annotations

import os
import re
from pathlib import Path

from derive.text.documents.builder import DocumentBuilder
from derive.text.documents.conditionals import CONDITIONALS, GROUPS, begin_group, end_group
from derive.text.documents.definitions import DEFINITIONS, arguments, inside, use_display_macro
from derive.text.documents.delimiters import TEX_MATHS
from derive.text.documents.formulas import emit_formula
from derive.text.documents.scanner import Match, Rule, Rules, Scanner, comment, hide, replace
from derive.text.documents.tex_tables import read_maths_columns
from derive.text.documents.theorems import opening_words, scope_kind
from derive.text.latex.tokens import render, tokenize
from derive.text.source import Source

_LEVELS = {
    "part": 1,
    "chapter": 1,
    "section": 2,
    "subsection": 3,
    "subsubsection": 4,
    "frametitle": 5,
    "paragraph": 5,
    "subparagraph": 6,
}
_NOT_TEXT = (
    r"[vV]erbatim\*?|[BL]Verbatim\*?|SaveVerbatim|spverbatim|lstlisting|minted|comment|alltt|tikzpicture|pspicture|filecontents\*?"
    r"|thebibliography|pycode|pyverbatim|algorithmic"
)
# Commands whose first arguments are not prose, and how many those are.
_SETTINGS = {
    **dict.fromkeys(["label", "includegraphics", "vspace", "hspace", "color", "textcolor"], 1),
    **dict.fromkeys(["bibliography", "bibliographystyle", "pagestyle", "thispagestyle"], 1),
    **dict.fromkeys(["index", "colorbox", "lstinputlisting", "texttt", "lstinline", "lstset"], 1),
    **dict.fromkeys(["setlength", "setcounter", "addtocounter", "mintinline", "multicolumn"], 2),
}
_TABLE = re.compile(r"tabu(?:lar[xy*]?)?|(?:long|x|super)tab(?:le|ular)\*?|(?:long)?tblr")
_ITEMS = {"item", "task", "question", "subpart", "subsubpart", "choice", "CorrectChoice"}
_NOTES = {"footnote", "footnotetext", "marginpar", "marginnote", "sidenote", "endnote"}
_OPTIONS = r"(?:\s*+\[[^\[\]]*+\]){0,2}+"
_ARGUMENT = r"\s*+\{([^{}]*+)\}"
_PATH = r"\s*+\{((?:[^{}]|\{[^{}]*+\})*+)\}"
_READS_A_FILE = r"\\(?:sub)?(?:input|include|import|file)(?:from)?"
_LOADS = (
    rf"\\(input|include|subfile|subfileinclude|InputIfFileExists){_PATH}",
    rf"\\((?:sub)?(?:import|inputfrom|includefrom))\*?{_PATH}{_PATH}",
    r"\\(input) +([\w./\\-]++)",
)


class _TexScanner(Scanner):
    escapes = r"\\verb\*?([^a-zA-Z\s]).{0,500}?\1|\\(?:url|href)\{[^{}\n]*+\}|\\[\\${}%]|%.*"
    hosted = False


def read(source: Source, reading: DocumentBuilder) -> None:
    _TexScanner(source, reading).read(_RULES)


def read_style(source: Source, reading: DocumentBuilder) -> None:
    outer, reading.in_preamble = reading.in_preamble, True
    _TexScanner(source, reading).read(_STYLE_RULES)
    reading.in_preamble = outer


def _load(scan: Scanner, call: Match, command: Match) -> None:
    """Carry out a command that reads a file. It was typed as `call`, perhaps through a macro."""
    reading = scan.reading
    *folder, name = (_spelled_out(scan, part) for part in command.groups()[1:] if part is not None)
    names = [name] if name.endswith(".tex") else [f"{name}.tex", name]
    outer = reading.setup.imports
    if command[1] == "subfile":
        folder, names = [os.path.dirname(name)], [os.path.basename(name) for name in names]
    if folder and reading.main:
        nested = outer and command[1].startswith("sub")
        start = outer[0] if nested else reading.base or reading.main.parent
        reading.setup.imports = [start / folder[0], *outer]
    scan.include(names, read_style if reading.in_preamble else read, call)
    reading.setup.imports = outer


def _input(scan: Scanner, match: Match) -> int:
    _load(scan, match, match)
    return match.end()


def _spelled_out(scan: Scanner, name: str) -> str:
    if "\\" in name:
        tokens = scan.reading.setup.macros.expand(tokenize(name))
        name = render([token for token in tokens if token.text not in "{}"])
    return name.strip(' "\n')


def _call_for_effect(scan: Scanner, call: Match) -> int | None:
    """Expand a macro of the author's that reads files."""
    macros = scan.reading.setup.macros
    macro = macros.get(call[0])
    if not macro or not any(re.fullmatch(_READS_A_FILE, token.raw) for token in macro.body):
        return None
    parts = arguments(scan, call.end(), macro.arity)
    end = parts[-1][1] if parts else call.end()
    expanded = render(macros.expand(tokenize(scan.text[call.start() : end])))
    commands = [found for pattern in _LOADS for found in re.finditer(pattern, expanded)]
    for command in sorted(commands, key=lambda found: found.start()):
        _load(scan, call, command)
    return end


def _packages(scan: Scanner, match: Match) -> int:
    suffix = ".cls" if "lass" in match[1] else ".sty"
    if match[1] == "documentclass" and scan.find(r"\\begin *\{document\}", match.end()):
        scan.flush()
        scan.reading.in_preamble = True
    for name in re.sub(r"%.*", "", match[2]).split(","):
        file = name.strip() + suffix
        if file not in scan.reading.setup.packages:
            scan.reading.setup.packages.add(file)
            scan.include([file], read_style, match, required=False)
    return match.end()


def _new_theorem(scan: Scanner, match: Match) -> int:
    scan.reading.setup.theorems[match[1]] = match[2]
    return match.end()


def _comment_environment(scan: Scanner, match: Match) -> int:
    hidden = scan.reading.setup.hidden
    (hidden.add if match[1] == "ex" else hidden.discard)(match[2])
    return match.end()


def _titled(scan: Scanner, level: int, start: int) -> int:
    parts = arguments(scan, start, 1)
    if not parts:
        return start
    scan.heading(level, *inside(parts[0]))
    return parts[0][1]


def _begin(scan: Scanner, match: Match) -> int:
    name = match[1]
    if (end := use_display_macro(scan, match, rf"\begin{{{name}}}")) is not None:
        return end
    if name in scan.reading.setup.hidden:
        close = scan.find(rf"\\end *\{{{re.escape(name)}\}}", match.end())
        return close.end() if close else match.end()
    if name != "document":
        begin_group(scan, name)
    else:
        scan.reading.in_preamble = False
        scan.reading.body = scan.reading.body or scan.reading.here(Path(scan.source.path))
    title = scan.reading.setup.theorems.get(name, name.rstrip("*"))
    scan.open("frame" if name == "frame" else scope_kind(title) or scope_kind(name), match, name)
    if _TABLE.fullmatch(name):
        scan.open("cell", match, "\\\\")
        if (end := read_maths_columns(scan, match)) is not None:
            return end
    if name == "frame" and scan.at(rf"{_OPTIONS}[ \t]*+\{{", match.end()):
        return _titled(scan, _LEVELS["frametitle"], match.end())
    words = opening_words(title)
    scan.write(words or "\n\n")
    layout = None if words else scan.at(r"(?:\[[^\[\]\n]*+\])?(?:\{[^{}$\n]*+\})?", match.end())
    return layout.end() if layout else match.end()


def _end(scan: Scanner, match: Match) -> int:
    scan.write("\n\n")
    scan.close(match[1], match)
    end_group(scan, match[1], match)
    return match.end()


def _follow(scan: Scanner, match: Match, kind: str, name: str) -> None:
    """Open a scope in place of the one before it in the same environment."""
    scopes = scan.reading.scopes
    scan.close(name, match, within=[scope.name for scope in scopes if scope.name[:1].isalpha()])
    scan.open(kind, match, name)


def _line_break(scan: Scanner, match: Match) -> int:
    scan.write("\n")
    if scan.reading.scopes and scan.reading.scopes[-1].name == "\\\\":
        _follow(scan, match, "cell", "\\\\")
    return match.end()


def _reference(scan: Scanner, match: Match) -> int:
    scan.write(", ".join(rf"\eqref{{{label.strip()}}}" for label in match[1].split(",")))
    return match.end()


def _verb(scan: Scanner, match: Match) -> int:
    code = scan.at(rf"[^\n]{{0,500}}?{re.escape(match[1])}", match.end())
    return code.end() if code else match.end()


def _command(scan: Scanner, match: Match) -> int:
    name = match[1]
    if (end := use_display_macro(scan, match, "\\" + name)) is not None:
        return end
    if (end := _call_for_effect(scan, match)) is not None:
        return end
    macro = scan.reading.setup.macros.get("\\" + name)
    if (
        macro
        and macro.arity
        and not macro.body
        and (dropped := arguments(scan, match.end(), macro.arity))
    ):
        return dropped[-1][1]
    if name in _ITEMS or (name == "part" and any(s.name == "parts" for s in scan.reading.scopes)):
        scan.write("\n\n")
        _follow(scan, match, "item", "\\" + name)
        return match.end()
    if name in _NOTES and (note := arguments(scan, match.end(), 1)):
        scan.open("footnote", match, until=note[0][1])
    if name in _LEVELS:
        return _titled(scan, _LEVELS[name], match.end())
    parts = arguments(scan, match.end(), _SETTINGS.get(name, int(name == "ensuremath")))
    if parts and name == "ensuremath":
        emit_formula(scan, *inside(parts[0]), display=False)
    return parts[-1][1] if parts else match.end()


PACKAGES: Rule = (
    rf"\\(usepackage|RequirePackage|documentclass|LoadClass){_OPTIONS}{_ARGUMENT}",
    _packages,
)
_STYLE_RULES: Rules = (
    comment(r"%(.*)(?:\n[ \t]*+(?=\S))?"),
    *DEFINITIONS,
    *CONDITIONALS,
    (r"\\endinput(?![a-zA-Z])", lambda scan, match: scan.end),
    (rf"\\(ex|in)cludecomment{_ARGUMENT}", _comment_environment),
    (rf"\\newtheorem\*?{_ARGUMENT}{_OPTIONS}{_ARGUMENT}", _new_theorem),
    PACKAGES,
    *((pattern, _input) for pattern in _LOADS),
    replace(r"\\([%&#_{}])", r"\1"),
    (r"\\\\\*?(?:\[[^\[\]\n]*+\])?", _line_break),
)
_RULES: Rules = (
    *_STYLE_RULES,
    *TEX_MATHS,
    hide(rf"\\begin *\{{({_NOT_TEXT})\}}", r"\\end *\{\1\}"),
    hide(r"^<<[^<>\n]*+>>=", r"^@"),
    (r"\\(?:verb\*?|lstinline)([^a-zA-Z\s{\[])", _verb),
    (r"\\end *\{document\}", lambda scan, match: scan.end),
    (r"\\begin *\{([^{}]*+)\}", _begin),
    (r"\\end *\{([^{}]*+)\}", _end),
    replace(r"\\par(?![a-zA-Z])", "\n\n"),
    (rf"\\(?:eq|auto|[cCv])?ref\*?{_ARGUMENT}", _reference),
    replace(rf"\\(?:[a-zA-Z]{{0,5}}cite[a-z]{{0,6}}\*?{_OPTIONS}|url|href){_ARGUMENT}", cites=True),
    (r"\\([a-zA-Z@]++)\*?", _command),
    replace(r"~|\\[ ,;:\n]", " "),
    replace("&", " | "),  # the words of one cell do not describe the next
    *GROUPS,
    replace(r"\\."),
)
