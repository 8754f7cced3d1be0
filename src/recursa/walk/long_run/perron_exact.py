"""The decay rate and the quasi-stationary distribution of a small chain, by exact algebra.

Over a common denominator the moves are a matrix A of integers, and the rate is a root r of one
irreducible factor f of its characteristic polynomial. Classes tie just when they share that factor.

The other factors, applied to the starts, remove every other eigenvalue's part. Applying f for as
long as anything is left then keeps the part that outlasts the rest, where tied classes follow one
another. Last, f(z) / (z - r) removes the other roots of f. Only that step leaves the integers.
"""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import cast

import numpy as np
from flint import arb, arb_mat, arb_poly, fmpq, fmpq_poly, fmpz_mat
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from recursa.core.run import Run
from recursa.walk.endings.solvers import Precision
from recursa.walk.long_run.decay import Mode
from recursa.walk.long_run.stationary import as_asked
from recursa.walk.model.cells import Cell
from recursa.walk.model.chain import FALLEN, Chain
from recursa.walk.model.rules import Rules
from recursa.walk.model.symmetry import Symmetry
from recursa.walk.moves.balls import working_bits
from recursa.walk.results.answer import Number
from recursa.walk.results.approximation import certified_ball
from recursa.walk.results.cellmap import CellMap, ListedMap
from recursa.walk.results.rounding import GUARD_DIGITS, MAX_DIGITS
from recursa.walk.stoppable import placed

Factor = tuple[int, ...]
"""The coefficients of an irreducible polynomial, lowest first. The last is 1."""


def mode(
    chain: Chain, rules: Rules, group: Sequence[Symmetry], precision: Precision, run: Run
) -> Mode:
    """For a chain with a cycle, from which the piece is certain to fall."""
    cells = cast(Sequence[Cell], chain.cells[FALLEN + 1 :])
    weights, common = _whole_weights(chain)
    factors: Counter[Factor] = Counter()
    holders: dict[Factor, list[Cell]] = {}
    for members in _classes(weights):
        block = [[weights[i][j] for j in members] for i in members]
        seconds = 1e-11 * common.bit_length() * len(block) ** 4
        for factor, times in placed(_factors, seconds, "Factoring", run)(block):
            factors[factor] += times
            holders.setdefault(factor, []).append(cells[members[0]])
    leading = _leading(list(factors), common, run)
    orbit = _orbit(fmpz_mat(weights), chain.starts[FALLEN + 1 :], factors, leading, run)

    alike = [{symmetry.of_cell(cell) for symmetry in group} for cell in cells]
    sizes = list(map(len, alike))
    if len(leading) == 2:
        (masses,) = orbit
        shares = [Fraction(mass, sum(masses) * n) for mass, n in zip(masses, sizes, strict=True)]
        numbers = [as_asked(x, precision) for x in (Fraction(-leading[0], common), *shares)]
    else:
        numbers = _irrational(leading, common, orbit, sizes, precision.digits or MAX_DIGITS, run)
    zero = as_asked(Fraction(0), precision)
    return Mode(numbers[0], _grid(rules, alike, numbers[1:], zero), holders[leading])


