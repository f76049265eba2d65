"""The lowered form as Python statements, laid out as a formatter would leave them."""

from __future__ import annotations

import builtins
import keyword
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_letters

import sympy

from codegen.errors import CodegenError
from codegen.expressions import Expression
from codegen.nodes import VIEWS, Index, Node, walk
from codegen.operations import OPERATIONS, UFUNCS, Binding

LINE_LENGTH = 100
_LONGEST_NAME = 28
_SIMPLE_OPERAND = re.compile(r"[\w.]+")
_CONSTANTS = {
    sympy.pi: "np.pi",
    sympy.E: "np.e",
    sympy.oo: "np.inf",
    -sympy.oo: "-np.inf",
    sympy.nan: "np.nan",
}
_AUGMENTED = {"add": "+=", "subtract": "-=", "multiply": "*=", "divide": "/="}
_REDUCTIONS = {"sum": "np.sum", "product": "np.prod", "log_sum_exp": "_log_sum_exp"}


@dataclass(frozen=True)
class Code:
    text: str
    binding: int = Binding.ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


class Printer:
    """Writes assignments. A node gets a name if it is used twice, or its line would be too long.

    `names` are the nodes that already have one, `hints` are names to prefer, and `taken` are other
    names to keep clear of.
    """

    def __init__(
        self,
        roots: Sequence[Node],
        indent: int,
        names: Mapping[Node, str],
        hints: Mapping[Node, str] | None = None,
        taken: Iterable[str] = (),
    ) -> None:
        self.names = dict(names)
        self.lines: list[str] = []
        self._room = LINE_LENGTH - indent - len(" = ")
        self._hints = hints or {}
        self._taken = {*taken, *names.values(), *dir(builtins), *keyword.kwlist, "np"}
        self._uses = Counter([*roots, *(arg for node in walk(roots) for arg in node.args)])

    def assign(self, node: Node, name: str | None = None) -> str:
        """Make sure that the node has a name, and return it."""
        if name is None and node in self.names:
            return self.names[node]
        room = self._room - (max(len(name), len("return")) if name else _LONGEST_NAME)
        code = Code(self.names[node]) if node in self.names else self._fitted(node, room)
        name = name or self._fresh_name(node)
        self.lines.append(f"{name} = {code.text}")
        if node.op != "number":
            self.names.setdefault(node, name)
        self._taken.add(name)
        return name

    def fill(self, node: Node, array: str) -> None:
        """Compute the node into an array, which also holds the values on the way to it."""
        if node.op not in UFUNCS or node in self.names:
            self.assign(node, f"{array}[...]")
            return
        carried = [
            arg
            for arg in node.args
            if arg.op in UFUNCS and arg not in self.names and arg not in self._hints
            if self._uses[arg] == 1 and arg.shape == node.shape and arg.inputs
        ]
        if carried:
            longest = max(carried, key=lambda arg: sum(1 for _ in walk([arg])))
            self.fill(longest, array)
            self.names[longest] = array
        call = UFUNCS[node.op]
        self._fitted(node, self._room - len(f"{call}(, , out={array})"))
        args = [self._code(arg).text for arg in node.args]
        if node.op in ("add", "multiply") and args[1] == array:
            args.reverse()
        if node.op in _AUGMENTED and args[0] == array:
            self.lines.append(f"{array} {_AUGMENTED[node.op]} {args[1]}")
        else:
            self.lines.append(f"{call}({', '.join(args)}, out={array})")

    def give(self, names: Sequence[str]) -> None:
        """End with a return of these names."""
        if len(names) == 1 and self.lines and self.lines[-1].startswith(f"{names[0]} = "):
            self.lines[-1] = f"return {self.lines[-1].partition(' = ')[2]}"
        elif len(line := f"return {', '.join(names)}") <= self._room:
            self.lines.append(line)
        else:
            self.lines += ["return (", *(f"    {name}," for name in names), ")"]

    def _code(self, node: Node) -> Code:
        shared = self._uses[node] > 1 and node.op != "number" and node.op not in VIEWS
        if node in self.names or shared or node in self._hints:
            return Code(self.assign(node))
        return self._fitted(node, self._room - _LONGEST_NAME)

    def _fitted(self, node: Node, room: int) -> Code:
        while True:
            args = [self._code(arg) for arg in node.args]
            code = _spell(node, args)
            inline = [
                (len(own.text), arg.serial, arg)
                for own, arg in zip(args, node.args, strict=True)
                if arg not in self.names and arg.op != "number"
            ]
            if len(code.text) <= room or not inline:
                return code
            self.assign(max(inline, key=lambda entry: entry[:2])[2])

    def _fresh_name(self, node: Node) -> str:
        stem = self._hints.get(node) or self._description(node)
        if stem is None or len(stem) > _LONGEST_NAME - 3:
            stem = OPERATIONS[node.op].noun if node.op in OPERATIONS else f"{node.op}_value"
        name, count = stem, 1
        while name in self._taken:
            count += 1
            name = f"{stem}_{count}"
        return name

    def _description(self, node: Node, depth: int = 3) -> str | None:
        """A name that spells out the mathematics, such as `x_minus_mu`."""
        if node in self.names:
            return self.names[node]
        if not (depth and node.args):
            return None
        parts = [self._description(arg, depth - 1) for arg in node.args if arg.op != "number"]
        if None in parts or not parts:
            return None
        if node.op not in OPERATIONS:
            return parts[0] if node.op in VIEWS else f"{node.op}_{parts[0]}"
        if len(parts) < len(node.args):
            return f"{parts[0]}_{OPERATIONS[node.op].noun}"
        return OPERATIONS[node.op].name.format(*parts)


