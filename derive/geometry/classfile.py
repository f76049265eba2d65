"""The class file: TOML with a [[class]] table for each class."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from flint import fmpq, fmpq_mat

from derive.geometry import classes, numerals
from derive.geometry.classes import Gaussian
from derive.geometry.errors import ClassError
from derive.text.documents.loading import MEGABYTE, load
from derive.text.documents.model import DocumentError
from derive.text.wording import counted, unknown_name

VERSION = 1
MAX_SIZE = 2 * MEGABYTE
_CLASS_KEYS = ("name", "mean", "covariance", "sigma", "prior")
_HINTS = {
    r"[^\S \t\r]": "replace its no-break or other special space with a plain one",
    "[“”‘’−–]": "use straight quotes, and - for a minus sign",
    r"^[^\"'#]*/": 'put a fraction in quotes, as "1/3"',
}


@dataclass(frozen=True)
class ClassLayout:
    """The [figure] table. Whatever is None is chosen to suit the classes."""

    title: str | None = None
    labels: tuple[str, ...] | None = None
    limits: tuple[tuple[float, float], ...] | None = None
    view: tuple[float, float] | None = None


def read_classes(path: Path) -> tuple[list[Gaussian], ClassLayout]:
    try:
        return _contents(_table(load(path, MAX_SIZE).text))
    except (ClassError, DocumentError) as error:
        raise ClassError(f"{path}: {error}") from error


def _table(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise ClassError(f"it is not valid TOML: {error}{_quoted_line(text, error)}") from error
    except (ValueError, InvalidOperation, RecursionError) as error:
        raise ClassError("it has a number that is too long, or lists nested too deeply") from error


def _quoted_line(text: str, error: tomllib.TOMLDecodeError) -> str:
    """TOML's own message gives a line's number but not its key."""
    _, found, place = str(error).rpartition("(at line ")
    if not found:
        return ""
    line = text.split("\n")[int(place.partition(",")[0]) - 1].strip()
    hint = next((f"; {advice}" for sign, advice in _HINTS.items() if re.search(sign, line)), "")
    return f", in `{line[:60]}`{hint}"


def _contents(table: dict[str, Any]) -> tuple[list[Gaussian], ClassLayout]:
    version = table.get("version", VERSION)
    if type(version) is not int or version != VERSION:
        raise ClassError(f"version must be {VERSION}; a later one needs a newer derive")
    if stray := next((key for key in table if key in _CLASS_KEYS), None):
        raise ClassError(f"{stray} must be under a [[class]] heading")
    _check_keys(table, ("version", "class", "figure"))
    entries = table.get("class")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ClassError("each class needs a [[class]] heading, with double brackets")
    classes.check_count(len(entries))
    found: list[Gaussian] = []
    for index, entry in enumerate(entries):
        try:
            found.append(_gaussian(entry, index, found[0].dimension if found else None))
        except ClassError as error:
            raise ClassError(f"{_place(entry, index)}: {error}") from error
    found = _with_priors(found, entries)
    keys = [f"{_place(entry, index)}: covariance" for index, entry in enumerate(entries)]
    classes.check_together(found, keys)
    try:
        return found, layout_of(table.get("figure", {}), found[0].dimension)
    except ClassError as error:
        raise ClassError(f"figure: {error}") from error


def _place(entry: dict[str, Any], index: int) -> str:
    name = entry.get("name")
    named = f" ({name[: classes.MAX_LABEL]!r})" if isinstance(name, str) else ""
    return classes.default_name(index) + named


def _check_keys(table: dict[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            spelt = key.lower() if key.lower() in known else None
            raise ClassError(
                unknown_name("key", key[: classes.MAX_LABEL], [spelt] if spelt else known)
            )


def _gaussian(entry: dict[str, Any], index: int, size: int | None) -> Gaussian:
    _check_keys(entry, _CLASS_KEYS)
    if "mean" not in entry:
        raise ClassError("mean is missing")
    mean = numerals.vector(entry["mean"], "mean")
    if size not in (None, len(mean)):
        raise ClassError(f"mean has {counted(len(mean), 'number')}, but class 1 has {size}")
    if ("covariance" in entry) == ("sigma" in entry):
        both = "give covariance or sigma, not both"
        raise ClassError(both if "sigma" in entry else "covariance (or sigma) is missing")
    if "sigma" in entry:
        covariance = _from_sigma(entry["sigma"], len(mean))
    else:
        covariance = classes.covariance(entry["covariance"], len(mean), "covariance")
    name = classes.label(entry.get("name", classes.default_name(index)), "name")
    prior = classes.prior(entry.get("prior", 0), "prior")
    return Gaussian(name, numerals.column(mean), covariance, prior)


def _from_sigma(value: Any, size: int) -> fmpq_mat:
    listed = isinstance(value, list)
    if listed and (len(value) != size or any(isinstance(entry, list) for entry in value)):
        raise ClassError(
            "sigma must be one standard deviation, or one for each entry of the mean;"
            " for a matrix use covariance"
        )
    sigmas = numerals.vector(value, "sigma") * (1 if listed else size)
    if min(sigmas) <= 0:
        raise ClassError("sigma must be above 0")
    covariance = fmpq_mat(size, size)
    for k, sigma in enumerate(sigmas):
        covariance[k, k] = sigma**2
    return covariance


def _with_priors(found: list[Gaussian], entries: list[dict[str, Any]]) -> list[Gaussian]:
    """Classes with no prior share what the others leave."""
    missing = [index for index, entry in enumerate(entries) if "prior" not in entry]
    left = fmpq(1) - sum(gaussian.prior for gaussian in found)
    if missing and left <= 0:
        place = _place(entries[missing[0]], missing[0])
        raise ClassError(f"{place}: prior is missing, and the other priors leave nothing of 1")
    return [
        replace(gaussian, prior=left / len(missing)) if index in missing else gaussian
        for index, gaussian in enumerate(found)
    ]


def layout_of(table: Any, size: int) -> ClassLayout:
    if not isinstance(table, dict):
        raise ClassError("it must be one table, under the heading [figure]")
    _check_keys(table, ("title", "labels", "limits", "view"))
    title, labels, limits, view = map(table.get, ("title", "labels", "limits", "view"))
    if title not in (None, ""):
        title = classes.label(title, "title")
    if labels is not None:
        labels = tuple(classes.label(text, "labels") for text in _per_axis(labels, size, "labels"))
    if limits is not None:
        if size == 1 and isinstance(limits, list) and len(limits) == 2:
            limits = [limits]
        ranges = _per_axis(limits, size, "limits")
        limits = tuple(_two(ends, "limits", "a [low, high] for each axis") for ends in ranges)
        if any(low >= high for low, high in limits):
            raise ClassError("limits must have each low below its high")
    if view is not None:
        view = _two(view, "view", "[elevation, azimuth], in degrees")
    return ClassLayout(title, labels, limits, view)


def _per_axis(value: Any, size: int, key: str) -> list[Any]:
    entries = value if isinstance(value, list) else [value]
    if len(entries) != size:
        raise ClassError(f"{key} must be a list with one entry for each of the {size} axes")
    return entries


def _two(value: Any, key: str, form: str) -> tuple[float, float]:
    if not isinstance(value, list) or len(value) != 2:
        raise ClassError(f"{key} must be {form}")
    first, second = map(float, numerals.vector(value, key))
    return first, second