def _whole_weights(chain: Chain) -> tuple[list[list[int]], int]:
    """The chances among the states but `FALLEN`: numerators, and their one denominator."""
    totals = [sum(weight for _, weight in row) for row in chain.rows]
    common = math.lcm(*totals)
    weights = [[0] * len(totals) for _ in totals]
    for dense, row, total in zip(weights, chain.rows, totals, strict=True):
        for state, weight in row:
            dense[state] = weight * (common // total)
    return [row[FALLEN + 1 :] for row in weights[FALLEN + 1 :]], common


def _classes(weights: list[list[int]]) -> list[list[int]]:
    links = csr_array([list(map(bool, row)) for row in weights])
    count, labels = connected_components(links, connection="strong")
    return [np.flatnonzero(labels == label).tolist() for label in range(count)]


def _factors(block: list[list[int]]) -> list[tuple[Factor, int]]:
    """Those of a matrix's characteristic polynomial, each with its multiplicity."""
    _, factors = fmpz_mat(block).charpoly().factor()
    return [(tuple(map(int, factor.coeffs())), times) for factor, times in factors]


def _leading(factors: list[Factor], common: int, run: Run) -> Factor:
    """The factor that has the rate as a root. Bisection finds it without finding any other root.

    No eigenvalue lies to the right of the rate (Perron), so f(x + u) has only positive coefficients
    for every u above it. A little below it, the same is true of every factor but one.
    """
    low, high = fmpq(0), fmpq(2 * common)
    while len(factors) > 1:
        run.check()
        middle = (low + high) / 2
        shift = fmpq_poly([middle, 1])
        if beyond := [f for f in factors if min(fmpq_poly(list(f))(shift).coeffs()) <= 0]:
            low, factors = middle, beyond
        else:
            high = middle
    return factors[0]


def _rightmost_root(factor: Factor, common: int, bits: int, run: Run) -> arb:
    """A ball of so many bits about the rate, or NaN if the working precision is too low for that.

    Right of the root f is convex, so Newton's method comes down to it without overshooting.
    """
    polynomial = arb_poly(list(factor))
    slope = polynomial.derivative()
    root, share = arb(common), arb(2) ** -bits
    while (step := polynomial(root) / slope(root)) > root * share / 4 / len(factor):
        run.check()
        root = (root - step).mid()
    low, high = (root * (1 - share)).mid(), (root * (1 + share)).mid()
    none_higher = all(term > 0 for term in polynomial(arb_poly([high, 1])).coeffs())
    return low.union(high) if polynomial(low) < 0 and none_higher else arb("nan")


def _orbit(
    moves: fmpz_mat, starts: Sequence[int], factors: Counter[Factor], leading: Factor, run: Run
) -> list[list[int]]:
    """The rows v, vA, vA^2, ..., as many as f has roots, for the v that belongs to those alone."""

    def applied(factor: Factor, row: fmpz_mat) -> fmpz_mat:
        result = row
        for coefficient in reversed(factor[:-1]):
            run.check()
            result = result * moves + row * coefficient
        return result

    row = fmpz_mat([list(starts)])
    for factor in factors.elements():
        if factor != leading:
            row = applied(factor, row)
    for _ in range(factors[leading] - 1):
        if not (rest := applied(leading, row)).is_zero():
            row = rest
    rows = [row]
    for _ in leading[2:]:
        run.check()
        rows.append(rows[-1] * moves)
    return [list(map(int, row.entries())) for row in rows]


def _irrational(
    factor: Factor, common: int, orbit: list[list[int]], sizes: list[int], digits: int, run: Run
) -> list[Number]:
    """The rate, then the share of a cell of each state. A share that is 0 comes out exactly so."""
    wanted = math.ceil((digits + GUARD_DIGITS) * math.log2(10))
    bits = wanted + 4 * len(factor) + 64
    while True:
        run.check("Certifying the digits")
        with working_bits(bits + bits // 2):
            root = _rightmost_root(factor, common, bits, run)
            quotient = [arb(1)]
            for coefficient in reversed(factor[1:-1]):
                quotient.append(quotient[-1] * root + coefficient)
            masses = _combined(quotient[::-1], orbit, run)
            whole = sum(masses)
            balls = [root / common, *(x / whole / n for x, n in zip(masses, sizes, strict=True))]
            if all(ball.is_zero() or ball.rel_accuracy_bits() >= wanted for ball in balls):
                return [certified_ball(ball, digits) for ball in balls]
        bits *= 2


def _combined(shares: list[arb], rows: list[list[int]], run: Run) -> list[arb]:
    """The sum of the rows, each times its share."""
    total = arb_mat(1, len(rows[0]))
    for share, row in zip(shares, rows, strict=True):
        run.check()
        total += arb_mat([row]) * share
    return list(total.entries())


def _grid(rules: Rules, alike: list[set[Cell]], shares: list[Number], zero: Number) -> CellMap:
    values = {cell: zero for cell in rules.board if cell not in rules.traps}
    for cells, share in zip(alike, shares, strict=True):
        values.update(dict.fromkeys(cells, share))
    return ListedMap(rules.board, values)
