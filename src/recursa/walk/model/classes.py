"""Which cells lead to which: the shape of a walk's long run, whatever its weights.

class    Cells that all lead to one another. A cell that cannot return to itself is a class alone.
closed   A class that the piece never leaves, by a fall or otherwise.
period   The greatest number that divides the length of every round trip in a class; 0 if it has
         none. A knight changes colour with each move, so its period is 2.

No cells are merged here. A reflection of an even board swaps its colours, and would hide that 2.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, dijkstra

from recursa.core.run import Run
from recursa.walk.model import chain, matrix
from recursa.walk.model.cells import Cell, volume
from recursa.walk.model.chain import FALLEN
from recursa.walk.model.matrix import Indices, Mask, Matrix
from recursa.walk.model.rules import Rules
from recursa.walk.model.symmetry import Symmetry
from recursa.walk.planning import bounded


@dataclass(frozen=True)
class Classes:
    """The classes of a finite board. Masks and periods have an entry for each class."""

    matrix: Matrix
    """With a state for each cell."""
    weighted: bool
    """Whether its weights are exactly those of the rules."""
    labels: Indices
    """The class of each state."""
    reached: Mask
    """The classes that a start leads to. That of `FALLEN` is not counted."""
    run: Run

    @classmethod
    def of(cls, rules: Rules, start: Cell | None, what: str, run: Run) -> Self:
        identity = [Symmetry(tuple((axis, 1, 0) for axis in range(rules.board.axes)))]
        links, places = chain.estimate(rules, None, 1, identity).links, volume(rules.board.box)
        memory = 90 * links + 60 * bounded(places)
        run.afford(what.capitalize(), seconds=4e-7 * links, memory=memory)
        fits = sum(rules.piece.weights) < 2**53
        built = matrix.build(rules if fits else rules.unweighted(), identity, run)
        count, labels = connected_components(built.weights, connection="strong")
        run.check()
        reached = np.full(count, start is None)
        if start is not None:
            reached[labels[states_after(built.weights, built.states[start])]] = True
        reached[labels[FALLEN]] = False
        return cls(built, fits and built.totals.sum() < 2**53, labels, reached, run)

    def label(self, cell: Cell) -> int:
        return int(self.labels[self.matrix.states[cell]])

    @cached_property
    def closed(self) -> Mask:
        """The closed classes among those reached."""
        closed = self.reached.copy()
        closed[self._crossings[0]] = False
        return closed

    @property
    def fed(self) -> bool:
        """Whether the piece can pass into a closed class from another."""
        sources, targets = self._crossings
        return bool((self.reached[sources] & self.closed[targets]).any())

    @cached_property
    def periods(self) -> Indices:
        """Of the classes reached, and 0 for the others."""
        sources, targets = self._links
        inner = (self.labels[sources] == self.labels[targets]) & self.reached[self.labels[sources]]
        sources, targets = sources[inner], targets[inner]
        graph = csr_array((np.ones(len(sources)), (sources, targets)), self.matrix.weights.shape)
        self.run.check()
        roots = np.unique(self.labels, return_index=True)[1]
        depths = dijkstra(graph, indices=roots, min_only=True)
        self.run.check()
        # Every round trip's length is a sum of these detours, and each is a difference of two.
        detours = depths[sources] + 1 - depths[targets]
        periods = np.zeros(len(roots), np.intp)
        np.gcd.at(periods, self.labels[sources[detours > 0]], detours[detours > 0].astype(np.intp))
        return periods

    def period(self, which: Mask | Sequence[int]) -> int:
        """After how many moves all of these classes have come round at once."""
        return math.lcm(*np.unique(self.periods[which]).tolist())

    @cached_property
    def _links(self) -> tuple[Indices, Indices]:
        links = self.matrix.weights.tocoo()
        return links.row, links.col

    @cached_property
    def _crossings(self) -> tuple[Indices, Indices]:
        """The classes at the two ends of each move that leaves a class."""
        self.run.check()
        sources, targets = (self.labels[end] for end in self._links)
        return sources[sources != targets], targets[sources != targets]


def states_after(links: csr_array, state: int) -> Indices:
    """In order, `state` and all that it leads to, but for `FALLEN`."""
    states = breadth_first_order(links, state, return_predecessors=False)
    return np.sort(states[states != FALLEN])
