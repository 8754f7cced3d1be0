import math
from fractions import Fraction

import numpy as np
import pytest

from recursa import InputError, LimitError, plots
from recursa.core.run import Run
from recursa.plots import magnitudes
from recursa.walk import Board, Walk

from .reading import bar_label, legend, line, shown_at, written

KNIGHT = Walk(5)
SMALL = Walk("3x4", "king")
LINE = Walk(7, steps="1:2 -1:1")


def log10(number):
    return math.log10(number.numerator) - math.log10(number.denominator)


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: SMALL.survival(moves=2), "survive"),
        (lambda: SMALL.position((0, 1), moves=2), "position"),
        (lambda: SMALL.count(moves=2), "paths"),
        (lambda: SMALL.lifetime(), "lifetime"),
        (lambda: Walk("2x3", "king", edge="legal").hitting(to=(0, 0)), "arrive"),
        (lambda: Walk("2x3", "king", edge="legal").stationary(), "long run"),
        (lambda: SMALL.decay(), "survivors"),
        (lambda: Walk("inf", "wazir").position((-7, 40), moves=1), "position"),
    ],
)
def test_each_cell_shows_its_number_at_its_row_and_column(ax, ask, words):
    result = ask()
    plots.heatmap(result, ax=ax)
    assert words in ax.get_title()
    assert ax.yaxis_inverted()
    for (row, column), value in result.cells.items():
        assert shown_at(ax, column, row) == pytest.approx(float(value))
        assert float(written(ax)[column, row]) == pytest.approx(float(value), rel=5e-3)


def test_the_chance_of_arriving_stands_in_for_infinite_moves(ax):
    plots.heatmap(Walk(3, steps="1 -1").hitting(to=2), ax=ax)
    assert "chance of arriving" in ax.get_title()
    assert [shown_at(ax, x, 0) for x in range(3)] == pytest.approx([1 / 3, 2 / 3, 1 / 3])


def test_exits_are_drawn_by_place_and_one_axis_as_a_strip(ax):
    result = LINE.exits(3)
    plots.heatmap(result, ax=ax)
    assert [shown_at(ax, x, 0) for x in range(7)] == [float(result.by_place[x]) for x in range(7)]


def test_slices_stand_under_their_names(ax):
    cells = Walk((3, 2, 4), steps="1,0,0:3 0,1,0:2 0,0,1").survival(moves=2).cells
    plots.heatmap(cells, ax=ax)
    names = {text: place for place, text in written(ax).items() if ":" in text}
    for (layer, row, column), value in cells.items():
        x, y = names[f"[{layer}, :, :]"]
        assert shown_at(ax, x - 1.5 + column, round(y + 0.5) + row) == float(value)


def test_holes_infinities_and_rules_are_marked(ax):
    board = Board.from_map("...#.\n...#.")
    walk = Walk(
        board, "wazir", edge="legal", traps=[(1, 0)], goals=[(0, 2)], jumps={(0, 1): (1, 2)}
    )
    plots.heatmap(walk.lifetime(), walk=walk, start="a2", to=(1, 1), ax=ax)
    assert legend(ax) == ["no value", "infinite", "start", "to", "goal", "trap", "jump"]
    marks = {name: line(ax, name) for name in ("start", "to", "goal", "trap")}
    assert np.round(list(marks.values())).tolist() == [[[0, 0]], [[1, 1]], [[2, 0]], [[0, 1]]]
    assert written(ax)[4, 0] == "∞"
    assert [shown_at(ax, x, 0, layer=1)[3] > 0 for x in range(5)] == [0, 0, 0, 1, 0]
    assert [shown_at(ax, x, 0, layer=2)[3] > 0 for x in range(5)] == [0, 0, 0, 0, 1]


@pytest.mark.parametrize("ask", [KNIGHT.survival, KNIGHT.count])
def test_numbers_beyond_a_double_keep_their_proportions(ax, ask):
    cells = ask(moves=2000).cells
    plots.heatmap(cells, ax=ax)
    unit = Fraction(10) ** int(bar_label(ax).split("1e")[1])
    assert abs(log10(unit)) > 400
    for (row, column), value in cells.items():
        assert shown_at(ax, column, row) == pytest.approx(float(value / unit))


def test_proportions_survive_an_exponent_that_fills_a_double(ax):
    plots.heatmap(KNIGHT.survival(moves=10**18, exact=False, digits=5), ax=ax)
    near = KNIGHT.survival(moves=200).cells
    assert shown_at(ax, 0, 0) / shown_at(ax, 2, 2) == pytest.approx(near[0, 0] / near[2, 2], 1e-4)


