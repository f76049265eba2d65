"""Following a Typst file's bindings, functions, conditions and imports, to find what it shows.

This is no full interpreter, and reads no data. What it cannot follow is an unknown value: in text
that shows the content which went into it, and in a formula it is never taken for a number.
"""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from derive.text.documents import characters
from derive.text.documents.typst import library, operations
from derive.text.documents.typst.operations import unknown
from derive.text.documents.typst.syntax import Node
from derive.text.documents.typst.values import (
    Arguments,
    Builtin,
    Closure,
    Content,
    Module,
    Partial,
    Piece,
    Symbol,
    Unknown,
    latex,
    markup,
    maths,
    scoped,
    separated,
)

MAX_DEPTH = 200
MAX_WORK = 500_000  # values and pieces made for one item of a file, beyond those for its length
_PIECES = {"words", "comment", "error", "link", "reference", "label"}
_SHOWN_IN_PLACE = {"name", "field", "maths_call", "embedded"}
_CHANGES_ITS_TARGET = {"push", "pop", "insert", "remove"}


class _TooMuch(Exception):
    pass


class _Jump(Exception):
    """A `return`, `break` or `continue`. Only a certain `return` has a known value."""

    def __init__(self, value: object) -> None:
        self.value = value


class Evaluator:
    """`load` gives the module that an `import` in some file names, or why it cannot."""

    def __init__(self, file: str, load: Callable[[str, str], Module | str]) -> None:
        self.scope: ChainMap[str, object] = ChainMap()
        self._file, self._load = file, load
        self._depth = 0
        self._work = 4 * MAX_WORK
        self._uncertain = False  # in a branch that may not run
        self._shorthands: dict[str, str] = {}
        self._settings: dict[str, dict[str, object]] = {}

    def file(self, tree: Node) -> Iterator[Piece]:
        spare = self._work
        for node in tree.children:
            spare += 200 * (node.end - node.start)
            self._work = allowed = min(spare, MAX_WORK + 20 * (node.end - node.start))
            try:
                yield from self._placed(markup(self.value(node)), node, only_foreign=True).pieces
            except (_TooMuch, _Jump, RecursionError):
                yield self._piece("error", "its code does too much to follow", node)
            spare -= allowed - max(self._work, 0)

    def value(self, node: Node) -> object:
        if node.kind in _PIECES:
            return Content((self._piece(node.kind, node.text, node),))
        if self._depth > MAX_DEPTH:
            raise _TooMuch
        self._depth += 1
        try:
            value = getattr(self, f"_{node.kind}")(node)
        finally:
            self._depth -= 1
        self._spend(_size(value))
        return value

    def _spend(self, work: int) -> None:
        self._work -= work
        if self._work < 0:
            raise _TooMuch

    def _piece(self, kind: str, text: str, node: Node) -> Piece:
        return Piece(kind, text, node.start, node.end, self._file)

    def _placed(self, content: Content, node: Node, only_foreign: bool = False) -> Content:
        """What was not written inside `node` takes its place from what was."""

        def is_own(piece: Piece) -> bool:
            inside = only_foreign or node.start <= piece.start <= piece.end <= node.end
            return inside and piece.file == self._file

        own = [at for at, piece in enumerate(content.pieces) if is_own(piece)]
        pieces, extent = [], (node.start, node.start + 1 if own else node.end)
        for at, piece in enumerate(content.pieces):
            if is_own(piece):
                end = node.end if at == own[-1] and not only_foreign else piece.end
                extent = max(0, end - 1), end
            else:
                piece = Piece(piece.kind, piece.text, *extent, self._file)
            pieces.append(piece)
        return Content(tuple(pieces))

    @contextmanager
    def _inner(self, uncertain: bool = False) -> Iterator[None]:
        outer = self.scope, self._uncertain, self._settings, self._file
        self.scope, self._uncertain = self.scope.new_child(), self._uncertain or uncertain
        try:
            yield
        finally:
            self.scope, self._uncertain, self._settings, self._file = outer

    # Markup

    def _sequence(self, node: Node) -> Content:
        return Content(
            tuple(x for child in node.children for x in markup(self.value(child)).pieces)
        )

    def _heading(self, node: Node) -> Content:
        title = self._sequence(node.children[0]).pieces
        return Content((self._piece("heading", node.text, node), *title, Piece("end")))

    def _item(self, node: Node) -> Content:
        return scoped("item", self._sequence(node.children[0]))

    def _raw(self, node: Node) -> Unknown:
        return Unknown()

    def _embedded(self, node: Node) -> object:
        return self.value(node.children[0])

    def _equation(self, node: Node) -> Content:
        body, *label = node.children
        labels = [
            self._piece("label", x.text, replace(x, start=body.end, end=body.end)) for x in label
        ]
        kind, shown = node.text or "inline", self._with_shorthands(self._shown(body).pieces)
        pieces = (self._piece(kind, "", node), *shown, *labels, Piece("end"))
        return Content(pieces)

    # Maths

    def _shown(self, node: Node) -> Content:
        """A node of a formula as LaTeX."""
        if self._depth > MAX_DEPTH:
            raise _TooMuch
        self._depth += 1
        try:
            content = maths(self._in_maths(node))
        finally:
            self._depth -= 1
        self._spend(_size(content))
        return content if node.kind == "sequence" else self._placed(content, node)

    def _in_maths(self, node: Node) -> object:
        parts = node.children
        match node.kind:
            case "sequence":
                return latex(*map(self._shown, _with_spaced_words(parts)))
            case "character":
                return latex(characters.symbols(node.text))
            case "space":
                return latex(" ")
            case "mark":
                return latex("&" if node.text == "&" else "\\\\\n")
            case "brackets":
                return library.bracketed(parts[0].text, self._shown(parts[1]), parts[2].text)
            case "fraction":
                return latex(r"\frac{", self._shown(parts[0]), "}{", self._shown(parts[1]), "}")
            case "root":
                degree = f"[{node.text}]" if node.text else ""
                return latex(rf"\sqrt{degree}{{", self._shown(parts[0]), "}")
            case "scripts":
                scripts = {x.text: self._shown(x.children[0]) for x in parts[1:]}
                return library.attach(Arguments([self._shown(parts[0])], {**scripts}))
            case "name":
                fallback = library.package("physica").names.get(node.text, Unknown(node.text))
                return self.scope.get(node.text, library.maths_names().get(node.text, fallback))
            case "field":
                return _field(self._in_maths(parts[0]), node.text)
            case "maths_call":
                return self._maths_call(node)
        return self.value(node)

    def _maths_argument(self, node: Node) -> object:
        """A lone name, string or piece of code keeps its value, so that it can be an option."""
        parts = [part for part in node.children if part.kind != "space"]
        if len(parts) == 1 and parts[0].kind in (*_SHOWN_IN_PLACE, "string"):
            value = self._in_maths(parts[0])
            return self._placed(maths(value), parts[0]) if isinstance(value, Content) else value
        ends = [at for at, part in enumerate(node.children) if part.kind != "space"] or [0]
        return self._shown(replace(node, children=node.children[ends[0] : ends[-1] + 1]))

    def _maths_call(self, node: Node) -> object:
        callee, *parts = node.children
        function = self._in_maths(callee)
        rows: list[list[object]] = [[]]
        named: dict[str, object] = {}
        shown: list[object] = []
        for part in parts:
            if part.kind == "separator":
                rows += [[]] * (part.text == ";")
                shown.append(part.text + " ")
                continue
            value = self._maths_argument(part if part.kind == "sequence" else part.children[0])
            if part.kind == "named":
                named[part.text] = value
                shown.append(characters.symbols(part.text) + ": ")
            else:
                rows[-1] += _spread(value, named) if part.kind == "spread" else [value]
            shown.append(maths(value))
        arguments = Arguments([*filter(None, rows)] if rows[1:] else rows[0], named)
        if isinstance(function, Unknown):
            return replace(function, arguments=latex(*shown))
        if isinstance(function, Builtin | Closure | Partial):
            return self.call(function, arguments)
        called = library.call_symbol(function, arguments) if isinstance(function, Symbol) else None
        name = self._placed(maths(function), callee)
        return called or latex(name, library.bracketed("(", latex(*shown), ")"))

    # Code

    def _name(self, node: Node) -> object:
        return self.scope.get(node.text, library.code_names().get(node.text, Unknown(node.text)))

    def _string(self, node: Node) -> str:
        return node.text

    def _number(self, node: Node) -> object:
        if re.fullmatch(r"\d{1,18}(\.\d{1,18})?", node.text, re.ASCII):
            return float(node.text) if "." in node.text else int(node.text)
        return Unknown(node.text if re.fullmatch(r"\d*\.?\d+[a-z]{2}", node.text) else "")

    def _field(self, node: Node) -> object:
        return _field(self.value(node.children[0]), node.text)

    def _list(self, node: Node) -> object:
        if not node.text:
            return self.value(node.children[0])
        arguments = self._arguments(node.children)
        return arguments.named or arguments.positional

    def _arguments(self, nodes: Sequence[Node]) -> Arguments:
        arguments = Arguments()
        for node in nodes:
            if node.kind == "named":
                arguments.named[node.text] = self.value(node.children[0])
            elif node.kind != "spread":
                arguments.positional.append(self.value(node))
            elif node.children:
                arguments.positional.extend(_spread(self.value(node.children[0]), arguments.named))
        return arguments

    def _block(self, node: Node) -> object:
        with self._inner():
            return operations.joined([self.value(statement) for statement in node.children])

    def _context(self, node: Node) -> object:
        return self._block(node)

    def _unary(self, node: Node) -> object:
        value = self.value(node.children[0])
        if node.text == "not":
            return not value if isinstance(value, bool) else Unknown()
        return operations.binary(node.text, 0, value)

    def _binary(self, node: Node) -> object:
        return operations.binary(node.text, *map(self.value, node.children))

    def _assignment(self, node: Node) -> None:
        target, value = node.children[0], self.value(node.children[1])
        if node.text != "=" or target.kind != "name":
            sign = node.text[0] if target.kind == "name" else ""
            value = operations.binary(sign, self.value(target), value)
        self._assign(target, value)

    def _assign(self, target: Node, value: object) -> None:
        if target.kind != "name":
            for part in target.children[: None if target.kind == "list" else 1]:
                self._assign(part, unknown(self.value(part), value))
        elif scope := next((scope for scope in self.scope.maps if target.text in scope), None):
            scope[target.text] = unknown(scope[target.text], value) if self._uncertain else value

    def _let(self, node: Node) -> None:
        target, *value = node.children
        self._bind(target, self.value(value[0]) if value else None)

    def _bind(self, pattern: Node, value: object) -> None:
        if pattern.kind == "name":
            self.scope[pattern.text] = value
            return
        parts = pattern.children
        fits = isinstance(value, list) and len(value) == len(parts)
        for at, part in enumerate(parts):
            if isinstance(value, list) and fits and part.kind in ("name", "list"):
                self._bind(part, value[at])
            else:
                self._bind(part, unknown(value))

    def _function(self, node: Node) -> Closure:
        named = [x for x in node.children[0].children if x.kind == "named"]
        scope = {name: x for level in reversed(self.scope.maps) for name, x in level.items()}
        self._spend(len(scope) // 20)
        return Closure(node, scope, self._arguments(named).named, self._file)

    def _call(self, node: Node) -> object:
        callee, arguments = node.children[0], self._arguments(node.children[1:])
        if callee.kind != "field":
            function = self.value(callee)
        elif isinstance(target := self.value(callee.children[0]), Module | Symbol):
            function = _field(target, callee.text)
        else:
            if callee.text in _CHANGES_ITS_TARGET:
                self._assign(callee.children[0], unknown(target, arguments))
                return None if callee.text in ("push", "insert") else Unknown()
            return operations.method(target, callee.text, arguments, self.call)
        value = self.call(function, arguments)
        if isinstance(value, Unknown):
            return replace(value, content=scoped(callee.text, value.content))
        return scoped(callee.text, value) if isinstance(value, Content) else value

    def call(self, function: object, arguments: Arguments) -> object:
        match function:
            case Builtin(name, call):
                named = self._settings.get(name, {}) | arguments.named
                return call(replace(arguments, named=named))
            case Partial(inner, Arguments(positional, named)):
                both = Arguments(positional + arguments.positional, named | arguments.named)
                return self.call(inner, both)
            case Closure():
                return self._enter(function, arguments)
            case Symbol() if content := library.call_symbol(function, arguments):
                return content
            case Unknown(name, _, None):
                return Unknown(name, markup(arguments), separated(arguments.positional, ", "))
        return unknown(arguments)

    def _enter(self, function: Closure, arguments: Arguments) -> object:
        parameters, body = function.node.children
        plain = [x for x in parameters.children if x.kind not in ("named", "spread")]
        positional, spare = list(arguments.positional), len(arguments.positional) - len(plain)
        if spare < 0 or (spare and all(x.kind != "spread" for x in parameters.children)):
            return unknown(arguments)
        with self._inner():
            own = {name: arguments.named.get(name, x) for name, x in function.defaults.items()}
            self.scope = ChainMap({function.node.text: function, **own}, dict(function.scope))
            self._file, self._uncertain = function.file, False
            self._spend(len(function.scope) // 50)
            for parameter in parameters.children:
                if parameter.kind == "spread":
                    rest = {name: x for name, x in arguments.named.items() if name not in own}
                    for name in parameter.children:
                        self._bind(name, Arguments(positional[:spare], rest))
                    del positional[:spare]
                elif parameter.kind != "named":
                    self._bind(parameter, positional.pop(0))
            try:
                return self.value(body)
            except _Jump as jump:
                return unknown(arguments) if isinstance(jump.value, Unknown) else jump.value

    def _return(self, node: Node) -> None:
        certain = node.kind == "return" and node.children and not self._uncertain
        raise _Jump(self.value(node.children[0]) if certain else Unknown())

    _break = _continue = _return

    def _if(self, node: Node) -> object:
        condition, branches = self.value(node.children[0]), node.children[1:]
        if isinstance(condition, bool):
            chosen = branches[not condition :]
            return self.value(chosen[0]) if chosen else None
        with self._inner(uncertain=True):
            return unknown(*map(self.value, branches))

    def _while(self, node: Node) -> object:
        """One pass makes unknown what the loop changes, and a second shows its content."""
        with self._inner(uncertain=True):
            try:
                self.value(node.children[-1])
                return unknown(self.value(node.children[-1]))
            except _Jump:
                return Unknown()

    def _for(self, node: Node) -> object:
        pattern, source, body = node.children
        items = self.value(source)
        with self._inner():
            if isinstance(items, list) and not _jumps(body):
                passes = []
                for item in items:
                    self._bind(pattern, item)
                    passes.append(self.value(body))
                return operations.joined(passes)
            self._bind(pattern, unknown(items))
            return self._while(node)

    def _set(self, node: Node) -> None:
        rule = node.children[0]
        function = self.value(rule.children[0]) if rule.kind == "call" else None
        applies = not node.children[1:] or self.value(node.children[1]) is True
        if isinstance(function, Builtin) and applies:
            named = self._settings.get(function.name, {}) | self._arguments(rule.children[1:]).named
            self._settings = self._settings | {function.name: named}

    def _show(self, node: Node) -> None:
        """A show rule changes only the look, but for the quick-maths package's shorthands."""
        rule = node.children[-1]
        if rule.kind == "call" and rule.children[0].text == "with":
            match self.value(rule):
                case Partial(Unknown("shorthands"), Arguments(pairs)):
                    listed = (pair for pair in pairs if isinstance(pair, list) and len(pair) == 2)
                    self._shorthands |= {maths(x).text: maths(meant).text for x, meant in listed}

    def _with_shorthands(self, pieces: Sequence[Piece]) -> Iterator[Piece]:
        at = 0
        while at < len(pieces):
            runs = (pieces[at : at + count] for count in range(4, 0, -1) if self._shorthands)
            run = next((x for x in runs if "".join(p.text for p in x) in self._shorthands), ())
            meant = self._shorthands.get("".join(piece.text for piece in run)) if run else None
            yield replace(pieces[at], text=meant) if meant else pieces[at]
            at += len(run) if meant else 1

    def _include(self, node: Node) -> Content:
        name = self.value(node.children[0]) if node.children else None
        if not isinstance(name, str):
            return Content((self._piece("error", "the name of its file is computed", node),))
        return Content((self._piece("include", name, node),))

    def _import(self, node: Node) -> Content | None:
        source, *wanted = node.children
        name = self.value(source)
        module = self._load(self._file, name) if isinstance(name, str) else name
        problem = None
        if isinstance(module, str):
            problem = Content((self._piece("error", module, node),))
        if not isinstance(module, Module):
            module = Module({}, complete=False)
        if not wanted and isinstance(name, str):
            self.scope[re.sub(r".*/|\.typ$|:.*", "", name)] = module
        for item in wanted:
            value: object = module
            for part in item.children[0].text.split(".") if item.children else ():
                value = _field(value, part)
            self.scope.update(module.names if item.text == "*" else {item.text: value})
        return problem


def _field(target: object, name: str) -> object:
    match target:
        case Module(names, complete):
            return names.get(name, Unknown("" if complete else name))
        case Symbol(path):
            return library.symbol(f"{path}.{name}")
        case Builtin("floor" | "ceil" as path):
            return library.symbol(f"{path}.{name}")
        case dict():
            return target.get(name, Unknown())
        case Content() if target.text == r"\,":
            return target  # a space of another width
    return unknown(target)


def _with_spaced_words(parts: Sequence[Node]) -> Iterator[Node]:
    """Typst keeps the spaces beside a string, and LaTeX only those inside it."""
    spaces = [False, *(part.kind == "space" for part in parts), False]
    for at, part in enumerate(parts):
        if part.kind == "string" and len(part.text) > 1:
            part = replace(part, text=" " * spaces[at] + part.text + " " * spaces[at + 2])
        yield part


def _spread(value: object, named: dict[str, object]) -> list[object]:
    if isinstance(value, Arguments | dict):
        named |= value if isinstance(value, dict) else value.named
        return [] if isinstance(value, dict) else value.positional
    return value if isinstance(value, list) else [] if value is None else [unknown(value)]


def _jumps(node: Node) -> bool:
    return node.kind in ("break", "continue") or any(map(_jumps, node.children))


def _size(value: object) -> int:
    """Shared parts count each time, as they do once they are shown."""
    match value:
        case Content(pieces) | Unknown(_, Content(pieces), None):
            return 1 + len(pieces)
        case Unknown(_, content, arguments):
            return _size(content) + _size(arguments)
        case str():
            return 1 + len(value) // 8
        case Arguments(positional, named):
            return _size(positional) + _size(named)
        case list() | dict():
            return 1 + sum(map(_size, value.values() if isinstance(value, dict) else value))
    return 1
