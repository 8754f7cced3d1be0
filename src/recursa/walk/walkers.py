"""Many pieces, moved together with NumPy.

A cell's outcomes are looked up in the rules when a piece first stands on it, and appended to flat
arrays. So any board will do, an infinite one too, and a move has one definition.
"""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recursa.core.run import Run
from recursa.walk.model.cells import Cell
from recursa.walk.model.chain import FALLEN
from recursa.walk.model.rules import Rules

BYTES_PER_WALK = 32
_BATCH = 1 << 16  # Walks that move at once: they fit the cache, and Ctrl-C need not wait.
_BYTES_PER_CELL = 400


def seconds_per_move(walks: float) -> float:
    return 4e-5 + 6e-8 * walks


class Walkers:
    def __init__(
        self, rules: Rules, start: Cell | None, walks: int, seed: int, paths: int, run: Run
    ) -> None:
        self.fallen = self._kept = 0
        self._rules, self._run, self._random = rules, run, np.random.default_rng(seed)
        self._cells: list[Cell | None] = [None, *sorted(rules.goals)]
        self._states = {cell: state for state, cell in enumerate(self._cells)}
        self._first_moving = len(self._cells)
        # For each state, the (first, last) of its outcomes; 0 until they are looked up.
        self._spans = np.zeros((0, 2), np.int64)
        self._ends, self._thresholds, self._outcomes = np.zeros(1, np.int64), np.zeros(1), 1
        self._at = np.full(walks, self._state(start)) if start else self._anywhere(walks)
        self._paths = [[self._cells[state]] for state in self._at[:paths]]
        self._open_paths = list(self._paths)
        self._retire()

    @property
    def moving(self) -> int:
        """How many pieces have neither fallen nor reached a goal."""
        return len(self._at)

    def paths(self) -> tuple[tuple[Cell | None, ...], ...]:
        return tuple(map(tuple, self._paths))

    def move(self) -> None:
        for first in range(0, self.moving, _BATCH):
            self._run.check()
            self._at[first : first + _BATCH] = self._moved(self._at[first : first + _BATCH])
        for path, state in zip(self._open_paths, self._at, strict=False):
            path.append(self._cells[state])
        self._kept += len(self._open_paths)
        self._afford()
        self._retire()

    def _moved(self, at: NDArray[np.int64]) -> NDArray[np.int64]:
        self._spans = _at_least(self._spans, len(self._cells))
        for state in np.unique(at[self._spans[at, 0] == 0]).tolist():
            self._look_up(state)
        first, last = self._spans[at].T
        draws = self._random.random(len(at))
        for _ in range(int((last - first).max()).bit_length()):  # A binary search, for all at once.
            middle = (first + last) >> 1
            beyond = draws >= self._thresholds[middle]
            first, last = np.where(beyond, middle + 1, first), np.where(beyond, last, middle)
        return np.asarray(self._ends[first])

    def _afford(self) -> None:
        known = len(self._cells) * _BYTES_PER_CELL + 32 * self._outcomes
        self._run.afford("Walking", memory=known + 16 * self._kept)

    def _retire(self) -> None:
        going = self._at >= self._first_moving
        self.fallen += int((self._at == FALLEN).sum())
        self._open_paths = [path for path, on in zip(self._open_paths, going, strict=False) if on]
        self._at = self._at[going]

    def _state(self, cell: Cell | None) -> int:
        if cell not in self._states:
            self._states[cell] = len(self._cells)
            self._cells.append(cell)
            self._run.check()
            self._afford()
        return self._states[cell]

    def _look_up(self, state: int) -> None:
        cell = self._cells[state]
        assert cell is not None
        ends, weights = zip(*self._rules.outcomes(cell), strict=True)
        first, total = self._outcomes, sum(weights)
        self._outcomes += len(ends)
        self._ends = _at_least(self._ends, self._outcomes)
        self._thresholds = _at_least(self._thresholds, self._outcomes)
        self._ends[first : self._outcomes] = list(map(self._state, ends))
        self._thresholds[first : self._outcomes] = [part / total for part in accumulate(weights)]
        self._spans[state] = first, self._outcomes - 1

    def _anywhere(self, walks: int) -> NDArray[np.int64]:
        """Starts on any cell but the traps, each as likely."""
        board, traps, states = self._rules.board, self._rules.traps, list[int]()
        cells = np.flatnonzero(np.frombuffer(board.mask, np.uint8)) if board.mask else None
        while (missing := min(walks - len(states), _BATCH)) > 0:
            if cells is None:
                places = self._random.integers(board.shape, size=(missing, board.axes))
            else:
                places = np.stack(
                    np.unravel_index(self._random.choice(cells, missing), board.shape), 1
                )
            states += [
                self._state(cell) for cell in map(tuple, places.tolist()) if cell not in traps
            ]
            self._run.check("Placing the pieces", len(states) / walks)
        return np.array(states, np.int64)


def _at_least(array: NDArray[Any], length: int) -> NDArray[Any]:
    if length <= len(array):
        return array
    return np.concatenate([array, np.zeros_like(array, shape=(length, *array.shape[1:]))])
