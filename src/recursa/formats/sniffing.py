"""How a CSV file was saved, judged from its first bytes.

Nothing here reads a file: the findings are plain data, which any CSV engine can be given.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple

from recursa.core.errors import InputError, LimitError
from recursa.core.frozen import FrozenMap
from recursa.core.integers import shorten
from recursa.formats.inputs import ENCODING_ADVICE, HEAD_BYTES, codec
from recursa.formats.names import fold
from recursa.formats.text import normalize

EITHER_MARK_ADVICE = (
    "has a mark that could part thousands or decimals. "
    "Leave it out for thousands, or add a 0 at the end for decimals."
)

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 30
_DECLARATION = re.compile(r'"?sep=([\t!#-~])"?[,;\t]*(?:\r?\n|\r)', re.IGNORECASE)
_NUMERIC = re.compile(r"[-+(\[]?[\d.,][\d.,;\s]*[)\]]?")
_NUMBER_WITH = {
    mark: re.compile(
        rf"[-+]?(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+)(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?"
    )
    for mark, thousands in (".,", ",.")
}
"""By decimal mark: a number, whose thousands may be parted by the other mark."""


@dataclass(frozen=True)
class Dialect:
    encoding: str
    """A Python codec."""
    delimiter: str
    header_lines: int
    """The lines before the data: any `sep=`, title and blank lines, and the header itself."""
    names: tuple[str, ...]
    """Without the spaces around them. A column may have no name."""
    decimal_marks: Mapping[str, str]
    """A point or a comma, for each column that shows which it uses."""

    @property
    def has_points(self) -> bool:
        """Whether 1.000 is one. Semicolons and decimal commas hint that it may be a thousand."""
        return self.delimiter != ";" and "," not in self.decimal_marks.values()

    def plain_number(self, column: str, cell: str) -> str:
        """`1.234,5` as `1234.5`. A cell that is no number comes back for the caller to refuse."""
        cell = normalize(cell).strip()
        if not (marks := _possible_marks(cell)):
            return cell
        mark = marks if len(marks) == 1 else self.decimal_marks.get(column)
        if mark is None and ("," in cell or ("." in cell and not self.has_points)):
            raise InputError(f"{shorten(repr(cell))} {EITHER_MARK_ADVICE}")
        mark = mark or "."
        return re.sub(rf"[^-+\deE{mark}]", "", cell).replace(",", ".")


class _Row(NamedTuple):
    last_line: int
    cells: list[str]


def sniff_csv(
    head: bytes, name: str, *, expected: Collection[str] = (), encoding: str | None = None
) -> Dialect:
    """The dialect of a file that starts with `head`, which may end anywhere.

    Column names that are `expected` help to tell the header from a title above it.
    """
    encoding = codec(head, encoding)
    text = head_text(head, encoding)
    declared = _DECLARATION.match(text)
    text = text[declared.end() :] if declared else text
    known = set(map(fold, expected))
    readings = [
        (_fitness(rows[top:], known), delimiter, rows[top:])
        for delimiter in (declared[1] if declared else _DELIMITERS)
        if (rows := list(islice(_filled_rows(text, delimiter), _SAMPLE_ROWS)))
        for top in [_header_place(rows, known)]
    ]
    if not readings:
        raise InputError(f"{name} is empty.")
    _, delimiter, (header, *body) = max(readings, key=lambda reading: reading[0])
    names = tuple(header.cells)
    if any("\ufffd" in column or "\0" in column for column in names):
        raise InputError(f"{name} has a header that cannot be read. {ENCODING_ADVICE}")
    if len(head) == HEAD_BYTES and header.last_line > max(text.count("\n"), text.count("\r")):
        raise LimitError(f"The header of {name} must end within {HEAD_BYTES:,} bytes.")
    columns = zip_longest(*(row.cells for row in body), fillvalue="")
    marks = FrozenMap(
        (column, mark)
        for column, cells in zip(names, columns, strict=False)
        if (mark := _decimal_mark(set(cells)))
    )
    return Dialect(encoding, delimiter, header.last_line + bool(declared), names, marks)


def head_text(head: bytes, encoding: str) -> str:
    """A character that is cut in two at the end is no fault."""
    return head.decode(encoding, "replace").removeprefix("\ufeff")


def _filled_rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):  # A huge cell ends the sample.
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield _Row(reader.line_num, cells)


def _header_place(rows: list[_Row], known: set[str]) -> int:
    """The row with most known names; failing that, the first that is about as full as the data."""
    usual = Counter(_filled(row) for row in reversed(rows)).most_common(1)[0][0]

    def promise(place: int) -> tuple[int, bool]:
        return _matches(rows[place], known), _filled(rows[place]) >= usual - (usual > 2)

    return max(range(min(len(rows), _MOST_TITLE_ROWS)), key=promise)


def _fitness(table: list[_Row], known: set[str]) -> tuple[float, ...]:
    """How much rows, parted by one delimiter, look like a header and its data."""
    header = table[0]
    is_worded = not any(map(_NUMERIC.fullmatch, header.cells))
    even = sum(len(row.cells) == len(header.cells) for row in table) / len(table)
    return _matches(header, known), is_worded, _filled(header) > 1, even, _filled(header)


def _filled(row: _Row) -> int:
    return sum(map(bool, row.cells))


def _matches(row: _Row, known: set[str]) -> int:
    return len(known.intersection(map(fold, row.cells)))


def _possible_marks(cell: str) -> str:
    return "".join(mark for mark, number in _NUMBER_WITH.items() if number.fullmatch(cell))


def _decimal_mark(cells: set[str]) -> str | None:
    shown = {marks for cell in cells if len(marks := _possible_marks(cell)) == 1}
    return shown.pop() if len(shown) == 1 else None
