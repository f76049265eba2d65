"""Drafts of functions applied to arguments, and the choice between a call and a product."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.functions import FUNCTIONS, applied
from derive.maths.algebra.growth import BIG_O, LITTLE_O
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import (
    brackets,
    conventions,
    derivatives,
    drafts,
    objects,
    partials,
    probability,
)
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.factors import Factors
from derive.reading.notation.names import read_name
from derive.reading.notation.spelling import (
    Spelling,
    bracket_of,
    is_spaced,
    letter_of,
    mentions,
    peel,
    signed_terms,
    spell,
    unscripted,
)
from derive.reading.notation.transforms import inverse_laplace_transform, laplace_transform
from derive.reading.notation.usage import Usage
from derive.text.latex import vocabulary
from derive.text.latex.tree import Node, NodeKind

ENCLOSING = ("(", "[", r"\{")
_MATRIX_FUNCTIONS = {"trace": Op.TRACE, "det": Op.DETERMINANT, "vec": Op.VECTORISE}


def known_function(factors: Factors, at: int, end: int) -> tuple[Term, int] | None:
    """`\\log`, `\\det` and their like, or a moment, with or without brackets."""
    drafter, node = factors.drafter, factors.items[at]
    base, lower, upper = unscripted(node)
    name = conventions.FUNCTIONS.get(base.text.lower())
    following = factors.get(at + 1, end)
    bracket = bracket_of(following, ENCLOSING)
    spelled = spell(node)
    assert spelled is not None
    if name is None:
        if bracket or following is None or factors.is_join(at + 1):
            return None
        if spelled.stem not in conventions.MOMENTS or spelled.bold:
            return None
        argument, after = factors.bare_argument(at + 1, end)
        is_square = argument.op is Op.POWER and argument.args[1] == build.TWO
        if is_square and drafter.otherwise(("mean", following.latex), "the square of the mean"):
            mean = probability.moment_of(drafter, spelled, [argument.args[0]], [])
            return build.power(mean, build.TWO), after
        return probability.moment_of(drafter, spelled, [argument], []), after
    is_redefined = name in FUNCTIONS and FUNCTIONS[name].abbreviates and lower
    if base.text == "Exp" or is_redefined:
        return None
    if bracket and following and bracket.children[0].core.kind is NodeKind.LIST:
        if name != "diag":
            return None
        arguments = [drafter.item(item) for item in bracket.children[0].items]
        if drafts.ELLIPSIS in arguments:
            raise bracket.unreadable("a matrix written out with dots is not read")
        term = Term(Op.DIAGONAL, (drafts.grid([[argument] for argument in arguments]),))
        return brackets.layered(drafter, term, peel(following)[1]), at + 2
    layers: Sequence[Node] = ()
    if bracket and following and not _power_is_inside(drafter, name, following):
        argument, after, layers = drafter.term(bracket.children[0]), at + 2, peel(following)[1]
        more = after < end and bracket.text == "(" and name in ("log", "det", "trace")
        if (
            more
            and factors.plain_end(after, end) > after
            and not layers
            and drafter.otherwise(
                (name, bracket.latex), f"`{base.text}` of all the factors after it"
            )
        ):
            argument, after = factors.between(at + 1, end), end
    else:
        argument, after = factors.bare_argument(at + 1, end)
    inverse = FUNCTIONS[name].inverse if name in FUNCTIONS else ""
    if upper and inverse and drafter.term(upper) == build.MINUS_ONE:
        name, upper = inverse, None
    whole = argument.op is Op.NUMBER and argument.data.denominator == 1
    if (
        whole
        and name in ("sin", "cos", "tan")
        and drafter.otherwise("degrees", "angles in degrees")
    ):
        argument = drafts.times(build.number(argument.data / 180), build.PI)
    if lower and name == drafts.SOFTMAX:
        return Term(Op.ENTRY, (_apply(name, argument), drafter.term(lower))), after
    if lower and name != "log":
        raise lower.unreadable(f"`{base.text}` with a subscript is not read")
    term = _logarithm(drafter, base, lower, argument) if name == "log" else _apply(name, argument)
    return brackets.layered(drafter, drafter.raised(term, [upper] if upper else []), layers), after


def _power_is_inside(drafter: Drafter, name: str, bracket: Node) -> bool:
    """`\\cos(w)^2` squares the cosine, but `\\ln(2\\pi)^{d/2}` is the log of a power."""
    layers = peel(bracket)[1]
    if not layers or name not in ("log", "trace", "det"):
        return False
    upper = unscripted(bracket)[2]
    exponent = upper.core.text if upper else layers[0].text
    inside = (
        exponent != "2" if name == "log" else (name == "trace" or exponent in ("T", "'", r"\top"))
    )
    place = "outside" if inside else "inside"
    return inside != drafter.otherwise(("power", bracket.latex), f"the exponent {place} `{name}`")


def _apply(name: str, argument: Term) -> Term:
    if name in _MATRIX_FUNCTIONS or name == "diag":
        return Term(_MATRIX_FUNCTIONS.get(name, Op.DIAGONAL), (argument,))
    if name == drafts.SOFTMAX or (
        FUNCTIONS[name].abbreviates and drafts.looks_like_an_array(argument)
    ):
        return Term(Op.FUNCTION, (argument,), name)
    return applied(name, argument)


def _logarithm(drafter: Drafter, word: Node, lower: Node | None, argument: Term) -> Term:
    usage = drafter.usage
    base = drafter.term(lower) if lower else build.E
    if lower is None and word.text != "ln" and not usage.says(r"natural log|\bnats?\b"):
        natural = usage.signs["exponential"] or "exp" in usage.words
        if usage.says(r"base[ -](10|ten)\b|common log"):
            base = build.number(10)
        elif word.text == "lg" or (usage.says(r"base[ -](2|two)\b|\bbits\b") and not natural):
            base = build.TWO
        if base != build.E and drafter.otherwise("natural log", "log as the natural logarithm"):
            base = build.E
        for other in () if natural else (2, 10):
            if drafter.otherwise(("log", other), f"log to base {other}"):
                base = build.number(other)
    log = build.function("log", argument)
    return log if base == build.E else build.divide(log, build.function("log", base))


def application(factors: Factors, at: int, end: int) -> tuple[Term, int] | None:
    """A name with a bracket after it, unless the two are a product."""
    following = factors.get(at + 1, end)
    bracket = bracket_of(following, ENCLOSING)
    if following is None or bracket is None:
        return None
    drafter, inside = factors.drafter, bracket.children[0]
    spelled = spell(factors.items[at])
    name = spelled.stem if spelled else factors.bases[at].text
    layers = peel(following)[1]
    if (
        name in conventions.INDICATORS
        and inside.core.kind is NodeKind.INFIX
        and inside.core.children[1].text in vocabulary.RELATIONS
    ):
        return brackets.layered(drafter, brackets.indicator(drafter, inside), layers), at + 2
    if spelled is None:
        return None
    if (
        name == r"\mathcal{L}"
        and bracket.text != "("
        and [upper.core.latex.replace(" ", "") for upper in spelled.uppers] in ([], ["-1"])
        and (spelled.uppers or drafter.usage.says("laplace transform"))
    ):
        transform = inverse_laplace_transform if spelled.uppers else laplace_transform
        return transform(drafter.term(inside)), at + 2
    is_a_point = bracket.text == "(" and len(inside.items) > 1
    if is_a_point and (slope := partials.by_subscripts(drafter, spelled, inside)):
        return brackets.layered(drafter, slope, layers), at + 2
    if name in (r"\Re", r"\Im") and not spelled.lowers:
        part = "real_part" if name == r"\Re" else "imaginary_part"
        term = drafter.raised(build.function(part, drafter.term(inside)), spelled.uppers)
        return brackets.layered(drafter, term, layers), at + 2
    is_order = (
        bracket.text == "(" and len(inside.items) == 1 and not (spelled.lowers or spelled.uppers)
    )
    if is_order and name in conventions.ORDERS_OF_GROWTH and name not in drafter.usage.defined:
        return build.call(LITTLE_O if name == "o" else BIG_O, drafter.term(inside)), at + 2
    if bracket.text == "(" and _is_bound_of_growth(drafter.usage, spelled):
        return objects.unknown(factors.items[at : at + 2], objects.NUMBER), at + 2
    if probability.is_moment(drafter, spelled, bracket):
        if layers and len(signed_terms(inside)) > 1 and bracket.text == "(":
            usual = layers[0].children[-1].core.text == "2" or not layers[0].children[-1].children
            if usual != drafter.otherwise(("moment", following.latex), "the exponent elsewhere"):
                body, after = factors.bare_argument(at + 1, end)
                if after < end and bracket_of(factors.items[after]):
                    body, after = factors.between(at + 1, after + 1), after + 1
                return probability.moment_of(drafter, spelled, [body], []), after
        term = probability.moment(drafter, spelled, inside)
    elif places := _places(factors, at, end, spelled):
        entry = build.call(read_name(drafter, spelled, called=True).symbol, *places)
        last = at + len(places)
        return brackets.layered(drafter, entry, peel(factors.items[last])[1]), last + 1
    elif _is_call(drafter, spelled, bracket, following):
        term = (
            probability.distribution(drafter, spelled, inside)
            or probability.probability(drafter, spelled, inside)
            or _special_function(drafter, spelled, inside)
            or _call(drafter, spelled, inside)
        )
    else:
        return None
    return brackets.layered(drafter, term, layers), at + 2


def _is_bound_of_growth(usage: Usage, head: Spelling) -> bool:
    """`\\Theta(n)` and `o_p(1)`, whose laws are not modelled as those of `O(n)` are."""
    if head.stem in conventions.ORDERS_OF_GROWTH:
        return [lower.core.text.lower() for lower in head.lowers] == ["p"]
    is_free = head.is_bare and not head.bold and head.label not in usage.values | {*usage.defined}
    in_use = "O" in usage.arguments or usage.says(conventions.SPEAKS_OF_GROWTH)
    return head.stem in conventions.BOUNDS_OF_GROWTH and is_free and in_use


def _places(factors: Factors, at: int, end: int, head: Spelling) -> list[Term]:
    """The i and j − 1 of `d[i][j-1]`, which is how a program names the entry of a table."""
    insides: list[Node] = []
    while bracket := bracket_of(factors.get(at + 1 + len(insides), end), ("[",)):
        insides.append(bracket.children[0])
    plain = all(
        inside.core.kind not in (NodeKind.LIST, NodeKind.TABLE, NodeKind.INFIX)
        for inside in insides
    )
    if (
        len(insides) < 2
        or not plain
        or head.uppers
        or any(mentions(i, head.letter) for i in insides)
    ):
        return []
    if factors.drafter.otherwise(("entry", head.label), f"`{head.stem}` as a factor"):
        return []
    return [factors.drafter.term(inside) for inside in insides]


def _is_call(drafter: Drafter, head: Spelling, bracket: Node, following: Node) -> bool:
    usage, label, inside = drafter.usage, head.label, bracket.children[0].core
    named = head.core.kind is NodeKind.WORD or head.core.font in ("upright", "mathcal", "mathbb")
    if inside.kind is NodeKind.TABLE:  # brackets round brackets enclose an argument
        return inside.text in vocabulary.ENCLOSED_MATRICES and label in usage.functions
    if inside.kind in (NodeKind.LIST, NodeKind.INFIX, NodeKind.EMPTY):
        return (
            bracket.text == "("
            or named
            or inside.text.strip(",") != ""
            or label not in usage.values
        )
    if label in usage.not_functions or (head.stem == "e" and head.uppers):
        return False
    if _picks_an_eigenvalue(usage, head, inside):
        return True
    known = label in usage.functions or (
        _is_famous(usage, head, inside) and label not in usage.values
    )
    if bracket.text != "(" and not (named or label in usage.defined):
        return False
    powered = any(_is_power(upper) for upper in head.uppers)
    if head.stem == r"\pi" and not head.lowers and label not in usage.functions:
        return False
    if label not in usage.values and (known or named):
        return True
    is_squared = all(upper.core.kind is NodeKind.NUMBER for upper in head.uppers)
    if known and spell(inside) and (not powered or (is_squared and letter_of(inside))):
        return True
    arithmetic = inside.kind in (NodeKind.SUM, NodeKind.FRACTION, NodeKind.PRODUCT)
    if label in usage.values:
        likely = known and not (powered or is_spaced(following))
        likely &= not _is_an_operand_in(inside, head)
        likely &= len(signed_terms(inside)) == 1 or (
            label in usage.defined and not mentions(inside, head.letter)
        )
        if not known and (arithmetic or powered):
            return False
        likely |= inside.text == "0" and not powered and label in usage.assigned
    else:
        usual = (
            head.letter in conventions.FUNCTION_LETTERS or head.stem in conventions.PROBABILITIES
        )
        likely = not powered and not mentions(inside, head.letter) and not is_spaced(following)
        likely &= usual or label in usage.differentiated or not arithmetic
        if head.letter in ("P", "p", "q"):
            likely &= len(signed_terms(inside)) == 1
    other = "a factor" if likely else "a function"
    return likely != drafter.otherwise(("call", label), f"`{head.stem}` as {other}")


def _is_an_operand_in(inside: Node, head: Spelling) -> bool:
    """The x of `x(-x)` is no function of itself, as the f of `f(f(y))` may be."""
    last = spell(signed_terms(inside)[-1][1].factors[-1])
    return last is not None and last.label == head.label


def _picks_an_eigenvalue(usage: Usage, head: Spelling, inside: Node) -> bool:
    """`\\lambda_i(A^T A)` and `\\sigma_{\\max}(A)`."""
    if head.stem not in (r"\lambda", r"\sigma") or not head.lowers or head.uppers:
        return False
    factors = [spell(factor) for factor in inside.factors]
    are_matrices = all(each and each.letter.isupper() for each in factors)
    return are_matrices and usage.says("eigenvalue|singular value")


def _is_famous(usage: Usage, head: Spelling, inside: Node) -> bool:
    """Letters that are functions even where the page never applies them to a plain variable."""
    if head.stem == r"\sigma":
        return not head.lowers and usage.says("sigmoid|logistic")
    if head.stem in ("Q", r"\Phi"):
        return (
            len(signed_terms(inside)) == 1 or not usage.has_matrices or usage.says("cumulative|cdf")
        )
    return head.stem == r"\Gamma"


def _is_power(upper: Node) -> bool:
    core = upper.core
    return core.kind is NodeKind.NUMBER or core.text in ("T", r"\top")


def _special_function(drafter: Drafter, head: Spelling, inside: Node) -> Term | None:
    usage, count = drafter.usage, len(inside.items)
    if head.lowers or head.bold or (count > 1 and set(inside.core.text) != {","}):
        return None
    if usage.ordinary.get(head.label) and any(head.stem == s for s, _ in conventions.GAMMA_FAMILY):
        return None
    undefined = count == 1 and head.label not in usage.defined and all(map(_is_power, head.uppers))
    if undefined and (term := _named_in_prose(drafter, head.stem, inside)):
        return drafter.raised(term, head.uppers)
    about_gamma = r"\Gamma" in usage.words or usage.says(conventions.SPEAKS_OF_GAMMA)
    name = conventions.GAMMA_FAMILY.get((head.stem, count)) if about_gamma else None
    if head.stem == r"\Gamma" and count == 1:
        name = "gamma"
    elif (
        head.stem == r"\Phi"
        and count == 1
        and not usage.says("feature|basis function")
        and (usage.says("normal|gaussian|probit|cdf|cumulative") or head.label not in usage.defined)
    ):
        name = "normal_cdf"
    if name is None or any(not _is_power(upper) for upper in head.uppers):
        return None
    return drafter.raised(build.function(name, *map(drafter.term, inside.items)), head.uppers)


def _named_in_prose(drafter: Drafter, stem: str, inside: Node) -> Term | None:
    """The logistic σ and the Gaussian tail Q, where the page gives no formula."""
    says = drafter.usage.says
    if stem == r"\mathrm{logistic}" or (stem == r"\sigma" and says("sigmoid|logistic")):
        return _apply("sigmoid", drafter.term(inside))
    if stem == "Q" and says("gaussian|normal") and says(r"\btail|q-function|@ ?-? ?function"):
        return build.function("normal_cdf", drafts.negative(drafter.term(inside)))
    return None


def _call(drafter: Drafter, head: Spelling, inside: Node) -> Term:
    name = read_name(drafter, head, called=True)
    symbol, uppers = name.symbol, name.uppers
    separators = inside.core.text if inside.core.kind is NodeKind.LIST else ""
    if (
        head.core.kind is NodeKind.WORD or head.core.font == "upright" or head.letter in "HhI"
    ) and "|" in separators:  # H(X|Y) is not H(X, Y)
        symbol = build.symbol(f"{symbol.data}^{{|{separators.index('|') + 1}}}", *symbol.args)
    arguments = [drafter.item(item) for item in inside.items]
    if uppers and uppers[0].core.text[:1] == "'":
        if not drafter.usage.primes_transpose or head.label in drafter.usage.defined:
            derived = derivatives.derived_call(symbol, arguments, len(uppers[0].core.text), inside)
            return drafter.raised(derived, uppers[1:])
    elif (
        uppers
        and uppers[0].core.kind is NodeKind.SUM
        and drafter.term(uppers[0]) == build.MINUS_ONE
    ):
        symbol, uppers = build.symbol(symbol.data + "^{-1}", *symbol.args), uppers[1:]
    return drafter.raised(build.call(symbol, *arguments), uppers)
