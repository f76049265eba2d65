"""Drafts of sums, products, limits and optima."""

from __future__ import annotations

from derive.maths.algebra import build
from derive.maths.algebra.shorthand import minus, plus
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions, drafts, objects
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.factors import Factors
from derive.reading.notation.spelling import bracket_of, letter_in, letter_of, mentions, unscripted
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code

_COMPARISONS = ("<", ">", r"\le", r"\ge")
WORDS = frozenset({"lim", "arg", *conventions.OPTIMA})

_ORDERS = ("<", ">", r"\le")


def index_letter(operator: Node) -> str:
    """The first letter under a big operator."""
    lower = unscripted(operator)[1]
    letters = (
        (part.text for part in lower.walk() if part.kind is NodeKind.LETTER) if lower else iter(())
    )
    return next(letters, "")


def big_operator(factors: Factors, at: int, end: int) -> tuple[Term, int]:
    drafter, node = factors.drafter, factors.items[at]
    base, lower, upper = unscripted(node)
    stop = _reach(factors, at, end)
    if stop <= at + 1:
        raise node.unreadable(f"`{base.text}` has nothing after it", Code.SYNTAX)
    body = factors.between(at + 1, stop)
    if base.text not in (r"\sum", r"\prod"):
        scripts = [drafter.term(script) for script in (lower, upper) if script]
        return build.call(build.symbol(base.text), body, *scripts), stop
    op = Op.SUM if base.text == r"\sum" else Op.PRODUCT
    outer = {index_letter(item) for item in factors.items[:at]}
    if lower and not (upper and lower.core.kind is NodeKind.NUMBER):
        ranges, conditions = _ranges(drafter, lower, upper, outer)
    else:
        free = [s for s in body.symbols if not s.args and s.data in drafter.usage.indices]
        if len(free) != 1:
            raise node.unreadable("it is not clear which index this runs over", Code.AMBIGUOUS)
        low = drafter.term(lower) if lower else build.ONE
        ranges, conditions = [(free[0], [low, drafter.term(upper)] if upper else [])], []
    if lower and len(lower.items) == 1 and [each.data for each in conditions] == ["="]:
        # Points that are drawn at random never meet `g_i = k`, so it is an unknown weight.
        weight = objects.applied("equal", *conditions[0].args)
        body = drafts.times(weight, body) if op is Op.SUM else build.power(body, weight)
    elif conditions:
        condition = build.relation("and", *conditions) if conditions[1:] else conditions[0]
        body = build.cases(body, condition, build.ZERO if op is Op.SUM else build.ONE)
    for variable, limits in reversed(ranges):
        body = build.bind(op, body, variable, *(limits or _usual_limits(drafter, variable, body)))
    return body, stop


def _usual_limits(drafter: Drafter, variable: Term, body: Term) -> list[Term]:
    usage = drafter.usage
    limits = usage.only_range(variable.data)
    if variable.data not in usage.ranges and variable.data in usage.indices:
        listed = {s.data for s in body.symbols if variable in s.args} & usage.listed
        limits = usage.only_range("") if listed else None
    return [drafter.term(limit) for limit in limits or ()]


def _reach(factors: Factors, at: int, end: int) -> int:
    """A body ends before the index is bound again. Factors free of the index at its end are
    outside a product if a bracket or a dot sets them apart.
    """
    items, index = factors.items, index_letter(factors.items[at])
    stop = at + 2
    while stop < end and not factors.bases[stop].is_mark("|"):
        again = (
            factors.bases[stop].is_mark(r"\sum", r"\prod") and index_letter(items[stop]) == index
        )
        if again and not factors.is_prefix(stop - 1):
            break
        stop += 1
    stop = min(stop, end)
    while stop > at + 1 and factors.is_join(stop - 1):
        stop -= 1
    if factors.bases[at].text != r"\prod" or not index:
        return stop
    last = max((n for n in range(at + 1, stop) if mentions(items[n], index)), default=at + 1) + 1
    if last >= stop or items[last].text == "/":
        return stop
    dot = next((n for n in range(last, stop) if factors.is_join(n)), stop)
    enclosed = last == at + 2 and bracket_of(items[at + 1], ("(", "[", r"\{"))
    usual = last if enclosed else dot
    for other, reach in ((stop, "all that follows"), (last, "only what holds its index")):
        if other != usual and factors.drafter.otherwise(
            (items[at + 1].latex, reach), f"∏ over {reach}"
        ):
            return other
    return usual


