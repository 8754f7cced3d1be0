"""The rules of a finite board as a sparse matrix: `chain`'s twin for large boards.

Where `chain.explore` follows one cell at a time, this takes one step for every state at once.
A place is named by its index in the flattened box. Importing this module loads SciPy.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recursa.core.run import Run
from recursa.walk.model.cells import Cell
from recursa.walk.model.chain import FALLEN
from recursa.walk.model.rules import Rules
from recursa.walk.model.symmetry import Symmetry
from recursa.walk.results.rounding import compounded

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Matrix:
    """Every state of the board, whether or not a given start can reach it."""

    states: Indices
    """The state of each place, in the shape of the board. `FALLEN` for a hole or a trap."""
    places: Indices
    """For each state but `FALLEN`, the first of its places."""
    sizes: Indices
    """The number of cells in each state, and 0 for `FALLEN`."""
    weights: csr_array
    """`weights[i, j]` is the weight of a move from any one cell of state i into state j."""
    totals: Floats
    """The sum of each row, which is never 0. A chance is a weight over its total."""
    error: float
    """The relative error of a weight or a total: 0 unless they are too long for a double."""

    def chances(self) -> csr_array:
        """The transition matrix."""
        weights = self.weights
        shares = weights.data / np.repeat(self.totals, np.diff(weights.indptr))
        return csr_array((shares, weights.indices, weights.indptr), weights.shape)

    def spread(self, values: NDArray[Any]) -> Floats:
        """One value for each state as an array over the board, with NaN where there is no cell."""
        return np.where(self.states == FALLEN, np.nan, values[self.states])


def build(rules: Rules, group: Sequence[Symmetry], run: Run) -> Matrix:
    """The matrix of `rules`, folded by `group`. The weights must add up to less than 2^500."""
    shape = rules.board.shape
    mask = rules.board.mask
    is_cell = np.frombuffer(mask, bool) if mask else np.ones(rules.board.size, bool)
    safe = is_cell.copy()
    safe[_places(rules.traps, shape)] = False
    states, places = _fold(safe, shape, group, run)
    landed = states.copy()  # The state in which a move onto each place ends.
    feet, ends = (_places([jump[end] for jump in rules.jumps], shape) for end in (0, 1))
    landed[feet] = states[ends]

    run.check()
    count = len(places) + 1
    free = np.setdiff1d(np.arange(1, count), states[_places(rules.goals, shape)], True)
    origins = np.array(np.unravel_index(places[free - 1], shape))
    links = []
    for step, weight in zip(rules.piece.steps, rules.piece.weights, strict=True):
        for movers, landings in _landings(rules, is_cell, origins, step):
            missed = free[movers] if rules.edge == "stay" else FALLEN
            targets = np.where(landings < 0, missed, landed[landings])
            links.append((free[movers], targets, np.full(len(targets), float(weight))))
            run.check("Listing the moves", min(len(links) / len(rules.piece.steps), 1))
    kept = np.ones(count, bool)  # `FALLEN`, the goals, and cells without a legal move.
    for sources, _, _ in links:
        kept[sources] = False
    links.append((np.flatnonzero(kept), np.flatnonzero(kept), np.ones(kept.sum())))

    sources, targets, values = map(np.concatenate, zip(*links, strict=True))
    run.check()
    pairs = sources.astype(np.int32), targets.astype(np.int32)
    weights = csr_array((values, pairs), (count, count))
    run.check()
    totals = weights @ np.ones(count)
    sizes = np.bincount(states, minlength=count)
    sizes[FALLEN] = 0
    error = 0.0 if totals.max() < 2**53 else compounded(len(links))
    return Matrix(states.reshape(shape), places, sizes, weights, totals, error)


def _places(cells: Iterable[Cell], shape: Sequence[int]) -> Indices:
    coordinates = np.array(list(cells), np.intp).reshape(-1, len(shape))
    return np.asarray(np.ravel_multi_index(tuple(coordinates.T), shape))


def _fold(
    safe: Mask, shape: Sequence[int], group: Sequence[Symmetry], run: Run
) -> tuple[Indices, Indices]:
    """The state of each place, and the first place of each state."""
    index = np.arange(safe.size).reshape(shape)
    first = index.copy()
    for symmetry in group:
        run.check()
        order, signs, _ = zip(*symmetry.axes, strict=True)
        image = index[tuple(slice(None, None, sign) for sign in signs)]
        np.minimum(first, image.transpose(np.argsort(order)), out=first)
    places = np.flatnonzero((first == index).ravel() & safe)
    numbers = np.full(safe.size, FALLEN)
    numbers[places] = np.arange(1, len(places) + 1)
    return numbers[first.ravel()], places


def _landings(
    rules: Rules, is_cell: Mask, origins: Indices, step: Cell
) -> Iterator[tuple[Indices, Indices]]:
    """For each length of a step: which `origins` may choose it, and their places; -1 is no cell."""
    shape = rules.board.shape
    sides = np.array(shape)[:, None]
    movers, at = np.arange(origins.shape[1]), origins
    while len(movers):
        at = at + np.array(step)[:, None]
        if rules.edge == "wrap":
            at %= sides
        landings = np.asarray(np.ravel_multi_index(tuple(at), shape, mode="clip"))
        lands = ((at >= 0) & (at < sides)).all(axis=0) & is_cell[landings]
        if rules.edge != "legal":
            yield movers, np.where(lands, landings, -1)
            return
        movers, at = movers[lands], at[:, lands]
        yield movers, landings[lands]
        if not rules.piece.slides:
            return
