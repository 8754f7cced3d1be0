"""What one move does. Every method answers for this definition."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from operator import add, mod
from typing import Literal, cast, get_args

from recursa.core.errors import InputError, LimitError, one_of
from recursa.formats.text import normalize
from recursa.walk.model.board import read_board
from recursa.walk.model.cells import (
    Box,
    Cell,
    CellLike,
    at_most,
    axes_text,
    cell_text,
    is_list,
    overlap,
    wrong_type,
)
from recursa.walk.model.piece import Piece
from recursa.walk.model.places import Places
from recursa.walk.model.steps import MAX_STEPS, StepsLike

Edge = Literal["fall", "stay", "legal", "wrap"]
JumpsLike = Mapping[CellLike, CellLike] | Iterable[tuple[CellLike, CellLike]]

MAX_MARKED = 1_000_000
"""The most traps, the most goals, and the most jumps."""


@dataclass(frozen=True)
class Rules:
    """A board, a piece and an edge rule, with any traps, goals and jumps. See `read_rules`."""

    board: Places
    piece: Piece
    edge: Edge
    traps: frozenset[Cell]
    goals: frozenset[Cell]
    jumps: frozenset[tuple[Cell, Cell]]
    """Pairs of a jump's foot and its end, followed through any further jumps."""

    def unweighted(self) -> "Rules":
        """The same moves, each as likely."""
        return replace(self, piece=replace(self.piece, weights=(1,) * len(self.piece.steps)))

    def outcomes(self, cell: Cell) -> list[tuple[Cell | None, int]]:
        """Where each choice of a move from `cell` ends, None being a fall, and its weight."""
        if cell in self.goals:
            return [(cell, 1)]
        outcomes: list[tuple[Cell | None, int]] = []
        for step, weight in zip(self.piece.steps, self.piece.weights, strict=True):
            if landings := list(self._landings(cell, step)):
                outcomes += [(self._settle(landing), weight) for landing in landings]
            elif self.edge != "legal":
                outcomes.append((cell if self.edge == "stay" else None, weight))
        return outcomes or [(cell, 1)]

    def reach(self, start: Cell | None, moves: int) -> Box:
        """A box that holds every place where a move can end, of up to so many from `start`.

        It is not cut to the board. Without a start, the piece may begin on any cell.
        """
        origins = [start, *self._jump_ends.values()] if start else []
        if not origins or self.piece.slides or self.edge == "wrap":
            origins = [tuple(side[end] for side in self.board.box) for end in (0, -1)]
        return tuple(
            range(min(xs) + moves * min(0, *deltas), max(xs) + moves * max(0, *deltas) + 1)
            for xs, deltas in zip(
                zip(*origins, strict=True), zip(*self.piece.steps, strict=True), strict=True
            )
        )

    def within_reach(self, start: Cell | None, moves: int) -> Box:
        """The part of the board's box that `reach` covers."""
        return overlap(self.reach(start, moves), self.board.box)

    def read_start(self, start: CellLike | None) -> Cell | None:
        """Check a start. None stands for every cell but the traps, each as likely."""
        if start is not None:
            if (cell := self.board.cell(start, "the start")) in self.traps:
                raise InputError(f"The start {cell_text(cell)} is a trap.")
            return cell
        if not self.board.finite:
            raise InputError("An infinite board has no mean over its cells. Give a --start.")
        if len(self.traps) == self.board.size:
            raise InputError("Every cell is a trap, so the piece has nowhere to start.")
        return None

    @cached_property
    def _jump_ends(self) -> dict[Cell, Cell]:
        return dict(self.jumps)

    def _landings(self, cell: Cell, step: Cell) -> Iterator[Cell]:
        cell = tuple(map(add, cell, step))
        if self.edge == "wrap":
            cell = tuple(map(mod, cell, self.board.shape))
        while cell in self.board:
            yield cell
            if not self.piece.slides:
                return
            cell = tuple(map(add, cell, step))

    def _settle(self, landing: Cell) -> Cell | None:
        end = self._jump_ends.get(landing, landing)
        return None if end in self.traps else end


