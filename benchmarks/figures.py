"""The time of `derive boundary --plot` as a whole command, beside a blank Matplotlib figure.

    python benchmarks/figures.py

The exit status is 1 if a figure takes 3 seconds by the clock.
"""

from __future__ import annotations

import os
import sys
import tempfile
from functools import partial
from itertools import repeat
from pathlib import Path
from subprocess import DEVNULL, check_call

from checker import best_of
from kernels_timing import print_table

EXAMPLES = Path(__file__).parents[1] / "examples"
# One of the heavier examples in each dimension.
NAMES = ("three-on-a-line", "four-classes", "one-sheet")
FORMATS = ("png", "svg", "pdf")
TARGET_SECONDS = 3
BLANK = "import sys, matplotlib.figure as m; f = m.Figure(); f.subplots(); f.savefig(sys.argv[1])"


def run(arguments: list[str], spent: list[float]) -> None:
    """Adds the command's processor time to `spent`. Unlike the clock, it ignores other load."""
    before = sum(os.times()[2:4])
    check_call([sys.executable, *arguments], stdout=DEVNULL)
    spent.append(sum(os.times()[2:4]) - before)


def main() -> int:
    rows, slowest = [], 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for name in NAMES:
            plot = ["-m", "derive", "boundary", f"{EXAMPLES / name}.toml", "--plot"]
            commands = [["-c", BLANK, f"{scratch}/blank.png"]]
            commands += [[*plot, f"{scratch}/figure.{format}"] for format in FORMATS]
            spent: list[list[float]] = [[] for _ in commands]
            _, *times = best_of(3, *map(partial, repeat(run), commands, spent))
            blank, *works = map(min, spent)
            rows.append([name, *(f"{work:.1f} s ({work / blank:.1f}×)" for work in works)])
            slowest = max(slowest, *times)
    print_table(["Example", *map(str.upper, FORMATS)], rows)
    print(f"Processor time is above. By the clock the slowest took {slowest:.1f} s.")
    return int(slowest >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
