"""Putting a name in the place of its value, or one side of an equation for the other."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice, permutations

import sympy

from derive.deriving.derivation.expanding import summed
from derive.deriving.derivation.factoring import positive_first
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.shorthand import is_zero
from derive.maths.algebra.terms import BINDERS, Op, Term

_DECORATED = re.compile(
    r"\\(?:hat|widehat|tilde)\{(.+)\}(?:_\{.+\})?|(.+)\^\{?(?:\*|\\star|\\ast)\}?"
)
_MOST_INSTANCES = 24
_SEALED = (Op.SYMBOL, Op.PROBABILITY, Op.DERIVATIVE)


def abbreviated(
    term: Term, name: Term, value: Term, setting: Premises, general: Collection[Term] = ()
) -> Term:
    """With the name for the value, its negative and their exponentials, and for the value as a
    part of a longer product or sum. The `general` letters stand for any index.
    """
    return _Replacer(value, name, Workspace(setting), general, exponentials=True).visit(term)


def replaced(
    term: Term, old: Term, new: Term, setting: Premises, general: Collection[Term], anywhere: bool
) -> Term:
    return _Replacer(old, new, Workspace(setting), general, anywhere=anywhere).visit(term)


def instances(pattern: Term, term: Term, general: Collection[Term]) -> Iterator[dict[Term, Term]]:
    """The ways to read the pattern's general letters as indices that are free in the term."""
    letters = sorted(pattern.symbols.intersection(general), key=hash)
    indices = {index for symbol in term.symbols for index in symbol.args}
    indices |= {part.args[-1] for part in term.walk() if part.op is Op.ENTRY}
    found = sorted((i for i in indices if i.symbols <= term.symbols), key=hash)
    yield {}
    for choice in islice(permutations(found, len(letters)), _MOST_INSTANCES):
        if list(choice) != letters:
            yield dict(zip(letters, choice, strict=True))


def _families(term: Term) -> set[object]:
    indices = {index for symbol in term.symbols for index in symbol.args}
    return {symbol.data for symbol in term.symbols - indices}


@dataclass(frozen=True)
class _Replacer:
    old: Term
    new: Term
    space: Workspace
    general: Collection[Term]
    exponentials: bool = False
    anywhere: bool = False

    def visit(self, part: Term) -> Term:
        if self.old.op is Op.NUMBER or not (
            self.anywhere or _families(self.old) <= _families(part)
        ):
            return part
        for choice in (
            instances(self.old, part, self.general)
            if _families(self.old) <= _families(part)
            else ()
        ):
            old, new = (build.substitute(side, choice) for side in (self.old, self.new))
            if (whole := self._whole(part, old, new)) is not None:
                return whole
            if (shorter := self._within(part, old, new)) is not None:
                return self._below(shorter)
        return self._below(part)

    def _below(self, part: Term) -> Term:
        pinned = part.op in BINDERS and part.args[1] in self.old.symbols.difference(self.general)
        if part.op in _SEALED or (pinned and not self.anywhere):
            return part
        head = part.args[: part.op is Op.CALL]
        args = [*head, *map(self.visit, part.args[len(head) :])]
        if args == list(part.args):
            return part
        result, space = build.rebuild(part, args), self.space
        numbers = any(
            new != old and not new.symbols for new, old in zip(args, part.args, strict=True)
        )
        if not numbers and not (part.op is Op.MULTIPLY and args[0].op is Op.DIVIDE):
            return result
        if part.op is Op.SUM:
            return space.term(summed(space, space.product(args[0]), part), part.shape)
        tidy = part.op in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER)
        return (
            space.sum(positive_first(space, space.summands(result)), part.shape) if tidy else result
        )

    def _whole(self, part: Term, old: Term, new: Term) -> Term | None:
        new = build.filled(0, old.shape) if is_zero(new) else new
        if part == old:
            return new
        if not part.args or old.op is Op.SYMBOL or part.op in (Op.TUPLE, Op.RELATION, Op.SYMBOL):
            return None
        pairs = [(old, new), (build.negate(old), build.negate(new))]
        if old.shape:
            pairs.append((build.transpose(old), build.transpose(new)))
        if old.shape and not part.shape:
            for v in sorted(part.symbols - old.symbols, key=hash):
                if v.shape == (old.shape[0], build.ONE) and old.shape[0] == old.shape[1]:
                    pairs.append((_form(old, v), _form(new, v)))
        elif self.exponentials and not old.shape:
            pairs += [(build.function("exp", a), build.function("exp", b)) for a, b in pairs]
        return next((b for a, b in pairs if self.space.setting.equal(part, a)), None)

    def _within(self, part: Term, old: Term, new: Term) -> Term | None:
        space = self.space
        if part.op is old.op is Op.ADD and part.shape == old.shape:
            terms, wanted = space.summands(part), space.summands(old)
            alike = (term for term in terms if space.word(term) == space.word(wanted[0]))
            for ratio in (scalar_part(term) / scalar_part(wanted[0]) for term in alike):
                if all(ratio * each in terms for each in wanted):
                    terms[terms.index(ratio * wanted[0])] = ratio * space.product(new)
                    gone = [0, *(ratio * each for each in wanted[1:])]
                    return space.sum((term for term in terms if term not in gone), part.shape)
        if part.op not in (Op.MULTIPLY, Op.DIVIDE) or old.op not in (Op.MULTIPLY, Op.DIVIDE):
            return None
        product, factor = space.product(part), space.product(old)
        if old.shape is None:
            times = 0
            while not factor.is_number and _divides(factor, product):
                product, times = product / factor, times + 1
            value = space.product(new) ** times * product
            return space.term(value, part.shape) if times else None
        return self._in_word(part, factor, new)

    def _in_word(self, part: Term, factor: Expr, new: Term) -> Term | None:
        space = self.space
        word, value = space.word(factor), space.product(new) / scalar_part(factor)
        arrays = tuple(arg for arg in part.args if arg.shape)
        scalars = space.chained(arg for arg in part.args if not arg.shape)
        if part.op is Op.DIVIDE or len(word) < 2:
            return None
        for run, put in ((word, value), (space.setting.mirrored(word), space.transposed(value))):
            for start in range(len(arrays)):
                if arrays[start : start + len(run)] == run:
                    before, after = arrays[:start], arrays[start + len(run) :]
                    whole = scalars * space.chained(before) * put * space.chained(after)
                    return space.term(space.contracted(whole), part.shape)
        return None


def _form(matrix: Term, vector: Term) -> Term:
    """vᵀMv, with the vector inside any sum, as it stands in Σ (vᵀx)²."""
    arrays = [part for part in matrix.args if part.shape]
    if matrix.op in (Op.SUM, Op.EXPECTATION, Op.MULTIPLY, Op.DIVIDE) and len(arrays) == 1:
        parts = tuple(_form(part, vector) if part.shape else part for part in matrix.args)
        return Term(matrix.op, parts, matrix.data)
    return build.multiply(build.transpose(vector), matrix, vector)


def _divides(factor: Expr, product: Expr) -> bool:
    powers = sympy.Mul(*product.args_cnc()[0]).as_powers_dict()
    wanted = factor.as_coeff_Mul()[1].as_powers_dict()
    return all(powers.get(base, 0) / exponent >= 1 for base, exponent in wanted.items())


def is_answer_for(name: Term, unknown: Term) -> bool:
    """Whether it is the unknown with a hat, a tilde or a star."""
    found = _DECORATED.fullmatch(str(name.data)) if name.op is Op.SYMBOL else None
    return found is not None and unknown.data in found.groups() and name.args == unknown.args
