"""Macros from front matter, and from the settings of the tools that build a book or a site.

Settings are only ever parsed: YAML builds no objects, and of Sphinx's conf.py we take the literals.
"""

from __future__ import annotations

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from derive.text.documents import tex
from derive.text.documents.builder import DocumentBuilder
from derive.text.documents.definitions import DEFINITIONS
from derive.text.documents.macro_tables import read_script, read_table
from derive.text.documents.model import DocumentError, Skipped
from derive.text.documents.python_settings import assigned_in
from derive.text.documents.scanner import Scanner, hide
from derive.text.source import Source, Span

MAX_SETTINGS_SIZE = 500_000
_TABLES = {"macros", "Macros", "math", "katex_macros", "mathjax_macros"}
# Their values are LaTeX or HTML, or the names of files of it.
_HEADERS = {
    *("header-includes", "include-in-header", "include-before-body", "include-after-body"),
    *("include-before", "in_header", "before_body", "after_body", "metadata-files"),
    *("preamble", "latex_preamble", "imgmath_latex_preamble", "pngmath_latex_preamble"),
    *("extra_javascript", "html_js_files", "mathjax_config_path", "additional-js", "load"),
    *("latex_macros", "rst_prolog", "rst_epilog"),
    *_TABLES,
}
_ASSET_FOLDERS = ("", "docs", "_static")
_RULES = (hide("<!--", "-->"), (r"(?<!\\)%.*", lambda scan, match: match.end()), *DEFINITIONS)


def settings_in(text: str, suffix: str) -> Any:
    """The values in a settings file. Raises DocumentError if it cannot be parsed."""
    import yaml  # slow to import, and most notes need none

    if len(text) > MAX_SETTINGS_SIZE:
        raise DocumentError(f"it is larger than the limit of {MAX_SETTINGS_SIZE // 1000} kB")
    try:
        if suffix == ".py":
            return assigned_in(text)
        if suffix == ".toml":
            return tomllib.loads(text)
        return next(yaml.load_all(text, yaml.BaseLoader), None)
    except (yaml.YAMLError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise DocumentError(f"it cannot be parsed: {' '.join(str(error).split())[:200]}") from error


def entries(settings: Any, keys: set[str] | None = None) -> Iterator[tuple[str, Any]]:
    """Each value at any depth, in order, with the nearest key above it that is one of `keys`."""
    pending, seen = [("", settings)], set()
    while pending:
        key, value = pending.pop()
        # YAML's aliases can make a small file a huge tree, so a shared part is entered once.
        if isinstance(value, dict | list) and (visit := (key * bool(keys), id(value))) not in seen:
            seen.add(visit)
            children = value.items() if isinstance(value, dict) else [(key, x) for x in value]
            pending += [(k if not keys or k in keys else key, x) for k, x in children][::-1]
        yield key, value


def read_front_matter(span: Span, reading: DocumentBuilder) -> None:
    text = span.text.strip()
    toml = text.startswith("+")
    if "\\" in text or any(key in text for key in _HEADERS):
        try:
            settings = settings_in(text.strip("+"), ".toml" if toml else ".yml")
        except DocumentError:
            read_header(span, reading)
        else:
            _apply(settings, span, reading)


def read_file(source: Source, reading: DocumentBuilder) -> None:
    """Settings, a script, a page's template or a LaTeX preamble."""
    suffix, span = Path(source.path).suffix.lower(), Span(source, 0, len(source.text))
    if suffix in (".yml", ".yaml", ".toml", ".py"):
        _apply(settings_in(source.text, suffix), span, reading)
    elif suffix in (".tex", ".sty"):
        tex.read_style(source, reading)
    elif suffix in (".js", ".mjs", ".ts", ".mts", ".json"):
        read_script(span, reading)
    else:
        read_header(span, reading)


def _apply(settings: Any, span: Span, reading: DocumentBuilder) -> None:
    tables = set()
    for key, name in entries(settings, {"extends"}):  # first, since what follows overrides them
        if key and isinstance(name, str) and "://" not in name and "\0" not in name:
            _follow(name, span, reading)
    for key, value in entries(settings):
        if key in _TABLES and isinstance(value, dict) and id(value) not in tables:
            # Hugo and others keep their options under `math`; a macro's name has a backslash there.
            own = {k: v for k, v in value.items() if key != "math" or k.startswith("\\")}
            read_table(own, span, reading)
            tables |= {id(value), *(id(entry) for _, entry in entries(own) if entry is not own)}
    for key, value in entries(settings, _HEADERS):
        if not key or not isinstance(value, str) or id(value) in tables:
            continue
        if any(mark in value for mark in "\\<\n["):
            read_header(Span(Source(span.source.path, value), 0, len(value)), reading)
        elif Path(value).suffix and "://" not in value and "\0" not in value:
            _follow(value, span, reading)


def _follow(name: str, span: Span, reading: DocumentBuilder) -> None:
    folder = Path(span.source.path).parent
    names = [str((folder / assets / name.lstrip("/")).absolute()) for assets in _ASSET_FOLDERS]
    names += [name.lstrip("/")] * name.startswith("/")  # from the top of the book
    with suppress(DocumentError):  # many are built, or hold only styles
        if path := reading.locate(names):
            include(path, span, reading)


def include(path: Path, where: Span, reading: DocumentBuilder) -> None:
    """Take the definitions from a file. A fault in it is reported at `where`."""
    count = len(reading.parts)
    try:
        reading.include(path, read_file)
    except DocumentError as error:
        reading.blocks.append(Skipped(f"the macros in {path.name} were not read: {error}", where))
    del reading.parts[count:]


def read_header(span: Span, reading: DocumentBuilder) -> None:
    """Only the definitions in some HTML or LaTeX."""
    read_script(span, reading)
    outer, reading.in_preamble = reading.in_preamble, True
    Scanner(span.source, reading).scan((*_RULES, tex.PACKAGES), span.start, span.end)
    reading.in_preamble = outer
