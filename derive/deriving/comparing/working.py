"""What a note or a derivation states, in the one form in which the two are compared."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from derive.deriving.derivation.definitions import Definitions
from derive.deriving.derivation.entries import PLUS_CONSTANT, PROPORTIONAL, TURNED, Row, RowKind
from derive.deriving.derivation.errors import StepError
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.reading.evidence import Proposal
from derive.reading.facts.fact import is_name, is_quantity
from derive.reading.model import Chain, Link, Page, Relation
from derive.text.source import Span

Family = tuple[str, int]  # a symbol's name, and how many indices it takes
UNNAMED_CONSTANT = Term(Op.CONSTANT, (), "const")
_EQUALS = (Relation.EQUAL, Relation.DEFINED, Relation.APPROXIMATE, Relation.ASSIGNED)
_SIGNS = {*TURNED, PROPORTIONAL}


@dataclass(frozen=True, eq=False)
class Statement:
    """`left sign right`, where `left` is the head of its chain. A side that was not read is None.

    A `named` one gives the value of its left side, and any other is an equation to be solved.
    `explains` says that it also holds for the rows before it, as one after "where" does.
    `last_digit` is the place to which a right side that is one decimal is rounded. `given` are
    the constraints under which it is stated.
    """

    left: Term | None
    right: Term | None
    assumptions: Assumptions
    sign: str = "="
    named: bool = False
    label: str = ""
    boxed: bool = False
    displayed: bool = True
    explains: bool = False
    last_digit: Fraction | None = None
    span: Span | None = None
    problem: str = ""
    given: tuple[Term, ...] = ()

    @property
    def name(self) -> Term | None:
        """What it gives the value of: σ for `σ² = …`, and ℓ for `ℓ(λ) = …`."""
        if not (self.named and self.left):
            return None
        name = self.left.args[0] if self.left.op is Op.POWER else self.left
        return name.args[0] if name.op is Op.CALL else name

    @property
    def sides(self) -> Term:
        return build.group(*filter(None, (self.left, self.right)))


def family(symbol: Term) -> Family:
    return symbol.data, len(symbol.args)


def free_symbols(term: Term, bound: frozenset[Term] = frozenset()) -> Iterator[Term]:
    """In reading order."""
    if term.op is Op.SYMBOL and term not in bound:
        yield term
    inner = bound | {term.args[1]} if term.op in BINDERS else bound
    for place, part in enumerate(term.args):
        yield from free_symbols(part, inner if place < 2 else bound)


def names_a_value(left: Term | None, right: Term | None) -> bool:
    if left is None or not is_quantity(left):
        return False
    name = left.args[0] if left.op is Op.POWER else left
    if right is None:
        return True
    is_condition = not is_name(left) and left.op is not Op.EXPECTATION and is_zero(right)
    is_tie = _letter_of(left) is not None and _letter_of(left) == _letter_of(right)  # gᵢ = gⱼ
    return not (is_condition or is_tie) and name not in right.walk()


def _letter_of(term: Term) -> str | None:
    symbol = term.args[0] if term.op is Op.CALL else term
    return symbol.data if symbol.op is Op.SYMBOL else None


def is_zero(term: Term) -> bool:
    return term == build.filled(0, term.shape)


@dataclass(frozen=True, eq=False)
class Working:
    """The statements in their order. The `kept` symbols are never replaced by their values."""

    statements: tuple[Statement, ...]
    kept: frozenset[Family] = frozenset()

    @cached_property
    def parts(self) -> list[Term]:
        return list(build.group(*(each.sides for each in self.statements)).walk())

    @cached_property
    def variables(self) -> frozenset[Term]:
        """What it differentiates by, and the arguments of the functions that it defines."""
        found = {part.args[1] for part in self.parts if part.op is Op.DERIVATIVE}
        for each in self.statements:
            if each.named and each.left and each.left.op is Op.CALL:
                found.update(each.left.args[1:])
        return frozenset(each for each in found if each.op is Op.SYMBOL)

    @cached_property
    def _definitions(self) -> list[Statement]:
        kept = self.kept | set(map(family, self.variables))
        return [
            each
            for each in self.statements
            if each.name and each.left and each.right and each.sign == "="
            if is_name(each.left) and not (each.name.op is Op.SYMBOL and family(each.name) in kept)
        ]

    @cached_property
    def _places(self) -> dict[Statement, int]:
        return {each: place for place, each in enumerate(self.statements)}

    def place(self, statement: Statement) -> int:
        return self._places[statement]

    def definitions_at(self, statement: Statement) -> Definitions:
        """For each name, the nearest row before that defines it, or else the next that explains."""
        here = self.place(statement)
        before = [each for each in self._definitions if self.place(each) < here]
        after = [each for each in self._definitions if self.place(each) > here and each.explains]
        calls = [part for part in self.parts if part.op is Op.CALL]
        found, seen = Definitions(), {statement.name}
        for each in (*reversed(before), *after):
            name, left, value = each.name, each.left, each.right
            if name in seen or not (name and left and value) or left.shape != value.shape:
                continue
            if name in found.written_out(value).walk():  # it would close a circle
                continue
            seen.add(name)
            pairs = [(left, value)]
            if left.op is Op.POWER and left.shape is None:
                pairs.append((name, build.power(value, build.number(1 / left.args[1].data))))
            elif left.op is Op.CALL:
                pairs.append((name, value))
            else:  # `ℓ = …` also says what ℓ(λ) is
                own = (call for call in calls if call.args[0] == name)
                pairs += [(call, value) for call in own if value.symbols >= set(call.args[1:])]
            letters = {index for index in name.args if index.op is Op.SYMBOL}
            found = Definitions((*found.pairs, *pairs), found.indices | letters)
        return found

    @cached_property
    def own_names(self) -> Definitions:
        """The definitions at its end, without the values that a special case gives its inputs."""
        found = self.definitions_at(self.statements[-1])
        own = [
            p for p in found.pairs if p[0].op is not Op.SYMBOL or family(p[0]) not in self.inputs
        ]
        return replace(found, pairs=tuple(own))

    @cached_property
    def written_out(self) -> dict[Statement, Statement]:
        """Each statement with the working's own definitions put in."""
        found = {}
        for each in self.statements:
            try:
                write = self.definitions_at(each).written_out
                left = each.left if each.named else each.left and write(each.left)
                right, given = each.right and write(each.right), tuple(map(write, each.given))
                found[each] = replace(each, left=left, right=right, given=given)
            except (StepError, build.ShapeError) as error:
                found[each] = replace(each, right=None, problem=str(error))
        return found

    @cached_property
    def inputs(self) -> dict[Family, Term]:
        """The symbols that are left when every definition is put in, each with an example."""
        found: dict[Family, Term] = {}
        for each in self.written_out.values():
            shown = each.right if each.named else each.sides
            for symbol in free_symbols(shown) if shown and (each.displayed or each.named) else ():
                found.setdefault(family(symbol), symbol)
        return found


