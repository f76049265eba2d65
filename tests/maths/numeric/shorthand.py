"""Terms written with Python's operators, for tests."""

from fractions import Fraction

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions, Trait
from derive.maths.algebra.terms import Op, Term


def term(value):
    if isinstance(value, T):
        return value.term
    return value if isinstance(value, Term) else build.number(Fraction(value))


def lifted(constructor):
    return lambda *operands: T(constructor(*map(term, operands)))


def reflected(constructor):
    return lambda right, left: T(constructor(term(left), term(right)))


def compared(sign):
    return lifted(lambda *sides: build.relation(sign, *sides))


class T:
    def __init__(self, value):
        self.term = term(value)

    def __repr__(self):
        return repr(self.term)

    __add__, __radd__ = lifted(build.add), reflected(build.add)
    __sub__, __rsub__ = lifted(build.subtract), reflected(build.subtract)
    __mul__, __rmul__ = lifted(build.multiply), reflected(build.multiply)
    __truediv__, __rtruediv__ = lifted(build.divide), reflected(build.divide)
    __pow__, __rpow__ = lifted(build.power), reflected(build.power)
    __neg__ = lifted(build.negate)
    __lt__, __gt__, __le__ = compared("<"), compared(">"), compared("≤")
    __call__ = lifted(build.call)
    equals = compared("=")
    entry = lifted(build.entry)
    t = property(lifted(build.transpose))

    def __getitem__(self, indices):
        indices = indices if isinstance(indices, tuple) else (indices,)
        return T(build.symbol(self.term.data, *map(term, indices), shape=self.term.shape))


def scalars(names):
    return [T(build.symbol(name)) for name in names.split()]


def arrays(names, rows, columns=1):
    return [T(build.symbol(name, shape=(term(rows), term(columns)))) for name in names.split()]


def function(name):
    return lifted(lambda *arguments: build.function(name, *arguments))


def binder(op, data=None):
    return lifted(lambda *parts: build.bind(op, *parts, data=data))


def law(family, *parameters):
    return T(build.distribution(family, *map(term, parameters)))


def chance(events, given=(), letter="p"):
    return T(build.probability(letter, [*map(term, events)], [*map(term, given)]))


def assume(inequalities=(), laws=(), independent=(), **traits):
    """`assume(positive="a b")` gives that trait to those names."""
    by_name = {}
    for trait, names in traits.items():
        for name in names.split():
            by_name[name] = by_name.get(name, frozenset()) | {Trait[trait.upper()]}
    return Assumptions(
        by_name,
        tuple(map(term, inequalities)),
        {term(symbol): term(distribution) for symbol, distribution in laws},
        frozenset(frozenset(names.split()) for names in independent),
    )


exp, log, gamma, erf, sin, cos, absolute, factorial, binomial, digamma, phi = map(
    function,
    "exp log gamma erf sin cos abs factorial binomial digamma normal_cdf".split(),  # noqa: SIM905
)
total, product, integral, at = map(binder, (Op.SUM, Op.PRODUCT, Op.INTEGRAL, Op.AT))
limit, limit_above = binder(Op.LIMIT, ""), binder(Op.LIMIT, "+")
sqrt, trace, det, norm, eye = map(
    lifted, (build.sqrt, build.trace, build.determinant, build.norm, build.identity)
)
diff, mean, cov, density = map(
    lifted, (build.derivative, build.expectation, build.covariance, build.density)
)
kron, hadamard, diag, vec = map(
    lifted, (build.kronecker, build.hadamard, build.diagonal, build.vectorise)
)
oo, pi, half = T(build.INFINITY), T(build.PI), T(build.HALF)
