"""Drafts of brackets, bars, matrices and cases, with the scripts that follow them."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import drafts, integrals, objects, probability, tables
from derive.reading.notation.conjugates import is_complex
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.spelling import (
    is_capital,
    letter_in,
    letter_of,
    mentions,
    spell,
    unscripted,
)
from derive.reading.notation.usage import differential, is_transpose_mark
from derive.text.latex import vocabulary
from derive.text.latex.tree import Node, NodeKind
from derive.text.results import Code

_ROUNDING = {r"\lfloor": "floor", r"\lceil": "ceiling"}
_NO_INDEX = (NodeKind.FRACTION, NodeKind.ROOT)
_OTHERWISE = frozenset({"otherwise", "else", "elsewhere", "o.w."})


def bracket(drafter: Drafter, node: Node, as_row: bool = False) -> Term:
    """A list of numbers is a column, unless its place shows it to be a row."""
    inside, opener = node.children[0], node.text
    listed = inside.core.kind is NodeKind.LIST
    if (
        opener == r"\{"
        and inside.core.kind is NodeKind.TABLE
        and not inside.core.text.endswith("matrix")
    ):
        return _cases(drafter, inside.core)
    if (
        opener == r"\{"
        and inside.core.kind is NodeKind.TABLE
        and node.tokens[node.last - 1].side == "null"
    ):
        return _cases(drafter, inside.core)
    if opener == r"\langle":
        if listed and len(inside.items) == 2 and not _are_components(drafter, inside):
            left, right = map(drafter.term, inside.items)
            if is_complex(drafter.usage, left) or is_complex(drafter.usage, right):
                message = "either side of a complex inner product may be the conjugated one"
                raise node.unreadable(message, Code.AMBIGUOUS)
            return drafts.inner(left, right)
        if listed:
            return tables.written_out(drafter, [[item] for item in inside.items], node)
        return build.expectation(drafter.term(inside))
    if opener == "[" and listed and inside.core.text == "," and _is_commutator(drafter, inside):
        return build.call(objects.COMMUTATOR, *map(drafter.term, inside.items))
    if listed and opener in ("(", "[") and set(inside.core.text) in ({","}, {";"}):
        across = as_row and "," in inside.core.text
        rows = [inside.items] if across else [(item,) for item in inside.items]
        return tables.written_out(drafter, rows, node)
    if listed or inside.core.kind is NodeKind.INFIX:
        if opener == "[" and not listed and _is_condition(inside):
            return indicator(drafter, inside)
        if opener != "(" or listed:
            return build.call(build.symbol(opener), *map(drafter.item, inside.items))
    if opener == "(" and (binomial := _stacked_binomial(drafter, inside)):
        return binomial
    term = drafter.term(inside)
    if opener == "|":
        spelled = spell(inside)
        is_set = spelled and spelled.core.font == "mathcal"
        return build.call(build.symbol(r"\mathrm{card}"), term) if is_set else drafts.bars(term)
    if opener == r"\|":
        return build.norm(term)
    return build.function(_ROUNDING[opener], term) if opener in _ROUNDING else term


def _are_components(drafter: Drafter, pair: Node) -> bool:
    """`\\langle 1, -2 \\rangle` is a vector, where `\\langle u, v \\rangle` is an inner product."""
    usage = drafter.usage
    if any(part.font == "bold" for part in pair.walk()) or usage.says("inner product|hilbert"):
        return False
    numeric = not any(part.kind is NodeKind.LETTER for part in pair.walk())
    numbered = [unscripted(item)[1] for item in pair.items]
    numeric |= [lower and lower.core.text for lower in numbered] == ["1", "2"] and usage.says(
        "dot prod"
    )
    return numeric or bool(usage.signs["angled triple"])


def _is_commutator(drafter: Drafter, pair: Node) -> bool:
    if not (drafter.usage.has_operators or drafter.usage.says("commutator|lie bracket")):
        return False
    return all(
        objects.is_ordered(term) or any(is_capital(letter_in(s.data)) for s in term.symbols)
        for term in map(drafter.term, pair.items)
    )


def _stacked_binomial(drafter: Drafter, inside: Node) -> Term | None:
    """Two entries in round brackets, on a page about counting that has no vectors."""
    rows = inside.core.children if inside.core.kind is NodeKind.TABLE else ()
    if [len(row.children) for row in rows] != [1, 1] or drafter.usage.says("vector|matri[xc]"):
        return None
    if inside.core.text in vocabulary.ENCLOSED_MATRICES or not drafter.usage.says(
        "binomial|choose"
    ):
        return None
    return build.function("binomial", *(drafter.term(row.children[0]) for row in rows))


def _is_condition(node: Node) -> bool:
    core = node.core
    return core.kind is NodeKind.INFIX and core.children[1].text in vocabulary.RELATIONS


def indicator(drafter: Drafter, condition: Node) -> Term:
    return build.cases(build.ONE, drafter.term(condition), build.ZERO)


def scripted(drafter: Drafter, core: Node, layers: Sequence[Node]) -> Term:
    """Something other than a letter, with scripts, primes or factorials."""
    for count in range(len(layers), 0, -1):
        if spell(layers[count - 1]):
            return layered(drafter, drafter.term(layers[count - 1]), layers[count:])
    _, lower, upper = (
        layers[0].children if layers[0].kind is NodeKind.SCRIPT else (None, None, None)
    )
    term = _subscripted(drafter, core, lower, upper) if lower else None
    if term is not None:
        return layered(drafter, term, layers[1:])
    turned = layers[0].text == "'" or (
        upper and (is_transpose_mark(upper) or letter_of(upper) in ("T", "t"))
    )
    if core.kind is NodeKind.BRACKET and turned:
        return layered(drafter, bracket(drafter, core, as_row=True), layers)
    return layered(drafter, drafter.term(core), layers)


def _subscripted(drafter: Drafter, core: Node, lower: Node, upper: Node | None) -> Term | None:
    """The forms in which a subscript does not pick an entry."""
    uppers = [upper] if upper else []
    if core.kind is NodeKind.NUMBER and core.text in ("0", "1"):
        is_enclosed = lower.core.kind is NodeKind.BRACKET and lower.core.text in (r"\{", "(", "[")
        event = lower.core.children[0] if is_enclosed else lower
        if _is_condition(event):
            return drafter.raised(indicator(drafter, event), uppers)
        return drafter.raised(drafter.filled(core, lower), uppers)
    if core.kind is NodeKind.MARK and core.text in (r"\nabla", r"\partial"):
        return objects.unknown([core, lower, *uppers])
    if core.kind is not NodeKind.BRACKET:
        return None
    inside = core.children[0]
    if core.text == inside.core.text == "|" and inside.core.kind is NodeKind.BRACKET:
        core, inside = core.made(NodeKind.BRACKET, r"\|"), inside.core.children[0]
    if core.text in ("(", "[") and lower.is_mark("+"):
        return drafter.raised(build.function("max", drafter.term(inside), build.ZERO), uppers)
    if core.text == "(" and not _is_condition(lower) and _is_scalar_derivative(inside):
        # The subscript names what is held fixed, or the point at which it is taken.
        return drafter.raised(objects.unknown([core, lower], objects.NUMBER), uppers)
    if core.text == r"\langle" and len(inside.items) == 1:
        mean = build.expectation(drafter.term(inside), measure=probability.measure(drafter, lower))
        return drafter.raised(mean, uppers)
    if core.text in vocabulary.BARS:
        if lower.core.text in ("2", "F"):
            order = lower.core.text.removeprefix("F") or None
            return drafter.raised(Term(Op.NORM, (drafter.term(inside),), order), uppers)
        if core.text != "|" and (weight := spell(lower)) and is_capital(weight.letter):
            return _weighted_norm(drafter, drafter.term(inside), lower, uppers)
        norm = build.symbol(f"\\|\\cdot\\|_{{{lower.core.latex}}}")
        if core.text == "|" or lower.core.text not in ("0", "1", r"\infty", "p", "q", "*"):
            raise lower.unreadable("a norm with this subscript is not read")
        return drafter.raised(build.call(norm, drafter.term(inside)), uppers)
    if _is_a_family(core, lower, upper):
        name = build.symbol(core.text if core.text == r"\{" else r"\mathrm{sequence}")
        parts = [build.group(*map(drafter.item, each.items)) for each in (inside, lower, *uppers)]
        return build.call(name, *parts)
    entry = all(letter_of(part) in drafter.usage.indices for part in lower.factors)
    are_limits = core.text == "[" or (core.text == "(" and not _is_a_power_of_entry(lower, upper))
    evaluated = _is_condition(lower) or (upper and not entry and are_limits)
    if evaluated and len(inside.items) == 1:
        return integrals.evaluated(drafter, drafter.term(inside), lower, upper)
    return None


def _is_a_family(bracket: Node, lower: Node, upper: Node | None) -> bool:
    """`\\{x_i\\}_{i=1}^n` and `(a_k)_{k \\ge 0}`, where `[x^2]_{x=0}^1` is a difference."""
    first = lower.items[0].core if lower.items else lower
    if not _is_condition(first):
        return False
    if bracket.text == r"\{":
        return True
    index = letter_of(first.children[0])
    scripts = (unscripted(part)[1] for part in bracket.walk() if part.kind is NodeKind.SCRIPT)
    ranges = bool(upper or lower.items[1:]) or first.children[1].text != "="
    return ranges and any(script and mentions(script, index) for script in scripts)


def _is_a_power_of_entry(lower: Node, upper: Node | None) -> bool:
    """`(Ax)_1^2` may be one, but no entry is numbered 1/3."""
    return not any(part.kind in _NO_INDEX or part.is_mark("/", r"\infty") for part in lower.walk())


def _is_scalar_derivative(node: Node) -> bool:
    if any(part.font == "bold" or part.is_mark(r"\nabla") for part in node.walk()):
        return False
    parts = node.core.children[:1] if node.core.kind is NodeKind.FRACTION else (node,)
    return bool(parts[0].factors and differential(parts[0].factors[0]))


def _weighted_norm(drafter: Drafter, vector: Term, lower: Node, uppers: Sequence[Node]) -> Term:
    """`\\|v\\|_W`, whose square is vᵀWv, though some mean the inverse of W."""
    weight = drafter.term(lower)
    if weight.op is Op.SYMBOL and drafter.otherwise("norm", "the norm weighted by the inverse"):
        weight = build.power(weight, build.MINUS_ONE)
    square = drafts.times(drafts.transposed(vector), weight, vector)
    if uppers and uppers[0].core.text == "2":
        return square
    return drafter.raised(build.sqrt(square), uppers)


def layered(drafter: Drafter, term: Term, layers: Sequence[Node]) -> Term:
    for layer in layers:
        if layer.kind is NodeKind.SCRIPT:
            _, lower, upper = layer.children
            if lower:
                term = _entry(drafter, term, lower)
            term = drafter.raised(term, [upper] if upper else [])
        elif layer.text == "!":
            term = build.function("factorial", term)
        elif layer.text == r"\%":
            plain = term.op is Op.NUMBER  # one number, so that it is rounded as a decimal is
            is_large = plain and term.data > 1  # so the other side is no fraction of 1
            if not (is_large and drafter.otherwise("percent", "`%` as a label, and no factor")):
                hundredth = build.divide(term, build.number(100))
                term = build.number(term.data / 100) if plain else hundredth
        elif layer.text[0] == "'":
            term = drafter.raised(term, [layer])
        else:
            term = _double_factorial(term) or build.call(build.symbol(layer.text), term)
    return term


def _double_factorial(term: Term) -> Term | None:
    """Of a number, or where the term shows its parity, as `2n - 1` does."""
    double, shift = term.args if term.op is Op.ADD and len(term.args) == 2 else (term, build.ZERO)
    if term.op is Op.NUMBER:
        half, shift = build.ZERO, term
    elif double.op is Op.MULTIPLY and double.args[0] == build.TWO:
        half = drafts.times(*double.args[1:])
    else:
        return None
    if shift.number is None or shift.data.denominator != 1:
        return None
    half = build.add(half, build.number((shift.data + 1) // 2))
    even = drafts.times(build.power(build.TWO, half), build.function("factorial", half))
    whole = build.function("factorial", drafts.times(build.TWO, half))
    return build.divide(whole, even) if shift.data % 2 else even


def _entry(drafter: Drafter, term: Term, lower: Node) -> Term:
    if (
        term.op in (Op.EXPECTATION, Op.COVARIANCE)
        and not term.data
        and not all(letter_of(part) in drafter.usage.indices for part in lower.factors)
    ):
        return Term(term.op, term.args, probability.measure(drafter, lower))
    parts = lower.items if len(lower.items) > 1 else lower.factors
    if lower.core.kind is NodeKind.NUMBER and lower.core.text.isdigit():
        return Term(Op.ENTRY, (term, *(build.number(int(digit)) for digit in lower.core.text)))
    if not all(letter_of(part) or part.kind is NodeKind.NUMBER for part in parts):
        raise lower.unreadable("this subscript is not read")
    return Term(Op.ENTRY, (term, *map(drafter.term, parts)))


def table(drafter: Drafter, node: Node) -> Term:
    if node.text in vocabulary.CASES:
        return _cases(drafter, node)
    rows = [row.children for row in node.children]
    if node.text not in vocabulary.MATRICES or not rows:
        raise node.unreadable("rows inside an expression are not read")
    term = tables.written_out(drafter, rows, node)
    if node.text == "vmatrix":
        return build.determinant(term)
    return build.norm(term) if node.text == "Vmatrix" else term


def _cases(drafter: Drafter, node: Node) -> Term:
    parts: list[Term] = []
    for row in node.children:
        cells = [item for cell in row.children for item in cell.items if item]
        if len(cells) < 2 or len(parts) % 2:
            raise row.unreadable("each case needs a value and a condition")
        parts.append(drafter.term(cells[0]))
        if cells[1].core.text.strip(".,") not in _OTHERWISE:
            conditions = [
                _condition(drafter, cell)
                for cell in cells[1:]
                if cell.core.text not in vocabulary.CONDITION_WORDS
            ]
            if not conditions:
                raise row.unreadable("this case has no condition")
            parts.append(build.relation("and", *conditions) if conditions[1:] else conditions[0])
    if not parts:
        raise node.unreadable("there are no cases here")
    return build.cases(*parts)


def _condition(drafter: Drafter, node: Node) -> Term:
    if node.core.kind is NodeKind.BRACKET and node.core.text == "(":
        node = node.core.children[0]
    if not _is_condition(node):
        raise node.unreadable("this condition is not read")
    first, *rest = node.core.children
    factors = first.factors
    if len(factors) > 1 and factors[0].core.text in vocabulary.CONDITION_WORDS:
        first = first.made(NodeKind.PRODUCT, "", *factors[1:])
    condition = node.made(NodeKind.INFIX, "", first, *rest)
    if any(
        part.kind is NodeKind.WORD and part.text in vocabulary.CONNECTIVES
        for part in condition.walk()
    ):
        raise node.unreadable("the words in this condition are not read")
    return drafter.term(condition)
