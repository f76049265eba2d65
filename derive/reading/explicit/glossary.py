"""Write out the notions that `glossary.toml` defines, as further hypotheses."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from derive.reading.explicit.pieces import Formula, glossary
from derive.reading.explicit.sentences import Clause, Notion, Sentence
from derive.reading.explicit.slots import (
    count_of,
    is_member,
    letters_of,
    names_of,
    part_of,
    unknown_of,
    written_for,
)

_SPARE_LETTERS = (
    *(r"\xi", r"\kappa", r"\iota", r"\eta", r"\upsilon", r"\tau", r"\nu", r"\zeta", r"\omega"),
    *"wvsrqlmbchgu",
    *(r"\Xi", r"\Upsilon", r"\Psi"),
)
_SLOT = re.compile(r"<(\w+)(?:\.(\w+))?>")
_BOUND = ("u", "v", "k", "j")


def commands_in(text: str, *, rivals: bool) -> tuple[str, list[str]]:
    """Definitions of its commands on which authors differ, and what else those may mean."""
    used = {*re.findall(r"\\[a-zA-Z]+", text)}
    found = {name: entry for name, entry in glossary()["commands"].items() if name in used}
    sense = "rival" if rivals else "usual"
    definitions = (rf"\def{name}{{{entry[sense]}}}" for name, entry in found.items())
    return "".join(definitions), [entry["rival_is"] for entry in found.values()]


class Glossary:
    """With `rivals`, a notion on which authors differ has its less usual meaning.

    `parse` reads a hypothesis, and `text` is all that was typed. `taken` says what each notion was
    written out as.
    """

    def __init__(
        self,
        parse: Callable[[str], list[Sentence]],
        formulas: Iterable[Formula],
        names: Iterable[str],
        text: str,
        *,
        rivals: bool = False,
    ) -> None:
        used = letters_of(formulas) | set(names)
        self._spare = (letter for letter in _SPARE_LETTERS if letter not in used)
        self._parse, self._text, self._rivals = parse, text, rivals
        self._bound: dict[str, str] = {}
        self.taken: list[str] = []
        self.other_meanings: list[str] = []
        self._widened: dict[str, None] = {}
        self._real: set[str] = set()

    def written_out(self, sentence: Sentence) -> Iterator[Sentence]:
        """The sentence, and then what its notions say."""
        yield sentence
        for clause in sentence.ranges:
            if clause.description and clause.description.notions:
                raise clause.subjects[0].unreadable("this “for all” is not read")
        for clause in sentence.clauses:
            self._note_field(clause)
            for notion in clause.description.notions if clause.description else ():
                for text in self._meaning(notion, clause, bool(sentence.ranges)):
                    self.taken.append(text.replace("$", ""))
                    for each in self._parse(text):
                        ranges = [*sentence.ranges, *each.ranges]
                        yield from self.written_out(replace(each, ranges=ranges))

    @property
    def possibly_complex(self) -> tuple[str, ...]:
        """The roots and eigenvalues so far that are not said to be real."""
        return tuple(name for name in self._widened if name not in self._real)

    def _note_field(self, clause: Clause) -> None:
        roles = clause.description.roles if clause.description else set()
        names = [part_of(each, "bare") for each in clause.subjects if each.is_name]
        if clause.relation and clause.relation.signs == [r"\in"]:
            self._real.update(names, [part_of(clause.relation, "bare")])
        if roles & {"real", "INTEGER"}:
            self._real.update(names)
        if "widened" in roles:
            self._widened |= dict.fromkeys(names)

    def conclusion(self, about: str, key: str, formulas: Sequence[Formula]) -> list[str]:
        """The hypotheses, and lastly the formula, that a claim in words comes to."""
        slots = {"x": formulas[0]} | {str(n): each for n, each in enumerate(formulas) if n}
        return self._filled(self._sense(glossary()["conclusions"][about][key]), slots, formulas[0])

    def _sense(self, entry: Any) -> list[str]:
        if isinstance(entry, dict):
            self.other_meanings += [entry["rival_is"]] if "rival" in entry else []
            entry = entry["rival" if self._rivals and "rival" in entry else "usual"]
        return [entry] if isinstance(entry, str) else entry

    def _meaning(self, notion: Notion, clause: Clause, is_general: bool) -> Iterator[str]:
        entry, place = glossary()["notions"][notion.key], clause.subjects[0]
        if isinstance(entry, dict) and "of_functions" in entry and unknown_of(notion.formulas[0]):
            for subject in clause.subjects:
                name, equation = part_of(subject, "name"), written_for(notion.formulas[0], subject)
                yield entry["of_functions"].replace("<x>", name).replace("<equation>", equation)
            return
        if isinstance(entry, dict) and "rival_with" in entry:
            pattern = entry["rival_with"].replace("<x>", re.escape(part_of(place, "head")))
            entry = entry["rival"] if re.search(pattern, self._text) else entry
        elif isinstance(entry, dict) and "in_itself" in entry:
            is_own = bool(notion.formulas) and names_of(place) <= names_of(notion.formulas[0])
            entry = entry["in_itself" if is_own and not clause.subjects[1:] else "usual"]
        elif isinstance(entry, dict) and not re.search(entry.get("only_with", ""), self._text):
            raise place.unreadable(entry["otherwise"])
        templates = self._sense(entry)
        whole = " ".join(templates)
        slots = {str(n): each for n, each in enumerate(notion.formulas, 1)}
        if "…" in notion.key:
            count = count_of(*notion.formulas)
            templates = [each.replace("<count>", count) for each in templates]
        if "<z>" in whole:
            if clause.listed or len(clause.subjects) != 3:
                raise place.unreadable("this is read only of three things that are named")
            yield from self._filled(
                templates, dict(zip("xyz", clause.subjects, strict=True)), place
            )
            return
        if "<y>" in whole or "<all>" in whole:
            is_ordered = (slots and "<all>" not in whole) or notion.key in glossary()["ordered"]
            if clause.listed or len(clause.subjects) < 2 or (is_ordered and clause.subjects[2:]):
                raise place.unreadable("this is read only of two things that are named")
            pairs = list(combinations(clause.subjects, 2))[: 1 if "<all>" in whole else None]
            for one, other in pairs:
                yield from self._filled(templates, {**slots, "x": one, "y": other}, place, clause)
            return
        # One witness would serve every member, and so make them all alike.
        is_one = "<x.head>_" in whole or "<x.every>" in whole or not is_member(place)
        if "<new" in whole and (clause.listed or is_general or not is_one):
            raise place.unreadable("this is not read of a whole family")
        if clause.listed and "<last" in whole:
            count_of(place, clause.subjects[-1])
            yield from self._filled(
                templates, {**slots, "x": place, "last": clause.subjects[-1]}, place
            )
            return
        if clause.listed:
            member = f"{part_of(place, 'head')}_{{{self._letter('m', place)}}}"
            general = [re.sub("<x(.bare)?>", lambda _: member, each) for each in templates]
            general = [each.replace("<x.every>", "") for each in general]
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
                variable = part_of(slots["1"], "variable")
                return r" \cdot ".join(
                    f"({variable} - {part_of(s, None)})" for s in clause.subjects
                )
            if name not in slots:
                raise place.unreadable("a part of its description is missing")
            if slot[2] == "of_x" and not names_of(slots["x"]) <= names_of(slots[name]):
                raise place.unreadable("it does not occur in what it is to optimise")
            return part_of(slots[name], slot[2])

        return [_SLOT.sub(fill, template) for template in templates]

    def _letter(self, name: str, place: Formula) -> str:
        if name not in self._bound:
            self._bound[name] = self._fresh(place)
        return self._bound[name]

    def _fresh(self, place: Formula) -> str:
        if (letter := next(self._spare, None)) is None:
            raise place.unreadable("no letter is left in which to write out its meaning")
        return letter
