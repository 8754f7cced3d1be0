import math
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from recursa import InputError, LimitError, hilbert, plots, tables
from recursa.plots import sequences

from .reading import bar_label, legend, line, shown_at, written


def traced(ax):
    first, *rest = ax.collections[-1].get_segments()
    return [tuple(point) for point in np.concatenate([first, *(part[1:] for part in rest)])]


@pytest.mark.parametrize("order", [1, 5])
def test_the_curve_is_drawn_as_x_and_y(ax, order):
    plots.curve(order, ax=ax)
    assert traced(ax) == [hilbert.decode(key, order=order) for key in range(4**order)]
    assert not ax.yaxis_inverted()


def test_a_path_is_drawn_with_its_keys(ax):
    path = hilbert.path((5, 3))
    plots.curve(path, ax=ax)
    assert traced(ax) == list(path)
    assert {(round(x), round(y)): int(key) for (x, y), key in written(ax).items()} == {
        cell: key for key, cell in enumerate(path)
    }


def test_a_cuboid_is_seen_in_parallel_with_no_cell_hidden(ax):
    plots.curve((4, 3, 2), ax=ax)
    cells, points = hilbert.path((4, 3, 2)).cells(), np.array(traced(ax))
    assert cells @ np.linalg.lstsq(cells, points, rcond=None)[0] == pytest.approx(points)
    assert len(np.unique(points, axis=0)) == 24


@pytest.mark.parametrize(("order", "houses"), [(3, (63, 48)), (1, (2, 2)), (15, (7, 10**9))])
def test_houses_stand_at_their_row_and_column_from_the_top_left(ax, order, houses):
    plots.curve(order, houses=houses, ax=ax)
    distance = hilbert.house_distance(*houses, order=order)
    assert line(ax, "straight line") == [[column, row] for row, column in distance.cells]
    assert f" {distance.value} m apart" in ax.get_title()
    assert ax.yaxis_inverted()
    if order < 5:
        way = [hilbert.decode(key, order=order) for key in range(min(houses) - 1, max(houses))]
        assert line(ax, "between them") == [[column, row] for row, column in way]


def test_houses_beyond_a_double_are_drawn_in_larger_units(ax):
    plots.curve(1024, houses=(1, 4**1024), ax=ax)
    assert ax.get_ylabel() == "row, in units of 2^1018"
    assert np.round(line(ax, "straight line"), 9).tolist() == [[0, 0], [0, 64]]
    coarse = (hilbert.decode(key, order=5) for key in range(4**5))
    assert line(ax, "between them") == [[2 * column + 1, 2 * row + 1] for row, column in coarse]


@pytest.mark.parametrize(
    ("low", "high", "order", "most"),
    [
        ((3, 3), (8, 10), 5, 3),
        ((0, 2), (6, 3), 3, None),
        ((0, 0), (0, 0), 0, None),
        ((29, 30), (33, 32), 6, 1),
        ((2**20 - 3, 77), (2**20 + 4, 81), 90, 4),
    ],
)
def test_each_cell_is_in_the_box_or_in_excess_or_blank(ax, low, high, order, most):
    result = hilbert.ranges(low, high, order=order, max_ranges=most)
    plots.ranges(result, ax=ax)
    xs, ys = (range(round(a + 0.5), round(b + 0.5)) for a, b in (ax.get_xlim(), ax.get_ylim()))
    excess = 0
    for x, y in product(xs, ys):
        key = hilbert.encode(x, y, order=order)
        held = any(first <= key <= last for first, last in result)
        inside = low[0] <= x <= high[0] and low[1] <= y <= high[1]
        excess += held and not inside
        assert shown_at(ax, x, y) == pytest.approx(1 - inside if held else math.nan, nan_ok=True)
    assert ("excess, which goes on out of view" in legend(ax)) == (excess < result.excess)
    assert ax.patches[0].get_bbox().extents.tolist() == [*np.add(low, -0.5), *np.add(high, 0.5)]


def test_a_box_of_values_is_drawn_in_values(ax):
    scale = hilbert.Scale.from_bounds((-180, -90), (180, 90), order=16)
    result = hilbert.ranges((-10, 35), (30, 60), scale=scale, max_ranges=4)
    plots.ranges(result, scale=scale, ax=ax)
    assert ax.patches[0].get_bbox().extents == pytest.approx([-10, 35, 30, 60], abs=0.01)
    points = np.random.default_rng(0).uniform(*ax.viewLim.get_points(), (100, 2))
    for point, key in zip(points, hilbert.keys(points, scale=scale), strict=True):
        if any(first <= key <= last for first, last in result):
            assert not math.isnan(shown_at(ax, *point))
    assert 0.2 < np.ma.count_masked(ax.images[0].get_array()) / ax.images[0].get_array().size < 1


