"""A file or standard input, read once from start to end, within a run's limits."""

import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO, TextIO

from recursa.core.errors import InputError, LimitError
from recursa.core.run import Run

HEAD_BYTES = 2**17
"""How much of a file is enough to judge it by."""
MAX_LINE = 2**24
"""The most characters in a line, or in a row that runs over several."""
ENCODING_ADVICE = (
    "Name its encoding with --encoding, such as cp1252 for a file from Windows, "
    "or save it as text in UTF-8."
)

Line = tuple[int, str]
"""Its number, from 1, and its text with any line ending."""

_BYTES_PER_CHARACTER = 32  # Once a line is parsed into Python's objects.


def codec(head: bytes, encoding: str | None = None) -> str:
    """`encoding`, or else the form of Unicode of a text that starts with `head`."""
    if encoding is None:
        return json.detect_encoding(head)
    try:
        b"text".decode(encoding, "replace")
    except (LookupError, TypeError, ValueError):
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8 or cp1252.") from None
    return encoding


@contextmanager
def open_input(path: str | os.PathLike[str], run: Run | None = None) -> Iterator["Input"]:
    """A file, or standard input for `-`."""
    name = "Standard input" if path == "-" else os.fspath(path)
    if "\0" in str(name):
        raise InputError(f"Cannot read {name!r}: no file has such a name.")
    with ExitStack() as stack:
        with reading(name):
            if path != "-":
                file: BinaryIO = stack.enter_context(open(path, "rb"))  # noqa: PTH123 - pathlib loads slowly.
            elif sys.stdin is None:
                raise InputError("Standard input is closed.")
            else:
                file = sys.stdin.buffer
            opened = Input(file, name, run or Run())
        yield opened


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn the system's failure to read a file into bad input."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None


class Input(io.RawIOBase):
    """A stream whose `head` can be looked at first, though it may be a pipe."""

    def __init__(self, file: BinaryIO, name: str, run: Run) -> None:
        self.file, self.name, self.run = file, name, run
        self.head = file.read(HEAD_BYTES)
        self._unread, self._taken, self._size = io.BytesIO(self.head), 0, 0
        if file.seekable():
            place, self._size = file.tell(), file.seek(0, os.SEEK_END)
            file.seek(place)

    @property
    def done(self) -> float:
        """The share that has been read, or 0 if that cannot be known."""
        return min(self._taken / self._size, 1) if self._size else 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.run.check("Reading", self.done)
        with reading(self.name):
            count: int = self._unread.readinto(buffer) or self.file.readinto(buffer)  # type: ignore[attr-defined]
        self._taken += count
        return count

    def text(self, encoding: str | None = None, errors: str = "strict") -> TextIO:
        return io.TextIOWrapper(io.BufferedReader(self), codec(self.head, encoding), errors, "")

    def lines(
        self, encoding: str | None = None, errors: str = "strict", longest: int = MAX_LINE
    ) -> Iterator[Line]:
        text, number = self.text(encoding, errors), 1
        try:
            while line := text.readline(longest + 1):
                if len(line) > HEAD_BYTES:
                    self.afford(number, len(line), longest)
                yield number, line.removeprefix("\ufeff")  # Joining files leaves marks inside.
                number += 1
        except UnicodeError as error:
            raise self.undecodable(error, number) from None

    def afford(self, line: int, characters: int, longest: int = MAX_LINE) -> None:
        """Refuse a line or a row that is too long to parse."""
        place = f"{self.name}, line {line}"
        if characters > longest:
            raise LimitError(f"{place}: a line or row may have up to {longest:,} characters.")
        self.run.afford(f"{place},", memory=characters * _BYTES_PER_CHARACTER)

    def undecodable(self, error: UnicodeError, line: int) -> InputError:
        """For an `error` in bytes that start on `line`."""
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        return InputError(f"{self.name}, line {line}: the text cannot be read. {ENCODING_ADVICE}")
