"""What the clauses of a claim say, as drafts that have no shapes yet."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import ZERO, relation
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import FAMILIES
from derive.maths.decide import claim
from derive.maths.decide.claim import (
    Distributed,
    ForAll,
    Given,
    Has,
    Independent,
    Property,
    Tends,
    index_letters,
)
from derive.maths.decide.hypotheses.rewording import SIGN_TRAITS
from derive.reading.explicit.drafting import membership
from derive.reading.explicit.pieces import Formula
from derive.reading.explicit.sentences import Clause
from derive.reading.notation import drafts, probability
from derive.reading.notation.arrays import COLUMN, MATRIX, SCALAR
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.names import sizes_in
from derive.reading.notation.spelling import spell, unscripted
from derive.text.latex.errors import Unreadable
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code

SIGNS = {"=": "=", ":=": "=", "=:": "=", r"\equiv": "=", "<": "<", ">": ">"}
SIGNS |= {r"\le": "≤", r"\ge": "≥", r"\ne": "≠"}
_WITHIN = (r"\subset", r"\subseteq")  # of events
_NUMBER_SETS = {"R": "real", "Q": "real", "C": "COMPLEX", "Z": "INTEGER", "N": "INTEGER POSITIVE"}
_SET_MARKS = {"+": "POSITIVE", "++": "POSITIVE", ">0": "POSITIVE", "0": "NONNEGATIVE"}
_SET_MARKS |= {"≥0": "NONNEGATIVE", "*": "NONZERO", "-": "NEGATIVE"}
EACH, OTHER = build.symbol("#i"), build.symbol("#j")


@dataclass
class Shape:
    """A kind of array, and such of its sizes as are stated."""

    subject: Term
    kind: int
    sizes: Sequence[Term] = ()
    square: bool = False


@dataclass
class Facts:
    """`later` makes the givens that need a subject's shape."""

    given: list[Given] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    later: list[tuple[Term, Callable[[Term], Sequence[Given]]]] = field(default_factory=list)
    constants: list[Term] = field(default_factory=list)
    functions: list[Term] = field(default_factory=list)
    named: list[Term] = field(default_factory=list)
    totients: list[Term] = field(default_factory=list)
    identity: Term | None = None


def as_limits(given: Given) -> Iterator[Term]:
    """What a "for all" says of its letters, as relations."""
    if isinstance(given, Term):
        yield given
    elif isinstance(given, Has) and isinstance(given.subject, Term):
        if given.trait is Trait.INTEGER:
            yield claim.is_whole(given.subject)
        elif given.trait in SIGN_TRAITS:
            for sign, end in SIGN_TRAITS[given.trait]:
                yield build.relation(sign, given.subject, end)
        elif given.trait is not Trait.REAL:
            raise Unreadable(
                Code.UNSUPPORTED, f"“for all” over what is {given.trait} is not read", 0, 0
            )
    else:
        raise Unreadable(Code.UNSUPPORTED, "this “for all” is not read", 0, 0)


def remainder_is(term: Term, modulus: Term, left_over: Term = ZERO) -> Term:
    return relation("=", build.call(claim.MOD, term, modulus), left_over)


