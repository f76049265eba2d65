"""What a caller may pass where a formula is wanted."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from derive.deriving.derivation.errors import StepError
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term

if TYPE_CHECKING:
    import sympy

Formula: TypeAlias = "str | float | Fraction | Term | sympy.Basic"


_IN_A_FONT = re.compile(
    r"\\(mathbf|boldsymbol|bm|mathsf|vec)(?![A-Za-z])[\s{]*"
    r"(?:\\(?:wide)?(?:hat|bar|tilde)[\s{]*)?(\\[A-Za-z]+|[A-Za-z])(?![A-Za-z])"
)


def fonts_in(latex: str) -> dict[str, str]:
    """The font command of each letter that has one. The reader keeps only whether it is bold."""
    found = reversed(_IN_A_FONT.findall(latex))
    return {letter: "\\" + ("boldsymbol" if font == "bm" else font) for font, letter in found}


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


def _in_known_letters(term: Term, typed: str, known: Collection[Term]) -> Term:
    """The reader takes `p(a)` and `P(a)` for the same thing. Keep the spelling in use."""
    ours = {part.args: part for part in known if part.op is Op.PROBABILITY}
    theirs = (part for part in term.walk() if part.op is Op.PROBABILITY)
    letter = "P" if "P(" in typed and "p(" not in typed else None
    respelled = {part: Term(part.op, part.args, letter or part.data) for part in theirs}
    return build.substitute(term, {old: ours.get(old.args, new) for old, new in respelled.items()})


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
