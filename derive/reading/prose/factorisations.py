"""What `X = U D V^T` and `S = Q \\Lambda Q^T` say of their factors."""

from __future__ import annotations

from collections.abc import Iterator

from derive.maths.algebra.assumptions import Trait
from derive.reading.notation.arrays import MATRIX
from derive.reading.notation.runs import Run
from derive.reading.notation.spelling import spell, unscripted
from derive.reading.notation.usage import is_transpose
from derive.reading.prose import lexicon
from derive.reading.prose.descriptions import Description
from derive.text.latex.tree import Node
from derive.text.latex.vocabulary import commands

_OUTER = frozenset("UVQPEW") | commands("Phi Gamma")
_INNER = frozenset("DS") | commands("Lambda Sigma")


def factors_of(run: Run, words: str) -> Iterator[tuple[Node, Description]]:
    """The letters alone only raise a doubt; `words` that name the factorisation settle it."""
    tree = run.sides[1].tree if run.signs and run.signs[0].token.text == "=" else None
    if tree is None or len(tree.factors) != 3:
        return
    left, middle, last = tree.factors
    right, _, mark = unscripted(last)
    if mark is None or not is_transpose(mark):
        return
    first, inner, third = (
        spelled.letter if (spelled := spell(node)) else "" for node in (left, middle, right)
    )
    if inner not in _INNER or not {first, third} <= _OUTER:
        return
    if first == third and lexicon.EIGENDECOMPOSITION.search(words):
        outer = Description(MATRIX, traits={Trait.ORTHONORMAL, Trait.INVERTIBLE})
    elif first != third and lexicon.SINGULAR_VALUES.search(words):
        # Whether U Uᵀ = I too depends on whether the factorisation is thin.
        outer = Description(MATRIX, traits={Trait.ORTHONORMAL}, roles={"unread"})
    else:
        if first != third or inner not in ("S", r"\Sigma"):  # W Σ Wᵀ is a covariance
            yield from ((node, Description(roles={"unread"})) for node in (left, middle, right))
        return
    yield from ((node, outer) for node in (left, right))
    yield middle, Description(MATRIX, traits={Trait.DIAGONAL})
