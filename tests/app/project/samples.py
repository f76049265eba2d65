"""Small notes with known results, and ways to run the command on them."""

import sys

from click.testing import CliRunner

from derive.app.cli import main

RIGHT = "$$\\begin{aligned}\ny &= (a+b)^2 \\\\\n&= a^2 + 2ab + b^2\n\\end{aligned}$$\n"
WRONG = RIGHT.replace("+ 2ab", "- 2ab")
UNCHECKED = RIGHT.replace("2ab", r"\twice ab")
WARNED = "Let $$r = \\sqrt(a^2 + b^2)$$\n"
DERIVE = [sys.executable, "-m", "derive"]


def run(*arguments, **options):
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
