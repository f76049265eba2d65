"""Turn a syntax tree into a draft term, reading it as the rest of the page suggests."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import (
    brackets,
    conjugates,
    conventions,
    derivatives,
    drafts,
    ellipses,
    integrals,
    objects,
    partials,
    products,
)
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.names import read_name, sizes_in, special_symbol
from derive.reading.notation.spelling import Spelling, letter_of, peel, signed_terms, spell
from derive.reading.notation.usage import is_transpose_mark
from derive.text.latex import vocabulary
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code

_RELATIONS = {"=": "=", "<": "<", ">": ">", r"\le": "≤", r"\ge": "≥", r"\ne": "≠", r"\in": "∈"}
_JOINING = frozenset({"and", "or", "if", "for"})
_LOGIC = {r"\land": "and", r"\lor": "or"}


class TreeDrafter(Drafter):
    def product(self, items: Sequence[Node]) -> Term:
        factors = products.Product(self, items)
        return factors.between(0, len(factors.items))

    def term(self, node: Node) -> Term:
        term = self.known.get(node)
        if term is None:
            self._at = node
            term = self._term(node)
            # Equal drafts become one object, which makes comparing them quick.
            term = self.known[node] = self._shared.setdefault(term, term)
        return term

    def _term(self, node: Node) -> Term:
        if node.kind is NodeKind.GROUP:
            return self.term(node.children[0])
        if spelled := spell(node):
            return self._symbol(spelled)
        children = node.children
        match node.kind:
            case NodeKind.NUMBER:
                return self._number(node)
            case NodeKind.PRODUCT:
                return self.product(children)
            case NodeKind.SUM:
                return self._sum(node)
            case NodeKind.FRACTION:
                return derivatives.fraction(self, node)
            case NodeKind.SCRIPT | NodeKind.POSTFIX:
                return brackets.scripted(self, *peel(node))
            case NodeKind.BRACKET:
                return brackets.bracket(self, node)
            case NodeKind.TABLE:
                return brackets.table(self, node)
            case NodeKind.ROOT:
                radicand = self.term(children[0])
                (sign, size), *others = signed_terms(children[0])
                if sign == "-" and not (others or children[1]) and self._is_imaginary(size):
                    if size.core.kind is not NodeKind.NUMBER:  # its sign is not known
                        return objects.unknown([node], objects.NUMBER)
                    return drafts.times(build.IMAGINARY, build.sqrt(self.term(size)))
                if not children[1]:
                    return build.sqrt(radicand)
                return build.power(radicand, build.divide(build.ONE, self.term(children[1])))
            case NodeKind.BINOMIAL:
                return self._binomial(*children)
            case NodeKind.INFIX:
                return self._infix(children)
            case NodeKind.LIST if set(node.text) <= {",", ";"}:
                return build.group(*map(self.item, children))
            case NodeKind.OBJECT:
                return objects.unknown([node])
            case NodeKind.MARK if node.text in (r"\nabla", r"\partial"):
                return objects.unknown([node])
            case NodeKind.ACCENT:
                return self._accented(node)
            case NodeKind.MARK if node.text == r"\infty":
                return build.INFINITY
            case NodeKind.EMPTY:
                raise node.unreadable("something is missing here", Code.SYNTAX)
        raise node.unreadable(f"`{node.latex[:60]}` is not read here")

    def _is_imaginary(self, size: Node) -> bool:
        """Whether the root of minus this is meant to be imaginary."""
        if size.core.kind not in (NodeKind.NUMBER, NodeKind.BRACKET):
            return False
        said = self.usage.says(conventions.SPEAKS_OF_COMPLEX_NUMBERS)
        return said or bool(self.usage.roots_of_minus_one)

    def item(self, node: Node) -> Term:
        if node.is_mark(r"\dots", r"\cdot", r"\bullet", "+", "-", r"\pm"):
            return build.symbol(node.core.text)
        return self.term(node)

    def _number(self, node: Node) -> Term:
        if node.text == "1" and node.font in ("bold", "mathbb"):
            return drafts.sized(Op.FILLED, self.occurrence(node))
        return build.number(Fraction(node.text))

    def filled(self, number: Node, lower: Node) -> Term:
        sizes = sizes_in(self, lower)
        if len(lower.factors) == 2 and all(map(letter_of, lower.factors)):
            sizes = [self.term(factor) for factor in lower.factors]
        if number.text == "0":
            return drafts.zeros(*sizes)
        return drafts.sized(Op.FILLED, self.occurrence(number), *sizes)

    def _symbol(self, spelled: Spelling) -> Term:
        core = spelled.core
        if core.kind is NodeKind.WORD:
            said = core.text.lower().rstrip(".").split()
            if not said:
                raise core.unreadable("something is missing here", Code.SYNTAX)
            if conventions.CONSTANT_WORDS.intersection(said) or "terms" in said:
                return build.UNNAMED_CONSTANT
            if core.text.lower() in conventions.FUNCTIONS or core.text in conventions.OPTIMA:
                raise core.unreadable(f"`{core.text}` has no argument", Code.SYNTAX)
            if said[0] in vocabulary.CONNECTIVES and (said[1:] or said[0] in _JOINING):
                raise core.unreadable(f"the words “{core.text[:60]}” are not read as maths")
        if conjugate := conjugates.marked(self, spelled):
            return conjugate
        if slope := partials.by_subscripts(self, spelled):
            return slope
        if special := special_symbol(self, spelled):
            return self.raised(special, spelled.uppers)
        name = read_name(self, spelled)
        symbol = name.symbol
        if symbol.data == r"\delta" and len(symbol.args) == 2:
            usual = self.usage.says("kronecker") or spelled.label not in self.usage.assigned_tables
            if usual and not self.otherwise("delta", "δ as an ordinary symbol"):
                symbol = build.function("kronecker_delta", *symbol.args)
        return self.raised(symbol, name.uppers)

    def raised(self, base: Term, uppers: Sequence[Node]) -> Term:
        for upper in uppers:
            base = self._raised(base, upper)
        return base

    def _raised(self, base: Term, upper: Node) -> Term:
        usage = self.usage
        if upper.is_mark("'") or (upper.kind is NodeKind.POSTFIX and upper.text[0] == "'"):
            if usage.primes_transpose and upper.core.text == "'":
                return drafts.transposed(base)
            return derivatives.primed(self, base, upper)
        if upper.is_mark(r"\circ") and base.op is Op.NUMBER:
            return build.divide(drafts.times(base, build.PI), build.number(180))
        mark, *power = signed_terms(upper)[0][1].factors
        if mark.is_mark(r"\odot", r"\circ") and power and len(signed_terms(upper)) == 1:
            return drafts.by_entry(base, self.product(power))
        if adjoint := conjugates.raised(self.usage, base, upper):
            return adjoint
        if upper.is_mark(r"\dagger") and usage.has_operators:
            return build.call(objects.ADJOINT, base)
        if upper.is_mark("*", r"\dagger"):
            return objects.applied(f"^{upper.core.text} ", base, mark=objects.ORDERED)
        if upper.is_mark("+", "-") and base.op is Op.NUMBER:
            return objects.applied(f"^{upper.core.text}", base)
        if upper.is_mark("+") and base.op is Op.ADD and not usage.says("pseudo-? ?inverse|penrose"):
            return build.function("max", base, build.ZERO)
        is_square = upper.core.kind is NodeKind.NUMBER and upper.core.text == "2"
        if is_square and drafts.looks_like_an_array(base) and usage.says(conventions.MECHANICS):
            return drafts.dotted(base, base)  # the square of a vector's length
        if base == build.E:
            return build.power(base, self.term(upper))
        (sign, body), *others = signed_terms(upper)
        letter = "" if others else letter_of(body)
        if not others and (is_transpose_mark(body) or letter == "T"):
            doubtful = letter in usage.values and not is_transpose_mark(body) and not sign
            base = drafts.transposed(base, letter if doubtful else None)
            return build.inverse(base) if sign == "-" else base
        if letter == "t" and not sign and usage.has_matrices:
            return drafts.transposed(base, letter if letter in usage.values else None)
        return build.power(base, self.term(upper))

    def _sum(self, node: Node) -> Term:
        terms: list[Term] = []
        for sign, body in integrals.regrouped(self, node):
            if body.is_mark(r"\dots"):
                terms.append(drafts.ELLIPSIS)
                continue
            if sign == "-" and products.is_loose_sum(body):
                raise body.unreadable(products.LOOSE_SUM, Code.AMBIGUOUS)
            term = self.term(body)
            if sign in (r"\pm", r"\mp"):
                term = drafts.times(build.PLUS_MINUS, term)
            terms.append(drafts.negative(term) if sign in ("-", r"\mp") else term)
        if terms[0] == build.ONE and len(terms) == 2 and _is_whole_vector(node.children[1]):
            terms[0] = drafts.sized(Op.FILLED, self.occurrence(node))
        last = node.children[-1]
        closing = len(terms) > 1 and last.last == len(last.tokens) and terms[-1].op is Op.SYMBOL
        if closing and letter_of(last.children[1]) in self.usage.constants:
            terms[-1] = build.UNNAMED_CONSTANT
        if drafts.ELLIPSIS in terms:
            terms = ellipses.summed(self, terms, node)
        return build.add(*terms)

    def _binomial(self, top: Node, bottom: Node) -> Term:
        if len(bottom.items) == 1:
            return build.function("binomial", self.term(top), self.term(bottom))
        parts = [self.item(item) for item in bottom.items]
        if not parts:
            return self.term(bottom)
        parts = [p if p == drafts.ELLIPSIS else build.function("factorial", p) for p in parts]
        below = drafts.times(*ellipses.resolve(self, Op.PRODUCT, parts, bottom))
        return build.divide(build.function("factorial", self.term(top)), below)

    def _infix(self, parts: Sequence[Node]) -> Term:
        """Relations, joined by logic; set operations are opaque."""
        signs = [part.text for part in parts[1::2]]
        for table in (_LOGIC, vocabulary.RELATIONS, vocabulary.SET_OPERATIONS):
            cuts = [2 * n + 1 for n, sign in enumerate(signs) if sign in table]
            if not cuts:
                continue
            edges = [-1, *cuts, len(parts)]
            operands = [self._infix(parts[a + 1 : b]) for a, b in pairwise(edges)]
            names = [parts[cut].text for cut in cuts]
            if table is _LOGIC and len(set(names)) == 1:
                return build.relation(_LOGIC[names[0]], *operands)
            if table is not vocabulary.RELATIONS:
                return build.call(build.symbol(" ".join(dict.fromkeys(names))), *operands)
            pairs = list(map(_relation, names, operands, operands[1:]))
            return build.relation("and", *pairs) if len(pairs) > 1 else pairs[0]
        return self.item(parts[0])

    def _accented(self, node: Node) -> Term:
        """`\\overline{xy}` is one symbol, with any free indices of what it covers."""
        inside = self.term(node.children[0])
        if inside.op is Op.NUMBER and inside != build.ZERO and node.text == r"\bar":
            raise node.unreadable("a repeating decimal is not read")
        if node.text == r"\bar" and conjugates.is_complex(self.usage, inside):
            return build.function("conjugate", inside)
        indices = [s for s in inside.symbols if not s.args and s.data in self.usage.indices]
        name = f"{node.text}{{{node.children[0].core.latex.replace(' ', '')}}}"
        if set(name) & set("_^"):
            name = f"\\mathit{{{name}}}"
        return build.symbol(name, *sorted(indices, key=lambda index: index.data))


def _is_whole_vector(signed: Node) -> bool:
    """The h of `1 - \\mathbf{h}`, where the 1 is meant for each entry."""
    spelled = spell(signed.children[1])
    if not (spelled and spelled.bold and spelled.letter.islower()) or spelled.uppers:
        return False
    return not spelled.lowers or any(token.text == r"\odot" for token in signed.tokens)


def _relation(sign: str, left: Term, right: Term) -> Term:
    if sign in _RELATIONS:
        return build.relation(_RELATIONS[sign], left, right)
    return build.call(build.symbol(sign), left, right)