def _ranges(
    drafter: Drafter, lower: Node, upper: Node | None, outer: set[str]
) -> tuple[list[tuple[Term, list[Term]]], list[Term]]:
    """The variables under a big operator with their limits, and the conditions on them.

    `outer` are the indices of the operators before it.
    """
    opening, *others = lower.items or (lower,)
    if not upper and (rising := _rising(drafter, opening.core)):
        narrowing = [drafter.term(each) for each in others]
        if all(condition.op is Op.RELATION for condition in narrowing):
            return rising, narrowing
    ranges: list[tuple[Term, list[Term]]] = []
    conditions: list[Term] = []
    separators = "," + (lower.core.text if lower.core.kind is NodeKind.LIST else "")
    for separator, item in zip(separators, lower.items, strict=False):
        core = item.core
        first, *rest = core.children if core.kind is NodeKind.INFIX else (core,)
        sign = rest[0].text if rest else ""
        if not rest and len(first.factors) > 1 and all(map(letter_of, first.factors)):
            ranges += [(build.symbol(letter_of(factor)), []) for factor in first.factors]
            continue
        if counter := _only_index(drafter, core, bool(upper)):
            ranges += [] if ranges else [(counter, [])]
            conditions.append(drafter.term(item))
            continue
        is_index = letter_of(first) in drafter.usage.indices
        variable = build.symbol(letter_of(first)) if is_index else drafter.term(first)
        if separator in ":|" or conditions or any(variable == known for known, _ in ranges):
            conditions.append(drafter.term(item))
        elif variable.op is not Op.SYMBOL or len(rest) > 2:
            raise lower.unreadable("this range is not read")
        elif sign == "=" and upper:
            limits = [drafter.term(rest[1]), drafter.term(upper)]
            ranges = [(known, own or limits) for known, own in (*ranges, (variable, limits))]
        elif sign == r"\in":
            ranges.append((variable, [drafter.term(rest[1])]))
        elif sign == r"\ge" and not upper:
            ranges.append((variable, [drafter.term(rest[1]), build.INFINITY]))
        elif sign in ("", r"\ne") or (sign in _ORDERS and letter_of(rest[1]) in outer - {""}):
            ranges.append((variable, [build.ONE, drafter.term(upper)] if upper else []))
            conditions += [drafter.term(item)] if sign else []
        elif sign == "=" and rest[1].text == "1" and len(lower.items) == 1:
            ranges.append((variable, []))
        else:
            raise lower.unreadable("this range is not read")
    if not ranges or any(condition.op is not Op.RELATION for condition in conditions):
        raise lower.unreadable("this range is not read")
    return ranges, conditions


def _rising(drafter: Drafter, chain: Node) -> list[tuple[Term, list[Term]]]:
    """The ranges of `1 \\le i < j \\le n`."""
    parts = chain.children if chain.kind is NodeKind.INFIX else ()
    letters = [letter_of(part) for part in parts[2:-1:2]]
    if not letters or not set(letters) <= drafter.usage.indices:
        return []
    if (
        any(sign.text not in ("<", r"\le") for sign in parts[1::2])
        or parts[0].kind is not NodeKind.NUMBER
    ):
        return []
    lows = [drafter.term(parts[0]), *map(build.symbol, letters[:-1])]
    high = minus(drafter.term(parts[-1]), int(parts[-2].text == "<"))
    return [
        (build.symbol(letter), [plus(low, int(sign.text == "<")), high])
        for letter, low, sign in zip(letters, lows, parts[1::2], strict=False)
    ]


def _only_index(drafter: Drafter, condition: Node, is_bounded: bool) -> Term | None:
    """The i of `\\sum_{y_i < c}` and `\\sum_{g_i = k}`, which stands only in subscripts."""
    operands, signs = condition.children[::2], condition.children[1::2]
    allowed = _COMPARISONS if is_bounded else (*_COMPARISONS, "=")
    if condition.kind is not NodeKind.INFIX or any(s.text not in allowed for s in signs):
        return None
    if signs[0].text == "=" and operands[1].core.kind is NodeKind.NUMBER:
        return None  # the x_i of `x_i = 0` may be what runs
    terms = [drafter.term(operand) for operand in operands]
    indices = {i for term in terms for s in term.symbols for i in s.args if i.op is Op.SYMBOL}
    return indices.pop() if len(indices) == 1 and indices.isdisjoint(terms) else None


