import json
from dataclasses import replace

from click import unstyle

from derive.app.report import data, github, html, sarif, terminal
from derive.app.report.findings import exit_status, summary
from derive.text.results import CitedHypothesis, Code, FileReport, ModelReading, Step, Verdict
from derive.text.source import Source, Span
from tests.app.project.samples import RIGHT, run

NOTE = f"Let $k = 2m$ and\n\n$$E = \\foo c^2$$\n\n{RIGHT}"
ROW = Span(Source("a.md", "p = q\n"), 0, 5)
OPEN = Step(ROW, Verdict.UNCHECKED, Code.OUTSIDE_FACT, "it needs a fact", "p = q")
COMMENT = "<!-- derive: verify given $q < p$ -->"
READING = ModelReading("p = q", (CitedHypothesis("$q > 0$ <b>", 4),))


def reports(**fields):
    return [FileReport("a.md", (replace(OPEN, **fields),))]


def test_a_quiet_run_counts_the_displayed_steps_that_it_never_tested():
    text = run("check", "-", input=NOTE).stdout
    assert "2 of 3 displayed steps were never tested; --untested lists them." in text


def test_they_are_listed_with_their_source():
    text = run("check", "-", "--untested", input=NOTE).stdout
    assert r" 3 | $$E = \foo c^2$$" in text and " 6 | y &= (a+b)^2" in text
    assert "2m" not in text and "2ab" not in text
    page = run("check", "-", "--untested", "--format", "html", input=NOTE).stdout
    assert page.count(" data-untested>") == 2 and 'id="only-untested" checked' in page


def test_a_required_step_that_is_not_confirmed_is_an_error():
    assert (exit_status(reports()), exit_status(reports(required=True))) == (0, 1)
    course = reports(required=True) * 5
    assert unstyle(terminal.render(course)).count("1 | p = q") == 5
    assert github.render(course).startswith("::error")
    assert json.loads(sarif.render(course))["runs"][0]["results"][0]["level"] == "error"
    assert "<h1>5 required steps not confirmed" in html.render(course)


def test_every_format_shows_the_comment_and_the_reading():
    found = reports(comment=COMMENT, reading=READING)
    for text in (unstyle(terminal.render(found)), github.render(found), sarif.render(found)):
        assert f"to settle it: {COMMENT}" in text and f"as a model read it: {READING}" in text
    page = html.render(found)
    assert "&lt;!-- derive: verify given $q &lt; p$ --&gt;" in page and "&lt;b&gt; (line 4)" in page
    (step,) = json.loads(data.render(found))["files"][0]["steps"]
    assert step["comment"] == COMMENT
    assert [(x["text"], x["line"]) for x in step["reading"]["given"]] == [("$q > 0$ <b>", 4)]
    assert summary(found).endswith("; 1 rests on a model's reading.")
