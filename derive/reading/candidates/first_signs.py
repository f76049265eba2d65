"""The readings of a chain's first sign: a definition, a constraint, or a step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from derive.maths.algebra import build
from derive.maths.algebra.expectations import random_symbols
from derive.maths.algebra.indices import dimensions_in
from derive.maths.algebra.printing.layout import split_sign
from derive.maths.algebra.shorthand import is_zero
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import law_of
from derive.reading.candidates.roles import Cue, Reading, Role, cues
from derive.reading.candidates.sources import MANY_SYMBOLS, Sources, as_inverse
from derive.reading.evidence import Proposal
from derive.reading.facts.corollaries import differential_of, differentiated
from derive.reading.facts.fact import Fact, can_define, is_name
from derive.reading.facts.notebook import Notebook
from derive.reading.facts.rows import (
    EQUALITIES,
    FRESH_START,
    ORDERS,
    explains,
    is_put_as_a_law,
    is_stated_for_all,
)
from derive.reading.facts.search import names
from derive.reading.facts.setting import Setting
from derive.reading.model import Chain, Link, Relation
from derive.reading.scopes import ITEMS

LARGEST_EXPANDED = 80
_CALCULUS = Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT, Op.OPTIMUM
_DERIVES = Proposal.CONSEQUENCE, Proposal.IDENTITY, Proposal.UP_TO_CONSTANT
_SUPPOSES = Proposal.CONSTRAINT, Proposal.DEFINITION, Proposal.EXPLANATION, Proposal.SYSTEM


class FirstSign:
    def __init__(self, position: int, link: Link, notebook: Notebook, setting: Setting) -> None:
        assert link.left.term is not None and link.right.term is not None
        self.chain = notebook.page.chains[position]
        self.link, self.notebook, self.setting = link, notebook, setting
        self.left, self.right = link.left.term, link.right.term
        self.says = self.chain.evidence
        self.sources = Sources(position, link, notebook, setting)

    @cached_property
    def known(self) -> list[Fact]:
        return self.setting.facts_about(self.left)

    @cached_property
    def _consequences(self) -> list[Reading]:
        return self.sources.of_equation()

    @property
    def _has_source(self) -> bool:
        """The words "set to zero and solve" make a constraint of the first row only."""
        return self._rearranges or any(each.presented for each in self._consequences)

    @cached_property
    def _rearranges(self) -> bool:
        """Whether it has just the letters of the `y = …` displayed before it, and y among them."""
        last, own = self.notebook.equations.last, build.group(self.left, self.right)
        if last is None or not (last.defines and last.chain.display and self.chain.display):
            return False
        is_near = last.chain.section == self.chain.section and last.left in own.walk()
        return is_near and len(names(own)) >= MANY_SYMBOLS and names(own) == names(last.both_sides)

    def readings(self) -> Iterator[Reading]:
        if self.link.relation in ORDERS:
            yield from self._inequality()
            return
        is_new = explains(self.chain) and not self.known
        if is_new or (is_name(self.left) and self.link.relation is Relation.DEFINED):
            yield Reading(Role.DEFINITION, frozenset({Cue.DEFINED}))
            return
        if consequences := self._consequences:
            yield Reading(Role.OUTRIGHT, presented=False)
            yield from consequences
        yield from self._name() if can_define(self.left, self.right) else self._equation()

    def _name(self) -> Iterator[Reading]:
        yield from self.sources.of_solution()
        yield from self.sources.of_answer()
        yield from self.sources.of_summary()
        if self.says.hints(Proposal.DENSITY):
            yield Reading(Role.DENSITY, frozenset({Cue.NAMED}))
        yield from as_inverse(self.link, self.setting)
        if self.known and not self.sources.is_one_of_several:
            yield self._restatement()
        else:
            # Bayes' rule and the named densities give some names a meaning from the start.
            probabilities = self.left.has(Op.PROBABILITY) and self.right.has(Op.PROBABILITY)
            has_meaning = self.left.op is Op.DENSITY or (probabilities and self.chain.display)
            yield Reading(Role.IDENTITY, presented=has_meaning, announced=False)
        is_call = self.left.op is Op.CALL
        ties = is_call and is_name(self.right) and bool(self.setting.facts_about(self.right))
        posed = self.says.hints(Proposal.CONSTRAINT) and self.left.op is not Op.SYMBOL
        narrows = self.known and (ties or posed or (is_call and self._cases))
        defines = self.link.relation in EQUALITIES and not narrows
        yield Reading(Role.DEFINITION if defines else Role.CONSTRAINT)

    @cached_property
    def _cases(self) -> list[Fact]:
        """The values nearby that make a special case of the name's formula."""
        used = build.group(*(fact.right for fact in self.setting.facts if fact.is_formula))
        letters = {symbol.data for symbol in used.symbols}
        return [
            fact
            for fact in self.setting.facts
            if fact.is_special_case and self._is_near(fact) and fact.left.data in letters
        ]

    def _is_near(self, fact: Fact) -> bool:
        in_section = fact.chain is None or fact.chain.section == self.chain.section
        return in_section and fact not in self.setting.distant

    @property
    def _evaluates(self) -> bool:
        """ "So y(2) = 7", where y's formula has no constant left for a condition to fix."""
        if self.left.op is not Op.CALL or build.group(*self.left.args[1:], self.right).symbols:
            return False
        explicit = all(len(fact.right.symbols) == 1 and self._is_near(fact) for fact in self.known)
        return explicit and self.says.hints(*_DERIVES) and not self.says.hints(*_SUPPOSES)

    def _restatement(self) -> Reading:
        """Whether a name that has a value keeps it, rather than being given another."""
        kept, found = self._by_words()
        found |= cues({Cue.WORKS_OUT: self._evaluates})
        return Reading(Role.RESTATEMENT, found, presented=kept or bool(found) or self._goes_on)

    @property
    def _goes_on(self) -> bool:
        """Whether it reworks a formula of its own display, or the one displayed just before."""
        last = self.notebook.equations.last
        for fact in self.known if self.chain.display else ():
            follows = fact.chain and last and fact.chain is last.chain and fact.chain.display
            follows = follows and self.left.op is not Op.CALL  # a score may be turned into a loss
            together = fact.chain and fact.chain.block == self.chain.block
            letters = names(self.right)
            is_akin = len(letters) >= MANY_SYMBOLS and letters == names(fact.right)
            if fact.left == self.left and is_akin and (together or follows):
                return True
        return False

    def _by_words(self) -> tuple[bool, frozenset[Cue]]:
        says, is_call, nothing = self.says, self.left.op is Op.CALL, frozenset[Cue]()
        if all(fact.is_corollary for fact in self.known):
            # `y' = …` may be an equation for y, and `y(0) = 1` a condition on it. `du` is neither.
            is_differential = self.left.op is Op.SYMBOL and self.left == differential_of(
                differentiated(self.left)
            )
            kept = bool(self.right.symbols) and not says.hints(*_SUPPOSES)
            return kept, cues({Cue.WORKS_OUT: is_differential})
        if self._is_another_value():
            return False, nothing
        # f(X) and f(Y) may be two densities, but f(2) and f(w*) are values of one function.
        defining = says.hints(Proposal.DEFINITION)
        renamed = all(
            a.op is Op.SYMBOL and (defining or len(a.data) == 1) for a in self.left.args[1:]
        )
        at_new_point = is_call and not renamed and all(f.left != self.left for f in self.known)
        if len(self.chain.links) > 1:  # "expanding" then speaks of the signs that follow
            says = says.without(Proposal.IDENTITY)
        if all(fact.chain and _is_another_task(fact.chain, self.chain) for fact in self.known):
            return at_new_point, nothing
        derived = says.hints(*_DERIVES) or at_new_point
        if not derived and not (self.chain.display and any(map(self._is_near, self.known))):
            return self.chain.display and bool(self._cases), nothing
        if self._is_new_data(derived):
            return False, nothing
        if says.hints(*FRESH_START, Proposal.CONSTRAINT):
            return at_new_point or bool(self._cases), nothing
        # A score keeps its name when terms are dropped from it, whatever words say so.
        exact = says.hints(Proposal.IDENTITY, Proposal.UP_TO_CONSTANT)
        if not self.chain.display or (self.left.has(Op.CALL) and not at_new_point and not exact):
            return True, nothing
        # Nobody redefines Σ⁻¹, or a name in all the same letters as before.
        found = {
            Cue.CONCLUDED: says.states(*_DERIVES) or (derived and not self.right.symbols),
            Cue.WORKS_OUT: at_new_point,
            Cue.REWORKS: self.left.op is Op.POWER or len(self.right.symbols) >= MANY_SYMBOLS,
        }
        return True, cues(found)

    def _is_another_value(self) -> bool:
        """It ties a function to another name, or gives its limit in another extreme."""
        if self.left.op is Op.CALL and is_name(self.right) and self.setting.facts_about(self.right):
            return True
        limits = (fact.right for fact in self.known if fact.right.op is Op.LIMIT)
        return self.right.op is Op.LIMIT and any(
            one.args[1:] != self.right.args[1:] for one in limits
        )

    def _is_new_data(self, derived: bool) -> bool:
        """Numbers for an equation that was posed, or for a name that had been worked out."""
        if self.right.symbols:
            return False
        if all(fact.backwards for fact in self.known):
            return True
        if self.right.op is Op.NUMBER:
            return not (derived and self.chain.display)
        return _is_settled(self.known)

    def _equation(self) -> Iterator[Reading]:
        """Most equations that are no identity were never meant as one."""
        announced = self._works_out or bool(self.known) or self.says.hints(*_DERIVES)
        found = cues(
            {
                Cue.WORKS_OUT: self._works_out,
                Cue.CLAIMED: self.says.hints(Proposal.IDENTITY) or len(self.chain.links) > 1,
                Cue.AS_A_LAW: is_put_as_a_law(self.chain),
                Cue.SAME_LETTERS: self._is_alike and len(self.left.symbols) > 1,
            }
        ) or cues({Cue.SAME_LETTERS: self._is_akin})
        yield Reading(
            Role.IDENTITY,
            frozenset() if self._has_source and not self._works_out else found,
            editable=(1, 0),
            presented=bool(found or self.right.symbols or self.known),
            announced=announced or self._is_in_run(),
        )
        if is_stated_for_all(self.chain) and not self._has_source:
            return  # so it is no equation to solve, and later rows cannot lean on it as one
        yield Reading(Role.CONSTRAINT, self._constraint_cues(bool(found)))
        if self.left.op is Op.SYMBOL and any(
            not fact.right.symbols for fact in self.setting.facts if fact.left == self.left
        ):
            yield Reading(Role.DEFINITION, frozenset({Cue.UPDATE}))  # such as x = x + 1
        if not (self._works_out or self._has_source or Cue.AS_A_LAW in found):
            yield Reading(Role.SOLVED, frozenset({Cue.SOLVED_NEXT}))

    def _constraint_cues(self, looks_like_a_step: bool) -> frozenset[Cue]:
        if self._has_source:
            return frozenset()
        plainly = self.says.states(*_SUPPOSES) or self._works_out or not looks_like_a_step
        return cues(
            {
                Cue.STATIONARY: is_zero(self.right) and self.left.has(Op.DERIVATIVE, Op.AT),
                Cue.DIFFERENTIAL_EQUATION: self._is_differential_equation or self._is_separated,
                Cue.SUPPOSED: plainly and self._is_supposed,
            }
        )

    @property
    def _is_supposed(self) -> bool:
        """A nearby "let" does not make a premise of something worked out in its own letters."""
        if not self.says.hints(*_SUPPOSES) or self.says.hints(Proposal.IDENTITY):
            return False
        if self.left.op is Op.DERIVATIVE and self.setting.facts_about(self.left.args[0]):
            return False
        within = bool(self.right.symbols) and self.right.symbols <= self.left.symbols
        return not (self._works_out and (self._is_alike or within))

    @property
    def _is_differential_equation(self) -> bool:
        """A function stands on one side, and only its derivatives on the other."""
        for side, other in ((self.left, self.right), (self.right, self.left)):
            body = side
            while body.op is Op.DERIVATIVE:
                body = body.args[0]
            is_unknown = body.op is Op.CALL or (
                body.op is Op.SYMBOL and not self.setting.facts_about(body)
            )
            if body is not side and is_unknown and body in other.walk():
                return not self.says.hints(*_DERIVES)
        return False

    @property
    def _is_separated(self) -> bool:
        """Each side integrates in a variable of its own, and no substitution ties the two."""
        left, right = (
            {part.args[1] for part in side.walk() if part.op is Op.INTEGRAL and len(part.args) == 2}
            for side in (self.left, self.right)
        )
        is_tied = any(map(self.setting.facts_about, left | right))
        return bool(left and right) and left.isdisjoint(right) and not is_tied

    @cached_property
    def _works_out(self) -> bool:
        """Whether the left side is there to compute: a derivative, integral, series or number."""
        is_series = self.left.has(Op.SUM) and not any(symbol.args for symbol in self.left.symbols)
        is_known = (
            self.left.op is Op.FUNCTION
            and self.left.data != "abs"
            and set(self.left.args) == self.right.symbols
        )
        is_known &= self.link.relation is Relation.DEFINED or self.says.hints(Proposal.DEFINITION)
        if is_series or is_known or self.left.has(*_CALCULUS) or not self.left.symbols:
            return True
        if self._is_a_moment_of_a_law:
            return True
        unfolded = (
            None if self.right.symbols else self.setting.search.unfolded(self.left, self.right)
        )
        return bool(unfolded and not unfolded.left.symbols) and not self.says.hints(*_SUPPOSES)

    @property
    def _is_a_moment_of_a_law(self) -> bool:
        """In the law's parameters. A number would be a condition on them, as in `E[X] = 3`."""
        count = {Op.EXPECTATION: 1, Op.COVARIANCE: 2}.get(self.left.op)
        if len(self.left.args) != count or self.left.data:
            return False
        known = self.setting.assumptions
        random = random_symbols(build.group(*self.left.args), known)
        laws = [law_of(symbol, known) for symbol in random]
        parameters = build.group(*filter(None, laws)).symbols
        is_in_them = self.right.symbols <= parameters and bool(self.right.symbols or not parameters)
        return bool(laws) and all(laws) and is_in_them

    @cached_property
    def _has_same_letters(self) -> bool:
        sizes = dimensions_in(build.group(self.left, self.right))
        return self.left.symbols - sizes == self.right.symbols - sizes

    @property
    def _is_alike(self) -> bool:
        return self.chain.display and self._has_same_letters

    @cached_property
    def _is_akin(self) -> bool:
        """Whether multiplying out one side gives terms of the other. Nobody poses that to solve."""
        if not self._has_same_letters or self.left.size + self.right.size > LARGEST_EXPANDED:
            return False
        as_written = _summands(self.left) & _summands(self.right)
        left, right = (
            _summands(self.setting.normalizer.simplify(s)) for s in (self.left, self.right)
        )
        return any(term.symbols for term in (left & right) - as_written)

    def _is_in_run(self) -> bool:
        rows = self.notebook.equations
        last = rows.last
        related = last and last.derived and last.both_sides.symbols & self.left.symbols
        return bool(last and related and rows.leads_to(last, self.chain))

    def _inequality(self) -> Iterator[Reading]:
        general = self.says.hints(Proposal.IDENTITY)
        if not self.chain.display and len(self.chain.links) < 3 and not general:
            yield Reading(Role.CONSTRAINT, frozenset({Cue.RANGE}))
            return
        yield from self.sources.of_inequality()
        if general and self.chain.display and not self.says.states(Proposal.CONSTRAINT):
            yield Reading(Role.BOUND, frozenset({Cue.CLAIMED}), announced=False)
        else:
            yield Reading(Role.BOUND, presented=self.says.hints(Proposal.CONSEQUENCE))
        yield Reading(Role.CONSTRAINT)


def _is_another_task(stated: Chain, chain: Chain) -> bool:
    """Two items of a list, or two workings that the same words introduce."""
    echoed = stated.lead_in.strip() and stated.lead_in == chain.lead_in
    is_task = len(chain.links) > 1 or chain.evidence.hints(Proposal.IDENTITY)
    worked = len(stated.links) > 1 and is_task and stated.block != chain.block
    return bool(echoed and worked) or any(
        scope.kind in ITEMS for scope in stated.scope.left_for(chain.scope)
    )


def _summands(term: Term) -> set[Term]:
    return {split_sign(part)[1] for part in (term.args if term.op is Op.ADD else (term,))}


def _is_settled(known: Sequence[Fact]) -> bool:
    values = [fact.right for fact in known]
    return any(v.op is Op.NUMBER for v in values) and not any(v.symbols for v in values)