def _spell(node: Node, args: list[Code]) -> Code:
    texts = [arg.text for arg in args]
    match node.op:
        case "number":
            return _number(node.data)
        case "widen":
            return Code(_subscript(args[0], [":" if kept else "None" for kept in node.data[1]]))
        case "select":
            return _selection(node, args[0])
        case "count":
            return Code(f"np.arange({texts[0]}, {texts[1]} + 1.0)")
        case "identity":
            return Code(f"np.eye(int({texts[0]}))")
        case "filled":
            return Code(f"np.full({as_tuple([f'int({text})' for text in texts])}, {node.data}.0)")
        case "stack":
            return Code(f"_stack({', '.join([as_tuple(list(map(str, node.shape))), *texts])})")
        case "sum_of_outer":
            return Code(
                f"{args[0].within(Binding.ATOM)}.mT @ {args[1].within(Binding.SIGN)}",
                Binding.PRODUCT,
            )
        case op if op in _REDUCTIONS:
            return Code(f"{_REDUCTIONS[op]}({texts[0]}, axis={node.data[1]})")
    operation = OPERATIONS[node.op]
    for position, binding in enumerate(operation.operands):
        texts[position] = args[position].within(binding)
    text = operation.code.format(*texts)
    if operation.binding is Binding.POWER and all(map(_SIMPLE_OPERAND.fullmatch, texts)):
        text = text.replace(" ** ", "**")
    return Code(text, operation.binding)


def _number(value: Expression) -> Code:
    if value in _CONSTANTS:
        text = _CONSTANTS[value]
    elif value.is_Integer and abs(value) < 2**31:
        text = str(value)
    elif 0 < abs(float(value)) < math.inf:
        text = repr(float(value)).replace("e+", "e")
    else:
        raise CodegenError(f"the number {value.evalf(3)} is outside the range of floating point")
    return Code(text, Binding.SIGN if text.startswith("-") else Binding.ATOM)


def _subscript(array: Code, places: list[str]) -> str:
    while places and places[0] == ":":
        places = places[1:]
    text = array.within(Binding.ATOM)
    return f"{text}[..., {', '.join(places)}]" if places else text


def _selection(node: Node, array: Code) -> Code:
    places, own = node.data[0], [":"] * len(node.shape)
    text = _subscript(array, [str(p) if isinstance(p, int) else ":" for p in places] + own)
    found = (*node.args[0].indices, *(place for place in places if isinstance(place, Index)))
    if found == node.indices:
        return Code(text)
    letters = dict(zip(node.indices, ascii_letters[8:], strict=False))
    before, after = ("".join(letters[index] for index in side) for side in (found, node.indices))
    last = "ab"[: len(own)]
    return Code(f'np.einsum("...{before}{last}->...{after}{last}", {text})')


def as_tuple(items: Sequence[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def bracketed(opening: str, items: Sequence[str], closing: str, indent: int = 0) -> str:
    """A call, signature or list on one line if it fits, or else with an item on each."""
    line = f"{opening}{', '.join(items)}{closing}"
    if indent + len(line) <= LINE_LENGTH:
        return line
    margin = " " * indent
    return "\n".join([opening, *(f"{margin}    {item}," for item in items), margin + closing])


def import_from(module: str, names: Sequence[str]) -> str:
    line = f"from {module} import {', '.join(names)}"
    return line if len(line) <= LINE_LENGTH else bracketed(f"from {module} import (", names, ")")
