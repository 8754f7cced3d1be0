"""The number of paths: sequences of steps that never fall, whatever their weights."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from recursa.core.integers import to_text
from recursa.core.run import Run
from recursa.walk.counts import polynomials, transfer
from recursa.walk.counts.polynomials import Polynomial
from recursa.walk.counts.transfer import Transfer, weigh
from recursa.walk.model import chain
from recursa.walk.model.cells import Cell
from recursa.walk.model.chain import FALLEN, Chain
from recursa.walk.model.rules import Rules
from recursa.walk.model.symmetry import Symmetry, symmetries
from recursa.walk.planning import QUICK_SECONDS, Plan, bounded
from recursa.walk.results.answer import Answer, short_text
from recursa.walk.results.cellmap import CellMap, ListedMap
from recursa.walk.results.fractions import power
from recursa.walk.results.latex import list_latex
from recursa.walk.results.rounding import MAX_DIGITS

Result = TypeVar("Result")
_Found = tuple[int, CellMap | None]

_CELL_SECONDS, _CELL_BYTES = 4e-6, 250  # To give a cell of the board its count.
_SHOWN_TERMS = 10


@dataclass(frozen=True, repr=False)
class Count(Answer[int]):
    """A number of paths. Without a start it is the total, and `cells` has each cell's own."""

    mod: int | None = None
    """The modulus, if one was given."""

    def __int__(self) -> int:
        return self.value


@dataclass(frozen=True, repr=False)
class Counts:
    """The numbers of paths of 0, 1, 2, ... moves. As text it is an OEIS b-file."""

    value: tuple[int, ...]
    method: str
    mod: int | None = None
    """The modulus, if one was given."""

    def __str__(self) -> str:
        return "\n".join(f"{moves} {to_text(term)}" for moves, term in enumerate(self.value))

    def __repr__(self) -> str:
        return f"<Counts {', '.join(self._first)}{', ...' * (len(self.value) > _SHOWN_TERMS)}>"

    def _repr_latex_(self) -> str:
        return f"${list_latex(self._first, more=len(self.value) > _SHOWN_TERMS)}$"

    @property
    def _first(self) -> list[str]:
        return [short_text(term, MAX_DIGITS) for term in self.value[:_SHOWN_TERMS]]


class Paths:
    """The paths from `start` to `to`, either of which may be None for any cell, as a matrix."""

    def __init__(
        self, rules: Rules, start: Cell | None, to: Cell | None, depth: int, run: Run
    ) -> None:
        self.start, self.to, self.depth, self.run = start, to, depth, run
        self.rules = rules.unweighted()  # It may then have more symmetry.

    @cached_property
    def choices(self) -> int:
        """A bound on the moves from one cell."""
        piece = self.rules.piece
        return len(piece.steps) * (max(self.rules.board.shape) if piece.slides else 1)

    @property
    def bits_per_move(self) -> float:
        return math.log2(self.choices)

    @cached_property
    def group(self) -> list[Symmetry]:
        return symmetries(self.rules, [] if self.to is None else [self.to])

    @cached_property
    def size(self) -> chain.Size:
        return chain.estimate(self.rules, self.start, self.depth, self.group)

    @cached_property
    def chain(self) -> Chain:
        return chain.explore(self.rules, self.start, self.depth, self.group, self.run)

    @cached_property
    def ends(self) -> list[int]:
        """The column that is 1 on the states in which a path may end."""
        return [int(cell is not None and self.to in (None, cell)) for cell in self.chain.cells]

    def matrix(self, modulus: int | None = None) -> Transfer:
        rows = [tuple(link for link in row if link[0] != FALLEN) for row in self.chain.rows]
        return Transfer(rows, self.run, modulus)

    def terms(self, count: int, modulus: int | None = None) -> list[int]:
        return self.matrix(modulus).terms(self.chain.starts, self.ends, count)

    def recurrence(self, prime: int | None = None) -> tuple[list[int], Polynomial]:
        """The first terms, and the least polynomial that the whole sequence obeys."""
        terms = self.terms(2 * len(self.ends), prime)
        return terms, polynomials.least_polynomial(terms, self.run, prime)

    def by_cell(self, column: Sequence[int]) -> CellMap:
        counts: dict[Cell, int] = {}
        for cell, count in zip(self.chain.cells, column, strict=True):
            self.run.check()
            if cell is not None:
                counts.update((symmetry.of_cell(cell), count) for symmetry in self.group)
        return ListedMap(self.rules.board, counts)


def count(paths: Paths, modulus: int | None) -> Count:
    """The paths of exactly `paths.depth` moves."""
    question = _Question(paths, modulus)
    (value, cells), method = _cheapest(question.plans(), question.hint, paths.run)
    return Count(value, method, modulus, cells=cells)


def counts(paths: Paths, modulus: int | None) -> Counts:
    """The paths of each number of moves up to `paths.depth`."""
    question, length = _Question(paths, modulus), bounded(paths.depth + 1)
    seconds, memory = question.stepping_cost()
    printing, each = polynomials.power_cost(0, question.bits)
    seconds, memory = seconds + length * printing / 2, memory + length * (200 + each / 2)
    plan = Plan("integers", True, seconds, memory, lambda: paths.terms(paths.depth + 1, modulus))
    terms, method = _cheapest([plan], question.hint, paths.run)
    return Counts(tuple(terms), method, modulus)


def _cheapest(plans: list[Plan[Result]], hint: str, run: Run) -> tuple[Result, str]:
    plan = min(plans, key=lambda plan: (not plan.fits(run), plan.seconds))
    # Memory first: no patience makes up for an answer that cannot be held.
    run.afford("Counting the paths", memory=plan.memory, hint=hint)
    run.afford("Counting the paths", seconds=plan.seconds, hint=hint)
    result = plan.solve()
    assert result is not None
    return result, plan.method


