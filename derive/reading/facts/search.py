"""The search for the facts of the page that a step uses."""

from __future__ import annotations

import heapq
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count

from derive.maths.algebra import build
from derive.maths.algebra.cancelling import cannot_cancel, letters_in
from derive.maths.algebra.expectations import random_symbols
from derive.maths.algebra.indices import dimensions_in, subscripts
from derive.maths.algebra.normal import Normalizer, Undefined
from derive.maths.algebra.slopes import derivative_order
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide.rows.working_out import Rewrite
from derive.maths.kernel.rewriting import Rule, Working, heads
from derive.reading.facts.fact import AVERAGES, Fact, is_name, is_quantity

MOST_VARIANTS = 40
MOST_ROUNDS = 6
# After so many, a variant is rewritten further only if it is closer than the likeliest.
MOST_EXPANSIONS = 3
FURTHEST_DETOUR = 2  # in letters, beyond those of the likeliest variants
# An equation is solved for its parts only if the step has all its letters but so many.
MOST_FOREIGN = 2
LARGEST_TERM = 6_000
_OVER_A_VARIABLE = (Op.DERIVATIVE, Op.INTEGRAL, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.OPTIMUM)

_LOSING = (Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT, Op.OPTIMUM, Op.EXPECTATION, Op.COVARIANCE)


def name_of(symbol: Term) -> str:
    """The same for `c_1` and `c_j`, but not for `c`."""
    return symbol.data + "_" * bool(symbol.args)


@lru_cache(maxsize=4096)
def names(term: Term) -> frozenset[str]:
    """The letters that a term depends on, whatever their indices."""
    found = frozenset(map(name_of, term.symbols - subscripts(term)))
    return frozenset(name for name in found if not name.startswith("#"))


def _is_lone(letter: str, own: Term, other: Term) -> bool:
    """Whether one side changes with the letter, and the other cannot, as tr I and du/dx can."""
    if letter in letters_in(other) or not cannot_cancel(letter, own):
        return False
    if other.has(Op.DERIVATIVE) and derivative_order(build.symbol(letter))[1]:
        return False
    parts = build.group(own, other).walk()
    return all(letter not in letters_in(size) for part in parts for size in part.shape or ())


def _may_be_made_of(rule: Rule, term: Term) -> bool:
    """Whether multiplying the term out could give a match. That brings in no letter."""
    letters = letters_in(term).union(size.data for size in dimensions_in(term))
    pattern = rule.pattern
    averages = (
        (Op.EXPECTATION, Op.COVARIANCE),
        (Op.SUM, Op.PRODUCT),
        (Op.INTEGRAL,),
        (Op.PROBABILITY,),
    )
    return all(term.has(*ops) for ops in averages if pattern.has(*ops)) and all(
        symbol.data in letters for symbol in pattern.symbols - rule.variables
    )


@dataclass(frozen=True)
class Worked:
    """A working of the kernel, as the search carries it out."""

    working: Working
    normalizer: Normalizer

    def __call__(self, term: Term) -> Term:
        return self.working.on(term, self.normalizer)


@dataclass(frozen=True)
class Variant:
    """Both sides after some rewriting. Calling it rewrites another term in the same way."""

    left: Term
    right: Term
    rewrites: tuple[Rewrite, ...] = ()
    facts: tuple[Fact, ...] = ()
    is_evaluated: bool = False  # its two sides are compared by their values, as they stand

    def __call__(self, term: Term) -> Term:
        for rewrite in self.rewrites:
            term = rewrite(term)
        return term

    @property
    def script(self) -> tuple[Rule | Working, ...]:
        """The rewriting, for the kernel to do again. It takes nothing else on trust."""
        moves = (each.working if isinstance(each, Worked) else each for each in self.rewrites)
        return tuple(move for move in moves if isinstance(move, Rule | Working))

    def then(self, rewrite: Rewrite, fact: Fact | None = None) -> Variant:
        """The same object if nothing changes."""
        try:
            left, right = rewrite(self.left), rewrite(self.right)
        except (build.ShapeError, Undefined):
            return self
        if (left, right) == (self.left, self.right) or left.size + right.size > LARGEST_TERM:
            return self
        facts = (*self.facts, fact) if fact and fact not in self.facts else self.facts
        return Variant(left, right, (*self.rewrites, rewrite), facts)

    @cached_property
    def unshared(self) -> tuple[frozenset[str], frozenset[str]]:
        """The names that only the left has, and those that only the right has."""
        left, right = names(self.left), names(self.right)
        if left == right:
            return frozenset(), frozenset()
        sizes = {name_of(size) for size in dimensions_in(build.group(self.left, self.right))}
        return left - right - sizes, right - left - sizes

    @cached_property
    def distance(self) -> int:
        """How unlike the two sides are in what they mention."""
        kinds = (Op.PROBABILITY,), (Op.CALL,), (Op.EXPECTATION, Op.COVARIANCE), (Op.INTEGRAL,)
        lopsided = sum(self.left.has(*ops) != self.right.has(*ops) for ops in kinds)
        return lopsided + sum(map(len, self.unshared))

    @cached_property
    def lone_letters(self) -> tuple[frozenset[str], frozenset[str]]:
        """Those that matter to one side and are not in the other. With any, the sides differ."""
        if not any(self.unshared):
            return frozenset(), frozenset()
        left, right = (
            frozenset(
                letter
                for letter in letters_in(own) - letters_in(other)
                if not letter.startswith("#") and _is_lone(letter, own, other)
            )
            for own, other in ((self.left, self.right), (self.right, self.left))
        )
        return left, right

    @cached_property
    def heads(self) -> frozenset[Hashable]:
        return heads(self.left) | heads(self.right)


