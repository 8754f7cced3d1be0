"""A map of chances that may span far more cells than it lists."""

from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any

from recursa.walk.model.cells import Box, Cell
from recursa.walk.model.places import Places
from recursa.walk.results.answer import Number, Quantity
from recursa.walk.results.cellmap import CellMap


class FilledMap(CellMap):
    """Some listed chances, and `rest` on every other cell of the box that is not `without`."""

    def __init__(
        self,
        board: Places,
        box: Box,
        listed: Mapping[Cell, Number],
        rest: Number,
        without: Collection[Cell] = (),
    ) -> None:
        super().__init__(board, box)
        self._listed, self._rest, self._without = listed, rest, without

    def _at(self, cell: Cell) -> Number | None:
        if cell not in self._board or cell in self._without:
            return None
        return self._listed.get(cell, self._rest)

    def _nested(self, convert: Callable[[Quantity], Any]) -> list[Any]:
        return super()._nested(cache(convert))
