"""The rows of CSV text, and those among them that are no data."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from recursa.core.errors import InputError
from recursa.formats.inputs import MAX_LINE, Line

FENCE = "```"
"""Starts the lines around a table that was copied out of Markdown."""
SPREADSHEET_ERROR = r"#(?:N/A|DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!)"
"""A pattern for a value gone missing, which looks like a comment."""

_TOTAL = re.compile(r"(grand )?(totals?|totale|totaal|sum|summe|gesamt):?", re.IGNORECASE)
_MOST_REREAD = 1000


def csv_rows(lines: Iterator[Line], delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its first line. An unclosed quote costs that line, whose row is None."""
    # The default of 128 kB is less than a long reply. The module has no setting per reader.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    taken: list[Line] = []
    returned: deque[Line] = deque()
    size = reread = 0

    def feed() -> Iterator[str]:
        nonlocal size
        while line := (returned.popleft() if returned else next(lines, None)):
            size = len(line[1]) + (size if taken else 0)
            taken.append(line)
            if size > MAX_LINE:
                return
            yield line[1]

    def parse(text: Iterable[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict)

    while True:
        try:
            for cells in parse(feed(), strict=True):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            (number, first), *others = taken
        # Each unclosed quote may reach to the end, and to go back from all would take for ever.
        if (reread := reread + len(others)) > 2 * taken[-1][0] + _MOST_REREAD:
            raise InputError(f"Line {number}: A quotation mark is not closed, like earlier ones.")
        returned.extendleft(reversed(others))
        taken.clear()
        # Within one line, the only fault is text after a closing quote, such as a space.
        is_closed = not others and first.count('"') % 2 == 0
        yield number, next(parse([first], strict=False)) if is_closed else None


def is_blank(cells: Iterable[str]) -> bool:
    return "".join(cells).replace("\x1a", "").strip() in ("", FENCE)  # DOS ended with Ctrl-Z.


def refuse_totals(last_row: Iterable[str], place: Callable[[], str]) -> None:
    """A spreadsheet's closing row of totals would pass for a point."""
    label = next(filter(None, map(str.strip, last_row)), "")
    if _TOTAL.fullmatch(label):
        raise InputError(
            f"{place()}: the last row, {label!r}, looks like a row of totals. "
            "Delete it, or move it up if it is data."
        )
