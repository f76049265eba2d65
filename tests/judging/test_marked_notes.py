from pathlib import Path

import pytest

from tests.judging.verdicts import assert_verdicts, notes_in

NOTES = {
    f"{path.stem}: {name}": note
    for path in sorted(Path(__file__).with_name("marked").glob("*.txt"))
    for name, note in notes_in(path).items()
}


@pytest.mark.parametrize("name", NOTES)
def test_each_row_gets_its_marked_verdict(name):
    assert_verdicts(NOTES[name])
