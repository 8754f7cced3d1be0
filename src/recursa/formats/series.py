"""A column of real numbers, one to a line."""

from array import array
from collections.abc import Iterable

from recursa.core.errors import InputError
from recursa.core.integers import shorten
from recursa.core.run import Run
from recursa.formats.inputs import Line
from recursa.formats.text import normalize

_MISSING = {"na", "n/a", "#n/a", "null", "none", '""'}
_BATCH = 2**16


def read_numbers(lines: Iterable[Line], run: Run) -> "array[float]":
    """Blank lines, comments and any headings above the first number are skipped. NaN is missing."""
    numbers = array("d")
    for number, line in lines:
        text = normalize(line).strip().rstrip(",;")
        if text.lower() in _MISSING:
            text = "nan"
        if not text or text.startswith("#"):
            continue
        try:
            numbers.append(float(text.strip('"')))
        except ValueError:
            if numbers or not text.strip('"')[:1].isalpha():
                raise InputError(
                    f"Line {number} must hold one number, such as -1.5, not {shorten(text)!r}."
                ) from None
        if number % _BATCH == 0:
            run.afford("The values", memory=len(numbers) * numbers.itemsize)
    return numbers
