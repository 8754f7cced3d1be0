"""What a method has found for each state of a chain, in its own kind of number."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple, Protocol

from recursa.core.run import Run
from recursa.walk.results.answer import Number
from recursa.walk.results.approximation import approximate
from recursa.walk.results.fractions import lowest_terms
from recursa.walk.results.rounding import WIDE_ROUNDING, wide_decimals

Ends = Callable[[], Sequence[int] | None]
"""Gives the marks from which the masses run backwards, as in `stepping`, or None for forwards."""


class Masses(Protocol):
    def sum(self, counts: Mapping[int, int], among: int = 1) -> Number:
        """The masses of some states, each counted so many times, shared `among` so many."""


class ExactMasses(NamedTuple):
    numerators: Sequence[int]
    denominator: int
    run: Run

    def sum(self, counts: Mapping[int, int], among: int = 1) -> Number:
        total = sum(count * self.numerators[state] for state, count in counts.items())
        return lowest_terms(total, among * self.denominator, self.run)


class DecimalMasses(NamedTuple):
    masses: Sequence[Decimal]
    error: float

    def sum(self, counts: Mapping[int, int], among: int = 1) -> Number:
        with wide_decimals():
            total = sum((count * self.masses[state] for state, count in counts.items()), Decimal(0))
            return approximate(total / among, self.error + (len(counts) + 4) * WIDE_ROUNDING)
