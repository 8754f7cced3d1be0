"""Where cells lie along an axis of a picture, also where doubles cannot tell them apart."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import dates
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import FuncFormatter, MaxNLocator

from recursa.plots.canvas import name_axis
from recursa.plots.numerals import whole

if TYPE_CHECKING:
    from recursa.hilbert import Scale

_PLAIN = 10**9  # Larger coordinates make tick labels run into one another.
_dates: Any = dates  # It has no type annotations.


@dataclass(frozen=True)
class Ruler:
    """A cell begins at `zero + (cell - origin) / unit * width`."""

    name: str
    origin: int = 0
    unit: int = 1
    zero: float = -0.5
    width: float = 1.0
    kind: str = "cells"
    """Or "values", or "dates" for Matplotlib's days."""

    @classmethod
    def of_cells(cls, name: str, first: int, last: int) -> "Ruler":
        """Cells stand at their own coordinates. If those are huge, the name says what is shown."""
        size = max(abs(first), abs(last))
        if size < _PLAIN:
            return cls(name)
        origin = first if size > 100 * (last - first) else 0
        if origin:
            name = f"{name} {'−' if origin > 0 else '+'} {whole(abs(origin))}"
        if last - first < _PLAIN:
            return cls(name, origin)
        bits = (last - first).bit_length() - 6
        return cls(f"{name}, in units of 2^{bits}", origin, 1 << bits, zero=0)

    @classmethod
    def of_values(cls, name: str, first: int, last: int, scale: "Scale", axis: int) -> "Ruler":
        """The values that the cells stand for, if they are evenly spaced; otherwise the cells."""
        if scale.methods[axis] == "rank":
            return cls(f"{name}, by rank (%)", 0, 2**scale.order, 0, 100, "values")
        kind, low, high = _ends(*(corner[axis] for corner in scale.bounds))
        width = (high - low) / max(2**scale.order - 1, 1)
        if kind and 1e-9 * max(abs(low), abs(high)) < (last + 1 - first) * width < 1e300:
            return cls(name, zero=low, width=width, kind=kind)
        return cls.of_cells(f"{name} (cell)", first, last)

    def edge(self, cell: Any) -> Any:
        """Where a cell begins, or each of an array."""
        return self.zero + (cell - self.origin) / self.unit * self.width

    def middle(self, cell: Any) -> Any:
        return self.edge(cell) + 1 / self.unit * self.width / 2

    def mark(self, axis: Axis, ticks: int = 8) -> None:
        name_axis(axis, self.name)
        if self.kind == "dates":
            locator = _dates.AutoDateLocator(minticks=3, maxticks=7)
            axis.set_major_locator(locator)
            axis.set_major_formatter(_dates.ConciseDateFormatter(locator))
        elif self.kind == "cells":
            longest = max(len(_tick(end)) for end in axis.get_view_interval())
            tallness = axis.axes.get_box_aspect() or 1
            room = 36 / longest / tallness if isinstance(axis, XAxis) else 24 * tallness
            ticks = max(min(ticks, 36 // longest, int(room)), 1)
            axis.set_major_locator(
                MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
            )
            axis.set_major_formatter(FuncFormatter(lambda place, _: _tick(place)))


def _tick(place: float) -> str:
    return whole(round(place))


def _ends(low: Any, high: Any) -> tuple[str, float, float]:
    """The kind of ruler between two bounds, or "" if there is none, and where they lie on it."""
    if isinstance(low, int | float):
        return "values", float(low), float(high)
    if isinstance(low, np.datetime64):
        years = np.array([low, high], "datetime64[Y]").astype(int) + 1970
        if years[0] > 1000 and years[1] < 9000:  # Matplotlib's run from 1 to 9999.
            first, last = _dates.date2num(np.array([low, high]))
            return "dates", first, last
    return "", 0, 0
