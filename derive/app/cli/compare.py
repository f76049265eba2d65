"""derive compare"""

from __future__ import annotations

from importlib import import_module
from pathlib import Path

import click

from derive.app.cli import Failure

_EXAMPLES = """\b
Examples:
  derive compare key.tex answers/
  derive compare least-squares week3.md --result ridge
  derive compare key.md answers/ --format html > marks.html
"""


@click.command("compare", epilog=_EXAMPLES)
@click.argument("key")
@click.argument(
    "notes",
    metavar="NOTE...",
    nargs=-1,
    required=True,
    type=click.Path(readable=False, path_type=Path),
)
@click.option(
    "--format",
    type=click.Choice(["text", "json", "sarif", "github", "html"]),
    default="text",
    help="The form of the report, which goes to standard output.",
)
@click.option(
    "--result",
    "results",
    metavar="NAME",
    multiple=True,
    help="Compare only the key's result with this name or label. It may be repeated.",
)
@click.option("-v", "--verbose", is_flag=True, help="Also list what agrees and what is missing.")
@click.pass_context
def command(
    context: click.Context,
    key: str,
    notes: tuple[Path, ...],
    format: str,
    results: tuple[str, ...],
    verbose: bool,
) -> None:
    """Hold the named results of files and folders of notes against KEY, which is a note or a
    derivation that `derive show` lists.
    """
    from derive.app.comparing import UnusableKey, compare
    from derive.app.project.settings import SettingsError
    from derive.app.report.comparison import as_html, as_text
    from derive.app.report.findings import exit_status, printable

    try:
        comparison = compare(key, *notes, results=results)
    except (UnusableKey, SettingsError) as error:
        raise Failure(printable(str(error))) from error
    if format == "text":
        click.echo(as_text(comparison, verbose), nl=False)
    else:
        if format in ("sarif", "github"):
            text = import_module(f"derive.app.report.{format}").render(comparison.reports)
        else:
            text = as_html(comparison) if format == "html" else comparison.to_json()
        click.echo(text.encode(errors="replace"), nl=False)
    context.exit(exit_status(comparison.reports))
