"""Terms as SymPy works on them, and back again in a readable order.

A sum is a list of SymPy products, in the order in which they were written. Within a product, a
letter stands for each symbol, bracket, function or inner product, so SymPy opens only what an
operation asks it to. Vectors and matrices are letters that do not commute.

Nothing here is trusted: whatever an operation proposes is proved before it becomes a row.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import sympy

from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.layout import is_inner_product, raised, written
from derive.deriving.derivation.setting import Premises
from derive.maths.algebra import build
from derive.maths.algebra.bridge.counterparts import CONSTANTS, FUNCTIONS
from derive.maths.algebra.bridge.reading import FUNCTION_NAMES
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Shape, Term

Expr: TypeAlias = Any  # SymPy ships no usable type information

LARGEST_POWER = 64
_CONSTANT_TERMS = {value: term for term, value in CONSTANTS.items()}


def gathered(products: Iterable[Expr]) -> list[Expr]:
    """Like terms added, each where the first of them stood."""
    products = list(products)
    totals = sympy.Add(*products).as_coefficients_dict()
    kinds = dict.fromkeys(product.as_coeff_Mul()[1] for product in products)
    return [totals[kind] * kind for kind in kinds if totals[kind]]


def is_negative(product: Expr) -> bool:
    return bool(product.as_coeff_Mul()[0] < 0)


def is_count(term: Term) -> bool:
    return term.op is Op.FUNCTION and term.data in ("factorial", "binomial")


def scalar_part(product: Expr) -> Expr:
    return sympy.Mul(*product.args_cnc()[0])


class Workspace:
    """Serves one operation. Factors are written in the order in which it first met their names."""

    def __init__(self, setting: Premises) -> None:
        self.setting = setting
        self._letters: dict[Term, Expr] = {}
        self._terms: dict[Expr, Term] = {}
        self._brackets: dict[tuple[Term, ...], Term] = {}
        self._places: dict[object, int] = {}

    def letter(self, term: Term) -> Expr:
        if term.op is Op.ADD:  # n + 1 is 1 + n
            term = self._brackets.setdefault(tuple(sorted(term.args, key=hash)), term)
        if term not in self._letters:
            name = f"s{len(self._letters):04}"
            if term.shape:
                letter = sympy.Symbol(name, commutative=False)
            else:
                sign = {1: "positive", -1: "negative", None: "real"}[self.setting.sign(term)]
                sign = "nonzero" if sign == "real" and self.setting.is_nonzero(term) else sign
                letter = sympy.Symbol(name, **{"positive" if is_count(term) else sign: True})
            self._letters[term], self._terms[letter] = letter, term
            self._places.setdefault(_family(term), len(self._places))
        return self._letters[term]

    def meaning(self, letter: Expr) -> Term:
        return self._terms[letter]

    def letters(self, *expressions: Expr) -> list[Expr]:
        """Those that occur, oldest first."""
        return sorted(sympy.Tuple(*expressions).free_symbols, key=lambda letter: letter.name)

    def holding(self, product: Expr, symbol: Term | None) -> list[Expr]:
        """The letters of a product that depend on the symbol."""
        return [each for each in self.letters(product) if symbol in self._terms[each].symbols]

    def summands(self, term: Term) -> list[Expr]:
        """The terms of a sum. A bracket that is only added or subtracted is opened."""
        if term.op is Op.ADD:
            return [product for arg in term.args for product in self.summands(arg)]
        if term.op is Op.MULTIPLY and len(term.args) == 2 and term.args[0] == build.MINUS_ONE:
            return [-product for product in self.summands(term.args[1])]
        product = self.product(term)
        return [] if product == 0 else [product]

    def product(self, term: Term) -> Expr:
        match term.op:
            case Op.NUMBER:
                return sympy.Rational(*term.data.as_integer_ratio())
            case Op.IDENTITY:
                return sympy.S.One
            case Op.FILLED if not term.data:
                return sympy.S.Zero
            case Op.MULTIPLY:
                return self.contracted(sympy.Mul(*map(self.product, term.args)))
            case Op.DIVIDE:
                above, below = map(self.product, term.args)
                if below != 0:
                    return above / below
            case Op.POWER if exponent := term.args[1].number:
                base, power = term.args[0], self.product(term.args[1])
                small = exponent.denominator == 1 and abs(exponent) <= LARGEST_POWER
                if small and base.shape is None and (inside := self.product(base)) != 0:
                    return inside**power
                if small or base.shape is None:
                    return self.letter(base) ** power
        return self.letter(term)

    def word(self, product: Expr) -> tuple[Term, ...]:
        """The vectors and matrices of a product."""
        powers = (factor.as_base_exp() for factor in product.args_cnc()[1])
        return tuple(raised(self._terms[base], int(exponent)) for base, exponent in powers)

    def chained(self, word: Iterable[Term]) -> Expr:
        """The product of a word, with no inner product in it closed."""
        return sympy.Mul(*map(self.product, word))

    def contracted(self, product: Expr) -> Expr:
        """With a letter for each inner product, which is a scalar and so commutes."""
        word, start = self.word(product), None
        for end, factor in enumerate(word):
            rows, columns = build.dimensions(factor)
            if rows == build.ONE:
                start = end
            elif columns == build.ONE and start is not None:
                inner = self.letter(build.multiply(*word[start : end + 1]))
                rest = self.chained(word[:start] + word[end + 1 :])
                return self.contracted(scalar_part(product) * inner * rest)
        return product

    def transposed(self, product: Expr) -> Expr:
        return scalar_part(product) * self.chained(self.setting.mirrored(self.word(product)))

    def bracket(self, products: Sequence[Expr], shape: Shape | None = None) -> Expr:
        """A sum as one factor."""
        return self.product(self.sum(products, shape))

    def term(self, product: Expr, shape: Shape | None = None) -> Term:
        """A product with no word, where a matrix of this `shape` is due, is a multiple of I."""
        coefficient, rest = scalar_part(product).as_coeff_Mul()
        if coefficient == 0:
            return build.filled(0, shape)
        found = rest.as_powers_dict().items() if rest != 1 else ()
        powers = [(self._terms[base], Fraction(str(exponent))) for base, exponent in found]
        powers.sort(key=lambda power: (self._places[_family(power[0])], _indices(power[0])))
        word = self.word(product) or ([build.identity(shape[0])] if shape else [])
        return written(Fraction(str(coefficient)), powers, word, self.setting.variable)

    def sum(self, products: Iterable[Expr], shape: Shape | None = None) -> Term:
        products = list(products)
        words = (build.multiply(*self.word(product)).shape for product in products)
        shape = shape or next(filter(None, words), None)
        if not products:
            return build.filled(0, shape)
        return build.add(*(self.term(product, shape) for product in products))

    def opened(self, term: Term, brackets: bool = True, functions: bool = True) -> Expr:
        """A scalar with its functions and powers in SymPy's hands. Unless `brackets` are opened
        too, a constant such as 2π stays whole. Without `functions`, each of those is a letter.
        """
        if is_count(term) and not brackets:
            return self.letter(term)
        if functions and term.op is Op.FUNCTION and term.data in FUNCTIONS:
            return FUNCTIONS[term.data](
                *(self.opened(arg, brackets, functions) for arg in term.args)
            )
        if term.op is Op.NUMBER:
            return self.product(term)
        if not brackets and (term.op is Op.ADD or not (term.symbols or term.op is Op.POWER)):
            return self.letter(term)
        if term in CONSTANTS:
            return CONSTANTS[term]
        if term.op is Op.MULTIPLY and not any(arg.shape for arg in term.args):
            constants = [arg for arg in term.args if arg.op in (Op.NUMBER, Op.CONSTANT)]
            factors = [arg for arg in term.args if arg not in constants]
            factors = [build.multiply(*constants), *factors] if factors else constants
            return sympy.Mul(*(self.opened(factor, brackets, functions) for factor in factors))
        if term.op in (Op.ADD, Op.DIVIDE, Op.POWER):
            first, *others = (self.opened(arg, brackets, functions) for arg in term.args)
            if term.op is Op.ADD:
                return sympy.Add(first, *others)
            return first / others[0] if term.op is Op.DIVIDE else first ** others[0]
        if term.op is Op.MULTIPLY and not is_inner_product(term):
            product = self.product(term)
            insides = {
                x: self.opened(self._terms[x], brackets, functions) for x in self.letters(product)
            }
            return product.xreplace(insides)
        return self.letter(term)

    def closed(self, expression: Expr) -> Expr:
        """Any scalar that SymPy has made, as a product of letters."""
        if expression.is_Rational or expression in self._terms:
            return expression
        if expression in _CONSTANT_TERMS:
            return self.letter(_CONSTANT_TERMS[expression])
        if expression.is_Mul:
            return sympy.Mul(*map(self.closed, expression.as_ordered_factors()))
        if expression.is_Add:
            terms = sorted(expression.as_ordered_terms(), key=is_negative)
            return self.bracket([self.closed(term) for term in terms])
        parts = [self.term(self.closed(arg)) for arg in expression.args]
        if expression.is_Pow:
            return self.product(build.power(*parts))
        if expression.func in FUNCTION_NAMES:
            return self.letter(build.function(FUNCTION_NAMES[expression.func], *parts))
        if expression.func is sympy.polygamma and expression.args[0] in (0, 1):
            return self.letter(
                build.function(("digamma", "trigamma")[expression.args[0]], parts[1])
            )
        raise StepError(f"the result needs SymPy's {type(expression).__name__}, which has no term")


def _family(term: Term) -> object:
    """σ₁ and σ₂ share a place among the factors."""
    return (term.op, term.data) if term.op in (Op.SYMBOL, Op.PROBABILITY) else term


def _indices(term: Term) -> str:
    return plain(term) if term.op is Op.SYMBOL else ""
