"""Notation that the page reader leaves opaque, and that a claim needs a value for."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from derive.maths.algebra import build
from derive.maths.algebra.build import ZERO, relation
from derive.maths.algebra.shorthand import plus
from derive.maths.algebra.slopes import DOTTED, PRIMED
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import claim
from derive.maths.decide.claim import DependsOn, Given, Has, Property
from derive.maths.decide.hypotheses.dependence import MOMENTS
from derive.maths.decide.hypotheses.rewording import conjuncts, terms_of
from derive.reading.explicit.operators import ADJUGATE_POWER, OWN_VARIABLE
from derive.reading.notation import conventions, drafts
from derive.reading.notation.events import NOT
from derive.reading.notation.spelling import is_capital, letter_in
from derive.text.latex.errors import Unreadable
from derive.text.results import Code

_STANDARD = {
    "mod": claim.MOD,
    "gcd": claim.GCD,
    "lcm": claim.LCM,
    "rank": claim.RANK,
    "rk": claim.RANK,
    "moebius": claim.MOEBIUS,
}
_CORRELATIONS, _DEVIATIONS = ("corr", "cor"), ("sd", "std")
_SET_OPERATIONS = {r"\cup": "or", r"\cap": "and", r"\lor": "or", r"\land": "and"}
_COMPLEMENT = re.compile(r"\\neg (.+)|\\bar\{(.+)\}|(.+)\^\{(?:\\mathrm\{[cC]\}|\\prime)\}")
_LETTER = r"\\[a-zA-Z]+|[a-zA-Z]"
_COUNTER, _INVERSE = "^{()}", "^{-1}"
_TIME, _X = build.symbol("t"), build.symbol("x")
_DUMMY = build.symbol("#t")


def _word(head: Term) -> str:
    found = re.fullmatch(r"\\\w+\{(\w+)\}", head.data)
    return found[1].lower() if found else ""


class Meanings:
    """`terms` are all those of the claim, and `given` its hypotheses, as a page reads them."""

    def __init__(
        self,
        terms: Sequence[Term],
        given: Sequence[Given],
        functions: Collection[Term],
        totients: Collection[Term],
        *,
        has_partials: bool,
    ) -> None:
        self.has_partials = has_partials
        parts = list(build.group(*terms).walk())
        self.totients = {each.data for each in totients}
        self.functions = {each.data for each in functions}
        self.functions |= {part.args[0].data for part in parts if part.op is Op.CALL}
        self.inverted = {
            name
            for part in parts
            if part.op is Op.CALL and len(part.args) == 2 and not part.shape
            if (name := part.args[0].data.removesuffix(_INVERSE)) != part.args[0].data
            if name in self.functions
        }
        self.variables = {
            g.subject.data: g.variables for g in given if isinstance(g, DependsOn) and g.variables
        }
        self.events = {
            g.subject.data
            for g in given
            if isinstance(g, Has) and g.trait is Property.EVENT and isinstance(g.subject, Term)
        }
        self.declared_sets = {
            g.subject for g in given if isinstance(g, Has) and g.trait is Property.SET
        }
        self.sets = {p.args[2] for p in parts if p.op in (Op.SUM, Op.PRODUCT) and len(p.args) == 3}
        self.arguments = {
            part.args[0].data: part.args[1:]
            for part in parts
            if part.op is Op.CALL and all(each.op is Op.SYMBOL for each in part.args)
        }
        self.letters = {part for part in parts if part.op is Op.SYMBOL}
        equations = [
            stated.args
            for each in given
            for whole in terms_of(each)[:1]
            for stated in conjuncts(whole)
            if stated.op is Op.RELATION and stated.data == "="
        ]
        self.defined = {left.data: right for left, right in equations if left.op is Op.SYMBOL}
        self.differentiated_by = {part.args[1] for part in parts if part.op is Op.DERIVATIVE}
        self.with_formulas = {left.args[0].data for left, _ in equations if left.op is Op.CALL}
        self.formulas = {
            found.args[0]
            for left, right in equations
            if (found := _as_function(left)) and not right.has(Op.PROBABILITY)
            if right.symbols & {*found.args[1:]}
        }
        # Other uses of these variables would have to follow from the formula, and here do not.
        others = [p for p in parts if p.op in MOMENTS and self.formulas]
        subjects = {
            letter_in(symbol.data)
            for left, _ in equations
            if (found := _as_function(left)) and found.args[0] in self.formulas
            for event in left.args[0].args
            for symbol in (event.args[0] if event.op is Op.RELATION else event).symbols
        }
        self.is_partial = any(
            self.of(part).op in MOMENTS and subjects & {letter_in(s.data) for s in part.symbols}
            for part in others
        )

    def of(self, term: Term) -> Term:
        if term.op in MOMENTS and isinstance(term.data, str):
            law = term.data.partition("_")[2] if term.op is Op.PROBABILITY else term.data
            if any(each.data in re.findall(_LETTER, law) for each in self.differentiated_by):
                raise Unreadable(Code.UNSUPPORTED, "it does not say how its law varies", 0, 0)
        if term.op is Op.PROBABILITY:
            if (found := _as_function(term)) and found.args[0] in self.formulas:
                return build.call(found.args[0], *map(self.of, found.args[1:]))
            events, conditions = ([*map(self.event, each.args)] for each in term.args)
            return build.probability(term.data, events, conditions)
        if term.op is Op.FUNCTION and term.data == "abs" and term.args[0] in self.sets:
            return build.call(claim.COUNT, *term.args)
        bars = term.args[0].data if term.op is Op.CALL else term.data
        if bars in ("abs", "|") and term.args and self._is_of_sets(term.args[-1]):
            return build.call(claim.COUNT, self.event(term.args[-1]))
        if term.op is Op.POWER and term.args[1] == ADJUGATE_POWER:
            return Term(Op.CALL, (claim.ADJUGATE, self.of(term.args[0])), shape=term.shape)
        if term.op is Op.DERIVATIVE and (found := self._by_coordinate(*term.args)):
            return found
        if term == OWN_VARIABLE:
            return self.variables.get("x", (_TIME,))[0]
        if term.op is Op.SYMBOL:
            return self._marked(build.rebuild(term, [*map(self.of, term.args)]))
        if term.op is Op.CALL:
            return self._call(term.args[0], [*map(self.of, term.args[1:])])
        if term.op in MOMENTS and self.events:
            count = 1 if term.op is Op.EXPECTATION else 2
            bodies, known = term.args[:count], term.args[count:]
            return build.rebuild(term, [*map(self.of, bodies), *map(self.event, known)])
        return build.rebuild(term, [*map(self.of, term.args)]) if term.args else term

    def _by_coordinate(self, body: Term, variable: Term) -> Term | None:
        """A Lagrangian's derivative by q̇ holds q fixed, and that by q holds q̇ fixed."""
        if variable.op is not Op.SYMBOL or not self.has_partials:
            return None
        is_rate = DOTTED.fullmatch(variable.data)
        for _ in self.defined:
            named = (s for s in body.symbols - {variable} if not (s.args or DOTTED.match(s.data)))
            formulas = {s: self.defined[s.data] for s in named if s.data in self.defined}
            body = build.substitute(body, formulas)
        names = {symbol.data for symbol in body.symbols}
        if not is_rate and rf"\dot{{{variable.data}}}" not in names:
            return None
        if is_rate and variable not in body.symbols and not any(map(DOTTED.match, names)):
            raise Unreadable(Code.UNSUPPORTED, "it does not say how this depends on a rate", 0, 0)
        free = build.symbol(f"#free{variable.key}", shape=variable.shape)
        slope = build.derivative(self.of(build.substitute(body, {variable: free})), free)
        return build.bind(Op.AT, slope, free, self.of(variable))

    def _is_of_sets(self, term: Term) -> bool:
        if term.op is Op.CALL and term.args[0].data in (r"\cup", r"\cap", r"\setminus"):
            return all(map(self._is_of_sets, term.args[1:]))
        return term in self.declared_sets

    def event(self, term: Term) -> Term:
        """An event is 1 where it happens, so its complement is that it equals 0."""
        if term.op is Op.TUPLE:
            return relation("and", *map(self.event, term.args))
        if term.op is Op.CALL and term.args[0].data in _SET_OPERATIONS:
            return relation(_SET_OPERATIONS[term.args[0].data], *map(self.event, term.args[1:]))
        if term.op is Op.CALL and term.args[0].data == r"\setminus" and len(term.args) == 3:
            one, other = map(self.event, term.args[1:])
            return relation("and", one, relation("=", other, ZERO))
        if term.op is Op.POWER and term.args[1].op is Op.SYMBOL and term.args[1].data in ("c", "C"):
            return relation("=", self.event(term.args[0]), ZERO)
        if term.op is Op.SYMBOL and (found := _COMPLEMENT.fullmatch(term.data)):
            name = found[found.lastindex or 0]
            is_event = name in self.events or term.data.startswith(NOT)
            if is_event or (is_capital(name) and name not in conventions.RANDOM_LETTERS):
                return relation("=", build.symbol(name, *term.args), ZERO)
        return self.of(term)

    def _call(self, head: Term, arguments: list[Term]) -> Term:
        word = _word(head)
        if found := self._partial(head, arguments):
            return found
        if head.data in (r"\max", r"\min") and (found := _of_a_list(head.data[1:], arguments)):
            return found
        if head.data in self.totients:
            return build.call(claim.TOTIENT, *arguments)
        if word in _STANDARD:
            return build.call(_STANDARD[word], *arguments)
        if word == "nullity" and len(arguments) == 1:
            columns = build.dimensions(arguments[0])[1]
            return build.subtract(columns, build.call(claim.RANK, *arguments))
        if word in _CORRELATIONS and len(arguments) == 2:
            spreads = build.multiply(*(build.covariance(each, each) for each in arguments))
            return build.divide(build.covariance(*arguments), build.sqrt(spreads))
        if word in _DEVIATIONS and len(arguments) == 1:
            return build.sqrt(build.covariance(*arguments * 2))
        if (name := head.data.removesuffix(_INVERSE)) in self.inverted and name != head.data:
            value = build.call(build.symbol(name, *head.args), _DUMMY)
            return build.call(claim.PREIMAGE, value, _DUMMY, *arguments[:1])
        name = head.data.removesuffix(_COUNTER)
        if name != head.data and name in self.functions and len(arguments) == 1:
            plain = build.symbol(name, *head.args[:-1], shape=head.shape)
            variable = arguments[0] if arguments[0].op is Op.SYMBOL else _DUMMY
            found = _derivative(build.call(plain, variable), variable, head.args[-1])
            return found if variable != _DUMMY else build.bind(Op.AT, found, variable, *arguments)
        if (dotted := DOTTED.fullmatch(head.data)) and arguments == [_TIME]:
            plain = build.symbol(dotted[2], *head.args, shape=head.shape)
            return _derivative(build.call(plain, _TIME), _TIME, build.number(len(dotted[1])))
        return build.call(head, *arguments, *self._parameters_of(head))

    def _parameters_of(self, head: Term) -> list[Term]:
        """`π_θ(a)` changes with θ, though it has no formula that shows it."""
        below = re.findall(_LETTER, head.data.partition("_")[2].replace(r"\mathrm", ""))
        moving = (each for each in self.differentiated_by if each.data in below)
        return [] if head.data in self.with_formulas else sorted(moving, key=repr)

    def _partial(self, symbol: Term, at: Sequence[Term] = ()) -> Term | None:
        """`u_{xt}`, of a function u of x and t."""
        name, _, below = symbol.data.partition("_")
        variables = self.variables.get(name) or self.arguments.get(name, ())
        letters = re.findall(_LETTER, below.replace(r"\mathrm", ""))
        by = [next((v for v in variables if v.data == letter), None) for letter in letters]
        is_component = symbol.data in self.defined and len(variables) == 1
        if not by or None in by or symbol.args or is_component:
            return None
        if at and len(at) != len(variables):
            return None
        found = build.call(build.symbol(name, shape=symbol.shape), *variables)
        for variable in filter(None, by):
            found = build.derivative(found, variable)
        for variable, value in zip(variables, at, strict=False):
            found = found if value == variable else build.bind(Op.AT, found, variable, value)
        return found

    def _marked(self, symbol: Term) -> Term:
        """A dot is a derivative by time, and a prime one if its letter is a function."""
        if found := self._partial(symbol):
            return found
        if dotted := DOTTED.fullmatch(symbol.data):
            name, order, variable = dotted[2], len(dotted[1]), _TIME
        elif primed := PRIMED.fullmatch(symbol.data):
            name, order = primed[1], primed[2].count("prime")
            twice = any(s.data.startswith(name + r"^{\prime \prime") for s in self.letters)
            formula = self.defined.get(name)
            moving = {"x", "t", *self.functions, *self.variables}
            explicit = formula and any(each.data in moving for each in formula.symbols)
            explicit = explicit and symbol.data not in self.defined
            if not (name in self.functions or name in self.variables or twice or explicit):
                return symbol
            usual = (
                _TIME if name == "x" or (_TIME in self.letters and _X not in self.letters) else _X
            )
            variable = self.variables.get(name, (usual,))[0]
        else:
            return symbol
        plain = build.symbol(name, *symbol.args, shape=symbol.shape)
        return _derivative(plain, variable, build.number(order))


