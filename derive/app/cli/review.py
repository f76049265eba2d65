"""derive review"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from derive.app.cli import check

_EXAMPLES = """\b
Examples:
  derive review lectures/ --endpoint http://localhost:11434/v1 --model NAME
  derive review lectures/ --questions questions.jsonl
  derive review lectures/ --answers answers.jsonl

A key, if the endpoint needs one, is taken from DERIVE_API_KEY.
"""
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("review", epilog=_EXAMPLES)
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@click.option("--questions", type=_FILE, help="Write the open questions to this file.")
@click.option("--answers", type=_FILE, help="Keep the answers in this file.")
@click.option(
    "--endpoint",
    metavar="URL",
    envvar="DERIVE_ENDPOINT",
    show_envvar=True,
    help="Send the questions to this OpenAI-compatible server.",
)
@click.option(
    "--model", metavar="NAME", envvar="DERIVE_MODEL", show_envvar=True, help="The model to ask."
)
@click.option(
    "--requests",
    type=click.IntRange(1, 64),
    metavar="N",
    default=4,
    show_default=True,
    help="Questions to ask at once.",
)
@click.option(
    "--format",
    type=click.Choice(["text", "json", "sarif", "github", "html"]),
    default="text",
    help="The form of the report that follows the answers.",
)
@click.option("-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processes that check.")
@click.pass_context
def command(context: click.Context, format: str, **options: Any) -> None:
    """Have a language model read the notes, and prove or refute its readings.

    The readings are kept in derive-readings.json, and `derive check` uses them from then on.
    """
    from derive.app.cli.reviewing import ReviewRequest

    request = ReviewRequest(**options)
    if (context.get_parameter_source("endpoint") is click.core.ParameterSource.COMMANDLINE) and (
        request.questions or request.answers
    ):
        raise click.UsageError("--endpoint takes the place of --questions and --answers")
    is_complete = request.carry_out()
    try:
        if request.answers or not request.questions:
            context.invoke(check.command, paths=request.paths, format=format, jobs=request.jobs)
    finally:
        if not is_complete:
            context.exit(2)
