"""derive lsp"""

from __future__ import annotations

import click

_EXAMPLES = """\b
Examples:
  derive lsp    (as the server command in an editor's settings)
"""


@click.command("lsp", epilog=_EXAMPLES)
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some clients add it
def command() -> None:
    """Serve an editor, on standard input and output."""
    from derive.app.editor.server import serve

    serve()
