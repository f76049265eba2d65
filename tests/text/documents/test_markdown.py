import pytest

from derive.text.documents import read_text
from derive.text.documents.model import Directive, Heading, MacroDefinitions, Maths, Prose, Skipped
from tests.text.documents.blocks import maths, of_kind, words

CASES = {
    "dollars": ("Let $x>0$.\n\n$$\na=b\n$$", ["$x>0$", "$$a=b$$"]),
    "two displays on a line": ("$$a=b$$ $$c=d$$", ["$$a=b$$", "$$c=d$$"]),
    "adjacent": ("$a$$b$", ["$a$", "$b$"]),
    "padded": ("Let $ x = 1 $ and $ y $ be", ["$x=1$", "$y$"]),
    "padded product": (r"so $ 2 abc = \alpha $ holds", [r"$2abc=\alpha$"]),
    "padded words": ("so $ abc = cba $ holds", ["$abc=cba$"]),
    "brackets": (r"Let \(x\) be \[a=b\]", ["$x$", "$$a=b$$"]),
    "environment": (r"\begin{align}a&=b\end{align}", [r"$$\begin{align}a&=b\end{align}$$"]),
    "maths in text": (r"$a \text{ if $b$}$ and $c$", [r"$a\text{if$b$}$", "$c$"]),
    "Jekyll": ("Let $$x$$ be:\n\n$$ \\label{e}\na=b\n$$", ["$x$", r"$$\label{e}a=b$$"]),
    "Jekyll line start": ("$$x$$ is positive", ["$x$"]),
    "display after words": ("Let $x$. Expand: $$a=b$$\n", ["$x$", "$$a=b$$"]),
    "display in a sentence": ("So $$a=b$$ for $x$", ["$$a=b$$", "$x$"]),
    "Jekyll header": ("---\nlayout: x\n---\nSo $$a=b$$ for $x$", ["$a=b$", "$x$"]),
    "GitHub": ("Let $`a_b`$ be\n```math\nc=d\n```", ["$a_b$", "$$c=d$$"]),
    "MyST": ("{math}`x`\n\n```{math}\n:label: e\na=b\n\nc=d\n```", ["$x$", "$$a=b$$", "$$c=d$$"]),
    "MyST note": ("````{note}\n$a$\n```\n$no$\n```\n````\n$b$", ["$a$", "$b$"]),
    "colon fence": (":::{math}\na=b\n:::\n::: {.proof}\n$c$\n:::", ["$$a=b$$", "$c$"]),
    "callout": ("> [!note]\n> $$\n> a\n> > b\n> $$", ["$$a>b$$"]),
    "callout in a list": ("- > $$\n  > a=b\n  > $$", ["$$a=b$$"]),
    "relation at line start": ("$$\na\n> b\n$$", ["$$a>b$$"]),
    "list": ("1. So\n\n    $$\n    a=b\n    $$\n", ["$$a=b$$"]),
    "table": ("| $a$ | $5 |\n|--|--|\n| $6 | $b$ |", ["$a$", "$b$"]),
    "Hugo": (r"\\(\\alpha\_i\\) and \\[a \\\\ b\\]", [r"$\alpha_i$", r"$$a\\b$$"]),
    "Hugo short command": (r"\\(a \\, \\{b\\}\\)", [r"$a\,\{b\}$"]),
    "Hugo shortcode": ("{{< katex display >}}\na=b\n{{< /katex >}}", ["$$a=b$$"]),
    "Hugo wrapper": ("{{< math >}}\n$$a=b$$\n{{< /math >}}", ["$$a=b$$"]),
    "three backslashes": ("$$a \\\\\\\nb$$", [r"$$a\\b$$"]),
    "row break then command": (r"$$a\\\beta$$", [r"$$a\\\beta$$"]),
    "row break then letters": (r"$$x=1\\ab=2$$", [r"$$x=1\\ab=2$$"]),
    "escaped star": (r"$x^\*$", ["$x^*$"]),
    "entities": ("$a &lt; b$", ["$a<b$"]),
    "comment": ("$$a % = c\n=b \\%$$", [r"$$a=b\%$$"]),
    "percentage": ("$p = 50%$", ["$p=50%$"]),
    "prices": ("It is $5, or $6-$7, or 8$ and 9$; $x$ is free", ["$x$"]),
    "price before maths": ("Pay $5 if $x=1$.", ["$x=1$"]),
    "price near a sign": ("Pay $5 when n = 3 and $x$.", ["$x$"]),
    "escaped dollars": (r"\$a=b\$ and $c=\$5$", [r"$c=\$5$"]),
    "number": ("$5$ and $2x$", ["$5$", "$2x$"]),
    "shell": ("Set $HOME and $PATH first", []),
    "code": ("`$a$` ``x`$b$`` <code>$c$</code>\n```r\nd$e$f\n```\n~~~\n$$g$$\n~~~", []),
    "code in a callout": ("> ```\n> $a$\n> ```\n$b$", ["$b$"]),
    "indented code": ("Run\n\n    echo $a$\n\n$b$", ["$b$"]),
    "comments": ("<!-- $a$ --> %% $b$ %% {% comment %}$c${% endcomment %}", []),
    "front matter": ("---\ntitle: $a=b$\n---\n$c$", ["$c$"]),
    "rules are not front matter": ("---\nLet $a$ be\n---\n", ["$a$"]),
    "escaped bracket": (r"See \[1\] and \(the rest\).", []),
    "link": ("[the $a$ rule](http://x.y/$b$)", ["$a$"]),
    "less than": ("If a <b and $c$ > d", ["$c$"]),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_finds_the_maths(text, expected):
    assert maths(text) == expected


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("$$a=b$$ {#eq-one}", "eq-one"),
        ("$$a=b$$ (one)", "one"),
        ("```{math}\n:label: one\na=b\n```", "one"),
        ("$$a=b (\\#eq:one)$$", "eq:one"),
    ],
)
def test_labels(text, label):
    (block,) = of_kind(Maths, read_text(text))
    assert (block.latex.strip(), block.label) == ("a=b", label)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Theorem:** a _small_ [link](x) [[Page|here]]", "Theorem: a small link here"),
        (r"@eq-a, {eq}`b`, \@ref(eq:c)", r"\eqref{eq-a}, \eqref{b}, \eqref{eq:c}"),
        ("> [!proof] Short\n> of it", "Proof: Short of it"),
        ("::: {#thm-bayes}\nIt holds\n:::", "Theorem: It holds"),
    ],
)
def test_prose_has_no_markup(text, expected):
    assert words(text) == expected


