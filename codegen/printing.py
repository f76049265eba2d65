"""The lowered form as Python statements, laid out as a formatter would leave them."""

from __future__ import annotations

import builtins
import keyword
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from codegen.nodes import VIEWS, Node, axis_of, walk
from codegen.operations import OPERATIONS, UFUNCS
from codegen.spelling import Code, NumPySpelling, as_tuple

LINE_LENGTH = 100
_LONGEST_NAME = 28
_AUGMENTED = {"add": "+=", "subtract": "-=", "multiply": "*=", "divide": "/="}
_JOINS = {"product": "np.multiply", "largest": "np.maximum"}


@dataclass(frozen=True)
class Stage:
    """A private function of the generated module."""

    name: str
    parameters: list[str]
    statements: list[str]
    returns: str


class Printer:
    """Writes assignments. A node gets a name if it is used twice, or its line would be too long.

    `names` are the nodes that already have one, `hints` are names to prefer, and `taken` are other
    names to keep clear of. Each sweep becomes one of the `stages`, named after the `sweeps`.
    """

    def __init__(
        self,
        roots: Sequence[Node],
        indent: int,
        names: Mapping[Node, str],
        hints: Mapping[Node, str] | None = None,
        taken: Iterable[str] = (),
        spelling: NumPySpelling | None = None,
        sweeps: str = "",
    ) -> None:
        self.stages: list[Stage] = []
        self._sweeps = sweeps
        self._spelling = spelling or NumPySpelling()
        self.names = dict(names)
        self.lines: list[str] = []
        self._room = LINE_LENGTH - indent - len(" = ")
        self._hints = hints or {}
        self._taken = {*taken, *names.values(), *dir(builtins), *keyword.kwlist, "np"}
        self._nodes = list(walk(roots, names))
        self._uses = Counter([*roots, *(a for n in self._nodes if n not in names for a in n.args)])

    def assign(self, node: Node, name: str | None = None) -> str:
        """Make sure that the node has a name, and return it."""
        if node.op == "part" and node not in self.names:
            self._sweep(node.args[0])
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
        if self._uses[node] > 1 and node.op != "number":
            self.assign(node)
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

    def give_list(self, nodes: Sequence[Node]) -> list[str]:
        """End with a return of these nodes as a list, and say what they are called."""
        names = [self.assign(node) for node in nodes]
        self.lines.append(bracketed("return [", names, "]", indent=4))
        return names

    def _sweep(self, node: Node) -> None:
        sweep = node.data
        width, work, *args = (self._code(arg).text for arg in node.args)
        named: dict[Node, str] = {}
        for given in (*sweep.cut, *sweep.whole):
            wanted = self._description(given) or f"{given.op}_value"
            named[given] = wanted + "_" * sum(own.rstrip("_") == wanted for own in named.values())
        inner = Printer(sweep.results, 4, named, self._hints, self._taken)
        names = inner.give_list(sweep.results)
        name = self._sweeps + f"_{len(self.stages) + 1}" * bool(self.stages)
        self.stages.append(Stage(name, list(named.values()), inner.lines, "list[Any]"))
        self._taken.update(names)
        self.names |= {part: names[part.data] for part in self._nodes if part.args == (node,)}
        cut = [
            f"({text}, {axis_of(sweep.index, own)})"
            for text, own in zip(args, sweep.cut, strict=False)
        ]
        lists = {"cut": cut, "whole": args[len(cut) :]}
        if any(result.op in _JOINS for result in sweep.results):
            lists["joins"] = [_JOINS.get(result.op, "np.add") for result in sweep.results]
        items = [bracketed(f"{key}=[", own, "]", indent=9) for key, own in lists.items()]
        items = [name, *(item.replace("\n ", "\n") for item in items)]
        targets = as_tuple(names) if len(names) == 1 else ", ".join(names)
        if len(targets) + len(" = _summed(") > self._room:
            targets = bracketed("(", names, ")", indent=LINE_LENGTH).replace(
                " " * LINE_LENGTH, " " * 4
            )
        call = bracketed(
            f"{targets} = _summed(", [*items, f"width={width}", f"work={work}"], ")", 4
        )
        self.lines.append(call)

    def _code(self, node: Node) -> Code:
        shared = self._uses[node] > 1 and node.op != "number" and node.op not in VIEWS
        if node in self.names or shared or node in self._hints or node.op == "part":
            return Code(self.assign(node))
        return self._fitted(node, self._room - _LONGEST_NAME)

    def _fitted(self, node: Node, room: int) -> Code:
        while True:
            args = [self._code(arg) for arg in node.args]
            code = self._spelling.spell(node, args)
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
        if node.op == "contract":
            return "_times_".join(map(str, parts))
        if node.op not in OPERATIONS:
            return parts[0] if node.op in VIEWS else f"{node.op}_{parts[0]}"
        if len(parts) < len(node.args):
            return f"{parts[0]}_{OPERATIONS[node.op].noun}"
        return OPERATIONS[node.op].name.format(*parts)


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
