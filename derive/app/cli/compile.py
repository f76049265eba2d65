"""`derive compile`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derive.app.cli import Failure

if TYPE_CHECKING:
    from derive.deriving.compiler.api import Compilation


@click.command(
    "compile",
    short_help="Turn a formula in your notes into a function, with its gradients.",
    epilog="\b\nExamples:\n  derive compile qda.tex delta_k --out score.py\n"
    "  derive compile logistic.md L --gradient w --out loss.py\n"
    "  derive compile logistic.md L --target array-api --out loss.py\n"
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
@click.option(
    "--gradient",
    "gradients",
    multiple=True,
    metavar="SYMBOL",
    help="Add a function for the value and its gradient by this argument. May be repeated.",
)
@click.option(
    "--target",
    type=click.Choice(["numpy", "array-api"]),
    default="numpy",
    show_default=True,
    help="With array-api, the code also runs on JAX and PyTorch.",
)
@click.option("--force", is_flag=True, help="Replace FILE.py even if it holds someone's work.")
def command(
    notes: Path,
    symbol: str,
    out: Path,
    line: int | None,
    gradients: tuple[str, ...],
    target: str,
    force: bool,
) -> None:
    """Write a standalone function for the formula that NOTES give SYMBOL.

    The notes are checked first, and a formula that rests on a wrong step is refused.
    """
    if out.suffix != ".py":
        raise click.BadParameter("the name must end in .py", param_hint="--out")
    from derive.app.project.settings import SettingsError, SettingsFinder
    from derive.app.report.findings import printable
    from derive.deriving.compiler.api import Options, compile_notes
    from derive.deriving.compiler.errors import CompileError, RestsOnWrongStep
    from derive.deriving.compiler.notes import Notes
    from derive.text.documents import DocumentError, read
    from derive.text.files import replace_file

    try:
        settings = SettingsFinder().find(notes.parent, notes.parent)
        document = read(notes, settings.root)
        page = Notes(document, settings.macros, settings.declarations, settings.work)
        done = compile_notes(page, symbol, line, Options(gradients=gradients, target=target))
    except RestsOnWrongStep as error:
        raise click.ClickException(printable(str(error))) from error
    except DocumentError as error:
        raise Failure(printable(f"{notes}: {error}")) from error
    except (CompileError, SettingsError) as error:
        raise Failure(printable(str(error))) from error
    if not force:
        _require_replaceable(out)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        replace_file(out, done.function.source.encode())
    except OSError as error:
        raise Failure(printable(f"{out} cannot be written: {error.strerror}")) from error
    for text in _report(done, out):
        click.echo(printable(text))


def _require_replaceable(out: Path) -> None:
    from codegen.stamps import is_ours
    from derive.app.report.findings import printable

    try:
        is_free = not out.exists() or (
            out.is_file() and (not (old := out.read_bytes()) or is_ours(old))
        )
    except OSError as error:
        raise Failure(printable(f"{out} cannot be read: {error.strerror}")) from error
    if not is_free:
        raise Failure(
            printable(
                f"will not overwrite {out}, which `derive compile` did not write or which has been"
                " edited since. Choose another --out, or add --force."
            )
        )


def _report(done: Compilation, out: Path) -> Iterator[str]:
    from derive.deriving.compiler.errors import place

    function = done.function
    call = f"{function.name}({', '.join(function.arguments)})"
    also = f" and {function.name}_and_gradient" * bool(function.gradients)
    yield f"Wrote {call}{also} to {out}, from {place(done.span)}."
    for title, items in (("Definitions", done.definitions), ("Guesses", done.guesses)):
        yield from (f"{title}:", *(f"  {item}" for item in items)) if items else ()
    yield (
        f"Largest relative error against high precision, at {function.compared} random"
        f" {'point' if function.compared == 1 else 'points'}: {function.error:.1e}"
    )
    if function.gradients:
        yield f"That of the gradients: {function.gradient_error:.1e}"
    for name, latex in function.gradients.items():
        outcome = "is proved" if latex else "has no proved formula, and is only measured"
        yield f"The gradient by {name} {outcome}."
    yield from (f"Note: {remark}." for remark in done.remarks)
