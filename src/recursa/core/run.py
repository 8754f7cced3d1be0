"""How one call may use the machine: its backend, threads, time and memory.

Every long public function takes `**options: Unpack[RunOptions]`, makes one `Run` of them, and
hands that down. Engines ask the run whether work is `afford`able before they start it, and
`check` in with it between steps.
"""

import copy
import math
import os
import re
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import Literal, TypedDict, cast, get_args

from recursa.core.errors import InputError, LimitError, one_of
from recursa.core.integers import as_integer, shorten

Backend = Literal["auto", "python", "compiled"]
Progress = Callable[[str, float], None]
"""Called with what is being done and the share of it that is done, from 0 to 1."""

PATIENCE = 600.0
"""Work estimated at more seconds than this is refused, unless the time limit allows it."""

_UNITS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}


class RunOptions(TypedDict, total=False):
    """Keyword arguments that long calls share. None of them changes an exact answer."""

    backend: Backend
    """`"python"`, `"compiled"`, or `"auto"` for whichever is estimated to finish first."""
    workers: int | None
    """Threads, or for a long run in plain Python processes. By default, one for each core."""
    time_limit: float | None
    """Seconds, after which the call raises `LimitError`."""
    memory_limit: float | str | None
    """Bytes, or text such as `"2GB"`. By default, half of the machine's memory."""
    progress: Progress | None


class Run:
    """The options of one call, checked, with its clock running."""

    def __init__(
        self,
        *,
        backend: Backend = "auto",
        workers: int | None = None,
        time_limit: float | None = None,
        memory_limit: float | str | None = None,
        progress: Progress | None = None,
        **unknown: object,
    ) -> None:
        if unknown:
            raise InputError(f"Unknown keyword argument {next(iter(unknown))!r}.")
        if not (progress is None or callable(progress)):
            raise InputError(f"progress must be a function, not {shorten(repr(progress))}.")
        self.backend = cast(Backend, one_of("backend", backend, get_args(Backend)))
        self.workers = count_workers(workers)
        self.time_limit = _seconds(time_limit)
        self._memory_limit = None if memory_limit is None else parse_size(memory_limit)
        self._progress = progress
        self._started = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def time_left(self) -> float | None:
        """The time limit for a call that this one makes. It stays positive, as a limit must."""
        return self.time_limit and max(self.time_limit - self.elapsed, 1e-9)

    @property
    def patience(self) -> float:
        """The longest estimate, in seconds, for which work is still begun."""
        # A short time limit does not lower this: estimates are rough, so the work gets its try.
        return max(PATIENCE, self.time_limit or 0)

    @property
    def memory_limit(self) -> int:
        return self._memory_limit or _machine_memory() // 2

    def quiet(self) -> "Run":
        """This run, for a step whose own progress would start again from nothing."""
        step = copy.copy(self)
        step._progress = None
        return step

    def has_room(self, memory: float) -> bool:
        # Asking the machine for its memory costs an import, which small work should not pay.
        return memory <= (self._memory_limit or 2**26) or memory <= self.memory_limit

    def afford(self, what: str, *, seconds: float = 0, memory: float = 0, hint: str = "") -> None:
        """Refuse work whose estimated time, or memory in bytes, is past the limit."""
        if seconds > self.patience:
            raise LimitError(
                f"{what} would take {_duration(seconds)}. The limit is {self.patience:g} s, "
                f"and `time_limit` raises it. {hint}".rstrip()
            )
        if not self.has_room(memory):
            raise LimitError(
                f"{what} would need about {_size(memory)} of memory, and the limit is "
                f"{_size(self.memory_limit)}. Raise it with `memory_limit`. {hint}".rstrip()
            )

    def check(self, doing: str = "", done: float = 0) -> None:
        """Raise `LimitError` if time is up; otherwise report the share `done` of `doing`."""
        if self.time_limit is not None and self.elapsed > self.time_limit:
            raise LimitError(
                f"The time limit of {self.time_limit:g} s was reached. Raise it with `time_limit`."
            )
        if doing and self._progress:
            self._progress(doing, done)


def count_workers(workers: int | None) -> int:
    """The number of threads to use: as asked, or else one for each core that we may run on."""
    if workers is not None:
        return as_integer(workers, "workers", minimum=1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def parse_size(size: float | str) -> int:
    """Bytes in `2GB` (powers of 1000), `512 MiB` (powers of 1024) or a plain number."""
    if isinstance(size, float) and size.is_integer():  # Such as 2e9.
        size = int(size)
    if not isinstance(size, str):
        return as_integer(size, "The memory limit", minimum=1)
    match = re.fullmatch(r"(\d{1,20}(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?", size.strip().lower())
    if not match:
        raise InputError(
            f"The memory limit must be a size such as 2GB or 500MB, not {shorten(size)!r}."
        )
    number, unit, binary = match.groups("")
    return parse_size(int(float(number) * (1024 if binary else 1000) ** _UNITS[unit]))


def _seconds(limit: float | None) -> float | None:
    if limit is None or (isinstance(limit, int | float) and limit > 0):
        return limit
    raise InputError(f"The time limit must be a positive number of seconds, not {limit!r}.")


@cache
def _machine_memory() -> int:
    if sys.platform == "emscripten":  # Pyodide has no psutil, and 32-bit addresses.
        return 2**32
    import psutil

    return psutil.virtual_memory().total


def _size(size: float) -> str:
    if size >= 1e15:
        return "a petabyte or more"
    power = min(int(math.log10(max(size, 1))) // 3, 4)
    return f"{size / 1000**power:.3g} {('bytes', 'kB', 'MB', 'GB', 'TB')[power]}"


def _duration(seconds: float) -> str:
    if seconds > 3e7:
        return "years"
    for unit, length in (("days", 86400), ("hours", 3600)):
        if seconds > 2 * length:
            return f"about {seconds / length:.0f} {unit}"
    return f"about {seconds / 60:.0f} minutes"
