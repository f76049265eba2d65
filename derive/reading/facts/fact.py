"""The equations that a page has stated, and the rules that follow from each."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.cancelling import letters_in
from derive.maths.algebra.terms import Op, Term
from derive.maths.kernel import solving
from derive.maths.kernel.rewriting import Rule, occurs, split_index
from derive.reading.evidence import Proposal
from derive.reading.model import Chain, Link
from derive.text.source import Span

AVERAGES = (Op.SUM, Op.INTEGRAL, Op.EXPECTATION, Op.COVARIANCE)
_QUANTITIES = frozenset({*AVERAGES, Op.DERIVATIVE, Op.AT, Op.LIMIT, Op.PRODUCT, Op.OPTIMUM})


def is_name(term: Term) -> bool:
    """Whether `term = ...` can be a definition: `a`, `f(x)`, `σ²`, `Σ⁻¹`, `ln p(x)`."""
    if term.op is Op.POWER and term.args[1].number in (2, -1):
        return term.args[0].op in solving.NAMES
    if term.op is Op.FUNCTION and term.data == "log":
        return term.args[0].op in (Op.PROBABILITY, Op.CALL)
    return term.op in solving.NAMES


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
    `refuted` says that its own row is wrong.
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
    refuted: bool = False
    is_corollary: bool = False

    @cached_property
    def is_special_case(self) -> bool:
        """Like `μ = 0` or `σ₁ = σ`: it explains why a symbol vanishes, but hides no slip."""
        return self.left.op is Op.SYMBOL and (not self.right.symbols or self.right.op is Op.SYMBOL)

    @property
    def is_law(self) -> bool:
        """It holds on every page, and no row of this one states it."""
        return self.always_true and self.chain is None

    @cached_property
    def is_supposed(self) -> bool:
        """Whether the page says "let" or "suppose" of it."""
        said = Proposal.DEFINITION, Proposal.CONSTRAINT
        return self.chain is not None and self.chain.evidence.states(*said)

    @cached_property
    def is_formula(self) -> bool:
        """Whether it says how a quantity is worked out, as a value or an equation does not."""
        return is_quantity(self.left) and bool(self.right.symbols) and not self.is_special_case

    @cached_property
    def letters(self) -> frozenset[str]:
        return letters_in(self.left) | letters_in(self.right)

    @cached_property
    def is_recurrence(self) -> bool:
        """`x_{t+1} = a x_t` holds for every t, but is applied to one member at a time."""
        left = self.left
        letters = {split_index(index)[0] for index in left.args} if left.op is Op.SYMBOL else ()
        return any(
            other.data == left.data and {split_index(index)[0] for index in other.args} == letters
            for other in (self.right.symbols - {left} if letters and len(left.symbols) > 1 else ())
        )

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return solving.as_written((self.left, self.right), self.assumptions, self._variables)

    def _variables(self, pattern: Term, result: Term) -> frozenset[Term]:
        """Indices, and a function's arguments if its formula uses them: `h(X) = 1` is about X."""
        subscripts = {
            split_index(index)[0] if self.is_recurrence else index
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
        rules = solving.solved((self.left, self.right), self.assumptions, self._variables)
        up_to_constant = is_antiderivative(build.group(self.left, self.right))
        return tuple(r for r in rules if not (up_to_constant and r.pattern.op is Op.SYMBOL))
