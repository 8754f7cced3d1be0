import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from recursa import InputError, tables


@pytest.fixture
def frame():
    chance = np.random.default_rng(0)
    made = pd.DataFrame(
        {
            "id": range(60),
            "x": np.where(chance.random(60) < 0.1, np.nan, chance.random(60)),
            "time": pd.to_datetime(chance.integers(10**18, size=60), utc=True).tz_convert("Japan"),
            "city": pd.Categorical(chance.choice(["Oslo", "Bern", None], 60), ["Oslo", "Bern"]),
        },
        index=pd.Index(chance.integers(9, size=60), name="label"),
    )
    made.attrs["unit"] = "m"
    return made


@pytest.mark.parametrize("how", [{}, {"order": 2}, {"method": "rank"}])
def test_frames_tables_and_files_get_one_order(frame, tmp_path, how):
    how = {"by": "X,time,city", "key_column": "key", **how}
    table = pa.Table.from_pandas(frame)
    pq.write_table(table, tmp_path / "in.parquet")
    tables.sort(tmp_path / "in.parquet", tmp_path / "out.parquet", **how)
    expected = pq.read_table(tmp_path / "out.parquet")
    assert tables.sort_table(table, **how).to_pylist() == expected.to_pylist()
    found = tables.sort_table(frame, **how)
    assert pa.array(found.pop("key")).to_pylist() == expected["key"].to_pylist()
    pd.testing.assert_frame_equal(found, frame.take(expected["id"].to_pylist()))
    assert found.attrs == {"unit": "m"}
    assert "key" not in frame


def test_arrow_types_and_metadata_are_kept():
    names = pa.array(["b", "a"], pa.string_view())
    table = pa.table({"x": [1, 0], "name": names}, metadata={"owner": "me"})
    found = tables.sort_table(table, by="x,name")
    assert found.schema == table.schema
    assert found.schema.metadata[b"owner"] == b"me"
    assert found["name"].to_pylist() == ["a", "b"]
    assert tables.sort_table(table.slice(0, 0), by="x,name").num_rows == 0


def test_geometries_are_sorted_as_in_a_file(tmp_path):
    geopandas = pytest.importorskip("geopandas")
    shapes = geopandas.GeoSeries.from_xy(*np.random.default_rng(0).random((2, 30))).buffer(0.1)
    shapes[:2] = geopandas.GeoSeries.from_wkt([None, "POINT EMPTY"])
    frame = geopandas.GeoDataFrame({"id": range(30)}, geometry=shapes, crs=3857)
    frame.to_parquet(tmp_path / "in.parquet")
    tables.sort(tmp_path / "in.parquet", tmp_path / "out.parquet")
    expected = pq.read_table(tmp_path / "out.parquet")["id"].to_pylist()
    found = tables.sort_table(frame)
    assert (type(found), found.crs, list(found.index)) == (type(frame), frame.crs, expected)
    assert expected[-2:] == [0, 1]
    assert tables.sort_table(pq.read_table(tmp_path / "in.parquet"))["id"].to_pylist() == expected


def test_columns_may_be_labelled_with_numbers():
    assert list(tables.sort_table(pd.DataFrame([[1, 0], [0, 1]]), by=[0, 1]).index) == [1, 0]


def test_bad_arguments_are_named(frame):
    with pytest.raises(InputError, match="needs `by`"):
        tables.sort_table(frame)
    with pytest.raises(InputError, match="column 'id' already"):
        tables.sort_table(frame, by="x,time", key_column="id")
    with pytest.raises(InputError, match="not list"):
        tables.sort_table([], by="x,y")
