"""The MCP server: verifying, checking and reviewing as tools for an assistant."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

import derive
from derive.app.project.run import Options
from derive.app.report import data
from derive.app.review.notes import Review
from derive.version import __version__

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(destructive_hint=False, open_world_hint=False)


def verify(claim: str, given: list[str] | None = None) -> dict[str, Any]:
    """Prove or refute one claim in LaTeX, such as `(a+b)^2 = a^2 + 2ab + b^2`.

    It holds if it is true wherever all of `given` is. Each given is a formula or a declaration,
    such as `$q = 1 - p$` or `$A$ is an $n \\times n$ symmetric matrix`.
    """
    with _as_tool_errors():
        return dict(json.loads(json.dumps(data.step_fields(derive.verify(claim, given or [])))))


def check(path: str = ".") -> str:
    """Check a note or a folder of the project. It lists each wrong step, with its fix."""
    with _as_tool_errors():
        return str(derive.check(_inside(path)))


def review_questions(path: str = ".", most: int = 3) -> dict[str, Any]:
    """Get the next questions on how a note or folder is to be read.

    Follow each `prompt`, and give the JSON that it asks for to `review_answer`.
    """
    with _as_tool_errors():
        questions = Review([_inside(path)], Options()).questions()
    chosen = questions[: max(most, 0)]
    return {"questions": [each.record for each in chosen], "left": len(questions) - len(chosen)}


def review_answer(id: str, answer: dict[str, Any], path: str = ".") -> dict[str, Any]:
    """Keep the answer to a question from `review_questions`, asked with the same `path`.

    It is written to derive-readings.json, and `check` then decides it.
    """
    with _as_tool_errors():
        return {"kept": True, "faults": Review([_inside(path)], Options()).keep(id, answer)}


def serve(folder: Path) -> None:
    os.chdir(folder)
    server = MCPServer("derive", version=__version__, log_level="WARNING")
    for tool in (verify, check, review_questions):
        server.tool(annotations=_READS)(tool)
    server.tool(annotations=_WRITES)(review_answer)
    server.run()


def _inside(path: str) -> Path:
    here, named = Path(os.path.realpath(".")), Path(os.path.realpath(path))
    if not named.is_relative_to(here):
        raise ValueError(f"{path} is outside the project")
    if not named.exists():
        raise ValueError(f"{path}: there is no such file or folder")
    return named.relative_to(here)


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ToolError(str(error)) from error
