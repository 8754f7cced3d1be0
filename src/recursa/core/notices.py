"""Remarks for a person who is waiting. The library prints nothing; the command line listens."""

from collections.abc import Callable

listeners: list[Callable[[str], None]] = []
compiling: list[str] = []
"""The names of the kernel that is being compiled and of its callees; usually none."""


def post(message: str) -> None:
    for listener in listeners:
        listener(message)
