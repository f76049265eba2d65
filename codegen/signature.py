"""The arguments of a standalone function, and the statements that check them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

import sympy

from codegen.errors import CodegenError
from codegen.expressions import Expression, axes
from codegen.facts import Facts
from codegen.inputs import Input, inputs_of
from codegen.printing import as_tuple, bracketed
from codegen.text import identifier

# The names that the function's own statements need.
_RESERVED = ("np", "int", "str", "dict", "sizes", "arrays", "out")
_SIGNS = ("positive", "negative", "nonnegative")


class Signature:
    """A size that some array's shape gives away is optional, or no argument at all if the formula
    does not mention it. Names that start with `#` were made up for sizes that nobody named."""

    def __init__(self, expression: Expression, defaults: Mapping[str, Fraction]) -> None:
        self.inputs = inputs_of(expression)
        self.arrays = [own for own in self.inputs if not own.is_size]
        self.sizes = [own for own in self.inputs if own.is_size]
        self.names: dict[str, str] = {}
        for own in sorted(
            self.inputs, key=lambda own: (own.name[0] == "#", not own.name.isalnum())
        ):
            unused = (letter for letter in "dnmk" if letter not in self.names.values())
            wanted = next(unused, "size") if own.name.startswith("#") else own.name
            self.names[own.name] = identifier(wanted, (*_RESERVED, *self.names.values()))
        self._defaults = defaults
        self._axes = sorted({size for own in self.arrays for size in own.shape}, key=str)
        mentioned = {str(part) for part in expression.free_symbols if str(part)[0] != "#"}
        self.arguments = self.arrays + [
            own for own in self.sizes if own.name in mentioned or not self._readings(own)
        ]

    def spelled(self, size: Expression) -> str:
        """Python for a size, such as `n + 1`."""
        if (
            not all(part.is_Integer for part in size.atoms(sympy.Number))
            or not size.is_polynomial()
        ):
            raise CodegenError(f"the size {size} must be a whole number")
        return str(size.xreplace({s: sympy.Symbol(self.names[s.name]) for s in size.free_symbols}))

    def shape(self, sizes: Sequence[Expression]) -> str:
        return as_tuple([self.spelled(size) for size in sizes])

    def parameters(self) -> list[str]:
        return [f"{self.names[own.name]}: {self._annotation(own)}" for own in self.arguments]

    def _annotation(self, own: Input) -> str:
        default = self._defaults.get(own.name)
        if not own.is_size:
            return "ArrayLike" if default is None else f"ArrayLike = {_literal(default)}"
        if self._readings(own):
            return "int | None = None"
        return "int" if default is None else f"int = {int(default)}"

    def described(self, own: Input, facts: Facts) -> str:
        if own.is_size:
            return "a whole number" + (", read from the shapes" if self._readings(own) else "")
        shape = ", ".join(["...", *map(self.spelled, own.shape)])
        trait = {True: ", symmetric positive definite", False: ", symmetric", None: ""}
        signs = (sign for sign in _SIGNS if getattr(own.symbol, f"is_{sign}"))
        sign = next((f", taken to be {sign}" for sign in signs), "")
        return f"shape ({shape}){trait[_definiteness(own, facts)]}{sign}"

    def checks(self, facts: Facts, needed: Collection[str]) -> list[str]:
        """`needed` are the sizes that later statements use."""
        compound = [
            size
            for size in self._axes
            if size.free_symbols and not any((size - own.symbol).is_Integer for own in self.sizes)
        ]
        lines = []
        for own in self.arrays:
            name = self.names[own.name]
            wanted = [str(s) if s.is_Integer else f'"{self.spelled(s)}"' for s in own.shape]
            call = "_shaped" if wanted else "_real"
            items = [f'"{name}"', name, *(["sizes", *wanted] if wanted else [])]
            lines.append(bracketed(f"{name} = {call}(", items, ")", indent=4))
            if (definite := _definiteness(own, facts)) is not None:
                lines.append(f'_check_symmetric("{name}", {name}, definite={definite})')
        for own in self.sizes:
            name, readings = self.names[own.name], self._readings(own)
            if own not in self.arguments:
                if own.name not in needed and len(readings) == 1 and not compound:
                    continue
                lines.append(f"{name} = {readings.pop(0)}")
            elif not readings:
                lines.append(f'{name} = _size("{name}", {name})')
            lines += [f'{name} = _size("{name}", {name}, {reading})' for reading in readings]
        return lines + [f'_size("{s}", {s}, sizes["{s}"])' for s in map(self.spelled, compound)]

    def _readings(self, size: Input) -> list[str]:
        """The ways to read a size from the lengths of axes."""
        offsets = ((axis, size.symbol - axis) for axis in self._axes)
        return [
            f'sizes["{self.spelled(axis)}"]' + (f" {'+-'[int(n) < 0]} {abs(n)}" if n else "")
            for axis, n in offsets
            if n.is_Integer
        ]


def _definiteness(own: Input, facts: Facts) -> bool | None:
    """Whether a symmetric matrix is also positive definite; None for anything else."""
    if len(axes(own.symbol)) == 2 and own.name in facts.symmetric | facts.positive_definite:
        return own.name in facts.positive_definite
    return None


def _literal(value: Fraction) -> str:
    return repr(float(value)).replace("e+", "e")
