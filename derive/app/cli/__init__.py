"""The `derive` command. Each subcommand is a module, imported only when it is needed."""

from __future__ import annotations

import errno
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from derive.version import __version__

__all__ = ["main"]

_COMMANDS = {
    "check": "Check the steps in files and folders of notes.",
    "verify": "Decide one claim, under the hypotheses that you give.",
    "review": "Have a language model read the notes, and decide its readings.",
    "mcp": "Serve an assistant, on standard input and output.",
    "compare": "Hold the results of notes against a key.",
    "lsp": "Serve an editor, on standard input and output.",
    "explain": "Say what a finding's code means, with an example.",
    "show": "Print a derivation as LaTeX, Markdown or wiki text.",
    "build": "Rederive the formulas and write the generated LaTeX and kernels.",
    "boundary": "Find and draw the boundaries between Gaussian classes.",
    "compile": "Turn a formula in your notes into a NumPy function.",
}
_EXAMPLES = """\b
Examples:
  derive check lectures/
  derive explain lost-root
  derive show univariate --format markdown
  derive COMMAND --help
"""
_INTERRUPTED = 130


class Failure(click.ClickException):
    """The command could not do its job."""

    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # not every console has Greek
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            ctx.exit(_INTERRUPTED)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.ENOSPC):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try again as it exits
            if error.errno == errno.EPIPE:  # the reader has all that it wanted
                ctx.exit(Failure.exit_code)
            raise Failure(f"the output could not be written: {error.strerror}") from error


@click.group(
    "derive", _Commands, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, message="derive %(version)s")
def main() -> None:
    """Check the steps of mathematical notes, rederive them, and generate LaTeX and kernels.

    Exit status: 0 if nothing is wrong, 1 for a wrong step, 2 if the job could not be done.
    """
