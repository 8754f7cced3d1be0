"""Metadata is anyone's JSON. Whatever stands in it, the rows come through or the sort says why."""

import json

import pyarrow as pa
import pytest
import shapely

from recursa import InputError, tables

SIDES = ("xmin", "ymin", "xmax", "ymax")
TABLE = pa.table(
    {
        "g": shapely.to_wkb(shapely.points([(1, 0), (0, 0)])),
        "box": [dict.fromkeys(SIDES, 1.0), dict.fromkeys(SIDES, 0.0)],
    }
)
COLUMN = {
    "encoding": "WKB",
    "geometry_types": ["Point"],
    "bbox": [0, 0, 1, 0],
    "covering": {"bbox": {side: ["box", side] for side in SIDES}},
}
INDEX = {"kind": "range", "name": "id", "start": 0, "stop": 2, "step": 1}
METADATA = {
    "geo": {"primary_column": "g", "columns": {"g": COLUMN}},
    "pandas": {"index_columns": [INDEX], "columns": []},
}


def replacements(value, odd):
    """The value with each of its parts in turn replaced."""
    yield odd
    for key in (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    ):
        for inner in replacements(value[key], odd):
            changed = value.copy()
            changed[key] = inner
            yield changed


@pytest.mark.parametrize("odd", [None, 0, 10**30, "g", "\ud800", [[]], {"a": 1}], ids=ascii)
def test_any_part_of_the_metadata_may_be_of_any_type(odd):
    outcomes = set()
    for metadata in list(replacements(METADATA, odd))[1:]:
        table = TABLE.replace_schema_metadata({k: json.dumps(v) for k, v in metadata.items()})
        try:
            outcomes.add(tables.sort_table(table)["g"].equals(TABLE["g"].take([1, 0])))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}
