"""TeX's conditionals and groups, which decide what is typeset and how long a definition lasts."""

from __future__ import annotations

import re

from derive.text.documents.model import MacroDefinitions
from derive.text.documents.scanner import Match, Rules, Scanner

# These take braced arguments, or are signs, and have no \fi.
_TEST = r"\\if(?!f\b|thenelse|[a-z]*+\s*+\{)[a-zA-Z@]*+"
_BRANCHING = re.compile(rf"\\newif\s*+\\[a-zA-Z@]++|({_TEST})|\\(else|fi)(?![a-zA-Z@])")
_TAKES_ARGUMENTS = re.compile(r"(\\[a-zA-Z@]+\*?|[}\]])[\s~]*$")
_KNOWN = {r"\iftrue": True, r"\iffalse": False}


def _skip(scan: Scanner, start: int, stops_at_else: bool) -> int | None:
    depth = 0
    for found in _BRANCHING.finditer(scan.masked, start, scan.end):
        if found[2] and not depth and (found[2] == "fi" or stops_at_else):
            scan.branches += [False] * (found[2] == "else")
            return found.end()
        depth += bool(found[1]) - (found[2] == "fi")
    return None


def _test(scan: Scanner, match: Match) -> int:
    """Where the outcome is not known, both branches are read."""
    holds = {**_KNOWN, **scan.reading.setup.switches}.get(match[0])
    if match[0] == r"\if" and scan.at(r" ?0(?!0)", match.end()):
        holds = False
    if holds is not False:
        scan.branches.append(holds is True)
        return match.end()
    end = _skip(scan, match.end(), stops_at_else=True)
    return end or scan.skip(f"{match[0]} has no \\fi, so what follows it was read", *match.span())


def _branch(scan: Scanner, match: Match) -> int:
    was_true = scan.branches[-1:] == [True]
    if match[1] == "fi" or was_true:
        del scan.branches[-1:]
    end = _skip(scan, match.end(), stops_at_else=False) if was_true and match[1] == "else" else None
    return end or match.end()


def _switch(scan: Scanner, match: Match) -> int:
    switches, name = scan.reading.setup.switches, rf"\if{match[1]}"
    if match[0].startswith(r"\newif") or name in switches:
        switches[name] = match[0].endswith(f"{match[1]}true")
    return match.end()


def begin_group(scan: Scanner, closer: str | int) -> None:
    """`closer` is the name of an environment, or the offset just past a brace."""
    scan.groups.append((closer, {}))


def end_group(scan: Scanner, closer: str | int, where: Match) -> None:
    while any(own == closer for own, _ in scan.groups):
        for name, kept in scan.groups.pop()[1].items():
            scan.flush()
            scan.reading.define(rf"\let{name}{kept}", scan.span(*where.span()))


def keep_for_later(scan: Scanner, name: str, where: Match) -> None:
    """Before a command is defined inside a group, set its old meaning aside."""
    if scan.groups and name not in scan.groups[-1][1] and name[1:].isalpha():
        kept = scan.groups[-1][1][name] = f"\\outside{'X' * len(scan.groups)}{name[1:]}"
        scan.flush()
        scan.reading.define(rf"\let{kept}{name}", scan.span(*where.span()))


def _brace(scan: Scanner, match: Match) -> int:
    if match[0] == "}":
        end_group(scan, match.end(), match)
    elif not _opens_an_argument(scan, match.start()):
        begin_group(scan, scan.group_end(match.start()) or -1)
    return match.end()


def _opens_an_argument(scan: Scanner, at: int) -> bool:
    """Such braces make no group. A definition or a `\\begin` takes no more arguments."""
    before = scan.masked[max(0, at - 80) : at]
    last = scan.reading.blocks[-1] if scan.reading.blocks else None
    if (
        isinstance(last, MacroDefinitions)
        and last.span.source is scan.source
        and 0 <= at - last.span.end < 80
    ):
        before = scan.masked[last.span.end : at]
    return bool(_TAKES_ARGUMENTS.search(re.sub(r"\\begin\{\w+\}", " . ", before)))


def _group_command(scan: Scanner, match: Match) -> int:
    if match[1] == "begin":
        begin_group(scan, "\\")
    else:
        end_group(scan, "\\", match)
    return match.end()


CONDITIONALS: Rules = (
    (r"\\newif\s*+\\if([a-zA-Z@]++)", _switch),
    (_TEST, _test),
    (r"\\([a-zA-Z@]+)(?:true|false)(?![a-zA-Z@])", _switch),
    (r"\\(else|fi)(?![a-zA-Z@])", _branch),
)
GROUPS: Rules = ((r"\\(begin|end)group(?![a-zA-Z])", _group_command), (r"[{}]", _brace))
