"""Books and sites made from Markdown, notebooks and reStructuredText."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from derive.text.documents import configuration
from derive.text.documents.books.citations import labels_of, missing_labels, passages
from derive.text.documents.books.places import folders_above, remembered, widened
from derive.text.documents.builder import DocumentBuilder, is_inside
from derive.text.documents.formats import format_of, read_as, text_of
from derive.text.documents.loading import load
from derive.text.documents.model import (
    Block,
    Document,
    DocumentError,
    MacroDefinitions,
    Maths,
    Skipped,
)
from derive.text.documents.written import DEFINES
from derive.text.source import Source, Span

MAX_CHAPTERS = 2_000
_BOOKDOWN = "_bookdown.yml"
# Any of these marks the top of a book. They are read in this order.
_SETTINGS = (
    *("_quarto.yml", "_quarto.yaml", _BOOKDOWN, "_output.yml", "_site.yml", "_config.yml"),
    *("_toc.yml", "myst.yml", "conf.py", "mkdocs.yml", "book.toml", "hugo.toml", "hugo.yaml"),
    *("docusaurus.config.js", "docusaurus.config.ts"),
)
# These hold macros for their folder and those below: Quarto's, VS Code's, Obsidian's, MathJax's.
_LOCAL = (
    "_metadata.yml",
    ".vscode/settings.json",
    "preamble.sty",
    "mathjax.js",
    "mathjax-config.js",
)
# The templates of Jekyll, Hugo and Sphinx, where the renderer is set up.
_TEMPLATES = ("_includes", "_layouts", "layouts/partials", "layouts/_partials", "_templates")
_CONTENTS = {"chapters", "appendices", "part", "rmd_files", "root", "file", "nav"}
_PAGES = (".qmd", ".Rmd", ".rmd", ".md", ".ipynb", ".rst")


@dataclass
class _Site:
    """`merged` says that the chapters are joined into one document, so that macros carry on."""

    reading: DocumentBuilder
    chapters: list[Path] = field(default_factory=list)
    merged: bool = False


def read(path: Path, root: Path, text: str) -> Document:
    folders = folders_above(path, root)
    searched = [str(folder / name) for folder in folders for name in (*_SETTINGS, "index.Rmd")]
    top = next(filter(_is_top, folders), None)
    root = widened(root, top) if top else root
    site = _read_site(top, root) if top else _Site(DocumentBuilder())
    reading = _start(site, path, root)
    reading.included |= dict.fromkeys(searched)
    document = read_as(format_of(path), text, str(path), reading)
    wanted = missing_labels(document.blocks)
    cited: list[Document] = []
    for chapter in site.chapters:
        if wanted and os.path.realpath(chapter) != os.path.realpath(path):
            reading.included[str(chapter)] = None
            if not wanted.isdisjoint(_words(chapter, root)):
                blocks = _blocks(chapter, _start(site, chapter, root))
                cited += passages(blocks, wanted)
                wanted = wanted.difference(*map(labels_of, blocks))
    return replace(document, included=tuple(reading.included), cited=tuple(cited))


def _is_top(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in (*_SETTINGS, "_layouts")) or (
        os.path.isfile(folder / "index.Rmd") and "bookdown" in _words(folder / "index.Rmd", folder)
    )


def _start(site: _Site, path: Path, root: Path) -> DocumentBuilder:
    """A reading that knows what the book defines before this chapter."""
    book, start = site.reading, Span(Source(str(path), ""), 0, 0)
    blocks = [replace(b, span=start) if isinstance(b, Skipped) else b for b in book.blocks]
    reading = DocumentBuilder(root, path, None, book.setup.copy(), blocks, dict(book.included))
    reading.top = book.top
    folders = [folder for folder in folders_above(path, root) if is_inside(folder, root)]
    for file in (folder / name for folder in reversed(folders) for name in _LOCAL):
        reading.included[str(file)] = None
        if os.path.isfile(file) and reading.holds(file):
            configuration.include(file, start, reading)
    places = [os.path.realpath(chapter) for chapter in site.chapters] if site.merged else []
    if os.path.realpath(path) in places:
        for chapter in site.chapters[: places.index(os.path.realpath(path))]:
            definitions, files = _definitions(chapter, root)
            reading.included |= dict.fromkeys(files)
            for block in definitions:
                reading.define(block.latex, block.span)
    return reading


def _blocks(path: Path, reading: DocumentBuilder) -> tuple[Block, ...]:
    with suppress(DocumentError):
        return read_as(format_of(path), text_of(path), str(path), reading).blocks
    return ()


@remembered
def _definitions(
    path: Path, root: Path
) -> tuple[tuple[list[MacroDefinitions], list[str]], list[str]]:
    top = next(filter(_is_top, folders_above(path, root)), None)
    reading = DocumentBuilder(root, path, top=top)
    found = [
        MacroDefinitions(block.latex, block.span)
        for block in _blocks(path, reading)
        if isinstance(block, MacroDefinitions)
        or (isinstance(block, Maths) and DEFINES.search(block.latex))
    ]
    files = [str(path), *reading.included]
    return (found, files), files


@remembered
def _words(path: Path, root: Path) -> tuple[set[str], list[str]]:
    """Whatever in a file may be a label, so that only a chapter which has one need be read."""
    with suppress(DocumentError):
        text = text_of(path)
        found = re.findall(
            r"(?:#|\\label\{|(?:label|name|site): *|\$\$ *\()([\w:./-]{1,200})", text
        )
        return {*found, *(word.partition("::")[0] for word in found)}, []
    return set(), []


@remembered
def _read_site(top: Path, root: Path) -> tuple[_Site, list[str]]:
    reading = DocumentBuilder(root, top / "index", top=top)
    site = _Site(reading)
    folders = [top, *(top / name for name in _TEMPLATES)]
    templates = [file for folder in folders[1:] for file in sorted(folder.glob("*.htm*"))]
    files = [*(top / name for name in _SETTINGS), *_profiles(top), *templates]
    reading.included |= dict.fromkeys(map(str, [*files, *folders]))
    files = [file for file in files if os.path.isfile(file) and reading.holds(file)]
    for file in files:
        configuration.include(file, Span(Source(str(file), ""), 0, 0), reading)
    site.merged = top / _BOOKDOWN in files or "bookdown" in _words(top / "index.Rmd", root)
    listed = [chapter for file in files for chapter in _listed(file)]
    if not listed and site.merged:
        pages = sorted(top.glob("[!_]*.[Rr]md"), key=lambda page: (page.stem != "index", page.name))
        listed = [*pages, *_in_subfolders(top)]
    elif not listed and {"conf.py", "myst.yml", "_toc.yml"} & {file.name for file in files}:
        listed = _pages_under(top)
    site.chapters = [page for page in dict.fromkeys(listed) if is_inside(page, root)][:MAX_CHAPTERS]
    folders = list(dict.fromkeys(page.parent for page in site.chapters)) if site.merged else []
    return site, [*reading.included, *map(str, [top / "index.Rmd", *folders])]


def _named(file: Path, keys: set[str]) -> list[str]:
    """The strings under some keys of a settings file."""
    if file.suffix not in (".yml", ".yaml"):
        return []
    try:
        settings = configuration.settings_in(load(file).text, file.suffix)
    except DocumentError:
        return []  # it is missing, or was reported with the macros
    return [x for key, x in configuration.entries(settings, keys) if key and isinstance(x, str)]


def _profiles(top: Path) -> list[Path]:
    """Quarto's, with the one that is in force by default last, so that its macros win."""
    preferred = [f"_quarto-{name}" for name in _named(top / "_quarto.yml", {"profile"})][::-1]
    files = sorted(top.glob("_quarto-*.y*ml"))
    return sorted(files, key=lambda x: preferred.index(x.stem) if x.stem in preferred else -1)


