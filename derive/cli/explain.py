"""derive explain"""

from __future__ import annotations

import textwrap

import click

from derive.cli import Failure
from derive.report.codes import explanations
from derive.results import Code
from derive.wording import unknown_name

_EXAMPLES = """\b
Examples:
  derive explain
  derive explain lost-root
"""


def _complete(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [code.value for code in Code if code.startswith(start)]


@click.command("explain", epilog=_EXAMPLES)
@click.argument("code", required=False, shell_complete=_complete)
def command(code: str | None) -> None:
    """Say what a finding's code means, with an example. With no CODE, list them all."""
    entries = explanations()
    if code is None:
        for name, entry in entries.items():
            click.echo(f"{name:<20}{entry.kind:<18}{entry.summary}")
        return
    code = code.lower().replace("_", "-")
    if code not in entries:
        raise Failure(unknown_name("code", code, [name.value for name in entries]))
    entry = entries[Code(code)]
    click.echo(f"{code} ({entry.kind}): {entry.summary}\n\n{textwrap.fill(entry.text, 79)}")
    for title, note in [("Example", entry.example), ("Mended", entry.mended)]:
        if note:
            click.echo(f"\n{title}:\n\n{textwrap.indent(note, '    ')}")
