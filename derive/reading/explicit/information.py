"""Shannon's entropy and mutual information, as means of the logs of probabilities."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term

# The unit is the nat or the bit, and a claim seldom says which.
BASE = build.symbol("#base")


def entropy(variables: Sequence[Term], given: Sequence[Term]) -> Term:
    if given:
        whole = entropy([*variables, *given], ())
        return build.subtract(whole, entropy(given, ()))
    values = [build.symbol(f"#value{at}") for at in range(len(variables))]
    pairs = list(zip(variables, values, strict=True))
    body = build.function("log", build.probability("p", [build.relation("=", *p) for p in pairs]))
    for variable, value in pairs:
        body = build.bind(Op.AT, body, value, variable)
    mean = build.negate(build.expectation(body))
    return build.divide(mean, build.function("log"))


def mutual_information(one: Sequence[Term], other: Sequence[Term], given: Sequence[Term]) -> Term:
    return build.subtract(entropy(one, given), entropy(one, [*other, *given]))
