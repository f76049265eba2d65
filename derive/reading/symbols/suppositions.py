"""Collect the facts that a page supposes, from its prose, its relations and its directives."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation.runs import Run
from derive.reading.prose import directives, lexicon
from derive.reading.prose.contexts import spoken
from derive.reading.prose.descriptions import listed_numbers
from derive.reading.prose.sentences import Sentence
from derive.reading.symbols import statements
from derive.reading.symbols.drafted import DraftedPage
from derive.reading.symbols.statements import Stretch, SymbolFact
from derive.text.documents.model import Directive
from derive.text.latex.tree import NodeKind
from derive.text.results import Code, Notice
from derive.text.source import Span


class SupposedRanges:
    """`supposed` are the runs that facts were taken from, and `worded` a directive's equations."""

    def __init__(self, reading: DraftedPage) -> None:
        self.reading = reading
        self.supposed: set[Run] = set()
        self.worded: list[tuple[Term, Term, Directive]] = []
        self.facts = [
            *self._declared_facts(),
            *self._related_facts(),
            *self._worded_facts(),
            *self._instructed(),
        ]

    def _declared_facts(self) -> Iterator[SymbolFact]:
        for declaration, draft in self.reading.declared:
            description = declaration.description
            traits = set(description.traits)
            if "constant" in description.roles:
                traits.discard(Trait.RANDOM)
            if "full rank" in description.roles:
                traits.add(Trait.INVERTIBLE)
            if declaration.forced:
                scope: Stretch | None = Stretch()
            elif declaration.run:
                scope = statements.scope_of_run(declaration.run, self.reading.contexts)
            else:
                scope = statements.scope_of(declaration.sentence, self.reading.contexts)
            if Trait.RANDOM in traits:
                yield SymbolFact(draft, Stretch(), declaration.span, frozenset({Trait.RANDOM}))
                traits.discard(Trait.RANDOM)
            if scope and (traits or description.denied):
                denied = frozenset(description.denied)
                yield SymbolFact(
                    draft,
                    scope,
                    declaration.span,
                    frozenset(traits),
                    denied,
                    forced=declaration.forced,
                )

    def _related_facts(self) -> Iterator[SymbolFact]:
        for run in self.reading.text.runs:
            if any(sign.token.text != "=" for sign in run.signs):
                is_law = run.signs[-1].token.text == r"\sim"
                scope = (statements.scope_of_law if is_law else statements.scope_of_run)(
                    run, self.reading.contexts
                )
                found = list(self._facts_in(run, scope, run.sides[0].span))
                for fact in found:
                    if fact.subject.op is Op.RELATION:
                        fact.scope = statements.scope_of_bound(
                            run, fact.scope, self.reading.contexts
                        )
                if scope and found and scope.first <= run.position:
                    self.supposed.add(run)
                yield from found

    def _facts_in(self, run: Run, scope: Stretch | None, span: Span) -> Iterator[SymbolFact]:
        drafts = self.reading.drafts(run)
        if scope:
            yield from statements.comparisons(run, drafts, scope, span)
            yield from self._interval(run, scope, span)
        if run.signs[-1].token.text != r"\sim" or (law := drafts[-1]) is None:
            return
        left, tree = drafts[0], run.sides[0].tree
        if left is None and tree and tree.kind is NodeKind.LIST:
            left, scope = self.reading.quietly(tree.children[0]), None  # X | Y ~ law
        if left is not None:
            yield from statements.laws(left, self._by_rate(run, law), scope, span)
            note = run.signs[-1].token.note.replace(".", "")
            if left.op is Op.SYMBOL and left.args and ("iid" in note or "ind" in note):
                yield SymbolFact(left, Stretch(), span, independent=frozenset({left.data}))

    def _by_rate(self, run: Run, law: Term) -> Term:
        """`Exp(β)` "with mean β" has the rate 1/β."""
        if law.op is not Op.DISTRIBUTION or law.data != "exponential":
            return law
        for declaration, draft in self.reading.declared:
            is_mean = "mean" in declaration.description.roles and (draft,) == law.args
            if is_mean and run.formula in declaration.sentence.formulas:
                return build.distribution(law.data, build.divide(build.ONE, draft))
        return law

    def _interval(self, run: Run, scope: Stretch, span: Span) -> Iterator[SymbolFact]:
        """`x \\in (a, b)`, or `y \\in \\{-1, 1\\}`."""
        subject, space = self.reading.drafts(run)[0], run.sides[-1].tree
        if (
            subject is None
            or subject.op is not Op.SYMBOL
            or not space
            or run.signs[-1].token.text != r"\in"
        ):
            return
        if (
            space.kind is NodeKind.BRACKET
            and space.text == r"\{"
            and (items := listed_numbers(space))
        ):
            values = [value for item in items if (value := self.reading.quietly(item))]
            if len(values) == len(items) and values != [build.ZERO, build.ONE]:
                yield SymbolFact(build.relation("∈", subject, build.group(*values)), scope, span)
        elif (
            space.kind is NodeKind.BRACKET
            and space.text[0] in "(["
            and len(space.children[0].items) == 2
        ):
            low, high = map(self.reading.quietly, space.children[0].items)
            for pair in (
                ((low, subject), (subject, high)) if (low, high) != (build.ZERO, build.ONE) else ()
            ):
                if (
                    pair[0]
                    and pair[1]
                    and not any(build.INFINITY in end.walk() for end in pair if end)
                ):
                    yield SymbolFact(
                        build.relation("<" if space.text == "(" else "≤", pair[0], pair[1]),
                        scope,
                        span,
                    )

    def _worded_facts(self) -> Iterator[SymbolFact]:
        said = self.reading.contexts.words
        revoked = [s.first for s, words in said.items() if lexicon.DEPENDENCE.search(words)]
        for sentence, words in said.items():
            if "independent" in words or "iid" in words or "i.i.d" in words or "sample" in words:
                subjects = {
                    formula: self.reading.subjects(formula)
                    for formula in sentence.formulas
                    if not formula.display
                    or any(s.token.text == r"\sim" for r in formula.runs for s in r.signs)
                }
                for formula in sentence.formulas:
                    for run in formula.runs[1:]:
                        if (
                            run.signs
                            and run.signs[0].token.text == r"\sim"
                            and (draft := self.reading.drafts(run)[0])
                        ):
                            subjects.setdefault(formula, []).append(draft)
                if sentence not in self.reading.contexts.goals:
                    later = bisect_right(revoked, sentence.first)
                    last = revoked[later] - 1 if later < len(revoked) else statements.FOR_EVER
                    yield from statements.independence(sentence, words, subjects, last)
            yield from self._worded_law(sentence, words)

    def _worded_law(self, sentence: Sentence, words: str) -> Iterator[SymbolFact]:
        """ "X is normal with mean m and variance v"."""
        found = lexicon.NORMAL_LAW.search(words) if "variance" in words else None
        before = words[: found.start()].count("@") if found else 0
        scope = statements.scope_of(sentence, self.reading.contexts) if before else None
        if not found or not scope or not lexicon.HAS_A_LAW.search(words[: found.start()]):
            return
        formulas = sentence.formulas[before - 1 : before + found[0].count("@")]
        trees = [run.sides[0].tree for formula in formulas[1:] for run in formula.runs[:1]]
        parameters = [self.reading.quietly(tree) if tree else None for tree in trees]
        parameters = [build.ZERO, *parameters][-2:]
        subjects = self.reading.subjects(formulas[0])
        if len(parameters) == 2 and parameters[0] and parameters[1]:
            law = build.distribution("normal", parameters[0], parameters[1])
            yield from statements.laws(build.group(*subjects), law, scope, formulas[0].span)

    def _instructed(self) -> Iterator[SymbolFact]:
        understood = {declaration.sentence for declaration, _ in self.reading.declared}
        for directive, sentence in self.reading.instructions:
            own: list[SymbolFact] = []
            subjects = {}
            for formula in sentence.formulas:
                subjects[formula] = self.reading.subjects(formula)
                for run in formula.runs:
                    if not run.signs:
                        continue
                    own += self._facts_in(run, Stretch(), directive.span)
                    left, right, *_ = self.reading.drafts(run)
                    if run.signs[0].token.text == "=" and left and right:
                        self.worded.append((left, right, directive))
                        understood.add(sentence)
            own += statements.independence(sentence, spoken(sentence.text), subjects, declared=True)
            for fact in own:
                fact.forced, fact.scope = True, Stretch()
            yield from own
            if not own and sentence not in understood:
                message = (
                    f"this directive was not understood; write for example {directives.EXAMPLES}"
                )
                self.reading.warnings.append(Notice(directive.span, Code.BAD_DIRECTIVE, message))
