"""So many moves from a start: the methods that can make them, their costs, and what they share.

Survival and position ask different things of the same masses, so both plan with a `Course`.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from recursa.core.run import Run
from recursa.walk.model import chain
from recursa.walk.model.cells import Box, Cell, volume
from recursa.walk.model.chain import Chain
from recursa.walk.model.rules import Rules
from recursa.walk.model.symmetry import Symmetry, symmetries
from recursa.walk.moves import powers, stepping
from recursa.walk.moves.masses import DecimalMasses, Ends, ExactMasses, Masses
from recursa.walk.moves.window import Window
from recursa.walk.planning import Plan, Result, bounded
from recursa.walk.results.answer import Number
from recursa.walk.results.approximation import approximate
from recursa.walk.results.rounding import MAX_DIGITS, wide_decimals

if TYPE_CHECKING:
    from recursa.walk.moves.stencil import Spread

SPARSE = "recursa.walk.moves.sparse"
STENCIL = "recursa.walk.moves.stencil"
OR_MODULO = "`count --mod` gives the number of paths exactly, modulo any number."

_FIRST_LEAK = math.log(1e-17)  # Enough for any chance above 1e-4.
_NEGLIGIBLE = Decimal("1e-13")  # The share of an answer that the stencil may lose.


@dataclass
class Course:
    rules: Rules
    start: Cell | None
    moves: int
    run: Run
    apart: Cell | None = None
    """A cell that must have a state to itself."""
    digits: int | None = None
    """If given, only the methods that certify so many digits are offered."""

    @cached_property
    def group(self) -> list[Symmetry]:
        return symmetries(self.rules, [self.apart] if self.apart else [])

    @cached_property
    def size(self) -> chain.Size:
        return chain.estimate(self.rules, self.start, self.moves, self.group)

    @cached_property
    def chain(self) -> Chain:
        return chain.explore(self.rules, self.start, self.moves, self.group, self.run)

    @property
    def bits_per_move(self) -> float:
        """How fast the common denominator of the masses grows."""
        piece = self.rules.piece
        bits = math.log2(sum(piece.weights))
        if piece.slides:  # The least common multiple of 1 to n has about 1.44 n bits.
            return bounded(len(piece.steps) * max(self.rules.board.shape))
        return bits * min(len(piece.steps), 16) / 2 if self.rules.edge == "legal" else bits

    @property
    def suits_stencil(self) -> bool:
        rules = self.rules
        doubles_suffice = sum(rules.piece.weights) < 2**500
        steps_and_falls = rules.edge == "fall" and not rules.goals and not rules.jumps
        return steps_and_falls and doubles_suffice and not self.digits

    def chain_plans(
        self,
        read: Callable[[Masses], Result],
        ends: Ends = lambda: None,
        sums: float = 1,
    ) -> list[Plan[Result]]:
        """Plans that step along the chain, and then `read` about so many `sums` from the masses."""
        if self.digits:
            return []

        def by_integers() -> Result:
            masses = stepping.exact_masses(self.chain, self.moves, self.run, ends())
            return read(ExactMasses(*masses, self.run))

        def by_decimals() -> Result:
            masses = stepping.decimal_masses(self.chain, self.moves, self.run, ends())
            return read(DecimalMasses(*masses))

        def by_sparse() -> Result:
            from recursa.walk.moves import sparse

            masses, error = sparse.masses(self.chain, self.moves, self.run, ends())
            return read(DecimalMasses(masses.decimals(), error))

        size, moves = self.size, bounded(self.moves)
        seconds, memory = stepping.exact_cost(size, moves, self.bits_per_move, sums)
        decimals = stepping.decimal_seconds(size, moves)
        sparse = size.links * (3e-6 + 8e-9 * moves)
        shared = size.seconds + 2e-5 * sums
        return [
            Plan("integers", True, shared + seconds, size.memory + memory, by_integers),
            Plan("decimals", False, shared + decimals, 2 * size.memory, by_decimals),
            Plan("sparse", False, shared + sparse, 3 * size.memory, by_sparse, SPARSE),
        ]

    def power_plans(self, states: Callable[[], Collection[int]]) -> list[Plan[powers.Chances]]:
        """Plans that leap to the chance of being in some states."""
        return self._leap.chance_plans(states)

    def leaping_plans(
        self, read: Callable[[Masses], Result], ends: Ends = lambda: None, sums: float = 1
    ) -> list[Plan[Result]]:
        """As `chain_plans`, but without making the moves one by one."""
        return [plan.then(read) for plan in self._leap.mass_plans(ends, sums)]

    @property
    def _leap(self) -> powers.Leap:
        digits = self.digits or MAX_DIGITS
        return powers.Leap(
            self.size, lambda: self.chain, self.moves, self.bits_per_move, digits, self.run
        )

    def stencil_plans(
        self, read: Callable[["Spread", float], Result], to: Cell | None = None
    ) -> list[Plan[Result]]:
        """The stencil, if it suits, for the chance to be on `to`, or else to stand and to fall.

        `read` also receives the relative error that the window adds to the smaller chance.
        """

        def solve() -> Result | None:
            """Try a narrow window, and then one that is wide enough for the chance it found."""
            from recursa.walk.moves import stencil

            log_leak = _FIRST_LEAK
            for _ in range(2):
                seconds, memory = self._window_cost(log_leak)
                self.run.afford("The stencil", seconds=seconds, memory=memory)
                found = stencil.spread(self.rules, self.start, self.moves, log_leak, self.run, to)
                smaller = found.standing if to else min(found.standing, found.fallen)
                with wide_decimals():
                    if found.lost <= _NEGLIGIBLE * smaller:
                        return read(found, 2 * float(found.lost / smaller) if found.lost else 0)
                    # With nothing to go by, as wide as doubles can use.
                    log_leak = _FIRST_LEAK + (float(smaller.ln()) if smaller else -1400)
            return None

        if not self.suits_stencil:
            return []
        return [Plan("stencil", False, *self._window_cost(_FIRST_LEAK), solve, STENCIL)]

    def stencil_cost(self, box: Box) -> tuple[float, float]:
        """Seconds and bytes to make every move on a box."""
        steps = self.rules.piece.steps
        borders = [max(map(abs, deltas)) for deltas in zip(*steps, strict=True)]
        sides = [side.stop - side.start + 2 * b for side, b in zip(box, borders, strict=True)]
        places = bounded(math.prod(sides))
        per_move = 3e-7 + 1e-9 * places * math.ceil(len(steps) / 8)
        return 2e-4 + bounded(self.moves) * per_move, 48 * places

    def _window_cost(self, log_leak: float) -> tuple[float, float]:
        moves = min(self.moves, 10**60)
        box = Window(self.rules, self.start, log_leak).during(moves - moves // 5, moves)
        if not volume(box):  # The piece has drifted off by then.
            box = self.rules.within_reach(self.start, moves)
        return self.stencil_cost(box)


def certain(chance: int, exact: bool | None) -> Number:
    """0 or 1, as the kind of number that was asked for."""
    return approximate(Decimal(chance), 0.0) if exact is False else Fraction(chance)
