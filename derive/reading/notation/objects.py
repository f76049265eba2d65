"""Drafts of what we do not model: operators, kets, contour integrals and undefined macros.

Each is an unknown with a mark in its name. A step that holds whatever they stand for is
confirmed, and no step that has one is refuted.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.text.latex.tree import Node, NodeKind

# What is ordered commutes with nothing, and an unknown number with everything.
ORDERED, NUMBER = r"\mathop{", r"\mathord{"
ADJOINT = build.symbol(ORDERED + r"\dagger}")
COMMUTATOR = build.symbol(ORDERED + "commutator}")
_PLAIN_LETTER = re.compile(r"(?<![\\A-Za-z])[A-Za-z](?![A-Za-z])")


def unknown(nodes: Sequence[Node], mark: str = ORDERED) -> Term:
    """It is named by how it is written, and may depend on any of its letters."""
    written = " ".join(node.text if node.kind is NodeKind.OBJECT else node.latex for node in nodes)
    letters = set()
    for part in (part for node in nodes for part in node.walk()):
        if part.kind is NodeKind.OBJECT:
            letters.update(_PLAIN_LETTER.findall(part.text))
        elif part.kind is NodeKind.LETTER and not part.font and part.text != "d":
            letters.add(part.text)
    name = build.symbol(mark + re.sub(r"(?<![A-Za-z]) | (?![A-Za-z])", "", written) + "}")
    return build.call(name, *map(build.symbol, sorted(letters))) if letters else name


def applied(name: str, *arguments: Term, mark: str = NUMBER) -> Term:
    return build.call(build.symbol(f"{mark}{name}}}"), *arguments)


def marked(symbol: Term, mark: str = ORDERED) -> Term:
    return build.symbol(f"{mark}{symbol.data}}}", *symbol.args)


def is_ordered(term: Term) -> bool:
    return any(ORDERED in symbol.data for symbol in term.symbols)


def unmodelled_in(term: Term) -> str | None:
    """The name of the first such unknown in the term."""
    names = (part.data for part in term.walk() if part.op is Op.SYMBOL)
    return next((name for name in names if ORDERED in name or NUMBER in name), None)


def particular(term: Term) -> Term:
    """Each unknown function takes the letters that it is applied to into its name.

    Otherwise `∇·B = 0` would define the divergence of every field, as `f(x) = 0` defines f.
    """
    if term.op is Op.SYMBOL or not unmodelled_in(term):
        return term
    args = [particular(arg) for arg in term.args]
    if term.op is Op.CALL and unmodelled_in(head := args[0]):
        letters = build.group(*(arg for arg in args[1:] if arg.op is Op.SYMBOL))
        name = rf"{head.data}\vphantom{{{letters.key}}}"
        args[0] = build.symbol(name, *head.args, shape=head.shape)
    return Term(term.op, tuple(args), term.data, term.shape)
