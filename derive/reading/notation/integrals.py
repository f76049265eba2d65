"""Drafts of integrals and evaluation brackets, and how far an integral or a Σ reaches."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import drafts, objects
from derive.reading.notation.conventions import MEASURES, OPTIMA
from derive.reading.notation.derivatives import is_derivative
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.factors import Factors
from derive.reading.notation.series import index_letter, is_squared_spread, root_of
from derive.reading.notation.spelling import (
    bracket_of,
    letter_of,
    mentions,
    signed_terms,
    spell,
    unscripted,
)
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code

INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3, r"\oint": 1}
MINUS_INFINITY = drafts.negative(build.INFINITY)


def _is_differential(items: Sequence[Node], at: int) -> bool:
    if at + 1 >= len(items) or letter_of(items[at]) != "d":
        return False
    upright = items[at].core.font == "upright"
    enclosed = upright and bracket_of(items[at + 1], ("(", "["))
    return bool(enclosed or spell(items[at + 1]))


def _with_differentials_lowered(items: Sequence[Node]) -> list[Node]:
    """Write `\\frac{dx}{x}` as `\\frac{1}{x} dx`, and `-x dx` as `(-1) x dx`."""
    lowered: list[Node] = []
    for item in items:
        if item.kind is NodeKind.SUM and len(item.children) == 1:
            sign, body = item.children[0].children
            unit = item.made(NodeKind.SIGNED, "", sign, item.made(NodeKind.NUMBER, "1"))
            lowered += [
                item.made(NodeKind.SUM, "", unit),
                *_with_differentials_lowered(body.factors),
            ]
            continue
        if item.kind is NodeKind.GROUP and item.text == "{" and item.core.kind is NodeKind.PRODUCT:
            lowered += _with_differentials_lowered(item.factors)
            continue
        item = item.core if item.core.kind is NodeKind.FRACTION else item
        top = item.children[0].factors if item.kind is NodeKind.FRACTION else ()
        if len(top) < 2 or is_derivative(item) or not _is_differential(top, len(top) - 2):
            lowered.append(item)
            continue
        rest = item.made(NodeKind.NUMBER, "1")
        if top[:-2]:
            rest = item.made(NodeKind.PRODUCT, "", *top[:-2])
        lowered += [item.made(NodeKind.FRACTION, "", rest, item.children[1]), *top[-2:]]
    return lowered


def _closing(items: Sequence[Node], unclosed: int) -> tuple[int, int]:
    """The position of the differential that leaves no integral open, or -1 and how many remain."""
    for at, item in enumerate(items):
        unclosed += INTEGRALS.get(unscripted(item)[0].text, 0)
        if unclosed and _is_differential(items, at):
            unclosed -= 1
            if not unclosed:
                return at, 0
    return -1, unclosed


def integral(factors: Factors, at: int, end: int) -> tuple[Term, int]:
    drafter, node = factors.drafter, factors.items[at]
    base, lower, upper = unscripted(node)
    items = list(factors.items[at + 1 : end])
    widths = [1] * len(items)
    count = INTEGRALS[base.text]
    closing, _ = _closing(items, count)
    if closing < 0:
        widths = [len(_with_differentials_lowered([item])) for item in items]
        items = _with_differentials_lowered(items)
        closing, _ = _closing(items, count)
    if base.text == r"\oint":
        return objects.unknown(factors.items[at:end]), end
    if closing < 0 and items and lower and not upper and spell(lower):
        over, body = drafter.term(lower), drafter.product(items)
        if over in body.symbols:  # the variable stands under the sign
            return build.bind(Op.INTEGRAL, body, over), end
    if closing < 0 and count == 1 and items and (variable := _implied(drafter, items)):
        limits = _limits(drafter, variable, lower, upper)
        return build.bind(Op.INTEGRAL, drafter.product(items), variable, *limits), end
    along_a_path = any(item.is_mark(r"\times") for item in items[closing + 2 :][:1])
    if (
        (count > 1 and lower)
        or (along_a_path and closing == 0)
        or _has_a_measure(factors.items[at + 1 : end])
    ):
        return objects.unknown(factors.items[at:end]), end
    if closing < 0:
        raise node.unreadable("this integral's variable could not be told", Code.AMBIGUOUS)
    inside, written, rest = items[:closing], items[closing + 1], items[closing + 2 :]
    if any(item.is_mark(r"\dots") for item in rest[:1]):
        raise node.unreadable("an integral over a list of variables is not read")
    if count > 1:
        inside.insert(0, node.made(NodeKind.MARK, r"\int" if count == 2 else r"\iint"))
    if not inside:
        inside, rest = rest, []  # \int dx f(x)
    while inside and inside[-1].is_mark(r"\cdot"):
        inside.pop()
    # Of what follows, whole items go back to the caller. The tail of a lowered one is read here.
    while widths and widths[-1] <= len(rest):
        rest, end = rest[: -widths.pop()], end - 1
    body = drafter.product(inside) if inside else build.ONE
    term = _integrated(drafter, body, written, lower, upper)
    rest = rest[1:] if rest and rest[0].is_mark(r"\cdot", r"\times") else rest
    return drafts.times(term, drafter.product(rest)) if rest else term, end


def _integrated(
    drafter: Drafter, body: Term, written: Node, lower: Node | None, upper: Node | None
) -> Term:
    variable = drafter.term(written)
    if variable.op is not Op.SYMBOL:
        changed = [s for s in variable.symbols if s.data in drafter.usage.integrated]
        if is_squared_spread(variable):
            limits = [root_of(each) for each in _limits(drafter, variable, lower, upper)]
            body, variable = drafts.times(body, build.TWO, variable.args[0]), variable.args[0]
            return build.bind(Op.INTEGRAL, body, variable, *limits)
        if len(changed) != 1 or not bracket_of(written, ("(", "[")):
            raise written.unreadable("this differential is not read")
        body, variable = drafts.times(body, drafts.differential(variable, changed[0])), changed[0]
    return build.bind(Op.INTEGRAL, body, variable, *_limits(drafter, variable, lower, upper))


def _implied(drafter: Drafter, items: Sequence[Node]) -> Term | None:
    """With no differential, the only letter of the integrand that the page integrates over."""
    if any(unscripted(part)[0].text in (*INTEGRALS, "d") for i in items for part in i.walk()):
        return None
    free = _variables_of(drafter.product(items))
    usual = [symbol for symbol in free if symbol.data in drafter.usage.integrated]
    return usual[0] if len(usual) == 1 else None


def _has_a_measure(items: Sequence[Node]) -> bool:
    """As `d\\mu(x)` or `\\nu(dx)`, which is no differential times a bracket."""
    *_, before, name, last = (None, None, None, *items)
    bracket = bracket_of(last)
    if not (bracket and name and (spelled := spell(name))):
        return False
    first = bracket.children[0].items[:1]
    if first and len(first[0].factors) == 2 and _is_differential(first[0].factors, 0):
        return True
    is_named = spelled.core.text in MEASURES and all(map(spell, bracket.children[0].items))
    return bool(before and letter_of(before) == "d" and is_named)


def _limit(drafter: Drafter, variable: Term, node: Node) -> Term:
    """The `u(a)` of an integral over u is a value of u."""
    head, *rest = node.factors
    bracket = bracket_of(rest[0]) if len(rest) == 1 and letter_of(head) == variable.data else None
    return build.call(variable, drafter.term(bracket)) if bracket else drafter.term(node)


def _limits(drafter: Drafter, variable: Term, lower: Node | None, upper: Node | None) -> list[Term]:
    limits = [_limit(drafter, variable, _value(limit)) for limit in (lower, upper) if limit]
    if upper and not lower:
        raise upper.unreadable("this integral has no lower limit", Code.SYNTAX)
    if limits == [build.symbol(r"\mathbb{R}")]:
        return [MINUS_INFINITY, build.INFINITY]
    if lower and not upper and limits[0].op is not Op.SYMBOL:
        inner = [s for s in limits[0].symbols if limits[0].op is Op.CALL and s != limits[0].args[0]]
        name = lower.core.latex.replace(" ", "")
        return [
            limits[0] if inner else build.symbol(name if name[0] == "\\" else f"\\mathit{{{name}}}")
        ]
    return limits


def _value(limit: Node) -> Node:
    """The `a` of `x = a`."""
    parts = limit.core.children
    named = limit.core.kind is NodeKind.INFIX and len(parts) == 3 and parts[1].text == "="
    return parts[2] if named else limit


def _variables_of(body: Term) -> frozenset[Term]:
    return body.symbols - {part.args[0] for part in body.walk() if part.op is Op.CALL}


def _just_integrated(drafter: Drafter, body: Term, limit: Node) -> list[Term]:
    """The variable whose differential has gone since the side before."""
    texts = [token.text for token in limit.tokens if token.text not in ("{", "}")]
    remaining = {name for d, name in pairwise(texts) if d == "d"}
    before = drafter.usage.integrated_before.get(limit.tokens[0], [])
    gone = [name for name in before if name not in remaining] or before
    return [symbol for symbol in _variables_of(body) if [symbol.data] == [*dict.fromkeys(gone)]]


def evaluated(drafter: Drafter, body: Term, lower: Node, upper: Node | None) -> Term:
    """`[F(x)]_a^b`, or `F|_{x=a}`."""
    points = [drafter.term(_value(limit)) for limit in (upper, lower) if limit]
    if _value(lower) is not lower:
        candidates = [drafter.term(lower.core.children[0])]
    elif body.op is Op.DERIVATIVE:
        candidates = [body.args[1]]
    else:
        free = _variables_of(body) - build.group(*points).symbols
        free = free or _variables_of(body).intersection(points)  # as in `[\sin x]_0^x`
        candidates = [s for s in free if s.data in drafter.usage.integrated] or list(free)
        if len(candidates) != 1:
            candidates = _just_integrated(drafter, body, lower)
    if len(candidates) != 1 or candidates[0].op is not Op.SYMBOL:
        raise lower.unreadable("it is not clear which variable takes these limits", Code.AMBIGUOUS)
    values = [
        build.bind(Op.LIMIT, body, candidates[0], point, data="")
        if build.INFINITY in point.walk()
        else build.bind(Op.AT, body, candidates[0], point)
        for point in points
    ]
    return build.add(values[0], *map(drafts.negative, values[1:]))


def regrouped(drafter: Drafter, node: Node) -> list[tuple[str, Node]]:
    """A sum's terms, each with the later ones that its integral, argmax or Σ reaches."""
    terms = signed_terms(node)
    grouped: list[tuple[str, Node]] = []
    at = 0
    while at < len(terms):
        sign, body = terms[at]
        merged = _integrand(terms, at) or _objective(terms, at) or _summand(drafter, terms, at)
        body, at = merged or (body, at + 1)
        grouped.append((sign, body))
    return _evaluated_together(drafter, grouped)


