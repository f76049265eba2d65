"""Checks of bound variables: bound twice, or bound while another letter does the work."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judging.lint.binders import Binder, BoundIndex
from derive.judging.lint.findings import Finding, quoted
from derive.judging.lint.forms import LintForm, letters_in
from derive.judging.lint.sheet import LintSide, Sheet

_VARIABLES = frozenset({*"hnstuxyz", r"\tau", r"\theta"})


def bound_twice(sheet: Sheet) -> Iterator[Finding]:
    """`\\sum_x \\sum_x`, `dx \\, dx` and `\\sum_{n=1}^n`."""
    for side in sheet.sides:
        series = {binder.operator: binder for binder in side.binders if binder.is_series}
        for binder in side.binders:
            variables = list(binder.variables)
            if binder.is_series:
                inner = series.get(binder.body[0]) if binder.body else None
                limit = binder.operator.children[2]
                if len(variables) == 1 and limit.key == variables[0].key:
                    message = f"{quoted(limit)} is both the index and the limit of this sum"
                    yield Finding("bound-twice", side, limit, message)
                variables += inner.variables if inner else ()
                if not inner or len(variables) > 2:
                    continue
            elif binder.binding is not BoundIndex.INTEGRAL or not _are_adjacent(variables):
                continue
            if len(variables) == 2 and variables[0].key == variables[1].key:
                message = f"this {binder.binding} runs over {quoted(variables[1])} twice"
                yield Finding("bound-twice", side, variables[1], message)


def _are_adjacent(variables: list[LintForm]) -> bool:
    return len(variables) == 2 and variables[1] in variables[0].later_factors[1:2]


def unused_variable(sheet: Sheet) -> Iterator[Finding]:
    """`\\sum_i x_j`. Summing a constant is fine, so another letter must be left dangling."""
    for side in sheet.sides:
        for binder in side.binders:
            if len(binder.variables) != 1 or not binder.body:
                continue
            variable = binder.variables[0]
            used = [letter for form in binder.reach for letter in form.letters()]
            if any(each.text == variable.base.text and each is not variable.base for each in used):
                continue
            rivals = {each.text: each for each in _dangling(sheet, side, binder)}
            if len(rivals) == 1:
                (rival,) = rivals.values()
                message = (
                    f"this {binder.binding} is in {quoted(variable)}, which does not occur in it;"
                    f" {quoted(rival)} does"
                )
                yield Finding("unused-variable", side, variable, message, rival.node.latex)


def _dangling(sheet: Sheet, side: LintSide, binder: Binder) -> Iterator[LintForm]:
    """The letters of the body that could be the variable, and that the row does not account for."""
    inside = {letter for form in binder.body for letter in form.letters()}
    limits = letters_in(binder.operator)
    beside = [other for other in side.others if other.place in (0, 1, side.place - 1)]
    accounted = limits.union(*(other.free_names for other in beside))
    rebound = {
        name
        for other in side.row.sides
        for each in other.binders
        if each.binding is binder.binding
        for name in each.names
    }
    for letter in side.free:
        if (
            letter not in inside
            or letter.text in limits
            or binder.names & sheet.depends[side.row.sentence.section, letter.text]
        ):
            continue
        if binder.is_series:
            fits = letter.text in sheet.indices and letter.text not in accounted
            fits &= not side.has_dots and (letter.host is not None or letter.text in rebound)
        elif binder.binding is BoundIndex.LIMIT:
            fits = letter.text in rebound or (
                letter.text in _VARIABLES and letter.text not in accounted
            )
        else:
            fits = False
        if fits:
            yield letter