def fits_doubles(rules: Rules) -> bool:
    """Whether the weights of the moves from any one cell add up exactly in a double."""
    lengths = max(rules.board.shape) if rules.piece.slides else 1
    return sum(rules.piece.weights) * lengths < 2**53


def read_rules(
    board: object,
    piece: Piece | CellLike | None,
    steps: StepsLike | None,
    edge: Edge | None,
    traps: object,
    goals: object,
    jumps: object,
) -> Rules:
    """The arguments of `Walk`, checked together."""
    places, piece = _board_and_piece(board, piece, steps)
    rules = Rules(
        places,
        piece,
        _edge(edge, places, piece),
        frozenset(places.cell(cell, "the trap") for cell in _listed(traps, "traps")),
        frozenset(places.cell(cell, "the goal") for cell in _listed(goals, "goals")),
        _jumps(jumps, places),
    )
    feet = {foot for foot, _ in rules.jumps}
    if shared := (rules.traps & rules.goals) | (feet & (rules.traps | rules.goals)):
        raise InputError(
            f"The cell {cell_text(min(shared))} can be only one of a trap, a goal and the "
            "foot of a jump."
        )
    if piece.slides and len(piece.steps) * (max(places.shape) - 1) > MAX_STEPS:
        raise LimitError(
            f"On this board a {piece} has more than {MAX_STEPS:,} steps, counting each length."
        )
    return rules


def _board_and_piece(
    given: object, piece: Piece | CellLike | None, steps: StepsLike | None
) -> tuple[Places, Piece]:
    """Whichever of the two has a number of axes lends it to the other."""
    if steps is not None:
        if piece is not None:
            raise InputError("Give a piece or its steps, not both.")
        piece = Piece.from_steps(steps)
    if not isinstance(piece, Piece):
        board = read_board(given)
        return board, Piece.named("knight" if piece is None else piece, axes=board.axes)
    board = read_board(given, piece.axes)
    if piece.axes != board.axes:
        raise InputError(
            f"The steps have {axes_text(piece.axes)}, and the board has {axes_text(board.axes)}."
        )
    return board, piece


def _edge(edge: Edge | None, board: Places, piece: Piece) -> Edge:
    if edge is None:
        edge = "legal" if piece.slides else "fall"
    typed = normalize(edge).strip().lower() if isinstance(edge, str) else edge
    edge = cast(Edge, one_of("edge rule", typed, get_args(Edge)))
    if piece.slides and edge != "legal":
        raise InputError(f"A {piece} stops at the edge, so its edge rule is legal, not {edge}.")
    if piece.slides and not board.finite:
        raise InputError(f"A {piece} has no end of moves on an infinite board. Give a finite one.")
    if edge == "wrap" and not board.finite:
        raise InputError("An infinite board cannot wrap. Give a finite one.")
    return edge


def _listed(given: object, name: str) -> list[object]:
    if not is_list(given):
        raise wrong_type(f"The {name}", "given as a list", given)
    return at_most(given, MAX_MARKED, name)


def _jumps(given: object, board: Places) -> frozenset[tuple[Cell, Cell]]:
    heads: dict[Cell, Cell] = {}
    for jump in _listed(given.items() if isinstance(given, Mapping) else given, "jumps"):
        if not isinstance(jump, tuple | list) or len(jump) != 2:
            raise wrong_type("A jump", "a pair of cells, from and to", jump)
        foot, head = (board.cell(cell, "the jump's cell") for cell in jump)
        if heads.setdefault(foot, head) != head:
            raise InputError(f"Two different jumps leave {cell_text(foot)}.")
    for foot in heads:
        _follow(foot, heads)
    return frozenset(heads.items())


def _follow(foot: Cell, heads: dict[Cell, Cell]) -> None:
    """Point each jump on the way from `foot` at their common end, so none is followed twice."""
    passed, cell = set(), foot
    while cell in heads:
        if cell in passed:
            raise InputError(f"The jumps from {cell_text(foot)} go round in a circle.")
        passed.add(cell)
        cell = heads[cell]
    heads.update(dict.fromkeys(passed, cell))