def _evaluated_together(drafter: Drafter, terms: list[tuple[str, Node]]) -> list[tuple[str, Node]]:
    """The bar of `x^2 - x |_0^1` takes in the earlier terms that hold its variable."""
    *body, bar = terms[-1][1].factors
    if len(terms) < 2 or not body or not unscripted(bar)[0].is_mark("|"):
        return terms
    letters = {part.text for item in body for part in item.walk() if part.kind is NodeKind.LETTER}
    variables = letters & drafter.usage.integrated or letters
    first = len(terms) - 1
    while first and any(mentions(terms[first - 1][1], letter) for letter in variables):
        if any(
            part.is_mark("|", *INTEGRALS) or (part.kind is NodeKind.SCRIPT and all(part.children))
            for part in terms[first - 1][1].walk()
        ):
            break
        first -= 1
    if first == len(terms) - 1 or drafter.otherwise(
        ("bar", bar.latex), "the bar on the last term only"
    ):
        return terms
    return [*terms[:first], ("", _enclosed(terms[first:], 0, [bar], terms[first][0]))]


def _enclosed(
    terms: Sequence[tuple[str, Node]], start: int, after: Sequence[Node], sign: str = ""
) -> Node:
    """Bracket the terms from the first one's factor `start`, up to the last one's `after`."""
    first, last = terms[0][1], terms[-1][1]
    bodies = [body for _, body in terms]
    bodies[0] = first.made(NodeKind.PRODUCT, "", *first.factors[start:])
    bodies[-1] = last.made(NodeKind.PRODUCT, "", *last.factors[: len(last.factors) - len(after)])
    if not bodies[0].children or not bodies[-1].children:
        raise first.unreadable("something is missing here", Code.SYNTAX)
    signs = [sign, *(later for later, _ in terms[1:])]
    signed = [
        body.made(NodeKind.SIGNED, "", body.made(NodeKind.MARK, sign), body)
        for sign, body in zip(signs, bodies, strict=True)
    ]
    bracket = first.made(NodeKind.BRACKET, "(", first.made(NodeKind.SUM, "", *signed))
    return first.made(NodeKind.PRODUCT, "", *first.factors[:start], bracket, *after)


