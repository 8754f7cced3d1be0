"""Repeated squaring in flint's balls, in a form that a child process can carry out."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from recursa.walk.model.chain import Row

Parts = tuple[tuple[int, int], tuple[int, int]]
"""A ball's middle and radius, each as a mantissa and a power of two. Unlike a ball, they pickle."""

_precision_lock = threading.RLock()


class Squarer:
    """Applies a power of a matrix to a column, given the exponent's bits from the lowest up."""

    def __init__(self, rows: Sequence[Row], column: Sequence[int], precision: int) -> None:
        self._rows, self._column, self._precision = rows, column, precision
        self._square: Any = None
        self._masses: Any = None

    def __call__(self, bit: bool, last: bool) -> list[Parts]:
        """Take one bit. The last returns the column."""
        with working_bits(self._precision):
            if self._square is None:
                self._begin()
            else:
                self._square *= self._square
            if bit:
                self._masses = self._square * self._masses
        balls = self._masses.entries() if last else []
        return [(ball.mid().man_exp(), ball.rad().man_exp()) for ball in balls]

    def _begin(self) -> None:
        from flint import arb_mat

        states = len(self._column)
        self._square, self._masses = arb_mat(states, states), arb_mat(states, 1, self._column)
        for origin, row in enumerate(self._rows):
            for state, weight in row:
                self._square[origin, state] = weight


def from_parts(parts: Parts) -> Any:
    from flint import arb

    return arb(*parts)


@contextmanager
def working_bits(bits: int) -> Iterator[None]:
    """flint has one precision for the whole process, so threads take turns."""
    from flint import ctx

    with _precision_lock:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before