def _of_a_list(kind: str, listed: Sequence[Term]) -> Term | None:
    """`max(x₁, …, xₙ)`."""
    if len(listed) not in (3, 4) or listed[-2] != drafts.ELLIPSIS:
        return None
    members = [*listed[:-2], listed[-1]]
    if any(each.op is not Op.SYMBOL or len(each.args) != 1 or each.shape for each in members):
        return None
    first, *middle, last = (each.args[0] for each in members)
    if len({each.data for each in members}) > 1 or middle not in ([], [plus(first, 1)]):
        return None
    limits = claim.is_whole(_DUMMY), relation("≤", first, _DUMMY), relation("≤", _DUMMY, last)
    body = build.cases(build.symbol(members[0].data, _DUMMY), relation("and", *limits))
    return build.bind(Op.OPTIMUM, body, _DUMMY, data=kind)


def _as_function(term: Term) -> Term | None:
    """`p(x | θ)` as a function of x and θ, and `P(X = k)` as one of k."""
    if term.op is not Op.PROBABILITY:
        return None
    names, arguments = [], []
    for group in term.args:
        for part in group.args:
            is_value = part.op is Op.RELATION and part.data == "=" and part.args[0].op is Op.SYMBOL
            if part.op is not Op.SYMBOL and not is_value:
                return None
            variable = part.args[0] if is_value else part
            numbers = (str(index.data) for index in variable.args if index.op is Op.NUMBER)
            names.append(letter_in(variable.data) + "".join(numbers))
            arguments.append(part.args[1] if is_value else part)
        names.append("|")
    subscript = " ".join(names).strip(" |")
    return build.call(build.symbol(f"{term.data}_{{{subscript}}}"), *arguments)


def _derivative(body: Term, variable: Term, order: Term) -> Term:
    if order.number is None or order.data > 8:
        return Term(Op.CALL, (claim.NTH_DERIVATIVE, body, variable, order), shape=body.shape)
    for _ in range(int(order.data)):
        body = build.derivative(body, variable)
    return body
