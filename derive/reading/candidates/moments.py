"""Moments that the prose gives in words: "let U and V have variances a and b"."""

from __future__ import annotations

from collections.abc import Iterator

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.reading.notation import conventions
from derive.reading.notation.runs import ParsedFormula
from derive.reading.notation.spelling import letter_in
from derive.reading.prose import lexicon
from derive.reading.prose.sentences import Sentence
from derive.reading.symbols.drafted import DraftedPage
from derive.text.source import Span


def stated_moments(
    reading: DraftedPage, sentence: Sentence, words: str
) -> Iterator[tuple[Term, Term, Span]]:
    """Each moment that is supposed, with its value. One that is concluded may be the slip."""
    for found in () if lexicon.NORMAL_LAW.search(words) else lexicon.HAS_MOMENTS.finditer(words):
        if lexicon.CONCLUDES.search(words, 0, found.start()):
            return
        if lexicon.CONDITIONAL_MOMENT.match(words, found.end()):
            continue
        named = sentence.formulas_in(words, found.span("subjects"))
        subjects = [symbol for formula in named for symbol in _variables(reading, formula)]
        for moment in lexicon.MOMENT.finditer(words, *found.span("moments")):
            written = sentence.formulas_in(words, moment.span())
            values = [_value(reading, formula) for formula in written]
            if len(values) < 2 and not moment["each"]:
                values = (values or [build.ZERO]) * len(subjects)
            if len(values) != len(subjects):
                continue
            for symbol, value in zip(subjects, values, strict=True):
                if value and not value.has(Op.EXPECTATION, Op.COVARIANCE):
                    yield *_equation(moment[0], symbol, value), named[-1].span


def _variables(reading: DraftedPage, formula: ParsedFormula) -> list[Term]:
    """`X_1, \\dots, X_n` is one variable, `X_i`."""
    if any(run.signs for run in formula.runs):
        return []
    symbols = [
        symbol
        for symbol in reading.subjects(formula)
        if symbol.op is Op.SYMBOL and letter_in(symbol.data) in conventions.RANDOM_LETTERS
    ]
    items = [item for run in formula.runs for tree in run.trees for item in tree.items]
    if symbols and len(symbols[-1].args) == 1 and any(item.is_mark(r"\dots") for item in items):
        return [build.symbol(symbols[-1].data, build.symbol("i"))]
    return symbols


def _value(reading: DraftedPage, formula: ParsedFormula) -> Term | None:
    tree = formula.runs[0].sides[0].tree if formula.runs else None
    return reading.quietly(tree) if tree and len(tree.items) == 1 else None


def _equation(words: str, symbol: Term, value: Term) -> tuple[Term, Term]:
    if "deviation" in words:
        return build.covariance(symbol, symbol), build.power(value, build.TWO)
    if "variance" in words:
        return build.covariance(symbol, symbol), value
    return build.expectation(symbol), value
