"""The chance that the piece has not fallen after so many moves."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from recursa.core.run import Run
from recursa.walk import planning
from recursa.walk.model.cells import Cell, inside
from recursa.walk.model.chain import FALLEN
from recursa.walk.model.rules import Rules
from recursa.walk.moves import charts, lanczos, stepping
from recursa.walk.moves.charts import Chart
from recursa.walk.moves.course import OR_MODULO, Course, certain
from recursa.walk.moves.masses import Masses
from recursa.walk.planning import Plan
from recursa.walk.results.answer import Answer, Number, nearest_percent
from recursa.walk.results.approximation import approximate, complement
from recursa.walk.results.cellmap import CellMap
from recursa.walk.results.filledmap import FilledMap

if TYPE_CHECKING:
    from recursa.walk.moves.stencil import Spread

_NEARLY_ALL = 0.99  # Above this, taking a chance from 1 would cost over two digits.


@dataclass(frozen=True, repr=False)
class Survival(Answer[Number]):
    """The chance to be on the board still."""

    fallen: Number
    """The complement of `value`, with digits of its own where it is tiny."""
    percent: int | None
    """The nearest whole percent of the true value, a half going to the even side. None if an
    approximation is too near a half to tell, and the exact value is not quick to find."""


class _Fate(NamedTuple):
    standing: Number
    fallen: Number
    cells: CellMap | None = None


def survival(
    rules: Rules, start: Cell | None, moves: int, exact: bool | None, digits: int | None, run: Run
) -> Survival:
    question = _Question(rules, start, moves, run, digits=digits)
    if (chance := question.certainty(exact)) is not None:
        value, cells = certain(chance, exact), None
        if start is None:
            cells = FilledMap(rules.board, rules.board.box, {}, value, rules.traps)
        return Survival(value, "inspection", certain(1 - chance, exact), 100 * chance, cells=cells)
    fate, method = planning.solve(question.best_plans(exact), exact, run, "survival", OR_MODULO)
    percent = nearest_percent(fate.standing)
    if percent is None and any(plan.exact and plan.is_quick(run) for plan in question.plans):
        percent = nearest_percent(planning.solve(question.plans, True, run, "survival")[0].standing)
    return Survival(fate.standing, method, fate.fallen, percent, cells=fate.cells)


class _Question(Course):
    @cached_property
    def plans(self) -> list[Plan[_Fate]]:
        """The methods for the one number: without a start, the mean."""
        leaping = self.power_plans(lambda: [FALLEN])
        spectral = (
            []
            if self.digits
            else lanczos.plans(self.rules, self.start, self.moves, self.group, self.run)
        )
        return [
            *self.chain_plans(self._read_masses),
            *self.stencil_plans(_read_spread),
            *(plan.then(_read_totals) for plan in charts.matrix_plans(self)),
            *(plan.then(lambda fallen: _Fate(fallen.outside, fallen.inside)) for plan in leaping),
            *(plan.then(_standing) for plan in spectral),
        ]

    def best_plans(self, exact: bool | None) -> list[Plan[_Fate]]:
        """Without a start, those for every cell, unless the limits allow only their mean."""
        if self.start is None:
            plans = [plan.then(self._read_chart) for plan in charts.backwards(self)]
            if any(plan.exact == bool(exact) and plan.fits(self.run) for plan in plans):
                return plans
        return self.plans

    def certainty(self, exact: bool | None) -> int | None:
        """1 if the piece plainly cannot fall, 0 if it plainly must, and otherwise None."""
        if not _may_fall(self.rules, self.start, self.moves):
            return 1
        # A chain of n states that can fall at all can do so in n moves, and one that can last
        # n moves has a cycle. So n moves settle a question that is too long to step through.
        seconds = self.size.seconds + stepping.decimal_seconds(self.size, self.size.states)
        otherwise = min(plan.seconds for plan in self.plans if plan.exact or not exact)
        if seconds > min(otherwise / 4, planning.QUICK_SECONDS):
            return None
        trial = min(len(self.chain.rows), self.moves)
        masses, _ = stepping.decimal_masses(self.chain, trial, self.run)
        if not masses[FALLEN]:
            return 1
        return None if any(masses[FALLEN + 1 :]) else 0

    def _read_masses(self, masses: Masses) -> _Fate:
        fallen = masses.sum({FALLEN: 1})
        if isinstance(fallen, Fraction) or float(fallen) < 0.5:
            return _fallen(fallen)
        return _standing(masses.sum(dict.fromkeys(range(FALLEN + 1, len(self.chain.rows)), 1)))

    def _read_chart(self, chart: Chart) -> _Fate:
        mean = chart.overall
        if isinstance(mean, Fraction) or (float(mean) <= _NEARLY_ALL and not self.digits):
            fate = _standing(mean)
        else:
            fate, _ = planning.solve(self.plans, False, self.run, "survival")
        return fate._replace(cells=chart.cells)


def _read_spread(found: "Spread", leak: float) -> _Fate:
    """Keep the smaller chance. Its complement is the better other one."""
    if found.standing <= found.fallen:
        return _standing(approximate(found.standing, found.rounding + leak))
    return _fallen(approximate(found.fallen, found.fallen_rounding + leak))


def _read_totals(chart: Chart) -> _Fate:
    assert chart.fallen is not None
    return _fallen(chart.fallen) if float(chart.fallen) < 0.5 else _standing(chart.overall)


def _standing(chance: Number) -> _Fate:
    return _Fate(chance, _complement(chance))


def _fallen(chance: Number) -> _Fate:
    return _Fate(_complement(chance), chance)


def _complement(chance: Number) -> Number:
    return 1 - chance if isinstance(chance, Fraction) else complement(chance)


def _may_fall(rules: Rules, start: Cell | None, moves: int) -> bool:
    """Whether a trap, or an edge or a hole that is fatal, could be within reach."""
    if moves == 0 or start in rules.goals:
        return False
    # The ends of an endless axis are only nominal, so they must stay out of reach.
    reach = rules.reach(start, min(moves, 10**60))
    if any(inside(trap, reach) for trap in rules.traps):
        return True
    if rules.board.mask and rules.edge in ("fall", "wrap"):
        return True
    return rules.edge == "fall" and reach != rules.within_reach(start, min(moves, 10**60))
