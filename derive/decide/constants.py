"""Equality up to what does not depend on the class or the variable."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from derive.algebra import build
from derive.algebra.printing import plain
from derive.algebra.terms import Op, Term
from derive.decide.identities import Goal
from derive.decide.outcome import Setting
from derive.decide.proof import Proof, prove_equal, prove_free_of
from derive.decide.variants import Variant
from derive.results import Code

# Scaling keeps a value positive, below 1, or positive definite.
NUDGE = build.number(Fraction(5, 7))


def has_unnamed_constant(term: Term) -> bool:
    return term.has(Op.CONSTANT) and build.UNNAMED_CONSTANT in term.walk()


def class_indices(subject: Term | None) -> tuple[Term, ...]:
    """The k of `g_k(x)`, `g_k`, `P(C_k | x)` or `ln p(x | C_k)`."""
    if subject is None:
        return ()
    if subject.op is Op.FUNCTION:
        return class_indices(subject.args[0])
    if subject.op is Op.PROBABILITY:
        named = [event for group in subject.args for event in group.args]
    else:
        named = [subject.args[0] if subject.op is Op.CALL else subject]
    indices = (index for term in named if term.op is Op.SYMBOL for index in term.args)
    return tuple(dict.fromkeys(index for index in indices if index.op is Op.SYMBOL))


def variable_choices(setting: Setting, right: Term) -> Iterator[tuple[Term, ...]]:
    """What the chain is a function of, likeliest first."""
    subject = setting.subject
    choices = [(setting.unknown,)] if setting.unknown else []
    classes = tuple(index for index in class_indices(subject) if index in right.symbols)
    for part in subject.walk() if subject is not None and not classes else ():
        if part.op in (Op.CALL, Op.PROBABILITY):
            groups = part.args if part.op is Op.PROBABILITY else [build.group(*part.args[1:])]
            choices += [tuple(sorted(group.symbols, key=repr)) for group in groups]
            break
    present = [tuple(s for s in choice if s in right.symbols) for choice in [classes, *choices]]
    yield from [choice for choice in present if choice] or [tuple(sorted(right.symbols, key=repr))]


def moved(term: Term, variables: tuple[Term, ...], setting: Setting) -> Term:
    """The term for another class, or at another value of the variables."""
    subscripts = {index for symbol in term.symbols for index in symbol.args} | setting.indices
    others = {
        variable: build.add(variable, build.ONE)
        if variable in subscripts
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
    return Goal(Code.UP_TO_CONSTANT, claim, denial, finish, prove)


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
    return Goal(Code.UP_TO_CONSTANT, claim, denial, slope, prove)
