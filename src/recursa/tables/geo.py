"""GeoParquet's metadata, and Parquet's own geometry types."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any

import pyarrow as pa

from recursa.core.errors import InputError
from recursa.core.integers import shorten
from recursa.tables.footers import Footer, Leaf
from recursa.tables.geometry import BOX_TYPE, SIDES, Geometry
from recursa.tables.metadata import read_object

_KEY = b"geo"
_TYPES = ("Geometry", "Geography")
# What files must agree on, with the meaning of silence. A null CRS is an unknown one.
_DEFAULTS = {"encoding": None, "crs": "OGC:CRS84", "edges": "planar", "epoch": None}


def merge(schema: pa.Schema, footers: Sequence[Footer]) -> tuple[pa.Schema, list[Geometry]]:
    """The schema with metadata that is true of all the files; its geometries, the primary first."""
    first, typed = footers[0], _typed(footers[0].leaves)
    for footer in footers:
        if _typed(footer.leaves) != typed:
            raise InputError(f"{first.path} and {footer.path} differ in geometry type or CRS.")
    geometries = {x: _geometry(x, {"encoding": "WKB"}, schema) for x in typed if x in schema.names}
    if _KEY not in (schema.metadata or {}):
        return schema, list(geometries.values())
    described = [_described(footer) for footer in footers]
    merged = {**described[0], "columns": {}}
    for name in dict.fromkeys(name for each in described for name in each["columns"]):
        columns = [each["columns"].get(name, {}) for each in described]
        _check_agreement(name, columns, footers)
        filled = [x for x, file in zip(columns, footers, strict=True) if any(file.group_rows)]
        merged["columns"][name] = column = _merged(filled or columns)
        if name in schema.names:
            geometries[name] = _geometry(name, column, schema)
    if merged != described[0]:
        schema = _with_description(schema, merged)
    return schema, sorted(geometries.values(), key=lambda x: x.name != merged["primary_column"])


def add_covering(schema: pa.Schema, geometries: Sequence[Geometry]) -> tuple[pa.Schema, Geometry]:
    """The schema with a last column for the primary geometry's boxes, and that geometry."""
    primary, taken = geometries[0], set(map(str.casefold, schema.names))
    described = read_object((schema.metadata or {}).get(_KEY)) or {}
    if not _inside(described, "columns", primary.name):
        raise InputError(
            "--bbox needs GeoParquet's metadata. This file has only Parquet's geometry type, whose "
            "statistics let readers skip row groups without it."
        )
    names = chain(["bbox", f"{primary.name}_bbox"], (f"bbox_{number}" for number in count(2)))
    name = next(name for name in names if name.casefold() not in taken)
    described["columns"][primary.name]["covering"] = {"bbox": {x: [name, x] for x in SIDES}}
    if str(described.get("version", "0.")).startswith(("0.", "1.0")):
        described["version"] = "1.1.0"  # The first to have coverings.
    schema = schema.append(pa.field(name, BOX_TYPE, schema.field(primary.name).nullable))
    covering = tuple((name, side) for side in SIDES)
    return _with_description(schema, described), replace(primary, covering=covering)


def with_parquet_types(schema: pa.Schema, leaves: Sequence[Leaf]) -> pa.Schema:
    """The schema that makes Arrow write these leaves' geometry types, and their statistics."""
    for name, logical in _typed(leaves).items():
        place = schema.get_field_index(name)
        if place < 0 or isinstance((field := schema.field(place)).type, pa.BaseExtensionType):
            continue
        schema = schema.set(place, field.with_type(_Wkb(field.type, _geoarrow(logical))))
    return schema


class _Wkb(pa.ExtensionType):  # type: ignore[misc]
    """Never registered, as that would change how the rest of the process reads files."""

    def __init__(self, storage: pa.DataType, parameters: bytes) -> None:
        self._parameters = parameters
        super().__init__(storage, "geoarrow.wkb")

    def __arrow_ext_serialize__(self) -> bytes:
        return self._parameters

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: pa.DataType, parameters: bytes) -> "_Wkb":
        return cls(storage, parameters)


def _geoarrow(logical: dict[str, Any]) -> bytes:
    """GeoArrow's parameters for a Parquet type."""
    crs = str(logical.get("crs") or _DEFAULTS["crs"])
    parameters = {"crs": read_object(crs) or crs}
    if logical["Type"] == "Geography":
        parameters["edges"] = logical.get("algorithm", "spherical")
    return json.dumps(parameters).encode()


def _typed(leaves: Sequence[Leaf]) -> dict[str, dict[str, Any]]:
    return {leaf.path: leaf.logical for leaf in leaves if leaf.logical["Type"] in _TYPES}


