"""Questions about the number of paths."""

from typing import Unpack

from recursa.core.errors import InputError
from recursa.core.integers import as_integer
from recursa.core.run import Run, RunOptions
from recursa.walk.counts.paths import Count, Counts, Paths, count, counts
from recursa.walk.counts.recurrence import Recurrence, recurrence
from recursa.walk.model.cells import CellLike
from recursa.walk.questions.ruled import Ruled, read_moves


class Counting(Ruled):
    def count(
        self,
        start: CellLike | None = None,
        *,
        moves: int,
        to: CellLike | None = None,
        mod: int | None = None,
        **options: Unpack[RunOptions],
    ) -> Count:
        """The number of sequences of so many steps that never fall. Weights are ignored.

        With `to`, only those that end there count. Without a `start` it is the total over every
        cell but the traps, and `cells` has each one's own. `mod` is any positive integer.
        """
        return count(self._paths(start, to, moves, options), _read_modulus(mod))

    def counts(
        self,
        start: CellLike | None = None,
        *,
        moves: int,
        to: CellLike | None = None,
        mod: int | None = None,
        **options: Unpack[RunOptions],
    ) -> Counts:
        """`count` for each number of moves from 0 to `moves`."""
        return counts(self._paths(start, to, moves, options), _read_modulus(mod))

    def recurrence(
        self,
        start: CellLike | None = None,
        *,
        to: CellLike | None = None,
        **options: Unpack[RunOptions],
    ) -> Recurrence:
        """The least linear recurrence of `counts`, proven, with their generating function."""
        if not self._rules.board.finite:
            raise InputError(
                "On an infinite board the counts need obey no recurrence with constant "
                "coefficients. Give a finite board, or list them with count --sequence."
            )
        # Every cell that can be reached at all is reached in fewer moves than there are cells.
        return recurrence(self._paths(start, to, self._rules.board.size, options))

    def _paths(
        self, start: CellLike | None, to: CellLike | None, moves: int, options: RunOptions
    ) -> Paths:
        if start is None and not self._rules.board.finite:
            raise InputError("An infinite board has no total over its cells. Give a --start.")
        return Paths(
            self._rules,
            self._rules.read_start(start),
            None if to is None else self._rules.board.cell(to, "the destination"),
            read_moves(moves),
            Run(**options),
        )


def _read_modulus(mod: int | None) -> int | None:
    return None if mod is None else as_integer(mod, "The modulus", minimum=1)