def _integrand(terms: Sequence[tuple[str, Node]], at: int) -> tuple[Node, int] | None:
    items = terms[at][1].factors
    starts = [n for n, item in enumerate(items) if unscripted(item)[0].text in INTEGRALS]
    if not starts or _closing(_with_differentials_lowered(items[starts[-1] :]), 0)[0] >= 0:
        return None
    for later in range(at + 1, min(at + 50, len(terms))):
        closing, _ = _closing(terms[later][1].factors, 1)
        if closing >= 0:
            after = terms[later][1].factors[closing:]
            return _enclosed(terms[at : later + 1], starts[-1] + 1, after), later + 1
    return None


def _objective(terms: Sequence[tuple[str, Node]], at: int) -> tuple[Node, int] | None:
    """`\\arg\\max_k a_k + b` takes all that follows; `\\max_k` and limits, the terms with k."""
    items = terms[at][1].factors
    start = next((n for n, item in enumerate(items) if _is_optimum(item)), None)
    if start is None or (start and unscripted(items[start])[0].text == "lim"):
        return None
    chooses = unscripted(items[0])[0].text.lower().startswith("arg")
    index, last = index_letter(items[start]), at
    for later in range(at + 1, min(at + 50, len(terms))):
        body = terms[later][1]
        if any(map(_is_optimum, body.factors)):
            break
        last = later if chooses or mentions(body, index) else last
    return (_enclosed(terms[at : last + 1], start + 1, ()), last + 1) if last > at else None


