"""Check the letter that a display defines against what the words before it call that."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judging.lint.findings import Finding, quoted
from derive.judging.lint.sheet import Sheet
from derive.reading.prose import lexicon
from derive.reading.prose.contexts import spoken
from derive.reading.prose.sentences import DISPLAY
from derive.text.latex.tree import NodeKind


def miscalled(sheet: Sheet) -> Iterator[Finding]:
    """`f_X(x) = …` after "the distribution function of X is", where F is the usual letter."""
    for formula, (row, *_) in sheet.displays.items():
        first = next((each for each in row.sentence.formulas if each.display), None)
        if formula is not first or row.signs[:1] != ["="] or not row.is_whole:
            continue
        words = spoken(row.sentence.text.partition(DISPLAY)[0])
        named = {
            k: said for k, name in lexicon.USUAL_LETTERS.items() if (said := name.search(words))
        }
        head, *rest = row.sides[0].form.factors
        is_call = head.kind is NodeKind.SCRIPT and len(rest) == 1 and head.argument is not None
        usual = head.base.text.swapcase()
        if (
            is_call
            and set(named) == {usual}
            and lexicon.GOES_ON_TO_GIVE.fullmatch(words, named[usual].end())
        ):
            message = (
                f"the prose calls {quoted(head)} a {named[usual][0]}, usually written `{usual}`"
            )
            yield Finding("miscalled", row.sides[0], head.base, message, usual)
