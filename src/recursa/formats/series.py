"""A column of real numbers, one to a line."""

import math
import re
from array import array
from collections.abc import Iterable

from recursa.core.errors import InputError
from recursa.core.integers import shorten
from recursa.core.run import Run
from recursa.formats.cells import read_cell
from recursa.formats.dialect import FENCE
from recursa.formats.inputs import Line
from recursa.formats.text import normalize

_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)(e[-+]?\d++)?", re.IGNORECASE | re.ASCII)
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_LIKE_A_VALUE = re.compile(r"[^\w#]*+\d")
_BATCH = 2**16


def read_numbers(lines: Iterable[Line], run: Run) -> "array[float]":
    """Comments, and any headings above the first number, are skipped. NaN is missing."""
    numbers, headings, has_begun = array("d"), 0, False
    doubtful: Line | None = None
    blank = 0
    for number, line in lines:
        if not (text := normalize(line).strip().rstrip(",;")):
            blank = blank or number * has_begun
            continue
        if (value := _value(number, cell := text.strip('" '))) is not None:
            if (has_begun := has_begun or bool(cell)) and doubtful:
                raise _not_a_number(*doubtful, " Put a # before it if it is a heading.")
            if blank:  # A spreadsheet saves an empty cell so, and every later value would shift.
                raise InputError(
                    f"Line {blank} is empty. Write NaN for a missing value, or delete the line."
                )
            numbers.append(value)
            if len(numbers) % _BATCH == 0:
                run.afford("The values", memory=len(numbers) * numbers.itemsize)
        elif not text.startswith(("#", FENCE)):
            if has_begun or _LIKE_A_VALUE.match(text):
                raise _not_a_number(number, text)
            del numbers[:]  # Empty cells above a heading are no values.
            # Between a heading and the numbers, `about 1.5` is likely the first of them.
            has_number = any(map(_NUMBER.fullmatch, cell.split()))
            doubtful, headings = (number, text) if headings and has_number else None, headings + 1
    return numbers


def _value(number: int, cell: str) -> float | None:
    if not _NUMBER.fullmatch(cell):
        is_missing = read_cell(cell).kind in ("empty", "missing") or _INFINITY.fullmatch(cell)
        return math.nan if is_missing else None
    if math.isinf(value := float(cell)):
        raise InputError(f"Line {number}: {shorten(cell)} is too large for a double.")
    return value


def _not_a_number(number: int, text: str, hint: str = "") -> InputError:
    return InputError(
        f"Line {number} must hold one number, such as -1.5, not {shorten(text)!r}.{hint}"
    )