def _in_subfolders(top: Path) -> list[Path]:
    """bookdown's `rmd_subdir` is true, or names the folders."""
    names = _named(top / _BOOKDOWN, {"rmd_subdir"})
    folders = [top if x.lower() in ("true", "yes") else top / x for x in names if "\0" not in x]
    pages = (page for folder in folders if is_inside(folder, top) for page in _pages_under(folder))
    return [page for page in pages if page.suffix.lower() == ".rmd" and page.name[0] != "_"]


def _listed(file: Path) -> list[Path]:
    """The chapters that a settings file lists, in order."""
    names = _named(file, _CONTENTS)
    folder = file.parent / ("docs" if file.name == "mkdocs.yml" else "")
    first = ["index.Rmd"] if names and file.name == _BOOKDOWN else []
    pages = (
        Path(os.path.normpath(folder / (name + suffix)))
        for name in [*first, *names]
        for suffix in ([""] if name.endswith(_PAGES) else _PAGES)
    )
    return [page for page in pages if os.path.isfile(page)]


def _pages_under(top: Path) -> list[Path]:
    pages: list[Path] = []
    for folder, children, files in os.walk(top):
        children[:] = sorted(name for name in children if name[0] not in "._")
        pages += [Path(folder, name) for name in sorted(files) if name.endswith(_PAGES)]
        if len(pages) > MAX_CHAPTERS:
            break
    return [page for page in pages if os.path.isfile(page)]
