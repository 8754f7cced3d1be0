"""The parts of a report that the walk commands share, as JSON and as text."""

import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from recursa.cli import terminal
from recursa.cli.output import print_lines, remark
from recursa.core.integers import shorten

if TYPE_CHECKING:
    from recursa.walk import Answer, CellMap, Walk
    from recursa.walk.results.answer import Quantity


def question_fields(walk: "Walk", start: str | None) -> dict[str, object]:
    """The question as it was understood. Cells are written as they may be typed."""
    from recursa.walk.model.cells import cell_text

    return {
        "board": str(walk.board),
        "piece": str(walk.piece),
        "edge": walk.edge,
        "traps": [cell_text(cell) for cell in sorted(walk.traps)],
        "goals": [cell_text(cell) for cell in sorted(walk.goals)],
        "jumps": [":".join(map(cell_text, jump)) for jump in sorted(walk.jumps)],
        "start": None if start is None else cell_text(walk.board.cell(start)),
    }


def question_rows(walk: "Walk", start: str | None) -> dict[str, str]:
    fields = question_fields(walk, start)
    fields["start"] = fields["start"] or "every cell (the mean)"
    return {
        name: " ".join(field) if isinstance(field, list) else str(field)
        for name, field in fields.items()
        if field
    }


def answer_fields(answer: "Answer[Quantity]") -> dict[str, object]:
    return {
        "value": str(answer),
        "decimal": answer.decimal,
        "exact": answer.exact,
        "error": _error_text(answer),
        "error_is": answer.error_is,
        "method": answer.method,
    } | ({} if answer.cells is None else grid_fields(answer.cells))


def grid_fields(cells: "CellMap", key: str = "grid") -> dict[str, object]:
    """Rows of strings, with null for no cell, and the cell that the first of them stands for."""
    return {key: cells.nested(), "origin": ",".join(str(side.start) for side in cells.box)}


def print_grid(cells: "CellMap | None") -> None:
    from recursa.walk.model.cells import cell_text, volume
    from recursa.walk.results.cellmap import MOST_SHOWN

    if cells is None:
        return
    if volume(cells.box) > MOST_SHOWN:
        remark("The grid is too large to show. --json gives every cell.")
        return
    origin = tuple(side.start for side in cells.box)
    note = [f"The top left cell is {cell_text(origin)}."] if any(origin) else []
    print_lines(["", *note, *(_coloured(cells) if terminal.has_colour() else [str(cells)])])


def method_text(answer: "Answer[Quantity]") -> str:
    from recursa.walk import Approximation

    if not isinstance(answer.value, Approximation):
        return f"{answer.method} (exact)"
    claim = "at most" if answer.value.bound else "about"
    return f"{answer.method} (approximate, relative error {claim} {_error_text(answer)})"


def print_rows(rows: Mapping[str, str]) -> None:
    """Print names and values in two columns. A terminal gets long values shortened."""
    width = max(map(len, rows))
    print_lines(
        f"{name:<{width}}  {shorten(text, 80) if sys.stdout.isatty() else text}"
        for name, text in rows.items()
    )


def _coloured(cells: "CellMap") -> Iterator[str]:
    """Shades go by rank, so they tell cells apart whatever the spread of their numbers."""
    from recursa.walk.results.layout import Entry, lay_out

    sheets = lay_out(cells, cells.box)
    entries = (entry for sheet in sheets for row in sheet.rows for entry in row)
    values = {text: value for text, value in entries if value is not None}
    ranks = {text: rank for rank, text in enumerate(sorted(values, key=values.__getitem__))}

    def paint(entry: Entry) -> str:
        text, highest = f" {entry.text} ", max(len(ranks) - 1, 1)
        return text if entry.value is None else terminal.shaded(text, ranks[entry.text] / highest)

    for title, rows in sheets:
        yield from [title] if title else []
        yield from ("".join(map(paint, row)) for row in rows)


def _error_text(answer: "Answer[Quantity]") -> str:
    # Two digits move a number by at most a twentieth, so this is never less than the error.
    return f"{answer.error * 1.06:.1e}" if answer.error else "0"
