"""Expectations and probabilities in normal form."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.binders import pull_sum_outside
from derive.maths.algebra.linear import Linearity, LinearOperator
from derive.maths.algebra.ring import Monomial, Polynomial, constant, minus
from derive.maths.algebra.signs import POSITIVE
from derive.maths.algebra.terms import BINDERS, Op, Term
from derive.maths.algebra.words import Word, Words, single


def random_symbols(term: Term, assumptions: Assumptions) -> frozenset[Term]:
    """The random symbols that the value of a term depends on. An average depends on none."""
    if term.op is Op.SYMBOL:
        return frozenset([term] if assumptions.holds(term, Trait.RANDOM) else [])
    parts = term.args
    if term.op in (Op.EXPECTATION, Op.COVARIANCE) and not term.data:
        parts = term.args[1 if term.op is Op.EXPECTATION else 2 :]
    found = frozenset().union(*(random_symbols(part, assumptions) for part in parts))
    return found - {term.args[1]} if term.op in BINDERS else found


def covariance_as_means(term: Term) -> Term:
    first, second, *conditions = term.args

    def mean(body: Term) -> Term:
        return build.expectation(body, *conditions, measure=term.data)

    return build.subtract(
        mean(build.multiply(first, build.transpose(second))),
        build.multiply(mean(first), build.transpose(mean(second))),
    )


class Chance:
    def __init__(
        self, linearity: Linearity, assumptions: Assumptions, form: Callable[[Term], Words]
    ) -> None:
        self.linearity = linearity
        self.assumptions = assumptions
        self.ring = linearity.ring
        self.powers = linearity.matrices.powers
        self._form = form

    def probability(self, term: Term) -> Polynomial:
        """A ratio of joint probabilities, which builds in the product rule and Bayes' rule."""
        events, conditions = (group.args for group in term.args)
        joint = self._joint(term.data, events + conditions)
        return self.ring.times(joint, self.powers.inverse(self._joint(term.data, conditions)))

    def _joint(self, letter: str, events: Sequence[Term]) -> Polynomial:
        if not events:
            return constant(1)
        atom = self.ring.atom(build.probability(letter, sorted(set(events), key=hash)))
        if any(event.op is Op.RELATION for event in events):
            self.powers.signs.bound(minus(constant(1), atom), strict=False)
        return self.powers.signs.mark(atom, POSITIVE)

    def expectation(self, term: Term) -> Words:
        body, *conditions = term.args

        def mean(inside: Term) -> Term:
            return build.expectation(inside, *conditions, measure=term.data)

        def varies(atom: Term) -> bool:
            return bool(random_symbols(atom, self.assumptions).difference(conditions))

        def of_core(monomial: Monomial, word: Word) -> Words | Term:
            if not monomial and not word:
                return single(())
            core = self.linearity.core_term(monomial, word)
            simpler = pull_sum_outside(self.linearity, monomial, word, mean, varies)
            if simpler is None and not conditions:
                if core.op is Op.EXPECTATION and core.data == term.data == "":
                    simpler = mean(core.args[0])
                else:
                    simpler = self._by_independence(core, mean)
            if simpler is not None:
                return self._form(simpler)
            sign = None if word else self.powers.signs.of({monomial: 1})
            if sign is not None:
                self.powers.signs.mark(self.ring.atom(mean(core)), sign)
            return mean(core)

        return self.linearity.apply(LinearOperator(varies, of_core), self._form(body))

    def _by_independence(self, core: Term, mean: Callable[[Term], Term]) -> Term | None:
        if not self.assumptions.independent:
            return None
        if core.op is Op.PRODUCT:
            body, index, *limits = core.args
            members = random_symbols(body, self.assumptions)
            other = build.substitute(body, {index: build.add(index, build.ONE)})
            fixed = not random_symbols(build.group(*limits), self.assumptions)
            own = all(member.args == (index,) for member in members)
            if fixed and own and self._apart(body, other):
                return build.bind(Op.PRODUCT, mean(body), index, *limits)
        factors = core.args if core.op is Op.MULTIPLY else ()
        for cut in range(1, len(factors)):
            first, second = build.multiply(*factors[:cut]), build.multiply(*factors[cut:])
            apart = build.multiply(mean(first), mean(second))
            if self._apart(first, second):
                return apart
            if indices := self._member_indices(first, second):
                together = mean(build.substitute(core, {indices[1]: indices[0]}))
                same = build.substitute(apart, {indices[1]: indices[0]})
                delta = build.function("kronecker_delta", *indices)
                return build.add(apart, build.multiply(delta, build.subtract(together, same)))
        return None

    def _apart(self, first: Term, second: Term) -> bool:
        """Whether two terms are independent whatever the values of their indices."""
        pairs = product(*(random_symbols(side, self.assumptions) for side in (first, second)))
        return all(
            frozenset((a.data, b.data)) in self.assumptions.independent
            and (a.data != b.data or self._differ(a, b))
            for a, b in pairs
        )

    def _differ(self, first: Term, second: Term) -> bool:
        gaps = (
            self._form(build.subtract(i, j)) for i, j in zip(first.args, second.args, strict=False)
        )
        return any(list(gap.get((), {})) == [()] for gap in gaps)

    def _member_indices(self, first: Term, second: Term) -> tuple[Term, Term] | None:
        """(i, j), if the terms are functions of Xᵢ and of Xⱼ from an independent family."""
        members = [random_symbols(side, self.assumptions) for side in (first, second)]
        if any(len(each) != 1 for each in members):
            return None
        (a,), (b,) = members
        if a.data != b.data or frozenset([a.data]) not in self.assumptions.independent:
            return None
        if len(a.args) != 1 or len(b.args) != 1 or a == b or b.args[0].op is not Op.SYMBOL:
            return None
        return a.args[0], b.args[0]