@pytest.mark.parametrize(
    "values",
    [
        [3, 1, None, 4.5, math.inf, 9],
        b"recursa",
        range(16),
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        pa.array([1, None, 3]),
    ],
)
def test_a_sequence_follows_the_curve(ax, values):
    plots.sequence(values, order=2, ax=ax)
    listed = next(
        (getattr(values, name)() for name in ("to_pylist", "tolist") if hasattr(values, name)),
        values,
    )
    expected = [math.nan if value in (None, math.inf) else value for value in listed]
    drawn = [shown_at(ax, *hilbert.decode(key, order=2)) for key in range(16)]
    assert drawn == pytest.approx(expected + [math.nan] * (16 - len(expected)), nan_ok=True)
    assert ("missing" in legend(ax)) == bool(np.isnan(expected).any())


@pytest.mark.parametrize("unit", [1, 1e308])
def test_a_long_sequence_is_binned(ax, monkeypatch, unit):
    monkeypatch.setattr(sequences, "_BATCH", 10)
    values = np.random.default_rng(0).uniform(1, 1.7, 101)
    values[::9] = math.nan
    plots.sequence(values * unit, order=2, ax=ax)
    means = [np.nanmean(values[np.arange(101) * 16 // 101 == key]) for key in range(16)]
    assert [shown_at(ax, *hilbert.decode(k, order=2)) for k in range(16)] == pytest.approx(means)
    assert bar_label(ax) == "mean of 6.31 values" + ", in units of 1e308" * (unit > 1)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("sort"), np.random.default_rng(0)
    times = np.datetime64("2020-01-01", "us") + random.integers(10**13, size=200)
    table = pa.table({"$x^": random.normal(size=200), "y": random.normal(50, 9, 200), "t": times})
    pq.write_table(table, folder / "before.parquet", row_group_size=50)
    by = table.column_names
    return tables.sort(
        folder / "before.parquet", folder / "after.parquet", by=by, row_group_rows=25
    )


def test_row_groups_are_drawn_around_their_rows(ax, result):
    plots.row_groups(result, ax=ax)
    for panel, name in zip(ax.child_axes, ["before", "after"], strict=True):
        with pq.ParquetFile(result.files[0].with_stem(name)) as file:
            groups = [file.read_row_group(index) for index in range(file.num_row_groups)]
        for group, box in zip(groups, panel.collections[0].get_paths(), strict=True):
            points = np.transpose([group["$x^"], group["y"]])
            corners = [*points.min(axis=0), *points.max(axis=0)]
            assert box.get_extents().extents == pytest.approx(corners, abs=0.01)
        assert panel.get_xlabel() == "$x^"
        assert not panel.xaxis.label.get_parse_math()


def test_one_axis_of_times_is_drawn_as_dates_against_the_row_group(ax, result):
    plots.row_groups(result, by="t", ax=ax)
    panel = ax.child_axes[1]
    assert (panel.get_xlabel(), panel.get_ylabel()) == ("t", "row group")
    boxes = [path.get_extents() for path in panel.collections[0].get_paths()]
    assert [box.y0 + 0.5 for box in boxes] == list(range(8))
    assert min(box.x0 for box in boxes) == pytest.approx(18262, abs=2)  # Days from 1970.
    with pytest.raises(InputError, match="Unknown axis 'z'"):
        plots.row_groups(result, by=["z"])


@pytest.mark.parametrize(
    ("draw", "error", "words"),
    [
        (lambda: plots.curve(11), LimitError, "1,048,576 cells"),
        (lambda: plots.curve(10**12, houses=(1, 2)), LimitError, "order 1024"),
        (lambda: plots.curve("5x3"), InputError, "order must be an integer"),
        (lambda: plots.curve(2, houses=(0, 3)), InputError, "run from 1 to 16"),
        (lambda: plots.curve(2, houses=3), InputError, "two numbers"),
        (lambda: plots.ranges([(0, 3)]), InputError, "hilbert.ranges"),
        (lambda: plots.ranges(hilbert.ranges([0] * 3, [1] * 3, order=1)), InputError, "has 3"),
        (lambda: plots.sequence([]), InputError, "no values"),
        (lambda: plots.sequence("abc"), InputError, "not text"),
        (lambda: plots.sequence([[1, 2]]), InputError, "2 axes"),
        (lambda: plots.sequence({1: 2}), InputError, "not dict"),
        (lambda: plots.sequence([10**400]), InputError, "a double can hold"),
        (lambda: plots.sequence(range(10**30)), LimitError, "4,294,967,296 values"),
        (lambda: plots.sequence([1], order=12), LimitError, "up to 11"),
        (lambda: plots.row_groups("sorted.parquet"), InputError, "tables.sort"),
    ],
)
def test_refusals(draw, error, words):
    with pytest.raises(error, match=words):
        draw()
