"""Which tiles and ids exist."""

from collections.abc import Sequence

from recursa.core.errors import InputError
from recursa.core.integers import shorten, to_text

MAX_ZOOM = 31
"""The deepest zoom whose ids fit 64 bits."""

FIRST_IDS: list[int] = [(4**zoom - 1) // 3 for zoom in range(MAX_ZOOM + 2)]


def check_count(count: int) -> None:
    if count != 3:
        raise InputError(f"A tile has 3 coordinates, z, x and y, but this has {count}.")


def checked_tile(numbers: Sequence[int], where: str = "") -> Sequence[int]:
    check_count(len(numbers))
    z, x, y = numbers
    if 0 <= z <= MAX_ZOOM and not (x | y) >> z:
        return numbers
    rule = (
        f"at zoom {z}, x and y run from 0 to {2**z - 1}"
        if 0 <= z <= MAX_ZOOM
        else f"zooms run from 0 to {MAX_ZOOM}"
    )
    raise InputError(f"There is no tile {shorten('/'.join(map(to_text, numbers)))}{where}: {rule}.")


def checked_id(number: int, where: str = "") -> int:
    if 0 <= number < FIRST_IDS[-1]:
        return number
    raise InputError(
        f"There is no tile id {shorten(to_text(number))}{where}: "
        f"ids run from 0 to {FIRST_IDS[-1] - 1}, the last of zoom {MAX_ZOOM}."
    )
