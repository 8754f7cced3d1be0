"""The command and the Python that give an answer. A user's text is quoted in both."""

import shlex
from collections.abc import Iterable


def recipe(command: str, imports: str, *python: str) -> dict[str, str]:
    """`imports` is a dotted name within Recursa, or several of one module, parted by commas."""
    module, _, names = f"recursa.{imports}".rpartition(".")
    return {"command": command, "python": "\n".join([f"from {module} import {names}", *python])}


def command(name: str, /, *values: object, **options: object) -> str:
    """A list repeats its flag, a boolean is a switch, and None is left out."""
    words = ["recursa", *name.split(), *values]
    for option, value in options.items():
        flag = option.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None:
            for each in value if isinstance(value, list) else [value]:
                words += [f"--{flag}", each]
    return shlex.join(map(str, words))


def piped(lines: Iterable[str], command: str) -> str:
    return f"printf '%s\\n' {shlex.join(lines)} |\n  {command}"


def call(name: str, /, *values: object, **keywords: object) -> str:
    """None and an empty list are left out."""
    named = [f"{key}={value!r}" for key, value in keywords.items() if value not in (None, [])]
    return f"{name}({', '.join([*map(repr, values), *named])})"
