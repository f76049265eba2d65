"""What the words before a formula call it and its letters."""

from __future__ import annotations

import re
from functools import cached_property

from derive.algebra.terms import Term
from derive.claims import Chain

# How many characters before a formula may speak of it, and of its letters.
_NEAR, _FAR = 300, 4000
_GAUSSIAN = re.compile(
    r"gaussian|\bnormal(ly)?\b|covariance|\b[LQG]DA\b|(linear|quadratic) discriminant"
    r"|mathcal\s*\{?N",
    re.IGNORECASE,
)
_PHRASES = {
    "density": r"densit(y|ies)|\bp\.?d\.?f\b|likelihood|(normal|gaussian) distribution",
    "log-density": r"log[- ](density|likelihood|pdf)|log(arithm)? of the (density|pdf)",
    "discriminant": r"discriminant|\bscores?\b|log[- ]posterior|decision function",
    "a mean": r"\\mu\b|\bmean\s+(\$|\\\(|<latex>|<math>)\s*[^0\s]",
    "standard": r"standard (normal|gaussian)",
    "something else": r"weighted|joint|mixture|scaled|un-?normali[sz]ed|proportional|kernel"
    r"|truncat|half-|folded|log-?normal|complex|skew|rectified|tempered|regulari[sz]|penal"
    r"|negative log|\bloss|\bcosts?\b|\bwrong|incorrect|mistake|\bspot\b|modified|bits\b",
}
_ROLES = {
    "mean": r"means?(?: vectors?)?",
    "deviation": r"standard deviations?",
    "variance": r"(?<!co)variances?",
    "covariance": r"covariances?(?: matri(?:x|ces))?",
    "precision": r"(?:precision|inverse covariance)(?: matri(?:x|ces))?",
}
_OPEN = r"(?:\$|\\\(|<latex>|<math>|:math:`)[\s{]*(?:\\(?:mathbf|boldsymbol|bm|vec)[\s{]*)?"
_CLOSE = r"[\s}]*(?:_(?:\{[^{}]*\}|\w))?\s*(?:[>=][^$<\\`]*)?(?:\$|\\\)|</latex>|</math>|`)"


class Wording:
    def __init__(self, chain: Chain) -> None:
        self._chain = chain

    @cached_property
    def _before(self) -> str:
        span = self._chain.links[0].span
        return span.source.text[max(0, span.start - _FAR) : span.end]

    @cached_property
    def _near(self) -> str:
        span = self._chain.links[0].span
        return span.source.text[max(0, span.start - _NEAR) : span.start] + self._chain.lead_in

    @property
    def is_about_gaussians(self) -> bool:
        return _GAUSSIAN.search(self._before) is not None

    def says(self, phrase: str) -> bool:
        return re.search(_PHRASES[phrase], self._near, re.IGNORECASE) is not None

    def squares(self, symbol: Term) -> bool:
        """Whether the note has written the square of this letter, as it would of a deviation."""
        letter = rf"(?<![A-Za-z\\]){re.escape(symbol.data)}"
        return re.search(letter + r"(_\w|_\{[^{}]*\})?\^\{?2", self._before) is not None

    def calls(self, symbol: Term, role: str, *, nearby: bool = False) -> bool:
        """Whether the note says "variance $v$" or "$v$ is the variance", here or just after."""
        span = self._chain.links[0].span
        text = (self._near if nearby else self._before) + span.source.text[span.end :][:_NEAR]
        maths, noun = _OPEN + re.escape(symbol.data) + _CLOSE, f"(?i:{_ROLES[role]})"
        pattern = (
            rf"{noun}\s+(?:is\s+)?{maths}|{maths}\s+(?:is|be|denotes?)\s+(?:\w+\s+){{1,2}}{noun}"
        )
        return re.search(pattern, text) is not None
