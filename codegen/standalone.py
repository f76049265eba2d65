"""A compiled formula, as users hold it."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from codegen.testing.matching import assert_matches


@dataclass(frozen=True)
class Standalone:
    """A function and the `source` of its module. Call it with keyword `arguments`.

    `error` is its largest relative error at the `compared` random points, and `gradient_error` that
    of its `gradients`. These give the LaTeX of each one's proved formula, or "" if it has none.
    """

    name: str
    arguments: tuple[str, ...]
    source: str = field(repr=False)
    error: float = 0.0
    compared: int = 0
    gradients: dict[str, str] = field(default_factory=dict, repr=False, hash=False)
    gradient_error: float = field(default=0.0, repr=False)
    # Kept pickled, so that a stored function can be opened and called whatever SymPy has become.
    _specification: bytes = field(default=b"", repr=False, compare=False)

    @cached_property
    def _module(self) -> dict[str, Any]:
        # The source is our own: a user's text is in it only as checked names and docstrings.
        namespace: dict[str, Any] = {"__name__": self.name}
        exec(compile(self.source, f"<{self.name}>", "exec"), namespace)
        return namespace

    def __call__(self, /, **arguments: Any) -> Any:
        return self._module[self.name](**arguments)

    def and_gradient(self, /, **arguments: Any) -> tuple[Any, dict[str, Any]]:
        """The value, and a dict of its gradients by argument."""
        if not self.gradients:
            raise ValueError(f"{self.name} was compiled without gradient=[...]")
        return self._module[f"{self.name}_and_gradient"](**arguments)

    def assert_matches(self, function: Callable[..., Any], *, rtol: float | None = None) -> None:
        """Raise AssertionError, with the simplest input found, if `function` is not this formula.

        It is called by keyword, one point at a time, on seeded arguments that meet the notes'
        assumptions. `rtol` is by default 1e-7, or 1e-3 if it returns float32.
        """
        __tracebackhide__ = True
        if not self._specification:
            raise ValueError(f"{self.name} was stored without its formula; compile it again")
        assert_matches(function, self, pickle.loads(self._specification), rtol)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, own.name) for own in fields(self))
