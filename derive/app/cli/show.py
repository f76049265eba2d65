"""`derive show`."""

from __future__ import annotations

from typing import Any

import click

from derive.app.cli import Failure
from derive.deriving.catalog import SUMMARIES, load


@click.command(
    "show",
    short_help="Print a derivation.",
    epilog="\b\nExamples:\n  derive show\n  derive show univariate --format dokuwiki\n"
    "  derive show quadratic --notation textbook --standalone > quadratic.tex\n"
    "  derive show elbo --format beamer --detail brief --reveal --standalone > elbo.tex",
)
@click.argument("name", type=click.Choice(list(SUMMARIES)), required=False, metavar="[NAME]")
@click.option(
    "--format",
    type=click.Choice(["latex", "beamer", "markdown", "dokuwiki", "mediawiki"]),
    default="latex",
    show_default=True,
)
@click.option(
    "--notation",
    default="lecture",
    show_default=True,
    metavar="N",
    help="lecture, textbook, or a TOML file of your own symbols.",
)
@click.option("--standalone", is_flag=True, help="A whole LaTeX document, not a fragment.")
@click.option("--width", metavar="LENGTH", help="Break displays to fit a line, such as 240pt.")
@click.option("--numbered", is_flag=True, help="Number the LaTeX displays, and label the results.")
@click.option(
    "--no-heading", "heading", flag_value=False, default=True, help="Leave out the title."
)
@click.option(
    "--detail",
    type=click.Choice(["full", "brief"]),
    default="full",
    show_default=True,
    help="Brief leaves out the working between results.",
)
@click.option("--reveal", is_flag=True, help="On slides, uncover one row at a time.")
def command(name: str | None, format: str, notation: str, **layout: Any) -> None:
    """Print a derivation, or with no NAME list them."""
    if name is None:
        for known, summary in SUMMARIES.items():
            click.echo(f"{known:<21}{summary}")
        return
    try:
        click.echo(load(name).export(format, notation, **layout), nl=False)
    except ValueError as error:
        raise Failure(str(error)) from error
