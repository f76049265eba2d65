import math

import pytest

SOFTMAX = r"""# Softmax regression
$$y_k = \frac{e^{a_k}}{\sum_{j=1}^n e^{a_j}}$$
"""
MARGIN = r"$$M = \sum_{i=1}^n y_i f_i$$"


@pytest.mark.parametrize(
    ("note", "arguments", "value"),
    [
        (
            r"Let $$A = s^2$$ and $$c = 3A$$ For a circle, $$A = \pi s^2$$ and $$T = c + A$$",
            {"s": 1},
            3 + math.pi,
        ),
        (r"Let $a = 2$ and $$c = 3 a x$$ Now let $a = 5$, and $$T = c + a$$", {"x": 1}, 11),
        (r"Let $a = 2$ and $$c = 3 a x$$ Now let $a = 5$, and $$T = c + a$$", {"x": 1, "a": 0}, 6),
        (
            r"Let $$f(x) = x^2$$ and $$g(x) = f(x) + 1$$ Now let $$f(x) = x^3$$ and"
            r" $$T(x) = g(x) + f(x)$$",
            {"x": 2},
            13,
        ),
        (r"Let $$f(x) = x + 1$$ and $$T(x) = f(f(2x))$$", {"x": 2}, 6),
        (r"Let $$u = 2t$$ and $$c = u^2$$ Now let $$u = c + 1$$ and $$T = u + c$$", {"t": 1}, 9),
        (r"Let $$z = w x$$ and $$L = z^3$$ Define $$T = \frac{dL}{dz}$$", {"w": 2, "x": 1}, 12),
        (r"Let $$z = w x$$ and $$L = z^3$$ Define $$T = \frac{dL}{dw}$$", {"w": 2, "x": 1}, 12),
        (r"Let $w = 3$ and $$L = w^3 x$$ Define $$T = \frac{dL}{dw}$$", {"x": 1}, 27),
        (r"Let $$w = 2t$$ We then update $$w \leftarrow w - g$$ Define $$T = w^2$$", {"w": 3}, 9),
        (
            r"Let $$L = A + B$$ Define $$p = 2q$$ and $$r = 2q$$ and $$A = q^2$$ Define $$T = 2L$$",
            {"q": 3, "B": 1},
            20,
        ),
    ],
)
def test_each_use_takes_the_definition_in_force_there(compiled, note, arguments, value):
    assert compiled(note, "T")(**arguments) == pytest.approx(value)


@pytest.mark.parametrize(
    "rest",
    [
        "# The SVM\nWith labels $y_i \\in \\{-1, 1\\}$, the margin is " + MARGIN,
        "For the SVM, with labels $y_i \\in \\{-1, 1\\}$, the margin is " + MARGIN,
        "# The SVM\nLet $y_i$ be the label of point $i$. The margin is " + MARGIN,
        "That ends one topic. Now let $y_i$ denote a weight. Then define " + MARGIN,
        "# The SVM\nThe margin is " + MARGIN + " where $y_i$ is the label.",
        "# The SVM\nThe margin is " + MARGIN + "\n\nHere $y_i$ are labels.",
        "# The SVM\nWe write $y_i$ for the label. The margin is " + MARGIN,
        "# The SVM\nGiven targets $y_i$, the margin is " + MARGIN,
        "# Noise\nWe draw $y_i \\sim N(0, 1)$, and define " + MARGIN,
    ],
)
def test_a_new_introduction_ends_the_old_definition(compiled, rest):
    margin = compiled(SOFTMAX + rest, "M")
    assert margin(y=[1, -1], f=[3, 1]) == 2
    assert "definition of yₖ on line 2 ends" in margin.source


@pytest.mark.parametrize(
    "rest",
    [
        "where $y_k$ is the probability of class $k$. The mean is " + MARGIN,
        "Note that $y_k \\in (0, 1)$. The mean is " + MARGIN,
        "# Means\nThe mean is " + MARGIN,
        "# Means\nWith the softmax outputs $y_i$, the mean is " + MARGIN,
        "# Means\nRecall the probabilities $y_i$. The mean is " + MARGIN,
        "# Means\nSince $y_i$ is positive, we may define " + MARGIN,
        "# Means\nSubstituting $y_i$ gives the mean " + MARGIN,
    ],
)
def test_speaking_of_a_name_does_not_end_its_definition(compiled, rest):
    assert compiled(SOFTMAX + rest, "M")(a=[0, 0], f=[3, 1]) == 2


def test_what_an_example_sets_is_its_own(compiled):
    note = "# Example 1\nLet $$a = 2b$$\n# Lines\nDefine $$f(x) = a x$$"
    assert compiled(note, "f")(a=3, x=2) == 6


def test_definitions_in_a_circle_are_refused(compiled):
    with pytest.raises(ValueError, match="in a circle"):
        compiled("Let $$a = b + 1$$ where $$b = a^2$$ Define $$T = a$$", "T")
