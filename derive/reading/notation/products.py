"""Group what stands side by side: how far a slash, a bare function or a big operator reaches."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import (
    applications,
    brackets,
    combinations,
    conventions,
    derivatives,
    drafts,
    ellipses,
    events,
    integrals,
    objects,
    series,
    units,
)
from derive.reading.notation.differentials import total_differential
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.factors import Factors
from derive.reading.notation.remainders import remainder
from derive.reading.notation.spelling import bracket_of, is_spaced, letter_of, spell, unscripted
from derive.text.latex import vocabulary
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code

LOOSE_SUM = "braces do not show; put brackets round this sum, or take the braces away"
_ENTRYWISE = {r"\otimes": Op.KRONECKER, r"\odot": Op.HADAMARD, r"\circ": Op.HADAMARD}
_MOST_SLASHES = 20
_TIME = build.symbol("t")


def is_loose_sum(node: Node) -> bool:
    """`{a + b}`, which groups for TeX but not for the reader."""
    if node.kind is not NodeKind.GROUP or node.text != "{":
        return False
    inside = node.children[0]
    return inside.kind is NodeKind.SUM and len(inside.children) > 1


def _has_letters(items: Sequence[Node]) -> bool:
    return any(part.kind is NodeKind.LETTER for item in items for part in item.walk())


def _has_array(items: Sequence[Node]) -> bool:
    return _has_vector(items) or any(part.font == "bold" for item in items for part in item.walk())


def _has_vector(items: Sequence[Node]) -> bool:
    spellings = (spell(part) for item in items for part in item.walk())
    return any(
        (each.bold and each.letter.islower()) or each.stem in conventions.UNIT_VECTORS
        for each in spellings
        if each
    )


def _is_a_column(node: Node) -> bool:
    table = node.core.children[0].core if node.core.kind is NodeKind.BRACKET else node.core
    rows = table.children if table.kind is NodeKind.TABLE else ()
    return len(rows) > 1 and all(len(row.children) == 1 for row in rows)


def _abbreviated(drafter: Drafter, items: Sequence[Node]) -> Sequence[Node]:
    """Make one word of `SE` or `df`, where the prose spells it out."""
    joined: list[Node] = []
    for item in items:
        base = unscripted(item)[0]
        word = (letter_of(joined[-1]) if joined else "") + letter_of(base)
        meaning = conventions.ABBREVIATIONS.get(word)
        if meaning and not item.tokens[item.first].gap and drafter.usage.says(meaning):
            name = joined.pop().made(NodeKind.WORD, word)
            item = (
                item.made(NodeKind.SCRIPT, "", name, *item.core.children[1:])
                if base is not item.core
                else name
            )
        joined.append(item)
    return joined


class Product(Factors):
    def __init__(self, drafter: Drafter, items: Sequence[Node]) -> None:
        items = units.with_units_read(drafter, _abbreviated(drafter, items))
        super().__init__(drafter, derivatives.with_slashed_derivatives(items))

    def is_prefix(self, at: int) -> bool:
        base = self.bases[at]
        if base.kind is NodeKind.WORD:
            name = base.text.lower()
            known = name in conventions.FUNCTIONS or name in conventions.UNMODELLED_FUNCTIONS
            return known or name in series.WORDS or name in ("var", "cov")
        if base.kind is NodeKind.MARK:
            return base.text in vocabulary.OPERATORS or base.text in (r"\nabla", r"\partial")
        return derivatives.is_derivative(base) or (
            base.text == "E"
            and (bool(base.font) or self._has_bare_means() or self._is_nested_mean(at))
        )

    def _is_nested_mean(self, at: int) -> bool:
        """The first E of `E_x E_y[…]`."""
        both = [base.text for base in self.bases[at : at + 2]] == ["E", "E"]
        return both and bracket_of(self.get(at + 2, len(self.items)), ("(", "[")) is not None

    def _has_bare_means(self) -> bool:
        usage = self.drafter.usage
        return bool(usage.signs["bare E"]) and "E" not in usage.values

    def between(self, at: int, end: int) -> Term:
        end = min(end, len(self.items))
        with self.drafter.nesting:
            groups: list[list[Term]] = [[]]
            operations = 0
            while at < end:
                item = self.items[at]
                if self.bases[at].is_mark("|") or self.is_join(at):
                    operations += item.text not in (r"\cdot", r"\times", "*")
                    if operations > _MOST_SLASHES:
                        raise item.unreadable("this product has too many slashes", Code.OVER_LIMIT)
                    groups, at = self._join(groups, at, end)
                elif item.is_mark(r"\dots"):
                    groups[-1].append(drafts.ELLIPSIS)
                    at += 1
                elif self._is_mixed_number(at, end):
                    groups[-1].append(build.add(*map(self.drafter.term, self.items[at : at + 2])))
                    at += 2
                else:
                    term, at = self.factor(at, end)
                    groups[-1].append(term)
            return self._whole(groups, self.items[min(at, len(self.items)) - 1])

    def _is_mixed_number(self, at: int, end: int) -> bool:
        """`3\\frac12` is a product, unless the step holds only as three and a half."""
        fraction = self.get(at + 1, end)
        if self.items[at].kind is not NodeKind.NUMBER or not fraction:
            return False
        plain = all(part.core.kind is NodeKind.NUMBER for part in fraction.children)
        reading = "a number before a fraction as a mixed number"
        return (
            fraction.kind is NodeKind.FRACTION
            and plain
            and self.drafter.otherwise("mixed", reading)
        )

    def _whole(self, groups: list[list[Term]], last: Node) -> Term:
        if not groups[-1]:
            raise last.unreadable(f"something is missing beside `{last.latex[:40]}`", Code.SYNTAX)
        flat = [term for group in groups for term in group]
        if drafts.ELLIPSIS in flat:
            return drafts.times(*ellipses.resolve(self.drafter, Op.PRODUCT, flat, last))
        return drafts.dotted(*(drafts.times(*group) for group in groups))

    def _join(self, groups: list[list[Term]], at: int, end: int) -> tuple[list[list[Term]], int]:
        item = self.items[at]
        if item.text == r"\times" and groups[-1] and self._is_between_marked_vectors(at, end):
            operands = drafts.times(*groups[-1]), self.between(at + 1, end)
            return [*groups[:-1], [objects.applied("×", *operands, mark=objects.ORDERED)]], end
        if item.text == r"\times" and groups[-1] and self._is_cross(at, end):
            stop = next((n for n in range(at + 2, end) if self.is_join(n)), end)
            crossed = drafts.cross(drafts.times(*groups[-1]), self.between(at + 1, stop))
            return [*groups[:-1], [crossed]], stop
        if item.text == "*" and groups[-1] and self._is_convolution(at, end):
            both = drafts.times(*groups[-1]), self.between(at + 1, end)
            if not all(_TIME in each.symbols for each in both):
                return [*groups[:-1], [objects.applied("*", *both)]], end
            return [*groups[:-1], [combinations.convolution(self.drafter, *both, _TIME, item)]], end
        if item.text in (r"\cdot", r"\times", "*") and groups[-1]:
            return [*groups, []], at + 1
        left = self._whole(groups, item)
        if self.bases[at].text == "|":
            _, lower, upper = unscripted(item)
            if lower is None:
                raise item.unreadable("this bar has no lower limit", Code.SYNTAX)
            *before, last = groups[-1]
            if last.op is Op.DERIVATIVE and not upper:
                at_point = integrals.evaluated(self.drafter, last, lower, upper)
                return [*groups[:-1], [*before, at_point]], at + 1
            return [[integrals.evaluated(self.drafter, left, lower, upper)]], at + 1
        if item.text == "/":
            right, after = self._divisor(at + 1, end)
            return [[build.divide(left, right)]], after
        if item.text == r"\bmod":
            return [[remainder(left, self.between(at + 1, end))]], end
        if item.text == r"\oslash":
            below = drafts.by_entry(self.between(at + 1, end), build.MINUS_ONE)
            return [[Term(Op.HADAMARD, (left, below))]], end
        if item.text not in _ENTRYWISE:
            operands = left, self.between(at + 1, end)
            return [[objects.applied(f"{item.text} ", *operands, mark=objects.ORDERED)]], end
        after = next((n for n in range(at + 1, end) if self.items[n].text in _ENTRYWISE), end)
        return [[Term(_ENTRYWISE[item.text], (left, self.between(at + 1, after)))]], after

    def _is_cross(self, at: int, end: int) -> bool:
        sides = self.items[:at], self.items[at + 1 : end]
        if all(len(side) == 1 and _is_a_column(side[0]) for side in sides):
            return True
        if any(map(_has_vector, sides)) and all(map(_has_array, sides)):
            return True
        return self.drafter.usage.says("cross product") and all(map(_has_letters, sides))

    def _is_between_marked_vectors(self, at: int, end: int) -> bool:
        """Some pages mark a vector with a bar or a hat, which others keep for a mean."""
        if _has_vector(self.items[:end]):
            return False
        return self.drafter.usage.says(conventions.SPEAKS_OF_CROSS_PRODUCTS) and all(
            any(part.text in (r"\bar", r"\hat") for item in side for part in item.walk())
            for side in (self.items[:at], self.items[at + 1 : end])
        )

    def _is_convolution(self, at: int, end: int) -> bool:
        sides = self.items[:at], self.items[at + 1 : end]
        return self.drafter.usage.says(conventions.CONVOLVES) and all(map(_has_letters, sides))

    def _divisor(self, at: int, end: int) -> tuple[Term, int]:
        """`x/2\\sigma` divides by 2σ, and `1/2 x` by 2 alone."""
        if at >= end or self.is_join(at):
            raise self.items[at - 1].unreadable("`/` has nothing after it", Code.SYNTAX)
        first, after = self.factor(at, end)
        stop = self.plain_end(after, end)
        if stop == after:
            return first, after
        following = self.items[after]
        apart = following.tokens[following.first].gap and self.items[at].kind is not NodeKind.LETTER
        half = self.items[at].kind is self.items[at - 2].kind is NodeKind.NUMBER
        narrow = bool(apart or (half and bracket_of(following)))
        reach = "all that follows it" if narrow else "the next factor only"
        if narrow != self.drafter.otherwise(
            ("slash", self.items[at].latex), f"`/` dividing by {reach}"
        ):
            return first, after
        return drafts.times(first, self.between(after, stop)), stop

    def factor(self, at: int, end: int) -> tuple[Term, int]:
        item, base, drafter = self.items[at], self.bases[at], self.drafter
        with drafter.nesting:
            if read := self._differential(at, end):
                return read
            if self.is_prefix(at) and (read := self._prefixed(at, end)):
                return read
            if read := applications.application(self, at, end) or combinations.applied(
                self, at, end
            ):
                return read
        if is_loose_sum(item):
            raise item.unreadable(LOOSE_SUM, Code.AMBIGUOUS)
        following = self.get(at + 1, end)
        goes_on = base.kind is NodeKind.WORD and base.text.endswith((" of", " on", " in"))
        if goes_on and drafter.term(item) == build.UNNAMED_CONSTANT:
            return build.UNNAMED_CONSTANT, end  # "terms independent of" θ
        if following is not None:
            if (
                item.kind is NodeKind.BRACKET
                and item.text == "["
                and item.children[0].kind is NodeKind.LIST
            ):
                return brackets.bracket(drafter, item, as_row=True), at + 1
            if (
                item.is_mark(r"\neg", r"\lnot")
                and (event := drafter.term(following)).op is Op.SYMBOL
            ):
                return build.symbol(events.NOT + event.data, *event.args), at + 2
            if item.kind is following.kind is NodeKind.NUMBER:
                raise following.unreadable("two numbers stand side by side", Code.AMBIGUOUS)
            if (
                letter_of(item) == "d"
                and (spelled := spell(following))
                and (base.font == "upright" or spelled.stem in drafter.usage.integrated)
            ):
                return self._marked(following, r"\mathrm{d}"), at + 2
            if letter_of(item) == r"\Delta" and spell(following) and not is_spaced(following):
                return self._marked(following, r"\Delta"), at + 2
        if at and (item.core.text, item.core.font) == ("0", "bold"):  # as in `A \mathbf{0}`
            return drafts.times(
                build.ZERO, drafts.sized(Op.FILLED, drafter.occurrence(item))
            ), at + 1
        if at and letter_of(item) == r"\pi" and self.items[at - 1].text == "2":
            return build.PI, at + 1
        return drafter.term(item), at + 1

    def _differential(self, at: int, end: int) -> tuple[Term, int] | None:
        moving = self.drafter.usage.moving
        if not moving or at + 1 >= end or letter_of(self.items[at]) != "d":
            return None
        if not (self.items[at + 1].kind is NodeKind.BRACKET or self.is_prefix(at + 1)):
            return None
        body, after = self.factor(at + 1, end)
        term = total_differential(body, moving)
        return (term, after) if term else None

    def _marked(self, node: Node, mark: str) -> Term:
        """`\\Delta x` and `dx` are each one symbol."""
        term = self.drafter.term(node)

        def renamed(part: Term) -> Term:
            if part.op is Op.SYMBOL:
                return build.symbol(f"{mark}{{{part.data}}}", *part.args)
            if not part.args:
                raise node.unreadable("this difference is not read")
            return Term(part.op, (renamed(part.args[0]), *part.args[1:]), part.data)

        return renamed(term)

    def _prefixed(self, at: int, end: int) -> tuple[Term, int] | None:
        base = self.bases[at]
        if base.text in conventions.UNMODELLED_FUNCTIONS and not self._is_optimum(at + 1, end):
            after = end if base.text.startswith("lim") else self.bare_argument(at + 1, end)[1]
            return objects.unknown(self.items[at:after], objects.NUMBER), after
        if base.text in vocabulary.OPERATORS - integrals.INTEGRALS.keys():
            return series.big_operator(self, at, end)
        if base.kind is NodeKind.WORD and base.text.lower() in series.WORDS:
            return series.limit_or_optimum(self, at, end)
        if base.text in integrals.INTEGRALS:
            return integrals.integral(self, at, end)
        if base.kind in (NodeKind.MARK, NodeKind.FRACTION):
            return derivatives.operator(self, at, end)
        return applications.known_function(self, at, end)

    def _is_optimum(self, at: int, end: int) -> bool:
        return at < end and self.bases[at].text in ("max", "min")

    def bare_argument(self, at: int, end: int) -> tuple[Term, int]:
        name = self.items[at - 1]
        if at >= end or self.is_join(at):
            raise name.unreadable(f"`{name.latex}` has no argument", Code.SYNTAX)
        _, shortest = first = self.factor(at, end)
        stop = self.plain_end(shortest, end)
        is_braced = self.items[at].kind is NodeKind.GROUP and self.items[at].text == "{"
        if (
            is_braced
            or self.is_prefix(at)
            or self.bases[at].kind
            in (
                NodeKind.FRACTION,
                NodeKind.BRACKET,
                NodeKind.BINOMIAL,
            )
        ):
            stop = shortest
        for later in range(shortest, stop):
            opens = self.bases[later].kind in (NodeKind.BRACKET, NodeKind.FRACTION)
            if (
                opens
                and self.items[later - 1].kind is not NodeKind.NUMBER
                and not applications.application(self, later - 1, end)
            ):
                stop = later
                break
        key, otherwise = (name.latex, self.items[at].latex), self.drafter.otherwise
        divisible = stop > shortest and self.items[at].kind is not NodeKind.NUMBER
        if divisible and otherwise((key, "short"), f"`{name.latex}` of one factor only"):
            stop = shortest
        elif stop < end and otherwise((key, "long"), f"`{name.latex}` of all the factors after it"):
            stop = end
        if stop == shortest:
            return first
        if self.is_join(shortest):
            return self._continued(first[0], shortest, stop), stop
        return drafts.times(first[0], self.between(shortest, stop)), stop

    def _continued(self, first: Term, at: int, end: int) -> Term:
        if self.items[at].text != "/":
            return drafts.times(first, self.between(at + 1, end))
        return build.divide(first, self.between(at + 1, end))