class RelationReader:
    """Raises `Unreadable` for whatever it does not understand."""

    def __init__(self, drafter: Drafter) -> None:
        self.drafter, self.facts = drafter, Facts()

    def term(self, formula: Formula, side: int = 0) -> Term:
        return self.drafter.term(self.tree(formula, side))

    @staticmethod
    def tree(formula: Formula, side: int = 0) -> Node:
        tree = formula.sides[side].tree
        assert tree is not None
        return tree

    def comparison(self, formula: Formula, first: Term | None = None) -> Term:
        sides = [self.term(formula, at) for at in range(len(formula.sides))]
        sides[0] = first or sides[0]
        if unknown := [sign for sign in formula.signs if sign not in SIGNS]:
            raise formula.unreadable(f"the relation `{unknown[0]}` is not read here")
        links = [
            self.link(formula, SIGNS[sign], *pair)
            for sign, pair in zip(formula.signs, pairwise(sides), strict=True)
        ]
        return relation("and", *links) if links[1:] else links[0]

    def link(self, formula: Formula, sign: str, left: Term, right: Term) -> Term:
        if formula.modulus is None:
            return relation(sign, left, right)
        gap = build.add(left, drafts.negative(right))
        return relation(sign, build.call(claim.MOD, gap, self.term(formula.modulus)), ZERO)

    def related(self, clause: Clause, formula: Formula) -> None:
        given, (sign, *later) = self.facts.given, formula.signs
        if sign == r"\sim" and not later:
            return self._distributed(clause, formula)
        subjects = [*map(self.term, clause.subjects), self.term(formula)]
        if clause.listed and not clause.subjects and sign == "=":
            given += [
                claim.is_whole(subjects[0]),
                relation("≥", subjects[0], self.term(formula, 1)),
            ]
            if clause.until:
                given.append(relation("≤", subjects[0], self.term(clause.until)))
            return None
        subjects = as_family(subjects) if clause.listed else subjects
        if (
            sign in (r"\in", r"\succ", r"\succeq", r"\perp", r"\to", r"\nmid", *_WITHIN)
            and not later
        ):
            return self._worded_sign(subjects, formula, sign)
        for subject in subjects:
            stated = self.comparison(formula, subject)
            if clause.alternatives:
                stated = relation("or", stated, *map(self.comparison, clause.alternatives))
            letters = tuple(s for s in index_letters(stated) if s == EACH)
            given.append(ForAll(letters, stated) if letters else stated)
        return None

    def _worded_sign(self, subjects: list[Term], formula: Formula, sign: str) -> None:
        right, given = self.tree(formula, 1), self.facts.given
        if sign == r"\in":
            for subject in subjects:
                self.member(subject, right)
        elif sign == r"\nmid":
            multiple = self.term(formula, 1)
            given += [relation("≠", build.call(claim.MOD, multiple, s), ZERO) for s in subjects]
        elif sign in _WITHIN and len(subjects) == 1:
            small, large = subjects[0], self.term(formula, 1)
            given += _within(small, large)
        elif sign == r"\perp":
            other = self.term(formula, 1)
            self.facts.later += [(s, lambda typed: perpendicular(typed, other)) for s in subjects]
        elif sign == r"\to" and subjects[1:]:
            for function in subjects[:-1]:
                self.facts.functions.append(function)
                self.member(function, right)
        elif sign == r"\to" and len(subjects) == 1 and subjects[0].op is Op.SYMBOL:
            base, _, upper = unscripted(right)
            side = upper.core.text if upper and upper.is_mark("+", "-") else ""
            given.append(Tends(subjects[0], self.drafter.term(base if side else right), side))
        elif sign != r"\to" and self.term(formula, 1) == ZERO:
            trait = Trait.POSITIVE_DEFINITE if sign == r"\succ" else Property.SEMIDEFINITE
            given += [Has(subject, trait) for subject in subjects]
            self.facts.shapes += [Shape(subject, MATRIX, square=True) for subject in subjects]
        else:
            raise formula.unreadable(f"`{sign}` is not read here")

    def _distributed(self, clause: Clause, formula: Formula) -> None:
        left, law = self.tree(formula), probability.law(self.drafter, self.tree(formula, 1))
        if law.op is not Op.DISTRIBUTION or law.data not in FAMILIES:
            raise formula.unreadable("this distribution is not one that derive knows")
        first, *conditions = left.items
        for condition in map(self.drafter.term, conditions):
            if condition.op is Op.RELATION and condition.data == "=":
                law = drafts.replaced(law, condition.args[1], condition.args[0])
                condition = condition.args[0]
            self.facts.given.append(Has(condition, Trait.RANDOM))
        subjects = [*map(self.term, clause.subjects), self.drafter.term(first)]
        subjects = as_family(subjects) if clause.listed else subjects
        if any(subject.op is not Op.SYMBOL for subject in subjects):
            raise formula.unreadable("only a symbol can be given a distribution")
        self.facts.given += [Distributed(subject, law) for subject in subjects]
        if re.search("iid|ind", re.sub(r"\W", "", formula.run.signs[0].token.note).lower()):
            self.facts.given.append(Independent(tuple(subjects)))

    def member(self, subject: Term, node: Node) -> None:
        core = node.core
        if core.kind is NodeKind.INFIX and [c.text for c in core.children[1::2]] == [r"\setminus"]:
            whole, _, holes = core.children
            self.member(subject, whole)
            for hole in membership(self.drafter, subject, holes) or [ZERO]:
                if hole.data != "∈" or hole.args[1].op is not Op.TUPLE:
                    raise node.unreadable(f"the set `{node.latex[:40]}` is not read")
                self.facts.given += [for_each(relation("≠", subject, x)) for x in hole.args[1].args]
            return
        if found := number_set(node):
            roles, sizes = found
            own = [] if sizes is None else self.sizes(sizes)
            self.has(subject, roles)
            kind = (SCALAR, COLUMN, MATRIX)[len(own)]
            self.facts.shapes.append(Shape(subject, kind, own))
            return
        stated = membership(self.drafter, subject, node)
        if stated is None:
            raise node.unreadable(f"the set `{node.latex[:40]}` is not read")
        self.facts.given += map(for_each, stated)

    def sizes(self, node: Node) -> list[Term]:
        parts = node.factors
        if len(parts) == 3 and parts[1].core.text == "x":
            return [self.drafter.term(parts[0]), self.drafter.term(parts[2])]
        return sizes_in(self.drafter, node)

    def has(self, subject: Term, roles: set[str]) -> None:
        for role in sorted(roles):
            if role.isupper():
                trait = Trait[role] if role in Trait.__members__ else Property[role]
                self.facts.given.append(Has(subject, trait))
        if "real" in roles and roles <= {"real", "scalar"}:
            self.facts.given.append(Has(subject, Trait.REAL))


