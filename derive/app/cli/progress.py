"""A progress bar on standard error."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """On a terminal only, and only once there is more to wait for."""
    bar = None

    def show(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and done < total:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            bar = Progress(*columns, console=Console(stderr=True), transient=True)
            bar.add_task(title, total=total)
            bar.start()
        if bar:
            bar.update(bar.task_ids[0], completed=done)

    try:
        yield show if sys.stderr.isatty() else None
    finally:
        if bar:
            bar.stop()
