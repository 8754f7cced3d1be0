"""A matrix, or a list of edges, from a text table."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import Any
from unicodedata import normalize as compose

from recursa.core.errors import InputError
from recursa.core.integers import counted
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
    """The rows, and the names of the states if there are any: above, to the left, or both.

    An empty cell is 0, as in a spreadsheet, but a row that lacks a cell is refused.
    """
    rows, has_points = _rows(file, ())
    while len(rows) > 2 and _is_title(rows[0].cells):
        del rows[0]
    written = len(rows[-1].cells)
    if not _is_exact([row.cells for row in rows]):
        rows = _without_margins(rows)
    elif not _is_word(rows[0].cells[0]):
        return _entries(rows, False, has_points), None
    width, corner = max(len(row.cells) for row in rows), rows[0].cells[0]
    top, side = rows[0].cells, [row.cells[0] for row in rows]
    is_framed = len(rows) == width > 1 and (not corner or _is_word(corner))
    above = is_framed or _are_words(top[1:]) or (len(rows) > width and _are_names(top))
    left = is_framed or _are_words(side[1:]) or (len(rows) < width and _are_names(side))
    if len(rows) == above:
        raise InputError("The file has names, and no numbers below them.")
    body, count = rows[above:], len(rows) - above
    for row in body:
        if (entries := len(row.cells) - left) != count:
            lacks_column = entries < count <= written - left and width < written
            raise InputError(
                f"Line {row.line}: The matrix must be square, but it has {counted(count, 'row')}, "
                f"and this one has {counted(entries, 'cell')}. "
                + (
                    "Write 0 in an empty column."
                    if lacks_column
                    else "For a list of edges, give `graph`."
                )
            )
    matrix = _entries(body, left, has_points)
    _trim_end(top)
    header = top[-count:] if above else []
    if above and (len(top) not in (count, count + left) or not all(header)):
        raise InputError(
            f"Line {rows[0].line}: The matrix needs a name for each of {count} states."
        )
    names = _states([row.cells[0] for row in body]) if left else []
    if above and left:
        order = column_order(names, _states(header))
        matrix = [[row[column] for column in order] for row in matrix]
    is_counted = names == list(range(count))
    return matrix, (_states(header) if above and (is_counted or not left) else names) or None


def _is_title(cells: list[str]) -> bool:
    """Words, of which no two are side by side as names are."""
    return not any(map(all, pairwise(cells))) and _are_words([cell for cell in cells if cell])


def _is_exact(table: list[list[str]]) -> bool:
    """Whether it is a square of entries, perhaps after names, in which no column is a margin."""
    left = _are_words([row[0] for row in table])
    table = [row[left:] for row in table]
    if any(len(row) != len(table) for row in table) or any(map(_is_word, set().union(*table))):
        return False
    top = [cell for cell in table[0] if cell]
    may_be_names = len(set(top)) == len(top) == len(table) - 1 > 1
    is_full = not table[0][0] and all(map(all, table[1:]))
    return not (may_be_names and (is_full or all(name.lstrip("-").isdigit() for name in top)))


def _entries(body: list[Row], left: bool, has_points: bool) -> list[list[Any]]:
    body = [row._replace(cells=[cell or "0" for cell in row.cells]) for row in body]
    numbers = _Numbers([cell for row in body for cell in row.cells[left:]], has_points)
    return [[numbers.read(row, column) for column in range(left, len(row.cells))] for row in body]


def read_edges(file: Input) -> list[tuple[Any, ...]]:
    """A header must name the columns as `_COLUMNS` does, or have a word over the weights."""
    rows, has_points = _rows(file, [name for names in _COLUMNS for name in names])
    for row in rows:
        _trim_end(row.cells)
    rows = _without_margins(rows)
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
    """The rows that are not empty, and whether 1.000 is one."""
    rows, cells = [], 0
    dialect = sniff(file, names)
    skipped = bool(re.match('"?sep=', file.head_text(), re.IGNORECASE))
    lines = islice(file.lines(), dialect.header_line - 1 if names else skipped, None)
    for row in split_rows(lines, dialect.delimiter):
        if row.fault:
            raise InputError(f"Line {row.line}: {row.fault}")
        row.cells[:] = [compose("NFC", cell).strip().strip("\ufeff\x1a") for cell in row.cells]
        is_remark = COMMENT.match(row.text.lstrip()) and (
            len(_trim_end(row.cells.copy())) != len(dialect.names) or row.text.lstrip()[1:2] == " "
        )
        if any(row.cells) and not is_remark and not row.text.startswith(FENCE):
            rows.append(row._replace(text=""))
        file.run.afford("Reading", memory=(cells := cells + len(row.cells)) * _BYTES_PER_CELL)
    if not rows:
        raise InputError(f"{file.name} is empty.")
    return rows, dialect.delimiter != ";"


def _without_margins(rows: list[Row]) -> list[Row]:
    used = {column for row in rows for column, cell in enumerate(row.cells) if cell}
    if len(used) == max(len(row.cells) for row in rows):
        return rows
    return [row._replace(cells=[x for i, x in enumerate(row.cells) if i in used]) for row in rows]


def _trim_end(cells: list[str]) -> list[str]:
    """In place, since a list of edges may have millions of rows."""
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _are_words(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(_is_word, cells))


def _are_names(cells: list[str]) -> bool:
    """Numbers that do not count upwards are more likely chances, in a matrix that is not square."""
    first = int(cells[0]) if re.fullmatch("-?[0-9]{1,9}", cells[0]) else 0
    is_counted = len(cells) > 1 and cells == [str(first + i) for i in range(len(cells))]
    return is_counted or _are_words(cells)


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
