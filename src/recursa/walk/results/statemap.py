"""A map of many cells that hold few different numbers."""

from collections.abc import Sequence

import numpy as np

from recursa.walk.model.cells import Cell
from recursa.walk.model.chain import FALLEN
from recursa.walk.model.matrix import Floats, Indices
from recursa.walk.model.places import Places
from recursa.walk.results.answer import Number
from recursa.walk.results.cellmap import CellMap


class StateMap(CellMap):
    """`numbers[kinds[states[cell]]]`, over a whole finite board. `FALLEN` marks no cell."""

    def __init__(
        self, board: Places, states: Indices, kinds: Indices, numbers: Sequence[Number]
    ) -> None:
        super().__init__(board, board.box)
        self._states, self._kinds, self._numbers = states, kinds, numbers

    def _at(self, cell: Cell) -> Number | None:
        if self._states[cell] == FALLEN:
            return None
        return self._numbers[int(self._kinds[self._states[cell]])]

    def __len__(self) -> int:
        return int((self._states != FALLEN).sum())

    def to_numpy(self) -> Floats:
        doubles = np.array([float(number) for number in self._numbers])
        return np.where(self._states == FALLEN, np.nan, doubles[self._kinds[self._states]])
