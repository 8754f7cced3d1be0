from decimal import Context, Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recursa.walk import Answer, Approximation, Walk
from recursa.walk.model.places import Places
from recursa.walk.results.answer import nearest_percent
from recursa.walk.results.approximation import complement
from recursa.walk.results.arraymap import ArrayMap
from recursa.walk.results.cellmap import CellMap


@pytest.mark.parametrize(
    ("significand", "exponent", "error", "text"),
    [
        ("1.23456789", -3, 1e-6, "0.00123457"),
        ("1.2344999999", 0, 1e-9, "1.23450000"),
        ("9.9999999", -1, 1e-5, "1.000"),
        ("-2.5", 2, 1e-6, "-250.000"),
        ("1.357099", -(10**30), 1e-4, "1.357e-1" + "0" * 30),
        ("5", -1, 0, "0.5"),
        ("0", 0, 1e-9, "0"),
        ("1", 0, 2.0, "unknown"),
    ],
)
def test_an_approximation_prints_only_digits_that_hold(significand, exponent, error, text):
    assert str(Approximation(Decimal(significand), exponent, error)) == text


@given(st.fractions(), st.integers(-400, 400))
def test_an_exact_decimal_is_correctly_rounded(fraction, power):
    fraction *= Fraction(10) ** power
    expected = Context(17).divide(fraction.numerator, fraction.denominator)
    assert Decimal(Answer(fraction, "").decimal) == expected


def test_an_exact_decimal_ends_only_where_the_fraction_does():
    assert Answer(Fraction(1, 8), "").decimal == "0.125"
    assert Answer(Fraction(1, 8) + Fraction(1, 10**30), "").decimal == "0.12500000000000000"


def test_a_huge_fraction_prints_whole_but_not_in_its_repr():
    answer = Answer(Fraction(1, 10**5000), "integers")
    assert str(answer) == "1/1" + "0" * 5000
    assert repr(answer) == "<Answer 1e-5000, exact, integers>"


def test_an_exponent_beyond_doubles():
    tiny = Approximation(Decimal("1.5"), -(10**30), 1e-9)
    assert (float(tiny), nearest_percent(tiny), float(complement(tiny))) == (0, 0, 1)


@pytest.mark.parametrize("error", [1e-14, 1e-7, 1e-2])
def test_an_array_is_written_in_bulk_as_its_cells_are_one_by_one(error):
    mantissas = np.array([[0, np.inf, np.nan, 1], [0.3, 1 / 3, 100, 12345.678], [0.7] * 4])
    exponents = np.array([[0] * 4, [0] * 4, [-5000, -14, 40, 5000]])
    board = Places((range(3), range(4)))
    cells = ArrayMap(board, board.box, mantissas, exponents, error, bound=True)
    assert cells.nested() == CellMap.nested(cells)


def test_every_kind_of_map_reads_keys_alike():
    falling, staying = Walk(5, steps="1 -1"), Walk(5, steps="1 -1", edge="stay")
    for answer, first in (
        (falling.survival(moves=1), 0.5),
        (falling.lifetime(), 5),
        (falling.lifetime(exact=False, backend="compiled"), 5),
        (staying.stationary(), 0.2),
    ):
        for key in (0, (0,), np.int64(0)):
            assert float(answer.cells[key]) == pytest.approx(first)
        assert not any(key in answer.cells for key in (5, -1, (0, 0), "a", 0.5, None))
