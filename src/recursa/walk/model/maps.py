"""The board map, version 1: a line for each row, with `.` for a cell and `#` for none."""

import re

from recursa.core.errors import InputError
from recursa.formats.text import normalize, split_lines
from recursa.walk.model.cells import check_places

_MARKS = bytes.maketrans(b"#.", b"\0\1")


def read_map(text: str) -> tuple[tuple[int, int], bytes]:
    """The rows and columns of a map, and its mask."""
    check_places(text.count(".") + text.count("#"), "A map")
    rows: list[str] = []
    for number, line in enumerate(split_lines(text), 1):
        if not (row := "".join(normalize(line).split())):
            continue
        if stray := re.search(r"[^.#]", row):
            raise InputError(
                f"Line {number} of the map holds {stray[0]!r}. "
                "Write '.' for a cell and '#' for none."
            )
        if rows and len(row) != len(rows[0]):
            raise InputError(
                f"The map is ragged: line {number} is {len(row)} wide, and the first row is "
                f"{len(rows[0])}. Fill short rows with '#'."
            )
        rows.append(row)
    return (len(rows), len(rows[0]) if rows else 0), "".join(rows).encode().translate(_MARKS)
