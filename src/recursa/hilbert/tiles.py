"""PMTiles ids. Tiles are numbered zoom by zoom, and within one along the curve of that order."""

from __future__ import annotations

from numbers import Number
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack, overload

from recursa.core.integers import as_integer
from recursa.core.run import RunOptions
from recursa.hilbert.codec import decode, encode, single_point
from recursa.hilbert.zooms import FIRST_IDS, check_count, checked_id, checked_tile

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from recursa.hilbert.arrays import Array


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
        check_count(len(numbers))
    if (single := single_point(numbers)) is None:
        from recursa.hilbert import tile_arrays

        return tile_arrays.to_ids(numbers, options)
    zoom, x, y = checked_tile(single)
    return FIRST_IDS[zoom] + encode(x, y, order=zoom, **options)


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
        from recursa.hilbert import tile_arrays

        return tile_arrays.from_ids(ids, options)
    number = checked_id(as_integer(ids, "A tile id"))
    zoom = ((3 * number + 1).bit_length() - 1) // 2
    return Tile(zoom, *decode(number - FIRST_IDS[zoom], order=zoom, **options))
