"""Many tiles at once.

Curves nest: the key of a tile is the first bits of the key of any cell inside it. So tiles of
mixed zooms go through one call at the deepest.
"""

from collections.abc import Sequence

import numpy as np

from recursa.core.run import RunOptions
from recursa.hilbert import arrays, bulk
from recursa.hilbert.arrays import Array
from recursa.hilbert.batches import Batches
from recursa.hilbert.grid import checked_grid
from recursa.hilbert.zooms import FIRST_IDS, MAX_ZOOM, checked_id, checked_tile

_FIRST_IDS = np.array(FIRST_IDS, np.uint64)


def to_ids(numbers: Sequence[object], options: RunOptions) -> Array:
    given = bulk.as_axes(arrays.coordinates(numbers, "tile number"), 3, "A tile")
    shape, count = given[0].shape, given[0].size
    batches = Batches("Numbering tiles", count, 8 * count, options)
    ids = np.empty(count, np.uint64)
    for rows in batches:
        batch = [axis.flat[rows] for axis in given]
        is_stray = arrays.strays(batch, MAX_ZOOM)
        zooms, xs, ys = (np.where(is_stray, 0, axis).astype(np.uint32) for axis in batch)
        is_stray |= (zooms > MAX_ZOOM) | ((xs | ys) >> zooms.clip(0, MAX_ZOOM) > 0)
        if (index := _first(is_stray, rows, shape)) is not None:
            checked_tile([int(axis[index]) for axis in given], arrays.at(index))
        below = MAX_ZOOM - zooms
        keys = bulk.encode([xs << below, ys << below], MAX_ZOOM, None, batches.quiet_run)
        ids[rows] = _FIRST_IDS[zooms] + (keys >> 2 * below)
    return ids.reshape(shape)[()]


def from_ids(ids: object, options: RunOptions) -> Array:
    given, deepest = arrays.integers(ids, "tile id"), checked_grid(MAX_ZOOM, 2)
    batches = Batches("Finding tiles", given.size, 12 * given.size, options)
    tiles = np.empty((given.size, 3), np.uint32)
    for rows in batches:
        batch = given.flat[rows]
        is_stray = arrays.strays([batch], 64)
        numbers = np.where(is_stray, 0, batch).astype(np.uint64)
        if (index := _first(is_stray | (numbers >= _FIRST_IDS[-1]), rows, given.shape)) is not None:
            checked_id(int(given[index]), arrays.at(index))
        zooms = (_FIRST_IDS.searchsorted(numbers, "right") - 1).astype(np.uint32)
        below = MAX_ZOOM - zooms
        keys = (numbers - _FIRST_IDS[zooms]) << 2 * below
        xs, ys = bulk.decode(keys, deepest, None, batches.quiet_run).T
        tiles[rows, 0], tiles[rows, 1], tiles[rows, 2] = zooms, xs >> below, ys >> below
    return tiles.reshape(*given.shape, 3)


def _first(flags: Array, rows: slice, shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """Where a batch's first flag stands in the caller's array."""
    if not flags.any():
        return None
    return tuple(map(int, np.unravel_index(rows.start + flags.argmax(), shape)))
