"""Where a call into flint is made: here if it is short, and otherwise in a `Child`.

flint holds the GIL, so while it works not even another thread can see Ctrl-C or the clock.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from recursa.core.run import Run

MOST_SECONDS = 0.4
"""The longest that one call may be expected to take in this process."""


def placed(subject: Callable[..., Any], seconds: float, doing: str, run: Run) -> Callable[..., Any]:
    """`subject`, or if a call takes long its copy in a child, which keeps its state between calls.

    The subject, its arguments and its results must pickle.
    """
    run.check()
    if seconds <= MOST_SECONDS:
        return subject
    from recursa.walk.child import Child

    return partial(Child(subject, doing, run).call, "__call__")