class Search:
    """`facts` come most relevant first, and `cited` are those that the step itself names.

    `variables` are what the step is a function of, if it holds only up to a constant.
    """

    def __init__(
        self,
        facts: Sequence[Fact],
        cited: Sequence[Fact],
        normalizer: Normalizer,
        variables: Sequence[Term] = (),
    ):
        self.variables = variables
        self.facts = list(dict.fromkeys((*cited, *facts)))
        self.cited = cited
        self.normalizer = normalizer

    def variants(
        self, left: Term, right: Term, most: int = MOST_VARIANTS, balanced: bool = False
    ) -> Iterator[Variant]:
        """`balanced` says that only sides with the same letters are sought."""
        start = self._with_dependence_shown(Variant(left, right))
        yield start
        if not self.facts:
            return
        seen = {(start.left, start.right)}
        order = count()
        pending: list[tuple[int, int, Variant]] = []

        def offer(variant: Variant, rank: int) -> None:
            if (variant.left, variant.right) not in seen:
                seen.add((variant.left, variant.right))
                heapq.heappush(pending, (rank, next(order), variant))

        cited = self._closure(start, self.cited, one_sided=False)
        latest = [start]
        for variant in map(self._with_dependence_shown, self._likeliest(cited)):
            if (variant.left, variant.right) not in seen:
                seen.add((variant.left, variant.right))
                latest.append(variant)
                yield variant
        offer(self._closure(start, self.facts, one_sided=False), 3)
        facts = self._able_to_balance(start) if balanced else self.facts
        least = min(variant.distance for variant in latest)
        for turn in range(most):
            for child in (child for each in latest for child in self._children(each, facts)):
                offer(child, 2 * child.distance + len(child.rewrites))
            if not pending:
                return
            variant = heapq.heappop(pending)[2]
            goes_on = not balanced or turn < MOST_EXPANSIONS or variant.distance < least
            latest = [variant] * goes_on
            if not balanced or variant.distance <= least + FURTHEST_DETOUR:
                yield self._with_dependence_shown(variant)
            elif not goes_on:
                return

    def cannot_balance(self, left: Term, right: Term) -> bool:
        """Whether a whole term of one side is a name that no fact, and nothing else, speaks of."""
        for own, other in ((left, right), (right, left)):
            for part in own.args if own.op is Op.ADD else (own,):
                name = part.args[0] if part.op is Op.CALL else part
                is_new = name.op is Op.SYMBOL and name.data not in self._spoken_of
                if is_new and _is_lone(name.data, own, other) and not self._has_law(other):
                    return True
        return False

    def _has_law(self, term: Term) -> bool:
        """The mean of X under a known law is written in other letters than X."""
        return bool(self.normalizer.assumptions.laws) and term.has(Op.EXPECTATION, Op.COVARIANCE)

    def _able_to_balance(self, start: Variant) -> Sequence[Fact]:
        """A letter on one side alone, of which no fact speaks, can only be multiplied by 0."""
        gone, new = (
            {name.removesuffix("_") for name in unshared} - self._spoken_of
            if not side.has(*_LOSING) and not self._has_law(other)
            else set()
            for unshared, side, other in zip(
                start.unshared, (start.left, start.right), (start.right, start.left), strict=True
            )
        )
        if new:
            return []
        return [fact for fact in self.facts if not gone or not fact.right.symbols]

    @cached_property
    def _spoken_of(self) -> set[str]:
        return set().union(*(fact.letters for fact in self.facts))

    def unfolded(self, left: Term, right: Term) -> Variant | None:
        """With every definition put in, unless one is left that could not be."""
        variant = self._closure(Variant(left, right), self.facts, one_sided=False)
        left_over = (
            self._applies(variant, rule, fact.is_special_case)
            for fact in self.facts
            if is_name(fact.left) and not fact.backwards
            for rule in fact.rules
        )
        return None if any(left_over) else variant

    def _likeliest(self, cited: Variant) -> Iterator[Variant]:
        yield cited
        yield (unfolded := self._closure(cited, self.facts, one_sided=True))
        defining = [fact for fact in self.facts if fact.left.op in (Op.SYMBOL, Op.CALL)]
        yield self._closure(unfolded, defining, one_sided=False)
        if build.group(unfolded.left, unfolded.right).has(Op.DERIVATIVE):
            # In ∂a/∂z, z can be replaced only once the derivative is taken.
            unfolded = self._closure(unfolded, self.facts, one_sided=False)
            taken = unfolded.then(Worked(Working.RESOLVE, self.normalizer))
            yield self._closure(taken, self.facts, one_sided=False)

    def _with_dependence_shown(self, variant: Variant) -> Variant:
        """After `z = wx`, z is no constant under d/dw or ∫dw. A model `y = wx + ε` says no such."""
        whole = build.group(variant.left, variant.right)
        scopes = [(whole, variable) for variable in self.variables]
        if whole.has(*_OVER_A_VARIABLE):
            scopes += [(p.args[0], p.args[1]) for p in whole.walk() if p.op in _OVER_A_VARIABLE]
        for body, variable in scopes if self._definitions else ():
            dependent = {symbol.data for symbol in variable.symbols - subscripts(variable)}
            hidden = []
            for fact in reversed(self._definitions):
                uses = {symbol.data for symbol in fact.right.symbols - fact.left.symbols}
                if uses & dependent and fact.left.data not in dependent:
                    dependent.add(fact.left.data)
                    hidden.append(fact)
            if body.op is not Op.SYMBOL and any(fact.left in body.symbols for fact in hidden):
                variant = self._closure(variant, hidden[::-1], one_sided=False)
        return variant

    @cached_property
    def _definitions(self) -> list[Fact]:
        return [
            fact
            for fact in self.facts
            if fact.defines and fact.left.op is Op.SYMBOL and not self._is_model(fact)
        ]

    def _is_model(self, fact: Fact) -> bool:
        known = self.normalizer.assumptions
        summands = fact.right.args if fact.right.op is Op.ADD else ()
        return any(part.op is Op.SYMBOL and random_symbols(part, known) for part in summands)

    def _closure(self, variant: Variant, facts: Sequence[Fact], one_sided: bool) -> Variant:
        """Apply definitions until none is left, each at most once, so that cycles end."""
        used: set[Fact] = set()
        for _ in range(MOST_ROUNDS):
            before = variant
            for fact in facts:
                undoes = fact.backwards and is_name(fact.right)
                if fact in used or undoes or not (is_quantity(fact.left) or fact in self.cited):
                    continue
                for rule in fact.rules:
                    if self._applies(variant, rule, one_sided or fact.is_special_case):
                        variant = variant.then(rule, fact)
                        used.add(fact)
            if variant is before:
                break
        return variant

    def _applies(self, variant: Variant, rule: Rule, one_sided: bool) -> bool:
        if rule.head not in variant.heads:
            return False
        self.normalizer.budget.spend(4)
        try:
            matches = [rule(side) is not side for side in (variant.left, variant.right)]
        except build.ShapeError:
            return False
        return any(matches) and not (one_sided and all(matches))

    def _children(self, variant: Variant, facts: Sequence[Fact]) -> Iterator[Variant]:
        expanded = None
        present = names(variant.left) | names(variant.right)
        whole = build.group(variant.left, variant.right)
        for fact in facts:
            for rule in fact.rules:
                if self._applies(variant, rule, fact.is_special_case and not fact.is_supposed):
                    yield variant.then(rule, fact)
                if fact.is_recurrence:
                    members = sorted(variant.left.symbols ^ variant.right.symbols, key=repr)
                    shifted = filter(None, map(rule.for_member, members))
                    yield from (variant.then(each, fact) for each in shifted)
            if not names(fact.left) <= present and not names(fact.right) & present:
                continue
            if len(fact.letters - letters_in(whole)) > MOST_FOREIGN and fact not in self.cited:
                continue
            for rule in fact.solved_rules:
                base = variant
                if rule.pattern.op is not Op.SYMBOL:
                    if not _may_be_made_of(rule, whole):
                        continue
                    base = expanded = expanded or variant.then(
                        Worked(Working.EXPAND, self.normalizer)
                    )
                elif fact not in self.cited and is_quantity(fact.left):
                    continue
                if fact in base.facts and not rule.pattern.has(*AVERAGES):
                    continue
                if self._applies(base, rule, one_sided=rule.pattern.op is Op.SYMBOL):
                    yield base.then(rule, fact)
