"""What the clauses of a claim say, as drafts that have no shapes yet."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, pairwise

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import INFINITY, ONE, TWO, ZERO, relation
from derive.maths.algebra.functions import applied
from derive.maths.algebra.shorthand import MINUS_INFINITY
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import FAMILIES
from derive.maths.decide import claim
from derive.maths.decide.claim import (
    DependsOn,
    Distributed,
    ForAll,
    Given,
    Has,
    Independent,
    Property,
    Tends,
    index_letters,
)
from derive.maths.decide.rewording import SIGN_TRAITS
from derive.reading.explicit.drafting import membership
from derive.reading.explicit.pieces import Formula
from derive.reading.explicit.sentences import Clause, Description
from derive.reading.notation import drafts, probability
from derive.reading.notation.arrays import COLUMN, MATRIX, ROW, SCALAR
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.names import sizes_in
from derive.reading.notation.spelling import spell, unscripted
from derive.text.latex.errors import Unreadable
from derive.text.latex.tree import Node
from derive.text.results import Code

SIGNS = {"=": "=", ":=": "=", "=:": "=", r"\equiv": "=", "<": "<", ">": ">"}
SIGNS |= {r"\le": "≤", r"\ge": "≥", r"\ne": "≠"}
_NUMBER_SETS = {"R": "real", "Q": "real", "C": "COMPLEX", "Z": "INTEGER", "N": "INTEGER POSITIVE"}
_SET_MARKS = {"+": "POSITIVE", "++": "POSITIVE", ">0": "POSITIVE", "0": "NONNEGATIVE"}
_SET_MARKS |= {"≥0": "NONNEGATIVE", "*": "NONZERO", "-": "NEGATIVE"}
_BOUNDS = {"above": ">", "below": "<", "least": "≥", "most": "≤"}
_X = build.symbol("#x")
_EACH, _OTHER = build.symbol("#i"), build.symbol("#j")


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


class FactReader:
    """Raises `Unreadable` for whatever it does not understand."""

    def __init__(self, drafter: Drafter) -> None:
        self.drafter, self.facts = drafter, Facts()

    def term(self, formula: Formula, side: int = 0) -> Term:
        return self.drafter.term(self._tree(formula, side))

    @staticmethod
    def _tree(formula: Formula, side: int = 0) -> Node:
        tree = formula.sides[side].tree
        assert tree is not None
        return tree

    def read(self, clause: Clause) -> None:
        if clause.description is not None:
            if "imaginary" in clause.description and clause.subjects[0].signs:
                return
            subjects = [*map(self.term, clause.subjects)]
            self._described(_as_family(subjects) if clause.listed else subjects, clause)
        elif clause.divides:
            multiple = self.term(clause.divides)
            self.facts.given += [remainder_is(multiple, self.term(s)) for s in clause.subjects]
        elif clause.relation:
            self._related(clause, clause.relation)

    def read_cases(self, cases: Sequence[tuple[Formula, Sequence[Clause]]]) -> None:
        """A case of a function or a sequence holds at every argument that meets its condition."""
        earlier: list[Term] = []
        for formula, clauses in cases:
            inner = FactReader(self.drafter)
            for clause in clauses:
                inner.read(clause)
            where = [limit for each in inner.facts.given for limit in as_limits(each)]
            stated = self.comparison(formula)
            condition = relation("and", *where) if where else None
            where = where or [relation("=", each, ZERO) for each in earlier]
            earlier += filter(None, [condition])
            head = stated.args[0]
            places = head.args[head.op is Op.CALL :] if head.op in (Op.CALL, Op.SYMBOL) else ()
            variables = tuple(dict.fromkeys(p for p in places if p.op is Op.SYMBOL))
            self.facts.given.append(ForAll(variables, stated, tuple(where)))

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

    def _related(self, clause: Clause, formula: Formula) -> None:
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
        subjects = _as_family(subjects) if clause.listed else subjects
        if sign in (r"\in", r"\succ", r"\succeq", r"\perp", r"\to") and not later:
            return self._worded_sign(subjects, formula, sign)
        for subject in subjects:
            stated = self.comparison(formula, subject)
            if clause.alternatives:
                stated = relation("or", stated, *map(self.comparison, clause.alternatives))
            letters = tuple(s for s in index_letters(stated) if s == _EACH)
            given.append(ForAll(letters, stated) if letters else stated)
        return None

    def _worded_sign(self, subjects: list[Term], formula: Formula, sign: str) -> None:
        right, given = self._tree(formula, 1), self.facts.given
        if sign == r"\in":
            for subject in subjects:
                self._member(subject, right)
        elif sign == r"\perp":
            other = self.term(formula, 1)
            self.facts.later += [(s, lambda typed: _perpendicular(typed, other)) for s in subjects]
        elif sign == r"\to" and subjects[1:]:
            for function in subjects[:-1]:
                self.facts.functions.append(function)
                self._member(function, right)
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
        left, law = self._tree(formula), probability.law(self.drafter, self._tree(formula, 1))
        if law.op is not Op.DISTRIBUTION or law.data not in FAMILIES:
            raise formula.unreadable("this distribution is not one that derive knows")
        first, *conditions = left.items
        for condition in map(self.drafter.term, conditions):
            if condition.op is Op.RELATION and condition.data == "=":
                law = drafts.replaced(law, condition.args[1], condition.args[0])
                condition = condition.args[0]
            self.facts.given.append(Has(condition, Trait.RANDOM))
        subjects = [*map(self.term, clause.subjects), self.drafter.term(first)]
        subjects = _as_family(subjects) if clause.listed else subjects
        if any(subject.op is not Op.SYMBOL for subject in subjects):
            raise formula.unreadable("only a symbol can be given a distribution")
        self.facts.given += [Distributed(subject, law) for subject in subjects]
        if re.search("iid|ind", re.sub(r"\W", "", formula.run.signs[0].token.note).lower()):
            self.facts.given.append(Independent(tuple(subjects)))

    def _member(self, subject: Term, node: Node) -> None:
        if found := _number_set(node):
            roles, sizes = found
            own = [] if sizes is None else self._sizes(sizes)
            self._has(subject, roles)
            kind = (SCALAR, COLUMN, MATRIX)[len(own)]
            self.facts.shapes.append(Shape(subject, kind, own))
            return
        stated = membership(self.drafter, subject, node)
        if stated is None:
            raise node.unreadable(f"the set `{node.latex[:40]}` is not read")
        self.facts.given += map(_for_each, stated)

    def _sizes(self, node: Node) -> list[Term]:
        parts = node.factors
        if len(parts) == 3 and parts[1].core.text == "x":
            return [self.drafter.term(parts[0]), self.drafter.term(parts[2])]
        return sizes_in(self.drafter, node)

    def _has(self, subject: Term, roles: set[str]) -> None:
        for role in sorted(roles):
            if role.isupper():
                trait = Trait[role] if role in Trait.__members__ else Property[role]
                self.facts.given.append(Has(subject, trait))
        if "real" in roles and roles <= {"real", "scalar"}:
            self.facts.given.append(Has(subject, Trait.REAL))

    def _described(self, subjects: list[Term], clause: Clause) -> None:
        said = clause.description
        assert said is not None
        roles = said.roles - ({"INCREASING", "DECREASING"} if "sequence" in said else set())
        is_function = "function" in said or (
            bool(roles & {"CONTINUOUS", "INCREASING", "DECREASING"}) and "RANDOM" not in roles
        )
        if "standard" in said or "kronecker" in said or "imaginary" in said:
            if any(s.op is Op.SYMBOL and s.data not in _STANDARD_LETTERS for s in subjects):
                raise clause.subjects[0].unreadable("this letter cannot be given that meaning")
            return
        for subject in subjects:
            if subject.op is Op.CALL and is_function:
                self.facts.given.append(DependsOn(subject.args[0], subject.args[1:]))
                subject = subject.args[0]
            if subject.op is Op.POWER and "complement" in said:
                continue
            if is_function:
                self.facts.functions.append(subject)
            self._has(subject, roles)
            self._shape(subject, said, len(subjects))
            self.facts.given += map(_for_each, self._of_each(subject, said, is_function))
            self._of_chance(subject, said, clause.subjects[0])
        self.facts.given += self._of_all(subjects, said)

    def _named(self, said: Description, role: str) -> list[Term]:
        return [self.term(formula) for formula in said.formulas.get(role, ())]

    def _shape(self, subject: Term, said: Description, company: int) -> None:
        is_law = any(role.startswith("law") for role in said.roles)
        written = [] if is_law else said.formulas.get("size", ())
        sizes = [size for each in written for size in self._sizes(self._tree(each))]
        if "identity" in said:
            self.facts.identity = sizes[0] if sizes else self.facts.identity
            if subject.op is Op.IDENTITY:
                return
            self.facts.later.append((subject, _is_identity))
        alone = company == 1 or "matrix" in said
        is_square = "square" in said or "identity" in said
        is_square |= (
            alone and bool(said.roles & {"orthogonal", "orthonormal"}) and "vector" not in said
        )
        if len(sizes) == 2 or "matrix" in said or is_square:
            self.facts.shapes.append(Shape(subject, MATRIX, sizes, is_square))
        elif "vector" in said or "row" in said or sizes:
            self.facts.shapes.append(Shape(subject, ROW if "row" in said else COLUMN, sizes))
        elif "scalar" in said and "set" not in said:
            self.facts.shapes.append(Shape(subject, SCALAR))
        for formula in said.formulas.get("set", ()):
            self._member(subject, self._tree(formula))
        if said.roles & {"constant", "certain", "scalar"} and "RANDOM" not in said:
            self.facts.constants.append(subject)
        if "constant" in said and "function" not in said and subject.op is Op.SYMBOL:
            self.facts.given.append(DependsOn(subject, ()))
        for role in sorted(said.roles & _OF_ARRAYS.keys()):
            if role != "orthogonal" or is_square:
                self.facts.later.append((subject, _OF_ARRAYS[role]))

    def _of_each(self, subject: Term, said: Description, is_function: bool) -> Iterator[Given]:
        for role, sign in _BOUNDS.items():
            yield from (relation(sign, subject, end) for end in self._named(said, role))
        if "nonpositive" in said:
            yield relation("≤", subject, ZERO)
        if "chance" in said:
            yield from (relation("≥", subject, ZERO), relation("≤", subject, ONE))
        for role, left_over in (("even", ZERO), ("odd", ONE)):
            if role in said and is_function:
                yield Has(subject, Property[role.upper()])
            elif role in said:
                yield from (claim.is_whole(subject), remainder_is(subject, TWO, left_over))
        for role, sign in (("INCREASING", "<"), ("DECREASING", ">")):
            if role in said and "sequence" in said:
                pair = (build.symbol(subject.data, i) for i in (_EACH, build.add(_EACH, ONE)))
                yield relation(sign, *pair)
        yield from (remainder_is(subject, each) for each in self._named(said, "multiple"))
        yield from (_coprime(subject, each) for each in self._named(said, "coprime"))
        for each in self._named(said, "perpendicular"):
            yield relation("=", drafts.inner(subject, each), ZERO)
        for matrix, value in zip(
            *(self._named(said, r) for r in ("eigenmatrix", "eigenvalue")), strict=True
        ):
            yield relation("=", drafts.times(matrix, subject), drafts.times(value, subject))
        for matrix in self._named(said, "spectrum"):
            self.facts.shapes.append(Shape(matrix, MATRIX, square=True))
            self.facts.later.append((matrix, partial(_has_spectrum, subject.data)))
        for matrix in self._named(said, "root"):
            self.facts.shapes.append(Shape(matrix, MATRIX, square=True))
            self.facts.later.append((matrix, partial(_has_eigenvalue, subject)))
        if variables := self._named(said, "variable"):
            yield DependsOn(subject, tuple(variables))
        if "totient" in said:
            self.facts.totients.append(subject)
        if "sigmoid" in said:
            yield ForAll((_X,), relation("=", build.call(subject, _X), applied("sigmoid", _X)))
        if "step" in said:
            step = build.cases(ONE, relation("≥", _X, ZERO), ZERO)
            yield ForAll((_X,), relation("=", build.call(subject, _X), step))
        for each in self._named(said, "average"):
            letters = index_letters(each) or (_EACH,)
            member = each if each.args else build.symbol(each.data, _EACH)
            total, count = (
                build.bind(Op.SUM, t, letters[0]) for t in (member, build.power(member, ZERO))
            )
            yield relation("=", subject, build.divide(total, count))
        for each in self._named(said, "complement"):
            yield from (Has(event, Property.EVENT) for event in (each, subject))
            yield relation("=", subject, relation("=", each, ZERO))

    def _of_chance(self, subject: Term, said: Description, place: Formula) -> None:
        given = self.facts.given
        known = {
            role: self._named(said, role) for role in ("mean", "variance", "rate", "parameter")
        }
        known["mean"] += [ZERO] * ("centred" in said)
        known["variance"] += [build.power(each, TWO) for each in self._named(said, "deviation")]
        known["variance"] += [ONE] * ("standardised" in said)
        known["rate"] += [build.divide(ONE, each) for each in self._named(said, "scale")]
        names = [role.removeprefix("law:") for role in said.roles if role.startswith("law:")]
        for formula in said.formulas.get("law", ()):
            given.append(Distributed(subject, probability.law(self.drafter, self._tree(formula))))
        for formula in said.formulas.get("density", ()):
            return self._with_density(subject, formula, said)
        if names:
            parameters = self._parameters(names[0], known, said)
            if len(parameters) != len(FAMILIES[names[0]].parameters):
                raise place.unreadable(f"the parameters of this {names[0]} law are not all given")
            given.append(Distributed(subject, build.distribution(names[0], *parameters)))
            return None
        if known["rate"] or known["parameter"] or "interval" in said:
            raise place.unreadable("it has parameters, but names no distribution")
        moments = [(build.expectation(subject), each) for each in known["mean"]]
        moments += [(build.covariance(subject, subject), each) for each in known["variance"]]
        moments += [
            (build.covariance(subject, o), ZERO) for o in self._named(said, "uncorrelated_with")
        ]
        given += [Has(subject, Trait.RANDOM)] * bool(moments)
        given += [_for_each(relation("=", *pair), every_index=True) for pair in moments]
        return None

    def _with_density(self, subject: Term, formula: Formula, said: Description) -> None:
        """The density is a function that is named, and perhaps given a formula."""
        named = self.term(formula)
        head = named.args[0] if named.op is Op.CALL else named
        if head.op is not Op.SYMBOL:
            raise formula.unreadable("a density is given as `f` or as `f(x) = …`")
        ends = self._parameters("uniform", defaultdict(list), said) or [MINUS_INFINITY, INFINITY]
        value = build.call(head, claim.OUTCOME)
        self.facts.functions.append(head)
        self.facts.given.append(
            Distributed(subject, build.distribution(claim.BY_DENSITY, value, *ends))
        )
        if formula.signs:
            self.facts.given.append(ForAll(named.args[1:], self.comparison(formula)))

    def _parameters(self, name: str, known: dict[str, list[Term]], said: Description) -> list[Term]:
        listed = [*self._named(said, "size"), *known["parameter"]]
        for formula in said.formulas.get("interval", ()):
            listed += map(self.drafter.term, self._tree(formula).core.children[0].items)
        if name == "exponential":
            return [*listed, *known["rate"], *(build.divide(ONE, each) for each in known["mean"])]
        means = known["mean"] if name in ("normal", "poisson", "bernoulli") else []
        return [*listed, *means, *known["rate"], *(known["variance"] if name == "normal" else [])]

    def _of_all(self, subjects: list[Term], said: Description) -> Iterator[Given]:
        pairs = list(combinations(subjects, 2))
        if len(subjects) == 1 and (letters := index_letters(subjects[0])):
            pairs = [(subjects[0], drafts.replaced(subjects[0], letters[-1], _OTHER))]
        stated: list[Term] = []
        for one, other in pairs:
            stated += [relation("≠", one, other)] * ("distinct" in said)
            stated += [_coprime(one, other)] * ("coprime" in said.roles)
            if said.roles & {"orthogonal", "orthonormal"} and "matrix" not in said:
                stated.append(relation("=", drafts.inner(one, other), ZERO))
                self.facts.shapes += [Shape(each, COLUMN) for each in subjects]
            if "uncorrelated" in said:
                stated.append(relation("=", build.covariance(one, other), ZERO))
            if "disjoint" in said and len(subjects) == 1:
                stated.append(relation("=", build.probability("p", [one, other]), ZERO))

        if "disjoint" in said and subjects[1:]:
            yield from _cases_of_one_variable(subjects, "exhaustive" in said)
        elif "exhaustive" in said and pairs:
            chance = build.probability("p", subjects)
            stated.append(relation("=", build.bind(Op.SUM, chance, index_letters(chance)[-1]), ONE))
        for each in stated:
            letters = index_letters(each)
            apart = (
                (relation("≠", index_letters(subjects[0])[-1], _OTHER),)
                if _OTHER in letters
                else ()
            )
            yield ForAll(letters, each, apart) if apart else each
        if "independent" in said:
            members = all(_EACH in each.symbols for each in subjects)
            yield Independent(tuple(subjects), members, "identical" in said)
        if conditions := self._named(said, "independent_given"):
            yield Independent(tuple(subjects), conditions=tuple(conditions))
        for other in self._named(said, "independent_of"):
            yield from (Independent((each, other)) for each in subjects)


_STANDARD_LETTERS = frozenset({r"\Gamma", "B", r"\mathrm{B}", r"\Phi", r"\delta", "i", "j"})


def _as_family(subjects: list[Term]) -> list[Term]:
    """`X_1, …, X_n` is every member of X."""
    return list(
        dict.fromkeys(
            build.symbol(each.data, _EACH) if each.op is Op.SYMBOL and len(each.args) == 1 else each
            for each in subjects
        )
    )


def _cases_of_one_variable(events: Sequence[Term], exhaustive: bool) -> Iterator[Given]:
    """Disjoint events are the values of a variable that says which of them happens."""
    which = build.symbol(f"#which{build.group(*events).key}")
    values = [*map(build.number, range(1, len(events) + 2 - exhaustive))]
    yield from (Has(which, Trait.RANDOM), relation("∈", which, build.group(*values)))
    for event, value in zip(events, values, strict=False):
        yield relation("=", event, relation("=", which, value))


def _for_each(given: Given, *, every_index: bool = False) -> Given:
    if not isinstance(given, Term):
        return given
    letters = tuple(s for s in index_letters(given) if every_index or s == _EACH)
    return ForAll(letters, given) if letters else given


def _number_set(node: Node) -> tuple[set[str], Node | None] | None:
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


def _coprime(one: Term, other: Term) -> Term:
    return relation("=", build.call(claim.GCD, one, other), ONE)


def _perpendicular(subject: Term, other: Term) -> list[Given]:
    if subject.shape is None:
        return [Independent((subject, other))]
    typed = build.symbol(other.data, *other.args, shape=subject.shape)
    return [relation("=", build.multiply(build.transpose(subject), typed), ZERO)]


def _is_identity(matrix: Term) -> list[Given]:
    return [relation("=", matrix, build.identity(build.dimensions(matrix)[0]))]


def _has_spectrum(name: str, matrix: Term) -> list[Given]:
    """The sums of the first n powers of n numbers decide them."""
    size = build.dimensions(matrix)[0]
    powers = build.bind(Op.SUM, build.power(build.symbol(name, _EACH), _OTHER), _EACH, ONE, size)
    where = claim.is_whole(_OTHER), relation("≥", _OTHER, ONE), relation("≤", _OTHER, size)
    return [
        ForAll((_OTHER,), relation("=", build.trace(build.power(matrix, _OTHER)), powers), where)
    ]


def _has_eigenvalue(value: Term, matrix: Term) -> list[Given]:
    shift = build.multiply(value, build.identity(build.dimensions(matrix)[0]))
    return [relation("=", build.determinant(build.subtract(matrix, shift)), ZERO)]


def _adjoint(matrix: Term) -> Term:
    return build.transpose(build.entrywise(lambda x: build.function("conjugate", x), matrix))


def _ones(size: Term) -> Term:
    return build.filled(1, (size, ONE))


def _gram(matrix: Term) -> Term:
    return build.multiply(build.transpose(matrix), matrix)


def _sums_to_one(array: Term) -> list[Given]:
    rows, columns = build.dimensions(array)
    total = relation("=", build.multiply(array, _ones(columns)), _ones(rows))
    return [Has(array.args[0] if array.op is Op.TRANSPOSE else array, Trait.NONNEGATIVE), total]


_OF_ARRAYS: dict[str, Callable[[Term], Sequence[Given]]] = {
    "orthogonal": lambda m: [Has(m, Trait.ORTHONORMAL)],
    "orthonormal": lambda m: [Has(m, Trait.ORTHONORMAL)],
    "skew": lambda m: [relation("=", build.transpose(m), build.negate(m))],
    "hermitian": lambda m: [relation("=", _adjoint(m), m)],
    "unitary": lambda m: _is_identity(build.multiply(_adjoint(m), m)),
    "singular": lambda m: [relation("=", build.determinant(m), ZERO)],
    "orthonormal_rows": lambda m: _is_identity(_gram(build.transpose(m))),
    "full_columns": lambda m: [Has(_gram(m), Trait.INVERTIBLE)],
    "full_rows": lambda m: [Has(_gram(build.transpose(m)), Trait.INVERTIBLE)],
    "stochastic": _sums_to_one,
    "simplex": lambda v: _sums_to_one(build.transpose(v)),
    "ones": lambda v: [relation("=", v, build.filled(1, v.shape))],
}
