"""Drafts of probabilities, distributions and moments."""

from __future__ import annotations

from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.terms import Op, Term
from derive.maths.calculus.distributions import FAMILIES
from derive.reading.notation import conventions
from derive.reading.notation.drafter import Drafter
from derive.reading.notation.events import EITHER, NOT
from derive.reading.notation.spelling import Spelling, bracket_of, letter_in, spell
from derive.reading.notation.usage import Usage
from derive.text.latex.errors import Unreadable
from derive.text.latex.tokens import Token
from derive.text.latex.tree import Node, NodeKind

_AND = r"\cap", r"\land"
_CHANCE_WORDS = "expect|random|variance|moment|averag|unbiased|distribut|mean"


def _given(drafter: Drafter, inside: Node, separators: str) -> tuple[list[Term], list[Term]]:
    """The items before the first of these separators, and those after it."""
    written = inside.core.text if inside.core.kind is NodeKind.LIST else ""
    cut = next((n + 1 for n, mark in enumerate(written) if mark in separators), len(inside.items))
    before, after = inside.items[:cut], inside.items[cut:]
    return _events(drafter, before), _events(drafter, after)


def _events(drafter: Drafter, nodes: Sequence[Node]) -> list[Term]:
    """`A \\cap B` and "A and B" are the two events, as `A, B` is."""
    events: list[Term] = []
    for node in nodes:
        either = _split(node, "or", (r"\cup", r"\lor"))
        if either[1:]:
            events.append(
                build.call(
                    EITHER,
                    *(
                        build.group(*_events(drafter, [each]))
                        if _split(each, "and", _AND)[1:]
                        else _event(drafter, each)
                        for each in either
                    ),
                )
            )
        else:
            events += [_event(drafter, each) for each in _split(node, "and", _AND)]
    return events


def _split(node: Node, word: str, signs: Sequence[str]) -> list[Node]:
    """The parts between a word or sign that joins events. The word may be inside a `\\text`."""
    core = node.core
    if core.kind is NodeKind.WORD and f" {word} " in core.text:
        return [core.made(NodeKind.WORD, part) for part in core.text.split(f" {word} ")]
    groups: list[list[Node]] = [[]]
    for at, part in enumerate(core.children if core.kind is NodeKind.INFIX else (node,)):
        if at % 2 and part.text in signs:
            groups.append([])
            continue
        factors: list[Node] = []
        for factor in (part,) if at % 2 else part.factors:
            if factors and factor.core.kind is NodeKind.WORD and factor.core.text.lower() == word:
                groups[-1].append(_joined(NodeKind.PRODUCT, factors))
                groups.append([])
                factors = []
            else:
                factors.append(factor)
        groups[-1] += [_joined(NodeKind.PRODUCT, factors)] if factors else []
    return (
        [_joined(NodeKind.INFIX, group) for group in groups]
        if groups[1:] and all(groups)
        else [node]
    )


def _joined(kind: NodeKind, parts: Sequence[Node]) -> Node:
    return parts[0].made(kind, "", *parts) if parts[1:] else parts[0]


def _event(drafter: Drafter, node: Node) -> Term:
    first, *rest = node.factors
    if len(rest) == 1 and (first.is_mark(r"\neg", r"\lnot") or first.core.text == "not"):
        event = drafter.term(rest[0])
        if event.op is Op.SYMBOL:
            return build.symbol(NOT + event.data, *event.args)
    if node.core.kind is NodeKind.WORD and " " in node.core.text:  # whatever word it opens with
        return build.symbol(f"\\text{{{node.core.text}}}")
    if node.is_mark("+", "-"):  # a test's result
        return build.symbol(f"\\mathrm{{{node.core.text}}}")
    return drafter.item(node)


def is_moment(drafter: Drafter, head: Spelling, bracket: Node) -> bool:
    usage = drafter.usage
    if head.stem == "V":
        plain = head.label not in usage.values and usage.says("variance")
        plain = plain and not usage.says("value function|lyapunov")
        return plain and (bracket.text == "[" or bool(head.core.font) or "E" in usage.words)
    if head.stem not in conventions.MOMENTS:
        return False
    if head.stem not in ("E", r"\mathcal{E}") or head.core.font == "upright":
        return True
    if bracket.text != "(":
        return True
    another = head.label in usage.values or head.label in usage.differentiated
    named = head.label in usage.defined and usage.says("error function|energy|loss|cost")
    return not (another or named) and (usage.says(_CHANCE_WORDS) or head.label not in usage.defined)


def moment(drafter: Drafter, head: Spelling, inside: Node) -> Term:
    return moment_of(drafter, head, *_given(drafter, inside, "|;"))


def moment_of(drafter: Drafter, head: Spelling, bodies: list[Term], given: list[Term]) -> Term:
    over = measure(drafter, head.lowers[0]) if head.lowers else ""
    if conventions.MOMENTS.get(head.stem) == "mean" and len(bodies) == 1:
        term = build.expectation(bodies[0], *given, measure=over)
    elif conventions.MOMENTS.get(head.stem) != "mean" and len(bodies) in (1, 2):
        term = build.covariance(bodies[0], bodies[-1], *given, measure=over)
    else:
        raise head.core.unreadable(f"`{head.core.text}` of {len(bodies)} arguments is not read")
    return drafter.raised(term, head.uppers)


