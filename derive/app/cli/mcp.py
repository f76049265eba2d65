"""derive mcp"""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

import click

from derive.app.cli import Failure

_EXAMPLES = """\b
Examples:
  derive mcp
  derive mcp lectures/
"""


@click.command("mcp", epilog=_EXAMPLES)
@click.argument(
    "folder", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def command(folder: Path) -> None:
    """Serve an assistant by the Model Context Protocol, on standard input and output.

    Its tools reach only the notes in FOLDER, which is the current one by default.
    """
    if not find_spec("mcp"):
        raise Failure("this needs the extra `review`: pip install 'derive-notes[review]'")
    from derive.app.assistant import serve

    serve(folder)
