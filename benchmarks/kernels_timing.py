"""Timing and tables for the benchmarks of generated code."""

from __future__ import annotations

import os
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence

THREADS = 2
_ROUNDS = 3
_SINGLE_CALLS = 5
_SECONDS_PER_TURN = 0.15
_SECONDS_IDLE = 0.15


def limit_threads() -> None:
    """Give every contestant the same threads. Call this before NumPy is imported."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = str(THREADS)


def race(contestants: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Each one's best time in seconds. They take turns, so that a busy spell hits them all."""
    best = dict.fromkeys(contestants, float("inf"))
    for _ in range(_ROUNDS):
        for name, run in contestants.items():
            deadline = time.perf_counter() + _SECONDS_PER_TURN
            while (start := time.perf_counter()) < deadline:
                run()
                best[name] = min(best[name], time.perf_counter() - start)
    return best


def single_calls(contestants: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Each one's best time for one call, made once the threads are asleep. They take turns."""
    best = dict.fromkeys(contestants, float("inf"))
    for _ in range(_SINGLE_CALLS):
        for name, run in contestants.items():
            time.sleep(_SECONDS_IDLE)
            start = time.perf_counter()
            run()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def working_megabytes(run: Callable[[], object]) -> float:
    tracemalloc.start()
    result = run()
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del result
    return (peak - held) / 1e6


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f} µs"


def against(ratio: float, target: float) -> str:
    return f"{ratio:.1f}× ({target:g}×{'' if ratio >= target else ', MISSED'})"


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """A Markdown table, ready for the docs."""
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    for row in (heading, ["-" * width for width in widths], *rows):
        print(f"| {' | '.join(map(str.ljust, row, widths))} |")
    print(flush=True)
