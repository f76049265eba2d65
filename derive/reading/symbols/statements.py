"""What is supposed of the symbols, as drafts, each with the runs that it holds for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import FAMILIES
from derive.reading.evidence import Proposal
from derive.reading.notation import conventions
from derive.reading.notation.runs import ParsedFormula, Run
from derive.reading.notation.spelling import bracket_of, signed_terms, spell
from derive.reading.prose import lexicon
from derive.reading.prose.contexts import Contexts, own_evidence
from derive.reading.prose.sentences import Sentence
from derive.reading.scopes import STATEMENTS
from derive.reading.symbols.randomness import plain_name
from derive.text.latex.tree import Node, NodeKind
from derive.text.source import Span

FOR_EVER = 10**9
# In bold too: Latin vectors may be only linearly independent.
_NOISE = {letter for letter in conventions.RANDOM_LETTERS if letter.startswith("\\")}
_TURNED = {">": ("<", True), r"\ge": ("≤", True), "<": ("<", False), r"\le": ("≤", False)}
_BEFORE_ZERO = {"<": Trait.NEGATIVE}
_AFTER_ZERO = {"<": Trait.POSITIVE, "≤": Trait.NONNEGATIVE}


@dataclass(frozen=True)
class Stretch:
    first: int = 0
    last: int = FOR_EVER


@dataclass(eq=False)
class SymbolFact:
    """One of: `traits` of the symbol `subject`; its `law`; the inequality `subject`; or the
    `independent` names. A fact with no `span` is a convention.
    """

    subject: Term
    scope: Stretch = field(default_factory=Stretch)
    span: Span | None = None
    traits: frozenset[Trait] = frozenset()
    denied: frozenset[Trait] = frozenset()
    law: Term | None = None
    independent: frozenset[str] = frozenset()
    forced: bool = False


def scope_of(sentence: Sentence, contexts: Contexts) -> Stretch | None:
    """Where a sentence's statements hold: None if they are yet to be shown."""
    if sentence in contexts.goals:
        return None
    reach = _reach_of(sentence, contexts)
    own = next((part for part in sentence.scope.lineage if part.is_self_contained), None)
    return Stretch(max(reach.first, own.first), min(reach.last, own.last)) if own else reach


def _reach_of(sentence: Sentence, contexts: Contexts) -> Stretch:
    words = contexts.words[sentence]
    if condition := lexicon.LOCAL_CONDITION.search(words):
        before = words[: condition.start()]
        leading = "@" not in before and (len(before.split()) < 3 or before.endswith((", ", ": ")))
        leading |= condition[0] == "case"
        last = contexts.case_end(sentence) if leading else contexts.passage_end(sentence)
        return Stretch(sentence.first, last)
    if lexicon.SUPPOSES_OR_CONCLUDES.search(words):
        return Stretch(sentence.first)
    return Stretch(min(sentence.first, contexts.section_start(sentence)))


def scope_of_run(run: Run, contexts: Contexts) -> Stretch | None:
    """Where a relation holds as a supposition: None if it is a claim."""
    context, own, formula = contexts.of(run.formula), own_evidence(run), run.formula
    is_mentioned = context.evidence.hints(Proposal.MENTION)
    if not formula.display and (is_mentioned or lexicon.NOT_SUPPOSED.search(context.words)):
        return None
    if own.hints(Proposal.QUALIFIER) or (
        formula.display and (run.is_aside or own.hints(Proposal.EXPLANATION))
    ):
        local = own.hints(Proposal.QUALIFIER) or context.evidence.hints(Proposal.GOAL)
        return Stretch(
            formula.first, formula.last if local else contexts.case_end(context.sentence)
        )
    supposed = context.evidence.hints(
        Proposal.DEFINITION, Proposal.EXPLANATION
    ) or lexicon.ASSUMES.search(context.words)
    opens = context.opening is formula and run is formula.runs[0]
    listed = context.evidence.hints(Proposal.EXPLANATION) or not _shares_letters(
        run, context.opening
    )
    if own.hints(Proposal.CONSEQUENCE) or (
        formula.display and not (supposed and (opens or listed))
    ):
        return None
    plain = all(spell(item) or not item.children for tree in run.trees for item in _operands(tree))
    if not (plain or supposed or context.evidence.hints(Proposal.CONSTRAINT, Proposal.QUALIFIER)):
        return None
    scope = scope_of(context.sentence, contexts)
    if context.evidence.hints(Proposal.QUALIFIER) and context.sentence in contexts.goals:
        return Stretch(context.sentence.first, contexts.section_end(context.sentence))
    if scope is None:
        return None
    if (
        context.evidence.hints(Proposal.CONSEQUENCE)
        and not (supposed or context.evidence.hints(Proposal.QUALIFIER))
        and not lexicon.GIVES_A_REASON.search(context.words)
    ):
        return Stretch(run.position + 1, scope.last)
    if formula.display and not plain and not context.evidence.hints(Proposal.EXPLANATION):
        return Stretch(run.position + 1, scope.last)  # or it would confirm itself
    return Stretch(context.sentence.first, scope.last)


