"""The `Solver` for large boards: doubles on a sparse matrix, with a proven error."""

import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import breadth_first_order

from recursa.core.run import Run
from recursa.walk.endings import residual
from recursa.walk.endings.linear import Mask, Solver, Uncertain, Vector
from recursa.walk.endings.multigrid import TwoGrids
from recursa.walk.endings.sparse_lu import SparseLU
from recursa.walk.model import matrix
from recursa.walk.model.cells import Cell
from recursa.walk.model.chain import FALLEN
from recursa.walk.model.matrix import Floats, Indices
from recursa.walk.model.rules import Rules
from recursa.walk.model.symmetry import Symmetry
from recursa.walk.results.approximation import Approximation, approximate
from recursa.walk.results.arraymap import ArrayMap
from recursa.walk.results.cellmap import CellMap
from recursa.walk.results.rounding import compounded

_SMALLEST, _LARGEST = 1e-250, 1e140  # Room for a product with a weight, and for a square.
_WORST_ERROR = 1e-7
_MOST_BLOCKS = 40_000


class Doubles(Solver):
    """With `multigrid`, which needs weights that are the same in both directions, or else LU."""

    def __init__(
        self, rules: Rules, start: Cell | None, group: Sequence[Symmetry], run: Run, multigrid: bool
    ) -> None:
        self._rules, self._run, self._multigrid = rules, run, multigrid
        self._matrix = matrix.build(rules, group, run)
        self.sizes = self._matrix.sizes
        self.starts = self.sizes if start is None else self.holding([start]).astype(np.intp)
        self._last: _Block | None = None
        self._factors = SparseLU(run)

    def holding(self, cells: Iterable[Cell]) -> Mask:
        held = np.zeros(len(self.sizes), bool)
        held[[self._matrix.states[cell] for cell in cells]] = True
        return held

    def neighbours(self, states: Mask, *, forwards: bool) -> Mask:
        weights = self._matrix.weights
        return np.asarray((weights.T if forwards else weights) @ states.astype(float) > 0)

    def closure(self, states: Mask, among: Mask, *, forwards: bool) -> Mask:
        if not states.any() or not (among & ~states).any():
            return states.copy()
        self._run.check()
        links = self._matrix.weights if forwards else self._reversed
        # One search from an extra state that leads to them all. Links out of `among` go back to it.
        root = len(states)
        targets = np.where(among[links.indices], links.indices, root)
        targets = np.concatenate((targets, np.flatnonzero(states)), dtype=np.int32)
        ends = np.append(links.indptr, len(targets)).astype(np.int32)
        graph = csr_array((np.ones(len(targets)), targets, ends), (root + 1, root + 1))
        self._run.check()
        found = np.zeros(root + 1, bool)
        found[breadth_first_order(graph, root, return_predecessors=False)] = True
        return found[:root]

    def vector(self, counts: NDArray[Any]) -> Vector:
        return counts.astype(float)

    def total(self, values: Vector) -> float:
        return math.fsum(values[values != 0].tolist())

    def expected(self, values: Vector) -> Vector:
        return self._checked(self._matrix.weights @ values / self._matrix.totals, self._rounding)

    def moved(self, masses: Vector) -> Vector:
        masses = masses / self._matrix.totals
        moved = self._reversed @ masses
        moved[FALLEN] = self.total(self._falls * masses)  # Too many terms for a plain sum.
        return self._checked(moved, self._rounding)

    def collected(self, rewards: Vector, among: Mask) -> Vector:
        among = self.closure(among & (rewards > 0), among, forwards=False)
        return self._solved(rewards * self._matrix.totals, among, transposed=False)

    def visits(self, masses: Vector, among: Mask) -> Vector:
        among = self.closure(among & (masses > 0), among, forwards=True)
        return self._solved(masses, among, transposed=True) * self._matrix.totals

    def number(self, value: Any, magnified: Any = 1) -> Approximation:
        return approximate(Decimal(float(value)), self._error(magnified) if value else 0.0)

    def grid(self, values: Vector, infinite: Mask | None = None) -> CellMap:
        if infinite is not None:
            values = np.where(infinite, np.inf, values)
        board, spread = self._rules.board, self._matrix.spread(values)
        return ArrayMap(board, board.box, spread, 0, self._error(), bound=True)

    def _error(self, magnified: float = 1) -> float:
        error = (float(self.error) + compounded(4)) * magnified * 1.01
        if not error < _WORST_ERROR:
            raise Uncertain
        return error

    def _checked(self, values: Floats, error: float) -> Floats:
        self._run.check()
        in_range = (values == 0) | ((values > _SMALLEST) & (values < _LARGEST))
        if not (error < _WORST_ERROR and in_range.all()):
            raise Uncertain
        self.error += Fraction(error + compounded(4) + 2 * self._matrix.error)
        return values

    def _solved(self, right: Floats, among: Mask, transposed: bool) -> Floats:
        values = np.zeros(len(right))
        if not among.any():
            return values
        if self._last is None or not np.array_equal(self._last.among, among):
            self._last = _Block(self._matrix, among, self._rounding)
            self._run.check()
            self._rough = self._rough_solver(self._last)
        block, rough = self._last, self._rough
        product = block.transposed_product if transposed else block.product
        system = residual.System(product, lambda right: rough(right, transposed), block.diagonal)
        values[among], error = residual.solve(system, right[among])
        return self._checked(values, error)

    def _rough_solver(self, block: "_Block") -> Callable[[Floats, bool], Floats]:
        system = diags_array(block.diagonal).tocsr() - block.links
        if not self._multigrid:
            if not self._factors.factor(system):  # To a double, the piece cannot escape.
                raise Uncertain
            return self._factors.solve
        try:
            # Folding keeps the matrix symmetric once each row is counted for all of its cells.
            sizes = self.sizes[block.among].astype(float)
            system = diags_array(sizes).tocsr() @ system
            grids = TwoGrids(system, self._blocks()[block.among[1:]], self._run)
        except RuntimeError as error:
            if "singular" in str(error):
                raise Uncertain from None
            raise
        return lambda right, transposed: (
            sizes * grids.solve(right) if transposed else grids.solve(sizes * right)
        )

    def _blocks(self) -> Indices:
        """For each state but `FALLEN`, the number of the cube of cells that it lies in."""
        shape = self._rules.board.shape
        stride = int(np.abs(self._rules.piece.steps).max())
        side = max(3, 2 * stride, math.ceil((len(self.sizes) / _MOST_BLOCKS) ** (1 / len(shape))))
        corners = tuple(x // side for x in np.unravel_index(self._matrix.places, shape))
        return np.asarray(np.ravel_multi_index(corners, shape))

    @cached_property
    def _reversed(self) -> csr_array:
        return self._matrix.weights.T.tocsr()

    @cached_property
    def _falls(self) -> Floats:
        return np.asarray(self._matrix.weights @ (self.sizes == 0).astype(float))

    @cached_property
    def _rounding(self) -> float:
        """The relative error of the sum of a row or a column, but for that of `FALLEN`."""
        terms = np.diff(self._matrix.weights.indptr).max(), np.diff(self._reversed.indptr)[1:].max()
        return compounded(int(max(terms)) + 3) + self._matrix.error


class _Block:
    """The weights among a set of states, and their products with bounds on the rounding."""

    def __init__(self, whole: matrix.Matrix, among: Mask, rounding: float) -> None:
        self.among, self._rounding = among, 2 * rounding
        rows = whole.weights[np.flatnonzero(among)]
        inner = rows[:, np.flatnonzero(among)]
        self.links = inner - diags_array(inner.diagonal()).tocsr()
        self._escape = rows @ (~among).astype(float)
        self.diagonal = self._escape + self.links.sum(axis=1)
        self._sources = np.repeat(np.arange(among.sum()), np.diff(self.links.indptr))

    def product(self, values: Floats) -> tuple[Floats, Floats]:
        # Neighbours have nearly equal values, so their differences round far less than they would.
        flows = self.links.data * (values[self._sources] - values[self.links.indices])
        escapes = self._escape * values
        sums, sizes = (np.bincount(self._sources, x, len(values)) for x in (flows, np.abs(flows)))
        return escapes + sums, self._rounding * (np.abs(escapes) + sizes)

    def transposed_product(self, values: Floats) -> tuple[Floats, Floats]:
        sizes = self.diagonal * np.abs(values) + self.links.T @ np.abs(values)
        return self.diagonal * values - self.links.T @ values, self._rounding * sizes
