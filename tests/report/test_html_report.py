import json
import os
import re
import shutil
import subprocess
from html import unescape
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.report.mathml import formula
from tests.project.samples import RIGHT, UNCHECKED, WRONG, run

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = [
    r"\text{<script>document.title='ran'</script>}",
    r"\href{javascript:document.title='ran'}{x}",
    r"\text{&lt;img src=x onerror=alert(1)&gt;}",
    r'\style{x" onclick="alert(1)}{x}',
    r'\color{red" onclick="alert(1)}{x}',
    r'\hspace{1em" onclick="alert(1)}',
]
# The report allows no script, so a page round it takes the measurements.
PROBE = """<iframe src="report.html" style="width: 360px; height: 600px; border: 0"></iframe>
<pre></pre><script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const shown = () => all("li").filter(row => row.offsetHeight).map(row => row.dataset.kind);
  const before = shown();
  page.querySelector("#show-proved").click();
  document.querySelector("pre").textContent = JSON.stringify({
    before, after: shown(), title: page.title, text: page.body.textContent,
    active: all("script, img, a, [href], [src], [onclick], [onerror], [style]").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    marked: all(".slip .differs").map(part => part.textContent),
    raised: all(".slip msup").every(power =>
      power.lastChild.getBoundingClientRect().top < power.firstChild.getBoundingClientRect().top),
  });
};
</script>"""


def marked(markup):
    tree = ElementTree.fromstring(f"<main>{markup}</main>")
    return ["".join(part.itertext()) for part in tree.iter() if part.get("class") == "differs"]


def test_the_differing_term_is_marked():
    assert marked(formula(r"a \sigma_2^2 + b", against=r"a \sigma_2 + b")) == ["σ22"]
    assert marked(formula("a + xy", against="a + 2xy")) == ["x"]
    assert marked(formula("a + xy", part="xy")) == ["xy"]
    assert marked(formula("p + q = a - b", against="= a + b")) == ["−"]


@given(st.lists(st.sampled_from([*MARKUP, *'<>&"{}^_x', r"\frac", r"\left("]), max_size=6))
def test_any_latex_becomes_inert_markup(pieces):
    for element in ElementTree.fromstring(f"<main>{formula(''.join(pieces))}</main>").iter():
        assert element.tag == "code" or element.tag.startswith("m")
        assert not {"href", "style", "onclick"} & set(element.attrib)


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_page_in_a_browser(course, tmp_path):
    rows = "".join(f"\n\nSo {text} and\n\n$$z = {text}$$" for text in MARKUP)
    name = "<script>alert(1) \\href{javascript:x}.md"
    course({name: f"{WRONG}\n# B\n{RIGHT}\n# C\n{UNCHECKED}{rows}"})
    course({"report.html": run("check", name, "--format", "html").stdout, "probe.html": PROBE})
    flags = [
        *("--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"),
        *("--disable-component-update", "--disable-sync", "--allow-file-access-from-files"),
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    command = [CHROMIUM, *flags, "--dump-dom", (tmp_path / "probe.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    seen = json.loads(unescape(re.search(r"<pre>(.*?)</pre>", dom, re.S)[1]))
    assert (seen["active"], seen["overflow"], seen["raised"]) == (0, 0, True)
    assert seen["title"].startswith("derive: ")
    assert name in seen["text"]
    assert "<script>document.title" in seen["text"]
    assert seen["marked"] == ["−", "+"]
    assert "proved" in seen["before"]
    assert seen["after"] == [kind for kind in seen["before"] if kind != "proved"]


def test_a_fix_that_uses_the_authors_macros_is_shown_as_maths():
    note = r"$\newcommand{\sq}[1]{#1^2}$" + "\n" + WRONG.replace("a^2", r"\sq{a}")
    page = run("check", "-", "--format", "html", input=note).stdout
    corrected = re.search(r'class="corrected".*?</div>', page, re.S)[0]
    assert "<msup><mi>a</mi><mn>2</mn></msup>" in corrected
    assert r"\sq" not in corrected
