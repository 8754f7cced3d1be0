"""The Hilbert curve. Each answer has a `path`: the (x, y) of every key, with y upwards."""

from functools import cache
from typing import Any

from recursa import hilbert
from recursa.core.errors import InputError
from recursa.core.integers import counted, parse_integer
from recursa.core.run import RunOptions
from recursa.formats.text import normalize
from recursa.hilbert.boxes.sql import DIALECTS
from recursa.web import fields
from recursa.web.recipes import call, command, piped, recipe

MOST_ORDER, LONGEST_SIDE, _MOST_RANGES = 6, 100, 1000


def houses(
    run: RunOptions, *, order: str = "3", first: str = "63", second: str = "48"
) -> dict[str, Any]:
    bits = _order(order)
    pair = fields.integer("first", first, 1, 4**bits), fields.integer("second", second, 1, 4**bits)
    found = hilbert.house_distance(*pair, order=bits)
    return {
        # Houses stand in rows and columns from the top left.
        "path": [(column, 2**bits - 1 - row) for row, column in _curve(bits)],
        "houses": pair,
        "cells": found.cells,
        "metres": found.value,
        **recipe(
            piped(["1", "{} {} {}".format(bits, *pair)], command("hilbert houses")),
            "hilbert",
            f"print({call('hilbert.house_distance', *pair, order=bits)})",
        ),
    }


def keys(run: RunOptions, *, order: str = "3", at: str = "7,1") -> dict[str, Any]:
    """`at` is a key, or a cell."""
    bits = _order(order)
    if "," in normalize(at) or len(at.split()) > 1:
        name, given = "encode", _cell("at", at, bits)
        key = hilbert.encode(*given, order=bits)
    else:
        key = fields.integer("at", at, 0, 4**bits - 1)
        name, given = "decode", (key,)
    return {
        "path": _curve(bits),
        "key": key,
        **recipe(
            command(f"hilbert {name}", _text(given), order=bits),
            "hilbert",
            f"print({call(f'hilbert.{name}', *given, order=bits)})",
        ),
    }


def ranges(
    run: RunOptions,
    *,
    order: str = "4",
    low: str = "3,3",
    high: str = "8,10",
    most: str = "",
    column: str = "key",
    dialect: str = "",
) -> dict[str, Any]:
    bits = _order(order)
    box = _cell("low", low, bits), _cell("high", high, bits)
    limit = fields.integer("most", most, 1, _MOST_RANGES) if most.strip() else None
    engine = fields.choice("dialect", dialect, DIALECTS) if dialect else None
    with fields.field("high"):
        found = hilbert.ranges(*box, order=bits, max_ranges=limit, **run)
    with fields.field("column"):
        sql = found.sql(column := fields.line(column), dialect=engine)
    excess = f", and {found.excess:,} more that a filter must drop" * (not found.exact)
    corners = {"low": _text(box[0]), "high": _text(box[1])}
    return {
        "path": _curve(bits),
        "box": box,
        "ranges": [(*ends, inside) for ends, inside in zip(found, found.inside, strict=True)],
        "title": counted(len(found.value), "range"),
        "summary": f"The keys of {counted(found.cells, 'cell')} in the box{excess}.",
        "sql": sql,
        **recipe(
            command("hilbert ranges", order=bits, **corners, max=limit, sql=column, dialect=engine),
            "hilbert",
            f"found = {call('hilbert.ranges', *box, order=bits, max_ranges=limit)}",
            f"print({call('found.sql', column, dialect=engine)})",
        ),
    }


def rectangle(run: RunOptions, *, width: str = "12", height: str = "7") -> dict[str, Any]:
    sides = {"width": width, "height": height}
    shape = tuple(fields.integer(name, text, 1, LONGEST_SIDE) for name, text in sides.items())
    path = hilbert.path(shape).cells(**run).tolist()
    return {
        "path": path,
        "title": counted(len(path), "cell"),
        **recipe(
            command("hilbert path", _text(shape, "x")),
            "hilbert",
            f"print({call('hilbert.path', shape)}.cells())",
        ),
    }


def _order(text: str) -> int:
    return fields.integer("order", text, 1, MOST_ORDER)


@cache
def _curve(order: int) -> list[tuple[int, ...]]:
    # One at a time, since an array would have the exported site fetch NumPy.
    return [hilbert.decode(key, order=order) for key in range(4**order)]


def _cell(name: str, text: str, order: int) -> tuple[int, ...]:
    parts = normalize(text).strip("() ").replace(",", " ").split()
    with fields.field(name):
        cell = tuple(parse_integer(part, "A coordinate") for part in parts[:3])
        if len(cell) != 2 or not all(0 <= x < 2**order for x in cell):
            raise InputError(f"A cell is written x,y, each from 0 to {2**order - 1}.")
    return cell


def _text(numbers: tuple[int, ...], between: str = ",") -> str:
    return between.join(map(str, numbers))