def _within(small: Term, large: Term) -> list[Given]:
    """An event that is named is built as a part of the other, which spares solving for it."""
    if small.op is not Op.SYMBOL or large.op is not Op.SYMBOL:
        chances = (build.probability("p", events) for events in ([small, large], [small]))
        return [relation("=", *chances)]
    part = build.symbol(f"#part{build.group(small, large).key}")
    events = (Has(each, Property.EVENT) for each in (small, large, part))
    return [*events, relation("=", small, relation("and", large, part))]


def as_family(subjects: list[Term]) -> list[Term]:
    """`X_1, …, X_n` is every member of X."""
    return list(
        dict.fromkeys(
            build.symbol(each.data, EACH) if each.op is Op.SYMBOL and len(each.args) == 1 else each
            for each in subjects
        )
    )


def for_each(given: Given, *, every_index: bool = False) -> Given:
    if not isinstance(given, Term):
        return given
    letters = tuple(s for s in index_letters(given) if every_index or s == EACH)
    return ForAll(letters, given) if letters else given


def number_set(node: Node) -> tuple[set[str], Node | None] | None:
    """The roles that `\\mathbb{R}_{>0}` or `\\mathbb{C}^{n \\times n}` gives, and its sizes."""
    base, lower, upper = unscripted(node)
    if spell(base) is None or base.text not in _NUMBER_SETS:
        return None
    roles = {*_NUMBER_SETS[base.text].split()}
    for script in (lower, upper):
        mark = (
            "".join(
                SIGNS.get(t.text, t.text)
                for t in script.core.tokens[script.core.first : script.core.last]
            )
            if script
            else ""
        )
        if mark in _SET_MARKS:
            roles = roles - {"POSITIVE", "real"} | {_SET_MARKS[mark]}
            upper = None if script is upper else upper
        elif script and script is lower:
            return None
    return roles, upper


def perpendicular(subject: Term, other: Term) -> list[Given]:
    if subject.shape is None:
        return [Independent((subject, other))]
    typed = build.symbol(other.data, *other.args, shape=subject.shape)
    return [relation("=", build.multiply(build.transpose(subject), typed), ZERO)]
