"""Write out the notions that `glossary.toml` defines, as further hypotheses."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from derive.reading.explicit.pieces import Formula, glossary
from derive.reading.explicit.sentences import Clause, Notion, Sentence
from derive.reading.notation.spelling import spell
from derive.text.latex.tree import NodeKind

_SPARE_LETTERS = (
    *(r"\xi", r"\kappa", r"\iota", r"\eta", r"\upsilon", r"\tau", r"\nu", r"\zeta", r"\omega"),
    *"wvsrqlmbchgu",
    *(r"\Xi", r"\Upsilon", r"\Psi"),
)
_USUAL_VARIABLES = ("x", "z", "t", "s", r"\lambda", "r", "y")
_SLOT = re.compile(r"<(\w+)(?:\.(\w+))?>")
_NAME = re.compile(r"(?P<head>.+?)(?:_(?P<index>\{.*\}|\\?\w+))?(?:\s*(?:\\left)?\(.*\))?", re.S)
_BOUND = ("u", "v", "k", "j")
_ATOMS = (NodeKind.LETTER, NodeKind.NUMBER, NodeKind.SCRIPT, NodeKind.BRACKET)


def _letters(formulas: Iterable[Formula]) -> set[str]:
    return {node.text for each in formulas for tree in each.run.trees for node in tree.walk()}


def _names(formula: Formula) -> set[str]:
    """As they are labelled, with their accents and subscripts."""
    nodes = (node for tree in formula.run.trees for node in tree.walk())
    return {name.label for node in nodes if (name := spell(node))}


def _written(formula: Formula, side: int = 0) -> str:
    return formula.sides[side].span.text.strip()


def commands_in(text: str, *, rivals: bool) -> tuple[str, list[str]]:
    """Definitions of its commands on which authors differ, and what else those may mean."""
    used = {*re.findall(r"\\[a-zA-Z]+", text)}
    found = {name: entry for name, entry in glossary()["commands"].items() if name in used}
    sense = "rival" if rivals else "usual"
    definitions = (rf"\def{name}{{{entry[sense]}}}" for name, entry in found.items())
    return "".join(definitions), [entry["rival_is"] for entry in found.values()]


class Glossary:
    """With `rivals`, a notion on which authors differ has its less usual meaning.

    `parse` reads the text of a hypothesis. `taken` says what each notion was written out as.
    """

    def __init__(
        self,
        parse: Callable[[str], list[Sentence]],
        formulas: Iterable[Formula],
        names: Iterable[str],
        *,
        rivals: bool = False,
    ) -> None:
        used = _letters(formulas) | set(names)
        self._spare = (letter for letter in _SPARE_LETTERS if letter not in used)
        self._parse, self._rivals = parse, rivals
        self._bound: dict[str, str] = {}
        self.taken: list[str] = []
        self.other_meanings: list[str] = []

    def written_out(self, sentence: Sentence) -> Iterator[Sentence]:
        """The sentence, and then what its notions say."""
        yield sentence
        for clause in sentence.ranges:
            if clause.description and clause.description.notions:
                raise clause.subjects[0].unreadable("this “for all” is not read")
        for clause in sentence.clauses:
            for notion in clause.description.notions if clause.description else ():
                for text in self._meaning(notion, clause, bool(sentence.ranges)):
                    self.taken.append(text.replace("$", ""))
                    for each in self._parse(text):
                        ranges = [*sentence.ranges, *each.ranges]
                        yield from self.written_out(replace(each, ranges=ranges))

    def conclusion(self, key: str, formulas: Sequence[Formula]) -> list[str]:
        """The hypotheses, and lastly the formula, that a claim in words comes to."""
        slots = {"x": formulas[0]} | {str(n): each for n, each in enumerate(formulas) if n}
        return self._filled(glossary()["conclusions"][key], slots, formulas[0])

    def _meaning(self, notion: Notion, clause: Clause, is_general: bool) -> Iterator[str]:
        entry, place = glossary()["notions"][notion.key], clause.subjects[0]
        if isinstance(entry, dict) and "in_itself" in entry:
            is_own = bool(notion.formulas) and _names(place) <= _names(notion.formulas[0])
            entry = entry["in_itself" if is_own and not clause.subjects[1:] else "usual"]
        elif isinstance(entry, dict):
            self.other_meanings.append(entry["rival_is"])
            entry = entry["rival" if self._rivals else "usual"]
        templates = [entry] if isinstance(entry, str) else entry
        whole = " ".join(templates)
        slots = {str(n): each for n, each in enumerate(notion.formulas, 1)}
        if "<y>" in whole or "<all>" in whole:
            is_ordered = bool(slots) and "<all>" not in whole
            if clause.listed or len(clause.subjects) < 2 or (is_ordered and clause.subjects[2:]):
                raise place.unreadable("this is read only of two things that are named")
            pairs = list(combinations(clause.subjects, 2))[: 1 if "<all>" in whole else None]
            for one, other in pairs:
                yield from self._filled(templates, {**slots, "x": one, "y": other}, place, clause)
            return
        if "<new" in whole and (clause.listed or is_general):
            raise place.unreadable("this is not read of a whole family")
        if clause.listed and "<last" in whole:
            yield from self._filled(
                templates, {**slots, "x": place, "last": clause.subjects[-1]}, place
            )
            return
        if clause.listed:
            member = f"{self._part(place, 'head')}_{{{self._letter('m', place)}}}"
            general = [each.replace("<x>", member) for each in templates]
            every = f" for all ${self._letter('m', place)}$"
            yield from (each + every for each in self._filled(general, slots, place))
            return
        for subject in clause.subjects:
            yield from self._filled(templates, {**slots, "x": subject}, place)

    def _filled(
        self,
        templates: Sequence[str],
        slots: dict[str, Formula],
        place: Formula,
        clause: Clause | None = None,
    ) -> list[str]:
        witnesses: dict[str, str] = {}

        def fill(slot: re.Match[str]) -> str:
            name = slot[1]
            if name in _BOUND:
                return self._letter(name, place)
            if name.startswith("new"):
                if name not in witnesses:
                    witnesses[name] = self._fresh(place)
                return witnesses[name]
            if name == "all" and clause:
                variable = self._part(slots["1"], "variable")
                return r" \cdot ".join(f"({variable} - {_written(s)})" for s in clause.subjects)
            if name not in slots:
                raise place.unreadable("a part of its description is missing")
            return self._part(slots[name], slot[2])

        return [_SLOT.sub(fill, template) for template in templates]

    @staticmethod
    def _part(formula: Formula, part: str | None) -> str:
        text, tree = _written(formula), formula.sides[0].tree
        if part is None:
            is_atom = tree and (tree.core.kind in _ATOMS or spell(tree))
            return text if is_atom else rf"\left({text}\right)"
        if part == "bare":
            return text
        if part == "whole":
            return formula.span.text.strip()
        if part == "equation":
            return formula.span.text.strip() if formula.signs else f"{text} = 0"
        if part == "right":
            return _written(formula, len(formula.sides) - 1)
        if part == "gap":
            return rf"{text} - \left({_written(formula, 1)}\right)" if formula.signs else text
        if part == "variable":
            found = next((v for v in _USUAL_VARIABLES if v in _letters([formula])), None)
        else:
            named = _NAME.fullmatch(text)
            found = named and named[part]
        if not found:
            raise formula.unreadable(f"the {part} of `{text[:40]}` is not clear")
        return found[1:-1] if part == "index" and found.startswith("{") else found

    def _letter(self, name: str, place: Formula) -> str:
        if name not in self._bound:
            self._bound[name] = self._fresh(place)
        return self._bound[name]

    def _fresh(self, place: Formula) -> str:
        if (letter := next(self._spare, None)) is None:
            raise place.unreadable("no letter is left in which to write out its meaning")
        return letter
