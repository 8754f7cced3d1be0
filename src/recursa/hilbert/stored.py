"""The JSON form of a scale. Files outlive releases, so version 1 never changes its meaning.

Numbers are stored as strings, because many readers of JSON round integers past 2^53.
"""

import json
from collections.abc import Iterable
from typing import Any

from recursa.core.errors import InputError
from recursa.hilbert import values
from recursa.hilbert.axes import Axis, Linear, Rank
from recursa.hilbert.corners import check_axes
from recursa.hilbert.values import brief

_FORMAT, _VERSION = "recursa.hilbert.scale", 1
_JSON_NAMES = {str: "a string", int: "a whole number", list: "a list"}


def dump(order: int, axes: Iterable[Axis]) -> str:
    stored = list(map(_dump_axis, axes))
    return json.dumps({"format": _FORMAT, "version": _VERSION, "order": order, "axes": stored})


def load(text: str | bytes) -> tuple[int, tuple[Axis, ...]]:
    """The order and the axes."""
    try:
        stored = json.loads(text)
        if (name := _field(stored, "format", str)) != _FORMAT:
            raise ValueError(f"its format is {brief(name)}")
        if (version := _field(stored, "version", int)) == _VERSION:
            axes = _field(stored, "axes", list)
            check_axes(len(axes))
            return _field(stored, "order", int), tuple(map(_load_axis, axes))
    except (TypeError, ValueError) as error:
        raise InputError(f"This is not a stored scale: {str(error).rstrip('.')}.") from None
    except RecursionError:
        raise InputError("This is not a stored scale: it is nested too deeply.") from None
    raise InputError(
        f"The scale is stored in version {brief(version)} of its format, and this release reads "
        f"version {_VERSION}. Upgrade Recursa."
    )


def _field(stored: object, name: str, expected: type) -> Any:
    if not isinstance(stored, dict) or name not in stored:
        raise ValueError(f"it lacks {name!r}")
    return _typed(stored[name], expected)


def _typed(value: object, expected: type) -> Any:
    if type(value) is not expected:
        raise ValueError(f"{brief(value)} should be {_JSON_NAMES[expected]}")
    return value


def _dump_axis(axis: Axis) -> dict[str, Any]:
    if isinstance(axis, Linear):
        return {"method": "linear", "kind": axis.kind, "low": str(axis.low), "high": str(axis.high)}
    return {"method": "rank", "kind": axis.kind, "breaks": list(map(str, axis.breaks))}


def _load_axis(stored: object) -> Axis:
    kind, method = _field(stored, "kind", str), _field(stored, "method", str)
    if method == "linear":
        low, high = (_load_value(_field(stored, end, str), kind) for end in ("low", "high"))
        return Linear(low, high, kind)
    if method == "rank":
        breaks = _field(stored, "breaks", list)
        return Rank(tuple(_load_value(_typed(each, str), kind) for each in breaks), kind)
    raise ValueError(f"the method {brief(method)} is unknown")


def _load_value(text: str, kind: str) -> Any:
    if kind == values.TEXT:
        return text
    try:
        return int(text) if text.lstrip("-").isdigit() else float(text)
    except ValueError:
        raise ValueError(f"{brief(text)} is not a number that a double can hold") from None
