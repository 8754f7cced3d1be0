"""Where the cells of a box with any number of axes lie on a flat sheet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from recursa.plots import canvas
from recursa.plots.lettering import CHARACTER_WIDTH, write
from recursa.plots.numerals import whole
from recursa.plots.rulers import Ruler


@dataclass(frozen=True)
class Sheet:
    """One axis is a strip and two are a grid. More are *slices*: a grid of the last two axes for
    each choice on the others, set out in reading order."""

    box: Sequence[range]

    @cached_property
    def slices(self) -> dict[tuple[int, ...], int]:
        """The leading coordinates of each, and its place in the order."""
        return {outer: index for index, outer in enumerate(product(*self.box[:-2]))}

    @cached_property
    def sides(self) -> tuple[range, range]:
        """The rows and the columns of one slice."""
        return self.box[-2] if len(self.box) > 1 else range(1), self.box[-1]

    @cached_property
    def gap(self) -> int:
        """Cells between slices. Each slice has its name in the gap above it."""
        longer = max(map(len, self.sides))
        return 0 if len(self.box) < 3 else math.ceil(longer * len(self.slices) ** 0.25 / 12)

    @cached_property
    def across(self) -> int:
        rows, columns = (len(side) + self.gap for side in self.sides)
        return min(math.ceil(math.sqrt(len(self.slices) * rows / columns)), len(self.slices))

    @cached_property
    def shape(self) -> tuple[int, int]:
        rows, columns = (len(side) + self.gap for side in self.sides)
        return math.ceil(len(self.slices) / self.across) * rows, self.across * columns - self.gap

    @cached_property
    def rulers(self) -> tuple[Ruler, Ruler]:
        rows, columns = self.sides
        name = "column" if len(self.box) > 1 else "cell"
        return Ruler.of_cells("row", rows[0], rows[-1]), Ruler.of_cells(
            name, columns[0], columns[-1]
        )

    @property
    def extent(self) -> canvas.Extent:
        top, left = (
            ruler.edge(side.start) for ruler, side in zip(self.rulers, self.sides, strict=True)
        )
        return left, left + self.shape[1], top + self.shape[0], top

    def flatten(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """An array in the shape of the box, as one in the shape of the sheet. Gaps are NaN."""
        rows, columns = map(len, self.sides)
        sheet = np.full(self.shape, math.nan, values.dtype)
        for index, grid in enumerate(values.reshape(-1, rows, columns)):
            top, left = self._corner(index)
            sheet[top : top + rows, left : left + columns] = grid
        return sheet

    def place(self, cell: Sequence[int]) -> tuple[float, float]:
        """The (x, y) of the middle of a cell."""
        top, left = self._corner(self.slices[tuple(cell[:-2])])
        row, column = (0, *cell)[-2:]
        return left + self.rulers[1].middle(column), top + self.rulers[0].middle(row)

    def __contains__(self, cell: Sequence[int]) -> bool:
        return all(x in side for x, side in zip(cell, self.box, strict=True))

    def mark(self, ax: Axes) -> None:
        """Label the axes, or else each slice."""
        rows, columns = self.sides
        if len(self.box) > 2:
            ax.set_axis_off()
            self._name_slices(ax)
            return
        self.rulers[1].mark(ax.xaxis, len(columns) if len(columns) <= 16 else 8)
        if len(self.box) == 2:
            self.rulers[0].mark(ax.yaxis, len(rows) if len(rows) <= 16 else 8)
        else:
            ax.set_yticks([])

    def _name_slices(self, ax: Axes) -> None:
        rows, columns = self.sides
        names = [f"[{', '.join(map(whole, outer))}, :, :]" for outer in self.slices]
        room = (len(columns) / (CHARACTER_WIDTH * max(map(len, names))), 0.7 * self.gap)
        for outer, name in zip(self.slices, names, strict=True):
            x, y = self.place((*outer, rows[0], columns[0]))
            middle = x + (len(columns) - 1) / 2
            write(ax, middle, y - 0.5 - 0.05 * self.gap, name, room, va="bottom", fontsize=10)

    def _corner(self, index: int) -> tuple[int, int]:
        down, right = divmod(index, self.across)
        rows, columns = (len(side) + self.gap for side in self.sides)
        return down * rows + self.gap, right * columns
