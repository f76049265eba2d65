"""What TeX, Markdown, docutils and MediaWiki typeset is checked, and nothing else is."""

import pytest

from derive import check_text

SLIP = "(u+2)^2 = u^2 + 4u + 5"
SHOWN = [
    ("latex", r"\newcommand{\q}{3}{\renewcommand{\q}{2}} $(u+1)^\q = u^2 + 2u + 1$"),
    ("latex", r"\newif\ifdraft \ifdraft no \else $@$ \fi"),
    ("latex", r"\begin{align*} \uncover<2->{@} \end{align*}"),
    ("latex", r"\newcommand<>{\s}[1]{(#1)^2} \[\s{u+2} = u^2 + 4u + 5\]"),
    ("latex", r"\newcommand{\s}{\ifmmode u\else$u$\fi} \[(\s+2)^2 = u^2 + 4u + 5\]"),
    ("latex", r"\NewDocumentCommand\s{O{2} m}{(#2)^#1} \[\s{u+2} = u^2 + 4u + 5\]"),
    ("latex", r"\newenvironment{e}{\equation}{\endequation}\begin{e}@\end{e}"),
    ("latex", r"\begin{dmath}[label={a}]@\end{dmath}"),
    ("latex", r"\[@ \mkern3mu \eqno(4)\]"),
    ("markdown", "Term\n\n:   So\n\n    $$@$$"),
    ("markdown", "(@) So\n\n    $$@$$"),
    ("markdown", "> ```\n> code\n\n$$@$$\n\n```\nmore\n```"),
    ("markdown", "[^a-b]: So $@$."),
    ("markdown", "```{eval-rst}\n.. math::\n\n   @\n```"),
    ("markdown", "```{math} @\n```"),
    ("markdown", "$$\n(u+2)^2\n\n    = u^2 + 4u + 5\n$$"),
    ("rst", ".. Math ::\n\n   @"),
    ("rst", ".. role:: m(math)\n\nSo :m:`@`."),
    ("rst", ".. [2] So :math:`@`."),
    ("mediawiki", "So.<ref>As <math>@</math>.</ref>"),
    ("html", r"<p>So <span class='math'>\(@\)</span>.</p>"),
    ("html", '<math alttext="@"><mi>u</mi></math>'),
]
HIDDEN = [
    ("latex", r"\iffalse \ifx\a\b \fi $@$ \fi"),
    ("latex", r"\iftrue \else $@$ \fi"),
    ("latex", "\\if0\n$@$ \\fi"),
    ("latex", r"\newcommand{\drop}[1]{} \drop{$@$}"),
    ("latex", r"\excludecomment{old}\begin{old}$@$\end{old}"),
    ("latex", r"\providecommand{\binom}[2]{#1/#2} $\binom{4}{2} = 6$"),
    ("latex", r"\def\q{2}\begin{center}\def\q{3}\end{center} $(u+1)^\q = u^2 + 2u + 1$"),
    ("markdown", "# Source\n    $$@$$"),
    ("markdown", "- Type\n\n      $$@$$"),
    ("markdown", "```text\n> ```\n> $$@$$\n> ```\n```"),
    ("markdown", ":::{code-block} latex\n$$@$$\n:::"),
    ("rst", ".. Code:: rst\n\n   :math:`@`"),
    ("mediawiki", "<NOWIKI><math>@</math></NOWIKI>"),
    ("html", r"<pre>\(@\)</pre>"),
]


def alarms(format, text):
    return len(check_text(text.replace("(@) ", "(#) ").replace("@", SLIP) + "\n", format).wrong)


@pytest.mark.parametrize(("format", "text"), SHOWN)
def test_a_slip_that_is_typeset_is_found(format, text):
    assert alarms(format, text) == 1


@pytest.mark.parametrize(("format", "text"), HIDDEN)
def test_one_that_is_not_raises_no_alarm(format, text):
    assert alarms(format, text) == 0
