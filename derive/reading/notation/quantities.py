"""What a unit is worth. Pint is imported only when a page has a word that may be one."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from derive.maths.algebra import build
from derive.maths.algebra.terms import Term
from derive.text.latex.vocabulary import UNIT_MARK, listed

Dimension = frozenset[tuple[str, Fraction]]

_LONGEST = 60
_PREFIXES = "yocto|zepto|atto|femto|pico|nano|micro|milli|centi|deci|deca|hecto|kilo|mega|giga|tera"
_RESPELLINGS = (
    (re.escape(UNIT_MARK) + r"|\\(?:text[a-z]*|mathrm|mbox|rm|operatorname)\b", " "),
    (r"\^ *\{? *\\circ *\}?|\\degree *(?=Celsius)|º", "°"),
    (r"\\[,;: !]|~|\\cdot\b|\\times\b|[·⋅]|(?<=[a-zA-Z])-(?=[a-zA-Z])|\.(?=[a-zA-Z])", " "),
    (r"\^ *\{ *([-+]?\d+) *\}|\\tothe *\{(-?\d+)\}", r"^\1\2"),
    (r"\\frac *\{((?:[^{}]|\{[^{}]*\})*)\} *\{((?:[^{}]|\{[^{}]*\})*)\}", r"(\1)/(\2)"),
    (r"[{}]", " "),
    (rf"\\({_PREFIXES}) *\\", r"\1"),
    (r"\\mu *|[μµ] *", "µ"),
    (r"(?<![a-z]) *\\Omega|(?<=\bk) *\\Omega|\\Omega|Ω", "ohm"),
    (r"\\", " "),
    (r"° *(?:C\b|Celsius)|\bdegreeCelsius", "°C"),
    (r"° *F\b", "°F"),
    (r"\b(square|cubic) +(\w+)", lambda m: f"{m[2]}^{2 if m[1] == 'square' else 3}"),
    (r" +(squared|cubed)\b", lambda m: "^2" if m[1] == "squared" else "^3"),
    (r"\bper\b", "/"),
    (r" *([/^]) *", r"\1"),
    (r"²", "^2"),
    (r"³", "^3"),
)
_FACTOR = re.compile(r" *(/?)(?:\(([^()]*)\)|([°µÅA-Za-z]+))(?:\^([-+]?\d))? *")
_LETTERS = frozenset("msghAVWJNKLlTFCHSÅ")
_ALIASES = {"hrs": "hour", "mins": "minute", "secs": "second", "KB": "kB", "Km": "km", "Kg": "kg"}
# Each has more than one value in common use, or is counted as a number in some fields.
_UNSETTLED = listed(
    """year month calorie gallon quart pint fluid_ounce cup ton ounce pound byte bit horsepower
    turn revolutions_per_minute radian degree cycle count british_thermal_unit
    unified_atomic_mass_unit electron_volt gauss barrel"""
)
# Words that Pint knows, and that notes use for other things.
_NO_UNITS = listed("pi point pica dot pixel at as am are mil rod hand link chain bag drop dash")


@dataclass(frozen=True)
class Unit:
    """`scale` is its size in base units. A label, such as "apples", has no `dimension`.

    One that is not `settled` never refutes. Temperatures have an `offset` in base units.
    """

    name: str
    scale: Fraction = Fraction(1)
    dimension: Dimension | None = None
    settled: bool = False
    offset: Fraction = Fraction(0)

    @property
    def term(self) -> Term:
        return build.symbol(f"#{self.name}")


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)


@cache
def _vocabulary() -> tuple[frozenset[str], frozenset[str]]:
    """The prefixes and other words of Pint's definitions. Its registry takes 0.5 s to build."""
    spec = find_spec("pint")
    assert spec and spec.origin
    files = Path(spec.origin).parent.glob("*_en.txt")
    text = re.sub(r"#.*", "", "\n".join(file.read_text(encoding="utf-8") for file in files))
    return frozenset({"", *re.findall(r"(\w+)-", text)}), frozenset(re.findall(r"[\w°]+", text))


def _may_be_known(name: str) -> bool:
    prefixes, words = _vocabulary()
    stems = (name[at:] for at in range(len(name)) if name[:at] in prefixes)
    return any(stem in words or stem.removesuffix("s") in words for stem in stems)


@lru_cache(maxsize=1024)
def unit_named(latex: str) -> Unit:
    """Of siunitx's `\\kilo\\meter\\per\\hour`, of `km/h` or of `\\mathrm{m\\,s^{-1}}`."""
    name = latex
    for pattern, spelling in _RESPELLINGS:
        name = re.sub(pattern, spelling, name)
    name = " ".join(name.split()).rstrip(".")
    # Each \per of siunitx divides by one unit, and a slash by all that follow it.
    found = _compound(name, r"\per" in latex) if 0 < len(name) <= _LONGEST else None
    return found or Unit(name)


def _compound(name: str, one_at_a_time: bool) -> Unit | None:
    scale, settled, at, below = Fraction(1), True, 0, False
    powers: dict[str, Fraction] = {}
    while at < len(name):
        match = _FACTOR.match(name, at)
        part = match and (_simple(match[3]) if match[3] else _compound(match[2].strip(), False))
        if not (match and part and part.dimension is not None):
            return None
        if part.offset and match[0] == name:
            return part
        below = bool(match[1]) or (below and not one_at_a_time)
        power = int(match[4] or 1) * (-1 if below else 1)
        scale, settled, at = scale * part.scale**power, settled and part.settled, match.end()
        for base, own in part.dimension:
            powers[base] = powers.get(base, Fraction(0)) + own * power
    return Unit(name, scale, frozenset(each for each in powers.items() if each[1]), settled)


def _simple(name: str) -> Unit | None:
    if (len(name) == 1 and name not in _LETTERS) or name.rstrip("s") in _NO_UNITS or name == "as":
        return None
    spelled = _ALIASES.get(name, name)
    if spelled.startswith("°"):
        spelled = f"deg{spelled[1:]}"
    if not (_may_be_known(spelled) or _may_be_known(spelled.lower())):
        return None
    registry = _registry()
    parses = registry.parse_unit_name(spelled)
    if not parses and spelled.istitle() and len(spelled) > 3:
        parses = registry.parse_unit_name(spelled.lower())
    if not parses or parses[0][1] in ("decibel", "decibelmilliwatt", "neper", "decade", "octave"):
        return None
    prefix, stem, _ = parses[0]
    try:
        zero, one = (registry.Quantity(Fraction(n), prefix + stem).to_base_units() for n in (0, 1))
    except (TypeError, ValueError, AttributeError):  # a prefix on degrees, or a logarithmic unit
        return None
    offset = Fraction(zero.magnitude)
    dimension = frozenset((base, Fraction(power)) for base, power in one.dimensionality.items())
    settled = stem not in _UNSETTLED and not offset
    return Unit(name, Fraction(one.magnitude) - offset, dimension, settled, offset)
