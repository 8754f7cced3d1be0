"""Many look-ups on a path: in a listing of it if that is quicker and fits, or else one by one."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from recursa.core.run import Run
from recursa.hilbert import arrays, blocks, bulk, path_arrays
from recursa.hilbert.arrays import Array

_LISTING_SECONDS = 1e-8  # For each cell.
_DESCENT_SECONDS = 5e-6  # For each bit of the path's size.

Check = Callable[[Any, str], object]
"""Refuses a cell or a key that is off the path. The text says where it stood."""


def encode(shape: tuple[int, ...], coordinates: Sequence[object], check: Check, run: Run) -> Array:
    given = arrays.coordinates(coordinates, "coordinate")
    axes = bulk.as_axes(given, len(shape), "A cell of this path")
    size, count = math.prod(shape), axes[0].size
    dtype = np.dtype(np.int64 if size <= 2**63 else object)
    run.afford("The keys", memory=count * 8 * (len(shape) + 2))
    if (index := _first_stray(axes, shape)) is not None:
        check(tuple(int(axis[index]) for axis in axes), arrays.at(index))
    if _is_worth_listing(size, count, 8, run):
        keys = path_arrays.inverse(shape, run).reshape(shape)
        return keys[tuple(axis.astype(np.intp, copy=False) for axis in axes)]
    whole, cells = blocks.whole(shape), zip(*(map(int, axis.flat) for axis in axes), strict=True)
    found = (blocks.key_of(whole, (*cell, 0)) for cell in cells)
    return _one_by_one(found, np.empty(count, dtype), size, run).reshape(axes[0].shape)[()]


def decode(shape: tuple[int, ...], values: object, check: Check, run: Run) -> Array:
    keys, size, dims = arrays.integers(values, "key"), math.prod(shape), len(shape)
    dtype = path_arrays.coordinate_type(shape, np.int32) if max(shape) <= 2**63 else np.dtype("O")
    run.afford("The cells", memory=keys.size * (dims * dtype.itemsize + 8))
    if (index := _first_stray([keys], [size])) is not None:
        check(int(keys[index]), arrays.at(index))
    if _is_worth_listing(size, keys.size, dims * dtype.itemsize, run):
        return path_arrays.cells(shape, run).take(keys.astype(np.intp, copy=False), axis=0)
    whole = blocks.whole(shape)
    found = (blocks.cell_at(whole, int(key))[:dims] for key in keys.flat)
    rows = _one_by_one(found, np.empty((keys.size, dims), dtype), size, run)
    return rows.reshape(*keys.shape, dims)


def _first_stray(given: Sequence[Array], stops: Sequence[int]) -> tuple[int, ...] | None:
    strays = np.zeros(given[0].shape, bool)
    for array, stop in zip(given, stops, strict=True):
        strays |= array < 0
        if array.dtype.hasobject or stop <= np.iinfo(array.dtype).max:
            strays |= array >= array.dtype.type(stop)
    return arrays.first_true(strays)


def _is_worth_listing(size: int, count: int, cell_bytes: int, run: Run) -> bool:
    # Half of the memory is left for the question and its answer.
    return size < _descents(count, size) / _LISTING_SECONDS and run.has_room(2 * size * cell_bytes)


def _descents(count: int, size: int) -> float:
    return count * size.bit_length() * _DESCENT_SECONDS


def _one_by_one(answers: Iterable[Any], result: Array, size: int, run: Run) -> Array:
    run.afford(f"{len(result):,} look-ups on this path", seconds=_descents(len(result), size))
    for row, answer in enumerate(answers):
        run.check("Looking up", row / len(result))
        result[row] = answer
    return result