def scope_of_bound(run: Run, scope: Stretch, contexts: Contexts) -> Stretch:
    """One that is only mentioned, as in "it converges for x < 3", ends with its section."""
    sentence = contexts.of(run.formula).sentence
    if stated := [part for part in sentence.scope.lineage if part.kind in STATEMENTS]:
        return Stretch(max(scope.first, stated[-1].first), min(scope.last, stated[-1].last))
    if lexicon.SUPPOSES.search(contexts.words[sentence]):
        return scope
    return Stretch(scope.first, min(scope.last, contexts.section_end(sentence)))


def _shares_letters(run: Run, opening: ParsedFormula | None) -> bool:
    """A later row in the letters of a supposed inequality is a step from it."""

    def letters(of: Run) -> set[str]:
        return {
            part.text for tree in of.trees for part in tree.walk() if part.kind is NodeKind.LETTER
        }

    first = opening.runs[0] if opening and opening.runs else None
    ordered = first is not None and any(sign.token.text in _TURNED for sign in first.signs)
    return bool(first and ordered and letters(run) & letters(first))


def _operands(tree: Node) -> Sequence[Node]:
    """The members of a list, interval or set, without their signs."""
    inside = bracket_of(tree, ("(", "[", "[)", "(]", r"\{"))
    items = inside.children[0].items if inside else tree.items
    return [signed_terms(item)[0][1] if len(signed_terms(item)) == 1 else item for item in items]


def scope_of_law(run: Run, contexts: Contexts) -> Stretch | None:
    """A distribution is supposed, unless it is a conclusion."""
    context = contexts.of(run.formula)
    if context.evidence.hints(Proposal.GOAL) or own_evidence(run).hints(Proposal.CONSEQUENCE):
        return None
    if any(other.statement.lead.startswith("⇒") for other in run.formula.runs[:20]):
        return Stretch(run.formula.first, run.formula.last)
    scope = scope_of(context.sentence, contexts)
    return scope and Stretch(run.formula.first, scope.last)


def comparisons(
    run: Run, sides: Sequence[Term | None], scope: Stretch, span: Span
) -> Iterator[SymbolFact]:
    """`s > 0` as a trait, `0 < p < 1` as another, and `a < b` as an inequality."""
    pairs: list[tuple[str, Term, Term]] = []
    for sign, left, right in zip(run.signs, sides, sides[1:], strict=False):
        if left is None or right is None:
            continue
        if sign.token.text in _TURNED:
            relation, turned = _TURNED[sign.token.text]
            low, high = (right, left) if turned else (left, right)
            pairs += [(relation, a, b) for a in _members(low) for b in _members(high)]
        elif sign.token.text == r"\ne":
            pairs += [("≠", a, right) for a in _members(left)]
    positive = {high for _, low, high in pairs if low == build.ZERO}
    for relation, low, high in pairs:
        subject, trait = low, None
        if relation == "≠":
            trait = Trait.NONZERO if high == build.ZERO else None
        elif low in positive and high == build.ONE:
            trait = Trait.PROBABILITY
        elif high.op is Op.NUMBER and high.data <= 0:
            trait = _BEFORE_ZERO.get("<" if high.data else relation)
        elif low.op is Op.NUMBER and low.data >= 0:
            subject, trait = high, _AFTER_ZERO["<" if low.data else relation]
        if (
            trait
            and subject.op in (Op.SYMBOL, Op.CALL)
            and not (subject.op is Op.CALL and trait is Trait.NONZERO)
        ):
            below = [Trait.BELOW_ONE] * (trait is Trait.PROBABILITY and relation == "<")
            yield SymbolFact(subject, scope, span, frozenset({trait, *below}))
            if build.ZERO in (low, high) or trait is Trait.PROBABILITY:
                continue
        if low.symbols or high.symbols:
            yield SymbolFact(build.relation(relation, low, high), scope, span)


