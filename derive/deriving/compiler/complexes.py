"""Generated code is real, so a complex number is compiled as its two parts."""

from __future__ import annotations

from derive.deriving.compiler.errors import CompileError
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term

_PARTS = "real_part", "imaginary_part"
_REAL_VALUED = (*_PARTS, "abs", "argument")


def _joined(real: Term, imaginary: Term) -> Term:
    return build.add(real, build.multiply(build.IMAGINARY, imaginary))


def is_complex(term: Term) -> bool:
    if not term.has(Op.IMAGINARY) or (term.op is Op.FUNCTION and term.data in _REAL_VALUED):
        return False
    return term.op is Op.IMAGINARY or any(map(is_complex, term.args))


def parts_of(term: Term) -> list[Term]:
    return [build.function(name, term) for name in _PARTS]


def in_real_symbols(term: Term, known: Assumptions) -> Term:
    """A complex z is `z_re + i z_im`, and a complex sum is two real ones."""
    if not known.may_be_complex(term):
        return term
    if term.shape or term.op is Op.PRODUCT:
        raise CompileError(f"{plain(term)} is complex, and only scalars and their sums may be")
    if term.op is Op.SYMBOL:
        if not known.holds(term, Trait.COMPLEX):
            return term
        return _joined(*(build.symbol(f"{term.data}_{end}", *term.args) for end in ("re", "im")))
    term = build.rebuild(term, [in_real_symbols(part, known) for part in term.args])
    if term.op is Op.SUM and is_complex(term):
        return _joined(
            *(build.bind(Op.SUM, each, *term.args[1:]) for each in parts_of(term.args[0]))
        )
    return term
