"""Columns that hold a whole point in each row, taken apart into one column for each axis."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from recursa.core.errors import InputError
from recursa.hilbert.corners import check_axes

RAGGED = "The points are ragged: every row must be as long as the rest."


def fields_of(values: Any) -> list[Any] | None:
    """The columns within a column of structs or lists, or in a MultiIndex. Otherwise `None`."""
    values = via_arrow(values)
    if isinstance(values, np.ndarray) and values.dtype.names:
        return [values[name] for name in values.dtype.names]
    if hasattr(values, "null_count") and hasattr(values, "type"):
        return _from_arrow(values)
    if hasattr(values, "get_columns"):  # A Polars frame, which NumPy would give one type.
        return list(values.get_columns())
    if getattr(values, "nlevels", 1) > 1:
        return list(map(values.get_level_values, range(values.nlevels)))
    dtype = getattr(values, "dtype", None)
    if hasattr(dtype, "pyarrow_dtype"):
        import pyarrow

        return _from_arrow(pyarrow.array(values))
    if isinstance(dtype, np.dtype) and dtype.kind == "O" and values.ndim == 1:
        return _from_rows(np.asarray(values))
    return None


def via_arrow(values: Any) -> Any:
    """A Polars column as Arrow's if that is installed, as NumPy would round integers with nulls."""
    is_polars = hasattr(values, "to_arrow") and hasattr(values, "has_nulls")
    return values.to_arrow() if is_polars and find_spec("pyarrow") else values


def refuse_tuple_of_columns(given: object) -> None:
    """NumPy would read `(x, y)`, such as the result of `np.nonzero`, as two long points."""
    if isinstance(given, tuple) and given and all(getattr(each, "ndim", 0) for each in given):
        raise InputError(
            "A tuple of arrays could be points or axes. Give axes as separate arguments, with *, "
            "and points as a list or as one array."
        )


def _from_arrow(column: Any) -> list[Any] | None:
    from pyarrow import compute, types

    if hasattr(column.type, "storage_type"):  # An extension, such as a tensor or a GeoArrow point.
        column = column.cast(column.type.storage_type)
    if types.is_struct(column.type):
        return list(column.flatten())
    if types.is_fixed_size_list(column.type):
        lengths = [column.type.list_size]
    elif types.is_list(column.type) or types.is_large_list(column.type):
        lengths = compute.list_value_length(column).drop_null().unique().to_pylist() or [2]
    else:
        return None
    return [compute.list_element(column, axis) for axis in range(_only(lengths))]


def _from_rows(rows: Any) -> list[Any] | None:
    """Objects that are sequences, which is how pandas holds a column of lists."""
    if not _is_row(next((row for row in rows if row is not None), None)):
        return None
    length = _only(list({len(row) if _is_row(row) else -1 for row in rows if row is not None}))
    rows = [[None] * length if row is None else row for row in rows]
    types = {getattr(row, "dtype", None) for row in rows}
    if len(types) == 1 and None not in types:  # Stacking mixed types could round integers.
        return list(np.stack(rows, axis=-1))
    return list(map(list, zip(*rows, strict=True)))


def _is_row(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1


def _only(lengths: list[int]) -> int:
    if len(lengths) > 1:
        raise InputError(RAGGED)
    check_axes(lengths[0])
    return lengths[0]
