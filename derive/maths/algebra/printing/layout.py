"""What every printer shares: signs, precedence and where brackets go."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum, auto
from fractions import Fraction
from typing import NamedTuple

from derive.maths.algebra import build
from derive.maths.algebra.printing.names import readable_names
from derive.maths.algebra.terms import Op, Term

_SET_OPERATIONS = (r"\cup", r"\cap", r"\setminus")


class Binding(IntEnum):
    """How firmly a piece of text holds together, loosest first."""

    RELATION = auto()
    SUM = auto()
    SIGNED = auto()
    INFIX = auto()
    OPEN = auto()  # would swallow a factor on its right, as `ln x` and `∑ x` do
    PRODUCT = auto()
    FACTOR = auto()
    ATOM = auto()


class Piece(NamedTuple):
    text: str
    binding: Binding


def split_sign(term: Term) -> tuple[bool, Term]:
    """Whether the term is written with a leading minus sign, and the rest of it."""
    if term.op is Op.NUMBER and term.data < 0:
        return True, build.number(-term.data)
    if term.op is Op.MULTIPLY and term.args[0].op is Op.NUMBER and term.args[0].data < 0:
        size = [] if term.args[0] == build.MINUS_ONE else [build.number(-term.args[0].data)]
        return True, build.multiply(*size, *term.args[1:])
    return False, term


class Printer(ABC):
    """Dispatches on `Op`, to the method of the same name."""

    marks: Mapping[str, str]

    def __init__(self, whole: Term) -> None:
        self._internal = readable_names(whole)

    @abstractmethod
    def bracket(self, text: str, kind: str = "()") -> str: ...

    @abstractmethod
    def name(self, symbol: Term, spelling: str) -> str: ...

    @abstractmethod
    def script(self, mark: str, text: str) -> str: ...

    @abstractmethod
    def word(self, name: str) -> str: ...

    @abstractmethod
    def ratio(self, numerator: Piece, denominator: Piece) -> Piece: ...

    @abstractmethod
    def root(self, radicand: Piece) -> Piece: ...

    @abstractmethod
    def juxtapose(self, left: str, right: str) -> str: ...

    @abstractmethod
    def grid(self, kind: str, rows: Sequence[Sequence[str]]) -> str: ...

    def piece(self, term: Term) -> Piece:
        method = getattr(self, "_" + term.op.name.lower(), None)
        if method is None:
            raise ValueError(f"cannot print {term.op.name.lower()}")
        result = method(term)
        return result if isinstance(result, Piece) else Piece(result, Binding.ATOM)

    def text(self, term: Term) -> str:
        return self.piece(term).text

    def held(self, piece: Piece, least: Binding) -> str:
        return piece.text if piece.binding >= least else self.bracket(piece.text)

    def tight(self, term: Term, least: Binding = Binding.ATOM) -> str:
        return self.held(self.piece(term), least)

    def listed(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self.text, terms))

    def applied(self, head: str, inside: str, kind: str = "()") -> Piece:
        return Piece(head + self.bracket(inside, kind), Binding.FACTOR)

    def given(self, inside: str, conditions: Sequence[Term]) -> str:
        return f"{inside} {self.marks['|']} {self.listed(conditions)}" if conditions else inside

    def subscript(self, indices: Sequence[Term]) -> str:
        parts = [self.text(index) for index in indices]
        letters = all(len(part) == 1 for part in parts) and sum(map(str.isdigit, parts)) < 2
        return self.script("_", ("" if letters else ",").join(parts)) if parts else ""

    def _number(self, term: Term) -> Piece:
        value: Fraction = term.data
        if value < 0:
            return Piece(self.marks["-"] + self.text(build.number(-value)), Binding.SIGNED)
        if value.denominator == 1:
            return Piece(str(value), Binding.ATOM)
        parts = (Piece(str(part), Binding.ATOM) for part in value.as_integer_ratio())
        return self.ratio(*parts)

    def _constant(self, term: Term) -> Piece | str:
        if term == build.PLUS_MINUS:
            return Piece(f"{self.marks['±']} 1", Binding.SIGNED)
        return self.marks[term.data]

    def _symbol(self, term: Term) -> Piece:
        """A name may mark where its indices go: at each `\\circ`, and the last in `^{()}`."""
        spelling, indices, raised = self._internal.get(term.data, term.data), list(term.args), ""
        if indices and spelling.endswith("^{()}"):
            spelling = spelling.removesuffix("^{()}")
            raised = self.script("^", f"({self.text(indices.pop())})")
        while indices and r"\circ" in spelling:
            spelling = spelling.replace(r"\circ", f"{{{self.text(indices.pop(0))}}}", 1)
        text = self.name(term, spelling) + self.subscript(indices) + raised
        return Piece(text, Binding.FACTOR if raised or "^" in spelling else Binding.ATOM)

    def _imaginary(self, term: Term) -> str:
        return self.marks["imaginary"]

    def _entrywise(self, term: Term) -> Piece:
        """As the same formula of the whole array."""
        body, variable, array = term.args

        def filled_in(part: Term) -> Term:
            if part == variable:
                return array
            return Term(part.op, tuple(map(filled_in, part.args)), part.data, part.shape)

        return self.piece(filled_in(body))

    def _exponential(self, term: Term) -> Piece:
        return self.piece(Term(Op.FUNCTION, term.args, "exp"))

    def _stack(self, term: Term) -> str:
        row, index, *ends = term.args
        first, last = (self.text(build.substitute(row, {index: end})) for end in ends)
        return self.grid("matrix", [[first], [self.marks["⋮"]], [last]])

    def _identity(self, term: Term) -> str:
        return self.name(term, "I")

    def _filled(self, term: Term) -> str:
        return self.name(term, str(term.data))

    def _signed(self, term: Term) -> tuple[str, Term]:
        negative, rest = split_sign(term)
        if rest == build.PLUS_MINUS or (
            rest.op is Op.MULTIPLY and rest.args[0] == build.PLUS_MINUS
        ):
            return self.marks["∓" if negative else "±"], build.multiply(*rest.args[1:])
        return self.marks["-"] if negative else "+", rest

    def summand(self, term: Term) -> str:
        """A term of a sum other than the first, with its sign."""
        sign, rest = self._signed(term)
        return f"{sign} {self.tight(rest, Binding.INFIX)}"

    def _add(self, term: Term) -> Piece:
        first = self.tight(term.args[0], Binding.SUM)
        return Piece(" ".join([first, *map(self.summand, term.args[1:])]), Binding.SUM)

    def _multiply(self, term: Term) -> Piece:
        sign, rest = self._signed(term)
        if sign != "+":
            gap = " " if sign[-1].isalpha() else ""
            return Piece(sign + gap + self.tight(rest, Binding.INFIX), Binding.SIGNED)
        factors = term.args
        if factors[-1].op is Op.MULTIPLY and not any(factor.shape for factor in factors):
            factors = factors[:-1] + factors[-1].args  # an inner product after plain scalars
        text = ""
        for factor in factors[:-1]:
            text = self.juxtapose(text, self.tight(factor, Binding.FACTOR))
        last = self.piece(factors[-1])
        if last.binding is Binding.OPEN:
            return Piece(self.juxtapose(text, last.text), Binding.OPEN)
        return Piece(self.juxtapose(text, self.held(last, Binding.FACTOR)), Binding.PRODUCT)

    def _divide(self, term: Term) -> Piece:
        return self.ratio(*map(self.piece, term.args))

    def _power(self, term: Term) -> Piece:
        base, exponent = term.args
        if exponent == build.HALF and base.shape is None:
            return self.root(self.piece(base))
        raised = self.text(exponent) if exponent.number is None else str(exponent.number)
        if exponent.op is Op.DIVIDE and not any(part.args for part in exponent.args):
            raised = "/".join(map(self.tight, exponent.args))
        return Piece(self.tight(base) + self.script("^", raised), Binding.FACTOR)

    def _function(self, term: Term) -> Piece | str:
        name, inside = term.data, self.listed(term.args)
        if name in ("abs", "floor", "ceiling"):
            return self.bracket(inside, name)
        if name == "factorial":
            return Piece(self.tight(term.args[0]) + "!", Binding.FACTOR)
        if name == "kronecker_delta":
            return self.marks[name] + self.subscript(term.args)
        return self.applied(self.marks.get(name) or self.word(name), inside)

    def _call(self, term: Term) -> Piece:
        if term.args[0].data in _SET_OPERATIONS and len(term.args) > 2:
            sign = f" {self.text(term.args[0])} "
            return Piece(sign.join(map(self.tight, term.args[1:])), Binding.INFIX)
        return self.applied(self.text(term.args[0]), self.listed(term.args[1:]))

    def _transpose(self, term: Term) -> Piece:
        return Piece(self.tight(term.args[0]) + self.script("^", self.marks["T"]), Binding.FACTOR)

    def _trace(self, term: Term) -> Piece:
        return self.applied(self.word("tr"), self.text(term.args[0]))

    def _determinant(self, term: Term) -> Piece | str:
        if term.args[0].shape is None:
            return self.applied(self.word("det"), self.text(term.args[0]))
        return self.bracket(self.text(term.args[0]), "abs")

    def _norm(self, term: Term) -> str:
        return self.bracket(self.text(term.args[0]), "norm")

    def _entry(self, term: Term) -> str:
        whole, *indices = term.args
        if whole.op is Op.SYMBOL and not whole.args:
            return self.text(build.symbol(whole.data, *indices))
        return self.bracket(self.text(whole), "[]") + self.subscript(indices)

    def _matrix(self, term: Term) -> str:
        cells, width = [self.text(cell) for cell in term.args], term.data[1]
        return self.grid("matrix", [cells[at : at + width] for at in range(0, len(cells), width)])

    def _infix(self, term: Term) -> Piece:
        operands = (self.tight(operand, Binding.FACTOR) for operand in term.args)
        return Piece(f" {self.marks[term.op.name.lower()]} ".join(operands), Binding.INFIX)

    _kronecker = _hadamard = _infix

    def _diagonal(self, term: Term) -> Piece:
        return self.applied(self.word("diag"), self.text(term.args[0]))

    def _vectorise(self, term: Term) -> Piece:
        return self.applied(self.word("vec"), self.text(term.args[0]))

    def _over(self, head: str, body: Term) -> Piece:
        return Piece(f"{head} {self.tight(body, Binding.OPEN)}", Binding.OPEN)

    def _sum(self, term: Term) -> Piece:
        body, variable, *limits = term.args
        below, above = self.text(variable), ""
        if len(limits) == 2:
            below, above = f"{below}={self.text(limits[0])}", self.script("^", self.text(limits[1]))
        elif limits:
            below = f"{below} {self.marks['∈']} {self.text(limits[0])}"
        return self._over(self.marks[term.op.name.lower()] + self.script("_", below) + above, body)

    _product = _sum

    def _integral(self, term: Term) -> Piece:
        body, variable, *limits = term.args
        scripts = "".join(map(self.script, "_^", map(self.text, limits)))
        integrand = self._over(self.marks["integral"] + scripts, body).text
        return Piece(self.juxtapose(integrand + self.marks["d"], self.text(variable)), Binding.OPEN)

    def _limit(self, term: Term) -> Piece:
        body, variable, point = term.args
        side = self.script("^", term.data) if term.data else ""
        below = f"{self.text(variable)} {self.marks['→']} {self.text(point)}{side}"
        return self._over(self.word("lim") + self.script("_", below), body)

    def _at(self, term: Term) -> Piece:
        body, variable, value = map(self.text, term.args)
        where = self.script("_", f"{variable}={value}")
        return Piece(self.bracket(body, "at") + where, Binding.INFIX)

    def _optimum(self, term: Term) -> Piece:
        below = self.script("_", self.text(term.args[1]))
        return self._over(self.word(term.data) + below, term.args[0])

    def _derivative(self, term: Term) -> Piece:
        body, variable = term.args
        if variable == build.MOTION:
            moved = self.tight(body)
            return Piece(self.juxtapose(self.marks["differential"], moved), Binding.FACTOR)
        partial = self.marks["∂"]
        below = Piece(self.juxtapose(partial, self.tight(variable)), Binding.ATOM)
        return self._over(self.ratio(Piece(partial, Binding.ATOM), below).text, body)

    def _measure(self, term: Term) -> str:
        return self.script("_", term.data) if term.data else ""

    def _expectation(self, term: Term) -> Piece:
        inside = self.given(self.text(term.args[0]), term.args[1:])
        return self.applied(self.marks["E"] + self._measure(term), inside, "[]")

    def _covariance(self, term: Term) -> Piece:
        pair = dict.fromkeys(term.args[:2])
        head = self.word("Var" if len(pair) == 1 else "Cov") + self._measure(term)
        return self.applied(head, self.given(self.listed(pair), term.args[2:]))

    def _probability(self, term: Term) -> Piece:
        events, conditions = term.args
        return self.applied(term.data, self.given(self.listed(events.args), conditions.args))

    def _family(self, law: Term) -> str:
        return self.marks["normal"] if law.data == "normal" else self.word(law.data.capitalize())

    def _distribution(self, term: Term) -> Piece:
        return self.applied(self._family(term), self.listed(term.args))

    def _density(self, term: Term) -> Piece:
        point, law = term.args
        return self.applied(self._family(law), f"{self.text(point)}; {self.listed(law.args)}")

    def _cases(self, term: Term) -> Piece:
        parts = [self.text(part) for part in term.args] + [self.marks["otherwise"]]
        rows = list(zip(parts[::2], parts[1::2], strict=False))
        return Piece(self.grid("cases", rows), Binding.INFIX)

    def _relation(self, term: Term) -> Piece:
        joins = term.data in ("and", "or")
        operands = (
            self.text(part)
            if joins and part.data not in ("and", "or")
            else self.tight(part, Binding.SUM)
            for part in term.args
        )
        sign = self.marks.get(term.data, term.data)
        return Piece(f" {sign} ".join(operands), Binding.RELATION)

    def _tuple(self, term: Term) -> str:
        return self.bracket(self.listed(term.args))
