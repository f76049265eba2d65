from derive import check_text

NOTE = "Let $c = 0$.\n\n$$(c+1)^2 = c^2 - 2c + 1$$\n"


def test_what_is_probably_wrong_is_a_warning_with_its_fix():
    report = check_text(NOTE)
    (doubt,) = report.warnings
    assert (doubt.code, doubt.line, doubt.fix) == ("possible-slip", 3, "(c+1)^2 = c^2 + 2c + 1")
    assert report.ok
    assert not doubt.edits


def test_an_exemption_silences_a_doubt_and_counts_as_used():
    assert not check_text(NOTE.replace("$$\n", "$$ <!-- derive: ignore -->\n")).warnings


def test_a_stray_letter_is_wrong_unless_the_prose_speaks_of_it():
    row = r"$$z = (a + b)^2 + c^2 = a^2 + 2 a d + b^2 + c^2$$"
    (step,) = check_text(row).wrong
    assert step.fix == "= a^2 + 2 a b + b^2 + c^2"
    assert check_text(f"With the $d$ of the last lecture, {row}").ok
