"""What `derive check` does once its options are read. Kept apart so that --help is quick."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

import click

from derive.app.cli import Failure
from derive.app.cli.progress import progress_bar
from derive.app.project.fixes import Change, Safety, plan_changes
from derive.app.project.run import Options, check_paths, check_string
from derive.app.project.settings import SettingsError, SettingsFinder, project_of
from derive.app.project.workers import tune_garbage_collection
from derive.app.report import terminal
from derive.app.report.findings import exit_status, printable, repair, summary
from derive.text.documents import DocumentError
from derive.text.documents.loading import MAX_NOTEBOOK_SIZE, check_size, decode
from derive.text.results import FileReport
from derive.text.wording import counted

_STDIN = Path("-")
_RENDERERS = {"json": "data", "sarif": "sarif", "github": "github", "html": "html"}


@dataclass(frozen=True)
class Request:
    paths: tuple[Path, ...]
    format: str
    verbose: bool
    untested: bool
    strict: bool
    diff: bool
    fix: bool
    unsafe_fixes: bool
    baseline: Path | None
    update_baseline: bool
    watch: bool
    force_exclude: bool
    no_cache: bool
    jobs: int | None
    stdin_format: str | None

    def carry_out(self) -> int:
        self._refuse_conflicts()
        tune_garbage_collection()
        if self.watch:
            return self._keep_checking()
        try:
            return self._once()
        except SettingsError as error:
            raise Failure(printable(str(error))) from error

    def _refuse_conflicts(self) -> None:
        needs_files = self.fix or self.diff or self.watch or self.baseline or self.update_baseline
        if _STDIN in self.paths and needs_files:
            raise click.UsageError("fixes, baselines and --watch need files, not standard input")
        if self.untested and self.format not in ("text", "html"):
            raise click.UsageError("--untested goes with the text and html formats")
        if self.unsafe_fixes and not (self.fix or self.diff):
            raise click.UsageError("--unsafe-fixes goes with --fix")
        if self.diff and (self.fix or self.format != "text"):
            raise click.UsageError("--diff prints only a patch; leave out --fix and --format")
        if self.watch and (self.fix or self.update_baseline):
            raise click.UsageError(
                "--watch changes no files; leave out --fix and --update-baseline"
            )

    def _once(self) -> int:
        reports = self._reports()
        problems: list[FileReport] = []
        if self.diff or self.fix:
            problems = self._correct(reports)
        if self.fix:
            reports = self._reports()
        if self.diff:
            problems += [report for report in reports if report.error is not None]
            click.echo(summary(reports), err=True)
        else:
            self._print(reports)
        for problem in problems:
            click.echo(printable(f"{problem.path}: error: {problem.error}"), err=True)
        return exit_status([*reports, *problems], self.strict)

    def _reports(self) -> list[FileReport]:
        with progress_bar("Checking") as progress:
            options = Options(
                cache=not self.no_cache,
                jobs=self.jobs,
                baseline=self.baseline,
                update_baseline=self.update_baseline,
                force_exclude=self.force_exclude,
                progress=progress,
            )
            reports = check_paths([path for path in self.paths if path != _STDIN], options)
        return [_check_stdin(self.stdin_format), *reports] if _STDIN in self.paths else reports

    def _correct(self, reports: list[FileReport]) -> list[FileReport]:
        """Print or apply the corrections, and give back the files where that failed."""
        applied = Safety.ONLY_REPAIR if self.unsafe_fixes else Safety.SAFE
        problems = []
        offered = map(_with_suggestions, reports) if self.diff else reports
        for change in plan_changes(offered, Safety.SUGGESTED if self.diff else applied):
            if isinstance(change, FileReport):
                problems.append(change)
            elif self.diff:
                click.echo(change.patch(), nl=False)
            else:
                problems += _write(change, map(project_of, self.paths))
        return problems

    def _print(self, reports: list[FileReport]) -> None:
        if self.format == "text":
            colour = False if os.environ.get("NO_COLOR") else None
            if colour is None and os.environ.get("FORCE_COLOR"):
                colour = True
            text = terminal.render(reports, self.verbose, self.strict, self.untested)
            click.echo(text, nl=False, color=colour)
        else:
            options = {"only_untested": self.untested} if self.format == "html" else {}
            renderer = import_module(f"derive.app.report.{_RENDERERS[self.format]}")
            text = renderer.render(reports, **options)
            click.echo(text.encode(errors="replace"), nl=False)

    def _keep_checking(self) -> int:
        from derive.app.project.watching import saves

        status = 2
        with suppress(KeyboardInterrupt):
            for _ in saves(self.paths, self.baseline):
                click.clear()
                try:
                    status = self._once()
                except SettingsError as error:
                    click.echo(printable(f"Error: {error}"), err=True)
                click.echo("Watching for changes. Ctrl-C stops.", err=True)
        return status


def _with_suggestions(report: FileReport) -> FileReport:
    """A patch is only an offer, so it may hold what a doubt suggests."""
    return replace(report, warnings=tuple(replace(x, edits=repair(x)) for x in report.warnings))


def _write(change: Change, projects: Iterable[Path]) -> list[FileReport]:
    if refusal := change.write(projects):
        return [refusal]
    click.echo(
        printable(f"{change.path}: made {counted(change.corrections, 'correction')}"), err=True
    )
    return []


def _check_stdin(format: str | None) -> FileReport:
    data = sys.stdin.buffer.read(MAX_NOTEBOOK_SIZE + 1)
    try:
        check_size(len(data), MAX_NOTEBOOK_SIZE)
        text = decode(data).text
    except DocumentError as error:
        return FileReport(str(_STDIN), error=str(error))
    if format is None and re.match(r'\s*\{\s*"', text):
        format = "notebook"
    elif format is None:
        format = "latex" if re.search(r"^\\documentclass", text, re.M) else "markdown"
    return check_string(text, format, str(_STDIN), SettingsFinder().find(Path(), Path()))
