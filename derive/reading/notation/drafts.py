"""Drafts: terms whose symbols have no shapes yet, and whose notation may still be open.

Beyond what `Op` describes, a draft may hold the forms made here.
"""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation.spelling import BOLD

DOT, BARS, INNER, DIFFERENTIAL = "dot", "bars", "inner", "differential"
CROSS, BESIDE, SOFTMAX, ADJOINT = "cross", "beside", "softmax", "adjoint"
BY_ENTRY = "by entry"
# Stands among the terms of a sum or the factors of a product until its pattern is found.
ELLIPSIS = build.symbol(r"\dots")


def times(*factors: Term) -> Term:
    """Brackets stay, since `A (xᵀy)` conforms only with them."""
    return Term(Op.MULTIPLY, factors) if len(factors) > 1 else factors[0]


def dotted(*factors: Term) -> Term:
    """A product with `·`, which between two column vectors is their inner product."""
    return Term(Op.MULTIPLY, factors, DOT) if len(factors) > 1 else factors[0]


def inner(left: Term, right: Term) -> Term:
    return Term(Op.TRACE, (left, right), INNER)


def cross(left: Term, right: Term) -> Term:
    return Term(Op.HADAMARD, (left, right), CROSS)


def by_entry(base: Term, exponent: Term) -> Term:
    """The power of each entry, as `A^{\\odot 2}`."""
    return Term(Op.POWER, (base, exponent), BY_ENTRY)


def beside(column: Term, index: Term, *limits: Term) -> Term:
    """The array with a column, or an entry, for each value of the index."""
    return Term(Op.STACK, (column, index, *limits), BESIDE)


def looks_like_an_array(term: Term) -> bool:
    """It has bold letters, and nothing that would make a number of them."""
    reducing = term.has(Op.TRANSPOSE, Op.NORM, Op.DETERMINANT, Op.TRACE, Op.ENTRY, Op.CALL)
    if reducing or term.has(Op.PROBABILITY, Op.DENSITY) or any(p.data == DOT for p in term.walk()):
        return False
    return any(symbol.data.startswith(BOLD) for symbol in term.symbols)


def replaced(term: Term, old: Term, new: Term) -> Term:
    """As `build.substitute`, which would check the shapes that a draft does not have yet."""
    if term == old or not term.args:
        return new if term == old else term
    return Term(term.op, tuple(replaced(part, old, new) for part in term.args), term.data)


def negative(term: Term) -> Term:
    return build.negate(term) if term.op is Op.NUMBER else times(build.MINUS_ONE, term)


def bars(term: Term) -> Term:
    """A determinant, length or absolute value, by the shape of what is inside."""
    return Term(Op.DETERMINANT, (term,), BARS)


def transposed(term: Term, letter: str | None = None) -> Term:
    """With a `letter`, it is that power if the term turns out to be a scalar."""
    return Term(Op.TRANSPOSE, (term,), letter)


def differential(term: Term, variable: Term) -> Term:
    """The factor by which `d term` differs from `d variable`, both of them scalars."""
    return Term(Op.DERIVATIVE, (term, variable), DIFFERENTIAL)


def sized(op: Op, occurrence: int, *sizes: Term) -> Term:
    """An identity, or an array of ones, whose size comes from where it stands."""
    return Term(op, sizes, ("at", occurrence))


def zeros(*sizes: Term) -> Term:
    return Term(Op.FILLED, sizes, 0)


def grid(rows: list[list[Term]]) -> Term:
    if len(rows) == len(rows[0]) == 1 and rows[0][0].op is Op.STACK:
        return rows[0][0]
    return Term(Op.MATRIX, tuple(cell for row in rows for cell in row), (len(rows), len(rows[0])))
