"""Check the corpus with one commit of derive, and keep what it reported."""

from __future__ import annotations

import compileall
import gzip
import io
import json
import os
import random
import resource
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[1]
WORKING = "working"
CORRECTIONS = "corrections"
PACKAGES = "derive", "codegen", "generated"

Record = dict[str, Any]


@dataclass(frozen=True)
class Source:
    """One course, or the corrections that were made in one repository."""

    name: str
    folder: Path
    paths: tuple[str, ...] = (".",)

    @property
    def kind(self) -> str:
        return CORRECTIONS if self.name.startswith(CORRECTIONS) else "courses"


def corrections_in(corpus: Path) -> dict[str, Record]:
    listing = corpus / CORRECTIONS / "expected.json"
    return json.loads(listing.read_text(encoding="utf-8")) if listing.exists() else {}


def sources_in(corpus: Path) -> list[Source]:
    pages: dict[str, list[str]] = {}
    for name, labels in corrections_in(corpus).items():
        author = f"{CORRECTIONS}.{labels['source'].replace('/', '.')}"
        pages.setdefault(author, []).extend((name, labels["mended"]))
    courses = sorted(path for path in (corpus / "courses").glob("*") if path.is_dir())
    return [
        *(Source(course.name, course) for course in courses),
        *(Source(name, corpus / CORRECTIONS, tuple(pages[name])) for name in sorted(pages)),
    ]


def choose(
    sources: list[Source], only: Sequence[str], sample: int | None, seed: int
) -> list[Source]:
    named = [each for each in sources if not only or each.name in only or each.kind in only]
    if sample is None or sample >= len(named):
        return named
    return random.Random(seed).sample(named, sample)


def run_name(revision: str) -> str:
    """A commit's results are kept under its hash, and uncommitted work under `working[-NAME]`."""
    if revision.startswith(WORKING):
        return revision
    return _git("rev-parse", "--short=7", f"{revision}^{{commit}}").decode().strip()


def run(revision: str, sources: Sequence[Source], results: Path) -> None:
    """A source that this commit has already checked is not checked again."""
    folder = results / run_name(revision)
    folder.mkdir(parents=True, exist_ok=True)
    with _code_of(revision) as code:
        # An installed package has its bytecode, whether or not Python may write any here.
        for package in PACKAGES:
            compileall.compile_dir(code / package, quiet=1)
        for source in sources:
            kept = folder / f"{source.name}.json.gz"
            if kept.exists() and not revision.startswith(WORKING):
                continue
            report = _check(source, code)
            draft = kept.with_suffix(".part")
            draft.write_bytes(gzip.compress(json.dumps(report).encode()))
            draft.replace(kept)
            print(f"{source.name}: {report['seconds']:.1f} s", file=sys.stderr)


def load(revision: str, results: Path) -> dict[str, Record]:
    """Each source's report, with the processor time that it took."""
    return {
        path.name.removesuffix(".json.gz"): json.loads(gzip.decompress(path.read_bytes()))
        for path in sorted((results / run_name(revision)).glob("*.json.gz"))
    }


def _git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", *arguments], cwd=PROJECT)


@contextmanager
def _code_of(revision: str) -> Iterator[Path]:
    if revision.startswith(WORKING):
        yield PROJECT
        return
    with tempfile.TemporaryDirectory() as scratch:
        archive = _git("archive", revision, *PACKAGES)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(scratch, filter="data")
        yield Path(scratch)


def _check(source: Source, code: Path) -> Record:
    options = ["--format", "json", "--no-cache", "--jobs", "1"]
    before = _seconds_of_children()
    done = subprocess.run(
        [sys.executable, "-P", "-m", "derive", "check", *options, *source.paths],
        cwd=source.folder,
        env={**os.environ, "PYTHONPATH": str(code)},
        stdout=subprocess.PIPE,
        check=False,
    )
    files = json.loads(done.stdout)["files"]
    return {"files": files, "seconds": _seconds_of_children() - before}


def _seconds_of_children() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
