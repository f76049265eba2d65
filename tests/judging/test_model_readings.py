"""What a model's word can do to a row, and what only derive can."""

from hypothesis import given as drawn
from hypothesis import strategies as st

from derive.judging.checker import check_document
from derive.judging.model_readings import PlacedReading
from derive.text.documents import read_text
from derive.text.results import CitedHypothesis, Code, Opinion, Verdict
from derive.text.source import Span

QUOTED = "We state without proof that\n$$P = 4 u$$\n"
ALARM = "Expanding,\n$$(a + b)^2 = a^2 - 2ab + b^2$$\n"
FACTS = ("$w = 2 u$", "$P = 2 (u + w)$")


def read(note, says, claim="", given=(), mended="", row="", line=2, cites=None):
    document = read_text(note)
    source = document.blocks[0].span.source
    start = sum(len(text) + 1 for text in note.split("\n")[: line - 1])
    span = Span(source, start, note.index("\n", start))
    cited = tuple(CitedHypothesis(text, cites) for text in given)
    reading = PlacedReading(span, Opinion(says), row, claim, cited, mended, "Because.")
    return check_document(document, readings=[reading])


def outcome(report):
    return report.steps[-1].verdict, [warning.code for warning in report.warnings]


def test_a_slip_is_wrong_where_it_fails_and_its_mended_form_holds():
    report = read(QUOTED, "slip", given=FACTS, mended="P = 6 u")
    assert outcome(report) == (Verdict.WRONG, [])
    assert "$w = 2 u$ (recalled)" in str(report.steps[0].reading)


def test_a_word_alone_is_a_doubt():
    for given, mended in (
        ((), "P = 6 u"),
        (FACTS, ""),
        (FACTS, "P = 7 u"),
        (("$P = 6 u$",), "P = 6 u"),
        (("$P / 6 = u$",), "P = 6 u"),
        (("$u > 0$", "$u < 0$", *FACTS), "P = 6 u"),
        ((r"$\nonsense{$",), "P = 6 u"),
    ):
        report = read(QUOTED, "slip", given=given, mended=mended)
        assert outcome(report) == (Verdict.GIVEN, [Code.POSSIBLE_SLIP])
        assert report.warnings[0].reading


def test_a_claim_about_something_else_decides_nothing():
    report = read(QUOTED, "slip", "V = 2 r", ["$V = d$", "$d = 3 r$"], "V = 3 r")
    assert outcome(report) == (Verdict.GIVEN, [Code.POSSIBLE_SLIP])
    assert outcome(read(QUOTED, "holds", "a + b = b + a")) == (Verdict.GIVEN, [])


def test_a_hypothesis_that_repeats_the_claim_confirms_nothing():
    for text, cites in (
        ("$P = 4u$", 1),
        ("$4 u = P$", None),
        ("$P - 4u = 0$", None),
        ("$2P = 8u$", 2),
    ):
        assert outcome(read(QUOTED, "holds", given=[text], cites=cites)) == (Verdict.GIVEN, [])


def test_hypotheses_that_cannot_all_hold_confirm_nothing():
    report = read(QUOTED, "holds", given=["$w = 1$", "$w = 2$"])
    assert (report.steps[0].verdict, len(report.objections)) == (Verdict.GIVEN, 1)


def test_a_restatement_cannot_quietly_mend_the_row():
    for claim in ("P = 6 u", "x = x"):
        assert outcome(read(QUOTED, "holds", claim, FACTS)) == (Verdict.GIVEN, [])


def test_an_alarm_that_is_set_aside_stays_visible():
    report = read(ALARM, "no-claim")
    assert outcome(report) == (Verdict.GIVEN, [Code.SET_ASIDE])
    assert "Because." in str(report.warnings[0].reading)
    assert outcome(read(ALARM, "holds", given=["$b = 0$"])) == (Verdict.PROVED, [Code.SET_ASIDE])
    assert outcome(read(ALARM, "holds")) == (Verdict.UNCHECKED, [Code.POSSIBLE_SLIP])


def test_the_author_has_the_last_word():
    note = ALARM.replace("Expanding,", "<!-- derive: verify -->")
    assert outcome(read(note, "no-claim")) == (Verdict.WRONG, [])
    note = QUOTED.replace("We state without proof that", "<!-- derive: ignore -->")
    assert read(note, "slip", given=FACTS, mended="P = 6 u").steps[0].verdict is Verdict.GIVEN


def test_a_quote_picks_one_of_the_signs_on_a_line():
    note = "Recall that\n$Q = 4 u$, $P = 4 u$ and $R = 4 u$.\n"
    report = read(note, "slip", given=FACTS, mended="P = 6 u", row="P = 4 u")
    assert [step.latex for step in report.steps if step.verdict is Verdict.WRONG] == ["P = 4 u"]


def test_a_slip_may_lie_in_the_words():
    note = "A side is 3 long.\nThe area $A$ is therefore 6.\n"
    report = read(note, "slip", "A = 6", ["$A = s^2$", "$s = 3$"], "A = 9")
    assert [(step.line, step.verdict) for step in report.steps] == [(2, Verdict.WRONG)]


FORMULAS = st.sampled_from(
    ["", "P = 4 u", "P = 6 u", "u = 0", "1 = 2", r"\def\a{\a}\a = 1", "$", *FACTS]
)


@drawn(
    st.sampled_from([QUOTED, ALARM]),
    st.sampled_from(list(Opinion)),
    FORMULAS,
    st.lists(FORMULAS.filter(bool), max_size=3),
    FORMULAS,
)
def test_whatever_an_answer_changes_is_shown_as_resting_on_it(note, says, claim, given, mended):
    (before,) = check_document(read_text(note)).steps
    report = read(note, says, claim, given, mended)
    (after,) = report.steps
    assert after.reading or after.verdict is before.verdict
    assert all(warning.reading for warning in report.warnings)
    assert before.verdict is not Verdict.WRONG or after.verdict is Verdict.WRONG or report.warnings
