"""derive explain"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path

import click

from derive.app.cli import Failure
from derive.app.project.settings import SettingsError, SettingsFinder
from derive.app.report.codes import explanations
from derive.judging.library.entries import Entry, shipped, spelled_out
from derive.text.results import Code
from derive.text.wording import unknown_name

_EXAMPLES = """\b
Examples:
  derive explain
  derive explain lost-root
  derive explain --results
  derive explain gamma.variance
"""


def _complete(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name in (*map(str, Code), *shipped()) if name.startswith(start)]


@click.command("explain", epilog=_EXAMPLES)
@click.argument("code", required=False, shell_complete=_complete)
@click.option("--results", is_flag=True, help="List the known results instead of the codes.")
def command(code: str | None, results: bool) -> None:
    """Say what a finding's code means, or show a known result. With no CODE, list the codes."""
    name = code and code.lower().replace("_", "-")
    if name in explanations():
        lines = _explained(Code(name))
    elif code is not None:
        lines = _shown(code, _library())
    elif results:
        lines = (f"{e.name:<46}{spelled_out(e.formula[0])[0]}" for e in _library().values())
    else:
        lines = (f"{key:<20}{e.kind:<18}{e.summary}" for key, e in explanations().items())
    click.echo("\n".join(lines))


def _explained(code: Code) -> Iterator[str]:
    entry = explanations()[code]
    yield f"{code} ({entry.kind}): {entry.summary}\n\n{textwrap.fill(entry.text, 79)}"
    for title, note in [("Example", entry.example), ("Mended", entry.mended)]:
        if note:
            yield f"\n{title}:\n\n{textwrap.indent(note, '    ')}"


def _library() -> dict[str, Entry]:
    try:
        own = SettingsFinder().find(Path.cwd(), Path.cwd()).results
    except SettingsError as error:
        raise Failure(str(error)) from error
    return {**shipped(), **{entry.name: entry for entry in own}}


def _shown(name: str, library: Mapping[str, Entry]) -> Iterator[str]:
    """One entry, or all those of a topic."""
    found = [e for e in library.values() if name in (e.name, e.name.partition(".")[0])]
    if not found:
        raise Failure(unknown_name("code", name, [*map(str, Code), *library]))
    for entry in found:
        yield entry.name
        yield from (f"    {each}" for formula in entry.formula for each in spelled_out(formula))
        letters = ", ".join(f"{letter}: {role}" for letter, role in entry.letters)
        called = "" if entry.law else ", ".join(entry.called)
        for title, text in [
            ("where", entry.where),
            ("provided", entry.provided),
            ("letters", letters),
            ("called", called),
        ]:
            if text:
                yield f"  {title}: {text}"
