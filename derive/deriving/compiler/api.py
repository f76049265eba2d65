"""Compiling a formula from notes, from a derivation, or from SymPy."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import sympy

from codegen.facts import Facts
from codegen.generating import generate
from codegen.request import Gradient, Request
from codegen.standalone import Standalone
from derive.deriving.compiler.errors import CompileError
from derive.deriving.compiler.formula import Formula, worked_out
from derive.deriving.compiler.guesses import as_stated
from derive.deriving.compiler.names import is_called, spelled, typed_name
from derive.deriving.compiler.notes import Notes
from derive.deriving.derivation.layout import base_of
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.bridge import from_sympy
from derive.maths.algebra.budget import WORK_PER_STEP
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.text.backstop import limited
from derive.text.documents import read
from derive.text.source import Span

__all__ = ["compile_formula"]


_ROWS_OF_WORK = 4  # compiling may take the time and memory of checking so many


@dataclass(frozen=True)
class Options:
    """`facts` add to those of the formula, and `gradients` are symbols as the user typed them."""

    facts: Facts = field(default_factory=Facts)
    gradients: Sequence[str] = ()
    target: str = "numpy"


@dataclass(frozen=True)
class Compilation:
    function: Standalone
    span: Span
    definitions: Sequence[str]
    guesses: Sequence[str]
    remarks: Sequence[str]


def compile_formula(
    source: str | os.PathLike[str] | Derivation | Any,
    symbol: str | None = None,
    *,
    line: int | None = None,
    points: Iterable[Any] = (),
    positive_definite: Iterable[Any] = (),
    gradient: Iterable[Any] = (),
    target: str = "numpy",
) -> Standalone:
    """A function for a formula. Call it with keyword arguments, or save its `source`.

    `source` is the path of notes that define `symbol`, on `line` if they do so more than once; or
    a derivation, where `symbol` is a name or a label and by default the last row; or a SymPy
    expression, which `symbol` names. `points` are the symbols that will vary along the batch, and
    `positive_definite` the matrices that are so. `gradient` names the arguments for the result's
    `and_gradient`. `target` is "numpy" or "array-api". Raises ValueError with the reason for a
    refusal.
    """
    facts = Facts(frozenset(_names(positive_definite)), points=frozenset(_names(points)))
    options = Options(facts, _names(gradient), target)
    if isinstance(source, str | os.PathLike):
        if symbol is None:
            raise CompileError("say which symbol of the notes to compile")
        path = Path(source)
        notes = Notes(read(path, path.parent), "", (), WORK_PER_STEP)
        return compile_notes(notes, symbol, line, options).function
    stated = _from_derivation if isinstance(source, Derivation) else _from_sympy
    return _compiled(lambda: stated(source, symbol, options), options, symbol or "the formula")[0]


def compile_notes(notes: Notes, symbol: str, line: int | None, options: Options) -> Compilation:
    row = notes.find(symbol, line)
    name = typed_name(symbol.partition("(")[0] if row.left.op is Op.CALL else symbol)
    function, request = _compiled(
        lambda: notes.formula(row).request(name, options.gradients),
        options,
        plain(row.left),
        row.span,
    )
    lists = request.lists["Definitions"], request.lists["Guesses"]
    return Compilation(function, row.span, *lists, notes.remarks(row))


def _compiled(
    requested: Callable[[], Request], options: Options, subject: str, span: Span | None = None
) -> tuple[Standalone, Request]:
    """Says of any refusal what was refused, and where, unless it names its own row."""

    def work() -> tuple[Standalone, Request]:
        request, extra = requested(), options.facts
        definite = request.facts.positive_definite | extra.positive_definite
        facts = Facts(definite, request.facts.symmetric, extra.points or request.facts.points)
        return generate(replace(request, facts=facts, target=options.target)), request

    try:
        return limited(work, _ROWS_OF_WORK)
    except RecursionError:
        raise CompileError(f"cannot compile {subject}: it is nested too deeply", span) from None
    except (ValueError, TimeoutError, MemoryError) as error:
        if isinstance(error, CompileError) and error.span is not None:
            raise
        raise CompileError(f"cannot compile {subject}: {error}", span) from error


def _names(symbols: Iterable[Any]) -> list[str]:
    return [str(symbols)] if isinstance(symbols, str | sympy.Basic) else list(map(str, symbols))


def _from_derivation(derivation: Derivation, symbol: str | None, options: Options) -> Request:
    def stated() -> Iterator[tuple[Term, Term, Term]]:
        for row in derivation.rows if symbol else [derivation.last]:
            for left, right in ((row.left, row.right), *row.where):
                labelled = left is row.left and (symbol is None or symbol in row.labels)
                if labelled and row.is_equation and base_of(left).op is not Op.SYMBOL:
                    raise CompileError("that row is an equation; solve it for a symbol first")
                if labelled or (symbol and left != right and is_called(left, symbol)):
                    yield left, right, row.value(right)

    if (found := next(stated(), None)) is None:
        raise CompileError("the derivation has no such name or label")
    left, right, value = found
    known = as_stated(derivation.assumptions, None)
    value, conditions = worked_out(value, known)
    description = (f"{plain(left)} = {plain(right)}", *conditions)
    name = spelled(left) if _is_named(left) else "formula"
    formula = Formula(left, value, known, description, expected=derivation.assumptions)
    return formula.request(typed_name(symbol) if symbol else name, options.gradients)


def _is_named(left: Term) -> bool:
    if left.op is Op.DERIVATIVE:
        return _is_named(left.args[0])
    return base_of(left).op in (Op.SYMBOL, Op.CALL)


def _from_sympy(expression: Any, name: str | None, options: Options) -> Request:
    if isinstance(expression, sympy.Eq):
        if not expression.lhs.is_symbol or expression.rhs.has(expression.lhs):
            raise CompileError("it is an equation; solve it for a symbol first")
        name, expression = name or str(expression.lhs), expression.rhs
    name = name or "formula"
    if not isinstance(expression, sympy.Expr | sympy.MatrixBase):
        raise CompileError(f"{type(expression).__name__} is not a path, derivation or expression")
    description = (f"{name} = {expression}",)
    expression = (
        expression.as_immutable() if isinstance(expression, sympy.MatrixBase) else expression
    )
    expression = expression.xreplace(
        {x: sympy.Rational(str(x)) for x in expression.atoms(sympy.Float)}
    )
    if expression.has(sympy.Derivative, sympy.Integral, sympy.Limit):
        # SymPy's own matrix derivatives are unsound, so the checker takes them.
        return _as_formula(expression, description, options).request(name, options.gradients)
    gradients = {own: Gradient(own) for own in options.gradients}
    with suppress(ValueError):
        if gradients:
            formula = replace(
                _as_formula(expression, description, options), left=build.symbol(name)
            )
            stated = formula.request(name, options.gradients).gradients
            gradients |= {own.name: own for own in stated if own.name in gradients}
    return Request(name, expression, description, gradients=list(gradients.values()))


def _as_formula(expression: Any, description: tuple[str, ...], options: Options) -> Formula:
    term, assumptions = from_sympy(expression)
    definite, names = frozenset([Trait.POSITIVE_DEFINITE]), options.facts.positive_definite
    traits = dict(assumptions.traits)
    traits.update((own, definite) for own in term.symbols if spelled(own) in names)
    assumptions = replace(assumptions, traits=traits)
    value, conditions = worked_out(term, assumptions)
    return Formula(None, value, assumptions, description + conditions)
