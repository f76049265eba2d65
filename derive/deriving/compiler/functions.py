"""Standard functions and indices that the checker leaves unknown, and code can compute."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from fractions import Fraction
from functools import partial

from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import apply, minus, times
from derive.maths.algebra.terms import Op, Term

_NORM = re.compile(r"\\\|\\cdot\\\|_\{(\d+)\}")
_LABELLED = re.compile(r"(.+?)_\{(.*_\\circ.*)\}")
_SUBSCRIPT = re.compile(r"(?:(\\?[A-Za-z]+) ?_)?\\circ,? ?")


def _normal_quantile(p: Term) -> Term:
    return times(build.sqrt(build.TWO), apply("erfinv", minus(times(2, p), 1)))


# By how each is printed: the words that the page must have, what it is called, and its formula.
_STANDARD: dict[str, tuple[str, str, Callable[[Term], Term]]] = {
    "Φ⁻¹": ("", "the standard normal quantile function", _normal_quantile),
    "ψ": ("gamma|dirichlet|wishart", "the digamma function", partial(apply, "digamma")),
    "ψ₁": ("gamma|dirichlet|wishart", "the trigamma function", partial(apply, "trigamma")),
}


def with_standard_functions(term: Term, prose: str, guesses: list[str]) -> Term:
    """For a term whose defined functions are written out. Each reading is added to `guesses`."""
    if not term.has(Op.CALL):
        return term
    term = build.rebuild(term, [with_standard_functions(arg, prose, guesses) for arg in term.args])
    if term.op is not Op.CALL or len(term.args) != 2 or term.shape:
        return term
    head, argument = term.args
    if (norm := _NORM.fullmatch(head.data)) and build.ONE in build.dimensions(argument):
        return _norm(argument, int(norm[1])) if int(norm[1]) else term
    name = "Φ⁻¹" if head.data == r"\Phi^{-1}" else plain(head)
    if name not in _STANDARD or argument.shape or not re.search(_STANDARD[name][0], prose, re.I):
        return term
    guesses.append(f"{name} is {_STANDARD[name][1]}")
    return _STANDARD[name][2](argument)


def _norm(vector: Term, order: int) -> Term:
    column = vector if build.dimensions(vector)[1] == build.ONE else build.transpose(vector)
    sizes = build.entrywise(lambda x: _raised(apply("abs", x), Fraction(order)), column)
    total = build.multiply(build.transpose(build.filled(1, column.shape)), sizes)
    return _raised(total, Fraction(1, order))


def _raised(base: Term, power: Fraction) -> Term:
    return base if power == 1 else build.power(base, build.number(power))


def with_labels(term: Term, symbols: Collection[Term]) -> Term:
    """`w_{y_i}` is read as one name with the index i. If the page's `symbols` have a family w, it
    is the member of that which y_i picks."""
    found = _LABELLED.fullmatch(term.data) if term.op is Op.SYMBOL else None
    if found is None:
        return build.rebuild(term, [with_labels(arg, symbols) for arg in term.args])
    letters = _SUBSCRIPT.findall(found[2])
    if _SUBSCRIPT.sub("", found[2]).strip() or len(letters) != len(term.args):
        return term
    pairs = zip(letters, term.args, strict=True)
    indices = [build.symbol(letter, index) if letter else index for letter, index in pairs]
    wanted = found[1], len(indices), term.shape
    if any((own.data, len(own.args), own.shape) == wanted for own in symbols):
        return build.symbol(found[1], *indices, shape=term.shape)
    return term
