"""A project's optional settings, from derive.toml or pyproject.toml."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from derive.app.project.ignoring import is_pattern, spec_of
from derive.app.readings.store import FILE_NAME
from derive.judging.library.entries import Entry, EntryError, entries_in
from derive.maths.algebra.budget import WORK_PER_STEP
from derive.text.documents.loading import load
from derive.text.documents.model import DocumentError
from derive.text.files import relative
from derive.text.results import Code
from derive.text.wording import unknown_name

_KINDS: dict[str, tuple[type, type | None, str]] = {
    "macros": (str, None, "a string of LaTeX definitions"),
    "macro-files": (list, str, "a list of paths"),
    "symbols": (dict, str, 'a table of descriptions, such as A = "a symmetric matrix"'),
    "assumptions": (list, str, 'a list of statements, such as ["s > 0"]'),
    "exclude": (list, str, "a list of patterns"),
    "ignore": (list, str, "a list of codes"),
    "baseline": (str, None, "a path"),
    "results": (dict, dict, "a table of known results, each with a formula"),
    "limits": (dict, int, "a table of whole numbers"),
}


class SettingsError(ValueError):
    """A settings or baseline file is not valid. The message names the file and the key."""


@dataclass(frozen=True)
class Settings:
    """`root` is the project's folder: notes may include nothing outside it."""

    root: Path
    macros: str = ""
    declarations: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    ignore: frozenset[Code] = frozenset()
    baseline: Path | None = None
    work: int = WORK_PER_STEP
    results: tuple[Entry, ...] = ()

    def excludes(self, path: Path) -> bool:
        """By the rules of .gitignore."""
        name = relative(path, self.root).as_posix() + "/" * os.path.isdir(path)
        return bool(self.exclude) and _matcher(self.exclude)(name)


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    anchored = [
        pattern.removeprefix(".") if pattern.startswith("./") else pattern for pattern in patterns
    ]
    # In version 1 of the settings, a star in a path also spans folders.
    deep = [re.sub(r"/\*(?!\*)", "/**/*", pattern) for pattern in anchored]
    return spec_of(each for pair in zip(anchored, deep, strict=True) for each in pair).match_file


class SettingsFinder:
    """Finds the settings nearest to a folder, looking no higher than the top of its repository."""

    def __init__(self) -> None:
        self._known: dict[Path, Settings | None] = {}

    def find(self, folder: Path, default_root: Path) -> Settings:
        """Where nothing else marks a project, the readings of a review do."""
        here = Path(os.path.abspath(folder))
        reviewed = (_shown(x) for x in (here, *here.parents) if os.path.isfile(x / FILE_NAME))
        return self._nearest(here) or Settings(next(reviewed, default_root))

    def _nearest(self, folder: Path) -> Settings | None:
        if folder not in self._known:
            found = _settings_in(folder)
            if found is None and os.path.exists(folder / ".git"):
                found = Settings(_shown(folder))
            if found is None and folder != folder.parent:
                found = self._nearest(folder.parent)
            self._known[folder] = found
        return self._known[folder]


def project_of(path: Path) -> Path:
    """The folder of the project that a named file or folder belongs to."""
    folder = path if path.is_dir() else path.parent
    with suppress(SettingsError):
        return SettingsFinder().find(folder, folder).root
    return folder


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _settings_in(folder: Path) -> Settings | None:
    for name in ("derive.toml", "pyproject.toml"):
        file = _shown(folder) / name
        if not os.path.isfile(file):
            continue
        try:
            text = load(file).text
            if name == "derive.toml" or "derive" in text:
                table = tomllib.loads(text)
                tools = table.get("tool")
                if isinstance(tools, dict) and isinstance(tools.get("derive"), dict):
                    return _validated(tools["derive"], file.parent)
                if name == "derive.toml":
                    return _validated(table, file.parent)
        except tomllib.TOMLDecodeError as error:
            hint = "; put LaTeX in 'single quotes'" if "\\" in str(error) else ""
            raise SettingsError(f"{file}: {error}{hint}") from error
        except (SettingsError, DocumentError, RecursionError) as error:
            raise SettingsError(f"{file}: {error}") from error
    return None


def _validated(table: dict[str, Any], root: Path) -> Settings:
    for key, value in table.items():
        _check_kind(key, value)
    limits, codes = table.get("limits", {}), [code.value for code in Code]
    for key, value in limits.items():
        if key != "work":
            raise SettingsError(unknown_name("key", f"limits.{key}", ["limits.work"]))
        if value < 1:
            raise SettingsError(f"limits.{key} must be at least 1")
    for code in table.get("ignore", []):
        if code not in codes:
            raise SettingsError(f"ignore: {unknown_name('code', code, codes)}")
    for pattern in table.get("exclude", []):
        if not is_pattern(pattern):
            raise SettingsError(f"exclude: '{pattern}' is no pattern; folders are divided by /")
    macros = [_macro_file(root, name) for name in table.get("macro-files", [])]
    symbols = [f"{symbol} is {what}" for symbol, what in table.get("symbols", {}).items()]
    return Settings(
        root,
        macros="\n".join([*macros, table.get("macros", "")]),
        declarations=(*symbols, *table.get("assumptions", [])),
        exclude=tuple(table.get("exclude", [])),
        ignore=frozenset(map(Code, table.get("ignore", []))),
        baseline=_inside(root, "baseline", table["baseline"]) if "baseline" in table else None,
        work=limits.get("work", WORK_PER_STEP),
        results=_results(table.get("results", {})),
    )


def _results(tables: dict[str, Any]) -> tuple[Entry, ...]:
    if not tables:
        return ()
    from derive.judging.library.forms import forms_of

    try:
        entries = tuple(entries_in(tables))
    except EntryError as error:
        raise SettingsError(f"results.{error}") from error
    for entry in entries:
        try:
            re.compile(entry.left)
            forms_of(entry)
        except (ValueError, re.error) as error:
            raise SettingsError(f"results.{entry.name}: {error}") from error
    return entries


def _check_kind(key: str, value: Any) -> None:
    if key not in _KINDS:
        raise SettingsError(unknown_name("key", key, _KINDS))
    kind, item_kind, description = _KINDS[key]
    items = value.values() if isinstance(value, dict) else value
    if type(value) is not kind or (item_kind and any(type(x) is not item_kind for x in items)):
        raise SettingsError(f"{key} must be {description}")
    # In double quotes TOML reads the start of \beta, \frac or \text as a control character.
    marks = "\b\f\0" if key == "macros" else "\b\f\0\t\r\n"
    if any(mark in text for text in _strings(value) for mark in marks):
        raise SettingsError(f"{key}: a backslash was read as an escape; use 'single quotes'")


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return (
        [s for each in value for s in _strings(each)] if isinstance(value, list) else [str(value)]
    )


def _inside(root: Path, key: str, name: str) -> Path:
    if not Path(os.path.realpath(root / name)).is_relative_to(os.path.realpath(root)):
        raise SettingsError(f"{key}: {name} is outside the project")
    return root / name


def _macro_file(root: Path, name: str) -> str:
    try:
        return load(_inside(root, "macro-files", name)).text
    except DocumentError as error:
        raise SettingsError(f"macro-files: {name}: {error}") from error
