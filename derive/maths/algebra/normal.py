"""The normal form of a term. Two terms with the same form are equal wherever both are defined."""

from __future__ import annotations

from fractions import Fraction

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait, may_bear_on
from derive.maths.algebra.binders import Binders, index_over, with_standard_variable
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.conjugates import by_conjugates, conjugated
from derive.maths.algebra.entries import BY_ENTRY, in_entries
from derive.maths.algebra.expectations import Chance, covariance_as_means
from derive.maths.algebra.factoring import cancelled, factor
from derive.maths.algebra.linear import Linearity
from derive.maths.algebra.matrices import LARGEST_EXPLICIT, Matrices
from derive.maths.algebra.powers import Powers
from derive.maths.algebra.ring import (
    NotReal,
    Polynomial,
    Ring,
    Undefined,
    as_constant,
    constant,
    minus,
    plus,
)
from derive.maths.algebra.signs import NEGATIVE, NONNEGATIVE, POSITIVE, Sign, Signs
from derive.maths.algebra.special import Functions
from derive.maths.algebra.terms import BINDERS, Op, Shape, Term
from derive.maths.algebra.vanishing import vanishes
from derive.maths.algebra.words import Structure, WordAlgebra, Words, single, total

__all__ = ["Normalizer", "Undefined"]

_SIGNS = {Trait.POSITIVE: POSITIVE, Trait.NEGATIVE: NEGATIVE, Trait.NONNEGATIVE: NONNEGATIVE}
_KINDS = {
    Trait.SYMMETRIC: Structure.SYMMETRIC,
    Trait.POSITIVE_DEFINITE: Structure.POSITIVE,
    Trait.DIAGONAL: Structure.DIAGONAL,
    Trait.ORTHONORMAL: Structure.ORTHONORMAL,
    Trait.IDEMPOTENT: Structure.IDEMPOTENT,
}
_ORDERS = {"<": (-1, True), "≤": (-1, False), ">": (1, True), "≥": (1, False)}
_RANGED = (Op.SUM, Op.PRODUCT, Op.INTEGRAL)
# What holds in one case, or of one entry, is not so of the others.
_PIECEWISE = (Op.CASES, Op.ENTRYWISE, Op.STACK)
_KEPT_WHOLE = (Op.RELATION, Op.CASES, Op.DERIVATIVE, Op.AT)


