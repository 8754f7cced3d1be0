"""The turns and reflections that leave the rules as they are.

Cells that one of them exchanges have the same future, so a chain needs one state for them all:
10 in place of the 64 cells of a chessboard. Nothing is assumed. Each way to permute and reverse
the axes is tried on the box, the weighted steps, the holes, the traps, the goals and the jumps.
"""

from collections.abc import Collection, Iterator
from itertools import permutations, product
from typing import NamedTuple

from recursa.walk.model.cells import Box, Cell
from recursa.walk.model.places import FAR, Places
from recursa.walk.model.rules import Rules

_MAX_AXES = 4  # There are 384 candidates here, and 3,840 on five axes: more work than they save.


class Symmetry(NamedTuple):
    """For each axis of an image, the axis it is read from, a sign, and a shift."""

    axes: tuple[tuple[int, int, int], ...]

    def of_cell(self, cell: Cell) -> Cell:
        return tuple([sign * cell[axis] + shift for axis, sign, shift in self.axes])

    def of_step(self, step: Cell) -> Cell:
        return tuple([sign * step[axis] for axis, sign, _ in self.axes])


def symmetries(rules: Rules, fixing: Collection[Cell] = ()) -> list[Symmetry]:
    """The group of the rules, less whatever would move one of the cells in `fixing`."""
    board = rules.board
    identity, *others = _of_box(board.box)
    weights = dict(zip(rules.piece.steps, rules.piece.weights, strict=True))

    def keeps_rules(symmetry: Symmetry) -> bool:
        image = symmetry.of_cell
        return (
            all(weights.get(symmetry.of_step(step)) == weights[step] for step in weights)
            and all(image(cell) == cell for cell in fixing)
            and all(image(cell) in rules.traps for cell in rules.traps)
            and all(image(cell) in rules.goals for cell in rules.goals)
            and all((image(foot), image(end)) in rules.jumps for foot, end in rules.jumps)
            and _keeps_holes(symmetry, board)
        )

    return [identity, *filter(keeps_rules, others)]


def _keeps_holes(symmetry: Symmetry, board: Places) -> bool:
    """Compares whole lines along the longest axis, each a slice of the mask, with their images."""
    if (mask := board.mask) is None:
        return True
    length = max(board.shape)
    axis = board.shape.index(length)

    def line(*ends: Cell) -> bytes:
        first, last = map(board.index, ends)
        marks = mask[min(first, last) : max(first, last) + 1 : abs(last - first) // (length - 1)]
        return marks if first < last else marks[::-1]

    before, after = board.box[:axis], board.box[axis + 1 :]
    lines = zip(product(*before, [0], *after), product(*before, [length - 1], *after), strict=True)
    return all(line(*ends) == line(*map(symmetry.of_cell, ends)) for ends in lines)


def _of_box(box: Box) -> Iterator[Symmetry]:
    """The symmetries of a box, the identity first."""
    axes = range(len(box))
    if len(box) > _MAX_AXES:
        yield Symmetry(tuple((axis, 1, 0) for axis in axes))
        return
    for order in permutations(axes):
        if all(box[axis] == side for axis, side in zip(order, box, strict=True)):
            yield from map(Symmetry, product(*(_directions(axis, box[axis]) for axis in order)))


def _directions(axis: int, side: range) -> list[tuple[int, int, int]]:
    forwards, backwards = (axis, 1, 0), (axis, -1, side[0] + side[-1])
    has_one_end = side == range(FAR)
    return [forwards] if has_one_end else [forwards, backwards]
