"""Drafts of derivatives."""

from __future__ import annotations

from collections.abc import Sequence, Set

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions, drafts, objects
from derive.reading.notation.differentials import jacobian, total_derivative
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.factors import Factors
from derive.reading.notation.spelling import (
    BOLD,
    bracket_of,
    is_capital,
    letter_in,
    spell,
    unscripted,
)
from derive.reading.notation.usage import Usage, differential
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code

_HIGHEST_ORDER = 6
_USUAL_VARIABLES = build.symbol("x"), build.symbol("t")
_LAPLACIAN = r"laplacian|(laplace|poisson)(\Ws)? equation"
_DUMMY = build.symbol("#t")


def is_derivative(node: Node) -> bool:
    if node.kind is not NodeKind.FRACTION:
        return False
    top, bottom = node.children[0].factors, node.children[1].factors
    if len(bottom) < 2 or not differential(top[0]) or not differential(bottom[0]):
        return False
    if all(any(item.is_mark("/") for item in part) for part in (top, bottom)):
        return False  # a ratio of two derivatives
    return bottom[0].core.kind is not NodeKind.SCRIPT and bottom[1].kind is not NodeKind.MARK


def with_slashed_derivatives(items: Sequence[Node]) -> Sequence[Node]:
    """Make `dL/dz` or `d/dz` a fraction."""
    for slash in range(1, min(len(items) - 2, 50)):
        if items[slash].text == "/" and differential(items[slash + 1]):
            acts = slash + 3 < len(items)  # as `d/dx (x^2)` does
            for start in range(slash - 2 + acts, max(slash - 4, -1), -1):
                if differential(items[start]) and spell(items[slash + 2]):
                    top = items[start].made(NodeKind.PRODUCT, "", *items[start:slash])
                    bottom = items[slash].made(NodeKind.PRODUCT, "", *items[slash + 1 : slash + 3])
                    joined = items[slash].made(NodeKind.FRACTION, "", top, bottom)
                    return with_slashed_derivatives([*items[:start], joined, *items[slash + 3 :]])
    return items


def fraction(drafter: Drafter, node: Node) -> Term:
    top, bottom = node.children
    if determinant := jacobian(drafter, node):
        return determinant
    if not is_derivative(node):
        return build.divide(drafter.term(top), drafter.term(bottom))
    if len(top.factors) == 1:
        return objects.unknown([node])  # an operator, with nothing yet to act on
    variables = _variables(drafter, node)
    if variables is None:
        return objects.unknown([node])
    return _derivative(_operand(drafter, top.factors[1:], variables), variables)


def _variables(drafter: Drafter, node: Node) -> list[Term] | None:
    """What the denominator of a derivative differentiates by, once for each order.

    None if the order is a letter, or if it is by something other than a variable.
    """
    upper = unscripted(node.children[0].factors[0])[2]
    order = upper.core.text if upper else "1"
    bottom = node.children[1].factors
    if len(bottom) % 2 or not all(map(differential, bottom[::2])):
        if any(item.is_mark("/") for item in bottom) or len(bottom) < 3:
            raise node.unreadable("this derivative is not read")
        return None
    if not order.isdigit():
        return None
    if not 0 < int(order) <= _HIGHEST_ORDER:
        raise node.unreadable("a derivative of this order is not read")
    variables = [drafter.term(item) for item in bottom[1::2]]
    variables = [v.args[0] if v.op is Op.TRANSPOSE else v for v in variables]
    if len(variables) < int(order):
        powers = [v.args if v.op is Op.POWER else (v, build.ONE) for v in variables]
        counts = [min(int(count.number or 0), _HIGHEST_ORDER) for _, count in powers]
        variables = [v for (v, _), count in zip(powers, counts, strict=True) for _ in range(count)]
    simple = all((v.args[0] if v.op is Op.POWER else v).op is Op.SYMBOL for v in variables)
    if len(variables) != int(order):
        raise node.unreadable("this derivative is not read")
    return variables if simple else None


