"""How a text table was saved, judged from its first bytes. Every command judges alike."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, takewhile, zip_longest
from typing import NamedTuple

from recursa.core.errors import InputError, LimitError
from recursa.formats.cells import NUMBERS, Census, plain_number, read_cell
from recursa.formats.inputs import HEAD_BYTES, Input, illegible, line_breaks
from recursa.formats.names import fold

FENCE = "```"
"""Starts the lines around a table that was copied out of Markdown."""

_DELIMITERS = ",;\t| "
_SAMPLE_ROWS, _MOST_TITLE_ROWS = 200, 30
_DECLARATION = re.compile(r'"?sep=([\t!#-~])"?[,;\t]*(?:\r?\n|\r)', re.IGNORECASE)
_ONES = str.maketrans("23456789", "11111111")
_VALUE = re.compile(r"[-+(\[]?[.,]?\d")


class _Row(NamedTuple):
    line: int
    next_line: int
    cells: list[str]


class _Promise(NamedTuple):
    """How much a row, parted by one delimiter, looks like a header. The first field counts most."""

    names: int
    """How many it has of those that are expected, up to two."""
    has_columns: bool
    is_not_spaced: bool
    all_names: int
    is_worded: bool
    is_full: bool
    evenness: float
    is_above_values: bool
    is_parted: bool
    """No cell holds a tab or a semicolon, as one would if decimal commas were the delimiter."""


class Dialect:
    """A table's delimiter and header. The header is its first row, if no better one is found."""

    def __init__(self, delimiter: str, rows: Sequence[_Row], title: str, has_header: bool) -> None:
        header, *self.sample = rows or [_Row(1, 1, [])]
        self.delimiter, self.title, self.has_header = delimiter, title, has_header
        self.header_line, self.first_line = header.line, header.next_line
        self.names = tuple(header.cells)
        """Without the spaces around them. A column may have no name."""

    @cached_property
    def has_points(self) -> bool:
        """Whether 1.000 is one. Semicolons and decimal commas hint that it may be a thousand."""
        return self.delimiter != ";" and all(x.shown != {","} for x in self._censuses.values())

    def plain_number(self, column: str, cell: str) -> str:
        """`1.234,5` as `1234.5`, by the convention of the column's first rows."""
        census = self._censuses.get(column) or Census()
        return plain_number(cell, census.convention(self.has_points))

    @cached_property
    def _censuses(self) -> dict[str, Census]:
        censuses = {name: Census() for name in self.names}
        columns = zip_longest(*(row.cells for row in self.sample), fillvalue="")
        for name, texts in zip(self.names, columns, strict=False):
            # Few cells differ in more than their digits.
            for cell in map(read_cell, {text.translate(_ONES) for text in texts}):
                if cell.kind in NUMBERS:
                    censuses[name].add(cell)
        return censuses


def sniff(file: Input, expected: Collection[str], encoding: str | None = None) -> Dialect:
    """Column names that are `expected` help to tell the header from a title above it."""
    text, known = file.head_text(encoding), set(map(fold, expected))
    declared = _DECLARATION.match(text)
    choices = [
        (promise, delimiter, rows[place:])
        for delimiter in (declared[1] if declared else _DELIMITERS)
        if (rows := list(islice(_filled_rows(text, delimiter), _SAMPLE_ROWS))[bool(declared) :])
        for place, promise in _possible_headers(rows, delimiter, known)
    ]
    if not choices:
        return Dialect(",", [], "", has_header=False)
    best, delimiter, rows = max(choices, key=lambda choice: choice[0])
    is_cut = len(file.head) == HEAD_BYTES and rows[0].next_line > line_breaks(text) + 1
    if is_cut and (best.names or best.is_worded):
        raise LimitError(f"The header of {file.name} must end within {HEAD_BYTES:,} bytes.")
    above = islice(io.StringIO(text, newline=""), bool(declared), rows[0].line - 1)
    title = [x for x in above if x.replace(delimiter, "").strip() and not x.startswith(FENCE)]
    has_header = bool(best.names or (best.is_worded and rows[1:]))
    return Dialect(delimiter, rows, "".join(x.rstrip("\r\n") + "\n" for x in title), has_header)


def sniff_named(file: Input, expected: Collection[str], encoding: str | None) -> Dialect:
    """For a command that needs the names of columns."""
    dialect = sniff(file, expected, encoding)
    if not dialect.names:
        raise InputError(f"{file.name} is empty.")
    if "\0" in (names := "".join(dialect.names)):
        raise InputError(f"{file.name} is not text. Save its table as CSV.")
    if "\ufffd" in names:
        raise illegible(f"{file.name}, line {dialect.header_line}")
    return dialect


def is_value(cell: str) -> bool:
    """Whether it starts as a number does, and so is more likely data than a name."""
    return bool(_VALUE.match(cell))


def _filled_rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):  # A huge cell ends the sample.
        for row in reader:
            cells = [cell.strip() for cell in row]
            if delimiter == " ":  # Spaces at the end, or a comment, would pass for more cells.
                cells = cells[:-1] if cells[-1:] == [""] else cells
                cells[1:] = takewhile(lambda cell: cell != "#", cells[1:])
            if any(cells) and not cells[0].startswith(FENCE):
                yield _Row(line, reader.line_num + 1, cells)
            line = reader.line_num + 1


def _possible_headers(
    rows: list[_Row], delimiter: str, known: set[str]
) -> Iterator[tuple[int, _Promise]]:
    """The first rows, by their places."""
    table = [row for row in rows if not row.cells[0].startswith("#")] or rows
    usual = Counter(_filled(row.cells) for row in reversed(table)).most_common(1)[0][0]
    widths = Counter(len(row.cells) for row in table)
    for place, (line, _, cells) in enumerate(rows[:_MOST_TITLE_ROWS]):
        below = next((row.cells for row in table if row.line > line), [])
        values, names = sum(map(is_value, cells)), len(known.intersection(map(fold, cells)))
        is_comment = cells[0].startswith("#") and (cells[0] != "#" or delimiter == " ")
        if (values or is_comment) and names < 2:
            names = 0  # Any cell may happen to be a name.
        is_full = _filled(cells) >= usual - (usual > 2)  # An index of pandas has no name.
        # Any prose has spaces, so they part only a row that has no other sign and suits the rest.
        is_prose = delimiter == " " and (
            is_comment or len(cells) not in (usual, names) or re.search("[,;\t|]", "".join(cells))
        )
        if not is_prose:
            promise = _Promise(
                names=min(names, 2),
                has_columns=usual > 1 or min(widths) > 1,
                is_not_spaced=delimiter != " ",
                all_names=names,
                is_worded=is_full and not (values or is_comment or _is_missing(cells)),
                is_full=is_full,
                evenness=widths[len(cells)] / len(table),
                is_above_values=any(map(is_value, below)),
                is_parted=not re.search("[;\t]", "".join(cells)),
            )
            yield place, promise
        if _filled(cells) >= usual and values >= min(2, usual) and not names:
            return  # This is data, and must not be skipped as a title.


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _is_missing(cells: list[str]) -> bool:
    return all(read_cell(cell).kind in ("missing", "empty", "decimal") for cell in cells)