def test_many_decades_get_a_log_scale_on_which_only_true_zeros_are_blank(ax):
    cells = Walk("inf", steps="1:1 -1:999999").position(0, moves=70).cells
    plots.heatmap(cells, ax=ax)
    assert "log scale" in bar_label(ax)
    assert legend(ax) == ["zero"]
    expected = [log10(value) if value else math.nan for value in cells.values()]
    assert [shown_at(ax, x, 0) for x in range(-70, 71)] == pytest.approx(expected, nan_ok=True)
    assert ax.images[0].colorbar.ax.yaxis.get_major_formatter()(-400) == "1e-400"


@pytest.mark.parametrize("exact", [True, False])
def test_a_map_reads_the_same_in_bulk_as_cell_by_cell(monkeypatch, exact):
    cells = Walk("inf", steps="1:1 -1:999999").position(0, moves=70, exact=exact).cells
    plain = magnitudes.Magnitudes.of(cells, Run())
    monkeypatch.setattr(magnitudes, "_BATCH", 1)
    assert magnitudes.Magnitudes.of(cells, Run()).logs == pytest.approx(plain.logs)
    assert plain.logs[-1] == pytest.approx(-420)


def test_far_coordinates_are_counted_from_the_first(ax):
    plots.heatmap(Walk("inf", steps="1 -1:3").position(10**17, moves=1), ax=ax)
    assert ax.get_xlabel() == f"cell − {10**17 - 1}"
    assert [shown_at(ax, x, 0) for x in range(3)] == [0.75, 0, 0.25]


def test_where_cells_outnumber_pixels_each_shows_the_largest_of_its_block(ax):
    cells = Walk(1501, steps="1 -1").survival(moves=4).cells
    plots.heatmap(cells, ax=ax)
    assert ax.get_xlim() == (-0.5, 1500.5)
    for x in 0, 4, 700, 1497, 1500:
        block = range(x - x % 3, min(x - x % 3 + 3, 1501))
        assert shown_at(ax, x, 0) == max(cells[each] for each in block)


@pytest.mark.parametrize(
    ("draw", "error", "words"),
    [
        (lambda: plots.heatmap(SMALL.lifetime((0, 0))), InputError, "no number for each cell"),
        (lambda: plots.heatmap([[1]]), InputError, "not list"),
        (lambda: plots.heatmap(LINE.lifetime(), walk=SMALL), InputError, "axes differ"),
        (lambda: plots.heatmap(LINE.lifetime(), start=1), InputError, "give the walk"),
        (lambda: plots.heatmap(Walk(10**6).survival(moves=0)), LimitError, "5,000,000 cells"),
        (lambda: plots.heatmap(Walk((2000, 3, 3)).survival(moves=0)), LimitError, "1,024 slices"),
        (lambda: plots.heatmap(LINE.lifetime(), memory_limit=10), LimitError, "memory"),
        (lambda: plots.survival("knight", moves=1), InputError, "a Walk"),
        (lambda: plots.survival(LINE, moves=-1), InputError, "at least 0"),
        (lambda: plots.survival(LINE, moves=10**101), LimitError, r"10\^100"),
    ],
)
def test_refusals(draw, error, words):
    with pytest.raises(error, match=words):
        draw()


@pytest.mark.parametrize("start", [None, 2])
def test_survival_has_a_point_for_each_move(ax, start):
    plots.survival(LINE, start, moves=6, ax=ax)
    x, y = ax.lines[0].get_data()
    assert list(x) == list(range(7))
    assert y == pytest.approx([float(LINE.survival(start, moves=k)) for k in range(7)])


def test_survival_is_sampled_and_goes_far_below_a_double(ax):
    plots.survival(Walk(2, steps="1 -1"), 0, moves=10**18, ax=ax)  # It halves with each move.
    x, y = ax.lines[0].get_data()
    assert (x[0], x[-1]) == (0, 1e18)
    assert len(x) <= 61
    assert y == pytest.approx(-x * math.log10(2))
    assert (ax.get_xscale(), ax.get_ylabel()) == ("linear", "chance (log scale)")


def test_survival_that_settles_early_gets_a_log_axis_of_moves(ax):
    plots.survival(Walk(2, steps="1 -1", goals=[1]), 0, moves=10**4, ax=ax)
    assert ax.get_xscale() == "symlog"
    assert ax.lines[0].get_ydata()[1:] == pytest.approx(0.5)


def test_certain_death_is_drawn_as_zero(ax):
    plots.survival(Walk(2), (0, 0), moves=2, ax=ax)
    assert list(ax.lines[0].get_ydata()) == [1, 0, 0]


def test_one_time_limit_covers_all_the_points(ax, monkeypatch):
    shares = []
    monkeypatch.setattr(Run, "elapsed", property(lambda run: len(shares) * (run.time_limit == 5)))

    def note(doing, done):
        if doing == "Following the survival":
            shares.append(done)

    with pytest.raises(LimitError, match="time limit of 5 s"):
        plots.survival(LINE, 3, moves=19, ax=ax, time_limit=5.0, progress=note)
    assert shares == [index / 20 for index in range(6)]
