"""Whole arrays of CSV cells as numbers, times or words."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recursa.formats.text import normalize

Parser = Callable[[pa.Array], pa.Array]
"""From cells to values, null where a cell has none. It can be pickled."""

NULLS = ["", "-", "--", "–", "—", "?", "\\n"]
NULLS += ["nan", "-nan", "nat", "na", "n/a", "#n/a", "<na>", "null", "none"]
INFINITIES = ["inf", "+inf", "-inf", "infinity", "-infinity"]

POINT, COMMA = (
    rf"[-+]?((\d+|[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
    r"([eE][-+]?\d+)?"
    for mark, thousands in (".,", ",.")
)
DATE, CLOCK = r"\d{4}[-/]\d\d[-/]\d\d", r"[T ]\d\d:\d\d(:\d\d([.,]\d{1,9})?)?"

_SHAPE = bytes.maketrans(b"23456789", b"11111111")


def joined(cells: pa.Array) -> bytes:
    """The UTF-8 of all the cells, with nothing between them."""
    offsets = _offsets(cells)
    return bytes(memoryview(cells.buffers()[2] or b"")[offsets[0] : offsets[-1]])


def shapes(cells: pa.Array) -> pa.Array:
    """The cells with 1 for every digit but 0. That keeps their forms, and leaves few to test."""
    offsets, data = _offsets(cells), joined(cells).translate(_SHAPE)
    return pa.StringArray.from_buffers(len(cells), *map(pa.py_buffer, (offsets - offsets[0], data)))


def _offsets(cells: pa.Array) -> NDArray[np.int32]:
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)


def matches(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$")


def able(parsers: Iterable[Parser], cells: pa.Array) -> list[Parser]:
    """The parsers that can read all the cells."""
    found = []
    for parse in parsers:
        with suppress(pa.ArrowInvalid):
            parse(cells)
            found.append(parse)
    return found


def text(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    is_missing = pc.is_in(pc.ascii_lower(cells), pa.array(NULLS + INFINITIES))
    return pc.if_else(is_missing, None, cells) if is_missing.true_count else cells


def plain(cells: pa.Array) -> pa.Array:
    """As `text`, with typographic signs, spaces and digits as their ASCII twins."""
    if (odd := pc.invert(pc.string_is_ascii(cells))).true_count:
        twins = pa.array(map(normalize, cells.filter(odd).to_pylist()), pa.string())
        cells = pc.replace_with_mask(cells, odd, twins)
    return text(cells)


def numbers(cells: pa.Array, mark: str = ".", kind: str = "float64") -> pa.Array:
    """`mark` is the decimal mark of the cells that could have either."""
    if mark == ".":
        with suppress(pa.ArrowInvalid):  # Most files need nothing more.
            return cells.cast(kind)
    cells = plain(cells)
    if mark == "." or not pc.match_substring(cells, ".").true_count:
        with suppress(pa.ArrowInvalid):  # Most others have no thousands.
            return pc.replace_substring(cells, mark, ".").cast(kind)
    pattern, other = (POINT, ",") if mark == "." else (COMMA, ".")
    usual = matches(cells, pattern)
    return pc.if_else(usual, _digits(cells, mark), _digits(cells, other)).cast(kind)


def _digits(cells: pa.Array, mark: str) -> pa.Array:
    bare = pc.replace_substring_regex(cells, rf"^\+|[^-+\deE{mark}]", "")
    return pc.replace_substring(bare, ",", ".")


def dates(cells: pa.Array) -> pa.Array:
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.date32())
    return pc.replace_substring(plain(cells), "/", "-").cast(pa.date32())


def times(cells: pa.Array, unit: str) -> pa.Array:
    """In UTC, which is also the zone of a time that names none."""
    cells, utc = plain(cells), pa.timestamp(unit, "UTC")
    for kind in (pa.timestamp(unit), utc):
        with suppress(pa.ArrowInvalid):
            cells[:8].cast(kind)  # Arrow is slow to fail on many cells.
            return cells.cast(kind).cast(utc)
    for pattern, replacement in (
        ("/", "-"),
        (",", "."),
        (f"^({DATE})$", r"\1T00:00"),
        (" ?(Z|UTC)$", ""),
        (" ([-+])", r"\1"),
        (f"^({DATE}{CLOCK})$", r"\1Z"),
    ):
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells.cast(utc)


INTEGERS: tuple[Parser, ...] = tuple(partial(numbers, kind=kind) for kind in ("int64", "uint64"))
TIMES: tuple[Parser, ...] = tuple(partial(times, unit=unit) for unit in ("us", "ns"))
