import json
import random
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from recursa import InputError, hilbert, tables

START = datetime(2024, 1, 1)
CITIES = ["007", "Bern", "Lima, Peru", "Oslo", "Rome"]


@pytest.fixture
def source(tmp_path):
    chance = random.Random(1)
    rows = [
        {
            "x": chance.uniform(-9, 9),
            "time": START + timedelta(hours=chance.randrange(2400)),
            "city": chance.choice(CITIES),
        }
        for _ in range(400)
    ]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "in.parquet")
    return tmp_path / "in.parquet"


@pytest.mark.parametrize("output", ["out.parquet", "parts"])
def test_ranges_from_a_table_hold_every_row_that_a_filter_finds(cli, source, tmp_path, output):
    path = tmp_path / output
    done = tables.sort(source, path, by="x,time,city", order=5, key_column="key")
    assert tables.read_layout(path) == done.layout
    corners = "--low", "-2.5,2024-01-20,007", "--high", ',2024-02-10T12:00,"Lima, Peru"'
    found = cli("hilbert", "ranges", "--from", path, *corners, "--json").json["value"]
    rows = pq.read_table(path).to_pylist()
    covered = [row for row in rows if any(int(a) <= row["key"] <= int(b) for a, b in found)]
    wanted = [
        row
        for row in rows
        if row["x"] >= -2.5
        and datetime(2024, 1, 20) <= row["time"] <= datetime(2024, 2, 10, 12)
        and "007" <= row["city"] <= "Lima, Peru"
    ]
    assert all(row in covered for row in wanted)
    assert 0 < len(wanted) <= len(covered) < 2 * len(wanted)


def test_corners_must_suit_the_table(cli, source, tmp_path):
    tables.sort(source, tmp_path / "out.parquet", by="x,time")

    def refusal(low, *more):
        table = "--from", tmp_path / "out.parquet"
        return cli("hilbert", "ranges", *table, "--low", low, "--high", ",", *more).err

    assert "a value for each of x, time" in refusal("1")
    assert "time must be an ISO time" in refusal("1,01/02/2024")
    assert "Leave out --order" in refusal("1,", "--order", 3)


def test_a_table_without_one_layout_is_refused(source, tmp_path):
    (tmp_path / "mixed").mkdir()
    for name, order in ("a.csv", 3), ("mixed/a.parquet", 3), ("mixed/b.parquet", 4):
        tables.sort(source, tmp_path / name, by="x,time", order=order)
    for name, message in {
        "in.parquet": "records no Hilbert order",
        "a.csv": "is CSV",
        "mixed": "sorted differently",
        "absent": "no file or folder",
    }.items():
        with pytest.raises(InputError, match=message):
            tables.read_layout(tmp_path / name)


VERSION_1 = """{"format": "recursa.tables.layout", "version": 1, "by": ["lon", "city"],
"scale": {"format": "recursa.hilbert.scale", "version": 1, "order": 2, "axes": [
{"method": "linear", "kind": "number", "low": "-1.5", "high": "1.5"},
{"method": "rank", "kind": "text", "breaks": ["Bern", "Lima", "Oslo"]}]},
"clipped": true, "key_column": "key"}"""


def test_version_1_of_the_layout_keeps_its_meaning(tmp_path):
    table = pa.table({"lon": [9, 0.5, -1.5], "city": ["Aden", "Rome", "Kyiv"]})
    path = tmp_path / "old.parquet"
    pq.write_table(table.replace_schema_metadata({"recursa.hilbert": VERSION_1}), path)
    layout = tables.read_layout(path)
    assert (layout.by, layout.clipped, layout.key_column) == (("lon", "city"), True, "key")
    # The cells are (3, 0), (2, 3) and (0, 1).
    assert hilbert.keys(table, scale=layout.scale, clip=True).tolist() == [15, 9, 3]
    assert json.loads(layout.to_json()) == json.loads(VERSION_1)
    assert str(layout) == "Hilbert order 2 by 'lon', 'city', with keys in 'key'"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VERSION_1.replace('"version": 1, "by"', '"version": 2, "by"'), "Upgrade Recursa"),
        (VERSION_1.replace('["lon", "city"]', '["lon"]'), "each axis"),
        (VERSION_1.replace('"key"}', "7}"), "'key_column'"),
        (VERSION_1.replace("tables.layout", "other"), "damaged"),
        ("[" * 100_000, "damaged"),
        (b"\xff", "damaged"),
        (None, "damaged"),
    ],
    ids=range(7),
)
def test_a_layout_that_cannot_be_trusted_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        tables.Layout.from_json(text)
