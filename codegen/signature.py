"""The arguments of a standalone function, and the statements that check them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

import sympy

from codegen.errors import CodegenError
from codegen.expressions import Expression, axes
from codegen.facts import Facts
from codegen.inputs import Input, inputs_of
from codegen.printing import bracketed
from codegen.spelling import as_tuple
from codegen.text import identifier

# The names that the function's own statements need.
RESERVED = (
    "np",
    "int",
    "str",
    "dict",
    "sizes",
    "arrays",
    "out",
    "special",
    "xp",
    "real",
    "like",
    "batch",
)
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
            self.names[own.name] = identifier(wanted, (*RESERVED, *self.names.values()))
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

    def parameters(self, array: str) -> list[str]:
        """`array` is the annotation of an array."""
        return [f"{self.names[own.name]}: {self._annotation(own, array)}" for own in self.arguments]

    def _annotation(self, own: Input, array: str) -> str:
        default = self._defaults.get(own.name)
        if not own.is_size:
            return array if default is None else f"{array} = {_literal(default)}"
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
        spans = [" to ".join(map(self.spelled, ends)) for ends in own.ranges]
        is_usual = all(start == 1 for start in own.starts)
        numbered = "" if is_usual else f", numbered from {' and '.join(spans)}"
        picks = (
            f", whole numbers from {' to '.join(map(self.spelled, own.picks))}" if own.picks else ""
        )
        return f"shape ({shape}){trait[_definiteness(own, facts)]}{sign}{numbered}{picks}"

    def checks(self, facts: Facts, needed: Collection[str], portable: bool) -> list[str]:
        """`needed` are the sizes that later statements use. `portable` code may not look at values,
        so it takes the symmetric part of a matrix that should be symmetric."""
        compound = [
            size
            for size in self._axes
            if size.free_symbols and not any((size - own.symbol).is_Integer for own in self.sizes)
        ]
        lines = []
        for own in self.arrays:
            name = self.names[own.name]
            wanted = [str(s) if s.is_Integer else f'"{self.spelled(s)}"' for s in own.shape]
            items = [f'"{name}"', f"real({name})" if portable else name]
            if wanted:
                lines.append(bracketed(f"{name} = _shaped(", [*items, "sizes", *wanted], ")", 4))
            else:
                lines.append(
                    f"{name} = {items[1]}" if portable else f'{name} = _real("{name}", {name})'
                )
            if (definite := _definiteness(own, facts)) is not None and portable:
                lines.append(f"{name} = ({name} + {name}.mT) / 2")
            elif definite is not None:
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

    def is_optional(self, own: Input) -> bool:
        return own.name in self._defaults or (own.is_size and bool(self._readings(own)))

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
