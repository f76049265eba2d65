"""`derive compile`."""

from __future__ import annotations

from pathlib import Path

import click

from derive.app.cli import Failure


@click.command(
    "compile",
    short_help="Turn a formula in your notes into a NumPy function.",
    epilog="\b\nExamples:\n  derive compile qda.tex delta_k --out score.py\n"
    "  derive compile logistic.md dL/dz --out gradient.py\n"
    "  derive compile lda.md h_k --line 20 --out lda.py",
)
@click.argument("notes", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("symbol")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    metavar="FILE.py",
    help="The module to write.",
)
@click.option("--line", type=int, metavar="N", help="The row to use, if several give SYMBOL.")
def command(notes: Path, symbol: str, out: Path, line: int | None) -> None:
    """Write a standalone NumPy function for the formula that NOTES give SYMBOL.

    The notes are checked first, and a formula that rests on a wrong step is refused.
    """
    if out.suffix != ".py":
        raise click.BadParameter("the name must end in .py", param_hint="--out")
    from derive.app.project.settings import SettingsError, SettingsFinder
    from derive.app.report.findings import printable
    from derive.deriving.compiler.api import compile_notes
    from derive.deriving.compiler.errors import CompileError, RestsOnWrongStep, place
    from derive.deriving.compiler.notes import Notes
    from derive.text.documents import DocumentError, read
    from derive.text.files import replace_file

    try:
        settings = SettingsFinder().find(notes.parent, notes.parent)
        document = read(notes, settings.root)
        page = Notes(document, settings.macros, settings.declarations, settings.work)
        done = compile_notes(page, symbol, line)
    except RestsOnWrongStep as error:
        raise click.ClickException(printable(str(error))) from error
    except DocumentError as error:
        raise Failure(printable(f"{notes}: {error}")) from error
    except (CompileError, SettingsError) as error:
        raise Failure(printable(str(error))) from error
    function = done.function
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        replace_file(out, function.source.encode())
    except OSError as error:
        raise Failure(printable(f"{out} cannot be written: {error.strerror}")) from error
    call = f"{function.name}({', '.join(function.arguments)})"
    click.echo(printable(f"Wrote {call} to {out}, from {place(done.span)}."))
    click.echo(
        f"Largest relative error against high precision, at {function.compared} random"
        f" {'point' if function.compared == 1 else 'points'}: {function.error:.1e}"
    )
    for remark in done.remarks:
        click.echo(printable(f"Note: {remark}."))
