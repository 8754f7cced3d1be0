"""The board map, version 1: a line for each row, with `.` for a cell and `#` for none."""

import re
from collections.abc import Iterator

from recursa.core.errors import InputError, LimitError
from recursa.formats.text import normalize, split_lines
from recursa.walk.model.cells import check_places

MAX_LINES = 100_000

_FILLERS = str.maketrans(',;"', "   ")  # What a spreadsheet writes around each mark.
_MASK = bytes.maketrans(b"#.", b"\0\1")
_ADVICE = "Write '.' for a cell and '#' for none."


def read_map(text: str) -> tuple[tuple[int, int], bytes]:
    """The rows and columns of a map, and its mask."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise LimitError(f"A map may have up to {MAX_LINES:,} lines.")
    # Word processors turn three dots into one character.
    text = text.replace("\N{HORIZONTAL ELLIPSIS}", "...").replace("\N{MIDDLE DOT}", ".")
    check_places(text.count(".") + text.count("#"), "A map")
    if not (lines := dict(_lines(text))):
        raise InputError(f"The map is empty. {_ADVICE}")
    rows = {number: "".join(line.split()) for number, line in lines.items()}
    first = min(rows)
    # Spaces mean nothing. But in a map without a '#', uneven ones were meant as its holes.
    has_holes = any("#" in row for row in rows.values())
    for number, row in rows.items():
        if len(row) != len(rows[first]):
            raise InputError(
                f"The map is ragged: line {number} is {len(row)} wide, and line {first} is "
                f"{len(rows[first])}. A blank is not a place. {_ADVICE}"
            )
        if not has_holes and lines[number] != lines[first]:
            raise InputError(
                f"The cells on line {number} of the map do not line up with those on line {first}. "
                f"A blank is not a place. {_ADVICE}"
            )
    return (len(rows), len(rows[first])), "".join(rows.values()).encode().translate(_MASK)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that hold a mark, as marks and spaces alone, each with its number."""
    for number, typed in enumerate(split_lines(text), 1):
        line = normalize(typed).translate(_FILLERS).rstrip()
        if stray := re.search(r"[^.#\s]", line):
            shown = next(character for character in typed if stray[0] in normalize(character))
            raise InputError(f"Line {number} of the map holds {shown!r}. {_ADVICE}")
        if line:
            yield number, line
