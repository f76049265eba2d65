"""A formula that a note only quotes, set against the entries that its words name."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from derive.judging.checks.outcomes import Holds, Refuted
from derive.judging.library.casting import Cast, Casting, argument_of
from derive.judging.library.forms import Form
from derive.judging.library.letters import (
    bound_in,
    indices_of,
    letters_of,
    name_of,
    renamed,
    standard,
    tokens_of,
    without_limits,
)
from derive.judging.library.naming import Naming, Surroundings
from derive.maths.algebra import build
from derive.maths.algebra.assumptions import Assumptions
from derive.maths.algebra.budget import Budget
from derive.maths.algebra.printing import Style, latex, plain
from derive.maths.algebra.terms import Op, Term
from derive.maths.decide import results
from derive.maths.decide.engine import decide
from derive.maths.decide.results import Confirmed, Seek, Theorem
from derive.maths.decide.rows.claims import Equal
from derive.maths.decide.rows.counterexamples import agreement, counterexample_in
from derive.maths.decide.rows.senses import Sense, UpTo
from derive.maths.kernel.rewriting import Rule
from derive.maths.numeric.compare import Agreement
from derive.reading.model import Edit, EditKind, Link
from derive.reading.repair.repair import Repair
from derive.reading.repair.search import EVERY_KIND, edited
from derive.text.results import Code

MOST_CASTS = 240
CASTS_TO_MEND = 3
# In letters, numbers and named operations. Short formulas are alike by chance.
SHORTEST_MENDED = 3
SHORTEST_IN_STRANGE_LETTERS = 6
SHORTEST_REWRITTEN = 7
TOKENS_OF_A_SLIP = 2
_SCALES = tuple(map(build.number, (-1, 2, -2)))


@dataclass(frozen=True)
class Quotation:
    """`links` are the row, and then those that define its parts. `defined` are the page's names."""

    links: Sequence[Link]
    words: Surroundings
    defined: frozenset[str]

    def whole(self, changed: Link | None = None, side: Term | None = None) -> Term:
        """The right side with its parts put in, and one link's right side replaced."""
        formula, *values = (side if link is changed else link.right.term for link in self.links)
        names = (link.left.term for link in self.links[1:])
        parts = {name: value for name, value in zip(names, values, strict=True) if name and value}
        assert formula is not None
        for name, value in parts.items():
            build.common_shape((name, value))
        if self.has_constant:
            parts[build.UNNAMED_CONSTANT] = build.ZERO
        return standard(build.substitute(formula, parts))

    @property
    def left(self) -> Term:
        assert self.links[0].left.term is not None
        return self.links[0].left.term

    @property
    def kinds_of_slip(self) -> frozenset[EditKind]:
        """An entry's k may be the note's `p + 1`, and its f_i the same for every i."""
        free = {index for index in indices_of(self.whole()) if not bound_in(index)}
        is_stray = bool(free - indices_of(self.left))
        return EVERY_KIND - {EditKind.COUNT, *([] if is_stray else [EditKind.INDEX])}

    @property
    def has_constant(self) -> bool:
        right = self.links[0].right.term
        return right is not None and right.op is Op.ADD and build.UNNAMED_CONSTANT in right.args