def working_of_page(page: Page) -> Working:
    statements: list[Statement] = []
    unknowns: set[Term] = set()
    given: tuple[Term, ...] = ()
    for chain in page.chains:
        for each in _statements(chain):
            evidence = chain.evidence
            is_said = evidence.hints(Proposal.EXPLANATION, Proposal.DEFINITION)
            is_found = each.name in unknowns or evidence.hints(Proposal.SOLUTION)
            statements.append(replace(each, explains=is_said or not is_found, given=given))
            if _is_constraint(each, chain):
                given += (build.relation("=", *each.sides.args),)
            if not each.named and each.sign == "=":
                unknowns |= each.sides.symbols
    return Working(tuple(statements))


def _is_constraint(statement: Statement, chain: Chain) -> bool:
    """Such as "subject to uᵀu = 1". A derivative is 0 at one point only, so that is none."""
    left, right, evidence = statement.left, statement.right, chain.evidence
    return (
        bool(left and right and not is_name(left) and statement.sign == "=")
        and evidence.states(Proposal.CONSTRAINT)
        and not evidence.hints(Proposal.STATIONARY)
        and not any(link.left.term and link.left.term.has(Op.DERIVATIVE) for link in chain.links)
    )


def _statements(chain: Chain) -> Iterator[Statement]:
    """`A = B = C` states A = B and A = C. In `dℓ/dλ = B = 0`, the last is the equation B = 0."""
    head, sign = chain.links[0].left.term, "="
    for link in chain.links:
        step = "=" if link.relation in _EQUALS else link.relation.value
        if step not in _SIGNS or ("=" not in (step, sign) and step != sign):
            if link.relation is Relation.OTHER and link.left.problem and chain.display:
                problem = link.left.problem.message
                yield Statement(None, None, chain.assumptions, span=link.span, problem=problem)
            return
        sign = sign if step == "=" else step
        left, right = head, link.right.term
        if link is chain.links[0] and right and is_name(right) and left and not is_quantity(left):
            left, right, sign = right, left, TURNED.get(sign, sign)
            head = left
        named = names_a_value(left, right)
        if not named and link is not chain.links[0] and (names_a_value(head, None) or not head):
            left = link.left.term
        if chain.display or sign == "=" or link is not chain.links[0]:
            yield _statement(chain, link, Statement(left, right, chain.assumptions, sign, named))
        if not named and right and is_name(right):
            head = right


def _statement(chain: Chain, link: Link, bare: Statement) -> Statement:
    problem = link.right.problem or link.left.problem or (link.caveat and link.caveat.problem)
    is_partial = link.caveat is not None and not link.caveat.states
    is_decimal = bare.right is not None and bare.right.op is Op.NUMBER
    source, last = link.span.source, link.span.end_line
    return replace(
        bare,
        right=None if is_partial else bare.right,
        label=chain.labels[0] if chain.labels else "",
        boxed=r"\boxed" in "".join(source.lines(link.span.line, last)),
        displayed=chain.display,
        last_digit=link.right.last_digit if is_decimal else None,
        span=link.span,
        problem=problem.message if problem else "",
    )


def working_of_rows(rows: Sequence[Row], assumptions: Assumptions) -> Working:
    statements = []
    known: set[tuple[Term, Term]] = set()
    for row in rows:
        for pair in (*row.definitions.pairs, *row.where):
            if pair not in known and pair != (row.left, row.right):
                is_result = pair in row.where
                statements.append(Statement(*pair, assumptions, named=True, displayed=is_result))
            known.add(pair)
        if row.kind is not RowKind.EXPRESSION and not row.recalled:
            statements.append(statement_of_row(row, assumptions))
    return Working(tuple(statements))


def statement_of_row(row: Row, assumptions: Assumptions) -> Statement:
    right, sign = row.right, row.sign
    if sign == PLUS_CONSTANT:
        right, sign = build.add(right, UNNAMED_CONSTANT), "="
    named = names_a_value(row.left, right)
    label = row.labels[0] if row.labels else ""
    return Statement(
        row.left, right, assumptions, sign, named, label, row.boxed, given=row.rests_on
    )
