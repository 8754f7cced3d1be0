"""A number for each cell."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from recursa.core.errors import InputError, LimitError
from recursa.walk.model.cells import Box, Cell, CellLike, cell_text, each_place, inside, volume
from recursa.walk.model.places import Places
from recursa.walk.results.answer import Quantity, nearest_double, number_text
from recursa.walk.results.layout import lay_out, plain_text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MOST_SHOWN = 2500
"""A map of more places than this is not drawn as text."""


class CellMap(Mapping[Cell, Quantity]):
    """An immutable mapping from cells to numbers, which prints as a grid.

    A key may be written as a start is: `cells[7, 0]`, `cells["a1"]`, or `cells[3]` on one axis.
    """

    def __init__(self, board: Places, box: Box) -> None:
        self._board, self._box = board, box

    @property
    def box(self) -> Box:
        """The coordinates that it spans on each axis. Some places in it may be no cell."""
        return self._box

    def to_numpy(self) -> "NDArray[np.float64]":
        """The nearest doubles, in the shape of the box, with NaN where there is no cell."""
        import numpy as np

        return np.array(self._nested(nearest_double), np.float64)

    def nested(self) -> list[Any]:
        """The numbers as text, in lists nested once for each axis. None stands for no cell."""
        return self._nested(number_text)

    @abstractmethod
    def _at(self, cell: Cell) -> Quantity | None:
        """The number at a place inside the box, or None if it has none."""

    def _nested(self, convert: Callable[[Quantity], Any]) -> list[Any]:
        values = map(self._at, each_place(self.box))
        rows = [None if value is None else convert(value) for value in values]
        for length in map(len, reversed(self.box[1:])):
            rows = [rows[first : first + length] for first in range(0, len(rows), length)]
        return rows

    def __getitem__(self, key: CellLike) -> Quantity:
        try:
            # A plain tuple is what a loop over the map gives, and is not worth parsing.
            plain = type(key) is tuple and all(type(x) is int for x in key)
            cell: Any = key if plain else self._board.cell(key)
        except (InputError, LimitError):
            raise KeyError(key) from None
        held = len(cell) == len(self.box) and inside(cell, self.box)
        if not held or (value := self._at(cell)) is None:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[Cell]:
        return (cell for cell in each_place(self.box) if self._at(cell) is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True  # A start is a cell, and counting them all may be past the limits.

    def __str__(self) -> str:
        return repr(self) if volume(self.box) > MOST_SHOWN else plain_text(lay_out(self, self.box))

    def __repr__(self) -> str:
        first, last = (cell_text(tuple(side[end] for side in self.box)) for end in (0, -1))
        return f"<CellMap from {first} to {last}>"

    def _repr_html_(self) -> str:
        from recursa.walk.results.notebook import grid_html

        return grid_html(self, self.box)


class ListedMap(CellMap):
    def __init__(self, board: Places, values: Mapping[Cell, Quantity]) -> None:
        super().__init__(board, board.box)
        self._values = values

    def _at(self, cell: Cell) -> Quantity | None:
        return self._values.get(cell)

    def __len__(self) -> int:
        return len(self._values)