class Normalizer:
    """Serves one step. It takes the terms that it simplifies to be defined, so that after `√x` it
    knows x is not negative; `assumed` lists what it has taken on in this way.

    Its methods raise `Undefined` for a term that has no value, and `OverBudget`.
    """

    def __init__(self, assumptions: Assumptions, budget: Budget | None = None) -> None:
        self.assumptions = assumptions
        self.budget = budget or Budget()
        self.assumed: list[Term] = []
        self.ring = Ring(self.budget, assumptions.may_be_complex)
        self.signs = Signs(self.ring)
        self.powers = Powers(self.ring, self.signs, lambda atom: self._binders.log_of_product(atom))
        self.words = WordAlgebra(self.ring, self.signs)
        self.matrices = Matrices(self.words, self.powers, self.scalar)
        linearity = Linearity(self.matrices)
        self._functions = Functions(self.powers, self.scalar)
        self._binders: Binders = Binders(linearity, self.form, self._canonical)
        self._chance = Chance(linearity, assumptions, self.form)
        self._scalars: dict[Term, Polynomial] = {}
        self._matrices: dict[Term, Words] = {}
        self._seen: set[Term] = set()
        self._unused_inequalities = list(assumptions.inequalities)

    def simplify(self, term: Term) -> Term:
        """The term as an expanded sum, in a fixed order."""
        self.assume_defined(term)
        if term.shape is None and term.op not in (Op.TUPLE, Op.DISTRIBUTION):
            expanded = self.scalar(term)
            return self.ring.term(min(cancelled(self.ring, expanded), expanded, key=len))
        return self._canonical(term)

    def factors(self, term: Term) -> tuple[Fraction, dict[Term, Fraction]]:
        """A scalar as a number times powers of irreducible terms."""
        self.assume_defined(term)
        coefficient, powers = factor(self.ring, self.scalar(term))
        atoms = self.ring.atoms
        return Fraction(coefficient), {atoms[key]: Fraction(e) for key, e in sorted(powers.items())}

    def is_zero(self, term: Term) -> bool:
        """False means only that no proof was found."""
        return self._vanishes(term) or (
            term.has(*BY_ENTRY) and self._vanishes(self._any_entry(term))
        )

    def _any_entry(self, term: Term) -> Term:
        rows, columns = map(self._canonical, build.dimensions(term))
        return in_entries(term, index_over(rows, "row"), index_over(columns, "column"))

    def _vanishes(self, term: Term) -> bool:
        self.assume_defined(term)
        form = self.form(term)
        grid = self.matrices.entries(form, term.shape) if term.shape else None
        parts = [value for row in grid for value in row] if grid else form.values()
        return all(vanishes(part, self.powers, self.form) for part in parts)

    def sign(self, term: Term) -> int | None:
        """1 or -1 if the scalar is known to be positive or negative."""
        sign = self.weak_sign(term)
        return sign.direction if sign and sign.strict else None

    def leaning(self, term: Term) -> int | None:
        """1 if the term is not negative, -1 if it is not positive."""
        sign = self.weak_sign(term)
        return sign.direction if sign else None

    def weak_sign(self, term: Term) -> Sign | None:
        self._use_inequalities(term)
        return self.signs.of(self.scalar(term))

    def assume_defined(self, term: Term) -> None:
        self._use_inequalities(term)
        self._assume_defined(term)

    def _assume_defined(self, term: Term) -> None:
        if term in self._seen or not term.has(Op.FUNCTION, Op.POWER) or term.op in _PIECEWISE:
            return
        self._seen.add(term)
        self.budget.spend()
        parts = self._binders.prepared(term).args if term.op in _RANGED else term.args
        for part in parts:
            self._assume_defined(part)
        if term.op is Op.FUNCTION and term.data == "log":
            self._assume(term.args[0], strict=True)
        elif self.is_root(term):
            self._assume(term.args[0], strict=False)

    def is_root(self, term: Term) -> bool:
        """Whether it is a power that a negative base would leave undefined."""
        is_power = term.op is Op.POWER and term.shape is None
        return is_power and not self.powers.is_integer(self.scalar(term.args[1]))

    def _assume(self, term: Term, strict: bool) -> None:
        if self.signs.assume_positive(self.scalar(term), strict):
            self.assumed.append(build.relation(">" if strict else "≥", term, build.ZERO))
            self._forget()

    def _forget(self) -> None:
        """Forms made before a sign was known may hold `|x|` where `x` now belongs."""
        self._scalars.clear()
        self._matrices.clear()

    def _use_inequalities(self, term: Term) -> None:
        for inequality in self._unused_inequalities:
            touches = inequality.symbols & term.symbols and may_bear_on(inequality, term.symbols)
            if touches and inequality.data in _ORDERS:
                self._unused_inequalities.remove(inequality)
                self._use_inequality(inequality)
                self._use_inequalities(build.group(term, inequality))
                return

    def _use_inequality(self, inequality: Term) -> None:
        direction, strict = _ORDERS[inequality.data]
        larger, smaller = inequality.args[::direction]
        if larger.shape is None and smaller.shape is None:
            gap = minus(self.scalar(larger), self.scalar(smaller))
            if strict or not self.signs.has_a_vanishing_weight(gap):
                self.signs.assume_positive(gap, strict)
            self.signs.bound(gap, strict)
            self._forget()

    def form(self, term: Term) -> Words:
        """A scalar is the coefficient of the empty word."""
        if term.shape is None:
            value = self.scalar(term)
            return {(): value} if value else {}
        if term not in self._matrices:
            self.budget.spend()
            self._matrices[term] = self._matrix(term)
        return self._matrices[term]

    def scalar(self, term: Term) -> Polynomial:
        if term not in self._scalars:
            self.budget.spend()
            try:
                self._scalars[term] = self._scalar(term)
            except NotReal:
                self._scalars[term] = self.ring.atom(self._with_canonical_parts(term))
        return self._scalars[term]

    def _canonical(self, term: Term) -> Term:
        if term.op in (Op.TUPLE, Op.DISTRIBUTION):
            return self._with_canonical_parts(term)
        if term.shape is not None:
            form = {word: cancelled(self.ring, value) for word, value in self.form(term).items()}
            return self.words.term(form, term.shape)
        return self.ring.term(cancelled(self.ring, self.scalar(term)))

    def _with_canonical_parts(self, term: Term) -> Term:
        if term.op in _KEPT_WHOLE:
            return term
        if term.op in BINDERS:
            term = with_standard_variable(term)
        parts = [self._canonical(part) for part in term.args]
        return build.rebuild(term, parts)

    def _scalar(self, term: Term) -> Polynomial:
        args = term.args
        match term.op:
            case Op.NUMBER:
                return constant(term.data)
            case Op.CONSTANT:
                return self._constant(term)
            case Op.IMAGINARY:
                return self._functions.imaginary()
            case Op.ADD:
                return plus(*map(self.scalar, args))
            case Op.MULTIPLY if all(arg.shape is None for arg in args):
                return self.ring.times(*map(self.scalar, args))
            case Op.DIVIDE:
                return self.ring.times(self.scalar(args[0]), self._reciprocal(args[1]))
            case Op.POWER:
                return self._power(*args)
            case Op.FUNCTION:
                return self._function(term)
            case Op.TRACE:
                return self.matrices.trace(self.form(args[0]), build.dimensions(args[0])[0])
            case Op.DETERMINANT if args[0].shape:
                return self.matrices.determinant(self.form(args[0]), args[0].shape[0])
            case Op.DETERMINANT | Op.DIAGONAL | Op.VECTORISE:
                return self.scalar(args[0])
            case Op.NORM:
                return self._norm(args[0])
            case Op.ENTRY:
                return self._entry(*args)
            case Op.PRODUCT:
                return self._binders.product(term)
            case Op.PROBABILITY:
                return self._chance.probability(term)
            case Op.MULTIPLY | Op.SUM | Op.INTEGRAL | Op.EXPECTATION | Op.COVARIANCE:
                return self._matrix(term).get((), {})
        return self._scalar_atom(self._with_canonical_parts(term))

    def _function(self, term: Term) -> Polynomial:
        if (simpler := by_conjugates(term, self.assumptions)) != term:
            return self.scalar(simpler)
        if term.data == "abs" and not self.ring.is_real(self.scalar(term.args[0])):
            return self._norm(term.args[0])
        return self._functions.apply(term.data, term.args)

    def _constant(self, term: Term) -> Polynomial:
        if term == build.E:
            return self.powers.exp(constant(1))
        if term == build.PLUS_MINUS:
            return self.signs.new_unit(term)
        positive = term in (build.PI, build.INFINITY)
        return self.signs.mark(self.ring.atom(term), POSITIVE if positive else None)

    def _scalar_atom(self, term: Term, owner: Term | None = None) -> Polynomial:
        """`owner` is the symbol whose traits it has: a positive vector has positive entries."""
        atom, owner = self.ring.atom(term), owner or term
        for trait, sign in _SIGNS.items():
            if self.assumptions.holds(owner, trait):
                self.signs.mark(atom, sign)
        if self.assumptions.holds(owner, Trait.PROBABILITY):
            self.signs.bound(minus(constant(1), atom), strict=True)
        if self.assumptions.holds(owner, Trait.BINARY):
            self.ring.idempotents.add(term.key)
        if self.assumptions.holds(owner, Trait.INTEGER):
            self.powers.integers.add(term.key)
            if self.assumptions.holds(owner, Trait.POSITIVE):
                self.signs.bound(minus(atom, constant(1)), strict=False)
        if term.op is Op.DENSITY:
            self.signs.mark(atom, NONNEGATIVE)
        return atom

    def _reciprocal(self, term: Term) -> Polynomial:
        """Factor by factor where it is written so, which saves expanding and factoring again."""
        if term.op is Op.MULTIPLY and all(arg.shape is None for arg in term.args):
            return self.ring.times(*map(self._reciprocal, term.args))
        if term.op is Op.POWER and term.args[1].number in range(1, 1000):
            return self.ring.power(self._reciprocal(term.args[0]), int(term.args[1].data))
        return self.powers.inverse(self.scalar(term))

    def _power(self, base: Term, exponent: Term) -> Polynomial:
        return self.powers.power(self.scalar(base), self.scalar(exponent))

    def _norm(self, term: Term) -> Polynomial:
        adjoint = build.transpose(conjugated(term, self.assumptions))
        square = self.scalar(build.trace(build.multiply(adjoint, term)))
        if not self.ring.is_real(square):
            root = build.sqrt(self.ring.term(square))
            return self.ring.monomial({self.ring.root(root, 2, square): 1})
        if square:
            self.signs.assume_positive(square, strict=False)
        return self.powers.power(square, constant(Fraction(1, 2)))

    def _entry(self, matrix: Term, *indices: Term) -> Polynomial:
        indices = tuple(map(self._canonical, indices))
        shape, form = build.dimensions(matrix), self.form(matrix)
        grid = self.matrices.entries(form, shape)
        if grid and all(
            index.number in range(1, len(grid) * len(grid[0]) + 1) for index in indices
        ):
            *row, column = (int(index.data) - 1 for index in indices)
            line = grid[row[0] % len(grid)] if row else [value for line in grid for value in line]
            if column < len(line) and all(at < len(grid) for at in row):
                return line[column]
        sizes = [size.number for size in shape if size != build.ONE]
        if all(
            size and size <= LARGEST_EXPLICIT and index.number in range(1, int(size) + 1)
            for index, size in zip(indices, sizes, strict=True)
        ) and not self.assumptions.stated(matrix):
            return self._picked(form, shape, indices)
        parts = []
        for word, coefficient in form.items():
            mirrored = self.words.mirror(word)
            if not word:
                value = self._functions.delta(*map(self.scalar, indices))
            elif len(word) == 1 and word[0].key in self.words.lengths:
                value = constant(1)
            else:
                spellings = [(word, indices)] + ([(mirrored, indices[::-1])] if mirrored else [])
                word, at = min(spellings, key=lambda each: (each[0], [i.key for i in each[1]]))
                whole = self.words.word_term(word)
                value = self._scalar_atom(build.entry(whole, *at), owner=whole)
            parts.append(self.ring.times(coefficient, value))
        return plus(*parts)

    def _picked(self, form: Words, shape: Shape, indices: tuple[Term, ...]) -> Polynomial:
        """Between unit vectors, as the entries are of an array that is written out in part."""
        places = iter(indices)
        row, column = (
            self.words.unit_vector(
                0 if size == build.ONE else int(next(places).data) - 1, int(size.data)
            )
            for size in shape
        )
        return self.words.times(self.words.transpose(row), form, column).get((), {})

    def _matrix(self, term: Term) -> Words:
        args, (rows, columns) = term.args, build.dimensions(term)
        match term.op:
            case Op.IDENTITY:
                return single(())
            case Op.FILLED:
                return self._ones(rows, columns) if term.data else {}
            case Op.ADD:
                return total(map(self.form, args))
            case Op.MULTIPLY:
                return self.words.times(*map(self.form, args))
            case Op.DIVIDE:
                return self.words.scale(self.form(args[0]), self._reciprocal(args[1]))
            case Op.TRANSPOSE:
                return self.words.transpose(self.form(args[0]))
            case Op.POWER if (exponent := as_constant(self.scalar(args[1]))) is not None:
                if (form := self.matrices.power(self.form(args[0]), exponent, rows)) is not None:
                    return form
            case Op.MATRIX if all(arg.shape is None for arg in args):
                width = term.data[1]
                lines = (args[at : at + width] for at in range(0, len(args), width))
                return self.matrices.from_entries([list(map(self.scalar, line)) for line in lines])
            case Op.ENTRYWISE if (simpler := by_conjugates(term, self.assumptions)) != term:
                return self.form(simpler)
            case Op.SUM | Op.INTEGRAL:
                return self._binders.sum_or_integral(term)
            case Op.EXPECTATION:
                return self._chance.expectation(term)
            case Op.COVARIANCE:
                return self.form(covariance_as_means(term))
        return self._matrix_atom(self._with_canonical_parts(term))

    def _matrix_atom(self, term: Term) -> Words:
        rows, columns = build.dimensions(term)
        kind = Structure.GENERAL
        for trait, flag in _KINDS.items():
            if self.assumptions.holds(term, trait) and (
                rows == columns or flag is Structure.ORTHONORMAL
            ):
                kind |= flag
        if term.op is Op.DIAGONAL and rows == columns:
            kind = Structure.DIAGONAL | Structure.SYMMETRIC
        return self.words.letter(term, kind)

    def _ones(self, rows: Term, columns: Term) -> Words:
        def column(size: Term) -> Words:
            if size == build.ONE:
                return single(())
            ones = build.filled(1, (size, build.ONE))
            self.words.lengths[ones.key] = self.scalar(size)
            return self.words.letter(ones)

        return self.words.times(column(rows), self.words.transpose(column(columns)))
