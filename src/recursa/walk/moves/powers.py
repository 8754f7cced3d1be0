"""The chances of a chain's states after very many moves, without making them one by one.

recurrence   Exact. The chances obey a linear recurrence, by which `polynomials` leaps ahead.
squaring     Certified digits. The matrix is squared in flint's balls, which carry their own error
             and any exponent. Nothing is subtracted, so k moves cost only log2(k) bits.
balls        Certified digits, move by move: for a large chain and few moves.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from recursa.core.run import Run
from recursa.walk.counts import polynomials
from recursa.walk.counts.transfer import Column, Transfer
from recursa.walk.model.chain import Chain, Size
from recursa.walk.moves.balls import Squarer, from_parts, working_bits
from recursa.walk.moves.masses import Ends, ExactMasses, Masses
from recursa.walk.moves.stepping import reversed_rows
from recursa.walk.planning import Plan, Result, bounded
from recursa.walk.results.answer import Number
from recursa.walk.results.approximation import certified_ball
from recursa.walk.results.fractions import lowest_terms, power
from recursa.walk.results.rounding import GUARD_DIGITS
from recursa.walk.stoppable import placed


class Chances(NamedTuple):
    inside: Number
    outside: Number
    """The complement, to as many digits of its own."""


@dataclass(frozen=True)
class Leap:
    """Each question has one exact plan, and two that give `digits` certified digits.

    The costs include building the chain. No plan loads Numba, and none gives up.
    """

    size: Size
    chain: Callable[[], Chain]
    """Builds it, to a depth of at least `moves`. Only the plan that runs calls it."""
    moves: int
    bits_per_move: float
    """About log2 of the common denominator of a move's chances."""
    digits: int
    run: Run

    def chance_plans(self, states: Callable[[], Collection[int]]) -> list[Plan[Chances]]:
        """For the chance to be in some states, as the mean over the starts. `FALLEN` may be one."""

        def read(masses: Masses) -> Chances:
            inside = set(states())
            outside = set(range(len(self.chain().rows))) - inside
            return Chances(*(masses.sum(dict.fromkeys(side, 1)) for side in (inside, outside)))

        return [
            self._plan("recurrence", *self._exact_cost(), lambda: self._exact_chances(states())),
            *(plan.then(read) for plan in self._ball_plans(lambda: None, 2)),
        ]

    def mass_plans(self, ends: Ends, sums: float) -> list[Plan[Masses]]:
        """For the mass of every state, of which about so many `sums` will be read."""
        (seconds, memory), states = self._exact_cost(), self.size.states
        bits = bounded(self.moves) * self.bits_per_move
        seconds = 2 * seconds + 1e-10 * bits * states**2 + 2e-9 * bits**1.3 * sums
        return [
            self._plan("recurrence", seconds, 2 * memory, lambda: self._exact_masses(ends())),
            *self._ball_plans(ends, sums),
        ]

    def _plan(
        self, method: str, seconds: float, memory: float, solve: Callable[[], Result]
    ) -> Plan[Result]:
        exact = method == "recurrence"
        return Plan(method, exact, self.size.seconds + seconds, self.size.memory + memory, solve)

    def _exact_cost(self) -> tuple[float, float]:
        finding = polynomials.finding_cost(self.size, self.bits_per_move)
        leaping = polynomials.power_cost(self.size.states, bounded(self.moves) * self.bits_per_move)
        return finding[0] + leaping[0], finding[1] + leaping[1]

    def _ball_plans(self, ends: Ends, sums: float) -> list[Plan[Masses]]:
        states, links = self.size
        words = _precision(self.digits, self.moves, states) / 64
        squaring = self.moves.bit_length() * self._squaring_seconds(states)
        stepping = bounded(self.moves) * (2e-6 + links * (5e-7 + 3e-9 * words))
        shared, ball = polynomials.LOAD_SECONDS + sums * (1e-4 + 1e-6 * words**2), 64 + 8 * words

        def by(move: Callable[[Transfer, Column], Column]) -> Callable[[], Masses]:
            return lambda: self._ball_masses(move, ends())

        return [
            self._plan("squaring", shared + squaring, 6 * states**2 * ball, by(self._square)),
            self._plan("balls", shared + stepping, 4 * states * ball, by(self._step)),
        ]

    def _exact_chances(self, states: Collection[int]) -> Chances:
        chain, chosen = self.chain(), set(states)
        matrix, common = Transfer.of_chances(chain, self.run)
        inside = [int(state in chosen) for state in range(len(chain.rows))]
        terms = matrix.terms(chain.starts, inside, 2 * len(inside))
        polynomial = polynomials.least_polynomial(terms, self.run)
        weight = polynomials.term(terms, polynomial, self.moves, self.run)
        whole = sum(chain.starts) * power(common, self.moves, self.run)
        chance = lowest_terms(weight, whole, self.run)
        return Chances(chance, 1 - chance)

    def _exact_masses(self, ends: Sequence[int] | None) -> Masses:
        matrix, common, column, whole = self._directed(ends)
        polynomial = polynomials.column_polynomial(matrix, column)
        weights = matrix.combine(polynomials.power_of_x(self.moves, polynomial, self.run), column)
        return ExactMasses(weights, whole * power(common, self.moves, self.run), self.run)

    def _ball_masses(
        self, move: Callable[[Transfer, Column], Column], ends: Sequence[int] | None
    ) -> Masses:
        from flint import arb

        matrix, common, column, whole = self._directed(ends)
        with working_bits(bits := _precision(self.digits, self.moves, len(column))):
            weights = move(matrix, column)
            return _BallMasses(weights, whole * arb(common) ** self.moves, bits, self.digits)

    def _directed(self, ends: Sequence[int] | None) -> tuple[Transfer, int, Column, int]:
        """A matrix and its denominator, and the column that it moves and that one's."""
        chain = self.chain()
        matrix, common = Transfer.of_chances(chain, self.run)
        if ends is not None:
            return matrix, common, list(ends), 1
        forwards = Transfer(list(map(tuple, reversed_rows(matrix.rows))), self.run)
        return forwards, common, list(chain.starts), sum(chain.starts)

    def _square(self, matrix: Transfer, column: Column) -> Column:
        states, bits = len(column), f"{self.moves:b}"
        squarer = Squarer(matrix.rows, column, _precision(self.digits, self.moves, states))
        advance = placed(squarer, self._squaring_seconds(states), "Squaring", self.run)
        for done, bit in enumerate(reversed(bits)):
            self.run.check("Squaring", done / len(bits))
            parts = advance(bit == "1", done == len(bits) - 1)
        return list(map(from_parts, parts))

    def _step(self, matrix: Transfer, column: Column) -> Column:
        from flint import arb

        return matrix.after(list(map(arb, column)), self.moves)

    def _squaring_seconds(self, states: float) -> float:
        words = _precision(self.digits, self.moves, states) / 64
        return 1.2e-8 * (states + 2) ** 3 * math.pow(words, 1.5)


class _BallMasses(NamedTuple):
    numerators: Column
    denominator: Any
    bits: int
    digits: int

    def sum(self, counts: Mapping[int, int], among: int = 1) -> Number:
        with working_bits(self.bits):
            total = sum(count * self.numerators[state] for state, count in counts.items())
            return certified_ball(total / (among * self.denominator), self.digits)


def _precision(digits: int, moves: int, states: float) -> int:
    """Bits enough for the digits, after a rounding for each state in each move."""
    return math.ceil((digits + GUARD_DIGITS) * math.log2(10) + math.log2(states + 1)) + (
        moves.bit_length() + moves.bit_length() // 16
    )