def _operand(drafter: Drafter, items: Sequence[Node], variables: Sequence[Term]) -> Term:
    """What is differentiated. A bare `L` stands for the `L(z)` that the page has elsewhere."""
    spelled = spell(items[0]) if len(items) == 1 else None
    term = drafter.product(items)
    if spelled is None or term.op is not Op.SYMBOL or term in variables:
        return term
    usage = drafter.usage
    if spelled.core in usage.unknowns:
        return term
    written = [pair.children[0] for pair in usage.defined.get(spelled.label, ())]
    written += usage.arguments.get(spelled.label, ()) if spelled.label in usage.functions else ()
    written = [inside for inside in written if not _differentiates(inside)]
    calls = [build.call(term, *map(drafter.item, inside.items)) for inside in written[:8]]
    wanted = frozenset().union(*(variable.symbols for variable in variables))
    stems = {symbol.data for symbol in wanted}
    fitting = (call for call in calls if stems & {symbol.data for symbol in call.symbols})
    if spelled.label in usage.assigned:
        return term
    return next(fitting, calls[0] if calls and spelled.label in usage.defined else term)


def _differentiates(node: Node) -> bool:
    """The bracket of `y (dy/dx)` is a factor, and no argument of y."""
    return any(differential(part) or part.is_mark(r"\nabla") for part in node.walk())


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
    if base.kind is NodeKind.FRACTION and (len(base.children[0].factors) > 1 or lower or upper):
        return None
    stop = at + 2
    while stop < end and not (factors.bases[stop].is_mark("|") or _starts_afresh(factors, stop)):
        stop += 1
    if at + 1 >= end or factors.items[at + 1].is_mark(r"\otimes"):
        return objects.unknown([node]), at + 1
    if base.is_mark(r"\nabla") and factors.is_join(at + 1):
        return _unmodelled(factors, at, at + 2, end)
    while factors.is_join(stop - 1) and stop > at + 2:
        stop -= 1
    first = factors.items[at + 1]
    shortest = at + 2 + bool(spell(first) and bracket_of(factors.get(at + 2, end)))
    if shortest < stop and not factors.is_prefix(at + 1):
        closed = factors.is_join(shortest) and factors.items[shortest].text != "/"
        narrow = bool(closed or bracket_of(first, ("[", r"\{")) or base.text == r"\nabla")
        narrow &= first.kind is not NodeKind.NUMBER and first.kind is not NodeKind.FRACTION
        narrow &= base.text != r"\nabla" or closed or shortest == at + 3
        reach = "all the factors after it" if narrow else "the next factor only"
        if narrow != drafter.otherwise(("derivative", first.latex), f"the derivative of {reach}"):
            stop = shortest
    items = factors.items[at + 1 : stop]
    if base.kind is NodeKind.FRACTION:
        variables = _variables(drafter, base)
    elif not upper and (gradient := _gradient_of_several(drafter, items, lower)):
        return gradient, stop
    elif not lower and upper and upper.core.text == "2" and drafter.usage.says(_LAPLACIAN):
        axes = [build.symbol(a) for a in "xyz" if a != "z" or a in drafter.usage.values]
        body = _operand(drafter, items, axes)
        return build.add(*(_derivative(body, [axis, axis]) for axis in axes)), stop
    else:
        by = drafter.term(lower) if lower else _only_argument(drafter, items)
        is_usual = by and by.op in (Op.SYMBOL, Op.POWER) and (not upper or upper.core.text == "2")
        variables = [by] * (2 if upper else 1) if by and is_usual else None
        if variables is None and base.is_mark(r"\partial") and not (lower or upper):
            raise node.unreadable("this derivative does not name its variable", Code.AMBIGUOUS)
    if variables is None:
        return _unmodelled(factors, at, at + 1, end)
    return _derivative(_operand(drafter, items, variables), variables), stop


def _unmodelled(factors: Factors, at: int, operand: int, end: int) -> tuple[Term, int]:
    """A divergence, a curl, or a gradient by no named variable, of the one factor after it."""
    if operand >= end or factors.is_join(operand):
        return objects.unknown(factors.items[at:operand]), operand
    body, after = factors.factor(operand, end)
    name = objects.unknown(factors.items[at:operand])
    head, *letters = name.args if name.op is Op.CALL else (name,)
    return build.call(head, *letters, body), after


def _starts_afresh(factors: Factors, at: int) -> bool:
    """A second derivative in a product is a factor of a chain rule."""
    is_another = is_derivative(factors.bases[at]) or factors.bases[at].text == r"\nabla"
    return is_another and not factors.is_prefix(at - 1)


