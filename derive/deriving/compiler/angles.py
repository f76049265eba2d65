"""Angles that the notes measure in degrees. Such a symbol's value is a number of degrees."""

from __future__ import annotations

from collections.abc import Iterator

from derive.deriving.compiler.definitions import Definition
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term
from derive.reading.model import Page
from derive.reading.notation.spelling import letter_in
from derive.reading.prose.introductions import AngleUnit, angle_units_in

_OF_ANGLES = frozenset({"sin", "cos", "tan"})
_GIVE_ANGLES = frozenset({"arcsin", "arccos", "arctan", "argument"})
_HALF_TURN = build.number(180)
# A factor of 1, which marks the value of a name that is in degrees once the name is gone.
_DEGREES = build.symbol("#degrees")


class Angles:
    def __init__(self, page: Page, target: Definition) -> None:
        said = [unit for sentence in page.text.sentences for unit in angle_units_in(sentence)]
        chain = target.chain
        earlier = [unit for unit in said if unit.sentence.number <= chain.sentence + 1]
        later = [unit for unit in said[len(earlier) :] if unit.sentence.section == chain.section]
        nearby = [unit for unit in earlier if unit.sentence.section <= chain.section]
        self._units = [*reversed(nearby), *later]
        self._converted: dict[str, None] = {}
        self._has_radians = False

    def _unit(self, symbol: Term | None) -> AngleUnit | None:
        """What is said of the symbol, or for none, of all angles."""
        for unit in self._units:
            if unit.letter is None or symbol is None:
                if unit.letter is symbol:
                    return unit
            elif symbol.op is Op.SYMBOL and unit.letter.stem == letter_in(symbol.data):
                subscript = plain(symbol).removeprefix(plain(build.symbol(unit.letter.stem)))
                own = "".join(str(index.number or "*") for index in symbol.args)
                if not subscript or not own or unit.letter.scripts in ("", "*", own):
                    return unit
        return None

    def _is_degrees(self, symbol: Term | None) -> bool:
        unit = self._unit(symbol)
        is_marked = symbol is not None and str(symbol.data).endswith(r"^{\circ}")
        return symbol == _DEGREES or is_marked or (unit is not None and unit.is_degrees)

    def of_row(self, row: Definition, value: Term) -> Term:
        """The value of a name that is in degrees, as a number of them."""
        name = row.left.args[0] if row.left.op is Op.CALL else row.left
        gives_angle = any(part.data in _GIVE_ANGLES for part in _summands(value, factors=True))
        by_default = self._unit(name) is None and self._is_degrees(None)
        if not (self._is_degrees(name) or (by_default and (gives_angle or _literal(value)))):
            return value
        self._converted[plain(name)] = None
        return build.multiply(_DEGREES, _in_degrees(value))

    def converted(self, term: Term) -> Term:
        """With the argument of each sine, cosine and tangent in radians."""
        return _without_marks(self._converted_parts(term))

    def _converted_parts(self, term: Term) -> Term:
        if not term.has(Op.FUNCTION, Op.CONSTANT):
            return term
        if term.op is Op.FUNCTION and term.data in _OF_ANGLES:
            parts = list(_summands(term.args[0]))
            in_degrees = any(map(self._has_degrees, parts)) or self._is_degrees(None)
            return build.rebuild(term, [build.add(*(self._radians(p, in_degrees) for p in parts))])
        if term.op is Op.ADD and any(map(self._has_degrees, term.args)):
            term = build.add(*(_literal(part) or part for part in term.args))
        return build.rebuild(term, [self._converted_parts(part) for part in term.args])

    def _has_degrees(self, term: Term) -> bool:
        factors = list(_summands(term, factors=True))
        return any(map(self._is_degrees, factors)) and not _is_radians(term)

    def _radians(self, part: Term, among_degrees: bool) -> Term:
        """Beside an angle in degrees, a number or a lone symbol is in degrees too; ωt is not."""
        symbols = [each for each in _summands(part, factors=True) if each.op is Op.SYMBOL]
        is_silent = not any(map(self._unit, symbols))
        is_alike = among_degrees and is_silent and (len(symbols) < 2 or self._is_degrees(None))
        if not (self._has_degrees(part) or (is_alike and not _is_radians(part))):
            self._has_radians |= is_silent and not _is_radians(part)
            return self._converted_parts(part)
        named = [each for each in symbols if self._is_degrees(each)] or symbols
        self._converted |= {plain(each): None for each in named if each != _DEGREES}
        return build.divide(build.multiply(self._converted_parts(part), build.PI), _HALF_TURN)

    def remarks(self) -> Iterator[str]:
        if names := list(self._converted):
            yield f"{'each of ' * (len(names) > 1)}{', '.join(names)} is in degrees"
        if self._has_radians:
            yield f"{'other ' * bool(names)}angles are in radians"


def _summands(term: Term, factors: bool = False) -> Iterator[Term]:
    """The terms of a sum, or with `factors`, whatever its plain arithmetic is done on."""
    if term.op is Op.ADD or (factors and term.op in (Op.MULTIPLY, Op.DIVIDE)):
        for part in term.args:
            yield from _summands(part, factors)
    else:
        yield term


def _literal(term: Term) -> Term | None:
    """The 30 of `30°`, which is read as 30π/180."""
    if term.op is Op.MULTIPLY and len(term.args) == 2 and term.args[0] == build.MINUS_ONE:
        return build.negate(number) if (number := _literal(term.args[1])) else None
    if term.op is Op.DIVIDE and term.args[1] == _HALF_TURN and not term.symbols:
        factors = term.args[0].args
        if term.args[0].op is Op.MULTIPLY and factors[-1] == build.PI:
            return build.multiply(*factors[:-1])
    return None


def _is_radians(term: Term) -> bool:
    """Whether the author has converted it, as in θπ/180. A sum with `30°` in it is no such case."""
    if term.op is Op.ADD:
        return all(map(_is_radians, term.args))
    if term.op is Op.MULTIPLY and _DEGREES in term.args:
        return False
    if term.op in (Op.MULTIPLY, Op.DIVIDE):
        return any(map(_is_radians, term.args[: 1 if term.op is Op.DIVIDE else None]))
    return term == build.PI


def _in_degrees(value: Term) -> Term:
    if number := _literal(value):
        return number
    if value.op is Op.FUNCTION and value.data in _GIVE_ANGLES:
        return build.divide(build.multiply(_HALF_TURN, value), build.PI)
    converts = value.op is not Op.ADD and build.PI in _summands(value, factors=True)
    if value.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE) or (converts and not _has_literal(value)):
        return value
    return build.rebuild(value, [_in_degrees(part) for part in value.args])


def _has_literal(term: Term) -> bool:
    return any(map(_literal, term.walk()))


def _without_marks(term: Term) -> Term:
    return build.substitute(term, {_DEGREES: build.ONE})
