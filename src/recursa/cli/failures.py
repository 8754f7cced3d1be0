"""Failures as messages and exit statuses."""

import os
import sys
import threading
from contextlib import suppress
from typing import NamedTuple, NoReturn

from recursa.cli.output import print_json
from recursa.cli.progress import clear_progress

_speaking = threading.Lock()
_spoken = threading.Event()


class Failure(NamedTuple):
    status: int
    kind: str
    message: str

    def report(self, as_json: bool) -> int:
        with _speaking:
            self._print(as_json)
        return self.status

    def end_process(self, as_json: bool) -> NoReturn:
        """Report from any thread, unless a failure has been reported, and exit at once."""
        with _speaking, suppress(OSError):
            if not _spoken.is_set():
                self._print(as_json)
        os._exit(self.status)

    def _print(self, as_json: bool) -> None:
        _spoken.set()
        if as_json:
            print_json({"error": {"kind": self.kind, "message": self.message}})
            sys.stdout.flush()
        else:
            clear_progress()
            print(f"Error: {self.message}", file=sys.stderr, flush=True)


INTERRUPTED = Failure(130, "interrupted", "Interrupted.")


def bad_input(message: str) -> Failure:
    return Failure(2, "input", message)


def limit_reached(message: str) -> Failure:
    return Failure(3, "limit", message)
