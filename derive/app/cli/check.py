"""derive check"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

_INPUT_FORMATS = [
    "markdown",
    "latex",
    "notebook",
    "dokuwiki",
    "mediawiki",
    "rst",
    "text",
    "html",
    "typst",
]
_EXAMPLES = """\b
Examples:
  derive check lectures/
  derive check week3.tex --verbose
  derive check lectures/ --format html > report.html
  derive check lectures/ --baseline derive-baseline.json --update-baseline
  derive check week3.md --watch
"""


@click.command("check", epilog=_EXAMPLES)
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(allow_dash=True, readable=False, path_type=Path),
)
@click.option(
    "--format",
    type=click.Choice(["text", "json", "sarif", "github", "html"]),
    default="text",
    help="The form of the report, which goes to standard output.",
)
@click.option("-v", "--verbose", is_flag=True, help="Show every step, and how the page was read.")
@click.option("--untested", is_flag=True, help="List the displayed steps that were never tested.")
@click.option("--strict", is_flag=True, help="Also fail on unchecked steps and warnings.")
@click.option("--diff", is_flag=True, help="Print the suggested corrections as a patch.")
@click.option("--fix", is_flag=True, help="Apply the fixes that leave the mathematics unchanged.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix, also apply a step's only repair.")
@click.option(
    "--baseline",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Set aside the findings recorded in this file.",
)
@click.option("--update-baseline", is_flag=True, help="Record today's findings in the baseline.")
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@click.option("--force-exclude", is_flag=True, help="Skip excluded files even if they are named.")
@click.option("--no-cache", is_flag=True, help="Neither use nor keep earlier results.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Processes to use [default: all cores].",
)
@click.option(
    "--stdin-format", type=click.Choice(_INPUT_FORMATS), help="The format of standard input."
)
@click.pass_context
def command(context: click.Context, **options: Any) -> None:
    """Check the steps in files and folders of notes. A PATH of - is standard input."""
    from derive.app.cli.checking import Request

    context.exit(Request(**options).carry_out())
