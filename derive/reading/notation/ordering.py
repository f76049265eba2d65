"""Rewrite a draft so that the algebra of numbers says nothing false of its unknown objects.

Sums are multiplied out, and each ordered product becomes one unknown function of its factors. Only
numbers and the usual coefficients move out of it. Any other operation on an object, such as an
inverse or a derivative, becomes an unknown function too.
"""

from __future__ import annotations

from itertools import product
from math import prod

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions, drafts, objects
from derive.reading.notation.objects import ORDERED, is_ordered, unmodelled_in
from derive.reading.notation.spelling import BOLD, letter_in

Factors = tuple[Term, ...]

_MOST_TERMS = 64
_HIGHEST_POWER = 4
_ARITHMETIC = (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.FUNCTION)
_LEAVES = (Op.NUMBER, Op.CONSTANT, Op.IMAGINARY, Op.SYMBOL)
_CONTAINERS = (Op.CALL, Op.TUPLE, Op.RELATION, Op.CASES, Op.MATRIX)
_BRA, _KET = ORDERED + r"\langle", r"\rangle}"
_TRANSPOSE = build.symbol(ORDERED + "transpose}")


def in_order(draft: Term, prefixes: frozenset[str]) -> Term:
    """`prefixes` are undefined macros that may act on what is beside them in any way."""
    return objects.particular(_Orderer(prefixes).term(draft))


class _Orderer:
    def __init__(self, prefixes: frozenset[str]) -> None:
        self.prefixes = prefixes
        self.known: dict[Term, Term] = {}

    def term(self, draft: Term) -> Term:
        if draft not in self.known:
            if is_ordered(draft):
                self.known[draft] = build.add(*map(_joined, self._expanded(draft)))
            else:
                self.known[draft] = self._whole(draft)
        return self.known[draft]

    def _whole(self, draft: Term) -> Term:
        """An operation that is not multiplied out."""
        if draft.op in _LEAVES or not unmodelled_in(draft):
            return draft
        args, ordered = tuple(map(self.term, draft.args)), is_ordered(draft)
        counted = draft.op is Op.SUM and draft.args[1] in draft.args[0].symbols
        if counted or draft.op in _CONTAINERS or (draft.op in _ARITHMETIC and not ordered):
            return Term(draft.op, args, draft.data)
        name = " ".join(str(part) for part in (draft.op.name.lower(), draft.data) if part)
        return objects.applied(name, *args, mark=ORDERED if ordered else objects.NUMBER)

    def _expanded(self, draft: Term) -> list[Factors]:
        op, args = draft.op, draft.args
        if _is_coefficient(draft):
            return [(self._whole(draft),)]
        if op is Op.ADD:
            return [factors for term in args for factors in self._expanded(term)]
        if op is Op.MULTIPLY:
            found = self._product(draft)
        elif op is Op.DIVIDE and _is_coefficient(args[1]):
            found = self._multiplied([build.divide(build.ONE, args[1]), args[0]])
        elif op is Op.POWER and args[1].number in range(2, _HIGHEST_POWER + 1):
            found = self._multiplied([args[0]] * int(args[1].data))
        elif op is Op.TRANSPOSE and not draft.data and is_ordered(draft):
            found = [tuple(map(_transposed, each[::-1])) for each in self._expanded(args[0])]
        elif op is Op.CALL and args[0] == objects.ADJOINT:
            found = [tuple(map(_adjoint, each[::-1])) for each in self._expanded(args[1])]
        elif op is Op.CALL and args[0] == objects.COMMUTATOR and all(map(is_ordered, args[1:])):
            a, b = args[1:]
            found = self._expanded(
                build.add(drafts.times(a, b), drafts.times(build.MINUS_ONE, b, a))
            )
        else:
            found = None
        return found or [(self._whole(draft),)]

    def _product(self, draft: Term) -> list[Factors] | None:
        args = draft.args
        if any(map(self._may_act, args)):
            lead = args[:1] if args[0].op is Op.NUMBER else ()
            rest = args[len(lead) :]
            if len(rest) > 1:
                return [(*lead, self._whole(Term(Op.MULTIPLY, rest, draft.data)))]
        if draft.data == drafts.DOT and sum(not _is_coefficient(each) for each in args) > 1:
            return None  # it may be an inner product, which does not associate
        return self._multiplied(list(args))

    def _may_act(self, factor: Term) -> bool:
        while factor.op in (Op.POWER, Op.TRANSPOSE, Op.CALL):
            factor = factor.args[0]
        return factor.op is Op.SYMBOL and any(name in factor.data for name in self.prefixes)

    def _multiplied(self, factors: list[Term]) -> list[Factors] | None:
        last = max((at for at, each in enumerate(factors) if not _is_coefficient(each)), default=0)
        sums = [
            [_closed(each) if at < last else each for each in self._expanded(factor)]
            for at, factor in enumerate(factors)
        ]
        if prod(map(len, sums)) > _MOST_TERMS:
            return None
        return [sum(choice, ()) for choice in product(*sums)]


