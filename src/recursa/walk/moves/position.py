"""The chance to stand on a cell after so many moves."""

from typing import TYPE_CHECKING

from recursa.core.run import Run
from recursa.walk import planning
from recursa.walk.model.cells import Cell, inside
from recursa.walk.model.rules import Rules
from recursa.walk.moves import charts
from recursa.walk.moves.course import OR_MODULO, Course, certain
from recursa.walk.moves.masses import Masses
from recursa.walk.planning import Plan
from recursa.walk.results.answer import Answer, Number
from recursa.walk.results.approximation import Approximation, approximate

if TYPE_CHECKING:
    from recursa.walk.moves.stencil import Spread


def position(
    rules: Rules,
    start: Cell | None,
    to: Cell | None,
    moves: int,
    exact: bool | None,
    digits: int | None,
    run: Run,
) -> Answer[Number]:
    course = Course(rules, start, moves, run, apart=to or start, digits=digits)
    if start is None or to is None:
        plans = charts.forwards(course) if to is None else charts.backwards(course)
        chart, method = planning.solve(plans, exact, run, "position", OR_MODULO)
        return Answer(chart.overall, method, cells=chart.cells)
    if not _may_arrive(rules, start, to, moves):
        return Answer(certain(0, exact), "inspection")
    return Answer(*planning.solve(_plans(course, to), exact, run, "position", OR_MODULO))


def _plans(course: Course, to: Cell) -> list[Plan[Number]]:
    def states() -> list[int]:
        return [state for state, cell in enumerate(course.chain.cells) if cell == to]

    def read_masses(masses: Masses) -> Number:
        return masses.sum(dict.fromkeys(states(), 1))

    def read_spread(found: "Spread", leak: float) -> Number:
        return approximate(found.standing, found.rounding + leak)

    def read_chart(chart: charts.Chart) -> Number:
        chance = chart.cells[to]
        assert isinstance(chance, Approximation)
        return chance

    return [
        *course.chain_plans(read_masses),
        *(plan.then(lambda chances: chances.inside) for plan in course.power_plans(states)),
        *course.stencil_plans(read_spread, to),
        # A window cannot tell a chance of 0 from one that is too small for it. Layers can.
        *(plan.then(read_chart) for plan in charts.layer_plans(course, course.start)),
        *(plan.then(read_chart) for plan in charts.matrix_plans(course)),
    ]


def _may_arrive(rules: Rules, start: Cell, to: Cell, moves: int) -> bool:
    """False if the cell is a trap, is out of reach, or has the wrong colour."""
    if to in rules.traps or not inside(to, rules.reach(start, moves)):
        return False
    alternates = all(sum(step) % 2 for step in rules.piece.steps)
    if alternates and rules.edge == "fall" and not rules.goals and not rules.jumps:
        return (sum(start) + sum(to) + moves) % 2 == 0
    return True
