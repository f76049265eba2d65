"""The logistic model that turns the features of a suspect into the chance of a slip.

`features.toml` names the features, and `benchmarks/fit.py` writes `weights.toml`.
"""

from __future__ import annotations

import logging
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from math import exp
from typing import Any

# At the level DEBUG it records every suspect, however unlikely, for the model to be fitted to.
SUSPECTS = logging.getLogger("derive.suspects")

Features = Mapping[str, float]


@cache
def described() -> dict[str, dict[str, Any]]:
    """Each feature's `about` and `prior`, and the `group` that it is listed under."""
    groups = _table("features.toml")
    return {n: {**own, "group": group} for group in groups for n, own in groups[group].items()}


@dataclass(frozen=True)
class Model:
    """`slip` weighs whether the author slipped, and `fix` whether our repair is the author's.

    `thresholds` are the chances that `wrong`, `doubt` and `fix` take. `slips` counts authors'
    corrections of each kind.
    """

    thresholds: Mapping[str, float]
    slip: Features
    fix: Features
    slips: Mapping[str, int]

    def chance(self, features: Features) -> float:
        return _logistic(_score(self.slip, features))

    def offers_fix(self, features: Features) -> bool:
        return _logistic(_score(self.fix, features)) >= self.thresholds["fix"]

    def contributions(self, features: Features) -> list[tuple[str, float]]:
        """What each feature adds to the log of the odds, the largest first."""
        found = ((name, self.slip.get(name, 0) * value) for name, value in features.items())
        return sorted((each for each in found if each[1]), key=lambda each: -abs(each[1]))

    def may_report(self, features: Features) -> bool:
        """Whether the rest of the page could still lift these to a doubt."""
        best = _logistic(_score(self.slip, features) + self._most_from_the_page)
        return best >= self.thresholds["doubt"]

    @cached_property
    def _most_from_the_page(self) -> float:
        later = (name for name, own in described().items() if own["group"] == "page")
        return sum(max(self.slip.get(name, 0), 0) for name in later)


@cache
def shipped() -> Model:
    return Model(**_table("weights.toml"))


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _score(weights: Features, features: Features) -> float:
    return weights["intercept"] + sum(weights.get(name, 0) * x for name, x in features.items())


def _logistic(score: float) -> float:
    return 1 / (1 + exp(-score))
