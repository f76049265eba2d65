"""The equations that a page has stated, and the rules that follow from each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from derive.algebra import build
from derive.algebra.assumptions import Assumptions, Trait
from derive.algebra.budget import Budget, OverBudget
from derive.algebra.normal import Normalizer, Undefined
from derive.algebra.terms import Op, Term
from derive.claims import Chain, Link
from derive.decide.rules import Rule, occurs
from derive.source import Span

AVERAGES = (Op.SUM, Op.INTEGRAL, Op.EXPECTATION, Op.COVARIANCE)
_NAMES = frozenset({Op.SYMBOL, Op.CALL, Op.PROBABILITY, Op.ENTRY, Op.DENSITY})
_QUANTITIES = frozenset({*AVERAGES, Op.DERIVATIVE, Op.AT, Op.LIMIT, Op.PRODUCT, Op.OPTIMUM})
WORK_TO_SOLVE = 5_000


def is_name(term: Term) -> bool:
    """Whether `term = ...` can be a definition: `a`, `f(x)`, `σ²`, `Σ⁻¹`, `ln p(x)`."""
    if term.op is Op.POWER and term.args[1].number in (2, -1):
        return term.args[0].op in _NAMES
    if term.op is Op.FUNCTION and term.data == "log":
        return term.args[0].op in (Op.PROBABILITY, Op.CALL)
    return term.op in _NAMES


def can_define(left: Term | None, right: Term | None) -> bool:
    """`x = rx(1 − x)` has a name on the left, but is an equation to solve."""
    if left is None or not is_name(left):
        return False
    return not (right and occurs(left.args[0] if left.op is Op.POWER else left, right))


def is_quantity(term: Term) -> bool:
    """A name, or one operation whose value an equation may state, such as `E[X]`."""
    return is_name(term) or term.op in _QUANTITIES


def is_antiderivative(term: Term) -> bool:
    """It is known only up to a constant, so it cannot define the symbol that it is equated to."""
    return term.has(Op.INTEGRAL) and any(
        part.op is Op.INTEGRAL and len(part.args) == 2 for part in term.walk()
    )


@dataclass(frozen=True, eq=False)
class Fact:
    """`left = right`, stated at `span`.

    `inherits` is a wrong row that it rests on, and `sound` says that it rests on no unchecked one.
    `uses` are the facts that it was worked out from. `backwards` is `b = a` for a written `a = b`.
    """

    left: Term
    right: Term
    span: Span
    assumptions: Assumptions
    indices: frozenset[Term] = frozenset()
    link: Link | None = None
    chain: Chain | None = None
    inherits: Span | None = None
    sound: bool = True
    uses: frozenset[Fact] = frozenset()
    always_true: bool = False
    backwards: bool = False
    defines: bool = False

    @property
    def is_special_case(self) -> bool:
        """Like `μ = 0` or `σ₁ = σ`: it explains why a symbol vanishes, but hides no slip."""
        return self.left.op is Op.SYMBOL and (not self.right.symbols or self.right.op is Op.SYMBOL)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """From left to right, as written."""
        left, right = self.left, self.right
        if left.shape != right.shape and right != build.ZERO:
            right = build.transpose(right)
        if (left.shape != right.shape and right != build.ZERO) or not left.symbols:
            return ()
        if left.op is Op.FUNCTION and is_name(left):
            left, right = left.args[0], build.function("exp", right)
        elif left.op is Op.POWER and is_name(left) and self._can_take_root(left):
            left, right = left.args[0], build.power(right, build.number(1 / left.args[1].data))
        return () if occurs(left, right) else (Rule(left, right, self._variables(left, right)),)

    def _can_take_root(self, power: Term) -> bool:
        base, exponent = power.args[0], power.args[1].data
        trait = Trait.POSITIVE_DEFINITE if base.shape else Trait.NONNEGATIVE
        return exponent == -1 or (exponent != 0 and self.assumptions.holds(base, trait))

    def _variables(self, pattern: Term, result: Term) -> frozenset[Term]:
        """Indices, and a function's arguments if its formula uses them: `h(X) = 1` is about X."""
        subscripts = {
            index
            for part in pattern.walk()
            if part.op in (Op.SYMBOL, Op.ENTRY)
            for index in part.args[part.op is Op.ENTRY :]
        }
        arguments: set[Term] = set()
        if pattern.op is Op.CALL:
            for argument in pattern.args[1:]:
                arguments.add(argument.args[0] if argument.op is Op.POWER else argument)
        elif pattern.op is Op.PROBABILITY:
            events = [event for event in pattern.args[0].args if event.op is Op.RELATION]
            arguments.update(event.args[-1] for event in events)
        plain = {symbol for symbol in arguments & result.symbols if not symbol.args}
        return frozenset(
            {i for i in subscripts if i in self.indices or i in result.symbols} | plain
        )

    @cached_property
    def solved_rules(self) -> tuple[Rule, ...]:
        """The equation solved for each part that occurs in it linearly, in normal form."""
        if is_name(self.left) and self.rules and not self.right.has(*AVERAGES):
            return ()
        try:
            normalizer = Normalizer(self.assumptions, Budget(WORK_TO_SOLVE))
            whole = normalizer.simplify(build.subtract(self.left, self.right))
            return tuple(
                Rule(part, value, self._variables(part, value))
                for part, value in _solutions(whole, normalizer)
                if part.op is not Op.SYMBOL
                or not is_antiderivative(build.group(self.left, self.right))
            )
        except (OverBudget, Undefined, build.ShapeError):
            return ()


def _solutions(whole: Term, normalizer: Normalizer) -> Iterator[tuple[Term, Term]]:
    summands = whole.args if whole.op is Op.ADD else (whole,)
    if whole.shape is not None:
        for summand in summands:
            factors = summand.args if summand.op is Op.MULTIPLY else (summand,)
            scalar = build.multiply(*(factor for factor in factors if factor.shape is None))
            word = build.multiply(*(factor for factor in factors if factor.shape))
            rest = normalizer.simplify(build.subtract(word, build.divide(whole, scalar)))
            if word.symbols and not occurs(word, rest):
                yield word, rest
        return
    parts = {part: None for summand in summands for part in normalizer.factors(summand)[1]}
    for part in parts:
        if not part.symbols or part.op in (Op.ADD, Op.POWER):
            continue
        exponents = [normalizer.factors(summand)[1].get(part, Fraction(0)) for summand in summands]
        if not set(exponents) <= {0, 1}:
            continue
        holding = [s for s, exponent in zip(summands, exponents, strict=True) if exponent]
        others = [s for s, exponent in zip(summands, exponents, strict=True) if not exponent]
        slope = normalizer.simplify(build.divide(build.add(*holding), part))
        # A product that is 0 does not say which of its factors is.
        if others or not slope.symbols:
            value = normalizer.simplify(build.divide(build.negate(build.add(*others)), slope))
            if not occurs(part, value):
                yield part, value
