"""Limits of processor time and memory that stop any loop, whether or not it counts its work.

They rest on a timer's signal, so they hold in the main thread of a Unix process. Elsewhere the
counts of work are the only limits.
"""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

SECONDS_PER_ROW = 30.0
MEMORY_PER_ROW = 500_000_000
OUT_OF_TIME = "it ran out of time"
OUT_OF_MEMORY = "it ran out of memory"
_TICK = 0.2  # seconds of processor time between looks

_Result = TypeVar("_Result")


class _Stopped(BaseException):
    """No `except Exception` inside the work can swallow it."""


@dataclass
class _Task:
    """Its time and memory are counted from the first tick, so a quick task costs no system call."""

    seconds: float
    memory: int
    start: tuple[float, int] | None = None


_running: list[_Task] = []


def limited(work: Callable[[], _Result], rows: float = 1) -> _Result:
    """Do `work` with the time and memory of so many rows, or raise TimeoutError or MemoryError.

    Only the innermost call is charged, and the one around it starts afresh when that ends.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        return work()
    depth = len(_running)
    if not depth:
        import psutil  # not at the first tick, which may come while Pint is importing it

        before = signal.signal(signal.SIGVTALRM, partial(_look, psutil.Process))
        signal.setitimer(signal.ITIMER_VIRTUAL, _TICK)
    try:
        _running.append(_Task(rows * SECONDS_PER_ROW, int(rows * MEMORY_PER_ROW)))
        return work()
    except _Stopped as stop:
        error = stop.args[0]
    finally:
        del _running[depth:]
        if depth:
            _running[-1].start = None
        else:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, before)
    raise error  # from out here, so that it does not keep the frames that hold the memory


def _look(process: Callable[[], Any], *_: object) -> None:
    if not _running:
        return
    task, (now, used) = _running[-1], (time.thread_time(), process().memory_info().rss)
    started, used_before = task.start = task.start or (now, used)
    signal.setitimer(signal.ITIMER_VIRTUAL, _TICK)
    if used - used_before > task.memory:
        raise _Stopped(MemoryError(OUT_OF_MEMORY))
    if now - started > task.seconds:
        raise _Stopped(TimeoutError(OUT_OF_TIME))
