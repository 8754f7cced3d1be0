"""The processes in which the server's questions run, so that any of them can be stopped.

A worker reads a request from each line of its input, and writes a line for each report and reply.
"""

import asyncio
import json
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator
from contextlib import suppress

import psutil

from recursa.core import notices
from recursa.core.errors import LimitError
from recursa.web import api

_POLL_SECONDS = 0.1
_LONGEST_REPLY = 2**26
_GRACE_SECONDS, _OWN_BYTES = 5, 5 * 10**8  # The engines keep to the limits; this is the backstop.


class Workers:
    """A few warm processes. One whose question is abandoned, or passes a limit, is replaced."""

    def __init__(
        self,
        count: int = 3,
        seconds: float = api.MOST_SECONDS + _GRACE_SECONDS,
        memory: int = api.MOST_BYTES + _OWN_BYTES,
    ) -> None:
        self._count, self._seconds, self._memory = count, seconds, memory
        self._idle = asyncio.LifoQueue[Process]()  # The last has the caches.
        self._all: set[Process] = set()
        self._replacing: set[asyncio.Task[None]] = set()
        self._is_closed = False

    async def start(self) -> None:
        await asyncio.gather(*(self._add() for _ in range(self._count)))

    async def close(self) -> None:
        self._is_closed = True
        for task in self._replacing:
            task.cancel()
        await asyncio.gather(*self._replacing, return_exceptions=True)
        await asyncio.gather(*map(self._end, list(self._all)))

    async def ask(self, request: str) -> AsyncGenerator[bytes]:
        """The reports of progress, and then the reply, each as a line."""
        deadline = time.monotonic() + self._seconds
        try:
            worker = await asyncio.wait_for(self._idle.get(), self._seconds)
        except TimeoutError:
            yield _fault("The server is busy with other questions.")
            return
        assert worker.stdin
        is_answered = False
        try:
            worker.stdin.write(json.dumps(request).encode() + b"\n")
            while not is_answered:
                line = await self._next_line(worker, deadline)
                is_answered = not line.startswith(b'{"progress"')
                yield line
        except LimitError as error:
            yield _fault(str(error))
        finally:
            if is_answered:
                self._idle.put_nowait(worker)
            elif not self._is_closed:
                self._replacing.add(task := asyncio.create_task(self._replace(worker)))
                task.add_done_callback(self._replacing.discard)

    async def _next_line(self, worker: Process, deadline: float) -> bytes:
        assert worker.stdout
        while time.monotonic() < deadline:
            with suppress(psutil.NoSuchProcess):
                if psutil.Process(worker.pid).memory_info().rss > self._memory:
                    raise LimitError(f"The question took too much memory. {api.TOO_MUCH}")
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    line = await worker.stdout.readline()
                if not line.endswith(b"\n"):
                    raise LimitError("The answer broke off. The server's terminal may say why.")
                return line
        raise LimitError(f"The question took too long. {api.TOO_MUCH}")

    async def _add(self) -> None:
        worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__),
            stdin=PIPE,
            stdout=PIPE,
            limit=_LONGEST_REPLY,
            start_new_session=True,  # Ctrl-C is for the server, which then ends them.
        )
        assert worker.stdout
        self._all.add(worker)
        await worker.stdout.readline()
        self._idle.put_nowait(worker)

    async def _replace(self, worker: Process) -> None:
        await self._end(worker)
        await self._add()

    async def _end(self, worker: Process) -> None:
        with suppress(ProcessLookupError):
            worker.kill()
        await worker.wait()
        self._all.discard(worker)


def _fault(message: str) -> bytes:
    """Unlike a refusal, it may not happen again."""
    return json.dumps({"fault": message}).encode() + b"\n"


def _work() -> None:
    def say(line: str) -> None:
        print(line, flush=True)

    notices.listeners.append(lambda text: say(json.dumps({"progress": {"doing": text, "done": 0}})))
    api.become_worker()
    api.catalogue()  # Loads what the first question would otherwise wait for.
    api.answer(json.dumps({"ask": "board", "question": "lifetime"}))
    with suppress(BrokenPipeError):  # The server was killed.
        say("ready")
        for line in sys.stdin:
            say(api.answer(json.loads(line), say))


if __name__ == "__main__":
    _work()
