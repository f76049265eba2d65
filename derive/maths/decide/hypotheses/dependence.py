"""How a term depends on a symbol, counting what its definitions hide."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from derive.maths.algebra.terms import BINDERS, Op, Term

# A name with its number of indices: x and x_i are of different families, x_1 and x_i of one.
Family = tuple[str, int]
# The terms that give a family its values, each with the variables that are bound in it.
Sources = Mapping[Family, Sequence[tuple[Term, Sequence[Term]]]]

MOMENTS = (Op.EXPECTATION, Op.COVARIANCE, Op.PROBABILITY)
_LINEAR = frozenset({Op.TRANSPOSE, Op.TRACE, Op.DIAGONAL, Op.VECTORISE, Op.ADD, Op.MATRIX})


def family(term: Term) -> Family:
    """Of a symbol, or of the function in a call or the array in an entry."""
    while term.op in (Op.CALL, Op.ENTRY):
        term = term.args[0]
    return term.data, len(term.args)


def conditions_of(moment: Term) -> tuple[Term, ...]:
    if moment.op is Op.PROBABILITY:
        return moment.args[1].args
    return moment.args[1 if moment.op is Op.EXPECTATION else 2 :]


class Dependence:
    def __init__(self, sources: Sources, random: frozenset[Family] = frozenset()) -> None:
        self.sources, self.random = sources, random
        self._known: dict[int, frozenset[Family]] = {}
        self._degrees: dict[tuple[int, Family, bool], int | None] = {}
        self.reach: dict[Family, frozenset[Family]] = {}
        while True:
            reach = {
                name: frozenset().union(
                    *(self.families(term) - {*map(family, bound)} for term, bound in found)
                )
                for name, found in sources.items()
            }
            if reach == self.reach:
                return
            self.reach, self._known = reach, {}

    def families(self, term: Term) -> frozenset[Family]:
        """Those whose values can change the term's."""
        found = self._known.get(term.key)
        if found is None:
            parts = [self.families(part) for part in term.args]
            if term.op is Op.SYMBOL:
                parts += [frozenset({family(term)}), self.reach.get(family(term), frozenset())]
            elif term.op in BINDERS and not term.args[1].args:
                parts[:2] = [parts[0] - {family(term.args[1])}]
            found = frozenset().union(*parts)
            if term.op in MOMENTS:
                known = (c for c in conditions_of(term) if c.op is not Op.RELATION)
                found = (found - self.random).union(*map(self.families, known))
            self._known[term.key] = found
        return found

    def unfolded(self, terms: Iterable[Term]) -> Iterator[Term]:
        """Every part of the terms, and of the definitions that they use."""
        pending, seen = list(terms), set()
        while pending:
            for part in pending.pop().walk():
                yield part
                if part.op is Op.SYMBOL and family(part) not in seen:
                    seen.add(family(part))
                    pending += [term for term, _ in self.sources.get(family(part), ())]

    def degree(self, term: Term, name: Family, *, piecewise: bool = False) -> int | None:
        """A bound on its degree as a polynomial in one member of the family, if it is one.

        With `piecewise`, it may be another polynomial wherever a comparison comes out otherwise.
        """
        if name not in self.families(term):
            return 0
        key = term.key, name, piecewise
        if key not in self._degrees:
            self._degrees[key] = None  # a recurrence comes back to itself
            self._degrees[key] = self._degree(term, name, piecewise)
        return self._degrees[key]

    def _degree(self, term: Term, name: Family, piecewise: bool) -> int | None:
        op, parts = term.op, term.args
        if op is Op.RELATION:
            return 0 if piecewise else None
        if op is Op.POWER and parts[0].op is Op.NORM and parts[1].number == 2:
            inner = self.degree(parts[0].args[0], name, piecewise=piecewise)
            return None if inner is None else 2 * inner
        if op is Op.SYMBOL:
            if family(term) == name:
                return 1
            if family(term) in self.random or any(name in self.families(i) for i in parts):
                return None
            parts = tuple(source for source, _ in self.sources[family(term)])
        found = [self.degree(part, name, piecewise=piecewise) for part in parts]
        degrees = [degree for degree in found if degree is not None]
        if len(degrees) < len(found):
            return None
        if op in _LINEAR or op in (Op.SYMBOL, Op.CASES):
            return max(degrees)
        if op in (Op.MULTIPLY, Op.HADAMARD, Op.KRONECKER):
            return sum(degrees)
        if any(degrees[1:]):
            return None
        if op in (Op.DIVIDE, Op.SUM, Op.ENTRY, Op.STACK) or not degrees[0]:
            return degrees[0]
        exponent = parts[1].number if op is Op.POWER else None
        if exponent is not None and exponent.denominator == 1 and exponent >= 0:
            return degrees[0] * int(exponent)
        return None

    def order(self, term: Term, seen: frozenset[Family] = frozenset()) -> int:
        """How many derivatives are taken in it, one of another."""
        if term.op is Op.SYMBOL:
            name = family(term)
            sources = () if name in seen else self.sources.get(name, ())
            return max((self.order(source, seen | {name}) for source, _ in sources), default=0)
        inner = max((self.order(part, seen) for part in term.args), default=0)
        return inner + (term.op is Op.DERIVATIVE)
