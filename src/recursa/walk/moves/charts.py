"""A chance for every cell at once.

Forwards, from one start or from all alike, it is the chance to end on each cell. Backwards, it is
the chance from each cell to end on a given one, or on any. Either takes one pass over the moves.
"""

import math
from dataclasses import replace
from typing import NamedTuple

from recursa.walk.model import chain
from recursa.walk.model.cells import Box, Cell, volume
from recursa.walk.model.chain import FALLEN
from recursa.walk.model.rules import Rules, fits_doubles
from recursa.walk.moves.course import SPARSE, STENCIL, Course
from recursa.walk.moves.masses import Masses
from recursa.walk.planning import SCIPY_SECONDS, Plan, bounded
from recursa.walk.results.answer import Number
from recursa.walk.results.approximation import approximate
from recursa.walk.results.cellmap import MOST_SHOWN, CellMap
from recursa.walk.results.filledmap import FilledMap
from recursa.walk.results.rounding import wide_decimals


class Chart(NamedTuple):
    cells: CellMap
    overall: Number
    """Forwards their total, and backwards their mean."""
    fallen: Number | None = None
    """The complement of the total, from a method that finds its own digits on the way."""


def forwards(course: Course) -> list[Plan[Chart]]:
    """Plans for the chance to end on each cell. The course must keep its start apart."""
    rules = course.rules
    box = _shown(course)

    def read(masses: Masses) -> Chart:
        cells = FilledMap(rules.board, box, _listed(course, masses, shared=True), masses.sum({}))
        standing = range(FALLEN + 1, len(course.chain.rows))
        return Chart(cells, masses.sum(dict.fromkeys(standing, 1)))

    return [
        *course.chain_plans(read, sums=course.size.states),
        *course.leaping_plans(read, sums=course.size.states),
        *layer_plans(course, course.start),
        *matrix_plans(course),
    ]


def backwards(course: Course) -> list[Plan[Chart]]:
    """Plans for the chance from each cell to end on the one kept apart, or else on any."""
    rules, to = course.rules, course.apart

    def ends() -> list[int]:
        return [int(cell == to if to else cell is not None) for cell in course.chain.cells]

    def read(masses: Masses) -> Chart:
        listed = _listed(course, masses, shared=False)
        cells = FilledMap(rules.board, rules.board.box, listed, masses.sum({}), rules.traps)
        starts = course.chain.starts
        return Chart(cells, masses.sum(dict(enumerate(starts)), among=sum(starts)))

    return [
        *course.chain_plans(read, ends, sums=course.size.states),
        *course.leaping_plans(read, ends, sums=course.size.states),
        *layer_plans(course, to, backwards=True),
        *matrix_plans(course, backwards=True),
    ]


def _listed(course: Course, masses: Masses, shared: bool) -> dict[Cell, Number]:
    """The number of each cell of the chain: its state's, or if `shared` an even part of that."""
    listed: dict[Cell, Number] = {}
    for state, cell in enumerate(course.chain.cells):
        course.run.check()
        if cell is not None:
            alike = {symmetry.of_cell(cell) for symmetry in course.group}
            listed |= dict.fromkeys(alike, masses.sum({state: 1}, len(alike) if shared else 1))
    return listed


def layer_plans(course: Course, source: Cell | None, backwards: bool = False) -> list[Plan[Chart]]:
    """The stencil, if it suits, with the mass at first on `source` or on every cell."""
    if not course.suits_stencil:
        return []
    rules = _turned_round(course.rules) if backwards else course.rules
    box = _shown(course)
    mirrors = [] if source else _mirrors(course)

    def solve() -> Chart:
        import numpy as np

        from recursa.walk.moves import grid, layers
        from recursa.walk.results.arraymap import ArrayMap

        held, error = layers.masses(rules, source, course.moves, mirrors, course.run)
        starts = 1 if course.start else rules.board.size - len(rules.traps)
        with wide_decimals():
            overall = approximate(held.total() / starts, error)
        mantissas, exponents = (grid.reframed(part, reach, box) for part in held)
        present = grid.safe_places(rules, box) if backwards else grid.cells_in(rules.board, box)
        chances = np.where(present, mantissas / (1 if backwards else starts), np.nan)
        cells = ArrayMap(rules.board, box, chances, exponents * (mantissas > 0), error, bound=True)
        return Chart(cells, overall)

    reach = rules.within_reach(source, min(course.moves, 10**60))
    seconds, memory = course.stencil_cost(reach)
    # From one cell, the mass thins out by up to so many bits before it has crossed the board.
    crossing = min(course.moves, max(side.stop - side.start for side in reach)) if source else 0
    layers = 1 + bounded(crossing) * math.log2(sum(rules.piece.weights)) / 2000
    places = bounded(volume(box))
    seconds = seconds * layers / 2 ** len(mirrors) + 1e-7 * places
    return [Plan("layers", False, seconds, 2 * memory + 48 * places, solve, STENCIL)]


def matrix_plans(course: Course, backwards: bool = False) -> list[Plan[Chart]]:
    """`sparse` on the whole board, for the rules that the stencil cannot take."""
    rules = course.rules
    if course.suits_stencil or course.digits or not rules.board.finite or not fits_doubles(rules):
        return []

    def solve() -> Chart:
        from recursa.walk.moves import whole

        return whole.chart(course, _shown(course), backwards)

    links, places = (
        chain.estimate(rules, None, 1, course.group).links,
        bounded(volume(rules.board.box)),
    )
    seconds = SCIPY_SECONDS + 1e-7 * places + links * (2e-7 + 8e-9 * bounded(course.moves))
    return [Plan("sparse", False, seconds, 60 * places + 100 * links, solve, SPARSE)]


def _shown(course: Course) -> Box:
    """The whole board if it is small enough to draw, and otherwise the part within reach."""
    rules = course.rules
    if volume(rules.board.box) <= MOST_SHOWN:
        return rules.board.box
    return rules.within_reach(course.start, min(course.moves, 10**60))


def _mirrors(course: Course) -> list[int]:
    """The axes whose reversal alone is a symmetry."""
    identity = course.group[0].axes
    changes = (
        [axis for axis, kept in enumerate(identity) if symmetry.axes[axis] != kept]
        for symmetry in course.group
    )
    return [changed[0] for changed in changes if len(changed) == 1]


def _turned_round(rules: Rules) -> Rules:
    """The rules that take each step in reverse, for a piece that only steps and falls."""
    steps = tuple(tuple(-delta for delta in step) for step in rules.piece.steps)
    return replace(rules, piece=replace(rules.piece, steps=steps))
