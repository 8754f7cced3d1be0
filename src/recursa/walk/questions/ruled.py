"""What every question starts from: the rules of a walk, and the arguments that they share."""

from collections.abc import Iterable
from dataclasses import dataclass

from recursa.core.integers import as_integer, shorten
from recursa.walk.model.board import Board, BoardLike
from recursa.walk.model.cells import Cell, CellLike, cell_text
from recursa.walk.model.piece import Piece
from recursa.walk.model.rules import Edge, JumpsLike, Rules, read_rules
from recursa.walk.model.steps import StepsLike


@dataclass(frozen=True, init=False, repr=False)
class Ruled:
    _rules: Rules

    def __init__(
        self,
        board: BoardLike = 8,
        piece: Piece | CellLike | None = None,
        *,
        steps: StepsLike | None = None,
        edge: Edge | None = None,
        traps: Iterable[CellLike] = (),
        goals: Iterable[CellLike] = (),
        jumps: JumpsLike = (),
    ) -> None:
        rules = read_rules(board, piece, steps, edge, traps, goals, jumps)
        vars(self)["_rules"] = rules  # The class is frozen.

    @property
    def board(self) -> Board:
        """The cells that exist."""
        return Board(self._rules.board)

    @property
    def piece(self) -> Piece:
        """The steps and their weights."""
        return self._rules.piece

    @property
    def edge(self) -> Edge:
        """What a move to no cell does."""
        return self._rules.edge

    @property
    def traps(self) -> frozenset[Cell]:
        """The cells on which landing is a fall."""
        return self._rules.traps

    @property
    def goals(self) -> frozenset[Cell]:
        """The cells that keep the piece, alive."""
        return self._rules.goals

    @property
    def jumps(self) -> frozenset[tuple[Cell, Cell]]:
        """Pairs of a jump's foot and its end, followed through any further jumps."""
        return self._rules.jumps

    def __str__(self) -> str:
        counts = {"trap": len(self.traps), "goal": len(self.goals), "jump": len(self.jumps)}
        marked = (f", {n:,} {name}{'s' * (n > 1)}" for name, n in counts.items() if n)
        return f"{shorten(str(self.piece))} on {self.board}, edge {self.edge}{''.join(marked)}"

    def __repr__(self) -> str:
        return f"<Walk: {self}>"

    def _repr_html_(self) -> str | None:
        from recursa.walk.results.notebook import board_html

        marks = dict.fromkeys(self.traps, "trap") | dict.fromkeys(self.goals, "goal")
        marks |= {foot: f"\N{RIGHTWARDS ARROW}{cell_text(end)}" for foot, end in self.jumps}
        return board_html(self._rules.board, str(self), marks)


def read_moves(moves: object) -> int:
    return as_integer(moves, "The number of moves", minimum=0)
