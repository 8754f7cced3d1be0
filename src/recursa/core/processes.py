"""Work in child processes: a `Child` for a call that must be stoppable, and a `Pool` for speed.

Neither flint nor SuperLU sees Ctrl-C or a clock. A thread will not do: flint holds the GIL, and a
thread that is left behind crashes the interpreter at exit. Nor will `multiprocessing`, which would
import the caller's script again.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, TypeVar

from recursa.core.errors import LimitError
from recursa.core.run import Run

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_SECONDS = 0.4
"""The longest that one call may be expected to take in this process.

A process that is itself stopped by being killed, as the page's are, lifts this.
"""

_TICK_SECONDS = 0.1
_MOST_CHILDREN = 16  # The parent, which takes in every result, could not keep more busy.


def stoppable(
    subject: Callable[..., Any], seconds: float, doing: str, run: Run
) -> Callable[..., Any]:
    """`subject`, or if a call takes long its copy in a child, which keeps its state between calls.

    The subject, its arguments and its results must pickle.
    """
    run.check()
    return subject if seconds <= MOST_SECONDS else Child(subject, doing, run)


class Child:
    """Calls a copy of `subject` in another process, which ends with this object."""

    def __init__(self, subject: object, doing: str, run: Run) -> None:
        self._doing, self._run = doing, run
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as child; child.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self.close = weakref.finalize(self, _end, self._process)
        self._ask(subject)

    def __call__(self, *arguments: object) -> Any:
        return self._ask(arguments)

    def _ask(self, request: object) -> Any:
        with ThreadPoolExecutor(1) as courier:
            try:
                reply = courier.submit(_exchange, self._process, request)
                while wait([reply], _TICK_SECONDS).not_done:
                    self._run.check(self._doing)
            except BaseException:
                self.close()  # This frees the courier too.
                raise
        try:
            return reply.result()
        except (EOFError, OSError, pickle.UnpicklingError):
            raise LimitError(f"{self._doing} was cut short, perhaps for lack of memory.") from None


class Pool:
    """A `map` for plain Python, which threads cannot speed up. Close it to end its children.

    Tasks run in this process until they have cost as much as starting a child would, so that small
    work never waits for one.

    Args:
        doing: What the work is, for a message.
        run: It gives the number of children, and their limits.
        seconds: To start a child.
        memory: The bytes that a child takes.
    """

    def __init__(self, doing: str, run: Run, *, seconds: float, memory: float) -> None:
        self._doing, self._run, self._start_seconds = doing, run, seconds
        self._most = min(run.workers, _MOST_CHILDREN)
        while self._most > 1 and not run.has_room((self._most + 1) * memory):
            self._most -= 1
        self._spent = self._longest = 0.0
        self.children: list[Child] = []
        self._idle = SimpleQueue[Child]()
        self._couriers = ThreadPoolExecutor(self._most)

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Results and errors come in the order of the tasks, which are taken as there is room."""
        coming: deque[Future[Result]] = deque()
        for task in _with_error(tasks):
            if isinstance(task, Exception):
                yield from (self._result(future) for future in coming)
                raise task
            if not self._is_spread():
                yield self._do_here(work, task)
                continue
            coming.append(self._couriers.submit(self._do_in_child, work, task))
            if len(coming) > 2 * len(self.children):
                yield self._result(coming.popleft())
        while coming:
            yield self._result(coming.popleft())

    def close(self) -> None:
        for child in self.children:
            child.close()
        self._couriers.shutdown(cancel_futures=True)

    def _is_spread(self) -> bool:
        # The longest task may have had to load or compile what the others use.
        if self._most > 1 and self._spent - self._longest >= self._start_seconds:
            while len(self.children) < self._most:
                self.children.append(Child(_attempt, self._doing, self._run.quiet()))
                self._idle.put(self.children[-1])
        return bool(self.children)

    def _do_here(self, work: Callable[[Task], Result], task: Task) -> Result:
        started = time.perf_counter()
        result = work(task)
        seconds = time.perf_counter() - started
        self._spent, self._longest = self._spent + seconds, max(self._longest, seconds)
        return result

    def _do_in_child(self, work: Callable[[Task], Result], task: Task) -> Any:
        child = self._idle.get()
        try:
            outcome = child(work, task)
        finally:
            self._idle.put(child)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _result(self, future: Future[Result]) -> Result:
        while wait([future], _TICK_SECONDS).not_done:  # On Windows, Ctrl-C ends no endless wait.
            self._run.check()
        return future.result()


def _with_error(tasks: Iterable[Task]) -> Iterator[Task | Exception]:
    try:
        yield from tasks
    except Exception as error:
        yield error


def _attempt(work: Callable[[Task], Result], task: Task) -> Result | Exception:
    try:
        return work(task)
    except Exception as error:
        return error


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


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ends it even in the middle of a call.
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    subject = pickle.load(requests)
    _send(None, replies)
    while True:  # Until it is killed, or its parent is and the requests end.
        _send(subject(*pickle.load(requests)), replies)
