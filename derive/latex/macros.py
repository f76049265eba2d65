"""Defining and expanding a note's own commands."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.latex.errors import EXPANSION_PER_TOKEN, MAX_TOKENS_FROM_CALL, MAX_TOKENS_FROM_MACROS
from derive.latex.tokens import Token, tokenize
from derive.latex.vocabulary import PREDEFINED, commands

RUNAWAY = "runaway macro"
_NEW_COMMAND = commands("newcommand newcommand* renewcommand renewcommand* providecommand")
_DEFINERS = _NEW_COMMAND | commands(
    "def gdef let DeclareMathOperator DeclareMathOperator* DeclarePairedDelimiter"
)


@dataclass(frozen=True)
class Macro:
    """`default` makes the first argument optional. `sized` allows a star or a size before it."""

    body: list[Token]
    arity: int = 0
    default: list[Token] | None = None
    sized: bool = False


class _Stack:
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
            return self._until("}")
        return [self.pop()] if self.tokens else []

    def optional(self) -> list[Token] | None:
        return self._until("]") if self.next_is("[") else None

    def _until(self, closer: str) -> list[Token]:
        self.pop()
        inside: list[Token] = []
        depth = 0
        while self.tokens:
            token = self.pop()
            if token.text == closer and depth == 0:
                break
            depth += (token.text == "{") - (token.text == "}")
            inside.append(token)
        return inside


class Macros:
    """The commands defined so far on one page."""

    def __init__(self) -> None:
        self._defined: dict[str, Macro] = {}
        self._allowance = MAX_TOKENS_FROM_MACROS
        self._predefined: dict[str, Macro] = {}
        self.expand(tokenize(PREDEFINED))
        self._predefined = dict(self._defined)

    def __copy__(self) -> Macros:
        twin = object.__new__(Macros)
        vars(twin).update(vars(self), _defined=dict(self._defined))
        return twin

    def get(self, name: str) -> Macro | None:
        return self._defined.get(name)

    def expand(self, tokens: list[Token]) -> list[Token]:
        """Carry out definitions and calls. A call that never ends becomes one RUNAWAY token."""
        self._allowance = max(self._allowance, 0) + EXPANSION_PER_TOKEN * len(tokens)
        if not any(token.raw in self._defined or token.raw in _DEFINERS for token in tokens):
            return tokens
        stack = _Stack(tokens)
        output: list[Token] = []
        while stack.tokens:
            token = stack.pop()
            if token.raw in _DEFINERS:
                self._define(token.raw, stack)
            elif token.raw in self._defined:
                output += self._call(token, stack)
            else:
                output.append(token)
        return output

    def _call(self, name: Token, stack: _Stack) -> list[Token]:
        output: list[Token] = []
        floor = len(stack.tokens)
        left = MAX_TOKENS_FROM_CALL
        token = name
        while True:
            if token.raw in self._defined:
                body = self._instance(token, stack)
                floor = min(floor, len(stack.tokens))
                left -= len(body) + 1
                self._allowance -= len(body) + 1
                if left < 0 or self._allowance < 0:
                    del stack.tokens[floor:]
                    return [replace(name, text=RUNAWAY)]
                stack.tokens += reversed(body)
            else:
                output.append(token)
            if len(stack.tokens) <= floor:
                return output
            token = stack.pop()

    def _instance(self, name: Token, stack: _Stack) -> list[Token]:
        macro = self._defined[name.raw]
        stack.end = name.end
        if macro.sized and stack.optional() is None and stack.next_is("*"):
            stack.pop()
        arguments = []
        if macro.default is not None:
            arguments.append(stack.optional())
        arguments += [stack.argument() for _ in range(macro.arity - len(arguments))]

        def placed(token: Token) -> Token:
            return Token(token.text, token.raw, name.start, stack.end, min(token.gap, 1), True)

        body: list[Token] = []
        for token in macro.body:
            number = int(token.text[1]) if len(token.text) == 2 and token.text[0] == "#" else 0
            if not 0 < number <= len(arguments):
                body.append(placed(token))
            elif (argument := arguments[number - 1]) is None:
                body += map(placed, macro.default or ())
            elif argument:
                body += [replace(argument[0], gap=min(token.gap, 1)), *map(replace, argument[1:])]
            if len(body) > MAX_TOKENS_FROM_CALL:
                break
        if body:
            body[0].gap = name.gap
        return body

    def _define(self, definer: str, stack: _Stack) -> None:
        name = "".join(token.raw for token in stack.argument())
        if definer in _NEW_COMMAND:
            count = "".join(token.text for token in stack.optional() or ())
            default = stack.optional()
            macro = Macro(stack.argument(), int(count) if count in set("123456789") else 0, default)
        elif definer == r"\let":
            if stack.next_is("="):
                stack.pop()
            macro = self._alias(stack.argument())
        elif definer == r"\DeclarePairedDelimiter":
            left, right = stack.argument(), stack.argument()
            body = [*tokenize(r"\left"), *left, *tokenize(r"#1\right"), *right]
            macro = Macro(body, 1, sized=True)
        elif definer.startswith(r"\DeclareMathOperator"):
            macro = Macro([*tokenize(r"\operatorname{"), *stack.argument(), *tokenize("}")])
        else:
            parameters = []
            while stack.tokens and not stack.next_is("{"):
                parameters.append(stack.pop())
            macro = Macro(stack.argument(), len(parameters))
            if not all(token.text.startswith("#") for token in parameters):
                return  # delimited parameters: the command stays unknown, and is reported as such
        taken = name in self._defined and self._defined[name] is not self._predefined.get(name)
        if name.startswith("\\") and not (definer == r"\providecommand" and taken):
            self._defined[name] = macro

    def _alias(self, target: list[Token]) -> Macro:
        if len(target) == 1 and target[0].raw in self._defined:
            return self._defined[target[0].raw]
        # The trailing space keeps the built-in meaning even if its name is redefined later.
        return Macro([replace(token, raw=token.raw + " ") for token in target])
