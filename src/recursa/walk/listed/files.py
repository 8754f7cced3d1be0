"""A matrix, or a list of edges, from a text table."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any
from unicodedata import normalize as compose

from recursa.core.errors import InputError
from recursa.formats.cells import NUMBERS, Census, plain_number, read_cell
from recursa.formats.delimited import COMMENT, Row, split_rows
from recursa.formats.dialect import FENCE, is_value, sniff
from recursa.formats.inputs import Input
from recursa.formats.names import fold
from recursa.formats.text import normalize
from recursa.walk.chain.partition import State
from recursa.walk.listed.building import column_order
from recursa.walk.weights import is_float_text, read_weight

_COLUMNS = (
    ("from", "source", "src", "tail", "origin", "node1", "fromnodeid"),
    ("to", "target", "dst", "head", "destination", "node2", "tonodeid"),
    ("weight", "chance", "probability", "prob", "count", "value"),
)
_BYTES_PER_CELL = 200


def read_matrix(file: Input) -> tuple[list[list[Any]], Any]:
    """The rows, and the names of the states if there are any: above, to the left, or both."""
    rows, has_points = _rows(file, ())
    while len(rows) > 1 and sum(map(bool, rows[0].cells)) < len(rows[-1].cells) - 1:
        if is_value(rows[0].cells[0]) or rows[0].cells[1:2] > [""]:
            break
        del rows[0]  # A title.
    width, corner = max(len(row.cells) for row in rows), rows[0].cells[0]
    top, side = rows[0].cells, [row.cells[0] for row in rows]
    is_framed = len(rows) == width > 1 and (not corner or _is_word(corner))
    above = is_framed or _are_words(top[1:]) or (len(rows) > width and _are_names(top))
    left = is_framed or _are_words(side[1:]) or (len(rows) < width and _are_names(side))
    if len(rows) == above:
        raise InputError("The file has names, and no numbers below them.")
    body, count = rows[above:], len(rows) - above
    for row in body:
        if len(row.cells) - left != count:
            raise InputError(
                f"Line {row.line}: The matrix must be square, but it has {count} rows, and this "
                f"one has {len(row.cells) - left} entries. For a list of edges, give `graph`."
            )
    numbers = _Numbers([cell for row in body for cell in row.cells[left:]], has_points)
    matrix = [[numbers.read(row, column) for column in range(left, left + count)] for row in body]
    header = rows[0].cells[-count:] if above else []
    if above and len(rows[0].cells) not in (count, count + left):
        raise InputError(
            f"Line {rows[0].line}: The matrix needs a name for each of {count} states."
        )
    names = _states([row.cells[0] for row in body]) if left else []
    if above and left:
        order = column_order(names, _states(header))
        matrix = [[row[column] for column in order] for row in matrix]
    is_counted = names == list(range(count))
    return matrix, (_states(header) if above and (is_counted or not left) else names) or None


def read_edges(file: Input) -> list[tuple[Any, ...]]:
    """A header must name the columns as `_COLUMNS` does, or have a word over the weights."""
    rows, has_points = _rows(file, [name for names in _COLUMNS for name in names])
    if len(rows[0].cells) == 1 and (titles := [len(x.cells) > 1 for x in rows]).count(True):
        rows = rows[titles.index(True) :]
    header = [fold(cell.lstrip("# ")) for cell in rows[0].cells]
    places = [next((i for i, x in enumerate(header) if x in names), None) for names in _COLUMNS]
    if is_named := None not in places[:2]:
        columns = [place for place in places if place is not None]
    else:
        columns = [0, 1, 2][: max(2, *(len(row.cells) for row in rows))]
    above_numbers = all(is_value(cell) for row in rows[1:] for cell in row.cells[:2])
    is_worded = all(map(_is_word, header)) and (len(header) > 2 or above_numbers)
    has_header = is_named or (is_worded and len(rows) > 1)
    if is_named and len(columns) == 2 and len(header) == 3 and header[0]:
        columns += {0, 1, 2} - set(columns)
    rows = rows[has_header:]
    for row in rows:
        if len(row.cells) > (len(header) if is_named else 3):
            raise InputError(f"Line {row.line}: An edge is two states, and perhaps a weight.")
        row.cells.extend([""] * (max(columns) + 1 - len(row.cells)))
        if not all(row.cells[column] for column in columns[:2]):
            raise InputError(f"Line {row.line}: An edge needs two states.")
    states = _states([row.cells[column] for row in rows for column in columns[:2]])
    parts: list[Sequence[Any]] = [states[::2], states[1::2]]
    for column in columns[2:]:
        numbers = _Numbers([row.cells[column] for row in rows], has_points)
        parts.append([numbers.read(row, column) for row in rows])
    return list(zip(*parts, strict=True))


def _rows(file: Input, names: Sequence[str]) -> tuple[list[Row], bool]:
    """The rows without their empty ends and columns, and whether 1.000 is one."""
    rows, cells = [], 0
    dialect = sniff(file, names)
    skipped = bool(re.match('"?sep=', file.head_text(), re.IGNORECASE))
    lines = islice(file.lines(), dialect.header_line - 1 if names else skipped, None)
    for row in split_rows(lines, dialect.delimiter):
        if row.fault:
            raise InputError(f"Line {row.line}: {row.fault}")
        row.cells[:] = [compose("NFC", cell).strip().strip("\ufeff\x1a") for cell in row.cells]
        while row.cells and not row.cells[-1]:
            row.cells.pop()
        is_remark = COMMENT.match(row.text.lstrip()) and (
            len(row.cells) != len(dialect.names) or row.text.lstrip()[1:2] == " "
        )
        if row.cells and not is_remark and not row.text.startswith(FENCE):
            rows.append(row._replace(text=""))
        file.run.afford("Reading", memory=(cells := cells + len(row.cells)) * _BYTES_PER_CELL)
    if not rows:
        raise InputError(f"{file.name} is empty.")
    used = {column for row in rows for column, cell in enumerate(row.cells) if cell}
    if len(used) <= max(used):  # Empty columns are a spreadsheet's margins.
        rows = [
            row._replace(cells=[x for i, x in enumerate(row.cells) if i in used]) for row in rows
        ]
    return rows, dialect.delimiter != ";"


def _are_words(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(_is_word, cells))


def _are_names(cells: list[str]) -> bool:
    """Numbers that do not count upwards are more likely chances, in a matrix that is not square."""
    first = int(cells[0]) if re.fullmatch("-?[0-9]{1,9}", cells[0]) else 0
    return _are_words(cells) or cells == [str(first + i) for i in range(len(cells))]


def _is_word(cell: str) -> bool:
    return bool(cell) and not is_value(normalize(cell))


def _states(names: Sequence[str]) -> list[State]:
    """Whole numbers if all are written as such, and otherwise text."""
    are_whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in set(names))
    return list(map(int if are_whole else str, names))


class _Numbers:
    """Cells that share one decimal mark. Each text is read once."""

    def __init__(self, cells: Sequence[str], has_points: bool) -> None:
        census, self._known = Census(), dict[str, Any]()
        for shape in {re.sub("[2-9]", "1", text.rstrip("% ")) for text in set(cells)}:
            if (cell := read_cell(shape)).kind in NUMBERS:
                census.add(cell)
        self._convention = census.convention(has_points)

    def read(self, row: Row, column: int) -> Any:
        if (text := row.cells[column]) not in self._known:
            subject, number = f"Line {row.line}, cell {column + 1}", normalize(text)
            percent = "%" * number.endswith("%")
            try:
                plain = plain_number(number.removesuffix("%"), self._convention) + percent
            except InputError as error:
                raise InputError(f"{subject}: {error}") from None
            self._known[text] = (
                float(plain) if is_float_text(plain) else read_weight(plain, subject)
            )
        return self._known[text]
