"""Typst's own symbols and functions, which give LaTeX."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files
from typing import Any

from derive.text.documents import characters
from derive.text.documents.typst.values import (
    Arguments,
    Builtin,
    Content,
    Module,
    Piece,
    Symbol,
    Unknown,
    carried,
    latex,
    markup,
    maths,
    scoped,
    separated,
)

MAX_RANGE = 1_000
_CLOSERS = {"⌊": "⌋", "⌈": "⌉", "⟨": "⟩", "(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖"}
_PLACEHOLDER = re.compile(r"([#%]\d)")


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "library.toml").read_text(encoding="utf-8"))


@cache
def _variants() -> dict[str, list[tuple[set[str], str]]]:
    listed = (_data()["symbols"] + _data()["former_symbols"]).split()
    entries = [*_letters(), *zip(listed[::2], listed[1::2], strict=True)]
    variants: dict[str, list[tuple[set[str], str]]] = {}
    for path, character in entries:
        name, *modifiers = path.split(".")
        variants.setdefault(name, []).append((set(modifiers), character))
    return variants


def _letters() -> list[tuple[str, str]]:
    greek = "αβγδεζηθικλμνξοπρστυφχψω"
    names = [unicodedata.name(x).split()[-1].lower().replace("lamda", "lambda") for x in greek]
    double = dict(zip("CHNPQRZ", "ℂℍℕℙℚℝℤ", strict=True))
    return [
        *zip(names, greek, strict=True),
        *zip(map(str.title, names), greek.upper(), strict=True),
        *((2 * chr(65 + n), double.get(chr(65 + n), chr(0x1D538 + n))) for n in range(26)),
    ]


def symbol(path: str) -> Symbol | Unknown:
    name, *modifiers = path.split(".")
    fitting = [entry for entry in _variants().get(name, ()) if entry[0].issuperset(modifiers)]
    if not fitting:
        return Unknown(name + "".join(map(str.title, modifiers)))
    return Symbol(path, min(fitting, key=lambda entry: len(entry[0]))[1])


def call_symbol(callee: Symbol, arguments: Arguments) -> Content | None:
    """An accent or an opening bracket may be called."""
    if len(arguments.positional) != 1:
        return None
    mark, (inside,) = callee.character, arguments.positional
    if mark in characters.ACCENTS and mark != "−":
        return latex(characters.ACCENTS[mark] + "{", maths(inside), "}")
    return bracketed(mark, maths(inside), _CLOSERS[mark]) if mark in _CLOSERS else None


def bracketed(opener: str, inside: Content, closer: str) -> Content:
    grows = characters.is_tall(inside.text) and not any(x.text == "&" for x in inside.pieces)
    left, right = (r"\left", r"\right") if grows else ("", "")
    return latex(left + characters.symbols(opener), inside, right + characters.symbols(closer))


def attach(arguments: Arguments) -> Content:
    base = maths(arguments.positional[0] if arguments.positional else None)
    given = {key: maths(x) for key, x in arguments.named.items() if x is not None}
    below, above = (given.get(side, given.get(side + "r")) for side in "bt")
    if ("b" in given and "br" in given) or ("t" in given and "tr" in given):
        return maths(Unknown())
    if characters.is_relation(base.text):
        base = latex(r"\underset{", below, "}{", base, "}") if below else base
        return latex(r"\overset{", above, "}{", base, "}") if above else base
    if "tl" in given or "bl" in given:
        base = latex(r"\prescript{", given.get("tl"), "}{", given.get("bl"), "}{", base, "}")
    base = base if base.text else latex("{}")
    base = latex(base, "_{", below, "}") if below else base
    return latex(base, "^{", above, "}") if above else base


def _table(rows: list[list[object]], arguments: Arguments) -> Content:
    given = arguments.named.get("delim", "(")
    given = given[0] if isinstance(given, list) and given else given
    mark = given.character if isinstance(given, Symbol) else given
    name = "matrix" if mark is None else characters.MATRICES.get(str(mark))
    body = separated([separated(row, " & ") for row in rows], r" \\ ")
    if name is None:
        return maths(Unknown())
    column, width = arguments.named.get("augment"), max(map(len, rows), default=0)
    if type(column) is int and width and isinstance(mark, str):
        columns = "c" * (column % width) + "|" + "c" * (width - column % width)
        array = latex(rf"\begin{{array}}{{{columns}}}", body, r"\end{array}")
        return bracketed(mark, array, _CLOSERS[mark])
    return latex(rf"\begin{{{name}}} ", body, rf" \end{{{name}}}")


def _matrix(arguments: Arguments) -> Content:
    cells = arguments.positional
    if not any(isinstance(cell, list) for cell in cells):
        return _table([cells], arguments)
    return _table([row if isinstance(row, list) else [row] for row in cells], arguments)


def _cases(arguments: Arguments) -> Content:
    """A case's condition gets a column of its own, if its author gave it none."""
    rows = []
    for row in map(maths, arguments.positional):
        texts = [piece.text for piece in row.pieces]
        words = (n for n, x in enumerate(texts) if re.match(r"\\text\{ ?(if|for|wh|oth|else)", x))
        at = None if "&" in texts else next(words, None)
        rows.append(latex(Content(row.pieces[:at]), "&", Content(row.pieces[at:])) if at else row)
    return latex(r"\begin{cases} ", separated(rows, r" \\ "), r" \end{cases}")


