"""Long library calls, made in a child process so that a limit or Ctrl-C can stop them.

Neither flint nor SuperLU sees Ctrl-C or a clock. A thread will not do: left behind, it keeps its
core and its memory, and crashes the interpreter at exit.
"""

import os
import pickle
import signal
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import IO, Any

from recursa.core.errors import LimitError
from recursa.core.run import Run

_TICK_SECONDS = 0.1


class Child:
    """Keeps a copy of `subject` in another process, which ends with this object."""

    def __init__(self, subject: object, doing: str, run: Run) -> None:
        self._doing, self._run = doing, run
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self._end = weakref.finalize(self, _end, self._process)
        self._ask(subject)

    def call(self, method: str, *arguments: object) -> Any:
        """What the subject's method returns."""
        return self._ask((method, arguments))

    def _ask(self, request: object) -> Any:
        with ThreadPoolExecutor(1) as courier:
            try:
                reply = courier.submit(_exchange, self._process, request)
                while wait([reply], _TICK_SECONDS).not_done:
                    self._run.check(self._doing)
            except BaseException:
                self._end()  # This frees the courier too.
                raise
        try:
            return reply.result()
        except (EOFError, OSError, pickle.UnpicklingError):
            raise LimitError(f"{self._doing} was cut short, perhaps for lack of memory.") from None


def _exchange(process: "subprocess.Popen[bytes]", request: object) -> Any:
    assert process.stdin
    assert process.stdout
    _send(request, process.stdin)
    return pickle.load(process.stdout)


def _send(message: object, stream: IO[bytes]) -> None:
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):  # Part of a request may be unsent.
            pipe.close()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ends it even in the middle of a call.
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    subject = pickle.load(requests)
    _send(None, replies)
    while True:  # Until it is killed, or its parent is and the requests end.
        method, arguments = pickle.load(requests)
        _send(getattr(subject, method)(*arguments), replies)


if __name__ == "__main__":
    _serve()
