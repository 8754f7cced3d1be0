"""A grid of numbers laid out once, for plain text, colour and HTML alike."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from recursa.walk.model.cells import Box, Cell, cell_text
from recursa.walk.results.answer import Quantity, decimal_text, number_text

GAP = "  "
"""Between the entries of a row of text."""

_WIDEST_FRACTION = 11
_SHOWN_DIGITS = 4


class Entry(NamedTuple):
    text: str
    """Padded on the left, to one width for the whole grid."""
    value: Quantity | None
    """None where there is no cell."""


class Sheet(NamedTuple):
    """The last two axes of a grid."""

    title: str
    """The coordinates on any other axes, as `0,:,:`. Otherwise empty."""
    rows: list[list[Entry]]


def lay_out(cells: Mapping[Cell, Quantity], box: Box) -> list[Sheet]:
    """The places of a small box. All are fractions, unless one of them would be too wide."""
    values = {place: cells.get(place) for place in product(*box)}
    write = number_text if all(map(_is_narrow, values.values())) else _brief
    texts = {place: "#" if value is None else write(value) for place, value in values.items()}
    width = max(map(len, texts.values()), default=1)
    return sheets(box, lambda place: Entry(texts[place].rjust(width), values[place]))


def sheets(box: Box, entry: Callable[[Cell], Entry]) -> list[Sheet]:
    def rows(outer: Cell) -> list[list[Entry]]:
        return [[entry((*outer, *row, x)) for x in box[-1]] for row in product(*box[-2:-1])]

    return [
        Sheet(f"{cell_text(outer)},:,:" if outer else "", rows(outer))
        for outer in product(*box[:-2])
    ]


def plain_text(laid_out: list[Sheet]) -> str:
    lines = []
    for title, rows in laid_out:
        lines += [title] * bool(title) + [GAP.join(entry.text for entry in row) for row in rows]
    return "\n".join(lines)


def _is_narrow(value: Quantity | None) -> bool:
    if isinstance(value, Fraction | int) and max(value.as_integer_ratio()) >= 10**_WIDEST_FRACTION:
        return False  # Without writing out what may be a million digits.
    return value is None or len(number_text(value)) <= _WIDEST_FRACTION


def _brief(value: Quantity) -> str:
    if isinstance(value, int) and abs(value) < 10**20:
        return str(value)
    return decimal_text(value, _SHOWN_DIGITS)
