"""A term as the code generator takes it: a SymPy expression, and facts about its matrices."""

from __future__ import annotations

from contextlib import suppress

import sympy

from codegen.expressions import (
    Blocks,
    Cases,
    Entrywise,
    Expression,
    IndexedMatrix,
    Kronecker,
    MatrixSum,
    RealRoot,
    Reshaped,
    Softmax,
)
from codegen.facts import Facts
from codegen.request import Domain
from derive.deriving.compiler.complexes import is_complex
from derive.deriving.compiler.errors import CompileError
from derive.deriving.compiler.families import Families
from derive.deriving.compiler.names import spelled
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.bridge import to_sympy
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation.drafts import SOFTMAX
from derive.reading.symbols.arrays import function_of

_UNCOMPUTABLE = {
    Op.CALL: "{} is not defined",
    Op.INTEGRAL: "no closed form was found for {}",
    Op.LIMIT: "no closed form was found for {}",
    Op.EXPECTATION: "no closed form was found for {}",
    Op.COVARIANCE: "no closed form was found for {}",
    Op.DERIVATIVE: "the derivative {} could not be taken",
    Op.OPTIMUM: "{} needs an optimiser",
}
_MOST_BITS = 100_000


def _bits(term: Term) -> int:
    """A bound on the length of the numbers that SymPy will work out exactly."""
    if term.op is Op.NUMBER:
        return (abs(term.data.numerator * term.data.denominator) or 1).bit_length()
    bits = [_bits(arg) for arg in term.args]
    if term.op is Op.POWER or term.data in ("gamma", "factorial", "beta"):
        count = term.args[-1]
        if not count.symbols:
            times = 2 ** min(bits[-1], 64) if count.number is None else int(abs(count.data)) + 1
            return sum(bits) + (
                0 if term.args[0].op is Op.ADD and term.symbols else bits[0] * times
            )
    return sum(bits)


def _squared_size(number: Expression) -> Expression:
    return sum(part**2 for part in number.as_real_imag())


