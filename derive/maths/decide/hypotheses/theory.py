"""All that the rest of the engine asks about the hypotheses of a claim."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from itertools import combinations

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.build import ZERO
from derive.maths.algebra.printing import plain
from derive.maths.algebra.shorthand import is_infinite
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.claim import (
    BY_FORMULA,
    Claim,
    ForAll,
    Has,
    Property,
    Tends,
)
from derive.maths.decide.hypotheses.chance import Chance
from derive.maths.decide.hypotheses.dependence import (
    Family,
    family,
)
from derive.maths.decide.hypotheses.rewording import ORDERS, SIGN_TRAITS
from derive.maths.decide.hypotheses.sorting import SortedHypotheses
from derive.maths.kernel.rewriting import Rule

_SIGN_NAMES = {">": Trait.POSITIVE, "≥": Trait.NONNEGATIVE, "<": Trait.NEGATIVE}


class Theory(SortedHypotheses):
    """`counts` are the integers that cost work as they grow, and `sequences` the functions that are
    only used at integers.
    """

    def __init__(self, claim: Claim) -> None:
        super().__init__(claim)
        self.chance = Chance(self)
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

    @property
    def differentiates_steps(self) -> bool:
        """A variable with no law is drawn with a few outcomes, so its cdf is flat in between."""
        lawless = {name for name in self.random if not self.laws.get(name)}
        slopes = (p for p in self.dependence.unfolded([self.goal]) if p.op is Op.DERIVATIVE)
        return any(
            part.op is Op.RELATION
            and part.data in ORDERS
            and lawless & self.dependence.families(part)
            for slope in (slopes if lawless else ())
            for part in self.dependence.unfolded(slope.args[:1])
        )

    @property
    def ambiguity(self) -> str:
        """An equation that ties x to y leaves open whether y moves in a derivative by x."""
        if len({each.variable for each in self.given if isinstance(each, Tends)}) > 1:
            return "several of its letters tend to limits, and it does not say how they are tied"
        ties = [
            each.term
            for each in self.constraints
            if each.term.data == "=" and not each.variables and not self.dependence.order(each.term)
        ]
        for part in self.dependence.unfolded([self.goal]):
            if part.op is not Op.DERIVATIVE or not self._is_plain(variable := part.args[1]):
                continue
            body = part.args[0]
            inside = self.dependence.families(body)
            tied = {s for tie in ties if variable in tie.symbols for s in tie.symbols - {variable}}
            tied = {symbol for symbol in tied if family(symbol) in inside}
            for each in self.definitions.get(family(variable), ()):
                if len(each.other.symbols) == 1:  # x = g(y) can be turned round
                    tied |= each.other.symbols & body.symbols
            if others := sorted(filter(self._is_plain, tied), key=repr):
                return (
                    f"it does not say whether {plain(others[0])} is a function of {plain(variable)}"
                )
        return ""

    def _is_plain(self, term: Term) -> bool:
        is_letter = term.op is Op.SYMBOL and not term.args and not term.shape
        return is_letter and family(term) not in self.calls and family(term) not in self.counts

    def is_open(self, symbol: Term) -> bool:
        """Whether it is a real number that the hypotheses leave free to move a little."""
        name = family(symbol)
        closed = self.traits_of(symbol) - {Trait.REAL, *SIGN_TRAITS.keys() - {Trait.NONNEGATIVE}}
        if (
            symbol.shape
            or symbol.args
            or closed
            or name in {*self.random, *self.calls, *self.chance.labels}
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
                if law.other.data not in BY_FORMULA
            },
            frozenset(apart if not self.chance.independence.is_tangled else ()),
        )
