"""The equation g_i − g_j = 0 as LaTeX and as plain text."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Context, Decimal

from flint import arb, ctx, fmpq

from derive.geometry.constants import Constant
from derive.geometry.quadrics import Quadric

_LONGEST_FRACTION = 100  # bits above or below the line: about 30 digits
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

Monomial = tuple[int, ...]


@dataclass(frozen=True)
class Spelling:
    minus: str
    square: str
    fraction: str
    log: str
    power_of_ten: str
    indexed: Callable[[int], str]


def _subscripted(index: int) -> str:
    return f"x{index}".translate(_SUBSCRIPTS)


def _latex_subscripted(index: int) -> str:
    return f"x_{index}" if index < 10 else f"x_{{{index}}}"


PLAIN = Spelling("−", "²", "({}/{})", "ln", "{}e{}", _subscripted)
LATEX = Spelling(
    "-", "^2", r"\frac{{{}}}{{{}}}", r"\ln", r"{} \times 10^{{{}}}", _latex_subscripted
)


def variable(index: int, dimension: int, spelling: Spelling = PLAIN) -> str:
    return "x" if dimension == 1 else spelling.indexed(index + 1)


def decimal(value: fmpq | Constant | float, digits: int, spelling: Spelling = PLAIN) -> str:
    """Rounded to so many significant digits, with no trailing zeros."""
    bits = 4 * digits + 64
    with ctx.workprec(bits):
        ball = value.ball(bits) if isinstance(value, Constant) else arb(value)
    rounded = Decimal(ball.str(digits + 10, radius=False)).normalize(Context(prec=digits))
    if -5 <= rounded.adjusted() < digits:
        text = f"{rounded:f}"
    else:
        mantissa, exponent = f"{rounded:e}".split("e")
        text = spelling.power_of_ten.format(mantissa, int(exponent))
    return text.replace("-", spelling.minus)


class Equation:
    """`digits` is how many significant digits the rounded forms need."""

    def __init__(self, quadric: Quadric, digits: int) -> None:
        self._dimension = quadric.linear.nrows()
        self._terms = {monomial: value for monomial, value in _monomials(quadric) if value}
        self._constant = quadric.constant
        self._digits = digits

    @property
    def is_short(self) -> bool:
        """Whether anyone would want to read the exact form."""
        numbers = [*self._terms.values(), self._constant.rational, self._constant.argument]
        return all(number.height_bits() <= _LONGEST_FRACTION for number in numbers)

    def exact(self, spelling: Spelling) -> str:
        terms = [(value, self._name(monomial, spelling)) for monomial, value in self._terms.items()]
        logarithm = f"{spelling.log} {_fraction(self._constant.argument, spelling)}"
        terms += [
            (self._constant.rational, ""),
            (self._constant.weight, logarithm.replace(" (", "(")),
        ]
        signed = []
        for value, name in terms:
            if value:
                size = _fraction(abs(value), spelling)
                signed.append((value < 0, size if name else size.strip("()"), name))
        return f"{_sum(signed, spelling)} = 0"

    def rounded(self, spelling: Spelling, extra_digits: int = 0) -> str:
        return f"{self._rounded(self._terms, fmpq(1), spelling, extra_digits)} = 0"

    def solved(self, spelling: Spelling) -> str:
        """Rounded, and solved for the last variable that is in no square or product, if any is."""
        curved = {index for monomial in self._terms if len(monomial) == 2 for index in monomial}
        free = [monomial for monomial in self._terms if monomial[0] not in curved]
        if not free:
            return self.rounded(spelling)
        rest = dict(self._terms)
        scale = -1 / rest.pop(free[-1])
        return f"{self._name(free[-1], spelling)} = {self._rounded(rest, scale, spelling)}"

    def _rounded(
        self, terms: dict[Monomial, fmpq], scale: fmpq, spelling: Spelling, extra_digits: int = 0
    ) -> str:
        named = [(value, self._name(monomial, spelling)) for monomial, value in terms.items()]
        signed = []
        for value, name in [*named, (self._constant, "")]:
            if value:
                text = decimal(value * scale, self._digits + extra_digits, spelling)
                size = text.removeprefix(spelling.minus)
                signed.append((size != text, size, name))
        return _sum(signed, spelling)

    def _name(self, monomial: Monomial, spelling: Spelling) -> str:
        names = [variable(index, self._dimension, spelling) for index in monomial]
        return names[0] + spelling.square if len(set(names)) < len(names) else " ".join(names)


def _monomials(quadric: Quadric) -> Iterator[tuple[Monomial, fmpq]]:
    matrix = quadric.quadratic
    for row in range(matrix.nrows()):
        yield (row, row), matrix[row, row]
        for other in range(row + 1, matrix.nrows()):
            yield (row, other), 2 * matrix[row, other]
    for row, value in enumerate(quadric.linear.entries()):
        yield (row,), value


def _fraction(value: fmpq, spelling: Spelling) -> str:
    return str(value.p) if value.q == 1 else spelling.fraction.format(value.p, value.q)


def _sum(terms: list[tuple[bool, str, str]], spelling: Spelling) -> str:
    """Each term is whether it is negative, its size, and what that multiplies."""
    pieces: list[str] = []
    for negative, size, name in terms:
        product = name if size == "1" and name else f"{size} {name}".rstrip()
        if pieces:
            pieces += [spelling.minus if negative else "+", product]
        else:
            pieces.append(spelling.minus + product if negative else product)
    return " ".join(pieces) or "0"
