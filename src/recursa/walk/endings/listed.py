"""The `Solver`s that work through a `Chain` in Python's own loops: exact ones, and decimals."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from decimal import Decimal, getcontext
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from recursa.core.run import Run
from recursa.walk.endings import lifting
from recursa.walk.endings.elimination import Factors, Links
from recursa.walk.endings.linear import Mask, Solver, Uncertain, Vector
from recursa.walk.model import chain
from recursa.walk.model.cells import Cell
from recursa.walk.model.rules import Rules
from recursa.walk.model.symmetry import Symmetry
from recursa.walk.results.answer import Number, Quantity
from recursa.walk.results.approximation import Approximation, approximate, certified
from recursa.walk.results.cellmap import CellMap, ListedMap
from recursa.walk.results.fractions import coprime

_SPARE_DIGITS = 6


class Listed(Solver):
    """Elimination on the states that the start can reach. A subclass gives the numbers."""

    def __init__(
        self, rules: Rules, start: Cell | None, group: Sequence[Symmetry], run: Run
    ) -> None:
        self._rules, self._run = rules, run
        found = chain.explore(rules, start, None, group, run)
        self._weights = found.rows
        self._totals = [sum(weight for _, weight in row) for row in found.rows]
        self._states = {
            symmetry.of_cell(cell): state
            for state, cell in enumerate(found.cells)
            if cell is not None
            for symmetry in group
        }
        self.sizes = np.bincount(list(self._states.values()))
        self.starts = np.array(found.starts)
        self._last: tuple[bytes, Factors] | None = None

    @abstractmethod
    def _ratio(self, top: int, bottom: int) -> Any: ...

    def _rounded(self, times: int) -> None:
        """Note that the numbers are so many roundings further from the truth."""

    def holding(self, cells: Iterable[Cell]) -> Mask:
        return self._mask(self._states[cell] for cell in cells if cell in self._states)

    def neighbours(self, states: Mask, *, forwards: bool) -> Mask:
        links = self._rows if forwards else self._columns
        return self._mask(other for state in _members(states) for other in links[state])

    def closure(self, states: Mask, among: Mask, *, forwards: bool) -> Mask:
        links = self._rows if forwards else self._columns
        found, unseen = _members(states), set(_members(among & ~states))
        for state in found:  # It grows as it is read.
            found += unseen.intersection(links[state])
            unseen.difference_update(links[state])
        return self._mask(found)

    def vector(self, counts: NDArray[Any]) -> Vector:
        return np.array([self._ratio(int(count), 1) for count in counts], object)

    def total(self, values: Vector) -> Any:
        return sum(values, self._ratio(0, 1))

    def expected(self, values: Vector) -> Vector:
        return self._product(self._rows, values)

    def moved(self, masses: Vector) -> Vector:
        return self._product(self._columns, masses)

    def collected(self, rewards: Vector, among: Mask) -> Vector:
        return self._factors(among).collected(rewards * self.vector(among))

    def visits(self, masses: Vector, among: Mask) -> Vector:
        return self._factors(among).visits(masses * self.vector(among))

    def grid(self, values: Vector, infinite: Mask | None = None) -> CellMap:
        numbers: list[Quantity] = []
        for state, value in enumerate(values):
            endless = infinite is not None and infinite[state]
            numbers.append(math.inf if endless else self.number(value))
            self._run.check()
        board, zero = self._rules.board, self.number(self._ratio(0, 1))
        self._run.afford("The grid", seconds=2e-6 * board.size, memory=200 * board.size)
        cells = dict.fromkeys((cell for cell in board if cell not in self._rules.traps), zero)
        return ListedMap(board, cells | {c: numbers[i] for c, i in self._states.items()})

    @cached_property
    def _rows(self) -> list[Links]:
        return [
            {state: self._ratio(weight, total) for state, weight in row}
            for row, total in zip(self._weights, self._totals, strict=True)
        ]

    @cached_property
    def _columns(self) -> list[Links]:
        columns: list[Links] = [{} for _ in self._rows]
        for source, row in enumerate(self._rows):
            for state, chance in row.items():
                columns[state][source] = chance
        return columns

    def _mask(self, states: Iterable[int]) -> Mask:
        mask = np.zeros(len(self.sizes), bool)
        mask[list(states)] = True
        return mask

    def _product(self, lines: Sequence[Links], values: Vector) -> Vector:
        self._rounded(len(lines) + 2)
        entries, result = values.tolist(), np.full(len(lines), self._ratio(0, 1), object)
        for state, line in enumerate(lines):
            result[state] += sum(chance * entries[j] for j, chance in line.items() if entries[j])
            self._run.check()
        return result

    def _factors(self, among: Mask) -> Factors:
        # The solution is a ratio of sums of products that take one chance from each of n rows, and
        # each of n eliminations moves each chance by under n + 4 roundings (O'Cinneide's argument).
        self._rounded(4 * (len(among) + 4) ** 3)
        if self._last is None or self._last[0] != among.tobytes():
            rows = {state: self._rows[state] for state in _members(among)}
            self._last = among.tobytes(), Factors(rows, self._run)
        return self._last[1]


class Rationals(Listed):
    """Exact, and quick where elimination makes few new links: on a line or a narrow strip."""

    def _ratio(self, top: int, bottom: int) -> Any:
        return fmpq(top, bottom)

    def number(self, value: Any, magnified: Any = 1) -> Number:
        value = fmpq(value)
        return coprime(int(value.p), int(value.q))


class Lifted(Rationals):
    """Exact, on a dense matrix: no fraction is formed before the last."""

    def collected(self, rewards: Vector, among: Mask) -> Vector:
        return self._solved(rewards * np.array(self._totals, object), among, transposed=False)

    def visits(self, masses: Vector, among: Mask) -> Vector:
        values = self._solved(masses, among, transposed=True)
        values *= np.array(self._totals, object)
        return values

    def _solved(self, right: Vector, among: Mask, transposed: bool) -> Vector:
        numbers = {state: i for i, state in enumerate(_members(among))}
        entries = {(i, i): self._totals[state] for state, i in numbers.items()}
        for state, i in numbers.items():
            for other, weight in self._weights[state]:
                if (j := numbers.get(other)) is not None:
                    place = (j, i) if transposed else (i, j)
                    entries[place] = entries.get(place, 0) - weight
        values = np.full(len(among), fmpq(), object)
        if numbers:
            values[among] = lifting.solve(entries, right[among].tolist(), self._run)
        return values


class Decimals(Listed):
    """Decimals of the current context's precision, whose exponents have no practical end.

    Its `error` counts roundings in the last digit.
    """

    def __init__(
        self, rules: Rules, start: Cell | None, group: Sequence[Symmetry], run: Run, digits: int
    ) -> None:
        super().__init__(rules, start, group, run)
        self._digits = digits

    def _ratio(self, top: int, bottom: int) -> Any:
        return Decimal(top) / bottom

    def _rounded(self, times: int) -> None:
        self.error += times

    def number(self, value: Any, magnified: Any = 1) -> Approximation:
        roundings = int(self.error) + 4 * len(self.sizes)
        error = Decimal(2 * roundings * magnified).scaleb(1 - getcontext().prec)
        if error.scaleb(self._digits + _SPARE_DIGITS) > 1:
            raise Uncertain
        found = approximate(Decimal(value), 0.0)
        radius = error * found.significand
        return certified(found.significand, found.exponent, radius, self._digits)


def _members(states: Mask) -> list[int]:
    return list(np.flatnonzero(states).tolist())
