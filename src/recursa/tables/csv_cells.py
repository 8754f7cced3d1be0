"""A CSV column's text as values to sort by.

Each cell has a *form*, such as "whole" or "date". A `Census` counts the forms in all of a column
and then chooses one `Parser` for it, so that no cell's value depends on the batch it falls in.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from recursa.core.errors import InputError
from recursa.core.integers import shorten
from recursa.formats.sniffing import EITHER_MARK_ADVICE, Dialect
from recursa.tables import csv_values as values
from recursa.tables.csv_values import CLOCK, COMMA, DATE, POINT, Parser, matches

_ZONE = r" ?(Z|UTC|[-+]\d\d(:?\d\d)?)"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WEEKDAY = r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_OTHER_DATES = (
    r"\d\d?[-/.] ?\d\d?[-/.] ?\d\d(\d\d)?",
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    rf"\d\d?[a-z.]*[- ]{_MONTH}[-, ]+\d+",
    rf"{_MONTH} (\d\d?[a-z]*,? )?\d{{4}}",
    r"\d\d?:\d\d(:\d\d)?",
)
_SIGN = r"[-+()'=\"%°\p{Sc} ]"

_FORMS = {
    "whole": r"[-+]?(\d+|[1-9]\d{0,2}([ '’]\d{3})+)",
    "either mark": r"[-+]?[1-9]\d{0,2}[.,]\d{3}",
    "power": r"[-+]?\d+[eE][-+]?\d+",
    ".": POINT,
    ",": COMMA,
    "date": DATE,
    "local time": DATE + CLOCK,
    "zoned time": DATE + CLOCK + _ZONE,
    "other date": rf"(?i){_WEEKDAY}({'|'.join(_OTHER_DATES)})([T, ].*)?",
    "other number": rf"{_SIGN}*\d[\d.,' ]*({_SIGN}*| \pL{{1,3}})|[A-Z]{{3}} -?\d[\d.,' ]*",
    "word": r"(?s).*",
}
"""A cell has the first form that it matches."""
_NUMBERS = ("whole", "either mark", "power", ".", ",")
_TIMES = ("date", "local time", "zoned time")
_ADVICE = {
    "other date": "is not an ISO date. Write the year first, as in 2024-03-01 or 2024-03-01T09:30.",
    "other number": "is not a plain number. Write it without a unit or other signs, as in -1234.5.",
    "no such time": "is not a date or a time that exists.",
}


class _Place(NamedTuple):
    """Worded only for a message, as finding a row's line is slow."""

    of_row: Callable[[int], str]
    row: int
    cell: str
    column: str

    def __str__(self) -> str:
        return f"{self.of_row(self.row)}: {shorten(repr(self.cell))} in column {self.column!r}"


class Census:
    """The forms of a column's cells, and where each was first seen."""

    def __init__(self, column: str) -> None:
        self._column = column
        self._counts: Counter[str] = Counter()
        self._first: dict[str, _Place] = {}
        self._undecided_marks: set[str] = set()
        self._integers = list(values.INTEGERS)
        self._times = list(values.TIMES)

    def add(self, cells: pa.Array, place: Callable[[int], str]) -> None:
        """Count some more cells. `place` words where one of them stands."""

        def note(form: str, row: int) -> None:
            if form not in self._first:
                self._first[form] = _Place(place, row, cells[row].as_py(), self._column)

        shapes = values.shapes(cells).dictionary_encode()
        plain = values.plain(shapes.dictionary)
        for form, alike in _by_form(plain.drop_null()):
            chosen = pc.is_in(plain, alike).take(shapes.indices)
            self._counts[form] += chosen.true_count
            note(form, chosen.index(True).as_py())
            if form == "whole" and matches(alike, "-.*|.{19,}").true_count:
                self._integers = values.able(self._integers, cells.filter(chosen))
            elif form == "either mark":
                self._undecided_marks |= {
                    x for x in ".," if matches(alike, f".*[{x}].*").true_count
                }
            elif form in _TIMES and self._times:
                times, tried = cells.filter(chosen), self._times
                self._times = values.able(tried, times)
                if not self._times:
                    note("no such time", cells.index(_first_unreal(times, tried)).as_py())

    def parser(self, dialects: Sequence[Dialect]) -> Parser:
        """The column is text if most of its cells are words. Otherwise all must be of one type."""
        counts = self._counts
        if 2 * counts["word"] > counts.total():
            return values.text
        for form, advice in _ADVICE.items():
            if form in self._first:
                raise InputError(f"{self._first[form]} {advice}")
        is_time = sum(counts[x] for x in _TIMES) > sum(counts[x] for x in _NUMBERS)
        wanted, forms = ("a date or time", _TIMES) if is_time else ("a number", _NUMBERS)
        if stray := next((form for form in counts if form not in forms), None):
            raise InputError(
                f"{self._first[stray]} is not {wanted}, unlike the column's other cells. "
                "Correct it, or leave it empty."
            )
        return self._time_parser() if is_time else self._number_parser(dialects)

    def _time_parser(self) -> Parser:
        if self._counts["local time"] and self._counts["zoned time"]:
            raise InputError(
                f"{self._first['local time']} has no time zone, though other cells have. "
                "Give all of them one, or none."
            )
        return values.dates if set(self._counts) == {"date"} else self._times[0]

    def _number_parser(self, dialects: Sequence[Dialect]) -> Parser:
        if set(self._counts) == {"whole"} and self._integers:
            return self._integers[0]
        shown = [mark for mark in ".," if self._counts[mark]]
        has_points = self._undecided_marks == {"."} and all(x.has_points for x in dialects)
        if self._undecided_marks and len(shown) != 1 and (shown or not has_points):
            raise InputError(f"{self._first['either mark']} {EITHER_MARK_ADVICE}")
        return partial(values.numbers, mark=shown[0] if shown else ".")


def _by_form(cells: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    for form, pattern in _FORMS.items():
        if len(cells) and (found := matches(cells, pattern)).true_count:
            yield form, cells.filter(found)
            cells = cells.filter(pc.invert(found))


def _first_unreal(cells: pa.Array, parsers: Sequence[Parser]) -> pa.Scalar:
    """The first cell that looks like a time and is none, such as 30 February."""
    readable = bisect_left(
        range(len(cells)), True, key=lambda last: not values.able(parsers, cells[: last + 1])
    )
    return cells[readable]
