"""Drafts of derivatives, integrals and evaluation brackets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.algebra import build
from derive.algebra.terms import Op, Term
from derive.latex.tree import Kind, Node
from derive.meaning import drafts
from derive.meaning.series import index_letter
from derive.meaning.spelling import (
    bracket_of,
    letter_in,
    letter_of,
    mentions,
    signed_terms,
    spell,
    unscripted,
)
from derive.meaning.usage import differential
from derive.results import Code

if TYPE_CHECKING:
    from derive.meaning.drafting import Drafter
    from derive.meaning.products import Factors

INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}
MINUS_INFINITY = drafts.negative(build.INFINITY)
_HIGHEST_ORDER = 6
_DUMMY = build.symbol("#t")


def is_derivative(node: Node) -> bool:
    if node.kind is not Kind.FRACTION:
        return False
    top, bottom = node.children[0].factors, node.children[1].factors
    if len(bottom) < 2 or not differential(top[0]) or not differential(bottom[0]):
        return False
    return bottom[0].core.kind is not Kind.SCRIPT and bottom[1].kind is not Kind.MARK


def with_slashed_derivatives(items: Sequence[Node]) -> Sequence[Node]:
    """Make `dL/dz` a fraction."""
    for slash in range(2, min(len(items) - 2, 50)):
        if items[slash].text == "/" and differential(items[slash + 1]):
            for start in range(slash - 2, max(slash - 4, -1), -1):
                if differential(items[start]) and spell(items[slash + 2]):
                    top = items[start].made(Kind.PRODUCT, "", *items[start:slash])
                    bottom = items[slash].made(Kind.PRODUCT, "", *items[slash + 1 : slash + 3])
                    joined = items[slash].made(Kind.FRACTION, "", top, bottom)
                    return with_slashed_derivatives([*items[:start], joined, *items[slash + 3 :]])
    return items


def fraction(drafter: Drafter, node: Node) -> Term:
    top, bottom = node.children
    if not is_derivative(node):
        return build.divide(drafter.term(top), drafter.term(bottom))
    if len(top.factors) == 1:
        raise node.unreadable("this derivative has nothing after it", Code.SYNTAX)
    variables = _variables(drafter, node)
    return _derivative(_operand(drafter, top.factors[1:], variables), variables)


def _variables(drafter: Drafter, node: Node) -> list[Term]:
    """What the denominator of a derivative differentiates by, once for each order."""
    upper = unscripted(node.children[0].factors[0])[2]
    order = upper.core.text if upper else "1"
    bottom = node.children[1].factors
    if len(bottom) % 2 or not all(map(differential, bottom[::2])):
        raise node.unreadable("this derivative is not read")
    if not order.isdigit() or not 0 < int(order) <= _HIGHEST_ORDER:
        raise node.unreadable("a derivative of this order is not read")
    variables = [drafter.term(item) for item in bottom[1::2]]
    variables = [v.args[0] if v.op is Op.TRANSPOSE else v for v in variables]
    if len(variables) < int(order):
        powers = [v.args if v.op is Op.POWER else (v, build.ONE) for v in variables]
        counts = [min(int(count.number or 0), _HIGHEST_ORDER) for _, count in powers]
        variables = [v for (v, _), count in zip(powers, counts, strict=True) for _ in range(count)]
    simple = all((v.args[0] if v.op is Op.POWER else v).op is Op.SYMBOL for v in variables)
    if len(variables) != int(order) or not simple:
        raise node.unreadable("this derivative is not read")
    return variables


def _operand(drafter: Drafter, items: Sequence[Node], variables: Sequence[Term]) -> Term:
    """What is differentiated. A bare `L` stands for the `L(z)` that the page has elsewhere."""
    spelled = spell(items[0]) if len(items) == 1 else None
    term = drafter.product(items)
    if spelled is None or term.op is not Op.SYMBOL or term in variables:
        return term
    usage = drafter.usage
    written = [pair.children[0] for pair in usage.defined.get(spelled.label, ())]
    written += usage.arguments.get(spelled.label, ()) if spelled.label in usage.functions else ()
    calls = [build.call(term, *map(drafter.item, inside.items)) for inside in written[:8]]
    wanted = frozenset().union(*(variable.symbols for variable in variables))
    stems = {symbol.data for symbol in wanted}
    fitting = (call for call in calls if stems & {symbol.data for symbol in call.symbols})
    if spelled.label in usage.assigned:
        return term
    return next(fitting, calls[0] if calls and spelled.label in usage.defined else term)


def _derivative(body: Term, variables: Sequence[Term]) -> Term:
    """`d f(\\hat{x})/dx` is the derivative by x, taken at the estimate."""
    points: dict[Term, Term] = {}
    if body.op is Op.CALL:
        for variable in variables:
            plain = variable.args[0] if variable.op is Op.POWER else variable
            near = [s for s in body.symbols if s.args == plain.args and _is_variant(s, plain)]
            if plain not in body.symbols and len(near) == 1:
                points[near[0]] = plain
            elif len(body.args) == 2 and body.args[1].op is Op.NUMBER and plain is variable:
                points[body.args[1]] = plain
        body = build.call(body.args[0], *(_renamed(arg, points) for arg in body.args[1:]))
    for variable in reversed(variables):
        body = build.derivative(body, variable)
    for point, variable in points.items():
        body = build.bind(Op.AT, body, variable, point)
    return body


def _is_variant(symbol: Term, plain: Term) -> bool:
    marked = symbol.data != plain.data and ("hat" in symbol.data or "*" in symbol.data)
    return marked and letter_in(symbol.data) == letter_in(plain.data)


def _renamed(term: Term, names: dict[Term, Term]) -> Term:
    if term in names or not term.args or term.op is Op.SYMBOL:
        return names.get(term, term)
    return Term(term.op, tuple(_renamed(arg, names) for arg in term.args), term.data)


def operator(factors: Factors, at: int, end: int) -> tuple[Term, int] | None:
    """`\\frac{d}{dx}`, `\\nabla_w` or `\\partial_x`, with what it acts on."""
    drafter, node = factors.drafter, factors.items[at]
    base, lower, upper = unscripted(node)
    if base.kind is Kind.FRACTION and (len(base.children[0].factors) > 1 or lower or upper):
        return None
    stop = at + 2
    while stop < end and not (factors.bases[stop].is_mark("|") or _starts_afresh(factors, stop)):
        stop += 1
    if at + 1 >= end:
        raise node.unreadable("this derivative has nothing after it", Code.SYNTAX)
    while factors.is_join(stop - 1) and stop > at + 2:
        stop -= 1
    first = factors.items[at + 1]
    shortest = at + 2 + bool(spell(first) and bracket_of(factors.get(at + 2, end)))
    if shortest < stop and not factors.is_prefix(at + 1):
        closed = factors.is_join(shortest) and factors.items[shortest].text != "/"
        narrow = bool(closed or bracket_of(first, ("[", r"\{")) or base.text == r"\nabla")
        narrow &= first.kind is not Kind.NUMBER and first.kind is not Kind.FRACTION
        narrow &= base.text != r"\nabla" or closed or shortest == at + 3
        reach = "all the factors after it" if narrow else "the next factor only"
        if narrow != drafter.otherwise(("derivative", first.latex), f"the derivative of {reach}"):
            stop = shortest
    items = factors.items[at + 1 : stop]
    if base.kind is Kind.FRACTION:
        variables = _variables(drafter, base)
    else:
        variables = [drafter.term(lower) if lower else _only_argument(drafter, node, items)]
        if variables[0].op not in (Op.SYMBOL, Op.POWER) or (upper and upper.core.text != "2"):
            raise node.unreadable("this derivative is not read")
        variables *= 2 if upper else 1
    return _derivative(_operand(drafter, items, variables), variables), stop


def _starts_afresh(factors: Factors, at: int) -> bool:
    """A second derivative in a product is a factor of a chain rule."""
    is_another = is_derivative(factors.bases[at]) or factors.bases[at].text == r"\nabla"
    return is_another and not factors.is_prefix(at - 1)


def _only_argument(drafter: Drafter, node: Node, items: Sequence[Node]) -> Term:
    """The variable of a gradient that names none: the one argument of the function after it."""
    spelled = spell(items[0])
    usage = drafter.usage
    written = [pair.children[0] for pair in usage.defined.get(spelled.label, ())] if spelled else []
    bracket = bracket_of(items[1]) if spelled and len(items) == 2 else None
    if bracket:
        written.insert(0, bracket.children[0])
    if (
        written
        and (bracket or len(items) == 1)
        and len(written[0].items) == 1
        and (variable := drafter.term(written[0])).op is Op.SYMBOL
    ):
        return variable
    raise node.unreadable("this derivative does not name its variable", Code.AMBIGUOUS)


def derived_call(head: Term, arguments: Sequence[Term], order: int, node: Node) -> Term:
    """`f'(x)`."""
    if len(arguments) != 1 or order > _HIGHEST_ORDER:
        raise node.unreadable("it is not clear what this prime differentiates by", Code.AMBIGUOUS)
    variable = arguments[0] if arguments[0].op is Op.SYMBOL else _DUMMY
    term = _derivative(build.call(head, variable), [variable] * order)
    return term if variable is arguments[0] else build.bind(Op.AT, term, variable, arguments[0])


def primed(drafter: Drafter, body: Term, prime: Node) -> Term:
    """`(x^2)'`, where there is only one variable to differentiate by."""
    heads = {part.args[0] for part in body.walk() if part.op is Op.CALL}
    free = body.symbols - heads
    if len(free) != 1 or len(prime.core.text) > _HIGHEST_ORDER or drafter.usage.has_matrices:
        raise prime.unreadable("it is not clear what this prime means", Code.AMBIGUOUS)
    return _derivative(body, list(free) * len(prime.core.text))


def _is_differential(items: Sequence[Node], at: int) -> bool:
    if at + 1 >= len(items) or letter_of(items[at]) != "d":
        return False
    upright = items[at].core.font == "upright"
    enclosed = upright and bracket_of(items[at + 1], ("(", "["))
    return bool(enclosed or spell(items[at + 1]))


def _with_differentials_lowered(items: Sequence[Node]) -> list[Node]:
    """Write `\\frac{dx}{x}` as `\\frac{1}{x} dx`."""
    lowered: list[Node] = []
    for item in items:
        top = item.children[0].factors if item.kind is Kind.FRACTION else ()
        if len(top) < 2 or is_derivative(item) or not _is_differential(top, len(top) - 2):
            lowered.append(item)
            continue
        rest = item.made(Kind.NUMBER, "1")
        if top[:-2]:
            rest = item.made(Kind.PRODUCT, "", *top[:-2])
        lowered += [item.made(Kind.FRACTION, "", rest, item.children[1]), *top[-2:]]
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
    count = INTEGRALS[base.text]
    closing, _ = _closing(items, count)
    if closing < 0:
        items = _with_differentials_lowered(items)
        closing, _ = _closing(items, count)
    if closing < 0 or (count > 1 and lower):
        raise node.unreadable("this integral's variable could not be told", Code.AMBIGUOUS)
    inside, written, rest = items[:closing], items[closing + 1], items[closing + 2 :]
    if any(item.is_mark(r"\dots") for item in rest[:1]):
        raise node.unreadable("an integral over a list of variables is not read")
    if count > 1:
        inside.insert(0, node.made(Kind.MARK, r"\int" if count == 2 else r"\iint"))
    if not inside:
        inside, rest = rest, []  # \int dx f(x)
    while inside and inside[-1].is_mark(r"\cdot"):
        inside.pop()
    body = drafter.product(inside) if inside else build.ONE
    variable = drafter.term(written)
    if variable.op is not Op.SYMBOL:
        changed = [s for s in variable.symbols if s.data in drafter.usage.integrated]
        if len(changed) != 1 or not bracket_of(written, ("(", "[")):
            raise written.unreadable("this differential is not read")
        body, variable = drafts.times(body, drafts.differential(variable, changed[0])), changed[0]
    return build.bind(Op.INTEGRAL, body, variable, *_limits(drafter, lower, upper)), end - len(rest)


def _limits(drafter: Drafter, lower: Node | None, upper: Node | None) -> list[Term]:
    limits = [drafter.term(_value(limit)) for limit in (lower, upper) if limit]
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
    named = limit.core.kind is Kind.INFIX and len(parts) == 3 and parts[1].text == "="
    return parts[2] if named else limit


def evaluated(drafter: Drafter, body: Term, lower: Node, upper: Node | None) -> Term:
    """`[F(x)]_a^b`, or `F|_{x=a}`."""
    points = [drafter.term(_value(limit)) for limit in (upper, lower) if limit]
    if _value(lower) is not lower:
        candidates = [drafter.term(lower.core.children[0])]
    elif body.op is Op.DERIVATIVE:
        candidates = [body.args[1]]
    else:
        free = [s for s in body.symbols if not any(s in point.symbols for point in points)]
        candidates = [s for s in free if s.data in drafter.usage.integrated] or free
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
    """A sum's terms, with those that an integral or a Σ in an earlier one reaches taken into it."""
    terms = signed_terms(node)
    grouped: list[tuple[str, Node]] = []
    at = 0
    while at < len(terms):
        sign, body = terms[at]
        merged = _integrand(terms, at) or _summand(drafter, terms, at)
        body, at = merged or (body, at + 1)
        grouped.append((sign, body))
    return grouped


def _enclosed(terms: Sequence[tuple[str, Node]], start: int, after: Sequence[Node]) -> Node:
    """Bracket the terms from the first one's factor `start`, up to the last one's `after`."""
    first, last = terms[0][1], terms[-1][1]
    bodies = [body for _, body in terms]
    bodies[0] = first.made(Kind.PRODUCT, "", *first.factors[start:])
    bodies[-1] = last.made(Kind.PRODUCT, "", *last.factors[: len(last.factors) - len(after)])
    if not bodies[0].children or not bodies[-1].children:
        raise first.unreadable("something is missing here", Code.SYNTAX)
    signs = ["", *(sign for sign, _ in terms[1:])]
    signed = [
        body.made(Kind.SIGNED, "", body.made(Kind.MARK, sign), body)
        for sign, body in zip(signs, bodies, strict=True)
    ]
    bracket = first.made(Kind.BRACKET, "(", first.made(Kind.SUM, "", *signed))
    return first.made(Kind.PRODUCT, "", *first.factors[:start], bracket, *after)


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
