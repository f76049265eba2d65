"""Defining and expanding a note's own commands."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from operator import attrgetter

from derive.text.latex import computed_macros
from derive.text.latex.errors import (
    EXPANSION_PER_TOKEN,
    MAX_TOKENS_FROM_CALL,
    MAX_TOKENS_FROM_MACROS,
)
from derive.text.latex.signatures import Parameter, Stack, of_def, signature
from derive.text.latex.tokens import Token, copied, tokenize
from derive.text.latex.vocabulary import BUILT_IN, KNOWN, commands

RUNAWAY = "runaway macro"
_NEW_COMMAND = commands(
    """newcommand newcommand* renewcommand renewcommand* providecommand providecommand*
    DeclareRobustCommand DeclareRobustCommand* newrobustcmd renewrobustcmd"""
)
_XPARSE = frozenset(
    f"\\{verb}{kind}DocumentCommand"
    for verb in ("New", "Renew", "Provide", "Declare")
    for kind in ("", "Expandable")
)
_DEFINERS = (_NEW_COMMAND | _XPARSE) | commands(
    """def gdef edef xdef let DeclareMathOperator DeclareMathOperator* DeclarePairedDelimiter
    DeclarePairedDelimiterX ifundef"""
)
_SPELLING = attrgetter("text", "raw", "gap")
# Whether each takes its first branch when the argument is there.
_TESTS = {
    f"\\If{name}{branches}": (name != "NoValue", branches)
    for name in ("Value", "NoValue", "Boolean")
    for branches in ("TF", "T", "F")
}


@dataclass(frozen=True)
class Macro:
    """`sized` allows a star or a size before the arguments."""

    body: list[Token]
    parameters: Sequence[Parameter] = ()
    sized: bool = False

    @property
    def arity(self) -> int:
        """How many arguments it must have."""
        return sum(not parameter.opener for parameter in self.parameters)

    @cached_property
    def _has_no_tests(self) -> bool:
        return not any(token.raw in _TESTS for token in self.body)

    def text(self, arguments: Sequence[list[Token] | None]) -> Iterator[Token]:
        """The body, with the tests of which arguments were given carried out."""
        computed = computed_macros.BODIES.get(self.body[0].raw) if self.body else None
        if not computed and self._has_no_tests:
            yield from self.body
            return
        stack = Stack(computed(arguments) if computed else self.body)
        while stack.tokens:
            if (token := stack.pop()).raw not in _TESTS:
                yield token
                continue
            wanted, branches = _TESTS[token.raw]
            number = max(map(_parameter_number, stack.argument()), default=0)
            given = 0 < number <= len(arguments) and arguments[number - 1] is not None
            chosen = {branch: stack.argument() for branch in branches}
            stack.tokens += reversed(chosen.get("T" if given == wanted else "F", ()))


@dataclass(frozen=True)
class Effect:
    """What expanding a text did to the macros. A definition of None removes one."""

    allowed: int
    definitions: tuple[tuple[str, Macro | None], ...]
    history: int


def _parameter_number(token: Token) -> int:
    return int(token.text[1]) if len(token.text) == 2 and token.text[0] == "#" else 0


def _counted(stack: Stack) -> list[Parameter]:
    """`[2][default]`, as `\\newcommand` takes them."""
    count = "".join(token.text for token in stack.optional() or ())
    parameters = [Parameter()] * (int(count) if count in set("123456789") else 0)
    if (default := stack.optional()) is not None:
        parameters[:1] = [Parameter("[", "]", default)]
    return parameters


@cache
def _predefined() -> Mapping[str, Macro]:
    text = (files(__package__) / "packages.tex").read_text(encoding="utf-8")
    macros = Macros({})
    macros.expand(tokenize(text))
    return macros._defined


def is_predefined(name: str) -> bool:
    return name in KNOWN or name in _DEFINERS or name in _predefined()


class Macros:
    """The commands defined so far on one page. Two with one `history` define the same."""

    def __init__(self, predefined: Mapping[str, Macro] | None = None) -> None:
        self._predefined = _predefined() if predefined is None else predefined
        self._defined = dict(self._predefined)
        self._allowance = MAX_TOKENS_FROM_MACROS
        self.history = hash(tuple(self._predefined))

    def __copy__(self) -> Macros:
        twin = object.__new__(Macros)
        vars(twin).update(vars(self), _defined=dict(self._defined))
        return twin

    def get(self, name: str) -> Macro | None:
        return self._defined.get(name)

    def expand(self, tokens: list[Token]) -> list[Token]:
        """Carry out definitions and calls. A call that never ends becomes one RUNAWAY token."""
        return self.traced(tokens)[0]

    def traced(self, tokens: list[Token]) -> tuple[list[Token], Effect | None]:
        """The expansion, and its effect unless the page's allowance ran out in it."""
        before = max(self._allowance, 0)
        self._allowance = before + EXPANSION_PER_TOKEN * len(tokens)
        written = {token.raw for token in tokens}
        if self._defined.keys().isdisjoint(written) and _DEFINERS.isdisjoint(written):
            return tokens, Effect(self._allowance - before, (), self.history)
        stack = Stack(tokens)
        output: list[Token] = []
        named: list[str] = []
        while stack.tokens:
            token = stack.pop()
            if token.raw in _DEFINERS:
                named.append(self._define(token.raw, stack))
            elif token.raw in self._defined:
                output += self._call(token, stack)
            else:
                output.append(token)
        if named:
            lack = before if self._allowance < 0 else None
            self.history = hash((self.history, lack, *map(_SPELLING, tokens)))
        definitions = tuple((name, self._defined.get(name)) for name in named)
        effect = Effect(self._allowance - before, definitions, self.history)
        return output, None if self._allowance < 0 else effect

    def repeat(self, effect: Effect) -> bool:
        """Do again what was done after the same history, if the allowance covers it."""
        allowance = max(self._allowance, 0) + effect.allowed
        if allowance < 0:
            return False
        self._allowance, self.history = allowance, effect.history
        for name, macro in effect.definitions:
            self._set(name, macro)
        return True

    def _call(self, name: Token, stack: Stack) -> list[Token]:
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

    def _instance(self, name: Token, stack: Stack) -> list[Token]:
        macro = self._defined[name.raw]
        stack.end = name.end
        if macro.sized and stack.optional() is None and stack.next_is("*"):
            stack.pop()
        arguments = [parameter.take(stack) for parameter in macro.parameters]

        def placed(token: Token) -> Token:
            return Token(token.text, token.raw, name.start, stack.end, min(token.gap, 1), True)

        body: list[Token] = []
        for token in macro.text(arguments):
            number = _parameter_number(token)
            if not 0 < number <= len(arguments):
                body.append(placed(token))
            elif (argument := arguments[number - 1]) is None:
                body += map(placed, macro.parameters[number - 1].default or ())
            elif argument:
                body += map(copied, argument)
                body[-len(argument)].gap = min(token.gap, 1)
            if len(body) > MAX_TOKENS_FROM_CALL:
                break
        if body:
            body[0].gap = name.gap
        return body

    def _define(self, definer: str, stack: Stack) -> str:
        """Gives the name that it is about."""
        name = "".join(token.raw for token in stack.argument())
        if definer == r"\ifundef":
            if_new, if_not = stack.argument(), stack.argument()
            stack.tokens += reversed(if_not if name in self._defined or name in KNOWN else if_new)
            return name
        macro = self._definition(definer, stack)
        taken = name in BUILT_IN or self._defined.get(name) is not self._predefined.get(name)
        if name.startswith("\\") and not (taken and definer.lower().startswith(r"\provide")):
            self._set(name, macro)
        return name

    def _set(self, name: str, macro: Macro | None) -> None:
        if macro:
            self._defined[name] = macro
        else:  # it stays unknown, and is reported as such
            self._defined.pop(name, None)

    def _definition(self, definer: str, stack: Stack) -> Macro | None:
        if definer == r"\let":
            if stack.next_is("="):
                stack.pop()
            return self._alias(stack.argument())
        if definer.startswith(r"\DeclareMathOperator"):
            return Macro([*tokenize(r"\operatorname{"), *stack.argument(), *tokenize("}")])
        if definer.startswith(r"\DeclarePairedDelimiter"):
            own = _counted(stack) if definer.endswith("X") else [Parameter()]
            left, right = stack.argument(), stack.argument()
            inside = stack.argument() if definer.endswith("X") else tokenize("#1")
            inside = [token for token in inside if token.raw != r"\delimsize"]
            return Macro(
                [*tokenize(r"\left"), *left, *inside, *tokenize(r"\right"), *right], own, True
            )
        parameters: list[Parameter] | None
        if definer in _NEW_COMMAND:
            parameters = _counted(stack)
        elif definer in _XPARSE:
            parameters = signature(stack.argument())
        else:
            written = []
            while stack.tokens and not stack.next_is("{"):
                written.append(stack.pop())
            parameters = of_def(written)
        body = stack.argument()
        return None if parameters is None else Macro(body, parameters)

    def _alias(self, target: list[Token]) -> Macro:
        if len(target) == 1 and target[0].raw in self._defined:
            return self._defined[target[0].raw]
        # The trailing space keeps the built-in meaning even if its name is redefined later.
        return Macro([replace(token, raw=token.raw + " ") for token in target])
