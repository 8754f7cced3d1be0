"""`Scale`: how the values of a table map to the cells of a grid, and how that is stored.

A *value* is a number, a time or a string; a *cell* is the integer coordinate that it scales to.
Only fitting a scale to arrays loads NumPy.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Unpack

from recursa.core.errors import InputError
from recursa.core.integers import as_integer, shorten
from recursa.core.run import Run, RunOptions
from recursa.hilbert import stored, values
from recursa.hilbert.axes import Axis, Linear
from recursa.hilbert.corners import Corners, corner, is_listing

MAX_ORDER = 53
"""Cells are computed in doubles, which hold no more bits."""

Method = Literal["auto", "linear", "rank"]
"""How to scale an axis. `"auto"` is linear, but for strings, which go by rank."""


@dataclass(frozen=True, slots=True)
class CellBox:
    """The cells of a box of values, as two inclusive boxes, each a low corner and a high one."""

    outer: Corners
    """Every point of the box has its cell in here."""
    inner: Corners | None
    """Every point that has its cell in here is in the box. `None` if no cell is certain."""


@dataclass(frozen=True, slots=True, repr=False)
class Scale:
    """An order, and for each axis a rule from values to cells. Keys that share one are comparable.

    Make one with `from_bounds`, `fit`, `fit_batches` or `from_json`.

    >>> scale = Scale.from_bounds((0, 0), (10, 10), order=4)
    >>> scale.box((1, 2), (5, 5))
    CellBox(outer=((1, 3), (7, 7)), inner=((2, 4), (6, 6)))
    """

    order: int
    _axes: tuple[Axis, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "order", checked_order(self.order))
        object.__setattr__(self, "_axes", tuple(self._axes))
        if not self._axes:
            raise InputError("A scale needs at least one axis.")
        if not all(isinstance(axis, Axis) for axis in self._axes):
            raise InputError("Make a scale with Scale.from_bounds or Scale.fit.")

    @property
    def dims(self) -> int:
        return len(self._axes)

    @property
    def methods(self) -> tuple[Literal["linear", "rank"], ...]:
        """How each axis is scaled."""
        return tuple("linear" if isinstance(axis, Linear) else "rank" for axis in self._axes)

    @property
    def kinds(self) -> tuple[str, ...]:
        """What each axis holds: `"number"`, `"text"`, or NumPy's name for a type of time."""
        return tuple(axis.kind for axis in self._axes)

    @property
    def bounds(self) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        """The low and the high corner, as `bounds=` takes them. A rank axis has `None` in both."""
        low, high = zip(*(axis.bounds for axis in self._axes), strict=True)
        return low, high

    def __repr__(self) -> str:
        return f"<Scale of order {self.order}: {shorten('; '.join(map(str, self._axes)), 200)}>"

    @classmethod
    def from_bounds(
        cls, low: Iterable[Any], high: Iterable[Any], *, order: int | None = None
    ) -> Scale:
        """The linear scale between two corners, each with a number or a time for every axis."""
        low = corner(low, "The low corner of the bounds")
        high = corner(high, "The high corner of the bounds", len(low))
        axes = tuple(map(Linear.between, low, high))
        return cls(default_order(len(axes)) if order is None else order, axes)

    @classmethod
    def fit(
        cls,
        *values: Any,
        order: int | None = None,
        bounds: Any = None,
        method: Method | Sequence[Method] = "auto",
        **options: Unpack[RunOptions],
    ) -> Scale:
        """The scale of some points, given as to `keys`. Null, NaN and infinite values are skipped.

        `bounds` is `(low, high)`, two corners, with `None` in both for an axis that is to find
        its own. `method` is one for all axes, or one for each.
        """
        from recursa.hilbert import columns, fitting

        run = Run(**options)
        return fitting.fit([columns.read_points(values, run)], order, bounds, method, run)

    @classmethod
    def fit_batches(
        cls,
        batches: Iterable[Any],
        *,
        order: int | None = None,
        bounds: Any = None,
        method: Method | Sequence[Method] = "auto",
        **options: Unpack[RunOptions],
    ) -> Scale:
        """What `fit` gives for all the batches joined, holding one at a time.

        A batch is a table, an array of points, or a tuple with one column for each axis.
        """
        from recursa.hilbert import columns, fitting

        run = Run(**options)
        if not is_listing(batches) or hasattr(batches, "columns"):
            raise InputError(
                f"The batches must be a list or an iterator, not {type(batches).__name__}. "
                "Give a single table to Scale.fit."
            )
        arguments = (batch if isinstance(batch, tuple) else (batch,) for batch in batches)
        points = (columns.read_points(each, run) for each in arguments)
        return fitting.fit(points, order, bounds, method, run)

    def box(self, low: Iterable[Any], high: Iterable[Any], *, clip: bool = True) -> CellBox | None:
        """The cells of an inclusive box of values, or `None` if it can hold no point.

        `None` or an infinity leaves a side open. The cells at the edge of the grid also hold the
        points that were clipped; `clip=False` promises that there are none, for a tighter answer.
        """
        low, high = (
            corner(low, "The low corner", self.dims),
            corner(high, "The high corner", self.dims),
        )
        sides = [self._side(*side, clip) for side in zip(self._axes, low, high, strict=True)]
        if None in sides:
            return None
        first, last, first_sure, last_sure = zip(*filter(None, sides), strict=True)
        has_inner = all(start <= end for start, end in zip(first_sure, last_sure, strict=True))
        return CellBox((first, last), (first_sure, last_sure) if has_inner else None)

    def _side(self, axis: Axis, low: Any, high: Any, clip: bool) -> tuple[int, ...] | None:
        """The first and last cell along one axis, and the first and last that are certain."""
        low, high = _end(low, -math.inf, axis.kind), _end(high, math.inf, axis.kind)
        if low == math.inf or high == -math.inf:
            return None
        is_open = [low == -math.inf, high == math.inf]
        if not any(is_open) and low > high:
            return None
        first = 0 if is_open[0] else axis.cell(low, self.order)
        last = 2**self.order - 1 if is_open[1] else axis.cell(high, self.order)
        if not clip and isinstance(axis, Linear):
            if low > axis.high or high < axis.low:
                return None
            # Times are rounded down to the axis's unit, so two that seem equal may not be.
            slack = int(axis.kind in values.TIMES)
            is_open = [low <= axis.low - slack, high >= axis.high + slack]
        # The cell of an end may also hold values just beyond it. The cells between cannot.
        return first, last, first + (not is_open[0]), last - (not is_open[1])

    def to_json(self) -> str:
        """The scale as JSON, from which `from_json` rebuilds it exactly."""
        return stored.dump(self.order, self._axes)

    @classmethod
    def from_json(cls, text: str | bytes) -> Scale:
        """The scale that `to_json` wrote."""
        return cls(*stored.load(text))


