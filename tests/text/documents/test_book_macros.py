import pytest

from derive.text.documents import read
from derive.text.documents.model import MacroDefinitions
from tests.text.documents.blocks import of_kind

DEFINITION = r"\newcommand{\sq}[1]{(#1)^2}"
ENTRY = '["(#1)^2", 1]'
BOOKDOWN = {"index.Rmd": "---\nsite: bookdown::bookdown_site\n---\n"}


def sphinx(settings, **files):
    return {"conf.py": settings, **files, "a.md": ""}


@pytest.mark.parametrize(
    "files",
    [
        sphinx(f"own = dict(sq={ENTRY})\nmathjax3_config = {{'tex': {{'macros': own}}}}"),
        sphinx(f"mathjax3_config = {{}}\nmathjax3_config['tex']['macros']['sq'] = {ENTRY}"),
        sphinx(f"c: dict = {{'macros': {{}}}}\nc['macros'].update(sq={ENTRY})"),
        sphinx(f"base = {{'sq': {ENTRY}}}\nc = dict(macros={{**base, 'R': 'x'}})"),
        sphinx(f"p = r'{DEFINITION}'\nlatex_elements = dict(preamble='% own\\n' + p)"),
        sphinx(f"rst_prolog = r'''\n.. math::\n\n  {DEFINITION}\n'''"),
        {"m.tex": DEFINITION, **sphinx("with open('m.tex') as f:\n  latex_macros = f.read()")},
        {"_quarto.yml": "", "m.tex": DEFINITION, "c/d/a.qmd": "{{< include /m.tex >}}"},
        {"_quarto.yml": "", "_quarto-pdf.yml": f"header-includes: '{DEFINITION}'", "a.qmd": ""},
        {"_m.qmd": DEFINITION, "a.qmd": "```{r}\n#| child: _m.qmd\n```\n"},
        {"b.Rmd": "", "m.Rmd": DEFINITION, "a.Rmd": "```{r x, child=c('b.Rmd', 'm.Rmd')}\n```\n"},
        {"a.qmd": f"```{{=html}}\n<script>MathJax = {{macros: {{sq: {ENTRY}}}}}</script>\n```\n"},
        {**BOOKDOWN, "_bookdown.yml": "rmd_subdir: true", "c/1.Rmd": DEFINITION, "d/2.Rmd": ""},
        {
            "s/b.yml": "project: {math: {'\\sq': '(#1)^2'}}",
            "s/a.yml": "extends: b.yml",
            "myst.yml": "extends: [s/a.yml, 'https://example.org/c.yml']",
            "a.md": "",
        },
    ],
)
def test_macros_are_found(course, tmp_path, files):
    course({"derive.toml": "", **files})
    document = read(tmp_path / list(files)[-1], tmp_path)
    assert any("(#1)^2" in block.latex for block in of_kind(MacroDefinitions, document))


def test_the_default_profile_wins(course, tmp_path):
    profiles = {f"_quarto-{x}.yml": rf"header-includes: '\def\p{{{x}}}'" for x in "abc"}
    course({**profiles, "_quarto.yml": "profile: {default: b}", "a.qmd": ""})
    assert of_kind(MacroDefinitions, read(tmp_path / "a.qmd", tmp_path))[-1].latex == r"\def\p{b}"
