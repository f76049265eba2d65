"""A verdict is about the mathematics, so what does not change that must not change it."""

from string import Template

from hypothesis import given, settings
from hypothesis import strategies as st

from derive import check_text

# Each with the verdicts of its steps.
NOTES = {
    "@($x+$a)^2 = $x^2 + 2$a$x + $a^2@": ["proved"],
    "@($x+$a)^2 = $x^2 + $a^2@": ["wrong"],
    "@($x+1)($x-3) = $x^2 + 2$x - 3@": ["wrong"],
    r"@\frac{d}{d$x} $a$x^3 = 3$a$x^2@": ["proved"],
    r"@\frac{d}{d$x} $a$x^3 = 2$a$x^2@": ["wrong"],
    "@3$x + 5 = $x + 11@\n@2$x = 6@\n@$x = 3@": ["given", "proved", "proved"],
    "@3$x + 5 = $x + 11@\n@2$x = 16@\n@$x = 8@": ["given", "wrong", "proved"],
    "@$y = $a($x - 2) + 2$a = $a$x@": ["given", "proved"],
    "@$y = $a($x - 2) + 2$a = $a$x + 4$a@": ["given", "wrong"],
    "@$x + $y = 3@\n@$x - $y = 3@": ["given", "given"],
    r"@7 \cdot 8 = 54@": ["wrong"],
}
LEAD_INS = [
    *("We have", "Then", "Now", "Recall that", "Note that", "The cross term gives", "Next,"),
    *("The result satisfies", "Observe:", "As before,", "In our model,", "A short step shows"),
]
EXAMPLES = [
    "",
    "**Example 1.** Solve\n@2$x + 1 = 7@\n@$x = 3@",
    "**Example 2.** Let ~$a = 0~ and ~$x = 1~. Then\n@$y = $a + $x = 1@",
    r"**Example 3.** Take" + "\n" + r"@$y = \sin $x + $a@",
]
letters = st.permutations("abcsuvwxyz").map(lambda some: dict(zip("xya", some, strict=False)))


def written(text, names):
    return Template(text).substitute(names).replace("@", "$$").replace("~", "$")


@settings(max_examples=150)
@given(
    st.sampled_from(sorted(NOTES)),
    st.sampled_from(LEAD_INS),
    letters,
    st.sampled_from(EXAMPLES),
    st.sampled_from(EXAMPLES),
)
def test_verdicts_survive_wording_letters_and_neighbours(note, lead_in, names, before, after):
    opening = f"## Before\n\n{written(before, names)}\n\n## Here\n\n{lead_in}\n"
    body = written(note, names)
    first = opening.count("\n") + 1
    lines = range(first, first + body.count("\n") + 1)
    steps = check_text(f"{opening}{body}\n\n## After\n\n{written(after, names)}\n").steps
    assert [step.verdict for step in steps if step.line in lines] == NOTES[note]