def test_a_link_is_a_citation():
    blocks = of_kind(Prose, read_text("By [this](x) $a$ and so $b$"))
    assert [block.cites for block in blocks][:2] == [True, False]


def test_a_heading_keeps_its_maths():
    document = read_text("## Case $s=t$ ##\n\nTitle\n=====\n")
    assert [(h.text, h.level) for h in of_kind(Heading, document)] == [
        ("Case $s=t$", 2),
        ("Title", 1),
    ]
    assert [block.latex for block in of_kind(Maths, document)] == ["s=t"]


def test_directives_come_before_their_display():
    text = "<!-- derive: s > 0 -->\n$$\na \\\\\nb % derive: ignore\n$$\n%% derive: t > 0 %%"
    blocks = read_text(text).blocks
    assert [type(block) for block in blocks] == [Directive, Directive, Maths, Directive]
    assert [(block.text, block.span.line) for block in blocks[:2]] == [("s > 0", 1), ("ignore", 4)]


def test_macros_in_front_matter_and_prose():
    text = "---\nheader-includes: \\newcommand{\\a}{x}\n---\n\\def\\b#1{y}\n"
    found = [block.latex for block in of_kind(MacroDefinitions, read_text(text))]
    assert found == [r"\newcommand{\a}{x}", r"\def\b#1{y}"]


@pytest.mark.parametrize("opener", ["$$", r"\[", r"\begin{align}", "<math>"])
def test_an_unclosed_display_costs_only_itself(opener):
    text = f"{opener} a=b\n\nThen we have\n\n$$c=d$$"
    assert maths(text) == ["$$c=d$$"]
    assert [block.span.line for block in of_kind(Skipped, read_text(text))] == [1]


@pytest.mark.parametrize("text", ["```python\n$$a=b$$", "So\n\n    $$a=b$$"])
def test_hidden_displays_are_not_passed_over_in_silence(text):
    assert len(of_kind(Skipped, read_text(text))) == 1