def _closed(factors: Factors) -> Factors:
    """In `(\\hat{p} f) g` the operator has acted, and does not reach g."""
    moving = [each for each in factors if not _is_coefficient(each)]
    has_acted = any(map(is_ordered, moving)) and not is_ordered(moving[-1])
    return (_joined(factors),) if has_acted else factors


def _is_coefficient(term: Term) -> bool:
    if term.op is Op.SYMBOL:
        plain = not term.data.startswith(BOLD) and ORDERED not in term.data
        return plain and letter_in(term.data) in conventions.COMMUTING_LETTERS
    if term.op is Op.CALL:
        return term.args[0].data == objects.NUMBER + "braket}"
    return term.op in (*_LEAVES, *_ARITHMETIC) and all(map(_is_coefficient, term.args))


def _joined(factors: Factors) -> Term:
    if not any(map(is_ordered, factors)):
        return drafts.times(*factors)
    numbers = [each for each in factors if _is_coefficient(each)]
    word: list[Term] = []
    for factor in (each for each in factors if not _is_coefficient(each)):
        word.append(factor)
        bras = [at for at, each in enumerate(word) if _name(each).startswith(_BRA)]
        if bras and _name(factor).endswith(_KET):
            numbers.append(objects.applied("braket", *word[bras[-1] :]))
            del word[bras[-1] :]
    if len(word) > 1:  # one name for all would give all of them one shape
        word = [objects.applied(" ".join(map(_name, word)), *word, mark=ORDERED + r"\,")]
    return drafts.times(*numbers, *word)


def _name(term: Term) -> str:
    head = term.args[0] if term.op is Op.CALL else term
    return head.data if head.op is Op.SYMBOL else ""


def _transposed(factor: Term) -> Term:
    if factor.op is Op.TRANSPOSE:
        return factor.args[0]
    if _name(factor) == _TRANSPOSE.data:
        return factor.args[1]
    if _is_coefficient(factor):
        return factor
    return build.call(_TRANSPOSE, factor) if is_ordered(factor) else drafts.transposed(factor)


def _adjoint(factor: Term) -> Term:
    name = _name(factor)
    if name == objects.ADJOINT.data:
        return factor.args[1]
    if not factor.symbols:
        return drafts.replaced(factor, build.IMAGINARY, drafts.negative(build.IMAGINARY))
    if name.startswith(_BRA):
        turned = f"{ORDERED}|{name[len(_BRA) : -2].strip()}{_KET}"
    elif name.startswith(ORDERED + "|") and name.endswith(_KET):
        label = name[len(ORDERED) + 1 : -len(_KET)]
        turned = f"{_BRA}{' ' * label[0].isalpha()}{label}|}}"
    else:
        return build.call(objects.ADJOINT, factor)
    return drafts.replaced(factor, build.symbol(name), build.symbol(turned))
