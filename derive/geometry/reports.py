"""An analysis as text, JSON and HTML."""

from __future__ import annotations

import json
from dataclasses import asdict
from functools import partial
from html import escape
from math import isfinite

from derive.geometry.analysis import Analysis
from derive.geometry.equations import LATEX, PLAIN, decimal
from derive.geometry.intervals import Interval
from derive.geometry.kinds import Kind
from derive.geometry.pairs import DIGITS, Boundary, Pair

VERSION = 1


def as_json(analysis: Analysis) -> str:
    intervals = analysis.intervals and [
        {"low": _finite(low), "high": _finite(high), "class": winner}
        for low, high, winner in analysis.intervals
    ]
    report = {
        "version": VERSION,
        "dimension": analysis.dimension,
        "names": [gaussian.name for gaussian in analysis.classes],
        "boundaries": [asdict(pair.boundary) for pair in analysis.pairs],
        "intervals": intervals,
        "bayes_error": analysis.bayes_error,
    }
    return json.dumps(report, indent=2)


def as_text(analysis: Analysis) -> str:
    blocks = []
    for pair in analysis.pairs:
        lines = [_heading(analysis, pair.boundary)]
        if pair.equation and pair.boundary.exact:
            lines.append(pair.equation.exact(PLAIN))
        lines += [pair.boundary.rounded, *_remarks(analysis, pair)]
        blocks.append("\n  ".join(dict.fromkeys(lines)))
    return "\n\n".join([*blocks, *_summary(analysis)])


def as_html(analysis: Analysis) -> str:
    from math_core import LatexToMathML

    converter = LatexToMathML(ignore_unknown_commands=True)
    convert = partial(converter.convert_with_local_state, displaystyle=False)
    blocks = []
    for pair in analysis.pairs:
        boundary = pair.boundary
        short = pair.equation.solved(LATEX) if pair.equation else boundary.equation
        formulas = dict.fromkeys([boundary.equation, short] if boundary.exact else [short])
        heading, remarks = escape(_heading(analysis, boundary)), _remarks(analysis, pair)
        blocks.append([f"<b>{heading}</b>", *map(convert, formulas), *map(escape, remarks)])
    blocks += [escape(block).split("\n") for block in _summary(analysis)]
    return "\n".join(f"<p>{'<br>'.join(lines)}</p>" for lines in blocks)


def _finite(end: float) -> float | None:
    return end if isfinite(end) else None


def _heading(analysis: Analysis, boundary: Boundary) -> str:
    first, second = (analysis.classes[index].name for index in boundary.classes)
    kind = f"{boundary.kind}, extended" if boundary.cylinder else boundary.kind
    aside = "" if boundary.kind in boundary.name and not boundary.cylinder else f" ({kind})"
    return f"{first} and {second}: {boundary.name}{aside}"


def _remarks(analysis: Analysis, pair: Pair) -> list[str]:
    boundary, remarks = pair.boundary, []
    if boundary.centre is not None:
        point = ", ".join(decimal(entry, pair.digits) for entry in boundary.centre)
        radius = "" if boundary.radius is None else f", radius {decimal(boundary.radius, DIGITS)}"
        remarks.append(f"centre ({point}){radius}")
    members = [analysis.classes[index] for index in boundary.classes]
    remarks += [f"{gaussian.name} has a prior of 0" for gaussian in members if not gaussian.prior]
    if boundary.winner is not None:
        where = "everywhere" if boundary.kind is Kind.EMPTY else "everywhere else"
        remarks.append(f"{analysis.classes[boundary.winner].name} wins {where}")
    return remarks


def _summary(analysis: Analysis) -> list[str]:
    blocks = []
    if analysis.intervals is not None and analysis.bayes_error is not None:
        digits = max(pair.digits for pair in analysis.pairs)
        ranges = [_range(interval, digits) for interval in analysis.intervals]
        names = [analysis.classes[interval.winner].name for interval in analysis.intervals]
        width = max(map(len, ranges))
        rows = [f"  {text:<{width}}  {name}" for text, name in zip(ranges, names, strict=True)]
        error = f"Bayes error: {decimal(analysis.bayes_error, DIGITS)}"
        blocks.append("\n".join(["Decision intervals", *rows, error]))
    total = sum(gaussian.prior for gaussian in analysis.classes)
    if abs(float(total - 1)) > analysis.tolerance:
        blocks.append(f"The priors sum to {decimal(total, DIGITS)}, so they are read as weights.")
    return blocks


def _range(interval: Interval, digits: int) -> str:
    low, high = (decimal(end, digits) if isfinite(end) else "" for end in interval[:2])
    if low and high:
        return f"{low} < x < {high}"
    return f"x > {low}" if low else f"x < {high}" if high else "every x"
