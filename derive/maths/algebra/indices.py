"""The symbols that index a term's parts, or give their sizes."""

from __future__ import annotations

from functools import lru_cache

from derive.maths.algebra import build
from derive.maths.algebra.terms import Term


def subscripts(term: Term) -> set[Term]:
    return {index for symbol in term.symbols for index in symbol.args}


@lru_cache(maxsize=4096)
def dimensions_in(term: Term) -> frozenset[Term]:
    """The symbols that give the sizes of its vectors and matrices."""
    return build.group(*(size for symbol in term.symbols for size in symbol.shape or ())).symbols
