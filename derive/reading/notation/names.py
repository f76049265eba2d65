"""Decide which scripts of a letter are part of its name, which are indices, and which operate."""

from __future__ import annotations

import re
from dataclasses import dataclass

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions, drafts, objects
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.levels import level_letter
from derive.reading.notation.spelling import (
    BOLD,
    Spelling,
    is_capital,
    letter_of,
    signed_terms,
    spell,
)
from derive.reading.notation.usage import Usage, is_transpose, is_transpose_mark
from derive.text.latex.tree import Node, NodeKind

# Stands in a name where an index stood among other things, as in `\bar{y}_{\circ\bullet}`.
SLOT = r"\circ "
_DOTS = (r"\bullet", r"\cdot", ".", "*", ":")


@dataclass
class Name:
    """A symbol, and the primes and superscripts that remain to be applied to it."""

    symbol: Term
    uppers: list[Node]


def read_name(drafter: Drafter, spelled: Spelling, called: bool = False) -> Name:
    name = BOLD * spelled.bold + spelled.stem
    operates = _is_operator(drafter.usage, spelled)
    indices: list[Term] = []
    written = ""
    for lower in spelled.lowers:
        part, own = _subscript(drafter, spelled.letter, lower)
        written += part
        indices += own
    if written:
        name += f"_{{{written.strip()}}}"
    labels, has_upper_index = "", False
    remaining: list[Node] = []
    for upper in spelled.uppers:
        if upper.kind is NodeKind.POSTFIX or upper.is_mark("'"):
            if remaining or called or drafter.usage.primes_transpose:
                remaining.append(upper)
            else:
                labels += r"\prime " * len(upper.core.text)
            continue
        if not remaining and _is_upper_index(drafter.usage, spelled, upper):
            labels, has_upper_index = labels + upper.core.latex + " ", True
            continue
        counter = drafter.usage.levels.get(spelled.stem)
        is_level = counter and (level_letter(upper) == counter or upper.core.text == "0")
        if not remaining and (is_level or _counts_vectors(spelled, upper)):
            labels += "()"
            indices.append(drafter.term(upper))
            continue
        items = list(upper.factors)
        while items and not remaining and (label := _label(drafter, spelled, items)):
            labels += label[0]
            indices += label[1]
        if len(items) == len(upper.factors):
            remaining.append(upper)
        elif items:
            remaining.append(upper.made(NodeKind.PRODUCT, "", *items) if items[1:] else items[0])
    if labels:
        name += "^*" if labels == "*" else f"^{{{labels.strip()}}}"
    symbol = build.symbol(name, *indices)
    if operates:
        symbol = objects.marked(symbol)
    elif has_upper_index or (labels == "*" and drafter.usage.has_conjugates):
        symbol = objects.marked(symbol, objects.NUMBER)
    return Name(symbol, remaining)


def _is_upper_index(usage: Usage, spelled: Spelling, upper: Node) -> bool:
    """The μ of `x^\\mu`, on a page that contracts it with a lower one."""
    if not usage.signs["contraction"] or (spelled.stem == "e" and not spelled.bold):
        return False
    letters = [part for part in upper.walk() if not part.children]
    indices = conventions.TENSOR_INDICES | conventions.INDEX_LETTERS
    are_indices = all(part.text in indices or part.text == "0" for part in letters if part)
    return are_indices and usage.says(conventions.SPEAKS_OF_TENSORS)


def _is_operator(usage: Usage, spelled: Spelling) -> bool:
    hatted = spelled.stem.startswith(r"\hat") and spelled.stem not in conventions.UNIT_VECTORS
    return hatted and usage.has_operators


def _label(drafter: Drafter, spelled: Spelling, items: list[Node]) -> tuple[str, list[Term]] | None:
    """Take from the front of a superscript what belongs to the name: `*`, `(i)` or a word."""
    core = items[0].core
    if spelled.stem == "e" and not (spelled.lowers or spelled.bold or core.is_mark("+", "-")):
        return None
    word = "".join(letter_of(item) or "?" for item in items)
    if word in conventions.SUPERSCRIPT_NAMES or _names_an_estimate(spelled, word):
        items.clear()
        return f"\\mathrm{{{word}}}", []
    indices: list[Term] = []
    if core.is_mark(r"\dagger") and drafter.usage.has_operators:
        return None
    if core.is_mark(r"\circ") and spelled.bold and items[1:]:
        return None
    if core.is_mark("*", "+", "-", r"\pm", r"\mp", r"\dagger", r"\ddagger", r"\perp", r"\circ"):
        label = core.text
    elif core.is_mark("'") and not drafter.usage.primes_transpose:
        label = r"\prime "
    elif (
        core.font == "upright" and core.kind is not NodeKind.NUMBER and not is_transpose_mark(core)
    ) or (core.kind is NodeKind.WORD and len(items) == 1 and not is_transpose_mark(core)):
        label = f"\\mathrm{{{core.text}}}"
    elif core.kind is NodeKind.BRACKET and core.text in "([" and _is_counter(drafter, core, items):
        label, indices = "()", [drafter.term(item) for item in core.children[0].items]
    else:
        return None
    del items[0]
    return label, indices


