"""Exact solutions of whole-number systems, by flint's p-adic lifting."""

from collections.abc import Mapping, Sequence
from typing import Any

from flint import fmpq_mat, fmpz_mat

from recursa.core.run import Run
from recursa.walk.stoppable import placed

Entries = Mapping[tuple[int, int], int]

_CUBE_SECONDS = 3.2e-9  # So 500 unknowns are solved in this process.


def solve(entries: Entries, right: Sequence[Any], run: Run) -> list[Any]:
    """x, for which the square matrix with these `entries` times x is `right`. Both hold `fmpq`."""
    seconds = _CUBE_SECONDS * len(right) ** 3
    return list(placed(_solve, seconds, "Solving exactly", run)(entries, right))


def _solve(entries: Entries, right: Sequence[Any]) -> list[Any]:
    matrix = fmpz_mat(len(right), len(right))
    for place, entry in entries.items():
        matrix[place] = entry
    numerators, denominator = fmpq_mat(len(right), 1, list(right)).numer_denom()
    solution = fmpq_mat(matrix).solve(fmpq_mat(numerators), algorithm="dixon")
    return list((solution / denominator).entries())
