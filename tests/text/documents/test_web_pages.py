import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.text.documents import read_text
from derive.text.documents.model import Maths, Skipped
from tests.text.documents.blocks import maths, of_kind, words
from tests.text.documents.test_reader_fuzz import assert_sound

A = "<mi>a</mi>"


def annotated(tex):
    annotation = f'<annotation encoding="application/x-tex">{tex}</annotation>'
    return f"<math><semantics>{A}{annotation}</semantics></math>"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('<math alttext="a^{2}%\n+1">' + A + "</math>", ["$a^{2}+1$"]),
        (r'<math alttext="5\%%&#10;+1">' + A + "</math>", [r"$5\%+1$"]),
        (f'<math alttext="the letter a"><!-- c -->{A}</math>', ["$a$"]),
        (annotated("b &lt; c % why\n+ 1"), ["$b<c+1$"]),
        (annotated(r"\ownmacro"), ["$a$"]),
        ("<dd>" + annotated(r"{\displaystyle b=c}") + ".</dd>", ["$$b=c$$"]),
        ("<math><mn>2</mn><mo>&InvisibleTimes;</mo><mn>3</mn></math>", [r"$2\cdot3$"]),
        (f'<math><mfenced open="[" close=")">{A}{A}</mfenced></math>', ["$[a,a)$"]),
        ('<span class="math inline"><em>a</em><sup>2</sup> + 1</span>', ["$a^{2}+1$"]),
        ('<span class="math inline">a&#39;_1</span>', ["$a'_1$"]),
        (r'<div class="math"><span class="eqno">(1)</span>\[a\]</div>', ["$$a$$"]),
        ('<div class="math"><p><img src="a.png" alt="a=b"/></p></div>', ["$$a=b$$"]),
        ('<img class="math" alt="a"> <d-math block>b</d-math>', ["$a$", "$$b$$"]),
        ('<div class="math">some plain words here</div><code><math>' + A + "</math></code>", []),
        (r'<div class="arithmatex">\[a\] \[b\]</div>', ["$$a$$", "$$b$$"]),
        ('<mjx-container><svg><g data-latex="a^2"></g></svg></mjx-container>', ["$a^2$"]),
        (
            f'<span class="MathJax">a<math>{A}</math></span><script type="math/tex">a</script>',
            ["$a$"],
        ),
        (r"\(a &#60; b\)", ["$a<b$"]),
    ],
)
def test_finds_the_maths(page, expected):
    assert maths(page, "html") == expected


def test_a_drawing_is_no_prose_and_its_lines_do_not_end_the_sentence():
    page = f'Let <span class="katex"><math>\n\n{A}\n</math><span>a</span></span> be big. $b$'
    document = read_text(page, "html")
    assert words(page, "html") == "Let be big."
    assert "\n\n" not in document.blocks[2].text
    assert [block.span.line for block in of_kind(Maths, document)] == [1, 4]


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        ("<mjx-container><svg></svg></mjx-container>", "only its drawing"),
        ("<math><apply><plus/><ci>a</ci></apply></math>", "not presentation MathML"),
        (f"<math><mfrac>{A}</mfrac></math>", "2 parts"),
        (f"<math>{A}<p>", "never closed"),
        (f"<math>{'<msqrt>' * 3000}</math>", "nests"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_not_read_is_named(page, reason):
    document = read_text(f"{page}<math>{A}</math>", "html")
    assert reason in of_kind(Skipped, document)[0].message
    assert len(of_kind(Maths, document)) == 1


NAMES = "math mrow mi mo mtable mtr mlabeledtr mtd msup mover mfenced mmultiscripts semantics"
TAGS = [f"<{end}{name}>" for name in NAMES.split() for end in ("", "/")]


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*TAGS, "<mprescripts/>", "<![", "(", "x", "\n"]), max_size=15))
def test_any_mathml_is_read_or_named(parts):
    assert_sound(read_text(f"<math>{''.join(parts)}</math>", "html"))
