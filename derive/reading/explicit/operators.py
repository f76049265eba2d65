"""Operators that a page leaves opaque, put into forms whose values a claim can work out."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import claim
from derive.reading.notation import conventions
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.products import Product
from derive.reading.notation.spelling import bracket_of, letter_of, signed_terms, spell, unscripted
from derive.reading.notation.transforms import laplace_transform
from derive.reading.notation.usage import Usage
from derive.text.latex.tree import Node, NodeKind

# An adjugate is drafted as a power, since that has the same shape.
ADJUGATE_POWER = build.symbol("#adjugate")
# What a prime differentiates by, until it is known what its functions depend on.
OWN_VARIABLE = build.symbol("#variable")
_OF_A_MATRIX = frozenset({"adj", "rank", "rk", "nullity"})


def with_operators(drafter: Drafter, items: Sequence[Node]) -> list[Node]:
    """The factors of a product, with `rank A`, `adj(A)` and `∑_{d | n}` made readable."""
    found = [_over_divisors(drafter, item) or item for item in items]
    for at in reversed(range(len(found) - 1)):
        if transform := _transform(drafter, *found[at : at + 3]):
            found[at : at + transform[1]] = [standing_for(drafter, found[at], transform[0])]
        if found[at].core.kind is not NodeKind.WORD:
            continue
        factors = Product(drafter, found)
        if _takes_bare_argument(factors, at):
            end = at + 2
            while end < factors.plain_end(at + 2, len(found)) and spell(found[end]):
                if factors.bases[end].kind is NodeKind.WORD:
                    break
                end += 1
            first, own = found[at + 1], found[at + 1 : end]
            inside = first.made(NodeKind.PRODUCT, "", *own) if own[1:] else first
        elif found[at].core.text.lower() in _OF_A_MATRIX and bracket_of(found[at + 1], ("(", "[")):
            inside, end = found[at + 1], at + 2
            if inside.core.kind is not NodeKind.BRACKET:  # a power of the result
                continue
        else:
            continue
        value = _applied(found[at].core.text, drafter.term(inside))
        found[at:end] = [standing_for(drafter, found[at], value)]
    for at, (head, following) in enumerate(pairwise(found[:]), 1):
        if _is_a_factor(drafter.usage, head, following):
            found[at] = standing_for(drafter, following, drafter.term(following))
    return found


def _transform(
    drafter: Drafter, head: Node, braces: Node, place: Node | None = None
) -> tuple[Term, int] | None:
    """`ℒ{f}(s)`, and how many factors it is. Another such letter is no factor, but is unknown."""
    letter = head.core
    is_script = letter.font in ("mathcal", "mathscr")
    if letter.kind is not NodeKind.LETTER or not (is_script or letter.text == "L"):
        return None
    if braces.core.kind is not NodeKind.BRACKET or braces.core.text != r"\{":
        return None
    body = drafter.term(braces.core.children[0])
    if not (is_script and letter.text == "L" and "x" not in {s.data for s in body.symbols}):
        return build.call(build.symbol(rf"\mathcal{{{letter.text}}}^{{\{{\}}}}"), body), 2
    if body.op is Op.SYMBOL and body.data in drafter.usage.functions | {"f", "g", "y"}:
        body = build.call(body, build.symbol("t"))
    value = laplace_transform(body)
    if place is None or place.kind is not NodeKind.BRACKET or place.text != "(":
        return value, 2
    frequency, at = build.symbol("s"), drafter.term(place)
    return value if at == frequency else build.bind(Op.AT, value, frequency, at), 3


def _applied(word: str, argument: Term) -> Term:
    if word.lower() == "adj":
        return Term(Op.POWER, (argument, ADJUGATE_POWER))
    return build.call(build.symbol(rf"\mathrm{{{word}}}"), argument)


def _is_a_factor(usage: Usage, head: Node, following: Node) -> bool:
    """Of functions x and y, `x(a - by)` and `xᵀ(A + B)` are products."""
    name, bracket = spell(head), bracket_of(following, ("(",))
    if not name or not bracket or name.label not in usage.functions or name.label in usage.defined:
        return False
    inside = bracket.children[0].core
    if inside.kind is not NodeKind.SUM or name.letter in conventions.FUNCTION_LETTERS:
        return False
    lasts = [spell(term.factors[-1]) for _, term in signed_terms(inside)]
    if any(upper.core.text in ("T", r"\top") for upper in name.uppers):
        return any(each and each.letter.isupper() for each in lasts)
    return any(each and each.label in usage.functions for each in lasts)


def standing_for(drafter: Drafter, place: Node, term: Term) -> Node:
    node = place.made(NodeKind.GROUP, "", place.made(NodeKind.NUMBER, "1"))
    drafter.known[node] = term
    return node


def _takes_bare_argument(factors: Product, at: int) -> bool:
    """An operator that is unknown must not be taken for a factor either."""
    word, following = factors.items[at], factors.items[at + 1]
    name = spell(word)
    if name is None or factors.is_prefix(at) or bracket_of(following, ("(", "[", r"\{")):
        return False
    if name.label in factors.drafter.usage.assigned or factors.bases[at + 1].kind is NodeKind.MARK:
        return False
    text = word.core.text
    is_array = following.core.kind is NodeKind.TABLE or letter_of(factors.bases[at + 1]).isupper()
    return len(text) > 1 and (word.text == r"\operatorname" or (text.islower() and is_array))


def _over_divisors(drafter: Drafter, item: Node) -> Node | None:
    """`d | n` becomes membership of a set. With the letter p, only the primes are meant."""
    base, lower, upper = unscripted(item)
    if not base.is_mark(r"\sum", r"\prod") or not lower or upper:
        return None
    if lower.core.kind is not NodeKind.LIST or lower.core.text != "|":
        return None
    letter, multiple = lower.items
    if letter.core.kind is not NodeKind.LETTER or multiple.core.kind is NodeKind.INFIX:
        return None
    head = claim.PRIME_DIVISORS if letter.core.text == "p" else claim.DIVISORS
    divisors = standing_for(drafter, multiple, build.call(head, drafter.term(multiple)))
    within = lower.made(NodeKind.INFIX, "", letter, lower.made(NodeKind.MARK, r"\in"), divisors)
    return item.made(NodeKind.SCRIPT, "", base, within, item.made(NodeKind.EMPTY))