def _is_optimum(item: Node) -> bool:
    base, lower, _ = unscripted(item)
    named = base.kind is NodeKind.WORD and base.text.lower() in (*OPTIMA, "lim")
    return named and lower is not None


def _summand(
    drafter: Drafter, terms: Sequence[tuple[str, Node]], at: int
) -> tuple[Node, int] | None:
    """In `\\sum_i a_i + b_i` the second term is inside the sum, since it holds the index."""
    items = terms[at][1].factors
    starts = [n for n, item in enumerate(items) if unscripted(item)[0].is_mark(r"\sum")]
    if not starts or at + 1 == len(terms):
        return None
    index, last = index_letter(items[starts[0]]), at
    for later in range(at + 1, min(at + 50, len(terms))):
        body = terms[later][1]
        if any(part.is_mark(r"\sum", r"\prod") for part in body.walk()):
            break
        last = later if mentions(body, index) else last
    key = ("sum", terms[at][1].latex)
    if last > at and drafter.otherwise(key, "∑ over its first term only"):
        return None
    bracketed = starts[-1] + 2 == len(items) and bracket_of(items[-1], ("(", "["))
    if last == at and not bracketed and drafter.otherwise(key, "∑ over the next term too"):
        last = at + 1
    return (_enclosed(terms[at : last + 1], starts[0] + 1, ()), last + 1) if last > at else None
