"""Templates, and the run-time helpers that the text they produce calls."""

from __future__ import annotations

import ast
import re
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from codegen.printing import bracketed, import_from
from codegen.spelling import as_tuple

# For each target, the modules that hold its helpers. A later one's replace an earlier one's.
_RUNTIME = {
    "numpy": ("arguments", "blocks", "linear", "special"),
    "array-api": ("arguments", "linear", "portable"),
}
TARGETS = tuple(_RUNTIME)
_IMPORTS = (
    ("import _thread", "import math", "import os"),
    (
        "from collections.abc import Callable, Iterable, Sequence",
        "from functools import reduce",
        "from importlib import import_module",
        "from typing import Any",
    ),
    ("", "import array_api_compat as compat", "import numpy as np"),
    ("from numpy.typing import ArrayLike, DTypeLike, NDArray", "from scipy import special"),
)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("codegen"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(bracketed=bracketed, as_tuple=as_tuple, import_from=import_from)
    return environment


def render(file: str, **context: Any) -> str:
    """The text of a file, from the template that is named after it."""
    return _environment().get_template(f"{file}.jinja").render(context)


@cache
def _definitions(target: str) -> dict[str, str]:
    """The source of each top-level name in `codegen.runtime`, with the comment above it."""
    found = {}
    for module in _RUNTIME[target]:
        text = files("codegen.runtime").joinpath(f"{module}.py").read_text(encoding="utf-8")
        lines = text.split("\n")
        for node in ast.parse(text).body:
            if isinstance(node, ast.FunctionDef | ast.Assign):
                name = (
                    node.name if isinstance(node, ast.FunctionDef) else ast.unparse(node.targets[0])
                )
                start = node.lineno - 1 - lines[node.lineno - 2].startswith("#")
                found[name] = "\n".join(lines[start : node.end_lineno])
    return found


def _names(code: str) -> set[str]:
    """Those that it reads."""
    found = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
    return {node.id for node in found if isinstance(node.ctx, ast.Load)}


def reserved_names() -> set[str]:
    """The names that a module with helpers may define for its own use."""
    imported = re.findall(r"\w+", " ".join(line for group in _IMPORTS for line in group))
    return {*(name for target in TARGETS for name in _definitions(target)), *imported}


def helpers_called(code: str, target: str = "numpy") -> list[str]:
    """The helpers that the code names, in the order that an import sorter gives."""
    called = _names(code) & _definitions(target).keys()
    return sorted(called, key=lambda name: (not name.isupper(), not name[0].isupper(), name))


def support(*codes: str, imports_for: str = "", target: str = "numpy") -> dict[str, str]:
    """The `constants` and `helpers` that these pieces of code need, and the `imports` that those
    and `imports_for` need."""
    needed: set[str] = set()
    pending = [name for code in codes for name in helpers_called(code, target)]
    while pending:
        if (name := pending.pop()) not in needed:
            needed.add(name)
            pending += helpers_called(_definitions(target)[name], target)
    sources = [source for name, source in _definitions(target).items() if name in needed]
    used = _names("\n".join([*sources, imports_for]))
    lines = (_import_of(line, used) for group in _IMPORTS for line in group)
    return {
        "imports": "\n".join(line for line in lines if line is not None).strip(),
        "constants": "\n".join(source for source in sources if not source.startswith("def ")),
        "helpers": "\n\n\n".join(source for source in sources if source.startswith("def ")),
    }


def _import_of(line: str, used: set[str]) -> str | None:
    if not line:
        return line
    start, _, names = line.rpartition("import ")
    kept = [name for name in names.split(", ") if name.split()[-1] in used]
    return f"{start}import {', '.join(kept)}" if kept else None
