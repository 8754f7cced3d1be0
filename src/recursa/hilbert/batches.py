"""Work on arrays that is built from `encode` and `decode`, a batch of rows at a time."""

import math
from collections.abc import Iterator

from recursa.core.run import Run, RunOptions
from recursa.core.threads import spans

_ROWS = 2**19  # Enough that `backend="auto"` takes a kernel from the first batch.
_WORKING_BYTES = 64  # For each row of a batch.


class Batches:
    """Slices of `count` rows, with progress and the time limit checked before each."""

    def __init__(self, doing: str, count: int, memory: int, options: RunOptions) -> None:
        self._doing, self._count, self._run = doing, count, Run(**options)
        self._run.afford(doing, memory=memory + min(count, _ROWS) * _WORKING_BYTES)
        self.quiet_run = Run(**(options | RunOptions(progress=None)))
        """For the work within a batch, whose own progress would start again each time."""

    def __iter__(self) -> Iterator[slice]:
        for start, stop in spans(self._count, math.ceil(self._count / _ROWS)):
            self._run.check(self._doing, start / self._count)
            yield slice(start, stop)
