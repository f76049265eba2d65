"""Survey how a page uses its letters, so that each construct is read one way throughout."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from derive.reading.notation import conventions, units
from derive.reading.notation.levels import levels_in
from derive.reading.notation.runs import Run
from derive.reading.notation.spelling import (
    Spelling,
    bracket_of,
    is_capital,
    letter_of,
    mentions,
    peel,
    signed_terms,
    spell,
    unscripted,
)
from derive.reading.notation.usage import Usage, differential, is_transpose, is_transpose_mark
from derive.text.latex.atoms import UNDEFINED
from derive.text.latex.tree import Node, NodeKind

_RANGING = (r"\sum", r"\prod", r"\bigcup", r"\bigcap")
_MATRIX_WORDS = frozenset({"tr", "Tr", "trace", "det", "diag", "vec"})


def survey(runs: Iterable[Run], prose: str) -> Usage:
    surveyor = _Surveyor(Usage(prose.lower()))
    for run in runs:
        surveyor.run(run)
    return surveyor.finish()


def _is_letter(node: Node) -> bool:
    return (spelled := spell(node)) is not None and spelled.core.kind is NodeKind.LETTER


class _Surveyor:
    def __init__(self, usage: Usage) -> None:
        self.usage = usage
        self.lowered: list[tuple[str, Node]] = []
        self.bound: set[str] = set()
        self.ever_bound: set[str] = set()
        self.operands: set[str] = set()  # these two are of one run
        self.differentiated: list[Spelling] = []
        self.evaluated: list[Spelling] = []  # the u of `u(1) = 2`
        self.labels: set[str] = set()  # as in `x_c = 5`, which says nothing of other subscripts
        self.closing: dict[str, bool] = defaultdict(bool)  # whether it closes an antiderivative

    def run(self, run: Run) -> None:
        first, self.bound = len(self.lowered), set()
        self.operands, self.differentiated = set(), []
        for tree in (*run.trees, *(side.guess for side in run.sides if side.guess)):
            alone = spell(tree)
            if alone and len(run.sides) == 1:
                self._scripts(alone)  # a mention in the prose is no use as a value
            else:
                self.visit(tree)
        self.ever_bound |= self.bound
        self.usage.unknowns.update(s.core for s in self.differentiated if s.label in self.operands)
        self._constant(run)
        self._integrals(run)
        self._differentials(run)
        self.usage.levels.update(levels_in(run))
        for _, lower in self.lowered[first:]:
            self.usage.indices |= self.bound.intersection(_letters(lower))
        if len(run.sides) > 1 and run.sides[0].tree and run.sides[1].tree:
            self._two_probabilities(run.sides[0].tree, run.sides[1].tree)
            self._equation(run.sides[0].tree, run.signs[0].token.text, run.sides[1].tree)

    def _differentials(self, run: Run) -> None:
        """Both sides of `du = 2x dx` end in one."""
        ends = [signed_terms(tree)[-1][1].factors[-2:] for tree in run.trees]
        letters = {
            spelled.stem
            for end in ends
            if len(end) == 2 and letter_of(end[0]) == "d" and (spelled := spell(end[1]))
        }
        self.usage.integrated |= letters if len(letters) > 1 else set()
        first = run.trees[0].factors if run.trees and run.signs else ()
        if len(first) > 1 and letter_of(first[0]) == "d" and not _is_letter(first[1]):
            pairs = (
                pair for tree in run.trees[1:] for p in tree.walk() for pair in pairwise(p.factors)
            )
            marked = {s.stem for d, item in pairs if letter_of(d) == "d" and (s := spell(item))}
            moving = {stem for stem in marked if mentions(run.trees[0], stem)}
            if moving & conventions.VARYING_LETTERS:  # the v of `d(uv)` moves if u does
                moving |= {v for v in conventions.VARYING_LETTERS if mentions(run.trees[0], v)}
            if not _has_determinant(run.trees[0]) and any(map(_has_determinant, run.trees[1:])):
                moving = set()  # `d(Ax) = |A| dx` speaks of volumes
            self.usage.moving |= moving
            self.usage.integrated |= moving

    def _integrals(self, run: Run) -> None:
        variables: list[str] = []
        for side in run.sides:
            if variables and side.tokens:
                self.usage.integrated_before[side.tokens[0]] = variables
            if side.tree and any(token.text == r"\int" for token in side.tokens):
                pairs = (pair for part in side.tree.walk() for pair in pairwise(part.children))
                variables = [s.stem for d, x in pairs if letter_of(d) == "d" and (s := spell(x))]

    def _two_probabilities(self, left: Node, right: Node) -> None:
        """`P(x) = \\int p` and `p(x) = dP/dx` make the two letters different things."""
        if len(left.factors) == 2 and (letter := letter_of(left.factors[0])) in ("p", "P"):
            written = left.factors[1].latex
            for part in right.walk():
                for head, bracket in zip(part.children, part.children[1:], strict=False):
                    if letter_of(head) == letter.swapcase() and bracket.latex == written:
                        self.usage.two_probabilities = True

    def _equation(self, left: Node, sign: str, right: Node) -> None:
        listed = right.core.children[0] if right.core.kind is NodeKind.BRACKET else right
        items = listed.items
        if (
            letter_of(left)
            and sign in ("=", r"\in")
            and len(items) > 2
            and items[0].kind is NodeKind.NUMBER
            and items[-2].is_mark(r"\dots")
        ):
            self.usage.indices.add(letter_of(left))
            self._range(letter_of(left), items[0], items[-1])
        head = spell(left.factors[0])
        if head is None or sign not in ("=", ":=", r"\equiv", r"\propto"):
            return
        if len(left.factors) == 1:
            self.usage.assigned.add(head.label)
            if any(len(lower.core.latex.replace(" ", "")) > 1 for lower in head.lowers):
                self.usage.assigned_tables.add(head.label)
            lowers = map(letter_of, head.lowers)
            self.labels.update(letter for letter in lowers if not mentions(right, letter))
            if right.core.kind is NodeKind.ROOT and right.core.children[0].core.latex == "-1":
                self.usage.roots_of_minus_one.add(head.label)
        elif (
            len(left.factors) == 2 and left.factors[1].kind is NodeKind.BRACKET and not head.uppers
        ):
            inside = left.factors[1].children[0]
            if inside.core.kind is NodeKind.NUMBER and left.factors[1].text == "(":
                self.evaluated.append(head)
            letters = [spelled.core.text for item in inside.items if (spelled := spell(item))]
            if (
                letters
                and len(letters) == len(inside.items)
                and any(mentions(right, letter) for letter in letters)
            ):
                self.usage.defined[head.label].append(right.made(NodeKind.LIST, "", inside, right))

    def visit(self, node: Node) -> None:
        kind = node.kind
        if kind is NodeKind.PRODUCT:
            self._product(node.children)
        elif kind is NodeKind.GROUP:
            self.visit(node.children[0])
        elif not node.children and kind is not NodeKind.LETTER and kind is not NodeKind.WORD:
            self.usage.signs["partial"] += node.is_mark(r"\partial")
            self.usage.signs["ket"] += kind is NodeKind.OBJECT and node.text.endswith(r"\rangle")
        elif spelled := spell(node):
            self._operand(spelled)
            self._scripts(spelled)
            if spelled.core.font in ("upright", UNDEFINED):
                self.usage.named_values.add(spelled.core.text)
        elif kind is NodeKind.SCRIPT:
            self._scripted(*node.children)
        else:
            if kind is NodeKind.TABLE and node.text.endswith("matrix"):
                self.usage.signs["matrix"] += 1
                rows = [row.children for row in node.children]
                for line in (*rows, *zip(*rows, strict=False)):
                    self._listing(line)
            elif kind is NodeKind.BRACKET and node.text == r"\langle":
                self.usage.signs["angled triple"] += node.children[0].text == ",,"
            elif kind is NodeKind.LIST and len(node.children) > 2:
                self._listing(node.children)
            elif kind is NodeKind.SUM:
                terms = [term.children[1] for term in node.children]
                self._listing(terms)
                self._listing(terms[::-1])
                self._complement(node)
            for child in node.children:
                self.visit(child)

    def _scripts(self, spelled: Spelling) -> None:
        self.usage.words.add(spelled.core.text)
        if spelled.core.font == UNDEFINED:
            self.usage.undefined.add(spelled.core.text)
        inverted = spelled.letter == r"\Sigma" and spelled.uppers
        if spelled.bold or inverted or spelled.core.text in _MATRIX_WORDS:
            self.usage.signs["matrix"] += 1
        if spelled.core.text in conventions.OPTIMA:
            self.bound.update(letter_of(lower) for lower in spelled.lowers)
            self.usage.assigned |= self.bound & {r"\pi"}
        elif spelled.core.text != "lim" and spelled.stem not in conventions.MOMENTS:
            self.lowered += [(spelled.letter, lower) for lower in spelled.lowers]
        for upper in spelled.uppers:
            if upper.kind is NodeKind.POSTFIX:
                self.usage.primed.add(spelled.stem)
                continue
            if bracket_of(upper.factors[0]) and spelled.letter != "e":
                self.lowered.append((spelled.letter + "^", upper.factors[0].core.children[0]))
            self._upper(upper, spelled.letter)

    def _upper(self, upper: Node, base: str) -> None:
        if base == "e":
            self.usage.signs["exponential"] += 1
        last = signed_terms(upper)[0][1].factors[-1]
        single = len(signed_terms(upper)) == 1
        alone = single and (len(upper.factors) == 1 or bracket_of(upper.factors[0]))
        if is_transpose_mark(last) or (alone and letter_of(last) == "T"):
            self.usage.signs["transpose"] += 1
            if last is upper or last.core is upper.core:
                self.usage.transpose = f"^{upper.latex}"
        elif letter_of(upper) != "t":
            self.visit(upper)

    def _scripted(self, base: Node, lower: Node, upper: Node) -> None:
        if not base.is_mark(*_RANGING):
            self.visit(base)
            if upper:
                self.usage.signs["inverted product"] += _is_inverted_product(base, upper)
                self.usage.signs["matrix"] += _is_inverted_product(base, upper)
                self._upper(upper, "")
            return
        for item in lower.items:
            parts = item.core.children if item.core.kind is NodeKind.INFIX else (item,)
            if index := letter_of(parts[0]):
                self.bound.add(index)
                if upper and len(parts) == 3 and parts[1].text == "=":
                    self._range(index, parts[2], upper)
        self.visit(upper)

    def _range(self, index: str, low: Node, high: Node) -> None:
        self.usage.ranges[index][f"{low.core.latex}:{high.core.latex}"] = (low, high)
        if count := letter_of(signed_terms(high)[0][1]):
            self.usage.counts.add(count)

    def _listing(self, items: Sequence[Node]) -> None:
        """`x_1, ..., x_n` makes x a family and n a count."""
        for at, dots in enumerate(items):
            if not dots.is_mark(r"\dots", r"\vdots"):
                continue
            numbered = {s.letter for item in items[max(at - 3, 0) : at] for s in _subscripted(item)}
            for found in (s for item in items[at + 1 : at + 4] for s in _subscripted(item)):
                parts = found.lowers[0].factors
                count = letter_of(signed_terms(parts[-1])[0][1])
                if count and found.letter in numbered:
                    self.usage.counts.add(count)
                    self.usage.subscripts.add((found.letter, len(parts)))
                    start = next(_subscripted(items[0]), found).lowers[0]
                    if len(parts) == 1 and start.core.kind is NodeKind.NUMBER:
                        self.usage.listed.add(found.stem)
                        self._range("", start, parts[0])

    def _complement(self, node: Node) -> None:
        """`1 - \\pi` shows that π is a probability here."""
        terms = signed_terms(node)
        if len(terms) == 2 and terms[0][1].text == "1" and letter_of(terms[1][1]) == r"\pi":
            self.usage.assigned.add(r"\pi")

    def _product(self, items: Sequence[Node]) -> None:
        if any(item.is_mark(r"\dots") for item in items):
            self._listing([item for item in items if not item.is_mark(r"\cdot", r"\times")])
        self.usage.signs["contraction"] += _contracts(items)
        in_units = {at for start, end in units.phrases(items) for at in range(start, end)}
        if (first := spell(items[0])) and first.core.font == "upright":
            self.usage.named_values.add(first.core.text)
        integral = False
        for position, item in enumerate(items):
            if position in in_units:
                continue
            following = items[position + 1] if position + 1 < len(items) else None
            before = items[position - 1] if position else None
            integral = integral or unscripted(item)[0].is_mark(r"\int", r"\iint", r"\iiint")
            spelled = spell(item)
            if following is not None and item.children:
                self._prime(item, spelled, following)
            if following is not None and self.usage.combines(item, following):
                letters = (part for part in item.walk() if part.kind is NodeKind.LETTER)
                self.usage.functions.update(part.text for part in letters)
                continue
            if spelled is None:
                self.visit(item)
                continue
            self._scripts(spelled)
            derived = before is not None and (
                differential(before) or unscripted(before)[0].is_mark(r"\nabla")
            )
            if derived and integral:
                self.usage.integrated.add(spelled.stem)
            elif derived and position == 1:
                self.usage.differentiated.add(spelled.label)
                self.differentiated.append(spelled)
            if bracket := bracket_of(following, ("(", "[")):
                self._application(spelled, bracket)
            elif self._is_bare_expectation(spelled, following):
                self.usage.signs["bare E"] += 1
            elif not (derived and position == 1):
                self._operand(spelled)

    def _operand(self, spelled: Spelling) -> None:
        self.usage.values.add(spelled.label)
        self.operands.add(spelled.label)

    def _is_bare_expectation(self, spelled: Spelling, following: Node | None) -> bool:
        after = (
            spell(following) if following and spelled.stem == "E" and not spelled.uppers else None
        )
        random = after is not None and after.letter in ("X", "Y", "Z") and not spelled.bold
        return (
            random
            and self.usage.says("expect|random|variance")
            and not self.usage.says("matri[xc]")
        )

    def _constant(self, run: Run) -> None:
        """A closing `+ C` is unnamed after an antiderivative, or if the prose says so."""
        ends = {
            letter_of(terms[-1][1]) for tree in run.trees if len(terms := signed_terms(tree)) > 1
        }
        for letter in ends & {"C", "c"}:
            uses = [[token.text for token in side.tokens] for side in run.sides]
            if all(letter not in texts[:-1] for texts in uses):
                indefinite = any(
                    a == r"\int" and b != "_" for texts in uses for a, b in pairwise(texts)
                )
                if indefinite or (letter == "C" and self.usage.says("constant")):
                    self.closing[letter] |= indefinite

    def _prime(self, item: Node, spelled: Spelling | None, following: Node) -> None:
        core, layers = peel(item)
        if (
            layers
            and letter_of(layers[-1].children[-1]) == "t"
            and layers[-1].kind is NodeKind.SCRIPT
        ):
            after = spell(following)
            self.usage.signs["matrix"] += bool(after and is_capital(after.letter) and after.uppers)
        if not any(layer.text == "'" or layer.children[-1].is_mark("'") for layer in layers):
            return
        after = spell(following)
        if after and (is_capital(after.letter) or after.bold or (spelled and spelled.bold)):
            self.usage.signs["primed factor"] += 1
        elif spelled and after and is_capital(spelled.letter):
            self.usage.signs["primed factor"] += self.usage.says("matri[xc]")
        elif (after and after.stem == (spelled and spelled.stem)) or core.kind is NodeKind.BRACKET:
            self.usage.signs["primed factor"] += self.usage.says("matri[xc]|vector")

    def _application(self, head: Spelling, bracket: Node) -> None:
        inside = bracket.children[0]
        single = spell(inside)
        powered = any(up.core.kind is NodeKind.NUMBER or is_transpose(up) for up in head.uppers)
        named = single and all(bracket_of(up) or up.is_mark("*") for up in single.uppers)
        certain = inside.core.kind in (NodeKind.LIST, NodeKind.INFIX) or named
        if certain and not powered and bracket.text == "(":
            self.usage.functions.add(head.label)
        self.usage.arguments[head.label].append(inside)

    def _class_indices(self) -> set[str]:
        """The c of `a_c` beside `a_i`, or of `μ_c` and `β_c` beside `μ_1`."""
        usage = self.usage
        bearers: dict[str, set[str]] = defaultdict(set)
        numbered = set()
        for letter, lower in self.lowered:
            bearers[letter_of(lower)].add(letter)
            numbered.update([letter] * (lower.core.kind is NodeKind.NUMBER))
        spare = conventions.CLASS_LETTERS - usage.counts - self.labels
        classes = usage.says("class|group")
        found = {
            index
            for index in spare.intersection("cgry")
            if len(bearers[index]) > 1
            and (classes or (index in "cy" and bearers[index] & numbered))
        }
        families = {letter for index in usage.indices | found for letter in bearers[index]}
        return found | {index for index in spare - usage.values if bearers[index] & families}

    def _paired_labels(self, lowered: list[tuple[str, Node, list[str]]]) -> set[str]:
        """The l of `v_l` beside `v_r` is "left", unless something runs over it."""
        alone = {(letter, letter_of(lower)) for letter, lower, _ in lowered}
        return {
            label
            for letter, label in alone
            if (letter, conventions.PAIRED_LABELS.get(label)) in alone
            if label not in self.usage.ranges and label not in self.ever_bound
        }

    def finish(self) -> Usage:
        usage = self.usage
        for letter, integrated in self.closing.items():
            coefficient = letter in usage.assigned or {"A", "B"} <= usage.values
            if integrated or not coefficient:
                usage.constants.add(letter)
        usage.functions.update(
            head.label
            for head in self.evaluated
            if head.label in usage.differentiated or head.stem in usage.primed
        )
        lowered = [(letter, lower, _letters(lower)) for letter, lower in self.lowered]
        for _, lower, letters in lowered:
            stepped = lower.core.kind is NodeKind.SUM and len(letters) == 1
            for index in letters:
                if index not in usage.counts and (stepped or index in conventions.INDEX_LETTERS):
                    usage.indices.add(index)
        usage.indices -= self._paired_labels(lowered)
        usage.indices |= self._class_indices() | set(usage.levels.values())
        for letter, lower, letters in lowered:
            if usage.indices.intersection(letters):
                usage.subscripts.add((letter, max(len(lower.factors), len(lower.items))))
        return usage


def _contracts(items: Sequence[Node]) -> bool:
    """Whether one Greek index stands both up and down, as in `x_\\mu x^\\mu`."""
    scripts = [unscripted(item)[1:] for item in items if item.children]
    lower, upper = (
        {letter_of(part) for pair in scripts if (script := pair[at]) for part in script.factors}
        for at in (0, 1)
    )
    return bool(lower & upper & conventions.TENSOR_INDICES)


def _has_determinant(node: Node) -> bool:
    return any(part.text == "det" or bracket_of(part, ("|",)) for part in node.walk())


def _is_inverted_product(base: Node, upper: Node) -> bool:
    """Nobody writes `(AB)^{-1}` of scalars."""
    bracket = bracket_of(base)
    factors = bracket.children[0].factors if bracket else ()
    capitals = len(factors) > 1 and all(letter_of(factor).isupper() for factor in factors)
    return capitals and upper.core.latex.replace(" ", "") == "-1"


def _letters(node: Node) -> list[str]:
    return [part.text for part in node.walk() if part.kind is NodeKind.LETTER and not part.font]


def _subscripted(node: Node) -> Iterator[Spelling]:
    for part in node.walk():
        if part.kind is NodeKind.SCRIPT and (spelled := spell(part)) and spelled.lowers:
            yield spelled
