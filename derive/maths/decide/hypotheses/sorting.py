"""The hypotheses of a claim, sorted by how a point is made to meet them.

A definition gives its symbol's value, a bound narrows the draw of one, and a flow is a differential
equation to integrate. Whatever these do not ensure is a constraint, which is solved and checked.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.build import ZERO, relation
from derive.maths.algebra.growth import BIG_O, LITTLE_O
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import (
    INTEGERS,
    STANDARD_FUNCTIONS,
    Claim,
    Distributed,
    ForAll,
    Given,
    Has,
    Here,
    Independent,
    Property,
    Tends,
    index_letters,
    indices_of,
    is_whole,
)
from derive.maths.decide.hypotheses import rewording
from derive.maths.decide.hypotheses.dependence import (
    Dependence,
    Family,
    family,
)
from derive.maths.decide.hypotheses.dependents import Dependents
from derive.maths.decide.hypotheses.implied import implied
from derive.maths.decide.hypotheses.patterns import (
    Constraint,
    Flow,
    Pattern,
    Traits,
    are_apart,
    can_match,
    comes_earlier,
    isolated,
    order_in,
    places_of,
    solved_for,
    state,
)
from derive.maths.decide.hypotheses.randomness import (
    label_of,
    listed_in,
)
from derive.maths.decide.hypotheses.rewording import FLIPPED, ORDERS, SIGN_TRAITS

_UNCHECKED = frozenset(
    {Trait.RANDOM, Trait.COMPLEX, Property.SMOOTH, Property.CONTINUOUS, Property.UNEXPLAINED}
    | {Property.CRITICAL, Property.MAY_BE_FLAT}
)
# A symbol with one of these gets its value by construction, so no equation defines it.
_BUILT = frozenset(
    {Trait.ORTHONORMAL, Trait.DIAGONAL, Trait.IDEMPOTENT, Trait.SINGULAR, Trait.BINARY}
    | set(Property) - {Property.SEMIDEFINITE, *_UNCHECKED}
)


class SortedHypotheses:
    def __init__(self, claim: Claim) -> None:
        self.dependents = Dependents(claim)
        self.goal = self.dependents.written_out(claim.goal)
        given = [
            part
            for whole in claim.given
            for each in rewording.parted(whole)
            for part in rewording.parted(self.dependents.of_given(each))
        ]
        needed, taken = implied(self.goal, given)
        self.taken: list[Given] = [*self.dependents.guessed, *taken]
        self.given = list(dict.fromkeys([*rewording.with_events_apart(given), *needed, *taken]))
        terms = [self.goal, *(term for each in self.given for term in rewording.terms_of(each))]
        self.parts = list(build.group(*terms).walk())
        self.traits: dict[object, set[Trait | Property]] = defaultdict(set)
        self.definitions: dict[Family, list[Pattern]] = defaultdict(list)
        self.bounds: dict[Family, list[Pattern]] = defaultdict(list)
        self.laws: dict[Family, list[Pattern]] = defaultdict(list)
        self.flows: dict[Family, Flow] = {}
        self.constraints: list[Constraint] = []
        self.independent = [each for each in self.given if isinstance(each, Independent)]
        self.approach = next((each for each in self.given if isinstance(each, Tends)), None)
        self.calls = {
            family(part): part
            for part in self.parts
            if part.op is Op.CALL and part.args[0] not in {*STANDARD_FUNCTIONS, BIG_O, LITTLE_O}
        }
        self._declare()
        self._relate()
        self.random = self._random()
        self.dependence = Dependence(self._sources(), self.random)
        self._finish()

    def _declare(self) -> None:
        for each in self.given:
            if isinstance(each, Has) and (key := _key(each.subject)) is not None:
                self.traits[key].add(each.trait)
            elif isinstance(each, Distributed):
                letters = index_letters(each.subject)
                law = Pattern(each.subject, "∼", each.law, letters)
                self.laws[family(each.subject)].append(law)
        symbols = [part for part in self.parts if part.op is Op.SYMBOL]
        apart = {
            subject.data
            for each in self.independent
            for subject in (*each.subjects, *each.conditions)
        }
        self.events = frozenset(family(s) for s in symbols if Property.EVENT in self.traits_of(s))
        self._chancy = {*self.laws, *self.events} | {
            family(s) for s in symbols if Trait.RANDOM in self.traits_of(s) or s.data in apart
        }
        self._apart = apart
        self.is_complex = any(Trait.COMPLEX in each for each in self.traits.values()) or any(
            part.op is Op.IMAGINARY for part in self.parts
        )
        named = [
            each
            for part in self.parts
            if part.op is Op.PROBABILITY
            for each in listed_in([part])
            if each.op is Op.SYMBOL and family(each) not in self._chancy
        ]
        self._chancy |= {family(label_of(each)) for each in named}
        self.named_outcomes = {family(s) for each in named for s in (each, label_of(each))}
        self.chance_symbols = [*symbols, *map(label_of, named)]

    def _random(self) -> frozenset[Family]:
        """The families that are drawn by chance, rather than defined by others that are."""
        defined = {name for name, own in self.definitions.items() if own}
        listed = {
            name
            for name in defined
            if name[1] and not any(p.variables for p in self.definitions[name])
        }
        return frozenset(self._chancy - (defined - listed))

    def traits_of(self, symbol: Term, indices: tuple[object, ...] | None = None) -> Traits:
        if indices is None:
            indices = tuple(index.number for index in symbol.args)
        keys = symbol.data, family(symbol), (family(symbol), indices)
        return frozenset(trait for key in keys for trait in self.traits.get(key, ()))

    def _relate(self) -> None:
        stated = [
            (each, _quantified(each))
            for each in self.given
            if isinstance(each, (Term, ForAll, Here))
        ]
        taken: set[Given] = set()
        for backwards in (False, True):
            for source, each in stated:
                is_equation = each.relation.data == "=" and not isinstance(source, Here)
                if is_equation and source not in taken and self._define(each, backwards):
                    taken.add(source)
        for source, each in stated:
            if source in taken:
                continue
            if not (self._flow(each) or self._bound(each)):
                self.constraints.append(
                    Constraint(source, each.relation, each.variables, each.where)
                )

    def _define(self, stated: ForAll, backwards: bool) -> bool:
        head, value = stated.relation.args[:: -1 if backwards else 1]
        if not can_match(head, stated.variables) or (head.shape != value.shape and value != ZERO):
            return False
        name = family(head)
        symbol = head if head.op is Op.SYMBOL else head.args[0]
        built = _BUILT - {Property.EVENT} if value.op is Op.RELATION else _BUILT
        if name in self.laws or symbol.data in self._apart or self.traits_of(symbol) & built:
            return False
        if head.op is not Op.SYMBOL and (not stated.variables or symbol in STANDARD_FUNCTIONS):
            return False
        if any(head in size.symbols for part in value.walk() for size in part.shape or ()):
            return False
        if backwards and value.op is Op.DERIVATIVE and self._has_its_own_slope(name):
            return False
        if any(
            places_of(head) == other.places for other in self.definitions[name] if not other.where
        ):
            return False
        if name in self._chancy and not self._is_chancy(value):
            return False
        pattern = Pattern(head, "=", value, stated.variables, stated.where)
        if not all(comes_earlier(pattern, other) for other in self._reached(value, head)):
            return False
        self.definitions[name].append(pattern)
        return True

    def _has_its_own_slope(self, name: Family) -> bool:
        """In `x' = y` and `y' = -x`, y is not defined: the two are integrated together."""
        stated = (rewording.terms_of(each)[0] for each in self.given if isinstance(each, ForAll))
        slopes = (p for each in stated for p in each.walk() if p.op is Op.DERIVATIVE)
        return any(p.args[0].op is Op.CALL and family(p.args[0]) == name for p in slopes)

    def _is_chancy(self, term: Term) -> bool:
        random = self._random()
        return bool(random and Dependence(self._sources(), random).families(term) & random)

    def _reached(self, value: Term, head: Term) -> Iterator[Term | None]:
        """The uses of the head's family in the value; None for one by way of a definition."""
        pending, seen = [(value, True)], set()
        while pending:
            term, direct = pending.pop()
            heads = {part.args[0] for part in term.walk() if part.op in (Op.CALL, Op.ENTRY)}
            for part in term.walk():
                is_use = part.op is Op.CALL or (part.op is Op.SYMBOL and part not in heads)
                if not is_use and not (part.op is Op.ENTRY and part.args[0].op is Op.SYMBOL):
                    continue
                if family(part) == family(head) and not are_apart(part, head):
                    yield part if direct else None
                for other in self.definitions.get(family(part), ()):
                    if other not in seen and not are_apart(part, other.head):
                        seen.add(other)
                        pending.append((other.other, False))

    def _flow(self, stated: ForAll) -> bool:
        """Take it as an ordinary differential equation, solved for its highest derivative."""
        sign, variables = stated.relation.data, stated.variables
        if len(variables) != 1 or variables[0].shape or sign not in ("=", *ORDERS):
            return False
        (variable,) = variables
        found = [
            (order, part, call)
            for part in stated.relation.walk()
            for order, call in [order_in(part, variable)]
            if order and call.op is Op.CALL and call.args[1:] == variables
            if family(call) not in self.flows and not self.definitions.get(family(call))
        ]
        for order, highest, call in sorted(found, key=lambda each: -each[0])[:1]:
            function, (left, right) = call.args[0], stated.relation.args
            uses = {p for p in stated.relation.walk() if p.op is Op.CALL and p.args[0] == function}
            if uses != {call} or function.args or (sign != "=" and left.shape):
                return False
            if sign != "=":
                slack = build.call(build.symbol(f"#slack{stated.relation.key}"), variable)
                self.traits[family(slack)].add(Trait.POSITIVE)
                self.calls[family(slack)] = slack
                if sign in "≤≥":
                    is_strict = build.symbol(f"#strict{stated.relation.key}")
                    self.traits[family(is_strict)].add(Trait.BINARY)
                    slack = build.multiply(is_strict, slack)
                right = (build.add if sign in ">≥" else build.subtract)(right, slack)
            slope = solved_for(highest, left, right)
            if slope is not None:
                self.flows[family(call)] = Flow(function, order, variable, slope, stated.where)
                return True
        return False

    def _bound(self, stated: ForAll) -> bool:
        """Note what it says of a single symbol, and whether that alone makes it hold."""
        sign, sides = stated.relation.data, stated.relation.args
        if sign == "∈" and sides[1].op is Op.TUPLE and sides[0].op is Op.SYMBOL:
            found = [(sides[0], "∈", sides[1])]
        elif sign in ORDERS:
            found = [
                *isolated(sides[0], sign, sides[1]),
                *isolated(sides[1], FLIPPED[sign], sides[0]),
            ]
        else:
            return False
        settled = None
        for head, own, other in found:
            if head.shape or other.shape or not can_match(head, stated.variables):
                continue
            name = family(head)
            if head.op is Op.CALL:
                earlier = [b for b in self.bounds[name] if (b.sign in "<≤") == (own in "<≤")]
                tied = {family(s) for s in other.symbols} & {
                    name,
                    *filter(self.bounds.get, self.calls),
                }
                fixed = name in self.flows or self.definitions.get(name) or earlier or tied
                if fixed or settled not in (None, name) or not stated.variables:
                    continue
                if self.traits_of(head.args[0]) - _UNCHECKED - {Trait.REAL}:
                    continue
                settled = name
            self.bounds[name].append(Pattern(head, own, other, stated.variables, stated.where))
        return settled is not None

    def _sources(self) -> dict[Family, list[tuple[Term, Sequence[Term]]]]:
        sources: dict[Family, list[tuple[Term, Sequence[Term]]]] = defaultdict(list)
        of_functions = {name: self.bounds.get(name, []) for name in self.calls}
        for table in (self.definitions, self.laws, of_functions):
            for name, patterns in table.items():
                sources[name] += [(each.other, each.variables) for each in patterns]
                sources[name] += [(t, each.variables) for each in patterns for t in each.where]
        for name, flow in self.flows.items():
            sources[name].append((flow.slope, (flow.variable,)))
        return {name: found for name, found in sources.items() if found}

    def _finish(self) -> None:
        self._write_flows_in_states()
        for name, patterns in self.definitions.items():
            for at, each in enumerate(patterns):
                stated = relation("=", each.head, each.other)
                source = ForAll(each.variables, stated, each.where) if each.variables else stated
                recursive = bool(each.variables) and name in self.dependence.reach[name]
                endless = recursive and not any(limit.data in ORDERS for limit in each.where)
                if endless:  # it has to start somewhere; the members below are solved for
                    starts = [relation("≥", variable, ZERO) for variable in each.variables]
                    patterns[at] = replace(each, where=(*each.where, *starts))
                rivals = sum(len(other.places) == len(each.places) for other in patterns)
                if endless or (rivals > 1 and each.places):
                    self.constraints.append(Constraint(source, stated, each.variables, each.where))
                elif not each.variables:
                    self.constraints.append(Constraint(source, build.group(each.head)))
            patterns.sort(key=lambda each: len(each.variables))
        self.constraints += [c for each in self.given for c in self._trait_constraints(each)]
        self.constraints = [replace(each, local=self._is_local(each)) for each in self.constraints]
        self.local = frozenset(
            name
            for each in self.constraints
            if each.local
            for name in self.unknown_functions(each.term)
        )

    def _write_flows_in_states(self) -> None:
        for name, flow in self.flows.items():
            states = {}
            for other in self.flows.values():
                term = build.call(other.function, flow.variable)
                for order in range(other.order):
                    states[term] = state(other.function, order)
                    term = build.derivative(term, flow.variable)
            self.flows[name] = replace(flow, slope=build.substitute(flow.slope, states))

    def _trait_constraints(self, given: Given) -> Iterator[Constraint]:
        """A symbol that is drawn has its traits by construction. Anything else is checked."""
        if not isinstance(given, Has) or given.trait in {*_UNCHECKED, Property.EVENT}:
            return
        if given.trait is Trait.REAL and not self.is_complex:
            return
        subjects = [given.subject] if isinstance(given.subject, Term) else []
        if not subjects:
            named = (p for p in self.parts if p.op is Op.SYMBOL and p.data == given.subject)
            subjects = list({family(symbol): symbol for symbol in named}.values())
        for subject in subjects:
            variables = index_letters(subject)
            if subject.op is Op.SYMBOL:
                name = family(subject)
                made = self.definitions.get(name) or name in self.flows
                if name in self.calls and made:
                    subject = self.calls[name]
                    variables = tuple(sorted(build.group(*places_of(subject)).symbols, key=repr))
                elif not made and not (given.trait is Trait.NONZERO and subject.shape):
                    continue
            if given.trait in SIGN_TRAITS and (not subject.shape or given.trait is Trait.NONZERO):
                for sign, end in SIGN_TRAITS[given.trait]:
                    yield Constraint(given, relation(sign, subject, end), variables)
            elif given.trait is Trait.INTEGER and not subject.shape:
                yield Constraint(given, is_whole(subject), variables)
            else:
                if given.trait in (Trait.SYMMETRIC, Trait.POSITIVE_DEFINITE, Property.SEMIDEFINITE):
                    mirrored = relation("=", subject, build.transpose(subject))
                    yield Constraint(given, mirrored, variables)
                yield Constraint(given, subject, variables, trait=given.trait)

    def unknown_functions(self, term: Term) -> list[Family]:
        found = self.dependence.families(term)
        return [n for n in self.calls if n in found and not self.definitions.get(n)]

    def real_variables(self, constraint: Constraint) -> tuple[Term, ...]:
        counted = {
            symbol
            for part in constraint.term.walk()
            for index in (*indices_of(part), *(part.args[2:] if part.op is Op.SUM else ()))
            for symbol in index.symbols
        }
        counted |= {each.args[0] for each in constraint.where if each.args[1:] == (INTEGERS,)}
        return tuple(variable for variable in constraint.variables if variable not in counted)

    def _is_local(self, constraint: Constraint) -> bool:
        variables = self.real_variables(constraint)
        if constraint.term.data != "=" or variables != constraint.variables or not variables:
            return False
        unknown = self.unknown_functions(constraint.term)
        calls = {p for p in constraint.term.walk() if p.op is Op.CALL and family(p) in unknown}
        is_plain = not any(v.shape for v in variables) and not constraint.term.has(Op.INTEGRAL)
        once = len({*map(family, calls)}) == len(calls)
        return bool(unknown) and is_plain and once and self.flows.keys().isdisjoint(unknown)


def _quantified(given: Term | ForAll | Here) -> ForAll:
    if isinstance(given, ForAll):
        return given
    return ForAll((), given if isinstance(given, Term) else given.relation)


def _key(subject: Term | str) -> object:
    if isinstance(subject, str):
        return subject
    if subject.op is not Op.SYMBOL:
        return None
    indices = tuple(index.number for index in subject.args)
    return family(subject) if None in indices or not indices else (family(subject), indices)
