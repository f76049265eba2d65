"""The rules of probability, and the linearity of expectations."""

from __future__ import annotations

from collections.abc import Collection

import sympy

from derive.deriving.derivation.expanding import bottom_up, expanded, replacing_factors, summed
from derive.deriving.derivation.factoring import simplify
from derive.deriving.derivation.formulas import event_letter
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace, gathered, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.expectations import random_symbols
from derive.maths.algebra.shorthand import fresh
from derive.maths.algebra.terms import Op, Term


def bayes(term: Term) -> Term | None:
    events, conditions = (group.args for group in term.args)
    if not conditions:
        return None
    evidence, context = conditions[:1], conditions[1:]
    likelihood = build.probability(term.data, evidence, (*events, *context))
    prior, total = (build.probability(term.data, each, context) for each in (events, evidence))
    return build.divide(build.multiply(likelihood, prior), total)


def conditioned(term: Term, given: Term) -> Term | None:
    events, conditions = (group.args for group in term.args)
    others = [event for event in events if event != given]
    if given not in events or not others:
        return None
    rest = build.probability(term.data, others, (given, *conditions))
    return build.multiply(rest, build.probability(term.data, [given], conditions))


def as_marginal(term: Term, event: Term, op: Op, index: Term) -> Term | None:
    if index in term.symbols:
        return None
    events, conditions = (group.args for group in term.args)
    return build.bind(op, build.probability(term.data, (*events, event), conditions), index)


def in_usual_letters(term: Term, known: Collection[Term]) -> Term:
    """P or p for each event as in the earlier rows. A new one has P if it is no variable."""
    ours = {event_letter(p): p.data for p in known if p.op is Op.PROBABILITY and p.data in "pP"}

    def rule(part: Term) -> Term:
        if part.op is not Op.PROBABILITY or part.data not in "pP":
            return part
        event = part.args[0].args[0]
        usual = (
            "P"
            if event.op is Op.RELATION or (str(event.data).isupper() and part.data == "P")
            else "p"
        )
        return Term(part.op, part.args, ours.get(event_letter(part), usual))

    return bottom_up(term, rule)


class _Averages:
    def __init__(self, setting: Premises) -> None:
        self.setting = setting
        self.space = Workspace(setting)

    def rule(self, term: Term) -> list[Expr] | None:
        if term.op is Op.EXPECTATION:
            return gathered(
                part for each in self._terms(term.args[0]) for part in self._mean(each, term)
            )
        if term.op is Op.COVARIANCE:
            first, second = (self._by_core(part, term) for part in term.args[:2])
            return gathered(self._covariance(a, b, term) for a in first for b in second)
        return None

    def _terms(self, body: Term) -> list[Expr]:
        return expanded(self.space, body)

    def _by_core(self, body: Term, like: Term) -> list[Expr]:
        """Its terms, with those that share a random part as one: (I − KH) x for x − KH x."""
        groups: dict[tuple[Term, Expr], list[Expr]] = {}
        for product in self._terms(body):
            before, core, after = self._apart(product, like)
            if core is not None:
                groups.setdefault((core, after), []).append(before)
        space = self.space
        return [space.bracket(own) * space.product(x) * after for (x, after), own in groups.items()]

    def _apart(self, product: Expr, like: Term) -> tuple[Expr, Term | None, Expr]:
        """The constants before, the random core, and the constants after."""
        space, given = self.space, like.args[1 if like.op is Op.EXPECTATION else 2 :]

        def is_random(part: Term) -> bool:
            return bool(random_symbols(part, self.setting.assumptions).difference(given))

        scalar, word = scalar_part(product), space.word(product)
        letters = [x for x in space.letters(scalar) if is_random(space.meaning(x))]
        fixed, core = scalar.as_independent(*letters, as_Add=False) if letters else (scalar, 1)
        places = [place for place, factor in enumerate(word) if is_random(factor)]
        start, end = (places[0], places[-1] + 1) if places else (0, 0)
        core = core * space.chained(word[start:end])
        inside = None if core == 1 else space.term(core)
        return fixed * space.chained(word[:start]), inside, space.chained(word[end:])

    def _mean(self, product: Expr, like: Term) -> list[Expr]:
        space, (before, core, after) = self.space, self._apart(product, like)
        if core is None:
            return [product]
        if core.op is Op.SUM:
            inner = build.expectation(core.args[0], *like.args[1:], measure=like.data)
            return [before * summed(space, each, core) * after for each in self.rule(inner) or ()]
        mean = build.expectation(core, *like.args[1:], measure=like.data)
        if self.setting.assumptions.independent and core.op in (Op.MULTIPLY, Op.PRODUCT):
            mean = self.setting.normalizer().simplify(mean)
        return [space.contracted(before * each * after) for each in space.summands(mean)]

    def _covariance(self, first: Expr, second: Expr, like: Term) -> Expr:
        space = self.space
        (a, x, rest), (b, y, others) = self._apart(first, like), self._apart(second, like)
        if x is None or y is None:
            return sympy.S.Zero
        if rest != 1 or others != 1:
            a, b, x, y = sympy.S.One, sympy.S.One, space.term(first), space.term(second)
        if x.shape is None and y.shape is None:
            x, y = sorted((x, y), key=lambda core: str(space.product(core)))
        pair = build.covariance(x, y, *like.args[2:], measure=like.data)
        if self.setting.equal(pair, build.filled(0, pair.shape)):
            return sympy.S.Zero
        if x == y and x.op is Op.SUM and x.shape is None:
            each = build.covariance(x.args[0], x.args[0], *like.args[2:], measure=like.data)
            terms = space.sum(self.rule(each) or [])
            finite = build.bind(Op.SUM, each, x.args[1], build.ONE, fresh(x))
            whole = build.rebuild(finite, [x.args[0], *finite.args[1:]])
            # The terms are uncorrelated if that is so for any number of them.
            if self.setting.equal(build.rebuild(pair, [whole, whole, *pair.args[2:]]), finite):
                return a * b * space.letter(build.rebuild(x, [terms, *x.args[1:]]))
        return space.contracted(a * space.letter(pair) * space.transposed(b))


def split_expectations(term: Term, setting: Premises) -> Term:
    averages = _Averages(setting)

    def rule(part: Term) -> Term:
        if part.op not in (Op.EXPECTATION, Op.COVARIANCE, Op.ADD, Op.MULTIPLY, Op.DIVIDE):
            return part
        if not any(each.op in (Op.EXPECTATION, Op.COVARIANCE) for each in (part, *part.args)):
            return part
        space = averages.space
        return space.sum(replacing_factors(space, part, averages.rule), part.shape)

    return bottom_up(term, rule)


def in_variances(term: Term, setting: Premises) -> Term:
    def rule(part: Term) -> Term:
        if part.op is not Op.EXPECTATION:
            return part
        body, *given = part.args
        if body.op is Op.POWER and body.args[1] == build.TWO and body.shape is None:
            x = y = body.args[0]
        elif body.op is Op.MULTIPLY and len(body.args) == 2 and not body.args[0].shape:
            x, y = body.args
        elif body.op is Op.MULTIPLY and body.shape and body.args[-1].op is Op.TRANSPOSE:
            x, y = build.multiply(*body.args[:-1]), body.args[-1].args[0]
        else:
            return part
        first, second = (build.expectation(each, *given, measure=part.data) for each in (x, y))
        means = build.multiply(first, build.transpose(second))
        return build.add(means, build.covariance(x, y, *given, measure=part.data))

    result = bottom_up(term, rule)
    return term if result == term else simplify(result, setting)
