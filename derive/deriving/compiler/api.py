"""Compiling a formula from notes, from a derivation, or from SymPy."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import sympy

from codegen.facts import Facts
from codegen.standalone import Request, Standalone, generate
from derive.deriving.compiler.errors import CompileError
from derive.deriving.compiler.formula import Formula, worked_out
from derive.deriving.compiler.names import is_called, spelled, typed_name
from derive.deriving.compiler.notes import Notes
from derive.deriving.derivation.layout import base_of
from derive.deriving.typeset.derivation import Derivation
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.bridge import from_sympy
from derive.maths.algebra.budget import WORK_PER_STEP
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.text.documents import read
from derive.text.source import Span

__all__ = ["compile_formula"]


@dataclass(frozen=True)
class Compilation:
    function: Standalone
    span: Span
    remarks: list[str]


def compile_formula(
    source: str | os.PathLike[str] | Derivation | Any,
    symbol: str | None = None,
    *,
    line: int | None = None,
    points: Iterable[Any] = (),
    positive_definite: Iterable[Any] = (),
) -> Standalone:
    """A NumPy function for a formula. Call it with keyword arguments, or save its `source`.

    `source` is the path of notes that define `symbol`, on `line` if they do so more than once; or
    a derivation, where `symbol` is a name or a label and by default the last row; or a SymPy
    expression, which `symbol` names. `points` are the symbols that will vary along the batch, and
    `positive_definite` the matrices that are so. Raises ValueError with the reason for a refusal.
    """
    extra = Facts(_names(positive_definite), points=_names(points))
    if isinstance(source, str | os.PathLike):
        if symbol is None:
            raise CompileError("say which symbol of the notes to compile")
        path = Path(source)
        notes = Notes(read(path, path.parent), "", (), WORK_PER_STEP)
        return compile_notes(notes, symbol, line, extra).function
    with _refusing(symbol or "the formula"):
        if isinstance(source, Derivation):
            request = _from_derivation(source, symbol)
        else:
            request = _from_sympy(source, symbol, extra)
        return _generate(request, extra)


def compile_notes(
    notes: Notes, symbol: str, line: int | None, extra: Facts | None = None
) -> Compilation:
    target = notes.find(symbol, line)
    name = typed_name(symbol.partition("(")[0] if target.left.op is Op.CALL else symbol)
    with _refusing(plain(target.left), target.span):
        function = _generate(notes.formula(target).request(name), extra or Facts())
    return Compilation(function, target.span, notes.remarks(target))


@contextmanager
def _refusing(subject: str, span: Span | None = None) -> Iterator[None]:
    """Say of any refusal what was refused, and where, unless it names its own row."""
    try:
        yield
    except RecursionError:
        raise CompileError(f"cannot compile {subject}: it is nested too deeply", span) from None
    except ValueError as error:
        if isinstance(error, CompileError) and error.span is not None:
            raise
        raise CompileError(f"cannot compile {subject}: {error}", span) from error


def _names(symbols: Iterable[Any]) -> frozenset[str]:
    return frozenset([symbols] if isinstance(symbols, str) else map(str, symbols))


def _generate(request: Request, extra: Facts) -> Standalone:
    definite = request.facts.positive_definite | extra.positive_definite
    facts = Facts(definite, request.facts.symmetric, extra.points or request.facts.points)
    return generate(replace(request, facts=facts))


def _from_derivation(derivation: Derivation, symbol: str | None) -> Request:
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
    value, conditions = worked_out(value, derivation.assumptions)
    description = (f"{plain(left)} = {plain(right)}", *conditions)
    name = spelled(left) if _is_named(left) else "formula"
    formula = Formula(left, value, derivation.assumptions, description)
    return formula.request(typed_name(symbol) if symbol else name)


def _is_named(left: Term) -> bool:
    if left.op is Op.DERIVATIVE:
        return _is_named(left.args[0])
    return base_of(left).op in (Op.SYMBOL, Op.CALL)


def _from_sympy(expression: Any, name: str | None, extra: Facts) -> Request:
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
    if not expression.has(sympy.Derivative, sympy.Integral, sympy.Limit):
        return Request(name, expression, description)
    # SymPy's own matrix derivatives are unsound, so the checker takes them.
    term, assumptions = from_sympy(expression)
    definite = frozenset([Trait.POSITIVE_DEFINITE])
    traits = dict(assumptions.traits)
    traits.update(
        (own, definite) for own in term.symbols if spelled(own) in extra.positive_definite
    )
    assumptions = replace(assumptions, traits=traits)
    value, conditions = worked_out(term, assumptions)
    return Formula(None, value, assumptions, description + conditions).request(name)