def _name_in(value: object) -> str | None:
    """The letters of a value that is only a string."""
    found = re.fullmatch(r"\\text\{([^\W_][\w -]*)\}|([a-zA-Z]+)", maths(value).text)
    return found[1] or found[2] if found else None


def _operator(arguments: Arguments) -> Content:
    body = _last(arguments)
    name = _name_in(body)
    return latex(characters.operator(name) if name else maths(body))


def _font(command: str, arguments: Arguments) -> Content:
    body = _last(arguments)
    name = _name_in(body) or ""
    if len(name) > 1 and (command == r"\boldsymbol" or " " in name):
        return maths(body)
    return latex(command + "{", characters.symbols(name) or maths(body), "}")


def _accent(arguments: Arguments) -> object:
    mark = _last(arguments)
    mark = Symbol("", mark) if isinstance(mark, str) else mark
    base = Arguments(arguments.positional[:1])
    return (call_symbol(mark, base) if isinstance(mark, Symbol) else None) or Unknown()


def _sized(arguments: Arguments) -> Content:
    """Its commas are shown. A bar with no partner marks an evaluation."""
    body = separated(arguments.positional, ", ")
    shown = [piece for piece in body.pieces if piece.text.strip()]
    if shown[1:] and shown[-1].text == "|" and all(piece.text != "|" for piece in shown[:-1]):
        return latex(r"\left.", Content(body.pieces[: body.pieces.index(shown[-1])]), r"\right|")
    return body


def _last(arguments: Arguments) -> object:
    return arguments.positional[-1] if arguments.positional else None


def _filled(name: str, templates: list[str], arguments: Arguments, strict: bool) -> object:
    """With `strict`, a named argument may change the meaning, and so no template fits."""
    values = list(map(maths, arguments.positional))
    for template in () if strict and arguments.named else templates:
        parts = _PLACEHOLDER.split(template)
        if max(int(slot[1]) for slot in parts[1::2]) == len(values) and all(
            values[int(slot[1]) - 1].text.isdigit() for slot in parts[1::2] if slot[0] == "%"
        ):
            return latex(*(values[int(x[1]) - 1] if n % 2 else x for n, x in enumerate(parts)))
    return Unknown(f"typst{name.title()}", arguments=separated(values, ", "))


def _defined(table: Mapping[str, str | list[str]], strict: bool) -> dict[str, object]:
    def value(name: str, templates: list[str]) -> object:
        if not _PLACEHOLDER.search(templates[0]):
            return latex(templates[0])
        return Builtin(name, partial(_filled, name, templates, strict=strict))

    return {name: value(name, [x] if isinstance(x, str) else x) for name, x in table.items()}


