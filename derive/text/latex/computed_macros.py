"""The bodies of the packages' commands that parse their arguments, as no plain macro can."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from derive.text.latex.tokens import Token, render, tokenize

Arguments = Sequence[list[Token] | None]

_ORDER = re.compile(r"\border *= *(?:\{([^{}]*)\}|([^,]*))")


def _number(arguments: Arguments) -> list[Token]:
    """siunitx takes `e-4` for a power of ten, and a comma for a decimal point."""
    written = render(arguments[-1] or []).replace(" ", "")
    found = re.fullmatch(r"([-+]?)(\d*[.,]?\d*)(?:[eEdD]([-+]?\d+))?", written)
    if not (found and (found[3] or "," in written)):
        return tokenize("#2")
    return tokenize(
        found[1] + (found[2] or "1").replace(",", ".") + f"e{found[3]}" * bool(found[3])
    )


def _derivative(sign: str, arguments: Arguments) -> list[Token]:
    """The arguments are a star, the options, and up to three groups.

    The physics package writes `\\pdv[2]{u}{x}` and `\\pdv{u}{x}{y}`, and the derivative package
    `\\pdv[order=2]{u}{x}` and `\\pdv{u}{x,y}`.
    """
    _, options, first, *others = arguments
    groups = [group for group in others if group is not None]
    names = [name for group in groups or [first or []] for name in _items(group)]
    orders = _orders(render(options or []))
    if len(orders) > len(names):
        return tokenize(r"\mixedorder")
    orders += ["1"] * (len(names) - len(orders))
    total = str(sum(map(int, orders))) if all(map(str.isdecimal, orders)) else "+".join(orders)
    body = tokenize(rf"\frac{{{sign}{_raised(total)} {'#3' if groups else ''}}}{{")
    for name, order in zip(names, orders, strict=True):
        body += [*tokenize(f" {sign} "), *name, *tokenize(_raised(order))]
    return body + tokenize("}")


def _orders(options: str) -> list[str]:
    if found := _ORDER.search(options):
        options = found[1] or found[2] or ""
    elif "=" in options:
        options = ""
    return [order.strip() for order in options.split(",") if order.strip()]


def _raised(order: str) -> str:
    return "" if order == "1" else f"^{{{order}}}"


def _items(tokens: list[Token]) -> list[list[Token]]:
    items: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text in ("{", "(")) - (token.text in ("}", ")"))
        if token.text == "," and not depth:
            items.append([])
        else:
            items[-1].append(token)
    return items


# By the one command that stands for each in `packages.tex`.
BODIES: dict[str, Callable[[Arguments], list[Token]]] = {
    r"\OrdinaryDerivative": partial(_derivative, "d"),
    r"\PartialDerivative": partial(_derivative, r"\partial"),
    r"\FormattedNumber": _number,
}
