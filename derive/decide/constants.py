"""Equality up to what does not depend on the class or the variable."""

from __future__ import annotations

from fractions import Fraction

from derive.algebra import build
from derive.algebra.printing import plain
from derive.algebra.terms import Op, Term
from derive.decide.identities import Goal
from derive.decide.outcome import Setting
from derive.decide.proof import Proof, prove_equal, prove_free_of
from derive.decide.variants import Variant, subscripts
from derive.notation.conventions import LATIN_PARAMETERS
from derive.results import Code

# Scaling keeps a value positive, below 1, or positive definite.
NUDGE = build.number(Fraction(5, 7))


def has_unnamed_constant(term: Term) -> bool:
    return term.has(Op.CONSTANT) and build.UNNAMED_CONSTANT in term.walk()


def class_indices(subject: Term | None, formula: Term) -> tuple[Term, ...]:
    """The k of `g_k(x)`, `ln p(x | C_k)` or `p(k | x)`, if the formula has it as a subscript."""
    shared = subject.symbols & subscripts(formula) if subject else frozenset()
    return tuple(sorted(shared, key=repr))


def variable_choices(setting: Setting, left: Term, right: Term) -> list[tuple[Term, ...]]:
    """What the chain is a function of, likeliest first."""
    present = left.symbols | right.symbols
    subject = setting.subject
    classes = class_indices(subject, right)
    groups = [] if classes or subject is None else _arguments(subject)
    choices = [classes, (setting.unknown,), *(sorted(g.symbols, key=repr) for g in groups)]
    found = [
        tuple(symbol for symbol in choice if symbol and symbol in present) for choice in choices
    ]
    return [choice for choice in found if choice] or [tuple(sorted(right.symbols, key=repr))]


def _arguments(subject: Term) -> list[Term]:
    """`p(y | θ)` may be a density in y or a likelihood in θ, but `p(θ | y)` is about θ."""
    for part in subject.walk():
        if part.op is Op.CALL:
            return [build.group(*part.args[1:])]
        if part.op is Op.PROBABILITY:
            events, conditions = part.args
            has_parameter = any(_is_parameter(symbol.data) for symbol in events.symbols)
            return [events] if has_parameter else [events, conditions]
    return []


def _is_parameter(name: str) -> bool:
    return name in LATIN_PARAMETERS or (name.startswith("\\") and name[1:].isalpha())


def moved(term: Term, variables: tuple[Term, ...], setting: Setting) -> Term:
    """The term for another class, or at another value of the variables."""
    indices = subscripts(term) | setting.indices
    others = {
        variable: build.add(variable, build.ONE)
        if variable in indices
        else build.multiply(NUDGE, variable)
        for variable in variables
    }
    return build.substitute(term, others)


def _without_constant(term: Term) -> Term:
    return build.substitute(term, {build.UNNAMED_CONSTANT: build.ONE})


def up_to_constant(variables: tuple[Term, ...], setting: Setting, as_factor: bool) -> Goal:
    relate = build.divide if as_factor else build.subtract
    named = ", ".join(map(plain, variables))
    dropped = f"{'a factor that does' if as_factor else 'terms that do'} not depend on {named}"

    def finish(term: Term) -> Term:
        term = _without_constant(term)
        return relate(term, moved(term, variables, setting))

    def prove(left: Term, right: Term, variant: Variant, setting: Setting) -> Proof | None:
        gap = relate(_without_constant(left), _without_constant(right))
        return prove_free_of(gap, variables, setting.assumptions, variant, setting.budget)

    claim, denial = (
        f"the two sides are equal up to {dropped}",
        f"they differ by more than {dropped}",
    )
    return Goal(Code.UP_TO_CONSTANT, claim, denial, variables, finish, prove)


def dropped_terms(left: Term, right: Term, setting: Setting) -> Term | None:
    """The difference, if the right side only leaves terms out and changes none."""

    def summands(term: Term) -> set[Term]:
        whole = setting.normalizer.simplify(term)
        return set(whole.args if whole.op is Op.ADD else (whole,))

    difference = setting.normalizer.simplify(build.subtract(left, right))
    return difference if summands(difference) <= summands(left) else None


def antiderivative_variable(left: Term, right: Term) -> Term | None:
    """The x of `∫ f dx = F(x)`. An integral over all x would leave no x behind."""
    whole = build.group(left, right)
    for part in whole.walk() if whole.has(Op.INTEGRAL) else ():
        if part.op is Op.INTEGRAL and len(part.args) == 2 and part.args[1] in whole.symbols:
            return part.args[1] if part.args[1].shape is None else None
    return None


def as_antiderivatives(variable: Term) -> Goal:
    def slope(term: Term) -> Term:
        """An indefinite integral is an integral from some fixed start."""
        start = build.symbol("#start")
        definite = {
            part: build.bind(Op.INTEGRAL, *part.args, start, variable)
            for part in term.walk()
            if part.op is Op.INTEGRAL and part.args[1:] == (variable,)
        }
        return build.derivative(build.substitute(_without_constant(term), definite), variable)

    def prove(left: Term, right: Term, variant: Variant, setting: Setting) -> Proof | None:
        def unfold(term: Term) -> Term:
            return slope(variant(term))

        return prove_equal(left, right, setting.assumptions, unfold, setting.budget)

    claim, denial = "both sides have the same derivative", "the sides have different derivatives"
    return Goal(Code.UP_TO_CONSTANT, claim, denial, (variable,), slope, prove)
