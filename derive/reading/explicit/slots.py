"""The parts of a formula that a template of the glossary can ask for."""

from __future__ import annotations

import re
from collections.abc import Iterable

from derive.reading.explicit.pieces import Formula
from derive.reading.notation.spelling import spell
from derive.text.latex.tree import NodeKind

_USUAL_VARIABLES = frozenset({"x", "z", "t", "s", r"\lambda", "r", "y"})
_LETTER = r"(?:[^\W\d_]|\\[a-zA-Z]+)"
_NAME = re.compile(
    rf"(?P<name>(?P<head>{_LETTER}|\\[a-zA-Z]+\{{\\?\w+\}})"
    r"(?:_(?P<index>\{[^{}]*\}|\\[a-zA-Z]+|\w))?)"
    rf"(?:\s*(?:\\left)?\({_LETTER}(?:\\right)?\))?"
)
_DIFFERENTIATED = re.compile(
    rf"({_LETTER})'|\\d+ot\s*\{{?({_LETTER})|\\frac\{{d(?:\^\{{?\d\}}?)?\s*({_LETTER})\}}\{{d"
)
_COUNTED = re.compile(r"\\\{(?P<first>[01])(?:(?<=0),1|(?<=1),2)?,\\\w*dots,(?P<last>[^,]+)\\\}")
_ATOMS = (NodeKind.LETTER, NodeKind.NUMBER, NodeKind.SCRIPT, NodeKind.BRACKET)


def letters_of(formulas: Iterable[Formula]) -> set[str]:
    return {node.text for each in formulas for tree in each.run.trees for node in tree.walk()}


def names_of(formula: Formula) -> set[str]:
    """As they are labelled, with their accents and subscripts."""
    nodes = (node for tree in formula.run.trees for node in tree.walk())
    return {name.label for node in nodes if (name := spell(node))}


def part_of(formula: Formula, part: str | None) -> str:
    """Of `F_n(x)`, the `name` is F_n, the `head` F and the `index` n; `every` is "for all n".
    The `letters` of `a_{ij}` are "i, j".

    A formula is bracketed where it needs to be, unless it is `bare`. One that is `of_x` has the
    subject in it. Of an equation, the `gap` is its left side less its right, and the `variable`
    its unknown. `\\{1, …, n\\}` has a `first` and a `last`.
    """
    text, whole = _written(formula), formula.span.text.strip()
    match part:
        case None | "of_x":
            tree = formula.sides[0].tree
            is_atom = tree and (tree.core.kind in _ATOMS or spell(tree)) and "^" not in text
            return text if is_atom else rf"\left({text}\right)"
        case "bare":
            return text
        case "condition":
            return whole if formula.signs else rf"{text} \ne 0"
        case "equation":
            return whole if formula.signs else f"{text} = 0"
        case "right":
            return _written(formula, len(formula.sides) - 1)
        case "gap":
            return rf"{text} - \left({_written(formula, 1)}\right)" if formula.signs else text
        case "every":
            return f" for all ${part_of(formula, 'index')}$" if is_member(formula) else ""
        case "first" | "last":
            listed = _COUNTED.fullmatch("".join(text.split()))
            found = listed[part] if listed else None
        case "letters":
            index = part_of(formula, "index")
            found = (
                ", ".join(index.replace(",", ""))
                if re.fullmatch("[a-z](,?[a-z])?", index)
                else None
            )
        case "variable":
            usual = _USUAL_VARIABLES & letters_of([formula])
            found = next(iter(usual)) if len(usual) == 1 else None
        case _:
            named = _NAME.fullmatch(text)
            found = named[part] if named else None
    if not found:
        raise formula.unreadable(f"the {part} of `{text[:40]}` is not clear")
    return found[1:-1] if part == "index" and found.startswith("{") else found


def unknown_of(equation: Formula) -> str:
    """The one letter that a differential equation differentiates, if it is such an equation."""
    found = {"".join(each) for each in _DIFFERENTIATED.findall(equation.span.text)}
    return found.pop() if len(found) == 1 and equation.signs else ""


def written_for(equation: Formula, function: Formula) -> str:
    """A differential equation, with this function in place of its unknown."""
    name, unknown = part_of(function, "name"), unknown_of(equation)

    def replaced(token: re.Match[str]) -> str:
        return f" {name} " if token[0] == unknown else token[0]

    text = equation.span.text.strip()
    if name != unknown and re.search(re.escape(unknown) + "_", text):
        raise equation.unreadable("its unknown also has a subscript in it")
    return re.sub(r"\\[a-zA-Z]+|.", replaced, text).replace(" '", "'").replace(" (", "(")


def is_member(formula: Formula) -> bool:
    """Whether it has a small letter for its index, and so may stand for a whole family."""
    named = _NAME.fullmatch(_written(formula))
    return bool(named and re.fullmatch(r"\{?[a-z]\}?", named["index"] or ""))


def count_of(first: Formula, last: Formula) -> str:
    """How many members lie from one to the other. Raises `Unreadable` if they are not a family."""
    if part_of(first, "head") != part_of(last, "head") or "(" in _written(first):
        raise first.unreadable("the ends of this list are not members of one family")
    low, high = (part_of(each, "index") for each in (first, last))
    return high if low == "1" else f"{high} - ({low}) + 1"


def _written(formula: Formula, side: int = 0) -> str:
    return formula.sides[side].span.text.strip()
