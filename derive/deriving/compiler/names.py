"""What the symbols of a note are called in Python."""

from __future__ import annotations

import re

from codegen.text import identifier
from derive.maths.algebra.printing import plain
from derive.maths.algebra.terms import Op, Term

_FONTS = re.compile(r"math[a-z]+|text[a-z]*|operatorname|boldsymbol|bm|vec")
_POWERS = {2: "squared", -1: "inverse"}
_ACCENTS = ("hat", "bar", "tilde", "dot", "ddot", "widehat", "overline", "widetilde")


def spelled(term: Term) -> str:
    """`mu_1`, `w_i0`, `beta_hat`, `P_c_1`; a function by its name; `dL_dz` for a derivative."""
    match term.op:
        case Op.SYMBOL:
            indices = "".join(spelled(index) for index in term.args)
            name = f"{_letters(term.data)}_{indices}"
            return term.data if term.data.startswith("#") else identifier(name)
        case Op.POWER if term.args[1].number in _POWERS:
            return f"{spelled(term.args[0])}_{_POWERS[term.args[1].data]}"
        case Op.NUMBER:
            return str(term.data)
        case Op.CALL | Op.AT:
            return spelled(term.args[0])
        case Op.DERIVATIVE:
            return "_".join(f"d{spelled(part)}" for part in term.args)
        case Op.PROBABILITY:
            events = (spelled(event) for part in term.args for event in part.args)
            return "_".join([term.data, *events])
    return identifier(plain(term))


def typed_name(text: str) -> str:
    """The same for a symbol as a user types it, in ASCII, Unicode or LaTeX."""
    for power, word in _POWERS.items():
        text = re.sub(rf"\^\{{?{power}\}}?$", f"_{word}", text)
    stem, _, indices = text.partition("_")
    return identifier(f"{_letters(stem)}_{_letters(indices) if indices else ''}")


def is_called(term: Term, text: str) -> bool:
    """Whether the text names the term, with or without a function's arguments."""
    wanted = typed_name(text.partition("(")[0] if term.op is Op.CALL else text)
    if term.op is Op.PROBABILITY:
        wanted = re.sub(r"^(?:Prob|Pr|P|p)(?=_)", term.data, wanted)
    return wanted.replace("_", "") == identifier(spelled(term)).replace("_", "")


def _letters(latex: str) -> str:
    words = [word for word in re.findall(r"[^\\{}\s^]+", latex) if not _FONTS.fullmatch(word)]
    return "_".join(sorted(words, key=_ACCENTS.__contains__))
