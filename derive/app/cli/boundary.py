"""`derive boundary`."""

from __future__ import annotations

import warnings
from pathlib import Path

import click

from derive.app.cli import Failure


@click.command(
    "boundary",
    short_help="Find and draw the boundaries between Gaussian classes.",
    epilog="\b\nExamples:\n  derive boundary fish.toml\n"
    "  derive boundary fish.toml --plot fish.pdf\n"
    "\n\b\nCLASSES.toml has a table like this for each class:\n  [[class]]\n"
    '  name = "salmon"                  # optional\n  mean = [3, 6]\n'
    "  covariance = [[0.5, 0], [0, 2]]  # or standard deviations: sigma = 0.7\n"
    "  prior = 0.5                      # optional",
)
@click.argument(
    "classes", type=click.Path(exists=True, dir_okay=False, path_type=Path), metavar="CLASSES.toml"
)
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also draw them, to a .png, .svg or .pdf file.",
)
def command(classes: Path, format: str, plot: Path | None) -> None:
    """Give the equation and the kind of the boundary between each pair of Gaussian classes.

    In one dimension, also list the decision intervals and the Bayes error.
    """
    from derive.app.report.findings import printable
    from derive.geometry.api import read_boundaries
    from derive.geometry.errors import ClassError, FigureError

    try:
        found = read_boundaries(classes)
        click.echo(found.to_json() if format == "json" else str(found))
        if plot is not None:
            with warnings.catch_warnings(record=True) as caught:
                found.plot(plot)
            for message in dict.fromkeys(str(warning.message) for warning in caught):
                click.echo(printable(f"Warning: {message}"), err=True)
    except (ClassError, FigureError, ImportError) as error:
        raise Failure(printable(str(error))) from error
