"""The letters of a formula, and the same formula in other letters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from derive.maths.algebra import build
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.reading.notation.spelling import letter_in

# A formula takes each of these whole, as it does a symbol.
_WHOLE = (Op.SYMBOL, Op.CALL, Op.PROBABILITY, Op.ENTRY, Op.DENSITY, Op.DERIVATIVE, Op.COVARIANCE)
_BOUND = "#bound"


def standard(term: Term, depth: int = 0) -> Term:
    """With each bound variable named after its depth."""
    if not term.has(Op.SUM, Op.PRODUCT, Op.INTEGRAL):
        return term
    if term.op not in (Op.SUM, Op.PRODUCT, Op.INTEGRAL) or term.args[1].args:
        return build.rebuild(term, [standard(part, depth) for part in term.args])
    body, variable, *limits = term.args
    bound = build.symbol(f"{_BOUND}{depth}", shape=variable.shape)
    body = standard(build.substitute(body, {variable: bound}), depth + 1)
    return build.rebuild(term, [body, bound, *limits])


def without_limits(term: Term) -> Term:
    if not term.has(Op.SUM, Op.PRODUCT):
        return term
    parts = [without_limits(part) for part in term.args]
    if term.op in (Op.SUM, Op.PRODUCT):
        return build.bind(term.op, *parts[:2])
    return build.rebuild(term, parts)


def bound_in(letter: Term) -> frozenset[str]:
    return frozenset(s.data for s in letter.symbols if s.data.startswith(_BOUND))


def _is_inner_product(term: Term) -> bool:
    arrays = [part for part in term.args if part.shape]
    return term.op is Op.MULTIPLY and not term.shape and len(arrays) == len(term.args) == 2


def _occurrences(term: Term, products: bool) -> Iterator[Term]:
    is_mean = term.op is Op.EXPECTATION and term.args[0].op is Op.SYMBOL
    if term.op in _WHOLE or is_mean or (products and _is_inner_product(term)):
        if not (term.op is Op.SYMBOL and term.data.startswith("#")):
            yield term
        return
    for at, part in enumerate(term.args):
        if not (at == 1 and term.op in BINDERS):
            yield from _occurrences(part, products)


def letters_of(term: Term, products: bool = False) -> tuple[Term, ...]:
    """With `products`, a `wᵀx` is one letter."""
    return tuple(dict.fromkeys(_occurrences(term, products)))


def name_of(letter: Term) -> str:
    """`\\hat{v}` for `\\hat{v}_t`, and `f` for `f(x)`."""
    head = letter.args[0] if letter.op in (Op.CALL, Op.ENTRY) else letter
    return str(head.data).partition("_")[0] if head.op is Op.SYMBOL else ""


def bare_name(letter: Term) -> str:
    return letter_in(name_of(letter))


def indices_of(term: Term) -> frozenset[Term]:
    parts = (part for part in term.walk() if part.op in (Op.SYMBOL, Op.RELATION, Op.ENTRY))
    return frozenset(index for part in parts for index in part.args[part.op is not Op.SYMBOL :])


def renamed(term: Term, letters: Mapping[Term, Term]) -> Term:
    """Sizes follow the letters. Raises `ShapeError` if the new ones do not fit together."""
    sizes: dict[Term, Term] = {}
    for old, new in letters.items():
        for size, other in zip(old.shape or (), new.shape or (), strict=False):
            sizes.setdefault(size, other)

    def visit(part: Term) -> Term:
        if part in letters:
            return letters[part]
        if part.op in _WHOLE and not part.symbols & set(letters):
            return part
        args = [visit(arg) for arg in part.args]
        if part.op in BINDERS:
            shape = args[2].shape if part.op is Op.ENTRYWISE else args[0].shape
            return Term(part.op, tuple(args), part.data, shape)
        shape = part.shape and build.shaped(*(sizes.get(size, size) for size in part.shape))
        return build.rebuild(Term(part.op, part.args, part.data, shape), args)

    return visit(term)


def tokens_of(term: Term) -> Counter[object]:
    """What a reader sees in it, wherever it stands: letters, numbers and named operations."""
    if term.op in _WHOLE or not term.args:
        value = term.number
        if value is not None:
            return Counter(n for n in (abs(value.numerator), value.denominator) if n != 1)
        return Counter([term if term.op is not Op.IDENTITY else term.op])
    if term.op is Op.POWER and term.args[1] == build.HALF:
        return tokens_of(term.args[0]) + Counter([2])
    plain = term.op in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.TRANSPOSE)
    found: Counter[object] = Counter([] if plain else [(term.op, term.data)])
    found.update([1] * (term.op is Op.ADD and build.ONE in term.args))
    for at, part in enumerate(term.args):
        if not (at == 1 and term.op in BINDERS):
            found += tokens_of(part)
    return found
