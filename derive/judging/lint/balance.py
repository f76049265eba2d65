"""Check an equation between products of probabilities, as one checks units.

`p(x | y)` is a density in x, so it has the unit 1/x, and summing over x takes the unit away.
No independence changes a unit: Bayes' rule, the chain rule and marginals all balance.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from derive.judging.lint.binders import Binder, BoundIndex
from derive.judging.lint.findings import Finding, quoted
from derive.judging.lint.forms import LintForm
from derive.judging.lint.sheet import LintSide, Sheet
from derive.text.latex.tree import NodeKind

_PROBABILITIES = ("p", "P", "Pr")


class _NotProbabilities(Exception):
    pass


class _Units:
    """The power of each variable's unit in a side."""

    def __init__(self, side: LintSide) -> None:
        self.powers: Counter[int] = Counter()
        self.shown: dict[int, LintForm] = {}
        self.mentioned: set[int] = set()
        self.count = 0
        self._binders = {binder.operator: binder for binder in side.binders}
        self._differentials = {
            form
            for binder in side.binders
            for variable in binder.variables
            for form in (variable, *variable.earlier_factors[-1:])
            if binder.binding is BoundIndex.INTEGRAL
        }
        self._add(side.form.factors, 1)

    def _add(self, factors: Sequence[LintForm], power: int) -> None:
        pending = [factor for factor in factors if factor not in self._differentials]
        sign = power
        while pending:
            factor = pending.pop(0)
            if factor.text == "/":
                sign = -power
            elif factor.kind is NodeKind.FRACTION:
                self._add(factor.children[0].factors, sign)
                self._add(factor.children[1].factors, -sign)
            elif factor.kind is NodeKind.BRACKET and factor.text == "(":
                self._add(factor.children[0].factors, sign)
                sign = power
            elif binder := self._binders.get(factor):
                self._marginal(binder, sign)
            elif factor.base.text in _PROBABILITIES and factor.argument and pending:
                if pending.pop(0).kind is not NodeKind.BRACKET:
                    raise _NotProbabilities
                self._probability(factor.argument, sign)
            else:
                raise _NotProbabilities

    def _marginal(self, binder: Binder, power: int) -> None:
        if binder.binding not in (BoundIndex.SUM, BoundIndex.INTEGRAL) or not binder.variables:
            raise _NotProbabilities
        for variable in binder.variables:
            if not any(
                form.key == variable.key and not form.host and _is_event(form)
                for part in binder.body
                for form in part.walk()
            ):
                raise _NotProbabilities
            self.powers[variable.key] -= power
            self.shown.setdefault(variable.key, variable)

    def _probability(self, argument: LintForm, power: int) -> None:
        self.count += 1
        separators = argument.text if argument.kind is NodeKind.LIST else ""
        given = False
        for item, separator in zip(argument.items, separators + ",", strict=True):
            events = item.children[::2] if _is_conjunction(item) else (item,)
            for event in events:
                if not event.is_symbol and not (given and not event.is_dots):
                    raise _NotProbabilities
                self.mentioned.add(event.key)
                self.shown.setdefault(event.key, event)
                self.powers[event.key] += 0 if given else power
            given |= separator != ","


def _is_event(form: LintForm) -> bool:
    return form.parent is not None and form.parent.kind in (NodeKind.LIST, NodeKind.BRACKET)


def _is_conjunction(item: LintForm) -> bool:
    return item.kind is NodeKind.INFIX and all(sign.text == r"\cap" for sign in item.children[1::2])


def unbalanced(sheet: Sheet) -> Iterator[Finding]:
    for row in sheet.rows:
        for left, right in row.links("="):
            try:
                before, after = _Units(left), _Units(right)
            except _NotProbabilities:
                continue
            off = [
                key
                for key in {**before.shown, **after.shown}
                if before.powers[key] != after.powers[key]
            ]
            renamed = any(key not in before.shown or key not in after.shown for key in off)
            if (
                off
                and not renamed
                and before.count
                and after.count
                and before.count + after.count > 2
            ):
                variable = after.shown[off[0]]
                message = (
                    f"the two sides are not probabilities of the same things: a factor for"
                    f" {quoted(variable)} is missing, left over or the wrong way round"
                )
                yield Finding("unbalanced-probability", right, right.form, message)
