"""The readings of a chain's first sign: a definition, a constraint, or a step.

The form of the row sets the ranks. Words that are only a hint move one by a single place.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from derive.maths.algebra import build
from derive.maths.algebra.printing.layout import split_sign
from derive.maths.algebra.shorthand import is_zero
from derive.maths.algebra.terms import Op, Term
from derive.reading.candidates.roles import Rank, Reading, Role
from derive.reading.candidates.sources import MANY_SYMBOLS, Sources, as_inverse
from derive.reading.evidence import Proposal
from derive.reading.facts.corollaries import differential_of, differentiated
from derive.reading.facts.fact import Fact, can_define, is_name
from derive.reading.facts.notebook import Notebook
from derive.reading.facts.rows import EQUALITIES, FRESH_START, ORDERS, explains
from derive.reading.facts.search import dimensions_in, names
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
        return self._rearranges or any(each.rank >= Rank.LIKELY for each in self._consequences)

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
            yield Reading(Role.DEFINITION, Rank.SHOWN)
            return
        if consequences := self._consequences:
            yield Reading(Role.OUTRIGHT, Rank.REMOTE)
            yield from consequences
        yield from self._name() if can_define(self.left, self.right) else self._equation()

    def _name(self) -> Iterator[Reading]:
        yield from self.sources.of_solution()
        yield from self.sources.of_answer()
        if self.says.hints(Proposal.DENSITY):
            yield Reading(Role.DENSITY, Rank.STATED)
        yield from as_inverse(self.link, self.setting)
        if self.known and not self.sources.is_one_of_several:
            yield Reading(Role.RESTATEMENT, self._restatement_rank())
        else:
            # Bayes' rule and the named densities give some names a meaning from the start.
            probabilities = self.left.has(Op.PROBABILITY) and self.right.has(Op.PROBABILITY)
            has_meaning = self.left.op is Op.DENSITY or (probabilities and self.chain.display)
            rank = Rank.LIKELY if has_meaning else Rank.REMOTE
            yield Reading(Role.IDENTITY, rank, announced=False)
        is_call = self.left.op is Op.CALL
        ties = is_call and is_name(self.right) and bool(self.setting.facts_about(self.right))
        posed = self.says.hints(Proposal.CONSTRAINT) and self.left.op is not Op.SYMBOL
        narrows = self.known and (ties or posed or (is_call and self._cases))
        defines = self.link.relation in EQUALITIES and not narrows
        yield Reading(Role.DEFINITION if defines else Role.CONSTRAINT, Rank.LIKELY)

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

    def _restatement_rank(self) -> Rank:
        """How likely a name that has a value keeps it, rather than being given another."""
        if self._evaluates:
            return Rank.STATED
        return max(self._rank_by_words(), Rank.LIKELY if self._goes_on else Rank.REMOTE)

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

    def _rank_by_words(self) -> Rank:
        says, is_call = self.says, self.left.op is Op.CALL
        if all(fact.is_corollary for fact in self.known):
            # `y' = …` may be an equation for y, and `y(0) = 1` a condition on it. `du` is neither.
            is_differential = self.left.op is Op.SYMBOL and self.left == differential_of(
                differentiated(self.left)
            )
            if is_differential or says.hints(*_SUPPOSES) or not self.right.symbols:
                return Rank.STATED if is_differential else Rank.REMOTE
            return Rank.LIKELY
        if is_call and is_name(self.right) and self.setting.facts_about(self.right):
            return Rank.REMOTE
        limits = (fact.right for fact in self.known if fact.right.op is Op.LIMIT)
        if self.right.op is Op.LIMIT and any(one.args[1:] != self.right.args[1:] for one in limits):
            return Rank.REMOTE  # its value in another extreme
        # f(X) and f(Y) may be two densities, but f(2) and f(w*) are values of one function.
        defining = says.hints(Proposal.DEFINITION)
        renamed = all(
            a.op is Op.SYMBOL and (defining or len(a.data) == 1) for a in self.left.args[1:]
        )
        at_new_point = is_call and not renamed and all(f.left != self.left for f in self.known)
        if len(self.chain.links) > 1:  # "expanding" then speaks of the signs that follow
            says = says.without(Proposal.IDENTITY)
        if all(fact.chain and _is_another_task(fact.chain, self.chain) for fact in self.known):
            return Rank.LIKELY if at_new_point else Rank.REMOTE
        derived = says.hints(*_DERIVES) or at_new_point
        afresh = says.hints(*FRESH_START, Proposal.CONSTRAINT)
        if not derived and not (self.chain.display and any(map(self._is_near, self.known))):
            return Rank.LIKELY if self.chain.display and self._cases else Rank.REMOTE
        if not self.right.symbols and all(fact.backwards for fact in self.known):
            return Rank.REMOTE  # the data for an equation that was posed
        is_value = self.right.op is Op.NUMBER
        if is_value and not (derived and self.chain.display):
            return Rank.REMOTE
        # A name that was worked out to a number, and is now worked out from others, has moved on.
        if not self.right.symbols and not is_value and _is_settled(self.known):
            return Rank.REMOTE
        if afresh:
            return Rank.LIKELY if at_new_point or self._cases else Rank.REMOTE
        # Nobody redefines Σ⁻¹, or a name in all the same letters as before.
        worked = says.states(*_DERIVES) or at_new_point or (derived and not self.right.symbols)
        restates = worked or self.left.op is Op.POWER or len(self.right.symbols) >= MANY_SYMBOLS
        # A score keeps its name when terms are dropped from it, whatever words say so.
        exact = says.hints(Proposal.IDENTITY, Proposal.UP_TO_CONSTANT)
        may_drop = self.left.has(Op.CALL) and not at_new_point and not exact
        return Rank.STATED if restates and self.chain.display and not may_drop else Rank.LIKELY

    def _equation(self) -> Iterator[Reading]:
        announced = self._works_out or bool(self.known) or self.says.hints(*_DERIVES)
        rank = self._identity_rank()
        if self._has_source and not self._works_out:
            rank = min(rank, Rank.LIKELY)
        yield Reading(
            Role.IDENTITY, rank, editable=(1, 0), announced=announced or self._is_in_run()
        )
        yield Reading(Role.CONSTRAINT, self._constraint_rank())
        if self.left.op is Op.SYMBOL and any(
            not fact.right.symbols for fact in self.setting.facts if fact.left == self.left
        ):
            yield Reading(Role.DEFINITION, Rank.CERTAIN)  # an update, such as x = x + 1
        if not self._works_out and not self._has_source:
            yield Reading(Role.SOLVED, Rank.SHOWN)

    def _identity_rank(self) -> Rank:
        """Most equations that are no identity were never meant as one."""
        claimed = self.says.hints(Proposal.IDENTITY) or len(self.chain.links) > 1
        if self._works_out or claimed or (self._is_alike and len(self.left.symbols) > 1):
            return Rank.STATED
        if self._is_akin:
            return Rank.STATED
        return Rank.LIKELY if self.right.symbols or self.known else Rank.REMOTE

    def _constraint_rank(self) -> Rank:
        """A nearby "let" does not make a premise of something worked out in its own letters."""
        if self._has_source:
            return Rank.LIKELY
        if is_zero(self.right) and self.left.has(Op.DERIVATIVE, Op.AT):
            return Rank.SHOWN
        if self._is_differential_equation:
            return Rank.CERTAIN
        if not self.says.hints(*_SUPPOSES) or self.says.hints(Proposal.IDENTITY):
            return Rank.LIKELY
        if self.left.op is Op.DERIVATIVE and self.setting.facts_about(self.left.args[0]):
            return Rank.LIKELY
        within = bool(self.right.symbols) and self.right.symbols <= self.left.symbols
        if self._works_out and (self._is_alike or within):
            return Rank.LIKELY
        return Rank.SHOWN if self.says.states(*_SUPPOSES) or self._works_out else Rank.STATED

    @property
    def _is_differential_equation(self) -> bool:
        """A function stands on one side, and only its derivatives on the other."""
        for side, other in ((self.left, self.right), (self.right, self.left)):
            body = side
            while body.op is Op.DERIVATIVE:
                body = body.args[0]
            if body is not side and body.op is Op.CALL and body in other.walk():
                return not self.says.hints(*_DERIVES)
        return False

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
        unfolded = (
            None if self.right.symbols else self.setting.search.unfolded(self.left, self.right)
        )
        return bool(unfolded and not unfolded.left.symbols) and not self.says.hints(*_SUPPOSES)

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
            yield Reading(Role.CONSTRAINT, Rank.SHOWN)
            return
        yield from self.sources.of_inequality()
        if general and self.chain.display and not self.says.states(Proposal.CONSTRAINT):
            yield Reading(Role.BOUND, Rank.STATED, announced=False)
        elif self.says.hints(Proposal.CONSEQUENCE):
            yield Reading(Role.BOUND, Rank.LIKELY)
        else:
            yield Reading(Role.BOUND, Rank.REMOTE)
        yield Reading(Role.CONSTRAINT, Rank.LIKELY)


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
