"""The operators and methods of Typst code that notes use. Any other gives an unknown value."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from derive.text.documents.typst.values import (
    Arguments,
    Content,
    Partial,
    Piece,
    Unknown,
    carried,
    markup,
)

_PLAIN = (type(None), int, float, str)
_ARITHMETIC: dict[str, Callable[[Any, Any], object]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LARGEST = 2**63


def unknown(*operands: object) -> Unknown:
    return Unknown(content=carried(operands))


def joined(values: list[object]) -> object:
    """What a block gives: its statements' values, one after another."""
    values = [value for value in values if value is not None]
    if len(values) < 2:
        return values[0] if values else None
    if all(isinstance(value, str) for value in values):
        return "".join(map(str, values))
    if all(isinstance(value, list) for value in values):
        return [item for value in values if isinstance(value, list) for item in value]
    pieces = (piece for value in values for piece in markup(value).pieces)
    # In a formula, the content alone would be only a part of what is shown.
    gaps = [Piece("unknown")] * any(not isinstance(x, Content | str) for x in values)
    return Content((*pieces, *gaps))


def binary(sign: str, left: object, right: object) -> object:
    if sign in ("and", "or"):
        if left is (decisive := sign == "or") or right is decisive:
            return decisive
        return not decisive if left is right is (not decisive) else Unknown()
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        return unknown(left, right)
    if sign in ("==", "!=") and (isinstance(left, _PLAIN) or isinstance(right, _PLAIN)):
        comparable = None in (left, right) or (
            isinstance(left, _PLAIN) and isinstance(right, _PLAIN)
        )
        return (left == right) == (sign == "==") if comparable else Unknown()
    if isinstance(left, int | float) and isinstance(right, int | float) and sign in _ARITHMETIC:
        result = _ARITHMETIC[sign](left, right) if right or sign != "/" else None
        return result if isinstance(result, int | float) and abs(result) < _LARGEST else Unknown()
    if sign == "+" and isinstance(left, Content | str | list):
        return joined([left, right])
    return unknown(left, right)


def method(
    target: object, name: str, arguments: Arguments, call: Callable[[object, Arguments], object]
) -> object:
    match target, name, arguments.positional:
        case _, "with", _:
            return Partial(target, arguments)
        case Arguments(positional), "pos", []:
            return positional
        case Arguments(_, named), "named", []:
            return named
        case list(items) | str(items), "len", []:
            return len(items)
        case list(items) | Arguments(items), "at", [int(at)] if -len(items) <= at < len(items):
            return items[at]
        case dict(entries), "at", [str(key)]:
            return entries.get(key, arguments.named.get("default", Unknown()))
        case list(items), "map", [function]:
            return [call(function, Arguments([item])) for item in items]
        case list(items), "enumerate", [] if not arguments.named:
            return [list(pair) for pair in enumerate(items)]
        case list(items), "join", [] | [_] if not arguments.named:
            between = arguments.positional
            return joined([part for item in items for part in (*between, item)][len(between) :])
    return unknown(target, arguments)
