"""One node as a Python expression, for NumPy or for the Array API."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sympy

from codegen.errors import CodegenError
from codegen.expressions import Expression
from codegen.nodes import Index, Node
from codegen.operations import OPERATIONS, Binding
from codegen.passes.contraction import subscripts

_SIMPLE_OPERAND = re.compile(r"[\w.]+")
_CONSTANTS = {
    sympy.pi: "np.pi",
    sympy.E: "np.e",
    sympy.oo: "np.inf",
    -sympy.oo: "-np.inf",
    sympy.nan: "np.nan",
}
_REDUCTIONS = {"sum": "np.sum", "product": "np.prod", "largest": "np.max"}
_ARITHMETIC = frozenset({"add", "subtract", "multiply", "negate", "square"})
_TAKE_SIZES = {"count": 0, "identity": 0, "filled": 0, "reshape": 1, "slice": 1}


@dataclass(frozen=True)
class Code:
    text: str
    binding: int = Binding.ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


class NumPySpelling:
    def spell(self, node: Node, args: list[Code]) -> Code:
        texts = [arg.text for arg in args]
        match node.op:
            case "number":
                return _number(node.data)
            case "widen":
                return _subscript(args[0], [":" if kept else "None" for kept in node.data[1]])
            case "select":
                return _selection(node, args[0])
            case "collect":
                return _permuted(
                    args[0], node.args[0].indices, node.indices + node.data, node.args[0]
                )
            case "count":
                return Code(f"np.arange({texts[0]}, {texts[1]} + 1.0)")
            case "identity":
                return Code(f"np.eye({_whole(args[0])})")
            case "filled":
                return Code(f"np.full({_shape(args)}, {node.data}.0)")
            case "stack":
                return Code(f"_stack({', '.join([as_tuple(list(map(str, node.shape))), *texts])})")
            case "reshape":
                return Code(f"_reshaped({texts[0]}, {len(node.args[0].shape)}, {_shape(args[1:])})")
            case "join":
                return Code(f"_joined({node.data}, {', '.join(texts)})")
            case "slice":
                gap = "" if all(end.text.isdecimal() for end in args[1:]) else " "
                cut = f"{_whole(args[1])}{gap}:{gap}{_whole(args[2])}"
                return _subscript(args[0], [cut, ":"][: -node.data])
            case "at":
                _, axis, outside = node.data
                return Code(f"_at({texts[0]}, {texts[1]}, {axis}, {_number(outside).text})")
            case "contract":
                return Code(f'_contract("{subscripts(node)}", {texts[0]}, {texts[1]})')
            case "sum" if node.data[1] == -2:
                # Several times faster than `sum` where the last axis is short.
                return Code(f'np.einsum("...ia->...a", {texts[0]})')
            case op if op in _REDUCTIONS:
                start = ", initial=-np.inf" * (op == "largest")
                return Code(f"{_REDUCTIONS[op]}({texts[0]}, axis={node.data[1]}{start})")
        operation = OPERATIONS[node.op]
        for position, binding in enumerate(operation.operands):
            texts[position] = args[position].within(binding)
        text = self.code(node.op).format(*texts)
        if operation.binding is Binding.POWER and all(map(_SIMPLE_OPERAND.fullmatch, texts)):
            text = text.replace(" ** ", "**")
        return Code(text, operation.binding)

    def code(self, op: str) -> str:
        return OPERATIONS[op].code


class PortableSpelling(NumPySpelling):
    """Numbers and `sizes` stay Python's own, which any library takes beside an array and `jit` can
    make shapes of. `real` turns one into an array, for a function that takes nothing else."""

    def __init__(self, sizes: Collection[str]) -> None:
        self._sizes = sizes

    def spell(self, node: Node, args: list[Code]) -> Code:
        plain = [self.is_plain(arg) for arg in node.args]
        is_infix = node.op in OPERATIONS and OPERATIONS[node.op].binding is not Binding.ATOM
        if not (self.is_plain(node) or (is_infix and not all(plain))):
            arrays = _TAKE_SIZES.get(node.op, len(args))
            args = [
                Code(f"real({arg.text})") if plain[place] and place < arrays else arg
                for place, arg in enumerate(args)
            ]
        if node.op == "_polygamma":
            args[0] = Code(str(node.args[0].data))
        if node.op == "contract":
            return Code(super().spell(node, args).text.replace("_contract", "_as_matrices", 1))
        if node.op in ("sum", "largest"):
            return Code(
                f"xp.{'sum' if node.op == 'sum' else 'max'}({args[0].text}, axis={node.data[1]})"
            )
        if node.op == "count":
            ends = f"{_whole(args[0])}, {_whole(args[1])} + 1"
            return Code(f"xp.arange({ends}, **like)")
        code = super().spell(node, args)
        text = f"{code.text[:-1]}, **like)" if node.op in ("identity", "filled") else code.text
        return Code(
            re.sub(r"\bnp\.(arc)?", lambda found: "xp." + "a" * bool(found[1]), text), code.binding
        )

    def code(self, op: str) -> str:
        code = OPERATIONS[op].portable or OPERATIONS[op].code
        return re.sub(r"special\.(\w+)\(", r'_special("\1", ', code)

    def is_plain(self, node: Node) -> bool:
        if node.op == "input":
            return node.data[0] in self._sizes
        is_arithmetic = node.op in _ARITHMETIC or (
            node.op == "divide" and node.args[1].op == "number"
        )
        return node.op == "number" or (is_arithmetic and all(map(self.is_plain, node.args)))


def as_tuple(items: Sequence[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def _whole(size: Code) -> str:
    return size.text if size.text.isdecimal() else f"int({size.text})"


def _shape(sizes: Sequence[Code]) -> str:
    return as_tuple([_whole(size) for size in sizes])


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


def _subscript(array: Code, places: list[str]) -> Code:
    while places and places[0] == ":":
        places = places[1:]
    return Code(f"{array.within(Binding.ATOM)}[..., {', '.join(places)}]") if places else array


def _selection(node: Node, array: Code) -> Code:
    places, own = node.data[0], [":"] * len(node.shape)
    array = _subscript(array, [str(p) if isinstance(p, int) else ":" for p in places] + own)
    found = (*node.args[0].indices, *(place for place in places if isinstance(place, Index)))
    return _permuted(array, found, node.indices, node)


def _permuted(array: Code, found: Sequence[Index], wanted: Sequence[Index], like: Node) -> Code:
    """With the counters' axes in another order, before own axes as many as those of `like`."""
    if found == wanted:
        return array
    order = [*map(found.index, wanted), *range(len(found), len(found) + len(like.shape))]
    return Code(f"_permuted({array.text}, {as_tuple(list(map(str, order)))})")
