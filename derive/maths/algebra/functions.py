"""The named functions of scalars. Each is declared here once, for every part of derive."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.maths.algebra.build import HALF, ONE, PI, add, divide, sqrt, subtract
from derive.maths.algebra.shorthand import apply, exp, gamma, log, minus, over, plus, raised, times
from derive.maths.algebra.terms import Term

Formula = Callable[..., Term]


@dataclass(frozen=True)
class Function:
    """`spellings` are the words for it in notes, in lower case.

    `flint` names the method that gives its value, where that is right for every number off its
    poles; `numeric.functions` has those with a narrower domain. `slope` is its derivative,
    and `means` the same function in terms of others. One that only `abbreviates` is written out
    as it is read. `latex` and `text` print it, if its name does not. `bound` limits its size on
    the reals, and one that `reflects` takes conjugates to conjugates.
    """

    name: str
    spellings: str = ""
    flint: str = ""
    slope: Formula | None = None
    means: Formula | None = None
    abbreviates: Formula | None = None
    latex: str = ""
    text: str = ""
    sympy: str = ""
    inverse: str = ""
    bound: int | None = None
    odd: bool = False

    @property
    def reflects(self) -> bool:
        return bool(self.flint)


def _standard(name: str, slope: Formula, **rest: object) -> Function:
    """One that LaTeX, flint and SymPy all know by its name."""
    return Function(name, name, name, slope, latex="\\" + name, sympy=name, **rest)  # type: ignore[arg-type]


def _arc(of: str, slope: Formula, bound: int | None = None, odd: bool = False) -> Function:
    name = f"arc{of}"
    return Function(
        name, f"{name} a{of}", slope=slope, latex="\\" + name, sympy=f"a{of}", bound=bound, odd=odd
    )


def _reciprocal(name: str, of: str) -> Function:
    return Function(name, name, abbreviates=lambda x: divide(ONE, apply(of, x)))


def _area(of: str, formula: Formula) -> Function:
    return Function(f"arc{of}", f"arc{of} ar{of} a{of}", abbreviates=formula)


def _rise_and_fall(x: Term, parity: int) -> Term:
    return times(HALF, plus(exp(x), times(parity, exp(times(-1, x)))))


_RECORDS = (
    _standard("exp", exp),
    Function("log", "log ln lg", slope=lambda x: over(1, x), text="ln", sympy="log"),
    Function("sqrt", "sqrt", abbreviates=sqrt),
    Function("abs", "abs", slope=lambda x: over(x, apply("abs", x)), sympy="Abs"),
    Function("sign", "sign sgn", latex=r"\operatorname{sgn}", sympy="sign", bound=1),
    Function("floor", "floor", sympy="floor"),
    Function("ceiling", "ceil", sympy="ceiling"),
    Function("max", latex=r"\max", sympy="Max"),
    Function("min", latex=r"\min", sympy="Min"),
    Function("kronecker_delta", latex=r"\delta", text="δ", sympy="KroneckerDelta"),
    _standard("sin", lambda x: apply("cos", x), inverse="arcsin", bound=1),
    _standard("cos", lambda x: times(-1, apply("sin", x)), inverse="arccos", bound=1),
    _standard(
        "tan",
        lambda x: raised(apply("cos", x), -2),
        means=lambda x: over(apply("sin", x), apply("cos", x)),
        inverse="arctan",
    ),
    _reciprocal("cot", "tan"),
    _reciprocal("sec", "cos"),
    _reciprocal("csc", "sin"),
    _arc("sin", lambda x: over(1, sqrt(minus(1, raised(x, 2)))), odd=True),
    _arc("cos", lambda x: over(-1, sqrt(minus(1, raised(x, 2))))),
    _arc("tan", lambda x: over(1, plus(1, raised(x, 2))), bound=2, odd=True),
    _standard(
        "sinh", lambda x: apply("cosh", x), means=lambda x: _rise_and_fall(x, -1), inverse="arcsinh"
    ),
    _standard(
        "cosh", lambda x: apply("sinh", x), means=lambda x: _rise_and_fall(x, 1), inverse="arccosh"
    ),
    _standard(
        "tanh",
        lambda x: raised(apply("cosh", x), -2),
        means=lambda x: over(apply("sinh", x), apply("cosh", x)),
        inverse="arctanh",
        bound=1,
    ),
    _reciprocal("coth", "tanh"),
    _reciprocal("sech", "cosh"),
    _reciprocal("csch", "sinh"),
    _area("sinh", lambda x: log(plus(x, sqrt(plus(raised(x, 2), 1))))),
    _area("cosh", lambda x: log(plus(x, sqrt(minus(raised(x, 2), 1))))),
    _area("tanh", lambda x: times(HALF, log(over(plus(1, x), minus(1, x))))),
    Function(
        "sigmoid",
        "sigmoid sigm expit",
        abbreviates=lambda x: divide(ONE, add(ONE, exp(times(-1, x)))),
    ),
    Function("logit", "logit", abbreviates=lambda p: log(divide(p, subtract(ONE, p)))),
    Function("softplus", "softplus", abbreviates=lambda x: log(plus(1, exp(x)))),
    Function("relu", "relu", abbreviates=lambda x: apply("max", 0, x)),
    Function(
        "gamma",
        flint="gamma",
        slope=lambda x: times(gamma(x), apply("digamma", x)),
        latex=r"\Gamma",
        text="Γ",
        sympy="gamma",
    ),
    Function(
        "digamma",
        "digamma",
        "digamma",
        lambda x: apply("trigamma", x),
        latex=r"\psi",
        text="ψ",
        sympy="digamma",
    ),
    Function("trigamma", "trigamma", latex=r"\psi_1", text="ψ₁", sympy="trigamma"),
    Function("factorial", means=lambda x: gamma(plus(x, 1)), sympy="factorial"),
    Function(
        "beta",
        means=lambda a, b: over(times(gamma(a), gamma(b)), gamma(plus(a, b))),
        latex=r"\mathrm{B}",
        text="B",
        sympy="beta",
    ),
    Function(
        "binomial",
        means=lambda n, k: over(
            gamma(plus(n, 1)), times(gamma(plus(k, 1)), gamma(plus(minus(n, k), 1)))
        ),
        sympy="binomial",
    ),
    Function(
        "erf",
        "erf",
        "erf",
        lambda x: over(times(2, exp(times(-1, raised(x, 2)))), sqrt(PI)),
        sympy="erf",
        inverse="erfinv",
        bound=1,
        odd=True,
    ),
    Function("erfc", "erfc", abbreviates=lambda x: minus(1, apply("erf", x))),
    Function(
        "erfinv",
        "erfinv",
        slope=lambda x: over(times(sqrt(PI), exp(raised(apply("erfinv", x), 2))), 2),
        sympy="erfinv",
        odd=True,
    ),
    Function(
        "normal_cdf",
        slope=lambda x: over(exp(over(raised(x, 2), -2)), sqrt(times(2, PI))),
        means=lambda x: plus(HALF, times(HALF, apply("erf", times(x, sqrt(HALF))))),
        latex=r"\Phi",
        text="Φ",
        bound=1,
    ),
    Function("conjugate", "conj", text="conj", latex=r"\operatorname{conj}", sympy="conjugate"),
    Function("real_part", text="Re", latex=r"\operatorname{Re}", sympy="re"),
    Function("imaginary_part", text="Im", latex=r"\operatorname{Im}", sympy="im"),
    Function("argument", text="arg", latex=r"\arg", sympy="arg"),
)
FUNCTIONS = {record.name: record for record in _RECORDS}
BY_SPELLING = {word: record.name for record in _RECORDS for word in record.spellings.split()}


def applied(name: str, *arguments: Term) -> Term:
    """The function of scalars, written out if it only abbreviates."""
    formula = FUNCTIONS[name].abbreviates
    return formula(*arguments) if formula else apply(name, *arguments)
