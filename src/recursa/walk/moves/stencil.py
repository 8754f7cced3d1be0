"""Moving mass over a board as a stencil: each place becomes a weighted sum of its neighbours.

It serves a piece that steps and falls, on any board, with traps but no goals or jumps. The moves
are made in stages. Each stage takes a `Window`, lays it out as a `Grid`, and scales the masses by
a power of two, so that their total never underflows.

Three things part the result from the truth, and each is bounded. Rounding: nothing is subtracted,
so relative errors only add up. The window: see its module. And single masses that underflow
beside the largest: a stage that cannot rule that out counts the most that it could lose.
"""

import math
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from recursa.core.jit import inline, kernel, subroutine
from recursa.core.run import Run
from recursa.core.threads import parallel_map, spans
from recursa.walk.model.cells import Box, Cell, inside, volume
from recursa.walk.model.piece import Piece
from recursa.walk.model.rules import Rules
from recursa.walk.moves.grid import LANES, Floats, Grid, Indices, Landing, in_rows
from recursa.walk.moves.window import Window
from recursa.walk.results.rounding import compounded, wide_decimals

TOP = 960
"""Each stage starts with masses of up to 2^TOP."""

_STAGE_BITS = 1000  # No mass shrinks by more than this in a stage.
_BAND = 40_000  # Places for one task: two copies fit a second-level cache.
_TASK_WORK = 20_000_000  # Places times moves.


class Spread(NamedTuple):
    """Where the mass is after the last move."""

    standing: Decimal
    """On the cell that was asked for, or else on any."""
    fallen: Decimal
    rounding: float
    """A bound on the relative error of `standing` from rounding."""
    fallen_rounding: float
    lost: Decimal
    """A bound on the mass that was dropped, and belongs to one of the two."""