def _names_an_estimate(spelled: Spelling, word: str) -> bool:
    """The letters of `\\hat\\beta^{ridge}` and `\\mathbf{w}^{sc}` are no exponent."""
    has_no_powers = spelled.stem.startswith(r"\hat") or _is_a_vector(spelled)
    return has_no_powers and len(word) > 1 and word.isalpha() and not word.endswith("T")


def _counts_vectors(spelled: Spelling, upper: Node) -> bool:
    """A vector has no powers, so `\\mathbf{x}^{k+1}` is one of several."""
    return _is_a_vector(spelled) and level_letter(upper) in conventions.INDEX_LETTERS


def _is_a_vector(spelled: Spelling) -> bool:
    return spelled.bold and spelled.letter.islower() and spelled.letter != "e"


def _is_counter(drafter: Drafter, bracket: Node, items: list[Node]) -> bool:
    """Whether a raised bracket counts members, as in `x^{(i)}` and `w^{(t+1)}`."""
    if len(items) > 1 and not (is_transpose_mark(items[1]) or items[1].core.text in ("T", "2")):
        return False
    inside = bracket.children[0].core
    if inside.kind in (NodeKind.NUMBER, NodeKind.LETTER, NodeKind.LIST, NodeKind.WORD):
        return "." not in inside.text
    terms = signed_terms(inside)
    stepped = len(terms) == 2 and terms[1][1].kind is NodeKind.NUMBER
    return stepped and letter_of(terms[0][1]) in drafter.usage.indices


def _subscript(drafter: Drafter, letter: str, lower: Node) -> tuple[str, list[Term]]:
    """What a subscript adds to the name, and its indices."""
    usage, core = drafter.usage, lower.core
    if core.kind is NodeKind.NUMBER and "." not in core.text:
        single = (letter, 1) in usage.subscripts and (letter, 2) not in usage.subscripts
        single &= not (is_capital(letter) or letter in conventions.SYMMETRIC_IN_SUBSCRIPTS)
        digits = [core.text] if single or len(core.text) > 2 else core.text
        return "", [build.number(int(digit)) for digit in digits]
    listed = core.kind is NodeKind.LIST and set(core.text) == {","}
    items = core.children if listed or core.kind is NodeKind.PRODUCT else (core,)
    word = "".join(letter_of(item) or "?" for item in items)
    family = any((letter, arity) in usage.subscripts for arity in (1, 2, 3))
    written: list[str] = []
    indices: list[Term] = []
    for item in items:
        own = _indices(drafter, item, family, listed)
        written.append(SLOT * len(own) or _written(drafter, item, indices))
        indices += own
    if all(part.startswith(SLOT) and not part.replace(SLOT, "") for part in written):
        return "", indices
    if not listed and word.isalpha() and (len(word) > 2 or (len(word) == 2 and not indices)):
        if (
            letter in conventions.SYMMETRIC_IN_SUBSCRIPTS
            and set(word) <= conventions.RANDOM_LETTERS
        ):
            word = "".join(sorted(word))
        return f"\\mathrm{{{word}}}", []
    return "".join(written), indices


def _indices(drafter: Drafter, item: Node, family: bool, whole: bool) -> list[Term]:
    usage, core = drafter.usage, item.core
    if core.kind is NodeKind.NUMBER and "." not in core.text:
        return [build.number(int(digit)) for digit in ([core.text] if whole else core.text)]
    if core.kind is NodeKind.SUM and signed_terms(core)[0][0] == "":
        return [drafter.term(core)]
    if (
        core.kind is NodeKind.LETTER
        and not core.font
        and (core.text in usage.indices or (family and core.text in usage.counts))
    ):
        return [build.symbol(core.text)]
    return []


