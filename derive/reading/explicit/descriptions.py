"""What the words of a hypothesis say of its subjects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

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
    index_letters,
)
from derive.reading.explicit.arrays import (
    OF_ARRAYS,
    has_eigenvalue,
    has_spectrum,
    is_identity,
    is_on_axis,
    is_standard_normal,
)
from derive.reading.explicit.facts import (
    EACH,
    OTHER,
    RelationReader,
    Shape,
    as_family,
    as_limits,
    for_each,
    remainder_is,
)
from derive.reading.explicit.pieces import Formula
from derive.reading.explicit.sentences import Clause, Description
from derive.reading.notation import drafts, probability
from derive.reading.notation.arrays import COLUMN, MATRIX, ROW, SCALAR
from derive.reading.notation.spelling import letter_in
from derive.text.latex.errors import Unreadable
from derive.text.results import Code

_BOUNDS = {"above": ">", "below": "<", "least": "≥", "most": "≤"}

_X = build.symbol("#x")
# Said of only part of a function's domain, these are passed over, which takes less for granted.
_REGULARITY = frozenset({"local", "function", "real", "CONTINUOUS", "SMOOTH"})

_STANDARD_LETTERS = frozenset(
    {r"\Gamma", "B", r"\mathrm{B}", r"\Phi", r"\psi", r"\delta", "i", "j"}
)


class FactReader(RelationReader):
    def read(self, clause: Clause) -> None:
        if clause.description is not None:
            if "imaginary" in clause.description and clause.subjects[0].signs:
                return
            subjects = [*map(self.term, clause.subjects)]
            self._described(as_family(subjects) if clause.listed else subjects, clause)
        elif clause.divides:
            multiple = self.term(clause.divides)
            self.facts.given += [remainder_is(multiple, self.term(s)) for s in clause.subjects]
        elif clause.relation:
            self.related(clause, clause.relation)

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

    def _described(self, subjects: list[Term], clause: Clause) -> None:
        said = clause.description
        assert said is not None
        roles = said.roles - ({"INCREASING", "DECREASING"} if "sequence" in said else set())
        called = self.drafter.usage.functions
        is_function = all(each.op is Op.SYMBOL and each.data in called for each in subjects)
        is_function &= bool(roles & {"even", "odd", "INVERTIBLE"})
        is_function |= "mentioned" in said and all(each.op is Op.CALL for each in subjects)
        is_function |= "function" in said or (
            bool(roles & {"CONTINUOUS", "INCREASING", "DECREASING"}) and "RANDOM" not in roles
        )
        if "constant" in said:
            is_function |= all(each.op is Op.CALL for each in subjects)
            is_function |= all(self.drafter.usage.ordinary.get(each.data) for each in subjects)
            roles |= {"CONSTANT"} if is_function else set()
        if "MONOTONE" in said and "sequence" in said:
            raise clause.subjects[0].unreadable("it does not say whether it rises or falls")
        if "weak" in said and "sequence" not in said:
            roles |= {"MAY_BE_FLAT"}
        if "INVERTIBLE" in roles and is_function and "matrix" not in said:
            said = replace(said, roles=said.roles - {"square"})
            roles = roles - {"INVERTIBLE", "square"} | {"ONE_TO_ONE"}
        if "standard" in said or "kronecker" in said or "imaginary" in said:
            if any(s.op is Op.SYMBOL and s.data not in _STANDARD_LETTERS for s in subjects):
                raise clause.subjects[0].unreadable("this letter cannot be given that meaning")
            return
        if "vector" in said and said.roles & {"matrix", "square", "identity"}:
            raise clause.subjects[0].unreadable(
                "some of its words are for a matrix, and not a vector"
            )
        if "local" in said and (roles - _REGULARITY or said.notions):
            raise clause.subjects[0].unreadable("what holds only on part of its domain is not read")
        roles = roles - {"CONTINUOUS", "SMOOTH"} if "local" in said else roles
        for subject in subjects:
            if arguments := self._named(said, "argument"):
                self._varies_with(subject, arguments, clause.subjects[0])
            if subject.op is Op.CALL and is_function:
                self.facts.given.append(DependsOn(subject.args[0], subject.args[1:]))
                subject = subject.args[0]
            if subject.op is Op.POWER and "complement" in said:
                continue
            if is_function:
                self.facts.functions.append(subject)
            if "basis" in said and (axis := _axis_of(subject)):
                self.facts.later.append((subject, partial(is_on_axis, axis)))
            self.has(subject, roles - {"ONE_HOT"} if "basis" in said and axis else roles)
            self._shape(subject, said, len(subjects))
            self.facts.given += map(for_each, self._of_each(subject, said, is_function))
            self._of_chance(subject, said, clause.subjects[0])
        if clause.listed and said.roles >= {"disjoint", "exhaustive"}:
            ends = [self.term(clause.subjects[at]) for at in (0, -1)]
            if len(subjects) != 1 or any(len(end.args) != 1 for end in ends):
                raise clause.subjects[0].unreadable("these events are not one numbered family")
            self.facts.given += _partition(subjects[0], *(end.args[0] for end in ends))
            said = replace(said, roles=said.roles - {"disjoint", "exhaustive"})
        self.facts.given += self._of_all(subjects, said)

    def _varies_with(self, subject: Term, arguments: list[Term], place: Formula) -> None:
        """It is "differentiable in θ"."""
        if subject.op is not Op.CALL:
            self.facts.given.append(DependsOn(subject, tuple(arguments)))
        elif any(
            v not in subject.symbols and v.data not in subject.args[0].data for v in arguments
        ):
            raise place.unreadable("it is not written as a function of that")

    def _named(self, said: Description, role: str) -> list[Term]:
        return [self.term(formula) for formula in said.formulas.get(role, ())]

    def _shape(self, subject: Term, said: Description, company: int) -> None:
        is_law = any(role.startswith("law") for role in said.roles)
        written = [] if is_law else said.formulas.get("size", ())
        sizes = [size for each in written for size in self.sizes(self.tree(each))]
        if "identity" in said:
            self.facts.identity = sizes[0] if sizes else self.facts.identity
            if subject.op is Op.IDENTITY:
                return
            self.facts.later.append((subject, is_identity))
        alone = company == 1 or "matrix" in said
        is_square = "square" in said or "identity" in said
        is_square |= (
            alone and bool(said.roles & {"orthogonal", "orthonormal"}) and "vector" not in said
        )
        if len(sizes) == 2 or "matrix" in said or is_square:
            self.facts.shapes.append(Shape(subject, MATRIX, sizes, is_square))
        elif "vector" in said or "row" in said or sizes:
            self.facts.shapes.append(Shape(subject, ROW if "row" in said else COLUMN, sizes))
        elif ("scalar" in said or said.roles & {"CONVEX", "CONCAVE"}) and "set" not in said:
            self.facts.shapes.append(Shape(subject, SCALAR))
        for formula in said.formulas.get("set", ()):
            self.member(subject, self.tree(formula))
        if said.roles & {"constant", "certain", "scalar"} and "RANDOM" not in said:
            self.facts.constants.append(subject)
        if "constant" in said and subject not in self.facts.functions and subject.op is Op.SYMBOL:
            self.facts.given.append(DependsOn(subject, ()))
        for role in sorted(said.roles & OF_ARRAYS.keys()):
            if role != "orthogonal" or is_square:
                self.facts.later.append((subject, OF_ARRAYS[role]))

    def _of_each(self, subject: Term, said: Description, is_function: bool) -> Iterator[Given]:
        yield from self._bounds(subject, said, is_function)
        if "timed" in said:
            yield DependsOn(subject, (build.symbol("t"),))
        if "named" in said:
            self.facts.named.append(subject)
        if "quantity" in said:
            yield Has(subject, Trait.POSITIVE)
        for each in self._named(said, "axis"):
            self.facts.later.append((subject, partial(is_on_axis, each)))
        if "nonpositive" in said:
            yield relation("≤", subject, ZERO)
        if "chance" in said:
            yield from (relation("≥", subject, ZERO), relation("≤", subject, ONE))
        for role, left_over in (("even", ZERO), ("odd", ONE)):
            if role in said and is_function:
                yield Has(subject, Property[role.upper()])
            elif role in said:
                yield from (claim.is_whole(subject), remainder_is(subject, TWO, left_over))
        for role, sign in (("INCREASING", "<≤"), ("DECREASING", ">≥")):
            if role in said and "sequence" in said:
                pair = (build.symbol(subject.data, i) for i in (EACH, build.add(EACH, ONE)))
                yield relation(sign["weak" in said], *pair)
        yield from (remainder_is(subject, each) for each in self._named(said, "multiple"))
        yield from (coprime(subject, each) for each in self._named(said, "coprime"))
        for each in self._named(said, "perpendicular"):
            yield relation("=", drafts.inner(subject, each), ZERO)
        for matrix, value in zip(
            *(self._named(said, r) for r in ("eigenmatrix", "eigenvalue")), strict=True
        ):
            yield relation("=", drafts.times(matrix, subject), drafts.times(value, subject))
        for matrix in self._named(said, "spectrum"):
            self.facts.shapes.append(Shape(matrix, MATRIX, square=True))
            self.facts.later.append((matrix, partial(has_spectrum, subject.data)))
        for matrix in self._named(said, "root"):
            self.facts.shapes.append(Shape(matrix, MATRIX, square=True))
            self.facts.later.append((matrix, partial(has_eigenvalue, subject)))
        if variables := self._named(said, "variable"):
            yield DependsOn(subject, tuple(_unpacked(variables)))
        yield from self._by_formula(subject, said)
        if "totient" in said:
            self.facts.totients.append(subject)
        if "sigmoid" in said:
            yield ForAll((_X,), relation("=", build.call(subject, _X), applied("sigmoid", _X)))
        if "step" in said:
            step = build.cases(ONE, relation("≥", _X, ZERO), ZERO)
            yield ForAll((_X,), relation("=", build.call(subject, _X), step))
        for each in self._named(said, "average"):
            letters = index_letters(each) or (EACH,)
            member = each if each.args else build.symbol(each.data, EACH)
            total, count = (
                build.bind(Op.SUM, t, letters[0]) for t in (member, build.power(member, ZERO))
            )
            yield relation("=", subject, build.divide(total, count))
        for each in self._named(said, "complement"):
            yield from (Has(event, Property.EVENT) for event in (each, subject))
            yield relation("=", subject, relation("=", each, ZERO))

    def _bounds(self, subject: Term, said: Description, is_function: bool) -> Iterator[Given]:
        """Those of a function hold at every argument. "Between" takes in its ends for integers."""
        ends = [(sign, end) for role, sign in _BOUNDS.items() for end in self._named(said, role)]
        for role, signs in (("from", ">≥"), ("until", "<≤")):
            ends += [(signs["INTEGER" in said], end) for end in self._named(said, role)]
        for end in self._named(said, "within"):
            ends += [("≥", drafts.negative(end)), ("≤", end)]
        is_called = is_function or subject.data in self.drafter.usage.functions
        for sign, end in ends:
            if is_called and subject.op is Op.SYMBOL:
                yield ForAll((_X,), relation(sign, build.call(subject, _X), end))
            else:
                yield relation(sign, subject, end)

    def _by_formula(self, subject: Term, said: Description) -> Iterator[Given]:
        """What some phrases say is one formula."""
        pairs = [(subject, each) for each in self._named(said, "indivisible")]
        pairs += [(each, subject) for each in self._named(said, "nondivisor")]
        yield from (relation("≠", build.call(claim.MOD, *pair), ZERO) for pair in pairs)
        for each in self._named(said, "rank"):
            yield relation("=", build.call(claim.RANK, subject), each)
        if "free" in said:
            yield DependsOn(subject, ())
        if "harmonic" in said and len(subject.args) == 1:
            total = build.bind(Op.SUM, build.divide(ONE, OTHER), OTHER, ONE, EACH)
            yield ForAll((EACH,), relation("=", build.symbol(subject.data, EACH), total))
        value = build.call(subject, _X)
        for each in self._named(said, "inverse"):
            if (
                each.data in self.drafter.usage.functions
                or subject.data in self.drafter.usage.functions
            ):
                self.facts.functions += [subject, each]
                undone = build.call(build.symbol(f"{each.data}^{{-1}}", *each.args), _X)
                yield ForAll((_X,), relation("=", value, undone))
            else:
                yield relation("=", subject, build.inverse(each))
        if "bell" in said:
            yield ForAll((_X,), relation("=", value, FAMILIES["normal"].density(_X, ZERO, ONE)))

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
            given.append(Distributed(subject, probability.law(self.drafter, self.tree(formula))))
        for formula in said.formulas.get("density", ()):
            return self._with_density(subject, formula, said)
        if names:
            names = ["discrete uniform" if name == "discrete" else name for name in names]
            parameters = self._parameters(names[0], known, said)
            if len(parameters) != len(FAMILIES[names[0]].parameters):
                raise place.unreadable(f"the parameters of this {names[0]} law are not all given")
            if names == ["normal"] and said.roles >= {"vector", "standardised", "centred"}:
                self.facts.later.append((subject, is_standard_normal))
                self.facts.given.append(Has(subject, Trait.RANDOM))
                return None
            given.append(Distributed(subject, build.distribution(names[0], *parameters)))
            return None
        if "EVENT" in said and len(known["parameter"]) == 1:
            stated = relation("=", build.probability("P", [subject]), known["parameter"].pop())
            given.append(for_each(stated, every_index=True))
        if weights := self._named(said, "weight"):
            values = self._named(said, "outcome")
            if len(values) != len(weights):
                raise place.unreadable("it has not as many probabilities as values")
            given += [Has(subject, Trait.RANDOM), relation("∈", subject, build.group(*values))]
            for value, weight in zip(values, weights, strict=True):
                chance = build.probability("P", [relation("=", subject, value)])
                given.append(relation("=", chance, weight))
        elif values := self._named(said, "outcome"):
            given.append(for_each(relation("∈", subject, build.group(*values))))
        if known["rate"] or known["parameter"] or "interval" in said:
            raise place.unreadable("it has parameters, but names no distribution")
        moments = [(build.expectation(subject), each) for each in known["mean"]]
        moments += [(build.covariance(subject, subject), each) for each in known["variance"]]
        moments += [
            (build.covariance(subject, o), ZERO) for o in self._named(said, "uncorrelated_with")
        ]
        given += [Has(subject, Trait.RANDOM)] * bool(moments)
        given += [for_each(relation("=", *pair), every_index=True) for pair in moments]
        return None

    def _with_density(self, subject: Term, formula: Formula, said: Description) -> None:
        """The density is a function that is named, and perhaps given a formula."""
        named = self.term(formula)
        if named.op is Op.PROBABILITY and "counted" in said and formula.signs:
            event = named.args[0].args[0]
            if event.op is Op.RELATION and event.data == "=" and event.args[0] == subject:
                named = build.call(build.symbol(f"#mass of {subject.data}"), event.args[1])
        head = named.args[0] if named.op is Op.CALL else named
        if head.op is not Op.SYMBOL:
            raise formula.unreadable("a density is given as `f` or as `f(x) = …`")
        ends = self._parameters("uniform", defaultdict(list), said) or [MINUS_INFINITY, INFINITY]
        value = build.call(head, claim.OUTCOME)
        self.facts.functions.append(head)
        kind = claim.BY_MASS if "counted" in said else claim.BY_DENSITY
        self.facts.given.append(Distributed(subject, build.distribution(kind, value, *ends)))
        if formula.signs:
            self.facts.given.append(ForAll(named.args[1:], self.comparison(formula, named)))

    def _parameters(self, name: str, known: dict[str, list[Term]], said: Description) -> list[Term]:
        listed = list(_unpacked([*self._named(said, "size"), *known["parameter"]]))
        for formula in said.formulas.get("interval", ()):
            listed += map(self.drafter.term, self.tree(formula).core.children[0].items)
        if name == "exponential":
            return [*listed, *known["rate"], *(build.divide(ONE, each) for each in known["mean"])]
        means = known["mean"] if name in ("normal", "poisson", "bernoulli") else []
        return [*listed, *means, *known["rate"], *(known["variance"] if name == "normal" else [])]

    def _with_total(self, subjects: list[Term], total: Term) -> Term:
        if subjects[1:]:
            return relation("=", build.add(*subjects), total)
        letters = index_letters(subjects[0])
        if len(letters) != 1 or letters[0] == EACH:
            raise Unreadable(Code.UNSUPPORTED, "it does not say which members are added", 0, 0)
        return relation("=", build.bind(Op.SUM, subjects[0], letters[0]), total)

    def _of_all(self, subjects: list[Term], said: Description) -> Iterator[Given]:
        pairs = list(combinations(subjects, 2))
        if len(subjects) == 1 and (letters := index_letters(subjects[0])):
            pairs = [(subjects[0], drafts.replaced(subjects[0], letters[-1], OTHER))]
        stated: list[Term] = []
        for one, other in pairs:
            stated += [relation("≠", one, other)] * ("distinct" in said)
            stated += [coprime(one, other)] * ("coprime" in said.roles)
            if said.roles & {"orthogonal", "orthonormal"} and "matrix" not in said:
                stated.append(relation("=", drafts.inner(one, other), ZERO))
                self.facts.shapes += [Shape(each, COLUMN) for each in subjects]
            if "uncorrelated" in said:
                stated.append(relation("=", build.covariance(one, other), ZERO))
            if "disjoint" in said and len(subjects) == 1:
                stated.append(relation("=", build.probability("p", [one, other]), ZERO))

        if "spanning" in said:
            if "function" in said or any(map(index_letters, subjects)):
                raise Unreadable(Code.UNSUPPORTED, "this is read only of vectors with names", 0, 0)
            gram = drafts.grid([[drafts.inner(u, v) for v in subjects] for u in subjects])
            yield relation("≠", Term(Op.DETERMINANT, (gram,)), ZERO)
        for total in self._named(said, "total"):
            yield self._with_total(subjects, total)
        if "disjoint" in said and subjects[1:]:
            yield from cases_of_one_variable(subjects, "exhaustive" in said)
        elif "exhaustive" in said and pairs:
            chance = build.probability("p", subjects)
            stated.append(relation("=", build.bind(Op.SUM, chance, index_letters(chance)[-1]), ONE))
        for each in stated:
            letters = index_letters(each)
            apart = (
                (relation("≠", index_letters(subjects[0])[-1], OTHER),) if OTHER in letters else ()
            )
            yield ForAll(letters, each, apart) if apart else each
        if "pairwise" in said and not subjects[1:]:
            raise Unreadable(Code.UNSUPPORTED, "a family that is only pairwise independent", 0, 0)
        yield from (Independent(pair) for pair in pairs if "pairwise" in said)
        if "independent" in said:
            members = all(EACH in each.symbols for each in subjects)
            yield Independent(tuple(subjects), members, "identical" in said)
        if conditions := self._named(said, "independent_given"):
            yield Independent(tuple(subjects), conditions=tuple(conditions))
        for other in self._named(said, "independent_of"):
            yield from (Independent((each, other)) for each in subjects)


def cases_of_one_variable(events: Sequence[Term], exhaustive: bool) -> Iterator[Given]:
    """Disjoint events are the values of a variable that says which of them happens."""
    which = build.symbol(f"#which{build.group(*events).key}")
    values = [*map(build.number, range(1, len(events) + 2 - exhaustive))]
    yield from (Has(which, Trait.RANDOM), relation("∈", which, build.group(*values)))
    for event, value in zip(events, values, strict=False):
        yield relation("=", event, relation("=", which, value))


def _unpacked(terms: Sequence[Term]) -> Iterator[Term]:
    """With the entries of each bracketed list in its place."""
    for term in terms:
        yield from term.args if term.op in (Op.TUPLE, Op.MATRIX) else (term,)


def _axis_of(vector: Term) -> Term | None:
    """The name of a standard basis vector may say which it is, as e₂ and j do."""
    letter = letter_in(vector.data) if vector.op is Op.SYMBOL else ""
    if letter == "e" and len(vector.args) == 1:
        return vector.args[0]
    axis = next((each.index(letter) for each in ("ijk", "xyz") if letter in [*each]), None)
    is_marked = letter in "ijk" or "hat" in vector.data
    return build.number(axis + 1) if axis is not None and is_marked else None


def _partition(member: Term, first: Term, last: Term) -> Iterator[Given]:
    which = build.symbol(f"#which{member.key}")
    yield from (Has(which, Trait.RANDOM), Has(which, Trait.INTEGER))
    yield from (relation("≤", first, which), relation("≤", which, last))
    yield ForAll((EACH,), relation("=", member, relation("=", which, EACH)))


def coprime(one: Term, other: Term) -> Term:
    return relation("=", build.call(claim.GCD, one, other), ONE)
