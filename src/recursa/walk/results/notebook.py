"""Boards and grids as HTML tables, for a notebook.

Text keeps the theme's own colour, and every tint is translucent, so a light page and a dark one
both show through. A large grid is cut to a corner.
"""

import html
import re
from collections.abc import Mapping

from recursa.walk.model.cells import Box, Cell, volume
from recursa.walk.model.places import Places
from recursa.walk.results.answer import Quantity, nearest_double
from recursa.walk.results.layout import Entry, Sheet, lay_out, sheets

MOST_SIDE = 24
"""The most rows, and the most columns, of a table. A line of cells may be five times as long."""

_MOST_SHEETS = 4
_GREY = "background:rgba(128,128,128,.45)"
_CELL = "border:1px solid rgba(128,128,128,.4);padding:2px 6px;text-align:center;min-width:1.2em"
_HEAD = "opacity:.65;font-weight:normal;text-align:center;padding:2px 6px"


def grid_html(cells: Mapping[Cell, Quantity], box: Box, caption: str = "") -> str:
    """Each cell is tinted by its share of the largest number shown."""
    shown = _corner(box)
    return _tables(lay_out(cells, shown), shown, box, caption)


def board_html(board: Places, caption: str, marks: Mapping[Cell, str] | None = None) -> str | None:
    """None for an infinite board."""
    if not board.finite:
        return None

    def entry(place: Cell) -> Entry:
        return Entry((marks or {}).get(place, ""), 0) if place in board else Entry("#", None)

    shown = _corner(board.box)
    return _tables(sheets(shown, entry), shown, board.box, caption)


def number_html(text: str) -> str:
    """A number's plain text, with a power of ten raised."""
    return re.sub(r"(?<=\d)e(-?\d+)", r"&times;10<sup>\1</sup>", html.escape(text))


def _corner(box: Box) -> Box:
    sides = [1] * len(box) + [_MOST_SHEETS, MOST_SIDE, MOST_SIDE * (5 if len(box) == 1 else 1)]
    return tuple(side[:most] for side, most in zip(box, sides[-len(box) :], strict=True))


def _tables(laid_out: list[Sheet], shown: Box, box: Box, caption: str) -> str:
    values = (entry.value for sheet in laid_out for row in sheet.rows for entry in row)
    doubles = (nearest_double(value) for value in values if value is not None)
    top = max((double for double in doubles if double < float("inf")), default=0)
    parts = [f"<p>{number_html(caption)}</p>"] * bool(caption)
    parts += [_table(sheet, shown, top) for sheet in laid_out]
    if shown != box:
        parts.append(f"<p>The first {volume(shown):,} of {volume(box):,} places.</p>")
    return f'<div style="overflow-x:auto">{"".join(parts)}</div>'


def _table(sheet: Sheet, box: Box, top: float) -> str:
    def head(label: object) -> str:
        return f'<th style="{_HEAD}">{html.escape(str(label))}</th>'

    rows = ["".join(map(head, [sheet.title, *box[-1]]))]
    for label, row in zip(box[-2] if len(box) > 1 else [""], sheet.rows, strict=True):
        rows.append(head(label) + "".join(_cell(entry, top) for entry in row))
    body = "".join(f'<tr style="background:none">{row}</tr>' for row in rows)
    return f'<table style="border-collapse:collapse;white-space:nowrap">{body}</table>'


def _cell(entry: Entry, top: float) -> str:
    if entry.value is None:
        tint = _GREY
    else:
        share = min(nearest_double(entry.value) / top, 1) if top else 0
        tint = f"background:rgba(0,114,178,{0.45 * share:.2f})"
    return f'<td style="{_CELL};{tint}">{number_html(entry.text.strip())}</td>'
