"""Arrow can read views but cannot always reorder them. Large strings and binaries stand in."""

from typing import Any

import pyarrow as pa


def widened(schema: pa.Schema) -> pa.Schema:
    """Within a list or struct, views cannot be written in slices either, so they go for good."""
    fields = [_unviewed(field) if pa.types.is_nested(field.type) else field for field in schema]
    return pa.schema(fields, schema.metadata)


def movable(column: Any) -> Any:
    """The column without views, from which Arrow cannot `take`."""
    if pa.types.is_primitive(column.type):
        return column
    kind = _unviewed(pa.field("", column.type)).type
    return column if kind == column.type else column.cast(kind)


def _unviewed(field: pa.Field) -> pa.Field:
    kind = field.type
    if str(kind) in ("string_view", "binary_view"):
        kind = pa.large_string() if str(kind) == "string_view" else pa.large_binary()
    elif pa.types.is_struct(kind):
        kind = pa.struct(map(_unviewed, kind))
    elif pa.types.is_map(kind):
        kind = pa.map_(_unviewed(kind.key_field), _unviewed(kind.item_field), kind.keys_sorted)
    elif pa.types.is_large_list(kind):
        kind = pa.large_list(_unviewed(kind.value_field))
    elif pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        kind = pa.list_(_unviewed(kind.value_field), getattr(kind, "list_size", -1))
    return field if kind == field.type else field.with_type(kind)
