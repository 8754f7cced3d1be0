"""pandas stores an evenly spaced index as a range in the metadata, which a sort would falsify.

Without a name, such an index only numbers the rows, and is dropped. With one it is data, as after
`set_index("id")`, and becomes a stored index column.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from recursa.core.errors import InputError
from recursa.core.integers import shorten
from recursa.tables.footers import Footer
from recursa.tables.metadata import read_object

_KEY = b"pandas"
_SPARE_NAME = "__index_level_0__"  # pandas' own, for an index that shares a column's name.


def settle_index(schema: pa.Schema, footers: Sequence[Footer]) -> tuple[pa.Schema, list[range]]:
    """The schema without its range. If that adds a column, also its values in each file."""
    described = _described(schema)
    if (index := _range_index(described)) is None:
        return schema, []
    described["index_columns"], values = [], []
    if (name := index.get("name")) is not None:
        values = [_values(footer, name) for footer in footers]
        is_free = isinstance(name, str) and name.isprintable() and name not in schema.names
        column = name if is_free else _SPARE_NAME
        if column in schema.names or not isinstance(described.get("columns"), list):
            raise InputError(f"The pandas metadata of {footers[0].path} is damaged.")
        schema = schema.append(pa.field(column, pa.int64()))
        types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
        described["columns"].append({"name": name, "field_name": column, **types})
        described["index_columns"] = [column]
    return schema.with_metadata({**schema.metadata, _KEY: json.dumps(described)}), values


def _described(schema: pa.Schema) -> dict[str, Any]:
    return read_object((schema.metadata or {}).get(_KEY)) or {}


def _range_index(described: dict[str, Any]) -> dict[str, Any] | None:
    match described.get("index_columns"):
        case [{"kind": "range"} as index]:
            return dict(index)
    return None


def _values(footer: Footer, name: object) -> range:
    index = _range_index(_described(footer.schema)) or {}
    ends: list[Any] = [index.get(key) for key in ("start", "stop", "step")]
    if ends[2] and all(type(end) is int and abs(end) < 2**63 for end in ends):
        values, rows = range(*ends), sum(footer.group_rows)
        if len(values[: rows + 1]) == rows:
            return values
    raise InputError(
        f"The pandas index {shorten(repr(name))} does not match the rows of {footer.path}. "
        "Save the table with index=True, or with index=False."
    )


def index_array(values: range) -> pa.Array:
    """`np.arange` would count its length in doubles, which round large labels."""
    return (
        pa.array(values.start + values.step * np.arange(len(values)))
        if values
        else pa.nulls(0, pa.int64())
    )
