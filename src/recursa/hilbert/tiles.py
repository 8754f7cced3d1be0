"""PMTiles ids. Tiles are numbered zoom by zoom, and within a zoom along the curve of that order.

Curves nest: the key of a tile is the first bits of the key of any cell inside it. So tiles of
mixed zooms go through one call at the deepest.
"""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Number
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack, overload

from recursa.core.errors import InputError
from recursa.core.integers import as_integer, shorten, to_text
from recursa.core.run import Run, RunOptions
from recursa.hilbert.codec import decode, encode, single_point

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from recursa.hilbert.arrays import Array

MAX_ZOOM = 31
"""The deepest zoom whose ids fit 64 bits."""

_WORKING_BYTES = 56  # For each tile of an array.
_FIRST_IDS: list[int] = [(4**zoom - 1) // 3 for zoom in range(MAX_ZOOM + 2)]


class Tile(NamedTuple):
    """A map tile: its zoom, and its column and row at that zoom."""

    z: int
    x: int
    y: int

    def __str__(self) -> str:
        return f"{self.z}/{self.x}/{self.y}"


@overload
def tile_id(z: int, x: int, y: int, /, **options: Unpack[RunOptions]) -> int: ...
@overload
def tile_id(tile: tuple[int, int, int], /, **options: Unpack[RunOptions]) -> int: ...  # type: ignore[overload-overlap]
@overload
def tile_id(*numbers: ArrayLike, **options: Unpack[RunOptions]) -> Array: ...
def tile_id(*numbers: Any, **options: Unpack[RunOptions]) -> int | Array:
    """The id of a tile as an `int`, or those of many as `uint64`.

    Give z, x and y, which are broadcast together; or one argument with them along its last axis.

    >>> tile_id(12, 3423, 1763)
    19078479
    """
    if len(numbers) != 1 or isinstance(numbers[0], Number | str):
        _check_count(len(numbers))
    if (single := single_point(numbers)) is None:
        return _ids(numbers, options)
    zoom, x, y = _checked(single)
    return _FIRST_IDS[zoom] + encode(x, y, order=zoom, **options)


@overload
def tile(ids: int, /, **options: Unpack[RunOptions]) -> Tile: ...
@overload
def tile(ids: ArrayLike, /, **options: Unpack[RunOptions]) -> Array: ...
def tile(ids: Any, /, **options: Unpack[RunOptions]) -> Tile | Array:
    """The tile with an id: the inverse of `tile_id`.

    An array gives one of shape `ids.shape + (3,)`, with z, x and y as `uint32`.

    >>> tile(19078479)
    Tile(z=12, x=3423, y=1763)
    """
    if not isinstance(ids, Number):
        return _tiles(ids, options)
    number = _checked_id(as_integer(ids, "A tile id"))
    zoom = ((3 * number + 1).bit_length() - 1) // 2
    return Tile(zoom, *decode(number - _FIRST_IDS[zoom], order=zoom, **options))


def _ids(numbers: Sequence[object], options: RunOptions) -> Array:
    import numpy as np

    from recursa.hilbert import arrays, bulk

    given = bulk.as_axes(arrays.coordinates(numbers, "tile number"), 3, "A tile")
    Run(**options).afford("The ids", memory=given[0].size * _WORKING_BYTES)
    index = arrays.first_stray(given, MAX_ZOOM)
    if index is None:
        zooms, xs, ys = (array.astype(np.uint32) for array in given)
        index = arrays.first_true((zooms > MAX_ZOOM) | ((xs | ys) >> zooms.clip(0, MAX_ZOOM) > 0))
    if index is not None:
        _checked([int(array[index]) for array in given], arrays.at(index))
    below = MAX_ZOOM - zooms
    keys = np.asarray(encode(xs << below, ys << below, order=MAX_ZOOM, **options), np.uint64)
    ids: Array = np.array(_FIRST_IDS, np.uint64)[zooms] + (keys >> 2 * below)
    return ids


def _tiles(ids: object, options: RunOptions) -> Array:
    import numpy as np

    from recursa.hilbert import arrays

    given, firsts = arrays.integers(ids, "tile id"), np.array(_FIRST_IDS, np.uint64)
    Run(**options).afford("The tiles", memory=given.size * _WORKING_BYTES)
    index = arrays.first_stray([given], 64)
    if index is None:
        numbers = given.astype(np.uint64)
        index = arrays.first_true(numbers >= firsts[-1])
    if index is not None:
        _checked_id(int(given[index]), arrays.at(index))
    zooms = (firsts.searchsorted(numbers, "right") - 1).astype(np.uint32)
    below = MAX_ZOOM - zooms
    cells = np.asarray(
        decode((numbers - firsts[zooms]) << 2 * below, order=MAX_ZOOM, **options), np.uint32
    )
    return np.stack([zooms, cells[..., 0] >> below, cells[..., 1] >> below], axis=-1)


def _check_count(count: int) -> None:
    if count != 3:
        raise InputError(f"A tile has 3 coordinates, z, x and y, but this has {count}.")


def _checked(numbers: Sequence[int], where: str = "") -> Sequence[int]:
    _check_count(len(numbers))
    z, x, y = numbers
    if 0 <= z <= MAX_ZOOM and not (x | y) >> z:
        return numbers
    rule = (
        f"at zoom {z}, x and y run from 0 to {2**z - 1}"
        if 0 <= z <= MAX_ZOOM
        else f"zooms run from 0 to {MAX_ZOOM}"
    )
    raise InputError(f"There is no tile {shorten('/'.join(map(to_text, numbers)))}{where}: {rule}.")


def _checked_id(number: int, where: str = "") -> int:
    if 0 <= number < _FIRST_IDS[-1]:
        return number
    raise InputError(
        f"There is no tile id {shorten(to_text(number))}{where}: "
        f"ids run from 0 to {_FIRST_IDS[-1] - 1}, the last of zoom {MAX_ZOOM}."
    )