def _members(term: Term) -> list[Term]:
    members = term.args if term.op is Op.TUPLE else (term,)
    return [member for member in members if member.data != r"\dots"][:20]


def laws(left: Term, law: Term, scope: Stretch | None, span: Span) -> Iterator[SymbolFact]:
    """`X ~ law`. Without a scope it is a claim, and shows only that X is random."""
    for member in _members(left):
        if member.op is Op.SYMBOL:
            yield SymbolFact(member, Stretch(), span, frozenset({Trait.RANDOM}))
            if scope and law.op is Op.DISTRIBUTION:
                yield SymbolFact(member, scope, span, law=law)


def parameter_facts(law: Term) -> Iterator[SymbolFact]:
    """The traits that a distribution needs of its parameters."""
    needs = list(FAMILIES[law.data].parameters.values()) if law.data in FAMILIES else []
    if law.data == "MN":
        needs = [frozenset(), conventions.POSITIVE, conventions.POSITIVE]
    for parameter, traits in zip(law.args, needs, strict=False):
        if traits == conventions.POSITIVE:
            for factor in _positive_factors(parameter):
                spread = law.data in ("normal", "MN")
                yield SymbolFact(factor, traits=traits | conventions.DEFINITE if spread else traits)
        elif traits and parameter.op is Op.SYMBOL:
            yield SymbolFact(parameter, traits=traits)
    if law.data == "uniform" and all(parameter.op is Op.SYMBOL for parameter in law.args):
        yield SymbolFact(build.relation("<", *law.args))


def _positive_factors(term: Term) -> Iterator[Term]:
    if term.op is Op.SYMBOL:
        yield term
    elif term.op is Op.POWER:
        yield from _positive_factors(term.args[0])
    elif (
        term.op in (Op.MULTIPLY, Op.DIVIDE)
        and not term.has(Op.TRANSPOSE, Op.ADD)
        and len(term.args) == 2
        and build.MINUS_ONE not in term.args
    ):
        for factor in term.args:
            yield from _positive_factors(factor)


def independence(
    sentence: Sentence,
    words: str,
    subjects: dict[ParsedFormula, list[Term]],
    last: int = FOR_EVER,
    declared: bool = False,
) -> Iterator[SymbolFact]:
    """ "X and Y are independent", or "independent observations" before a law for `x_i`.

    Unless it is `declared` in a comment, it counts only of letters that are usually random.
    """
    found = lexicon.INDEPENDENCE.search(words)
    if not found or lexicon.NEGATION.search(words[: found.end()][-30:]):
        return
    if lexicon.WEAKER_INDEPENDENCE.search(words):
        return
    before = words[: found.start()].count("@")
    leading = re.match(r"(?:\w+ )*?(?:@(?:,| and)* )+", words[found.end() :].lstrip() + " ")
    near = sentence.formulas[
        max(before - 3, 0) : before + (leading[0].count("@") if leading else 0)
    ]
    symbols = [s for formula in near for s in subjects.get(formula, ()) if s.op is Op.SYMBOL]
    scope = Stretch(sentence.first, last)
    indexed = {s.data: s for s in symbols if s.args and not all(i.op is Op.NUMBER for i in s.args)}
    for name, symbol in indexed.items():
        yield SymbolFact(symbol, scope, sentence.span, independent=frozenset({name}))
    numbered = [s for s in symbols if s.args and s.data not in indexed]
    if len(numbered) > 1 and len({s.data for s in numbered}) == 1:
        yield SymbolFact(
            numbered[0], scope, sentence.span, independent=frozenset({numbered[0].data})
        )
    names = {
        s.data: s
        for s in symbols
        if declared
        or s.data[-1:].isupper()
        or s.data in conventions.RANDOM_LETTERS
        or s.data.startswith(r"\hat")
        or plain_name(s) in _NOISE
    }
    for first, symbol in names.items():
        for second in names:
            if first < second:
                yield SymbolFact(
                    symbol, scope, sentence.span, independent=frozenset({first, second})
                )
