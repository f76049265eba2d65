"""Check the steps of mathematical notes, rederive them, and generate LaTeX and kernels."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derive.version import __version__

if TYPE_CHECKING:
    from derive.app.api import Report, check, check_text, verify
    from derive.app.comparing import compare
    from derive.deriving.catalog import load as load_derivation
    from derive.deriving.compiler.api import compile_formula
    from derive.deriving.derivation.errors import FalseStep, StepError
    from derive.deriving.typeset.derivation import Derivation
    from derive.geometry.api import boundaries, read_boundaries
    from derive.text.results import Code, FileReport, Notice, Step, Verdict

__all__ = [
    "Code",
    "Derivation",
    "FalseStep",
    "FileReport",
    "Notice",
    "Report",
    "Step",
    "StepError",
    "Verdict",
    "__version__",
    "boundaries",
    "check",
    "check_text",
    "compare",
    "compile_formula",
    "load_derivation",
    "read_boundaries",
    "verify",
]

# Imported on first use, so that `derive --help` loads none of them.
_HOMES = {
    "Code": "text.results.Code",
    "Derivation": "deriving.typeset.derivation.Derivation",
    "FalseStep": "deriving.derivation.errors.FalseStep",
    "FileReport": "text.results.FileReport",
    "Notice": "text.results.Notice",
    "Report": "app.api.Report",
    "Step": "text.results.Step",
    "StepError": "deriving.derivation.errors.StepError",
    "Verdict": "text.results.Verdict",
    "boundaries": "geometry.api.boundaries",
    "check": "app.api.check",
    "check_text": "app.api.check_text",
    "compare": "app.comparing.compare",
    "compile_formula": "deriving.compiler.api.compile_formula",
    "load_derivation": "deriving.catalog.load",
    "read_boundaries": "geometry.api.read_boundaries",
    "verify": "app.api.verify",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'derive' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].rpartition(".")
    return getattr(import_module(f"derive.{module}"), attribute)


def __dir__() -> list[str]:
    return sorted(__all__)
