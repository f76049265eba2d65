"""The values that a Python settings file, such as Sphinx's conf.py, spells out. It is never run."""

from __future__ import annotations

import ast
import warnings
from typing import Any

_MAX_TEXT = 500_000


def assigned_in(text: str) -> dict[str, Any]:
    """Its variables. What would need running is None, and a file's content is the file's name."""
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(text)
    settings = _Settings()
    settings.follow(module.body)
    return settings.names


class _Settings:
    def __init__(self) -> None:
        self.names: dict[str, Any] = {}

    def follow(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            match statement:
                case (
                    ast.Assign(targets=[target], value=value)
                    | ast.AnnAssign(target=target, value=value)
                ):
                    self._assign(target, self._value(value))
                case ast.AugAssign(target=target, op=operator, value=value):
                    self._assign(target, self._value(ast.BinOp(target, operator, value)))
                case ast.Expr(ast.Call(ast.Attribute(table, "update")) as call):
                    if isinstance(known := self._value(table), dict):
                        known.update(self._table(call))
                case ast.With(items=items, body=body):
                    for item in items:
                        self._assign(item.optional_vars, self._value(item.context_expr))
                    self.follow(body)

    def _assign(self, target: ast.expr | None, value: Any) -> None:
        match target:
            case ast.Name(name):
                self.names[name] = value
            case ast.Subscript(holder, key):
                if not isinstance(table := self._value(holder), dict):
                    self._assign(holder, table := {})
                table[self._key(key)] = value

    def _key(self, node: ast.expr) -> str:
        return key if isinstance(key := self._value(node), str) else ""

    def _table(self, call: ast.Call) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for name, node in [
            *((None, x) for x in call.args),
            *((x.arg, x.value) for x in call.keywords),
        ]:
            value = self._value(node)
            table |= {name: value} if name else value if isinstance(value, dict) else {}
        return table

    def _value(self, node: ast.expr | None) -> Any:
        match node:
            case ast.Constant(str() | int() as value):
                return str(value)
            case ast.Name(name):
                return self.names.get(name)
            case ast.List(items) | ast.Tuple(items):
                return list(map(self._value, items))
            case ast.Dict(keys, values):
                names = [self._key(key) if key else None for key in keys]  # None is for **
                entries = map(ast.keyword, names, values)
                return self._table(ast.Call(node, [], list(entries)))
            case ast.Call(ast.Name("dict")):
                return self._table(node)
            case ast.Subscript(holder, key) if isinstance(table := self._value(holder), dict):
                return table.get(self._key(key))
            case ast.Call(ast.Name("open" | "Path"), [file, *_]):
                return self._value(file)
            case ast.Call(ast.Attribute(file, "read" | "read_text" | "strip")):
                return self._value(file)
            case ast.BinOp(left, ast.Add() | ast.BitOr(), right):
                return _sum(self._value(left), self._value(right))
        return None


def _sum(left: Any, right: Any) -> Any:
    if type(left) is not type(right) or left is None:
        return left or right
    if isinstance(left, dict):
        return left | right
    return left + right if len(left) + len(right) < _MAX_TEXT else None
