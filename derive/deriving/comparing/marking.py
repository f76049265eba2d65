"""Which row of a note answers each result of a key, and whether it agrees."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive.deriving.comparing.agreement import Agreement, Correspondence, agreement, undecided
from derive.deriving.comparing.conventions import barred, spelled_out
from derive.deriving.comparing.renaming import MOST_RENAMINGS, Renaming, renamings, stem
from derive.deriving.comparing.working import Family, Statement, Working, family, free_symbols
from derive.deriving.derivation.errors import StepError
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term

_LOG_LIKELIHOOD = r"\ell"
_SHORT = 7  # the size of a row that only sets a letter
_NAMES = (Op.SYMBOL, Op.CALL)
_MISSING = Agreement(Correspondence.MISSING)


@dataclass(frozen=True, eq=False)
class KeyResult:
    """It is `final` unless the key only uses it on the way to another."""

    name: str
    statement: Statement
    final: bool = True


@dataclass(frozen=True)
class Mark:
    """`answer` is the note's row for the result, and `leaves` its first that is not the key's."""

    result: KeyResult
    agreement: Agreement
    answer: Statement | None = None
    renamed: tuple[str, ...] = ()
    leaves: Statement | None = None


def results_of(key: Working) -> list[KeyResult]:
    """What the key boxes. With no box, each quantity that it names, or else its last equation."""
    shown = [each for each in key.statements if each.displayed] or list(key.statements)
    boxed = [each for each in shown if each.boxed]
    named = [each for each in boxed or shown if each.named]
    chosen = [each for each in boxed if not each.named] + [
        each
        for each in named
        if boxed or each is shown[-1] or not _is_derivative(each)
        if not any(_restates(key, later, each) for later in named)
    ]
    if not boxed and shown and not shown[-1].named and not chosen:
        chosen = shown[-1:]
    chosen.sort(key=key.place)
    names = [_title(each) for each in chosen]
    counts, seen, results = Counter(names), Counter[str](), []
    for name, each in zip(names, chosen, strict=True):
        seen[name] += 1
        suffix = f" ({each.label or seen[name]})" if counts[name] > 1 else ""
        is_final = (
            bool(boxed) or (each is chosen[-1] and not each.explains) or not _is_used(key, each)
        )
        results.append(KeyResult(name + suffix, each, is_final))
    if not any(result.final for result in results):
        return [replace(result, final=True) for result in results]
    return results


def _title(statement: Statement) -> str:
    left = statement.left
    if statement.named and left:
        return plain(left.args[0] if left.op is Op.CALL else left)
    return statement.label or "equation"


def _is_derivative(statement: Statement) -> bool:
    return statement.left is not None and statement.left.op is Op.DERIVATIVE


def _restates(key: Working, later: Statement, earlier: Statement) -> bool:
    if key.place(later) <= key.place(earlier) or later.name != earlier.name:
        return False
    same_chain = key.place(later) == key.place(earlier) + 1 and later.left == earlier.left
    if same_chain and later.span:
        return True
    return not agreement(key.written_out[earlier], key.written_out[later]).differs


def _is_used(key: Working, statement: Statement) -> bool:
    """Whether a row about something else has its name. A variable is solved for, and not used."""
    name = statement.name
    if name is None or name in key.variables:
        return False
    rows = key.statements if statement.explains else key.statements[key.place(statement) :]
    return any(each.name != name and name in each.sides.walk() for each in rows)


def _shown(statement: Statement) -> Term:
    return (statement.right or build.group()) if statement.named else statement.sides


def _letters(statement: Statement) -> set[Family]:
    return set(map(family, free_symbols(_shown(statement))))


def _overlap(first: Statement, second: Statement) -> float:
    ours, theirs = _letters(first), _letters(second)
    return len(ours & theirs) / len(ours | theirs) if ours | theirs else 1


def _subject(term: Term | None, renaming: Renaming) -> object:
    """What a left side is about, whatever its font, its arguments and its marks of an estimate."""
    if term is None:
        return None
    if term.op in (Op.CALL, Op.POWER):
        return _subject(term.args[0], renaming)
    if term.op is Op.FUNCTION and term.data == "log" and _subject(term.args[0], renaming) == "L":
        return _LOG_LIKELIHOOD
    parts = tuple(_subject(arg, renaming) for arg in term.args)
    if term.op is Op.SYMBOL:
        name = _LOG_LIKELIHOOD if term.data == "l" else renaming.name(term)
        return (name, parts) if parts else name
    return term.op, str(term.data).lower(), parts


class _Reading:
    """A note against a key, under one renaming of its letters."""

    def __init__(self, key: Working, note: Working, renaming: Renaming) -> None:
        self.key, self.note, self.renaming = key, note, renaming
        renamed = {own: self._renamed(full) for own, full in note.written_out.items()}
        ours = [each.sides for each in key.written_out.values()]
        parts = list(build.group(*ours, *(each.sides for each in renamed.values())).walk())
        self.ours = {own: spelled_out(full, parts) for own, full in key.written_out.items()}
        self.theirs = {own: spelled_out(full, parts) for own, full in renamed.items()}
        self.known = set(key.inputs).union(*map(_letters, self.ours.values()))
        self.subjects = {each: _subject(each.left, Renaming()) for each in key.statements}
        self.subjects |= {each: _subject(each.left, renaming) for each in note.statements}

    def _renamed(self, statement: Statement) -> Statement:
        """A name that only the key defines, as the question may have done, has that meaning."""
        try:
            renamed = self.renaming.statement(statement)
            if renamed.right:
                renamed = replace(renamed, right=self.key.own_names.written_out(renamed.right))
            if renamed.named and renamed.left and statement.left:
                name = statement.name
                if name and name.op is Op.SYMBOL:  # so that σ̂² and s are seen to share a letter
                    letter = build.symbol(self.renaming.name(name), *name.args, shape=name.shape)
                    left = build.substitute(statement.left, {name: letter})
                    renamed = replace(renamed, left=left)
            return renamed
        except (StepError, build.ShapeError) as error:
            return replace(statement, right=None, problem=f"in the key's letters, {error}")

    def compare(self, wanted: Statement, answer: Statement) -> Agreement:
        found = self._agreement(wanted, answer)
        if found.differs and (strange := self._unexplained(wanted, answer)):
            return undecided(f"nothing says what {', '.join(strange)} is in the key's terms")
        return found

    def _agreement(self, wanted: Statement, answer: Statement) -> Agreement:
        ours = self.ours[wanted]
        if ours.left and (name := ours.name) and name.op is Op.SYMBOL:
            letter = build.symbol(stem(name.data), *name.args, shape=name.shape)
            ours = replace(ours, left=build.substitute(ours.left, {name: letter}))
        return agreement(ours, self._against(wanted, answer), self.key.variables)

    def _unexplained(self, wanted: Statement, answer: Statement) -> list[str]:
        """No value of a symbol whose meaning is unknown is a counterexample."""
        ours, theirs = self.ours[wanted], self.theirs[answer]
        own, other = _shown(theirs), _shown(ours)
        found = [each for each in free_symbols(own) if family(each) not in self.known]
        found += [
            symbol
            for symbol in free_symbols(_shown(self.note.written_out[answer]))
            if (target := self.renaming.targets.get(family(symbol))) and target.data != symbol.data
            if target.op is Op.SYMBOL and family(target) not in _letters(ours)
            if symbol not in self.note.variables
            if not any(family(target) in _letters(self.ours[s]) for s in self.shared_rows)
        ]
        if any(map(barred, own.symbols)) != any(map(barred, other.symbols)):
            found += filter(barred, own.symbols | other.symbols)
        return list(dict.fromkeys(map(plain, found)))

    def marks(self, results: Sequence[KeyResult]) -> list[Mark]:
        """By name first, then by value, and last by being the one answer left."""
        answers = {result: self._by_name(result, results) for result in results}
        for find in (self._by_value, self._by_role):
            for result in (each for each in results if not answers[each]):
                taken = {self.subjects[each] for each in answers.values() if each and each.named}
                taken |= {self.subjects[each] for each in self.key.statements if each.named}
                rows = self.note.statements
                spare = [s for s in rows if not (s.named and self.subjects[s] in taken)]
                answers[result] = find(result, [s for s in spare if s not in answers.values()])
        return [
            Mark(result, self.compare(result.statement, answer) if answer else _MISSING, answer)
            for result, answer in answers.items()
        ]

    def _by_name(self, result: KeyResult, results: Sequence[KeyResult]) -> Statement | None:
        """The note's last word on it. A key may give one name a value in each of several cases."""
        wanted, subject = result.statement, self.subjects[result.statement]
        if not wanted.named:
            return None
        cases = [r.statement for r in results if self.subjects[r.statement] == subject]
        rows = [s for s in self.note.statements if s.named and self.subjects[s] == subject]

        def case_of(row: Statement) -> Statement:
            return max(cases, key=lambda case: (self._agrees(case, row), self._near(case, row)))

        return self._last(wanted, [row for row in rows if len(cases) < 2 or case_of(row) is wanted])

    def _last(self, wanted: Statement, rows: Sequence[Statement]) -> Statement | None:
        """A formula is not replaced by the number that it gives, or by a special case of it."""
        rows = [row for row in rows if row.boxed] or rows
        if not _is_one_value(self.key, wanted):
            rows = [row for row in rows if not _is_one_value(self.note, row)] or rows
        rows = [row for row in rows if not self._is_special_case(rows[0], row)]
        if _letters(self.ours[wanted]):
            rows = [s for s in rows if s.right is None or _letters(self.theirs[s])] or rows
        return rows[-1] if rows else None

    def _is_special_case(self, first: Statement, row: Statement) -> bool:
        """Whether the note has set a letter of the first row, as by σ₂ = σ₁, and so lost it."""
        lost = _shown(self.note.written_out[first]).symbols - _shown(row).symbols
        since = self.note.statements[self.note.place(first) + 1 : self.note.place(row)]
        settings = (
            s for s in since if s.sign == "=" and s.left and s.right and s.sides.size <= _SHORT
        )
        return any(lost & each.sides.symbols for each in settings)

    def _agrees(self, wanted: Statement, row: Statement) -> bool:
        return self._agreement(wanted, row).agrees

    def _near(self, wanted: Statement, row: Statement) -> float:
        return _overlap(self.ours[wanted], self._against(wanted, row))

    def _against(self, wanted: Statement, row: Statement) -> Statement:
        """`y = 3 − x` names y, and is also an equation."""
        return self.theirs[row] if wanted.named else replace(self.theirs[row], named=False)

    def _last_words(self, wanted: Statement, rows: Sequence[Statement]) -> list[Statement]:
        """For each name that could be the key's under another letter, the note's last word."""
        by_name: dict[object, list[Statement]] = {}
        for row in rows:
            if row.name and wanted.name and row.name.op is wanted.name.op:
                by_name.setdefault(self.subjects[row], []).append(row)
        found = filter(None, (self._last(wanted, own) for own in by_name.values()))
        return sorted(found, key=self.note.place, reverse=True)

    def _is_equation(self, row: Statement) -> bool:
        name = row.name
        return name is None or (name.op is Op.SYMBOL and family(name) in self.key.inputs)

    def _by_value(self, result: KeyResult, rows: Sequence[Statement]) -> Statement | None:
        wanted = result.statement
        if not wanted.named:
            alike = [row for row in rows if self._near(wanted, row) == 1 and self._is_equation(row)]
            return alike[-1] if alike else None
        near = (row for row in self._last_words(wanted, rows) if self._near(wanted, row))
        return next((row for row in near if self._agrees(wanted, row)), None)

    def _by_role(self, result: KeyResult, rows: Sequence[Statement]) -> Statement | None:
        wanted = result.statement
        if not result.final:
            return None
        ends = self._last_words(wanted, rows) if wanted.named else list(reversed(rows))
        ends = [row for row in ends if not _is_used(self.note, row) and row.named == wanted.named]
        return next((row for row in ends if self._near(wanted, row) >= 0.5), None)

    @cached_property
    def shared_rows(self) -> frozenset[Statement]:
        """The key's statements that the note makes too, under any name."""
        named = [each for each in self.note.statements if each.named and each.right]
        return frozenset(
            wanted
            for wanted in self.key.statements
            if wanted.named and wanted.displayed and _letters(self.ours[wanted])
            if any(self._near(wanted, row) == 1 and self._agrees(wanted, row) for row in named)
        )

    def support(self, without: Statement | None = None) -> tuple[int, float]:
        """How much speaks for this renaming, apart from the rows about one result."""
        ignored = self.subjects[without] if without else None
        subjects = {self.subjects[each] for each in self.shared_rows} - {ignored}
        return len(subjects), self.renaming.likeness

    def departure(self, mark: Mark, marks: Sequence[Mark]) -> Statement | None:
        """The first row up to the answer that is not the key's, and is not put right later."""
        if mark.answer is None:
            return None
        astray: dict[object, Statement] = {}
        used = _shown(mark.answer).symbols
        ends = [
            m.answer for m in marks if m.result.final and m.answer and m.answer.name not in used
        ]
        for row in self.note.statements[: self.note.place(mark.answer) + 1]:
            if row in ends and row is not mark.answer:  # what came before led to another result
                astray.clear()
                continue
            is_answer = row.named and self.subjects[row] == self.subjects[mark.answer]
            rivals = [mark.result.statement] if is_answer else list(self._counterparts(row))
            found = [self.compare(wanted, row) for wanted in rivals]
            subject = self.subjects[row] if row.named else None
            if any(each.agrees for each in found):
                astray.pop(subject, None)
            elif found and all(each.differs for each in found) and not self._is_recast(row, rivals):
                astray.setdefault(subject, row)
        return min(astray.values(), key=self.note.place, default=mark.answer)

    def _counterparts(self, row: Statement) -> Iterator[Statement]:
        rows = [each for each in self.key.statements if each.named == row.named]
        if not row.named:
            yield from (each for each in rows if self._near(each, row) >= 0.75 and row.displayed)
        elif same := [each for each in rows if self.subjects[each] == self.subjects[row]]:
            yield from same
        elif _is_objective(self.note, row):
            yield from (each for each in rows if _is_objective(self.key, each))

    def _is_recast(self, row: Statement, rivals: Sequence[Statement]) -> bool:
        """An objective may be negated, halved or not in logarithms, and lead to the same answer."""
        if not row.named or not (_is_objective(self.note, row) or _is_derivative(row)):
            return False
        theirs = self.theirs[row]
        if theirs.right is None:
            return False
        forms = [build.multiply(build.number(by), theirs.right) for by in (-1, 2, -2)]
        forms.append(build.multiply(build.HALF, theirs.right))
        forms += [] if theirs.right.shape else [build.function("log", theirs.right)]
        return any(
            agreement(self.ours[wanted], replace(theirs, right=form)).agrees
            for wanted in rivals
            for form in forms
        )


