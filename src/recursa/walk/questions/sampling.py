"""Walks drawn at random."""

from typing import Unpack

from recursa.core.errors import InputError
from recursa.core.integers import as_integer
from recursa.core.run import Run, RunOptions
from recursa.walk.model.cells import CellLike
from recursa.walk.questions.ruled import Ruled, read_moves
from recursa.walk.simulation import Simulation, simulate


class Sampling(Ruled):
    def simulate(
        self,
        start: CellLike | None = None,
        *,
        moves: int | None = None,
        walks: int = 100_000,
        seed: int = 0,
        confidence: float = 0.95,
        paths: int = 0,
        **options: Unpack[RunOptions],
    ) -> Simulation:
        """Estimate survival after so many `moves` from random walks; without them, the lifetime.

        The same `seed` gives the same walks, of which the first `paths` are kept. Without a
        `start`, each begins on a random cell.
        """
        if not isinstance(confidence, int | float) or not 0 < confidence < 1:
            raise InputError(f"The confidence must lie between 0 and 1, not {confidence!r}.")
        return simulate(
            self._rules,
            self._rules.read_start(start),
            None if moves is None else read_moves(moves),
            as_integer(walks, "The number of walks", minimum=1),
            as_integer(seed, "The seed", minimum=0),
            confidence,
            as_integer(paths, "The number of paths", minimum=0),
            Run(**options),
        )
