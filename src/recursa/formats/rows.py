"""Rows of whole numbers, typed by hand or saved by a spreadsheet.

Fields are parted by tabs, semicolons, bars, commas or spaces: the first of these that a line has.
So `1,000;5` is refused for its field `1,000`, and never read as three numbers.
A table that has other columns besides is CSV, with the delimiter of its header.
"""

import csv
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

from recursa.core.errors import InputError, LimitError
from recursa.core.integers import parse_integer, shorten
from recursa.formats.delimited import FENCE, SPREADSHEET_ERROR, csv_rows, is_blank, refuse_totals
from recursa.formats.digit_blocks import Block, leading_blocks
from recursa.formats.inputs import Line
from recursa.formats.names import fold
from recursa.formats.text import normalize, split_lines

MAX_ROW_CHARACTERS = 2**21
MAX_ROW_BITS = 2**22
"""The most bits in the numbers of one row: twice what two of the longest keys have."""

_DELIMITERS = "\t;|,"
_PADDING = " \t\"'“”‘’"
_BARE = re.compile(r"[0-9]++(?:([\t;, ])[0-9]++(?:\1[0-9]++)*+)?")
_BRACKETED = re.compile(r"""\s*+"?[(\[](.*)[)\]]"?[\s,;]*+""")
_COMMENT = re.compile(r" *+#++[ \r\n]")
_NO_COMMENT = re.compile(rf"#[,;|\t]|{SPREADSHEET_ERROR}")
_NUMBER_LIKE = re.compile(r"#.|[-+(\[]?(\.?\d|(nan|inf|na|n/a|null|none)$)", re.IGNORECASE)
_DECIMAL = re.compile(r"([-+]?[0-9]+)[.,]([0-9]+)(?:[eE]\+?([0-9]{1,2}))?")
_EXACT_IN_FLOAT = 2**53
_SHORT = 100  # Characters that `int` reads at once, whatever its own limit on digits.


class Row(NamedTuple):
    place: str
    """Where it came from, as a message words it: `Line 3`."""
    numbers: tuple[int, ...]


class _Typed(NamedTuple):
    number: int
    text: str
    fields: list[str]


class Table(NamedTuple):
    names: tuple[str, ...]
    """The names of the columns that are read, if they have any."""
    parts: Iterable[Block | Row]
    """Any blocks come first."""

    @property
    def rows(self) -> Iterator[Row]:
        return chain.from_iterable(map(rows_of, self.parts))