@dataclass
class _Question:
    paths: Paths
    modulus: int | None

    def plans(self) -> list[Plan[_Found]]:
        if self._is_free():
            cost = self._leaping_cost(0, self.bits)
            return [Plan("inspection", True, *cost, self.by_inspection)]
        plans = [self._plan("integers", self.stepping_cost(), self.by_stepping)]
        if plans[0].seconds > polynomials.LOAD_SECONDS:  # Or else flint is not worth loading.
            plans.append(self._plan("recurrence", self._recurrence_cost(), self.by_recurrence))
        return plans

    def by_inspection(self) -> _Found:
        if self.modulus:
            return pow(self.paths.choices, self.paths.depth, self.modulus), None
        return power(self.paths.choices, self.paths.depth, self.paths.run), None

    def by_stepping(self) -> _Found:
        paths = self.paths
        return self._found(paths.matrix(self.modulus).after(paths.ends, paths.depth))

    def by_recurrence(self) -> _Found:
        paths, modulus = self.paths, self.modulus
        if paths.start is not None:
            return polynomials.term(*self._recurrence, paths.depth, paths.run, modulus), None
        shares = polynomials.power_of_x(paths.depth, self._polynomial, paths.run, modulus)
        return self._found(paths.matrix(modulus).combine(shares, paths.ends))

    @property
    def bits(self) -> float:
        """A bound on the length of a count."""
        if self.modulus:
            return self.modulus.bit_length()
        return bounded(self.paths.depth) * self.paths.bits_per_move

    @property
    def hint(self) -> str:
        """What would make a refused question easier."""
        if not self.modulus and self.bits > 64:
            return "Or count modulo a number, with --mod."
        return "Or count from one cell, with --start." if self.paths.start is None else ""

    def stepping_cost(self) -> tuple[float, float]:
        paths, moves = self.paths, bounded(self.paths.depth)
        if self.modulus:
            seconds = transfer.modular_seconds(paths.size, moves, self.modulus, paths.run)
        else:
            seconds = transfer.exact_seconds(paths.size, moves, paths.bits_per_move)
        memory = paths.size.states * self.bits / 3.5
        return paths.size.seconds + seconds, 2 * paths.size.memory + memory

    def _recurrence_cost(self) -> tuple[float, float]:
        paths, size, bits = self.paths, self.paths.size, self.bits
        if self._prime:
            terms = 2 * size.states
            seconds = transfer.modular_seconds(size, terms, self._prime, paths.run) + 3e-5 * terms
            memory = terms * (1000 + bits)
        else:
            seconds, memory = polynomials.finding_cost(size, paths.bits_per_move)
        seconds, memory = seconds + size.seconds, memory + 2 * size.memory
        # Counts that die out, or grow only as a polynomial does, stay short for any number of
        # moves. Where the bound on their length is forbidding, it is worth a look.
        worth_a_look = seconds < QUICK_SECONDS < self._leaping_cost(size.states, bits)[0]
        if not self.modulus and worth_a_look and polynomials.grows_slowly(self._polynomial):
            bits = size.states * paths.depth.bit_length()
        leaping = self._leaping_cost(size.states, bits)
        if paths.start is None:
            seconds = 2 * seconds + size.states**2 * (4e-7 + 1e-10 * bits)
        return seconds + leaping[0], memory + leaping[1]

    def _leaping_cost(self, degree: float, bits: float) -> tuple[float, float]:
        seconds, memory = polynomials.power_cost(degree, bits)
        return seconds * (self.paths.depth.bit_length() if self.modulus else 1), memory

    def _plan(
        self, method: str, cost: tuple[float, float], solve: Callable[[], _Found]
    ) -> Plan[_Found]:
        cells = bounded(self.paths.rules.board.size) if self.paths.start is None else 0
        seconds, memory = cost[0] + cells * _CELL_SECONDS, cost[1] + cells * _CELL_BYTES
        return Plan(method, True, seconds, memory, solve)

    def _is_free(self) -> bool:
        """Whether every sequence of steps from the one start plainly counts."""
        rules, start = self.paths.rules, self.paths.start
        if start is None or self.paths.to is not None:
            return False
        if rules.traps or rules.goals or rules.board.mask or rules.piece.slides:
            return False
        moves = min(self.paths.depth, 10**60)  # The ends of an endless axis are only nominal.
        clear_of_edges = rules.reach(start, moves) == rules.within_reach(start, moves)
        return rules.edge in ("stay", "wrap") or clear_of_edges

    def _found(self, column: Sequence[int]) -> _Found:
        paths, total = self.paths, weigh(self.paths.chain.starts, column)
        if self.modulus:
            column, total = [count % self.modulus for count in column], total % self.modulus
        return total, paths.by_cell(column) if paths.start is None else None

    @cached_property
    def _prime(self) -> int | None:
        """The modulus if it is prime. Under any other, the recurrence is found in integers."""
        return self.modulus if self.modulus and polynomials.is_prime(self.modulus) else None

    @cached_property
    def _recurrence(self) -> tuple[list[int], Polynomial]:
        return self.paths.recurrence(self._prime)

    @cached_property
    def _polynomial(self) -> Polynomial:
        """The least polynomial of all the counts that are asked for."""
        if self.paths.start is not None:
            return self._recurrence[1]
        return polynomials.column_polynomial(self.paths.matrix(self._prime), self.paths.ends)
