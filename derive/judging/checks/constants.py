"""Equality up to what does not depend on the class or the variable."""

from __future__ import annotations

from derive.judging.checks.identities import Goal
from derive.maths.algebra import build
from derive.maths.algebra.indices import subscripts
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows.senses import Sense, UpTo
from derive.reading.facts.search import Variant
from derive.reading.facts.setting import Setting
from derive.reading.notation.conventions import LATIN_PARAMETERS
from derive.text.results import Code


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
    found = [choice for choice in found if choice] or [tuple(sorted(right.symbols, key=repr))]
    return [_with_their_own(choice, setting) for choice in found]


def _with_their_own(variables: tuple[Term, ...], setting: Setting) -> tuple[Term, ...]:
    """What depends on u = g(x) depends on x."""
    values = (fact.right.symbols for each in variables for fact in setting.facts_about(each))
    inner = (symbol for symbols in values if len(symbols) == 1 for symbol in symbols)
    return tuple(dict.fromkeys((*variables, *inner)))


def _arguments(subject: Term) -> list[Term]:
    """`p(y | θ)` may be a density in y or a likelihood in θ, but `p(θ | y)` is about θ."""
    for part in subject.walk():
        if part.op is Op.CALL:
            return [build.group(*part.args[1:])]
        if part.op is Op.PROBABILITY:
            events, conditions = part.args
            has_parameter = any(is_parameter(symbol.data) for symbol in events.symbols)
            return [events] if has_parameter else [events, conditions]
    return []


def is_parameter(name: str) -> bool:
    return name in LATIN_PARAMETERS or (name.startswith("\\") and name[1:].isalpha())


def up_to_constant(variables: tuple[Term, ...], setting: Setting, as_factor: bool) -> Goal:
    sense = Sense(UpTo.FACTOR if as_factor else UpTo.TERM, variables, setting.indices)
    named = ", ".join(map(plain, variables))
    dropped = f"{'a factor that does' if as_factor else 'terms that do'} not depend on {named}"

    claim, denial = (
        f"the two sides are equal up to {dropped}",
        f"they differ by more than {dropped}",
    )
    return Goal(Code.UP_TO_CONSTANT, claim, denial, sense)


def dropped_terms(left: Term, right: Term, setting: Setting) -> Term | None:
    """The difference, if the right side only leaves terms out and changes none."""

    def summands(term: Term) -> set[Term]:
        whole = setting.normalizer.simplify(term)
        return set(whole.args if whole.op is Op.ADD else (whole,))

    difference = setting.normalizer.simplify(build.subtract(left, right))
    return difference if summands(difference) <= summands(left) else None


def antiderivative_variable(left: Term, right: Term) -> Term | None:
    """The x of `∫ f dx = F(x)`. An integral over all x would leave no x behind.

    After a substitution it is the right side's variable, which the other may not show at all.
    """
    whole = build.group(right, left)
    for part in whole.walk() if whole.has(Op.INTEGRAL) else ():
        if part.op is Op.INTEGRAL and len(part.args) == 2 and part.args[1] in whole.symbols:
            return part.args[1] if part.args[1].shape is None else None
    return None


def as_antiderivatives(variable: Term) -> Goal:
    def admits(variant: Variant) -> bool:
        """An antiderivative in another variable would pass for a constant."""
        parts = build.group(variant.left, variant.right).walk()
        indefinite = (part for part in parts if part.op is Op.INTEGRAL and len(part.args) == 2)
        return all(variable in (part.args[1], *part.symbols) for part in indefinite)

    claim, denial = "both sides have the same derivative", "the sides have different derivatives"
    sense = Sense(UpTo.INTEGRATION_CONSTANT, (variable,))
    return Goal(Code.UP_TO_CONSTANT, claim, denial, sense, admits)
