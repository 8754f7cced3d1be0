"""The rate at which survival shrinks, and where the last survivors are.

The rate r is the limit of the k-th root of survival after k moves. Each class has one, the
greatest eigenvalue of its own moves, and the greatest among the classes reached prevails.

The quasi-stationary distribution is one that a move leaves as it is, but for the factor r. Where
there are several, the start picks one: the limit, as z comes down to r, of the sum over k of
position(k) / z^k, scaled to add up to 1. If the position given survival has a limit, that is it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from recursa.core.errors import InputError, LimitError
from recursa.core.run import Run
from recursa.walk import planning
from recursa.walk.endings.solvers import Precision
from recursa.walk.long_run.stationary import as_asked, shares
from recursa.walk.model import chain
from recursa.walk.model.cells import Cell
from recursa.walk.model.rules import Rules
from recursa.walk.model.symmetry import Symmetry, symmetries
from recursa.walk.planning import Plan
from recursa.walk.results.answer import Answer, Number
from recursa.walk.results.cellmap import CellMap

if TYPE_CHECKING:
    from recursa.walk.model.classes import Classes

_MOST_ALGEBRAIC_STATES = 400  # Past this, single calls into flint are too long to interrupt.


@dataclass(frozen=True, repr=False)
class Decay(Answer[Number]):
    """The factor by which survival shrinks with each move, in the long run.

    `cells` is the quasi-stationary distribution. It is None if the rate is 0, or if doubles cannot
    tell where the last survivors are, on a board that is too large for algebra.
    """

    period: int
    """Above 1, survival may shrink unevenly, and the rate is its mean over so many moves."""


class Mode(NamedTuple):
    """What a method finds."""

    rate: Number
    cells: CellMap | None
    leaders: Sequence[Cell]
    """A cell of each class that has this rate, or of one among those that are alike."""


def decay(rules: Rules, start: Cell | None, precision: Precision, run: Run) -> Decay:
    from recursa.walk.model.classes import Classes

    classes = Classes.of(rules, start, "the decay rate", run)
    if classes.closed.any():
        found, method = shares(rules, start, classes, precision, run, given_survival=True)
        period = classes.period(classes.closed)
        return Decay(as_asked(Fraction(1), precision), method, period, cells=found.cells)
    if not classes.periods.any():
        return Decay(as_asked(Fraction(0), precision), "inspection", 1)
    plans = _plans(rules, start, classes, precision, run)
    mode, method = planning.solve(plans, False, run, "decay rate")
    if precision.exact and not isinstance(mode.rate, Fraction):
        raise InputError(
            f"The decay rate, about {mode.rate:.10g}, is irrational, so no fraction is exact. "
            "Ask for --digits."
        )
    period = classes.period([classes.label(cell) for cell in mode.leaders])
    return Decay(mode.rate, method, period, cells=mode.cells)


def _plans(
    rules: Rules, start: Cell | None, classes: "Classes", precision: Precision, run: Run
) -> list[Plan[Mode]]:
    group = _group(rules, start, classes)
    states = classes.reached[classes.labels].sum() / len(group)
    links = states * classes.matrix.weights.nnz / len(classes.labels)

    def by_algebra() -> Mode:
        from recursa.walk.long_run import perron_exact

        listed = chain.explore(rules, start, None, group, run)
        return perron_exact.mode(listed, rules, group, precision, run)

    def by_iteration() -> Mode | None:
        from recursa.walk.long_run import perron

        return perron.mode(rules, start, group, run)

    bits = max(
        1, int(classes.matrix.totals.max()).bit_length(), *map(int.bit_length, rules.piece.weights)
    )
    digits = (precision.digits or 0) / 100
    seconds = 1e-7 * bits * states**3 + 2e-6 * states**2 * digits**1.5
    algebra = Plan("algebra", False, seconds, states**3 * bits + 100 * states * digits, by_algebra)
    small = states <= _MOST_ALGEBRAIC_STATES
    lopsided = sum(rules.piece.weights) >= 2**500  # Too much so for doubles.
    if precision.exact or precision.digits or lopsided:
        if not small:
            way = "Give weights under 2^500." if lopsided else "Ask for --float, without --digits."
            raise LimitError(
                f"This decay rate needs exact algebra, which takes up to {_MOST_ALGEBRAIC_STATES} "
                f"states, and the walk has about {states:,.0f}. {way}"
            )
        return [algebra]
    if small and algebra.is_quick(run):
        return [algebra]
    # The factors of a board's matrix fill in as far as the widest cut that parts it.
    cut = states if rules.piece.slides else min(states, 8 * states ** (1 - 1 / rules.board.axes))
    seconds, memory = 5e-6 * links + 1e-9 * cut**3, 300 * links + 60 * cut**2
    memory += 30 * classes.matrix.weights.nnz  # The unfolded board is held meanwhile.
    return [Plan("iteration", False, seconds, memory, by_iteration), *[algebra] * bool(small)]


def _group(rules: Rules, start: Cell | None, classes: "Classes") -> list[Symmetry]:
    """The symmetries of the answer. Within one class the start is forgotten, and need not stay."""
    if start is None:
        return symmetries(rules)
    if classes.reached.sum() > 1:
        return symmetries(rules, [start])
    return [
        each for each in symmetries(rules) if classes.reached[classes.label(each.of_cell(start))]
    ]