class Translation:
    """The bridge does the algebra. Names and sums are hidden from it behind stand-ins, because it
    has no vectors with an index, and spells names for reading rather than for calling."""

    def __init__(self, whole: Term, assumptions: Assumptions) -> None:
        for part in whole.walk():
            if part.op in _UNCOMPUTABLE:
                raise CompileError(_UNCOMPUTABLE[part.op].format(plain(part)))
        if _bits(whole) > _MOST_BITS:
            raise CompileError("a number in it is far outside the range of floating point")
        self._assumptions = assumptions
        self.families = Families(whole)
        self._plain_names = {spelled(symbol) for symbol in whole.symbols if not symbol.args}
        self._names: dict[Term, str] = {}
        self._matrices: dict[str, Term] = {}
        # For each argument, one symbol that it stands for, and those of its indices that are axes.
        self.symbols: dict[str, tuple[Term, list[Term]]] = {}

    def facts(self, points: frozenset[str]) -> Facts:
        def having(trait: Trait) -> frozenset[str]:
            known = self._matrices.items()
            return frozenset(name for name, own in known if self._assumptions.holds(own, trait))

        return Facts(having(Trait.POSITIVE_DEFINITE), having(Trait.SYMMETRIC), points)

    def domain(self, expected: Assumptions) -> Domain:
        """What is known of the symbols that have been translated."""
        traits = {
            name: frozenset(t.name.lower() for t in Trait if expected.holds(symbol, t))
            | ({"probability"} if symbol.op is Op.PROBABILITY else set())
            for name, (symbol, _) in self.symbols.items()
        }
        conditions = []
        for relation in expected.inequalities:
            with suppress(ValueError):
                conditions.append(self._condition(relation))
        return Domain(traits, tuple(conditions))

    def _condition(self, relation: Term) -> Expression:
        """Raises unless it is about the arguments alone. One about x_i is about each entry of x."""

        def argument(part: Term) -> Term:
            if part.op is not Op.SYMBOL:
                return build.rebuild(part, [argument(arg) for arg in part.args])
            for name, (own, axes) in self.symbols.items():
                is_member = axes and (own.data, len(own.args)) == (part.data, len(part.args))
                if own == part or (is_member and all(index.symbols for index in part.args)):
                    return build.symbol(name)
            raise ValueError(plain(part))

        relation = argument(relation)
        if relation.data == "∈" and relation.args[1].op is Op.TUPLE:
            member, choices = (to_sympy(each, Assumptions()) for each in relation.args)
            return sympy.Or(*(sympy.Eq(member, choice, evaluate=False) for choice in choices))
        return to_sympy(relation, Assumptions())

    def expression(self, term: Term, bound: frozenset[Term] = frozenset()) -> Expression:
        meanings: dict[Expression, Expression] = {}

        def hidden(part: Term) -> Term:
            meaning = self._meaning(part, bound)
            if meaning is None:
                return build.rebuild(part, [hidden(arg) for arg in part.args])
            stand_in = build.symbol(f"#{part.key:x}", shape=part.shape)
            meanings[to_sympy(stand_in, self._assumptions)] = meaning
            return stand_in

        outline = hidden(term)
        for size in {size for part in term.walk() for size in part.shape or ()}:
            for symbol in size.symbols:
                meanings[to_sympy(symbol, self._assumptions)] = self._symbol(symbol, bound)
        written = to_sympy(outline, self._assumptions)
        if outline.has(Op.IMAGINARY):
            written = written.replace(sympy.Abs, lambda z: sympy.sqrt(_squared_size(z)))
            written = written.replace(sympy.re, lambda z: z.as_real_imag()[0])
            written = written.replace(sympy.im, lambda z: z.as_real_imag()[1])
        return written.xreplace(meanings)

    def _meaning(self, part: Term, bound: frozenset[Term]) -> Expression | None:
        """Of a part that the bridge is not to see."""
        if part.op in (Op.SYMBOL, Op.PROBABILITY):
            return self._symbol(part, bound)
        if part.op in (Op.SUM, Op.PRODUCT):
            return self._sum(part, bound)
        if part.op is Op.ENTRYWISE:
            body, entry, array = (self.expression(each, bound) for each in part.args)
            return Entrywise(sympy.Lambda(entry, body), array)
        if part.op in (Op.KRONECKER, Op.VECTORISE, Op.MATRIX) and part.shape:
            return self._assembled(part, bound)
        if part.op is Op.CASES and not part.shape:
            args = [self.expression(each, bound) for each in part.args]
            return Cases(*zip(args[::2], [*args[1::2], True], strict=False))
        if part.op is Op.POWER and not part.shape:
            return self._odd_root(part, bound)
        weights = part.args[0] if part.op is Op.DIVIDE else part
        if weights.op is Op.ENTRYWISE and weights.shape and build.ONE in weights.shape:
            scores = weights.args[2]
            is_softmax = part == function_of(SOFTMAX, [scores])
            return Softmax(self.expression(scores, bound)) if is_softmax else None
        return None

    def _assembled(self, term: Term, bound: frozenset[Term]) -> Expression | None:
        if term.op is Op.MATRIX and not any(part.shape for part in term.args):
            return None
        parts = [self.expression(part, bound) for part in term.args]
        if term.op is Op.KRONECKER:
            return Kronecker(*parts)
        if term.op is Op.VECTORISE:
            return Reshaped(parts[0].T, parts[0].rows * parts[0].cols, sympy.S.One)
        width = term.data[1]
        return Blocks(*(sympy.Tuple(*parts[at : at + width]) for at in range(0, len(parts), width)))

    def _odd_root(self, term: Term, bound: frozenset[Term]) -> Expression | None:
        """The cube root of −8 is −2, where SymPy's is complex. A decimal power is no root."""
        base, power = term.args
        is_decimal = power.number is not None and 10**20 % power.data.denominator == 0
        if is_decimal or is_complex(base):
            return None
        above, below = sympy.fraction(self.expression(power, bound))
        is_root = below.is_odd if below.is_Integer else below.is_Symbol and abs(above) == 1
        if below == 1 or not is_root or not above.is_Integer:
            return None
        inside = self.expression(base, bound)
        return None if inside.is_nonnegative else RealRoot(inside, below) ** above

    def _sum(self, term: Term, bound: frozenset[Term]) -> Expression:
        body, counter, *limits = term.args
        if len(limits) == 1 or (term.op is Op.PRODUCT and term.shape):
            raise CompileError(f"{plain(term)} must run over a range, and multiply only scalars")
        ends = self.families.limits(term)
        kind = sympy.Product if term.op is Op.PRODUCT else MatrixSum if term.shape else sympy.Sum
        counted = sympy.Tuple(*(self.expression(part, bound) for part in (counter, *ends)))
        return kind(self.expression(body, bound | {counter}), counted)

    def _symbol(self, term: Term, bound: frozenset[Term]) -> Expression:
        """Under a sum over i, x_i is the array `x`, or `x_i` if there is a plain x too."""
        name, indices = spelled(term), self.families.axes(term, bound)
        if term.op is Op.PROBABILITY:
            indices = sorted(term.symbols & bound, key=spelled)
            if any(event in bound for part in term.args for event in part.args):
                raise CompileError(f"{plain(term)} is not defined")
        identity = term
        if indices and term.op is Op.SYMBOL:
            rest = build.symbol(term.data, *(arg for arg in term.args if arg not in indices))
            identity = build.group(rest, build.number(len(indices)))
            name = name if spelled(rest) in self._plain_names else spelled(rest)
        name = self._unique(identity, name)
        if term not in bound:
            self.symbols.setdefault(name, (term, indices))
        places = [self.expression(index, bound) for index in indices]
        if term.shape is None:
            traits = self._traits(term)
            return (
                sympy.IndexedBase(name, **traits)[places]
                if places
                else sympy.Symbol(name, **traits)
            )
        self._matrices[name] = term
        shape = [self.expression(size, bound) for size in term.shape]
        return IndexedMatrix(name, places, *shape) if places else sympy.MatrixSymbol(name, *shape)

    def _traits(self, term: Term) -> dict[str, bool]:
        if term in self.families.counters:
            return {"integer": True}
        return dict(to_sympy(term, self._assumptions).assumptions0)

    def _unique(self, identity: Term, name: str) -> str:
        if identity not in self._names:
            while name in self._names.values():
                name += "_"
            self._names[identity] = name
        return self._names[identity]