def _described(footer: Footer) -> dict[str, Any]:
    if _KEY not in (footer.schema.metadata or {}):
        raise InputError(f"{footer.path} is not GeoParquet, and other files of the input are.")
    described = read_object(footer.schema.metadata[_KEY]) or {}
    columns, primary = described.get("columns"), described.get("primary_column")
    if not (
        isinstance(columns, dict)
        and isinstance(primary, str)
        and primary in columns
        and all(isinstance(_inside(column, "encoding"), str) for column in columns.values())
    ):
        raise InputError(f"The GeoParquet metadata of {footer.path} is damaged.")
    return described


def _inside(value: Any, *keys: str) -> Any:
    """What lies at this path within JSON, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _is_list(value: Any, kind: Any) -> bool:
    """Whether it is a list of one or more of this type."""
    return isinstance(value, list) and bool(value) and all(isinstance(x, kind) for x in value)


def _with_description(schema: pa.Schema, described: dict[str, Any]) -> pa.Schema:
    return schema.with_metadata({**schema.metadata, _KEY: json.dumps(described)})


def _check_agreement(name: str, columns: list[dict[str, Any]], footers: Sequence[Footer]) -> None:
    for key, default in _DEFAULTS.items():
        values = [_identity(column.get(key, default)) for column in columns]
        for value, footer in zip(values, footers, strict=True):
            if value != values[0]:
                raise InputError(
                    f"{footers[0].path} and {footer.path} differ in the {key} of {name!r}. "
                    "Convert one of them first."
                )


def _identity(value: Any) -> Any:
    """Releases of PROJ spell out the same CRS differently, so its code counts if it has one."""
    code = value.get("id") if isinstance(value, dict) else None
    return f"{code.get('authority')}:{code.get('code')}" if isinstance(code, dict) else value


def _merged(columns: list[dict[str, Any]]) -> dict[str, Any]:
    """Any claim that some file does not make is dropped."""
    merged = {k: v for k, v in columns[0].items() if k not in ("orientation", "covering", "bbox")}
    for key in ("orientation", "covering", "bbox"):
        values = [column.get(key) for column in columns]
        if values[0] is not None and values.count(values[0]) == len(values):
            merged[key] = values[0]
        elif key == "bbox" and (box := _union(values)):
            merged[key] = box
    kinds: list[Any] = [column.get("geometry_types") for column in columns]
    if kinds.count(kinds[0]) < len(kinds):
        are_known = all(_is_list(some, str) for some in kinds)
        merged["geometry_types"] = list(dict.fromkeys(chain(*kinds))) if are_known else []
    return merged


def _union(boxes: list[Any]) -> list[float] | None:
    """None if a box is absent, has other axes, or crosses the antimeridian."""
    if not all(_is_list(box, int | float) for box in boxes) or len(set(map(len, boxes))) > 1:
        return None
    dims, sides = len(boxes[0]) // 2, list(zip(*boxes, strict=True))
    if not all(box[0] <= box[dims] for box in boxes):
        return None
    return [*map(min, sides[:dims]), *map(max, sides[dims:])]


def _geometry(name: str, column: dict[str, Any], schema: pa.Schema) -> Geometry:
    is_wkb, field = column["encoding"] == "WKB", _only(name, schema)
    kind = getattr(field.type, "storage_type", field.type)
    while not is_wkb and (pa.types.is_list(kind) or pa.types.is_large_list(kind)):
        kind = kind.value_type
    is_bytes = str(kind) in ("binary", "large_binary", "binary_view")
    if not (is_bytes if is_wkb else _has_number(kind, ["x"]) and _has_number(kind, ["y"])):
        raise InputError(
            f"The geometry {name!r} is said to be encoded as {shorten(column['encoding'])}, "
            f"but its type is {field.type}."
        )
    paths = [_inside(column, "covering", "bbox", side) for side in SIDES]
    # Tools that drop a column often leave its mention behind.
    usable = all(_is_list(path, str) and _has_number(pa.struct(schema), path) for path in paths)
    return Geometry(name, is_wkb, tuple(map(tuple, paths)) if usable else ())


def _only(name: str, schema: pa.Schema) -> pa.Field:
    if schema.names.count(name) > 1:
        raise InputError(f"Several columns have the name of the geometry {name!r}.")
    return schema.field(name)


def _has_number(kind: pa.DataType, path: Sequence[str]) -> bool:
    for name in path:
        found = [x.type for x in kind if x.name == name] if pa.types.is_struct(kind) else []
        if len(found) != 1:
            return False
        (kind,) = found
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind))