def measure(drafter: Drafter, lower: Node) -> str:
    """The name of what an expectation is taken over. Its variables are noted as random."""
    core = lower.core
    first = core.children[0] if core.kind is NodeKind.INFIX else core
    bracket = bracket_of(first.factors[-1]) if len(first.factors) == 2 else None
    head = spell(first.factors[0])
    variables: Sequence[Term] = ()
    try:
        if bracket and head and head.letter in conventions.PROBABILITIES:
            variables = _given(drafter, bracket.children[0], "|;")[0]
        elif core.kind is NodeKind.INFIX or (head and head.letter in conventions.RANDOM_LETTERS):
            variables = _given(drafter, first, "|;")[0]
    except Unreadable:
        pass
    drafter.usage.averaged.update(v.data for v in variables if v.op is Op.SYMBOL)
    return "".join(token.text if not token.note else token.note for token in _visible(core))


def _visible(node: Node) -> list[Token]:
    tokens = node.tokens[node.first : node.last]
    return [token for token in tokens if token.text not in ("{", "}", r"\mathrm", r"\mathbf")]


def probability(drafter: Drafter, head: Spelling, inside: Node) -> Term | None:
    letter = conventions.PROBABILITIES.get(head.stem)
    if letter is None or head.lowers or head.uppers or not inside:
        return None
    if _is_ordinary_function(drafter.usage, head):
        return None
    usage = drafter.usage
    if usage.two_probabilities:
        letter = "P" if head.stem == "P" else letter
    elif letter == "p" and usage.says("[a-z]"):
        # A page keeps the spelling that it uses most; a lone formula always has "p".
        letter = max("pP", key=lambda spelling: len(usage.arguments.get(spelling, ())))
    return build.probability(letter, *_given(drafter, inside, "|;"))


def _is_ordinary_function(usage: Usage, head: Spelling) -> bool:
    """Whether `p` is one function with a formula, rather than "the probability of"."""
    if head.label not in usage.ordinary:
        formulas = usage.defined.get(head.label, ())
        arguments = usage.arguments.get(head.label, ())
        simple = all(
            inside.core.kind not in (NodeKind.LIST, NodeKind.INFIX) for inside in arguments
        )
        letters = {s.label.lower() for inside in arguments if (s := spell(inside))}
        letters -= {name.lower() for name in usage.integrated} if len(letters) > 2 else set()
        explicit = any(
            not any(part.text in ("p", "P", "Pr") for part in pair.children[1].walk())
            for pair in formulas[:8]
        )
        samples = {letter + "_" for letter in letters}
        usage.ordinary[head.label] = simple and explicit and len(letters - samples) == 1
    return usage.ordinary[head.label]


def distribution(drafter: Drafter, head: Spelling, inside: Node, family: str = "") -> Term | None:
    """A named distribution, or its density at a point."""
    family = family or conventions.FAMILIES.get(head.stem, "")
    if not family or (head.uppers[:1] and family != "chi2"):
        return None
    if head.lowers and family != "normal":  # whose subscript only says its dimension again
        return None
    before, after = _given(drafter, inside, "|;")
    if family == "normal" and not after and len(before) == 3:
        before, after = before[:1], before[1:]
    point, parameters = (before, after) if after else ([], before)
    expected = len(FAMILIES[family].parameters) if family in FAMILIES else len(parameters)
    if len(point) > 1 or (len(parameters) != expected and not head.core.font):
        return None
    if len(parameters) != expected or _has_other_parameters(drafter.usage, family, parameters):
        family = head.core.text + "'"
    elif family == "uniform" and drafter.usage.says(
        r"discrete uniform|\b(a|fair|the) die\b|\bdice\b"
    ):
        family = "discrete uniform"
    elif (
        family in ("normal", "lognormal")
        and parameters[1].op is Op.SYMBOL
        and letter_in(parameters[1].data) == r"\sigma"
        and not drafter.otherwise("σ", "σ as a variance")
    ):
        parameters[1] = build.power(parameters[1], build.TWO)
    law = build.distribution(family, *parameters)
    return build.density(point[0], law) if point else law


def _has_other_parameters(usage: Usage, family: str, parameters: Sequence[Term]) -> bool:
    """Whether the page may give a scale for our rate, or a standard deviation for our variance."""
    last = parameters[-1] if parameters else build.ONE
    letter = letter_in(last.data) if last.op is Op.SYMBOL else ""
    if last == build.ONE:
        return False
    if family in ("gamma", "exponential"):
        by_scale = usage.says(r"\bscale (param|@|\d)|shape(\W| and )scale")
        by_mean = family == "exponential" and usage.says(r"(with|has|having) mean (@|\d)")
        # A letter that is called the mean is turned into a rate with the suppositions.
        hinted = last.op is Op.NUMBER if by_mean else letter == r"\theta"
        return (by_scale or hinted) and not usage.says(r"\brate\b")
    if family == "normal" and (last.op is Op.NUMBER or letter in ("s", r"\tau", r"\lambda")):
        value = r"( of| is)? (@|\d)"
        other = usage.says(rf"(standard deviation|\bs\.?d\.?|precision){value}")
        return other and not usage.says(f"variance{value}")
    return False


def law(drafter: Drafter, node: Node) -> Term:
    """What follows `\\sim`."""
    items = node.factors
    logarithmic = len(items) == 3 and items[0].text in ("ln", "log")
    head = spell(items[logarithmic])
    if head is None or len(items) > 2 + logarithmic:
        return drafter.term(node)
    family = conventions.FAMILIES.get(head.stem) or conventions.FAMILIES_AFTER_TILDE.get(head.stem)
    if logarithmic:
        family = "lognormal" if family == "normal" else None
    if len(items) == 1:
        if family in ("chi2", "student", "f") and head.lowers:
            return build.distribution(family, *map(drafter.term, head.lowers[0].items))
        return drafter.term(node)
    bracket = items[-1].core
    if bracket.kind is not NodeKind.BRACKET:
        return drafter.term(node)
    if family is None and (head.core.kind is NodeKind.WORD or head.core.font):
        family = head.core.text
    return (family and distribution(drafter, head, bracket.children[0], family)) or drafter.term(
        node
    )