def _is_objective(working: Working, statement: Statement) -> bool:
    bodies = (part.args[0] for part in working.parts if part.op is Op.DERIVATIVE)
    return any(statement.name in (body, *body.args[:1]) for body in bodies if body.op in _NAMES)


def mark(key: Working, results: Sequence[KeyResult], note: Working) -> list[Mark]:
    """One renaming serves the whole note: that under which it shares the most with the key."""
    note = replace(note, kept=frozenset(key.inputs))
    readings = [_Reading(key, note, renaming) for renaming in renamings(key, note)]
    best = max(readings, key=_Reading.support) if len(readings) > 1 else readings[0]
    marks = best.marks(results)
    found = []
    for each in marks:
        if each.answer and (value := note.written_out[each.answer].right):
            each = replace(each, renamed=tuple(best.renaming.changes(value)))
        if doubt := _doubt(each, best, readings):
            each = replace(each, agreement=undecided(doubt))
        elif each.agreement.differs:
            each = replace(each, leaves=best.departure(each, marks))
        found.append(each)
    return found


def _doubt(found: Mark, best: _Reading, readings: Sequence[_Reading]) -> str:
    """Why the engine's verdict on the rows that were matched may not be one on the note."""
    rows, answer = best.note.statements, found.answer
    if answer is None:
        lines = (each.span.line for each in rows if each.left is None and each.span)
        line = next(lines, None)
        return f"it was not found, but the formula on line {line} could not be read" * bool(line)
    if found.agreement.differs:
        if _is_one_value(best.note, answer) and not _is_one_value(best.key, found.result.statement):
            return "it is given at one point only"
        if found.renamed and len(readings) == MOST_RENAMINGS and not best.shared_rows:
            return "too many of its letters are new to tell which is which"
    elif found.agreement.agrees:
        if found.renamed and not _is_pinned(found, best, readings):
            return f"it agrees if {' and '.join(found.renamed)}, but no other row bears that out"
        numbers = [each for each in rows if each.right and not each.right.symbols and each.named]
        own = [each for each in numbers if best.subjects[each] == best.subjects[answer]]
        if own and own == numbers and best.note.place(own[-1]) > best.note.place(answer):
            return "its formula agrees, but it ends on a number for which it gives no data"
    return ""


def _is_one_value(working: Working, statement: Statement) -> bool:
    """Such as I(p̂) or f(0), as opposed to the function."""
    left, defined = statement.left, {each.name for each in working.statements}
    arguments = left.args[1:] if left and left.op is Op.CALL and statement.named else ()
    letters = statement.right.symbols if statement.right else frozenset()
    return any(not each.symbols or (each in defined and each not in letters) for each in arguments)


def _is_pinned(found: Mark, best: _Reading, readings: Sequence[_Reading]) -> bool:
    """A renaming must not be chosen just because it makes the answer right."""
    wanted, answer = found.result.statement, found.answer
    return answer is None or not any(
        other.support(wanted) >= best.support(wanted) and other.compare(wanted, answer).differs
        for other in readings
        if other is not best
    )
