"""A walk's numbers in a form that can be drawn, also far beyond a double's range."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from recursa.core.run import Run
from recursa.plots.numerals import power
from recursa.walk import Approximation, CellMap

WIDE_SPAN = 3
"""Values that span more decades than this are drawn on a log scale."""

_SAFE = 100  # Within so many decades of 1, neither doubles nor Matplotlib's sums of them suffer.
_BATCH = 1000


def magnitude(number: Approximation | Fraction | float) -> tuple[int, float]:
    """The log10 of a number as a whole part and a rest, which a double could not hold together."""
    if isinstance(number, Approximation):
        significand = float(number.significand)
        return (number.exponent, math.log10(significand)) if significand > 0 else (0, -math.inf)
    if not number or isinstance(number, float):  # The only float is infinity.
        return 0, math.inf if number else -math.inf
    log = math.log10(number.numerator) - math.log10(number.denominator)
    return math.floor(log), log % 1


@dataclass(frozen=True)
class Magnitudes:
    """The numbers of a map, each `values * 10**shift` or `10**(logs + shift)`. NaN is no cell."""

    values: NDArray[np.float64]
    logs: NDArray[np.float64]
    shift: int

    @classmethod
    def of(cls, cells: CellMap, run: Run) -> "Magnitudes":
        values = cells.to_numpy()
        with np.errstate(divide="ignore"):
            logs = np.log10(values)
        # A double of 0 or infinity may be just that, or a number beyond its range.
        doubtful = np.abs(logs) > 300
        wholes = np.zeros(values.shape, object)
        wholes[doubtful], logs[doubtful] = _look_up(cells, doubtful, run)
        finite = np.isfinite(logs)
        far, near = wholes[finite & doubtful], logs[finite & ~doubtful]
        tops = [
            *([far.max()] if far.size else []),
            *([math.floor(near.max())] if near.size else []),
        ]
        shift = top if abs(top := max(tops, default=0)) > _SAFE else 0
        logs[finite & doubtful] += (far - shift).astype(float)
        logs[finite & ~doubtful] -= shift
        with np.errstate(under="ignore"):
            return cls(10**logs if shift else values, logs, shift)

    @property
    def span_decades(self) -> bool:
        """Whether a linear scale would show a quarter of the positive values as 0."""
        logs = self.logs[np.isfinite(self.logs)]
        return bool(logs.size and logs.max() - np.quantile(logs, 0.25) > WIDE_SPAN)


def _look_up(cells: CellMap, where: NDArray[np.bool_], run: Run) -> tuple[list[int], list[float]]:
    """The two parts of the `magnitude` of some cells, in the order of the array."""
    places = np.argwhere(where)
    # Writing out a whole map is several times quicker, for each cell, than asking for cells.
    is_many = len(places) > max(_BATCH, where.size / 8)
    texts = np.array(cells.nested(), object)[where] if is_many else [""] * len(places)
    wholes, rests = [], []
    for index, text in enumerate(texts):
        if not index % _BATCH:
            run.check("Reading the cells", index / len(places))
        whole, rest = _parse(text) or magnitude(cells[_cell(cells, places[index].tolist())])
        wholes.append(whole)
        rests.append(rest)
    return wholes, rests


def _parse(text: str) -> tuple[int, float] | None:
    """The `magnitude` of 0, inf or scientific notation. Anything else is left to a look-up."""
    if text in ("0", "inf"):
        return 0, -math.inf if text == "0" else math.inf
    significand, has_exponent, exponent = text.partition("e")
    return (int(exponent), math.log10(float(significand))) if has_exponent else None


def _cell(cells: CellMap, place: list[int]) -> tuple[int, ...]:
    return tuple(side[index] for side, index in zip(cells.box, place, strict=True))


def mark_powers(axis: Axis, shift: int = 0) -> None:
    """Label an axis of logarithms with the numbers that they stand for."""
    axis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda log, _: power(log, shift)))