class Stencil:
    """So many moves of a piece from `start`, or from every cell."""

    def __init__(self, piece: Piece, start: Cell | None, moves: int, run: Run) -> None:
        self._start, self._moves, self._run = start, moves, run
        total = sum(piece.weights)
        self.chances = in_rows(np.array([weight / total for weight in piece.weights]))
        self.bits = max(math.log2(total / min(piece.weights)), 1 / 64)
        """The most by which a mass shrinks in one move."""
        self.roundings = _roundings(self.chances, piece.weights)
        self.colours = 2 if start and all(sum(step) % 2 for step in piece.steps) else 1

    def stage(self, done: int, growing: bool) -> int:
        """How many moves the next stage makes. A growing window is kept close behind the mass."""
        count = min(self._moves - done, int(_STAGE_BITS / self.bits))
        return min(count, max(32, done // 4)) if growing else count

    def advance(self, grid: Grid, masses: Floats, done: int, count: int) -> tuple[Floats, float]:
        """The masses after `count` more moves, and how much fell."""
        falls = []
        for sweep in _sweeps(grid, count, len(self.chances)):
            self._run.check("Moving", done / self._moves)
            colour = grid.colour(self._start, done)
            masses, fell = _sweep(grid, masses, self.chances, colour, sweep, self._run)
            falls.append(fell)
            done += sweep
        return masses, math.fsum(falls)


def spread(
    rules: Rules, start: Cell | None, moves: int, log_leak: float, run: Run, to: Cell | None = None
) -> Spread:
    """Make the moves, on a window that leaks at most `exp(log_leak)`."""
    stencil = Stencil(rules.piece, start, moves, run)
    window = Window(rules, start, log_leak)
    grid = Grid(rules, rules.within_reach(start, 0), stencil.colours)
    masses = grid.pack(grid.cells(), grid.window, grid.colour(start, 0))
    done, clipped, terms = 0, False, 0
    with wide_decimals():
        unit = 1 / Decimal(masses.sum())  # The chance that a mass of 1.0 stands for.
        fallen = lost = Decimal(0)
        while done < moves and (standing := masses.sum()):
            count = stencil.stage(done, growing=grid.window != rules.board.box)
            box = window.during(done, done + count)
            clipped |= box != rules.within_reach(start, done + count)
            if not volume(box):
                masses[:] = 0
                break
            if box != grid.window:
                grid, masses = _regrid(rules, grid, masses, box, start, done)
            shift = TOP - math.frexp(standing)[1]
            masses, unit = _scaled(masses, shift), unit / Decimal(2) ** shift
            if np.any((masses > 0) & (masses < 2.0 ** (count * stencil.bits - 1020))):
                lost += unit * masses.size * count * 2 * stencil.chances.size * Decimal(2) ** -1074
            masses, fell = stencil.advance(grid, masses, done, count)
            fallen += unit * Decimal(fell)
            done += count
            terms = max(terms, count + max(len(landing.pits) for landing in grid.landings))
        if clipped:
            lost += Decimal(log_leak).exp()
        standing = masses.sum() if to is None else _mass_at(grid, masses, to, start, done)
        roundings = done * stencil.roundings + 128  # NumPy sums pairwise.
        return Spread(
            unit * Decimal(standing),
            fallen,
            compounded(roundings),
            compounded(roundings + terms),
            lost,
        )


def _mass_at(grid: Grid, masses: Floats, cell: Cell, start: Cell | None, done: int) -> float:
    if not inside(cell, grid.window):
        return 0.0
    held = grid.unpack(masses, grid.colour(start, done))
    return held.item(tuple(map(range.index, grid.window, cell)))


def _regrid(
    rules: Rules, old: Grid, masses: Floats, box: Box, start: Cell | None, done: int
) -> tuple[Grid, Floats]:
    new = Grid(rules, box, old.colours)
    held = old.unpack(masses, old.colour(start, done))
    return new, new.pack(held, old.window, new.colour(start, done))


def _scaled(masses: Floats, shift: int) -> Floats:
    """`masses * 2**shift`, in two halves because the factor may be too large for a double."""
    masses *= 2.0 ** (shift // 2)
    masses *= 2.0 ** (shift - shift // 2)
    return masses


def _roundings(chances: Floats, weights: tuple[int, ...]) -> int:
    """How many roundings one move puts on a mass."""
    total = sum(weights)
    exact_products = all(number.bit_count() == 1 for number in (total, *weights))
    return 3 + (len(chances) - 1) + (0 if exact_products else 2)


def _band(grid: Grid) -> int:
    return max(_BAND, 64 * grid.margin)


def _sweeps(grid: Grid, moves: int, passes: int) -> list[int]:
    """A stage's moves in batches that are short for Ctrl-C, and keep the bands' overlap small."""
    size = volume(grid.window) // grid.colours + 1
    longest = _TASK_WORK // (min(size, _band(grid)) * passes)
    if size > _band(grid):
        longest = min(longest, _band(grid) // (6 * grid.margin))
    return [stop - start for start, stop in spans(moves, -(-moves // max(longest, 1)))]


def _sweep(
    grid: Grid, masses: Floats, chances: Floats, colour: int, moves: int, run: Run
) -> tuple[Floats, float]:
    """The masses after so many moves, and how much fell.

    The bands depend on the grid alone, so the sums are the same for any number of workers.
    """
    moved = np.empty_like(masses)
    turns = [grid.landings[(colour + move) % grid.colours] for move in (1, 2)]

    def work(band: tuple[int, int]) -> float:
        return _advance_band(masses, moved, band, grid.margin, turns[0], turns[1], chances, moves)

    count = -(-len(masses) // _band(grid))
    vectors = spans(len(masses) // LANES, count + count % 2 if count > 1 else 1)
    bands = [(start * LANES, stop * LANES) for start, stop in vectors]
    return moved, math.fsum(parallel_map(work, bands, run.workers, tick=lambda _: run.check()))


@kernel
def _advance_band(
    masses: Floats,
    moved: Floats,
    band: tuple[int, int],
    margin: int,
    first: Landing,
    second: Landing,
    chances: Floats,
    moves: int,
) -> float:
    """Fill one band of `moved`, and return the mass that fell within it.

    The band is copied with all that can reach it in so many moves, and each move then narrows the
    copy by a margin. So threads need not meet between moves, and the work stays in the cache.
    """
    start, stop = band
    origin = max(start - moves * margin, 0)
    now = masses[origin : min(stop + moves * margin, len(masses))].copy()
    then = np.zeros(len(now))
    fallen = 0.0
    for left in range(moves - 1, -1, -1):
        low = max(start - left * margin, margin)
        high = min(stop + left * margin, len(masses) - margin)
        _reflect(now, origin, first.spills, first.images)
        for row in range(len(chances)):
            _add_steps(now, then, low - origin, high - origin, first.shifts[row], chances[row], row)
        fallen += _total(then, origin, _between(first.pits, max(low, start), min(high, stop)))
        _clear(then, origin, _between(first.pits, low, high))
        _clear(then, origin, _between(first.spills, low, high))
        now, then, first, second = then, now, second, first
    result, target = now[start - origin :], moved[start:stop]
    for i in range(len(target)):
        target[i] = result[i]
    return fallen


@subroutine
def _total(masses: Floats, origin: int, places: Indices) -> float:
    """Four sums at once, since each addition to one sum waits for the last."""
    a = b = c = d = 0.0
    whole = len(places) // 4 * 4
    for i in range(0, whole, 4):
        a += masses[np.uint64(places[i] - origin)]  # Unsigned, so never tested for a minus.
        b += masses[np.uint64(places[i + 1] - origin)]
        c += masses[np.uint64(places[i + 2] - origin)]
        d += masses[np.uint64(places[i + 3] - origin)]
    for place in places[whole:]:
        a += masses[place - origin]
    return (a + b) + (c + d)


@subroutine
def _clear(masses: Floats, origin: int, places: Indices) -> None:
    for i in range(len(places)):
        masses[np.uint64(places[i] - origin)] = 0


@subroutine
def _reflect(now: Floats, origin: int, spills: Indices, images: Indices) -> None:
    """Fill the spills of a band from their images.

    An image is within a margin of every place that reads its spill. So one that the band lacks,
    or holds out of date, does not matter.
    """
    for i in range(_bisect(spills, origin), min(_bisect(spills, origin + len(now)), len(images))):
        if images[i] >= origin:  # An image comes before its spill.
            now[spills[i] - origin] = now[images[i] - origin]


@subroutine
def _add_steps(
    now: Floats, then: Floats, low: int, high: int, shifts: Indices, chances: Floats, row: int
) -> None:
    """Apply `TERMS` steps to `then[low:high]`: the first row sets it, and later rows add to it.

    Slices indexed from 0 spare Numba its test for negative indices, so that the loops vectorise.
    """
    out = then[low:high]
    a, b = now[low + shifts[0] :], now[low + shifts[1] :]
    c, d = now[low + shifts[2] :], now[low + shifts[3] :]
    e, f = now[low + shifts[4] :], now[low + shifts[5] :]
    g, h = now[low + shifts[6] :], now[low + shifts[7] :]
    p, q, r, s, t, u, v, w = chances
    if row == 0 and p == q == r == s == t == u == v == w:
        for i in range(len(out)):
            out[i] = p * _sum(a[i], b[i], c[i], d[i], e[i], f[i], g[i], h[i])
    else:
        for i in range(len(out)):
            arriving = _sum(
                p * a[i], q * b[i], r * c[i], s * d[i], t * e[i], u * f[i], v * g[i], w * h[i]
            )
            out[i] = out[i] + arriving if row else arriving


@inline
def _sum(a: float, b: float, c: float, d: float, e: float, f: float, g: float, h: float) -> float:
    return ((a + b) + (c + d)) + ((e + f) + (g + h))  # Three roundings deep, rather than seven.


@subroutine
def _between(indices: Indices, low: int, high: int) -> Indices:
    return indices[_bisect(indices, low) : _bisect(indices, high)]


@subroutine
def _bisect(indices: Indices, value: int) -> int:
    """`np.searchsorted`, which would take a second longer to compile."""
    low, high = 0, len(indices)
    while low < high:
        middle = (low + high) // 2
        if indices[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low