def _gradient_of_several(drafter: Drafter, items: Sequence[Node], by: Node | None) -> Term | None:
    """`\\nabla f(1, 0)` of an `f(x, y)`, or `\\nabla_w f(w)` of an `f(w_1, w_2)`."""
    spelled = spell(items[0])
    defined = drafter.usage.defined.get(spelled.label, ()) if spelled and not spelled.uppers else ()
    earlier = [pair for pair in defined if pair.extent < items[0].extent] or defined
    variables = tuple(map(drafter.item, earlier[-1].children[0].items)) if earlier else ()
    bracket = bracket_of(items[1]) if len(items) == 2 else None
    if len(variables) < 2 or (items[1:] and not bracket):
        return None
    point = [drafter.item(each) for each in bracket.children[0].items] if bracket else variables
    if by:
        whole = drafter.term(by)
        members = {(whole.data.removeprefix(BOLD), 1)} if whole.op is Op.SYMBOL else None
        if {(v.data, len(v.args)) for v in variables} != members or whole in variables:
            return None
        point = variables if point == [whole] else point
    are_plain = all(v.op is Op.SYMBOL and not v.data.startswith(BOLD) for v in variables)
    moved = {v: at for v, at in zip(variables, point, strict=False) if v != at}
    if (
        not are_plain
        or len(point) != len(variables)
        or build.group(*moved.values()).symbols & {*variables}
    ):
        return None
    slopes = [
        build.derivative(build.call(drafter.term(items[0]), *variables), v) for v in variables
    ]
    for variable, value in moved.items():
        slopes = [build.bind(Op.AT, slope, variable, value) for slope in slopes]
    return drafts.grid([[slope] for slope in slopes])


def _only_argument(drafter: Drafter, items: Sequence[Node]) -> Term | None:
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
    return None


def derived_call(head: Term, arguments: Sequence[Term], order: int, node: Node) -> Term:
    """`f'(x)`."""
    if len(arguments) != 1 or order > _HIGHEST_ORDER:
        raise node.unreadable("it is not clear what this prime differentiates by", Code.AMBIGUOUS)
    variable = arguments[0] if arguments[0].op is Op.SYMBOL else _DUMMY
    term = _derivative(build.call(head, variable), [variable] * order)
    return term if variable is arguments[0] else build.bind(Op.AT, term, variable, arguments[0])


def primed(drafter: Drafter, body: Term, prime: Node) -> Term:
    """`(x^2)'`, by its only variable, or else by x or t, or by one that is not shown."""
    heads = {part.args[0] for part in body.walk() if part.op is Op.CALL}
    free = body.symbols - heads
    order = len(prime.core.text)
    if order > _HIGHEST_ORDER:
        raise prime.unreadable("there are too many primes here", Code.UNSUPPORTED)
    variables = [usual for usual in _USUAL_VARIABLES if usual in free][:1]
    functions = set() if heads else _functions_among(free, drafter.usage)
    if functions and (variables or _are_constants(free - functions, functions)):
        return total_derivative(body, variables, sorted(functions, key=repr), order)
    free = frozenset(variables) or free
    may_transpose = (
        order == 1
        and drafter.usage.has_matrices
        and any(
            symbol.data.startswith(BOLD) or is_capital(letter_in(symbol.data))
            for symbol in body.symbols - heads
        )
    )
    if len(free) != 1 or may_transpose:
        raise prime.unreadable("it is not clear what this prime means", Code.AMBIGUOUS)
    return _derivative(body, list(free) * order)


def _functions_among(letters: frozenset[Term], usage: Usage) -> set[Term]:
    """Those that the page primes, and those that are named as functions are."""
    if letters & {*_USUAL_VARIABLES}:
        named = conventions.DEPENDENT_LETTERS - usage.assigned
    elif len(letters) == 1:
        named = frozenset()
    else:
        named = conventions.VARYING_LETTERS
        named = named & usage.primed if usage.says("constant") else named
    varying = named if usage.has_matrices else named | usage.primed
    return {letter for letter in letters - {*_USUAL_VARIABLES} if letter.data in varying}


def _are_constants(others: Set[Term], functions: Set[Term]) -> bool:
    """The c of `(cf)'` is one. The b of `(ab)' = a'b` may be no more constant than a."""
    usual = conventions.CONSTANT_LETTERS
    return not others or (
        all(s.data in usual for s in others) and not any(s.data in usual for s in functions)
    )
