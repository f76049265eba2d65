"""Arguments inside maths that only lay it out. They are written over, so that offsets stay."""

from __future__ import annotations

import re

from derive.text.documents.scanner import Match

_LENGTH = r"-?[\d.]++ ?(?:pt|em|ex|mm|cm|in|mu|\\[a-z]++)"
_OVERLAID = "alert|structure|uncover|visible|only|onslide|action|alt|textcolor|color|mathbf"
# Each is replaced by its template, which is never longer.
_REWRITES = tuple(
    (re.compile(pattern), template)
    for pattern, template in (
        (rf"(\\(?:{_OVERLAID}))<[-+.,|:@\w ()]*+>", r"\1"),
        (rf"\\(?:mkern|mskip|kern|hskip) *+{_LENGTH}", ""),
        (r"\\\\\*?\[-?[\d.]*+\\[a-z]++\]", r"\\\\"),
        (r"\\l?eqno *+(?:\([^()]*+\)|\{[^{}]*+\}|[\d.]++)", ""),
        (r"\\cfrac\[[lr]\]", r"\\cfrac"),
        (r"\\genfrac(?:\{\}){3}\{\d?\}", r"\\frac"),
        (r"\\genfrac(?:\(\)|\{\(\}\{\)\})\{0pt\}\{\d?\}", r"\\binom"),
        (r"(\\(?:sin|cos|tan|sec|csc|cot)h?)\[(\d)\](?=\()", r"\1^\2"),
        (r"(\\begin\{(?:dmath|multlined)\*?\})(?:\[[^\[\]]*+\]){1,2}", r"\1"),
        (r"\\IEEEeqnarraymulticol\{\d\}\{\w\}|\\IEEE(?:yes|no)(?:sub)?number\*?", ""),
    )
)


def without_layout(latex: str) -> str:
    for pattern, template in _REWRITES:

        def rewrite(match: Match, template: str = template) -> str:
            return match.expand(template).ljust(len(match[0]))

        latex = pattern.sub(rewrite, latex)
    return latex
