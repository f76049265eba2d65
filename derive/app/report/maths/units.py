"""Numbers and units as siunitx prints them."""

from __future__ import annotations

import re


def _paired(listed: str) -> dict[str, str]:
    words = listed.split()
    return dict(zip(words[::2], words[1::2], strict=True))


_PREFIXES = _paired(
    "femto f pico p nano n micro µ milli m centi c deci d hecto h kilo k mega M giga G tera T"
)
_SYMBOLS = _PREFIXES | _paired(
    r"""meter m metre m second s gram g kilogram kg ampere A kelvin K mole mol candela cd hertz Hz
    newton N pascal Pa joule J watt W coulomb C volt V farad F ohm Ω siemens S weber Wb tesla T
    henry H radian rad steradian sr lumen lm lux lx becquerel Bq gray Gy sievert Sv minute min
    hour h day d litre L liter L tonne t hectare ha electronvolt eV dalton Da decibel dB bar bar
    angstrom Å degree ° celsius °C degreeCelsius °C percent \% byte B bit bit"""
)
_ABBREVIATION = re.compile(r"[fpnumcdkMGT]?(?:m|s|g|A|K|mol|Hz|N|Pa|J|W|C|V|F|L|l|eV|Wh)")
_BEFORE, _AFTER = {"square": 2, "cubic": 3}, {"squared": 2, "cubed": 3}


def number(typed: str) -> str:
    plain = re.sub(r"\s*\+-\s*", r" \\pm ", typed.strip())
    return re.sub(r"(\d?)[eEdD]\+?(-?\d+)$", _power_of_ten, plain)


def _power_of_ten(found: re.Match[str]) -> str:
    return found[1] + r" \times " * bool(found[1]) + f"10^{{{found[2]}}}"


def unit(typed: str) -> str | None:
    """None if it has a command that is no unit."""
    if not re.fullmatch(r"(?:\s*\\[a-zA-Z]+(?:\{-?\d+\})?)+\s*", typed):
        literal = re.sub(r"\\([a-zA-Z]+)", lambda x: _SYMBOLS.get(x[1], x[0]), typed)
        return r"\mathrm{" + re.sub(r"[.~]", r"\\,", literal) + "}"
    factors: list[tuple[str, int]] = []
    prefix, power = "", 1
    for name, raised in re.findall(r"\\([a-zA-Z]+)(?:\{(-?\d+)\})?", typed):
        if name == "per" or name in _BEFORE:
            power *= _BEFORE.get(name, -1)
        elif name in _PREFIXES:
            prefix += _SYMBOLS[name]
        elif factors and (name in _AFTER or (name == "tothe" and raised)):
            factors[-1] = factors[-1][0], factors[-1][1] * (_AFTER.get(name) or int(raised))
        elif name in _SYMBOLS or _ABBREVIATION.fullmatch(name):
            factors.append((prefix + _SYMBOLS.get(name, name.replace("u", "µ")), power))
            prefix, power = "", 1
        else:
            return None
    return r"\,".join(rf"\text{{{name}}}" + f"^{{{n}}}" * (n != 1) for name, n in factors)