def checked_scale(scale: object, order: object, has_rivals: bool) -> Scale:
    """A caller's `scale=`. It has rivals if bounds or methods were given too."""
    if not isinstance(scale, Scale):
        hint = f" Did you mean method={scale!r}?" if isinstance(scale, str) else ""
        raise InputError(f"scale must be a Scale, not {type(scale).__name__}.{hint}")
    if has_rivals or (order is not None and as_integer(order, "The order") != scale.order):
        raise InputError(
            f"The scale has order {scale.order}, and its own bounds and methods. "
            "Give it or them, not both."
        )
    return scale


def checked_order(order: object) -> int:
    if (checked := as_integer(order, "The order", minimum=0)) > MAX_ORDER:
        raise InputError(f"The order of a scale may be up to {MAX_ORDER}, the bits of a double.")
    return checked


def default_order(dims: int) -> int:
    """16, or less where keys would not fit the signed 64-bit integers of SQL and Parquet."""
    return max(1, min(16, 63 // max(dims, 1)))


def _end(value: Any, open_end: float, kind: str) -> Any:
    if value is None:
        return open_end
    if (number := values.read(value)[1]) in (-math.inf, math.inf):
        return number
    if (end := values.plain(value, kind)) is None:
        raise InputError(
            f"A box cannot end at {values.brief(value)}. Use None to leave a side open."
        )
    return end
