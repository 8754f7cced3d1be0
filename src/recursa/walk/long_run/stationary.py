"""The share of its time that the piece spends on each cell, in the long run.

This is the limit of the mean of the first k positions. It exists for every chain, though the
position itself may go round a cycle for ever. All of it lies on the closed classes: each has one
distribution of its own, which counts by the chance of ending up there.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal, Inexact
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from recursa.core.run import Run
from recursa.walk.endings import solvers
from recursa.walk.endings.solvers import Precision
from recursa.walk.model.cells import Cell
from recursa.walk.model.chain import FALLEN
from recursa.walk.model.rules import Rules
from recursa.walk.model.symmetry import Symmetry, symmetries
from recursa.walk.results.answer import Answer, Number
from recursa.walk.results.approximation import approximate, certified
from recursa.walk.results.cellmap import CellMap
from recursa.walk.results.rounding import MAX_DIGITS, WIDE_DIGITS, wide_decimals

if TYPE_CHECKING:
    from recursa.walk.endings.linear import Solver
    from recursa.walk.model.classes import Classes


@dataclass(frozen=True, repr=False)
class Stationary(Answer[Number]):
    """The long-run distribution, in `cells`. `value` is its total: the chance never to fall."""

    cells: CellMap = field(kw_only=True, hash=False)
    fallen: Number
    """The chance to fall sooner or later."""
    period: int
    """After how many moves the position repeats, in the limit. Above 1 it may never settle, and
    `cells` is its mean over time."""
    classes: int
    """How many separate sets of cells the piece can end up roaming for good."""

    def __str__(self) -> str:
        return str(self.cells)

    def __repr__(self) -> str:
        how = "exact" if self.exact else "approximate"
        return f"<Stationary with period {self.period}, {how}, {self.method}>"


class Shares(NamedTuple):
    cells: CellMap
    lasting: Number
    fallen: Number


def stationary(rules: Rules, start: Cell | None, precision: Precision, run: Run) -> Stationary:
    from recursa.walk.model.classes import Classes

    classes = Classes.of(rules, start, "the stationary distribution", run)
    found, method = shares(rules, start, classes, precision, run)
    period, count = classes.period(classes.closed), int(classes.closed.sum())
    return Stationary(found.lasting, method, found.fallen, period, count, cells=found.cells)


def shares(
    rules: Rules,
    start: Cell | None,
    classes: "Classes",
    precision: Precision,
    run: Run,
    *,
    given_survival: bool = False,
) -> tuple[Shares, str]:
    """The long-run distribution, and the method. `given_survival` scales it to add up to 1."""
    if _is_balanced(classes):
        return _by_balance(rules, start, classes, precision, given_survival), "balance"
    fixing = [] if start is None else [start]
    pins = _pins(rules, classes, symmetries(rules, fixing))
    ask = partial(_by_returns, pins, given_survival)
    return solvers.solve(
        ask, "stationary distribution", rules, start, precision, run, fixing=fixing
    )


def as_asked(chance: Fraction, precision: Precision) -> Number:
    """An exact number as the kind of answer that the caller wants."""
    if precision.exact is not False:
        return chance
    digits = (precision.digits or 0) + WIDE_DIGITS
    with wide_decimals(digits) as context:
        rounded = approximate(Decimal(chance.numerator) / chance.denominator, 0.0)
    radius = Decimal(f"1e{1 - digits}" if context.flags[Inexact] else 0)
    shown = precision.digits or MAX_DIGITS
    return certified(rounded.significand, rounded.exponent, radius, shown)


def _is_balanced(classes: "Classes") -> bool:
    """Whether each closed class keeps just its own starts, and each of its cells is entered with
    as much weight as it is left. So it is for reversible walks, and for any steps on a torus."""
    held = classes.closed[classes.labels]
    if not held.any():
        return True
    entering = held @ classes.matrix.weights
    balanced = (entering == classes.matrix.totals)[held].all()
    return classes.weighted and not classes.fed and bool(balanced)


def _by_balance(
    rules: Rules, start: Cell | None, classes: "Classes", precision: Precision, given_survival: bool
) -> Shares:
    """Within a class, a cell's share is in proportion to the weight of its moves."""
    import numpy as np

    from recursa.walk.results.statemap import StateMap

    built, labels = classes.matrix, classes.labels
    starts = built.sizes if start is None else np.arange(len(labels)) == built.states[start]
    kept = np.bincount(labels, starts) * classes.closed
    lasting = Fraction(int(kept.sum()), int(starts.sum()))
    whole = int(kept.sum() if given_survival else starts.sum())
    # A million cells have only a few different shares.
    terms = kept[labels], built.totals, np.bincount(labels, built.totals)[labels]
    kinds = np.zeros(len(labels), np.intp)
    for term in terms:
        values, ranks = np.unique(term, return_inverse=True)
        _, firsts, kinds = np.unique(kinds * len(values) + ranks, True, True)
    numbers = [
        as_asked(Fraction(int(count) * int(own), whole * int(total)), precision)
        for count, own, total in zip(*(term[firsts] for term in terms), strict=True)
    ]
    cells = StateMap(rules.board, built.states, kinds, numbers)
    return Shares(cells, as_asked(lasting, precision), as_asked(1 - lasting, precision))


def _pins(rules: Rules, classes: "Classes", group: Sequence[Symmetry]) -> list[Cell]:
    """One cell of each closed class, or of each set of them that `group` makes alike.

    It is the farthest downstream: returns to a cell upstream are too rare for doubles to count.
    """
    import numpy as np

    built, piece = classes.matrix, rules.piece
    states = np.flatnonzero(classes.closed[classes.labels])
    cells = np.array(np.unravel_index(built.places[states - 1], rules.board.shape))
    drift = np.array([weight / sum(piece.weights) for weight in piece.weights]) @ piece.steps
    order = np.argsort(-drift @ cells, kind="stable")
    labels, firsts = np.unique(classes.labels[states[order]], return_index=True)
    pins = cells[:, order[firsts]]
    images = [classes.labels[built.states[symmetry.of_cell(tuple(pins))]] for symmetry in group]
    return list(map(tuple, pins[:, labels == np.min(images, axis=0)].T.tolist()))


def _by_returns(pins: list[Cell], given_survival: bool, solver: "Solver") -> Shares:
    """The piece falls or comes to a pin, and from then on makes round trips from that pin.

    By Kac's formula the pin's share is the chance of coming there over the mean length of a trip.
    Any other cell's share is that times its visits on one trip.
    """
    pinned = solver.holding(pins)
    others = (solver.sizes > 0) & ~pinned
    at_pins, elsewhere = solver.vector(pinned), solver.vector(others)
    starts = solver.vector(solver.starts) / int(solver.starts.sum())
    arrivals = starts + solver.moved(solver.visits(starts * elsewhere, others))
    lasting = solver.total(arrivals * at_pins)

    roamed = solver.closure(pinned, others, forwards=True) & others
    trips = solver.expected(solver.collected(solver.vector(roamed), roamed)) + 1
    masses = arrivals * at_pins / trips
    masses = masses + solver.visits(solver.moved(masses) * elsewhere, roamed)
    if given_survival:
        masses = masses / lasting
        solver.error *= 2
    cells = solver.grid(masses / solver.vector(solver.sizes.clip(1)))
    return Shares(cells, solver.number(lasting), solver.number(arrivals[FALLEN]))
