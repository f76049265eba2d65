"""Letters for the symbols that nobody named."""

from __future__ import annotations

from itertools import chain, count

from derive.maths.algebra.terms import BINDERS, Op, Term


def readable_names(term: Term) -> dict[str, str]:
    """An unused letter for each internal symbol."""
    parts = list(term.walk())
    parts += [size for part in parts if part.op is Op.IDENTITY for size in part.shape or ()]
    names = dict.fromkeys(part.data for part in parts if part.op is Op.SYMBOL)
    indices = {part.args[1].data for part in parts if part.op in (Op.SUM, Op.PRODUCT)}
    variables = {part.args[1].data for part in parts if part.op in BINDERS}
    chosen: dict[str, str] = {}
    for name in (name for name in names if name.startswith("#")):
        preferred = "ijklmrs" if name in indices else "tusvz" if name in variables else "ndmpqr"
        letters = chain(preferred, (preferred[0] + "'" * primes for primes in count(1)))
        chosen[name] = next(x for x in letters if x not in names and x not in chosen.values())
    return chosen