def _equation(arguments: Arguments) -> Content:
    kind = "display" if arguments.named.get("block") is True else "inline"
    return Content((Piece(kind), *maths(_last(arguments)).pieces, Piece("end")))


def _heading(arguments: Arguments) -> Content:
    level = arguments.named.get("level", arguments.named.get("depth"))
    opening = Piece("heading", "=" * (min(level, 9) if isinstance(level, int) else 1))
    return Content((opening, *markup(_last(arguments)).pieces, Piece("end")))


def _range(arguments: Arguments) -> object:
    ends = [end for end in arguments.positional if type(end) is int and abs(end) <= MAX_RANGE]
    known = len(ends) == len(arguments.positional) in (1, 2) and not arguments.named
    return list(range(*ends)) if known else Unknown()


def _each_in(scope: str, arguments: Arguments) -> Content:
    return carried(scoped(scope, carried([x])) for x in arguments.positional)


def _builtins(functions: Mapping[str, Callable[[Arguments], object]]) -> dict[str, object]:
    return {name: Builtin(name, function) for name, function in functions.items()}


@cache
def maths_names() -> Mapping[str, object]:
    data = _data()
    functions: dict[str, Callable[[Arguments], object]] = {
        **dict.fromkeys(data["wrappers"].split(), _last),
        **{name: partial(_font, command) for name, command in data["fonts"].items()},
        "vec": lambda arguments: _table([[x] for x in arguments.positional], arguments),
        "mat": _matrix,
        "cases": _cases,
        "lr": _sized,
        "attach": attach,
        "accent": _accent,
        "op": _operator,
        "equation": _equation,
    }
    return {
        **{name: symbol(name) for name in _variants()},
        **{name: latex(characters.operator(name)) for name in data["operators"].split()},
        **_defined(data["maths"], strict=False),
        **_builtins(functions),
    }


@cache
def code_names() -> Mapping[str, object]:
    functions: dict[str, Callable[[Arguments], object]] = {
        **dict.fromkeys(_data()["wrappers"].split(), _last),
        **dict.fromkeys(["hide", "strike", "metadata", "v", "raw"], lambda arguments: None),
        **dict.fromkeys(["enum", "list"], partial(_each_in, "item")),
        **dict.fromkeys(["table", "grid"], partial(_each_in, "cell")),
        "h": lambda arguments: Content((Piece("latex", _space(_last(arguments))),)),
        "linebreak": lambda arguments: latex("\\\\\n"),
        "heading": _heading,
        "range": _range,
        "str": _last,
        "cite": lambda arguments: Content((Piece("link"),)),
        "link": lambda arguments: Content((Piece("link"), *markup(arguments).pieces)),
        "ref": lambda x: Content(tuple(replace(p, kind="reference") for p in markup(x).pieces)),
    }
    symbols = {name: symbol(name) for name in _variants()}
    return {
        **dict.fromkeys(["pause", "meanwhile"]),  # slides are read with every step shown
        "none": None,
        "true": True,
        "false": False,
        "math": Module(maths_names(), False),
        "sym": Module(symbols, False),
        **_builtins(functions),
    }


def _space(length: object) -> str:
    """A wide space parts two statements, and a narrow one two factors."""
    found = re.fullmatch(r"([\d.]+)(\w+)", length.name if isinstance(length, Unknown) else "")
    narrow = {"em": 0.9, "pt": 9, "mm": 3, "cm": 0.3}
    return r"\quad" if found and float(found[1]) > narrow.get(found[2], 0) else r"\,"


@cache
def package(name: str) -> Module:
    names = _defined(_data()["packages"].get(name, {}), strict=True)
    if name == "physica":
        names["mdet"] = Builtin("mdet", lambda x: _matrix(Arguments(x.positional, {"delim": "|"})))
    return Module(names, complete=False)
