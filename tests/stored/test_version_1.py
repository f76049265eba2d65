"""The files in version-1/ were written, or read whole, by the release 56fabe5."""

import json
import pickle
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive import load_derivation
from derive.app.cli import main
from generated import quadratic


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "course"))


def run(*words):
    return json.loads(CliRunner().invoke(main, [*words, "--format", "json"]).stdout)


def fields(value, path=()):
    if isinstance(value, list):
        return {field for each in value for field in fields(each, path)}
    pairs = value.items() if isinstance(value, dict) else ()
    return {path} | {field for key, each in pairs for field in fields(each, (*path, key))}


def test_the_settings_hold_and_the_report_keeps_its_fields():
    report, old = run("check", "note.md"), json.loads(Path("report.json").read_text("utf-8"))
    assert [step["verdict"] for step in report["files"][0]["steps"][:2]] == ["proved"] * 2
    assert fields(old) <= fields(report) and report["version"] == 1


def test_the_baseline_matches_rows_whose_codes_have_changed():
    old = json.loads(Path("baseline.json").read_text("utf-8"))["findings"]
    assert "unknown-command" in {entry["code"] for entry in old}
    steps = run("check", "note.md", "--baseline", "baseline.json")["files"][0]["steps"]
    assert "(not-equal)" in steps[-1]["message"]
    assert {step["verdict"] for step in steps} <= {"proved", "tested", "given"}


def test_the_class_file_gives_the_same_boundaries():
    assert run("boundary", "classes.toml") == json.loads(Path("boundaries.json").read_text("utf-8"))


def test_the_notation_is_used():
    assert r"m_i^{\top}" in load_derivation("quadratic").export("latex", "notation.toml")


def test_the_pickled_model_predicts():
    model = pickle.loads(Path("model.pickle").read_bytes())
    assert model.priors.tolist() == [0.25, 0.75]
    assert quadratic.predict(model, [[3, 5], [3, 0]]).tolist() == [0, 1]
