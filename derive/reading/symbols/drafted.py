"""Draft a whole page, with what its prose and its author's directives say of the symbols."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import probability
from derive.reading.notation.drafting import TreeDrafter
from derive.reading.notation.names import is_imaginary
from derive.reading.notation.objects import unmodelled_in
from derive.reading.notation.ordering import in_order
from derive.reading.notation.runs import Expression, ParsedFormula, Run
from derive.reading.notation.spelling import spell
from derive.reading.notation.survey import survey
from derive.reading.notation.usage import Usage
from derive.reading.prose import directives, lexicon
from derive.reading.prose.contexts import Contexts
from derive.reading.prose.declarations import Declaration, declarations_in, subjects_of
from derive.reading.prose.sentences import Sentence, read_text
from derive.text.backstop import limited
from derive.text.documents.model import Document
from derive.text.latex.errors import Unreadable, failure
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code, Notice


@dataclass
class Drafted:
    """A side's draft or error, and the choices that were open in it."""

    draft: Term | None
    error: Unreadable | None = None
    choices: dict[Hashable, str] = field(default_factory=dict)
    edited: bool = True


class DraftedPage:
    """`declared` pairs each declaration with the draft of its symbol."""

    def __init__(self, document: Document, macros: str, settings: Sequence[str]) -> None:
        self.text = text = read_text(document, macros)
        self.contexts = Contexts(text)
        self.warnings = [Notice(block.span, Code.NOT_READ, block.message) for block in text.skipped]
        given = [
            (directive, 0) for directive in directives.from_settings(settings)
        ] + text.directives
        self.instructions = [
            (directive, sentence)
            for directive, position in given
            for sentence in list(directives.sentences_of(directive, position, text.macros))
            or [Sentence(directive.span, 0, position, position)]
        ]
        found = [found for sentence in text.sentences for found in declarations_in(sentence)]
        for _, sentence in self.instructions:
            for declaration in declarations_in(sentence):
                declaration.forced, declaration.span = True, sentence.span
                found.append(declaration)
        written = [
            run
            for sentence in text.sentences
            for formula in sentence.formulas
            for run in formula.runs
        ]
        self.usage = survey(written, " ".join(self.contexts.words.values()))
        for declaration in found:
            self._note_role(declaration)
        self.usage.complex |= _given_complex_values(written, self.usage)
        self.drafter = TreeDrafter(self.usage)
        self.sides: dict[Expression, Drafted] = {}
        for run in text.runs:
            self._draft(run)
        self.declared = [(d, draft) for d in found if (draft := self.symbol(d.subject)) is not None]
        for _, sentence in self.instructions:
            for run in (run for formula in sentence.formulas for run in formula.runs):
                self._draft(run)

    def _note_role(self, declaration: Declaration) -> None:
        """What a declaration says of how its letter is to be read."""
        usage, description = self.usage, declaration.description
        spelled = spell(declaration.subject.factors[0])
        assert spelled is not None
        label, alone = spelled.label, len(declaration.subject.factors) == 1
        if Trait.COMPLEX in description.traits:
            usage.complex.add(spelled.letter)
        if "function" in description.roles:
            usage.functions.add(label)
            if declaration.forced:
                usage.values.discard(label)
        elif "index" in description.roles and spelled.is_bare and alone:
            if spelled.stem.islower() and len(spelled.stem) == 1 and spelled.stem not in "xyzw":
                usage.indices.add(spelled.stem)
        elif alone and (description.kind or description.traits or "structure" in description.roles):
            if declaration.forced:
                usage.not_functions.add(label)
            elif label not in usage.functions:
                usage.values.add(label)
            if (
                label in (r"\pi", "e")
                or (spelled.stem == "I" and "identity" not in description.roles)
            ) and not spelled.uppers:
                usage.assigned.add(label)
        if description.kind > 1:
            usage.signs["matrix"] += 1

    def quietly(self, node: Node) -> Term | None:
        try:
            return self.drafter.term(node)
        except Unreadable:
            return None

    def symbol(self, node: Node) -> Term | None:
        """The symbol or call that a subject names: σ for `\\sigma^2`."""
        draft = self.quietly(node)
        if draft is not None and draft.op is Op.POWER and draft.args[1] == build.TWO:
            draft = draft.args[0]
        return (
            draft if draft is not None and draft.op in (Op.SYMBOL, Op.CALL, Op.IDENTITY) else None
        )

    @cached_property
    def dimension(self) -> Term | None:
        """The d of "in d dimensions", if the prose has only one."""
        found = set()
        for sentence in (
            self.text.sentences if self.usage.says("dimension|components|features") else ()
        ):
            for match in lexicon.COUNTS_DIMENSIONS.finditer(sentence.text):
                found.update(self.subjects(sentence.formulas[int(match[1] or match[2])]))
        return found.pop() if len(found) == 1 and next(iter(found)).op is Op.SYMBOL else None

    def subjects(self, formula: ParsedFormula) -> list[Term]:
        return [draft for node in subjects_of(formula) if (draft := self.symbol(node))]

    def _draft(self, run: Run) -> None:
        previous: Term | None = None
        for side, sign in zip(run.sides, (None, *run.signs), strict=True):
            self.drafter.open = {}
            drafted = self.sides[side] = Drafted(None, side.error, self.drafter.open)
            is_law = sign is not None and sign.token.text == r"\sim"
            try:
                if side.tree and is_law:
                    law = limited(partial(probability.law, self.drafter, side.tree))
                    drafted.draft, drafted.edited = law, False
                elif side.tree:
                    drafted.draft = limited(partial(self.drafter.term, side.tree))
                elif side.tree is not None:
                    drafted.error = side.tree.unreadable("there is nothing here", Code.SYNTAX)
                elif side.guess and not is_law:
                    drafted.draft = limited(partial(self.drafter.term, side.guess))
                if drafted.draft and (side.guess or unmodelled_in(drafted.draft)):
                    ordered = partial(in_order, drafted.draft, self.usage.undefined_operators)
                    drafted.draft, drafted.edited = limited(ordered), False
            except Exception as error:
                drafted.draft = None
                drafted.error = side.error or failure(error, side.span.start, side.span.end)
            if drafted.draft and previous and (point := _point_of(previous, drafted.draft)):
                drafted.draft, drafted.edited = build.density(point, drafted.draft), False
            if drafted.draft and side is run.sides[0] and (root := self._both_roots(run)):
                drafted.draft, drafted.edited = root, False
            previous = drafted.draft
        self.drafter.open = {}

    def _both_roots(self, run: Run) -> Term | None:
        """The x of `x_{1,2} = a \\pm b`."""
        tree = run.sides[0].tree
        if not tree or not run.signs or tree.kind is not NodeKind.SCRIPT or not spell(tree):
            return None
        base, lower, upper = tree.children
        paired = lower.core.latex.replace(" ", "") in ("1,2", "1/2", r"\pm")
        signed = any(token.text in (r"\pm", r"\mp") for token in run.sides[1].tokens)
        return self.quietly(base) if paired and signed and not upper else None

    def drafts(self, run: Run) -> list[Term | None]:
        return [self.sides[side].draft for side in run.sides]


def _given_complex_values(runs: Sequence[Run], usage: Usage) -> set[str]:
    """The z of `z = x + iy`."""
    return {
        name.letter
        for run in runs
        if len(run.trees) > 1 and (name := spell(run.trees[0])) and run.signs[0].token.text == "="
        if any(is_imaginary(usage, part) for part in run.trees[1].walk())
    }


def _point_of(left: Term, right: Term) -> Term | None:
    """The x of `p(x | θ) = N(μ, Σ)`, which makes the right side a density."""
    if right.op is not Op.DISTRIBUTION or left.op not in (Op.PROBABILITY, Op.CALL):
        return None
    events = left.args[0].args if left.op is Op.PROBABILITY else left.args[1:2]
    return events[0] if len(events) == 1 and events[0].op is Op.SYMBOL else None
