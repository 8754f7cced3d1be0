"""The rules as a Markov chain: numbered states, and whole weights between them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from recursa.core.run import Run
from recursa.walk.model.cells import Cell, volume
from recursa.walk.model.rules import Rules
from recursa.walk.model.symmetry import Symmetry
from recursa.walk.planning import bounded

FALLEN = 0
"""The state of a piece that has fallen. It leads only to itself."""

Row = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Chain:
    cells: Sequence[Cell | None]
    """One of the cells of each state, and None for `FALLEN`."""
    rows: Sequence[Row]
    """For each state, the (state, weight) pairs of a move from it. A chance is a weight over the
    sum of its row. A state that only the last move reaches has an empty row."""
    starts: Sequence[int]
    """For each state, how many of the starts lie in it."""


class Size(NamedTuple):
    """What a chain is expected to hold, known before it is built."""

    states: float
    links: float

    @property
    def seconds(self) -> float:
        return 6e-6 * self.links

    @property
    def memory(self) -> float:
        return 1000 * self.states + 80 * self.links


def estimate(rules: Rules, start: Cell | None, moves: int, group: Sequence[Symmetry]) -> Size:
    """The size of what `explore` would build."""
    box = rules.within_reach(start, moves)
    states, choices = volume(box), _choices(rules)
    if rules.board.finite:
        states = min(states, rules.board.size // len(group) + 1)
    if start is not None:  # Long steps, or few, leave most of the box out.
        states = min(states, _sequences(rules, choices, moves))
    return Size(bounded(states), bounded(states * choices))


def count_reached(rules: Rules, start: Cell, most: int, run: Run) -> int | None:
    """How many cells the piece can ever stand on, or None if that takes over `most` links."""
    cells, seen = [start], {start}
    for cell in cells:  # It grows as it is read.
        run.check()
        for end, _ in rules.outcomes(cell):
            if (most := most - 1) < 0:
                return None
            if end is not None and end not in seen:
                seen.add(end)
                cells.append(end)
    return len(cells)


def _choices(rules: Rules) -> int:
    """About how many moves a cell has."""
    lengths = max(rules.board.shape) // 2 + 1 if rules.piece.slides else 1
    return len(rules.piece.steps) * lengths


def _sequences(rules: Rules, choices: int, moves: int) -> int:
    """A bound on the cells reached, from the number of ways to choose the steps."""
    if rules.piece.slides:
        return int((choices * 2) ** min(moves, 100))
    count = 1
    for taken in range(1, min(choices, moves) + 1):
        # The order of the steps does not matter, which leaves a binomial coefficient.
        count = count * (max(choices, moves) + taken) // taken
        if count > 10**30:
            break
    return count * (1 + len(rules.jumps))


def explore(
    rules: Rules, start: Cell | None, moves: int | None, group: Sequence[Symmetry], run: Run
) -> Chain:
    """The states within so many moves of `start`, nearest first; with None, at any distance."""
    cells: list[Cell | None] = [None]
    states: dict[Cell | None, int] = {None: FALLEN}

    def state_of(cell: Cell | None) -> int:
        if cell is not None and cell not in states:
            states.update((symmetry.of_cell(cell), len(cells)) for symmetry in group)
            cells.append(cell)
        return states[cell]

    starts: Counter[int] = Counter()
    for cell in rules.board if start is None else [start]:
        if cell not in rules.traps:
            starts[state_of(cell)] += 1
            run.check()
    rows: list[Row] = [((FALLEN, 1),)]
    depth, between_checks = 0, 1 + 500 // _choices(rules)
    while depth != moves and (frontier := cells[len(rows) :]):
        for origin in filter(None, frontier):
            row: dict[int, int] = {}
            for end, weight in rules.outcomes(origin):
                state = state_of(end)
                row[state] = row.get(state, 0) + weight
            rows.append(tuple(row.items()))
            if len(rows) % between_checks == 0:
                run.check("Listing the cells", len(rows) / len(cells))
        depth += 1
    rows += [()] * (len(cells) - len(rows))
    return Chain(cells, rows, [starts[state] for state in range(len(cells))])
