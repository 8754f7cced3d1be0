"""How soon each long command ends after Ctrl-C, and after its time limit."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, case
from tests.cli.long_commands import LONG, arguments, write_inputs

AFTER_SECONDS = 2.5  # By then the libraries are loaded, and the work is under way.


def start(command: str, *options: str) -> subprocess.Popen[bytes]:
    program = Path(sys.executable).with_name("recursa")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([program, *arguments(command), *options], **quiet)


def after_ctrl_c(command: str) -> float:
    process = start(command)
    time.sleep(AFTER_SECONDS)
    process.send_signal(signal.SIGINT)
    pressed = time.perf_counter()
    assert process.wait() == 130, command
    return time.perf_counter() - pressed


def after_the_limit(command: str) -> float:
    """This includes the program's start, which comes before its clock's."""
    started = time.perf_counter()
    assert start(command, "--time-limit", str(AFTER_SECONDS)).wait() == 3, command
    return time.perf_counter() - started - AFTER_SECONDS


@case
def slowest() -> Iterator[Row]:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder), rows=2_000_000)
        os.chdir(folder)
        for event, measure in ("Ctrl-C", after_ctrl_c), ("the time limit", after_the_limit):
            seconds, command = max((measure(command), command) for command in LONG)
            work = f"From {event} to the exit, slowest of {len(LONG)} commands (`{command}`)"
            yield Row(work, seconds, max_seconds=1)
