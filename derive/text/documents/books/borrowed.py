"""Macros from the project's files of definitions, for a note that does not say where its own are.

TeX finds such a file by a search path, and a site by a setting, that the project need not hold.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from derive.text.documents import configuration, tex
from derive.text.documents.books.places import remembered
from derive.text.documents.builder import DocumentBuilder, is_inside, source_of
from derive.text.documents.loading import load
from derive.text.documents.model import Block, Document, DocumentError, MacroDefinitions, Maths
from derive.text.latex.macros import is_predefined

FEWEST_BORROWED = 3  # one or two names in common may be chance
MOST_FOLDERS = 300
MOST_FILES = 1_000
LARGEST_FILE = 200_000
_SUFFIXES = (".sty", ".cls", ".tex", ".html")
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_DEFINED = re.compile(
    r"\\(?:\w*[cC]ommand|\w*robustcmd|[gex]?def|let|Declare\w+)\*?[\s{]*(\\[a-zA-Z]+)"
)

_Table = Mapping[str, MacroDefinitions]


def with_borrowed_macros(document: Document, root: Path) -> Document:
    """Each time from the file that defines most of the commands which are still missing."""
    own = _table(document.blocks)
    formulas = (block.latex for block in document.blocks if isinstance(block, Maths))
    used = set(_COMMAND.findall(" ".join(formulas)))
    missing = _missing(used, own)
    if len(missing) < FEWEST_BORROWED:
        return document
    tables, searched = _tables_in(root, root)
    borrowed: dict[str, MacroDefinitions] = {}
    while found := _best_offer(tables, missing):
        borrowed |= found
        missing = _missing(used, {**own, **borrowed})
    blocks = [
        replace(block, latex=rf"\ifundef{{{name}}}{{{block.latex}}}{{}}")  # the settings come first
        for name, block in (borrowed if len(borrowed) >= FEWEST_BORROWED else {}).items()
    ]
    included = tuple(dict.fromkeys((*document.included, *searched)))
    return replace(document, blocks=(*blocks, *document.blocks), included=included)


def _table(blocks: Iterable[Block]) -> _Table:
    return {
        name: MacroDefinitions(block.latex, block.span)
        for block in blocks
        if isinstance(block, MacroDefinitions | Maths)
        for name in _DEFINED.findall(block.latex)
    }


def _missing(used: set[str], defined: _Table) -> set[str]:
    """Also those that the definitions of the used commands call on."""
    reached, pending = set(used), list(used)
    while pending:
        if definition := defined.get(pending.pop()):
            new = set(_COMMAND.findall(_DEFINED.sub(" ", definition.latex))) - reached
            reached |= new
            pending += new
    return {name for name in reached if name not in defined and not is_predefined(name)}


def _best_offer(tables: Iterable[_Table], missing: set[str]) -> _Table:
    """Where several files offer as much, only what they agree on."""
    offers = [{name: table[name] for name in sorted(missing & table.keys())} for table in tables]
    most = max(map(len, offers), default=0)
    best = [offer for offer in offers if len(offer) == most]
    return {
        name: block
        for offer in best
        for name, block in offer.items()
        if len({_meaning(other[name]) for other in best if name in other}) == 1
    }


def _meaning(definition: MacroDefinitions) -> str:
    return re.sub(r"[\s{}]", "", _DEFINED.sub("", definition.latex, count=1))


@remembered
def _tables_in(root: Path, _: Path) -> tuple[tuple[list[_Table], list[str]], list[str]]:
    """The definitions of each file that is no whole document, and the places that were searched."""
    walked = list(islice(_folders(root), MOST_FOLDERS))
    files = [folder / name for folder, names in walked for name in names][:MOST_FILES]
    tables = {file: table for file in files if (table := _definitions_in(file, root))}
    folders = [str(folder) for folder, _ in walked]
    found = list(tables.values()), [*folders, *map(str, tables)]
    return found, [*folders, *map(str, files)]


def _folders(root: Path) -> Iterator[tuple[Path, list[str]]]:
    for folder, children, files in os.walk(root):
        if "pyvenv.cfg" in files:
            children.clear()
        children[:] = sorted(x for x in children if x[0] not in "._" and x != "node_modules")
        yield Path(folder), sorted(name for name in files if name.endswith(_SUFFIXES))


def _definitions_in(file: Path, root: Path) -> _Table:
    if not (os.path.isfile(file) and is_inside(file, root)):
        return {}
    reading = DocumentBuilder()
    with suppress(DocumentError):
        text = load(file, LARGEST_FILE).text
        if _DEFINED.search(text) and not re.search(r"\\begin *\{document\}|<body", text):
            reader = configuration.read_file if file.suffix == ".html" else tex.read_style
            reader(source_of(str(file), text), reading)
    return _table(reading.blocks)
