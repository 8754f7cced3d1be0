"""The stencil for the mass of every cell, each to full relative accuracy however small.

After 1,000 moves of a knight the farthest cells hold 1e-900 of the mass, which no double can show
beside the largest. But a move is linear. So before each stage the cells are sorted into layers of
like magnitude, each layer is scaled and moved on its own, and the results are added, with an
exponent for every cell. Nothing underflows and nothing is dropped, so a 0 is a true 0. Most
questions need one layer or two.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from recursa.core.run import Run
from recursa.walk.model.cells import Box, Cell
from recursa.walk.model.rules import Rules
from recursa.walk.moves.grid import Floats, Grid
from recursa.walk.moves.stencil import TOP, Stencil
from recursa.walk.results.rounding import compounded
from recursa.walk.results.wide import Wide


def masses(
    rules: Rules, start: Cell | None, moves: int, mirrors: Sequence[int], run: Run
) -> tuple[Wide, float]:
    """The masses on the box within reach, and a bound on the relative error of any sum of them.

    At first the start holds 1, or without a start every cell but the traps does. `mirrors` are
    axes whose reversal is a symmetry, and go with no start.
    """
    stencil = Stencil(rules.piece, start, moves, run)
    grid = Grid(rules, _folded(rules.within_reach(start, 0), mirrors), stencil.colours, mirrors)
    held, done, additions = Wide.of(grid.cells()), 0, 0
    while done < moves:
        count = stencil.stage(done, growing=bool(start) and grid.window != rules.board.box)
        box = grid.window
        if start and (reach := rules.within_reach(start, done + count)) != box:
            grid = Grid(rules, reach, stencil.colours)
        moved = None
        for layer, exponent in _layers(held):
            flat = grid.pack(layer, box, grid.colour(start, done))
            flat, _ = stencil.advance(grid, flat, done, count)
            part = Wide.of(grid.unpack(flat, grid.colour(start, done + count)), exponent)
            moved = part if moved is None else moved.plus(part)
            additions += 1
        if moved is None:  # Everything has fallen.
            held = Wide.of(np.zeros(tuple(map(len, rules.within_reach(start, moves)))))
            return held, 0.0
        held, done = moved, done + count
    for axis in mirrors:
        held = _unfolded(held, axis, rules.board.shape[axis])
    return held, compounded(moves * stencil.roundings + 2 * additions + 128)


def _layers(held: Wide) -> Iterator[tuple[Floats, int]]:
    """Arrays of masses from 1 up to 2^TOP, or 0, each with the exponent of its unit."""
    mantissas, exponents = held
    while (left := mantissas > 0).any():
        unit = int(exponents[left].max()) - TOP
        within = exponents > unit
        yield Wide(mantissas * within, exponents).in_units(unit), unit
        mantissas = mantissas * ~within


def _folded(box: Box, mirrors: Sequence[int]) -> Box:
    return tuple(
        side[: (len(side) + 1) // 2] if axis in mirrors else side for axis, side in enumerate(box)
    )


def _unfolded(half: Wide, axis: int, length: int) -> Wide:
    places = np.arange(length)
    images = np.minimum(places, places[::-1])
    return Wide(half.mantissas.take(images, axis), half.exponents.take(images, axis))
