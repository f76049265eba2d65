import re

import pytest

from tests.app.project.samples import RIGHT, UNCHECKED, WRONG, run
from tests.app.report.browser import CHROMIUM, MARKUP, measure

needs_browser = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
MATRIX = r"$$B = \begin{bmatrix} 1 & 2 & 0 \\ 3 & 4 & 0 \\ 0 & 0 & 1 \end{bmatrix}^{-1}$$"
LONG = r"$$z = \begin{matrix}" + " + ".join(f"a_{{{n}}}" for n in range(30)) + r"\end{matrix}$$"


def page_of(note):
    return run("check", "-", "--format", "html", input=note).stdout


def part(page, name):
    return re.search(rf'class="compared {name}".*?</div>', page, re.S)[0]


@needs_browser
def test_a_note_in_a_browser(course, tmp_path):
    rows = "".join(f"\n\nSo {text} and\n\n$$z = {text}$$" for text in MARKUP)
    name = "<script>alert(1) \\href{javascript:x}.md"
    course({name: f"{WRONG}\n# B\n{RIGHT}\n# C\n{UNCHECKED}\n# D\n{MATRIX}\n\n{LONG}{rows}"})
    script = """
      const kinds = () => shown("li").map(row => row.dataset.kind);
      const table = all("mtable")[0], power = table.closest("msup").lastChild;
      // Chromium may give no bar to a row that grows by less than a letter as its font arrives.
      const cut = all(".maths").filter(row => row.scrollWidth > row.clientWidth + 8);
      Object.assign(seen, {
        before: kinds(), title: page.title, text: page.body.textContent,
        active: all("script, img, a, [href], [src], [onclick], [onerror], [style]").length,
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        marked: all(".slip .differs").map(part => part.textContent),
        bracket: box(table.previousElementSibling).height / box(table).height,
        raised: box(power).bottom < box(table).top + box(table).height / 3,
        bars: cut.map(row => row.offsetHeight - row.clientHeight),
      });
      click("#show-proved");
      Object.assign(seen, {after: kinds(), heading: all("h2")[0].innerText});
    """
    seen = measure(run("check", name, "--format", "html").stdout, script, tmp_path)
    assert (seen["active"], seen["overflow"], seen["raised"]) == (0, 0, True)
    assert seen["bracket"] > 0.85
    assert seen["bars"] and all(seen["bars"])
    assert seen["title"].startswith("derive: ")
    assert name in seen["text"]
    assert "<script>document.title" in seen["text"]
    assert seen["marked"] == ["−", "+"]
    assert "proved" in seen["before"]
    assert seen["after"] == [kind for kind in seen["before"] if kind != "proved"]
    assert seen["heading"].startswith("Selected steps, without") and "proved" in seen["heading"]


@needs_browser
def test_a_course_in_a_browser(course, tmp_path):
    course({"c/a.md": RIGHT, "c/b.md": WRONG, "c/c.md": UNCHECKED, "c/d.md": RIGHT})
    script = """
      const files = () => shown(".file .path, .contents a").map(name => name.textContent);
      seen.table = all(".contents tr").map(row => [...row.cells].map(cell => cell.textContent));
      seen.folded = shown("li").length;
      click(".contents a");
      await new Promise(done => setTimeout(done, 100));
      seen.opened = shown("li").map(row => row.dataset.kind);
      click("#only-serious");
      Object.assign(seen, {files: files(), heading: all("h2")[0].innerText});
    """
    seen = measure(run("check", "c", "--format", "html").stdout, script, tmp_path)
    assert seen["table"][0][1] == "✗ wrong"
    counted = [row[:2] for row in seen["table"][1:]]
    assert counted == [["a.md", ""], ["b.md", "1"], ["c.md", ""], ["d.md", ""]]
    assert (seen["folded"], seen["opened"]) == (0, ["given", "proved"])
    assert (seen["files"], seen["heading"]) == (["b.md", "b.md"], "Errors and doubts only")


def test_a_fix_that_uses_the_authors_macros_is_shown_as_maths():
    note = r"$\newcommand{\sq}[1]{#1^2}$" + "\n" + WRONG.replace("a^2", r"\sq{a}")
    corrected = part(page_of(note), "corrected")
    assert "<msup><mi>a</mi><mn>2</mn></msup>" in corrected
    assert r"\sq" not in corrected


def test_a_relation_sign_is_shown_as_it_was_read():
    page = page_of(
        r"$\newcommand{\atmost}{\le}\newcommand{\eqd}{\overset{d}{=}}$"
        "\n\n$$x \\atmost x + 1$$\n\n$$y &lt; y + 2$$\n\n$$X \\eqd Y$$"
    )
    shown = [re.sub("<[^>]*>", "", row) for row in re.findall(r'"maths">(.*?)</div>', page)]
    assert shown == ["x≤x+1", "y&lt;y+2", "X=dY"]


def test_a_card_shows_the_row_that_it_was_checked_against():
    page = page_of("Solve\n$$\\begin{aligned}\n2x + 1 &= 7 \\\\\n2x &= 8\n\\end{aligned}$$")
    assert re.sub("<[^>]*>", "", part(page, "source")).endswith("line 32x+1=7")


def test_the_heading_counts_what_a_baseline_sets_aside(course):
    course({"a.md": WRONG})
    run("check", "a.md", "--baseline", "old.json", "--update-baseline")
    page = run("check", "a.md", "--baseline", "old.json", "--format", "html").stdout
    assert "<h1>No new wrong step, 1 step set aside</h1>" in page
