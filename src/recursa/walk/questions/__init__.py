"""`Walk`: the rules, and the questions that can be put to them. Each checks its input here."""

from dataclasses import dataclass

from recursa.walk.questions.counting import Counting
from recursa.walk.questions.ending import Ending
from recursa.walk.questions.moving import Moving
from recursa.walk.questions.sampling import Sampling
from recursa.walk.questions.settling import Settling


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Walk(Moving, Counting, Ending, Settling, Sampling):
    """A piece that moves at random on a board. It is immutable.

    Args:
        board: `8`, `"8x5"`, `(4, 4, 4)`, `"inf"`, `"quadrant"`, a mask of booleans, or a `Board`.
        piece: A name from `PIECES`, a leaper such as `(1, 3)`, or a `Piece`. By default a knight.
        steps: In place of a piece: `"1,0 -1,0 0,1:2"`, a list of steps, or steps to weights.
        edge: What a move to no cell does: `"fall"`, `"stay"`, `"legal"` or `"wrap"`.
        traps: Cells on which landing is a fall.
        goals: Cells that keep the piece, alive.
        jumps: From cells to the cells to which they carry a piece that lands on them.
    """
