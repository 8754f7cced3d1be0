"""Where a randomly moving piece is after so many moves, and how long it lasts.

The words that this engine uses:

cell     A tuple of integers, one for each axis: (row, column) from 0 at the top left.
board    The cells that exist. It may have holes, and may be infinite.
step     What a move adds to a cell. A piece is a set of steps, with their weights.
move     One turn, in which the piece draws a step with a chance in proportion to its weight.
fall     To be gone for good: by a step to no cell, if the edge rule says so, or into a trap.
rules    A board, a piece, an edge rule, and any traps, goals and jumps.
chain    The rules as numbered states and the weights of the moves between them.
state    Cells that a symmetry of the rules makes alike, merged into one.
mass     The chance to be in a cell or a state.
box      One `range` of coordinates for each axis.

A question turns the rules into plans, one for each method that could answer it, and runs the
cheapest. `moves.survival` is the pattern. Numba and SciPy load only when a plan needs them.
"""

from recursa.walk.counts.paths import Count, Counts
from recursa.walk.counts.recurrence import Recurrence
from recursa.walk.endings.exits import Exits
from recursa.walk.endings.hitting import Hitting
from recursa.walk.endings.lifetime import Lifetime
from recursa.walk.long_run.decay import Decay
from recursa.walk.long_run.stationary import Stationary
from recursa.walk.model.board import Board
from recursa.walk.model.piece import PIECES, Piece
from recursa.walk.moves.survival import Survival
from recursa.walk.questions import Walk
from recursa.walk.results.answer import Answer
from recursa.walk.results.approximation import Approximation
from recursa.walk.results.cellmap import CellMap
from recursa.walk.simulation import Simulation

__all__ = [
    "PIECES",
    "Answer",
    "Approximation",
    "Board",
    "CellMap",
    "Count",
    "Counts",
    "Decay",
    "Exits",
    "Hitting",
    "Lifetime",
    "Piece",
    "Recurrence",
    "Simulation",
    "Stationary",
    "Survival",
    "Walk",
]
