"""What a caller may pass where a formula is wanted."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from derive.deriving.derivation.errors import StepError
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.printing import latex, plain
from derive.maths.algebra.terms import BINDERS, Op, Term

if TYPE_CHECKING:
    import sympy

Formula: TypeAlias = "str | float | Fraction | Term | sympy.Basic"

_NESTED = re.compile(r"[_^]\{[^{}]*\}|[pP]\([^()]*\)|[<>!]=")
_RANGE = re.compile(r"(\S+?) *= *([^,.]+?) *(?:\.{2,3}|, *(?:\\l?dots|\.{3}) *,) *(.+)")


def read_sides(
    formula: Any, declarations: Sequence[str], known: Collection[Term]
) -> tuple[tuple[Term, ...], Assumptions]:
    """One side for an expression and two for an equation. A string is LaTeX.

    `known` are the subterms of earlier formulas.
    """
    if isinstance(formula, str):
        from derive.reading.candidates.formula import read_formula

        symbols = [part for part in known if part.op is Op.SYMBOL]
        sides, found = _in_known_sizes(*read_formula(formula, declarations, symbols), symbols)
        sides = tuple(_in_known_symbols(side, known) for side in sides)
        return tuple(_in_known_letters(side, formula, known) for side in sides), found
    if isinstance(formula, int | float | Fraction):
        return (build.number(Fraction(str(formula))),), Assumptions()
    if isinstance(formula, Term):
        term, assumptions = formula, Assumptions()
    else:
        from derive.maths.algebra.bridge import from_sympy

        term, assumptions = from_sympy(formula)
    if term.op is Op.RELATION and term.data == "=":
        return term.args, assumptions
    return (term,), assumptions


def equations_in(sentence: str) -> list[str]:
    """The formulas of a sentence that are equations. One with no dollars may be a formula."""
    formulas = sentence.split("$")[1::2] if "$" in sentence else sentence.split(";")
    return [each for each in formulas if "=" in _NESTED.sub("", each)]


def as_sum_over(indices: str, body: str = "1") -> str:
    """`n = 1..N` as the LaTeX of a sum over that range."""
    if re.fullmatch(r"[A-Za-z]|\\[a-z]+", indices):
        return rf"\sum_{{{indices}}} {body}"
    if (found := _RANGE.fullmatch(indices.strip("$ "))) is None:
        raise StepError(f'cannot read the range `{indices}`; write it as "n = 1..N"')
    return rf"\sum_{{{found[1]}={found[2]}}}^{{{found[3]}}} {body}"


def event_letter(probability: Term) -> object:
    """What decides between p and P: the letter of the first event."""
    event = probability.args[0].args[0]
    return event.op if event.op is Op.RELATION else event.data


def _in_known_letters(term: Term, typed: str, known: Collection[Term]) -> Term:
    """The reader takes `p(a)` and `P(a)` for the same thing. Keep the spelling in use."""
    ours = {
        event_letter(part): part.data
        for part in known
        if part.op is Op.PROBABILITY and part.data in "pP"
    }
    letters = set(re.findall(r"(?<![A-Za-z])([pP])(?:\\left)?\(", typed))

    def visit(part: Term) -> Term:
        if not part.has(Op.PROBABILITY):
            return part
        data = part.data
        if part.op is Op.PROBABILITY and data == "p":
            name = re.escape(str(part.args[0].args[0].data))
            capital = re.search(rf"P(\\left)?\( *(\\[a-z]+\{{)?{name}", typed)
            data = ours.get(event_letter(part), "P" if capital or letters == {"P"} else "p")
        return Term(part.op, tuple(map(visit, part.args)), data, part.shape)

    return visit(term)


def _in_known_symbols(term: Term, known: Collection[Term]) -> Term:
    """A symbol that is written as an earlier one is that one, whatever this formula suggests."""

    def spelling(part: Term) -> tuple[str, bool]:
        return re.sub(r"[{},]", "", latex(part)), part.shape is None

    bound = {part.args[1] for part in term.walk() if part.op in BINDERS}
    ours = {spelling(part): part for part in known if part.op in (Op.SYMBOL, Op.ENTRY)}

    def visit(part: Term) -> Term:
        old = ours.get(spelling(part)) if part.op in (Op.SYMBOL, Op.ENTRY) else None
        if old is None or old == part or old.shape != part.shape:
            return build.rebuild(part, [*map(visit, part.args)])
        if lost := (part.symbols - old.symbols) & bound:
            index = plain(min(lost, key=plain))
            raise StepError(
                f"{index} was only a label of {plain(old)} in an earlier row, and is summed over"
                f" here; list it, as in Derivation(indices=['{index}'])"
            )
        return old

    return visit(term)


def _in_known_sizes(
    sides: tuple[Term, ...], assumptions: Assumptions, known: Sequence[Term]
) -> tuple[tuple[Term, ...], Assumptions]:
    """The reader numbers unnamed dimensions afresh for each formula. Ours keep their names."""
    shapes = {(symbol.data, len(symbol.args)): symbol.shape for symbol in known}
    found = [part for part in build.group(*sides).walk() if part.op is Op.SYMBOL and part.shape]
    sizes = {
        size: build.symbol(f"{size.data}.{len(known)}")
        for symbol in found
        for size in build.group(*build.dimensions(symbol)).symbols
        if size.data.startswith("#")
    }
    matched: dict[Term, Term] = {}
    for symbol in found:
        ours = shapes.get((symbol.data, len(symbol.args))) or ()
        for size, own in zip(build.dimensions(symbol), ours, strict=False):
            if size in sizes and matched.setdefault(size, own) != own:
                raise StepError(
                    f"the earlier rows do not fix the size of {plain(symbol)} as this one needs;"
                    ' assume it, as in "$A$ is an $n \\times n$ matrix"'
                )
    sizes |= matched

    def resized(term: Term) -> Term:
        shape = term.shape and (resized(term.shape[0]), resized(term.shape[1]))
        return sizes.get(term) or Term(term.op, tuple(map(resized, term.args)), term.data, shape)

    return tuple(map(resized, sides)), Assumptions(
        {key if isinstance(key, str) else resized(key): v for key, v in assumptions.traits.items()},
        tuple(map(resized, assumptions.inequalities)),
        {resized(symbol): resized(law) for symbol, law in assumptions.laws.items()},
        assumptions.independent,
    )


def merged(first: Assumptions, second: Assumptions) -> Assumptions:
    nothing = frozenset[Any]()
    return Assumptions(
        {
            key: first.traits.get(key, nothing) | second.traits.get(key, nothing)
            for key in (*first.traits, *second.traits)
        },
        tuple(dict.fromkeys(first.inequalities + second.inequalities)),
        {**first.laws, **second.laws},
        first.independent | second.independent,
    )
