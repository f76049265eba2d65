"""How a claim uses its letters. What its hypotheses declare overrules what its formulas suggest."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.maths.algebra.terms import Op, Term
from derive.reading.explicit.pieces import Formula
from derive.reading.explicit.sentences import Clause, Sentence
from derive.reading.notation import conventions
from derive.reading.notation.spelling import Spelling, bracket_of, letter_of, spell, unscripted
from derive.reading.notation.survey import survey
from derive.reading.notation.usage import Usage
from derive.text.latex.tree import Node, NodeKind

Call = tuple[Spelling, Node]

_ARRAYS = frozenset({"vector", "row", "matrix", "square", "identity", "orthogonal", "orthonormal"})
_OF_FUNCTIONS_TOO = frozenset(
    {"real", "POSITIVE", "NEGATIVE", "NONNEGATIVE", "NONZERO", "even", "odd"}
)
_FUNCTIONS = frozenset({"function", "mentioned", "CONTINUOUS", "INCREASING", "DECREASING"})
# The words by which the drafter knows these meanings.
_SPOKEN = {
    "imaginary": "imaginary",
    "kronecker": "kronecker",
    "sigmoid": "sigmoid",
    "identity": "identity matrix",
    "standard": "cumulative",
}


def formulas_in(clause: Clause) -> Iterator[Formula]:
    named = clause.description.formulas.values() if clause.description else ()
    rest = (
        clause.relation,
        clause.until,
        clause.divides,
        clause.relation and clause.relation.modulus,
    )
    yield from (*clause.subjects, *clause.alternatives, *(f for each in named for f in each))
    yield from filter(None, rest)


def _named(formula: Formula, side: int = 0) -> Spelling | None:
    tree = formula.sides[side].tree
    return spell(tree.factors[0]) if tree and len(tree.factors) <= 2 else None


def usage_of(goal: Sequence[Sentence], given: Sequence[Sentence], known: Sequence[Term]) -> Usage:
    stated = [clause for each in given for clause in each.clauses]
    for formula, condition in (case for each in given for case in each.cases):
        stated += [Clause([], relation=formula), *condition]
    ranges = [clause for each in (*goal, *given) for clause in each.ranges]
    clauses = [*(clause for each in goal for clause in each.clauses), *stated, *ranges]
    formulas = list(dict.fromkeys(f for clause in clauses for f in formulas_in(clause)))
    roles = {role for c in clauses if c.description for role in c.description.roles}
    nodes = [node for f in formulas for tree in f.run.trees for node in tree.walk()]
    calls = list(_calls(nodes))
    has_arrays = roles & _ARRAYS or any(each.shape for each in known) or any(map(_is_space, nodes))
    has_arrays = has_arrays or any(map(_names_a_triple, stated))
    spoken = [words for role, words in _SPOKEN.items() if role in roles]
    spoken += ["matrix vector"] * bool(has_arrays) + ["natural log; gamma; expected variance"]
    spoken += ["cross product"] * bool(has_arrays)
    is_plane = not has_arrays and _is_in_the_plane(formulas)
    spoken += ["laplacian"] * is_plane
    sets = {
        f for c in clauses if c.relation and c.relation.signs[0] == r"\in" for f in [c.relation]
    }
    usage = survey((f.run for f in formulas if f.signs or f not in sets), "; ".join(spoken))
    usage.levels.clear()
    usage.values |= {"z"} & {
        node.text for node in nodes if is_plane and node.kind is NodeKind.LETTER
    }
    _note_constant_functions(usage, stated, nodes, calls)
    whole = _note_declarations(usage, [*stated, *ranges])
    for clause in ranges:
        heads = [*clause.subjects, *filter(None, [clause.relation])]
        whole |= {letter_of(side.tree) for f in heads for side in f.sides if side.tree}
    _note_indices(
        usage,
        nodes,
        calls,
        whole | {index.data for s in known for index in s.args if index.op is Op.SYMBOL},
    )
    usage.values |= (usage.indices | usage.counts | usage.not_functions) & {"t", "T"}
    for clause in stated:
        _note_definition(usage, clause)
    declared = usage.not_functions | usage.assigned | usage.indices
    exponents = [
        n.children[2]
        for n in nodes
        if n.kind is NodeKind.SCRIPT and letter_of(n.children[0]) == "e"
    ]
    exponents += [
        b
        for n in nodes
        for a, b in zip(n.children, n.children[1:], strict=False)
        if a.text == "exp"
    ]
    if "i" not in declared and any(letter_of(part) == "i" for e in exponents for part in e.walk()):
        usage.prose += "; imaginary"
        usage = _afresh(usage)
    _note_ordinary(usage, stated, nodes, calls)
    usage.assigned -= _imaginary_letters(stated)
    for clause in stated:
        _note_complex(usage, clause)
    if usage.says("imaginary") and "j" not in _imaginary_letters(stated):
        usage.assigned.add("j")
    elif usage.says("imaginary"):
        usage.assigned.add("i")
    return usage


def _note_ordinary(
    usage: Usage, stated: Sequence[Clause], nodes: Sequence[Node], calls: Sequence[Call]
) -> None:
    """ψ is the digamma function only beside Γ, and the p(t) of an ODE is no probability."""
    texts = {node.text for node in nodes}
    roles = {role for each in stated if each.description for role in each.description.roles}
    if r"\Gamma" not in texts and "standard" not in roles:
        usage.ordinary |= dict.fromkeys(conventions.ONLY_BESIDE_GAMMA, True)
    has_chance = roles & {"RANDOM", "EVENT"} or texts & conventions.SIGNS_OF_CHANCE
    called = [(head, x) for head, x in calls if head.letter in conventions.COEFFICIENT_FUNCTIONS]
    in_an_ode = (
        "'" in texts and {letter_of(x) for _, x in called} <= conventions.VARIABLES_OF_AN_ODE
    )
    if in_an_ode and not has_chance:
        usage.ordinary |= {head.label: True for head, _ in called}


def _calls(nodes: Sequence[Node]) -> Iterator[Call]:
    """Each name that a round bracket follows, with what is in the bracket."""
    for node in nodes:
        for head, after in pairwise(node.children) if node.kind is NodeKind.PRODUCT else ():
            if (bracket := bracket_of(after, ("(",))) and (name := spell(head)):
                yield name, bracket.children[0]


def _is_in_the_plane(formulas: Sequence[Formula]) -> bool:
    """Whether it has a ∇² that can only be the Laplacian in x, y and perhaps z."""
    text = "".join(" ".join(each.span.text for each in formulas).split())
    has_axes = "(x,y" in text or bool(re.search(r"x\^\{?2\}?[-+]y\^\{?2", text))
    return has_axes and r"\nabla^" in text and not re.search(r"\\begin|det|tr|succ", text)


def _afresh(usage: Usage) -> Usage:
    """Without its memory of what the prose said."""
    return Usage(**{name: value for name, value in vars(usage).items() if not name.startswith("_")})


def _imaginary_letters(clauses: Sequence[Clause]) -> set[str]:
    said = (c for c in clauses if c.description and "imaginary" in c.description)
    return {name.letter for c in said for each in c.subjects if (name := _named(each))}


def _names_a_triple(clause: Clause) -> bool:
    """`u = (1, 2, 3)`, so that a × of it is a cross product."""
    stated = clause.relation
    right = stated.run.trees[-1].core if stated and stated.signs == ["="] else None
    return bool(right and right.kind is NodeKind.BRACKET and len(right.children[0].items) == 3)


def _is_space(node: Node) -> bool:
    base, _, upper = unscripted(node)
    return base.font == "mathbb" and base.text in "RC" and bool(upper and not upper.is_mark("+"))


def _note_constant_functions(
    usage: Usage, stated: Sequence[Clause], nodes: Sequence[Node], calls: Sequence[Call]
) -> None:
    """What is constant, and only ever stands as in `f(1)` or `f'(x)`, is a function."""
    for clause in stated:
        said = clause.description
        if not said or "constant" not in said:
            continue
        for name in filter(None, map(_named, clause.subjects)):
            if "unvarying" not in said and name.letter not in conventions.FUNCTION_LETTERS:
                continue
            places = [x.core.kind for head, x in calls if head.label == name.label]
            uses = sum(node.kind is NodeKind.LETTER and node.text == name.letter for node in nodes)
            declared = sum(
                letter_of(each.run.trees[0]) == name.letter for c in stated for each in c.subjects
            )
            is_plain = {NodeKind.NUMBER, NodeKind.LETTER, NodeKind.LIST} & {*places}
            if is_plain and len(places) + declared >= uses:
                usage.ordinary[name.label] = True
                usage.values.discard(name.label)
                usage.signs["primed factor"] = 0


def _note_declarations(usage: Usage, clauses: Sequence[Clause]) -> set[str]:
    """Gives the letters that are declared to be integers."""
    whole: set[str] = set()
    for clause in clauses:
        said, stated = clause.description, clause.relation
        roles = said.roles if said else set()
        subjects = [(each, 0) for each in clause.subjects]
        if stated:
            ordered = not {"=", ":=", r"\equiv"} & {*stated.signs}
            subjects += [(stated, at) for at in range(len(stated.sides) if ordered else 0)]
            sets = [unscripted(side.tree)[0] for side in stated.sides[1:] if side.tree]
            if stated.signs[0] == r"\in":
                roles = {"Z": {"INTEGER"}, "N": {"INTEGER"}, "C": {"COMPLEX"}}.get(
                    sets[0].text, set()
                )
            elif stated.signs[0] == r"\to" and clause.subjects:
                roles, subjects = {"function"}, subjects[:-2]
        for formula, side in subjects:
            tree, name = formula.sides[side].tree, _named(formula, side)
            if name and ("basis" in roles or (clause.listed and clause.subjects)):
                whole |= {letter_of(lower) for lower in name.lowers} - {""}
            if (
                name is None
                or tree is None
                or roles & {"imaginary", "kronecker", "standard", "identity"}
                or ("mentioned" in roles and len(tree.factors) == 1)
            ):
                continue
            if said and name.lowers and ("sequence" in said or "spectrum" in said):
                whole |= {letter_of(lower) for lower in name.lowers} - {""}
            elif roles & _FUNCTIONS and "RANDOM" not in roles:
                usage.functions.add(name.label)
                usage.values.discard(name.label)
                usage.ordinary[name.label] = True
                usage.signs["primed factor"] = 0
            elif len(tree.factors) == 1 and not name.uppers:
                is_value = roles - _OF_FUNCTIONS_TOO if name.letter in "fgh" else roles
                if name.label not in usage.defined and (
                    (said and is_value) or name.label not in usage.functions
                ):
                    usage.not_functions.add(name.label)
                if name.stem in (r"\pi", "e", "I", "i", "j") and (
                    said or _is_ranged(formula, side)
                ):
                    usage.assigned.add(name.label)
                whole |= {name.letter} if roles & {"INTEGER", "odd", "even"} else set()
            usage.complex |= {name.letter} if "COMPLEX" in roles else set()
    for clause in clauses:
        densities = clause.description.formulas.get("density", ()) if clause.description else ()
        usage.ordinary |= {name.label: True for each in densities if (name := _named(each))}
        inverses = clause.description.formulas.get("inverse", ()) if clause.description else ()
        pair = {name.label for each in (*clause.subjects, *inverses) if (name := _named(each))}
        if inverses and pair & {*usage.functions, *usage.defined}:
            usage.ordinary |= dict.fromkeys(pair, True)
            usage.signs["primed factor"] = 0
    usage.functions |= {label for label, ordinary in usage.ordinary.items() if ordinary}
    usage.not_functions -= {label for label, ordinary in usage.ordinary.items() if ordinary}
    usage.not_functions -= (
        {"E", "P"} if usage.arguments.keys() & {"E", "P"} - usage.values else set()
    )
    return whole


def _is_ranged(formula: Formula, side: int) -> bool:
    """The π of `0 < π < 1` is a variable, and that of `0 < θ < π` is not."""
    others = [each.tree for at, each in enumerate(formula.sides) if at != side and each.tree]
    is_bounded = not any(part.kind is NodeKind.LETTER for tree in others for part in tree.walk())
    return is_bounded or (side == 0 and formula.signs[0] in (r"\in", r"\sim"))


def _note_definition(usage: Usage, clause: Clause) -> None:
    """`P(u, v) = u + v` makes P a function."""
    formula = clause.relation
    if formula is None or formula.signs[0] not in ("=", ":=") or not (name := _named(formula)):
        return
    left, right = formula.run.trees[:2]
    if name.label in usage.defined and len(left.factors) == 2:
        inside = left.factors[1].core.children[0]
        plain = set(inside.core.text) <= {","} or inside.core.kind is not NodeKind.LIST
        chances = {name for name in ("p", "P", "Pr") if not usage.ordinary.get(name)}
        if plain and not any(part.text in chances for part in right.walk()):
            usage.ordinary[name.label] = True
            usage.functions.add(name.label)


def _note_complex(usage: Usage, clause: Clause) -> None:
    """`z = x + iy` makes z complex, so that its bar is a conjugate."""
    formula = clause.relation
    if formula and formula.signs[0] in ("=", ":=") and (name := _named(formula)):
        units = {"i", "j"} - usage.indices if usage.says("imaginary") else set()
        if any(letter_of(part) in units | usage.complex for part in formula.run.trees[1].walk()):
            usage.complex.add(name.letter)


def _note_indices(
    usage: Usage, nodes: Sequence[Node], calls: Sequence[Call], whole: set[str]
) -> None:
    """A letter in a subscript is an index if it counts anything, or stands where an index does."""
    scripts = [
        (name.letter, lower, {letter_of(part) for part in lower.walk()} - {""})
        for node in nodes
        if node.kind is NodeKind.SCRIPT
        and (name := spell(node))
        and name.core.kind is NodeKind.LETTER
        if name.stem not in conventions.MOMENTS and name.stem != "I"
        for lower in name.lowers
        if not _is_partial(name, lower, calls)
    ]
    bound = {
        letter_of(next(part for part in node.children[1].walk() if part.kind is NodeKind.LETTER))
        for node in nodes
        if node.kind is NodeKind.SCRIPT and node.children[0].is_mark(r"\sum", r"\prod")
        if any(part.kind is NodeKind.LETTER for part in node.children[1].walk())
    }
    counting = whole | bound | usage.counts
    for _, lower, letters in scripts:
        usage.indices |= letters if lower.core.kind is NodeKind.SUM else letters & counting
    families = {letter for letter, _, letters in scripts if letters & usage.indices}
    for letter, lower, letters in scripts:
        if letter in families and letter_of(lower):
            usage.indices |= letters
    counted = [(letter, lower) for letter, lower, letters in scripts if letters & usage.indices]
    for letter in {letter for letter, _ in counted}:
        lowers = [lower for own, lower in counted if own == letter]
        usage.subscripts |= {(letter, max(len(each.factors), len(each.items))) for each in lowers}
        if (letter, 1) in usage.subscripts and all(map(_may_be_one_index, lowers)):
            usage.subscripts.discard((letter, 2))


def _is_partial(name: Spelling, lower: Node, calls: Sequence[Call]) -> bool:
    """The `u_{xt}` of a function that is also written `u(x, t)`."""
    below = {letter_of(each) for each in lower.factors}
    return "" not in below and any(
        head.letter == name.letter and not head.lowers and below <= {*map(letter_of, inside.items)}
        for head, inside in calls
    )


def _may_be_one_index(lower: Node) -> bool:
    first, *rest = lower.factors
    return len(lower.items) == 1 and (not rest or (first.text.isdigit() and first.text != "1"))
