"""Which columns of a CSV file can be given a type with nothing lost.

Numbers and times can. What only looks like them cannot: the postal code 01100, the phone number
+4930123, the version 1.10, an id of 20 digits, a time whose offset from UTC would go.
"""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from recursa.formats.sniffing import Dialect
from recursa.formats.text import normalize
from recursa.tables import csv_values as values
from recursa.tables.csv_values import CLOCK, DATE, Parser

_SAFE_DIGITS = 15  # A double holds any number of so many.
_LONGEST = 100
_KINDS = {
    "integer": rf"0|-?[1-9]\d{{0,{_SAFE_DIGITS - 1}}}",
    "decimal": r"-?(0|[1-9]\d*)((?P<mark>[.,])(?P<places>\d+)|(?=[eE]))([eE][-+]\d+)?",
    "date": DATE,
    "local time": DATE + CLOCK,
    "UTC time": rf"{DATE}{CLOCK} ?(Z|UTC|\+00(:?00)?)",
    "text": rf"[-+]?0\d.*|{DATE}.*|(?i:{'|'.join(map(re.escape, values.INFINITIES))})",
    "other": r".*",
}
"""A cell is of the first kind that it matches. An "other" is a number only in an axis."""
_PATTERNS = {kind: re.compile(pattern, re.DOTALL) for kind, pattern in _KINDS.items()}
_TIMES = {"date", "local time", "UTC time"}


class _Trait(NamedTuple):
    """All that matters of a cell. A column has few different ones."""

    kind: str
    is_long: bool = False
    """A double may not hold it."""
    mark: str = ""
    places: int = 0
    is_padded: bool = False
    """It ends in a 0 that its value does not need, other than that of 7.0."""
    is_thousand: bool = False
    """Its mark could part thousands."""


class Typing:
    """Sees all of a column. If the table is sorted by it, `axis` is the parser for that."""

    def __init__(self, dialects: Sequence[Dialect], axis: Parser | None) -> None:
        self._dialects, self._axis = dialects, axis
        self._traits: set[_Trait] = set()
        self._times = list(values.TIMES)
        self._is_text = axis is values.text

    def add(self, cells: pa.Array) -> None:
        if self._is_text:
            return
        shapes = values.shapes(cells).dictionary_encode()
        traits = [_trait(shape[:_LONGEST]) for shape in shapes.dictionary.to_pylist()]
        self._traits.update(filter(None, traits))
        kinds = self._kinds()
        if "text" in kinds or ("other" in kinds and not self._axis):
            self._is_text = True
        elif kinds & _TIMES:
            self._times = values.able(self._times, cells)
            self._is_text = not self._times
        elif self._axis not in values.INTEGERS and any(x and x.is_long for x in traits):
            is_long = pa.array([bool(x and x.is_long) for x in traits]).take(shapes.indices)
            self._is_text = not _are_doubles(cells.filter(is_long))

    def parser(self) -> Parser | None:
        """None for a column that stays text."""
        kinds = self._kinds()
        if self._is_text or not kinds:
            return None
        if kinds == {"date"}:
            return values.dates
        if kinds == {"UTC time"}:
            return self._times[0]
        if kinds <= {"date", "local time"}:
            return partial(_local, self._times[0])
        if kinds & _TIMES:
            return None
        return self._axis or (values.INTEGERS[0] if kinds == {"integer"} else self._decimals())

    def _kinds(self) -> set[str]:
        return {trait.kind for trait in self._traits}

    def _decimals(self) -> Parser | None:
        marked = [trait for trait in self._traits if trait.mark]
        marks = {trait.mark for trait in marked}
        if len(marks) > 1 or (
            any(trait.is_padded for trait in marked) and len({x.places for x in marked}) > 1
        ):
            return None
        if "," in marks and any(dialect.delimiter == "," for dialect in self._dialects):
            return None  # Likely a list.
        has_points = "," not in marks and all(dialect.has_points for dialect in self._dialects)
        if marked and all(trait.is_thousand for trait in marked) and not has_points:
            return None
        return partial(values.numbers, mark=marks.pop() if marks else ".")


@lru_cache(maxsize=2**16)
def _trait(shape: str) -> _Trait | None:
    """None for a missing value."""
    cell = normalize(shape).strip()
    if len(shape) == _LONGEST or "\x1a" in shape:
        return _Trait("text")
    if cell.lower() in values.NULLS:
        return None
    kind, match = next(
        (kind, match) for kind, pattern in _PATTERNS.items() if (match := pattern.fullmatch(cell))
    )
    digits, _, exponent = cell.lower().partition("e")
    is_long = len(_figures(digits)) > _SAFE_DIGITS or len(exponent.lstrip("-+")) > 2
    if kind != "decimal" or not match["mark"]:
        return _Trait(kind, is_long)
    places = match["places"]
    is_thousand = bool(re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", cell))
    is_padded = places != "0" and places.endswith("0")
    return _Trait(kind, is_long, match["mark"], len(places), is_padded, is_thousand)


def _figures(digits: str) -> str:
    return re.sub(r"\D", "", digits).lstrip("0")


def _are_doubles(cells: pa.Array) -> bool:
    """Whether the nearest double to each cell, printed to as many figures, is the cell again."""
    doubles = values.numbers(cells)
    differs = pc.not_equal(doubles.cast(pa.string()), cells)  # Most are written the shortest way.
    for cell, double in zip(
        *(x.filter(differs).to_pylist() for x in (cells, doubles)), strict=True
    ):
        figures = _figures(normalize(cell).lower().partition("e")[0])
        if figures and _figures(f"{double:.{len(figures) - 1}e}".partition("e")[0]) != figures:
            return False
    return True


def _local(parse: Parser, cells: pa.Array) -> pa.Array:
    times = parse(cells)
    return times.cast(pa.timestamp(times.type.unit))