def limit_or_optimum(factors: Factors, at: int, end: int) -> tuple[Term, int]:
    drafter, start = factors.drafter, at
    base, lower, _ = unscripted(factors.items[at])
    name = conventions.OPTIMA.get(base.text.lower(), base.text)
    if name == "arg" and at + 1 < end and factors.bases[at + 1].text in ("max", "min"):
        at += 1
        name, lower = name + factors.bases[at].text, lower or unscripted(factors.items[at])[1]
    node = factors.items[at]
    if at + 1 >= end or name == "arg":
        raise node.unreadable(f"`{node.latex}` is not read here")
    if unscripted(node)[2] or (lower and name != "lim" and _counts(drafter, lower)):
        return objects.unknown(factors.items[start:end], objects.NUMBER), end
    if lower is None:
        bracket = factors.items[at + 1].core
        if name not in ("max", "min") or bracket.kind is not NodeKind.BRACKET:
            raise node.unreadable(f"`{node.latex}` does not name its variable", Code.AMBIGUOUS)
        arguments = [drafter.item(item) for item in bracket.children[0].items]
        if len(arguments) < 2 or drafts.ELLIPSIS in arguments:
            return build.call(build.symbol(f"\\{name}"), *arguments), at + 2
        return build.function(name, *arguments), at + 2
    body = factors.between(at + 1, end)
    parts = lower.core.children if lower.core.kind is NodeKind.INFIX else (lower,)
    if name == "lim":
        return _limit(drafter, body, lower, parts), end
    if len(parts) == 3 and parts[1].text == r"\in":
        if bracket_of(parts[2], ("(", "[", "[)", "(]")) and not name.startswith("arg"):
            return objects.unknown(factors.items[start:end], objects.NUMBER), end
        parts = parts[:1]
    variable = drafter.term(parts[0])
    if len(parts) > 1 or variable.op is not Op.SYMBOL:
        return build.call(build.symbol(f"\\mathrm{{{name}}}"), body, drafter.term(lower)), end
    return build.bind(Op.OPTIMUM, body, variable, data=name), end


def _counts(drafter: Drafter, lower: Node) -> bool:
    """As `1 \\le i \\le n` and `i = 1, \\dots, n` do, under a maximum."""
    first = lower.items[0].core if lower.items else lower
    operands = first.children[::2] if first.kind is NodeKind.INFIX else ()
    has_index = any(letter_of(operand) in drafter.usage.indices for operand in operands)
    return has_index and first.children[1].text in ("=", "<", r"\le")


def _limit(drafter: Drafter, body: Term, lower: Node, parts: tuple[Node, ...]) -> Term:
    variable = drafter.term(parts[0]) if len(parts) == 3 and parts[1].text == r"\to" else None
    if variable and is_squared_spread(variable):
        end = root_of(drafter.term(parts[2]))
        return build.bind(Op.LIMIT, body, variable.args[0], end, data="+" * (end == build.ZERO))
    if variable is None or variable.op is not Op.SYMBOL:
        raise lower.unreadable("this limit is not read")
    point, side = _approached(parts[2])
    return build.bind(Op.LIMIT, body, variable, drafter.term(point), data=side)


def _approached(point: Node) -> tuple[Node, str]:
    """The mark that ends `\\pi/2^-` or `x_0^+` gives the side of the whole point."""
    if point.kind in (NodeKind.GROUP, NodeKind.SUM, NodeKind.SIGNED, NodeKind.PRODUCT):
        last, side = _approached(point.children[-1])
        return point.made(point.kind, point.text, *point.children[:-1], last), side
    if point.kind is NodeKind.SCRIPT and point.children[2].is_mark("+", "-"):
        base, lower, mark = point.children
        plain = (
            point.made(point.kind, "", base, lower, mark.made(NodeKind.EMPTY)) if lower else base
        )
        return plain, mark.core.text
    return point, ""


def is_squared_spread(variable: Term) -> bool:
    """σ is positive, so a limit or an integral in σ² is one in σ."""
    base = variable.args[0] if variable.op is Op.POWER and variable.args[1] == build.TWO else None
    return base is not None and base.op is Op.SYMBOL and letter_in(base.data) == r"\sigma"


def root_of(end: Term) -> Term:
    return end if end in (build.ZERO, build.INFINITY) else build.sqrt(end)
