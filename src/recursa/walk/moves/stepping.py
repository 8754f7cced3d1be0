"""Moving mass along a chain, one move at a time, in plain Python.

Forwards from the starts, the mass of a state is the chance to be in it. Given `ends`, a 1 or a 0
for each state, the same mass runs backwards along the links from the states marked 1. The mass of
a state is then the chance to end in one of those if the piece starts there.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import TypeVar

from recursa.core.run import Run
from recursa.walk.model.chain import Chain, Size
from recursa.walk.results.rounding import WIDE_ROUNDING, compounded, wide_decimals

Mass = TypeVar("Mass", int, Decimal)

_LINK_SECONDS = 1e-7
_BIT_SECONDS = 8e-11


def exact_masses(
    chain: Chain, moves: int, run: Run, ends: Sequence[int] | None = None
) -> tuple[list[int], int]:
    """The mass of each state after so many moves: numerators, and their one denominator."""
    totals = [sum(weight for _, weight in row) for row in chain.rows]
    common = math.lcm(*filter(None, totals))
    rows = [
        [(state, weight * (common // total)) for state, weight in row]
        for row, total in zip(chain.rows, totals, strict=True)
    ]
    if ends is not None:
        return _advance(list(ends), reversed_rows(rows), moves, run), common**moves
    return _advance(list(chain.starts), rows, moves, run), sum(chain.starts) * common**moves


def exact_cost(
    size: Size, moves: float, bits_per_move: float, fractions: float = 1
) -> tuple[float, float]:
    """Seconds and bytes for `exact_masses`, and for reducing so many fractions of that length."""
    bits = moves * bits_per_move
    per_link = _LINK_SECONDS + _BIT_SECONDS * bits / 2 * max(1, bits_per_move / 30)
    return (moves * size.links * per_link + 2e-9 * bits**1.3 * fractions, size.states * bits / 3.5)


def decimal_masses(
    chain: Chain, moves: int, run: Run, ends: Sequence[int] | None = None
) -> tuple[list[Decimal], float]:
    """The mass of each state, and a bound on the relative error of any sum of them.

    Each mass carries its own exponent, so none underflows.
    """
    with wide_decimals():
        totals = [Decimal(sum(weight for _, weight in row)) for row in chain.rows]
        rows = [
            [(state, weight / total) for state, weight in row]
            for row, total in zip(chain.rows, totals, strict=True)
        ]
        if ends is None:
            starts = Decimal(sum(chain.starts))
            masses = _advance([count / starts for count in chain.starts], rows, moves, run)
        else:
            masses = _advance(list(map(Decimal, ends)), reversed_rows(rows), moves, run)
    return masses, compounded((moves + 1) * (len(rows) + 2), WIDE_ROUNDING)


def decimal_seconds(size: Size, moves: float) -> float:
    return 2 * _LINK_SECONDS * moves * size.links


def reversed_rows(rows: Sequence[Sequence[tuple[int, Mass]]]) -> list[list[tuple[int, Mass]]]:
    columns: list[list[tuple[int, Mass]]] = [[] for _ in rows]
    for source, row in enumerate(rows):
        for target, weight in row:
            columns[target].append((source, weight))
    return columns


def _advance(
    masses: list[Mass], rows: Sequence[Sequence[tuple[int, Mass]]], moves: int, run: Run
) -> list[Mass]:
    zero = masses[0] * 0
    for move in range(moves):
        run.check("Moving", move / moves)
        moved = [zero] * len(masses)
        for mass, row in zip(masses, rows, strict=True):
            if mass:
                for state, weight in row:
                    moved[state] += mass * weight
        masses = moved
    return masses