class Comparison:
    """One quotation and one form."""

    def __init__(self, quotation: Quotation, form: Form, naming: Naming) -> None:
        self.quotation, self.naming = quotation, naming
        whole = quotation.whole()
        self._drops_limits = form.has_any_range or without_limits(whole) == whole
        self.form = form.unlimited if self._drops_limits else form
        self.formula = self._as_compared(whole)
        self.length = tokens_of(self.form.right).total()
        # Its name is at hand, and its left side is the right one: that tells more than its letters.
        self._is_pinned = naming is Naming.CLOSE and bool(form.entry.left)
        self._casting = Casting(self.form, quotation.left, quotation.words, quotation.defined)
        self._known: dict[tuple[Term, ...], list[Cast]] = {}

    def _as_compared(self, formula: Term) -> Term:
        return without_limits(formula) if self._drops_limits else formula

    def _casts(self, formula: Term) -> list[Cast]:
        letters = letters_of(formula, not any(part.shape for part in self.form.letters))
        if letters not in self._known:
            self._known[letters] = list(islice(self._casting.casts(letters), MOST_CASTS))
        return self._known[letters]

    def _sides(self, formula: Term, cast: Cast) -> tuple[Term, Term]:
        """The entry's and the note's. Beside `+ const`, each less its value at one point."""
        ours, theirs = self.form.right, renamed(formula, cast.parts)
        if not self.quotation.has_constant:
            return ours, theirs
        variable = cast.parts.get(argument_of(self.quotation.left) or build.ZERO)
        origin = {variable: build.symbol("#origin", shape=variable.shape)} if variable else {}
        if not origin:
            return ours, theirs
        return (
            build.subtract(ours, renamed(ours, origin)),
            build.subtract(theirs, renamed(theirs, origin)),
        )

    def _agrees(self, formula: Term, cast: Cast, scale: Term = build.ONE) -> bool:
        with suppress(build.ShapeError):
            ours, theirs = self._sides(formula, cast)
            ours = build.multiply(scale, ours)
            found = (agreement(point, ours, theirs) for point in self.form.points)
            return bool(self.form.points) and all(each is Agreement.EQUAL for each in found)
        return False

    @cached_property
    def _matches(self) -> list[Cast]:
        return [cast for cast in self._casts(self.formula) if self._agrees(self.formula, cast)]

    def _is_telling(self, cast: Cast) -> bool:
        if self.form.entry.usual_letters:
            return not cast.unmatched
        return cast.usual and (cast.unmatched < 2 or self.length >= SHORTEST_IN_STRANGE_LETTERS)

    def _is_likely(self, cast: Cast) -> bool:
        is_free = cast.usual and self._is_pinned and not self.form.entry.usual_letters
        fits = self._is_telling(cast) or is_free
        return fits and not self._casting.borrows_from_a_rival(cast)

    def confirmation(self) -> Holds | None:
        cast = next(filter(self._is_telling, self._matches), None)
        if cast is None or self.form.loose or self._casting.borrows_from_a_rival(cast):
            return None
        if self.quotation.words.picks_another(self.form.entry, self.form.place):
            return None
        if not (result := self._theorem(cast) or self._confirmed(self.formula, cast)):
            return None
        roles = dict(self.form.entry.letters)
        conditions = tuple(
            f"{plain(letter)} is the {roles[name_of(part)]}"
            for letter, part in cast.parts.items()
            if name_of(part) in roles and "#" not in repr(letter)
        )
        message = f"it is the known result {self.form.entry.name}"
        return Holds(Code.KNOWN_RESULT, message, result=result, conditions=conditions)

    def _confirmed(self, formula: Term, cast: Cast) -> Confirmed | None:
        """The formula in the entry's letters, against the entry."""
        result = decide(Equal(*self._sides(formula, cast), known=self.form.assumptions))
        return result if isinstance(result, Confirmed) else None

    def _theorem(self, cast: Cast) -> Theorem | None:
        """The row as it stands, from the entry in the row's letters."""
        rows = [(link.left.term, link.right.term) for link in self.quotation.links]
        (left, right), *parts = [(name, value) for name, value in rows if name and value]
        entry = self.form.assumptions
        letters = {part: letter for letter, part in cast.parts.items()}
        traits = {name_of(e) or e: entry.stated(part) for part, e in letters.items()}
        with suppress(build.ShapeError):
            bounds = tuple(renamed(each, letters) for each in entry.inequalities)
            script = Rule(left, self._ours(cast)), *(Rule(*part) for part in parts)
            known, variable = Assumptions(traits, bounds), argument_of(left)
            claim = Equal(left, right, known=known, script=script)
            if self.quotation.has_constant and variable:
                claim = replace(claim, sense=Sense(UpTo.TERM, (variable,)))
            return result if isinstance(result := decide(claim, seek=Seek.PROOF), Theorem) else None
        return None

    def is_legitimate(self) -> bool:
        if any(not (self.form.entry.usual_letters and cast.unmatched) for cast in self._matches):
            return True
        scales = (*_SCALES, *(build.divide(build.ONE, each) for each in _SCALES[1:]))
        return any(
            (self.form.entry.scalable and any(self._agrees(self.formula, cast, s) for s in scales))
            or self._agrees(self._with_signs_of_the_prose, cast)
            for cast in self._likeliest
        )

    @cached_property
    def _with_signs_of_the_prose(self) -> Term:
        """Where the page speaks of -m, that may be what plays the part."""
        names = {letter: name_of(letter) for letter in letters_of(self.formula)}
        turned = [e for e, name in names.items() if self.quotation.words.mentions(f"$-{name}$")]
        return renamed(self.formula, {letter: build.negate(letter) for letter in turned})

    def _ours(self, cast: Cast) -> Term:
        return renamed(self.form.right, {part: letter for letter, part in cast.parts.items()})

    @cached_property
    def _likeliest(self) -> list[Cast]:
        def shared(cast: Cast) -> int:
            with suppress(build.ShapeError):
                return len(set(self._ours(cast).walk()) & set(self.formula.walk()))
            return 0

        usable = filter(self._is_likely, self._casts(self.formula))
        return sorted(usable, key=lambda cast: (cast.unmatched, -shared(cast)))[:CASTS_TO_MEND]

    @cached_property
    def is_near(self) -> bool:
        """Whether an edit is worth looking for."""
        arrays = any(part.shape for part in self.form.letters)
        missing = len(self.form.letters) - len(letters_of(self.formula, not arrays))
        ours, theirs = (
            {token for token in tokens_of(term) if isinstance(token, tuple)}
            for term in (self.form.right, self.formula)
        )
        gap = abs(tokens_of(self.formula).total() - self.length)
        alike = len(ours ^ theirs) <= 1 and gap <= max(2, self.length // 3)
        alike = abs(missing) <= 1 and (alike or self.quotation.has_constant)
        return alike and self.length + len(ours) >= SHORTEST_MENDED and not self.form.loose

    def mended_by(self, formula: Term) -> Refuted | None:
        """`formula` is the quotation after an edit."""
        formula = self._as_compared(formula)
        if self.quotation.left.shape and self.formula.shape and not formula.shape:
            return None  # a law of magnitudes, quoted with its direction
        if len(letters_of(formula)) < len(letters_of(self.formula)) - _stray_indices(self.formula):
            return None
        usable = filter(self._is_likely, self._casts(formula))
        casts = self._likeliest if self._casts(formula) is self._casts(self.formula) else usable
        for cast in islice(casts, CASTS_TO_MEND):
            if self._agrees(formula, cast) and (mended := self._confirmed(formula, cast)):
                return self._refuted(self._difference(formula) or mended)
        return None

    def rewritten(self) -> Refuted | None:
        """It has nearly all that the entry has, in another arrangement."""
        link, *parts = self.quotation.links
        is_long = self.length >= SHORTEST_REWRITTEN
        marked = self._casts_but_for_a_mark()
        casts = marked or (self._likeliest if is_long or self._is_pinned else [])
        if parts or (self._matches and not marked):  # in other letters, it is the entry itself
            return None
        for cast in casts[:1]:
            with suppress(build.ShapeError):
                ours = self._ours(cast)
                one, other = tokens_of(ours), tokens_of(self.formula)
                lacks, adds = (one - other).total(), (other - one).total()
                is_slight = bool(is_long or marked) or (lacks <= 1 and not adds)
                if (
                    lacks + adds <= TOKENS_OF_A_SLIP
                    and is_slight
                    and (refuted := self._difference(ours))
                ):
                    return replace(self._refuted(refuted), fix=_fix(link, ours))
        return None

    def _casts_but_for_a_mark(self) -> list[Cast]:
        """With the v̂ of the entry, where the row has v and the page has both."""
        lenient = Casting(self.form, self.quotation.left, self.quotation.words, frozenset())
        for cast in islice(lenient.casts(letters_of(self.formula)), 1):
            if cast.unmatched <= SHORTEST_MENDED and self._agrees(self.formula, cast):
                parts = {
                    build.symbol(part.data, *each.args, shape=each.shape)
                    if name_of(part) in self.quotation.defined and each.op is part.op is Op.SYMBOL
                    and name_of(each) in name_of(part) and name_of(each) != name_of(part)
                    else each: part
                    for each, part in cast.parts.items()
                }  # fmt: skip
                return [replace(cast, parts=parts)] if parts != cast.parts else []
        return []

    def _refuted(self, result: results.Refuted | Confirmed) -> Refuted:
        message = f"it is not the known result {self.form.entry.name}"
        example = counterexample_in(result) if isinstance(result, results.Refuted) else None
        if example:
            example = replace(
                example, summary=f"with the known formula on the left, {example.summary}"
            )
        return Refuted(Code.WRONG_FORMULA, message, (), example, result=result)

    def _difference(self, right: Term) -> results.Refuted | None:
        known = self.form.assumptions
        for cast in self._casts(right)[:1]:
            traits = {name_of(e) or e: known.stated(part) for e, part in cast.parts.items()}
            known = replace(known, traits=traits, inequalities=(), laws={})
        result = decide(Equal(right, self.formula, known=known), seek=Seek.COUNTEREXAMPLE)
        return result if isinstance(result, results.Refuted) else None


def _stray_indices(formula: Term) -> int:
    """Mending an index may make two letters one. Nothing else may lose a letter."""
    letters = letters_of(formula)
    return len(letters) - len({name_of(letter) or letter for letter in letters})


def _fix(link: Link, right: Term) -> str:
    assert link.right.term is not None
    bold = any(font in link.right.expanded for font in (r"\mathbf", r"\boldsymbol", r"\bm"))
    return f"{link.left.latex} = {latex(right, Style(bold=bold))}"


def is_about_one_member(link: Link) -> bool:
    """`g_j = f(μ_k)` is no quotation of anything."""
    assert link.left.term is not None and link.right.term is not None
    left, right = (
        {index for index in indices_of(side) if index.op is Op.SYMBOL} & side.symbols
        for side in (link.left.term, link.right.term)
    )
    if link.left.term.op is Op.PROBABILITY or not (left and right):
        return True
    return bool(left & right)


def slips(
    quotation: Quotation, near: Sequence[Comparison]
) -> Iterator[tuple[Link, Comparison, Refuted]]:
    """Single edits first, each with the link that it is made in."""
    for link in quotation.links if near else ():
        for edit, side in edited(link.right, quotation.kinds_of_slip, Budget()):
            yield from _mended(link, edit, lambda: quotation.whole(link, side), near)  # noqa: B023
    for comparison in near:
        if failure := comparison.rewritten():
            yield quotation.links[0], comparison, failure


def _mended(
    link: Link, edit: Edit, whole: Callable[[], Term], near: Sequence[Comparison]
) -> Iterator[tuple[Link, Comparison, Refuted]]:
    with suppress(build.ShapeError):
        formula = whole()
        for comparison in near:
            if failure := comparison.mended_by(formula):
                yield link, comparison, replace(failure, repair=Repair(((link.right, edit),)))
