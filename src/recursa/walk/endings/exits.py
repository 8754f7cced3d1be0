"""Where and when a walk ends."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from recursa.core.run import Run
from recursa.walk.endings import solvers
from recursa.walk.endings.lifetime import stages
from recursa.walk.endings.solvers import Precision
from recursa.walk.model.cells import Cell
from recursa.walk.model.chain import FALLEN
from recursa.walk.model.rules import Rules
from recursa.walk.results.answer import Answer, Number
from recursa.walk.results.cellmap import CellMap

if TYPE_CHECKING:
    from recursa.walk.endings.linear import Mask, Solver, Vector


@dataclass(frozen=True, repr=False)
class Exits(Answer[Number]):
    """The chance that the walk ever ends, by a fall or on a goal."""

    fallen: Number
    """The chance that it ends by a fall."""
    by_place: CellMap = field(hash=False)
    """For each cell, the chance that it is the last on which the piece stands."""
    by_move: tuple[Number, ...]
    """The chance that it ends on each move, from move 0, which is to start on a goal."""

    @property
    def _grid(self) -> CellMap:
        return self.by_place


def exits(rules: Rules, start: Cell | None, moves: int, precision: Precision, run: Run) -> Exits:
    def ask(solver: "Solver") -> tuple[Number, Number, CellMap, tuple[Number, ...]]:
        ends, ending, stuck = stages(solver, rules)
        masses = solver.vector(solver.starts) / int(solver.starts.sum())
        visits = solver.visits(masses, ending)
        has_cells = solver.sizes > 0
        falls = visits * solver.expected(solver.vector(~has_cells))
        arrivals = (masses + solver.moved(visits)) * solver.vector(ends & has_cells)
        certain = solver.number(1, magnified=0)
        ended = solver.number(solver.total(falls + arrivals), 2) if stuck.any() else certain
        fallen = solver.number(solver.total(falls)) if arrivals.any() else ended
        shares = solver.sizes.copy()  # The cells of a state are alike, since the start is fixed.
        shares[FALLEN] = 1
        by_place = solver.grid((falls + arrivals) / solver.vector(shares))
        return ended, fallen, by_place, tuple(_by_move(solver, masses, ends, moves, run))

    fixing = [] if start is None else [start]
    (ended, fallen, by_place, by_move), method = solvers.solve(
        ask, "exits", rules, start, precision, run, fixing=fixing, moves=moves
    )
    return Exits(ended, method, fallen, by_place, by_move)


def _by_move(
    solver: "Solver", masses: "Vector", ends: "Mask", moves: int, run: Run
) -> Iterator[Number]:
    going = solver.vector(~ends)
    yield solver.number(solver.total(masses[ends]))
    for move in range(moves):
        masses = solver.moved(masses * going)
        yield solver.number(solver.total(masses[ends]))
        run.check("Moving", move / moves)
