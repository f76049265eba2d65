"""What a page leaves unsaid about a sample, where the other page says it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.deriving.comparing.working import Statement
from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term


def spelled_out(statement: Statement, parts: Sequence[Term]) -> Statement:
    """A sum with no limits runs over the one range that the `parts` have, and x̄ is the mean."""
    sums = [part for part in parts if part.op is Op.SUM and len(part.args) == 4]
    if len({part.args[2:] for part in sums}) != 1:
        return statement
    index, first, last = sums[0].args[1:]
    sample = {part.data: part for part in parts if part.op is Op.SYMBOL and len(part.args) == 1}

    def full(term: Term) -> Term:
        term = build.rebuild(term, [full(arg) for arg in term.args])
        if term.op is Op.SUM and len(term.args) == 2:
            return build.bind(Op.SUM, *term.args, first, last)
        if (member := _averaged(term, sample)) and first == build.ONE:
            body = build.symbol(member.data, index, shape=member.shape)
            return build.divide(build.bind(Op.SUM, body, index, first, last), last)
        return term

    left = statement.left if statement.named else statement.left and full(statement.left)
    return replace(statement, left=left, right=statement.right and full(statement.right))


def barred(symbol: Term) -> str | None:
    """The letter under the bar of x̄."""
    if symbol.op is Op.SYMBOL and not symbol.args and symbol.data.startswith(r"\bar{"):
        return str(symbol.data).removeprefix(r"\bar{").removesuffix("}")
    return None


def _averaged(symbol: Term, sample: dict[str, Term]) -> Term | None:
    return sample.get(barred(symbol) or "")
