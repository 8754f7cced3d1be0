"""Ends the process where a command cannot stop by itself.

The compiler sees neither Ctrl-C nor the clock for seconds on end, and can swallow a
`KeyboardInterrupt` in a callback. It does release the GIL, so another thread can step in.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from recursa.cli.failures import INTERRUPTED, Failure, limit_reached
from recursa.core import notices

_GRACE_SECONDS = 0.5  # For the command to stop in good order.
_POLL_SECONDS = 0.1
_LONGEST_SLEEP = 1e6


class Watchdog:
    """Only the program has one, as it takes the whole process with it."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json

    def watch_for_ctrl_c(self) -> None:
        if os.name != "posix":
            return
        signals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        # Python's own handler waits for the main thread. This is written at once.
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)

        def wait() -> Failure:
            while signal.SIGINT not in os.read(signals, 64):
                pass
            time.sleep(_GRACE_SECONDS)
            return INTERRUPTED

        self._end_after(wait)

    def watch_the_compiler(self, time_limit: float) -> None:
        def wait() -> Failure:
            time.sleep(time_limit + _GRACE_SECONDS)
            while not notices.compiling:
                time.sleep(_POLL_SECONDS)
            return limit_reached(
                f"The time limit of {time_limit:g} s was reached while compiling for this "
                "processor, which is needed only once. Raise it with --time-limit."
            )

        if 0 < time_limit < _LONGEST_SLEEP:
            self._end_after(wait)

    def _end_after(self, wait: Callable[[], Failure]) -> None:
        threading.Thread(target=lambda: self._end(wait()), name="watchdog", daemon=True).start()

    def _end(self, failure: Failure) -> NoReturn:
        from recursa.formats.atomic import abandon_drafts

        abandon_drafts()
        failure.end_process(self._as_json)
