"""Read the text of a claim and of its hypotheses, as far as their sentences."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import claim
from derive.maths.decide.claim import Given
from derive.maths.decide.hypotheses.theory import Theory
from derive.reading.explicit.assembly import Assembly, Stated
from derive.reading.explicit.claims import ExplicitClaim, Goal, UnreadableGiven, naming
from derive.reading.explicit.glossary import Glossary, commands_in
from derive.reading.explicit.pieces import Formula, Piece, pieces_of
from derive.reading.explicit.rewordings import reworded, with_antecedent
from derive.reading.explicit.sentences import (
    Sentence,
    conclusion_in,
    directions_of,
    sentence_of,
    split,
    split_variables,
)
from derive.text.latex.errors import Unreadable
from derive.text.latex.macros import Macros
from derive.text.latex.tokens import tokenize
from derive.text.results import Code
from derive.text.source import Source

MOST_CHARACTERS = 20_000
MOST_GIVENS = 100


def read_claim(
    source: Source,
    given: Sequence[str],
    macros: str = "",
    known: Iterable[Term] = (),
    inherited: Sequence[Given] = (),
    *,
    rivals: bool = False,
) -> ExplicitClaim:
    """The `known` symbols keep their shapes, and the `inherited` givens hold beside the others.

    Raises `UnreadableGiven`, `Unreadable` for the claim itself, and `ShapeClash`.
    """
    commands, known = Macros(), list(known)
    typed = " ".join([source.text, *given])
    preamble, senses = commands_in(typed, rivals=rivals)
    commands.expand(tokenize(preamble + macros))
    if len(given) > MOST_GIVENS:
        raise UnreadableGiven(given[MOST_GIVENS], f"a claim may have {MOST_GIVENS} givens at most")
    parts: list[tuple[str, list[Piece]]] = []
    for text in given:
        with naming(text):
            for part in _worded(_pieces(Source("<given>", text), commands)):
                whole = with_antecedent(part, [each for _, each in parts])
                parts += [(text, each) for each in (_worded(whole) if whole != part else [part])]
    pieces, moving = split_variables(_pieces(source, commands))

    def parse(text: str) -> list[Sentence]:
        return [*map(sentence_of, _worded(_pieces(Source("<given>", text), commands)))]

    everything = (*pieces, *moving, *(piece for _, part in parts for piece in part))
    formulas = [piece for piece in everything if isinstance(piece, Formula)]
    glossary = Glossary(parse, formulas, (each.data for each in known), typed, rivals=rivals)

    def hypotheses(part: Sequence[Piece], text: str | None) -> list[Stated]:
        with naming(text):
            return [Stated(each, text) for each in glossary.written_out(sentence_of(part))]

    stated = [each for text, part in parts for each in hypotheses(part, text)]
    read = []
    for premises, conclusion in directions_of(pieces):
        own = [h for each in premises for part in _worded(each) for h in hypotheses(part, None)]
        if worded := conclusion_in(conclusion):
            *texts, formula = glossary.conclusion(*worded)
            sentences = (
                s for text in texts for each in parse(text) for s in glossary.written_out(each)
            )
            own += [Stated(each, None) for each in sentences]
            conclusion = _pieces(Source("<claim>", f"${formula}$"), commands)
        reader = Assembly(sentence_of(conclusion), [*map(replace, stated), *own], known, inherited)
        read.append(reader.read(moving))
        if worded and not all(_is_about(worded[0], goal) for goal in read[-1].goals):
            raise worded[2][0].unreadable(f"this word is read only of declared {worded[0]}")
    goals = tuple(goal for each in read for goal in each.goals)
    guesses = (*glossary.taken, *(guess for each in read for guess in each.guesses))
    senses += glossary.other_meanings
    return ExplicitClaim(
        goals, tuple(dict.fromkeys(guesses)), tuple(senses), glossary.possibly_complex
    )


def _is_about(kind: str, goal: Goal) -> bool:
    whole = goal.relation or build.relation("=", *(side.term for side in goal.sides))
    if kind == "arrays":
        return any(each.shape for each in whole.symbols) or whole.has(Op.MATRIX)
    if kind == "integers":
        theory = Theory(claim.Claim(whole, goal.given))
        letters = theory.written_out(whole).symbols - claim.STANDARD_FUNCTIONS
        return all(s.args or Trait.INTEGER in theory.traits_of(s) for s in letters)
    return True


def _worded(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """The sentences of a hypothesis, in the words of the grammar."""
    return [each for part in split(pieces, ";") for each in split(reworded(part), ";")]


def _pieces(source: Source, macros: Macros) -> list[Piece]:
    if len(source.text) > MOST_CHARACTERS:
        raise Unreadable(Code.OVER_LIMIT, f"it is over {MOST_CHARACTERS:,} characters long", 0, 0)
    return pieces_of(source, macros)
