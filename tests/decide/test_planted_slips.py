"""A slip put into a sound row is caught on that row, and never passes."""

import re

from derive import check_text

SLIPS = [
    (r"(?<=[\w})] )\+(?= )|(?<=[})])\+", "-"),
    (r"(?<=[\w})] )-(?= )|(?<=[})=])-", "+"),
    (r"(?<![_^{\d])2(?![}])", "3"),
    (r"\^2", "^3"),
    (r"\^2", ""),
    (r"(?<=mu_)1|(?<=sigma_)1", "2"),
    (r"\^\{-1\}", ""),
    (r"\\frac\{1\}\{2\}", ""),
]


def slips_in(text, lines):
    rows = text.split("\n")
    for number in lines:
        for pattern, slip in SLIPS:
            for match in re.finditer(pattern, rows[number - 1]):
                row = rows[number - 1]
                changed = row[: match.start()] + slip + row[match.end() :]
                yield number, "\n".join([*rows[: number - 1], changed, *rows[number:]])


def wrong_lines(text):
    return [(step.line, step.end_line) for step in check_text(text, "text").wrong]
