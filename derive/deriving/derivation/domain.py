"""Where a formula has a value, and which roots of an equation lie there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from derive.deriving.derivation.errors import StepError
from derive.deriving.derivation.expanding import is_function
from derive.deriving.derivation.factoring import simplify
from derive.deriving.derivation.layout import base_of
from derive.deriving.derivation.setting import Premises
from derive.deriving.derivation.solving import provisos
from derive.deriving.derivation.workspace import is_count
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term

_RANGES = {
    Trait.POSITIVE: (">", 1),
    Trait.NONNEGATIVE: ("≥", 1),
    Trait.NEGATIVE: (">", -1),
    Trait.NONZERO: ("≠", 1),
}


def _unsure(term: Term, setting: Premises) -> list[Term]:
    """The factors on which its sign depends. A density is taken on its support."""
    if is_count(term) or term.op is Op.DENSITY or setting.sign(term) == 1:
        return []
    if term.op in (Op.MULTIPLY, Op.DIVIDE) and not any(arg.shape for arg in term.args):
        return [factor for arg in term.args for factor in _unsure(arg, setting)]
    if term.op is Op.SUM and not _unsure(term.args[0], setting):
        return []
    if term.op is Op.PRODUCT or (term.op is Op.POWER and term.args[1].number is None):
        return _unsure(term.args[0], setting)
    return [term]


def needs(terms: Iterable[Term], setting: Premises) -> list[Term]:
    """What must hold for the terms to have values, beyond what is assumed. Each compares with 0."""
    found: list[Term] = []
    for part in build.group(*terms).walk():
        sign, exponent = "", part.args[1].number if part.op is Op.POWER else None
        if part.op is Op.DIVIDE:
            found += provisos(part.args[1], setting)
        elif is_function(part, "log"):
            sign = ">"
        elif exponent is not None and part.shape is None and exponent.denominator != 1:
            sign = ">" if exponent < 0 else "≥"
        elif exponent is not None and part.shape is None and exponent < 0:
            found += provisos(part.args[0], setting)
        if sign and (factors := _unsure(part.args[0], setting)):
            found.append(build.relation(sign, build.multiply(*factors), build.ZERO))
    return [need for need in dict.fromkeys(found) if _unsure(need.args[0], setting)]


def _assumed_of(x: Term, setting: Premises) -> Iterator[Term]:
    known = setting.assumptions
    for trait, (sign, direction) in _RANGES.items():
        if known.holds(x, trait):
            yield build.relation(sign, x if direction > 0 else build.negate(x), build.ZERO)
    if known.holds(x, Trait.PROBABILITY):
        yield build.relation("≥", build.subtract(build.ONE, x), build.ZERO)
    for fact in known.inequalities:
        if x in fact.symbols and fact.args[0].shape is None:
            high, low = fact.args[::-1] if fact.data in "<≤" else fact.args
            sign = {"<": ">", "≤": "≥"}.get(fact.data, fact.data)
            yield build.relation(sign, build.subtract(high, low), build.ZERO)


def _holds(need: Term, setting: Premises) -> bool | None:
    term = need.args[0]
    if setting.equal(term, build.filled(0, term.shape)):
        return bool(need.data == "≥")
    sign = None if term.shape else setting.sign(term)
    return None if sign is None else need.data == "≠" or sign > 0


def branches(value: Term) -> list[Term]:
    """The value for each choice of ±."""
    if build.PLUS_MINUS not in value.walk():
        return [value]
    signs = (build.MINUS_ONE, build.ONE)
    return [build.substitute(value, {build.PLUS_MINUS: sign}) for sign in signs]


def excluding(target: Term, root: Term, domain: Sequence[Term], setting: Premises) -> Term | None:
    """The first condition, of the domain or of the assumptions, that fails at the root."""
    for need in (*domain, *_assumed_of(base_of(target), setting)):
        there = build.substitute(need, {target: root})
        if there != need and _holds(there, setting) is False:
            return need
    return None


def admissible(
    target: Term, value: Term, domain: Sequence[Term], setting: Premises
) -> tuple[Term, Term | None]:
    """The value without a root that lies outside the domain, and the condition that it breaks."""
    broken = {root: excluding(target, root, domain, setting) for root in branches(value)}
    kept = [root for root, need in broken.items() if need is None]
    reasons = list(dict.fromkeys(need for need in broken.values() if need is not None))
    if not kept:
        raise StepError(
            f"the equation has no solution: it needs {' and '.join(map(plain, reasons))},"
            f" which fails at {plain(target)} = {plain(value)}"
        )
    return (simplify(kept[0], setting), reasons[0]) if reasons else (value, None)


def still_needed(
    target: Term, value: Term, domain: Sequence[Term], setting: Premises
) -> Iterator[Term]:
    """The conditions on the unknown that its value does not settle."""
    for need in domain:
        if base_of(target) in need.symbols:
            there = [build.substitute(need, {target: root}) for root in branches(value)]
            if not all(_holds(each, setting) for each in there):
                yield need
