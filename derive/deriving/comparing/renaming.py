"""The ways in which a note's letters may stand for a key's."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from derive.deriving.comparing.working import Family, Statement, Working, family, free_symbols
from derive.maths.algebra import build
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import BINDERS, Op, Term

MOST_RENAMINGS = 24
_FONT = re.compile(r"\\(?:boldsymbol|mathbf|mathcal|mathrm|vec)\b|[{}]")
_ESTIMATE = re.compile(
    r"\\(?:wide)?hat|\^(?:\*|\\star|\\ast)|_(?i:mle?|map|ols|ls|ridge|opt|est)$", re.ASCII
)
_ALIKE = {r"\ell": "l", r"\alpha": "a", r"\beta": "b", r"\mu": "m", r"\sigma": "s", r"\Sigma": "s"}
_SAME_LETTER, _LIKE_LETTER, _SQUARE = 4.0, 2.0, -0.5


def stem(name: str) -> str:
    """Without its font, or the marks of an estimate: λ for λ̂, λ* and λ_MLE."""
    return _ESTIMATE.sub("", _FONT.sub("", name)).replace(r"\var", "\\").strip()


def _rank(symbol: Term) -> int:
    return sum(size != build.ONE for size in symbol.shape or ())


@dataclass(frozen=True, eq=False)
class Renaming:
    """`targets` gives an example of the key's symbol for each family of the note's.

    A target that is a square is for a variance that the note gives a letter of its own.
    `likeness` says how well the letters and their roles correspond.
    """

    targets: Mapping[Family, Term] = field(default_factory=dict)
    sizes: Mapping[Term, Term] = field(default_factory=dict)
    likeness: float = 0

    def adding(self, own: Term, target: Term, likeness: float) -> Renaming:
        sizes = dict(zip(own.shape or (), target.shape or (), strict=False))
        sizes.pop(build.ONE, None)
        targets = {**self.targets, family(own): target}
        return Renaming(targets, {**sizes, **self.sizes}, self.likeness + likeness)

    def takes(self, target: Term) -> bool:
        return any(family(_base(each)) == family(target) for each in self.targets.values())

    def name(self, symbol: Term) -> str:
        """The key's letter for one of the note's, or for the one of which it is an estimate."""
        renamed = (t for (name, _), t in self.targets.items() if stem(name) == stem(symbol.data))
        return stem(_base(next(renamed, symbol)).data)

    def statement(self, statement: Statement) -> Statement:
        left, right = (side and self.term(side) for side in (statement.left, statement.right))
        return replace(statement, left=left, right=right)

    def term(self, term: Term, bound: Mapping[Term, Term] | None = None) -> Term:
        bound = bound or {}
        if term in bound:
            return bound[term]
        inner = bound
        if term.op in BINDERS:
            variable = term.args[1]
            fresh = build.symbol(f"{variable.data}'", shape=self._shape(variable))
            inner = {**bound, variable: fresh if self.takes(variable) else self._sized(variable)}
        args = [self.term(arg, inner if at < 2 else bound) for at, arg in enumerate(term.args)]
        if term.op is Op.SYMBOL and (target := self.targets.get(family(term))):
            symbol = build.symbol(_base(target).data, *args, shape=target.shape)
            return build.power(symbol, target.args[1]) if target.op is Op.POWER else symbol
        if term.op is Op.DERIVATIVE and args[1].op is Op.POWER:
            args[1] = term.args[1]
        if term.op is Op.ADD and term.has(Op.IDENTITY):
            args = _with_identities_fitted(args)
        return build.rebuild(self._sized(term), args)

    def _shape(self, term: Term) -> tuple[Term, Term] | None:
        rows, columns = (self.sizes.get(size, size) for size in build.dimensions(term))
        return build.shaped(rows, columns)

    def _sized(self, term: Term) -> Term:
        return Term(term.op, term.args, term.data, self._shape(term)) if term.shape else term

    def changes(self, term: Term) -> list[str]:
        """Such as "θ is the key's λ", for each renamed letter of the term."""
        symbols = {family(symbol): symbol for symbol in free_symbols(term)}.values()
        pairs = ((plain(each), self.targets.get(family(each))) for each in symbols)
        return [
            f"{own} is the key's {plain(target)}"
            for (own, target), symbol in zip(pairs, symbols, strict=True)
            if target and target.data != symbol.data and own != plain(target)
        ]


def _with_identities_fitted(terms: list[Term]) -> list[Term]:
    """The I of `XXᵀ + λI` takes its size from the other terms, which may have a new one."""
    shape = next((each.shape for each in terms if not each.has(Op.IDENTITY)), None)
    return [
        build.substitute(each, {build.identity(each.shape[0]): build.identity(shape[0])})
        if shape and each.shape
        else each
        for each in terms
    ]


def _base(target: Term) -> Term:
    return target.args[0] if target.op is Op.POWER else target


def _roles(working: Working) -> dict[Family, set[object]]:
    """The telling places in which each symbol stands, such as the upper limit of a sum."""
    found: dict[Family, set[object]] = defaultdict(set)
    for variable in working.variables:
        found[family(variable)].add("variable")
    estimated = {stem(s.name.data) for s in working.statements if s.name and s.name.op is Op.SYMBOL}
    for own in working.inputs:
        found[own].update(["estimated"] * (stem(own[0]) in estimated))
    laws = (law for each in working.statements[-1:] for law in each.assumptions.laws.values())
    for part in (*working.parts, *laws):
        for place, arg in enumerate(part.args):
            is_limit = part.op in BINDERS and place > 1
            if arg.op is Op.SYMBOL and (is_limit or part.op in (Op.SYMBOL, Op.DISTRIBUTION)):
                found[family(arg)].add((part.op, place))
    return found


def _likeness(own: Term, other: Term) -> float:
    first, second = stem(own.data), stem(other.data)
    if first == second:
        return _SAME_LETTER
    return _LIKE_LETTER * (_ALIKE.get(first, first).lower() == _ALIKE.get(second, second).lower())


def same_letters(key: Working, note: Working) -> Renaming:
    """Each letter that the two share is read as the key has it, with its sizes."""
    theirs = {family(part): part for part in key.parts if part.op is Op.SYMBOL} | key.inputs
    renaming = Renaming()
    for own in note.parts:
        other = theirs.get(family(own)) if own.op is Op.SYMBOL else None
        if other and _rank(own) == _rank(other):
            renaming = renaming.adding(own, other, 0)
    return renaming


def renamings(key: Working, note: Working) -> list[Renaming]:
    """The likeliest first. A letter that both use keeps its meaning, so no two are ever swapped."""
    start = same_letters(key, note)
    defined = {family(s.name) for s in key.statements if s.name and s.name.op is Op.SYMBOL}
    meant = set(key.inputs) | (defined - set(map(family, note.variables)))
    shared = meant & set(note.inputs) & set(start.targets)
    start = replace(start, targets={own: start.targets[own] for own in shared})
    spare = [symbol for own, symbol in key.inputs.items() if own not in shared]
    squares = [p for p in key.parts if p.op is Op.POWER and p.args[1].number == 2]
    squared = {family(p.args[0]): p for p in squares if p.args[0].op is Op.SYMBOL}
    ours, theirs = _roles(note), _roles(key)
    found = [start]
    for own, symbol in note.inputs.items():
        if own in shared:
            continue
        options = []
        for other in spare:
            if (len(other.args), _rank(other)) == (own[1], _rank(symbol)):
                roles = ours[own], theirs[family(other)]
                fit = _likeness(symbol, other) + len(roles[0] & roles[1])
                if _is_index(roles[0]) != _is_index(roles[1]):
                    continue
                options.append((other, 1 + fit))
                if family(other) in squared and not other.shape and not _likeness(symbol, other):
                    options.append((squared[family(other)], 1 + fit + _SQUARE))
        found += [
            each.adding(symbol, target, likeness)
            for each in found
            for target, likeness in options
            if not each.takes(_base(target))
        ]
        found = sorted(found, key=lambda each: -each.likeness)[: 8 * MOST_RENAMINGS]
    return found[:MOST_RENAMINGS]


def _is_index(roles: set[object]) -> bool:
    return (Op.SYMBOL, 0) in roles and "variable" not in roles
