"""Finding a formula in notes, with the definitions that are in force for it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from codegen.text import identifier
from derive.deriving.compiler.angles import Angles
from derive.deriving.compiler.definitions import Definition, definitions, only_renames
from derive.deriving.compiler.errors import CompileError
from derive.deriving.compiler.formula import Formula, worked_out
from derive.deriving.compiler.functions import with_labels, with_standard_functions
from derive.deriving.compiler.guesses import Constants, as_stated, guesses_in
from derive.deriving.compiler.names import is_called, spelled
from derive.deriving.compiler.scope import Scopes
from derive.deriving.compiler.unfolding import Unfolding
from derive.judging.checker import check_document
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.reading.candidates.isolation import read_around_failures
from derive.reading.candidates.page import read_page
from derive.reading.prose.sentences import read_text
from derive.text.documents.model import Document
from derive.text.results import Verdict

_MOST_NAMES_LISTED = 20


class Notes:
    def __init__(
        self, document: Document, macros: str, declarations: Sequence[str], work: int
    ) -> None:
        self._path = document.path
        self._constants = Constants(read_text(document, macros))
        declarations = (
            *declarations,
            *(f"${letter}$ is a scalar" for letter in self._constants.variables),
        )
        steps = check_document(document, macros, declarations, work).steps
        self._page = read_around_failures(
            lambda own: read_page(own, macros, declarations), document
        )
        self._rows = list(definitions(self._page, steps))

    def find(self, symbol: str, line: int | None) -> Definition:
        """The row on this line, or else the first that gives the symbol a formula."""
        rows = [row for row in self._rows if is_called(row.left, symbol)]
        if not rows:
            names = list(dict.fromkeys(identifier(spelled(row.left)) for row in self._rows))
            known = f"; they define {', '.join(names[:_MOST_NAMES_LISTED])}" if names else ""
            raise CompileError(f"{self._path}: the notes do not define {symbol}{known}")
        chosen = [row for row in rows if line is None or row.span.line <= line <= row.span.end_line]
        if not chosen:
            raise CompileError(f"{self._path}: {symbol} is given only on {_lines(rows)}")
        chosen = [row for row in chosen if not only_renames(row, self._rows)] or chosen
        if line is not None:
            return chosen[-1]
        formulas = [row for row in chosen if row.right is None or _is_formula(row, row.right)]
        return (formulas or chosen)[0]

    def remarks(self, target: Definition) -> list[str]:
        """What else the notes say of the symbol, which the user may have meant instead."""
        others = [row for row in self._rows if row.left == target.left and row.span != target.span]
        wrong = [row for row in others if row.steps and row.steps[-1].verdict is Verdict.WRONG]
        name, found = plain(target.left), []
        if any(step.verdict is Verdict.UNCHECKED for step in target.steps):
            found.append(f"this formula for {name} could not be checked, and is taken as written")
        if others:
            found.append(f"{name} is also given on {_lines(others)}; --line picks a row")
        if wrong:
            found.append(f"the formula for {name} on {_lines(wrong)} is wrong, and was not used")
        return found

    def formula(self, target: Definition) -> Formula:
        angles, guesses = Angles(self._page, target), list[str]()
        symbols = {symbol for row in self._rows if row.right for symbol in row.right.symbols}
        symbols |= {row.left for row in self._rows if row.left.op is Op.SYMBOL}

        def read(row: Definition, value: Term) -> Term:
            return angles.of_row(row, with_labels(self._constants.restored(row, value), symbols))

        unfolding = Unfolding(target, Scopes(self._page, self._rows), read)
        written = angles.converted(unfolding.of(read(target, target.value())))
        written = with_standard_functions(written, " ".join(self._page.prose), guesses)
        stated = as_stated(target.chain.assumptions, self._page)
        value, conditions = worked_out(written, stated)
        # A closed form may bring in the parameters of a distribution.
        if new := {each: unfolding.of(each) for each in value.symbols - written.symbols}:
            value = angles.converted(build.substitute(value, new))
        if value.op in (Op.SYMBOL, Op.PROBABILITY) and only_renames(target, self._rows):
            raise CompileError(f"it is another name for {plain(value)}, which has no formula")
        used = sorted(unfolding.used, key=lambda row: row.position)
        rows = [target, *used]
        guesses += [*guesses_in(rows, value), *angles.remarks(), *_endings(unfolding)]
        return Formula(
            target.left,
            _as_lettered(value, rows),
            stated,
            (
                _equation(target),
                f"From line {target.span.line} of {Path(self._path).name}.",
                *conditions,
            ),
            parts={row.left: unfolding.part(row) for row in used if _is_sole(row, used)},
            defaults=unfolding.defaults,
            definitions=tuple(_definitions(used, unfolding)),
            guesses=tuple(dict.fromkeys(guesses)),
            expected=target.chain.assumptions,
        )


def _is_sole(row: Definition, used: Sequence[Definition]) -> bool:
    """Whether its name can stand for its value, as no other definition of that is in use."""
    is_name = row.left.op in (Op.SYMBOL, Op.CALL) and row.rules[0].pattern == row.left
    return is_name and all(other is row or other.left != row.left for other in used)


def _equation(row: Definition) -> str:
    return f"{plain(row.left)} = {plain(row.value())}"


def _definitions(used: Sequence[Definition], unfolding: Unfolding) -> Iterator[str]:
    for row in sorted({*used, *unfolding.defaulted}, key=lambda row: row.position):
        yield f"line {row.span.line}: {_equation(row)}{', as a default' * (row not in used)}"


def _endings(unfolding: Unfolding) -> Iterator[str]:
    for ending in unfolding.endings:
        row, line = ending.definition, ending.span.line
        yield f"the definition of {plain(row.left)} on line {row.span.line} ends by line {line}"


def _as_lettered(term: Term, rows: Sequence[Definition]) -> Term:
    """The reader takes P(·) and p(·) for one function, but an argument should be named as typed."""
    typed = " ".join(row.links[-1].right.expanded for row in rows)
    if set(re.findall(r"(?<![A-Za-z\\])([Pp])\}?\s*(?:\\left)?\(", typed)) != {"P"}:
        return term
    found = (part for part in term.walk() if part.op is Op.PROBABILITY)
    return build.substitute(term, {part: Term(part.op, part.args, "P") for part in found})


def _is_formula(row: Definition, right: Term) -> bool:
    """Not a special value, nor an update such as `w = w - ηg`."""
    return bool(right.symbols) and row.left not in right.walk()


def _lines(rows: Sequence[Definition]) -> str:
    lines = sorted({row.span.line for row in rows})
    return f"line{'s' if len(lines) > 1 else ''} {', '.join(map(str, lines))}"
