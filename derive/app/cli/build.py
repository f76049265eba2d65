"""`derive build`."""

from __future__ import annotations

from pathlib import Path

import click

from derive.app.cli import Failure


@click.command(
    "build",
    short_help="Rederive, compare with the notes, and write LaTeX and kernels.",
    epilog="\b\nExamples:\n  derive build\n  derive build --out kernels\n  derive build --check",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="generated",
    show_default=True,
    metavar="DIR",
    help="The folder to write, relative to the current one.",
)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the folder is stale.")
def command(out: Path, check: bool) -> None:
    """Rederive from the densities, compare with the reference notes' formulas, and write the
    LaTeX and the kernels. Files that it did not write are never changed or removed.
    """
    from derive.deriving.catalog.comparison import compare_notes
    from derive.deriving.catalog.folder import plan
    from derive.deriving.catalog.outputs import TABLE, outputs

    compared = compare_notes()
    agreeing = sum(row.agrees for row in compared)
    click.echo(f"{agreeing} of the notes' {len(compared)} formulas agree with the derivation.")
    for row in compared:
        if not row.agrees:
            click.echo(f'\n{row.note}, row "{row.name}": {row.agreement}')
            click.echo(f"  printed: {row.printed}\n  derived: {row.derived}\n  {row.evidence}\n")
    if any(row.final and not row.agrees for row in compared):
        raise click.ClickException("a final formula disagrees, so nothing was written")
    try:
        changes = plan(out, outputs(compared))
        if not check:
            changes.apply()
    except OSError as error:
        raise Failure(str(error)) from error
    if check and changes.is_stale:
        for state in ("missing", "changed", "leftover", "foreign"):
            for name in getattr(changes, state):
                click.echo(f"{state}: {out / name}")
        raise click.ClickException(f"{out} is stale; run `derive build` to refresh it")
    written, removed = len(changes.missing + changes.changed), len(changes.leftover)
    done = "" if check else f", {written} written" + f", {removed} removed" * bool(removed)
    click.echo(f"{out} is up to date: {len(changes.contents)} files{done}.")
    click.echo(f"The comparison is in {out / TABLE}.")
