"""The hypotheses of a claim, sorted by how a point is made to meet them.

A definition gives its symbol's value, a bound narrows the draw of one, and a flow is a differential
equation to integrate. Whatever these do not ensure is a constraint, which is solved and checked.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from flint import fmpq

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.build import ONE, ZERO, relation
from derive.maths.algebra.growth import BIG_O, LITTLE_O
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import is_infinite
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import family_of
from derive.maths.decide import rewording
from derive.maths.decide.claim import (
    BY_DENSITY,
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
from derive.maths.decide.dependence import MOMENTS, Dependence, Family, conditions_of, family
from derive.maths.decide.randomness import (
    Address,
    Independence,
    label_of,
    listed_in,
    members_by_family,
)
from derive.maths.decide.rewording import FLIPPED, ORDERS, SIGN_TRAITS
from derive.maths.kernel.rewriting import Rule

Traits = frozenset[Trait | Property]
# A symbol with one of these gets its value by construction, so no equation defines it.
_BUILT = frozenset(
    {Trait.ORTHONORMAL, Trait.DIAGONAL, Trait.IDEMPOTENT, Trait.SINGULAR, Trait.BINARY}
    | set(Property)
    - {Property.SEMIDEFINITE, Property.SMOOTH, Property.CONTINUOUS, Property.UNEXPLAINED}
)
_SIGN_NAMES = {">": Trait.POSITIVE, "≥": Trait.NONNEGATIVE, "<": Trait.NEGATIVE}
_UNCHECKED = frozenset(
    {Trait.RANDOM, Trait.COMPLEX, Property.SMOOTH, Property.CONTINUOUS, Property.UNEXPLAINED}
)


@dataclass(frozen=True)
class Pattern:
    """`head sign other`, for the values of the variables that meet `where`."""

    head: Term
    sign: str
    other: Term
    variables: tuple[Term, ...] = ()
    where: tuple[Term, ...] = ()

    @property
    def places(self) -> tuple[Term, ...]:
        return places_of(self.head)


@dataclass(frozen=True)
class Flow:
    """The derivative of this order of the function is `slope`, a term in `state(function, k)`."""

    function: Term
    order: int
    variable: Term
    slope: Term
    where: tuple[Term, ...]


@dataclass(frozen=True)
class Constraint:
    """A relation, or a term that must have the `trait`. A term with neither must have a value.

    One that is `local` ties unknown functions at one point, where its derivatives must hold too.
    """

    source: Given
    term: Term
    variables: tuple[Term, ...] = ()
    where: tuple[Term, ...] = ()
    trait: Trait | Property | None = None
    local: bool = False


def places_of(head: Term) -> tuple[Term, ...]:
    """The indices and arguments that pick one value of a family or a function."""
    return head.args if head.op is Op.SYMBOL else (*head.args[0].args, *head.args[1:])


def state(function: Term, order: int) -> Term:
    return build.symbol(f"#{function!r}'{order}", shape=function.shape)


class Theory:
    def __init__(self, claim: Claim) -> None:
        self.dependents = rewording.Dependents(claim)
        self.goal = self.dependents.written_out(claim.goal)
        given = [
            part
            for whole in claim.given
            for each in rewording.parted(whole)
            for part in rewording.parted(self.dependents.of_given(each))
        ]
        needed, taken = rewording.implied(self.goal, given)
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
        self.independence = Independence(self.independent)
        self._note_labels()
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
        self.labels = {family(s) for each in named for s in (each, label_of(each))}
        self._chance_symbols = [*symbols, *map(label_of, named)]

    def _random(self) -> frozenset[Family]:
        """The families that are drawn by chance, rather than defined by others that are."""
        defined = {name for name, own in self.definitions.items() if own}
        listed = {
            name
            for name in defined
            if name[1] and not any(p.variables for p in self.definitions[name])
        }
        return frozenset(self._chancy - (defined - listed))

    def _note_labels(self) -> None:
        """A variable that is asked to equal something must be able to, so its values are listed."""
        numbers = {fmpq(1), fmpq(2), fmpq(3)}
        for event in listed_in(self.parts):
            for part in event.walk():
                sides = part.args if part.op is Op.RELATION and part.data in "=≠" else ()
                chancy = {family(s) for side in sides for s in side.symbols} & self.random
                if chancy - self.laws.keys() - self.events:
                    self.labels |= chancy - self.laws.keys()
                    self.labels |= {family(side) for side in sides if side.op is Op.SYMBOL}
                    numbers |= {_rational(s) for s in sides if s.op is Op.NUMBER}
        for name in self.random - self.laws.keys():
            if any(bound.sign == "∈" for bound in self.bounds.get(name, ())):
                self.labels.add(name)
        self._label_values = tuple(sorted(numbers))

    def label_values(self, name: Family) -> tuple[fmpq, ...]:
        """The values of a variable that has only a few."""
        own = name[0].removeprefix("#of "), name[1]
        if any(Trait.BINARY in self.traits.get(key, ()) for key in (own, own[0])):
            return fmpq(0), fmpq(1)
        for bound in self.bounds.get(own, ()):
            if bound.sign == "∈" and all(each.op is Op.NUMBER for each in bound.other.args):
                return tuple(map(_rational, bound.other.args))
        return self._label_values

    def are_joined(self, one: Address, other: Address) -> bool:
        """Whether the claim says how the two vary together."""
        reach = self.dependence.reach
        related = one[0] in reach.get(other[0], ()) or other[0] in reach.get(one[0], ())
        return related or self.independence.are_apart(one, other)

    @property
    def unexplained(self) -> str:
        said = (g for g in self.given if isinstance(g, Has) and g.trait is Property.UNEXPLAINED)
        names = (build.symbol(g.subject) if isinstance(g.subject, str) else g.subject for g in said)
        return next((f"it does not say what {plain(name)} is" for name in names), "")

    @cached_property
    def endless(self) -> dict[Family, bool]:
        """The unknown functions and sequences that are integrated or summed out to infinity, and
        whether each has to die out for that to converge.
        """
        found: dict[Family, bool] = {}
        for part in self.parts:
            if part.op in (Op.SUM, Op.INTEGRAL) and any(map(is_infinite, part.args[2:])):
                inside = list(self.dependence.unfolded(part.args[:1]))
                is_damped = part.op is Op.INTEGRAL and any(
                    each.data == "exp" or each.op is Op.DERIVATIVE for each in inside
                )
                for each in inside:
                    is_member = each.op is Op.SYMBOL and each.args and part.op is Op.SUM
                    name = family(each) if is_member or each.op is Op.CALL else None
                    if name is None or self.definitions.get(name) or name in self.flows:
                        continue
                    if (is_member or name in self.calls) and (
                        family(part.args[1]) in self.dependence.families(each)
                    ):
                        found[name] = found.get(name, False) or not is_damped
        return found

    def is_open(self, symbol: Term) -> bool:
        """Whether it is a real number that the hypotheses leave free to move a little."""
        name = family(symbol)
        closed = self.traits_of(symbol) - {Trait.REAL, *SIGN_TRAITS.keys() - {Trait.NONNEGATIVE}}
        if (
            symbol.shape
            or symbol.args
            or closed
            or name in {*self.random, *self.calls, *self.labels}
        ):
            return False
        ties = (each.term for each in self.constraints if each.term.op is not Op.TUPLE)
        return not self.definitions.get(name) and all(
            tie.data in ("<", ">", "≠") for tie in ties if name in self.dependence.families(tie)
        )

    def usual_limits(self, variable: Term) -> tuple[Term, ...]:
        """Those of the sums over this letter that have any, if they agree."""
        sums = (p for p in self.parts if p.op in (Op.SUM, Op.PRODUCT) and len(p.args) == 4)
        found = {part.args[2:] for part in sums if part.args[1] == variable}
        return found.pop() if len(found) == 1 else ()

    @cached_property
    def rules(self) -> list[Rule]:
        """The definitions that hold everywhere and come to an end, for the kernel."""
        return [
            Rule(each.head, each.other, frozenset(each.variables))
            for name, patterns in self.definitions.items()
            for each in patterns
            if not each.where
            and (not each.variables or name not in self.dependence.reach[name])
            and all(place in each.variables or not each.variables for place in each.places)
        ]

    def written_out(self, term: Term) -> Term:
        for _ in self.rules:
            for rule in self.rules:
                term = rule(term)
        return term

    @cached_property
    def assumptions(self) -> Assumptions:
        """What the kernel can use of the hypotheses."""
        traits: dict[Term | str, set[Trait]] = defaultdict(set)
        symbols = [part for part in self.parts if part.op is Op.SYMBOL]
        for symbol in symbols:
            alike = all(family(s) == family(symbol) for s in symbols if s.data == symbol.data)
            own = {trait for trait in self.traits_of(symbol) if isinstance(trait, Trait)}
            shared = {t for t in self.traits_of(symbol, (None,)) if isinstance(t, Trait)}
            if self.is_complex and self.definitions.get(family(symbol)):
                shared.add(Trait.COMPLEX)
            if self.dependence.families(symbol) & self.random:
                traits[symbol.data].add(Trait.RANDOM)
            traits[symbol] |= own | shared
            traits[symbol.data] |= shared if alike else set()
        inequalities = [g for g in self.given if isinstance(g, Term) and g.data in ORDERS]
        for name, bounds in self.bounds.items():
            alone = all(family(s) == name for s in symbols if s.data == name[0])
            for each in bounds if alone else ():
                general = each.variables == each.places and not each.where
                if general and each.other == ZERO and each.sign in _SIGN_NAMES:
                    traits[name[0]].add(_SIGN_NAMES[each.sign])
        apart = {
            frozenset(pair)
            for each in self.independent
            if not each.conditions
            if not any(index.op is Op.NUMBER for s in each.subjects for index in s.args)
            for names in [[subject.data for subject in each.subjects]]
            for pair in (combinations(names, 2) if names[1:] else [names])
        }
        return Assumptions(
            {subject: frozenset(own) for subject, own in traits.items() if own},
            tuple(each for each in inequalities if not each.args[0].shape),
            {
                law.head: law.other
                for laws in self.laws.values()
                for law in laws
                if law.other.data != BY_DENSITY
            },
            frozenset(apart if not self.independence.is_tangled else ()),
        )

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
        if not _can_match(head, stated.variables) or (head.shape != value.shape and value != ZERO):
            return False
        name = family(head)
        symbol = head if head.op is Op.SYMBOL else head.args[0]
        built = _BUILT - {Property.EVENT} if value.op is Op.RELATION else _BUILT
        if name in self.laws or symbol.data in self._apart or self.traits_of(symbol) & built:
            return False
        if head.op is not Op.SYMBOL and (not stated.variables or symbol in STANDARD_FUNCTIONS):
            return False
        if any(
            places_of(head) == other.places for other in self.definitions[name] if not other.where
        ):
            return False
        if name in self._chancy and not self._is_chancy(value):
            return False
        pattern = Pattern(head, "=", value, stated.variables, stated.where)
        if not all(_comes_earlier(pattern, other) for other in self._reached(value, head)):
            return False
        self.definitions[name].append(pattern)
        return True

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
                if family(part) == family(head) and not _are_apart(part, head):
                    yield part if direct else None
                for other in self.definitions.get(family(part), ()):
                    if other not in seen and not _are_apart(part, other.head):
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
            for order, call in [_order_in(part, variable)]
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
                right = (build.add if sign in ">≥" else build.subtract)(right, slack)
            slope = _solved_for(highest, left, right)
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
                *_isolated(sides[0], sign, sides[1]),
                *_isolated(sides[1], FLIPPED[sign], sides[0]),
            ]
        else:
            return False
        settled = None
        for head, own, other in found:
            if head.shape or other.shape or not _can_match(head, stated.variables):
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
        moments = [part for part in self.parts if part.op in MOMENTS]
        self.conditions_on_chance = any(map(conditions_of, moments)) or bool(
            self.independence.causes
        )
        self.weights_vary = (
            self.conditions_on_chance
            or not any(each.term.data == "=" for each in self.constraints)
            or any(part.op is Op.PROBABILITY for part in moments)
        )
        self.measures = {part.data for part in moments if part.op is not Op.PROBABILITY} - {""}
        self.chance_members = members_by_family(
            [
                symbol
                for symbol in self._chance_symbols
                if family(symbol) in self.random - self.laws.keys()
                and all(symbol != each.head for each in self.definitions.get(family(symbol), ()))
            ]
        )
        self.continuous = frozenset(
            name
            for name, laws in self.laws.items()
            if not any(getattr(family_of(law.head, law.other), "discrete", False) for law in laws)
        )
        ends = [p.args[2:] for p in self.parts if p.op in (Op.SUM, Op.PRODUCT, Op.STACK)]
        sizes = [size for own in (*ends, *(p.shape or () for p in self.parts)) for size in own]
        sizes += [index for part in self.parts for index in part.args if part.op is Op.SYMBOL]
        sizes += [p.args[-1] for p in self.parts if p.op is Op.POWER and p.shape]
        self.counts = frozenset(family(symbol) for size in sizes for symbol in size.symbols)
        self.sequences = frozenset(
            family(part)
            for each in self.given
            if isinstance(each, ForAll) and any(limit.data == "∈" for limit in each.where)
            for part in each.relation.walk()
            if part.op is Op.CALL and not self.goal.has(Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT)
        )
        orders = (self.dependence.order(each.term) for each in self.constraints if each.local)
        self.highest_derivative = max(self.dependence.order(self.goal), *orders, 1)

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


def _rational(number: Term) -> fmpq:
    return fmpq(number.data.numerator, number.data.denominator)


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


def _can_match(head: Term, variables: Sequence[Term]) -> bool:
    """Whether the variables can be read off the indices and arguments of one use of it."""
    named = head.op in (Op.CALL, Op.ENTRY) and head.args[0].op is Op.SYMBOL
    if not (named or head.op is Op.SYMBOL) or head in variables:
        return False
    found: set[Term] = set()
    for place in places_of(head):
        own = place.symbols & {*variables}
        if len(own) > 1 or any(Dependence({}).degree(place, family(v)) != 1 for v in own):
            return False
        found |= own
    return found == {*variables}


def _are_apart(use: Term, head: Term) -> bool:
    pairs = zip(places_of(use), places_of(head), strict=False)
    return any(a.op is b.op is Op.NUMBER and a != b for a, b in pairs)


def _comes_earlier(definition: Pattern, use: Term | None) -> bool:
    """Whether a recurrence that makes this use of its own family can come to an end."""
    if not definition.variables:
        return False
    counted = definition.head.op is Op.SYMBOL or bool(definition.where)
    if use is None or not counted or use.op is not definition.head.op:
        return counted and use is None
    far = dict.fromkeys(definition.variables, build.number(1000))
    pairs = zip(places_of(use), definition.places, strict=False)
    gaps = [_figure(build.substitute(build.subtract(a, b), far)) for a, b in pairs]
    return all(gap is None or gap <= 0 for gap in gaps) and any(gap != 0 for gap in gaps)


def _figure(term: Term) -> float | None:
    if term.op is Op.NUMBER:
        return float(term.data)
    parts = [figure for part in term.args if (figure := _figure(part)) is not None]
    if len(parts) < len(term.args) or term.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE):
        return None
    if term.op is Op.DIVIDE:
        return parts[0] / parts[1] if parts[1] else None
    result = float(term.op is Op.MULTIPLY)
    for part in parts:
        result = result + part if term.op is Op.ADD else result * part
    return result


def _order_in(term: Term, variable: Term) -> tuple[int, Term]:
    order = 0
    while term.op is Op.DERIVATIVE and term.args[1] == variable:
        order, term = order + 1, term.args[0]
    return order, term


def _solved_for(part: Term, left: Term, right: Term) -> Term | None:
    for one, other in ((left, right), (right, left)):
        if one == part and part not in other.walk():
            return other
    mark = build.symbol("#highest")
    if part.shape:
        return None
    gap = build.substitute(build.subtract(left, right), {part: mark})
    if gap.shape or Dependence({}).degree(gap, family(mark)) != 1:
        return None
    rest, whole = (build.substitute(gap, {mark: value}) for value in (ZERO, ONE))
    return build.divide(rest, build.subtract(rest, whole))


def _isolated(side: Term, sign: str, other: Term) -> Iterator[tuple[Term, str, Term]]:
    """`|x − a| < b` bounds x on both sides."""
    if side.op is Op.FUNCTION and side.data == "abs":
        if sign in "<≤":
            yield from _isolated(side.args[0], sign, other)
            yield from _isolated(side.args[0], FLIPPED[sign], build.negate(other))
    elif side.op is Op.ADD and side.args[0].op is Op.SYMBOL and not side.shape:
        yield side.args[0], sign, build.subtract(other, build.add(*side.args[1:]))
    elif side.op in (Op.SYMBOL, Op.CALL):
        yield side, sign, other
