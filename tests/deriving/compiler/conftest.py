import pytest

from derive import compile_formula


@pytest.fixture
def compiled(tmp_path):
    def of(note, name, **options):
        (path := tmp_path / "note.md").write_text(note, encoding="utf-8")
        return compile_formula(path, name, **options)

    return of