def rows_of(part: Block | Row) -> Iterable[Row]:
    if isinstance(part, Row):
        return [part]
    return (Row(f"Line {line}", row) for line, row in enumerate(part.numbers, part.first_line))


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put `place` in front of the message of a failure."""
    try:
        yield
    except (InputError, LimitError) as error:
        raise type(error)(f"{place}: {error}") from None


def read_arguments(arguments: Iterable[str]) -> list[Row]:
    """Each argument as a row."""
    return [
        _row(f"Argument {number}", _fields(" ".join(split_lines(normalize(argument)))) or [""])
        for number, argument in enumerate(arguments, 1)
    ]


def read_table(lines: Iterable[Line], known_names: Iterable[Sequence[str]] = ()) -> Table:
    """Each line as a row, but for empty ones, `#` comments, and column names under any title.

    If the names include all of a set in `known_names`, just those columns are read, in that order.
    The rows are read as they are asked for.
    """
    lines, known_names = iter(lines), list(known_names)
    typed, header, first = _typed(lines), None, None
    known: list[int] = []
    for line in typed:
        if not _is_heading(line.fields):
            first = line
            break
        header, known = line, _known_columns(line.fields, known_names)
        if known and _delimiter(line.text):  # No title, and the next row may start with words.
            break
    body = chain([(first.number, first.text)], lines) if first else lines
    if header and known:
        return _named_table(header, known, body)
    if first is None:  # Words with no rows below them are a mistake, and fail as a row.
        return Table((), [_row(f"Line {header.number}", header.fields)] if header else [])
    if header is None or _is_title(header, first):
        return Table((), _bare_rows(first, body))
    # Columns on the left with no name hold nothing, or the row labels that pandas writes.
    return _named_table(header, range(_leading_blanks(header.fields), len(header.fields)), body)


def _known_columns(names: list[str], known_names: Iterable[Sequence[str]]) -> list[int]:
    folded = list(map(fold, names))
    known = next((each for each in known_names if set(each) <= set(folded)), ())
    return [folded.index(name) for name in known]


def _is_title(words: _Typed, row: _Typed) -> bool:
    return words.number + 1 < row.number and len(words.fields) < len(row.fields)


def _bare_rows(first: _Typed, lines: Iterator[Line]) -> Iterator[Block | Row]:
    """Empty columns on the left of the first row are a margin, which the others must keep."""
    margin = _leading_blanks(first.fields)
    rest = yield from _blocks_like(first, range(margin, len(first.fields)), lines)
    for number, _, fields in _typed(rest):
        if margin and any(fields[:margin]):
            raise InputError(f"Line {number} fills a column that is empty in the first row.")
        yield _row(f"Line {number}", fields[margin:])


def _named_table(header: _Typed, columns: Sequence[int], lines: Iterator[Line]) -> Table:
    def rows() -> Iterator[Block | Row]:
        fields: list[str] = []
        rest = yield from _blocks_like(header, columns, lines)
        for number, fields in _body(header, columns, rest):
            if len(fields) > len(header.fields):
                raise InputError(
                    f"Line {number} does not fit the columns that line {header.number} names: "
                    f"{shorten(', '.join(header.fields))}. Put quotes around a value that holds "
                    "the delimiter, or a # before the names if they are a comment."
                )
            picked = [fields[column] if column < len(fields) else "" for column in columns]
            yield _row(f"Line {number}", picked)
        if fields:
            refuse_totals(fields, lambda: f"Line {number}")

    return Table(tuple(header.fields[column] for column in columns), rows())


def _blocks_like(
    model: _Typed, columns: Sequence[int], lines: Iterator[Line]
) -> Generator[Block, None, Iterator[Line]]:
    delimiter = _delimiter(_uncommented(model.text)) or " "
    return leading_blocks(lines, delimiter, len(model.fields), columns)


def _body(
    header: _Typed, columns: Sequence[int], lines: Iterator[Line]
) -> Iterator[tuple[int, list[str]]]:
    """The fields under a header. Columns that are not read may hold any text, also with a `#`."""
    delimiter = _delimiter(_uncommented(header.text))
    if delimiter is None or len(columns) == len(header.fields):
        yield from ((number, fields) for number, _, fields in _typed(lines))
        return
    plain = ((number, normalize(text)) for number, text in lines if not _COMMENT.match(text))
    for number, cells in csv_rows(plain, delimiter):
        if cells is None:
            raise InputError(f"Line {number}: A quotation mark is not closed.")
        if cells and "#" in cells[-1]:
            cells[-1] = _uncommented(cells[-1])
        if not is_blank(cells) and (fields := _trimmed(cells)):
            yield number, fields


def _typed(lines: Iterable[Line]) -> Iterator[_Typed]:
    for number, text in lines:
        if bare := _BARE.fullmatch(line := text.rstrip("\r\n")):
            yield _Typed(number, line, line.split(bare[1]))
        elif "\0" in line:
            raise InputError(f"Line {number} is not text. Save a workbook as CSV first.")
        # Excel's `sep=;` needs no heed, since each line shows its delimiter.
        elif not line.startswith(("sep=", FENCE)) and (fields := _fields(_uncommented(line))):
            yield _Typed(number, line, fields)


def _uncommented(text: str) -> str:
    """A spreadsheet's #N/A is a value gone missing, and `#` may name a column of row numbers."""
    plain = normalize(text)
    comment = plain.find("#")
    return plain if comment < 0 or _NO_COMMENT.match(plain, comment) else plain[:comment]


def _leading_blanks(fields: list[str]) -> int:
    return next(column for column, field in enumerate(fields) if field)


def _fields(line: str) -> list[str]:
    if bracketed := _BRACKETED.fullmatch(line):
        line = bracketed[1]
    delimiter = _delimiter(line)
    if delimiter and '"' in line and len(line) < csv.field_size_limit():
        return _trimmed(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
    return _trimmed(line.split(delimiter))


def _delimiter(line: str) -> str | None:
    inner = line.strip()
    return next((mark for mark in _DELIMITERS if mark in inner), None)


def _trimmed(parts: Iterable[str]) -> list[str]:
    fields = [part.strip(_PADDING) for part in parts]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _is_heading(fields: list[str]) -> bool:
    """Whether these are words, and so not a row with a mistake in it."""
    return any(field[:1].isalpha() for field in fields) and not any(map(_NUMBER_LIKE.match, fields))


def _row(place: str, fields: list[str]) -> Row:
    digits = "".join(fields)
    if len(digits) < _SHORT and digits.isascii() and digits.isdigit() and all(fields):
        return Row(place, tuple(map(int, fields)))
    numbers, bits = [], 4 * len(fields)
    with naming(place):
        for field in fields:
            if bits > MAX_ROW_BITS:
                raise LimitError(f"The numbers of a row may have up to {MAX_ROW_BITS:,} bits.")
            numbers.append(_number(field))
            bits += numbers[-1].bit_length()
    return Row(place, tuple(numbers))


def _number(field: str) -> int:
    if len(field) < _SHORT and field.isascii() and field.isdigit():
        return int(field)
    if not field:
        raise InputError("A value is missing.")
    if (decimal := _DECIMAL.fullmatch(field)) and (number := _whole_float(decimal)) is not None:
        return number
    return parse_integer(field, "A value")


def _whole_float(decimal: re.Match[str]) -> int | None:
    """The integer that a column of floats saved as `7.0` or `1.234e+03`, if no digit is in doubt.

    `1.000` may be a thousand, and `1.23E+11` has been rounded.
    """
    whole, fraction, exponent = decimal.groups("")
    shift = int(exponent or 0)
    if len(fraction) < shift or fraction[shift:].strip("0") or (fraction, exponent) == ("000", ""):
        return None
    number = parse_integer(whole + fraction[:shift], "A value")
    return number if abs(number) < _EXACT_IN_FLOAT else None
