"""Complex conjugates, moved inwards as far as they go."""

from __future__ import annotations

from functools import partial

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.functions import FUNCTIONS
from derive.maths.algebra.shorthand import minus, over, plus, times
from derive.maths.algebra.terms import Op, Term

_IN_EVERY_PART = frozenset(
    {
        *(Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.TRANSPOSE, Op.TRACE, Op.DETERMINANT, Op.MATRIX),
        *(Op.HADAMARD, Op.KRONECKER, Op.DIAGONAL, Op.VECTORISE),
    }
)
_IN_THE_BODY = frozenset({Op.ENTRY, Op.SUM, Op.PRODUCT, Op.INTEGRAL, Op.STACK, Op.EXPECTATION})
_REAL_VALUED = frozenset({"abs", "real_part", "imaginary_part", "argument"})


def conjugate(term: Term) -> Term:
    """As it is written, with nothing worked out."""
    return build.entrywise(partial(build.function, "conjugate"), term)


def conjugated_operand(term: Term) -> Term | None:
    """The z of conj(z), be it a scalar or an array."""
    if term.op is Op.FUNCTION and term.data == "conjugate":
        return term.args[0]
    is_conjugate = term.op is Op.ENTRYWISE and term.args[0] == conjugate(term.args[1])
    return term.args[2] if is_conjugate else None


def conjugated(term: Term, known: Assumptions) -> Term:
    op, args = term.op, term.args
    is_real_valued = op is Op.NORM or (op is Op.FUNCTION and term.data in _REAL_VALUED)
    if is_real_valued or not known.may_be_complex(term):
        return term
    if op is Op.IMAGINARY:
        return build.negate(term)
    if (operand := conjugated_operand(term)) is not None:
        return operand
    if op in _IN_EVERY_PART or (op is Op.FUNCTION and FUNCTIONS[term.data].reflects):
        return build.rebuild(term, [conjugated(arg, known) for arg in args])
    whole_power = op is Op.POWER and args[1].op is Op.NUMBER and args[1].data.denominator == 1
    if (whole_power or op in _IN_THE_BODY) and not known.may_be_complex(build.group(*args[1:])):
        return build.rebuild(term, [conjugated(args[0], known), *args[1:]])
    return conjugate(term)


def by_conjugates(term: Term, known: Assumptions) -> Term:
    """A conjugate, real part or imaginary part with the conjugate moved inwards."""
    if (operand := conjugated_operand(term)) is not None:
        return conjugated(operand, known)
    if term.op is not Op.FUNCTION or term.data not in ("real_part", "imaginary_part"):
        return term
    z, mirrored = term.args[0], conjugated(term.args[0], known)
    if term.data == "real_part":
        return over(plus(z, mirrored), 2)
    return times(build.IMAGINARY, over(minus(mirrored, z), 2))
