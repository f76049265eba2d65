"""Find what binds a variable in a form: sums, limits, optima, integrals and derivatives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from derive.judging.lint.forms import LintForm, letters_in
from derive.text.latex.tree import NodeKind


class BoundIndex(StrEnum):
    SUM = "sum"
    PRODUCT = "product"
    LIMIT = "limit"
    INTEGRAL = "integral"
    DERIVATIVE = "derivative"
    OTHER = "operator"


_BINDINGS = {r"\sum": BoundIndex.SUM, r"\prod": BoundIndex.PRODUCT, "lim": BoundIndex.LIMIT}
_OPERATORS = {r"\bigcup", r"\bigcap", "max", "min", "argmax", "argmin", "sup", "inf"}
_INTEGRALS = {r"\int", r"\iint", r"\iiint"}
_ORDERS = {"<", r"\le"}


@dataclass(frozen=True, eq=False)
class Binder:
    """`body` is the factors that it applies to. `reach` adds the terms after them, which authors
    often mean it to cover without brackets.
    """

    binding: BoundIndex
    operator: LintForm
    variables: tuple[LintForm, ...]
    body: tuple[LintForm, ...]
    reach: tuple[LintForm, ...]

    @property
    def is_series(self) -> bool:
        return self.binding in (BoundIndex.SUM, BoundIndex.PRODUCT)

    @property
    def names(self) -> set[str]:
        """`\\sum_{m_i}` may be read as binding either letter."""
        return letters_in(*self.variables)

    def covers(self, form: LintForm) -> bool:
        return any(part is self.operator or part in self.reach for part in form.ancestry())


def binders_in(side: LintForm) -> Iterator[Binder]:
    for form in side.walk():
        if form.kind is NodeKind.FRACTION:
            yield from _derivative(form)
        elif form.kind is NodeKind.MARK and form.text in _INTEGRALS:
            yield from _integral(form.decorated)
        elif form.kind is NodeKind.SCRIPT and form.children[1]:
            yield from _subscripted(form)
        elif form.kind is NodeKind.BRACKET and form.text == r"\{":
            yield from _set_builder(form)


def _reach(operator: LintForm) -> tuple[LintForm, ...]:
    term = operator.parent.parent if operator.parent else None
    later = term.parent.children[term.place + 1 :] if term and term.parent else ()
    return operator.later_factors + (later if term and term.kind is NodeKind.SIGNED else ())


def _subscripted(operator: LintForm) -> Iterator[Binder]:
    base, lower = operator.base, operator.children[1]
    ranged = any(item.kind is NodeKind.INFIX for item in lower.items)
    if base.text in _BINDINGS or base.text in _OPERATORS or ranged:
        binding = _BINDINGS.get(base.text, BoundIndex.OTHER)
        variables = tuple(_variables(lower))
        yield Binder(binding, operator, variables, operator.later_factors, _reach(operator))


def _set_builder(braces: LintForm) -> Iterator[Binder]:
    """`\\{x_k : k \\ge n\\}` binds k."""
    inside = braces.children[0]
    if inside.kind is NodeKind.LIST and inside.text[:1] in (":", "|"):
        variables = tuple(v for condition in inside.items[1:] for v in _variables(condition))
        yield Binder(BoundIndex.OTHER, braces, variables, inside.items[:1], inside.items[:1])


def _variables(lower: LintForm) -> Iterator[LintForm]:
    """Those of `i = 1`, `x, y \\in D`, `(i, j) \\in E`, `1 \\le i < j \\le n` and `i : y_i = 1`."""
    separators = lower.text if lower.kind is NodeKind.LIST else ""
    for item, separator in zip(lower.items, separators + ",", strict=True):
        named = [item]
        if item.kind is NodeKind.INFIX:
            operands, signs = item.children[::2], {sign.text for sign in item.children[1::2]}
            named = list(operands[1:-1] or operands if signs <= _ORDERS else operands[:1])
        for form in named:
            inner = form.children[0].items if form.kind is NodeKind.BRACKET else form.factors
            yield from (part for part in inner if part.is_symbol)
        if separator != ",":
            return


def _is_d(form: LintForm) -> bool:
    return form.base.text in ("d", r"\partial") and not form.base.font


def _differentials(forms: tuple[LintForm, ...]) -> Iterator[LintForm]:
    for form in (part for top in forms for part in top.walk()):
        after = form.later_factors[:1] if _is_d(form) and form is form.decorated else ()
        if after and after[0].is_symbol and not any(map(_is_derivative, form.ancestry())):
            yield from _variables_of_differential(after[0])


def _variables_of_differential(name: LintForm) -> list[LintForm]:
    """The x of `dx` or of `d\\mu(x)`. A measure or an area, as `dP` or `dA`, has none."""
    brackets = [form for form in name.later_factors[:1] if form.kind is NodeKind.BRACKET]
    points = [item for each in brackets for item in each.children[0].items]
    if points and all(point.is_symbol for point in points):
        return [name, *points]
    return [] if name.base.text in ("P", "Q", "F", "A", "V", "S") else [name]


def _integral(operator: LintForm) -> Iterator[Binder]:
    body, reach = operator.later_factors, _reach(operator)
    variables = tuple(_differentials(body))
    if variables:
        yield Binder(BoundIndex.INTEGRAL, operator, variables, body, body)
    else:
        yield Binder(BoundIndex.INTEGRAL, operator, tuple(_differentials(reach))[:1], reach, reach)


def _is_derivative(form: LintForm) -> bool:
    return form.kind is NodeKind.FRACTION and all(_is_d(part.factors[0]) for part in form.children)


def _derivative(fraction: LintForm) -> Iterator[Binder]:
    if _is_derivative(fraction):
        top, bottom = fraction.children
        variables = tuple(part for part in bottom.factors if part.is_symbol and not _is_d(part))
        body = top.factors[1:] or fraction.later_factors
        yield Binder(BoundIndex.DERIVATIVE, bottom, variables, body, body)
