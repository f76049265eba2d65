"""The entries of the library, as `results/*.toml` and a project's settings give them.

docs/library.md lists the keys. An entry that is named after a quantity of `quantities.toml` takes
that quantity's keys too.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from derive.text.wording import unknown_name

MOST_OPTIONAL_PARTS = 4
_OPTIONAL = re.compile(r"\[\[(.*?)\]\](?!\])")
_LISTS = ("formula", "called", "about", "unless", "loose", "picked_by")
_KINDS: dict[str, type] = {
    **dict.fromkeys(_LISTS, list),
    **dict.fromkeys(("where", "provided", "left"), str),
    **dict.fromkeys(("scalable", "usual_letters", "law"), bool),
    "letters": dict,
}


class EntryError(ValueError):
    """The message names the entry and the key."""


@dataclass(frozen=True)
class Entry:
    name: str
    formula: tuple[str, ...]
    called: tuple[str, ...] = ()
    about: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    where: str = ""
    provided: str = ""
    letters: tuple[tuple[str, str], ...] = ()
    left: str = ""
    loose: tuple[str, ...] = ()
    picked_by: tuple[str, ...] = ()
    scalable: bool = False
    usual_letters: bool = False
    law: bool = False


def spelled_out(formula: str) -> list[str]:
    """With and without each optional part, the fullest first. Equal parts go together."""
    spellings = [formula]
    for part in dict.fromkeys(_OPTIONAL.findall(formula)):
        choices = (f" {part} ", " ")
        spellings = [each.replace(f"[[{part}]]", kept) for each in spellings for kept in choices]
    return [" ".join(each.split()) for each in spellings]


@cache
def shipped() -> Mapping[str, Entry]:
    folder = sorted((files(__package__) / "results").iterdir(), key=lambda file: file.name)
    tables = (tomllib.loads(file.read_text(encoding="utf-8")) for file in folder)
    return {entry.name: entry for table in tables for entry in entries_in(table)}


@cache
def _quantities() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "quantities.toml").read_text(encoding="utf-8"))


def entries_in(tables: Mapping[str, Any]) -> Iterator[Entry]:
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise EntryError(f"{name} must be a table")
        members = {k: v for k, v in table.items() if isinstance(v, dict) and k != "letters"}
        shared = _checked(name, {k: v for k, v in table.items() if k not in members})
        shared["called"] = shared.get("called") or (name.replace("-", " "),)
        if not members:
            yield _entry(name, shared)
        for key, own in members.items():
            keys = _checked(key, _quantities().get(key, {}))
            for field, value in (*shared.items(), *_checked(f"{name}.{key}", own).items()):
                adds = field in ("unless", "letters")
                keys[field] = (*keys.get(field, ()), *value) if adds else value
            yield _entry(f"{name}.{key}", keys)


def _entry(name: str, keys: Mapping[str, Any]) -> Entry:
    if not keys.get("formula"):
        raise EntryError(f"{name} needs a formula")
    for formula in (*keys["formula"], *keys.get("loose", ())):
        if len(_OPTIONAL.findall(formula)) > MOST_OPTIONAL_PARTS:
            raise EntryError(f"{name} has more than {MOST_OPTIONAL_PARTS} optional parts")
    return Entry(name, **keys)


def _checked(name: str, table: Mapping[str, Any]) -> dict[str, Any]:
    keys = {}
    for key, value in table.items():
        if key not in _KINDS:
            raise EntryError(f"{name}: {unknown_name('key', key, _KINDS)}")
        value = [value] if key in _LISTS and isinstance(value, str) else value
        texts = value.values() if isinstance(value, dict) else value if key in _LISTS else ()
        if type(value) is not _KINDS[key] or not all(isinstance(t, str) and t for t in texts):
            kind = "true or false" if _KINDS[key] is bool else "text"
            raise EntryError(f"{name}.{key} must be {'a table of ' * (key == 'letters')}{kind}")
        if isinstance(value, list | dict):
            value = tuple(value.items() if isinstance(value, dict) else value)
        keys[key] = value
    return keys
