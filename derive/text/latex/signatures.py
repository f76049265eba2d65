"""How a macro takes its arguments, in the letters of xparse."""

from __future__ import annotations

from dataclasses import dataclass

from derive.text.latex.tokens import Token

_CLOSERS = {"o": ("[", "]"), "g": ("{", "}")}


class Stack:
    """Tokens still to be read, the next one last."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens[::-1]
        self.end = 0

    def next_is(self, text: str) -> bool:
        return bool(self.tokens) and self.tokens[-1].text == text

    def pop(self) -> Token:
        token = self.tokens.pop()
        self.end = max(self.end, token.end)
        return token

    def argument(self) -> list[Token]:
        if self.next_is("{"):
            return self.between("{", "}") or []
        return [self.pop()] if self.tokens else []

    def optional(self) -> list[Token] | None:
        return self.between("[", "]")

    def between(self, opener: str, closer: str) -> list[Token] | None:
        if not self.next_is(opener):
            return None
        self.pop()
        return self.until(closer, nests=opener if opener == "(" else "")

    def until(self, closer: str, nests: str = "") -> list[Token]:
        tokens, depth = self.tokens, 0
        opening, closing = ("{", nests), ("}", nests and closer)
        inside: list[Token] = []
        while tokens:
            token = tokens.pop()
            text = token.text
            if token.end > self.end:
                self.end = token.end
            if text == closer and depth == 0:
                break
            depth += (text in opening) - (text in closing)
            inside.append(token)
        return inside


@dataclass(frozen=True)
class Parameter:
    """With an `opener` it is optional, and with only a `closer` it runs up to that token.

    An opener with no closer is a flag, such as a star.
    """

    opener: str = ""
    closer: str = ""
    default: list[Token] | None = None

    def take(self, stack: Stack) -> list[Token] | None:
        if not self.opener:
            return stack.until(self.closer) if self.closer else stack.argument()
        if not self.closer:
            return [stack.pop()] if stack.next_is(self.opener) else None
        return stack.between(self.opener, self.closer)


def signature(specification: list[Token]) -> list[Parameter] | None:
    """None if it has a kind of argument that is not read."""
    stack, parameters = Stack(specification), []
    while stack.tokens:
        letter = stack.pop().text
        kind = letter.lower()
        if letter in "+!":
            continue
        if kind == "m":
            parameters.append(Parameter())
        elif kind in "st":
            parameters.append(Parameter("*" if kind == "s" else _next_text(stack)))
        elif kind in "ogdr":
            opener, closer = _CLOSERS.get(kind) or (_next_text(stack), _next_text(stack))
            default = stack.argument() if letter.isupper() else None
            parameters.append(Parameter(opener, closer, default))
        else:
            return None
    return parameters


def _next_text(stack: Stack) -> str:
    return "".join(token.text for token in stack.argument())


def of_def(written: list[Token]) -> list[Parameter] | None:
    """The parameter text of `\\def`, in which one token may end each parameter."""
    parameters: list[Parameter] = []
    for token in written:
        if token.text.startswith("#"):
            parameters.append(Parameter())
        elif parameters and not parameters[-1].closer:
            parameters[-1] = Parameter(closer=token.text)
        else:
            return None
    return parameters
