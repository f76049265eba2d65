"""`derive verify`."""

from __future__ import annotations

import json

import click

from derive.app.cli import Failure

_STATUS = {"proved": 0, "tested": 0, "wrong": 1}
_COLOURS = {0: "green", 1: "red", Failure.exit_code: "cyan"}


@click.command(
    "verify",
    short_help="Decide one claim, under the hypotheses that you give.",
    epilog="\b\nExamples:\n  derive verify '(a + b)² = a² + 2ab + b²'\n"
    "  derive verify 'p*q/(1 - q)**2 = q/p' --given 'q = 1 - p' --given '0 < p < 1'\n"
    "  derive verify 'x^T A y = y^T A x' --given 'A is an n x n symmetric matrix'",
    context_settings={"ignore_unknown_options": True},  # a claim may begin with a minus sign
)
@click.argument("claim")
@click.option(
    "--given",
    multiple=True,
    metavar="TEXT",
    help="A hypothesis: a formula, or words such as 'n is a positive integer'. Repeat it for more.",
)
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
def command(claim: str, given: tuple[str, ...], form: str) -> None:
    """Decide whether CLAIM holds wherever all the hypotheses do. Nothing else is assumed.

    Exit status: 0 if it holds, 1 if it is wrong, 2 if it is undecided or cannot be read.
    """
    from derive.app.report.data import step_fields
    from derive.app.report.findings import details, printable
    from derive.judging.explicit import UnreadableGiven, verify_claim

    try:
        step = verify_claim(claim, given)
    except UnreadableGiven as error:
        raise Failure(printable(str(error))) from error
    status = _STATUS.get(step.verdict, Failure.exit_code)
    if form == "json":
        click.echo(json.dumps(step_fields(step), indent=1))
    else:
        tag = click.style(f"{step.verdict}[{step.code}]", fg=_COLOURS[status], bold=True)
        click.echo(f"{tag}: {printable(step.message)}")
        for label, text in details(step):
            click.echo(f"  = {click.style(label, bold=True)}: {printable(text)}")
    click.get_current_context().exit(status)