def _written(drafter: Drafter, item: Node, indices: list[Term]) -> str:
    """An item of a subscript as part of a name. Indices inside it are added to `indices`."""
    core = item.core
    if core.is_mark(*_DOTS):
        return r"\bullet "
    if spelled := spell(core):
        symbol = read_name(drafter, spelled).symbol
        indices += symbol.args
        name = symbol.data.removeprefix(BOLD) + "".join(f"^{up.latex}" for up in spelled.uppers)
        return (
            f"{name}_{SLOT}" if symbol.args else name + " " * (name[0] == "\\" and name[-1] != "}")
        )
    text = ""
    for token in core.tokens[core.first : core.last]:
        if token.text in drafter.usage.indices:
            indices.append(build.symbol(token.text))
            text += SLOT
        else:
            text += token.raw if token.note else token.text + " " * token.text.startswith("\\")
    return text


def special_symbol(drafter: Drafter, spelled: Spelling) -> Term | None:
    """π, e or an identity matrix, if that is what the letter is on this page."""
    usage, stem = drafter.usage, spelled.stem
    if (
        stem in ("I", r"\mathbb{I}", r"\mathrm{Id}")
        and usage.has_matrices
        and (spelled.label not in usage.assigned or _stays_the_identity(usage, spelled))
    ):
        return drafts.sized(Op.IDENTITY, drafter.occurrence(spelled.core), *_size(drafter, spelled))
    if unit := _unit_vector(usage, spelled):
        return unit
    if spelled.lowers or spelled.bold:
        return None
    if stem == r"\pi" and stem not in usage.assigned:
        return build.PI
    if stem == "e":
        marks = [up for up in spelled.uppers if up.kind is NodeKind.POSTFIX or is_transpose(up)]
        marks += [up for up in spelled.uppers if up.is_mark("+", "-")]
        exponent = (
            spelled.uppers and not marks and spelled.uppers[0].core.kind is not NodeKind.NUMBER
        )
        return build.E if exponent or not (marks or stem in usage.assigned) else None
    return build.IMAGINARY if stem == spelled.letter and is_imaginary(usage, spelled.core) else None


def _stays_the_identity(usage: Usage, spelled: Spelling) -> bool:
    """`I = A A^{-1}` gives the letter no other meaning."""
    return usage.says("identity matrix") or (spelled.bold and not usage.says("inertia|fisher"))


def is_imaginary(usage: Usage, letter: Node) -> bool:
    name = letter.text
    if letter.kind is not NodeKind.LETTER or name not in ("i", "j") or letter.font == "bold":
        return False
    if name in usage.indices or name in usage.assigned - usage.roots_of_minus_one:
        in_a_number = usage.says(conventions.SPEAKS_OF_COMPLEX_NUMBERS) and _is_a_unit_here(letter)
        return name == "i" and (letter.font == "upright" or in_a_number)
    said = usage.says(conventions.SPEAKS_OF_COMPLEX_NUMBERS) or bool(usage.complex)
    return said or {"sin", "cos"} <= usage.words or (name == "i" and bool(letter.font))


def _is_a_unit_here(letter: Node) -> bool:
    """The i of `3 - 2i`, `e^{ix}` or `i \\sin x`, in a side that counts nothing with it."""
    text = "".join(token.text for token in letter.tokens).replace(r"\sin", "S")
    text = text.replace(r"\pm", "+")
    text = re.sub(r"\\(?!sum|prod)[a-zA-Z]+", "~", text)
    counts = re.search(r"_(i|\{[^}]*i)|\\sum|\\prod|\^i", text)
    return (
        not counts and re.search(r"\d[+-]\d*i|[+-]([a-z]i|i[a-z])|e\^\{[^}]*i|iS", text) is not None
    )


def _unit_vector(usage: Usage, spelled: Spelling) -> Term | None:
    axis = conventions.UNIT_VECTORS.get(spelled.stem)
    if axis is None or spelled.lowers:
        return None
    used = {conventions.UNIT_VECTORS.get(label.removeprefix(BOLD)) for label in usage.values}
    turns = any(
        label.removeprefix(BOLD) in conventions.UNIT_VECTORS for label in usage.differentiated
    )
    if turns or len(used - {None}) < 2:
        return None
    return drafts.grid([[build.number(int(row == axis))] for row in range(3)])


def _size(drafter: Drafter, spelled: Spelling) -> list[Term]:
    return sizes_in(drafter, spelled.lowers[0])[:1] if spelled.lowers else []


def sizes_in(drafter: Drafter, node: Node) -> list[Term]:
    """The sizes written as `n`, `n \\times p` or `n,p`."""
    factors = node.factors
    for position, factor in enumerate(factors):
        if factor.is_mark(r"\times") and 0 < position < len(factors) - 1:
            parts = factors[:position], factors[position + 1 :]
            return [drafter.product(part) for part in parts]
    return [drafter.term(item) for item in node.items[:2]]
