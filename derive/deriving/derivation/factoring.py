"""Closing brackets: common factors, polynomial factors and like terms."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from derive.deriving.derivation.expanding import bottom_up, expanded, is_function, summed
from derive.deriving.derivation.layout import is_inner_product
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.workspace import Expr, Workspace, gathered, is_negative, scalar_part
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Shape, Term


def common_factor(products: Sequence[Expr], clearing: bool = True) -> Expr:
    """The greatest scalar that divides them all. If `clearing`, it leaves no letter in a
    denominator.
    """
    if not products:
        return sympy.S.One
    numbers, scalars = zip(*(scalar_part(each).as_coeff_Mul() for each in products), strict=True)
    above, below = map(list, zip(*map(sympy.fraction, scalars), strict=True))
    size = sympy.gcd_list([n.p for n in numbers]) / sympy.gcd_list([n.q for n in numbers])
    divisor = sympy.lcm_list(below) if clearing else sympy.gcd_list(below)
    return abs(size) * sympy.gcd_list(above) / divisor


def positive_first(space: Workspace, products: Sequence[Expr]) -> list[Expr]:
    """`b − a` for `−a + b`."""
    swap = len(products) == 2 and is_negative(products[0]) and not is_negative(products[1])
    swap = swap and not any(space.meaning(x).has(Op.FUNCTION) for x in space.letters(products[1]))
    return list(reversed(products) if swap else products)


def in_reading_order(space: Workspace, products: Sequence[Expr]) -> list[Expr]:
    """For terms that have no order of their own: numbers and minus signs last, short ones first."""

    def place(product: Expr) -> tuple[bool, bool, int, str]:
        text = plain(space.term(product))
        return is_negative(product), product.is_number, len(text), text.lower()

    return sorted(products, key=place)


def bracketed(space: Workspace, products: Sequence[Expr], shape: Shape | None = None) -> Expr:
    """The sum as one product, with what its terms share outside the bracket."""
    if len(products) < 2:
        return sympy.Add(*products)
    shared = common_factor(products, clearing=False) * (
        -1 if all(map(is_negative, products)) else 1
    )
    scalars = [scalar_part(product) / shared for product in products]
    words = [space.word(product) for product in products]
    before: list[Term] = []
    after: list[Term] = []
    while all(len(word) > 1 and word[0] == words[0][0] for word in words):
        before.append(words[0][0])
        words = [word[1:] for word in words]
    while all(word and word[-1] == words[0][-1] for word in words):
        if any(len(word) == 1 for word in words) and any(len(word) > 1 for word in words):
            break
        after.insert(0, words[0][-1])
        words = [word[:-1] for word in words]
    rest = [scalar * space.chained(word) for scalar, word in zip(scalars, words, strict=True)]
    inside = space.bracket(positive_first(space, rest), None if before or after else shape)
    return shared * space.chained(before) * inside * space.chained(after)


def irreducible_factors(space: Workspace, products: Sequence[Expr]) -> Expr:
    shared = common_factor(products)
    total = sympy.Add(*(product / shared for product in products))

    def place(letter: Expr) -> tuple[bool, str]:
        return space.meaning(letter) != space.setting.variable, plain(space.meaning(letter))

    letters = sorted(space.letters(total), key=place)
    if not letters or not total.is_commutative or not total.is_polynomial(*letters):
        return bracketed(space, products)
    content, factors = sympy.Poly(total, *letters).factor_list()
    for polynomial, times in factors:
        terms = [
            coefficient * sympy.Monomial(degrees, letters).as_expr()
            for degrees, coefficient in polynomial.terms()
        ]
        content *= space.bracket(terms) ** times
    return shared * content


def _by_functions(space: Workspace, products: Sequence[Expr]) -> dict[Expr, list[Expr]]:
    """The terms grouped by their factors that are not rational, such as logarithms and words."""
    groups: dict[Expr, list[Expr]] = {}
    for product in products:
        scalar = scalar_part(product)
        others = sympy.Mul(
            *(
                factor
                for factor in sympy.Mul.make_args(scalar)
                for letter in factor.free_symbols
                if space.meaning(letter).has(Op.FUNCTION) or is_inner_product(space.meaning(letter))
            )
        )
        groups.setdefault(others * (product / scalar), []).append(scalar / others)
    return groups


def with_mirrors_joined(space: Workspace, products: Sequence[Expr]) -> list[Expr]:
    """`aᵀSb` and `bᵀSa` as one, with the variable last. SymPy does not see that they are equal."""
    chosen: dict[Expr, Expr] = {}
    for letter in (letter for product in products for letter in space.letters(product)):
        term = space.meaning(letter)
        if letter not in chosen and (is_inner_product(term) or term.op is Op.TRACE):
            traced = term.op is Op.TRACE
            word = space.word(space.product(term.args[0])) if traced else term.args
            if not word or (traced and scalar_part(space.product(term.args[0])) != 1):
                continue
            mirror = build.multiply(*(mirrored := space.setting.mirrored(word)))
            other = space.letter(build.trace(mirror) if traced else mirror)
            turned = mirrored[-1] == space.setting.variable != word[-1]
            chosen[letter] = chosen[other] = other if turned else letter
    return gathered(product.xreplace(chosen) for product in products)


def _differences_of_squares(space: Workspace, products: Sequence[Expr]) -> list[Expr]:
    """`uᵀMu − vᵀMv` as `(u + v)ᵀM(u − v)`, for a symmetric M."""
    result = list(products)
    squares = [
        (product, product / letter, term.args)
        for product in products
        for letter in sympy.Mul.make_args(product)
        if letter.is_Symbol and is_inner_product(term := space.meaning(letter))
        if space.setting.mirrored(term.args) == term.args
    ]
    for place, (first, weight, (_, *middle, u)) in enumerate(squares):
        for second, other_weight, (_, *other_middle, v) in squares[place + 1 :]:
            opposite = weight == -other_weight and middle == other_middle
            if opposite and first in result and second in result:
                word = build.multiply(
                    build.transpose(build.add(u, v)), *middle, build.subtract(u, v)
                )
                result[result.index(first)] = weight * space.letter(word)
                result.remove(second)
    return result


def factored(space: Workspace, products: Sequence[Expr], shape: Shape | None = None) -> Term:
    """The sum with common factors taken out, and each polynomial factored if that is shorter."""
    parts = []
    for rest, group in _by_functions(space, _differences_of_squares(space, products)).items():
        forms = (bracketed(space, group), irreducible_factors(space, group))
        shortest = min(forms, key=lambda form: space.term(form).size)
        parts += space.summands(space.term(shortest * rest))
    return space.term(bracketed(space, parts, shape), shape)


def factor(term: Term, setting: Premises) -> Term:
    space = Workspace(setting)
    if term.has(Op.SUM):
        term = bottom_up(term, lambda part: _factored_sum(space, part))
        products = space.summands(term)
        if len(products) == 1 and any(
            space.meaning(x).op is Op.SUM for x in space.letters(*products)
        ):
            return space.term(products[0], term.shape)
        return factored(space, products, term.shape)
    products = with_mirrors_joined(space, expanded(space, term))
    letters = [space.meaning(letter) for letter in space.letters(*products)]
    if products and not any(x.has(Op.FUNCTION) or is_inner_product(x) for x in letters):
        return space.term(without_minus(space, irreducible_factors(space, products)), term.shape)
    return factored(space, products, term.shape)


def _factored_sum(space: Workspace, term: Term) -> Term:
    if term.op is not Op.SUM:
        return term
    body = space.product(factor(term.args[0], space.setting))
    return space.term(summed(space, body, term), term.shape)


def square_and_rest(space: Workspace, term: Term) -> tuple[Expr, Term]:
    """s and r such that the term is s²r. It is left as written if s is 1."""
    products = expanded(space, term)
    if not products:
        return sympy.S.One, build.ZERO
    product = irreducible_factors(space, products)
    number, rest = product.as_coeff_Mul()
    above, below = (sympy.sqrt(abs(part)).as_coeff_Mul()[0] for part in sympy.fraction(number))
    halves = (base ** int(power / 2) for base, power in rest.as_powers_dict().items())
    root = above / below * sympy.Mul(*halves)
    return root, term if root == 1 else space.term(without_minus(space, product / root**2))


def quotient(space: Workspace, above: Term, below: Term) -> Term:
    """A sum of fractions in lowest terms."""
    divisor = irreducible_factors(space, _expanded_outside_sums(space, below))
    groups = _by_functions(space, _expanded_outside_sums(space, above))
    parts = (irreducible_factors(space, group) / divisor * rest for rest, group in groups.items())
    return space.sum(without_minus(space, part) for part in parts)


def _expanded_outside_sums(space: Workspace, term: Term) -> list[Expr]:
    sums = [part for part in term.walk() if part.op is Op.SUM]
    hidden = {part: build.symbol(f"#{part.key:x}", shape=part.shape) for part in sums}
    products = expanded(space, build.substitute(term, hidden))
    shown = {name: part for part, name in hidden.items()}
    return [space.product(build.substitute(space.term(product), shown)) for product in products]


def without_minus(space: Workspace, product: Expr) -> Expr:
    """`(b − a)/c` for `−(a − b)/c`."""
    for letter in space.letters(product) if is_negative(product) else ():
        bracket = space.meaning(letter)
        terms = space.summands(bracket) if bracket.op is Op.ADD else []
        if (
            terms
            and is_negative(terms[-1])
            and is_negative(product.xreplace({letter: -letter}) * -1)
        ):
            turned = space.bracket(positive_first(space, [-t for t in terms]), bracket.shape)
            return product.xreplace({letter: -turned})
    return product


def _matrix_rule(space: Workspace, term: Term) -> Term:
    """Take a scalar out of an inverse or a determinant, and undo an inverse."""
    inside = space.product(term.args[0])
    scalar, word = scalar_part(inside), space.word(inside)
    if scalar == 0:
        return term
    matrix = build.multiply(*word)
    if term.op is Op.POWER:
        whole = space.letter(matrix) if len(word) > 1 else inside / scalar
        return space.term(whole**-1 / scalar, term.shape)
    size = build.dimensions(term.args[0])[0]
    factors = [] if scalar == 1 else [build.power(space.term(scalar), size)]
    return build.multiply(*factors, *[build.determinant(matrix)] * bool(word))


def _as_norms(space: Workspace, product: Expr, whole: Term) -> Expr:
    norms = {}
    for letter in space.letters(product):
        if is_inner_product(term := space.meaning(letter)) and len(term.args) == 2:
            row, column = term.args
            if (
                column.op is Op.ADD or build.norm(column) in whole.walk()
            ) and row == build.transpose(column):
                norms[letter] = space.letter(build.norm(column)) ** 2
    return product.xreplace(norms)


def simplify(term: Term, setting: Premises) -> Term:
    """Cancel and gather at every depth, opening a bracket only inside a function."""
    space = Workspace(setting)

    def rule(part: Term) -> Term:
        inverse = part.op is Op.POWER and part.args[1] == build.MINUS_ONE
        if (inverse or part.op is Op.DETERMINANT) and part.args[0].shape:
            return _matrix_rule(space, part)
        if part.op is Op.TRANSPOSE:
            return space.term(space.transposed(space.product(part.args[0])), part.shape)
        if part.op is Op.POWER and part.args[0].op is Op.NORM and part.args[1] == build.TWO:
            vector = space.product(part.args[0].args[0])
            if vector != 0 and (scalar := scalar_part(vector)) not in (1, vector):
                length = build.norm(space.term(vector / scalar))
                return space.term(scalar**2 * space.letter(length) ** 2)
        if part.op is Op.POWER and part.args[0].op is Op.POWER and part.shape is None:
            (base, first), second = part.args[0].args, part.args[1]
            power = (space.letter(base) ** space.product(first)) ** space.product(second)
            if setting.sign(base) == 1:
                return space.term(space.closed(power))
        if part.op is Op.SUM and part.args[3:] and part.args[1] not in part.args[0].symbols:
            return space.term(summed(space, space.product(part.args[0]), part), part.shape)
        if is_function(part, "exp") and any(is_function(each, "log") for each in part.walk()):
            power = sympy.exp(space.opened(part.args[0]))
            if not power.has(sympy.exp, sympy.log):
                return space.term(space.closed(power))
        if is_function(part, "log") and is_function(part.args[0], "exp"):
            return part.args[0].args[0]
        if part.op is Op.FUNCTION and len(part.args) == 1:
            inside = min(part.args[0], factor(part.args[0], setting), key=lambda t: len(plain(t)))
            part = build.function(part.data, inside)
            value = space.opened(part) if inside in (build.ZERO, build.ONE) else sympy.nan
            return space.term(value) if value.is_Rational else part
        if part.op in (Op.ADD, Op.MULTIPLY, Op.DIVIDE):
            tidy = [_as_norms(space, product, part) for product in space.summands(part)]
            return space.sum(with_mirrors_joined(space, tidy), part.shape)
        return part

    return bottom_up(term, rule)
