import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from recursa.tables import csv_values
from recursa.tables.csv_cells import _by_form
from recursa.tables.csv_files import CsvSource
from recursa.tables.csv_typed_sink import TypedParquetSink


@pytest.fixture
def stored(tmp_path):
    def through_parquet(cells, delimiter="\t", by="n"):
        rows = "".join(f'{n}{delimiter}"{cell}"\n' for n, cell in enumerate(cells))
        (tmp_path / "in.csv").write_text(f"n{delimiter}x\n{rows}", "utf-8")
        source = CsvSource([tmp_path / "in.csv"], [by])
        source.axes([by])
        with TypedParquetSink(source, source.schema, {}).open(tmp_path / "out.parquet") as write:
            write(pa.Table.from_batches(source.read(0, None, 400)))
        return pq.read_table(tmp_path / "out.parquet")["x"].to_pylist()

    return through_parquet


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12", "0", "-3", "", "N/A"], [12, 0, -3, None, None]),
        (["1.5", "2", "7.0", "1e-05", "NaN"], [1.5, 2.0, 7.0, 1e-5, None]),
        (["1.50", "-20.25"], [1.5, -20.25]),
        (["1,5", "−2,125"], [1.5, -2.125]),
        (["0.30000000000000004", "0.10000000000000001"], [0.1 + 0.2, 0.1]),
        (["2024-03-01", "2024/03/02"], [date(2024, 3, 1), date(2024, 3, 2)]),
        (["2024-03-01 09:30"], [datetime(2024, 3, 1, 9, 30)]),
        (["2024-03-01T09:30:00Z"], [datetime(2024, 3, 1, 9, 30, tzinfo=UTC)]),
    ],
)
def test_numbers_and_times_get_their_type(stored, cells, expected):
    assert [(type(x), x) for x in stored(cells)] == [(type(x), x) for x in expected]


@pytest.mark.parametrize(
    "cells",
    [
        ["75005", "01100"],
        ["+4930123456"],
        ["555 123 456"],
        ["1234567890123456"],
        ["1.1", "1.10"],
        ["192.168.100.200"],
        ["2310009E13"],
        ["1,234"],
        ["1,5", "1.5"],
        ["0.12345678901234567891"],
        ["1e-999"],
        ["1.5", "-inf"],
        ["2024-03-01T09:30+01:00"],
        ["2024-02-30"],
        ["2024-03-01", "5"],
        ["1", "one", ""],
        ["NA", ""],
    ],
    ids=str,
)
def test_what_a_type_would_change_stays_text(stored, cells):
    assert stored(cells) == cells


def test_the_delimiter_settles_a_doubtful_mark(stored):
    assert (stored(["1.234"], ","), stored(["1.234"], ";")) == ([1.234], ["1.234"])
    assert (stored(["1,2"], ","), stored(["1,2"], ";")) == (["1,2"], [1.2])


def test_an_axis_is_known_to_hold_numbers_but_still_loses_no_digit(stored):
    assert stored(["+5", "1 000", str(2**63)], by="x") == [5, 1000, 2**63]
    assert stored(["1.1", "1.10", "1,234.5"], by="x") == [1.1, 1.1, 1234.5]
    for cells in (["007", "8"], [str(2**53 + 1), "0.5"], ["Oslo", "Bern", "5"]):
        assert stored(cells, by="x") == cells


def test_long_decimals_are_typed_just_if_a_double_gives_them_back(stored):
    chance = random.Random(0)
    for figures in [16, 17, 18] * 4:
        cell = f"{chance.randrange(1, 10)}.{chance.randrange(10 ** (figures - 1)):0{figures - 1}}"
        is_kept = Decimal(float(cell)).quantize(Decimal(cell)) == Decimal(cell)
        assert stored([cell]) == [float(cell) if is_kept else cell]


def test_a_cell_has_the_form_of_its_shape():
    chance = random.Random(0)
    parts = [*"0123456789" * 2, *".,-+e :", "2024-03-09", "T09:35", "Z", "Mar", "é"]
    cells = pa.array("".join(chance.choices(parts, k=chance.randrange(1, 7))) for _ in range(9000))
    cells = cells[5:]  # A slice starts in the midst of its buffers.
    found = {form: alike.to_pylist() for form, alike in _by_form(csv_values.shapes(cells))}
    ones = str.maketrans("23456789", "1" * 8)
    assert found == {
        form: [cell.translate(ones) for cell in alike.to_pylist()]
        for form, alike in _by_form(cells)
    }
